//! The four commands.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::aim::Aim;
use super::buckets::{Buckets, generalize};
use super::finding::has_suspects;
use super::fuzz::{self, Fuzzer};
use super::job::{Failed, Job, deadline_after};
use super::options::{self, OutputOptions};
use super::output::{Output, STATE_FILE, file_id};
use super::progress::{Progress, say, warn};
use super::reduce::{Goal, Layout, Reduction, culprit};
use super::sites::{self, Sites};
use super::state::State;
use super::tool::{Input, Mode, Observation, Outcome, Runner, Tool, check_interruption, in_time};
use super::{corpus, coverage, mutate};
use crate::files::{self, cannot};

const DEFAULT_FUZZING_TIME: Duration = Duration::from_secs(60);
/// How many files are held in memory at once.
const FILES_AT_ONCE: usize = 1024;
/// The most of `--seconds` that goes to running the seeds as they are, or the inputs of `sort`.
const SEEDS_SHARE: f64 = 0.3;
const SORTING_SHARE: f64 = 0.9;

/// The sites in `source`, and the folder for results.
fn open(source: &[PathBuf], options: &OutputOptions) -> Outcome<(Sites, Output)> {
    let sites = sites::read(source, &options.raiser)?;
    let mut output = Output::open(&options.out);
    output.protect(&sites.files);
    Ok((sites, output))
}

pub(super) fn coverage(options: &options::Coverage) -> Outcome<Failed> {
    let (sites, mut output) = open(&options.source, &options.output)?;
    let tool = options.tool.tool(sites);
    let baseline = options.output.baseline()?;
    let tests = output.list_inputs(&options.suite)?;
    let extension = options.tool.extension.as_deref();
    let mut pool = options.tool.pool(&tool, None)?;
    pool.runner().check_tool(&sample(&tests, extension))?;
    output.prepare(&coverage::FILES)?;
    let coverage = coverage::Coverage::measure(&tests, extension, baseline.as_ref(), &mut pool)?;
    coverage.write(&mut output)?;
    coverage.print(&options.output.out);
    let Some(mut baseline) = baseline else {
        return Ok(false);
    };
    let path = baseline.path.display().to_string();
    if options.output.update_baseline {
        let untested = coverage.untested();
        let count = untested.len();
        baseline.set_untested(untested, &tool.sites.files)?;
        say(format_args!("{count} untested sites are listed in {path}"));
        return Ok(false);
    }
    let count = coverage.new_count();
    if count > 0 {
        warn(format_args!(
            "error: untested sites that are not in {path}: {count}"
        ));
    }
    Ok(count > 0)
}

pub(super) fn fuzz(options: &options::Fuzz) -> Outcome<Failed> {
    let shared = &options.report;
    let default_time = options.runs.is_none().then_some(DEFAULT_FUZZING_TIME);
    let deadline = deadline_after(shared.budget.seconds.or(default_time));
    let (sites, mut output) = open(&shared.source, &shared.output)?;
    let tool = shared.tool.tool(sites);
    let folders = if options.seeds.is_empty() {
        &shared.suite
    } else {
        &options.seeds
    };
    let files = output.list_inputs(folders)?;
    let parts = read_seeds(&files, shared.tool.extension.as_deref());
    if parts.is_empty() {
        return Err(format!("there are no starting tests in `{}`", folders[0].display()).into());
    }
    let campaign = fuzz::campaign(options.seed, parts.iter().map(|(part, _)| part));
    let seeds: Vec<_> = parts.into_iter().flat_map(cut_up).collect();
    let state = resume(&shared.output.out, &tool, campaign)?;
    let mut job = Job::start(
        shared,
        &tool,
        output,
        (&files, &seeds[0].0),
        Some(state),
        deadline,
    )?;
    let work = run_campaign(&mut job, options, campaign, seeds);
    job.finish(work)
}

/// What an earlier run left. Its `campaign` is not this one until the seeds have been run.
fn resume(out: &Path, tool: &Tool, campaign: u64) -> Outcome<State> {
    let Some(state) = State::load(out, &tool.words)? else {
        return Ok(State::default());
    };
    if state.campaign == campaign {
        let file = out.join(STATE_FILE);
        let runs = state.runs;
        say(format_args!(
            "resuming after {runs} mutants; delete `{}` to start again",
            file.display()
        ));
        return Ok(state);
    }
    if state.runs > 0 {
        say(format_args!(
            "the seeds have changed: starting again, with the buckets found so far"
        ));
    }
    Ok(State {
        buckets: state.buckets,
        ..State::default()
    })
}

fn run_campaign(
    job: &mut Job<'_>,
    options: &options::Fuzz,
    campaign: u64,
    mut seeds: Vec<(Input, String)>,
) -> Outcome<()> {
    if job.state.campaign != campaign {
        let progress = Progress::new("running the seeds", Some(seeds.len() as u64));
        job.allow(SEEDS_SHARE);
        if !in_time(job.add_all(&seeds, &progress))? {
            warn(format_args!(
                "warning: there was no time to run every seed as it is; all are mutated"
            ));
        }
        job.state.campaign = campaign;
    }
    let barren: HashSet<&String> = job.state.barren_seeds.iter().collect();
    if seeds.iter().any(|(_, origin)| !barren.contains(origin)) {
        seeds.retain(|(_, origin)| !barren.contains(origin));
    }
    let seeds: Vec<Input> = seeds.into_iter().map(|(seed, _)| seed).collect();
    let aim = job
        .reporter
        .coverage
        .as_ref()
        .map(Aim::new)
        .unwrap_or_default();
    let mut fuzzer = Fuzzer::new(options.seed, &seeds, aim, &job.state);
    let runs_before = job.state.runs;
    let time = job.fuzz(&mut fuzzer, options.runs)?;
    let runs = job.state.runs - runs_before;
    let seconds = time.as_secs_f64();
    let rate = runs as f64 / seconds;
    say(format_args!(
        "{runs} mutants of {} seeds in {seconds:.1} s, {rate:.0} a second",
        seeds.len()
    ));
    Ok(())
}

/// Each starting point, with a name for it.
fn read_seeds(files: &[PathBuf], extension: Option<&str>) -> Vec<(Input, String)> {
    let mut seeds = Vec::new();
    for path in files
        .iter()
        .filter(|path| corpus::may_have(path, extension))
    {
        let parts = read(path, extension).map(|test| corpus::starting_points(&test));
        let named = |(part, number)| (part, format!("{}, part {number}", path.display()));
        seeds.extend(parts.into_iter().flatten().zip(1..).map(named));
    }
    seeds
}

fn cut_up((seed, name): (Input, String)) -> Vec<(Input, String)> {
    let pieces = str::from_utf8(&seed.text)
        .map(mutate::seeds)
        .unwrap_or_default();
    if pieces.len() < 2 {
        return vec![(seed, name)];
    }
    let named = |(piece, number): (String, usize)| {
        (seed.with_text(piece.into()), format!("{name}.{number}"))
    };
    pieces.into_iter().zip(1..).map(named).collect()
}

fn read(path: &Path, extension: Option<&str>) -> Option<Input> {
    let skip = |reason: &String| warn(format_args!("warning: skipped: {reason}"));
    corpus::read(path, extension).inspect_err(skip).ok()
}

/// An input with the extension that most of `files` have.
fn sample(files: &[PathBuf], extension: Option<&str>) -> Input {
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|path| path.extension());
    let kinds = files.chunk_by(|one, other| one.extension() == other.extension());
    let mut commonest = kinds.max_by_key(|alike| alike.len()).into_iter().flatten();
    commonest
        .find_map(|path| corpus::read(path, extension).ok())
        .unwrap_or_default()
}

pub(super) fn sort(options: &options::Sort) -> Outcome<Failed> {
    let shared = &options.report;
    let deadline = deadline_after(shared.budget.seconds);
    let (sites, mut output) = open(&shared.source, &shared.output)?;
    let tool = shared.tool.tool(sites);
    let extension = shared.tool.extension.as_deref();
    let files = output.list_inputs(&options.folders)?;
    if files.is_empty() {
        warn(format_args!(
            "warning: there are no inputs in `{}`",
            options.folders[0].display()
        ));
    }
    let mut job = Job::start(
        shared,
        &tool,
        output,
        (&files, &sample(&files, extension)),
        None,
        deadline,
    )?;
    let progress = Progress::new("sorting", Some(files.len() as u64));
    job.allow(SORTING_SHARE);
    let sorting = files.chunks(FILES_AT_ONCE).try_for_each(|files| {
        let named = |path: &PathBuf| Some((read(path, extension)?, path.display().to_string()));
        job.add_all(&Vec::from_iter(files.iter().filter_map(named)), &progress)
    });
    drop(progress);
    // Inputs that were never run must not pass for sound ones, so running out of time stays an error.
    let work = in_time(sorting.clone())
        .and_then(|_| job.review())
        .and(sorting);
    job.finish(work)
}

pub(super) fn reduce(options: &options::Reduce) -> Outcome<Failed> {
    let deadline = deadline_after(options.budget.seconds);
    let file = options.file.display();
    let input = corpus::read(&options.file, options.tool.extension.as_deref())?;
    let out = &options.output;
    files::check_folder_of(out)?;
    let mut inputs = std::iter::once(&options.file).chain(&options.test);
    if file_id(out).is_some_and(|id| inputs.any(|input| file_id(input) == Some(id))) {
        return Err(format!(
            "`{}` is an input, and would be written over: choose another -o",
            out.display()
        )
        .into());
    }
    let tool = match &options.test {
        Some(script) => script_tool(script, &options.file)?,
        None => options.tool.tool(Sites::default()),
    };
    let mut pool = options.tool.pool(&tool, deadline)?;
    let seen = pool.runner().observe(&input)?;
    let goal = match options.test {
        Some(_) => Goal::Interesting,
        None => goal_of(&input, &seen, pool.runner())?,
    };
    if !goal.is_met(&tool, &seen, &input.text) {
        let cause = match options.test {
            Some(_) => format!("the script fails in a folder that holds only `{file}`"),
            None => format!("the tool accepts `{file}`"),
        };
        warn(format_args!(
            "error: {cause}, so there is nothing to reduce"
        ));
        return Ok(true);
    }
    let write = |text: &[u8]| Ok(files::replace(out, text).map_err(cannot("write", out))?);
    let is_stream = out.exists() && !out.is_file();
    let reduction = Reduction {
        goal: &goal,
        layout: Layout::Smallest,
        runs: options.budget.reduce_runs.unwrap_or(usize::MAX),
        until: None,
        on_step: &|text| if is_stream { Ok(()) } else { write(text) },
    };
    (reduction.on_step)(&input.text)?;
    let reduced = reduction.run(&input, &seen, &mut pool.runners)?;
    write(&reduced.input.text)?;
    if let Goal::Findings(wanted) = &goal {
        warn(format_args!(
            "{}: {}",
            wanted[0].kind.name(),
            wanted[0].signature
        ));
    }
    let note = if reduced.is_finished { "" } else { " so far" };
    warn(format_args!(
        "{} bytes reduced to {}{note}",
        input.text.len(),
        reduced.input.text.len()
    ));
    check_interruption().map(|()| false)
}

/// C-Vise's scripts find the file in their folder, and llvm-reduce's take it as an argument.
fn script_tool(script: &Path, file: &Path) -> Outcome<Tool> {
    let script = std::path::absolute(script).map_err(cannot("find", script))?;
    let words = vec![script.to_string_lossy().into_owned(), "{}".to_owned()];
    let name = file.file_name().unwrap_or_default().to_owned();
    Ok(Tool::new(words, Mode::Script(name), Sites::default()))
}

/// The worst thing that the tool says of `input`: its bucket's signature, and then its own.
fn goal_of(input: &Input, seen: &Observation, runner: &mut Runner<'_>) -> Outcome<Goal> {
    runner.check_tool(input)?;
    let mut findings = runner.tool.findings(seen, &input.text);
    if has_suspects(&findings) {
        findings = vec![culprit(input, &findings, runner)?];
    }
    let worst = findings
        .into_iter()
        .min_by_key(|it| it.signature.starts_with("warning"));
    Ok(Goal::Findings(match worst {
        Some(finding) => vec![
            generalize(&finding, input, &Buckets::default(), runner)?,
            finding,
        ],
        None => Vec::new(),
    }))
}
