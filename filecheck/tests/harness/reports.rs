//! The files that CI systems read.

use serde_json::Value;

use super::Project;

#[test]
fn reports_hold_each_result_and_the_failing_line() {
    let files = [
        (
            "d/a&b.t",
            "RUN: echo -e '<x>]]>\\x01' | FileCheck %s\n\nCHECK: other\n",
        ),
        ("c.t", "RUN: true\nCHECK: a\n"),
        ("e.t", "REQUIRES: x\nRUN: true\n"),
    ];
    let project = Project::suite("", &files);
    let options = "-o r.json --xunit-xml-output r.xml --sarif-output r.sarif --resultdb-output r.db --time-trace-output r.trace";
    project
        .lit(&format!("--time-tests {options} ."))
        .gives(1, &["Slowest Tests (3 of 3)"]);
    let json = |name| serde_json::from_str::<Value>(&project.read(name)).unwrap();

    let results = json("r.json");
    let codes: Vec<_> = results["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| &test["code"])
        .collect();
    assert_eq!(codes, ["PASS", "FAIL", "UNSUPPORTED"]);
    assert_eq!(json("r.db")["tests"][1]["expected"], false);
    assert_eq!(json("r.trace")["traceEvents"][2]["name"], "s :: e.t");

    let xml = project.read("r.xml");
    for part in [
        r#"tests="3" failures="1" skipped="1""#,
        r#"file="d/a&amp;b.t" line="3""#,
        "&lt;x&gt;]]&gt;",
    ] {
        assert!(xml.contains(part), "{xml}");
    }
    assert!(!xml.contains('\x01'));

    let findings = &json("r.sarif")["runs"][0]["results"];
    let place = &findings[1]["locations"][0]["physicalLocation"];
    assert_eq!(findings[0]["level"], "warning");
    assert_eq!(place["artifactLocation"]["uri"], "d/a%26b.t");
    assert_eq!(place["region"]["startLine"], 3);
}
