//! The `utf` binary: thin front ends over `utf-ops`.

mod allocator;
mod cli;

fn main() -> std::process::ExitCode {
    allocator::share_with_parser();
    cli::run()
}
