//! Large, deep and oddly saved sources.

use crate::with_source;

fn with_value(expression: &str) -> String {
    format!("pipeline p {{\noutput out: i32[1]\nout(x) = {expression}\n}}\n")
}

#[test]
fn absurd_sources_get_one_diagnostic() {
    let many = 100_000;
    let doubling = "fn f(n, v) = if n == 0 { v } else { f(n - 1, v) + f(n - 1, v) }\n";
    let lists = "fn f(n, v) = if n == 0 { v } else { f(n - 1, [v, v]) }\n";
    for (source, code) in [
        (with_value(&"(".repeat(many)), "P0008"),
        (with_value(&"-".repeat(many)), "P0008"),
        (with_value(&"{".repeat(many)), "P0008"),
        (with_value(&"if ".repeat(many)), "P0008"),
        (with_value(&"|v| ".repeat(many)), "P0008"),
        (with_value(&"x + ".repeat(many)), "P0008"),
        (with_value(&format!("x{}", ".y".repeat(many))), "P0008"),
        (with_value("sum(x for i in 0..20000)"), "G0014"),
        (
            with_value("sum(x for i in 0..18446744073709551615)"),
            "G0014",
        ),
        (doubling.to_owned() + &with_value("f(60, x)"), "G0014"),
        (
            lists.to_owned() + &with_value("x\nschedule s { out.reorder(f(60, x)) }"),
            "G0014",
        ),
    ] {
        let errors = with_source(&source, "check example.syl --error-format json").stderr;
        assert!(
            errors.lines().count() == 1 && errors.contains(code),
            "{}: {errors}",
            &source[..source.len().min(80)]
        );
    }
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    for flood in ["$\n", "func (\n", "} ", "nothing\n"] {
        let errors = with_source(
            with_value("x") + &flood.repeat(50_000),
            "check example.syl --error-format short",
        )
        .stderr;
        assert!(
            (1..=200).contains(&errors.lines().count()),
            "{flood}: {}",
            errors.lines().count()
        );
    }
}

#[test]
fn long_and_deep_sources_within_the_limits_run() {
    let chain = "pipeline p {
        output out: i32[1]
        func stage[0](x) = x
        for j in 1..=1000 { func stage[j](x) = max(stage[j - 1](x), stage[j - 1](x + 1)) }
        out = stage[1000]
    }";
    let nested = with_value(&format!("{}x{}", "(1 + ".repeat(900), ")".repeat(900)));
    let link = |n| format!("let t{} = (t{n}, 1)\nlet l{} = [l{n}]\n", n + 1, n + 1);
    let lists = "let t0 = 0\nlet l0 = 0\n".to_owned() + &String::from_iter((0..20_000).map(link));
    for (source, value) in [
        (chain, 1000),
        (&nested, 900),
        (
            &with_value(&format!("{}x{}", "{".repeat(900), "}".repeat(900))),
            0,
        ),
        (&(lists + &with_value("select(x > 0, t20000, t20000).1")), 1),
        (&with_value(&format!("x{}", " + 1".repeat(9000))), 9000),
    ] {
        let outcome = with_source(source, "run example.syl --backend reference");
        assert_eq!(
            outcome.stdout,
            format!("out: i32[1] = {value}\n"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn how_a_file_is_saved_changes_nothing() {
    let source = "// déjà vu\n".to_owned() + &with_value("x + // more\n    7");
    for saved in [
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
        format!("\u{feff}{source}"),
        source.replace(' ', "\t"),
        source.replace(' ', "\u{a0}"),
    ] {
        assert_eq!(
            with_source(&saved, "run example.syl --backend reference").stdout,
            "out: i32[1] = 7\n",
            "{saved:?}"
        );
    }
    let latin: Vec<u8> = source.chars().map(|character| character as u8).collect();
    let errors = with_source(latin, "check example.syl --error-format short").stderr;
    assert!(errors.contains("valid UTF-8"), "{errors}");
    let errors = with_source(
        b"\xef\xbb\xbf\r\n// caf\xe9\r\n",
        "check example.syl --error-format short",
    )
    .stderr;
    assert!(errors.starts_with("example.syl:2:7: error"), "{errors}");
}
