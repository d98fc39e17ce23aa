//! Prints the code, name and declaring file of every diagnostic, for `cargo xtask coverage`.

fn main() {
    for entry in sylvite::catalogue::entries().chain(sylvite_verifier::dialects::catalogue()) {
        println!("{}\t{}\t{}", entry.code, entry.name, entry.file);
    }
}
