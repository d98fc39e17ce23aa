//! Finds a compiler's untested errors and its crashes, and writes a small test for each.
//!
//! A run of the tool (`tool`, `batch`, `worker`) is judged (`finding`, `crash`, `stacks`, `flaws`,
//! `template`) and counted (`buckets`). Each bucket is then reduced and given a test (`review`,
//! `reduce`, `ready_test`), and written out (`report`, `html`, `output`); `job` orders these steps
//! in time. Inputs come from files (`corpus`) or from `fuzz` and `mutate`. `sites` finds the errors
//! in the compiler's source, `coverage` the tests of each, and `aim` steers towards the rest.

mod aim;
mod baseline;
mod batch;
mod buckets;
mod commands;
mod corpus;
mod coverage;
mod crash;
mod finding;
mod flaws;
mod fuzz;
mod html;
mod job;
mod mutate;
mod options;
mod outline;
mod output;
mod progress;
mod ready_test;
mod reduce;
mod report;
mod review;
mod shape;
mod sites;
mod stacks;
mod state;
mod suite;
mod summary;
mod template;
mod tokens;
mod tool;
mod worker;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::process;
#[doc(hidden)]
pub use mutate::{mutants, seeds};
use options::{Command, Options};
use progress::warn;
#[doc(hidden)]
pub use sites::struct_literals;
use tool::Stop;
pub use worker::{Verdict, serve};

/// The `sylvite-triage` program.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let options = Options::parse();
    let Some(command) = options.command else {
        let mut script = Vec::new();
        if let Some(shell) = options.completions {
            clap_complete::generate(
                shell,
                &mut Options::command(),
                "sylvite-triage",
                &mut script,
            );
        }
        let _ = std::io::stdout().write_all(&script);
        return ExitCode::SUCCESS;
    };
    let supervisor = process::Supervisor::start().map_err(Stop::Error);
    let result = supervisor.and_then(|_supervisor| match &command {
        Command::Coverage(options) => commands::coverage(options),
        Command::Fuzz(options) => commands::fuzz(options),
        Command::Sort(options) => commands::sort(options),
        Command::Reduce(options) => commands::reduce(options),
    });
    match (result, process::interruption()) {
        (Ok(failed), _) => return ExitCode::from(u8::from(failed)),
        (Err(_), Some(signal)) => {
            let advice = match command {
                Command::Fuzz(_) => "; run the same command to go on",
                _ => "",
            };
            warn(format_args!("interrupted{advice}"));
            return ExitCode::from(128 + signal as u8);
        }
        (Err(Stop::Error(message)), None) => warn(format_args!("error: {message}")),
        (Err(_), None) => warn(format_args!(
            "error: the time ran out before the tool had run on the given files: raise --seconds"
        )),
    }
    ExitCode::from(2)
}
