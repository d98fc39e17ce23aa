//! `reduce`, and how time and Ctrl-C end it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{Folder, PLANTED, program, text};

#[test]
fn reduce_keeps_the_signature() {
    let folder = Folder::new();
    folder.write("big.w", program(200, "assert segv").replace('\n', "\r\n"));
    folder.run("reduce big.w -o small.w", 0);
    assert_eq!(folder.read("small.w"), "assert\n");
    folder.write("fine.w", "fine\n");
    assert!(
        folder
            .run("reduce fine.w -o small.w", 1)
            .contains("nothing to reduce")
    );
    assert_eq!(folder.read("small.w"), "assert\n");
}

#[test]
fn a_hang_is_ended_and_reduced() {
    let folder = Folder::new();
    folder.write("in/hang.w", "a;\nspin\n");
    folder.run("sort in --out out --timeout 1", 0);
    let bucket = &folder.buckets("out")[0];
    assert_eq!(bucket["kind"], "timeout");
    assert_eq!(
        folder.read(&format!("out/{}", text(bucket, "reduced"))),
        "spin\n"
    );
}

#[test]
fn reducing_a_bad_message_adds_no_other_error() {
    let folder = Folder::new();
    folder.write("a.w", "template\nend\n");
    let script = format!(
        "grep -q end \"$0\" || echo \"$0:1:2: error: no end\" >&2; exec sh '{PLANTED}' \"$0\""
    );
    folder.run_with("reduce a.w -o b.w", &["sh", "-c", &script, "{}"], 0);
    assert!(folder.read("b.w").contains("end"));
}

#[test]
fn a_crash_whose_frames_vary_is_reduced_and_has_one_bucket() {
    let folder = Folder::new();
    let script = r#"grep -q BOOM "$0" || exit 0
        printf 'Stack dump:\n #0 0x1000 frame_%s() (/t+0x1000)\n' $$ >&2; kill -SEGV $$"#;
    let tool = ["sh", "-c", script, "{}"];
    folder.write("in/a.w", program(9, "BOOM"));
    folder.write("in/b.w", program(3, "BOOM"));
    folder.run_with("reduce in/a.w -o small.w", &tool, 0);
    assert_eq!(folder.read("small.w"), "BOOM\n");
    folder.run_with("sort in --out out", &tool, 0);
    let [bucket] = &folder.buckets("out")[..] else {
        panic!("{:?}", folder.buckets("out"));
    };
    assert_eq!(bucket["signature"], "SIGSEGV: varying frames");
    assert_eq!(bucket["reduced_bytes"], 5);
}

#[test]
fn an_error_that_comes_and_goes_is_not_traded_for_the_goal() {
    let folder = Folder::new();
    folder.write("a.w", "block {\n  use x\n}\n");
    let script = format!(
        "grep -q block \"$0\" || exit 0; grep -q '}}' \"$0\" || echo \"$0:1:1: error: unclosed\" >&2; exec sh '{PLANTED}' \"$0\""
    );
    folder.run_with("reduce a.w -o b.w", &["sh", "-c", &script, "{}"], 0);
    assert!(folder.read("b.w").contains('}'), "{}", folder.read("b.w"));
}

#[test]
fn a_script_finds_the_file_in_its_folder_or_as_its_argument() {
    let folder = Folder::new();
    folder.write("big.w", program(20, "needle"));
    for (body, status) in [
        ("grep -q needle big.w", 0),
        ("grep -q needle \"$1\"", 0),
        ("false", 1),
    ] {
        // A script that is being written cannot be run, so another process writes it.
        folder.write("draft", format!("#!/bin/sh\n{body}\n"));
        let copy = std::process::Command::new("cp")
            .args([folder.path("draft"), folder.path("test.sh")])
            .status();
        assert!(copy.unwrap().success());
        fs::set_permissions(folder.path("test.sh"), fs::Permissions::from_mode(0o755)).unwrap();
        folder.run_with("reduce big.w -o small.w --test test.sh", &[], status);
        assert_eq!(folder.read("small.w"), "needle\n");
    }
}

/// The planted tool, until it is given a file without `last`. Then it does `action`.
fn until_last_is_gone(action: &str) -> String {
    format!(
        "[ -s \"$0\" ] && grep -q assert \"$0\" && ! grep -q last \"$0\" && {action}; exec sh '{PLANTED}' \"$0\""
    )
}

#[test]
fn ctrl_c_leaves_the_best_so_far_and_a_report() {
    let folder = Folder::new();
    folder.write("in/a.w", format!("// a comment\n{}", program(1, "assert")));
    let script = until_last_is_gone("kill -INT $PPID && sleep 60");
    let tool = ["sh", "-c", &script, "{}"];
    folder.run_with("reduce in/a.w -o small.w -j1", &tool, 130);
    let best = folder.read("small.w");
    assert!(
        best.contains("assert") && best.contains("last") && !best.contains("comment"),
        "{best}"
    );
    folder.run_with("sort in --out out -j1", &tool, 130);
    let bucket = &folder.buckets("out")[0];
    assert_eq!(folder.report("out")["complete"], false);
    assert_eq!(bucket["finished"], false);
    assert_eq!(
        folder.read(&format!("out/{}", text(bucket, "reduced"))),
        best
    );
    assert!(folder.read("out/report.html").contains("stopped early"));
}

#[test]
fn seconds_end_a_command_whose_tool_never_would() {
    let folder = Folder::new();
    folder.write("in/a.w", "spin\n");
    folder.run(
        "fuzz --seeds in --out fuzzed --seconds 0.5 --timeout 100000",
        0,
    );
    assert_eq!(folder.report("fuzzed")["complete"], true);
    let said = folder.run("sort in --out sorted --seconds 0.5 --timeout 100000", 2);
    assert!(said.contains("raise --seconds"), "{said}");
    assert_eq!(folder.report("sorted")["inputs"], 0);
    folder.run("reduce in/a.w -o b.w --seconds 0.5 --timeout 100000", 2);
}
