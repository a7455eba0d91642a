//! The `utf` binary: thin front ends over `utf-ops`.

mod allocator;
mod cli;
mod lsp;
mod mcp;

fn main() -> std::process::ExitCode {
    allocator::share_with_parser();
    cli::run()
}
