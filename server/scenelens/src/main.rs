//! The `scenelens` binary: a command line and a language server over the same analysis.

mod cli;
mod lsp;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
