//! Blessing changes what is wrong, and nothing else.

use super::{Project, TOY};

#[track_caller]
fn blesses(name: &str, before: &str, after: &str) {
    let project = Project::new(&[TOY, (name, before)]);
    project
        .verify(&format!("--bless --split-input-file {name} -- sh toy {{}}"))
        .gives(0, &["@@"]);
    assert_eq!(project.read(name), after);
}

#[test]
fn new_annotations_follow_the_style_of_the_file() {
    blesses(
        "a.c",
        "\u{feff}bad_a\r\n",
        "\u{feff}// expected-error @below <<cannot use a here>>\r\nbad_a\r\n",
    );
    blesses(
        "a.py",
        "x\n\tbad_a",
        "x\n\t# expected-error @below <<cannot use a here>>\n\tbad_a",
    );
    blesses(
        "a.c",
        "x \\\nbad_a\n",
        "// expected-error @+2 <<cannot use a here>>\nx \\\nbad_a\n",
    );
    blesses(
        "a.x",
        "bad_a ; expected-error {{a}}\n; -----\nbad_b\n",
        "bad_a ; expected-error {{a}}\n; -----\n; expected-error @below {{cannot use b here}}\nbad_b\n",
    );
}

#[test]
fn wrong_annotations_are_corrected_moved_or_removed() {
    blesses(
        "a.c",
        "bad_a /* expected-warning <<use a>> */",
        "bad_a /* expected-error <<use a>> */",
    );
    blesses(
        "a.c",
        "bad_a // expected-error {{old}}",
        "bad_a // expected-error {{cannot use a here}}",
    );
    blesses(
        "a.c",
        "x;// expected-error <<a>>\n  // expected-note <<b>>\ny",
        "x;\ny",
    );
    blesses(
        "a.c",
        "x // expected-error <<use a>>\nbad_a",
        "x\n// expected-error @below <<cannot use a here>>\nbad_a",
    );
}

#[test]
fn offsets_follow_their_lines() {
    blesses(
        "a.c",
        "// expected-error @+2 <<b here>>\nbad_a\nbad_b\n",
        "// expected-error @+3 <<b here>>\n// expected-error @below <<cannot use a here>>\nbad_a\nbad_b\n",
    );
}

#[test]
fn nothing_is_written_after_a_crash_or_over_a_malformed_annotation() {
    let source = "bad_a // expected-eror <<a>>\n";
    let project = Project::new(&[
        TOY,
        ("crash", "sh toy $1; kill -9 $$"),
        ("a.c", source),
        ("b.c", "bad_a"),
    ]);
    project
        .verify("--bless a.c -- sh toy {}")
        .gives(1, &["malformed"]);
    project
        .verify("--bless b.c -- sh crash {}")
        .gives(1, &["crashed"]);
    assert_eq!(
        [project.read("a.c"), project.read("b.c")],
        [source, "bad_a"]
    );
}

#[test]
fn lit_updates_annotations_and_expected_files_only_on_request() {
    let files = [
        TOY,
        ("a.t", "// RUN: sylvite-verify %s -- sh toy {}\nbad_a\n"),
        ("b.t", "RUN: echo new > %t && diff %S/b.txt %t"),
        ("b.txt", "old\n"),
    ];
    let project = Project::suite("", &files);
    project.lit(".").gives(1, &["Failed: 2"]);
    assert_eq!(project.read("b.txt"), "old\n");
    project
        .lit("--update-tests .")
        .gives(0, &["FIXED: s :: a.t", "+// expected-error", "-old\n+new"]);
    project.lit(".").gives(0, &["Passed: 2"]);
}

#[test]
fn a_refused_command_line_costs_no_annotation() {
    let source = "x // expected-error <<no>>\n";
    let project = Project::new(&[
        ("tool", "echo 'cc: error: unknown flag' >&2; exit 1"),
        ("a.c", source),
    ]);
    project
        .verify("--bless a.c -- sh tool {}")
        .gives(1, &["check its command"]);
    assert_eq!(project.read("a.c"), source);
}

#[test]
fn a_message_that_stays_on_the_first_line_is_annotated_from_the_end() {
    let project = Project::new(&[
        ("tool", "echo \"$1:1:1: note: add this\" >&2"),
        ("a.c", "x\ny\n"),
    ]);
    project
        .verify("--bless a.c -- sh tool {}")
        .gives(0, &["@@"]);
    assert_eq!(
        project.read("a.c"),
        "x\ny\n// expected-note @-2 <<add this>>\n"
    );
}

#[test]
fn the_spelling_is_one_that_the_tool_of_the_test_reads() {
    let braces = "// expected-error @below {{cannot use a here}}\nbad_a\n";
    let angles = "// expected-error @below <<cannot use a here>>\nbad_a\n";
    for (name, head, tail) in [
        ("a.mlir", "", braces),
        (
            "a.mlir",
            "// RUN: sylvite opt %s --verify-diagnostics\n",
            angles,
        ),
        (
            "a.txt",
            "// RUN: circt-opt %s \\\n// RUN: -verify-diagnostics\n",
            braces,
        ),
        (
            "a.txt",
            "// RUN: mlir-opt %s | toy --verify-diagnostics\n",
            angles,
        ),
    ] {
        blesses(name, &format!("{head}bad_a\n"), &format!("{head}{tail}"));
    }
    let head = "// RUN: mlir-opt-22 %s --verify-diagnostics\nbad_b // expected-error";
    blesses(
        "a.mlir",
        &format!("{head} <<b>>\nbad_a\n"),
        &format!("{head} {{{{b}}}}\n{braces}"),
    );
}
