//! Compiles brighten.syl for Cargo's target, and links it into the program.

use std::{env, fs, path::Path};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = fs::read_to_string("brighten.syl")?;
    let compiler = sylvite::Compiler::new();
    let object = compiler.compile_object("brighten.syl", &source, &env::var("TARGET")?)?;
    let path = Path::new(&env::var("OUT_DIR")?).join("brighten.o");
    fs::write(&path, object.bytes)?;
    println!("cargo::rustc-link-arg={}", path.display());
    println!("cargo::rerun-if-changed=brighten.syl");
    Ok(())
}
