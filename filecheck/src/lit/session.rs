//! One whole run: discover, select, run, report.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::CommandFactory;

use super::config::Loader;
use super::discovery::{Discovery, Test};
use super::execute::Context;
use super::lint::{self, Baseline};
use super::options::{Level, Options};
use super::outcome::{Code, Outcome};
use super::report::{self, Progress, Results};
use super::select::{self, History};
use super::tools::{Tool, Toolbox};
use super::{googletest, schedule, watch};
use crate::{files, process};

/// Gives the exit status. An error is one that keeps the tests from running.
pub(super) fn run(options: Options, tools: Vec<Tool>) -> Result<i32, String> {
    if let Some(shell) = options.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Options::command(), "sylvite-lit", &mut script);
        report::print(&String::from_utf8_lossy(&script));
        return Ok(0);
    }
    report_files(&options).try_for_each(files::check_folder_of)?;
    let _supervisor = process::Supervisor::start()?;
    let baseline = Baseline::open(&options)?;
    let (_scratch, context) = prepare(options, tools, baseline)
        .map_err(|error| format!("cannot set up a temporary folder: {error}"))?;
    let context = &Arc::new(context);
    if context.options.watch {
        return watch::run(context);
    }
    let mut loader = Loader::new(context);
    let (tests, _) = discover(&mut loader)?;
    let status = match report::listing(&tests, &context.options) {
        Some(listing) => {
            report::print(&listing);
            0
        }
        None if context.options.lint => lint::run(&tests, context)?,
        None => run_tests(&tests, context)?,
    };
    match loader.errors {
        0 => Ok(status),
        errors => Err(format!(
            "the configuration had {errors} error(s); see above"
        )),
    }
}

fn prepare(
    options: Options,
    tools: Vec<Tool>,
    baseline: Option<Baseline>,
) -> std::io::Result<(tempfile::TempDir, Context)> {
    let scratch = process::temporary_folder()?;
    let mut toolbox = Toolbox::new(tools, scratch.path().join("bin"))?;
    (toolbox.replaces, toolbox.allows_in_process) = (options.builtin_tools, !options.isolate_tools);
    let keeps_own = std::env::var_os("LIT_PRESERVES_TMP").is_some();
    let temporary_folder = (!keeps_own).then(|| scratch.path().join("tmp"));
    temporary_folder.iter().try_for_each(std::fs::create_dir)?;
    let context = Context {
        options,
        toolbox,
        scratch: scratch.path().to_owned(),
        temporary_folder,
        baseline,
    };
    Ok((scratch, context))
}

/// Gives the tests, and the folders that were searched for them.
pub(super) fn discover(
    loader: &mut Loader<'_>,
) -> Result<(Vec<Arc<Test>>, BTreeSet<PathBuf>), String> {
    let options = &loader.context.options;
    let mut discovery = Discovery::new(loader);
    for input in &options.inputs {
        if let Some(reason) = discovery.add(input)? {
            warn(
                options,
                &format!("input '{input}' contained no tests: {reason}"),
            );
        }
    }
    let tests = discovery.tests();
    let folders = discovery.folders;
    loader.ask_for_status();
    if tests.is_empty() {
        return Err("did not discover any tests for provided path(s)".to_owned());
    }
    check_reports(options, &tests)?;
    Ok((tests, folders))
}

fn report_files(options: &Options) -> impl Iterator<Item = &Path> {
    let reports = [
        &options.output,
        &options.xunit_xml_output,
        &options.sarif_output,
        &options.resultdb_output,
        &options.time_trace_output,
    ];
    reports.into_iter().filter_map(Option::as_deref)
}

/// Refuses a report that would replace a test or another report.
fn check_reports(options: &Options, tests: &[Arc<Test>]) -> Result<(), String> {
    let mut earlier = BTreeSet::new();
    for path in report_files(options) {
        let Some(file) = files::replaced_by(path) else {
            continue;
        };
        let is_it = |test: &Arc<Test>| {
            test.file.file_name() == file.file_name()
                && files::replaced_by(&test.file).as_ref() == Some(&file)
        };
        let other = if tests.iter().any(is_it) {
            "a test"
        } else if !earlier.insert(file) {
            "another report"
        } else {
            continue;
        };
        return Err(format!(
            "`{}` is also {other}; choose another name for the report",
            path.display()
        ));
    }
    Ok(())
}

pub(super) fn run_tests(tests: &[Arc<Test>], context: &Arc<Context>) -> Result<i32, String> {
    let options = &context.options;
    let history = History::read(tests);
    let filtered = select::filter(tests, &history, options)?;
    if filtered.is_empty() {
        let problem = format!(
            "filter did not match any tests (of {} discovered)",
            tests.len()
        );
        if !options.allow_empty_runs {
            return Err(format!("{problem}; `--allow-empty-runs` allows this"));
        }
        warn(options, &problem);
        return Ok(0);
    }
    let order = select::arrange(filtered, tests, &history, options)?;
    if order.is_empty() {
        warn(options, "this shard has no tests");
    }
    let start = Instant::now();
    let outcomes = execute(tests, &order, context)
        .map_err(|error| format!("cannot start a thread: {error}"))?;
    let elapsed = start.elapsed();
    let all: Vec<_> = tests.iter().cloned().zip(outcomes).collect();
    if !options.skip_test_time_recording && !options.no_execute {
        history
            .write(&all)
            .unwrap_or_else(|problem| warn(options, &problem));
    }
    let results = Results {
        all: googletest::with_cases(all),
        start,
        elapsed,
        options,
    };
    report::print(&results.summary());
    results.write_files()?;
    context
        .baseline
        .iter()
        .try_for_each(|baseline| baseline.conclude(options))?;
    let has_failure = results
        .all
        .iter()
        .any(|(_, outcome)| outcome.code.is_failure());
    Ok(
        process::interruption().map_or(i32::from(has_failure && !options.ignore_fail), |signal| {
            128 + signal
        }),
    )
}

/// Gives the outcome of every test, whether or not `order` includes it.
fn execute(
    tests: &[Arc<Test>],
    order: &[usize],
    context: &Arc<Context>,
) -> std::io::Result<Vec<Outcome>> {
    let options = &context.options;
    let mut outcomes = vec![Outcome::new(Code::Excluded, "Test not selected"); tests.len()];
    for &index in order {
        outcomes[index] = Outcome::new(Code::Skipped, "The run ended before this test");
    }
    let threads = options
        .threads
        .map_or_else(std::thread::available_parallelism, Ok)?;
    let workers = threads.get().min(order.len());
    let mut progress = Progress::start(options, order.len(), tests.len(), workers);
    let mut failures = 0;
    schedule::run(tests, order, workers, context, |index, outcome| {
        let is_read = progress.show(&tests[index], &outcome);
        failures += usize::from(outcome.code.is_failure());
        outcomes[index] = outcome;
        let has_enough = options
            .max_failures
            .is_some_and(|most| failures >= most.get());
        // Once nobody reads the output, only a failure settles the exit status.
        if has_enough || (!is_read && failures > 0) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    drop(progress);
    if outcomes.iter().any(|outcome| outcome.code == Code::Skipped) {
        if process::interruption().is_some() {
            warn(options, "interrupted, skipping remaining tests");
        } else if options
            .max_failures
            .is_some_and(|most| failures >= most.get())
        {
            warn(
                options,
                "reached maximum number of test failures, skipping remaining tests",
            );
        } else if options.max_time.is_some() {
            warn(options, "reached timeout, skipping remaining tests");
        }
    }
    Ok(outcomes)
}

fn warn(options: &Options, message: &str) {
    if options.diagnostic_level() >= Level::Warning {
        report::complain("warning", message);
    }
}
