//! Warnings of lines that check nothing: in a run, with `--lint`, and against a baseline.

use std::fs;

use crate::Project;

const RUN: &str = "// RUN: echo a | FileCheck %s\n// CHECK: a\n";

#[test]
fn lint_runs_nothing_and_groups_by_prefix() {
    let test = "// RUN: touch %S/ran | FileCheck %s\n// OLD-LABEL: f\n// OLD-NEXT: a\n// OLD-NEXT: b\n// CHECK: c\n// OLD: d\n// REQUIRES: moon\n";
    let project = Project::suite("", &[("a.t", test), ("clean.t", RUN)]);
    let run = project.lit(". --lint --sarif-output log");
    run.gives(
        0,
        &[
            "a.t:2:4: warning: no RUN line enables the prefix `OLD`",
            "3 more with this prefix: lines 3-4, 6",
            "4 warning(s) in 1 file(s)",
        ],
    );
    assert_eq!(run.text.matches("warning: ").count(), 1);
    assert_eq!(project.read("log").matches("startLine").count(), 4);
    assert!(!project.path("ran").exists());
    project.lit(". --lint --strict").gives(1, &[]);
    project
        .lit(". --lint --strict --filter clean")
        .gives(0, &[]);
}

#[test]
fn fix_mends_slips_and_nothing_else() {
    let lines = [
        ("// CHECK-NOT ret", "// CHECK-NOT: ret"),
        ("//\tCHECK-SAME;  x", "//\tCHECK-SAME:  x"),
        ("// CHECK-LABEL : f", "// CHECK-LABEL: f"),
        ("// CHECK：x", "// CHECK:x"),
        ("x = 1 // CHEKC-NEXT: x", "x = 1 // CHECK-NEXT: x"),
        ("// CheCK: x", "// CHECK: x"),
        ("// CHECH{LITERAL}: [[x]]", "// CHECK{LITERAL}: [[x]]"),
        ("// CHECK NEXT: x", "// CHECK-NEXT: x"),
        ("// CHECK{{LITERAL}}: x", "// CHECK{LITERAL}: x"),
        ("// CHECK{LITERAL}-SAME: x", "// CHECK-SAME{LITERAL}: x"),
        ("// CHECK-COUNT2 x1, x2", "// CHECK-COUNT-2: x1, x2"),
        ("// CHECK-DAG-DAG: x", "// CHECK-DAG: x"),
        ("// AVX521-NOT: x", "// AVX512-NOT: x"),
    ];
    // Each of these has a warning, and more than one cure.
    let left = "// CHECK-COUNT: x\r\n// CHECK-LABEL-NOT: x\r\n// AVX513: x\r\n// CHECK-NAME: x\r\n";
    let test = |lines: Vec<&str>| {
        format!(
            "// RUN: tool | FileCheck %s --check-prefixes=CHECK,AVX512\r\n{}\r\n{left}",
            lines.join("\r\n")
        )
    };
    let project = Project::suite("", &[("a.t", &test(lines.iter().map(|it| it.0).collect()))]);
    project
        .lit(". --lint")
        .gives(0, &["17 warning(s)", "`--fix` mends 13"]);
    project
        .lit(". --lint --fix")
        .gives(0, &["+// CHECK-NOT: ret", "4 warning(s)", "Mended 13"]);
    assert_eq!(
        project.read("a.t"),
        test(lines.iter().map(|it| it.1).collect())
    );
}

#[test]
fn prose_and_lines_that_another_tool_reads_are_left_alone() {
    let tests = [
        "// RUN: tool | FileCheck %s --check-prefix=BE\n// BE layout: { 1, 2 }\n// BE: a\n// MSB: min = a | b (set to 1 if negative).\n// V7: two loops.",
        "// RUN: tool | FileCheck %s\n// Only the first has a\n// CHECK-NOT %x, as it is\n\n// -CHECK: off\nCHECKSUMS: true",
        "// RUN: sed -n 's,^// GDB:,,p' %s | FileCheck %s\n// GDB: break f1\n// CHECK: break",
        "// RUN: python3 %S/check.py %s\n// CHECK-MESSAGES: a\n// expected-error {{a}}",
        "// RUN: %check_tidy %s\n// CHECK-FIXES: a",
        "// RUN: %if gpu %{ tool | FileCheck %s --check-prefix=GPU %}\n// GPU-NEXT: a",
        "// RUN: tool %s -verify-diagnostics| cat\n// expected-error @+1 {{}}\nx\n// expected-error @-4 {{a}}",
        "// RUN: cc -Xclang -verify=one,two %s\n// expected-error 2 {{a}}\n// expected-note {{b}}",
        "// RUN: sylvite-verify --syntax clang %s -- cc {}\n// expected-error 2 {{a}}",
    ];
    for test in tests {
        Project::suite("", &[("a.t", test)])
            .lit(". --lint --strict")
            .gives(0, &["0 warning(s)"]);
    }
}

#[test]
fn the_advice_fits_the_cause() {
    for (test, advice) in [
        (
            "// RUN: true\n// CHECK: a",
            "no RUN line calls FileCheck on this file",
        ),
        (
            "// RUN: tool | FileCheck %s --check-prefix=RV32M\n// RV32M: a\n// RV32P: b",
            "add `RV32P` to the --check-prefixes",
        ),
        (
            "// RUN: tool %s\n// expected-error {{a}}",
            "no RUN line checks the annotations",
        ),
        (
            "// RUN: tool %s --verify-diagnostics\n// expected-eror {{a}}",
            "did you mean `expected-error`",
        ),
    ] {
        Project::suite("", &[("a.t", test)])
            .lit(". --lint --strict")
            .gives(1, &[advice]);
    }
}

const BLIND_NOT: &str =
    "RUN: echo a x b | FileCheck %s\nCHECK-DAG: a\nCHECK-DAG: b\nCHECK-NOT: x\n";

#[test]
fn the_warnings_of_file_check_reach_the_report() {
    let files = [
        ("a.t", BLIND_NOT),
        ("b.t", "\nRUN: echo a | FileCheck %S/checks"),
        ("checks", "CHECK: a\nCHEKC: b"),
    ];
    for shell in ["", "shell = 'external'"] {
        let project = Project::suite(shell, &files);
        let warnings = [
            "a.t:4:12: warning: CHECK-NOT: the excluded string",
            "b.t:2:1: warning: checks:2:1: `CHEKC`",
        ];
        project.lit(".").gives(0, &warnings);
        project
            .lit(". --strict --sarif-output log")
            .gives(1, &["Failed: 2"]);
        assert!(
            project
                .read("log")
                .contains("between the matches of a DAG group")
        );
    }
}

#[test]
fn a_baseline_accepts_old_warnings_wherever_they_move() {
    let old = format!("{RUN}// CHECK-NOT ret\n// OLD-NEXT: a\n");
    let project = Project::suite("", &[("a.t", &old), ("b.t", BLIND_NOT)]);
    let write = |text: &str| fs::write(project.path("a.t"), text).unwrap();
    project
        .lit(". --lint --strict --baseline known")
        .gives(1, &["accepts 2 warning(s)"]);
    write(&format!("\n\n{old}"));
    project
        .lit(". --lint --strict --baseline known")
        .gives(0, &[])
        .lacks("warning:");
    project
        .lit(". --strict --baseline known")
        .gives(1, &["PASS: s :: a.t", "FAIL: s :: b.t"]);
    project
        .lit("b.t --baseline known --update-baseline")
        .gives(0, &["accepts 3 warning(s)"]);
    project.lit(". --strict --baseline known").gives(0, &[]);

    write(&format!("{old}// CHECK-NOT add\n"));
    project
        .lit(". --lint --strict --baseline known")
        .gives(1, &["a.t:5:4", "1 warning(s)"]);
    write(&format!("{old}// OLD-NEXT: b\n"));
    project
        .lit(". --lint --strict --baseline known")
        .gives(1, &["`OLD`"]);
    write(RUN);
    project
        .lit(". --lint --baseline known")
        .gives(0, &["2 warning(s) of `known` are gone"]);
    project
        .lit(". --lint --baseline known --update-baseline")
        .gives(0, &["accepts 1 warning(s)"]);
    project
        .lit(". --lint --baseline a.t")
        .gives(2, &["is not a baseline"]);
}
