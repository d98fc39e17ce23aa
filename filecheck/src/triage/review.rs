//! Confirms each bucket, reduces its example and writes its test, the most pressing first.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::buckets::{Bucket, Review};
use super::finding::{Finding, Kind, identity};
use super::progress::Progress;
use super::ready_test::TestWriter;
use super::reduce::{Goal, Layout, Reduced, Reduction};
use super::report::Reporter;
use super::state::State;
use super::tool::{Input, Observation, Outcome, Pool, Runner};
use super::worker::describe;
use crate::process::Ending;

/// How much of the tool's output the report keeps for each bucket.
const MAX_OUTPUT: usize = 6000;
/// The runs that confirm a bucket and check its test.
const FIXED_RUNS: u32 = 4;
/// About how long it takes to reduce an input one candidate at a time, and in batches, in single runs.
const TYPICAL_RUNS: u32 = 200;
const TYPICAL_BATCHED_RUNS: u32 = 120;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    NewProblem,
    KnownProblem,
    /// It is raised at an untested site or, without `--source`, no test expects it.
    Wanted,
    Other,
}

pub(super) struct Reviewer {
    pub tests: TestWriter,
    pub reduce_runs: usize,
    /// How long the tool takes on a small input.
    pub run_time: Duration,
}

/// A bucket that is still to be reviewed.
struct Task {
    priority: Priority,
    finding: Finding,
    /// A guess at how many runs it is worth.
    runs: u32,
}

impl Reviewer {
    fn tasks(&self, state: &State, reporter: &Reporter<'_>) -> Vec<Task> {
        let tool = reporter.tool;
        let task = |(finding, bucket): (&Finding, &Bucket)| {
            if bucket
                .review
                .as_ref()
                .is_some_and(|it| it.is_current && it.is_finished)
            {
                return None;
            }
            let is_aimed_at =
                reporter.coverage.is_none() || tool.sites.have_signature(&finding.signature);
            let priority = match (finding.kind.is_problem(), reporter.is_new(finding, bucket)) {
                (true, true) => Priority::NewProblem,
                (true, false) => Priority::KnownProblem,
                (false, true) if is_aimed_at => Priority::Wanted,
                (false, _) => Priority::Other,
            };
            let runs = match priority {
                Priority::Other => 1,
                Priority::Wanted if tool.batch_size().is_some() => TYPICAL_BATCHED_RUNS,
                _ => TYPICAL_RUNS,
            };
            Some(Task {
                priority,
                finding: finding.clone(),
                runs: runs.min(
                    self.reduce_runs
                        .saturating_add(1)
                        .try_into()
                        .unwrap_or(runs),
                ),
            })
        };
        let mut tasks: Vec<Task> = state.buckets.by_finding.iter().filter_map(task).collect();
        tasks.sort_by_key(|task| task.priority);
        tasks
    }

    /// A guess at how long one thread needs for the buckets that are left.
    pub(super) fn time_needed(&self, state: &State, reporter: &Reporter<'_>) -> Duration {
        self.run_time
            * self
                .tasks(state, reporter)
                .iter()
                .map(|it| it.runs)
                .sum::<u32>()
    }

    /// Under a deadline each bucket gets a share of the time, and may be left unfinished.
    pub(super) fn review_all(
        &self,
        state: &mut State,
        reporter: &mut Reporter<'_>,
        pool: &mut Pool<'_>,
    ) -> Outcome<()> {
        let tasks = self.tasks(state, reporter);
        let progress = Progress::new("reducing", Some(tasks.len() as u64));
        let is_parallel = tasks.len() >= pool.runners.len();
        let threads = if is_parallel { pool.runners.len() } else { 1 };
        let shared = Mutex::new((state, reporter));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let start = Instant::now();
        let work = |runners: &mut [Runner<'_>], index: usize| {
            let task = &tasks[index];
            let until = runners[0].limits.deadline.map(|deadline| {
                let now = Instant::now();
                let time = deadline.saturating_duration_since(start);
                let time = time.saturating_sub(self.run_time * 2 * FIXED_RUNS);
                now + allowance(&tasks, index, threads, time, now - start)
            });
            let bucket = lock().0.buckets.by_finding[&task.finding].clone();
            let review = self.review(&task.finding, &bucket, until, runners)?;
            progress.advance(1);
            let (state, reporter) = &mut *lock();
            let entry = state.buckets.by_finding.entry(task.finding.clone());
            entry.and_modify(|bucket| bucket.review = Some(review));
            reporter.write_if_due(state)
        };
        if is_parallel {
            let results = pool.map(tasks.len(), |runner, index| {
                work(std::slice::from_mut(runner), index)
            });
            results.into_iter().collect()
        } else {
            (0..tasks.len()).try_for_each(|index| work(&mut pool.runners, index))
        }
    }

    fn review(
        &self,
        finding: &Finding,
        bucket: &Bucket,
        until: Option<Instant>,
        runners: &mut [Runner<'_>],
    ) -> Outcome<Review> {
        let tool = runners[0].tool;
        let own = Finding {
            kind: finding.kind,
            signature: bucket.example_signature.clone(),
        };
        let goal = Goal::Findings(vec![own.clone(), finding.clone()]);
        let mut best = Reduced {
            input: bucket
                .review
                .as_ref()
                .map_or(&bucket.example, |it| &it.reduced)
                .clone(),
            is_finished: self.reduce_runs == 0
                || bucket.review.as_ref().is_some_and(|it| it.is_finished),
        };
        let mut observation = runners[0].observe(&best.input)?;
        let reproducible = goal.is_met(tool, &observation, &best.input.text);
        let has_time =
            until.is_none_or(|until| until > Instant::now() + self.run_time * FIXED_RUNS);
        let mut test = None;
        if reproducible && !best.is_finished && has_time {
            let reduction = Reduction {
                goal: &goal,
                layout: Layout::Readable,
                runs: self.reduce_runs,
                until,
                on_step: &|_| Ok(()),
            };
            best = reduction.run(&best.input, &observation, runners)?;
            observation = match finding.kind {
                Kind::Timeout => Observation::ended(Ending::Timeout),
                // What was gained is kept, even if there is no time left to look at it.
                _ => runners[0].observe(&best.input).unwrap_or_else(|_| {
                    best.is_finished = false;
                    Observation::ended(observation.ending)
                }),
            };
        }
        if reproducible && finding.kind > Kind::Timeout {
            test = self
                .tests
                .write(&best.input, &observation.diagnostics, &mut runners[0])?;
        }
        let diagnostic = observation.diagnostics.iter().find(|it| {
            let names = [identity(it), tool.signature(it, &best.input.text)];
            names
                .iter()
                .any(|it| own.signature.ends_with(it) || finding.signature.ends_with(it))
        });
        Ok(Review {
            test,
            reproducible,
            is_finished: best.is_finished || !reproducible,
            message: clipped(diagnostic.map_or(&own.signature, |it| &it.message)),
            output: clipped(&shown_output(&observation, &best.input)),
            reduced: best.input,
            is_current: true,
        })
    }
}

/// How long the task at `index` may take, when `spent` of the `time` for all of them is gone.
/// It may take twice its fair share, since most need less, but none from a later priority.
fn allowance(
    tasks: &[Task],
    index: usize,
    threads: usize,
    time: Duration,
    spent: Duration,
) -> Duration {
    let runs = |tasks: &[Task]| tasks.iter().map(|it| f64::from(it.runs)).sum::<f64>();
    let end = tasks.partition_point(|it| it.priority <= tasks[index].priority);
    let left = time
        .mul_f64(runs(&tasks[..end]) / runs(tasks))
        .saturating_sub(spent);
    let share = 2.0 * threads as f64 * f64::from(tasks[index].runs) / runs(&tasks[index..end]);
    left.mul_f64(share.min(0.8))
}

fn shown_output(observation: &Observation, input: &Input) -> String {
    if !observation.output.is_empty() {
        return observation.output.clone();
    }
    observation
        .diagnostics
        .iter()
        .map(|diagnostic| describe(diagnostic, &input.file_name("input")) + "\n")
        .collect()
}

fn clipped(text: &str) -> String {
    let end = text.floor_char_boundary(MAX_OUTPUT);
    format!(
        "{}{}",
        &text[..end],
        if end < text.len() { " [...]" } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn problems_leave_time_for_new_tests() {
        let task = |priority| Task {
            priority,
            finding: Finding {
                kind: Kind::Crash,
                signature: String::new(),
            },
            runs: 100,
        };
        let priorities = [[Priority::NewProblem; 10], [Priority::Wanted; 10]].concat();
        let tasks: Vec<Task> = priorities.into_iter().map(task).collect();
        let time = Duration::from_secs(100);
        let spend = |spent, index| spent + allowance(&tasks, index, 1, time, spent);
        let on_problems = (0..10).fold(Duration::ZERO, spend);
        assert!((45..=50).contains(&on_problems.as_secs()));
        assert!((0..20).fold(Duration::ZERO, spend) <= time);
    }
}
