//! FileCheck: checks that an input holds the patterns written in a check file.
//!
//! [`run`] is the whole program. It touches no global state, so any number of threads may call it.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("test.txt"), "CHECK: [[REG:r[0-9]+]] = add [[REG]]")?;
//! let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
//! let mut input = "r1 = add r1, 4".as_bytes();
//! let status = sylvite_filecheck::check::run(
//!     &["test.txt"], folder.path(), &|_| None, &mut input, &mut stdout, &mut stderr,
//! );
//! assert_eq!(status, 0);
//! # Ok::<(), std::io::Error>(())
//! ```

mod attempt;
mod directive;
mod dump;
mod event;
mod expression;
mod lint;
mod nearest;
mod number;
mod options;
mod pattern;
mod posix;
mod report;
mod script;
mod text;
mod variables;
mod verify;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use attempt::Session;
use directive::Kind;
use lint::OtherRuns;
use options::{DumpWhen, Options, Prefixes};
use posix::Haystack;
use report::{Reporter, Severity};
use script::{Script, ScriptError, Sources};
use text::{Problem, Source};
use variables::Values;

const SUCCESS: i32 = 0;
const MISMATCH: i32 = 1;
const BAD_USAGE: i32 = 2;

/// Runs FileCheck and returns its exit status.
///
/// `args` leaves out the program's name, relative paths start at `cwd`, and `env` looks up
/// environment variables. Messages are coloured only with `--color`.
pub fn run(
    args: &[impl AsRef<OsStr>],
    cwd: &Path,
    env: &dyn Fn(&str) -> Option<OsString>,
    stdin: &mut dyn Read,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> i32 {
    // Write errors are dropped throughout, so that a closed pipe ends the program quietly.
    let options = match Options::read(args, cwd, env("FILECHECK_OPTS")) {
        Ok(options) => options,
        Err(error) if error.use_stderr() => {
            let _ = write!(stderr, "{error}");
            // LLVM's option parser exits with 1, before FileCheck can choose 2.
            return MISMATCH;
        }
        Err(help_or_version) => {
            let _ = write!(stdout, "{help_or_version}");
            return SUCCESS;
        }
    };
    let mut answer = Vec::new();
    if let Some(shell) = options.completions {
        clap_complete::generate(
            shell,
            &mut Options::command_line(),
            "sylvite-filecheck",
            &mut answer,
        );
    } else if options.dump_when() == DumpWhen::Help {
        answer.extend(dump::HELP.bytes());
    } else {
        let reporter = Reporter::new(stderr, options.color, options.strict);
        return Run {
            options: &options,
            cwd,
            stdin,
            reporter,
        }
        .check()
        .unwrap_or_else(|status| status);
    }
    let _ = stdout.write_all(&answer);
    SUCCESS
}

struct Run<'a> {
    options: &'a Options,
    cwd: &'a Path,
    stdin: &'a mut dyn Read,
    reporter: Reporter<'a>,
}

/// An exit status that ends a run early, after its reason was reported.
type Stop = i32;

impl Run<'_> {
    fn check(&mut self) -> Result<i32, Stop> {
        let options = self.options;
        let path = options
            .check_file
            .as_ref()
            .ok_or_else(|| self.refuse("<check-file> not specified"))?;
        let prefixes = options.prefixes();
        prefixes.validate().map_err(|reason| self.refuse(reason))?;
        let (name, bytes) = self.read(path, "check")?;
        let sources = Sources::new(
            Source::check_file(name, bytes, options.strict_whitespace),
            options,
        );
        let (script, values) = self.parse(&sources, &prefixes)?;

        let (name, mut bytes) = self.read(
            options.input_file.as_deref().unwrap_or(Path::new("-")),
            "input",
        )?;
        if bytes.is_empty() && !options.allow_empty {
            self.refuse(format_args!("'{name}' is empty."));
            self.reporter.help(Some("the command before FileCheck printed nothing; pass --allow-empty if that is intended"));
            return Err(BAD_USAGE);
        }
        text::canonicalize(&mut bytes, options.strict_whitespace);
        Ok(self.verify(
            &script,
            values,
            &Source::new(name, bytes),
            &sources.check_file,
        ))
    }

    fn refuse(&mut self, message: impl std::fmt::Display) -> Stop {
        self.reporter.general(Severity::Error, message);
        BAD_USAGE
    }

    /// Gives a file's name in messages, and its contents.
    fn read(&mut self, path: &Path, role: &str) -> Result<(String, Vec<u8>), Stop> {
        let (name, bytes): (String, io::Result<Vec<u8>>) = if path == Path::new("-") {
            let mut bytes = Vec::new();
            (
                "<stdin>".to_owned(),
                self.stdin.read_to_end(&mut bytes).map(|_| bytes),
            )
        } else {
            (
                path.display().to_string(),
                std::fs::read(self.cwd.join(path)),
            )
        };
        let bytes = bytes.map_err(|error| {
            self.refuse(format_args!("Could not open {role} file '{name}': {error}"))
        })?;
        Ok((name, bytes))
    }

    /// Parses the script and reports what in it checks nothing.
    fn parse<'s>(
        &mut self,
        sources: &'s Sources,
        prefixes: &Prefixes,
    ) -> Result<(Script<'s>, Values<'s>), Stop> {
        let check_file = &sources.check_file;
        let parsed = Script::parse(sources, self.options, prefixes);
        let dead = lint::dead_directives(check_file.bytes(), prefixes, OtherRuns::InRunLines);
        let mut warnings: Vec<(&Source, Problem<'_>)> = dead
            .into_iter()
            .map(|problem| (check_file, problem))
            .collect();
        let parsed = match parsed {
            Ok((mut script, values)) => {
                warnings.append(&mut script.tolerated);
                warnings.extend(nots_with_plain_escapes(&script));
                Ok((script, values))
            }
            Err(ScriptError::At(source, problem)) => {
                self.reporter.problem(Severity::Error, source, &problem);
                Err(problem.exit_code)
            }
            Err(ScriptError::NoDirectives { message, help }) => {
                self.refuse(message);
                self.reporter.help(help);
                Err(BAD_USAGE)
            }
        };
        for (source, problem) in &warnings {
            self.reporter
                .problem(self.reporter.warnings, source, problem);
        }
        if self.options.strict && !warnings.is_empty() {
            Err(BAD_USAGE)
        } else {
            parsed
        }
    }

    fn verify(
        &mut self,
        script: &Script<'_>,
        values: Values<'_>,
        input: &Source,
        check_file: &Source,
    ) -> i32 {
        let options = self.options;
        let exact = input.bytes();
        let folded = options.ignore_case.then(|| exact.to_ascii_lowercase());
        let haystack = Haystack {
            folded: folded.as_deref().unwrap_or(exact),
            exact,
        };
        let mut session = Session {
            options,
            names: &script.names,
            input: haystack,
            values,
            events: Vec::new(),
        };
        let held = verify::verify(script, &mut session);
        let events = session.events;
        let passed =
            held && !(options.strict && events.iter().any(|event| event.outcome.is_warning()));

        let when = options.dump_when();
        // Remarks are many, so they go to the dump unless there can be none.
        for event in &events {
            if event.outcome.is_failure() || event.outcome.is_warning() || when == DumpWhen::Never {
                self.reporter.event(event, input);
            }
        }
        if let Some(cause) = text::encoding_mark(exact).filter(|_| !held) {
            self.reporter
                .general(Severity::Note, format_args!("the input {cause}"));
        }
        if when == DumpWhen::Always || (when == DumpWhen::Fail && !passed) {
            dump::dump(
                &mut self.reporter,
                &events,
                input,
                &check_file.name,
                options,
            );
        }
        if passed { SUCCESS } else { MISMATCH }
    }
}

/// A NOT with `\d` passes whatever digits the input holds, so no failure would ever explain it.
fn nots_with_plain_escapes<'a>(
    script: &Script<'a>,
) -> impl Iterator<Item = (&'a Source, Problem<'a>)> {
    let unordered = script
        .implicit_nots
        .iter()
        .chain(script.steps.iter().flat_map(|step| &step.unordered));
    unordered
        .filter(|directive| directive.head.kind == Kind::Not)
        .filter_map(|directive| {
            let letter = directive.pattern.plain_escape?;
            let message = format!("{}: `\\{letter}` excludes only a letter", directive.head);
            Some((
                directive.source,
                Problem::new(directive.pattern.text, message)
                    .with_help(report::plain_escape_help(letter)),
            ))
        })
}

/// What a FileCheck command line says about which directives it reads.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invocation {
    pub check_file: PathBuf,
    pub prefixes: Vec<String>,
    pub comment_prefixes: Vec<String>,
}

impl Invocation {
    /// Gives `None` for a command line that FileCheck would refuse.
    pub fn parse(args: &[impl AsRef<OsStr>]) -> Option<Self> {
        let options = Options::read(args, Path::new(""), None).ok()?;
        let Prefixes { check, comment } = options.prefixes();
        Some(Self {
            check_file: options.check_file?,
            prefixes: check,
            comment_prefixes: comment,
        })
    }
}

/// A line that looks like a directive and checks nothing.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub help: String,
}

/// Finds the dead directives of a check file, given every FileCheck command that reads it.
#[doc(hidden)]
pub fn dead_directives(source: &[u8], runs: &[Invocation]) -> Vec<Warning> {
    let mut prefixes = Prefixes {
        check: runs
            .iter()
            .flat_map(|run| run.prefixes.iter().cloned())
            .collect(),
        comment: runs
            .iter()
            .flat_map(|run| run.comment_prefixes.iter().cloned())
            .collect(),
    };
    if runs.is_empty() {
        prefixes.comment = Options::default().prefixes().comment;
    }
    let source = Source::new("", source.to_vec());
    let problems = lint::dead_directives(source.bytes(), &prefixes, OtherRuns::None);
    let warning = |problem: Problem<'_>| {
        let place = source.place(text::offset_in(source.bytes(), problem.at));
        Warning {
            line: place.line,
            column: place.indent + 1,
            message: problem.message,
            help: problem.help.unwrap_or_default(),
        }
    };
    problems.into_iter().map(warning).collect()
}

/// Parses and lints a check file without matching it, and says whether it is valid. For fuzzing.
#[doc(hidden)]
pub fn parse_only(source: &[u8]) -> bool {
    let options = Options::default();
    let prefixes = options.prefixes();
    let sources = Sources::new(
        Source::check_file(String::new(), source.to_vec(), false),
        &options,
    );
    let mut sink = io::sink();
    let reporter = Reporter::new(&mut sink, false, false);
    let mut run = Run {
        options: &options,
        cwd: Path::new(""),
        stdin: &mut io::empty(),
        reporter,
    };
    run.parse(&sources, &prefixes).is_ok()
}
