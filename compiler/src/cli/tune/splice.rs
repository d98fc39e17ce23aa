//! Puts a schedule into the text of its pipeline, and changes nothing else.

use std::ops::Range;

use sylvite_verifier::diag::{Sink, Span};

use crate::cli::console::Console;
use crate::pipeline::Pipeline;
use crate::syntax::{self, ast::StatementKind};

const INDENT: &str = "    ";

/// The text `whole`, with `schedule` in place of the pipeline's schedule called `name`. If it has
/// none, the new one comes before the others, which makes it the default.
pub(super) fn with_schedule(
    console: &mut Console<'_>,
    whole: Span,
    pipeline: &Pipeline,
    name: &str,
    schedule: &str,
) -> Option<String> {
    let units = syntax::load(
        &mut console.sources,
        whole,
        console.folder,
        &mut Sink::new(),
    );
    let range = |span: Span| Some(console.sources.resolve(span)?.1);
    let (span, body) = (units.last()?.statements.iter()).find_map(|each| match &each.kind {
        StatementKind::Pipeline(own) if own.name.text == pipeline.name.text => {
            Some((each.span, &own.body))
        }
        _ => None,
    })?;
    let schedules = body.iter().filter_map(|each| match &each.kind {
        StatementKind::Schedule { name, .. } => Some((&name.text, each.span)),
        _ => None,
    });
    let (file, all) = console.sources.resolve(span)?;
    let text = console.sources.text(file);
    let indented = schedule.trim_end().replace('\n', &format!("\n{INDENT}"));
    let old = schedules.clone().find(|(own, _)| *own == name);
    let (place, new) = match (old, schedules.clone().next()) {
        (Some((_, old)), _) => (range(old)?, indented),
        (None, Some((_, first))) => {
            let at = above_comments(text, range(first)?.start);
            line_before(text, at, format!("{INDENT}{indented}\n\n"))
        }
        (None, None) => {
            let brace = text[..all.end].rfind('}')?;
            line_before(text, brace, format!("\n{INDENT}{indented}\n"))
        }
    };
    let new = match text.contains("\r\n") {
        true => new.replace('\n', "\r\n"),
        false => new,
    };
    Some([&text[..place.start], &new, &text[place.end..]].concat())
}

/// The edit that puts `lines` above what starts at `at`, which may share its line with something.
fn line_before(text: &str, at: usize, lines: String) -> (Range<usize>, String) {
    let start = text[..at].trim_end_matches([' ', '\t']).len();
    match text[..start].ends_with('\n') {
        true => (start..start, lines),
        false => (start..at, format!("\n{lines}")),
    }
}

/// Where the comments start that stand just above the statement at `at`.
fn above_comments(text: &str, mut at: usize) -> usize {
    while let Some(above) = text[..at].trim_end_matches([' ', '\t']).strip_suffix('\n') {
        let start = above.rfind('\n').map_or(0, |end| end + 1);
        if !above[start..].trim_start().starts_with("//") {
            break;
        }
        at = start;
    }
    at
}
