//! Compares compiled code with the reference evaluator, on random pipelines and schedules.
//!
//! Cases run in child processes, since a stray access is meant to crash.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, Subcommand};
use sylvite::{Backend, Compiler, Target};
use sylvite_testsuite::random::{Case, OUT_OF_TIME};
use tempfile::TempDir;

/// As in the `sylvite` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A case takes milliseconds, so one that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(60);
/// The processor time that one run of compiled code may take.
const BUDGET: Duration = Duration::from_millis(500);
/// A case whose schedule recomputes too much for that is run again at each of these sizes in turn.
const SMALLER_SIZES: [u16; 2] = [5, 2];
/// What a case that ran at such a size is counted as.
const SHRUNK: &str = "agreed only at a smaller size, for lack of time";

#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  random-pipelines run --cases 50000 --backend cranelift
  random-pipelines reduce 1234 > small.syl
  random-pipelines replay 1234 small.syl"
)]
/// Compares compiled code with the reference evaluator, on random pipelines and schedules
struct Options {
    #[command(subcommand)]
    action: Action,
    /// `opencl` and `cuda` get GPU schedules
    #[arg(long, global = true, default_value = "native")]
    backend: Backend,
    /// This machine, with features added or removed: host+no-avx2
    #[arg(long, global = true, default_value = "host")]
    target: Target,
    /// Use only the automatic schedule, and not the random one too
    #[arg(long, global = true)]
    auto: bool,
    /// Cap the width and the height
    #[arg(long, global = true, default_value_t = u16::MAX, hide_default_value = true)]
    largest: u16,
}

#[derive(Subcommand)]
enum Action {
    /// Run many cases, and count the outcomes
    Run {
        /// The first case's; each next one adds 1
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 1000)]
        cases: u64,
    },
    /// Print a case's source
    Show { seed: u64 },
    /// Run one case, or an edited copy of it, and print the details
    Replay { seed: u64, file: Option<PathBuf> },
    /// Print a small source that fails in the same way as a case
    Reduce { seed: u64 },
    /// Print a line for each case
    #[command(hide = true)]
    Work {
        first: u64,
        end: u64,
        file: Option<PathBuf>,
    },
}

fn main() -> Result<()> {
    let options = Options::parse();
    ensure!(
        options.target.runs_here(),
        "this machine cannot run code for `{}`",
        options.target
    );
    match &options.action {
        Action::Run { seed, cases } => options.run(*seed..seed + cases)?,
        Action::Show { seed } => print!("{}", options.case(*seed).source()),
        Action::Replay { seed, file } => println!(
            "{}",
            options
                .outcome(*seed, file.as_deref())?
                .replace("\\n", "\n")
        ),
        Action::Reduce { seed } => options.reduce(*seed)?,
        Action::Work { first, end, file } => {
            let compiler = Compiler::new()
                .backend(options.backend)
                .target(options.target.clone())
                .guard_heap();
            // A device's driver compiles in the first run, and at the least size only a hang is slow.
            let is_timed = !options.is_for_gpu() && options.largest > SMALLER_SIZES[1];
            let budget = if is_timed { BUDGET } else { PATIENCE };
            for case in (*first..*end).map(|seed| options.case(seed)) {
                let source = file
                    .as_ref()
                    .map_or_else(|| Ok(case.source()), fs::read_to_string)?;
                println!(
                    "{}",
                    case.compare(&source, &compiler, options.auto, budget)
                        .to_string()
                        .replace('\n', "\\n")
                );
            }
        }
    }
    Ok(())
}

/// An outcome without its details.
fn kind(outcome: &str) -> &str {
    outcome.split_once(": ").map_or(outcome, |(kind, _)| kind)
}

impl Options {
    fn case(&self, seed: u64) -> Case {
        Case::new(seed, self.is_for_gpu(), self.largest.into())
    }

    fn is_for_gpu(&self) -> bool {
        matches!(self.backend, Backend::OpenCl | Backend::Cuda)
    }

    fn run(&self, seeds: Range<u64>) -> Result<()> {
        let mut counts = BTreeMap::<String, (u64, u64)>::new();
        let (mut sizes, mut failures) = (0, 0);
        self.supervise(seeds.clone(), None, self.largest, &mut |seed, outcome| {
            let agreed = outcome
                .strip_prefix("agreed ")
                .and_then(|sizes| sizes.parse::<u64>().ok());
            sizes += agreed.unwrap_or(0);
            counts
                .entry(
                    if agreed.is_some() {
                        "agreed"
                    } else {
                        kind(&outcome)
                    }
                    .to_owned(),
                )
                .or_insert((0, seed))
                .0 += 1;
            if (seed + 1 - seeds.start).is_multiple_of(1000) {
                eprintln!("{} cases so far", seed + 1 - seeds.start);
            }
            if outcome.starts_with("failed") {
                failures += 1;
                println!(
                    "{seed}: {}",
                    outcome.split("\\n").next().unwrap_or_default()
                );
            }
        })?;
        for (kind, (count, seed)) in &counts {
            println!("{count:>7} {kind}, such as {seed}");
        }
        let total = |prefix| {
            counts
                .iter()
                .filter(|(kind, _)| kind.starts_with(prefix))
                .map(|(_, (count, _))| count)
                .sum::<u64>()
        };
        let (cases, agreed, discarded) =
            (seeds.end - seeds.start, total("agreed"), total("discarded"));
        println!(
            "{cases} cases: {agreed} agreed, at {sizes} sizes in all; {discarded} discarded; {failures} failed"
        );
        ensure!(
            failures == 0,
            "`random-pipelines reduce SEED` shrinks a failure"
        );
        ensure!(
            agreed > discarded,
            "too many cases were discarded for the run to mean much"
        );
        ensure!(
            total(SHRUNK) <= 2 + cases / 100,
            "too many cases ran out of time for slow schedules to be the cause"
        );
        Ok(())
    }

    fn reduce(&self, seed: u64) -> Result<()> {
        let original = self.outcome(seed, None)?;
        if original.starts_with("agreed") {
            bail!("case {seed} does not fail");
        }
        let folder = TempDir::new()?;
        let file = folder.path().join("random.syl");
        let mut latest = original.clone();
        let reduced = self.case(seed).reduce(|case| {
            let outcome = fs::write(&file, case.source())
                .ok()
                .and_then(|()| self.outcome(seed, Some(&file)).ok());
            outcome
                .filter(|outcome| kind(outcome) == kind(&original))
                .map(|outcome| latest = outcome)
                .is_some()
        });
        print!(
            "// {}\n{}",
            latest.replace("\\n", "\n// "),
            reduced.source()
        );
        Ok(())
    }

    fn outcome(&self, seed: u64, file: Option<&Path>) -> Result<String> {
        let mut only = String::new();
        self.supervise(seed..seed + 1, file, self.largest, &mut |_, outcome| {
            only = outcome
        })?;
        Ok(only)
    }

    /// Runs `seeds` in a child, and starts another after each case that ends one.
    fn supervise(
        &self,
        mut seeds: Range<u64>,
        file: Option<&Path>,
        largest: u16,
        report: &mut dyn FnMut(u64, String),
    ) -> Result<()> {
        let folder = TempDir::new()?;
        let errors = folder.path().join("errors");
        while !seeds.is_empty() {
            let mut command = Command::new(env::current_exe()?);
            command
                .args(["work", &seeds.start.to_string(), &seeds.end.to_string()])
                .args(file.map(fs::canonicalize).transpose()?);
            command
                .args(["--backend", &format!("{:?}", self.backend).to_lowercase()])
                .args(["--target", &self.target.to_string()])
                .args(["--largest", &largest.to_string()])
                .args(self.auto.then_some("--auto"));
            command
                .current_dir(folder.path())
                .stderr(fs::File::create(&errors)?);
            let mut child = command.stdout(Stdio::piped()).spawn()?;
            let (sender, lines) = mpsc::channel();
            let output = BufReader::new(child.stdout.take().context("no pipe")?);
            thread::spawn(move || {
                output
                    .lines()
                    .map_while(Result::ok)
                    .try_for_each(|line| sender.send(line))
            });
            for seed in &mut seeds {
                let failure = match lines.recv_timeout(PATIENCE) {
                    Ok(outcome) => {
                        report(seed, outcome);
                        continue;
                    }
                    Err(RecvTimeoutError::Timeout) => child.kill().map(|()| "hang".to_owned())?,
                    Err(RecvTimeoutError::Disconnected) => {
                        let status = child.wait()?;
                        let smaller = SMALLER_SIZES.into_iter().find(|&size| size < largest);
                        if let (Some(OUT_OF_TIME), Some(smaller)) = (status.signal(), smaller) {
                            self.supervise(seed..seed + 1, file, smaller, &mut |_, outcome| {
                                let has_agreed = outcome.starts_with("agreed");
                                report(
                                    seed,
                                    if has_agreed {
                                        SHRUNK.to_owned()
                                    } else {
                                        outcome
                                    },
                                )
                            })?;
                            break;
                        }
                        crash(&status.to_string(), &fs::read_to_string(&errors)?)
                    }
                };
                report(seed, format!("failed {failure}"));
                break;
            }
            child.wait()?;
        }
        Ok(())
    }
}

/// Names a crash by the place of its panic, or else by how the process ended.
fn crash(status: &str, errors: &str) -> String {
    match errors.split_once("panicked at ") {
        Some((_, panic)) => format!(
            "panic at {}",
            panic.trim().replacen(":\n", ": ", 1).replace('\n', "\\n")
        ),
        None => format!(
            "crash by {}: {}",
            status.replace(": ", " "),
            errors.trim().replace('\n', "\\n")
        ),
    }
}
