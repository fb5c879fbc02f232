mod cli;
mod lsp;

fn main() {}
