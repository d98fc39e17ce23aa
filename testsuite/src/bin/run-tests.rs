//! Our lit, with the compiler as an in-process tool. `cargo xtask test` runs it.

use sylvite_testsuite::compiler_tool::SYLVITE;

fn main() -> std::process::ExitCode {
    sylvite_filecheck::lit::main(std::env::args_os(), &[SYLVITE])
}
