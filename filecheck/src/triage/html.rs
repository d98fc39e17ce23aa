//! `report.html`: one page that needs nothing else.

use std::fmt::Write;

use super::finding::Kind;
use super::report::{Entry, Report};

const STYLE: &str = include_str!("report.css");
/// The most bytes of a source that the page shows.
const MAX_SOURCE: usize = 8000;

pub(super) fn page(report: &Report) -> String {
    let of_kind = |kind| {
        report
            .buckets
            .iter()
            .filter(move |entry| entry.finding.kind == kind)
    };
    let (mut tiles, mut sections) = (String::new(), String::new());
    for kind in Kind::ALL {
        let (name, count) = (kind.name(), of_kind(kind).count());
        if count == 0 {
            let _ = writeln!(tiles, r#"<span class="tile none"><b>0</b>{name}</span>"#);
            continue;
        }
        let _ = writeln!(
            tiles,
            r##"<a class="tile {name}" href="#{name}"><b>{count}</b>{name}</a>"##
        );
        let entries: String = of_kind(kind).map(details).collect();
        let _ = write!(
            sections,
            "<section id=\"{name}\" class=\"{name}\">\n<h2>{name} <small>{}</small></h2>\n{entries}</section>\n",
            meaning(kind)
        );
    }
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Triage report</title>
<style>
{STYLE}</style>
<h1>Triage report</h1>
<p><code>{}</code></p>
<p>{} inputs, of which {} were accepted. The rest fall in {} buckets.</p>
<nav>
{tiles}</nav>
{sections}</html>
"#,
        escape(&report.tool.join(" ")),
        report.inputs,
        report.accepted,
        report.buckets.len(),
    )
}

fn meaning(kind: Kind) -> &'static str {
    match kind {
        Kind::Crash => "a signal, a failed assertion, a panic, or too much memory",
        Kind::Timeout => "no answer in time",
        Kind::Silent => "a failure with no error, or an error with exit status 0",
        Kind::BadMessage => "a message that would not help its reader",
        Kind::Diagnostic => "a sound message; new if no test expects it",
    }
}

fn details(entry: &Entry) -> String {
    let open = if entry.finding.kind.is_problem() && entry.new {
        " open"
    } else {
        ""
    };
    let badges = [(entry.new, "new"), (!entry.reproducible, "did not recur")];
    let badges: String = badges
        .iter()
        .filter(|badge| badge.0)
        .map(|(_, text)| format!("<mark>{text}</mark>"))
        .collect();
    // A code alone tells the reader little.
    let gloss = if entry.finding.signature.ends_with(']') {
        entry.message.lines().next().unwrap_or_default()
    } else {
        ""
    };
    let link = |path: &str| format!(r#"<a href="{0}">{0}</a>"#, escape(path));
    let mut html = format!(
        "<details{open}>\n<summary><span><code>{}</code> <i>{}</i></span>{badges}<small>{} input{}</small></summary>\n",
        escape(&entry.finding.signature),
        escape(&gloss[..gloss.floor_char_boundary(160)]),
        entry.count,
        if entry.count == 1 { "" } else { "s" },
    );
    let (from, to) = (entry.original_bytes, entry.reduced_bytes);
    let _ = writeln!(
        html,
        "<h3>Source <small>{}, {to} bytes from {from}</small></h3>{}",
        link(&entry.reduced),
        source(&entry.source)
    );
    let output = if entry.output.trim().is_empty() {
        "<i>nothing</i>".to_owned()
    } else {
        escape(entry.output.trim_end())
    };
    let _ = writeln!(html, "<h3>Message</h3><pre>{output}</pre>");
    let _ = writeln!(
        html,
        "<h3>Reproduce</h3><pre class=\"command\">{}</pre>",
        escape(&entry.command)
    );
    if let Some(test) = &entry.test {
        let _ = writeln!(
            html,
            "<h3>Test <small>{}</small></h3>{}",
            link(test),
            source(&entry.test_source)
        );
    }
    html + "</details>\n"
}

fn source(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_SOURCE)]);
    let lines: String = text
        .lines()
        .map(|line| format!("<span>{}</span>\n", escape(line)))
        .collect();
    let note = match bytes.len() {
        0 => "<i>empty</i>",
        1..=MAX_SOURCE => "",
        _ => "<i>and more</i>",
    };
    format!("<pre class=\"source\">{lines}{note}</pre>")
}

fn escape(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => html += "&amp;",
            '<' => html += "&lt;",
            '>' => html += "&gt;",
            '"' => html += "&quot;",
            '\n' | '\t' => html.push(character),
            _ if character.is_control() => html.extend(character.escape_default()),
            _ => html.push(character),
        }
    }
    html
}
