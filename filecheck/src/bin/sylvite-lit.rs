//! The `sylvite-lit` program.

fn main() -> std::process::ExitCode {
    sylvite_filecheck::lit::main(std::env::args_os(), &[])
}
