//! Reads the diagnostics out of whatever a compiler printed.
//!
//! The format needs no option: JSON is rustc's or SARIF, and other lines are GNU-style.

pub(crate) mod compiletest;
mod json;
#[cfg(test)]
mod tests;
mod text;

use std::fs;
use std::path::Path;

use crate::expect::{Diagnostic, Severity};
use crate::process::{Ending, Finished, signal_name};

/// What tools call their standard input.
const STDIN_NAMES: [&str; 5] = ["<stdin>", "-", "<anon>", "stdin", "/dev/stdin"];

/// What tools print when they crash and still exit in an ordinary way.
const CRASH_REPORTS: [&str; 7] = [
    "internal compiler error",
    "PLEASE submit a bug report",
    "Stack dump:",
    " panicked at ",
    "ERROR: AddressSanitizer",
    "Traceback (most recent call last):",
    "Exception in thread \"",
];

/// A diagnostic, whose `file` is as the tool wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message {
    pub(crate) diagnostic: Diagnostic,
    /// Whether the format nests it in another diagnostic, as JSON does with notes.
    pub(crate) is_nested: bool,
    /// The lines of plain text that follow it, each after a newline.
    sequel: String,
}

impl Message {
    fn new(diagnostic: Diagnostic) -> Self {
        Message {
            diagnostic,
            is_nested: false,
            sequel: String::new(),
        }
    }

    /// What `clang -verify` sees: every line of the message and not its flag, and nothing for the
    /// notes that only show how a macro was expanded.
    pub(crate) fn into_unrendered(self) -> Option<Diagnostic> {
        let Message {
            mut diagnostic,
            sequel,
            ..
        } = self;
        let backtrace = [
            "expanded from macro ",
            "expanded from here",
            "in expansion of macro ",
            "in definition of macro ",
        ];
        let text = &diagnostic.message;
        let is_skip = text.starts_with("(skipping ") && text.contains("-fmacro-backtrace-limit");
        if diagnostic.severity == Severity::Note
            && (is_skip || backtrace.iter().any(|it| text.starts_with(it)))
        {
            return None;
        }
        if diagnostic.code.is_none() {
            diagnostic.message += &sequel;
            text::take_flag(&mut diagnostic);
        }
        diagnostic.alternative = None;
        Some(diagnostic)
    }
}

/// The diagnostics of a run on the file `input`. Those that point into it have no `file`.
pub(crate) fn of_run(finished: &Finished, input: &Path) -> Vec<Message> {
    let mut messages = parse(&finished.stderr.text());
    messages.extend(parse(&finished.stdout.text()));
    for Message { diagnostic, .. } in &mut messages {
        diagnostic.file.take_if(|file| is_same_file(file, input));
    }
    messages
}

fn is_same_file(reported: &str, input: &Path) -> bool {
    match (fs::canonicalize(reported), fs::canonicalize(input)) {
        (Ok(reported), Ok(input)) => reported == input,
        // Relative to a folder that only the tool knows.
        (_, input) => {
            STDIN_NAMES.contains(&reported) || input.is_ok_and(|input| input.ends_with(reported))
        }
    }
}

/// The diagnostics in one output stream, in order.
pub(crate) fn parse(output: &str) -> Vec<Message> {
    let output = anstream::adapter::strip_str(output).to_string();
    let mut messages = Vec::new();
    let mut rest = output.as_str();
    let mut is_open = false;
    while !rest.is_empty() {
        if let Some(length) = json::read(rest, &mut messages) {
            rest = &rest[length..];
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let next = after.lines().next().unwrap_or_default();
        let line = line.trim_end_matches('\r');
        if let Some(diagnostic) = text::read(line, next) {
            messages.push(Message::new(diagnostic));
            is_open = true;
        } else if let Some(last) = messages
            .last_mut()
            .filter(|_| is_open && text::continues(line, next))
        {
            last.sequel.extend(["\n", line]);
        } else {
            is_open = false;
        }
        rest = after;
    }
    messages
}

/// How the tool crashed or hung, as the end of a sentence that starts "the tool", if it did.
pub(crate) fn crash(finished: &Finished) -> Option<String> {
    match finished.ending {
        Ending::SUCCESS => None,
        Ending::Timeout => Some("did not finish in time".to_owned()),
        Ending::Signal(signal) => Some(format!("crashed with {}", signal_name(signal))),
        // How a shell, or a driver, passes on the death of its child.
        Ending::Exit(status @ 129..=159) => {
            Some(format!("crashed with {}", signal_name(status - 128)))
        }
        Ending::Exit(_) => {
            let errors = finished.stderr.text();
            let report = own_lines(&errors).find(|line| is_crash_report(line))?;
            Some(format!("crashed: {}", report.trim()))
        }
    }
}

/// The lines that do not quote the source.
pub(crate) fn own_lines(output: &str) -> impl Iterator<Item = &str> {
    let pairs = output.lines().zip(output.lines().skip(1).chain([""]));
    // Python marks the code of its own frames in the same way.
    let is_traceback = output
        .lines()
        .any(|line| line.starts_with("Traceback (most recent"));
    pairs.filter_map(move |(line, next)| {
        (is_traceback || !text::is_snippet(line, next)).then_some(line)
    })
}

pub(crate) fn is_crash_report(line: &str) -> bool {
    // A line of JSON quotes the source, so only its own fields count.
    if line.starts_with('{') {
        return line.contains(r#""level":"error: internal compiler error""#);
    }
    CRASH_REPORTS.iter().any(|report| line.contains(report))
}
