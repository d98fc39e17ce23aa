//! lit's internal shell, which behaves alike on every machine, and the external one.

mod bash;
mod builtins;
mod command;
mod external;
mod log;
pub(super) mod parse;
mod pipeline;
mod streams;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::script::Mistake;
use super::substitute::RunLine;
use super::tools::Toolbox;
use crate::process::{Ending, Groups, Restrictions};
use crate::warning::Warning;
pub(super) use command::unwrapped;
pub(super) use log::{quote, quote_all};
use parse::{Pipeline, When};

pub(super) type Environment = BTreeMap<String, String>;

/// How many bytes of each command's output are kept for the report.
const OUTPUT_LIMIT: usize = 1 << 20;

/// The state that the RUN lines of one test share.
pub(super) struct Shell<'a> {
    folder: PathBuf,
    folder_stack: Vec<PathBuf>,
    environment: Environment,
    restrictions: Restrictions,
    pipefail: bool,
    toolbox: &'a Toolbox,
    groups: &'a Groups,
    log: String,
    /// The line of the test that is running.
    line: usize,
    failed_command: Option<FailedCommand>,
    failure: Option<Failure>,
    has_crashed: bool,
    warnings: Vec<Warning>,
}

/// What the first failing command of the last pipeline did.
#[derive(serde::Serialize)]
pub(super) struct Failure {
    pub(super) arguments: Vec<String>,
    status: i32,
    stdout: String,
    stderr: String,
}

/// A command that failed, with all that is needed to run it again.
#[derive(Clone, Debug)]
pub(super) struct FailedCommand {
    pub(super) arguments: Vec<String>,
    pub(super) folder: PathBuf,
    pub(super) environment: Environment,
}

/// How a script ended.
pub(super) struct Transcript {
    pub(super) ending: Ending,
    /// The RUN line that ran last.
    pub(super) line: Option<usize>,
    pub(super) output: String,
    pub(super) failed_command: Option<FailedCommand>,
    pub(super) failure: Option<Failure>,
    /// Whether a command died of a signal that the test did not expect.
    pub(super) has_crashed: bool,
    pub(super) warnings: Vec<Warning>,
}

/// Why a script stops at once, whatever `not` or `||` surround the command.
enum Abort {
    /// The shell cannot run the command. The test fails.
    Refused(String),
    /// A file or pipe cannot be opened. The test is unresolved.
    Broken(String),
}

impl From<std::io::Error> for Abort {
    fn from(error: std::io::Error) -> Self {
        Abort::Broken(error.to_string())
    }
}

impl<'a> Shell<'a> {
    pub(super) fn new(
        folder: &Path,
        environment: Environment,
        pipefail: bool,
        toolbox: &'a Toolbox,
        groups: &'a Groups,
    ) -> Self {
        Shell {
            folder: folder.to_owned(),
            folder_stack: Vec::new(),
            environment,
            restrictions: Restrictions::default(),
            pipefail,
            toolbox,
            groups,
            log: String::new(),
            line: 0,
            failed_command: None,
            failure: None,
            has_crashed: false,
            warnings: Vec::new(),
        }
    }

    /// Runs `lines` in the internal shell until one fails.
    pub(super) fn run(mut self, lines: &[RunLine]) -> Result<Transcript, Mistake> {
        let parse = |run: &RunLine| {
            let explain = |problem| {
                let help: String = bash::constructs(&run.command)
                    .map(|it| format!("\nhelp: {it}"))
                    .collect();
                format!("shell parser error: {problem}\n{}{help}", run.command)
            };
            parse::parse(&run.command)
                .map_err(explain)
                .map_err(Mistake::at(run.line))
        };
        let parsed = lines.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let mut ending = Ending::SUCCESS;
        for (index, (run, pipelines)) in lines.iter().zip(&parsed).enumerate() {
            self.line = run.line;
            self.log += &format!("# {}\n{}\n", log::origin(run), run.command);
            let folder = self.folder.clone();
            ending = match self.sequence(pipelines) {
                Ok(ending) => ending,
                Err(Abort::Broken(problem)) => return Err(Mistake::at(run.line)(problem)),
                Err(Abort::Refused(problem)) => {
                    self.log += &log::refusal(&problem);
                    self.failed_command = None;
                    self.failure = None;
                    Ending::Exit(127)
                }
            };
            if ending != Ending::SUCCESS {
                // An earlier line may have passed on what bash would have expanded.
                for run in &lines[..=index] {
                    let help = |it| format!("# help: {}: {it}\n", log::origin(run));
                    self.log.extend(bash::constructs(&run.command).map(help));
                }
                self.log += &log::reproduction(&folder, &run.command);
                break;
            }
        }
        let output = log::transcript(ending, &self.log, "");
        let line = Some(self.line);
        Ok(self.into_transcript(ending, line, output))
    }

    fn into_transcript(self, ending: Ending, line: Option<usize>, output: String) -> Transcript {
        Transcript {
            ending,
            line,
            output,
            failed_command: self.failed_command,
            failure: self.failure,
            has_crashed: self.has_crashed,
            warnings: self.warnings,
        }
    }

    fn sequence(&mut self, pipelines: &[Pipeline]) -> Result<Ending, Abort> {
        let mut ending = Ending::SUCCESS;
        for pipeline in pipelines {
            let is_due = match pipeline.when {
                When::Always => true,
                When::AfterSuccess => ending == Ending::SUCCESS,
                When::AfterFailure => ending != Ending::SUCCESS,
            };
            if is_due {
                ending = self.pipeline(&pipeline.stages)?;
            }
            if self.groups.is_ended() {
                return Ok(Ending::Timeout);
            }
        }
        Ok(ending)
    }
}
