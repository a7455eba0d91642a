//! The `utf` binary: thin front ends over `utf-ops`.

mod allocator;
mod cli;
mod lsp;
mod mcp;

fn main() -> std::process::ExitCode {
    if utf_runner::guard_if_asked() {
        return std::process::ExitCode::SUCCESS;
    }
    allocator::share_with_parser();
    cli::run()
}
