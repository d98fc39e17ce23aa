//! Lines that check nothing, and the lines that only look as if they might.

use crate::check;

#[test]
fn a_dead_directive_is_a_warning_with_its_fix() {
    for (line, fix) in [
        ("// CHECK-NOT ret", "`CHECK-NOT:`"),
        ("CHECK-NEXT %0 = add", "`CHECK-NEXT:`"),
        ("; CHECK ret i32 0", "`CHECK:`"),
        ("// CHECK return", "`CHECK:`"),
        ("// CHECK-EMPTY", "`CHECK-EMPTY:`"),
        ("// CHECK-SAME; x", "`CHECK-SAME:`"),
        ("// CHECK-LABEL : func", "`CHECK-LABEL:`"),
        ("// CHECK：x", "`CHECK:`"),
        ("// CHEKC-SAME: x", "`CHECK-SAME:`"),
        ("# CHEK: x", "`CHECK:`"),
        ("// CHECKK: x", "`CHECK:`"),
        ("// CHECK-NXET: x", "`CHECK-NEXT:`"),
        ("// CHECK-LABLE: x", "`CHECK-LABEL:`"),
        ("// CHECK-next: x", "`CHECK-NEXT:`"),
        ("// check-not: x", "`CHECK-NOT:`"),
        ("// CHECKNEXT: x", "`CHECK-NEXT:`"),
        ("// CHECK NEXT: x", "`CHECK-NEXT:`"),
        ("// CHECK–DAG: x", "`CHECK-DAG:`"),
        ("// CHECK-: x", "`CHECK:`"),
        ("// CHECK-COUNT: x", "`CHECK-COUNT-<n>:`"),
        ("// CHECK-COUNT2: x", "`CHECK-COUNT-2:`"),
        ("// CHECK{LITERL}: [[x]]", "`CHECK{LITERAL}:`"),
        ("// CHECK-LITERAL: [[x]]", "`CHECK{LITERAL}:`"),
        ("%0 = add // CHECK-NOT sub", "`CHECK-NOT:`"),
        (r"// CHECK-NOT: r{{\d}}", "`[0-9]`"),
    ] {
        let directives = format!("// CHECK: a\r\n{line}\r\n");
        let outcome = check(&directives, "a", &[]);
        assert_eq!(
            (outcome.status, outcome.lines_with("warning")),
            (0, vec![2]),
            "{line}"
        );
        outcome.assert_says(fix);
        let strict = check(&directives, "a", &["--strict"]);
        assert_eq!(
            (strict.status, strict.lines_with("error")),
            (2, vec![2]),
            "{line}"
        );
    }
}

#[test]
fn prose_and_code_are_left_alone() {
    let directives = "// RUN: tool %s | FileCheck %s
// RUN: tool %s | FileCheck %s --check-prefixes=CHECK-A,\\
// RUN:   OTHER
// CHECK: a
// OTHER-NEXT: b
// CHECK-A: b
// Check: the result is folded.
// Check that nothing is printed
// CHECK that the loop is gone.
// CHECK-NOT is not enough here, because the order varies.
// We use CHECK-DAG since order varies
// NOTE: x
// TODO(someone): y
// FIXME-CHECK: add
// SIMD: this needs to be aligned.
// PR12345: crash
## LA32: 0x20280 - 0x101cc
// COM: CHECK-NOT ret
%2:3 = call @f()
^bb0:
LOOP: add r1
CHECK(x == 1);
CHECK_EQ(a, b);
check: ; preds = %entry
#define CHECK 1
";
    let outcome = check(directives, "a", &["--strict"]);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
}

#[test]
fn a_prefix_that_no_run_line_enables_is_reported() {
    let directives = "// RUN: tool | FileCheck %s --check-prefix=A\n// A: a\n// B: add r1\n// C-NEXT: x\n// CHECK: y\n";
    let outcome = check(directives, "a", &["--check-prefix=A"]);
    assert_eq!(outcome.lines_with("warning"), [3, 4, 5]);
    outcome.assert_says("no RUN line enables the prefix `B`");
}

#[test]
fn other_prefixes_are_trusted_when_the_runs_are_unknown() {
    for header in [
        "",
        "// RUN: tool | FileCheck %s --check-prefixes=CHECK,%{mode}",
        "// RUN: tool | FileCheck %s %flags",
    ] {
        let outcome = check(
            format!("{header}\n// CHECK: a\n// B-NEXT: b\n// CHECK2: c\n// CHECK-X86: d"),
            "a",
            &[],
        );
        assert_eq!(outcome.stderr, "", "{header}");
    }
}

#[test]
fn a_not_that_is_blind_inside_a_dag_group_is_reported() {
    for (directives, line) in [
        ("CHECK-NOT: x\nCHECK-DAG: a\nCHECK-DAG: b", 1),
        ("CHECK-DAG: a\nCHECK-DAG: b\nCHECK-NOT: x", 3),
    ] {
        let outcome = check(directives, "b x a", &[]);
        assert_eq!(
            (outcome.status, outcome.lines_with("warning")),
            (0, vec![line])
        );
        outcome.assert_says("<stdin>:1:3: note: the text is here");
        assert_eq!(check(directives, "b x a", &["--strict"]).status, 1);
        assert_eq!(check(directives, "b y a", &[]).stderr, "");
    }
    check(
        "CHECK-DAG: a\nCHECK-DAG: b",
        "a x b",
        &["--implicit-check-not=x"],
    )
    .assert_says("warning: IMPLICIT-CHECK-NOT");
}

#[test]
fn an_attribute_that_passes_as_a_capture_is_reported() {
    for directives in [
        "CHECK: [[clang::optnone]]",
        "CHECK-NOT: f() [[clang::optnone]]",
    ] {
        let outcome = check(directives, "f() [[clang::optnone]]", &[]);
        assert_eq!(
            (outcome.status, outcome.lines_with("warning")),
            (0, vec![1])
        );
        outcome.assert_says("{LITERAL}:`");
    }
}
