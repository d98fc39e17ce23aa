//! The reports that programs read: JSON, xUnit XML, SARIF, ResultDB and Chrome traces.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use serde_json::{Value, json};

use super::{Results, shortened};
use crate::files::{self, cannot};
use crate::lit::discovery::Test;
use crate::lit::outcome::{Code, Outcome};
use crate::sarif::{self, Finding};
use crate::warning::Warning;

/// The release of lit whose formats these follow.
const FORMAT_VERSION: [u32; 3] = [23, 1, 0];

type Entry = (Arc<Test>, Outcome);

impl Results<'_> {
    pub(crate) fn write_files(&self) -> Result<(), String> {
        let options = self.options;
        let pretty = |value: Value| format!("{value:#}\n");
        let reports: [(_, &dyn Fn() -> String); 5] = [
            (&options.output, &|| pretty(self.json())),
            (&options.xunit_xml_output, &|| self.xunit()),
            (&options.sarif_output, &|| pretty(self.sarif())),
            (&options.resultdb_output, &|| pretty(self.result_db())),
            (&options.time_trace_output, &|| pretty(self.trace())),
        ];
        for (path, report) in reports {
            if let Some(path) = path {
                files::replace(path, report().as_bytes()).map_err(cannot("write", path))?;
            }
        }
        Ok(())
    }

    /// A shard leaves out the tests of other shards, so that the reports can be merged.
    fn reported(&self) -> impl Iterator<Item = &Entry> {
        self.all.iter().filter(|(_, Outcome { code, .. })| {
            (code.is_failure() || !self.options.report_failures_only)
                && (*code != Code::Excluded || self.options.num_shards.is_none())
        })
    }

    fn executed(&self, describe: impl Fn(&Test, &Outcome) -> Value) -> Vec<Value> {
        let executed = self
            .reported()
            .filter(|(_, outcome)| outcome.code.is_executed());
        executed
            .map(|(test, outcome)| describe(test, outcome))
            .collect()
    }

    fn json(&self) -> Value {
        let mut tests = Vec::new();
        for (test, outcome) in self.reported().filter(|(_, it)| it.code.is_executed()) {
            for (name, micro) in &outcome.micro_results {
                tests.push(json_result(&format!("{}:{name}", test.name), micro));
            }
            tests.push(json_result(&test.name, outcome));
        }
        let elapsed = self.elapsed.as_secs_f64();
        let discovered = self.all.len();
        json!({ "__version__": FORMAT_VERSION, "elapsed": elapsed, "discovered": discovered, "tests": tests })
    }

    fn result_db(&self) -> Value {
        let tests = self.executed(|test, outcome| {
            let status = match outcome.code {
                Code::Fail | Code::ExpectedFailure => "FAIL",
                Code::Unresolved | Code::Timeout => "ABORT",
                Code::Unsupported => "SKIP",
                Code::CustomFailure(_) => "FAIL",
                _ => "PASS",
            };
            let contents = base64::engine::general_purpose::STANDARD.encode(&outcome.output);
            json!({
                "testId": test.name,
                "status": status,
                "expected": !outcome.code.is_failure(),
                "duration": format!("{:.9}s", outcome.elapsed.as_secs_f64()),
                "summary_html": r#"<p><text-artifact artifact-id="artifact-content-in-request"></p>"#,
                "artifacts": { "artifact-content-in-request": { "contents": contents } },
            })
        });
        json!({ "__version__": FORMAT_VERSION, "elapsed": self.elapsed.as_secs_f64(), "tests": tests })
    }

    fn trace(&self) -> Value {
        let events = self.executed(|test, outcome| {
            let start = outcome.start.saturating_duration_since(self.start).as_micros();
            let (duration, worker) = (outcome.elapsed.as_micros(), outcome.worker);
            json!({ "name": test.name, "ph": "X", "pid": worker, "tid": 1, "ts": start, "dur": duration })
        });
        json!({ "traceEvents": events })
    }

    fn sarif(&self) -> Value {
        let mut findings = Vec::new();
        for (test, outcome) in self.reported() {
            let path = shortened(&test.source());
            if outcome.code.is_failure() {
                // GitHub shows the first line in the diff.
                let cause = outcome
                    .output
                    .lines()
                    .find_map(|line| line.split_once(": error: "));
                let cause = cause.map_or_else(String::new, |(_, message)| format!(": {message}"));
                let rule = outcome.code.name();
                findings.push(Finding {
                    rule,
                    description: "A test did not pass",
                    level: "error",
                    path,
                    line: failing_line(test, outcome),
                    text: format!("{rule}: {}{cause}\n{}", test.name, outcome.output),
                });
            }
            findings.extend(
                outcome
                    .warnings
                    .iter()
                    .map(|warning| finding(test, warning)),
            );
        }
        sarif::log("sylvite-lit", &findings)
    }

    fn xunit(&self) -> String {
        let mut suites = BTreeMap::<_, Vec<&Entry>>::new();
        for entry in self.reported() {
            suites
                .entry((&entry.0.suite.config.name, &entry.0.suite.home))
                .or_default()
                .push(entry);
        }
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        xml += &format!("<testsuites time=\"{:.2}\">\n", self.elapsed.as_secs_f64());
        for ((name, _), entries) in suites {
            let (name, tests) = (escape(&name.replace('.', "-")), entries.len());
            let outcomes = || entries.iter().map(|(_, outcome)| outcome);
            let failures = outcomes()
                .filter(|outcome| outcome.code.is_failure())
                .count();
            let skipped = outcomes()
                .filter(|outcome| outcome.code <= Code::Unsupported)
                .count();
            let time: f64 = outcomes()
                .map(|outcome| outcome.elapsed.as_secs_f64())
                .sum();
            xml += &format!(
                "<testsuite name=\"{name}\" tests=\"{tests}\" failures=\"{failures}\" \
                 skipped=\"{skipped}\" time=\"{time:.2}\">\n"
            );
            xml.extend(
                entries
                    .iter()
                    .map(|(test, outcome)| test_case(&name, test, outcome)),
            );
            xml += "</testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}

/// A warning as SARIF has it.
pub(crate) fn finding(test: &Test, warning: &Warning) -> Finding<'static> {
    Finding {
        rule: "checks-nothing",
        description: "A test checks less than it seems to",
        level: "warning",
        path: shortened(&test.source()),
        line: warning.line,
        text: warning.message.clone(),
    }
}

fn json_result(name: &str, outcome: &Outcome) -> Value {
    let elapsed = outcome.elapsed.as_secs_f64();
    let mut result = json!({ "name": name, "code": outcome.code.name(), "output": outcome.output, "elapsed": elapsed });
    for (name, metric) in &outcome.metrics {
        result["metrics"][name] = metric.data.clone();
    }
    result
}

fn test_case(suite: &str, test: &Test, outcome: &Outcome) -> String {
    let folder = test
        .path
        .parent()
        .map(|folder| escape(&folder.to_string_lossy().replace('.', "_")));
    let folder = folder
        .filter(|folder| !folder.is_empty())
        .unwrap_or_else(|| suite.to_owned());
    let name = escape(&test.path.file_name().unwrap_or_default().to_string_lossy());
    let time = outcome.elapsed.as_secs_f64();
    let start =
        format!("<testcase classname=\"{suite}.{folder}\" name=\"{name}\" time=\"{time:.2}\"");
    if outcome.code.is_failure() {
        let (file, line) = (
            escape(&shortened(&test.source()).to_string_lossy()),
            failing_line(test, outcome),
        );
        let output = escape(&outcome.output);
        format!(
            "{start} file=\"{file}\" line=\"{line}\">\n  <failure>{output}</failure>\n</testcase>\n"
        )
    } else if outcome.code <= Code::Unsupported {
        format!(
            "{start}>\n  <skipped message=\"{}\"/>\n</testcase>\n",
            escape(&outcome.output)
        )
    } else {
        format!("{start}/>\n")
    }
}

/// The line of the test that a tool blamed, such as a CHECK line; or else its failing RUN line.
fn failing_line(test: &Test, outcome: &Outcome) -> usize {
    let file = format!("{}:", test.source().display());
    let errors = outcome
        .output
        .lines()
        .filter(|line| line.contains(": error: "));
    let mut blamed =
        errors.filter_map(|line| line.split_once(&file)?.1.split_once(':')?.0.parse().ok());
    blamed.next().or(outcome.line).unwrap_or(1).max(1)
}

/// XML cannot hold most control characters at all, so they are replaced.
fn escape(text: &str) -> String {
    let is_forbidden =
        |c: char| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    let entities = [
        ("&", "&amp;"),
        ("<", "&lt;"),
        (">", "&gt;"),
        ("\"", "&quot;"),
    ];
    let text = text.replace(is_forbidden, "\u{fffd}");
    entities
        .into_iter()
        .fold(text, |text, (character, entity)| {
            text.replace(character, entity)
        })
}
