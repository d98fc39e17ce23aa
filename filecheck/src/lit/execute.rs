//! Runs one test: decides whether it applies, runs its commands, and judges the result.

use std::path::{Path, PathBuf};

use super::condition::{self, Features};
use super::config::Format;
use super::discovery::Test;
use super::options::Options;
use super::outcome::{Code, Outcome};
use super::script::{Keyword, Mistake, Script, Step};
use super::shell::{Environment, Shell, Transcript};
use super::substitute::{Expander, RunLine};
use super::tools::Toolbox;
use super::{lint, update};
use crate::files::cannot;
use crate::process::{Ending, Groups};

/// How many commands of one test `--update-tests` corrects, one after another.
const MOST_UPDATES: usize = 20;

/// What all the tests of a run share.
pub(super) struct Context {
    pub(super) options: Options,
    pub(super) toolbox: Toolbox,
    /// The tests' `TMPDIR`, which is removed after the run.
    pub(super) temporary_folder: Option<PathBuf>,
}

pub(super) struct Execution<'a> {
    pub(super) test: &'a Test,
    pub(super) context: &'a Context,
    pub(super) groups: &'a Groups,
    /// Called before each retry, which gets the whole time limit again.
    pub(super) restart_clock: &'a dyn Fn(),
}

impl Execution<'_> {
    pub(super) fn run(&self) -> Outcome {
        self.try_run().unwrap_or_else(|Mistake { line, problem }| {
            let line = Some(line).filter(|&line| line > 0);
            let place = |line| format!("{}:{line}: error: ", self.test.source().display());
            let output = line.map(place).unwrap_or_default() + &problem;
            Outcome {
                line,
                ..Outcome::new(Code::Unresolved, output)
            }
        })
    }

    fn try_run(&self) -> Result<Outcome, Mistake> {
        let (config, options) = (&self.test.config, &self.context.options);
        if let Some(reason) = &config.unsupported {
            return Ok(Outcome::new(Code::Unsupported, reason));
        }
        if config.format == Format::Executable {
            return self.run_executable().map_err(Mistake::at(0));
        }
        let (source, script) = self.read()?;
        if let Some(reason) = self.why_unsupported(&script).map_err(Mistake::at(0))? {
            return Ok(Outcome::new(Code::Unsupported, reason));
        }
        let should_fail = self.should_fail(&script).map_err(Mistake::at(0))?;
        if should_fail && options.exclude_xfail {
            return Ok(Outcome::new(Code::Excluded, "Test is expected to fail"));
        }
        let mut outcome = self.run_script(&script, options.update_tests && !should_fail)?;
        if should_fail {
            outcome.code = match outcome.code {
                Code::Pass => Code::UnexpectedPass,
                Code::Fail => Code::ExpectedFailure,
                other => other,
            };
        }
        let (source, script) = if outcome.changes.is_empty() {
            (source, script)
        } else {
            self.read()?
        };
        self.add_warnings(&mut outcome, &source, &script);
        Ok(outcome)
    }

    fn read(&self) -> Result<(String, Script), Mistake> {
        let path = self.test.source();
        let bytes = std::fs::read(&path)
            .map_err(cannot("read", &path))
            .map_err(Mistake::at(0))?;
        let source = String::from_utf8_lossy(&bytes).into_owned();
        let mut script = Script::parse(&source)?;
        let preamble = self.test.config.preamble.iter();
        script.steps.splice(
            ..0,
            preamble.map(|it| Step {
                keyword: Keyword::Run,
                line: 0,
                text: it.clone(),
            }),
        );
        if script.steps.iter().all(|step| step.keyword != Keyword::Run) {
            let cause = if bytes.contains(&0) {
                " (it has NUL bytes; save it as UTF-8)"
            } else {
                ""
            };
            return Err(Mistake::at(0)(format!("Test has no 'RUN:' line{cause}")));
        }
        Ok((source, script))
    }

    fn is_named_in(&self, list: &[String]) -> bool {
        list.iter()
            .any(|name| *name == self.test.name || Path::new(name) == self.test.path)
    }

    fn why_unsupported(&self, script: &Script) -> Result<Option<String>, String> {
        let (config, options) = (&self.test.config, &self.context.options);
        let missing = having_value(&script.requires, &config.features, false)?;
        if !missing.is_empty() {
            return Ok(Some(format!(
                "Test requires the following unavailable features: {missing}"
            )));
        }
        if !self.is_named_in(&options.unsupported_not) {
            let present = having_value(&script.unsupported, &config.features, true)?;
            if !present.is_empty() {
                let reason = format!(
                    "Test does not support the following features and/or targets: {present}"
                );
                return Ok(Some(reason));
            }
            if self.is_named_in(&options.unsupported) {
                return Ok(Some("Test is named in --unsupported".to_owned()));
            }
        }
        let limit = &config.limit_to_features;
        let is_outside_limit = !limit.is_empty()
            && having_value(&script.requires, &(&config.features - limit), false)?.is_empty();
        Ok(is_outside_limit
            .then(|| "Test requires none of the features in limit_to_features".to_owned()))
    }

    fn should_fail(&self, script: &Script) -> Result<bool, String> {
        let options = &self.context.options;
        let expressions = &script.expected_failures;
        Ok(!self.is_named_in(&options.xfail_not)
            && (self.is_named_in(&options.xfail)
                || expressions.iter().any(|expression| expression == "*")
                || !having_value(expressions, &self.test.config.features, true)?.is_empty()))
    }

    fn expand(
        &self,
        script: &Script,
        holds: &dyn Fn(&str) -> Result<bool, String>,
    ) -> Result<Vec<RunLine>, Mistake> {
        let expander = Expander {
            substitutions: &self.test.config.substitutions,
            recursion_limit: self.test.config.recursion_limit,
            holds,
            source: &self.test.source(),
            temporary_base: &self.test.temporary_base(),
        };
        expander.expand(&script.steps)
    }

    fn run_script(&self, script: &Script, may_update: bool) -> Result<Outcome, Mistake> {
        let (config, options) = (&self.test.config, &self.context.options);
        let lines = self.expand(script, &|condition| {
            condition::holds(condition, &config.features)
        })?;
        if options.no_execute {
            return Ok(Outcome::new(Code::Pass, ""));
        }
        let mut transcript = self.attempt(&lines)?;
        let mut success = Code::Pass;
        let retries = script
            .retries
            .or(config.retries)
            .or(options.max_retries_per_test);
        for _ in 0..retries.unwrap_or(0) {
            if matches!(transcript.ending, Ending::SUCCESS | Ending::Timeout)
                || self.groups.is_ended()
            {
                break;
            }
            (self.restart_clock)();
            (transcript, success) = (self.attempt(&lines)?, Code::FlakyPass);
        }
        let mut changes = String::new();
        for _ in 0..MOST_UPDATES {
            let has_failed = may_update && transcript.ending == Ending::Exit(1);
            let Some(command) = transcript.failed_command.as_ref().filter(|_| has_failed) else {
                break;
            };
            let change = update::apply(command, self).map_err(Mistake::at(0))?;
            if change.is_empty() {
                break;
            }
            changes += &change;
            (transcript, success) = (self.attempt(&lines)?, Code::Fixed);
        }
        Ok(Outcome {
            changes,
            ..judge(transcript, success)
        })
    }

    fn attempt(&self, lines: &[RunLine]) -> Result<Transcript, Mistake> {
        let base = self.test.temporary_base();
        let output_folder = base.parent().unwrap_or(&base);
        let created = std::fs::create_dir_all(output_folder);
        created
            .map_err(cannot("create", output_folder))
            .map_err(Mistake::at(0))?;
        let shell = self.shell(&self.test.exec_folder(), self.environment());
        if self.test.config.format == Format::External {
            let (script, wrapper) = (
                base.with_added_extension("script"),
                self.context.options.valgrind(),
            );
            shell
                .run_external(lines, &script, &wrapper)
                .map_err(Mistake::at(0))
        } else {
            shell.run(lines)
        }
    }

    fn run_executable(&self) -> Result<Outcome, String> {
        let folder = std::env::current_dir().map_err(|error| error.to_string())?;
        let program = self.test.source().to_string_lossy().into_owned();
        Ok(judge(
            self.shell(&folder, self.environment())
                .run_program(&[program])?,
            Code::Pass,
        ))
    }

    pub(super) fn shell(&self, folder: &Path, environment: Environment) -> Shell<'_> {
        Shell::new(
            folder,
            environment,
            self.test.config.pipefail,
            &self.context.toolbox,
            self.groups,
        )
    }

    fn environment(&self) -> Environment {
        let mut environment = self.test.config.environment.clone();
        let search_path = environment.entry("PATH".to_owned()).or_default();
        *search_path = self.context.toolbox.extend_path(search_path);
        environment.insert("LIT_CURRENT_TESTCASE".to_owned(), self.test.name.clone());
        if let Some(folder) = &self.context.temporary_folder {
            let folder = folder.to_string_lossy();
            environment.extend(
                ["TMPDIR", "TMP", "TEMP", "TEMPDIR"].map(|it| (it.into(), folder.to_string())),
            );
        }
        if self.context.options.per_test_coverage {
            let stem = self.test.path.file_stem().unwrap_or_default().display();
            environment.insert(
                "LLVM_PROFILE_FILE".to_owned(),
                format!("{stem}-%p-%m.profraw"),
            );
        }
        environment
    }

    fn add_warnings(&self, outcome: &mut Outcome, source: &str, script: &Script) {
        // A prefix is alive if either branch of an `%if` enables it.
        let mut lines = self.expand(script, &|_| Ok(true)).unwrap_or_default();
        if source.contains("%else") {
            lines.extend(self.expand(script, &|_| Ok(false)).unwrap_or_default());
        }
        outcome.warnings = lint::warnings(self.test, source, &lines, outcome.code.is_failure());
        if let Some(first) = outcome.warnings.first()
            && (self.context.options.strict || self.test.config.is_strict)
            && !outcome.code.is_failure()
        {
            (outcome.code, outcome.line) = (Code::Fail, Some(first.line));
            outcome.output =
                "The commands ran as expected, but parts of the test check nothing.".to_owned();
        }
    }
}

/// Those of `expressions` that evaluate to `value`, separated by commas.
fn having_value(
    expressions: &[String],
    features: &Features,
    value: bool,
) -> Result<String, String> {
    let mut found = Vec::new();
    for expression in expressions {
        if condition::holds(expression, features)? == value {
            found.push(expression.as_str());
        }
    }
    Ok(found.join(", "))
}

fn judge(transcript: Transcript, success: Code) -> Outcome {
    let code = if transcript.ending == Ending::SUCCESS {
        success
    } else {
        Code::Fail
    };
    let line = transcript
        .line
        .filter(|&line| line > 0 && code == Code::Fail);
    Outcome {
        line,
        ..Outcome::new(code, transcript.output)
    }
}
