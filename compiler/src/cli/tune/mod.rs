//! `sylvite tune`

mod splice;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustc_hash::FxHashSet;
use sylvite_verifier::diag::{Reported, Sink, Span};

use super::bindings::{Bindings, Supplied};
use super::console::{Console, Destination, Outcome, Stop};
use super::selection::name_and_value;
use crate::array::Array;
use crate::externs::Externs;
use crate::invocation::{Detail, Layouts};
use crate::pipeline::{BufferId, Pipeline, Scalar};
use crate::schedule::auto::{Scheduler, Variation};
use crate::session::{Backend, Code, Options, Session};
use crate::target::Target;

/// The name of the schedule that is found.
const NAME: &str = "tuned";
/// A candidate is timed for about this long, unless it is clearly slower than the best.
const SAMPLE_TIME: Duration = Duration::from_millis(40);
const CLEARLY_SLOWER: f64 = 1.5;
/// A candidate must win by this ratio, so that noise does not steer the search.
const MARGIN: f64 = 0.985;
/// The search ends early once this many variations in a row give nothing new.
const MOST_REPEATS: usize = 2000;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);
/// The mean relative difference that `fast_math` may make between two schedules.
const FAST_MATH_TOLERANCE: f64 = 1e-3;

/// Search for a fast schedule by timing candidates, and print the best as source
///
/// The search starts from the automatic schedule, and checks each candidate's output against it.
/// With no `--input`, it runs on noise of the declared or estimated shapes. Ctrl-C ends it early,
/// with the best so far.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sylvite tune sharpen.syl --seconds 30 --input photo.png --write
  sylvite tune matmul.syl --seconds 10 -o schedule.txt")]
pub(super) struct Tune {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// How long to search
    #[arg(long, value_name = "N", default_value = "10", value_parser = seconds)]
    seconds: Duration,
    #[command(flatten)]
    bindings: Bindings,
    /// The pipeline, if the file has several
    #[arg(long, value_name = "NAME")]
    pipeline: Option<String>,
    /// Set a `const`
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = name_and_value)]
    defines: Vec<(String, String)>,
    /// What runs the candidates
    #[arg(long, default_value = "native")]
    backend: Backend,
    /// The most threads to use [default: one for each processor]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// A shared library that has extern functions
    #[arg(long, value_name = "LIBRARY")]
    load: Vec<PathBuf>,
    /// Where to write the schedule [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put the schedule into the pipeline's file, as its first or in place of an earlier `tuned`
    #[arg(long, conflicts_with = "output")]
    write: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("write a number of seconds")
}

/// A schedule that has been compiled.
struct Candidate {
    variation: Variation,
    text: String,
    pipeline: Pipeline,
    code: Code,
}

struct Search<'a> {
    options: &'a Tune,
    compiling: Options,
    text: Span,
    pipeline: &'a Pipeline,
    scheduler: Scheduler,
    externs: Externs,
    supplied: Supplied,
    outputs: Vec<(BufferId, Array)>,
    seen: FxHashSet<String>,
}

impl Tune {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        if self.write && self.file.as_os_str() == "-" {
            let message = "`--write` needs a file to change, and `-` is standard input";
            return Err(Stop::Usage(message.to_owned()));
        }
        let whole = console.read_source(&self.file)?;
        let start = Instant::now();
        let mut compiling = Options::new(
            self.pipeline.as_deref(),
            None,
            &self.defines,
            self.backend.target(Target::host()),
            &mut console.sources,
        );
        let pipeline = &console.session(&compiling, whole).pipeline()?;
        let supplied = self.bindings.load_or_invent(pipeline, console)?;
        compiling.shapes = supplied.shapes(pipeline);
        let mut outputs = supplied
            .arguments(pipeline, &mut console.sink)?
            .allocate_outputs(pipeline, &mut console.sink)?;
        // As when the schedule is a written one.
        let arguments = supplied.with_outputs(pipeline, &mut outputs, &mut console.sink)?;
        let pipeline = &Layouts::of(pipeline, &arguments, Detail::STRIDES).specialize(pipeline);
        let scheduler = console
            .session(&compiling, whole)
            .automatic_scheduler(pipeline);
        let externs = super::run::externs(&self.load, pipeline, console)?;
        supplied.protect_files(console);
        let destination = console.destination("-o", self.output.as_deref())?;
        let text = Search {
            options: &self,
            compiling,
            text: whole,
            pipeline,
            scheduler,
            externs,
            supplied,
            outputs,
            seen: FxHashSet::default(),
        }
        .run(start, console)?;
        if self.write {
            return self.write_back(whole, pipeline, &text, console);
        }
        Ok(console.write(destination.as_ref(), |file| file.write_all(text.as_bytes()))?)
    }

    /// If it cannot, it prints the schedule, so that the search is not lost.
    fn write_back(
        &self,
        whole: Span,
        pipeline: &Pipeline,
        schedule: &str,
        console: &mut Console<'_>,
    ) -> Outcome {
        let now = std::fs::read(console.folder.join(&self.file));
        let is_same = now.is_ok_and(|now| now == console.sources.snippet(whole).as_bytes());
        let edited =
            is_same.then(|| splice::with_schedule(console, whole, pipeline, NAME, schedule));
        let path = self.file.display();
        let Some(edited) = edited.flatten() else {
            console.print(schedule);
            console.print_error(format!(
                "error: `{path}` changed during the search, so it is left alone; paste the schedule into it\n"
            ));
            return Err(Stop::Failed);
        };
        let file = Destination(console.named("--write", &self.file));
        console
            .write(Some(&file), |file| file.write_all(edited.as_bytes()))
            .inspect_err(|_| console.print(schedule))?;
        console.print_error(format!("wrote the schedule `{NAME}` into `{path}`\n"));
        Ok(())
    }
}

/// A flag that the first Ctrl-C sets. A second one ends the process.
fn on_interrupt(console: &Console<'_>) -> Arc<AtomicBool> {
    use signal_hook::{consts::SIGINT, flag};
    let is_interrupted = Arc::new(AtomicBool::new(false));
    if console.owns_process() {
        // Without the handlers, Ctrl-C just does what it usually does.
        flag::register_conditional_default(SIGINT, is_interrupted.clone())
            .and_then(|_| flag::register(SIGINT, is_interrupted.clone()))
            .ok();
    }
    is_interrupted
}

impl Search<'_> {
    fn run(mut self, start: Instant, console: &mut Console<'_>) -> Result<String, Reported> {
        let options = self.compiling.clone();
        let automatic = console
            .session(&options, self.text)
            .automatic_variation(self.pipeline, &self.scheduler)?;
        let mut best = self
            .compile(automatic, console.session(&options, self.text))?
            .ok_or(Reported)?;
        let expected = self.results(&best, &mut console.sink)?;
        let mut fastest = self.time(&best, f64::INFINITY, &mut console.sink)?;
        let (mut speedup, mut tried, mut repeats, mut reported) = (1.0, 1, 0, Instant::now());
        let is_interrupted = on_interrupt(console);
        console.print_error(format!("the automatic schedule takes {fastest:.3} ms\n"));
        let mut rng = Rng::with_seed(0);
        while start.elapsed() < self.options.seconds
            && repeats < MOST_REPEATS
            && !is_interrupted.load(Ordering::Relaxed)
        {
            // A candidate that does not compile or run is just not a candidate.
            let ignored = &mut Sink::new();
            let variation = self.scheduler.vary(&best.variation, &mut rng);
            let quiet = Session {
                sink: ignored,
                ..console.session(&options, self.text)
            };
            let Ok(Some(candidate)) = self.compile(variation, quiet) else {
                repeats += 1;
                continue;
            };
            (tried, repeats) = (tried + 1, 0);
            let mut is_news = reported.elapsed() > PROGRESS_INTERVAL;
            if let Ok(Some((old, new))) = self.contest(&best, &candidate, fastest, ignored) {
                if self
                    .results(&candidate, ignored)
                    .is_ok_and(|actual| self.agree(&expected, &actual))
                {
                    (best, fastest, speedup, is_news) = (candidate, new, speedup * old / new, true);
                } else {
                    console.print_error(format!(
                        "dropped a schedule whose output differs, which is a bug to report:\n{}",
                        candidate.text
                    ));
                }
            }
            if is_news {
                reported = Instant::now();
                console.print_error(format!(
                    "{:5.1} s: {tried} schedules tried, best {fastest:.3} ms\n",
                    start.elapsed().as_secs_f64()
                ));
            }
        }
        let comment = format!(
            "// {fastest:.3} ms, {speedup:.2} times as fast as the automatic schedule; the best of {tried}"
        );
        Ok(best.text.replacen('\n', &format!("\n    {comment}\n"), 1))
    }

    /// Gives nothing for a schedule that has been tried.
    fn compile(
        &mut self,
        variation: Variation,
        mut session: Session<'_>,
    ) -> Result<Option<Candidate>, Reported> {
        let mut pipeline = self.pipeline.clone();
        let mut schedule = self.scheduler.schedule(&variation);
        schedule.name.text = NAME.to_owned();
        let text = schedule.source_text(&pipeline, session.sources);
        if !self.seen.insert(text.clone()) {
            return Ok(None);
        }
        pipeline.schedules = vec![schedule];
        let code = session.compile(&pipeline, self.options.backend, &self.externs)?;
        Ok(Some(Candidate {
            variation,
            text,
            pipeline,
            code,
        }))
    }

    /// The times of both if `candidate` wins. They take turns, as the machine's load drifts.
    fn contest(
        &mut self,
        best: &Candidate,
        candidate: &Candidate,
        known: f64,
        sink: &mut Sink,
    ) -> Result<Option<(f64, f64)>, Reported> {
        let (mut old, mut new) = (
            f64::INFINITY,
            self.time(candidate, known * CLEARLY_SLOWER, sink)?,
        );
        for allowance in [CLEARLY_SLOWER, 1.03, 1.0] {
            if new > allowance * if old.is_finite() { old } else { known } {
                return Ok(None);
            }
            old = old.min(self.time(best, f64::INFINITY, sink)?);
            new = new.min(self.time(candidate, old * CLEARLY_SLOWER, sink)?);
        }
        Ok((new < old * MARGIN).then_some((old, new)))
    }

    /// The best of a few runs, in milliseconds. It stops early if they are slower than `limit`.
    fn time(
        &mut self,
        candidate: &Candidate,
        limit: f64,
        sink: &mut Sink,
    ) -> Result<f64, Reported> {
        let mut arguments = self
            .supplied
            .with_outputs(self.pipeline, &mut self.outputs, sink)?;
        let (start, mut best) = (Instant::now(), f64::INFINITY);
        // The first run also pays for fresh memory.
        for runs in 1.. {
            let before = Instant::now();
            candidate.code.run(
                &candidate.pipeline,
                &mut arguments,
                self.options.threads.map(usize::from),
                sink,
            )?;
            best = best.min(before.elapsed().as_secs_f64() * 1e3);
            if best > 10.0 * limit || (runs >= 2 && (best > limit || start.elapsed() > SAMPLE_TIME))
            {
                break;
            }
        }
        Ok(best)
    }

    /// The bytes of each output after one run.
    fn results(
        &mut self,
        candidate: &Candidate,
        sink: &mut Sink,
    ) -> Result<Vec<Vec<u8>>, Reported> {
        self.outputs
            .iter_mut()
            .for_each(|(_, array)| array.fill(|bytes| bytes.fill(0)));
        let mut arguments = self
            .supplied
            .with_outputs(self.pipeline, &mut self.outputs, sink)?;
        candidate.code.run(
            &candidate.pipeline,
            &mut arguments,
            self.options.threads.map(usize::from),
            sink,
        )?;
        Ok(self
            .outputs
            .iter()
            .map(|(_, array)| array.bytes().to_vec())
            .collect())
    }

    fn agree(&self, expected: &[Vec<u8>], actual: &[Vec<u8>]) -> bool {
        let tolerance = if self.pipeline.fast_math {
            FAST_MATH_TOLERANCE
        } else {
            0.0
        };
        self.outputs.iter().zip(expected.iter().zip(actual)).all(
            |((_, array), (expected, actual))| {
                let ty = array.element_type();
                let number = |bytes: &[u8]| {
                    let value = Scalar::from_bits(
                        ty,
                        bytes
                            .iter()
                            .rev()
                            .fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
                    );
                    if ty.is_float() {
                        value.as_float()
                    } else {
                        value.as_integer() as f64
                    }
                };
                let pairs = expected
                    .chunks(ty.bytes())
                    .map(number)
                    .zip(actual.chunks(ty.bytes()).map(number));
                let error = |(a, b): (f64, f64)| {
                    if a == b || (a.is_nan() && b.is_nan()) {
                        0.0
                    } else {
                        (a - b).abs()
                    }
                };
                let size = || {
                    pairs
                        .clone()
                        .map(|(a, _)| a.abs())
                        .filter(|size| size.is_finite())
                        .sum::<f64>()
                };
                expected == actual
                    || ((ty.is_float() || tolerance > 0.0)
                        && pairs.clone().map(error).sum::<f64>() <= tolerance * size())
            },
        )
    }
}
