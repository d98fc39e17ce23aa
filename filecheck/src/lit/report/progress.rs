//! Shows each result as it comes, above a progress bar if there is a terminal.

use std::io::{IsTerminal, Write};

use anstream::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::{display_name, print, shortened};
use crate::lit::discovery::{Kind, Test};
use crate::lit::options::{Level, Options};
use crate::lit::outcome::{Code, Outcome};
use crate::lit::shell::quote_all;

const RULE: &str = "********************";
/// How many times a second the bar is redrawn, at most.
const REDRAWS: f64 = 20.0;

pub(crate) struct Progress<'a> {
    options: &'a Options,
    bar: ProgressBar,
    has_color: bool,
    done: usize,
    total: usize,
}

impl<'a> Progress<'a> {
    pub(crate) fn start(
        options: &'a Options,
        total: usize,
        discovered: usize,
        workers: usize,
    ) -> Self {
        let of_all = if total == discovered {
            String::new()
        } else {
            format!(" of {discovered}")
        };
        print(&format!(
            "-- Testing: {total}{of_all} tests, {workers} workers --\n"
        ));
        let mut bar = ProgressBar::hidden();
        if std::io::stderr().is_terminal() && !options.no_progress_bar {
            let rate = options
                .min_output_interval
                .map_or(REDRAWS, f64::recip)
                .clamp(1.0, REDRAWS);
            let style = ProgressStyle::with_template(
                "{percent:>3}% [{bar:30}] {pos}/{len} ETA {eta} {wide_msg}",
            );
            bar = ProgressBar::with_draw_target(
                Some(total as u64),
                ProgressDrawTarget::stderr_with_hz(rate as u8),
            )
            .with_style(
                style
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
                    .progress_chars("=> "),
            )
            .with_finish(ProgressFinish::AndClear);
            bar.tick();
        }
        let has_color = anstream::AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
        Progress {
            options,
            bar,
            has_color,
            done: 0,
            total,
        }
    }

    /// Says whether anybody still reads the output.
    pub(crate) fn show(&mut self, test: &Test, outcome: &Outcome) -> bool {
        self.done += 1;
        let mut text = outcome.changes.clone();
        if self.options.shows_result().includes(outcome.code) {
            text += &self.describe(test, outcome);
        }
        let warns = self.options.diagnostic_level() >= Level::Warning || outcome.code.is_failure();
        let warnings = outcome.warnings.iter().filter(|_| warns).map(|warning| {
            let (file, label) = (
                shortened(&test.source()),
                self.paint("warning", Code::Skipped),
            );
            format!(
                "{}:{}:{}: {label}: {}\n",
                file.display(),
                warning.line,
                warning.column,
                warning.message
            )
        });
        let warnings: String = warnings.collect();
        self.bar.set_message(test.name.clone());
        self.bar.inc(1);
        (text.is_empty() && warnings.is_empty())
            || self
                .bar
                .suspend(|| print(&text) & std::io::stderr().write_all(warnings.as_bytes()).is_ok())
    }

    fn describe(&self, test: &Test, outcome: &Outcome) -> String {
        let (code, name) = (outcome.code, display_name(test, self.options));
        let mut text = format!(
            "{}: {name} ({} of {})\n",
            self.paint(code.name(), code),
            self.done,
            self.total
        );
        if self.options.shows_output().includes(code) {
            if code.is_failure() {
                text += &format!("{RULE} TEST '{name}' FAILED {RULE}\n");
            }
            text += &format!("{}\n{RULE}\n", outcome.output);
        }
        if !outcome.metrics.is_empty() {
            text += &format!("********** TEST '{name}' RESULTS **********\n");
        }
        text += &metrics(outcome, "");
        for (name, micro) in &outcome.micro_results {
            text += &format!("*** MICRO-TEST: {name}\n{}", metrics(micro, "    "));
        }
        if code.is_failure() {
            text += &format!("  rerun: {}\n", self.rerun(test));
        }
        text
    }

    /// A command that runs just `test`, with the options that decide its result.
    fn rerun(&self, test: &Test) -> String {
        let options = self.options;
        let mut words = vec![options.program.clone(), "-v".to_owned()];
        words.extend(
            options
                .parameters
                .iter()
                .map(|parameter| format!("-D{parameter}")),
        );
        words.extend(
            options
                .baseline
                .iter()
                .map(|file| format!("--baseline={}", file.display())),
        );
        words.extend(options.path.iter().map(|folder| format!("--path={folder}")));
        words.extend(
            options
                .timeout
                .map(|seconds| format!("--timeout={seconds}")),
        );
        let others = [
            (
                options.config_prefix != "lit",
                format!("--config-prefix={}", options.config_prefix),
            ),
            (
                options.python != "python3",
                format!("--python={}", options.python),
            ),
            (options.builtin_tools, "--builtin-tools".to_owned()),
            (options.strict, "--strict".to_owned()),
            (options.no_gtest_sharding, "--no-gtest-sharding".to_owned()),
            (options.vg, "--vg".to_owned()),
        ];
        words.extend(others.into_iter().filter(|it| it.0).map(|it| it.1));
        let mut path = test.suite.home.clone();
        match test.kind {
            Kind::File => path.push(&test.path),
            _ => words.push(format!("--filter=^{}$", regex::escape(&test.name))),
        }
        let path = shortened(&path).display().to_string();
        words.push(if path.is_empty() {
            ".".to_owned()
        } else {
            path
        });
        quote_all(&words)
    }

    fn paint(&self, text: &str, code: Code) -> String {
        let color = match code {
            _ if !self.has_color => return text.to_owned(),
            _ if code.is_failure() => "1;31",
            Code::Pass | Code::Fixed | Code::ExpectedFailure => "32",
            _ => "33",
        };
        format!("\x1b[{color}m{text}\x1b[0m")
    }
}

fn metrics(outcome: &Outcome, indent: &str) -> String {
    let metrics = outcome.metrics.iter();
    metrics
        .map(|(name, it)| format!("{indent}{name}: {}\n", it.text))
        .collect()
}
