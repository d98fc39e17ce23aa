//! Runs the tool under test on one chunk, and tells its diagnostics from a crash.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::options::{Options, Syntax};
use crate::expect::Chunk;
use crate::expect::clang::Probe;
use crate::files::cannot;
use crate::process::{self, Ending, Finished, Limits};
use crate::tool_output::{self, Message};

const OUTPUT_LIMIT: usize = 256 << 20;
/// How much of a crashed tool's output is shown.
const LINES_SHOWN: usize = 40;

/// Why the check ended without a verdict on the annotations.
pub(super) enum Stop {
    /// The tool crashed, hung, or failed without saying why.
    ToolFailed(String),
    CannotRun(String),
}

pub(super) struct Tool<'a> {
    pub(super) file: &'a Path,
    /// What `file` holds.
    source: &'a str,
    options: &'a Options,
    /// Where texts other than `source` are written for the tool.
    stand_in: OnceCell<io::Result<(TempDir, PathBuf)>>,
}

impl<'a> Tool<'a> {
    pub(super) fn new(file: &'a Path, source: &'a str, options: &'a Options) -> Self {
        Tool {
            file,
            source,
            options,
            stand_in: OnceCell::new(),
        }
    }

    /// The diagnostics for `chunk`. Those that point into it have no `file`.
    pub(super) fn run(&self, chunk: &Chunk<'_>) -> Result<Vec<Message>, Stop> {
        let (input, finished) = self.compile(chunk, &[])?;
        let in_full =
            |output: &process::Captured| tool_output::compiletest::messages(&output.text(), input);
        let flattened = (self.options.syntax == Syntax::Rustc)
            .then(|| in_full(&finished.stderr).or_else(|| in_full(&finished.stdout)));
        let mut messages = flattened
            .flatten()
            .unwrap_or_else(|| tool_output::of_run(&finished, input));
        if let Some(fault) = fault(&finished, &messages) {
            let output = finished.stderr.text() + finished.stdout.text();
            let shown: String = output
                .lines()
                .take(LINES_SHOWN)
                .map(|line| format!("  | {line}\n"))
                .collect();
            let (file, line, program) = (
                self.file.display(),
                chunk.first_line,
                &self.options.command[0],
            );
            return Err(Stop::ToolFailed(format!(
                "{file}:{line}:1: error: `{program}` {fault}\n{shown}"
            )));
        }
        let (given, meant) = (input.to_string_lossy(), self.file.to_string_lossy());
        for Message { diagnostic, .. } in &mut messages {
            diagnostic.message = diagnostic.message.replace(&*given, &meant);
        }
        Ok(messages)
    }

    /// Whatever the tool says about `probe`, which is no test and is meant to fail.
    pub(super) fn ask(&self, probe: &Probe) -> Result<Vec<Message>, Stop> {
        for (path, text) in &probe.headers {
            fs::write(path, text)
                .map_err(cannot("write", path))
                .map_err(Stop::CannotRun)?;
        }
        let (input, finished) = self.compile(&Chunk::whole(&probe.main), &probe.renamed)?;
        Ok(tool_output::of_run(&finished, input))
    }

    fn compile(
        &self,
        chunk: &Chunk<'_>,
        renamed: &[(String, PathBuf)],
    ) -> Result<(&Path, Finished), Stop> {
        let input = self
            .input(chunk)
            .map_err(|error| Stop::CannotRun(format!("cannot write a chunk: {error}")))?;
        Ok((input, self.start(input, renamed).map_err(Stop::CannotRun)?))
    }

    /// A file that holds `chunk`, after enough blank lines to keep its line numbers.
    fn input(&self, chunk: &Chunk<'_>) -> io::Result<&Path> {
        if chunk.text == self.source {
            return Ok(self.file);
        }
        let made = self.stand_in.get_or_init(|| stand_in(self.file));
        let (_, path) = made
            .as_ref()
            .map_err(|error| io::Error::other(error.to_string()))?;
        fs::write(path, "\n".repeat(chunk.first_line - 1) + chunk.text)?;
        Ok(path)
    }

    fn start(&self, input: &Path, renamed: &[(String, PathBuf)]) -> Result<Finished, String> {
        let words = &self.options.command;
        let mut command = Command::new(&words[0]);
        for word in &words[1..] {
            match renamed.iter().find(|(name, _)| name == word) {
                Some((_, path)) => command.arg(path),
                None if Path::new(word) == self.file => command.arg(input),
                None => command.arg(word.replace("{}", &input.to_string_lossy())),
            };
        }
        let stdin = if words.iter().any(|word| word.contains("{}")) {
            Stdio::null()
        } else {
            File::open(input).map_err(cannot("read", input))?.into()
        };
        let limits = Limits {
            time: process::time_limit(self.options.timeout),
            memory: None,
            output: OUTPUT_LIMIT,
        };
        process::run(command, stdin, &limits).map_err(cannot("start", Path::new(&words[0])))
    }
}

/// Why the run proves nothing, whatever the annotations say.
fn fault(finished: &Finished, messages: &[Message]) -> Option<String> {
    tool_output::crash(finished).or_else(|| match finished.ending {
        _ if finished.stdout.is_truncated || finished.stderr.is_truncated => {
            Some(format!("printed more than {} MiB", OUTPUT_LIMIT >> 20))
        }
        Ending::Exit(status @ 1..) if messages.is_empty() => Some(format!(
            "exited with status {status}, and printed no diagnostic that reads \
             `file:line:col: error: message`, rustc's format or SARIF"
        )),
        _ => None,
    })
}

/// A temporary path with the name of `file`, among links to its neighbours and to those of its
/// folder. So includes such as `../common.h` still work, and nothing is written beside the test.
fn stand_in(file: &Path) -> io::Result<(TempDir, PathBuf)> {
    let root = process::temporary_folder()?;
    let file = std::path::absolute(file)?;
    let file = fs::canonicalize(file.parent().unwrap_or(&file))?
        .join(file.file_name().unwrap_or_default());
    let mut mirror = root.path().to_owned();
    for real in [file.parent().unwrap_or(&file), &file] {
        let (Some(folder), Some(name)) = (real.parent(), real.file_name()) else {
            continue;
        };
        fs::create_dir_all(&mirror)?;
        // A folder that cannot be listed has no neighbours to offer.
        for neighbour in fs::read_dir(folder).into_iter().flatten().flatten() {
            if neighbour.file_name() != name {
                std::os::unix::fs::symlink(neighbour.path(), mirror.join(neighbour.file_name()))?;
            }
        }
        mirror.push(name);
    }
    Ok((root, mirror))
}
