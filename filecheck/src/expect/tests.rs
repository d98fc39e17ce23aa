//! The checker passes what it should, and fails on every kind of mistake.

use super::*;

fn error(line: usize, message: &str) -> Diagnostic {
    Diagnostic::new(Severity::Error, Some(line), message)
}

fn report(source: &str, diagnostics: &[Diagnostic]) -> String {
    render(
        &check(&Chunk::whole(source), diagnostics, Mode::All),
        "t",
        source,
    )
}

#[track_caller]
fn passes(source: &str, diagnostics: &[Diagnostic]) {
    assert_eq!(report(source, diagnostics), "", "in {source:?}");
}

#[track_caller]
fn fails_once(source: &str, diagnostics: &[Diagnostic], phrase: &str) {
    let report = report(source, diagnostics);
    assert!(report.contains(phrase), "{source:?} gave {report:?}");
    assert_eq!(report.matches(": error: ").count(), 1, "{report}");
}

#[test]
fn every_place_finds_its_line() {
    passes("x // expected-error <<bad>>", &[error(1, "a bad thing")]);
    passes("// expected-error@+2{{bad}}\n\nx", &[error(3, "bad")]);
    passes("x\n// expected-error @-1 <<bad>>", &[error(1, "bad")]);
    passes(
        "// expected-error @unknown <<bad>>",
        &[Diagnostic::new(Severity::Error, None, "bad")],
    );
    let stacked = "// expected-error @below <<a>>\n# expected-error @below <<b>>\n\
                   } // expected-error <<c>>\n; expected-error @above <<d>>\n\
                   /* expected-error @above <<e>> */\n";
    passes(
        stacked,
        &["a", "b", "c", "d", "e"].map(|message| error(3, message)),
    );
    passes("// expected-error @below <<a>>\n\nx", &[error(2, "a")]);
}

#[test]
fn a_place_can_name_another_file() {
    let mut diagnostic = error(7, "bad");
    diagnostic.file = Some("/src/my lib/shapes.h".to_owned());
    let diagnostics = [diagnostic];
    for place in ["shapes.h:7", "shapes.h:*", "\"my lib/shapes.h\":7"] {
        passes(&format!("// expected-error @{place} <<bad>>"), &diagnostics);
    }
    fails_once(
        "// expected-error @apes.h:7 <<bad>>",
        &diagnostics,
        "not at apes.h:7",
    );
    fails_once(
        "// expected-error @shapes.h:8 <<bad>>",
        &diagnostics,
        "not at shapes.h:8",
    );
}

#[test]
fn text_runs_to_the_last_delimiter() {
    passes(
        "// expected-error <<got memref<f32>>>",
        &[error(1, "got memref<f32>")],
    );
    fails_once(
        "// expected-error <<got a<b>>>",
        &[error(1, "got a<b")],
        "different text",
    );
    passes(
        "\u{feff}// expected-error @below {{é {a}}} \r\nx\r\n",
        &[error(2, "é {a}")],
    );
}

#[test]
fn quotation_marks_match_in_any_locale() {
    passes(
        "// expected-error <<'x' undeclared>>",
        &[error(1, "‘x’ undeclared")],
    );
    passes(
        "// expected-error <<‘x’ undeclared>>",
        &[error(1, "'x' undeclared")],
    );
}

#[test]
fn regexes_need_the_re_suffix() {
    let diagnostics = [error(1, "rank (12) of <[a]> {")];
    passes(
        "// expected-error-re <<rank ({{[0-9]{2}}}) of>>",
        &diagnostics,
    );
    passes(
        r"// expected-error-re {{of {{\<[[a]+[]]\> {$}}}}",
        &diagnostics,
    );
    fails_once(
        "// expected-error <<rank {{.*}}>>",
        &diagnostics,
        "only in `expected-error-re`",
    );
}

#[test]
fn codes_and_alternative_wordings_are_honoured() {
    let mut diagnostic = error(1, "new words");
    diagnostic.code = Some("E1".to_owned());
    diagnostic.alternative = Some("old phrase".to_owned());
    let diagnostics = [diagnostic];
    passes("// expected-error[E1] <<old phrase>>", &diagnostics);
    fails_once(
        "// expected-error[E2] <<new>>",
        &diagnostics,
        "has the code E1, not E2",
    );
}

#[test]
fn matching_is_one_to_one_in_any_order() {
    let source = "// expected-error @below <<a>>\n// expected-error @below <<a b>>\nx";
    passes(source, &[error(3, "a b"), error(3, "a c")]);
    fails_once(source, &[error(3, "a b")], "was not produced");
    let twice = [error(1, "a"), error(1, "a")];
    fails_once("// expected-error <<a>>", &twice, "unexpected error: a");
    passes("// expected-error {{a}}", &twice);
}

#[test]
fn a_near_miss_is_one_paired_report() {
    let source = "// expected-error @below <<must have unit stride>>\nx\ny";
    let wrong_word = [error(2, "op must have zero stride here")];
    fails_once(
        source,
        &wrong_word,
        "diff: must have [-unit-]{+zero+} stride\n",
    );
    fails_once(
        source,
        &[error(3, "must have unit stride")],
        "is on line 3, not on line 2",
    );
    let warning = Diagnostic::new(Severity::Warning, Some(2), "must have unit stride");
    fails_once(source, &[warning], "has the severity warning");
}

#[test]
fn missing_and_unexpected_diagnostics_fail() {
    fails_once(
        "x // expected-note <<a>>",
        &[],
        "t:1:6: error: expected note \"a\" was not produced",
    );
    fails_once("x", &[error(1, "a")], "t:1:1: error: unexpected error: a");
    let only_expected = |source| check(&Chunk::whole(source), &[error(1, "a")], Mode::OnlyExpected);
    assert!(only_expected("x").is_empty());
    assert_eq!(only_expected("x\n// expected-error <<b>>").len(), 1);
}

#[test]
fn malformed_annotations_are_errors() {
    for (annotation, phrase) in [
        ("expected-eror <<a>>", "did you mean `expected-error`?"),
        ("expected-eror", "did you mean `expected-error`?"),
        ("expcted-note @below {{a}}", "did you mean `expected-note`?"),
        (
            "expected error @below {{a}}",
            "did you mean `expected-error`?",
        ),
        ("expect-error {{a}}", "did you mean `expected-error`?"),
        ("Expected_Warning {{a}}", "did you mean `expected-warning`?"),
        ("expected-failure {{a}}", "the severities are"),
        ("expected-error @bellow <<a>>", "did you mean `@below`?"),
        ("expected-error @ +1 <<a>>", "no space may follow"),
        ("expected-error @1 <<a>>", "needs a sign"),
        ("expected-error @-1 <<a>>", "points outside"),
        ("expected-error @above <<a>>", "points outside"),
        ("expected-error {a}", "text must follow"),
        ("expected-error: a", "text must follow"),
        ("expected-error", "text must follow"),
        ("expected-error {{}}", "is empty"),
        ("expected-error << >>", "is empty"),
        ("expected-error <<a", "has no `>>`"),
        ("expected-error <<a}}", "has no `>>`"),
        ("expected-error {{a}} why", "nothing may follow"),
        (
            "expected-error {{a}} expected-note {{b}}",
            "holds one annotation",
        ),
        ("expected-error[] <<a>>", "one word"),
        ("expected-error[E1 <<a>>", "no closing `]`"),
        ("expected-error-re <<{{(}}>>", "invalid regex"),
        ("expected-error-re <<{{a>>", "has no `}}`"),
    ] {
        fails_once(&format!("x // {annotation}\ny\n"), &[], phrase);
    }
}

#[test]
fn prose_is_not_an_annotation() {
    for line in [
        "// This file uses expected-error comments.",
        "// `expected-error <<text>>` is the syntax.",
        "// RUN: tool --verify-diagnostics=only-expected --expected-error %S/expected-error.txt",
        "// CHECK: expected error {{.*}}",
        "// expected errors are listed below",
        "// expected-no-diagnostics",
        "let expected_error = 1; # expected-value is 3",
    ] {
        passes(line, &[]);
    }
}

#[test]
fn chunks_keep_whole_file_lines_and_contain_their_annotations() {
    let source = "// expected-error @+2 <<a>>\n// -----\r\nx // expected-error <<b>>\n// -----";
    let chunks = split(source, SPLIT_MARKER);
    let starts: Vec<_> = chunks
        .iter()
        .map(|chunk| (chunk.first_line, chunk.offset))
        .collect();
    assert_eq!(starts, [(1, 0), (3, 38), (5, source.len())]);
    assert!(matches!(
        check(&chunks[0], &[], Mode::All)[..],
        [Failure::Malformed(_)]
    ));
    assert!(check(&chunks[1], &[error(3, "b")], Mode::All).is_empty());
}
