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

mod align;
mod attempt;
mod bless;
mod dag;
mod directive;
mod dump;
mod event;
mod expression;
mod grams;
mod invocation;
mod lint;
mod nearest;
mod number;
mod options;
mod pattern;
mod posix;
mod program;
mod record;
mod report;
mod run;
mod run_lines;
mod script;
mod steps;
mod text;
mod variables;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::Path;

pub(crate) use invocation::{Invocation, lint};
use options::{DumpWhen, Options};
use program::Program;
pub(crate) use record::Recorded;
use run::Run;
use script::Sources;
use text::Source;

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
        let mut program = Program {
            run: Run::new(&options, stderr),
            cwd,
            stdin,
        };
        let status = match &options.record {
            Some(records) => {
                let call = record::Call {
                    arguments: args.iter().map(|arg| arg.as_ref().to_owned()).collect(),
                    from_environment: env("FILECHECK_OPTS"),
                    folder: program.absolute("."),
                };
                program.record(&call, records)
            }
            None if options.bless => program.bless(stdout),
            None => program.check(),
        };
        return status.unwrap_or_else(|status| status);
    }
    let _ = stdout.write_all(&answer);
    SUCCESS
}

/// Parses and lints a check file without matching it, and says whether it is valid. For fuzzing.
#[doc(hidden)]
pub fn parse_only(source: &[u8]) -> bool {
    let options = Options::default();
    let sources = Sources::new(
        Source::check_file(String::new(), source.to_vec(), false),
        &options,
    );
    Run::new(&options, &mut io::sink()).parse(&sources).is_ok()
}
