//! rustc's JSON as its own test runner sees it: each label, note and suggestion is a message.

use std::path::Path;

use serde_json::Value;

use super::json::{items, number};
use super::{Message, is_same_file, text};
use crate::expect::{Diagnostic, Severity};

/// The messages about the file `input`, or `None` if `output` is not rustc's JSON.
pub(crate) fn messages(output: &str, input: &Path) -> Option<Vec<Message>> {
    let mut reader = Reader {
        input,
        messages: Vec::new(),
    };
    let mut is_json = false;
    for value in output
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
    {
        let record = if value["reason"] == "compiler-message" {
            &value["message"]
        } else {
            &value
        };
        is_json |= record["level"].is_string();
        reader.record(record, None);
    }
    is_json.then_some(reader.messages)
}

struct Reader<'a> {
    input: &'a Path,
    messages: Vec<Message>,
}

impl Reader<'_> {
    fn is_own(&self, span: &Value) -> bool {
        span["file_name"]
            .as_str()
            .is_some_and(|name| is_same_file(name, self.input))
    }

    /// `span`, or the innermost macro call in the checked file that led to it.
    fn in_own_file<'v>(&self, span: &'v Value) -> Option<&'v Value> {
        calls(span).find(|span| self.is_own(span))
    }

    fn add(&mut self, severity: Severity, span: Option<&Value>, text: &str) -> &mut Message {
        let mut diagnostic = Diagnostic::new(
            severity,
            span.and_then(|it| number(&it["line_start"])),
            text,
        );
        diagnostic.column = span.and_then(|it| number(&it["column_start"]));
        let is_nested = text.is_empty() || text::is_filler(&diagnostic);
        self.messages.push_mut(Message {
            is_nested,
            ..Message::new(diagnostic)
        })
    }

    /// A child without a place has that of its `parent`.
    fn record(&mut self, record: &Value, parent: Option<&Value>) {
        let kinds = [
            Severity::Error,
            Severity::Warning,
            Severity::Note,
            Severity::Help,
        ];
        let level = record["level"].as_str().unwrap_or_default();
        let Some(severity) = kinds.into_iter().find(|it| level.starts_with(it.name())) else {
            return;
        };
        let spans: Vec<_> = items(&record["spans"])
            .filter_map(|it| Some((it["is_primary"] == true, self.in_own_file(it)?)))
            .collect();
        let own = spans
            .iter()
            .find(|(is_primary, _)| *is_primary)
            .map(|it| it.1);
        let primary = own.or(parent);
        let code = record["code"]["code"].as_str();
        for (index, line) in record["message"]
            .as_str()
            .unwrap_or_default()
            .lines()
            .enumerate()
        {
            let message = self.add(severity, primary, line);
            message.is_nested |= index > 0;
            message.diagnostic.code = code.map(str::to_owned);
            message.diagnostic.alternative = code.map(|code| format!("{line} [{code}]"));
        }
        if let Some(span) = primary {
            for (index, line) in span["suggested_replacement"]
                .as_str()
                .unwrap_or_default()
                .lines()
                .enumerate()
            {
                let diagnostic = &mut self.add(Severity::Suggestion, primary, line).diagnostic;
                diagnostic.line = diagnostic.line.map(|first| first.saturating_add(index));
            }
            for expansion in calls(span).map(|it| &it["expansion"]) {
                if let Some(name) = expansion["macro_decl_name"].as_str()
                    && self.is_own(&expansion["span"])
                {
                    self.add(
                        Severity::Note,
                        Some(&expansion["span"]),
                        &format!("in this expansion of {name}"),
                    );
                }
            }
        }
        for (_, span) in spans {
            if let Some(label) = span["label"].as_str() {
                self.add(Severity::Note, Some(span), label);
            }
        }
        for child in items(&record["children"]) {
            self.record(child, primary);
        }
    }
}

/// `span`, and then each macro call that it comes from.
fn calls(span: &Value) -> impl Iterator<Item = &Value> {
    std::iter::successors(Some(span), |span| {
        Some(&span["expansion"]["span"]).filter(|it| it.is_object())
    })
}
