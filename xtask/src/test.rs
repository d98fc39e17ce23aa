//! `cargo xtask test`: the Rust tests of the workspace and the files in `testsuite/`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::{Context, Result};

use crate::{coverage, suite, tools};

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
    run_files(options, &mut tally)?;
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

fn run_files(options: &Options, tally: &mut Tally) -> Result<()> {
    let mut arguments = vec!["-sv".to_owned(), "--show-unsupported".to_owned()];
    arguments.extend(options.lit_options.iter().cloned());
    let report = suite::run(options.filter.as_deref(), &arguments)?;
    let failed_before = tally.failed;
    for (test, code) in &report.codes {
        match code.as_str() {
            _ if report.has_passed(test) => tally.passed += 1,
            "UNSUPPORTED" | "XFAIL" => tally.skipped += 1,
            _ => tally.failed += 1,
        }
    }
    tally.failed += usize::from(!report.succeeded && tally.failed == failed_before);
    if report.is_whole {
        let untested = suite::untested_files(&report)?;
        let entries = coverage::entries(&report)?;
        let unexpected = entries.iter().filter(|entry| entry.tests.is_empty());
        let describe = |it: &coverage::Entry| {
            format!(
                "no passing test expects {} {} ({})",
                it.code, it.name, it.file
            )
        };
        for problem in untested.into_iter().chain(unexpected.map(describe)) {
            println!("FAIL: {problem}");
            tally.failed += 1;
        }
    }
    Ok(())
}
