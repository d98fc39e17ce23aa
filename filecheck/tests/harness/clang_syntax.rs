//! `--syntax clang`, with `cc` as the tool where the preprocessor matters.

use super::{Project, Run, TOY};

const CC: &str = "cc -fsyntax-only {}";

fn toy(options: &str, source: &str) -> Run {
    Project::new(&[TOY, ("a.c", source)])
        .verify(&format!("--syntax clang {options} a.c -- sh toy {{}}"))
}

/// The tool prints `output`, whatever the file holds.
fn replayed(source: &str, output: &str) -> Run {
    Project::new(&[("a.c", source), ("output", output)]).verify("--syntax clang a.c -- cat output")
}

#[track_caller]
fn blesses(options: &str, before: &str, after: &str) {
    let project = Project::new(&[TOY, ("a.c", before)]);
    project
        .verify(&format!(
            "--syntax clang --bless {options} a.c -- sh toy {{}}"
        ))
        .gives(0, &["@@"]);
    assert_eq!(project.read("a.c"), after);
}

#[test]
fn every_place_finds_its_line() {
    for source in [
        "bad_a // expected-error {{use a}} and prose",
        "\u{feff}//expected-error@+1{{use a}}\r\nbad_a\r\n",
        "bad_a\n/* expected-error@-1 {{use a}} */ fine",
        "\nbad_a\n// expected-error@2 {{use a}}",
        "// expected-error@#here {{use a}}\nbad_a // #here",
        "bad_a\n// expected-error@* {{use a}}",
        "bad_a\n// expected-error@*:* {{use a}}",
        "bad_a\n// expected-error@a.c:1 {{use a}}",
        "bad_a\n// expected-error@a.c:* {{use a}}",
        "bad_a // \\\r\n // expected-error {{use a}}",
        "bad_a /* first\n expected-error {{use \\\na}} */",
        "bad_a // expected-error-re {{use {{[a-z]}} here{{$}}}}",
    ] {
        toy("", source).gives(0, &[]);
        toy("", &source.replace("use ", "abuse ")).gives(1, &[]);
    }
    toy("", "bad_a\n// expected-error@2 {{use a}}").gives(1, &["is on line 1, not on line 2"]);
}

#[test]
fn counts_bound_the_diagnostics_from_both_sides() {
    let twice = "a.c:1:1: error: no\na.c:1:5: error: no\n";
    for (count, status) in [
        ("", 1),
        ("2", 0),
        ("3", 1),
        ("+", 0),
        ("0+", 0),
        ("3+", 1),
        ("1-2", 0),
        ("0-1", 1),
    ] {
        replayed(&format!("// expected-error {count} {{{{no}}}}"), twice).gives(status, &[]);
    }
    replayed("// expected-error3{{no}}", twice).gives(1, &["only 2 of 3 times"]);
    replayed("// expected-error {{n}} expected-error {{o}}", twice).gives(0, &[]);
}

#[test]
fn only_the_chosen_prefixes_are_in_force() {
    let source =
        "bad_a // old-error {{use a}} new-warning {{gone}}\nbad_b // expected-error {{use b}}";
    toy("--prefixes expected,old", source).gives(0, &[]);
    toy("--prefixes old", source).gives(1, &["unexpected error: cannot use b"]);
    toy("--prefixes expected,old,new", source).gives(1, &["\"gone\" was not produced"]);
    toy("--prefixes 9", source).gives(2, &["`9` is no prefix"]);
    let project = Project::new(&[TOY, ("a.c", source)]);
    project
        .verify("--syntax clang a.c -- sh toy -Xclang -verify=old -verify {}")
        .gives(0, &[]);
    project
        .verify("--prefixes old a.c -- true")
        .gives(2, &["needs `--syntax clang`"]);
}

#[test]
fn a_clean_file_must_say_so() {
    toy("", "fine").gives(1, &["expected-no-diagnostics"]);
    toy(
        "",
        "\"// expected-error {{a string}}\" // expected-no-diagnostics",
    )
    .gives(0, &[]);
    toy("", "bad_a // expected-no-diagnostics").gives(1, &["unexpected error"]);
    toy(
        "",
        "// expected-no-diagnostics\nbad_a // expected-error {{a}}",
    )
    .gives(1, &["contradicts"]);
}

#[test]
fn what_clang_refuses_is_malformed() {
    for (annotation, phrase) in [
        ("expected-error <<a>>", "leave out `--syntax clang`"),
        ("expected-error@below {{a}}", "a place is"),
        ("expected-error@-5 {{a}}", "outside the file"),
        ("expected-error@#gone {{a}}", "no comment defines"),
        ("#m #m expected-error@#m {{a}}", "more than once"),
        ("expected-error 3-1 {{a}}", "range of counts"),
        ("expected-error {{a", "has no `}}`"),
        ("expected-error-re {{a}}", "needs a `{{regex}}`"),
        ("//~ ERROR a", "--syntax rustc"),
    ] {
        toy("", &format!("// {annotation}")).gives(1, &[phrase]);
    }
}

#[test]
fn messages_are_read_as_clang_holds_them() {
    let output = "a.c:1:1: warning: one\ntwo }} [-Wtwo]\n    1 | x\n      | ^\n\
                  a.c:9:1: note: expanded from macro 'M'\n1 warning generated.\n";
    replayed("// expected-warning {{one\\n}}", output).gives(0, &[]);
    replayed(
        "// expected-warning {{{o }} x}}}",
        &output.replace("}} [", "}} x ["),
    )
    .gives(0, &[]);
    replayed("// expected-warning {{-Wtwo}}", output).gives(1, &["different text"]);
    replayed(
        "// expected-error {{e}}",
        "a.c:1:1: error: e\na.c:1:1: note: n\n",
    )
    .gives(1, &["unexpected note"]);
}

#[test]
fn the_tool_decides_which_branches_count() {
    let source = "#if LEVEL > 1\n// expected-warning@+1 {{high}}\n#warning high\n\
           #elif defined LEVEL\n// expected-error {{never}}\n#else\n// expected-no-diagnostics\n#endif\n";
    let project = Project::new(&[("a.c", source)]);
    let with = |flags: &str| project.verify(&format!("--syntax clang a.c -- {CC} {flags}"));
    with("").gives(0, &[]);
    with("-w").gives(0, &[]);
    with("-DLEVEL=2").gives(0, &[]);
    with("-DLEVEL=1")
        .gives(1, &["\"never\" was not produced"])
        .lacks("high");
}

#[test]
fn headers_have_annotations_and_markers_of_their_own() {
    let header = "#pragma once\n#ifdef LOUD\n// expected-warning@+1 {{loud}}\n#warning loud\n#endif\n\
                  /* #always */ #warning always\n";
    let source = "#include <h.h>\n#include <h.h>\n// expected-warning@#always {{always}}\n";
    let project = Project::new(&[("a.c", source), ("inc/h.h", header)]);
    let with = |flags: &str| project.verify(&format!("--syntax clang a.c -- {CC} -I inc {flags}"));
    with("").gives(0, &[]);
    with("-DLOUD").gives(0, &[]);
    with("-DLOUD -w").gives(
        1,
        &["h.h:3:4: error: expected warning \"loud\" was not produced"],
    );
}

#[test]
fn a_header_may_come_from_the_command_and_is_named_as_an_include_would_be() {
    let files = [
        ("a.c", "#include \"sub/b.h\"\n"),
        ("sub/b.h", "#warning below\n"),
        (
            "forced.h",
            "#if 1\n// expected-warning@+1 {{forced}}\n#warning forced\n#endif\n",
        ),
    ];
    let project = Project::new(&files);
    project
        .verify(&format!(
            "--syntax clang --bless a.c -- {CC} -include forced.h"
        ))
        .gives(0, &["+// expected-warning@sub/b.h:1 {{"])
        .lacks("forced");
}

#[test]
fn lines_are_counted_as_clang_counts_them() {
    let source = "#define ID(a, b) b\nint x = ID(1, // expected-error {{missing}}\n  missing);\n\
                  #line 70 \"other.c\"\n// expected-warning@+1 {{late}}\n#warning late\n";
    let verify = |source: &str| {
        Project::new(&[("a.c", source)])
            .verify(&format!("--syntax clang --ignore note a.c -- {CC}"))
    };
    verify(source).gives(0, &[]);
    verify(&source.replace("-error {{", "-error@+1 {{")).gives(1, &["is on line 2, not on line 3"]);
}

#[test]
fn blessing_writes_what_clang_reads() {
    blesses("", "fine\n", "// expected-no-diagnostics\nfine\n");
    blesses(
        "",
        "// expected-no-diagnostics\n  bad_a\n",
        "  // expected-error@+1 {{cannot use a here}}\n  bad_a\n",
    );
    blesses(
        "",
        "bad_a // expected-error 3 {{a}}\n",
        "bad_a // expected-error {{a}}\n",
    );
    blesses(
        "",
        "bad_a // expected-note {{x}} \\\n  // expected-error {{a}}\n",
        "bad_a // expected-error {{a}}\n",
    );
    blesses(
        "",
        "bad_a // expected-error {{a}} \\\n  // expected-note {{x}}\n",
        "bad_a // expected-error {{a}}\n",
    );
    blesses(
        "--prefixes expected,c99",
        "// c11-note@+2 {{b}} c11-note@3 {{b}}\nbad_a\nbad_b // expected-warning {{b h}}\n",
        "// c11-note@+3 {{b}} c11-note@4 {{b}}\n// c99-error@+1 {{cannot use a here}}\nbad_a\nbad_b // expected-error {{b h}}\n",
    );
}

#[test]
fn without_the_flag_clangs_syntax_is_an_error_that_names_it() {
    for annotation in [
        "c99-error {{a}}",
        "expected-error {{a}} c99-note@+1 2 {{b}}",
        "expected-error 0+ {{a}}",
        "expected-error@1 {{a}}",
        "expected-error@#m {{a}}",
        "expected-error@*:* {{a}}",
        "expected-error {{a}} \\",
    ] {
        let project = Project::new(&[("a.c", &format!("x // {annotation}\n"))]);
        project.verify("a.c -- true").gives(1, &["--syntax clang"]);
    }
    Project::new(&[("a.c", "// CHECK: a-error {{.*}}\n//~~~\n//~ int old;\n")])
        .verify("a.c -- true")
        .gives(0, &[]);
}
