//! Finds `expected-error` annotations that no command checks, or that its checker would pass over.

use std::sync::LazyLock;

use regex::Regex;

use super::{commands, is_script, name_of};
use crate::expect::{self, Chunk};
use crate::lit::substitute::RunLine;
use crate::warning::{Rule, Warning};

/// What MLIR's tools take for an annotation. They complain themselves if it is not met.
static READ_BY_MLIR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(?:error|note|remark|warning)(?:-re)? *(?:@(?:[+-][0-9]+|above|below|unknown))? *\{\{.*\}\}\r?$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What checks the annotations. Where there are several, the last in this order counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Checker {
    Mlir,
    /// One of ours, which refuses whatever is malformed.
    Strict,
    /// One with a syntax of its own, such as clang's, or a command that cannot be seen into.
    Other,
}

fn checker(words: &[String]) -> Option<Checker> {
    let program = name_of(&words[0]);
    let flags = || {
        words[1..]
            .iter()
            .filter(|word| word.starts_with('-'))
            .map(|word| word.trim_start_matches('-'))
    };
    let is_flag = |flag: &str, name: &str| flag.split('=').next() == Some(name);
    let mentions = |word: &String| {
        word.contains(' ') && word.contains("verify")
            || word.starts_with('%') && word.contains("verify")
    };
    if program == "sylvite-verify" {
        Some(if flags().any(|flag| is_flag(flag, "syntax")) {
            Checker::Other
        } else {
            Checker::Strict
        })
    } else if flags().any(|flag| is_flag(flag, "verify-diagnostics")) {
        Some(if program.starts_with("sylvite") {
            Checker::Strict
        } else {
            Checker::Mlir
        })
    } else {
        let has_flag = flags().any(|flag| {
            flag.split([',', '='])
                .any(|part| part.trim_start_matches('-') == "verify")
                || flag.starts_with("verify-")
        });
        (has_flag || words.iter().any(mentions) || is_script(words)).then_some(Checker::Other)
    }
}

pub(super) fn warnings(source: &str, lines: &[RunLine], has_failed: bool) -> Vec<Warning> {
    let of_line = |line: &RunLine| {
        commands(line).map_or(Some(Checker::Other), |all| {
            all.filter_map(|words| checker(&words)).max()
        })
    };
    let checker = lines.iter().filter_map(of_line).max();
    // In a failed test, the checker has had its say.
    if lines.is_empty() || checker == Some(Checker::Other) || checker.is_some() && has_failed {
        return Vec::new();
    }
    let is_split = lines
        .iter()
        .any(|line| line.command.contains("-split-input-file"));
    let chunks = if is_split {
        expect::split(source, expect::SPLIT_MARKER)
    } else {
        vec![Chunk::whole(source)]
    };
    let (annotations, malformed): (Vec<_>, Vec<_>) = chunks.iter().map(expect::annotations).unzip();
    let Some(checker) = checker else {
        let message = "no RUN line checks the annotations of this file; \
                       add `--verify-diagnostics` or clang's `-verify`, or run the tool under `sylvite-verify`";
        let first = annotations.iter().flatten().next();
        return Vec::from_iter(first.map(|it| {
            Warning::new(
                Rule::UncheckedAnnotations,
                it.line,
                it.columns.start + 1,
                message,
            )
        }));
    };
    let texts: Vec<&str> = source.split('\n').collect();
    let is_read = |line: usize| checker == Checker::Mlir && READ_BY_MLIR.is_match(texts[line - 1]);
    let unread = malformed
        .into_iter()
        .flatten()
        .filter(|it| !is_read(it.line));
    unread
        .map(|it| {
            Warning::new(
                Rule::MalformedAnnotation,
                it.line,
                it.column,
                format!("malformed annotation: {}", it.problem),
            )
        })
        .collect()
}
