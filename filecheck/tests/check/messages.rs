//! What a failure shows.

use crate::check;

#[test]
fn a_mismatch_shows_the_directive_the_nearest_line_and_a_diff() {
    let directives = "// CHECK: [[A:%.*]] = load\n// CHECK: {{%.*}} = addi [[A]] : i32\n";
    let outcome = check(directives, "%0 = load\nbranch\n%1 = addf %0 : i32\n", &[]);
    let expected = r#"test:2:11: error: CHECK: expected string not found in input
// CHECK: {{%.*}} = addi [[A]] : i32
          ^
<stdin>:1:10: note: scanning from here
%0 = load
         ^
note: with "A" equal to "%0"
<stdin>:3:1: note: possible intended match here
%1 = addf %0 : i32
^
  - expected: %1 = addi %0 : i32
                   ~~~~
  +    input: %1 = addf %0 : i32
                   ~~~~

Input file: <stdin>
Check file: test

-dump-input=help explains the following input dump.

Input was:
<<<<<<
           1: %0 = load
check:2'0              X error: no match found
check:2'1                with "A" equal to "%0"
           2: branch
check:2'0     ~~~~~~~
           3: %1 = addf %0 : i32
check:2'0     ~~~~~~~~~~~~~~~~~~~
check:2'2     ?                   possible intended match
>>>>>>"#;
    assert_eq!(
        outcome
            .stderr
            .lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n"),
        expected
    );
}

#[test]
fn when_only_a_regex_differs_the_diff_shows_it() {
    let outcome = check("CHECK: load {{[0-9]+}}, x", "load r1, x", &[]);
    outcome.assert_says("-  pattern: load {{[0-9]+}}, x");
    outcome.assert_says("+    input: load r1, x");
}

#[test]
fn failures_come_with_the_likely_fix() {
    for (directives, input, help) in [
        (
            "CHECK: f() [[clang::optnone]] {",
            "f() [[clang::optnone]] {",
            "write `CHECK{LITERAL}:`",
        ),
        (
            "CHECK: a\nCHECK-NEXT: [[nodiscard]]",
            "a\n[[nodiscard]]",
            "write `CHECK-NEXT{LITERAL}:`",
        ),
        (
            "CHECK-COUNT-2: dense<[[1, 2], [3, 4]]>",
            "a",
            "write `CHECK-COUNT-2{LITERAL}:`",
        ),
        (
            r"CHECK: r{{\d+}}",
            "r12",
            "write `[0-9]`, or pass --perl-escapes",
        ),
        (
            "CHECK: [[VALUE:a]]\nCHECK: [[VALEU]]",
            "a a",
            "a variable `VALUE` is defined",
        ),
        ("CHECK: [[#N:]]\nCHECK: [[N]]", "1 1", "write `[[#N]]`"),
        ("CHECK: [[#div(1,0)]]", "1", "the divisor is zero"),
        ("CHECK: {{^}}a", "\u{feff}a", "byte-order mark"),
    ] {
        let outcome = check(directives, input, &[]);
        outcome.assert_says(help);
        assert_ne!(outcome.status, 0, "{directives}");
    }
    assert!(
        !check("CHECK: f() [[clang::optnone]]", "g()", &[])
            .stderr
            .contains("LITERAL")
    );
    check(b"\xff\xfeC\0H\0", "a", &[]).assert_says("UTF-16");
    check("CHECK: ab", b"\xff\xfea\0b\0", &[]).assert_says("UTF-16");
}

fn dumped_lines(stderr: &str) -> Vec<usize> {
    stderr
        .lines()
        .filter_map(|line| line.trim_start().split_once(": ")?.0.parse().ok())
        .collect()
}

#[test]
fn the_dump_obeys_its_flags() {
    let input: String = (1..=40).map(|line| format!("line{line}.\n")).collect();
    let directives = "CHECK: line10.\nCHECK-NOT: line20.\nCHECK: line30.";
    let dump = |flags: &[&str]| dumped_lines(&check(directives, &input, flags).stderr);
    assert_eq!(dump(&[]), Vec::from_iter(15..=25));
    assert_eq!(
        dump(&["--dump-input-context=0", "--dump-input-context=1"]),
        [19, 20, 21]
    );
    assert_eq!(
        dump(&[
            "--dump-input-context=0",
            "-v",
            "--dump-input-filter=annotation"
        ]),
        [10, 20, 30]
    );
    assert_eq!(
        dump(&["--dump-input=always", "--dump-input=never"]),
        Vec::from_iter(1..=40)
    );
    assert!(dump(&["--dump-input=never"]).is_empty());
    let searched = check(
        "CHECK: line35.\nCHECK: absent",
        &input,
        &[
            "--dump-input-context=0",
            "--dump-input-filter=annotation-full",
        ],
    );
    assert_eq!(dumped_lines(&searched.stderr), Vec::from_iter(35..=40));
    assert!(
        check("", "", &["--dump-input=help"])
            .stdout
            .contains("a good match")
    );
}

#[test]
fn verbose_flags_report_matches() {
    let directives = "CHECK-NOT: x\nCHECK-DAG: [[A:a]]\nCHECK-DAG: a";
    assert_eq!(check(directives, "a a", &[]).stderr, "");
    assert_eq!(
        check(directives, "a a", &["-v", "-dump-input=never"]).lines_with("remark"),
        [2, 3]
    );
    assert_eq!(
        check(directives, "a a", &["-vv", "-dump-input=never"]).lines_with("remark"),
        [2, 3, 3, 1]
    );
    check(directives, "a a", &["-vv", "-dump-input=always"])
        .assert_says("discard: overlaps earlier match");
}

#[test]
fn a_huge_line_gives_a_short_message() {
    let outcome = check(
        "CHECK: [[A:a*]]b\nCHECK: [[A]]",
        "a".repeat(2_000_000) + "b",
        &[],
    );
    assert_eq!(outcome.status, 1);
    assert!(
        outcome.stderr.len() < 100_000,
        "{} bytes",
        outcome.stderr.len()
    );
}

#[test]
fn lines_are_counted_far_into_the_input() {
    let input = "filler text\n".repeat(5000) + "x\n";
    check("CHECK-NOT: x{{$}}", input, &[]).assert_says("<stdin>:5001:1: note: found here\nx\n");
}
