//! `coverage` and `fuzz --source`, with C source that stands for the planted tool's.

use serde_json::{Value, json};

use super::{Folder, assert_tests_pass, text};

const SOURCE: &str = r#"void check_name(void) {
  error(at, "undefined name %s here", name);
}
void check_literal(void) {
  if (is("2147483648"))
    error(at, "the literal %s does not fit in '%s'", text, type);
  error(at, "undefined <label> %s", name);
}
void pardon(void) { error(at, "never mind"); }
void excuse(void) { error(at, "never mind"); }
"#;

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("src/tool.c", SOURCE);
    folder.write(
        "suite/names.w",
        "let 5;\r\n// -----\r\n// expected-error @below <<undefined>>\r\nuse x;\r\n// -----\r\n\
         // expected-error @below <<does not fit in>>\r\nlet 7;",
    );
    folder.write(
        "suite/pardon.w",
        "pardon // expected-error <<never mind>>\n",
    );
    folder
}

fn sites(folder: &Folder) -> Vec<Value> {
    let coverage: Value = serde_json::from_str(&folder.read("out/coverage.json")).unwrap();
    assert_eq!(coverage["version"], 1);
    coverage["sites"].as_array().unwrap().clone()
}

const COVERAGE: &str = "coverage --source src --suite suite --out out";

#[test]
fn only_an_annotation_that_is_met_makes_a_site_tested() {
    let folder = project();
    for flags in ["", " --batch"] {
        let said = folder.run(&format!("{COVERAGE}{flags}"), 0);
        let summary = sites(&folder)
            .into_iter()
            .map(|it| json!([it["line"], it["status"], it["tests"]]));
        assert_eq!(
            Value::from_iter(summary),
            json!([
                [2, "tested", ["suite/names.w"]],
                [6, "untested", []],
                [7, "untested", []],
                [9, "ambiguous", ["suite/pardon.w"]],
                [10, "ambiguous", ["suite/pardon.w"]],
            ])
        );
        for line in [
            "src/tool.c:6: untested: the literal {} does not fit in '{}' [suite/names.w:6 expects these words",
            "src/tool.c:9: ambiguous: never mind [shares its wording with src/tool.c:10]",
            "suite/names.w:3: weak annotation: `undefined` fits 2 sites; quote more of `undefined name x here`",
            "5 error sites: 1 tested, 2 ambiguous, 2 untested",
        ] {
            assert!(said.contains(line), "{said}");
        }
    }
    assert_eq!(
        folder.read("out/coverage.lcov"),
        "TN:\nSF:src/tool.c\nDA:2,1\nDA:6,0\nDA:7,0\nDA:9,1\nDA:10,1\nLF:5\nLH:3\nend_of_record\n"
    );
    let sarif: Value = serde_json::from_str(&folder.read("out/coverage.sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
    let results = results.map(|it| {
        json!([
            it["ruleId"],
            it["locations"][0]["physicalLocation"]["region"]["startLine"]
        ])
    });
    assert_eq!(
        Value::from_iter(results),
        json!([
            ["untested-error", 6],
            ["untested-error", 7],
            ["weak-annotation", 3]
        ])
    );
    assert!(
        folder
            .read("out/coverage.html")
            .contains("undefined &lt;label&gt; {}")
    );
}

#[test]
fn a_test_runs_with_the_flags_of_its_run_line_and_where_it_lies() {
    let folder = project();
    folder.write("suite/word", "label");
    folder.write(
        "suite/label.w",
        "goto // expected-error <<undefined <label> x>>\n// RUN: sh %s --strict | FileCheck %s\n",
    );
    let script = r#"[ "$1" != --strict ] || echo "$0:1:1: error: undefined <$(cat "$(dirname "$0")/word")> x" >&2"#;
    folder.run_with(COVERAGE, &["sh", "-c", script, "{}"], 0);
    assert_eq!(sites(&folder)[2]["tests"], json!(["suite/label.w"]));
}

#[test]
fn a_baseline_fails_only_a_new_error_without_a_test() {
    let folder = project();
    let command = format!("{COVERAGE} --baseline known.json");
    folder.run(&format!("{command} --update-baseline"), 0);
    folder.write("src/tool.c", format!("// Lines move.\n{SOURCE}"));
    folder.run(&command, 0);
    for added in ["quite another", "undefined <label> %s"] {
        folder.write("src/more.py", format!("raise Error('{added}' % x)\n"));
        let said = folder.run(&command, 1);
        assert!(said.contains("src/more.py:1: untested, new"), "{said}");
        assert_eq!(said.matches("untested, new").count(), 1, "{said}");
    }
    folder.write("copy.json", folder.read("out/coverage.json"));
    folder.run(&format!("{COVERAGE} --baseline copy.json"), 0);
    folder.write("suite/names.w", "");
    assert!(
        folder
            .run(&format!("{COVERAGE} --baseline copy.json"), 1)
            .contains("tool.c:3: untested, new")
    );
}

#[test]
fn fuzz_writes_a_test_for_an_untested_site() {
    let folder = project();
    std::fs::remove_file(folder.path("suite/pardon.w")).unwrap();
    folder.write("suite/keep.w", "keep this;\n");
    folder.run(
        "fuzz --source src --seeds suite --out out --runs 600 --batch",
        0,
    );
    let found = sites(&folder);
    assert_eq!(found[0]["found"], Value::Null, "it had a test");
    let test = folder.read(&format!("out/{}", text(&found[1], "found")));
    assert!(
        test.ends_with("does not fit in 'i32'>>\n2147483648\n"),
        "{test}"
    );
    assert_tests_pass(&folder.path("out/tests"));
    folder.write("suite/new.w", test);
    folder.run(COVERAGE, 0);
    assert_eq!(sites(&folder)[1]["tests"], json!(["suite/new.w"]));
}

#[test]
fn mistakes_in_the_command_are_named() {
    let folder = project();
    folder.write("own/a.rs", "fn f() { complain(\"no good\") }");
    let command = |source: &str| format!("coverage --source {source} --suite suite --out out");
    assert!(
        folder
            .run(&command("suite"), 2)
            .contains("no C, C++, Rust or Python source")
    );
    assert!(folder.run(&command("own"), 2).contains("--raiser"));
    assert!(
        folder
            .run(&command("own --raiser complain"), 0)
            .contains("own/a.rs:1: untested: no good")
    );
    assert!(
        folder
            .run_with(COVERAGE, &["true"], 0)
            .contains("meets none of the suite's annotations")
    );
}
