//! `cargo xtask test`: the Rust tests of the workspace and the files in `testsuite/`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::{suite, tools};

#[derive(clap::Args)]
pub struct Options {
    /// Runs only the tests whose name or path contains this.
    filter: Option<String>,
    /// Runs only the files in testsuite/, which needs less building.
    #[arg(long)]
    files_only: bool,
    /// Counts a skipped test as failed, for machines that have every tool.
    #[arg(long)]
    no_skips: bool,
    /// More options for lit, such as `-a` or `--xunit-xml-output FILE`.
    #[arg(last = true)]
    lit_options: Vec<String>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let mut tally = Tally::default();
    if !options.files_only {
        run_rust_tests(options.filter.as_deref(), &mut tally)?;
    }
    let tested = run_files(options, &mut tally)?;
    if options.filter.is_none() && options.lit_options.is_empty() {
        for problem in suite::untested_files(&tested)? {
            println!("FAIL: {problem}");
            tally.failed += 1;
        }
    }
    if options.no_skips && tally.skipped > 0 {
        println!("FAIL: --no-skips, and {} tests were skipped", tally.skipped);
        tally.failed += std::mem::take(&mut tally.skipped);
    }
    let Tally {
        passed,
        failed,
        skipped,
    } = tally;
    let is_empty = passed + failed + skipped == 0;
    if is_empty {
        println!("no test matches the filter");
    }
    let skipped = if skipped > 0 {
        format!(", {skipped} skipped")
    } else {
        String::new()
    };
    println!("{passed} passed, {failed} failed{skipped}");
    if failed > 0 || is_empty {
        // An error would print a message, and the tally must stay the last line.
        std::process::exit(1);
    }
    Ok(())
}

fn run_rust_tests(filter: Option<&str>, tally: &mut Tally) -> Result<()> {
    let mut command = tools::cargo();
    command
        .args(["test", "--workspace", "--no-fail-fast", "--quiet", "--"])
        .args(filter);
    let mut cargo = command
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start cargo")?;
    let failed_before = tally.failed;
    for line in BufReader::new(cargo.stdout.take().context("cargo has no output")?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        if line.starts_with("test result: ") {
            tally.passed += count_of("passed;", &line);
            tally.failed += count_of("failed;", &line);
            tally.skipped += count_of("ignored;", &line);
        } else if !line.is_empty() && !line.starts_with("running ") {
            println!("{line}");
        }
    }
    // A test program that does not build, or that crashes, reports no failure of its own.
    if !cargo.wait()?.success() && tally.failed == failed_before {
        tally.failed += 1;
    }
    Ok(())
}

/// The number before `label` in a line such as `test result: ok. 3 passed; 0 failed;`.
fn count_of(label: &str, line: &str) -> usize {
    let words: Vec<_> = line.split(' ').collect();
    words
        .windows(2)
        .find(|pair| pair[1] == label)
        .and_then(|pair| pair[0].parse().ok())
        .unwrap_or(0)
}

/// Gives the paths, within `testsuite/`, of the files that were taken up.
fn run_files(options: &Options, tally: &mut Tally) -> Result<BTreeSet<String>> {
    let report = tempfile::NamedTempFile::new()?;
    let mut lit: Command = suite::runner(options.filter.as_deref())?;
    lit.args(["-sv", "--show-unsupported", "--output"])
        .arg(report.path())
        .args(&options.lit_options);
    let mut status = lit.status()?;
    if status.code().is_none() {
        println!(
            "The runner ended with {status}. Running each tool as a process, to find the test."
        );
        status = lit.arg("--isolate-tools").status()?;
        tally.failed += usize::from(status.success());
    }
    let results: serde_json::Value = serde_json::from_reader(report.reopen()?).unwrap_or_default();
    let (mut tested, failed_before) = (BTreeSet::new(), tally.failed);
    for test in results["tests"].as_array().into_iter().flatten() {
        match test["code"].as_str() {
            Some("PASS" | "FLAKYPASS" | "FIXED") => tally.passed += 1,
            Some("UNSUPPORTED" | "XFAIL") => tally.skipped += 1,
            _ => tally.failed += 1,
        }
        let name = test["name"]
            .as_str()
            .and_then(|name| name.split_once(" :: "));
        tested.extend(name.map(|(_, path)| path.to_owned()));
    }
    tally.failed += usize::from(!status.success() && tally.failed == failed_before);
    Ok(tested)
}
