//! What each directive, block and flag accepts. FileCheck 22 gives the same verdicts.

use crate::check;

/// Each row is a check file, an input that passes, one that fails, and the line that fails.
#[track_caller]
fn assert_rows(flags: &[&str], rows: &[(&str, &str, &str, usize)]) {
    for (directives, good, bad, line) in rows {
        let passed = check(directives, good, flags);
        assert_eq!(passed.status, 0, "{directives}\n{}", passed.stderr);
        let failed = check(directives, bad, flags);
        assert_eq!(
            (failed.status, failed.lines_with("error")),
            (1, vec![*line]),
            "{directives}"
        );
    }
}

#[test]
fn order_and_lines() {
    assert_rows(
        &[],
        &[
            ("CHECK: a\nCHECK: b", "a b", "b a", 2),
            ("CHECK: a  b", "a\t \tb", "ab", 1),
            ("CHECK: a\nCHECK-NEXT: b", "a\r\nb", "a\n\nb", 2),
            ("CHECK: a\nCHECK-NEXT: b", "a\nb", "a b\nb", 2),
            ("CHECK: a\nCHECK-SAME: b", "a b", "a\nb", 2),
            (
                "CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b",
                "a\n\nb",
                "a\n \nb",
                2,
            ),
            ("CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b", 2),
            ("CHECK-COUNT-3: a\nCHECK-NOT: a", "aaa", "aaaa", 2),
            ("CHECK-COUNT-2000000000: {{x*}}\nCHECK: a", "a", "b", 2),
            ("CHECK-DAG: a\nCHECK-DAG: b\nCHECK: c", "b a c", "b c a", 3),
            (
                "CHECK-DAG: ab\nCHECK-DAG: b\nCHECK-DAG: b",
                "b ab b",
                "b ab",
                3,
            ),
            ("CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "a b", "b a", 3),
            (
                "CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g",
                "f a g",
                "f g a",
                2,
            ),
            ("CHECK{LITERAL}: [[a]] {{b}}", "[[a]] {{b}}", "a b", 1),
            (
                "COM: CHECK: x\nRUN: CHECK: y\nXCHECK: z\nCHECK: a",
                "a",
                "xyz",
                4,
            ),
            ("CHECK: a\nCHECK-SAME: {{^}}b{{$}}", "ab", "a b", 2),
            (
                "\u{feff}CHECK: é\r\nCHECK-NEXT: b \r\n",
                "é\r\nb\r\n",
                "e\nb",
                1,
            ),
        ],
    );
}

#[test]
fn every_block_is_checked_until_a_label_is_missing() {
    let directives = "CHECK-LABEL: f\nCHECK: x\nCHECK: y\nCHECK-LABEL: g\nCHECK: x\nCHECK-LABEL: h\nCHECK-LABEL: i\nCHECK: x";
    assert_eq!(
        check(directives, "f g h", &[]).lines_with("error"),
        [2, 5, 7]
    );
}

#[test]
fn string_variables() {
    assert_rows(
        &["-DD=a.c", "-DD=ignored", "-DEMPTY="],
        &[
            (
                "CHECK: [[R:r[0-9]]]\nCHECK: use [[R]]",
                "r1 use r1",
                "r1 use r2",
                2,
            ),
            ("CHECK: [[R:r[0-9]]], [[R]]", "r1, r2 r3, r3", "r1, r2", 1),
            ("CHECK: [[[I:[0-9]]]]\nCHECK: [[I]]", "[4] 4", "[4] 5", 2),
            ("CHECK: [[D]]", "a.c", "abc", 1),
            ("CHECK: a[[EMPTY]]\nCHECK-NOT: [[EMPTY]]", "ab", "b", 1),
        ],
    );
}

#[test]
fn there_is_no_limit_on_back_references() {
    let definitions: String = (0..40)
        .map(|index| format!("[[V{index}:[0-9]+]],"))
        .collect();
    let uses: String = (0..40).map(|index| format!("[[V{index}]],")).collect();
    let numbers: String = (0..40).map(|index| format!("{index},")).collect();
    let wrong = numbers.replace("39", "93");
    assert_rows(
        &[],
        &[(
            &format!("CHECK: {definitions} {uses}"),
            &format!("{numbers} {numbers}"),
            &format!("{numbers} {wrong}"),
            1,
        )],
    );
}

#[test]
fn numeric_variables() {
    assert_rows(
        &["-D#%x,BASE=0xf0"],
        &[
            ("CHECK: r[[#N:]]\nCHECK: r[[#N+1]]", "r9 r10", "r9 r11", 2),
            ("CHECK: [[#BASE+15]] [[#%u,BASE]]", "ff 240", "FF 240", 1),
            (
                "CHECK: [[#%#.4X,A:]]\nCHECK: [[#A+1]]",
                "0x00AF 0x00B0",
                "0x00AF 0xB0",
                2,
            ),
            (
                "CHECK: [[#%d,N:]]\nCHECK: [[#div(N,2)]] [[#min(mul(N,N),max(1,010))]]",
                "-7 -3 8",
                "-7 -4 8",
                2,
            ),
            (
                "CHECK: [[#N:]]\nCHECK: [[#N+1]]",
                "18446744073709551615 18446744073709551616",
                "18446744073709551615 0",
                2,
            ),
            ("CHECK: [[#N:]]\nCHECK: [[#N-2]]", "2 0", "1 -1", 2),
            (
                "\nCHECK: [[@LINE]] [[@LINE-1]] [[#@LINE+(2-1)]]",
                "2 1 3",
                "1 0 2",
                2,
            ),
            (
                "CHECK: [[#M: == 2+3]]\nCHECK: [[#sub(M,1)]]",
                "5 4",
                "5 5",
                2,
            ),
        ],
    );
}

#[test]
fn flags_that_change_matching() {
    assert_rows(
        &["--ignore-case"],
        &[
            ("CHECK: aB{{[c-d]}}", "AbD", "abe", 1),
            ("CHECK: [[A:a]][[A]]", "AA", "aA", 1),
            ("CHECK: é", "é", "É", 1),
        ],
    );
    assert_rows(
        &["--match-full-lines"],
        &[("CHECK: a {{b}}", " a b \n", "a bc", 1)],
    );
    assert_rows(
        &["--strict-whitespace"],
        &[("CHECK: a  b", "a  b", "a b", 1)],
    );
    assert_rows(
        &["--strict-whitespace", "--match-full-lines"],
        &[("CHECK: a", " a", "a", 1)],
    );
    assert_rows(
        &["--allow-deprecated-dag-overlap"],
        &[("CHECK-DAG: a\nCHECK-DAG: a", "a", "b", 1)],
    );
    assert_rows(
        &["--perl-escapes"],
        &[(r"CHECK: {{\b\d+\s\w[\d\]]\S}}", "12 x]y", "a12 x]y", 1)],
    );
    let scoped = "CHECK: [[$G:g]] [[L:l]]\nCHECK-LABEL: f\nCHECK: [[$G]]\nCHECK: [[L]]";
    assert_eq!(check(scoped, "g l f g l", &[]).status, 0);
    assert_eq!(
        check(scoped, "g l f g l", &["--enable-var-scope"]).lines_with("error"),
        [4]
    );
    assert_eq!(
        check("CHECK: a", "a b", &["--implicit-check-not", "b"]).status,
        1
    );
    assert_eq!(check("nothing", "a", &["--implicit-check-not=b"]).status, 0);
}

#[test]
fn input_is_bytes() {
    assert_eq!(
        check(b"CHECK: a{{.}}\xff{{..}}$", b"a\0\xff\xc3\xa9$", &[]).status,
        0
    );
    assert_eq!(check(b"CHECK: a\xfe", b"a\xff\0\x1b", &[]).status, 1);
}

#[test]
fn bad_check_files_are_refused_at_the_mistake() {
    let deep = format!("CHECK: [[#{}1]]", "(".repeat(10_000));
    for (directives, message) in [
        ("CHECK:", "test:1:7: error: found empty check string"),
        (
            "CHECK-NEXT: a",
            "test:1:1: error: found 'CHECK-NEXT' without previous 'CHECK: line",
        ),
        (
            "CHECK: a\nCHECK-EMPTY: a",
            "test:2:14: error: found non-empty check string",
        ),
        (
            "CHECK_NEXT: a",
            "test:1:1: error: misspelled directive 'CHECK_NEXT:'",
        ),
        (
            "CHECK-DAG-NOT: a",
            "test:1:7: error: unsupported -NOT combo",
        ),
        (
            "CHECK-COUNT-0: a",
            "error: invalid count in -COUNT specification",
        ),
        (
            "CHECK-LABEL: [[A:a]]",
            "error: found 'CHECK-LABEL:' with variable definition or use",
        ),
        (
            "  \tCHECK:   {{a",
            "test:1:13: error: found start of regex string with no end",
        ),
        ("CHECK: {{a{2}}}", "put a closing `{n}` in parentheses"),
        (
            "CHECK: [[#N:]] [[#N]]",
            "defined earlier in the same CHECK directive",
        ),
        (
            "CHECK: [[#%x,A:]] [[#B:]]\nCHECK: [[#A+B]]",
            "implicit format conflict between 'A' (%x) and 'B' (%u)",
        ),
        (
            "CHECK: [[A:a]] [[#A:]]",
            "string variable with name 'A' already exists",
        ),
        (
            "CHECK: [[#add(1)]]",
            "function 'add' takes 2 arguments but 1 given",
        ),
        ("CHECK: [[#%.4000000000u,1]]", "invalid precision"),
        (&deep, "nested more than 100 deep"),
        (
            "nothing",
            "error: no check strings found with prefix 'CHECK:'",
        ),
    ] {
        let outcome = check(directives, "a", &[]);
        outcome.assert_says(message);
        assert_eq!(outcome.status, 2, "{message}");
    }
}

#[test]
fn a_large_dag_group_claims_each_line_once() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut lines: Vec<_> = (0..3000)
        .map(|number| format!("value {} = {};", number % 1000, number % 2))
        .collect();
    let input = lines.join("\n");
    rng.shuffle(&mut lines);
    let directive = |(index, line): (usize, &String)| match index % 3 {
        0 => format!("CHECK-DAG: {}\n", line.replace('=', "{{.}}")),
        _ => format!("CHECK-DAG: {line}\n"),
    };
    let group: String = lines.iter().enumerate().map(directive).collect();
    assert_eq!(check(&group, &input, &[]).status, 0);
    let one_too_many = check(format!("{group}CHECK-DAG: value 7 = 1;"), &input, &[]);
    assert_eq!(one_too_many.lines_with("error"), [3001]);
}
