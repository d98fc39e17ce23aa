//! The `sylvite` command.

fn main() -> std::process::ExitCode {
    sylvite::cli::main()
}
