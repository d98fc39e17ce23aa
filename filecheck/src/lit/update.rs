//! `--update-tests`: corrects a test from the command at which it failed.

use std::fs;
use std::path::{Path, PathBuf};

use super::bless::{self, Blessing};
use super::config::Format;
use super::custom;
use super::execute::Execution;
use super::script::Mistake;
use super::self_verifying;
use super::shell::{FailedCommand, Failure, Transcript, parse, quote_all, unwrapped};
use super::substitute::{RunLine, real_path};
use super::tools::split_file::Split;
use crate::files::{self, cannot};
use crate::process::Ending;

/// How many commands of one test are corrected, one after another.
const MOST_UPDATES: usize = 20;

pub(super) struct Updater<'a> {
    execution: &'a Execution<'a>,
    lines: &'a [RunLine],
    /// The commands that the suite's own updaters have taken on.
    claimed: Vec<Vec<String>>,
    /// The commands that `sylvite-verify` has stood in for.
    imitated: Vec<Vec<String>>,
    /// The test before the first of those.
    original: Option<Vec<u8>>,
}

/// Where the suite keeps a file that a test reads.
pub(super) enum Origin {
    File(PathBuf),
    /// The part of this name, in a file that `split-file` unpacks.
    Part(Split, String),
}

impl<'a> Updater<'a> {
    pub(super) fn new(execution: &'a Execution<'a>, lines: &'a [RunLine]) -> Self {
        Updater {
            execution,
            lines,
            claimed: Vec::new(),
            imitated: Vec::new(),
            original: None,
        }
    }

    /// Corrects the test and runs it again until it passes, or nothing more can be done. `transcript`
    /// is that of its latest run, and `report` gets the changes. Says whether there were any.
    pub(super) fn run(
        mut self,
        transcript: &mut Transcript,
        report: &mut String,
    ) -> Result<bool, Mistake> {
        let execution = self.execution;
        let mut has_changed = false;
        for _ in 0..MOST_UPDATES {
            if transcript.ending == Ending::SUCCESS || !self.can_trust(transcript) {
                break;
            }
            let mut change = self.apply(transcript).map_err(Mistake::at(0))?;
            if change.is_empty() && self.may_blame_file_check(transcript) {
                match bless::bless(execution, &self).map_err(Mistake::at(0))? {
                    Blessing::Done(diff, passed) => {
                        *report += &diff;
                        *transcript = passed;
                        return Ok(true);
                    }
                    Blessing::Refused(reason) => *report += &reason,
                    Blessing::Blocked(run) => {
                        if self.can_trust(&run) {
                            change = self.apply(&run).map_err(Mistake::at(0))?;
                        }
                        if change.is_empty() {
                            *report += &bless::blocked(execution, &run);
                        }
                    }
                }
            }
            if change.is_empty() {
                break;
            }
            *report += &change;
            *transcript = execution.attempt(self.lines)?;
            has_changed = true;
        }
        // Only the tool itself can tell whether it reads the annotations as we do.
        let has_failed = has_changed && transcript.ending != Ending::SUCCESS;
        if let Some(original) = self.original.filter(|_| has_failed) {
            let path = &execution.test.file;
            files::replace(path, &original)
                .map_err(cannot("write", path))
                .map_err(Mistake::at(0))?;
            *report += &format!(
                "{}: note: put back as it was: it still fails with these annotations\n",
                path.display()
            );
            *transcript = execution.attempt(self.lines)?;
            return Ok(false);
        }
        Ok(has_changed)
    }

    /// A crash or a timeout says nothing about what the right output is.
    fn can_trust(&self, transcript: &Transcript) -> bool {
        !transcript.has_crashed && !self.execution.groups.is_ended()
    }

    fn may_blame_file_check(&self, transcript: &Transcript) -> bool {
        match &transcript.failure {
            Some(Failure { arguments, .. }) => {
                let is_ours = !self.claimed.contains(arguments);
                is_ours
                    && unwrapped(arguments.clone())
                        .first()
                        .is_some_and(|program| bless::is_file_check(program))
            }
            // The external shell does not tell which command failed.
            None => self.execution.test.config.format == Format::External,
        }
    }

    /// Changes what the failed command found wrong, and says what changed. Empty if nothing did.
    fn apply(&mut self, transcript: &Transcript) -> Result<String, String> {
        let command = transcript
            .failed_command
            .as_ref()
            .filter(|_| transcript.ending == Ending::Exit(1));
        if let Some(diff) =
            command.filter(|it| it.arguments.first().is_some_and(|name| name == "diff"))
        {
            let change = self.replace_expected_file(diff)?;
            if !change.is_empty() {
                return Ok(change);
            }
        }
        // The suite knows best how its tests were written.
        if let Some(failure) = &transcript.failure
            && self.execution.test.config.has_updaters
        {
            if self.claimed.contains(&failure.arguments) {
                return Ok(String::new());
            }
            let ask = || custom::update(failure, self.lines, self.execution);
            let (said, diff) = change(&self.execution.test.file, ask)?;
            if !said.is_empty() {
                self.claimed.push(failure.arguments.clone());
                return Ok(format!("{}\n{diff}", said.trim_end()));
            }
        }
        command.map_or(Ok(String::new()), |command| self.correct(command))
    }

    /// Calls the tool that failed again, in its own mode for rewriting a test, or else `sylvite-verify`.
    fn correct(&mut self, command: &FailedCommand) -> Result<String, String> {
        let Some((program, arguments)) = command.arguments.split_first() else {
            return Ok(String::new());
        };
        let tool = self.execution.context.toolbox.named(Path::new(program));
        let words = match tool.map(|tool| tool.update?(arguments)) {
            Some(arguments) => arguments.map(|it| [&command.arguments[..1], &it].concat()),
            None => self.imitation_of(command)?,
        };
        let Some(words) = words else {
            return Ok(String::new());
        };
        let line = RunLine {
            line: 0,
            command: quote_all(&words),
        };
        let shell = self
            .execution
            .shell(&command.folder, command.environment.clone());
        let run = || shell.run(&[line]).map_err(|mistake| mistake.problem);
        Ok(change(&self.execution.test.file, run)?.1)
    }

    /// Each command gets one turn, since two that disagree would undo each other's annotations.
    fn imitation_of(&mut self, command: &FailedCommand) -> Result<Option<Vec<String>>, String> {
        let file = &self.execution.test.file;
        let is_test = |word: &str| real_path(&command.folder.join(word)) == real_path(file);
        let words = self_verifying::blessing(&command.arguments, is_test)
            .filter(|_| !self.imitated.contains(&command.arguments));
        if words.is_some() {
            self.imitated.push(command.arguments.clone());
            let text = fs::read(file).map_err(cannot("read", file))?;
            self.original.get_or_insert(text);
        }
        Ok(words)
    }

    /// If `diff` compared a file of the suite with one that the test wrote, makes them equal.
    fn replace_expected_file(&self, diff: &FailedCommand) -> Result<String, String> {
        let paths = diff.arguments[1..]
            .iter()
            .map(|it| real_path(&diff.folder.join(it)));
        let compared: Vec<_> = paths.filter(|path| path.is_file()).collect();
        let [left, right] = &compared[..] else {
            return Ok(String::new());
        };
        let (origin, actual) = match (self.origin(left), self.origin(right)) {
            (Some(origin), None) => (origin, right),
            (None, Some(origin)) => (origin, left),
            // A tool may write beside the test.
            (Some(origin), Some(_)) if is_called_expected(left) && !is_called_expected(right) => {
                (origin, right)
            }
            (Some(_), Some(origin)) if is_called_expected(right) && !is_called_expected(left) => {
                (origin, left)
            }
            _ => return Ok(String::new()),
        };
        if *actual == real_path(&self.execution.test.file) {
            return Ok(String::new());
        }
        origin.replace(&fs::read(actual).map_err(cannot("read", actual))?)
    }

    /// `None` for a file that the test has written, and for the test's own file. `path` is real.
    pub(super) fn origin(&self, path: &Path) -> Option<Origin> {
        let test = self.execution.test;
        let output_folder = real_path(test.temporary_base().parent()?);
        let is_kept = |path: &Path| {
            path.starts_with(&test.suite.source_root) && !path.starts_with(&output_folder)
        };
        let pipelines = self
            .lines
            .iter()
            .filter_map(|line| parse::parse(&line.command).ok());
        let part = pipelines
            .flatten()
            .flat_map(|it| it.stages)
            .find_map(|stage| {
                let words = unwrapped(stage.words.into_iter().map(|word| word.text).collect());
                let (program, arguments) = words.split_first()?;
                let mut split = Split::parse(arguments)
                    .filter(|_| Path::new(program).ends_with("split-file"))?;
                split.input = real_path(&test.exec_folder().join(&split.input));
                split.output = real_path(&test.exec_folder().join(&split.output));
                let name = split.part_at(path).filter(|_| is_kept(&split.input))?;
                Some(Origin::Part(split, name))
            });
        let is_fixture = is_kept(path) && path != real_path(&test.file);
        part.or_else(|| is_fixture.then(|| Origin::File(path.to_owned())))
    }
}

impl Origin {
    /// The file that holds it.
    pub(super) fn file(&self) -> &Path {
        match self {
            Origin::File(path) => path,
            Origin::Part(split, _) => &split.input,
        }
    }

    /// Makes the file hold `contents` from now on, and gives the change as a diff.
    pub(super) fn replace(&self, contents: &[u8]) -> Result<String, String> {
        let (path, contents) = match self {
            Origin::File(path) => (path, contents.to_vec()),
            Origin::Part(split, name) => match split.with_part(name, contents) {
                Some(whole) => (&split.input, whole),
                None => return Ok(String::new()),
            },
        };
        let write = || files::replace(path, &contents).map_err(cannot("write", path));
        Ok(change(path, write)?.1)
    }
}

fn is_called_expected(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "expected")
}

/// Gives the result of `action`, and what it did to the file at `path` as a diff.
fn change<T>(
    path: &Path,
    action: impl FnOnce() -> Result<T, String>,
) -> Result<(T, String), String> {
    let read = || fs::read(path).map_err(cannot("read", path));
    let before = read()?;
    let result = action()?;
    let diff = files::diff(
        &path.to_string_lossy(),
        &String::from_utf8_lossy(&before),
        &String::from_utf8_lossy(&read()?),
    );
    Ok((result, diff))
}
