//! Writes messages that start `file:line:col: error:`, each with its source line.

use std::fmt::{Arguments, Display};
use std::io::{BufWriter, Write};
use std::ops::Range;

use clap::builder::styling::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use super::directive::Kind;
use super::event::{Event, Outcome};
use super::lint::Finding;
use super::nearest::Nearest;
use super::text::{Problem, Source, lossy, offset_in};
use crate::warning::Rule;

/// The most bytes of one line or value that a message shows.
pub(super) const MAX_SHOWN: usize = 1000;

pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
pub(super) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(super) const MAGENTA: Style = AnsiColor::Magenta.on_default().bold();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default().bold();
pub(super) const BOLD: Style = Style::new().bold();

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Severity {
    Error,
    Warning,
    Remark,
    Note,
}

impl Severity {
    fn label(self) -> (&'static str, Style) {
        match self {
            Self::Error => ("error:", RED),
            Self::Warning => ("warning:", MAGENTA),
            Self::Remark => ("remark:", CYAN),
            Self::Note => ("note:", BOLD),
        }
    }
}

pub(super) struct Reporter<'a> {
    out: BufWriter<&'a mut dyn Write>,
    color: bool,
    /// What a warning is reported as.
    warnings: Severity,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(out: &'a mut dyn Write, color: bool, strict: bool) -> Self {
        Self {
            out: BufWriter::new(out),
            color,
            warnings: if strict {
                Severity::Error
            } else {
                Severity::Warning
            },
        }
    }

    /// Lets `write!` be used. Errors are dropped: a closed pipe must not change the verdict.
    pub(super) fn write_fmt(&mut self, text: Arguments<'_>) {
        let _ = self.out.write_fmt(text);
    }

    pub(super) fn styled(&mut self, style: Style, text: impl Display) {
        let style = if self.color { style } else { Style::new() };
        write!(self, "{style}{text}{style:#}");
    }

    /// A message with no position.
    pub(super) fn general(&mut self, severity: Severity, message: impl Display) {
        let (label, style) = severity.label();
        self.styled(style, label);
        writeln!(self, " {message}");
    }

    pub(super) fn help(&mut self, help: Option<impl Display>) {
        if let Some(help) = help {
            self.styled(GREEN, "help:");
            writeln!(self, " {help}");
        }
    }

    pub(super) fn unified_diff(&mut self, diff: &str) {
        for line in diff.lines() {
            let style = match line.as_bytes() {
                [b'-', ..] => RED,
                [b'+', ..] => GREEN,
                [b'@', ..] => CYAN,
                _ => Style::new(),
            };
            self.styled(style, printable(line.as_bytes()));
            writeln!(self);
        }
    }

    pub(super) fn problem(&mut self, severity: Severity, source: &Source, problem: &Problem<'_>) {
        self.at(
            severity,
            source,
            point(offset_in(source.bytes(), problem.at)),
            &problem.message,
        );
        self.help(problem.help.as_ref());
    }

    /// The rule's name ends the message, which is how a test runner knows it for ours.
    pub(super) fn warning(&mut self, source: &Source, Finding { rule, problem, .. }: &Finding<'_>) {
        let place = point(offset_in(source.bytes(), problem.at));
        self.at(
            self.warnings,
            source,
            place,
            format_args!("{} [{}]", problem.message, rule.name()),
        );
        self.help(problem.help.as_ref());
    }

    /// A message, the line that `range` starts on, and a marker under the range.
    pub(super) fn at(
        &mut self,
        severity: Severity,
        source: &Source,
        range: Range<usize>,
        message: impl Display,
    ) {
        let place = source.place(range.start);
        self.styled(
            BOLD,
            format_args!("{}:{}:{}: ", source.name, place.line, place.indent + 1),
        );
        self.general(severity, message);
        let first = place.indent.saturating_sub(MAX_SHOWN / 2)
            * usize::from(place.line_text.len() > MAX_SHOWN);
        let last = place.line_text.len().min(first + MAX_SHOWN);
        let indent = place.indent.min(last);
        let lead = format!(
            "{}{}",
            if first > 0 { "..." } else { "" },
            printable(&place.line_text[first..indent])
        );
        let tail = if last < place.line_text.len() {
            "..."
        } else {
            ""
        };
        writeln!(
            self,
            "{lead}{}{tail}",
            printable(&place.line_text[indent..last])
        );
        let blanks: String = lead
            .chars()
            .map(|character| if character == '\t' { '\t' } else { ' ' })
            .collect();
        let width = printable(&place.line_text[indent..last.min(indent + range.len())])
            .chars()
            .count();
        self.styled(GREEN, format_args!("{blanks}{:~<width$}", "^"));
        writeln!(self);
    }

    pub(super) fn event(&mut self, event: &Event<'_>, input: &Source) {
        let directive = event.directive;
        let (severity, summary) = summary(event, self.warnings);
        if let Outcome::Unusable(faults) = &event.outcome {
            for fault in faults {
                self.at(
                    Severity::Error,
                    directive.source,
                    point(fault.offset),
                    &fault.message,
                );
                self.help(fault.help.as_ref());
            }
        } else {
            let offset = offset_in(directive.source.bytes(), directive.pattern.text);
            self.at(
                severity,
                directive.source,
                point(offset),
                format_args!("{}: {summary}", directive.head),
            );
            self.input_notes(event, input);
        }
        self.help(advice(event));
    }

    fn input_notes(&mut self, event: &Event<'_>, input: &Source) {
        let range = event.range.clone();
        let (shown, note) = match event.outcome {
            Outcome::Missing | Outcome::Absent => (point(range.start), "scanning from here"),
            Outcome::WrongLine { .. } => (range, "the match is here"),
            Outcome::Discarded => (range, "match discarded, overlaps earlier DAG match"),
            Outcome::Unwatched | Outcome::MisreadAttribute => (range, "the text is here"),
            _ => (range, "found here"),
        };
        self.at(Severity::Note, input, shown, note);
        for note in event.substitution_notes() {
            self.general(Severity::Note, note);
        }
        for (name, range) in &event.captured {
            self.at(
                Severity::Note,
                input,
                range.clone(),
                format_args!("captured var {:?}", lossy(name)),
            );
        }
        if let Outcome::WrongLine {
            previous_end,
            lines_apart,
        } = event.outcome
        {
            self.at(
                Severity::Note,
                input,
                point(previous_end),
                "previous match ended here",
            );
            if lines_apart > 1 && event.directive.head.kind != Kind::Same {
                let next_line = input
                    .text
                    .line_start(input.text.line_number(previous_end) + 1);
                self.at(
                    Severity::Note,
                    input,
                    point(next_line),
                    "non-matching line after previous match is here",
                );
            }
        }
        if let Some(nearest) = &event.nearest {
            self.at(
                Severity::Note,
                input,
                point(nearest.offset),
                "possible intended match here",
            );
            self.diff(nearest);
        }
    }

    /// Shows both texts, with the words that differ underlined.
    fn diff(&mut self, nearest: &Nearest) {
        let (expected, actual) = (
            printable(nearest.expected.as_bytes()),
            printable(nearest.actual.as_bytes()),
        );
        let (old, new) = (words(&expected), words(&actual));
        let diff = TextDiff::configure().diff_slices(&old, &new);
        let wanted = if nearest.is_example {
            "  - expected: "
        } else {
            "  -  pattern: "
        };
        for (label, own, style) in [
            (wanted, ChangeTag::Delete, RED),
            ("  +    input: ", ChangeTag::Insert, GREEN),
        ] {
            let mut marks = " ".repeat(label.len());
            write!(self, "{label}");
            for change in diff
                .iter_all_changes()
                .filter(|change| change.tag() == own || change.tag() == ChangeTag::Equal)
            {
                let differs = change.tag() == own;
                self.styled(if differs { style } else { Style::new() }, change.value());
                marks.extend(
                    change
                        .value()
                        .chars()
                        .map(|_| if differs { '~' } else { ' ' }),
                );
            }
            writeln!(self);
            if marks.contains('~') {
                self.styled(style, marks.trim_end());
                writeln!(self);
            }
        }
    }
}

fn point(offset: usize) -> Range<usize> {
    offset..offset
}

/// Text that is safe to show on a terminal: control characters become their pictures.
pub(super) fn printable(bytes: &[u8]) -> String {
    let picture = |character: char| match character {
        '\t' => character,
        '\0'..' ' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(character),
        _ => character,
    };
    lossy(bytes).chars().map(picture).collect()
}

/// Splits into runs of letters and digits, and single other characters.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text
            .find(|character: char| !character.is_alphanumeric() && character != '_')
            .unwrap_or(text.len());
        let (word, rest) = text.split_at(word.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

fn summary(event: &Event<'_>, warning: Severity) -> (Severity, String) {
    let (severity, text) = match (&event.outcome, event.directive.head.kind) {
        (Outcome::Matched | Outcome::Discarded, _) => {
            (Severity::Remark, "expected string found in input")
        }
        (Outcome::Absent, _) => (Severity::Remark, "excluded string not found in input"),
        (Outcome::Missing | Outcome::Unusable(_), _) => {
            (Severity::Error, "expected string not found in input")
        }
        (Outcome::Excluded, _) => (Severity::Error, "excluded string found in input"),
        (Outcome::WrongLine { .. }, Kind::Same) => (
            Severity::Error,
            "is not on the same line as the previous match",
        ),
        (Outcome::WrongLine { lines_apart: 0, .. }, _) => {
            (Severity::Error, "is on the same line as previous match")
        }
        (Outcome::WrongLine { .. }, _) => (
            Severity::Error,
            "is not on the line after the previous match",
        ),
        (Outcome::Unwatched, _) => (
            warning,
            "the excluded string lies between the matches of a DAG group, where it is not looked for",
        ),
        (Outcome::MisreadAttribute, _) => (
            warning,
            "the input holds this text, but its `[[` is read as a capture",
        ),
    };
    let text = match (&event.outcome, event.directive.head.kind) {
        (Outcome::Unwatched, _) => format!("{text} [{}]", Rule::BlindNot.name()),
        (Outcome::MisreadAttribute, _) => format!("{text} [{}]", Rule::CapturedAttribute.name()),
        (_, Kind::Plain(count @ 2..)) => format!("{text} ({} out of {count})", event.repetition),
        _ => text.to_owned(),
    };
    (severity, text)
}

fn advice(event: &Event<'_>) -> Option<String> {
    let directive = event.directive;
    if event.literal_would_match || event.outcome == Outcome::MisreadAttribute {
        return Some(format!(
            "to match the pattern as plain text, write `{}`",
            directive.head.as_literal()
        ));
    }
    match (&event.outcome, directive.pattern.plain_escape) {
        (Outcome::Unwatched, _) => Some(
            "to exclude it there too, check it in a FileCheck run with no DAG directives"
                .to_owned(),
        ),
        (Outcome::Missing, Some(letter)) => Some(plain_escape_help(letter)),
        _ => None,
    }
}

pub(super) fn plain_escape_help(letter: char) -> String {
    let posix = match letter {
        'd' => "write `[0-9]`, or ",
        'D' => "write `[^0-9]`, or ",
        's' | 'n' => "write `[[:space:]]`, or ",
        'S' => "write `[^[:space:]]`, or ",
        'w' => "write `[[:alnum:]_]`, or ",
        'W' => "write `[^[:alnum:]_]`, or ",
        'b' => "write `[[:<:]]` or `[[:>:]]`, or ",
        _ => "",
    };
    format!("in a POSIX regex `\\{letter}` is the letter `{letter}`: {posix}pass --perl-escapes")
}
