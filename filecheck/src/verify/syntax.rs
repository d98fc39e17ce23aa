//! Checks one chunk by the rules of the chosen syntax.

use std::collections::HashSet;
use std::path::Path;

use super::options::{Options, Syntax};
use super::tool::{Stop, Tool};
use crate::expect::clang::{Probe, Step, Unit};
use crate::expect::{self, Chunk, Comment, Diagnostic, Failure, Severity, Style, rustc};
use crate::process;
use crate::tool_output::Message;

pub(super) fn style<'a>(
    file: &Path,
    source: &str,
    comment: &'a Comment,
    options: &'a Options,
) -> Style<'a> {
    match options.syntax {
        Syntax::Sylvite => Style::native(file, source, comment),
        Syntax::Clang => Style::clang(file, comment, &options.prefixes, &options.headers()),
        Syntax::Rustc => Style::rustc(comment, &options.prefixes),
    }
}

pub(super) fn check(
    chunk: &Chunk<'_>,
    tool: &Tool<'_>,
    comment: &Comment,
    options: &Options,
) -> Result<Vec<Failure>, Stop> {
    let prefixes = &options.prefixes;
    let mut failures = match options.syntax {
        Syntax::Sylvite => one_to_one(
            expect::annotations(chunk),
            tool.run(chunk)?,
            options,
            |_| true,
        ),
        Syntax::Rustc => {
            let reading = rustc::Reading::of(chunk, comment, prefixes);
            let required = reading.required(prefixes);
            one_to_one(
                reading.in_force(prefixes),
                tool.run(chunk)?,
                options,
                |kind| required.contains(&kind),
            )
        }
        Syntax::Clang => {
            let headers = options.headers();
            let unit = Unit::read(tool.file, chunk, comment, prefixes, &headers);
            // First, so that what the test's own run writes is left as it is.
            let reached = reached(&unit, tool)?;
            let diagnostics = tool
                .run(chunk)?
                .into_iter()
                .filter_map(Message::into_unrendered);
            unit.check(&reached, diagnostics.collect(), options.mode())
        }
    };
    failures.retain(|it| !matches!(it, Failure::Unexpected(diagnostic) if options.ignore.contains(&diagnostic.severity)));
    Ok(failures)
}

fn one_to_one(
    annotations: (Vec<expect::Annotation>, Vec<expect::Malformed>),
    mut messages: Vec<Message>,
    options: &Options,
    is_required: impl Fn(Severity) -> bool,
) -> Vec<Failure> {
    let is_optional = |it: &Message| it.is_nested || !is_required(it.diagnostic.severity);
    // An annotation that fits both is spent on the one that needs it.
    messages.sort_by_key(|it| is_optional(it) || options.ignore.contains(&it.diagnostic.severity));
    let diagnostics: Vec<_> = messages.iter().map(|it| it.diagnostic.clone()).collect();
    let required: HashSet<&Diagnostic> = messages
        .iter()
        .filter(|it| !is_optional(it))
        .map(|it| &it.diagnostic)
        .collect();
    let mut failures = expect::compare(annotations, &diagnostics, options.mode());
    failures.retain(
        |it| !matches!(it, Failure::Unexpected(diagnostic) if !required.contains(diagnostic)),
    );
    failures
}

/// What the tool's preprocessor comes to. If it will not say, every annotation is in force.
fn reached(unit: &Unit<'_>, tool: &Tool<'_>) -> Result<Vec<Step>, Stop> {
    if unit.needs_probe() {
        let folder = process::temporary_folder()
            .map_err(|error| Stop::CannotRun(format!("cannot make a temporary folder: {error}")))?;
        // `-w` hides warnings, and a limit may cut errors short.
        for directive in ["warning", "error"] {
            let probe = Probe::new(unit, directive, folder.path());
            let messages = tool.ask(&probe)?;
            if let Some(reached) =
                probe.answers(messages.iter().map(|it| it.diagnostic.message.as_str()))
            {
                return Ok(reached);
            }
        }
    }
    Ok(unit.every_step())
}
