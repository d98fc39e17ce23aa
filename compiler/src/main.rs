//! The `sylvite` command.

/// The system's allocator, with its page faults, takes a quarter of a short compilation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sylvite::cli::main()
}
