//! Runs the annotated tests of a suite, and pairs each annotation with the message that meets it.

use std::path::{Path, PathBuf};

use crate::expect::{self, Annotation, Chunk, Comment, Diagnostic, SPLIT_MARKER};
use crate::triage::corpus;
use crate::triage::progress::{Progress, warn};
use crate::triage::tool::{Input, Mode, Observation, Outcome, Pool, Runner, Tool};

pub(super) struct Expectation {
    pub test: String,
    pub annotation: Annotation,
    /// The message that met it, if one did.
    pub message: Option<String>,
    /// The sites that this message may come from.
    pub sites: Vec<usize>,
    /// The line of the test that it points at.
    pub source_line: String,
}

impl Expectation {
    pub(super) fn place(&self) -> String {
        format!("{}:{}", self.test, self.annotation.line)
    }

    fn meet(&mut self, piece: &Piece, observation: &Observation, tool: &Tool) {
        let in_file = |diagnostic: &Diagnostic| Diagnostic {
            line: diagnostic
                .own_line()
                .map(|it| it.saturating_add(piece.first_line - 1))
                .or(diagnostic.line),
            ..diagnostic.clone()
        };
        let mut diagnostics = observation.diagnostics.iter();
        let Some(met) = diagnostics.find(|it| self.annotation.accepts(&in_file(it))) else {
            return;
        };
        self.message = Some(met.message.clone());
        self.sites = tool.sites.raising(met, &piece.input.text);
        let line = met.own_line().and_then(|line| line.checked_sub(1));
        let line = line.and_then(|index| piece.input.text.split(|&byte| byte == b'\n').nth(index));
        let line = String::from_utf8_lossy(line.unwrap_or_default());
        line.split("expected-")
            .next()
            .unwrap_or_default()
            .clone_into(&mut self.source_line);
    }
}

/// A chunk of a test that has annotations.
struct Piece {
    input: Input,
    first_line: usize,
    annotations: Vec<Annotation>,
}

pub(super) fn run(
    tests: &[PathBuf],
    extension: Option<&str>,
    pool: &mut Pool<'_>,
) -> Outcome<Vec<Expectation>> {
    let progress = Progress::new("running the suite", Some(tests.len() as u64));
    let results = pool.map(tests.len(), |runner, index| {
        let path = &tests[index];
        let test = corpus::read(path, extension)
            .ok()
            .filter(|_| corpus::may_have(path, extension));
        let expectations = test.map(|test| run_test(path, &test, runner));
        progress.advance(1);
        expectations.unwrap_or(Ok(Vec::new()))
    });
    let all = results.into_iter().collect::<Outcome<Vec<_>>>()?;
    let all: Vec<Expectation> = all.into_iter().flatten().collect();
    if all.is_empty() {
        warn(format_args!(
            "warning: no test of the suite has an `expected-error` annotation"
        ));
    } else if all.iter().all(|it| it.message.is_none()) {
        warn(format_args!(
            "warning: the tool meets none of the suite's annotations; it must print its errors, so \
             leave out a flag such as --verify-diagnostics"
        ));
    }
    Ok(all)
}

fn run_test(path: &Path, test: &Input, runner: &mut Runner<'_>) -> Outcome<Vec<Expectation>> {
    let text = corpus::decode(&test.text);
    let own_marker = format!("{} -----", Comment::of(path, &text).opener);
    let marker = if text.contains(SPLIT_MARKER) {
        SPLIT_MARKER
    } else {
        &own_marker
    };
    let piece = |chunk: &Chunk<'_>| Piece {
        input: test.with_text(chunk.text.into()),
        first_line: chunk.first_line,
        annotations: expect::annotations(chunk).0,
    };
    let chunks = expect::split(&text, marker);
    let mut pieces: Vec<Piece> = chunks.iter().map(piece).collect();
    pieces.retain(|piece| !piece.annotations.is_empty());
    let unmet = |annotation: &Annotation| Expectation {
        test: path.display().to_string(),
        annotation: annotation.clone(),
        message: None,
        sites: Vec::new(),
        source_line: String::new(),
    };
    let of_piece = |piece: &Piece| Vec::from_iter(piece.annotations.iter().map(unmet));
    let mut all: Vec<Vec<Expectation>> = pieces.iter().map(of_piece).collect();
    let tool = runner.tool;
    let meet = |expectations: &mut [Expectation], piece: &Piece, observation: &Observation| {
        for expectation in expectations.iter_mut().filter(|it| it.message.is_none()) {
            expectation.meet(piece, observation, tool);
        }
    };
    let mut flag_sets = flags_of_run_lines(&text, path, &tool.words[0], runner.folder.path());
    if tool.mode == Mode::InProcess {
        flag_sets.clear();
    } else if chunks.len() == 1 {
        flag_sets.insert(0, Vec::new());
    }
    if flag_sets.first().is_none_or(|flags| !flags.is_empty()) {
        let inputs = Vec::from_iter(pieces.iter().map(|piece| piece.input.clone()));
        let observations = runner.screen(&inputs, false)?;
        for ((expectations, piece), observation) in all.iter_mut().zip(&pieces).zip(&observations) {
            meet(expectations, piece, observation);
        }
    }
    for flags in &flag_sets {
        for (expectations, piece) in all.iter_mut().zip(&pieces) {
            if expectations.iter().all(|it| it.message.is_some()) {
                continue;
            }
            let observation = match chunks.len() {
                1 => runner.observe_file(path, flags)?,
                _ => runner.spawn(&piece.input, |command| command.args(flags))?,
            };
            meet(expectations, piece, &observation);
        }
    }
    if chunks.len() > 1 && tool.mode != Mode::InProcess {
        // A line of dashes may be only decoration, in a test that is meant to be run whole.
        let is_unmet = all.iter().flatten().any(|it| it.message.is_none());
        if is_unmet && !text.contains("split-input-file") {
            let observation = runner.observe_file(path, &[])?;
            let whole = piece(&Chunk::whole(&text));
            all.iter_mut().for_each(|it| meet(it, &whole, &observation));
        }
    }
    Ok(all.into_iter().flatten().collect())
}

/// The flags, such as passes, that each RUN line gives to the program `tool` or another version of it.
fn flags_of_run_lines(test: &str, path: &Path, tool: &str, scratch: &Path) -> Vec<Vec<String>> {
    let name = |word: &'_ str| {
        let file = word
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .trim_start_matches('%');
        file.trim_end_matches(|it: char| it.is_ascii_digit() || "-.".contains(it))
            .to_owned()
    };
    let parts = test
        .lines()
        .filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
    let script: String = parts
        .map(|it| {
            it.strip_suffix('\\')
                .map_or(format!("{it}\n"), |it| format!("{it} "))
        })
        .collect();
    let mut sets = Vec::new();
    for words in script.lines().filter_map(shlex::split) {
        let Some(start) = words.iter().position(|word| name(word) == name(tool)) else {
            continue;
        };
        let ends =
            |word: &&String| word.starts_with(['|', '&', ';', '<', '>']) || word.starts_with("2>");
        let arguments = words[start + 1..].iter().take_while(|word| !ends(word));
        // We name the input, split it and check its annotations ourselves.
        let is_ours = |word: &str| {
            let flag = word
                .strip_prefix('-')
                .map(|it| it.trim_start_matches('-').split('=').next());
            word == "%s"
                || matches!(
                    flag,
                    Some(Some("verify" | "verify-diagnostics" | "split-input-file"))
                )
        };
        let folder = path
            .parent()
            .filter(|it| !it.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let expanded = |word: &String| {
            let word = word.replace("%t", &scratch.join("t").to_string_lossy());
            word.replace("%p", "%S")
                .replace("%S", &folder.to_string_lossy())
        };
        let flags: Vec<String> = arguments
            .filter(|word| !is_ours(word))
            .map(expanded)
            .collect();
        if !flags.is_empty() && !sets.contains(&flags) {
            sets.push(flags);
        }
    }
    sets
}

#[cfg(test)]
mod tests {
    #[test]
    fn run_lines_lend_only_their_flags() {
        let test = "// RUN: not toy-opt %s -split-input-file -verify-diagnostics \\\n// RUN:  --lower='a b' -o %t 2>&1 | FileCheck -v %s\n\
                    // RUN: other --flag %s\n// RUN: toy-opt %s --verify-diagnostics\n";
        let sets =
            super::flags_of_run_lines(test, "a.mlir".as_ref(), "/bin/toy-opt-22", "/tmp".as_ref());
        assert_eq!(sets, [["--lower=a b", "-o", "/tmp/t"]]);
    }
}
