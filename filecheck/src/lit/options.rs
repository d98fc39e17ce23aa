//! The command line, which is lit's with a few additions.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, ValueEnum};

use super::outcome::Code;
use super::shell::parse::words;
use crate::process::seconds;

const EXAMPLES: &str = "\
Examples:
  sylvite-lit test                            run the suite in the folder `test`
  sylvite-lit -v test/parser/unclosed.c       run one test, and show why it fails
  sylvite-lit -sv --builtin-tools build/test  use our FileCheck even if the suite has one
  sylvite-lit --update-tests test/new.mlir    write or repair its CHECK lines
  sylvite-lit --lint --fix test               find and mend lines that check nothing
  sylvite-lit --num-shards 4 --run-shard 1 --xunit-xml-output results.xml test

Options also come from LIT_OPTS. The exit status is 0 if all is well, 1 if a test
failed, and 2 if the tests could not be found or configured.";

/// The variables that stand in for options which are not given.
const VARIABLES: [(&str, &str); 9] = [
    ("LIT_MAX_WORKERS", "--threads"),
    ("LIT_FILTER", "--filter"),
    ("LIT_FILTER_OUT", "--filter-out"),
    ("LIT_XFAIL", "--xfail"),
    ("LIT_XFAIL_NOT", "--xfail-not"),
    ("LIT_UNSUPPORTED", "--unsupported"),
    ("LIT_UNSUPPORTED_NOT", "--unsupported-not"),
    ("LIT_NUM_SHARDS", "--num-shards"),
    ("LIT_RUN_SHARD", "--run-shard"),
];

/// Which tests something is shown for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum Which {
    Off,
    Failed,
    FailedOrFlaky,
    All,
}

impl Which {
    pub(super) fn includes(self, code: Code) -> bool {
        self >= match code {
            _ if code.is_failure() => Which::Failed,
            Code::FlakyPass => Which::FailedOrFlaky,
            _ => Which::All,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Order {
    /// By name.
    Lexical,
    Random,
    /// The tests that failed last time, then the slowest.
    Smart,
}

/// Runs the RUN lines of a suite of tests, as LLVM's lit does.
#[derive(Debug, Parser)]
#[command(name = "sylvite-lit", version, after_help = EXAMPLES)]
#[command(args_override_self = true, infer_long_args = true)]
pub(super) struct Options {
    /// Test files or folders; `@FILE` reads more arguments, one a line.
    #[arg(value_name = "TEST_PATH", required_unless_present = "completions")]
    pub(super) inputs: Vec<String>,
    /// How many tests run at once [default: the number of cores].
    #[arg(short = 'j', long, visible_alias = "workers", value_name = "N")]
    pub(super) threads: Option<NonZeroUsize>,
    /// Sets a parameter of the configuration.
    #[arg(short = 'D', long = "param", value_name = "NAME=VALUE")]
    pub(super) parameters: Vec<String>,
    /// What the names of configuration files start with.
    #[arg(long, value_name = "NAME", default_value = "lit")]
    pub(super) config_prefix: String,
    /// The interpreter for configuration files in Python.
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    pub(super) python: String,
    /// Prints a completion script for a shell.
    #[arg(long, value_name = "SHELL")]
    pub(super) completions: Option<clap_complete::Shell>,

    /// Shows the commands and output of failed tests.
    #[arg(short, long, alias = "echo-all-commands", help_heading = "Output")]
    verbose: bool,
    /// Shows the commands and output of all tests.
    #[arg(short = 'a', long, help_heading = "Output")]
    show_all: bool,
    /// Lists only failed tests.
    #[arg(short, long, help_heading = "Output")]
    succinct: bool,
    /// Lists only failed tests, with no warnings and a terse summary.
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
    /// Which tests have their commands and output shown [default: off].
    #[arg(long, value_name = "WHICH", help_heading = "Output")]
    test_output: Option<Which>,
    /// Which tests are listed as they finish [default: all].
    #[arg(long, value_name = "WHICH", help_heading = "Output")]
    print_result_after: Option<Which>,
    /// The least serious messages to show [default: note].
    #[arg(long, value_name = "LEVEL", help_heading = "Output")]
    diagnostic_level: Option<Level>,
    /// Counts only failures in the summary.
    #[arg(long, overrides_with = "no_terse_summary", help_heading = "Output")]
    terse_summary: bool,
    /// Counts every result in the summary, even with -q.
    #[arg(long, help_heading = "Output")]
    no_terse_summary: bool,
    /// Shows a progress bar on a terminal (the default).
    #[arg(long, overrides_with = "no_progress_bar", help_heading = "Output")]
    progress_bar: bool,
    /// Shows no progress bar.
    #[arg(long, help_heading = "Output")]
    pub(super) no_progress_bar: bool,
    /// Redraws the progress bar at most this often.
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Output")]
    pub(super) min_output_interval: Option<f64>,
    /// Names tests by their paths from the current folder.
    #[arg(short, long, help_heading = "Output")]
    pub(super) relative_paths: bool,
    /// Lists the excluded tests in the summary.
    #[arg(long, help_heading = "Output")]
    show_excluded: bool,
    /// Lists the skipped tests in the summary.
    #[arg(long, help_heading = "Output")]
    show_skipped: bool,
    /// Lists the unsupported tests in the summary.
    #[arg(long, help_heading = "Output")]
    show_unsupported: bool,
    /// Lists the passed tests in the summary.
    #[arg(long, help_heading = "Output")]
    show_pass: bool,
    /// Lists the tests that passed on a retry in the summary.
    #[arg(long, help_heading = "Output")]
    show_flakypass: bool,
    /// Lists the tests that --update-tests corrected in the summary.
    #[arg(long, help_heading = "Output")]
    show_fixed: bool,
    /// Lists the expected failures in the summary.
    #[arg(long, help_heading = "Output")]
    show_xfail: bool,
    /// Lists the N slowest tests, or `all`, and a histogram of times.
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "20", value_parser = count_or_all, help_heading = "Output")]
    pub(super) time_tests: Option<usize>,

    /// Writes the results as JSON.
    #[arg(short, long, value_name = "PATH", help_heading = "Reports")]
    pub(super) output: Option<PathBuf>,
    /// Writes the results as xUnit XML.
    #[arg(long, value_name = "PATH", help_heading = "Reports")]
    pub(super) xunit_xml_output: Option<PathBuf>,
    /// Writes the failures and warnings as SARIF.
    #[arg(long, value_name = "PATH", help_heading = "Reports")]
    pub(super) sarif_output: Option<PathBuf>,
    /// Writes the results as JSON for LUCI's ResultDB.
    #[arg(long, value_name = "PATH", help_heading = "Reports")]
    pub(super) resultdb_output: Option<PathBuf>,
    /// Writes when each test ran, as a Chrome trace.
    #[arg(long, value_name = "PATH", help_heading = "Reports")]
    pub(super) time_trace_output: Option<PathBuf>,
    /// Leaves all but failures out of these files.
    #[arg(long, help_heading = "Reports")]
    pub(super) report_failures_only: bool,

    /// Uses our FileCheck, not, count and split-file even where the suite has its own.
    #[arg(long, help_heading = "Execution")]
    pub(super) builtin_tools: bool,
    /// Starts a process for each built-in tool, so that a fatal crash fails only its test.
    #[arg(long, help_heading = "Execution")]
    pub(super) isolate_tools: bool,
    /// Fails a test that has directives or annotations which nothing checks.
    #[arg(long, help_heading = "Execution")]
    pub(super) strict: bool,
    /// Puts a folder at the front of the tests' PATH.
    #[arg(long, value_name = "FOLDER", help_heading = "Execution")]
    pub(super) path: Vec<String>,
    /// Ends a test, and all that it started, after this long; 0 means never.
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Execution")]
    pub(super) timeout: Option<f64>,
    /// Retries a failed test, unless it or its suite sets a number.
    #[arg(long, value_name = "N", help_heading = "Execution")]
    pub(super) max_retries_per_test: Option<u32>,
    /// Stops after this many failures.
    #[arg(long, value_name = "N", help_heading = "Execution")]
    pub(super) max_failures: Option<NonZeroUsize>,
    /// Stops the whole run after this long.
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Execution")]
    pub(super) max_time: Option<f64>,
    /// Writes or repairs the directives, annotations and expected files of failed tests.
    #[arg(long, help_heading = "Execution")]
    pub(super) update_tests: bool,
    /// Exits with status 0 even if tests fail.
    #[arg(long, help_heading = "Execution")]
    pub(super) ignore_fail: bool,
    /// Runs no commands, and takes each test to pass.
    #[arg(long, help_heading = "Execution")]
    pub(super) no_execute: bool,
    /// Gives each RUN line an LLVM_PROFILE_FILE of its own.
    #[arg(long, help_heading = "Execution")]
    pub(super) per_test_coverage: bool,
    /// Leaves .lit_test_times.txt alone.
    #[arg(long, help_heading = "Execution")]
    pub(super) skip_test_time_recording: bool,
    /// Sets the feature `valgrind`, and runs external shells under valgrind.
    #[arg(long, help_heading = "Execution")]
    pub(super) vg: bool,
    /// With --vg, also checks for leaks.
    #[arg(long, help_heading = "Execution")]
    pub(super) vg_leak: bool,
    /// With --vg, one more argument for valgrind.
    #[arg(
        long,
        value_name = "ARG",
        allow_hyphen_values = true,
        help_heading = "Execution"
    )]
    vg_arg: Vec<String>,
    /// Divides each GoogleTest program into shards (the default).
    #[arg(long, overrides_with = "no_gtest_sharding", help_heading = "Execution")]
    gtest_sharding: bool,
    /// Runs each GoogleTest program in one process.
    #[arg(long, help_heading = "Execution")]
    pub(super) no_gtest_sharding: bool,
    /// Keeps running, and repeats each test whose file, inputs, tools or settings change.
    #[arg(long, help_heading = "Execution")]
    pub(super) watch: bool,

    /// Runs only the tests whose names match.
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    pub(super) filter: Option<String>,
    /// Leaves out the tests whose names match.
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    pub(super) filter_out: Option<String>,
    /// Runs only the tests that failed last time.
    #[arg(long, help_heading = "Selection")]
    pub(super) filter_failed: bool,
    /// Succeeds even if no test is selected.
    #[arg(long, help_heading = "Selection")]
    pub(super) allow_empty_runs: bool,
    /// Runs at most this many tests.
    #[arg(long, value_name = "N", help_heading = "Selection")]
    pub(super) max_tests: Option<NonZeroUsize>,
    /// The order to run tests in.
    #[arg(long, default_value = "smart", help_heading = "Selection")]
    order: Order,
    /// The same as --order=random.
    #[arg(long, help_heading = "Selection")]
    shuffle: bool,
    /// The same as --order=smart.
    #[arg(short, long, help_heading = "Selection")]
    incremental: bool,
    /// Expects these tests, separated by `;`, to fail.
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ';',
        help_heading = "Selection"
    )]
    pub(super) xfail: Vec<String>,
    /// Expects these tests to pass, whatever they say.
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ';',
        help_heading = "Selection"
    )]
    pub(super) xfail_not: Vec<String>,
    /// Leaves out the tests that are expected to fail.
    #[arg(long, help_heading = "Selection")]
    pub(super) exclude_xfail: bool,
    /// Treats these tests, separated by `;`, as unsupported.
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ';',
        help_heading = "Selection"
    )]
    pub(super) unsupported: Vec<String>,
    /// Runs these tests despite their UNSUPPORTED lines.
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ';',
        help_heading = "Selection"
    )]
    pub(super) unsupported_not: Vec<String>,
    /// Divides the tests into this many shards.
    #[arg(
        long,
        value_name = "M",
        requires = "run_shard",
        help_heading = "Selection"
    )]
    pub(super) num_shards: Option<NonZeroUsize>,
    /// Runs this shard, counted from 1.
    #[arg(
        long,
        value_name = "N",
        requires = "num_shards",
        help_heading = "Selection"
    )]
    pub(super) run_shard: Option<NonZeroUsize>,

    /// Finds what the tests fail to check, without running any.
    #[arg(long, conflicts_with_all = ["watch", "update_tests"], help_heading = "Lint")]
    pub(super) lint: bool,
    /// With --lint, mends misspelt directives and missing colons.
    #[arg(long, requires = "lint", help_heading = "Lint")]
    pub(super) fix: bool,
    /// Accepts the warnings listed in this file, and writes it if it is missing.
    #[arg(long, value_name = "FILE", help_heading = "Lint")]
    pub(super) baseline: Option<PathBuf>,
    /// Makes the baseline list the warnings that the selected tests have now.
    #[arg(long, requires = "baseline", help_heading = "Lint")]
    pub(super) update_baseline: bool,

    /// Lists the suites, with their features and substitutions, and exits.
    #[arg(long, help_heading = "Inspection")]
    pub(super) show_suites: bool,
    /// Lists the tests and exits.
    #[arg(long, help_heading = "Inspection")]
    pub(super) show_tests: bool,
    /// Lists the features that tests mention, and exits.
    #[arg(long, help_heading = "Inspection")]
    pub(super) show_used_features: bool,
    /// Names each configuration file as it is read.
    #[arg(long, help_heading = "Inspection")]
    pub(super) debug: bool,

    /// How this program was called.
    #[arg(skip)]
    pub(super) program: String,
}

impl Options {
    /// Reads `arguments` and the environment. Help and mistakes end the process here.
    pub(super) fn from_command_line(arguments: Vec<String>) -> Self {
        let refuse = |problem| {
            Self::command()
                .error(ErrorKind::InvalidValue, problem)
                .exit()
        };
        let arguments = complete(arguments).unwrap_or_else(refuse);
        Options {
            program: arguments[0].clone(),
            ..Self::parse_from(arguments)
        }
    }

    pub(super) fn parameters(&self) -> impl Iterator<Item = (String, String)> {
        let pairs = self
            .parameters
            .iter()
            .map(|it| it.split_once('=').unwrap_or((it, "")));
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned()))
    }

    pub(super) fn shows_output(&self) -> Which {
        let short = [(self.show_all, Which::All), (self.verbose, Which::Failed)];
        let asked = self
            .test_output
            .or(short.into_iter().find(|it| it.0).map(|it| it.1));
        asked
            .unwrap_or(Which::Off)
            .min(self.print_result_after.unwrap_or(Which::All))
    }

    pub(super) fn shows_result(&self) -> Which {
        let usual = if self.succinct || self.quiet {
            Which::Failed
        } else {
            Which::All
        };
        self.print_result_after
            .unwrap_or(usual)
            .max(self.shows_output())
    }

    /// Whether the summary names the tests with this result.
    pub(super) fn lists(&self, code: Code) -> bool {
        match code {
            Code::Excluded => self.show_excluded,
            Code::Skipped => self.show_skipped,
            Code::Unsupported => self.show_unsupported,
            Code::Pass => self.show_pass,
            Code::FlakyPass => self.show_flakypass,
            Code::Fixed => self.show_fixed,
            Code::ExpectedFailure => self.show_xfail,
            _ => code.is_failure(),
        }
    }

    pub(super) fn is_terse(&self) -> bool {
        self.terse_summary || (self.quiet && !self.no_terse_summary)
    }

    pub(super) fn diagnostic_level(&self) -> Level {
        self.diagnostic_level.unwrap_or(if self.quiet {
            Level::Error
        } else {
            Level::Note
        })
    }

    pub(super) fn order(&self) -> Order {
        let short = [
            (self.shuffle, Order::Random),
            (self.incremental, Order::Smart),
        ];
        short
            .into_iter()
            .find(|it| it.0)
            .map_or(self.order, |it| it.1)
    }

    /// The command that external shells run under; empty without `--vg`.
    pub(super) fn valgrind(&self) -> Vec<String> {
        let fixed = "valgrind -q --run-libc-freeres=no --tool=memcheck --trace-children=yes --error-exitcode=123";
        let leaks = if self.vg_leak {
            "--leak-check=full"
        } else {
            "--leak-check=no"
        };
        let words = fixed
            .split(' ')
            .chain([leaks])
            .map(str::to_owned)
            .chain(self.vg_arg.clone());
        words.filter(|_| self.vg).collect()
    }
}

/// Adds the arguments from the environment and from `@FILE`s. Later ones win.
fn complete(arguments: Vec<String>) -> Result<Vec<String>, String> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let mut arguments = arguments.into_iter();
    let mut complete = vec![arguments.next().unwrap_or_default()];
    complete.extend(
        VARIABLES
            .iter()
            .filter_map(|(name, flag)| Some(format!("{flag}={}", variable(*name)?))),
    );
    for argument in arguments {
        match argument.strip_prefix('@') {
            Some(file) => {
                let text = std::fs::read_to_string(file)
                    .map_err(crate::files::cannot("read", file.as_ref()))?;
                let lines = text.trim_start_matches('\u{feff}').lines();
                complete.extend(lines.filter(|line| !line.is_empty()).map(str::to_owned));
            }
            None => complete.push(argument),
        }
    }
    let extra = words(&variable("LIT_OPTS").unwrap_or_default());
    complete.extend(extra.map_err(|problem| format!("in LIT_OPTS: {problem}"))?);
    Ok(complete)
}

fn count_or_all(text: &str) -> Result<usize, std::num::ParseIntError> {
    if text == "all" {
        Ok(usize::MAX)
    } else {
        text.parse()
    }
}
