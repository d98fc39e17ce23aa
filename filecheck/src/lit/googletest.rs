//! Runs GoogleTest programs in shards, and reads the result of each case from their reports.
//!
//! A shard is one test while the run lasts. In the summary and the reports its cases take its place.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::config::Config;
use super::discovery::{Kind, Suite, Test};
use super::execute::Execution;
use super::options::{Options, Order};
use super::outcome::{Code, Outcome};
use super::shell::{Environment, quote_all};
use crate::files::cannot;
use crate::process::{self, Ending, Limits, signal_name};

/// The most cases in a shard.
const SHARD_SIZE: usize = 512;
/// Stands for the number of cores under `--num-shards`, where machines must agree on the tests.
const USUAL_CORES: usize = 16;
const LISTING: Limits = Limits {
    time: Some(Duration::from_secs(300)),
    memory: None,
    output: 256 << 20,
};

/// Which files of a folder are GoogleTest programs, and how they start.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub(super) struct Programs {
    /// The subfolders to look in.
    folders: Vec<PathBuf>,
    prefixes: Vec<String>,
    suffixes: Vec<String>,
    /// The words ahead of the program's name.
    launcher: Vec<String>,
    /// Runs the programs that end in `.py`.
    python: String,
}

#[derive(Clone, Debug)]
pub(super) struct Shard {
    command: Vec<String>,
    /// Its index and the number of shards, unless the program runs whole.
    share: Option<(usize, usize)>,
}

#[derive(Deserialize)]
struct Report {
    testsuites: Vec<Group>,
    random_seed: Option<u64>,
}

#[derive(Deserialize)]
struct Group {
    name: String,
    testsuite: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    name: String,
    result: String,
    time: String,
    failures: Vec<CaseFailure>,
}

#[derive(Deserialize)]
struct CaseFailure {
    failure: String,
}

impl Programs {
    pub(super) fn ending_in(suffixes: Vec<String>) -> Self {
        Programs {
            folders: vec![PathBuf::new()],
            prefixes: vec![String::new()],
            suffixes,
            launcher: Vec::new(),
            python: "python3".to_owned(),
        }
    }

    /// The shards of the program at `path`, or of all that belong to the folder at `path`.
    pub(super) fn discover(
        &self,
        suite: &Arc<Suite>,
        path: &Path,
        config: &Arc<Config>,
        options: &Options,
    ) -> Vec<Test> {
        let mut candidates = vec![path.to_owned()];
        for folder in self.folders.iter().map(|folder| path.join(folder)) {
            let entries = suite
                .source_root
                .join(&folder)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten();
            candidates.extend(entries.map(|entry| folder.join(entry.file_name())));
        }
        let mut tests = Vec::new();
        for program in candidates {
            let file = suite.source_root.join(&program);
            if !self.includes(&file, config) {
                continue;
            }
            let command = self.command(&file);
            let mut add = |path, kind| {
                let file = file.clone();
                tests.push(Test {
                    file,
                    ..Test::new(suite, path, config, kind)
                });
            };
            let shard = |share| {
                Kind::Shard(Shard {
                    command: command.clone(),
                    share,
                })
            };
            match count_cases(&command, &config.environment) {
                Err(problem) => add(
                    program.join("failed_to_discover_tests_from_gtest"),
                    Kind::Broken(problem),
                ),
                Ok(_) if options.no_gtest_sharding => add(program, shard(None)),
                Ok(cases) => {
                    let count = count_shards(cases, options);
                    for index in 0..count {
                        add(
                            program.join(format!("{index}/{count}")),
                            shard(Some((index, count))),
                        );
                    }
                }
            }
        }
        tests
    }

    fn includes(&self, file: &Path, config: &Config) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.')
            && self.prefixes.iter().any(|prefix| name.starts_with(prefix))
            && self.suffixes.iter().any(|suffix| name.ends_with(suffix))
            && !config.excludes.contains(&*name)
            && !file.is_dir()
    }

    fn command(&self, file: &Path) -> Vec<String> {
        let file = file.to_string_lossy().into_owned();
        let python = file.ends_with(".py").then(|| self.python.clone());
        self.launcher
            .iter()
            .cloned()
            .chain(python)
            .chain([file])
            .collect()
    }
}

fn count_cases(words: &[String], environment: &Environment) -> Result<usize, String> {
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .args(["--gtest_list_tests", "--gtest_filter=-*DISABLED_*"])
        .env_clear()
        .envs(environment);
    let finished = process::run(command, Stdio::null(), &LISTING)
        .map_err(cannot("start", Path::new(&words[0])))?;
    let listing = finished.stdout.text();
    if finished.ending != Ending::SUCCESS {
        let output = listing + finished.stderr.text();
        return Err(script(words, "--gtest_list_tests") + &whole_output(&output, finished.ending));
    }
    Ok(listing
        .lines()
        .filter(|line| line.starts_with("  "))
        .count())
}

/// As lit counts them, so that the names agree: halves their size until each core has one.
fn count_shards(cases: usize, options: &Options) -> usize {
    let cores = match options.num_shards {
        Some(_) => USUAL_CORES,
        None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
    };
    let mut counts =
        (0..=SHARD_SIZE.ilog2()).map(|halvings| cases.div_ceil(SHARD_SIZE >> halvings));
    counts.find(|&count| count >= cores).unwrap_or(cases)
}

impl Shard {
    pub(super) fn run(&self, execution: &Execution<'_>) -> Result<Outcome, String> {
        let options = &execution.context.options;
        if options.no_execute {
            return Ok(Outcome::new(Code::Pass, ""));
        }
        let scratch = &execution.context.scratch;
        let folder = tempfile::tempdir_in(scratch).map_err(cannot("make a folder in", scratch))?;
        let report_file = folder.path().join("report.json");
        let mut variables = self.variables(options);
        let mut environment = execution.environment();
        environment.extend(variables.clone());
        environment.insert(
            "GTEST_OUTPUT".to_owned(),
            format!("json:{}", report_file.display()),
        );
        let command = [options.valgrind(), self.command.clone()].concat();
        let (ending, output) = execution
            .shell(Path::new("."), environment)
            .run_merged(&command)?;

        let report = Report::read(&report_file);
        if let Ok(Report {
            random_seed: Some(seed),
            ..
        }) = &report
        {
            variables.insert("GTEST_RANDOM_SEED".to_owned(), seed.to_string());
        }
        let assignments: String = variables
            .iter()
            .map(|(name, value)| format!("{name}={value} "))
            .collect();
        let mut log = format!(
            "Script(shard):\n--\n{assignments}{}\n--\n",
            quote_all(&command)
        );
        let cases = report.map(|report| report.cases(&command, &output, execution));
        let failed = cases
            .iter()
            .flatten()
            .filter(|(_, it)| !matches!(it.code, Code::Pass | Code::Skipped));
        let details: String = failed.map(|(_, outcome)| outcome.output.as_str()).collect();
        let has_passed = ending == Ending::SUCCESS && cases.is_ok() && details.is_empty();
        if !has_passed {
            // A sanitizer may fail a program whose cases all pass.
            log += &if details.is_empty() {
                whole_output(&output, ending)
            } else {
                details
            };
        }
        if let Err(problem) = &cases {
            log += &unfinished_case(&output).map_or(format!("{problem}\n"), |name| {
                let repeat = script(&command, &format!("--gtest_filter={name}"));
                format!("The program ended within {name}, so its shard has no results.\n{repeat}")
            });
        }
        let code = if has_passed { Code::Pass } else { Code::Fail };
        let should_fail = execution.is_expected_to_fail(false);
        Ok(Outcome {
            cases: cases.ok(),
            ..Outcome::new(
                if should_fail {
                    code.expecting_failure()
                } else {
                    code
                },
                log,
            )
        })
    }

    fn variables(&self, options: &Options) -> Environment {
        let is_shuffled = u8::from(options.order() == Order::Random);
        let mut variables =
            Environment::from([("GTEST_SHUFFLE".to_owned(), is_shuffled.to_string())]);
        if let Some((index, count)) = self.share {
            for (name, ours) in [("GTEST_SHARD_INDEX", index), ("GTEST_TOTAL_SHARDS", count)] {
                // A user repeats one shard of an earlier run by setting these.
                let value = std::env::var(name).unwrap_or_else(|_| ours.to_string());
                variables.insert(name.to_owned(), value);
            }
        }
        variables
    }
}

/// The cases in the `report` that a Python subclass of `GoogleTest` has left behind.
pub(super) fn cases_of_subclass(
    report: &Path,
    execution: &Execution<'_>,
) -> Option<Vec<(Arc<Test>, Outcome)>> {
    let read = Report::read(report).ok()?;
    // It lies beside the program, and has been read.
    let _ = std::fs::remove_file(report);
    let program = execution.test.file.to_string_lossy().into_owned();
    Some(read.cases(&[program], "", execution))
}

/// Puts the cases of each shard in its place. A shard stays if no case explains its failure.
pub(super) fn with_cases(results: Vec<(Arc<Test>, Outcome)>) -> Vec<(Arc<Test>, Outcome)> {
    let mut all = Vec::new();
    for (test, mut outcome) in results {
        let is_replaced = match outcome.cases.take() {
            Some(mut cases) => {
                let is_explained = cases
                    .iter()
                    .any(|(_, it)| !matches!(it.code, Code::Pass | Code::Skipped));
                let mut start = outcome.start;
                for (_, case) in &mut cases {
                    case.worker = outcome.worker;
                    case.start = start;
                    start = start.checked_add(case.elapsed).unwrap_or(start);
                }
                all.append(&mut cases);
                is_explained || !outcome.code.is_failure()
            }
            None => outcome.code == Code::Excluded && matches!(test.kind, Kind::Shard(_)),
        };
        if !is_replaced {
            all.push((test, outcome));
        }
    }
    all.sort_by(|left, right| left.0.name.cmp(&right.0.name));
    all
}

impl Report {
    fn read(file: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(file).map_err(|_| "shard JSON output does not exist")?;
        serde_json::from_str(&String::from_utf8_lossy(&bytes))
            .map_err(|error| format!("the shard's JSON output cannot be read: {error}"))
    }

    fn cases(
        &self,
        command: &[String],
        output: &str,
        execution: &Execution<'_>,
    ) -> Vec<(Arc<Test>, Outcome)> {
        let shard = execution.test;
        // lit drops the last two names of the path, which are the shard's numbers.
        let path = shard.path.to_string_lossy();
        let program = Path::new(path.rsplitn(3, '/').nth(2).unwrap_or_default());
        let mut cases = Vec::new();
        for group in &self.testsuites {
            for case in group
                .testsuite
                .iter()
                .filter(|it| it.result != "SUPPRESSED")
            {
                let mut outcome =
                    case.outcome(&format!("{}.{}", group.name, case.name), command, output);
                let path = program.join(&group.name).join(&case.name);
                let mut test = Test::new(&shard.suite, path, &shard.config, shard.kind.clone());
                test.file = shard.file.clone();
                if let Some((file, line)) = case.failing_place() {
                    test.file = file.into();
                    outcome.line = Some(line);
                }
                let is_named = Execution {
                    test: &test,
                    ..*execution
                }
                .is_expected_to_fail(false);
                if is_named || (outcome.code == Code::Fail && execution.is_expected_to_fail(false))
                {
                    outcome.code = outcome.code.expecting_failure();
                }
                cases.push((Arc::new(test), outcome));
            }
        }
        cases
    }
}

impl Case {
    fn outcome(&self, name: &str, command: &[String], output: &str) -> Outcome {
        let repeat = || script(command, &format!("--gtest_filter={name}"));
        let outcome = match self.result.as_str() {
            _ if !self.failures.is_empty() => {
                let mut log = repeat() + printed_by(name, output).unwrap_or_default();
                for CaseFailure { failure } in &self.failures {
                    // GoogleTest has usually printed it, under a heading of its own.
                    let message = failure.split_once('\n').map_or(&**failure, |it| it.1);
                    if !log.contains(message) {
                        log += &format!("{failure}\n");
                    }
                }
                Outcome::new(Code::Fail, log)
            }
            "COMPLETED" => Outcome::new(Code::Pass, ""),
            "SKIPPED" => Outcome::new(Code::Skipped, "The test skipped itself"),
            _ => Outcome::new(Code::Unresolved, repeat() + "unresolved test result\n"),
        };
        let seconds = self.time.trim_end_matches('s').parse().unwrap_or_default();
        Outcome {
            elapsed: Duration::try_from_secs_f64(seconds).unwrap_or_default(),
            ..outcome
        }
    }

    /// A failure starts with the file and line of its assertion.
    fn failing_place(&self) -> Option<(&str, usize)> {
        let (file, line) = self
            .failures
            .first()?
            .failure
            .lines()
            .next()?
            .rsplit_once(':')?;
        Some((file, line.parse().ok()?))
    }
}

const STARTED: &str = "[ RUN      ] ";

/// What the failed case `name` printed.
fn printed_by<'a>(name: &str, output: &'a str) -> Option<&'a str> {
    let (_, rest) = output.split_once(&format!("{STARTED}{name}\n"))?;
    Some(rest.split_once(&format!("[  FAILED  ] {name}"))?.0)
}

/// The case that was running when the output ended.
fn unfinished_case(output: &str) -> Option<&str> {
    let (name, rest) = output.rsplit_once(STARTED)?.1.split_once('\n')?;
    (!rest.contains(&format!(" ] {name}"))).then_some(name)
}

fn script(command: &[String], flag: &str) -> String {
    format!(
        "Script:\n--\n{}\n--\n",
        quote_all(&[command, &[flag.to_owned()]].concat())
    )
}

fn whole_output(output: &str, ending: Ending) -> String {
    let ending = match ending {
        Ending::Exit(status) => status.to_string(),
        Ending::Signal(signal) => signal_name(signal),
        Ending::Timeout => "timeout".to_owned(),
    };
    format!("{output}\n--\nexit: {ending}\n--\n")
}
