//! `--in-process`: one process checks many inputs by calling the compiler as a library.
//!
//! Triage stays outside that process, so a stack overflow, an endless loop or a runaway
//! allocation costs only a restart. A request is one length-prefixed frame, which holds a frame for
//! the extension and one for the text of each input. The answer is one frame of JSON.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, BufReader, PipeWriter, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::tool::{Input, Observation, Outcome, Tool};
use crate::expect::{Diagnostic, Severity};
use crate::files::cannot;
use crate::process::{self, Ending, Groups, Restrictions};

/// Set for a worker, to the version of the protocol.
const VARIABLE: &str = "SYLVITE_TRIAGE_WORKER";
const GREETING: &[u8] = b"sylvite-triage worker 1";
const STARTUP_TIME: Duration = Duration::from_secs(30);
const PANIC_STATUS: i32 = 101;

/// What a compiler says of one input.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Verdict {
    pub accepted: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// The index of a diagnostic that is still there after its suggested fix is applied.
    pub unfixed: Option<usize>,
}

/// The `main` of a program for `sylvite-triage --in-process`. `check` gets an extension and a text.
///
/// Started by hand with a file's name, the program checks that file and prints its diagnostics.
pub fn serve(check: impl Fn(&str, &[u8]) -> Verdict) -> ExitCode {
    let result = match std::env::args_os()
        .next_back()
        .filter(|_| std::env::args_os().len() > 1)
    {
        _ if std::env::var_os(VARIABLE).is_some() => answer_requests(check).map(|()| true),
        Some(path) => check_file(Path::new(&path), check),
        None => Err(io::Error::other("give the file to check")),
    };
    match result {
        Ok(accepted) => ExitCode::from(u8::from(!accepted)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn check_file(path: &Path, check: impl Fn(&str, &[u8]) -> Verdict) -> io::Result<bool> {
    let verdict = check(
        &path.extension().unwrap_or_default().to_string_lossy(),
        &fs::read(path)?,
    );
    for diagnostic in &verdict.diagnostics {
        writeln!(
            io::stderr(),
            "{}",
            describe(diagnostic, &path.to_string_lossy())
        )?;
    }
    Ok(verdict.accepted)
}

/// A diagnostic in the GNU style.
pub(super) fn describe(diagnostic: &Diagnostic, file: &str) -> String {
    let position: String = [diagnostic.line, diagnostic.column]
        .iter()
        .map_while(|part| part.map(|part| format!(":{part}")))
        .collect();
    let code = diagnostic
        .code
        .as_ref()
        .map_or_else(String::new, |code| format!("[{code}]"));
    format!(
        "{}{position}: {}{code}: {}",
        diagnostic.file.as_deref().unwrap_or(file),
        diagnostic.severity,
        diagnostic.message
    )
}

type WireDiagnostic = (
    usize,
    Option<String>,
    Option<usize>,
    Option<usize>,
    Option<String>,
    String,
);

#[derive(Serialize, Deserialize)]
struct Answer(i32, String, Option<usize>, Vec<WireDiagnostic>);

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        let pack = |diagnostic: Diagnostic| {
            let severity = Severity::ALL
                .iter()
                .position(|severity| *severity == diagnostic.severity)
                .unwrap_or(0);
            (
                severity,
                diagnostic.file,
                diagnostic.line,
                diagnostic.column,
                diagnostic.code,
                diagnostic.message,
            )
        };
        Self(
            i32::from(!verdict.accepted),
            String::new(),
            verdict.unfixed,
            verdict.diagnostics.into_iter().map(pack).collect(),
        )
    }
}

impl From<Answer> for Observation {
    fn from(Answer(status, output, unfixed, diagnostics): Answer) -> Self {
        let unpack = |(severity, file, line, column, code, message): WireDiagnostic| {
            let severity = Severity::ALL
                .get(severity)
                .copied()
                .unwrap_or(Severity::Error);
            Diagnostic {
                file,
                column,
                code,
                ..Diagnostic::new(severity, line, message)
            }
        };
        Self {
            output,
            unfixed,
            diagnostics: diagnostics.into_iter().map(unpack).collect(),
            ..Self::ended(Ending::Exit(status))
        }
    }
}

thread_local! {
    static LAST_PANIC: RefCell<String> = RefCell::default();
}

fn answer_requests(check: impl Fn(&str, &[u8]) -> Verdict) -> io::Result<()> {
    panic::set_hook(Box::new(|panic| {
        LAST_PANIC.set(format!("thread 'main' {panic}\n"))
    }));
    let (mut requests, mut answers) = (io::stdin().lock(), io::stdout().lock());
    let mut send = |bytes: &[u8]| {
        answers
            .write_all(&frame(bytes))
            .and_then(|()| answers.flush())
    };
    send(GREETING)?;
    while let Ok(request) = read_frame(&mut requests) {
        let (mut rest, mut answered) = (request.as_slice(), Vec::new());
        while !rest.is_empty() {
            let (extension, text) = (read_frame(&mut rest)?, read_frame(&mut rest)?);
            let verdict = panic::catch_unwind(AssertUnwindSafe(|| {
                check(&String::from_utf8_lossy(&extension), &text)
            }));
            answered.push(verdict.map_or_else(
                |_| Answer(PANIC_STATUS, LAST_PANIC.take(), None, Vec::new()),
                Answer::from,
            ));
        }
        send(&serde_json::to_vec(&answered)?)?;
    }
    Ok(())
}

fn frame(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u64).to_le_bytes(), bytes].concat()
}

fn read_frame(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    source.read_exact(&mut length)?;
    let (length, mut bytes) = (u64::from_le_bytes(length), Vec::new());
    if source.take(length).read_to_end(&mut bytes)? as u64 == length {
        Ok(bytes)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

/// Triage's end of a worker. Dropping it ends the process.
pub(super) struct Worker {
    groups: Groups,
    process: u32,
    requests: PipeWriter,
    answers: Receiver<Vec<u8>>,
    error_log: PathBuf,
    has_timed_out: bool,
}

impl Worker {
    pub(super) fn start(tool: &Tool, memory: Option<u64>, folder: &Path) -> Outcome<Self> {
        let error_log = folder.join("stderr");
        let errors = File::create(&error_log).map_err(cannot("write", &error_log))?;
        let worker = Self::spawn(tool, memory, errors, error_log)
            .map_err(|error| tool.cannot_start(error))?;
        if worker
            .answers
            .recv_timeout(STARTUP_TIME)
            .is_ok_and(|greeting| greeting == GREETING)
        {
            return Ok(worker);
        }
        super::tool::check_interruption()?;
        Err(format!(
            "`{}` does not answer as a worker: --in-process needs a program built on `triage::serve`",
            tool.words[0]
        )
        .into())
    }

    fn spawn(
        tool: &Tool,
        memory: Option<u64>,
        errors: File,
        error_log: PathBuf,
    ) -> io::Result<Self> {
        let (request_reader, requests) = io::pipe()?;
        let (answer_reader, answer_writer) = io::pipe()?;
        let mut command = tool.command(Path::new("-"));
        command
            .env(VARIABLE, "1")
            .stdin(request_reader)
            .stdout(answer_writer)
            .stderr(errors);
        Restrictions::memory(memory).impose_on(&mut command);
        let groups = Groups::new();
        let process = groups.spawn(command)?;
        let (sender, answers) = mpsc::channel();
        let mut reader = BufReader::new(answer_reader);
        std::thread::Builder::new().spawn(move || {
            std::iter::from_fn(|| read_frame(&mut reader).ok())
                .try_for_each(|answer| sender.send(answer))
        })?;
        Ok(Self {
            groups,
            process,
            requests,
            answers,
            error_log,
            has_timed_out: false,
        })
    }

    /// Gives `None` if the worker dies or runs out of time.
    pub(super) fn ask(&mut self, inputs: &[Input], timeout: Duration) -> Option<Vec<Observation>> {
        let frames: Vec<Vec<u8>> = inputs
            .iter()
            .flat_map(|input| [frame(input.extension.as_bytes()), frame(&input.text)])
            .collect();
        self.requests.write_all(&frame(&frames.concat())).ok()?;
        let answer = self.answers.recv_timeout(timeout);
        self.has_timed_out = answer == Err(RecvTimeoutError::Timeout);
        let answers: Vec<Answer> = serde_json::from_slice(&answer.ok()?).ok()?;
        (answers.len() == inputs.len())
            .then(|| answers.into_iter().map(Observation::from).collect())
    }

    pub(super) fn cause_of_death(self) -> Outcome<Observation> {
        let deadline = Instant::now()
            + if self.has_timed_out {
                Duration::ZERO
            } else {
                STARTUP_TIME
            };
        let ending = process::wait_until(self.process, Some(deadline))
            .map_err(|error| format!("cannot wait for the worker: {error}"))?;
        self.groups.kill();
        let output = fs::read(&self.error_log).map_err(cannot("read", &self.error_log))?;
        Ok(Observation {
            output: String::from_utf8_lossy(&output).into_owned(),
            ..Observation::ended(ending)
        })
    }
}
