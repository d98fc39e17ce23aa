//! Pages that need nothing else and can be searched, and `report.html` as one of them.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::finding::Kind;
use super::report::{Entry, Report};

const STYLE: &str = include_str!("report.css");
/// The form's handler of any change.
const FILTER: &str = include_str!("filter.js");
/// The most bytes of a source that the page shows.
const MAX_SOURCE: usize = 8000;
const MAX_GLOSS: usize = 160;

pub(super) struct Page {
    pub title: &'static str,
    /// As HTML.
    pub introduction: String,
    pub sections: Vec<Section>,
}

pub(super) struct Section {
    pub name: &'static str,
    pub meaning: &'static str,
    pub items: Vec<Item>,
}

#[derive(Default)]
pub(super) struct Item {
    pub title: String,
    pub gloss: String,
    pub badges: Vec<&'static str>,
    pub tally: String,
    /// As HTML.
    pub body: String,
    pub is_open: bool,
}

impl Page {
    pub(super) fn html(&self) -> String {
        let mut tiles = String::new();
        let mut sections = String::new();
        for Section {
            name,
            meaning,
            items,
        } in &self.sections
        {
            let count = items.len();
            if count == 0 {
                let _ = writeln!(tiles, r#"<span class="tile none"><b>0</b>{name}</span>"#);
                continue;
            }
            let _ = writeln!(
                tiles,
                r#"<label class="tile {name}"><b>{count}</b><input type="checkbox" name="kind" value="{name}"> {name}</label>"#
            );
            let items: String = items.iter().map(Item::html).collect();
            let _ = write!(
                sections,
                "<section id=\"{name}\" class=\"{name}\">\n<h2>{name} <small>{meaning}</small></h2>\n{items}</section>\n"
            );
        }
        let items = self.sections.iter().flat_map(|section| &section.items);
        let badges: BTreeSet<_> = items.flat_map(|item| &item.badges).collect();
        let checkbox = |it| {
            format!("<label><input type=\"checkbox\" name=\"badge\" value=\"{it}\"> {it}</label>\n")
        };
        let badges: String = badges.into_iter().map(checkbox).collect();
        let Self {
            title,
            introduction,
            ..
        } = self;
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{STYLE}</style>
<h1>{title}</h1>
{introduction}
<form autocomplete="off" onsubmit="return false" oninput="{}">
<nav>
{tiles}</nav>
<div class="filters">
<input type="search" name="words" placeholder="Search" aria-label="Search">
{badges}<output name="shown"></output>
</div>
</form>
{sections}</html>
"#,
            escape(FILTER),
        )
    }
}

impl Item {
    fn html(&self) -> String {
        let badges: String = self
            .badges
            .iter()
            .map(|it| format!("<mark>{it}</mark>"))
            .collect();
        format!(
            "<details{}>\n<summary><span><code>{}</code> <i>{}</i></span>{badges}<small>{}</small></summary>\n{}</details>\n",
            if self.is_open { " open" } else { "" },
            escape(&self.title),
            escape(&self.gloss),
            self.tally,
            self.body,
        )
    }
}

pub(super) fn page(report: &Report, has_coverage: bool) -> String {
    let section = |kind: Kind| {
        let entries = report
            .buckets
            .iter()
            .filter(|entry| entry.finding.kind == kind);
        Section {
            name: kind.name(),
            meaning: meaning(kind),
            items: entries.map(item).collect(),
        }
    };
    let mut introduction = format!(
        "<p><code>{}</code></p>\n<p>{} inputs, of which about {} got past the parser and {} were accepted. \
         The rest fall in {} buckets.</p>",
        escape(&report.tool.join(" ")),
        report.inputs,
        report.parsed,
        report.accepted,
        report.buckets.len(),
    );
    if has_coverage {
        let _ = write!(
            introduction,
            "\n<p>The error sites are in {}.</p>",
            link("coverage.html")
        );
    }
    if !report.complete {
        introduction += "\n<p><b>The command is still running, or was stopped early.</b></p>";
    }
    let page = Page {
        title: "Triage report",
        introduction,
        sections: Kind::ALL.map(section).into(),
    };
    page.html()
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

fn item(entry: &Entry) -> Item {
    let badges = [
        (entry.new, "new"),
        (!entry.reproducible, "did not recur"),
        (!entry.finished, "not fully reduced"),
    ];
    // A code alone tells the reader little.
    let gloss = match entry.message.lines().next() {
        Some(line) if entry.finding.signature.ends_with(']') => {
            line[..line.floor_char_boundary(MAX_GLOSS)].to_owned()
        }
        _ => entry.sites.join(", "),
    };
    let mut body = format!(
        "<h3>Source <small>{}, {} bytes from {}</small></h3>{}\n",
        link(&entry.reduced),
        entry.reduced_bytes,
        entry.original_bytes,
        source(&entry.source)
    );
    let output = match entry.output.trim_end() {
        "" if entry.finished => "<i>nothing</i>".to_owned(),
        "" => escape(&entry.message),
        output => escape(output),
    };
    let _ = writeln!(body, "<h3>Message</h3><pre>{output}</pre>");
    let _ = writeln!(
        body,
        "<h3>Reproduce</h3><pre class=\"command\">{}</pre>",
        escape(&entry.command)
    );
    if let Some(test) = &entry.test {
        let _ = writeln!(
            body,
            "<h3>Test <small>{}</small></h3>{}",
            link(test),
            source(&entry.test_source)
        );
    }
    Item {
        title: entry.finding.signature.clone(),
        gloss,
        badges: badges
            .into_iter()
            .filter_map(|(has, badge)| has.then_some(badge))
            .collect(),
        tally: format!(
            "{} input{}",
            entry.count,
            if entry.count == 1 { "" } else { "s" }
        ),
        body,
        is_open: entry.finding.kind.is_problem() && entry.new,
    }
}

pub(super) fn link(path: &str) -> String {
    format!(r#"<a href="{0}">{0}</a>"#, escape(path))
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

pub(super) fn escape(text: &str) -> String {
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
