//! The files in `testsuite/`, and the program that runs them.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::Result;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::tools;

/// What a run of the files found. Tests go by their paths within `testsuite/`.
pub struct Report {
    pub succeeded: bool,
    /// Whether every test was taken up, with none left out by a filter or a shard.
    pub is_whole: bool,
    /// lit's result code for each test.
    pub codes: BTreeMap<String, String>,
    /// The code of each diagnostic that met an annotation, with its test.
    pub expectations: Vec<(String, String)>,
}

impl Report {
    pub fn was_skipped(&self, test: &str) -> bool {
        self.codes
            .get(test)
            .is_some_and(|code| code == "UNSUPPORTED")
    }

    pub fn has_passed(&self, test: &str) -> bool {
        self.codes
            .get(test)
            .is_some_and(|code| ["PASS", "FLAKYPASS", "FIXED"].contains(&code.as_str()))
    }
}

/// Runs the files whose path contains `filter`, with more `arguments` for lit.
pub fn run(filter: Option<&str>, arguments: &[String]) -> Result<Report> {
    let (results, log) = (NamedTempFile::new()?, NamedTempFile::new()?);
    let mut lit = runner(filter)?;
    lit.args(arguments)
        .arg("--output")
        .arg(results.path())
        .env("SYLVITE_EXPECTED_LOG", log.path());
    let status = lit.status()?;
    if status.code().is_none() {
        println!(
            "The runner ended with {status}. Running each tool as a process, to find the test."
        );
        lit.arg("--isolate-tools").status()?;
    }
    // There is no report if no test ran.
    let results: serde_json::Value =
        serde_json::from_slice(&std::fs::read(results.path())?).unwrap_or_default();
    let path = |name: &str| Some(name.split_once(" :: ")?.1.to_owned());
    let code = |test: &serde_json::Value| {
        Some((
            path(test["name"].as_str()?)?,
            test["code"].as_str()?.to_owned(),
        ))
    };
    let codes: BTreeMap<_, _> = results["tests"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(code)
        .collect();
    let expectation = |line: &str| {
        line.split_once('\t')
            .and_then(|(code, test)| Some((code.to_owned(), path(test)?)))
    };
    Ok(Report {
        succeeded: status.success(),
        is_whole: filter.is_none() && results["discovered"] == codes.len(),
        codes,
        expectations: std::fs::read_to_string(log.path())?
            .lines()
            .filter_map(expectation)
            .collect(),
    })
}

/// Builds every program, and gives a command that runs the files whose path contains `filter`.
pub fn runner(filter: Option<&str>) -> Result<Command> {
    let program = tools::build("run-tests", &["--bins"])?;
    let mut command = Command::new(
        program
            .strip_prefix(tools::root())
            .map_or(&*program, |path| path),
    );
    command
        .current_dir(tools::root())
        .args([
            "testsuite",
            "--builtin-tools",
            "--allow-empty-runs",
            "--path",
        ])
        .arg(program.with_file_name(""));
    if let Some(filter) = filter {
        let path = filter.strip_prefix("testsuite/").unwrap_or(filter);
        let escape = |c: char| {
            if c.is_ascii_punctuation() {
                format!("\\{c}")
            } else {
                c.to_string()
            }
        };
        command.arg(format!(
            "--filter= :: .*{}",
            path.chars().map(escape).collect::<String>()
        ));
    }
    Ok(command)
}

/// Describes each file that has checks in it and is not in `report`, because its name or its
/// folder keeps lit away from it. Files under `Inputs` are there for other tests to use.
pub fn untested_files(report: &Report) -> Result<Vec<String>> {
    let root = tools::root().join("testsuite");
    let mut problems = Vec::new();
    for entry in WalkDir::new(&root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|it| it.file_name() != "Inputs")
    {
        let entry = entry?;
        let name = entry.path().strip_prefix(&root)?.to_string_lossy();
        let is_test =
            report.codes.contains_key(&*name) || [".rs", ".md"].iter().any(|it| name.ends_with(it));
        if entry.file_type().is_file() && !is_test {
            let text = String::from_utf8_lossy(&std::fs::read(entry.path())?).into_owned();
            if [
                "RUN:",
                "CHECK:",
                "CHECK-",
                "expected-error",
                "expected-warning",
            ]
            .iter()
            .any(|it| text.contains(it))
            {
                problems.push(format!(
                    "testsuite/{name} has checks, but lit.toml does not make it a test"
                ));
            }
        }
    }
    Ok(problems)
}
