//! Odd spellings of directives, blocks and flags.

use fastrand::Rng;

use super::{Case, one_in, pick};

const INPUT: &str = "one [[two]] {{3}} [one] a:b\none\n\n  one  two\nONE ]] }} 7\n";

pub(super) fn directive_case(rng: &mut Rng) -> Case {
    let leaders = [
        "",
        "",
        "",
        "// ",
        "x",
        "-",
        "_",
        "é",
        "a b ",
        "COM: ",
        "COM-NEXT: ",
        "RUN ",
        "XCOM: ",
        "CHECK ",
        "CHECKCHECK ",
        "\u{feff}",
    ];
    let prefixes = [
        "CHECK", "CHECK", "CHECK", "CHECK", "CHECK", "CHECK", "A", "A-B", "check", "CHECK-A",
    ];
    let suffixes = [
        "-NEXT",
        "-SAME",
        "-NOT",
        "-DAG",
        "-LABEL",
        "-EMPTY",
        "-COUNT-1",
        "-COUNT-2",
        "-COUNT-0",
        "-COUNT-",
        "-COUNT",
        "-COUNT-2x",
        "-COUNT--1",
        "-COUNT-9999999999",
        "-COUNT-02",
        "_NEXT",
        "_COUNT-2",
        "_FOO",
        "-NOT-DAG",
        "-NEXT-NOT",
        "-LABEL-NOT",
        "-NOT-NOT",
        "-DAG-NEXT",
        "-NOT-EMPTY",
        "_DAG-NOT",
        "-NXT",
        "-",
        "-NEXTS",
        "-B",
    ];
    let colons = [
        "{LITERAL}:",
        "{LITERAL}:",
        "{ LITERAL , LITERAL }:",
        "{}:",
        "{LITERAL}",
        "{literal}:",
        "{LITERAL,}:",
        " :",
        "",
        "::",
    ];
    let pieces = [
        "[[two]]",
        "{{3}}",
        "[one]",
        "[[[A:o.e]]]",
        "[[A:]]",
        "[[A:one]]",
        "[[A]]",
        "[[ A]]",
        "[[A B:x]]",
        "[[A-]]",
        "[[1]]",
        "[[]]",
        "[[:x]]",
        "[[$]]",
        "[[@A]]",
        "[[@LINE:x]]",
        "[[a::b]]",
        "[[A:a]b]]",
        "[[A:\\]\\]]]",
        "[[A:[]]]]",
        "[[",
        "]]",
        "{{",
        "}}",
        "{{}}",
        "{{{o}}",
        "{{o{1}}}",
        "{{[[]}}",
        "[[#]]",
        "[[#A:]]",
        "[[#A]]",
        "[[[[two]]",
        "{{\\[\\[}}",
        "CHECK: two",
        "COM: two",
        "{",
        "[",
        "\\",
        "",
    ];
    let mut case = Case {
        input: INPUT.to_owned(),
        ..Case::default()
    };
    if rng.bool() {
        case.check += "CHECK: one\n";
    }
    for _ in 0..rng.usize(1..3) {
        case.check += if rng.bool() { "" } else { pick(rng, &leaders) };
        case.check += pick(rng, &prefixes);
        case.check += if rng.bool() { "" } else { pick(rng, &suffixes) };
        case.check += if one_in(rng, 4) {
            pick(rng, &colons)
        } else {
            ":"
        };
        for _ in 0..rng.usize(1..3) {
            case.check += pick(rng, &[" ", " ", " ", "", "\t", "  "]);
            case.check += if rng.bool() {
                pick(rng, &["one", "two"])
            } else {
                pick(rng, &pieces)
            };
        }
        case.check += pick(rng, &["\n", "\n", "\n", "\n", "\r\n", " \n", ""]);
    }
    case.sometimes(
        rng,
        &[
            ("--check-prefixes=CHECK,A,A-B", 4),
            ("--allow-unused-prefixes", 2),
            ("--match-full-lines", 10),
            ("--strict-whitespace", 8),
        ],
    );
    case.trace();
    case
}

pub(super) fn flag_case(rng: &mut Rng) -> Case {
    let common = [
        "-check-prefix=A",
        "-check-prefix CHECK",
        "-check-prefixes=A,B",
        "-check-prefixes CHECK,B",
        "-comment-prefixes=A",
        "-comment-prefixes=X,RUN",
        "-allow-unused-prefixes",
        "-allow-empty",
        "-ignore-case",
        "-match-full-lines",
        "-strict-whitespace",
        "-enable-var-scope",
        "-input-file=input",
        "-input-file input",
        "-dump-input=always",
        "-dump-input=fail",
        "-dump-input never",
        "-dump-input-filter=all",
        "-dump-input-filter=annotation",
        "-dump-input-filter=annotation-full",
        "-dump-input-filter error",
        "-dump-input-context=0",
        "-dump-input-context 2",
        "-v",
        "-vv",
        "-color",
        "-DV=one",
        "-DV=two",
        "-D#N=7",
        "-D#%x,N=3+4",
        "-implicit-check-not=two",
        "-implicit-check-not absent",
        "-implicit-check-not=-x",
    ];
    let rare = [
        "-check-prefix=",
        "-check-prefix=A,",
        "-check-prefix=A.B",
        "-check-prefix=1A",
        "-check-prefix=COM",
        "-check-prefixes=A,A",
        "-comment-prefixes=CHECK",
        "-comment-prefixes=",
        "-allow-unused-prefixes=false",
        "-allow-unused-prefixes=true",
        "-ignore-case=0",
        "-ignore-case=1",
        "-ignore-case=maybe",
        "-input-file=missing",
        "-input-file=-",
        "-dump-input=help",
        "-dump-input=sometimes",
        "-dump-input-context=x",
        "-color=false",
        "-bogus",
        "-DV",
        "-D=1",
        "-DV=",
        "-D1=x",
        "-DV-=x",
        "-D@V=x",
        "-D$V=x",
        "-DV=a=b",
        "-DN=7",
        "-D#V=1",
        "-D#N=M",
        "-D#N=1+",
        "-D#N==7",
        "-D#=1",
        "-D#N=div(1,0)",
        "-D#@LINE=1",
        "-D V=one",
        "-implicit-check-not=",
        "-implicit-check-not={{(}}",
        "-implicit-check-not=two{{(}}",
        "-implicit-check-not=[[U]]",
        "-implicit-check-not -v",
        "-version",
        "-help",
        "-stats",
        "-rng-seed=1",
        "extra",
        "-disable-symbolication",
        "-v=0",
    ];
    let lines = [
        "CHECK: one",
        "CHECK: one",
        "CHECK: ONE",
        "CHECK: one two",
        "CHECK: [[V]]",
        "CHECK: [[#N]]",
        "CHECK-NOT: absent",
        "A: one",
        "A: two",
        "A-NOT: three",
        "B: 7",
        "B: absent",
        "COM: CHECK: absent",
        "X: CHECK: absent",
        "RUN: A: absent",
    ];
    let mut case = Case {
        input: if one_in(rng, 10) { "" } else { INPUT }.to_owned(),
        ..Case::default()
    };
    case.check = (0..rng.usize(1..5))
        .map(|_| format!("{}\n", pick(rng, &lines)))
        .collect();
    for _ in 0..rng.usize(1..5) {
        let flag = if one_in(rng, 5) {
            pick(rng, &rare)
        } else {
            pick(rng, &common)
        };
        let flag = if flag.starts_with('-') && rng.bool() {
            format!("-{flag}")
        } else {
            flag.to_owned()
        };
        if one_in(rng, 6) {
            case.extra_flags += &format!("{flag} ");
        } else {
            case.args.extend(flag.split(' ').map(String::from));
        }
    }
    if !case.extra_flags.is_empty() {
        case.uses_environment = rng.bool();
        case.args
            .extend((!case.uses_environment).then(|| "@flags".to_owned()));
    }
    case
}
