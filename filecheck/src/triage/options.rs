//! The command line of `sylvite-triage`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, Parser, Subcommand};

use super::baseline::Baseline;
use super::corpus::is_extension;
use super::sites::Sites;
use super::tool::{Limits, Mode, Outcome, Pool, Tool};

const MAX_JOBS: usize = 1024;

const EXAMPLES: &str = "\
Examples:
  sylvite-triage coverage --source lib/ --suite test/ --out triage -- mlir-opt {}
  sylvite-triage fuzz --source lib/ --seeds test/ --out triage --batch -- mlir-opt {}
  sylvite-triage sort crashes/ --out triage --extension mlir -- mlir-opt {}
  sylvite-triage fuzz --seeds test/ --out triage --seconds 600 -- gcc -fsyntax-only {}
  sylvite-triage reduce big.c -o small.c -- clang -c {} -o /dev/null
  sylvite-triage reduce big.c -o small.c --test ./interesting.sh
  sylvite-triage sort corpus/ --out triage --baseline known.json -- tool {}

`{}` stands for the input file; without it, the file is standard input. The exit status is 0
when the work is done, 1 for a problem or an untested site that --baseline lacks or if there is
nothing to reduce, and 2 on an error.";

/// Finds a compiler's untested errors and its crashes, and writes a small test for each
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
    /// List the errors in a compiler's source that no test expects
    #[command(after_help = EXAMPLES)]
    Coverage(Coverage),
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
pub(super) struct Coverage {
    /// The compiler's C, C++, Rust or Python files, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
    pub source: Vec<PathBuf>,
    /// The tests, with their `expected-error` annotations
    #[arg(long, value_name = "DIR", num_args = 1.., required = true)]
    pub suite: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub tool: ToolOptions,
}

#[derive(Args)]
pub(super) struct Fuzz {
    /// The starting tests, which are cut at `// -----` [default: the suite]
    #[arg(long, value_name = "DIR", num_args = 1.., required_unless_present = "suite")]
    pub seeds: Vec<PathBuf>,
    /// Stop at this many mutants, counting those of earlier runs into the same --out
    #[arg(long, value_name = "N")]
    pub runs: Option<u64>,
    /// The same seed gives the same mutants
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub report: ReportOptions,
}

#[derive(Args)]
pub(super) struct Sort {
    /// The inputs
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    #[command(flatten)]
    pub report: ReportOptions,
}

#[derive(Args)]
#[command(mut_arg("words", |words| words.required(false).required_unless_present("test")))]
pub(super) struct Reduce {
    /// The input
    pub file: PathBuf,
    /// Where to write the reduced input
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// In place of TOOL, a script that succeeds while the file in its folder is interesting
    #[arg(long, value_name = "SCRIPT", conflicts_with_all = ["words", "batch", "in_process"])]
    pub test: Option<PathBuf>,
    #[command(flatten)]
    pub budget: Budget,
    #[command(flatten)]
    pub tool: ToolOptions,
}

/// What `fuzz` and `sort` share.
#[derive(Args)]
pub(super) struct ReportOptions {
    /// The compiler's source: aim at the errors in it that no test expects, and write coverage.json
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub source: Vec<PathBuf>,
    /// Tests whose annotations say which diagnostics are not new [default: the seeds or inputs]
    #[arg(long, value_name = "DIR")]
    pub suite: Vec<PathBuf>,
    /// The command in the RUN line of each test [default: sylvite-verify %s -- TOOL]
    #[arg(long, value_name = "COMMAND")]
    pub run_line: Option<String>,
    /// How comments start in the tests [default: by the extension, or the first of // # ; -- that works]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub comment: Option<String>,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub budget: Budget,
    #[command(flatten)]
    pub tool: ToolOptions,
}

#[derive(Args)]
pub(super) struct OutputOptions {
    /// The folder for the reports, reduced inputs and tests
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// A file of known problems and untested sites: exit with 1 if there are others
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write what this run found to the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Functions or macros that raise errors in --source, besides the known ones
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "source")]
    pub raiser: Vec<String>,
}

impl OutputOptions {
    pub(super) fn baseline(&self) -> Outcome<Option<Baseline>> {
        let read = |path: &PathBuf| Baseline::read(path, self.update_baseline);
        self.baseline.as_ref().map(read).transpose()
    }
}

#[derive(Args)]
pub(super) struct Budget {
    /// End the whole command by then [default: none; for fuzz without --runs, 60]
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// The most runs of the tool to spend on reducing one input [default: 3000; for reduce, no limit]
    #[arg(long, value_name = "N")]
    pub reduce_runs: Option<usize>,
}

#[derive(Args)]
pub(super) struct ToolOptions {
    /// How long the tool may take on one input [default: 10; with --test, 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The tool's address space; 0 lifts the limit, as sanitizers need [default: 4096; with --test, 0]
    #[arg(long, value_name = "MIB")]
    memory: Option<u32>,
    /// The extension that the tool sees [default: each file's own]. It also picks the seeds and tests
    #[arg(long, value_name = "EXT", value_parser = extension)]
    pub extension: Option<String>,
    /// Give the tool many inputs at once; FLAG makes it split its input at `// -----`
    #[arg(long, value_name = "FLAG", require_equals = true, num_args = 0..=1)]
    #[arg(
        default_missing_value = "--split-input-file",
        conflicts_with = "in_process"
    )]
    batch: Option<String>,
    /// Keep the tool running between inputs; it must be built on `triage::serve`
    #[arg(long)]
    in_process: bool,
    /// How many runs of the tool at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The tool and its arguments
    #[arg(last = true, required = true, value_name = "TOOL")]
    words: Vec<String>,
}

impl ToolOptions {
    pub(super) fn tool(&self, sites: Sites) -> Tool {
        let mode = match &self.batch {
            Some(flag) => Mode::Batch(flag.clone()),
            None if self.in_process => Mode::InProcess,
            None => Mode::Process,
        };
        Tool::new(self.words.clone(), mode, sites)
    }

    pub(super) fn pool<'a>(&self, tool: &'a Tool, deadline: Option<Instant>) -> Outcome<Pool<'a>> {
        // A script may run several compilers, and C-Vise gives it as much.
        let (timeout, memory) = match tool.mode {
            Mode::Script(_) => (300, 0),
            _ => (10, 4096),
        };
        let memory = self.memory.unwrap_or(memory);
        let limits = Limits {
            timeout: self.timeout.unwrap_or(Duration::from_secs(timeout)),
            deadline,
            memory: (memory > 0).then_some(u64::from(memory) << 20),
        };
        let jobs = self
            .jobs
            .or_else(|| std::thread::available_parallelism().ok());
        Pool::new(tool, limits, jobs.map_or(1, usize::from).min(MAX_JOBS))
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
