//! Tests of the parser, the verifier and the printer as a whole.

use std::collections::BTreeSet;

use sylvite_verifier::diag::{Diagnostic, Format, Sink, Sources, render};
use sylvite_verifier::dialects::{DIALECTS, catalogue};
use sylvite_verifier::ir::{self, MOST_NESTING, ParseOptions, Style};
use sylvite_verifier::version::Version;

/// The version that the first line of an example names.
fn version_of(text: &str) -> Version {
    let first = text.lines().next().unwrap_or_default();
    let is_named = |it: &Version| first.ends_with(&format!("--mlir-version {}", it.number()));
    Version::RELEASES
        .into_iter()
        .find(is_named)
        .unwrap_or_default()
}

/// What is printed, if the text is valid, and the diagnostics.
fn opt(text: &str, style: Style) -> (Option<String>, Vec<Diagnostic>) {
    opt_in(version_of(text), text, style)
}

fn opt_in(version: Version, text: &str, style: Style) -> (Option<String>, Vec<Diagnostic>) {
    let mut options = ParseOptions::default();
    options.version = version;
    let (mut sources, mut sink) = (Sources::new(), Sink::new());
    let file = sources.add("test.mlir", text);
    let module = ir::read(&sources, sources.span(file), &options, &mut sink);
    let diagnostics = sink.into_diagnostics();
    assert_eq!(
        render(&diagnostics, &sources, Format::Human).is_empty(),
        diagnostics.is_empty()
    );
    (module.map(|module| ir::print(&module, style)), diagnostics)
}

fn codes(text: &str) -> Vec<&'static str> {
    opt(text, Style::Custom)
        .1
        .iter()
        .map(|diagnostic| diagnostic.code)
        .collect()
}

#[test]
fn codes_are_unique() {
    let mut seen = BTreeSet::new();
    for entry in catalogue() {
        assert!(seen.insert(entry.code), "{} is used twice", entry.code);
    }
}

#[test]
fn each_wrong_example_raises_its_code_and_each_right_one_passes() {
    let mut failures = Vec::new();
    // The compiler's tests have those that are run.
    for entry in catalogue().filter(|entry| !entry.wrong.starts_with("// sylvite run")) {
        let (raised, passed) = (opt(entry.wrong, Style::Custom).1, codes(entry.right));
        let is_alone = raised.iter().filter(|one| !one.follows_another()).count() == 1;
        if !raised.iter().any(|one| one.code == entry.code) || !is_alone || !passed.is_empty() {
            let raised: Vec<_> = raised.iter().map(|one| (one.code, &one.message)).collect();
            failures.push(format!(
                "{}: wrong raises {raised:?}, right raises {passed:?}",
                entry.code
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn both_printed_forms_read_back_as_the_same_module() {
    let mut changed = Vec::new();
    for entry in catalogue() {
        let generic = opt(entry.right, Style::Generic).0;
        for style in [Style::Custom, Style::Generic] {
            let printed = opt(entry.right, style).0.unwrap_or_default();
            changed.extend(
                (opt_in(version_of(entry.right), &printed, Style::Generic).0 != generic)
                    .then_some(entry.code),
            );
        }
    }
    assert_eq!(changed, [""; 0]);
}

#[test]
fn op_codes_are_dense_and_unique() {
    let ops = DIALECTS.iter().flat_map(|dialect| dialect.all_ops());
    let mut codes: Vec<_> = ops.map(|def| def.code.index()).collect();
    codes.sort_unstable();
    assert!(
        codes
            .into_iter()
            .eq(1..sylvite_verifier::dialects::CODES.end())
    );
}

#[test]
fn every_op_is_documented_and_well_formed() {
    for def in DIALECTS.iter().flat_map(|dialect| dialect.all_ops()) {
        def.assert_well_formed();
        assert!(!def.documentation.trim().is_empty(), "{}", def.name);
    }
}

#[test]
fn no_prefix_of_an_example_causes_a_panic() {
    for entry in catalogue().filter(|entry| entry.right.len() < 2000) {
        for (end, _) in entry.right.char_indices().step_by(11) {
            let (printed, diagnostics) = opt(&entry.right[..end], Style::Custom);
            assert_eq!(
                printed.is_some(),
                diagnostics.is_empty(),
                "{}",
                &entry.right[..end]
            );
        }
    }
}

#[test]
fn each_function_reports_its_own_error() {
    let text = "func.func @a() {\n  %x = arith.constnat 1 : i32\n  return\n}\n\
                func.func @b() -> i32 {\n  return %missing : i32\n}\n\
                func.func @c() -> i32 {\n  return\n}\n\
                func.func @d() {\n  call @a() : () -> ()\n  return\n}\n\
                func.func @e(%x: f32) {\n  %y = arith.addi %x, %x : f32\n  return\n}\n";
    let expected = ["I0004", "I0101", "D0111", "I0304"];
    assert_eq!(codes(text), expected);
    let indented: String = text.lines().map(|line| format!("  {line}\n")).collect();
    assert_eq!(codes(&format!("module {{\n{indented}}}\n")), expected);
}

#[test]
fn a_file_saved_on_windows_prints_the_same() {
    let text = "// Caf\u{e9}\nfunc.func @\"caf\u{e9}\"() {\n\treturn\n}\n";
    let clean = opt(text, Style::Custom).0;
    assert!(clean.is_some());
    assert_eq!(
        opt(
            &format!("\u{feff}{}", text.replace('\n', "\r\n")),
            Style::Custom
        )
        .0,
        clean
    );
}

fn nested(before: &str, [open, inner, close]: [&str; 3], after: &str, depth: usize) -> String {
    [
        before,
        &open.repeat(depth),
        inner,
        &close.repeat(depth),
        after,
    ]
    .concat()
}

#[test]
fn nesting_is_handled_below_the_limit_and_refused_above_it() {
    let shapes = [
        ("", ["module {", "", "}"], ""),
        ("", ["\"test.op\"() ({", "", "}) : () -> ()"], ""),
        ("%c = arith.constant true\n", ["scf.if %c {", "", "}"], ""),
        ("\"test.op\"() {a = ", ["[", "", "]"], "} : () -> ()"),
        ("\"test.op\"() {a = ", ["{a = ", "1", "}"], "} : () -> ()"),
        ("\"test.op\"() : () -> ", ["tuple<", "", ">"], ""),
        ("\"test.op\"() : () -> ", ["(() -> ", "i1", ")"], ""),
        ("\"test.op\"() : () -> ", ["memref<", "i1", ">"], ""),
        (
            "\"test.op\"() : () -> () loc(",
            ["\"name\"(", "unknown", ")"],
            ")",
        ),
        (
            "\"test.op\"() {a = affine_map<(i) -> (",
            ["(", "i", ") mod 7"],
            ")>} : () -> ()",
        ),
        (
            "\"test.op\"() {a = affine_map<(i)[n] -> (",
            ["", "i", " floordiv n"],
            ")>} : () -> ()",
        ),
    ];
    for (before, middle, after) in shapes {
        assert_eq!(
            codes(&nested(before, middle, after, MOST_NESTING - 10)),
            [""; 0],
            "{middle:?}"
        );
        assert_eq!(
            codes(&nested(before, middle, after, 100_000)),
            ["I0003"],
            "{middle:?}"
        );
    }
}

#[test]
fn a_chain_of_aliases_counts_as_nesting() {
    let chain: String = (0..MOST_NESTING + 1)
        .map(|link| format!("#a{} = [#a{link}]\n", link + 1))
        .collect();
    assert_eq!(codes(&format!("#a0 = 0\n{chain}")), ["I0003"]);
}

#[test]
fn a_giant_splat_stays_one_element() {
    let text = "%x = arith.constant dense<1.5> : vector<4000000000x4000000000x4000000000xf32>";
    assert!(
        opt(text, Style::Custom)
            .0
            .is_some_and(|printed| printed.contains("dense<1.500000e+00>"))
    );
}
