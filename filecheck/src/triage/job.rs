//! What `fuzz` and `sort` share: the order of their steps, their deadline, and their verdict.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::coverage::{self, Coverage};
use super::fuzz::{Fuzzer, is_fertile};
use super::options::ReportOptions;
use super::output::Output;
use super::progress::{Progress, say, warn};
use super::ready_test::TestWriter;
use super::report::{self, Report, Reporter};
use super::review::Reviewer;
use super::state::State;
use super::suite::Suite;
use super::summary;
use super::tool::{Input, Outcome, Pool, Tool, in_time};

const REDUCE_RUNS: usize = 3000;

/// Whether the command's result should make CI fail.
pub(super) type Failed = bool;

pub(super) struct Job<'a> {
    options: &'a ReportOptions,
    pool: Pool<'a>,
    reviewer: Reviewer,
    /// When the last run of the tool must end.
    deadline: Option<Instant>,
    pub state: State,
    pub reporter: Reporter<'a>,
}

/// When a command that may take `time` from now must be done with the tool, to write its results.
pub(super) fn deadline_after(time: Option<Duration>) -> Option<Instant> {
    let margin = |time: Duration| (time / 20).min(Duration::from_secs(2));
    time.and_then(|time| Instant::now().checked_add(time - margin(time)))
}

impl<'a> Job<'a> {
    /// All that can be refused is refused before the long part. `inputs` are the default suite, and
    /// `resumed` is given if the job has a `state.json`.
    pub(super) fn start(
        options: &'a ReportOptions,
        tool: &'a Tool,
        mut output: Output,
        (inputs, sample): (&[PathBuf], &Input),
        resumed: Option<State>,
        deadline: Option<Instant>,
    ) -> Outcome<Self> {
        let baseline = options.output.baseline()?;
        let given = output.list_inputs(&options.suite)?;
        let tests = if options.suite.is_empty() {
            inputs
        } else {
            &given
        };
        let suite = Suite::read(tests);
        let mut pool = options.tool.pool(tool, deadline)?;
        let mut run_time = Duration::ZERO;
        in_time(pool.runner().check_tool(sample).map(|time| run_time = time))?;
        let has_source = !options.source.is_empty();
        output.prepare(
            &[
                &report::FILES[..],
                if has_source { &coverage::FILES } else { &[] },
            ]
            .concat(),
        )?;
        let writer = TestWriter::new(
            tool,
            options.run_line.clone(),
            options.comment.clone(),
            suite.uses_braces,
        );
        let mut job = Self {
            options,
            pool,
            reviewer: Reviewer {
                tests: writer,
                reduce_runs: options.budget.reduce_runs.unwrap_or(REDUCE_RUNS),
                run_time,
            },
            deadline,
            reporter: Reporter {
                tool,
                output,
                suite,
                baseline,
                coverage: None,
                is_resumable: resumed.is_some(),
                due: Instant::now(),
            },
            state: resumed.unwrap_or_default(),
        };
        job.reporter.write(&job.state, false)?;
        if has_source {
            let extension = options.tool.extension.as_deref();
            let baseline = job.reporter.baseline.as_ref();
            let coverage = Coverage::measure(tests, extension, baseline, &mut job.pool);
            if !in_time(coverage.map(|it| job.reporter.coverage = Some(it)))? {
                let advice = "raise --seconds, or pass --batch";
                warn(format_args!(
                    "warning: the suite took all the time, so coverage is not known: {advice}"
                ));
            }
        }
        Ok(job)
    }

    fn time_left(&self) -> Option<Duration> {
        self.deadline
            .map(|it| it.saturating_duration_since(Instant::now()))
    }

    /// Lets the next step take only this share of the time that is left.
    pub(super) fn allow(&mut self, share: f64) {
        let until = self
            .time_left()
            .map(|left| Instant::now() + left.mul_f64(share));
        self.pool.set_deadline(until);
    }

    /// Runs and counts named inputs, and notes those that crash or hang.
    pub(super) fn add_all(
        &mut self,
        inputs: &[(Input, String)],
        progress: &Progress,
    ) -> Outcome<()> {
        let at_once = self.pool.tool.inputs_at_once();
        for step in inputs.chunks(self.pool.step()) {
            let batches = Vec::from_iter(step.chunks(at_once));
            let results = self.pool.map(batches.len(), |runner, index| {
                let inputs = Vec::from_iter(batches[index].iter().map(|(input, _)| input.clone()));
                let findings = runner.findings_of_each(&inputs)?;
                progress.advance(inputs.len() as u64);
                Ok(findings)
            });
            for (batch, findings) in batches.into_iter().zip(results) {
                let findings = findings?;
                let pairs = batch.iter().map(|(input, _)| input).zip(&findings);
                self.state.buckets.prefetch(pairs, self.pool.runner())?;
                for ((input, origin), findings) in batch.iter().zip(findings) {
                    self.state
                        .buckets
                        .add(input, Some(origin), &findings, self.pool.runner())?;
                    self.state
                        .note_parent(input, &findings, &self.pool.tool.sites);
                    self.state
                        .barren_seeds
                        .extend((!is_fertile(&findings)).then(|| origin.clone()));
                }
            }
            self.reporter.write_if_due(&self.state)?;
        }
        Ok(())
    }

    /// Fuzzes up to mutant number `limit`, or for as long as leaves time to review what it finds.
    /// Time that the review does not need goes to more fuzzing. Gives the time spent on that.
    pub(super) fn fuzz(&mut self, fuzzer: &mut Fuzzer, limit: Option<u64>) -> Outcome<Duration> {
        let least_left = self.time_left().unwrap_or_default() / 10;
        let mut spent = Duration::ZERO;
        loop {
            let start = Instant::now();
            in_time(self.fuzz_until_review(fuzzer, limit))?;
            spent += start.elapsed();
            self.review()?;
            if Some(self.state.runs) >= limit.or(Some(u64::MAX))
                || self.time_left() <= Some(least_left)
            {
                return Ok(spent);
            }
        }
    }

    fn fuzz_until_review(&mut self, fuzzer: &mut Fuzzer, limit: Option<u64>) -> Outcome<()> {
        let progress = Progress::new("fuzzing", limit);
        progress.advance(self.state.runs);
        let start = Instant::now();
        let first = self.state.runs;
        let limit = limit.unwrap_or(u64::MAX);
        let time = self.time_left();
        let mut estimated = None::<Instant>;
        while self.state.runs < limit {
            if let Some(time) = time
                && estimated.is_none_or(|it| it.elapsed() > time / 100)
            {
                let threads = self.pool.runners.len() as u32;
                let needed = self.reviewer.time_needed(&self.state, &self.reporter) / threads;
                self.pool
                    .set_deadline(Some(start + (time - needed.clamp(time / 8, time / 2))));
                estimated = Some(Instant::now());
            }
            let before = self.state.runs;
            fuzzer.run_step(limit, &mut self.state, &mut self.pool)?;
            let rate = (self.state.runs - first) as f64 / start.elapsed().as_secs_f64();
            let buckets = self.state.buckets.by_finding.len();
            let problems = self.state.buckets.problems();
            progress.set_note(format!(
                "({rate:.0}/s), {buckets} buckets, {problems} of them problems"
            ));
            progress.advance(self.state.runs - before);
            self.reporter.write_if_due(&self.state)?;
        }
        Ok(())
    }

    pub(super) fn review(&mut self) -> Outcome<()> {
        self.pool.set_deadline(self.deadline);
        // A second round finishes what had too small a share of the first.
        for _ in 0..2 {
            in_time(
                self.reviewer
                    .review_all(&mut self.state, &mut self.reporter, &mut self.pool),
            )?;
        }
        Ok(())
    }

    /// Writes the last report, also if the `work` was cut short.
    pub(super) fn finish(mut self, work: Outcome<()>) -> Outcome<Failed> {
        let report = self.reporter.write(&self.state, work.is_ok());
        let out = &self.options.output.out;
        if let Ok(report) = &report {
            summary::print(report, self.reporter.coverage.as_ref(), out);
        }
        work?;
        self.compare_with_baseline(&report?)
    }

    fn compare_with_baseline(self, report: &Report) -> Outcome<Failed> {
        let Some(mut baseline) = self.reporter.baseline else {
            return Ok(false);
        };
        let unknown = report
            .buckets
            .iter()
            .filter(|it| it.new && it.finding.kind.is_problem());
        let unknown: Vec<_> = unknown.map(|entry| entry.finding.clone()).collect();
        let count = unknown.len();
        let path = baseline.path.display().to_string();
        if self.options.output.update_baseline {
            baseline.add_problems(unknown)?;
            say(format_args!("{count} problems added to {path}"));
            return Ok(false);
        }
        if count > 0 {
            warn(format_args!(
                "error: problems that are not in {path}: {count}"
            ));
        }
        Ok(count > 0)
    }
}
