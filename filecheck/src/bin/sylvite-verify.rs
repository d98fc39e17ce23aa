//! The `sylvite-verify` program.

fn main() {
    std::process::exit(sylvite_filecheck::verify::main(std::env::args_os()));
}
