//! The `scenelens` binary: a command line and a language server over the same analysis.

mod cli;
mod lsp;
mod memory;

fn main() -> std::process::ExitCode {
    cli::run()
}
