//! Runs the Python that a suite brings: its own test format, and its test updaters.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::config::{Config, Interpreter, Settings};
use super::discovery::{Kind, Suite, Test};
use super::execute::{Context, Execution};
use super::googletest;
use super::outcome::{Code, Metric, Outcome};
use super::script::Script;
use super::shell::Failure;
use super::substitute::RunLine;
use crate::process::Groups;

/// A `lit.Test.Result`.
#[derive(Deserialize)]
struct TestResult {
    name: String,
    label: String,
    is_failure: bool,
    output: String,
    metrics: BTreeMap<String, Metric>,
    micro_results: BTreeMap<String, TestResult>,
}

#[derive(Deserialize)]
struct Executed {
    result: TestResult,
    should_fail: bool,
    /// Where a subclass of `GoogleTest` has had the results of its cases written.
    googletest_report: Option<PathBuf>,
}

/// A call of `lit.TestRunner.executeShTest`, which our own shell answers.
#[derive(Deserialize)]
pub(super) struct ScriptCall {
    name: String,
    path: PathBuf,
    source: PathBuf,
    source_root: PathBuf,
    exec_root: PathBuf,
    settings: Settings,
    requires: Vec<String>,
    unsupported: Vec<String>,
}

/// The tests that the format of `config` finds at `path`, which is a folder or a file.
pub(super) fn discover(
    suite: &Arc<Suite>,
    path: &Path,
    config: &Arc<Config>,
    context: &Context,
) -> Result<Vec<Test>, String> {
    let (interpreter, request) = request("discover", suite, path, config)?;
    let found: Vec<(usize, PathBuf, PathBuf)> =
        interpreter.ask(&request, context).map_err(|problem| {
            let place = suite.source_root.join(path);
            format!(
                "the test format cannot find the tests at `{}`: {problem}",
                place.display()
            )
        })?;
    let test = |(number, path, file)| Test {
        file,
        ..Test::new(suite, path, config, Kind::Custom(number))
    };
    Ok(found.into_iter().map(test).collect())
}

/// Calls `execute` on the test that the interpreter knows by `number`.
pub(super) fn execute(number: usize, execution: &Execution<'_>) -> Result<Outcome, String> {
    let config = &execution.test.config;
    let mut environment = execution.environment();
    environment.retain(|name, value| config.environment.get(name) != Some(value));
    let request = json!({ "do": "execute", "number": number, "environment": environment });
    let mut inner = Outcome::new(Code::Pass, "");
    let run = |call: ScriptCall| {
        let is_own_file = call.source == execution.test.file;
        let (answer, outcome) = call.run(execution.context, execution.groups);
        inner.changes += &outcome.changes;
        if is_own_file {
            inner.line = outcome.line;
            inner.warnings = outcome.warnings;
        }
        answer
    };
    let mut fork = interpreter(config)?.fork(execution.groups)?;
    let executed: Executed = fork
        .ask(&request, run)
        .map_err(|problem| format!("Exception during script execution:\n{problem}"))?;
    let mut outcome = Outcome {
        changes: inner.changes,
        line: inner.line,
        warnings: inner.warnings,
        ..executed.result.into()
    };
    if let Some(report) = executed.googletest_report {
        outcome.cases = googletest::cases_of_subclass(&report, execution);
    }
    if execution.is_expected_to_fail(executed.should_fail) {
        outcome.code = outcome.code.expecting_failure();
    }
    Ok(outcome)
}

/// Offers `failure` to the suite's `test_updaters`. Gives what one of them says it has done.
pub(super) fn update(
    failure: &Failure,
    lines: &[RunLine],
    execution: &Execution<'_>,
) -> Result<String, String> {
    let test = execution.test;
    let (interpreter, mut request) = request("update", &test.suite, &test.path, &test.config)?;
    request["failure"] = json!(failure);
    request["commands"] = lines.iter().map(|line| line.command.clone()).collect();
    let run = |call: ScriptCall| call.run(execution.context, execution.groups).0;
    let said = interpreter.fork(execution.groups)?.ask(&request, run);
    said.map_err(|problem| format!("Exception occurred in test updater:\n{problem}"))
}

fn interpreter(config: &Config) -> Result<&Interpreter, String> {
    let object = config.python.as_ref();
    Ok(&object.ok_or("the suite has no Python")?.interpreter)
}

/// A request about the place `path` in a suite.
fn request<'a>(
    action: &str,
    suite: &Suite,
    path: &Path,
    config: &'a Config,
) -> Result<(&'a Interpreter, Value), String> {
    let number = |config: &Config| config.python.as_ref().map(|object| object.number);
    let request = json!({
        "do": action,
        "suite": {
            "config": number(&suite.config),
            "source_root": suite.source_root.to_string_lossy(),
            "exec_root": suite.exec_root.to_string_lossy(),
        },
        "config": number(config),
        "path": Vec::from_iter(path.iter().map(|name| name.to_string_lossy())),
    });
    Ok((interpreter(config)?, request))
}

impl ScriptCall {
    /// Gives the answer for Python, and the whole outcome.
    pub(super) fn run(self, context: &Context, groups: &Groups) -> (Value, Outcome) {
        let mut config = self.settings.into_config(Config::new(&context.options));
        // The updaters live in the process that is waiting for this answer.
        config.has_updaters = false;
        let config = Arc::new(config);
        let suite = Arc::new(Suite {
            home: self.source_root.clone(),
            source_root: self.source_root,
            exec_root: self.exec_root,
            config: config.clone(),
        });
        let conditions = Script {
            requires: self.requires,
            unsupported: self.unsupported,
            ..Script::default()
        };
        let test = Test {
            name: self.name,
            file: self.source,
            ..Test::new(&suite, self.path, &config, Kind::File)
        };
        let execution = Execution {
            test: &test,
            context,
            groups,
            restart_clock: &|| (),
        };
        let outcome = execution.run_with(conditions);
        // The format gets the plain result, and the expectation applies to what it makes of that.
        let code = match outcome.code {
            Code::ExpectedFailure => Code::Fail,
            Code::UnexpectedPass => Code::Pass,
            other => other,
        };
        (
            json!([code.name(), outcome.output, code != outcome.code]),
            outcome,
        )
    }
}

impl From<TestResult> for Outcome {
    fn from(result: TestResult) -> Self {
        let code = Code::named(result.name, result.label, result.is_failure);
        let micro_results = result.micro_results.into_iter();
        Outcome {
            metrics: result.metrics,
            micro_results: micro_results.map(|(name, it)| (name, it.into())).collect(),
            ..Outcome::new(code, result.output)
        }
    }
}
