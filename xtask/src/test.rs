//! `cargo xtask test`: the Rust tests of the workspace and the files in `testsuite/`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use crate::{coverage, suite, tools};

/// How often `--watch` looks at the files.
const POLL: Duration = Duration::from_millis(300);

/// The tests in this folder run only on some processors.
const NEEDS_HARDWARE: &str = "backend/avx512/";

#[derive(clap::Args)]
pub struct Options {
    /// Runs only the tests whose name or path contains this.
    filter: Option<String>,
    /// Runs only the files in testsuite/, which needs less building.
    #[arg(long)]
    files_only: bool,
    /// Counts a skipped test as failed, unless it needs another processor.
    #[arg(long)]
    no_skips: bool,
    /// Keeps running. Repeats a test file that changes; on any other change, rebuilds and repeats all.
    #[arg(long)]
    watch: bool,
    /// More options for lit, such as `-a` or `--xunit-xml-output FILE`.
    #[arg(last = true)]
    lit_options: Vec<String>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
    /// How many of those need a processor that no installation can supply.
    lacking_hardware: usize,
    /// The files that ran, by their paths from the root.
    files: BTreeSet<String>,
}

pub fn run(options: &Options) -> Result<()> {
    if options.watch {
        return watch(options);
    }
    if !run_all(options)?.conclude(options) {
        // An error would print a message, and the tally must stay the last line.
        std::process::exit(1);
    }
    Ok(())
}

fn run_all(options: &Options) -> Result<Tally> {
    let mut tally = Tally::default();
    if !options.files_only {
        run_rust_tests(options.filter.as_deref(), &mut tally)?;
    }
    run_files(options.filter.as_deref(), options, &mut tally)?;
    Ok(tally)
}

impl Tally {
    /// Prints the counts, and says whether all is well.
    fn conclude(&mut self, options: &Options) -> bool {
        let avoidable = self.skipped - self.lacking_hardware;
        if options.no_skips && avoidable > 0 {
            println!("FAIL: --no-skips, and {avoidable} tests were skipped");
            self.failed += avoidable;
            self.skipped -= avoidable;
        }
        let is_empty = self.passed + self.failed + self.skipped == 0;
        if is_empty {
            println!("no test matches the filter");
        }
        let skipped = match self.skipped {
            0 => String::new(),
            count => format!(", {count} skipped"),
        };
        println!("{} passed, {} failed{skipped}", self.passed, self.failed);
        self.failed == 0 && !is_empty
    }
}

fn watch(options: &Options) -> Result<()> {
    let mut tests = BTreeSet::new();
    let mut tested = BTreeMap::new();
    loop {
        let latest = modification_times()?;
        let paths = latest.keys().chain(tested.keys());
        let changed: BTreeSet<_> = paths
            .filter(|it| latest.get(*it) != tested.get(*it))
            .cloned()
            .collect();
        tested = latest;
        if changed.is_empty() {
            std::thread::sleep(POLL);
            continue;
        }
        let result = if changed.is_subset(&tests) {
            let mut tally = Tally::default();
            let mut files = changed.iter();
            files
                .try_for_each(|file| run_files(Some(file), options, &mut tally))
                .map(|()| tally)
        } else {
            // If the build fails, no change may skip the rest of the tests.
            tests.clear();
            run_all(options)
        };
        match result {
            Ok(mut tally) => {
                tally.conclude(options);
                tests.append(&mut tally.files);
            }
            Err(error) => eprintln!("error: {error:#}"),
        }
        println!("-- Watching for changes; Ctrl-C ends it --");
    }
}

/// Of each file in the workspace that git does not ignore.
fn modification_times() -> Result<BTreeMap<String, SystemTime>> {
    let mut git = Command::new("git");
    git.args([
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]);
    let listing = tools::succeed(git.current_dir(tools::root()))?.stdout;
    let time = |path: &str| {
        let metadata = tools::root().join(path).metadata().ok()?;
        Some((path.to_owned(), metadata.modified().ok()?))
    };
    Ok(String::from_utf8_lossy(&listing)
        .split_terminator('\0')
        .filter_map(time)
        .collect())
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

fn run_files(filter: Option<&str>, options: &Options, tally: &mut Tally) -> Result<()> {
    let mut arguments = vec!["-sv".to_owned(), "--show-unsupported".to_owned()];
    arguments.extend(options.lit_options.iter().cloned());
    let report = suite::run(filter, &arguments)?;
    let failed_before = tally.failed;
    for (test, code) in &report.codes {
        tally.files.insert(format!("testsuite/{test}"));
        match code.as_str() {
            _ if report.has_passed(test) => tally.passed += 1,
            "UNSUPPORTED" if test.starts_with(NEEDS_HARDWARE) => {
                tally.skipped += 1;
                tally.lacking_hardware += 1;
            }
            "UNSUPPORTED" | "XFAIL" => tally.skipped += 1,
            _ => tally.failed += 1,
        }
    }
    tally.failed += usize::from(!report.succeeded && tally.failed == failed_before);
    if report.is_whole {
        let untested = suite::untested_files(&report)?;
        let entries = coverage::entries(&report)?;
        let unexpected = entries
            .iter()
            .filter(|entry| entry.tests.is_empty() && !entry.is_skipped);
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
