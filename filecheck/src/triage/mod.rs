//! Fuzz triage: turns many failing inputs into a short list of problems, each with a small test.
//!
//! A run of the tool (`tool`, `worker`) is judged (`finding`, `crash`, `flaws`, `template`) and
//! counted (`buckets`). Each bucket is then reduced (`reduce`), given a test (`ready_test`) and
//! written out (`report`, `html`). Inputs come from files (`corpus`) or from `fuzz` and `mutate`.

mod baseline;
mod buckets;
mod commands;
mod corpus;
mod crash;
mod finding;
mod flaws;
mod fuzz;
mod html;
mod mutate;
mod options;
mod progress;
mod ready_test;
mod reduce;
mod report;
mod state;
mod suite;
mod template;
mod tokens;
mod tool;
mod worker;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::process;
use options::{Command, Options};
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
    let result = process::Supervisor::start().and_then(|_supervisor| match &command {
        Command::Fuzz(options) => commands::fuzz(options),
        Command::Sort(options) => commands::sort(options),
        Command::Reduce(options) => commands::reduce(options),
    });
    match (result, process::interruption()) {
        (Ok(failed), _) => ExitCode::from(u8::from(failed)),
        (Err(_), Some(signal)) => {
            let advice = if matches!(command, Command::Fuzz(_)) {
                "; run the same command to go on"
            } else {
                ""
            };
            commands::warn(format_args!("interrupted{advice}"));
            ExitCode::from(128 + signal as u8)
        }
        (Err(message), None) => {
            commands::warn(format_args!("error: {message}"));
            ExitCode::from(2)
        }
    }
}
