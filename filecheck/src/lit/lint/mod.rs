//! Finds the directives and annotations of a test that none of its commands consumes.
//!
//! `directives` and `annotations` tell from the test's text, and `transcript` adds what only its
//! run shows. A `baseline` accepts known warnings, and `suite` is `--lint`, which runs no test.

mod annotations;
mod baseline;
mod directives;
mod suite;
mod transcript;

use super::discovery::Test;
use super::shell::parse;
use super::shell::unwrapped;
use super::substitute::RunLine;
use crate::warning::Warning;
pub(super) use baseline::Baseline;
pub(super) use suite::run;
pub(super) use transcript::warnings as warnings_of_run;

/// `lines` are the test's commands. Where they are too opaque to tell, it says nothing.
pub(super) fn warnings(
    test: &Test,
    source: &[u8],
    lines: &[RunLine],
    has_failed: bool,
) -> Vec<Warning> {
    let mut warnings = directives::warnings(test, source, lines);
    warnings.extend(annotations::warnings(
        &String::from_utf8_lossy(source),
        lines,
        has_failed,
    ));
    warnings
}

/// Sorts by place, and keeps one of those that say the same.
pub(super) fn sort(warnings: &mut Vec<Warning>) {
    warnings.sort_by(|left, right| {
        (left.line, left.column, &left.message).cmp(&(right.line, right.column, &right.message))
    });
    warnings.dedup_by(|left, right| left.line == right.line && left.message == right.message);
}

/// The program and the arguments of each command of a line, unless it has syntax that only bash reads.
fn commands(line: &RunLine) -> Option<impl Iterator<Item = Vec<String>>> {
    let stages = parse::parse(&line.command)
        .ok()?
        .into_iter()
        .flat_map(|pipeline| pipeline.stages);
    let commands =
        stages.map(|stage| unwrapped(stage.words.into_iter().map(|word| word.text).collect()));
    Some(commands.filter(|words| !words.is_empty()))
}

/// The last part of a program's path.
fn name_of(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Whether a command runs a script, which may do anything with the file that it is given.
fn is_script(words: &[String]) -> bool {
    let name = name_of(&words[0])
        .trim_start_matches(['%', '{'])
        .trim_end_matches(|last: char| !last.is_alphabetic());
    let is_script_file = |word: &String| {
        [".py", ".sh", ".pl", ".rb"]
            .iter()
            .any(|extension| word.ends_with(extension))
    };
    ["python", "sh", "bash", "perl", "ruby"].contains(&name)
        || words.iter().take(2).any(is_script_file)
}
