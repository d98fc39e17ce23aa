//! `sylvite-triage --in-process` survives all that a worker can do. This program is also the worker.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::process::{Command, ExitCode};

use sylvite_filecheck::expect::{Diagnostic, Severity};
use sylvite_filecheck::triage::{Verdict, serve};

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX {
        0
    } else {
        black_box(recurse(depth + 1)) + 1
    }
}

fn planted(_: &str, text: &[u8]) -> Verdict {
    let text = String::from_utf8_lossy(text);
    let has = |number: &str| text.split_whitespace().any(|word| word == number);
    assert!(!has("255"), "a planted panic");
    if has("-1") {
        recurse(0);
    }
    if has("4294967296") {
        black_box(vec![1_u8; black_box(1 << 33)]);
    }
    while text.contains("forever") {
        std::thread::park();
    }
    let mut verdict = Verdict::default();
    verdict.accepted = !has("0");
    if has("0") {
        verdict.diagnostics.push(Diagnostic::new(
            Severity::Error,
            Some(1),
            "zero is not allowed",
        ));
        verdict.unfixed = Some(0);
    }
    verdict
}

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--worker") {
        return serve(planted);
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("seed.w"),
        "let 5 and 6\n// -----\nforever\n",
    )
    .unwrap();
    let status = Command::new(env!("CARGO_BIN_EXE_sylvite-triage"))
        .args("fuzz --seeds . --out out --runs 2000 --timeout 1 --in-process --".split(' '))
        .arg(std::env::current_exe().unwrap())
        .arg("--worker")
        .current_dir(folder.path())
        .status()
        .unwrap();
    assert!(status.success());
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("out/report.json")).unwrap())
            .unwrap();
    let found: BTreeSet<&str> = report["buckets"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|bucket| bucket["signature"].as_str())
        .collect();
    let expected = [
        "panic in triage_worker.rs: a planted panic",
        "stack overflow",
        "out of memory",
        "timeout",
        "a suggested fix leaves the error: error: zero is not allowed",
    ];
    assert_eq!(found, expected.into());
    ExitCode::SUCCESS
}
