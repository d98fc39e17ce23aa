//! Each format, as the real tools write it.

use super::*;

fn summary(output: &str) -> Vec<String> {
    let describe = |Message {
                        diagnostic: it,
                        is_nested,
                        ..
                    }| {
        let (file, code) = (it.file.unwrap_or_default(), it.code.unwrap_or_default());
        let nested = if is_nested { "nested " } else { "" };
        format!(
            "{file}|{}|{nested}{}|{code}|{}",
            it.line.unwrap_or(0),
            it.severity,
            it.message
        )
    };
    parse(output).into_iter().map(describe).collect()
}

#[test]
fn gnu_lines_are_read_and_quoted_source_is_not() {
    let output = "a.c: In function 'f':\n\
        \x1b[1mmy dir/a.c:2:14: \x1b[35mwarning: \x1b[0munused 'u' [-Werror,-Wunused]\r\n\
        \x20   2 | int u; // b.c:1:1: error: quoted\n\
        h.h:7: fatal error: b.c:1:1: error: inner\n\
        x // c.c:1:1: error: quoted\n\
        ^\n\
        <unknown>:0: error: nowhere\n\
        <unknown>:0: note: see current operation: \"a\"()\n\
        a.mlir:2:5: error: expected error \"unchecked\" was not produced\n\
        cc1: error: bad flag\n\
        error[E0308]: mismatched types\n --> a.rs:3:9\n\
        error: aborting due to 1 previous error\n";
    let expected = [
        "my dir/a.c|2|warning|-Wunused|unused 'u'",
        "h.h|7|error||b.c:1:1: error: inner",
        "|0|error||nowhere",
        "|0|error||bad flag",
        "a.rs|3|error|E0308|mismatched types",
    ];
    assert_eq!(summary(output), expected);
}

#[test]
fn rustc_json_points_at_the_macro_call() {
    let output = r#"{"message":"moved","level":"error","code":{"code":"E0382"},"spans":[
        {"file_name":"a.rs","line_start":1,"is_primary":false},
        {"file_name":"std.rs","line_start":90,"is_primary":true,"expansion":{"span":{"file_name":"a.rs","line_start":4}}}],
        "children":[{"message":"clone it","level":"help"},{"message":"why","level":"note"}]}
{"message":"1 warning emitted","level":"warning","spans":[]}
{"message":"For more information","level":"failure-note","spans":[]}"#;
    assert_eq!(
        summary(output),
        ["a.rs|4|error|E0382|moved", "|0|nested note||why"]
    );
}

#[test]
fn sarif_fills_in_rules_and_artifacts() {
    let output = r#"{ "runs": [{
        "artifacts": [{ "location": { "uri": "file:///my%20dir/a.c" } }],
        "tool": { "driver": { "rules": [{ "id": "R1", "defaultConfiguration": { "level": "error" },
            "messageStrings": { "default": { "text": "bad {0}" } } }] } },
        "results": [
            { "ruleId": "R1", "message": { "id": "default", "arguments": ["x"] }, "locations": [
                { "physicalLocation": { "artifactLocation": { "index": 0 }, "region": { "startLine": 5 } } }] },
            { "message": { "text": "loose" } },
            { "kind": "pass", "message": { "text": "fine" } }] }] }"#;
    assert_eq!(
        summary(output),
        ["/my dir/a.c|5|error|R1|bad x", "|0|warning||loose"]
    );
}

#[test]
fn every_layout_of_clang_gives_the_place_and_the_code() {
    let places = [
        "a b.c:3:9:",
        "a b.c:3:9:{3:5-3:8}{3:11-3:14}:",
        "a b.c(3,9):",
        "a b.c(3,9) :",
        "a b.c +3:9:",
    ];
    for place in places {
        for flags in [
            "-Wunused",
            "-Werror,-Wunused",
            "-Wunused,Semantic Issue",
            "-Wunused,2",
        ] {
            let line = format!("{place} warning: unused 'x' [{flags}]");
            let read = &parse(&line)[0].diagnostic;
            assert_eq!(read.file.as_deref(), Some("a b.c"), "{line}");
            assert_eq!([read.line, read.column], [Some(3), Some(9)], "{line}");
            assert_eq!(read.code.as_deref(), Some("-Wunused"), "{line}");
            assert_eq!(read.message, "unused 'x'", "{line}");
        }
    }
}

#[test]
fn what_gcc_has_not_implemented_is_an_error() {
    let read = &parse("a.cc:2:1: sorry, unimplemented: mangling typeof")[0].diagnostic;
    assert_eq!(read.severity, crate::expect::Severity::Error);
    assert_eq!(read.line, Some(2));
    assert_eq!(read.message, "sorry, unimplemented: mangling typeof");
}
