//! Runs one test: decides whether it applies, runs its commands, and judges the result.

use std::path::{Path, PathBuf};

use super::condition::{self, Features};
use super::config::Format;
use super::discovery::{Kind, Test};
use super::options::Options;
use super::outcome::{Code, Outcome};
use super::script::{Keyword, Mistake, Script, Step};
use super::shell::{Environment, Shell, Transcript, quote};
use super::substitute::{Expander, RunLine};
use super::tools::Toolbox;
use super::update::Updater;
use super::{custom, lint};
use crate::files::cannot;
use crate::process::{Ending, Groups};
use crate::warning::Warning;

const NAMED_UNSUPPORTED: &str = "Test is named in --unsupported";

/// What all the tests of a run share.
pub(super) struct Context {
    pub(super) options: Options,
    pub(super) toolbox: Toolbox,
    /// For the files of the runner itself.
    pub(super) scratch: PathBuf,
    /// The tests' `TMPDIR`, which is removed after the run.
    pub(super) temporary_folder: Option<PathBuf>,
    pub(super) baseline: Option<lint::Baseline>,
}

impl Context {
    /// Whether a warning fails `test`.
    pub(super) fn is_strict(&self, test: &Test) -> bool {
        self.options.strict || test.config.is_strict
    }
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
        self.run_with(Script::default())
    }

    /// `conditions` holds requirements beside those of the test's file.
    pub(super) fn run_with(&self, conditions: Script) -> Outcome {
        self.try_run(conditions)
            .unwrap_or_else(|Mistake { line, problem }| {
                let line = Some(line).filter(|&line| line > 0);
                let place = |line| format!("{}:{line}: error: ", self.test.source().display());
                let output = line.map(place).unwrap_or_default() + &problem;
                Outcome {
                    line,
                    ..Outcome::new(Code::Unresolved, output)
                }
            })
    }

    fn try_run(&self, conditions: Script) -> Result<Outcome, Mistake> {
        let config = &self.test.config;
        let options = &self.context.options;
        let is_named =
            self.is_named_in(&options.unsupported) && !self.is_named_in(&options.unsupported_not);
        match (&self.test.kind, &config.unsupported) {
            (Kind::File, None) if config.format == Format::Executable => self.run_executable(),
            (Kind::File, None) => return self.run_file(conditions),
            _ if is_named => Ok(Outcome::new(Code::Unsupported, NAMED_UNSUPPORTED)),
            // As in lit, a custom format decides for itself what `unsupported` means.
            (&Kind::Custom(number), _) => custom::execute(number, self),
            (_, Some(reason)) => Ok(Outcome::new(Code::Unsupported, reason)),
            (Kind::Shard(shard), None) => shard.run(self),
            (Kind::Broken(problem), None) => Ok(Outcome::new(Code::Fail, problem)),
        }
        .map_err(Mistake::at(0))
    }

    fn run_file(&self, conditions: Script) -> Result<Outcome, Mistake> {
        let options = &self.context.options;
        let (source, mut script) = self.read()?;
        script.requires.extend(conditions.requires);
        script.unsupported.extend(conditions.unsupported);
        if let Some(reason) = self.why_unsupported(&script).map_err(Mistake::at(0))? {
            return Ok(Outcome::new(Code::Unsupported, reason));
        }
        let should_fail = self.should_fail(&script).map_err(Mistake::at(0))?;
        if should_fail && options.exclude_xfail {
            return Ok(Outcome::new(Code::Excluded, "Test is expected to fail"));
        }
        let mut outcome = self.run_script(&script, options.update_tests && !should_fail)?;
        if should_fail {
            outcome.code = outcome.code.expecting_failure();
        }
        let (source, script) = if outcome.changes.is_empty() {
            (source, script)
        } else {
            self.read()?
        };
        self.add_warnings(&mut outcome, &source, &script);
        Ok(outcome)
    }

    fn read(&self) -> Result<(Vec<u8>, Script), Mistake> {
        let path = self.test.source();
        let bytes = std::fs::read(&path)
            .map_err(cannot("read", &path))
            .map_err(Mistake::at(0))?;
        let mut script = Script::parse(&String::from_utf8_lossy(&bytes))?;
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
        Ok((bytes, script))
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
                return Ok(Some(NAMED_UNSUPPORTED.to_owned()));
            }
        }
        let limit = &config.limit_to_features;
        let is_outside_limit = !limit.is_empty()
            && having_value(&script.requires, &(&config.features - limit), false)?.is_empty();
        Ok(is_outside_limit
            .then(|| "Test requires none of the features in limit_to_features".to_owned()))
    }

    fn should_fail(&self, script: &Script) -> Result<bool, String> {
        let expressions = &script.expected_failures;
        let says_so = expressions.iter().any(|expression| expression == "*")
            || !having_value(expressions, &self.test.config.features, true)?.is_empty();
        Ok(self.is_expected_to_fail(says_so))
    }

    /// Whether the test is expected to fail, given whether it says so itself.
    pub(super) fn is_expected_to_fail(&self, says_so: bool) -> bool {
        let options = &self.context.options;
        !self.is_named_in(&options.xfail_not) && (says_so || self.is_named_in(&options.xfail))
    }

    /// The commands that the test would run.
    pub(super) fn commands(&self) -> Result<Vec<RunLine>, Mistake> {
        self.expand_here(&self.read()?.1)
    }

    fn expand_here(&self, script: &Script) -> Result<Vec<RunLine>, Mistake> {
        self.expand(script, &|condition| {
            condition::holds(condition, &self.test.config.features)
        })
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
        let lines = self.expand_here(script)?;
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
        if may_update && Updater::new(self, &lines).run(&mut transcript, &mut changes)? {
            success = Code::Fixed;
        }
        Ok(Outcome {
            changes,
            ..judge(transcript, success)
        })
    }

    pub(super) fn attempt(&self, lines: &[RunLine]) -> Result<Transcript, Mistake> {
        let base = self.test.temporary_base();
        let output_folder = base.parent().unwrap_or(&base);
        let created = std::fs::create_dir_all(output_folder);
        created
            .map_err(cannot("create", output_folder))
            .map_err(Mistake::at(0))?;
        let covered = self
            .test
            .config
            .per_test_coverage
            .then(|| self.with_profiles(lines));
        let lines = covered.as_deref().unwrap_or(lines);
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

    /// Gives each line an `LLVM_PROFILE_FILE` of its own, under lit's name for it.
    fn with_profiles(&self, lines: &[RunLine]) -> Vec<RunLine> {
        let stem = self.test.path.to_string_lossy().replace('/', "_");
        let numbered = lines.iter().enumerate();
        let cover = |(index, run): (usize, &RunLine)| {
            let assignment = format!("LLVM_PROFILE_FILE={stem}-%p-%m{index}.profraw");
            RunLine {
                line: run.line,
                command: format!("export {}; {}", quote(&assignment), run.command),
            }
        };
        numbered
            .filter(|(_, run)| !run.command.is_empty())
            .map(cover)
            .collect()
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

    pub(super) fn environment(&self) -> Environment {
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
        environment
    }

    /// The test's text, and the warnings that it shows without a run.
    pub(super) fn lint(&self) -> Result<(Vec<u8>, Vec<Warning>), Mistake> {
        let (source, script) = self.read()?;
        let warnings = self.warnings_of_text(&source, &script, false)?;
        Ok((source, warnings))
    }

    fn warnings_of_text(
        &self,
        source: &[u8],
        script: &Script,
        has_failed: bool,
    ) -> Result<Vec<Warning>, Mistake> {
        // A prefix is alive if either branch of an `%if` enables it.
        let mut lines = self.expand(script, &|_| Ok(true))?;
        if script.steps.iter().any(|step| step.text.contains("%else")) {
            lines.extend(self.expand(script, &|_| Ok(false))?);
        }
        Ok(lint::warnings(self.test, source, &lines, has_failed))
    }

    /// Sorts the test's warnings, and leaves out those that the baseline accepts.
    pub(super) fn sift(&self, source: &[u8], warnings: &mut Vec<Warning>) {
        lint::sort(warnings);
        if let Some(baseline) = &self.context.baseline {
            baseline.filter(&self.test.name, source, warnings);
        }
    }

    fn add_warnings(&self, outcome: &mut Outcome, source: &[u8], script: &Script) {
        let of_text = self.warnings_of_text(source, script, outcome.code.is_failure());
        outcome.warnings.extend(of_text.unwrap_or_default());
        outcome
            .warnings
            .extend(lint::warnings_of_run(self.test, &outcome.output));
        self.sift(source, &mut outcome.warnings);
        if let Some(first) = outcome.warnings.first()
            && self.context.is_strict(self.test)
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
        warnings: transcript.warnings,
        ..Outcome::new(code, transcript.output)
    }
}
