//! Runs generated cases through FileCheck and sylvite-filecheck, and compares what they say.
//!
//! Every case compares the exit status and the lines that errors name. Those that pass with `-v`
//! also compare where each match and capture lies.

mod listing;
mod numbers;
mod regexes;
mod syntax;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::area::{Area, Options};
use crate::tools::{dev_binary, peer};

pub const AREA: Area = Area {
    name: "filecheck",
    about: "sylvite-filecheck against FileCheck on generated cases",
    run,
};

/// Enough to leave 20,000 after the few that crash FileCheck.
const DEFAULT_CASES: usize = 20_100;
const DIFFERENCES_SHOWN: usize = 12;

type Family = (&'static str, fn(&mut Rng) -> Case);

const FAMILIES: [Family; 6] = [
    ("listing", listing::case),
    ("order", listing::order_case),
    ("regex", regexes::case),
    ("number", numbers::case),
    ("syntax", syntax::directive_case),
    ("flags", syntax::flag_case),
];

/// Texts that mark a feature in a case. A full run must see each one both pass and fail.
const FEATURES: &str = r"CHECK: -NEXT: -SAME: -EMPTY: -NOT: -DAG: -LABEL: -COUNT- {LITERAL} COM: RUN: {{ [[A: [[A]] [[$G: [[# %u %d %x %X %#x %.3 == add( sub( mul( div( min( max( @LINE [[#@LINE \1 [[:alpha:]] [[:<:]] [[. [[= {2,} | -DA= -D# check-prefix check-prefixes comment-prefixes allow-unused-prefixes enable-var-scope implicit-check-not match-full-lines strict-whitespace ignore-case allow-empty allow-deprecated-dag-overlap dump-input= dump-input-filter dump-input-context input-file -vv --color @flags FILECHECK_OPTS=";

#[derive(Debug, Default)]
struct Case {
    args: Vec<String>,
    /// The value of `FILECHECK_OPTS`, which is also written to the response file `flags`.
    extra_flags: String,
    uses_environment: bool,
    check: String,
    input: String,
}

impl Case {
    /// Adds each flag with the chance of one in its number.
    fn sometimes(&mut self, rng: &mut Rng, flags: &[(&str, u8)]) {
        for (flag, rarity) in flags {
            if rng.u8(..rarity) == 0 {
                self.args.push((*flag).to_owned());
            }
        }
    }

    fn trace(&mut self) {
        self.args
            .extend(["-v", "--dump-input=never"].map(String::from));
    }

    fn describe(&self) -> String {
        let origin = if self.uses_environment {
            "FILECHECK_OPTS"
        } else {
            "flags"
        };
        format!(
            "args: {:?} {origin}={:?}\n--- check\n{}\n--- input\n{:?}",
            self.args, self.extra_flags, self.check, self.input
        )
    }
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn one_in(rng: &mut Rng, rarity: u8) -> bool {
    rng.u8(..rarity) == 0
}

#[derive(Debug, PartialEq)]
struct Verdict {
    status: Option<i32>,
    /// The check file's lines that errors name, with 0 for the command line.
    failing_lines: Vec<usize>,
    matches: Vec<String>,
}

fn verdict(program: &Path, case: &Case, folder: &Path) -> Result<Verdict> {
    let output = Command::new(program)
        .arg("check")
        .args(&case.args)
        .current_dir(folder)
        .env(
            "FILECHECK_OPTS",
            if case.uses_environment {
                &case.extra_flags
            } else {
                ""
            },
        )
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin(fs::File::open(folder.join("input"))?)
        .stdout(Stdio::null())
        .output()?;
    let text = String::from_utf8_lossy(&output.stderr);
    let text = text
        .split('\x1b')
        .enumerate()
        .map(|(index, part)| match part.split_once('m') {
            Some((_, after_style)) if index > 0 => after_style,
            _ => part,
        });
    let text: String = text.collect();
    let lines: Vec<&str> = text.lines().chain([""]).collect();
    let status = output.status.code();
    let mut failing_lines: Vec<usize> = lines
        .iter()
        .filter_map(|line| failing_line(line, status))
        .collect();
    failing_lines.dedup();
    let traces =
        status == Some(0) && !case.input.contains('\r') && !case.describe().contains("-vv");
    let mut matches: Vec<String> = lines
        .windows(3)
        .filter(|_| traces)
        .filter_map(match_note)
        .collect();
    matches.sort();
    Ok(Verdict {
        status,
        failing_lines,
        matches,
    })
}

fn failing_line(line: &str, status: Option<i32>) -> Option<usize> {
    let (place, message) = line.split_once(": error: ")?;
    if place.starts_with("command line") {
        return (status == Some(1) && message.contains("excluded string")).then_some(0);
    }
    place
        .strip_prefix("check:")?
        .split(':')
        .next()?
        .parse()
        .ok()
}

/// A note's position with the length of the marker under it.
fn match_note(lines: &[&str]) -> Option<String> {
    let is_match =
        lines[0].ends_with("note: found here") || lines[0].contains("note: captured var");
    // FileCheck draws no marker under other text, and a wider one under a tab.
    let is_plain = lines[1].is_ascii() && !lines[1].contains('\t') && !lines[1].contains("  ");
    let length = if is_plain && !lines[1].starts_with(' ') {
        lines[2].trim().len()
    } else {
        0
    };
    is_match.then(|| format!("{} for {length}", lines[0]))
}

struct Compared {
    name: String,
    case: Case,
    theirs: Verdict,
    ours: Verdict,
}

fn compare(
    index: usize,
    options: &Options,
    programs: [&Path; 2],
    folder: &Path,
) -> Result<Option<Compared>> {
    let (family, generate) = FAMILIES[index % FAMILIES.len()];
    let name = format!("{family}-{index}");
    if !options.selects(&name) {
        return Ok(None);
    }
    let case = generate(&mut Rng::with_seed(options.seed << 32 | index as u64));
    fs::write(folder.join("check"), &case.check)?;
    fs::write(folder.join("input"), &case.input)?;
    fs::write(folder.join("flags"), &case.extra_flags)?;
    let (theirs, ours) = (
        verdict(programs[0], &case, folder)?,
        verdict(programs[1], &case, folder)?,
    );
    Ok(Some(Compared {
        name,
        case,
        theirs,
        ours,
    }))
}

fn run(options: &Options) -> Result<()> {
    let (theirs, ours) = (peer("FileCheck")?, dev_binary("sylvite-filecheck")?);
    let count = options.cases.unwrap_or(DEFAULT_CASES);
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<Compared>> {
        let folder = tempfile::tempdir()?;
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < count);
        indices
            .filter_map(|index| {
                compare(index, options, [&theirs, &ours], folder.path()).transpose()
            })
            .collect()
    };
    let results = std::thread::scope(|scope| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("a worker panicked"))
            .collect::<Result<Vec<_>>>()
    })?;
    let results: Vec<Compared> = results.into_iter().flatten().collect();
    summarize(&results, count >= DEFAULT_CASES && options.filter.is_none())
}

fn summarize(results: &[Compared], is_full_run: bool) -> Result<()> {
    let (compared, crashed): (Vec<&Compared>, Vec<&Compared>) = results
        .iter()
        .partition(|result| result.theirs.status.is_some());
    let mut different: Vec<&&Compared> = compared
        .iter()
        .filter(|result| result.theirs != result.ours)
        .collect();
    different.sort_by_key(|result| result.case.check.len() + result.case.input.len());
    for result in different.iter().take(DIFFERENCES_SHOWN) {
        println!(
            "=== {}\n{}\nFileCheck: {:?}\n  sylvite: {:?}",
            result.name,
            result.case.describe(),
            result.theirs,
            result.ours
        );
    }
    let with_status = |status| {
        compared
            .iter()
            .filter(|result| result.theirs.status == Some(status))
            .count()
    };
    println!(
        "{} cases compared: {} match, {} mismatch, {} are refused; {} also compare the place of every match",
        compared.len(),
        with_status(0),
        with_status(1),
        with_status(2),
        compared
            .iter()
            .filter(|result| !result.theirs.matches.is_empty())
            .count()
    );
    println!(
        "{} more crash FileCheck itself, and are not counted",
        crashed.len()
    );
    println!("{} differences", different.len());
    ensure!(
        different.is_empty(),
        "sylvite-filecheck differs from FileCheck"
    );
    ensure!(
        results
            .iter()
            .all(|result| result.ours.status.is_some_and(|status| status <= 2)),
        "sylvite-filecheck crashed"
    );
    if is_full_run {
        check_features(&compared)?;
    }
    Ok(())
}

fn check_features(results: &[&Compared]) -> Result<()> {
    let described: Vec<(String, bool)> = results
        .iter()
        .map(|result| (result.case.describe(), result.theirs.status == Some(0)))
        .collect();
    let mut rarest = usize::MAX;
    for feature in FEATURES.split(' ') {
        for passed in [true, false] {
            let count = described
                .iter()
                .filter(|(text, status)| *status == passed && text.contains(feature))
                .count();
            ensure!(
                count > 0,
                "no case with `{feature}` {}",
                if passed { "passes" } else { "fails" }
            );
            rarest = rarest.min(count);
        }
    }
    println!(
        "each of {} features has at least {rarest} passing and failing cases",
        FEATURES.split(' ').count()
    );
    Ok(())
}
