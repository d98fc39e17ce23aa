//! The command line of `sylvite-triage`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use super::corpus::is_extension;
use super::tool::Tool;

const EXAMPLES: &str = "\
Examples:
  sylvite-triage sort crashes/ --out triage --extension mlir -- mlir-opt {}
  sylvite-triage fuzz --seeds test/ --out triage --seconds 600 -- gcc -fsyntax-only {}
  sylvite-triage reduce big.c -o small.c -- clang -c {} -o /dev/null
  sylvite-triage sort corpus/ --out triage --baseline known.json -- tool {}

`{}` stands for the input file; without it, the file is standard input. The exit status is 0
when the work is done, 1 for a problem that --baseline lacks or if there is nothing to reduce,
and 2 on an error.";

/// Turns a fuzzer's failing inputs into a short list of distinct problems, each with a small test
#[derive(Parser)]
#[command(name = "sylvite-triage", version, after_help = EXAMPLES, arg_required_else_help = true)]
pub(super) struct Options {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Mutate a folder of tests, and sort what the tool says of the mutants
    #[command(after_help = EXAMPLES)]
    Fuzz(Fuzz),
    /// Sort inputs that already exist, such as libFuzzer's or AFL's
    #[command(after_help = EXAMPLES)]
    Sort(Sort),
    /// Shrink one input while the tool fails on it in the same way
    #[command(after_help = EXAMPLES)]
    Reduce(Reduce),
}

#[derive(Args)]
pub(super) struct Fuzz {
    /// The starting tests, which are cut at `// -----`
    #[arg(long, value_name = "DIR", required = true)]
    pub seeds: Vec<PathBuf>,
    /// Stop at this many mutants, counting those of earlier runs into the same --out
    #[arg(long, value_name = "N")]
    pub runs: Option<u64>,
    /// Stop after this long [default: 60, unless --runs is given]
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// The same seed gives the same mutants
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub report: ReportOptions,
    #[command(flatten)]
    pub tool: ToolOptions,
}

#[derive(Args)]
pub(super) struct Sort {
    /// The inputs
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    #[command(flatten)]
    pub report: ReportOptions,
    #[command(flatten)]
    pub tool: ToolOptions,
}

#[derive(Args)]
pub(super) struct Reduce {
    /// The input
    pub file: PathBuf,
    /// Where to write the reduced input
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    #[command(flatten)]
    pub tool: ToolOptions,
}

#[derive(Args)]
pub(super) struct ReportOptions {
    /// The folder for report.json, report.html, reduced inputs and tests
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Tests whose annotations say which diagnostics are not new [default: the seeds or inputs]
    #[arg(long, value_name = "DIR")]
    pub suite: Vec<PathBuf>,
    /// A file of known problems: exit with 1 if there are others
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Add this run's problems to the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// The command in the RUN line of each test [default: sylvite-verify %s -- TOOL]
    #[arg(long, value_name = "COMMAND")]
    pub run_line: Option<String>,
    /// How comments start in the tests [default: by the extension, or the first of // # ; -- that works]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub comment: Option<String>,
    /// How many inputs to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
pub(super) struct ToolOptions {
    /// How long the tool may take on one input
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// The tool's address space; 0 lifts the limit, as sanitizers need
    #[arg(long, value_name = "MIB", default_value_t = 4096)]
    memory: u32,
    /// The extension that the tool sees [default: each file's own]. With fuzz, it also picks the seeds
    #[arg(long, value_name = "EXT", value_parser = extension)]
    pub extension: Option<String>,
    /// The most runs of the tool to spend on reducing one input
    #[arg(long, value_name = "N", default_value_t = 3000)]
    pub reduce_runs: usize,
    /// Keep the tool running between inputs; it must be built on `triage::serve`
    #[arg(long)]
    in_process: bool,
    /// The tool and its arguments
    #[arg(last = true, required = true, value_name = "TOOL")]
    words: Vec<String>,
}

impl ToolOptions {
    pub fn tool(&self) -> Tool {
        let memory = (self.memory > 0).then_some(u64::from(self.memory) << 20);
        Tool {
            words: self.words.clone(),
            timeout: self.timeout,
            memory,
            in_process: self.in_process,
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero())
        .ok_or("give a number of seconds above 0")
}

fn extension(text: &str) -> Result<String, &'static str> {
    let text = text.trim_start_matches('.');
    is_extension(text)
        .then(|| text.to_owned())
        .ok_or("give up to 16 letters and digits")
}
