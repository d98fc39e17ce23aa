//! The command line. It keeps no global state, so that tests can call it from many threads.

mod bindings;
mod build;
mod check;
mod chunks;
mod console;
mod explain;
mod mlir;
mod opt;
mod passes;
pub mod probe;
mod run;
mod selection;
mod targets;
mod timing;
mod tune;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use sylvite_verifier::diag::Format;

use self::console::{Console, Streams};
use crate::session;
use crate::timing::timed;

const EXAMPLES: &str = "\
Examples:
  sylvite run sharpen.syl --input photo.png --output sharp.png --param amount=2
  sylvite check sharpen.syl
  sylvite build sharpen.syl --emit loops
  sylvite explain T0001

Exit status: 0 on success, 1 on errors in the input, 2 on bad usage.";

/// A compiler for array and image pipelines.
#[derive(Parser)]
#[command(name = "sylvite", version, propagate_version = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How to print diagnostics, which go to standard error
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        default_value = "human",
        display_order = 100
    )]
    error_format: ErrorFormat,
    /// When to colour diagnostics
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", default_missing_value = "always", num_args = 0..=1, require_equals = true, display_order = 100)]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Opt(opt::Opt),
    Run(run::Run),
    Build(build::Build),
    Tune(tune::Tune),
    Explain(explain::Explain),
    Targets(targets::Targets),
    /// Print a script that completes sylvite's arguments in a shell
    #[command(after_help = "Example:\n  source <(sylvite completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum ErrorFormat {
    /// The source, with carets and help
    Human,
    /// file:line:col: error: message
    Short,
    /// One object on each line
    Json,
    /// One SARIF 2.1.0 log
    Sarif,
}

/// Runs the program that the process was started as.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let wants_color = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    let streams = Streams {
        stdin: &mut io::stdin(),
        stdout: &mut io::stdout(),
        stderr: &mut io::stderr(),
        are_standard: true,
    };
    ExitCode::from(execute(&arguments, Path::new(""), streams, wants_color))
}

/// Runs `sylvite` with `arguments`, as if in `folder`, and returns its exit status.
pub fn run(
    arguments: &[impl AsRef<OsStr>],
    folder: &Path,
    stdin: &mut dyn Read,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> i32 {
    let arguments: Vec<OsString> = arguments
        .iter()
        .map(|argument| argument.as_ref().to_owned())
        .collect();
    execute(
        &arguments,
        folder,
        Streams {
            stdin,
            stdout,
            stderr,
            are_standard: false,
        },
        false,
    )
    .into()
}

fn execute<'a>(
    arguments: &[OsString],
    folder: &'a Path,
    streams: Streams<'a>,
    wants_color: bool,
) -> u8 {
    if std::env::var_os("SYLVITE_TIME_PASSES").is_some() {
        crate::timing::start_reporting();
    }
    let mut console = Console::new(folder, streams);
    let is_opt = arguments.first().is_some_and(|command| command == "opt");
    let parsed = timed("read the command line", || {
        Arguments::try_parse_from(normalized(arguments, is_opt))
    });
    match parsed {
        Ok(arguments) => {
            console.format = arguments.format(wants_color);
            let outcome = session::deep(|| arguments.command.run(&mut console));
            console.finish(outcome)
        }
        Err(error) => console.usage(&error, mlir::advice_for_flag(&error).filter(|_| is_opt)),
    }
}

/// Joins `--color WHEN`, so that a bare `--color` may stand before a file's name.
fn normalized(arguments: &[OsString], is_opt: bool) -> Vec<OsString> {
    let mut joined = vec![OsString::from("sylvite")];
    for argument in arguments {
        match joined.last_mut() {
            Some(last)
                if last == "--color"
                    && ["auto", "always", "never"]
                        .iter()
                        .any(|when| argument == when) =>
            {
                last.extend([OsStr::new("="), argument]);
            }
            _ if mlir::lacks_a_dash(argument, is_opt) => {
                joined.push([OsStr::new("-"), argument].into_iter().collect());
            }
            _ => joined.push(argument.clone()),
        }
    }
    joined
}

impl Arguments {
    fn format(&self, wants_color: bool) -> Format {
        match (self.error_format, self.color) {
            (ErrorFormat::Human, clap::ColorChoice::Always) => Format::HumanColored,
            (ErrorFormat::Human, clap::ColorChoice::Auto) if wants_color => Format::HumanColored,
            (ErrorFormat::Human, _) => Format::Human,
            (ErrorFormat::Short, _) => Format::Short,
            (ErrorFormat::Json, _) => Format::Json,
            (ErrorFormat::Sarif, _) => Format::Sarif,
        }
    }
}

impl Command {
    fn run(self, console: &mut Console<'_>) -> console::Outcome {
        match self {
            Self::Check(command) => command.run(console),
            Self::Run(command) => command.run(console),
            Self::Opt(command) => command.run(console),
            Self::Build(command) => command.run(console),
            Self::Tune(command) => command.run(console),
            Self::Targets(command) => command.run(console),
            Self::Explain(command) => command.run(console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "sylvite", &mut script);
                console.print(script);
                Ok(())
            }
        }
    }
}
