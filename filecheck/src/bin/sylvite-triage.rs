//! The `sylvite-triage` program.

fn main() -> std::process::ExitCode {
    sylvite_filecheck::triage::main()
}
