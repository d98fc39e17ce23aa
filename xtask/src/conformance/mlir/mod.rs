//! Compares `sylvite opt` with `mlir-opt`: on the test suite, on what we print, and on mutants.

mod cases;
mod tool;
pub mod upstream;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use sylvite_filecheck::triage;

use self::cases::Case;
use self::tool::{Outcome, Tool};
use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "mlir",
    about: "sylvite opt against each mlir-opt; the mutants are left in target/mlir-mutants",
    run,
};

/// One way to read MLIR.
struct Mode {
    /// What `--filter` selects it by.
    name: &'static str,
    /// For `--mlir-version`.
    version: Option<u32>,
    mutants: usize,
    /// Whether the tests for no version are mutated too.
    borrows_seeds: bool,
}

const MODES: [Mode; 4] = [
    Mode {
        name: "default",
        version: None,
        mutants: 20_000,
        borrows_seeds: false,
    },
    Mode {
        name: "version-15",
        version: Some(15),
        mutants: 5_000,
        borrows_seeds: false,
    },
    Mode {
        name: "version-20",
        version: Some(20),
        mutants: 5_000,
        borrows_seeds: true,
    },
    Mode {
        name: "version-22",
        version: Some(22),
        mutants: 50_000,
        borrows_seeds: true,
    },
];

const UNREGISTERED: &str = "--allow-unregistered-dialect";
const GENERIC: &str = "--mlir-print-op-generic";
const VERIFY: &str = "--verify-diagnostics";

struct Tools {
    ours: Tool,
    current: Tool,
    /// MLIR 15, if its spellings are read too.
    legacy: Option<Tool>,
    /// For the mutants.
    folder: String,
}

fn run(options: &Options) -> Result<()> {
    let ours = tools::sylvite()?;
    let (cases, mut differences) = (cases::read()?, 0);
    for mode in &MODES {
        let selected: Vec<_> = (cases.iter())
            .filter(|case| options.selects(&format!("{}/{}", mode.name, case.name)))
            .collect();
        if selected.is_empty() {
            continue;
        }
        let peer = |version: u32| tools::peer(&format!("mlir-opt-{version}")).map(Tool::mlir);
        let release = mode.version.unwrap_or(20);
        println!("{}, against mlir-opt {release}", mode.name);
        let tools = Tools {
            ours: Tool::sylvite(ours.clone(), mode.version),
            current: peer(release)?,
            legacy: mode.version.is_none().then(|| peer(15)).transpose()?,
            folder: format!("target/mlir-mutants/{}", mode.name),
        };
        differences += tools.compare(mode, &selected, options)?;
    }
    ensure!(differences == 0, "{differences} differences from MLIR");
    Ok(())
}

fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

/// Splits `cases` into those whose annotations `tool` meets, and the rest.
fn met_by<'c>(
    tool: &Tool,
    cases: Vec<&'c Case>,
    annotated: impl Fn(&Case) -> String,
) -> Result<[Vec<&'c Case>; 2]> {
    let mut split = [Vec::new(), Vec::new()];
    for flags in [&[VERIFY][..], &[VERIFY, UNREGISTERED]] {
        let group: Vec<_> = cases
            .iter()
            .filter(|case| case.allows_unregistered == flags.contains(&UNREGISTERED))
            .collect();
        let texts = group.iter().map(|case| annotated(case)).collect::<Vec<_>>();
        for (case, outcome) in group.into_iter().zip(tool.run(&borrowed(&texts), flags)?) {
            split[usize::from(outcome.crashed || !outcome.messages.is_empty())].push(*case);
        }
    }
    Ok(split)
}

/// The case with an annotation for each message of `outcome`.
fn annotated_by(case: &Case, outcome: &Outcome) -> String {
    let mut text = case.text.clone();
    for message in &outcome.messages {
        let distance = (text.lines().count() + 1).saturating_sub(message.line);
        text += &format!(
            "// expected-{} @-{distance} {{{{{}}}}}\n",
            message.severity, message.text
        );
    }
    text
}

impl Tools {
    /// Counts the differences on the tests of one mode, and on mutants of them.
    fn compare(&self, mode: &Mode, cases: &[&Case], options: &Options) -> Result<usize> {
        let with_version = |version| {
            cases
                .iter()
                .copied()
                .filter(move |case| case.version == version)
        };
        let (mut agreed, mut differences) =
            self.compare_tests(&Vec::from_iter(with_version(mode.version)))?;
        let named: Vec<_> = (agreed.iter())
            .map(|case| (case.name.clone(), case.text.as_str()))
            .collect();
        differences += self.compare_printing("tests", &named)?;
        if mode.borrows_seeds {
            // The `llvm` dialect is that of MLIR 20 in every version.
            agreed.extend(
                with_version(None)
                    .filter(|case| !case.is_deliberate && !case.name.contains("/llvm/")),
            );
        }
        let mut seeds: Vec<_> = agreed
            .iter()
            .flat_map(|case| triage::seeds(&case.text))
            .collect();
        if seeds.is_empty() {
            return Ok(differences);
        }
        let generic = self
            .current
            .run(&borrowed(&seeds), &[UNREGISTERED, GENERIC])?;
        seeds.extend(
            generic
                .into_iter()
                .filter(Outcome::is_accepted)
                .map(|outcome| outcome.printed),
        );
        let mutants = triage::mutants(&seeds, options.cases.unwrap_or(mode.mutants), options.seed);
        // Messages are told apart by their lines, so each piece must end one.
        let mutants = Vec::from_iter(
            mutants
                .iter()
                .map(|mutant| format!("{}\n", mutant.trim_end())),
        );
        Ok(differences + self.compare_mutants(&mutants)?)
    }

    /// Gives the cases on which we agree with MLIR, and the number of unexplained ones.
    fn compare_tests<'c>(&self, cases: &[&'c Case]) -> Result<(Vec<&'c Case>, usize)> {
        let as_written = |case: &Case| case.annotated.clone();
        let [mut current, rest] = met_by(&self.current, cases.to_vec(), as_written)?;
        let [legacy, rest] = match &self.legacy {
            Some(legacy) => met_by(legacy, rest, as_written)?,
            None => [Vec::new(), rest],
        };
        let texts: Vec<_> = rest.iter().map(|case| case.text.as_str()).collect();
        let [ours, theirs] =
            [&self.ours, &self.current].map(|tool| tool.run(&texts, &[UNREGISTERED]));
        let verdicts: BTreeMap<_, _> = rest
            .iter()
            .map(|case| &case.name)
            .zip(ours?.into_iter().zip(theirs?))
            .collect();
        let is_deliberate = |case: &&Case| case.is_deliberate || verdicts[&case.name].1.is_mute();
        let (deliberate, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(is_deliberate);
        let [reworded, rest] = met_by(&self.ours, rest, |case| {
            annotated_by(case, &verdicts[&case.name].1)
        })?;
        for case in &rest {
            let (ours, theirs) = &verdicts[&case.name];
            println!(
                "{}: the test differs\n  ours: {}\n  MLIR: {}",
                case.name,
                ours.summary(),
                theirs.summary()
            );
        }
        println!(
            "tests: {} pieces; {} agree with MLIR, {} with MLIR 15 only, {} under MLIR's own wording; {} differ on purpose, {} otherwise",
            cases.len(),
            current.len(),
            legacy.len(),
            reworded.len(),
            deliberate.len(),
            rest.len()
        );
        current.extend(reworded);
        Ok((current, rest.len()))
    }

    /// Counts the valid texts for which MLIR reads our output as another module than the input.
    fn compare_printing(&self, subject: &str, named: &[(String, &str)]) -> Result<usize> {
        let texts: Vec<_> = named.iter().map(|named| named.1).collect();
        let meanings = self.current.run(&texts, &[UNREGISTERED, GENERIC])?;
        let valid: Vec<_> = named
            .iter()
            .zip(meanings)
            .filter(|(_, meaning)| meaning.is_accepted())
            .collect();
        let texts: Vec<_> = valid.iter().map(|(named, _)| named.1).collect();
        let mut differences = 0;
        for (form, flags) in [
            ("custom", &[UNREGISTERED][..]),
            ("generic", &[UNREGISTERED, GENERIC]),
        ] {
            let printed: Vec<_> = self
                .ours
                .run(&texts, flags)?
                .into_iter()
                .map(|outcome| outcome.printed)
                .collect();
            let theirs = self.current.run(&texts, flags)?;
            let is_identical = |at: usize| {
                printed[at]
                    .split_whitespace()
                    .eq(theirs[at].printed.split_whitespace())
            };
            let before = differences;
            for (at, reread) in self
                .current
                .run(&borrowed(&printed), &[UNREGISTERED, GENERIC])?
                .iter()
                .enumerate()
            {
                let ((name, _), meaning) = &valid[at];
                // MLIR's own custom form drops a few things, such as a default that was spelt out.
                if meaning.printed != reread.printed && !is_identical(at) {
                    let (was, is) = meaning
                        .printed
                        .lines()
                        .zip(reread.printed.lines())
                        .find(|(was, is)| was != is)
                        .unwrap_or_default();
                    println!(
                        "{name}: our {form} form means something else: MLIR {}\n  was: {was}\n  is:  {is}",
                        reread.summary()
                    );
                    differences += 1;
                }
            }
            let identical = (0..valid.len()).filter(|&at| is_identical(at)).count();
            let same = valid.len() - (differences - before);
            println!(
                "{form} form of {} valid {subject}: {same} mean the same to MLIR; {identical} are the text that it prints, but for spaces",
                valid.len()
            );
        }
        Ok(differences)
    }

    fn compare_mutants(&self, mutants: &[String]) -> Result<usize> {
        let folder = tools::root().join(&self.folder);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        let (ours, theirs) = (
            self.ours.run(&borrowed(mutants), &[UNREGISTERED])?,
            self.current.run(&borrowed(mutants), &[UNREGISTERED])?,
        );
        let (mut valid, mut only_ours, mut wordings) = (Vec::new(), Vec::new(), String::new());
        let [
            mut refused,
            mut same_words,
            mut crashes,
            mut legacy,
            mut differences,
        ] = [0; 5];
        for (index, (mutant, (ours, theirs))) in
            mutants.iter().zip(ours.iter().zip(&theirs)).enumerate()
        {
            let name = format!("{}/{index:05}.mlir", self.folder);
            fs::write(tools::root().join(&name), mutant)?;
            let report = format!(
                "{name}\n  ours: {}\n  MLIR: {}\n",
                ours.summary(),
                theirs.summary()
            );
            match (ours.is_accepted(), theirs.is_accepted()) {
                _ if theirs.crashed && !ours.crashed => crashes += 1,
                (true, true) => valid.push((name, mutant.as_str())),
                (false, false) if !ours.crashed => {
                    refused += 1;
                    if theirs
                        .messages
                        .first()
                        .is_some_and(|first| ours.messages.contains(first))
                    {
                        same_words += 1
                    } else {
                        wordings += &report
                    }
                }
                (true, false) => only_ours.push((mutant.as_str(), report)),
                _ => {
                    print!("{report}");
                    differences += 1;
                }
            }
        }
        let texts: Vec<_> = only_ours.iter().map(|mutant| mutant.0).collect();
        let older = match &self.legacy {
            Some(legacy) => legacy.run(&texts, &[UNREGISTERED])?,
            None => vec![Outcome::default(); texts.len()],
        };
        for ((_, report), older) in only_ours.iter().zip(older) {
            if older.is_accepted() {
                legacy += 1;
            } else {
                print!("{report}");
                differences += 1;
            }
        }
        fs::write(folder.join("wordings.txt"), wordings)?;
        println!(
            "mutants: {}; both accept {}; both refuse {refused}, {same_words} of them on the same line in the same words; \
             {legacy} are valid in MLIR 15 only; MLIR crashes on {crashes}; {differences} verdicts differ",
            mutants.len(),
            valid.len()
        );
        Ok(differences + self.compare_printing("mutants", &valid)?)
    }
}
