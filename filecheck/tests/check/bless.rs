//! `--bless` and `--diff`.

use crate::{Outcome, check, run_in};

/// The check file after blessing, with what the program said.
fn try_bless(test: &str, input: &str, flags: &[&str]) -> (String, Outcome) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test");
    std::fs::write(&path, test).unwrap();
    let outcome = run_in(
        folder.path(),
        input.as_bytes(),
        &[&["--bless"], flags].concat(),
        None,
    );
    (std::fs::read_to_string(path).unwrap(), outcome)
}

#[track_caller]
fn bless(test: &str, input: &str, flags: &[&str]) -> String {
    let (blessed, outcome) = try_bless(test, input, flags);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(
        outcome.stdout.starts_with("--- test"),
        blessed != test,
        "{}",
        outcome.stdout
    );
    let rerun = check(&blessed, input, flags);
    assert_eq!(rerun.status, 0, "{blessed}\n{}", rerun.stderr);
    blessed
}

#[track_caller]
fn assert_refused(test: &str, input: &str, reason: &str) {
    let (after, outcome) = try_bless(test, input, &[]);
    assert_eq!(after, test);
    assert_ne!(outcome.status, 0);
    outcome.assert_says(reason);
}

const MLIR: &str = "\
#map = affine_map<(d0) -> (d0 + 1)>
module {
  func.func @first(%arg0: index) -> index {
    %0 = affine.apply #map(%arg0)
    %1 = arith.subi %0, %arg0 : index
    return %1 : index
  }
  func.func @second() {
    return
  }
}
";

const LLVM_IR: &str = "\
; ModuleID = '<stdin>'
define i32 @f(i32 %0, i32 %1) #0 {
  %3 = sub i32 %0, %1
  br label %4

4:                                                ; preds = %2
  ret i32 %3
}

attributes #0 = { nounwind }
";

const ASSEMBLY: &str = "\
\t.text
\t.globl\tf
f:                                      # @f
# %bb.0:
\tjne\t.LBB0_2
.LBB0_1:
\taddl\t$1, %eax
.LBB0_2:
\tretq
.Lfunc_end0:
\t.size\tf, .Lfunc_end0-f
\t.ident\t\"cc version 1\"
";

const PTX: &str = "\
.version 7.0
.target sm_70
.visible .entry f(
)
{
\tmov.u32 %r1, %tid.x;
\tadd.s32 %r2, %r1, 1;
\tsub.s32 %r3, %r2, %r1;
}
";

#[test]
fn directives_are_written_above_each_function() {
    let test = "// RUN: tool %s | FileCheck %s\n\n// One.\nfunc.func @first(%x: index)\n\nfunc.func @second()\n";
    let blessed = "// RUN: tool %s | FileCheck %s

// One.
// CHECK: #[[MAP:[^ ]+]] = affine_map<(d0) -> (d0 + 1)>
// CHECK-LABEL: func.func @first(
// CHECK-SAME:      %[[ARG0:[^ :]+]]: index) -> index {
// CHECK-NEXT:    %[[V0:[^ ]+]] = affine.apply #[[MAP]](%[[ARG0]])
// CHECK-NEXT:    %[[V1:[^ ]+]] = arith.subi %[[V0]], %[[ARG0]] : index
// CHECK-NEXT:    return %[[V1]] : index
// CHECK-NEXT:  }
func.func @first(%x: index)

// CHECK-LABEL: func.func @second() {
// CHECK-NEXT:    return{{$}}
// CHECK-NEXT:  }
func.func @second()
";
    assert_eq!(bless(test, MLIR, &[]), blessed);
    assert_eq!(bless(blessed, MLIR, &[]), blessed);
    let crlf = |text: &str| text.replace('\n', "\r\n");
    assert_eq!(bless(&crlf(test), &crlf(MLIR), &[]), crlf(blessed));
}

#[test]
fn renumbering_passes_and_another_operand_fails() {
    type Change = (&'static str, &'static str);
    let cases: [(&str, &[Change], &[Change]); 4] = [
        (
            MLIR,
            &[("%0", "%17"), ("%arg0", "%x"), ("#map", "#map3")],
            &[("%0, %arg0", "%arg0, %0"), ("return %1", "return %10")],
        ),
        (
            LLVM_IR,
            &[("%3", "%8"), ("4", "9"), ("#0", "#5")],
            &[("%0, %1\n", "%1, %0\n"), ("ret i32 %3", "ret i32 %30")],
        ),
        (
            ASSEMBLY,
            &[
                ("BB0_", "BB7_1"),
                ("end0", "end7"),
                ("version 1", "version 2"),
            ],
            &[("jne\t.LBB0_2", "jne\t.LBB0_1"), ("$1,", "$12,")],
        ),
        (
            PTX,
            &[("%r1", "%r11"), ("%r2", "%r7")],
            &[("%r2, %r1;", "%r1, %r2;")],
        ),
    ];
    for (output, renumberings, faults) in cases {
        let blessed = bless("", output, &[]);
        let renumbered = renumberings
            .iter()
            .fold(output.to_owned(), |text, (old, new)| text.replace(old, new));
        assert_eq!(check(&blessed, renumbered, &[]).stderr, "", "{blessed}");
        for (old, new) in faults {
            assert_eq!(
                check(&blessed, output.replace(old, new), &[]).status,
                1,
                "{new}\n{blessed}"
            );
        }
    }
}

#[test]
fn any_output_stays_text_under_any_flags() {
    let output = "Summary:\n  a[[0]] = {{1}}\n\n  RUN: rm it\n\tCHECK-NOT: x \\\nexpected-error {{y}}\nEND.\n";
    let flags = [
        "--match-full-lines",
        "--strict-whitespace",
        "--ignore-case",
        "--enable-var-scope",
    ];
    for choice in 0..1 << flags.len() {
        let chosen: Vec<_> = (0..flags.len())
            .filter(|bit| choice >> bit & 1 == 1)
            .map(|bit| flags[bit])
            .collect();
        let blessed = bless("# RUN: tool | FileCheck %s", output, &chosen);
        assert_eq!(blessed.matches("RUN:").count(), 1, "{blessed}");
        assert!(
            !blessed.contains("expected-error") && !blessed.contains("END.\n"),
            "{blessed}"
        );
        assert_eq!(
            check(&blessed, output.replace("[[0]]", "[[2]]"), &chosen).status,
            1
        );
        for output in [MLIR, LLVM_IR, ASSEMBLY] {
            bless("", output, &chosen);
        }
    }
}

#[test]
fn a_repair_changes_only_what_is_stale() {
    let test = "\
// CHECK-LABEL: func @first
//  CHECK-SAME:   (%[[X:.*]]: index)
// The order matters here.
//       CHECK:   %[[A:.*]] = affine.apply {{.*}}(%[[X]])
//  CHECK-NEXT:   %[[B:.*]] = arith.subi %[[A]],  %[[X]]
//   CHECK-NOT:   arith.muli
  code // CHECK:  return %[[B]]
// CHECK-LABEL: func @second
//  CHECK-NEXT:   return
";
    for (fresh, stale) in [
        ("arith.subi", "arith.addi"),
        ("affine.apply", "some.thing"),
        ("return %[[B]]", "return %[[A]]"),
        ("@first", "@earlier"),
        ("@second", "@second_old"),
        (
            "// The order",
            "// CHECK: gone.op %{{.*}} : i7\n// The order",
        ),
        (
            "// CHECK-LABEL: func @second",
            "// CHECK-LABEL: func @gone\n// CHECK-NEXT: a.b\n// CHECK: c.d\n// CHECK-LABEL: func @second",
        ),
    ] {
        assert_eq!(
            bless(&test.replace(fresh, stale), MLIR, &[]),
            test,
            "{stale}"
        );
    }
}

#[test]
fn repairs_follow_the_output() {
    for (test, output, blessed) in [
        (
            "CHECK: a\nCHECK-NEXT: c\n",
            "a\nb\nc\n",
            "CHECK: a\nCHECK-NEXT: b\nCHECK-NEXT: c\n",
        ),
        (
            "CHECK: one\nCHECK-NEXT: two\nCHECK-NEXT: three\n",
            "one\nthree\n",
            "CHECK: one\nCHECK-NEXT: three\n",
        ),
        (
            "CHECK-COUNT-3: load\n",
            "load\nload\n",
            "CHECK-COUNT-2: load\n",
        ),
        (
            "CHECK: second\nCHECK: first\n",
            "first\nsecond\n",
            "CHECK: first\nCHECK: second\n",
        ),
        (
            "CHECK-DAG: size 2\nCHECK-DAG: size 1\n",
            "size 1\nsize 3\n",
            "CHECK-DAG: size 3\nCHECK-DAG: size 1\n",
        ),
        (
            "CHECK: f:[[@LINE+1]]: bad\n",
            "f:4: bad\n",
            "CHECK: f:[[@LINE+3]]: bad\n",
        ),
        // The second label must not keep the line of the first.
        (
            "CHECK-LABEL: fn old_f\nCHECK: one\nCHECK-LABEL: fn f\nCHECK: two\n",
            "fn f\none\nfn f\ntwo\n",
            "CHECK-LABEL: fn f\nCHECK: one\nCHECK-LABEL: fn f\nCHECK: two\n",
        ),
    ] {
        assert_eq!(bless(test, output, &[]), blessed);
    }
}

#[test]
fn directives_keep_to_their_own_lines_where_all_are_stale() {
    let test = "\
CHECK-DAG: %[[ZERO:.*]] = constant 0 : vector<2xf32>
CHECK-DAG: %[[ONE:.*]] = constant 1 : vector<2xf64>
CHECK: %[[A:.*]] = extract %arg0[0] : vector<2xf32>
CHECK: %[[B:.*]] = call @sin(%[[A]])
CHECK: %[[C:.*]] = cast %[[B]]
CHECK: %[[D:.*]] = extract %arg0[1] : vector<2xf32>
CHECK: store %[[C]]{{.*}}: vector<2xf32>
";
    let output = "%0 = extract %arg0[0] : f32 from vector<2xf32>\n%1 = call @sin(%0)\n%2 = extract %arg0[1] : f32 from vector<2xf32>\nstore %1 {fast} : vector<2xf32>\n";
    let blessed = "\
CHECK: %[[A:.*]] = extract %arg0[0] : f32 from vector<2xf32>
CHECK: %[[B:.*]] = call @sin(%[[A]])
CHECK: %[[D:.*]] = extract %arg0[1] : f32 from vector<2xf32>
CHECK: store %[[B]]{{.*}}: vector<2xf32>
";
    assert_eq!(bless(test, output, &[]), blessed);
}

#[test]
fn nothing_is_written_that_would_hide_a_fault() {
    assert_refused(
        "CHECK: a 1\nCHECK-NOT: bad\nCHECK: z\n",
        "a 2\nbad\nz\n",
        "CHECK-NOT",
    );
    assert_refused(
        "CHECK: a\nCHECK-NOT: bad\nCHECK-NEXT: z\n",
        "a\nbad\nz\n",
        "CHECK-NOT",
    );
    assert_refused(
        "CHECK: z\n",
        "b\nPLEASE submit a bug report\nStack dump:\n",
        "crashed",
    );
    assert_refused("", &MLIR[..MLIR.find("return").unwrap()], "stops short");
    assert_refused("CHECK: a\n", "", "is empty");
    assert_refused("CHECK: {{(}}\n", "a\n", "invalid regex");
    assert_refused(
        "CHECK-LABEL: @second\nCHECK: return\nCHECK-LABEL: @first\nCHECK: subi\n",
        MLIR,
        "another place",
    );
}

#[test]
fn the_prefixes_of_other_runs_are_kept_apart() {
    let test = "\
; RUN: a | FileCheck %s --check-prefixes=CHECK,A
; RUN: b | FileCheck %s --check-prefixes=CHECK,B
; CHECK: start
; A: size 1
; B: size 2
";
    assert_eq!(
        bless(test, "start\nsize 5\n", &["--check-prefixes=CHECK,A"]),
        test.replace("size 1", "size 5")
    );
}

#[test]
fn a_diff_shows_every_mismatch() {
    let outcome = check(
        "CHECK: table\nCHECK-NEXT: rows: 3\nCHECK-NEXT: cols: 8\n",
        "table\nrows: 4\ncols: 9\n",
        &["--diff"],
    );
    assert_eq!(outcome.status, 1);
    outcome.assert_says(
        "-CHECK-NEXT: rows: 3\n-CHECK-NEXT: cols: 8\n+CHECK-NEXT: rows: 4\n+CHECK-NEXT: cols: 9\n",
    );
}

#[test]
fn an_expected_line_would_pass() {
    for (test, output, is_shown) in [
        ("CHECK: {{add|sub}} {{r[0-9]}}, 5", "add r1, 6", true),
        ("CHECK: {{add|sub}} {{r[0-9]}}, 5", "mul r1, 5", false),
        ("CHECK: mov [[R:r.]], [[R]]", "mov r1, r2", false),
    ] {
        let outcome = check(test, output, &[]);
        let expected = outcome
            .stderr
            .lines()
            .find_map(|line| line.strip_prefix("  - expected: "));
        assert_eq!(expected.is_some(), is_shown, "{}", outcome.stderr);
        assert!(expected.is_none_or(|line| check(test, line, &[]).status == 0));
    }
}

#[test]
fn openmp_s_records_of_the_file_are_not_pinned() {
    let output = |path: &str, inode: &str, line: u32| {
        let size = path.len();
        let kernel = format!("__omp_offloading_fe00_{inode}_f_l{line}");
        format!(
            "@0 = constant [{size} x i8] c\";{path};f;{line};3;;\\00\"\n\
             @1 = constant %struct.ident_t {{ i32 0, i32 {size}, ptr @0 }}\n\
             @{kernel}_exec_mode = constant i8 1\n\
             define void @{kernel}() {{\n  call void @run(ptr @{kernel})\n  ret void\n}}\n\
             !0 = !{{i32 0, i32 65024, i32 {size}, !\"f\", i32 {line}}}\n"
        )
    };
    let blessed = bless("", &output("/a.c", "9fa9", 7), &[]);
    let moved = output("/longer/a.c", "10b2c", 12);
    assert_eq!(check(&blessed, &moved, &[]).status, 0, "{blessed}");
    assert_eq!(
        check(&blessed, moved.replace("i8 1", "i8 2"), &[]).status,
        1
    );
}

#[test]
fn an_output_with_nothing_worth_a_check_still_gets_one() {
    for output in ["\n\n", "module {\n}\n"] {
        let blessed = bless("", output, &[]);
        assert_eq!(check(&blessed, "text\n", &[]).status, 1, "{blessed}");
    }
}
