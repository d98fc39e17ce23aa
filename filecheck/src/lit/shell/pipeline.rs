//! Runs the commands of one pipeline.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::thread::{self, Scope, ScopedJoinHandle};

use signal_hook::consts::SIGPIPE;

use super::command::{Command, Program};
use super::parse::Stage;
use super::streams::{Stream, Streams};
use super::{Abort, FailedCommand, Failure, OUTPUT_LIMIT, Shell, builtins, log};
use crate::lit::tools::{self, Tool};
use crate::process::{self, Captured, Ending};
use crate::warning::{Rule, Warning};

/// How many bytes a command may write after its reader is done, before it gets SIGPIPE.
const SURPLUS_LIMIT: u64 = 256 << 20;

/// A command that is ready to start.
struct Launch {
    program: Program,
    streams: Streams,
    /// The pipe from the command before. What this one leaves unread is discarded, so that
    /// `tool | head -1` does not depend on which of the two is quicker.
    surplus: Option<Stream>,
}

impl Shell<'_> {
    pub(super) fn pipeline(&mut self, stages: &[Stage]) -> Result<Ending, Abort> {
        let environment = self.environment.clone();
        let mut commands = Vec::new();
        for stage in stages {
            let words = stage.words.iter().map(|word| self.expand(word));
            let words = words.collect::<Result<Vec<_>, _>>()?.concat();
            let command = Command::new(words, &environment)?;
            builtins::check_placement(&command, stage, stages.len() == 1)?;
            commands.push(command);
        }
        let (endings, captured) = match self.builtin(commands[0].arguments())? {
            Some((ending, error)) => {
                let error = Captured {
                    bytes: error.into_bytes(),
                    is_truncated: false,
                };
                (vec![ending], vec![error, Captured::default()])
            }
            None => self.run_commands(stages, &commands)?,
        };
        let ending = self.record(&commands, &endings, &captured);
        // lit ends a pipeline at a bare `env`, with success, so suites hold checks that never ran.
        if ending != Ending::SUCCESS && commands.iter().any(|it| it.arguments().is_empty()) {
            let message =
                "this pipeline fails, but lit passes any that has a bare `env`; use `printenv`";
            self.warnings
                .push(Warning::new(Rule::BareEnv, self.line.max(1), 1, message));
            return Ok(Ending::SUCCESS);
        }
        Ok(ending)
    }

    /// Gives each command's ending; then each one's error output, and the last one's output.
    fn run_commands(
        &self,
        stages: &[Stage],
        commands: &[Command<'_>],
    ) -> Result<(Vec<Ending>, Vec<Captured>), Abort> {
        let programs = commands
            .iter()
            .map(|command| self.program(command, stages.len() == 1));
        let programs = programs.collect::<Result<Vec<_>, _>>()?;
        let in_turn = programs
            .iter()
            .all(|program| matches!(program, Program::InProcess(_)));
        let (mut launches, mut captures) = (Vec::new(), Vec::new());
        let mut previous: Option<Stream> = None;
        for (stage, program) in stages.iter().zip(programs) {
            let input = previous
                .as_ref()
                .map_or(Ok(Stream::Empty), Stream::try_clone)?;
            let ((output_reader, output), (error_reader, error)) =
                (Stream::pair(in_turn)?, Stream::pair(in_turn)?);
            let mut streams = Streams {
                input,
                output,
                error,
            };
            for redirect in &stage.redirects {
                self.redirect(&mut streams, redirect)?;
            }
            launches.push(Launch {
                program,
                streams,
                surplus: previous.replace(output_reader),
            });
            captures.push(error_reader);
        }
        captures.extend(previous);
        if in_turn {
            self.run_in_turn(launches, commands, captures)
        } else {
            self.run_side_by_side(launches, commands, captures)
        }
    }

    /// In-process tools alone need neither threads nor pipes, which would cost more than they do.
    fn run_in_turn(
        &self,
        launches: Vec<Launch>,
        commands: &[Command<'_>],
        captures: Vec<Stream>,
    ) -> Result<(Vec<Ending>, Vec<Captured>), Abort> {
        let mut endings = Vec::new();
        for (launch, command) in launches.into_iter().zip(commands) {
            if let Program::InProcess(tool) = launch.program {
                endings.push(self.call(tool, command, launch.streams));
            }
        }
        let capture = |mut stream: Stream| {
            let mut bytes = Vec::new();
            (&mut stream)
                .take(OUTPUT_LIMIT as u64)
                .read_to_end(&mut bytes)?;
            Ok(Captured {
                bytes,
                is_truncated: stream.read(&mut [0])? > 0,
            })
        };
        Ok((
            endings,
            captures
                .into_iter()
                .map(capture)
                .collect::<io::Result<_>>()?,
        ))
    }

    fn run_side_by_side(
        &self,
        launches: Vec<Launch>,
        commands: &[Command<'_>],
        captures: Vec<Stream>,
    ) -> Result<(Vec<Ending>, Vec<Captured>), Abort> {
        let pipes = captures
            .into_iter()
            .filter_map(Stream::into_descriptor)
            .map(Into::into)
            .collect();
        thread::scope(|scope| {
            let launches = launches.into_iter().zip(commands);
            let started: Vec<_> = launches
                .map(|(it, command)| self.start(scope, it, command))
                .collect();
            let captured = process::drain(pipes, OUTPUT_LIMIT, None)?;
            let endings = started.into_iter().map(|started| started?.finish());
            Ok((endings.collect::<Result<_, _>>()?, captured))
        })
    }

    fn call(&self, tool: Tool, command: &Command<'_>, mut streams: Streams) -> Ending {
        let arguments = command.arguments().get(1..).unwrap_or_default();
        let Streams {
            input,
            output,
            error,
        } = &mut streams;
        tool.call(
            arguments,
            &self.folder,
            &command.environment,
            input,
            [output, error],
        )
    }

    fn start<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        launch: Launch,
        command: &'scope Command<'_>,
    ) -> Result<Running<'scope>, Abort> {
        let Launch {
            program,
            streams,
            surplus,
        } = launch;
        Ok(match program {
            Program::InProcess(tool) => {
                Running::Thread(tools::thread().spawn_scoped(scope, move || {
                    let ending = self.call(tool, command, streams);
                    discard(surplus);
                    Ok(ending)
                })?)
            }
            Program::File(file) => {
                let leader = self.spawn(&file, command, streams)?;
                if surplus.is_none() {
                    return Ok(Running::Process(leader));
                }
                Running::Thread(thread::Builder::new().spawn_scoped(scope, move || {
                    let ending = process::wait_until(leader, None);
                    discard(surplus);
                    ending
                })?)
            }
        })
    }

    fn spawn(&self, file: &Path, command: &Command<'_>, streams: Streams) -> Result<u32, Abort> {
        let mut process = std::process::Command::new(file);
        process
            .arg0(&command.arguments()[0])
            .args(&command.arguments()[1..]);
        process
            .current_dir(&self.folder)
            .env_clear()
            .envs(command.environment.iter());
        process
            .stdin(streams.input)
            .stdout(streams.output)
            .stderr(streams.error);
        self.restrictions.impose_on(&mut process);
        self.groups.spawn(process).map_err(|error| {
            let (file, folder) = (file.display(), self.folder.display());
            Abort::Refused(format!(
                "cannot start `{file}` in the folder `{folder}`: {error}"
            ))
        })
    }

    /// Logs what the commands did, and gives the result of the pipeline.
    fn record(
        &mut self,
        commands: &[Command<'_>],
        endings: &[Ending],
        captured: &[Captured],
    ) -> Ending {
        let mut result = Ending::SUCCESS;
        self.failed_command = None;
        self.failure = None;
        for (index, (command, &ending)) in commands.iter().zip(endings).enumerate() {
            let verdict = command.verdict(ending);
            let output = captured.last().filter(|_| index + 1 == commands.len());
            self.log += &log::command(&command.written, output, &captured[index], ending, verdict);
            if verdict != Ending::SUCCESS || !self.pipefail {
                result = verdict;
            }
            self.has_crashed |= matches!(ending, Ending::Signal(signal) if signal != SIGPIPE)
                && !command.expects_crash();
            if verdict != Ending::SUCCESS {
                self.failure.get_or_insert_with(|| Failure {
                    arguments: command.written.clone(),
                    status: log::status(verdict),
                    stdout: output.map(|it| it.text().into_owned()).unwrap_or_default(),
                    stderr: captured[index].text().into_owned(),
                });
            }
            // A crash says nothing about what the right output is.
            if matches!(ending, Ending::Exit(1))
                && !command.is_negated()
                && self.failed_command.is_none()
            {
                self.failed_command = Some(FailedCommand {
                    arguments: command.arguments().to_vec(),
                    folder: self.folder.clone(),
                    environment: command.environment.clone().into_owned(),
                });
            }
        }
        result
    }
}

enum Running<'scope> {
    Process(u32),
    Thread(ScopedJoinHandle<'scope, io::Result<Ending>>),
}

impl Running<'_> {
    fn finish(self) -> Result<Ending, Abort> {
        Ok(match self {
            Running::Process(leader) => process::wait_until(leader, None)?,
            Running::Thread(thread) => thread.join().unwrap_or(Ok(tools::PANIC))?,
        })
    }
}

fn discard(surplus: Option<Stream>) {
    if let Some(pipe) = surplus {
        // On an error the pipe closes early, which is no worse than in any other shell.
        let _ = io::copy(&mut pipe.take(SURPLUS_LIMIT), &mut io::sink());
    }
}
