//! Diagnostics as a SARIF 2.1.0 log that GitHub's code scanning accepts.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Diagnostic, Label, Sources};

const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// A brace starts a placeholder unless it is doubled (section 3.11.5).
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

/// Names such as `<command line>` and `<stdin>` are not paths.
fn is_path(name: &str) -> bool {
    !name.starts_with('<')
}

fn place(path: &str, region: Value) -> Value {
    let uri = utf8_percent_encode(path, NOT_IN_PATHS).to_string();
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}

fn location(label: &Label, sources: &Sources) -> Option<Value> {
    let at = sources.locate(label.span)?;
    let name = sources.name(at.file);
    if name != "<stdin>" && !is_path(name) {
        return None;
    }
    let region = json!({
        "startLine": at.line,
        "startColumn": at.column,
        "endLine": at.end_line,
        "endColumn": at.end_column,
    });
    let mut location = place(name, region);
    if !label.text.is_empty() {
        location["message"] = message(&label.text);
    }
    Some(location)
}

fn result(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    // GitHub needs a location, so what has none goes to the top of the first file, or to the folder.
    let primary = location(&diagnostic.primary, sources).unwrap_or_else(|| {
        let path = sources
            .files()
            .map(|file| sources.name(file))
            .find(|name| is_path(name));
        place(path.unwrap_or("."), json!({ "startLine": 1 }))
    });
    // The schema wants these to be distinct.
    let mut seen = BTreeSet::new();
    let related: Value = (diagnostic.labels.iter().chain(&diagnostic.notes))
        .filter_map(|label| location(label, sources))
        .filter(|location| seen.insert(location.to_string()))
        .collect();
    json!({
        "ruleId": diagnostic.code,
        "level": match diagnostic.severity {
            super::Severity::Remark => "note",
            severity => severity.name(),
        },
        "message": message(&diagnostic.message),
        "locations": [primary],
        "relatedLocations": related,
        "properties": { "help": diagnostic.help },
    })
}

pub(super) fn log(diagnostics: &[Diagnostic], sources: &Sources) -> Value {
    let codes: BTreeSet<_> = diagnostics.iter().map(|it| it.code).collect();
    let rules: Value = codes.iter().map(|code| json!({ "id": code })).collect();
    let results: Value = diagnostics.iter().map(|it| result(it, sources)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "sylvite", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diag::{Severity, Span};

    fn error(at: Span) -> Diagnostic {
        Diagnostic::new(Severity::Error, "T1", "no '}'".into(), at, String::new())
    }

    #[test]
    fn braces_are_doubled_and_related_places_are_distinct() {
        let mut sources = Sources::new();
        let file = sources.add("a.mlir", "abc");
        let whole = sources.span(file);
        let twice = vec![whole.slice(1..2); 2];
        let result = result(&error(whole).with_label(&twice, "{".into()), &sources);
        assert_eq!(result["message"]["text"], "no '}}'");
        assert_eq!(result["relatedLocations"].as_array().unwrap().len(), 1);
        assert_eq!(result["relatedLocations"][0]["message"]["text"], "{{");
    }

    #[test]
    fn every_result_is_in_some_path() {
        let uri = |at, sources: &Sources| {
            result(&error(at), sources)["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone()
        };
        let mut sources = Sources::new();
        let argument = sources.add("<command line>", "-D x");
        assert_eq!(uri(Span::UNKNOWN, &sources), ".");
        sources.add("my blur.syl", "");
        assert_eq!(uri(sources.span(argument), &sources), "my%20blur.syl");
    }
}
