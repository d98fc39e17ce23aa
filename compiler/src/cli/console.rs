//! What a command sees of the world: a folder, three streams, and a place for diagnostics.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use sylvite_verifier::diag::{Format, Reported, Sink, Sources, Span, render};
use sylvite_verifier::ir::{self, ParseOptions};

use crate::backend::Prepared;
use crate::backend::object::Targets;
use crate::runtime::lock;
use crate::session::{self, Options, Session};
use crate::target::Target;
use crate::{files, source, syntax};

const MAX_IR_BYTES: u64 = 1 << 30;

/// Why a command stopped.
pub(super) enum Stop {
    /// The cause is in the sink, or has been printed.
    Failed,
    Usage(String),
}

impl From<Reported> for Stop {
    fn from(_: Reported) -> Self {
        Self::Failed
    }
}

pub(super) type Outcome = Result<(), Stop>;

pub(super) struct Streams<'a> {
    pub stdin: &'a mut dyn Read,
    pub stdout: &'a mut dyn Write,
    pub stderr: &'a mut dyn Write,
    /// Whether these are the process's own, which any thread can reach.
    pub are_standard: bool,
}

pub(super) struct Console<'a> {
    pub folder: &'a Path,
    pub sources: Sources,
    /// Printed when the command ends. An error in it makes the exit status 1.
    pub sink: Sink,
    streams: Streams<'a>,
    /// The first failure to print. What is printed after it is dropped.
    printing: io::Result<()>,
}

/// What other threads have printed.
#[derive(Clone, Default)]
struct Collected(Arc<Mutex<Vec<u8>>>);

impl Write for Collected {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> Console<'a> {
    pub(super) fn new(folder: &'a Path, streams: Streams<'a>) -> Self {
        Self {
            folder,
            sources: Sources::new(),
            sink: Sink::new(),
            streams,
            printing: Ok(()),
        }
    }

    pub(super) fn session<'s>(&'s mut self, options: &'s Options, text: Span) -> Session<'s> {
        Session {
            options,
            text,
            folder: self.folder,
            sources: &mut self.sources,
            sink: &mut self.sink,
        }
    }

    /// Lets `write` print in pieces.
    pub(super) fn print_with(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.printing.is_ok() {
            self.printing = write(self.streams.stdout);
        }
    }

    pub(super) fn print(&mut self, bytes: impl AsRef<[u8]>) {
        self.print_with(|stdout| stdout.write_all(bytes.as_ref()));
    }

    pub(super) fn print_error(&mut self, text: String) {
        self.streams.stderr.write_all(text.as_bytes()).ok();
    }

    /// Gives `work` a standard output that it may hand to other threads.
    pub(super) fn with_shared_stdout<T>(
        &mut self,
        work: impl FnOnce(Box<dyn Write + Send>) -> T,
    ) -> T {
        if self.streams.are_standard {
            return work(Box::new(io::stdout()));
        }
        let collected = Collected::default();
        let result = work(Box::new(collected.clone()));
        self.print(&*lock(&collected.0));
        result
    }

    /// Reads the text of `--target`.
    pub(super) fn targets(&mut self, text: &str) -> Result<Targets, Reported> {
        let written = session::argument(&mut self.sources, "--target", text);
        Targets::parse(&written, &mut self.sink)
    }

    /// The program in a `.mlir` file, ready for a back end.
    pub(super) fn prepare_program(
        &mut self,
        whole: Span,
        target: &Target,
    ) -> Result<Prepared, Reported> {
        let module = ir::read(
            &self.sources,
            whole,
            &ParseOptions::default(),
            &mut self.sink,
        )
        .ok_or(Reported)?;
        Prepared::program(module, target).map_err(|error| self.sink.report(*error))
    }

    /// Adds a file to the sources, and returns all of it. `-` is standard input.
    pub(super) fn read_source(&mut self, path: &Path) -> Result<Span, Reported> {
        let limit = if has_extension(path, "syl") {
            syntax::MAX_SOURCE_BYTES
        } else {
            MAX_IR_BYTES
        };
        let (name, bytes) = if path == Path::new("-") {
            (
                Path::new("<stdin>"),
                source::read_at_most(&mut self.streams.stdin, limit),
            )
        } else {
            let file = std::fs::File::open(self.folder.join(path));
            (
                path,
                file.and_then(|file| source::read_at_most(file, limit)),
            )
        };
        let role = "source file";
        bytes
            .map_err(|error| source::unreadable(Span::UNKNOWN, role, path, &error))
            .and_then(|bytes| source::add_source(&mut self.sources, role, name, bytes))
            .map_err(|error| self.sink.report(error))
    }

    /// Replaces the file at `path`, or prints if there is none or it is `-`.
    pub(super) fn write_output(&mut self, path: Option<&Path>, bytes: &[u8]) -> Outcome {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            self.print(bytes);
            return Ok(());
        };
        files::replace(&self.folder.join(path), |file| file.write_all(bytes)).map_err(|error| {
            let at = session::argument(&mut self.sources, "-o", &path.to_string_lossy()).span;
            self.sink.report(files::unwritable(at, path, &error)).into()
        })
    }

    pub(super) fn finish(mut self, format: Format, outcome: Outcome) -> u8 {
        let has_errors = self.sink.has_errors();
        let diagnostics = std::mem::take(&mut self.sink).into_diagnostics();
        self.print_error(render(&diagnostics, &self.sources, format));
        self.print_with(|stdout| stdout.flush());
        if let Err(error) = &self.printing
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.print_error(format!("error: cannot write the output: {error}\n"));
            return 1;
        }
        match outcome {
            Ok(()) => has_errors.into(),
            Err(Stop::Failed) => 1,
            Err(Stop::Usage(message)) => {
                self.print_error(format!(
                    "error: {message}\n\nFor more information, try '--help'.\n"
                ));
                2
            }
        }
    }

    pub(super) fn usage(mut self, error: &clap::Error) -> u8 {
        if error.use_stderr() {
            self.print_error(error.to_string());
            2
        } else {
            self.print(error.to_string());
            0
        }
    }
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
