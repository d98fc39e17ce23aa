//! `--update-tests` for FileCheck: blesses each check file for all the runs that read it.
//!
//! The test is repeated with each call of FileCheck replaced by one of ours that records its input
//! and succeeds. Only if all else then succeeds is anything written, and unless the test passes
//! after that, every file is put back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::config::Format;
use super::execute::Execution;
use super::report::shortened;
use super::shell::{Transcript, quote_all};
use super::substitute::{RunLine, real_path};
use super::update::{Origin, Updater};
use crate::check::Recorded;
use crate::files::{self, cannot};
use crate::process::Ending;

/// New lines can move the line numbers in a tool's output, and so call for another round.
const MOST_ROUNDS: usize = 3;

pub(super) enum Blessing {
    /// The diff, with any notes, and the run that passed.
    Done(String, Transcript),
    /// Nothing has changed, for this reason. It is empty if FileCheck has no fault to find.
    Refused(String),
    /// Another command fails, as this run shows.
    Blocked(Transcript),
}

/// Whether a command's first word names FileCheck, as `FileCheck-22` and `bin/filecheck` do.
pub(super) fn is_file_check(program: &str) -> bool {
    let name = program
        .trim_matches(['\'', '"'])
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let name = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '-');
    ["FileCheck", "filecheck", "sylvite-filecheck"].contains(&name)
}

/// `command` with `recorder` in the place of each FileCheck that is meant to succeed.
fn with_recorder(command: &str, recorder: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:[^\s|;&()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|[|;&(]"#)
            .expect("the pattern is valid")
    });
    let mut is_program = true;
    let replaced = TOKEN.replace_all(command, |found: &regex::Captures<'_>| {
        let word = &found[0];
        let is_call = is_program && is_file_check(word);
        let is_lead = is_program
            && (["env", "{", "do", "then"].contains(&word) || word.contains('=') && !is_call);
        is_program = is_lead || ["|", ";", "&", "("].contains(&word);
        if is_call { recorder } else { word }.to_owned()
    });
    replaced.into_owned()
}

pub(super) fn bless(execution: &Execution<'_>, updater: &Updater<'_>) -> Result<Blessing, String> {
    let mut blesser = Blesser {
        execution,
        updater,
        originals: BTreeMap::new(),
        notes: String::new(),
    };
    let blessing = blesser.run();
    if !matches!(blessing, Ok(Blessing::Done(..))) {
        for (path, original) in &blesser.originals {
            files::replace(path, original).map_err(cannot("restore", path))?;
        }
    }
    blessing
}

/// Says why nothing is written after `run`, which [`Blessing::Blocked`] gave.
pub(super) fn blocked(execution: &Execution<'_>, run: &Transcript) -> String {
    let place = run
        .line
        .map(|line| format!(" on line {line}"))
        .unwrap_or_default();
    let cause = if run.has_crashed {
        "a command crashed".to_owned()
    } else {
        format!("a command{place} fails too")
    };
    refusal(&execution.test.source(), &cause)
}

fn refusal(path: &Path, reason: &str) -> String {
    format!(
        "{}: note: left as it is: {reason}\n",
        shortened(path).display()
    )
}

struct Blesser<'a> {
    execution: &'a Execution<'a>,
    updater: &'a Updater<'a>,
    /// Each file that has been written, as it was.
    originals: BTreeMap<PathBuf, Vec<u8>>,
    notes: String,
}

impl Blesser<'_> {
    fn run(&mut self) -> Result<Blessing, String> {
        for _ in 0..MOST_ROUNDS {
            let records = tempfile::tempdir_in(&self.execution.context.scratch);
            let records = records.map_err(cannot("write to", &self.execution.context.scratch))?;
            let Some(recording) = self.record(records.path())? else {
                return Ok(Blessing::Refused(String::new()));
            };
            let is_first = self.originals.is_empty();
            if recording.ending != Ending::SUCCESS || recording.has_crashed {
                if is_first {
                    return Ok(Blessing::Blocked(recording));
                }
                break;
            }
            let mut has_changed = false;
            for recorded in
                Recorded::read_all(records.path()).map_err(cannot("read", records.path()))?
            {
                match self.bless_file(&recorded)? {
                    Ok(is_new) => has_changed |= is_new,
                    Err(reason) => return Ok(Blessing::Refused(refusal(&recorded.path, &reason))),
                }
            }
            if !has_changed {
                if is_first {
                    return Ok(Blessing::Refused(String::new()));
                }
                break;
            }
            let transcript = self.attempt(&self.commands()?)?;
            if transcript.ending == Ending::SUCCESS && !transcript.has_crashed {
                return Ok(Blessing::Done(self.diff()? + &self.notes, transcript));
            }
        }
        let cause = "the test would still fail with new directives, as when its output differs from run to run";
        Ok(Blessing::Refused(refusal(
            &self.execution.test.source(),
            cause,
        )))
    }

    fn commands(&self) -> Result<Vec<RunLine>, String> {
        self.execution.commands().map_err(|mistake| mistake.problem)
    }

    fn attempt(&self, lines: &[RunLine]) -> Result<Transcript, String> {
        (self.execution.restart_clock)();
        self.execution
            .attempt(lines)
            .map_err(|mistake| mistake.problem)
    }

    /// Gives `None` if the test calls no FileCheck.
    fn record(&self, records: &Path) -> Result<Option<Transcript>, String> {
        let program = self
            .execution
            .context
            .toolbox
            .folder()
            .join("sylvite-filecheck");
        let recorder = quote_all(&[
            program.display().to_string(),
            format!("--record={}", records.display()),
        ]);
        let lines = self.commands()?;
        // Only the internal shell sees a tool crash in a pipeline whose result ignores it.
        let is_external = self.execution.test.config.format == Format::External;
        let guard = if is_external { "set -o pipefail; " } else { "" };
        let record = |run: &RunLine| match with_recorder(&run.command, &recorder) {
            command if command == run.command => run.clone(),
            command => RunLine {
                line: run.line,
                command: format!("{guard}{command}"),
            },
        };
        let recording: Vec<_> = lines.iter().map(record).collect();
        (recording != lines)
            .then(|| self.attempt(&recording))
            .transpose()
    }

    /// Says whether the file has changed, or else why it cannot.
    fn bless_file(&mut self, recorded: &Recorded) -> Result<Result<bool, String>, String> {
        let path = &recorded.path;
        let text = fs::read(path).map_err(cannot("read", path))?;
        let blessed = match recorded.bless(&text) {
            Ok(blessed) if blessed.text == text => return Ok(Ok(false)),
            Ok(blessed) => blessed,
            Err(refusal) => return Ok(Err(refusal.to_string())),
        };
        let is_own = *path == real_path(&self.execution.test.file);
        let Some(origin) = is_own
            .then(|| Origin::File(path.clone()))
            .or_else(|| self.updater.origin(path))
        else {
            return Ok(Err("it is not one of the suite's own files".to_owned()));
        };
        let kept = origin.file();
        if !self.originals.contains_key(kept) {
            self.originals.insert(
                kept.to_owned(),
                fs::read(kept).map_err(cannot("read", kept))?,
            );
        }
        let name = shortened(kept);
        self.notes.extend(
            blessed
                .notes
                .iter()
                .map(|note| format!("{}: note: {note}\n", name.display())),
        );
        Ok(Ok(!origin.replace(&blessed.text)?.is_empty()))
    }

    fn diff(&self) -> Result<String, String> {
        let diff = |(path, original): (&PathBuf, &Vec<u8>)| {
            let text = fs::read(path).map_err(cannot("read", path))?;
            Ok(files::diff(
                &path.to_string_lossy(),
                &String::from_utf8_lossy(original),
                &String::from_utf8_lossy(&text),
            ))
        };
        self.originals.iter().map(diff).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::with_recorder;

    #[test]
    fn only_calls_that_must_succeed_are_recorded() {
        for (command, recording) in [
            ("tool 2>&1|FileCheck a", "tool 2>&1|R a"),
            (
                r"tool | env A=1 /my\ llvm/FileCheck-22 a && '/b c/filecheck' d",
                "tool | env A=1 R a && R d",
            ),
            (
                "tool | not FileCheck a; echo FileCheck '| FileCheck'",
                "tool | not FileCheck a; echo FileCheck '| FileCheck'",
            ),
        ] {
            assert_eq!(with_recorder(command, "R"), recording);
        }
    }
}
