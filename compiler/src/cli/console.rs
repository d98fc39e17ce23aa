//! What a command sees of the world: a folder, three streams, and a place for diagnostics.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use sylvite_verifier::diag::{Diagnostic, Format, Reported, Sink, Sources, Span, render};
use sylvite_verifier::dialects::omp;
use sylvite_verifier::ir::{self, ParseOptions};

use crate::backend::Prepared;
use crate::backend::object::Targets;
use crate::files::diagnostics::{Overwrites, Unwritable};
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
    pub format: Format,
    streams: Streams<'a>,
    /// The files that no further output may replace, besides the sources.
    claimed: Vec<Claim>,
    is_stdin_read: bool,
    /// The first failure to print. What is printed after it is dropped.
    printing: io::Result<()>,
}

/// A file that the command line names, and where.
#[derive(Clone)]
pub(super) struct Named {
    pub path: PathBuf,
    pub span: Span,
}

struct Claim {
    file: Named,
    what: &'static str,
}

/// A file that may be written.
pub(super) struct Destination(pub Named);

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
            format: Format::Human,
            streams,
            claimed: Vec::new(),
            is_stdin_read: false,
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

    /// Whether the command is the whole process, and not a call from a library's user.
    pub(super) fn owns_process(&self) -> bool {
        self.streams.are_standard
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

    /// Gives what reports an error and ends the process, for a thread that cannot return.
    pub(super) fn emergency_exit(&self) -> impl Fn(Diagnostic) + Sync + use<> {
        let sources = self.sources.clone();
        let format = self.format;
        move |diagnostic| {
            io::stdout().flush().ok();
            eprint!("{}", render(&[diagnostic], &sources, format));
            std::process::exit(1)
        }
    }

    /// Reads the text of `--target`.
    pub(super) fn targets(&mut self, text: &str) -> Result<Targets, Reported> {
        let written = session::argument(&mut self.sources, "--target", text);
        Targets::parse(text, written.span, &mut self.sink)
    }

    /// The program in a `.mlir` file, ready for a back end.
    pub(super) fn prepare_program(
        &mut self,
        whole: Span,
        options: &ParseOptions,
        entry: Option<&str>,
        target: &Target,
    ) -> Result<Prepared, Reported> {
        let module = ir::read(&self.sources, whole, options, &mut self.sink).ok_or(Reported)?;
        omp::check_nesting(&module).map_err(|error| self.sink.report(*error))?;
        Prepared::program(module, entry, target).map_err(|error| self.sink.report(*error))
    }

    /// Adds a file to the sources, and returns all of it. `-` is standard input.
    pub(super) fn read_source(&mut self, path: &Path) -> Result<Span, Reported> {
        let limit = if has_extension(path, "syl") {
            syntax::MAX_SOURCE_BYTES
        } else {
            MAX_IR_BYTES
        };
        let name = if is_dash(path) {
            Path::new("<stdin>")
        } else {
            path
        };
        let bytes = self.read(path, limit);
        let role = "source file";
        bytes
            .map_err(|error| source::unreadable(Span::UNKNOWN, role, path, &error))
            .and_then(|bytes| source::add_source(&mut self.sources, role, name, bytes))
            .map_err(|error| self.sink.report(error))
    }

    /// A file's bytes. `-` is standard input.
    pub(super) fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if !is_dash(path) {
            return source::read_at_most(std::fs::File::open(self.folder.join(path))?, limit);
        }
        if std::mem::replace(&mut self.is_stdin_read, true) {
            return Err(io::Error::other(
                "standard input can stand for only one file",
            ));
        }
        if self.streams.are_standard {
            // With `< FILE`, this leads to the file.
            let file = Named {
                path: "/dev/stdin".into(),
                span: Span::UNKNOWN,
            };
            self.protect(file, "standard input");
        }
        source::read_at_most(&mut self.streams.stdin, limit)
    }

    /// Lets diagnostics point at the path of `flag`.
    pub(super) fn named(&mut self, flag: &str, path: &Path) -> Named {
        Named {
            path: path.to_owned(),
            span: session::argument(&mut self.sources, flag, &path.to_string_lossy()).span,
        }
    }

    /// Keeps outputs away from a file, which is `what`.
    pub(super) fn protect(&mut self, file: Named, what: &'static str) {
        self.claimed.push(Claim { file, what });
    }

    /// Takes a file as an output, unless it is a source that has been read, or another output.
    pub(super) fn claim(&mut self, file: Named) -> Result<Destination, Reported> {
        let path = self.folder.join(&file.path);
        let is_same = |other: &Path| files::output::would_replace(&path, &self.folder.join(other));
        let mut sources = self
            .sources
            .files()
            .map(|source| Path::new(self.sources.name(source)));
        let clash = match self.claimed.iter().find(|claim| is_same(&claim.file.path)) {
            Some(claim) => Some((claim.what, claim.file.span)),
            None => sources
                .any(is_same)
                .then_some(("a source file", Span::UNKNOWN)),
        };
        if let Some((what, other)) = clash {
            return Err(self.sink.report(Overwrites {
                at: file.span,
                other: other.is_known().then_some(other),
                path: file.path.display().to_string(),
                what,
            }));
        }
        self.protect(file.clone(), "another output");
        Ok(Destination(file))
    }

    /// Claims the path of `flag`. With none, or `-`, it gives nothing, which means standard output.
    pub(super) fn destination(
        &mut self,
        flag: &str,
        path: Option<&Path>,
    ) -> Result<Option<Destination>, Reported> {
        let file = path
            .filter(|path| !is_dash(path))
            .map(|path| self.named(flag, path));
        file.map(|file| self.claim(file)).transpose()
    }

    /// Replaces a file with what `write` writes, or else prints that.
    pub(super) fn write(
        &mut self,
        destination: Option<&Destination>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Reported> {
        let Some(Destination(file)) = destination else {
            self.print_with(write);
            return Ok(());
        };
        files::output::replace(&self.folder.join(&file.path), write).map_err(|error| {
            self.sink.report(Unwritable {
                at: file.span,
                path: file.path.display().to_string(),
                reason: error.to_string(),
            })
        })
    }

    pub(super) fn finish(mut self, outcome: Outcome) -> u8 {
        let has_errors = self.sink.has_errors();
        let diagnostics = std::mem::take(&mut self.sink).into_diagnostics();
        self.print_error(render(&diagnostics, &self.sources, self.format));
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

    /// `advice` stands in for the error's own text.
    pub(super) fn usage(mut self, error: &clap::Error, advice: Option<String>) -> u8 {
        if error.use_stderr() {
            self.print_error(advice.unwrap_or_else(|| error.to_string()));
            2
        } else {
            self.print(error.to_string());
            0
        }
    }
}

fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
