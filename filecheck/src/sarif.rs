//! Writes findings as SARIF 2.1, in the form that GitHub's code scanning takes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

const URI_RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// One result of a log.
pub(crate) struct Finding<'a> {
    pub(crate) rule: &'a str,
    /// What the rule stands for, in one sentence.
    pub(crate) description: &'a str,
    /// `error`, `warning` or `note`.
    pub(crate) level: &'a str,
    /// Best relative to the repository's root.
    pub(crate) path: PathBuf,
    pub(crate) line: usize,
    pub(crate) text: String,
}

/// The log of one run of the program called `tool`.
pub(crate) fn log(tool: &str, findings: &[Finding<'_>]) -> Value {
    let rule = |it: &Finding<'_>| {
        let text = message(it.description);
        json!({ "id": it.rule, "shortDescription": text, "fullDescription": text, "help": text })
    };
    let rules: BTreeMap<_, _> = findings.iter().map(|it| (it.rule, rule(it))).collect();
    let rules = Vec::from_iter(rules.into_values());
    let driver = json!({ "name": tool, "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let results: Vec<_> = findings.iter().map(result).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": results }],
    })
}

fn result(finding: &Finding<'_>) -> Value {
    let scheme = if finding.path.is_absolute() {
        "file://"
    } else {
        ""
    };
    let path = percent_encode(finding.path.as_os_str().as_encoded_bytes(), URI_RESERVED);
    let place = json!({
        "artifactLocation": { "uri": format!("{scheme}{path}") },
        "region": { "startLine": finding.line.max(1) },
    });
    json!({
        "ruleId": finding.rule,
        "level": finding.level,
        "message": message(&finding.text),
        "locations": [{ "physicalLocation": place }],
    })
}

/// A single brace would start a placeholder (section 3.11.5).
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_paths_survive_being_read_back() {
        let text = "expected '}' before {0} or {{.*}}";
        let finding = Finding {
            rule: "R",
            description: "A rule",
            level: "error",
            path: "/my café/a:b.c".into(),
            line: 0,
            text: text.to_owned(),
        };
        let log = log("tool", &[finding]).to_string();
        assert!(log.contains("'}}' before {{0}}") && log.contains("file:///my%20caf"));
        let read = &crate::tool_output::parse(&log)[0].diagnostic;
        assert_eq!(read.message, text);
        assert_eq!(read.file.as_deref(), Some("/my café/a:b.c"));
        assert_eq!(read.line, Some(1));
    }
}
