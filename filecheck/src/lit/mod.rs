//! A native lit: finds tests, runs their `RUN:` lines in parallel and reports the results. `googletest` and `custom` find and run the tests of other formats.
//!
//! `discovery` finds each test and its `config`. `execute` reads its `script`, applies the
//! `substitute` rules and hands the commands to the `shell`. `schedule` does that on many threads,
//! and `report` tells the results.
//!
//! A compiler written in Rust can build its own runner, in which it is called without starting
//! a process:
//!
//! ```no_run
//! use sylvite_filecheck::lit::{self, Call, Tool};
//!
//! fn compile(call: Call<'_>) -> i32 {
//!     i32::from(writeln!(call.stdout, "compiling {:?}", call.arguments).is_err())
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     lit::main(std::env::args_os(), &[Tool::new("my-compiler", compile)])
//! }
//! ```

mod bless;
mod condition;
mod config;
mod custom;
mod discovery;
mod execute;
mod googletest;
mod lint;
mod options;
mod outcome;
mod pattern;
mod report;
mod schedule;
mod script;
mod select;
mod self_verifying;
mod session;
mod shell;
mod substitute;
mod tools;
mod update;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

pub use tools::{Call, Tool};

/// Reads a test's directives, expands them and parses its commands, without running any.
/// Says whether all of that succeeds. For fuzzing.
#[doc(hidden)]
pub fn parse_only(source: &str) -> bool {
    let expander = substitute::Expander {
        substitutions: &[],
        recursion_limit: None,
        holds: &|condition| condition::holds(condition, &condition::Features::new()),
        source: "/suite/test".as_ref(),
        temporary_base: "/suite/Output/test".as_ref(),
    };
    let lines = script::Script::parse(source).and_then(|script| expander.expand(&script.steps));
    lines.is_ok_and(|lines| {
        lines
            .iter()
            .all(|line| shell::parse::parse(&line.command).is_ok())
    })
}

/// Runs as `sylvite-lit` does, with `tools` available to RUN lines beside the standard ones.
///
/// `arguments` starts with the program's name. Other programs reach the tools through links to
/// the current executable, so call this from `main` before anything else.
pub fn main(arguments: impl IntoIterator<Item = OsString>, tools: &[Tool]) -> ExitCode {
    let arguments: Vec<_> = arguments
        .into_iter()
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    let tools: Vec<_> = tools.iter().chain(tools::STANDARD).copied().collect();
    let linked = tools::run_if_linked(&arguments, &tools);
    ExitCode::from(linked.unwrap_or_else(|| run(arguments, tools)) as u8)
}

fn run(arguments: Vec<String>, tools: Vec<Tool>) -> i32 {
    session::run(options::Options::from_command_line(arguments), tools).unwrap_or_else(|error| {
        report::complain("error", &error);
        2
    })
}
