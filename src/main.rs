//! The `poolctl` program.

#[global_allocator]
static ALLOCATOR: poolctl::Allocator = poolctl::Allocator;

fn main() -> std::process::ExitCode {
    poolctl::run(std::env::args_os())
}
