//! The `scenelens` binary: a command line and a language server over the same analysis.

mod allocator;
mod cli;
mod lsp;

fn main() -> std::process::ExitCode {
    cli::run()
}
