//! `--lint`: reports the warnings of a whole suite, or mends them, without running a test.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::files::{self, cannot};
use crate::lit::config::Format;
use crate::lit::discovery::{Kind, Test};
use crate::lit::execute::{Context, Execution};
use crate::lit::report::{self, shortened};
use crate::lit::script::Mistake;
use crate::lit::select::{self, History};
use crate::process::{self, Groups};
use crate::sarif;
use crate::splice::spliced;
use crate::warning::Warning;

/// How many stretches of lines a group lists.
const MOST_LISTED: usize = 8;

#[derive(Default)]
struct Linted {
    /// What `--fix` changed, as a diff.
    changes: String,
    mended: usize,
    warnings: Vec<Warning>,
    /// Why the test could not be run, or mended.
    mistake: Option<Mistake>,
}

/// Gives the exit status.
pub(in crate::lit) fn run(tests: &[Arc<Test>], context: &Context) -> Result<i32, String> {
    let options = &context.options;
    let chosen = select::filter(tests, &History::read(tests), options)?;
    let has_run_lines =
        |test: &&Test| matches!(test.kind, Kind::File) && test.config.format != Format::Executable;
    let tests: Vec<&Test> = chosen
        .into_iter()
        .map(|index| &*tests[index])
        .filter(has_run_lines)
        .collect();
    if tests.is_empty() && !options.allow_empty_runs {
        return Err(
            "no test with RUN lines is selected; `--allow-empty-runs` allows this".to_owned(),
        );
    }
    let results =
        lint_all(&tests, context).map_err(|error| format!("cannot start a thread: {error}"))?;
    if let Some(signal) = process::interruption() {
        return Ok(128 + signal);
    }
    let results: Vec<(&Test, Linted)> = tests.into_iter().zip(results).collect();
    for (test, linted) in &results {
        report::print(&describe(test, linted));
    }
    report::print(&summary(&results));
    if let Some(path) = &options.sarif_output {
        let findings = results.iter().flat_map(|(test, it)| {
            it.warnings
                .iter()
                .map(|warning| report::finding(test, warning))
        });
        let log = sarif::log("sylvite-lit", &Vec::from_iter(findings));
        files::replace(path, format!("{log:#}\n").as_bytes()).map_err(cannot("write", path))?;
    }
    context
        .baseline
        .iter()
        .try_for_each(|baseline| baseline.conclude(options))?;
    let fails = |(test, linted): &(&Test, Linted)| {
        context.is_strict(test) && (!linted.warnings.is_empty() || linted.mistake.is_some())
    };
    Ok(i32::from(results.iter().any(fails) && !options.ignore_fail))
}

fn lint_all(
    tests: &[&Test],
    context: &Context,
) -> std::io::Result<impl Iterator<Item = Linted> + use<>> {
    let threads = context
        .options
        .threads
        .map_or_else(std::thread::available_parallelism, Ok)?;
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let indices =
            indices.take_while(|&index| index < tests.len() && process::interruption().is_none());
        Vec::from_iter(indices.map(|index| (index, lint(tests[index], context))))
    };
    std::thread::scope(|scope| {
        let workers =
            (0..threads.get()).map(|_| std::thread::Builder::new().spawn_scoped(scope, work));
        let workers = workers.collect::<Result<Vec<_>, _>>()?.into_iter();
        let results = workers.flat_map(|worker| {
            worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        Ok(BTreeMap::from_iter(results).into_values())
    })
}

fn lint(test: &Test, context: &Context) -> Linted {
    let execution = Execution {
        test,
        context,
        groups: &Groups::new(),
        restart_clock: &|| {},
    };
    let mut linted = Linted::default();
    let mut try_lint = || {
        let (mut source, mut warnings) = execution.lint()?;
        let fixes: Vec<_> = warnings
            .iter()
            .filter_map(|warning| warning.fix.clone())
            .collect();
        if context.options.fix && !fixes.is_empty() {
            let path = test.source();
            let count = fixes.len();
            let mended = spliced(&source, fixes);
            files::replace(&path, &mended)
                .map_err(cannot("write", &path))
                .map_err(Mistake::at(0))?;
            let name = shortened(&path).display().to_string();
            linted.changes = files::diff(
                &name,
                &String::from_utf8_lossy(&source),
                &String::from_utf8_lossy(&mended),
            );
            linted.mended = count;
            (source, warnings) = execution.lint()?;
        }
        execution.sift(&source, &mut warnings);
        linted.warnings = warnings;
        Ok(())
    };
    // The files of a folder that is switched off need not be tests.
    let mistake = try_lint()
        .err()
        .filter(|_| test.config.unsupported.is_none());
    Linted { mistake, ..linted }
}

/// The warnings of one file, with one for all the lines that share a prefix.
fn describe(test: &Test, linted: &Linted) -> String {
    let file = shortened(&test.source()).display().to_string();
    let mut groups: BTreeMap<_, Vec<&Warning>> = BTreeMap::new();
    for (index, warning) in linted.warnings.iter().enumerate() {
        groups
            .entry(warning.prefix.as_ref().ok_or(index))
            .or_default()
            .push(warning);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| group[0].line);
    let mut text = linted.changes.clone();
    if let Some(Mistake { line, problem }) = &linted.mistake {
        text += &format!("{file}:{}: error: {problem}\n", line.max(&1));
    }
    for group in groups {
        let Warning {
            line,
            column,
            message,
            ..
        } = group[0];
        text += &format!("{file}:{line}:{column}: warning: {message}\n");
        if let [_, others @ ..] = &group[..]
            && !others.is_empty()
        {
            text += &format!(
                "  and {} more with this prefix: {}\n",
                others.len(),
                line_list(others)
            );
        }
    }
    text
}

/// As in `lines 4-6, 9`.
fn line_list(warnings: &[&Warning]) -> String {
    let stretches = warnings
        .chunk_by(|left, right| left.line + 1 == right.line)
        .map(|stretch| match stretch {
            [first, .., last] => format!("{}-{}", first.line, last.line),
            _ => stretch[0].line.to_string(),
        });
    let mut stretches: Vec<_> = stretches.take(MOST_LISTED + 1).collect();
    if let Some(surplus) = stretches.get_mut(MOST_LISTED) {
        "...".clone_into(surplus);
    }
    format!(
        "line{} {}",
        if warnings.len() > 1 { "s" } else { "" },
        stretches.join(", ")
    )
}

fn summary(results: &[(&Test, Linted)]) -> String {
    let warnings = || results.iter().flat_map(|(_, linted)| &linted.warnings);
    let files = results
        .iter()
        .filter(|(_, linted)| !linted.warnings.is_empty())
        .count();
    let mut text = format!(
        "Linted {} test(s): {} warning(s) in {files} file(s).\n",
        results.len(),
        warnings().count()
    );
    let mended: usize = results.iter().map(|(_, linted)| linted.mended).sum();
    let fixable = warnings().filter(|warning| warning.fix.is_some()).count();
    if mended > 0 {
        text += &format!(
            "Mended {mended} line(s). They have never been checked, so run their tests.\n"
        );
    } else if fixable > 0 {
        text += &format!("`--fix` mends {fixable} of them.\n");
    }
    text
}
