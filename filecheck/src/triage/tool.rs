//! Runs the tool under test on inputs, as a new process each time or in a worker that stays.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::finding::{Finding, Kind};
use super::sites::Sites;
use super::stacks::{self, Stacks};
use super::state::SavedInput;
use super::worker::Worker;
use crate::expect::Diagnostic;
use crate::files::cannot;
use crate::process::{self, Ending};
use crate::tool_output;

/// How much of each output stream is read.
const OUTPUT_LIMIT: usize = 8 << 20;
/// How many diagnostics of one run are judged.
pub(super) const DIAGNOSTIC_LIMIT: usize = 200;
/// The words that stand for the input file: ours, and AFL's.
const FILE_MARKS: [&str; 2] = ["{}", "@@"];

/// How many inputs a worker, or a tool that splits its input, gets at once.
const WORKER_BATCH: usize = 128;
const SPLIT_BATCH: usize = 512;
/// How many batches each thread gets between two reports of work in progress.
const BATCHES_PER_STEP: usize = 16;

/// Why work ends early.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stop {
    Interrupted,
    OutOfTime,
    /// With a message for the user.
    Error(String),
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Stop::Error(message)
    }
}

pub(super) type Outcome<T> = Result<T, Stop>;

/// Says whether the work was done in time. Running out of it is no error.
pub(super) fn in_time(outcome: Outcome<()>) -> Outcome<bool> {
    match outcome {
        Err(Stop::OutOfTime) => Ok(false),
        other => other.map(|()| true),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "SavedInput", into = "SavedInput")]
pub(super) struct Input {
    pub text: Vec<u8>,
    /// Without the dot. Many tools choose a language by it.
    pub extension: String,
}

impl Input {
    pub(super) fn with_text(&self, text: Vec<u8>) -> Self {
        Self {
            text,
            extension: self.extension.clone(),
        }
    }

    pub(super) fn file_name(&self, stem: &str) -> String {
        if self.extension.is_empty() {
            stem.to_owned()
        } else {
            format!("{stem}.{}", self.extension)
        }
    }
}

/// What one run of the tool did.
#[derive(Clone, Debug)]
pub(super) struct Observation {
    pub ending: Ending,
    pub diagnostics: Vec<Diagnostic>,
    /// Its error output, with the input's temporary folder left out of paths.
    pub output: String,
    pub is_truncated: bool,
    /// The index of a diagnostic that its own suggested fix does not remove.
    pub unfixed: Option<usize>,
    /// How long its process took, if it had one of its own.
    pub time: Duration,
}

impl Observation {
    pub(super) fn ended(ending: Ending) -> Self {
        Self {
            ending,
            diagnostics: Vec::new(),
            output: String::new(),
            is_truncated: false,
            unfixed: None,
            time: Duration::ZERO,
        }
    }
}

/// How the tool is given its inputs.
#[derive(PartialEq)]
pub(super) enum Mode {
    Process,
    InProcess,
    /// Many in one file, which this flag makes it split.
    Batch(String),
    /// It runs in a folder that holds only the input, under this name.
    Script(OsString),
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// For one run.
    pub timeout: Duration,
    /// For all of them. A run that it cuts short shows nothing.
    pub deadline: Option<Instant>,
    /// Address space, in bytes.
    pub memory: Option<u64>,
}

impl Limits {
    /// How long the next run may take.
    fn time(&self) -> Outcome<Duration> {
        check_interruption()?;
        let left = self
            .deadline
            .map(|it| it.saturating_duration_since(Instant::now()));
        match left {
            Some(Duration::ZERO) => Err(Stop::OutOfTime),
            left => Ok(left.map_or(self.timeout, |left| left.min(self.timeout))),
        }
    }

    /// A run that had `time`, unless we ended it ourselves.
    fn judge(&self, observation: Observation, time: Duration) -> Outcome<Observation> {
        check_interruption()?;
        if observation.ending == Ending::Timeout && time < self.timeout {
            return Err(Stop::OutOfTime);
        }
        Ok(observation)
    }
}

pub(super) struct Tool {
    pub words: Vec<String>,
    pub mode: Mode,
    /// Those of `--source`, which name its diagnostics.
    pub sites: Sites,
    stacks: Stacks,
}

impl Tool {
    pub(super) fn new(words: Vec<String>, mode: Mode, sites: Sites) -> Self {
        Self {
            words,
            mode,
            sites,
            stacks: Stacks::default(),
        }
    }

    pub(super) fn batch_size(&self) -> Option<usize> {
        matches!(self.mode, Mode::Batch(_)).then_some(SPLIT_BATCH)
    }

    /// How many inputs are best given to [`Runner::observe_each`].
    pub(super) fn inputs_at_once(&self) -> usize {
        match self.mode {
            Mode::InProcess => WORKER_BATCH,
            _ => self.batch_size().unwrap_or(1),
        }
    }

    /// The command's words for the file `path`.
    pub(super) fn words_for(&self, path: &str) -> Vec<String> {
        self.words
            .iter()
            .map(|word| {
                word.replace(FILE_MARKS[1], FILE_MARKS[0])
                    .replace(FILE_MARKS[0], path)
            })
            .collect()
    }

    /// If no word stands for the file, it is the tool's standard input.
    pub(super) fn reads_stdin(&self) -> bool {
        !self
            .words
            .iter()
            .any(|word| FILE_MARKS.iter().any(|mark| word.contains(mark)))
    }

    pub(super) fn command(&self, path: &Path) -> Command {
        let words = self.words_for(&path.to_string_lossy());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("NO_COLOR", "1");
        // A panic is named by its frame, so that must not depend on the user's environment.
        command.env("RUST_BACKTRACE", "1");
        command
    }

    pub(super) fn cannot_start(&self, error: std::io::Error) -> String {
        format!("cannot run `{}`: {error}", self.words[0])
    }
}

/// What one thread needs to run the tool.
pub(super) struct Runner<'a> {
    pub tool: &'a Tool,
    pub limits: Limits,
    pub folder: tempfile::TempDir,
    worker: Option<Worker>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(tool: &'a Tool, limits: Limits) -> Outcome<Self> {
        let folder = process::temporary_folder()
            .map_err(cannot("make a folder in", &std::env::temp_dir()))?;
        Ok(Self {
            tool,
            limits,
            folder,
            worker: None,
        })
    }

    pub(super) fn observe(&mut self, input: &Input) -> Outcome<Observation> {
        let mut observation = match &self.tool.mode {
            Mode::InProcess => self.ask_worker(std::slice::from_ref(input))?.remove(0),
            Mode::Script(name) => {
                let folder = self.folder.path();
                let room = tempfile::tempdir_in(folder).map_err(cannot("write", folder))?;
                let path = room.path().join(name);
                fs::write(&path, &input.text).map_err(cannot("write", &path))?;
                self.run(&path, |command| command.current_dir(room.path()))?
            }
            Mode::Process | Mode::Batch(_) => {
                let quick = self.spawn(input, |command| command.env(stacks::SWITCH, "1"))?;
                self.tool
                    .stacks
                    .named(quick, || self.spawn(input, |command| command))?
            }
        };
        observation.diagnostics.truncate(DIAGNOSTIC_LIMIT);
        Ok(observation)
    }

    /// Runs the tool on a file where it lies, so that it finds what the file includes.
    pub(super) fn observe_file(&self, path: &Path, flags: &[String]) -> Outcome<Observation> {
        self.run(path, |command| command.args(flags))
    }

    /// Refuses a command that would put every input in one false bucket. Gives the time of one run.
    pub(super) fn check_tool(&mut self, sample: &Input) -> Outcome<Duration> {
        let empty = sample.with_text(Vec::new());
        let fails = |runner: &mut Self| -> Outcome<bool> {
            let findings = runner.findings(&empty)?;
            Ok(findings
                .iter()
                .any(|it| matches!(it.kind, Kind::Crash | Kind::Silent)))
        };
        let start = Instant::now();
        let has_failed = fails(self)?;
        let time = start.elapsed();
        let unlimited = Limits {
            memory: None,
            ..self.limits
        };
        if has_failed
            && self.limits.memory.is_some()
            && !fails(&mut Self::new(self.tool, unlimited)?)?
        {
            let tool = &self.tool.words[0];
            let advice = "raise --memory, or pass --memory 0 for a sanitizer";
            return Err(format!("`{tool}` cannot start within the memory limit: {advice}").into());
        }
        self.check_batch_flag(&empty)?;
        Ok(time)
    }

    /// Gives the tool many inputs at once, if it can take them. Inputs that fail it are run alone.
    pub(super) fn observe_each(&mut self, inputs: &[Input]) -> Outcome<Vec<Observation>> {
        match self.tool.mode {
            Mode::Batch(_) => return self.observe_batch(inputs),
            Mode::InProcess if inputs.len() > 1 => {
                let observations = self.ask_worker(inputs)?;
                if observations.len() == inputs.len() {
                    return Ok(observations);
                }
            }
            _ => {}
        }
        inputs.iter().map(|input| self.observe(input)).collect()
    }

    pub(super) fn findings(&mut self, input: &Input) -> Outcome<Vec<Finding>> {
        Ok(self.tool.findings(&self.observe(input)?, &input.text))
    }

    pub(super) fn findings_of_each(&mut self, inputs: &[Input]) -> Outcome<Vec<Vec<Finding>>> {
        let observations = self.observe_each(inputs)?.into_iter().zip(inputs);
        let judge = |(seen, input): (Observation, &Input)| self.tool.findings(&seen, &input.text);
        Ok(observations.map(judge).collect())
    }

    /// Gives an observation for each input, or else one of how the worker died.
    fn ask_worker(&mut self, inputs: &[Input]) -> Outcome<Vec<Observation>> {
        let time = self.limits.time()?;
        let start = || Worker::start(self.tool, self.limits.memory, self.folder.path());
        let mut worker = self.worker.take().map_or_else(start, Ok)?;
        match worker.ask(inputs, time) {
            Some(observations) => {
                self.worker = Some(worker);
                Ok(observations)
            }
            None => Ok(vec![self.limits.judge(worker.cause_of_death()?, time)?]),
        }
    }

    /// Starts a process for `input`, with a command that `adjust` may add to.
    pub(super) fn spawn(
        &self,
        input: &Input,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Outcome<Observation> {
        let path = self.folder.path().join(input.file_name("input"));
        fs::write(&path, &input.text).map_err(cannot("write", &path))?;
        self.run(&path, adjust)
    }

    fn run(
        &self,
        path: &Path,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Outcome<Observation> {
        let time = self.limits.time()?;
        let stdin = if self.tool.reads_stdin() {
            fs::File::open(path).map_err(cannot("read", path))?.into()
        } else {
            Stdio::null()
        };
        let limits = process::Limits {
            time: Some(time),
            memory: self.limits.memory,
            output: OUTPUT_LIMIT,
        };
        let mut command = self.tool.command(path);
        // What a crashed or killed tool leaves behind goes with our folder.
        adjust(command.env("TMPDIR", self.folder.path()));
        let start = Instant::now();
        let finished =
            process::run(command, stdin, &limits).map_err(|error| self.tool.cannot_start(error))?;
        let folder = format!("{}/", self.folder.path().display());
        let messages = tool_output::of_run(&finished, path).into_iter();
        let messages = messages.filter(|message| !message.is_nested);
        let mut diagnostics: Vec<Diagnostic> = messages.map(|it| it.diagnostic).collect();
        for diagnostic in &mut diagnostics {
            diagnostic.message = diagnostic.message.replace(&folder, "");
        }
        let mut output = finished.stderr.text().replace(&folder, "");
        if finished.ending != Ending::SUCCESS {
            let printed = finished.stdout.text();
            if output.is_empty()
                || tool_output::own_lines(&printed).any(tool_output::is_crash_report)
            {
                output += &printed.replace(&folder, "");
            }
        }
        let observation = Observation {
            diagnostics,
            output,
            time: start.elapsed(),
            is_truncated: finished.stderr.is_truncated,
            ..Observation::ended(finished.ending)
        };
        self.limits.judge(observation, time)
    }
}

pub(super) fn check_interruption() -> Outcome<()> {
    process::interruption().map_or(Ok(()), |_| Err(Stop::Interrupted))
}

/// One runner for each thread.
pub(super) struct Pool<'a> {
    pub tool: &'a Tool,
    pub runners: Vec<Runner<'a>>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(tool: &'a Tool, limits: Limits, threads: usize) -> Outcome<Self> {
        let runners = (0..threads).map(|_| Runner::new(tool, limits));
        Ok(Self {
            tool,
            runners: runners.collect::<Outcome<_>>()?,
        })
    }

    pub(super) fn runner(&mut self) -> &mut Runner<'a> {
        &mut self.runners[0]
    }

    /// How many inputs keep every thread busy for a short while.
    pub(super) fn step(&self) -> usize {
        self.tool.inputs_at_once() * BATCHES_PER_STEP * self.runners.len()
    }

    pub(super) fn set_deadline(&mut self, deadline: Option<Instant>) {
        for runner in &mut self.runners {
            runner.limits.deadline = deadline;
        }
    }

    /// Does jobs `0..count` in parallel, and gives their results in order. No job starts after
    /// one has failed, and the list ends with the first that did.
    pub(super) fn map<T: Send>(
        &mut self,
        count: usize,
        job: impl Fn(&mut Runner<'a>, usize) -> Outcome<T> + Sync,
    ) -> Vec<Outcome<T>> {
        Self::map_on(&mut self.runners, count, job)
    }

    /// As `map`, on some of a pool's runners.
    pub(super) fn map_on<T: Send>(
        runners: &mut [Runner<'a>],
        count: usize,
        job: impl Fn(&mut Runner<'a>, usize) -> Outcome<T> + Sync,
    ) -> Vec<Outcome<T>> {
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Vec::new());
        let work = |runner: &mut Runner<'a>| {
            for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&index| index < count)
            {
                let result = job(runner, index);
                if result.is_err() {
                    next.store(count, Ordering::Relaxed);
                }
                let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
                results.push((index, result));
            }
        };
        std::thread::scope(|scope| {
            let mut runners = runners.iter_mut().take(count);
            let own = runners.next();
            for runner in runners {
                scope.spawn(|| work(runner));
            }
            own.map(work);
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by_key(|(index, _)| *index);
        let failed = results.iter().position(|(_, result)| result.is_err());
        results.truncate(failed.map_or(count, |failed| failed + 1));
        results.into_iter().map(|(_, result)| result).collect()
    }
}
