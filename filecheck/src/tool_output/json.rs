//! Diagnostics as JSON: rustc's, also as cargo wraps them, and SARIF.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Deserializer, Value};

use super::{Message, text};
use crate::expect::{Diagnostic, Severity};

/// If `output` starts with a JSON object, adds its diagnostics and gives its length.
pub(super) fn read(output: &str, messages: &mut Vec<Message>) -> Option<usize> {
    if !output.starts_with('{') {
        return None;
    }
    let mut values = Deserializer::from_str(output).into_iter::<Value>();
    let value = values.next()?.ok()?;
    for run in items(&value["runs"]) {
        for result in items(&run["results"]) {
            sarif(result, run, messages);
        }
    }
    let record = if value["reason"] == "compiler-message" {
        &value["message"]
    } else {
        &value
    };
    for (record, is_nested) in [(record, false)]
        .into_iter()
        .chain(items(&record["children"]).map(|it| (it, true)))
    {
        messages.extend(rustc(record).map(|diagnostic| Message {
            is_nested,
            ..Message::new(diagnostic)
        }));
    }
    Some(values.byte_offset())
}

pub(super) fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

pub(super) fn number(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn rustc(record: &Value) -> Option<Diagnostic> {
    let level = record["level"].as_str()?;
    let severity = Severity::ALL
        .into_iter()
        .find(|severity| level.starts_with(severity.name()))?;
    let mut diagnostic = Diagnostic::new(severity, None, record["message"].as_str()?);
    diagnostic.code = string(&record["code"]["code"]);
    if let Some(mut span) = items(&record["spans"]).find(|span| span["is_primary"] == true) {
        // As `--error-format=short` words it.
        diagnostic.alternative = span["label"]
            .as_str()
            .map(|label| format!("{}: {label}", diagnostic.message));
        // Within another file's macro, the place to annotate is the call.
        while span["expansion"]["span"].is_object()
            && span["file_name"] != outermost(span)["file_name"]
        {
            span = &span["expansion"]["span"];
        }
        diagnostic.file = string(&span["file_name"]);
        (diagnostic.line, diagnostic.column) =
            (number(&span["line_start"]), number(&span["column_start"]));
    }
    (!text::is_filler(&diagnostic)).then_some(diagnostic)
}

fn outermost(span: &Value) -> &Value {
    let call = &span["expansion"]["span"];
    if call.is_object() {
        outermost(call)
    } else {
        span
    }
}

fn sarif(result: &Value, run: &Value, messages: &mut Vec<Message>) {
    if matches!(result["kind"].as_str(), Some("pass" | "notApplicable")) {
        return;
    }
    let rules = &run["tool"]["driver"]["rules"];
    let by_index = number(&result["ruleIndex"]).map(|index| &rules[index]);
    let rule = by_index
        .or_else(|| items(rules).find(|rule| rule["id"] == result["ruleId"]))
        .unwrap_or(&Value::Null);
    let severity = match result["level"]
        .as_str()
        .or(rule["defaultConfiguration"]["level"].as_str())
    {
        Some("error") => Severity::Error,
        Some("note") => Severity::Note,
        Some("none") => Severity::Remark,
        _ => Severity::Warning,
    };
    let mut diagnostic = located(
        severity,
        &result["message"],
        rule,
        &result["locations"][0],
        run,
    );
    diagnostic.code = string(&result["ruleId"]).or_else(|| string(&rule["id"]));
    messages.push(Message::new(diagnostic));
    for related in items(&result["relatedLocations"]) {
        let diagnostic = located(Severity::Note, &related["message"], rule, related, run);
        messages.push(Message {
            is_nested: true,
            ..Message::new(diagnostic)
        });
    }
}

/// A message is text or the name of one of its rule's templates, with `{0}` for an argument and
/// `{{` for a brace.
fn worded(severity: Severity, message: &Value, rule: &Value) -> Diagnostic {
    static BRACES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\{\{|\}\}|\{([0-9]+)\}").expect("the pattern is fixed, and tested")
    });
    let template = || rule["messageStrings"][message["id"].as_str()?]["text"].as_str();
    let written = message["text"]
        .as_str()
        .or_else(template)
        .unwrap_or_default();
    let text = BRACES.replace_all(written, |found: &Captures<'_>| match found.get(1) {
        Some(index) => {
            let argument = |index: usize| string(&message["arguments"][index]);
            let index = index.as_str().parse().ok();
            index
                .and_then(argument)
                .unwrap_or_else(|| found[0].to_owned())
        }
        None => found[0][1..].to_owned(),
    });
    // Some compilers do not double their braces.
    let alternative = (text != written).then(|| written.to_owned());
    Diagnostic {
        alternative,
        ..Diagnostic::new(severity, None, text)
    }
}

fn located(
    severity: Severity,
    message: &Value,
    rule: &Value,
    location: &Value,
    run: &Value,
) -> Diagnostic {
    let artifact = &location["physicalLocation"]["artifactLocation"];
    let region = &location["physicalLocation"]["region"];
    let mut diagnostic = worded(severity, message, rule);
    diagnostic.line = number(&region["startLine"]);
    diagnostic.column = number(&region["startColumn"]);
    let listed = || run["artifacts"][number(&artifact["index"])?]["location"]["uri"].as_str();
    diagnostic.file = artifact["uri"].as_str().or_else(listed).map(|uri| {
        let path = uri
            .strip_prefix("file://")
            .or(uri.strip_prefix("file:"))
            .unwrap_or(uri);
        percent_encoding::percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned()
    });
    diagnostic
}
