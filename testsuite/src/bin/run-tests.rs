//! Our lit, with the compiler as an in-process tool. `cargo xtask test` runs it.

use std::process::ExitCode;

use sylvite_filecheck::lit;

fn main() -> ExitCode {
    lit::main(std::env::args_os(), &[])
}
