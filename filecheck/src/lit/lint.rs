//! Finds the FileCheck directives and annotations of a test that none of its commands consumes.

use std::path::Path;

use super::discovery::Test;
use super::outcome::Warning;
use super::shell::parse::{self, Stage};
use super::shell::unwrapped;
use super::substitute::{RunLine, real_path};
use crate::check::{Invocation, dead_directives};
use crate::expect::{self, Chunk};

/// `lines` are the test's commands. Where they are too opaque to tell, it says nothing.
pub(super) fn warnings(
    test: &Test,
    source: &str,
    lines: &[RunLine],
    has_failed: bool,
) -> Vec<Warning> {
    let mut warnings = annotation_warnings(source, lines, has_failed);
    if let Some(runs) = file_check_runs(test, lines) {
        warnings.extend(
            dead_directives(source.as_bytes(), &runs)
                .into_iter()
                .map(|dead| Warning {
                    line: dead.line,
                    column: dead.column,
                    message: format!("{}; {}", dead.message, dead.help)
                        .trim_end_matches([';', ' '])
                        .to_owned(),
                }),
        );
    }
    warnings.sort();
    warnings
}

/// Every FileCheck command that reads the test file, or `None` if there may be others.
fn file_check_runs(test: &Test, lines: &[RunLine]) -> Option<Vec<Invocation>> {
    let (source, mut runs) = (test.source(), Vec::new());
    for line in lines
        .iter()
        .filter(|line| mentions_file_check(&line.command))
    {
        for Stage { words, .. } in parse::parse(&line.command)
            .ok()?
            .into_iter()
            .flat_map(|it| it.stages)
        {
            let words = unwrapped(words.into_iter().map(|word| word.text).collect());
            let Some((program, arguments)) = words.split_first() else {
                continue;
            };
            if mentions_file_check(&Path::new(program).file_name()?.to_string_lossy()) {
                let run = Invocation::parse(arguments)?;
                let file = test.exec_folder().join(&run.check_file);
                if file == source || real_path(&file) == real_path(&source) {
                    runs.push(run);
                } else if !file.starts_with(&test.suite.source_root)
                    || file.starts_with(test.temporary_base().parent()?)
                {
                    // A file that the test wrote, which may hold a copy of its directives.
                    return None;
                }
            } else if arguments.iter().any(|word| calls_file_check(word)) {
                return None;
            }
        }
    }
    Some(runs)
}

fn mentions_file_check(text: &str) -> bool {
    text.to_ascii_lowercase().contains("filecheck")
}

/// Whether an argument, such as the script of `sh -c`, names FileCheck as a program.
fn calls_file_check(argument: &str) -> bool {
    argument.split([' ', '|', '=']).any(|word| {
        word.rsplit('/')
            .next()
            .is_some_and(|name| mentions_file_check(name) && !name.contains('.'))
    })
}

fn annotation_warnings(source: &str, lines: &[RunLine], has_failed: bool) -> Vec<Warning> {
    let words = || {
        lines
            .iter()
            .flat_map(|line| line.command.split([' ', '=', '\'', '"']))
    };
    let reads_our_syntax =
        words().any(|it| it.ends_with("-verify-diagnostics") || it.ends_with("sylvite-verify"));
    // clang's `-verify` has a syntax of its own, and complains of mistakes itself. In a failed
    // test, a checker that is strict has named them already.
    if words().any(|word| matches!(word, "-verify" | "--verify"))
        || (reads_our_syntax && has_failed)
    {
        return Vec::new();
    }
    let is_split = words().any(|word| word.ends_with("-split-input-file"));
    let chunks = if is_split {
        expect::split(source, expect::SPLIT_MARKER)
    } else {
        vec![Chunk::whole(source)]
    };
    let (annotations, malformed): (Vec<_>, Vec<_>) = chunks.iter().map(expect::annotations).unzip();
    if reads_our_syntax {
        let warn = |it: expect::Malformed| Warning {
            line: it.line,
            column: it.column,
            message: format!("malformed annotation: {}", it.problem),
        };
        return malformed.into_iter().flatten().map(warn).collect();
    }
    let warn = |first: &expect::Annotation| Warning {
        line: first.line,
        column: first.columns.start + 1,
        message: "no RUN line checks the annotations of this file; \
                  add `--verify-diagnostics`, or run the tool under `sylvite-verify`"
            .to_owned(),
    };
    annotations.iter().flatten().take(1).map(warn).collect()
}
