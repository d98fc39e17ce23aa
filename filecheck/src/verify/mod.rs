//! `sylvite-verify`: checks the annotations in a file against the diagnostics of any tool.

mod tool;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser};

use crate::expect::{self, Chunk, Comment, Failure, Mode, Severity, Side};
use crate::{files, process};
use tool::Tool;

/// Blessing moves lines, and some messages quote line numbers, so it may take a few rounds.
const BLESSING_ROUNDS: usize = 4;

const EXAMPLES: &str = "\
Examples:
  sylvite-verify bad.c --ignore note -- gcc -fsyntax-only {}
  sylvite-verify bad.rs -- rustc --error-format=json --emit=metadata {}
  sylvite-verify --split-input-file invalid.mlir -- mlir-opt {}
  sylvite-verify --bless bad.c -- clang -fsyntax-only {}

An annotation is a comment such as:
  // expected-error @below <<part of the message>>

The exit status is 0 if annotations and diagnostics agree, 1 if they do not or the
tool crashed, and 2 if the check could not be made.";

/// Checks the `expected-error` annotations in a file against the diagnostics of a tool.
///
/// It reads `file:line:col: severity: message` lines, rustc's output and SARIF.
#[derive(Parser)]
#[command(name = "sylvite-verify", version, after_help = EXAMPLES, args_override_self = true)]
#[command(override_usage = "sylvite-verify [OPTIONS] FILE -- TOOL [ARGS]...")]
struct Options {
    /// The annotated file.
    #[arg(required_unless_present = "completions")]
    file: Option<PathBuf>,
    /// The command. `{}` stands for the file; without it, the file is standard input.
    #[arg(
        last = true,
        value_name = "TOOL",
        required_unless_present = "completions"
    )]
    command: Vec<String>,
    /// Runs the tool on each chunk between markers [default: `// -----` in the file's comment style].
    #[arg(long, value_name = "MARKER", require_equals = true)]
    split_input_file: Option<Option<String>>,
    /// Rewrites the annotations to match, and shows the diff.
    #[arg(long)]
    bless: bool,
    /// Lets diagnostics go without an annotation.
    #[arg(long)]
    only_expected: bool,
    /// Lets diagnostics of these severities go without an annotation.
    #[arg(long, value_name = "SEVERITY", value_delimiter = ',', value_parser = severity())]
    ignore: Vec<Severity>,
    /// Fails a run of the tool that takes longer; 0 means never.
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = process::seconds)]
    timeout: f64,
    /// What starts a comment, for new annotations and the split marker [default: from the file].
    #[arg(long, value_name = "OPENER", allow_hyphen_values = true)]
    comment: Option<String>,
    /// Prints a completion script for a shell.
    #[arg(long, value_name = "SHELL")]
    completions: Option<clap_complete::Shell>,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    let named = |name: String| {
        Severity::ALL
            .into_iter()
            .find(|it| it.name() == name)
            .ok_or("unknown")
    };
    PossibleValuesParser::new(Severity::ALL.map(Severity::name)).try_map(named)
}

/// Why the check ended without a verdict on the annotations.
enum Stop {
    /// The tool crashed, hung, or failed without saying why.
    ToolFailed(String),
    CannotRun(String),
}

/// Runs as `sylvite-verify` does, and gives the exit status. `arguments` starts with its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> i32 {
    let options = Options::parse_from(arguments);
    let result = match (&options.file, options.completions) {
        (Some(file), None) => verify(file, &options),
        (_, shell) => {
            let mut script = Vec::new();
            shell.inspect(|&shell| {
                clap_complete::generate(
                    shell,
                    &mut Options::command(),
                    "sylvite-verify",
                    &mut script,
                )
            });
            Ok((String::from_utf8_lossy(&script).into_owned(), String::new()))
        }
    };
    let (status, output, errors) = match result {
        Ok((output, errors)) => (i32::from(!errors.is_empty()), output, errors),
        Err(Stop::ToolFailed(report)) => (1, String::new(), report),
        Err(Stop::CannotRun(problem)) => (
            2,
            String::new(),
            format!("sylvite-verify: error: {problem}\n"),
        ),
    };
    if let Some(signal) = process::interruption() {
        return 128 + signal;
    }
    // A closed pipe changes nothing about the verdict.
    let _ = std::io::stdout().write_all(output.as_bytes());
    let _ = std::io::stderr().write_all(errors.as_bytes());
    status
}

/// Gives the diff of a blessing, and the report of the failures that remain.
fn verify(file: &std::path::Path, options: &Options) -> Result<(String, String), Stop> {
    let _supervisor = process::Supervisor::start().map_err(Stop::CannotRun)?;
    let bytes = std::fs::read(file)
        .map_err(files::cannot("read", file))
        .map_err(Stop::CannotRun)?;
    let (name, source) = (file.to_string_lossy(), String::from_utf8_lossy(&bytes));
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(Stop::CannotRun(format!(
            "`{name}` is UTF-16; save it as UTF-8"
        )));
    }
    let comment = match &options.comment {
        Some(opener) => Comment {
            opener: opener.clone(),
            closer: String::new(),
        },
        None => Comment::of(file, &source),
    };
    let tool = Tool::new(file, &source, options);
    let mut text = source.to_string();
    for round in 0.. {
        let checked = check(&text, &tool, &comment, options)?;
        let failures: Vec<_> = checked
            .iter()
            .flat_map(|(_, failures)| failures)
            .cloned()
            .collect();
        if failures.is_empty() {
            break;
        }
        if round == BLESSING_ROUNDS {
            // Some messages stay on the first line, and some lines are inside comments.
            text = source.to_string();
            continue;
        }
        if !options.bless || round > 2 * BLESSING_ROUNDS {
            let verdict = if options.bless {
                "note: blessing does not settle, so nothing is written\n"
            } else {
                ""
            };
            return Ok((
                String::new(),
                expect::render(&failures, &name, &text) + verdict,
            ));
        }
        let side = if round < BLESSING_ROUNDS {
            Side::Above
        } else {
            Side::End
        };
        match expect::blessed(&text, &checked, &comment, side) {
            Ok(blessed) => text = blessed,
            Err(problem) => return Ok((String::new(), format!("{name}: error: {problem}\n"))),
        }
    }
    let diff = if text == source {
        Ok(String::new())
    } else {
        expect::save(file, &source, &text)
    };
    Ok((diff.map_err(Stop::CannotRun)?, String::new()))
}

fn check<'a>(
    text: &'a str,
    tool: &Tool<'_>,
    comment: &Comment,
    options: &Options,
) -> Result<Vec<(Chunk<'a>, Vec<Failure>)>, Stop> {
    let chunks = match &options.split_input_file {
        None => vec![Chunk::whole(text)],
        Some(Some(marker)) => expect::split(text, marker),
        Some(None) if text.contains(expect::SPLIT_MARKER) => {
            expect::split(text, expect::SPLIT_MARKER)
        }
        Some(None) => expect::split(text, &format!("{} -----", comment.opener)),
    };
    let mode = if options.only_expected {
        Mode::OnlyExpected
    } else {
        Mode::All
    };
    let check_chunk = |chunk: Chunk<'a>| {
        let messages = tool.run(&chunk)?;
        let is_optional = |it: &&crate::tool_output::Message| {
            it.is_nested || options.ignore.contains(&it.diagnostic.severity)
        };
        let (optional, required): (Vec<_>, Vec<_>) = messages.iter().partition(is_optional);
        let diagnostics: Vec<_> = required
            .iter()
            .chain(&optional)
            .map(|it| it.diagnostic.clone())
            .collect();
        let mut failures = expect::check(&chunk, &diagnostics, mode);
        failures.retain(|failure| match failure {
            Failure::Unexpected(diagnostic) => {
                optional.iter().all(|it| it.diagnostic != *diagnostic)
            }
            _ => true,
        });
        Ok((chunk, failures))
    };
    // A marker at either end of the file leaves nothing to compile.
    let is_split = chunks.len() > 1;
    chunks
        .into_iter()
        .filter(|chunk| !is_split || !chunk.text.trim().is_empty())
        .map(check_chunk)
        .collect()
}
