//! Ctrl-C ends `sylvite tune` with the best schedule so far. Only a process of its own can show that.
#![cfg(all(unix, feature = "cli"))]

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// Has more schedules than a search could try.
const SOURCE: &str = "pipeline chain {
    output out: f32[300, 300]
    func f(x, y) = sin(f32(x * y))
    func g(x, y) = f(x, y) + f(x + 1, y + 1)
    func h(x, y) = g(x, y) + g(x + 1, y + 1)
    out(x, y) = h(x, y) + h(x + 1, y + 1)
}
";

/// Does `meanwhile` once the search has begun, and then interrupts it.
fn interrupted_search(path: &Path, meanwhile: impl FnOnce()) -> Output {
    fs::write(path, SOURCE).unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_sylvite"))
        .args(["tune", "--seconds", "100", "--threads", "1", "--write"])
        .arg(path)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    let first = progress.next().unwrap().unwrap();
    assert!(first.starts_with("the automatic schedule takes"), "{first}");
    meanwhile();
    let signal = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    let rest: Vec<String> = progress.map(Result::unwrap).collect();
    assert!(rest.len() < 10, "the search went on: {rest:?}");
    Output {
        stderr: rest.join("\n").into(),
        ..child.wait_with_output().unwrap()
    }
}

#[test]
fn an_interrupted_search_writes_its_best_schedule() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.syl");
    assert!(interrupted_search(&path, || ()).status.success());
    assert!(
        fs::read_to_string(path)
            .unwrap()
            .contains("schedule tuned {")
    );
}

#[test]
fn a_file_that_is_edited_during_the_search_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.syl");
    let output = interrupted_search(&path, || fs::write(&path, "// edited").unwrap());
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stdout.starts_with(b"schedule tuned {"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("changed during the search"));
    assert_eq!(fs::read_to_string(path).unwrap(), "// edited");
}
