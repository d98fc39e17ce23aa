//! Our lit, with the compiler as an in-process tool. `cargo xtask test` runs it.

use std::process::ExitCode;

use sylvite_filecheck::lit;

fn main() -> ExitCode {
    let compiler = lit::Tool::new("sylvite", |call| {
        sylvite::cli::run(
            call.arguments,
            call.folder,
            call.stdin,
            call.stdout,
            call.stderr,
        )
    });
    lit::main(std::env::args_os(), &[compiler])
}
