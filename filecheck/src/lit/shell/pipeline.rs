//! Runs the commands of one pipeline side by side.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::thread::{self, Scope, ScopedJoinHandle};

use super::command::{Command, Program};
use super::parse::Stage;
use super::streams::{Streams, pipe};
use super::{Abort, FailedCommand, OUTPUT_LIMIT, Shell, builtins, log};
use crate::lit::tools;
use crate::process::{self, Captured, Ending};

/// How many bytes a command may write after its reader is done, before it gets SIGPIPE.
const SURPLUS_LIMIT: u64 = 256 << 20;

/// A command that is ready to start.
struct Launch {
    program: Program,
    streams: Streams,
    /// The pipe from the command before. What this one leaves unread is discarded, so that
    /// `tool | head -1` does not depend on which of the two is quicker.
    surplus: Option<PipeReader>,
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
            None => self.run_side_by_side(stages, &commands)?,
        };
        Ok(self.record(&commands, &endings, &captured))
    }

    /// Gives each command's ending; then each one's error output, and the last one's output.
    fn run_side_by_side(
        &self,
        stages: &[Stage],
        commands: &[Command<'_>],
    ) -> Result<(Vec<Ending>, Vec<Captured>), Abort> {
        let (mut launches, mut captures) = (Vec::new(), Vec::new());
        let mut previous: Option<PipeReader> = None;
        for (stage, command) in stages.iter().zip(commands) {
            let input = match &previous {
                Some(reader) => OwnedFd::from(reader.try_clone()?).into(),
                None => File::open("/dev/null")?,
            };
            let ((output_reader, output), (error_reader, error)) = (pipe()?, pipe()?);
            let mut streams = Streams {
                input,
                output,
                error,
            };
            let program = self.program(command, stages.len() == 1)?;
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
        thread::scope(|scope| {
            let launches = launches.into_iter().zip(commands);
            let started: Vec<_> = launches
                .map(|(it, command)| self.start(scope, it, command))
                .collect();
            let captured = process::drain(captures, OUTPUT_LIMIT, None)?;
            let endings = started.into_iter().map(|started| started?.finish());
            Ok((endings.collect::<Result<_, _>>()?, captured))
        })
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
        let Streams {
            input,
            output,
            error,
        } = streams;
        Ok(match program {
            Program::InProcess(tool) => {
                Running::Thread(tools::thread().spawn_scoped(scope, move || {
                    let arguments = command.arguments().get(1..).unwrap_or_default();
                    let files = [input, output, error];
                    let ending = tool.call(arguments, &self.folder, &command.environment, files);
                    discard(surplus);
                    Ok(ending)
                })?)
            }
            Program::File(file) => {
                let leader = self.spawn(
                    &file,
                    command,
                    Streams {
                        input,
                        output,
                        error,
                    },
                )?;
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
        for (index, (command, &ending)) in commands.iter().zip(endings).enumerate() {
            let verdict = command.verdict(ending);
            let output = captured.last().filter(|_| index + 1 == commands.len());
            self.log += &log::command(&command.written, output, &captured[index], ending, verdict);
            if verdict != Ending::SUCCESS || !self.pipefail {
                result = verdict;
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

fn discard(surplus: Option<PipeReader>) {
    if let Some(pipe) = surplus {
        // On an error the pipe closes early, which is no worse than in any other shell.
        let _ = io::copy(&mut pipe.take(SURPLUS_LIMIT), &mut io::sink());
    }
}
