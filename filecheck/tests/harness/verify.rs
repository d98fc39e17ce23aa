//! The checker fails on each kind of mistake, with a real process as the tool.

use super::{Project, Run, TOY};

fn verify(options: &str, source: &str) -> Run {
    Project::new(&[TOY, ("a.c", source)]).verify(&format!("{options} a.c -- sh toy {{}}"))
}

fn with_tool(script: &str, options: &str) -> Run {
    let files = [("tool", script), ("a.c", "x // expected-error <<no>>\n")];
    Project::new(&files).verify(&format!("{options} a.c -- sh tool {{}}"))
}

#[test]
fn right_annotations_pass_in_any_comment_style() {
    let source = "\u{feff}// expected-error @below <<use a>>\r\nbad_a\r\nbad_b # expected-error {{use b}}\r\n\
                  bad_c (* expected-error-re <<use {{.}} here>> *)\r\nbad_d\r\n-- expected-error @-1 <<d>>";
    assert_eq!(verify("", source).gives(0, &[]).text, "");
}

#[test]
fn a_wrong_text_fails() {
    let phrases = [
        "a.c:1:10: error: the expected error has a different text",
        "[-b-]{+a+}",
    ];
    verify("", "bad_a // expected-error <<cannot use b here>>")
        .gives(1, &phrases)
        .lacks("unexpected");
}

#[test]
fn a_wrong_line_fails() {
    verify("", "// expected-error <<use a>>\nbad_a")
        .gives(1, &["is on line 2, not on line 1"])
        .lacks("unexpected");
}

#[test]
fn a_missing_diagnostic_fails() {
    verify("", "fine // expected-error <<use a>>").gives(1, &["was not produced"]);
}

#[test]
fn an_unexpected_diagnostic_fails_unless_it_is_waived() {
    verify("", "bad_a").gives(1, &["a.c:1:1: error: unexpected error: cannot use a here"]);
    verify("--only-expected", "bad_a").gives(0, &[]);
    verify("--ignore=error", "bad_a").gives(0, &[]);
    verify("--ignore=note", "bad_a").gives(1, &[]);
}

#[test]
fn a_malformed_annotation_fails() {
    verify("", "fine // expected-eror <<use a>>").gives(1, &["did you mean `expected-error`?"]);
}

#[test]
fn chunks_run_apart_and_keep_their_lines() {
    let source = "bad_a # expected-error <<a>>\n# -----\nfine\n# -----\nbad_b\n";
    verify("--split-input-file", source)
        .gives(1, &["a.c:5:1: error: unexpected"])
        .lacks("use a");
    verify(
        "--split-input-file",
        "// expected-error @+2 <<a>>\n// -----\nbad_a",
    )
    .gives(1, &["split marker"]);
}

#[test]
fn a_blank_chunk_is_not_compiled() {
    let files = [
        ("tool", "grep -q x \"$1\""),
        ("a.c", "// -----\nx\n// -----\n\n"),
    ];
    Project::new(&files)
        .verify("--split-input-file a.c -- sh tool {}")
        .gives(0, &[]);
}

#[test]
fn a_chunk_still_finds_its_neighbours() {
    let tool = r#"cd "$(dirname "$1")" && cat near.h ../far.h"#;
    let source = "// expected-error @far.h:3 <<no>>\n// -----\n// expected-error @far.h:* <<no>>\n";
    let files = [
        ("tool", tool),
        ("t/a.c", source),
        ("t/near.h", ""),
        ("far.h", "../far.h:3:1: error: no"),
    ];
    Project::new(&files)
        .verify("--split-input-file t/a.c -- sh tool {}")
        .gives(0, &[]);
}

#[test]
fn standard_input_stands_in_for_a_missing_placeholder() {
    let files = [
        ("tool", "grep -q x && echo '<stdin>:1:1: error: no'"),
        ("a.c", "x // expected-error <<no>>"),
    ];
    Project::new(&files).verify("a.c -- sh tool").gives(0, &[]);
}

#[test]
fn a_crash_or_timeout_fails_even_after_the_right_diagnostic() {
    let then = |rest: &str| format!("echo a.c:1:1: error: no >&2\n{rest}");
    with_tool(&then("exit 1"), "").gives(0, &[]);
    with_tool(&then("kill -9 $$"), "").gives(1, &["crashed with SIGKILL"]);
    with_tool(&then("exit 139"), "").gives(1, &["crashed with SIGSEGV"]);
    with_tool(
        &then("echo 'a.c:1:1: internal compiler error: x' >&2; exit 4"),
        "",
    )
    .gives(1, &["crashed"]);
    with_tool(&then("sleep 100"), "--timeout 0.1").gives(1, &["did not finish in time"]);
    with_tool("echo oops; exit 3", "").gives(1, &["printed no diagnostic", "| oops"]);
}

#[test]
fn bad_usage_has_its_own_status() {
    let project = Project::new(&[("a.c", "")]);
    project
        .verify("missing.c -- true")
        .gives(2, &["cannot read `missing.c`"]);
    project
        .verify("a.c -- no-such-tool")
        .gives(2, &["cannot start `no-such-tool`"]);
    project.verify("a.c").gives(2, &["TOOL"]);
    project.verify("--completions bash").gives(0, &["--bless"]);
}
