//! Chooses which tests run and in what order, from the options and from the last run's times.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discovery::{Suite, Test};
use super::options::{Options, Order};
use super::outcome::Outcome;
use super::pattern::Pattern;
use crate::files;

/// lit's own file: on each line the seconds, negated for a failure, and a test's path.
const TIMES_FILE: &str = ".lit_test_times.txt";

/// How long each test took when it last ran, by the file that records it.
#[derive(Default)]
pub(super) struct History(BTreeMap<PathBuf, BTreeMap<PathBuf, f64>>);

impl History {
    pub(super) fn read(tests: &[Arc<Test>]) -> Self {
        let mut history = History::default();
        for Test { suite, .. } in tests.iter().map(|test| &**test) {
            history
                .0
                .entry(suite.exec_root.clone())
                .or_insert_with(|| read_times(suite));
        }
        history
    }

    /// Records `results`, keeping the times of the tests that did not run.
    pub(super) fn write(mut self, results: &[(Arc<Test>, Outcome)]) -> Result<(), String> {
        for (test, outcome) in results
            .iter()
            .filter(|(_, outcome)| outcome.code.is_executed())
        {
            let sign = if outcome.code.is_failure() { -1.0 } else { 1.0 };
            let times = self.0.entry(test.suite.exec_root.clone()).or_default();
            times.insert(
                test.path.clone(),
                sign * outcome.elapsed.as_secs_f64().max(1e-6),
            );
        }
        for (folder, times) in self.0.iter().filter(|(folder, _)| folder.is_dir()) {
            let lines = times
                .iter()
                .map(|(path, time)| format!("{time:.6e} {}\n", path.display()));
            let file = folder.join(TIMES_FILE);
            let written = files::replace(&file, lines.collect::<String>().as_bytes());
            written.map_err(files::cannot("write", &file))?;
        }
        Ok(())
    }

    fn time(&self, test: &Test) -> f64 {
        self.0
            .get(&test.suite.exec_root)
            .and_then(|times| times.get(&test.path))
            .map_or(0.0, |time| *time)
    }
}

/// The file is only a hint, so whatever cannot be read is passed over.
fn read_times(suite: &Suite) -> BTreeMap<PathBuf, f64> {
    let read = |root: &Path| std::fs::read_to_string(root.join(TIMES_FILE));
    let text = read(&suite.exec_root)
        .or_else(|_| read(&suite.source_root))
        .unwrap_or_default();
    let entries = text.lines().filter_map(|line| line.split_once(' '));
    entries
        .filter_map(|(time, path)| Some((path.into(), time.parse().ok()?)))
        .collect()
}

fn name_pattern(source: &String) -> Pattern {
    Pattern::new(&format!("(?i){source}"))
}

/// The indices of the tests that pass the filters.
pub(super) fn filter(
    tests: &[Arc<Test>],
    history: &History,
    options: &Options,
) -> Result<Vec<usize>, String> {
    let [wanted, unwanted] =
        [&options.filter, &options.filter_out].map(|it| it.as_ref().map(name_pattern));
    let mut chosen = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        if wanted
            .as_ref()
            .map_or(Ok(true), |pattern| pattern.is_match(&test.name))?
            && !unwanted
                .as_ref()
                .map_or(Ok(false), |pattern| pattern.is_match(&test.name))?
            && (!options.filter_failed || history.time(test) < 0.0)
        {
            chosen.push(index);
        }
    }
    Ok(chosen)
}

/// Keeps one shard of `chosen`, which is in order of name, and puts it in running order.
///
/// Shards depend on names alone, so machines with different histories still cover every test once.
pub(super) fn arrange(
    mut chosen: Vec<usize>,
    tests: &[Arc<Test>],
    history: &History,
    options: &Options,
) -> Result<Vec<usize>, String> {
    if let (Some(shards), Some(shard)) = (options.num_shards, options.run_shard) {
        if shard > shards {
            return Err(format!(
                "--run-shard must be between 1 and --num-shards, which is {shards}"
            ));
        }
        chosen = chosen
            .into_iter()
            .skip(shard.get() - 1)
            .step_by(shards.get())
            .collect();
    }
    match options.order() {
        Order::Lexical => {}
        Order::Random => {
            let random = RandomState::new();
            chosen.sort_by_key(|index| random.hash_one(index));
        }
        Order::Smart => chosen.sort_by_cached_key(|&index| {
            let time = history.time(&tests[index]);
            (time >= 0.0, Reverse((time.abs() * 1e6) as u64))
        }),
    }
    chosen.truncate(options.max_tests.map_or(usize::MAX, usize::from));
    Ok(chosen)
}
