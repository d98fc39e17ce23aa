//! Tests of the language, the library and the files that they read, which need more than a RUN line.

mod arithmetic;
mod catalogue;
mod examples;
mod images;
mod layouts;
mod library;
mod limits;
mod manual;
mod npy;

use std::path::{Path, PathBuf};

/// What `sylvite` did.
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn sylvite(folder: &Path, command: &str) -> Outcome {
    let arguments: Vec<&str> = command.split_whitespace().collect();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = sylvite::cli::run(
        &arguments,
        folder,
        &mut std::io::empty(),
        &mut stdout,
        &mut stderr,
    );
    let [stdout, stderr] =
        [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Outcome {
        status,
        stdout,
        stderr,
    }
}

/// Runs `command` in a new folder that holds `source` as `example.syl`.
fn with_source(source: impl AsRef<[u8]>, command: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("example.syl"), source).unwrap();
    sylvite(folder.path(), command)
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
