//! Runs the tool under test on inputs, as a new process each time or in a worker that stays.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::finding::{Finding, findings};
use super::worker::Worker;
use crate::expect::Diagnostic;
use crate::files::cannot;
use crate::process::{self, Ending, Limits};
use crate::tool_output;

/// How much of each output stream is read.
const OUTPUT_LIMIT: usize = 8 << 20;
/// How many diagnostics of one run are judged.
const DIAGNOSTIC_LIMIT: usize = 200;
/// The words that stand for the input file: ours, and AFL's.
const FILE_MARKS: [&str; 2] = ["{}", "@@"];

/// Triage stops with a message for the user.
pub(super) type Outcome<T> = Result<T, String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Input {
    pub text: Vec<u8>,
    /// Without the dot. Many tools choose a language by it.
    pub extension: String,
}

impl Input {
    pub fn with_text(&self, text: Vec<u8>) -> Self {
        Self {
            text,
            extension: self.extension.clone(),
        }
    }

    pub fn file_name(&self, stem: &str) -> String {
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
}

impl Observation {
    pub fn ended(ending: Ending) -> Self {
        Self {
            ending,
            diagnostics: Vec::new(),
            output: String::new(),
            is_truncated: false,
            unfixed: None,
        }
    }
}

pub(super) struct Tool {
    pub words: Vec<String>,
    pub timeout: Duration,
    /// Address space, in bytes.
    pub memory: Option<u64>,
    pub in_process: bool,
}

impl Tool {
    /// The command's words for the file `path`.
    pub fn words_for(&self, path: &str) -> Vec<String> {
        self.words
            .iter()
            .map(|word| {
                word.replace(FILE_MARKS[1], FILE_MARKS[0])
                    .replace(FILE_MARKS[0], path)
            })
            .collect()
    }

    /// If no word stands for the file, it is the tool's standard input.
    pub fn reads_stdin(&self) -> bool {
        !self
            .words
            .iter()
            .any(|word| FILE_MARKS.iter().any(|mark| word.contains(mark)))
    }

    pub fn command(&self, path: &Path) -> Command {
        let words = self.words_for(&path.to_string_lossy());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("NO_COLOR", "1");
        // A panic is named by its frame, so that must not depend on the user's environment.
        command.env("RUST_BACKTRACE", "1");
        command
    }

    pub fn cannot_start(&self, error: std::io::Error) -> String {
        format!("cannot run `{}`: {error}", self.words[0])
    }
}

/// What one thread needs to run the tool.
pub(super) struct Runner<'a> {
    tool: &'a Tool,
    folder: tempfile::TempDir,
    worker: Option<Worker>,
    pub timeout: Duration,
}

impl<'a> Runner<'a> {
    pub fn new(tool: &'a Tool) -> Outcome<Self> {
        let folder = process::temporary_folder()
            .map_err(cannot("make a folder in", &std::env::temp_dir()))?;
        Ok(Self {
            tool,
            folder,
            worker: None,
            timeout: tool.timeout,
        })
    }

    pub fn observe(&mut self, input: &Input) -> Outcome<Observation> {
        let observation = if self.tool.in_process {
            self.ask_worker(std::slice::from_ref(input))?.remove(0)
        } else {
            self.spawn(input)?
        };
        // A tool that our own Ctrl-C ended has not crashed.
        check_interruption()?;
        Ok(observation)
    }

    pub fn findings(&mut self, input: &Input) -> Outcome<Vec<Finding>> {
        Ok(findings(&self.observe(input)?, &input.text))
    }

    /// A worker takes many inputs at once. If it dies, they are tried singly to learn which did it.
    pub fn findings_of_each(&mut self, inputs: &[Input]) -> Outcome<Vec<Vec<Finding>>> {
        if self.tool.in_process && inputs.len() > 1 {
            let observations = self.ask_worker(inputs)?;
            if observations.len() == inputs.len() {
                return Ok(observations
                    .iter()
                    .zip(inputs)
                    .map(|(observation, input)| findings(observation, &input.text))
                    .collect());
            }
        }
        inputs.iter().map(|input| self.findings(input)).collect()
    }

    /// Gives an observation for each input, or else one of how the worker died.
    fn ask_worker(&mut self, inputs: &[Input]) -> Outcome<Vec<Observation>> {
        check_interruption()?;
        let mut worker = self
            .worker
            .take()
            .map_or_else(|| Worker::start(self.tool, self.folder.path()), Ok)?;
        let answer = worker.ask(inputs, self.timeout);
        Ok(match answer {
            Some(observations) => {
                self.worker = Some(worker);
                observations
            }
            None => vec![worker.cause_of_death()?],
        })
    }

    fn spawn(&self, input: &Input) -> Outcome<Observation> {
        check_interruption()?;
        let path: PathBuf = self.folder.path().join(input.file_name("input"));
        fs::write(&path, &input.text).map_err(cannot("write", &path))?;
        let stdin = if self.tool.reads_stdin() {
            fs::File::open(&path).map_err(cannot("read", &path))?.into()
        } else {
            Stdio::null()
        };
        let limits = Limits {
            time: Some(self.timeout),
            memory: self.tool.memory,
            output: OUTPUT_LIMIT,
        };
        let finished = process::run(self.tool.command(&path), stdin, &limits)
            .map_err(|error| self.tool.cannot_start(error))?;
        let folder = format!("{}/", self.folder.path().display());
        let messages = tool_output::of_run(&finished, &path)
            .into_iter()
            .filter(|message| !message.is_nested);
        let mut diagnostics: Vec<Diagnostic> = messages
            .map(|message| message.diagnostic)
            .take(DIAGNOSTIC_LIMIT)
            .collect();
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
        Ok(Observation {
            diagnostics,
            output,
            is_truncated: finished.stderr.is_truncated,
            ..Observation::ended(finished.ending)
        })
    }
}

pub(super) fn check_interruption() -> Outcome<()> {
    process::interruption().map_or(Ok(()), |_| Err("interrupted".to_owned()))
}

/// One runner for each thread.
pub(super) struct Pool<'a> {
    pub tool: &'a Tool,
    runners: Vec<Runner<'a>>,
}

impl<'a> Pool<'a> {
    pub fn new(tool: &'a Tool, threads: usize) -> Outcome<Self> {
        Ok(Self {
            tool,
            runners: (0..threads)
                .map(|_| Runner::new(tool))
                .collect::<Outcome<_>>()?,
        })
    }

    pub fn runner(&mut self) -> &mut Runner<'a> {
        &mut self.runners[0]
    }

    /// Does jobs `0..count` in parallel, and gives their results in order. No job starts after
    /// one has failed, and the list ends with the first that did.
    pub fn map<T: Send>(
        &mut self,
        count: usize,
        job: impl Fn(&mut Runner<'a>, usize) -> Outcome<T> + Sync,
    ) -> Vec<Outcome<T>> {
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let work = |runner: &mut Runner<'a>| {
            for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&index| index < count)
            {
                let result = job(runner, index);
                if result.is_err() {
                    next.store(count, Ordering::Relaxed);
                }
                results
                    .lock()
                    .unwrap_or_else(|poisoned| poisoned.into_inner())
                    .push((index, result));
            }
        };
        std::thread::scope(|scope| {
            for runner in self.runners.iter_mut().take(count) {
                scope.spawn(|| work(runner));
            }
        });
        let mut results = results
            .into_inner()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        results.sort_by_key(|(index, _)| *index);
        let end = results
            .iter()
            .position(|(_, result)| result.is_err())
            .map_or(results.len(), |failed| failed + 1);
        results
            .into_iter()
            .take(end)
            .map(|(_, result)| result)
            .collect()
    }
}
