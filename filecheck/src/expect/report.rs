//! Writes failures for people: each starts `file:line:col: error:`, as editors and CI expect.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::annotation::Target;
use super::{Annotation, Diagnostic, Failure};

/// Longer texts are shown without a word diff, whose cost is quadratic.
const MOST_WORDS_TO_DIFF: usize = 2000;

/// Describes `failures`, found in the whole file `source` at `path`. Empty if there are none.
pub fn render(failures: &[Failure], path: &str, source: &str) -> String {
    if failures.is_empty() {
        return String::new();
    }
    let lines: Vec<_> = source.lines().collect();
    let mut report = String::new();
    for failure in failures {
        let (summary, details) = describe(failure);
        let path = failure.header().unwrap_or(path);
        report += &format!("{}: error: {summary}\n", position(failure, path));
        if let Some(number) = failure.line()
            && let Some(line) = lines.get(number.wrapping_sub(1))
        {
            report += &format!("{number:>10} | {}\n", line.trim_start_matches('\u{feff}'));
        }
        for (label, detail) in details {
            report += &format!("{label:>10}: {detail}\n");
        }
    }
    report
}

fn position(failure: &Failure, path: &str) -> String {
    let (path, line, column) = match failure {
        Failure::Malformed(malformed) => (path, Some(malformed.line), malformed.column),
        Failure::Missing(annotation) | Failure::Mismatch(annotation, _) => {
            (path, Some(annotation.line), annotation.columns.start + 1)
        }
        Failure::Unexpected(diagnostic) => {
            let path = diagnostic.file.as_deref().unwrap_or(path);
            (path, diagnostic.line, diagnostic.column.unwrap_or(1))
        }
    };
    line.map_or_else(|| path.to_owned(), |line| format!("{path}:{line}:{column}"))
}

/// A one-line summary, and labelled lines to put under it.
fn describe(failure: &Failure) -> (String, Vec<(&'static str, String)>) {
    match failure {
        Failure::Malformed(malformed) if malformed.remedy.is_some() => {
            (malformed.problem.clone(), Vec::new())
        }
        Failure::Malformed(malformed) => (
            format!("malformed annotation: {}", malformed.problem),
            Vec::new(),
        ),
        Failure::Missing(annotation) => {
            let (severity, text) = (annotation.severity, annotation.text());
            let verdict = match (annotation.found, annotation.count.start()) {
                (0, _) => "was not produced".to_owned(),
                (found, least) => format!("was produced only {found} of {least} times"),
            };
            (
                format!("expected {severity} \"{text}\" {verdict}"),
                Vec::new(),
            )
        }
        Failure::Unexpected(diagnostic) => {
            let code = diagnostic.code.iter().map(|code| ("code", code.clone()));
            let summary = format!("unexpected {}: {}", diagnostic.severity, diagnostic.message);
            (summary, code.collect())
        }
        Failure::Mismatch(annotation, diagnostic) => describe_mismatch(annotation, diagnostic),
    }
}

fn describe_mismatch(
    annotation: &Annotation,
    diagnostic: &Diagnostic,
) -> (String, Vec<(&'static str, String)>) {
    let mut differences = Vec::new();
    let mut details = vec![
        ("expected", annotation.text().to_owned()),
        ("actual", diagnostic.message.clone()),
    ];
    if !annotation.accepts_severity(diagnostic) {
        differences.push(format!("has the severity {}", diagnostic.severity));
    }
    if !annotation.accepts_place(diagnostic) {
        let expected = match &annotation.target {
            Target::Line(line) => place(None, Some(*line)),
            Target::Unknown => place(None, None),
            Target::AnyLine | Target::Anywhere => "in this file".to_owned(),
            Target::File { path, line } => place(Some(path), *line),
        };
        let actual = place(diagnostic.file.as_deref(), diagnostic.line);
        differences.push(format!("is {actual}, not {expected}"));
    }
    if let Some(expected) = annotation
        .code
        .as_ref()
        .filter(|_| !annotation.accepts_code(diagnostic))
    {
        differences.push(match &diagnostic.code {
            Some(actual) => format!("has the code {actual}, not {expected}"),
            None => format!("has no code, so not {expected}"),
        });
    }
    if !annotation.accepts_text(diagnostic) {
        differences.push("has a different text".to_owned());
        details
            .extend(word_diff(annotation.text(), &diagnostic.message).map(|diff| ("diff", diff)));
        if !annotation.text.has_regexes() && annotation.text().contains("{{") {
            let hint = format!(
                "`{{{{...}}}}` is a regex only in `expected-{}-re`",
                annotation.severity
            );
            details.push(("help", hint));
        }
    }
    (
        format!(
            "the expected {} {}",
            annotation.severity,
            differences.join(", and ")
        ),
        details,
    )
}

fn place(file: Option<&str>, line: Option<usize>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!("at {file}:{line}"),
        (Some(file), None) => format!("in {file}"),
        (None, Some(line)) => format!("on line {line}"),
        (None, None) => "without a position".to_owned(),
    }
}

/// Marks `[-expected-]` and `{+actual+}` words. An annotation may leave out the start and the
/// end of a message, so words added there are not shown.
fn word_diff(expected: &str, actual: &str) -> Option<String> {
    let old: Vec<_> = expected.split(' ').collect();
    let new: Vec<_> = actual.split(' ').collect();
    if old.len() + new.len() > MOST_WORDS_TO_DIFF {
        return None;
    }
    let edits = capture_diff_slices(Algorithm::Myers, &old, &new);
    let pieces = edits.iter().enumerate().filter_map(|(index, edit)| {
        let (removed, added) = (
            old[edit.old_range()].join(" "),
            new[edit.new_range()].join(" "),
        );
        match edit.tag() {
            DiffTag::Equal => Some(removed),
            DiffTag::Insert if index == 0 || index + 1 == edits.len() => None,
            DiffTag::Insert => Some(format!("{{+{added}+}}")),
            DiffTag::Delete => Some(format!("[-{removed}-]")),
            DiffTag::Replace => Some(format!("[-{removed}-]{{+{added}+}}")),
        }
    });
    Some(pieces.collect::<Vec<_>>().join(" "))
}
