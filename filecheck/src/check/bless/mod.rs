//! Blessing: changes a check file so that given outputs pass.
//!
//! A run that has directives gets the smallest `repair`. One that has none gets a `draft`, which
//! `write` puts in the file. Where runs differ, `share` chooses the prefixes. Whatever comes of
//! that is checked by FileCheck itself, and is refused unless every run passes.

mod draft;
mod file;
mod format;
mod repair;
mod share;
mod spell;
mod write;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::directive::Kind;
use super::options::Options;
use super::run::Run;
use super::script::{Script, ScriptError, Sources};
use super::text::{Input, Source, lossy};
use super::{SUCCESS, run_lines};
use crate::splice::{Splice, spliced};
use crate::tool_output;
use file::{Check, CheckFile, FILLER, Slot};
use format::Format;
use repair::Repair;
use share::{Readers, merge, runs_of};
use spell::Hazards;

/// A repair can move a label or a line number, and so call for another.
const MOST_ROUNDS: usize = 4;

/// One call of FileCheck, with what it was given.
pub(super) struct Observed {
    pub options: Options,
    /// Where it ran.
    pub folder: PathBuf,
    pub input: Vec<u8>,
}

/// What the caller knows beyond the outputs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Knowledge {
    /// These are all the runs that read the file, and their tools did not crash.
    WholeTest,
    /// The RUN lines may have more runs, and the tool may have died with its output cut short.
    OnePipe,
}

/// A check file after blessing.
pub(crate) struct Blessed {
    pub text: Vec<u8>,
    /// Where it checks less than it might.
    pub notes: Vec<String>,
}

/// Why a check file is left as it is.
pub(crate) enum Refusal {
    /// The output holds this line of a crash report.
    Crash(String),
    CutShort,
    /// The label on this line is in the output, but not where the file has it.
    Reordered(usize),
    /// Runs differ, at this line if it is one, and have no prefixes to tell them apart.
    NoOwnPrefix(Option<usize>),
    /// FileCheck's report on the file as it is, or as it would be.
    Fails(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(line) => write!(out, "the tool crashed: {line}"),
            Self::CutShort => write!(
                out,
                "the input stops short, as after a crash\nhelp: `sylvite-lit --update-tests` sees how the tool ended, and so can tell"
            ),
            Self::Reordered(line) => write!(
                out,
                "the label on line {line} is at another place in the input\nhelp: move its directives, or delete them all to have them written anew"
            ),
            Self::NoOwnPrefix(line) => {
                let place = line
                    .map(|line| format!(" at line {line}"))
                    .unwrap_or_default();
                write!(
                    out,
                    "RUN lines that share a prefix have outputs that differ{place}\nhelp: give each a prefix of its own too, as in --check-prefixes=CHECK,FIRST"
                )
            }
            Self::Fails(report) => write!(
                out,
                "it would still fail, and a CHECK-NOT is never removed\n{}",
                report.trim_end()
            ),
        }
    }
}

/// A run, with its output ready to search and to generalise.
struct Subject<'a> {
    observed: &'a Observed,
    input: Input,
    format: Format,
    hazards: &'a Hazards,
}

impl Subject<'_> {
    /// `range` of `line` without the blanks at its ends, unless those count.
    fn trimmed(&self, line: &[u8], range: Range<usize>) -> Range<usize> {
        if self.observed.options.keeps_edge_blanks() {
            return range;
        }
        let start = range.end - line[range.clone()].trim_ascii_start().len();
        start..start + line[range].trim_ascii().len()
    }

    /// Whether no pattern can stand for `line`: it is blanks, or it repeats a directive of the test.
    fn is_unwritable(&self, line: &[u8]) -> bool {
        line.trim_ascii().is_empty() || self.hazards.is_directive(line)
    }

    /// FileCheck's report, unless the run passes with `text` as its check file.
    fn failure(&self, name: &str, text: &[u8]) -> Option<String> {
        let options = &self.observed.options;
        let sources = Sources::new(
            Source::check_file(name.to_owned(), text.to_vec(), options.strict_whitespace),
            options,
        );
        let mut report = Vec::new();
        let mut run = Run::new(options, &mut report);
        let status = match (
            Script::parse(&sources, options, &options.prefixes()),
            run.admit(&self.input),
        ) {
            (_, Err(status)) => status,
            (Err(error), _) => run.report(error),
            (Ok((script, values)), _) => {
                run.is_strict = false;
                run.verify(&script, values, &self.input, &sources.check_file)
            }
        };
        drop(run);
        (status != SUCCESS).then(|| lossy(&report).into_owned())
    }

    /// Whether something other than a lack of directives keeps FileCheck from reading `text`.
    fn is_malformed(&self, text: &[u8]) -> bool {
        let options = &self.observed.options;
        let sources = Sources::new(
            Source::check_file(String::new(), text.to_vec(), options.strict_whitespace),
            options,
        );
        matches!(
            Script::parse(&sources, options, &options.prefixes()),
            Err(ScriptError::At(..))
        )
    }
}

struct Job<'a> {
    path: &'a Path,
    name: String,
    subjects: Vec<Subject<'a>>,
    /// The runs after the subjects are those whose output is unknown, and is taken to pass.
    readers: Readers,
    knowledge: Knowledge,
}

/// Blesses `text`, the contents of the file at the absolute `path`.
pub(super) fn bless(
    path: &Path,
    text: &[u8],
    runs: &[Observed],
    knowledge: Knowledge,
) -> Result<Blessed, Refusal> {
    with_job(path, text, runs, knowledge, |job| {
        let mut blessed = Blessed {
            text: text.to_vec(),
            notes: Vec::new(),
        };
        let mut failure = job.failure(text);
        if failure.is_some() {
            job.refuse_crash(text)?;
        }
        for _ in 0..MOST_ROUNDS {
            if failure.is_none() || !job.improve(&mut blessed)? {
                break;
            }
            failure = job.failure(&blessed.text);
        }
        failure.map_or(Ok(blessed), |report| Err(Refusal::Fails(report)))
    })
}

/// `text` with every mismatch of one run repaired, whether or not it then passes.
pub(super) fn repaired(path: &Path, text: &[u8], run: &Observed) -> Result<Vec<u8>, Refusal> {
    with_job(
        path,
        text,
        std::slice::from_ref(run),
        Knowledge::WholeTest,
        |job| job.repair(&CheckFile::new(path, text), &mut Vec::new()),
    )
}

fn with_job<T>(
    path: &Path,
    text: &[u8],
    runs: &[Observed],
    knowledge: Knowledge,
    work: impl FnOnce(&Job<'_>) -> T,
) -> T {
    let mut prefixes: Vec<_> = runs
        .iter()
        .map(|run| run.options.prefixes().check)
        .collect();
    let listed = run_lines::prefix_lists(text);
    let hazards = Hazards::new(
        prefixes.iter().chain(&listed).flatten(),
        &CheckFile::new(path, text).comment.closer,
    );
    if knowledge == Knowledge::OnePipe {
        let is_ours = |list: &[String]| {
            list.len() == prefixes[0].len() && list.iter().all(|it| prefixes[0].contains(it))
        };
        let others: Vec<_> = listed.into_iter().filter(|list| !is_ours(list)).collect();
        prefixes.extend(others);
    }
    let subjects = runs.iter().map(|observed| {
        let input = Input::new(
            "<stdin>".to_owned(),
            observed.input.clone(),
            &observed.options,
        );
        let format = Format::of(input.bytes(), path, &observed.folder);
        Subject {
            observed,
            input,
            format,
            hazards: &hazards,
        }
    });
    work(&Job {
        path,
        name: path.display().to_string(),
        subjects: subjects.collect(),
        readers: Readers::new(prefixes.into_iter()),
        knowledge,
    })
}

impl Job<'_> {
    fn failure(&self, text: &[u8]) -> Option<String> {
        self.subjects
            .iter()
            .find_map(|subject| subject.failure(&self.name, text))
    }

    fn refuse_crash(&self, text: &[u8]) -> Result<(), Refusal> {
        let expects_crash = lossy(text).contains("not --crash");
        for subject in &self.subjects {
            let output = lossy(&subject.observed.input);
            let report =
                tool_output::own_lines(&output).find(|line| tool_output::is_crash_report(line));
            if let Some(report) = report.filter(|_| !expects_crash) {
                return Err(Refusal::Crash(report.trim().to_owned()));
            }
            let opened = output
                .lines()
                .filter(|line| line.trim_end().ends_with('{'))
                .count();
            let closed = output
                .lines()
                .filter(|line| line.trim_start().starts_with('}'))
                .count();
            if self.knowledge == Knowledge::OnePipe
                && subject.format.has_braces()
                && opened > closed
            {
                return Err(Refusal::CutShort);
            }
        }
        Ok(())
    }

    /// Repairs, writes and fills in unused prefixes. Says whether that changed anything.
    fn improve(&self, blessed: &mut Blessed) -> Result<bool, Refusal> {
        if self
            .subjects
            .iter()
            .any(|subject| subject.is_malformed(&blessed.text))
        {
            return Ok(false);
        }
        let text = self.repair(
            &CheckFile::new(self.path, &blessed.text),
            &mut blessed.notes,
        )?;
        let text = self.write(&CheckFile::new(self.path, &text), &mut blessed.notes)?;
        let text = self.fill(&CheckFile::new(self.path, &text), &mut blessed.notes);
        Ok(std::mem::replace(&mut blessed.text, text) != blessed.text)
    }

    fn repair(&self, file: &CheckFile<'_>, notes: &mut Vec<String>) -> Result<Vec<u8>, Refusal> {
        let slots: Vec<Vec<Slot>> = self
            .subjects
            .iter()
            .map(|it| file.slots(&it.observed.options))
            .collect();
        let mut repairs = Vec::new();
        for (subject, slots) in self.subjects.iter().zip(&slots) {
            let is_failing = subject.failure(&self.name, file.text).is_some();
            let repair = if is_failing {
                repair::repair(subject, slots, file.text)?
            } else {
                Repair::new()
            };
            // Without braces, nothing else tells an output that is cut short from a shorter one.
            let positives = slots
                .iter()
                .rev()
                .filter(|slot| slot.check.kind != Kind::Not);
            let dropped =
                positives.take_while(|slot| repair.get(&slot.offset).is_some_and(Vec::is_empty));
            if self.knowledge == Knowledge::OnePipe
                && !subject.format.has_braces()
                && dropped.count() > 1
            {
                return Err(Refusal::CutShort);
            }
            repairs.push(repair);
        }
        let slots: BTreeMap<usize, (&Slot, &Subject<'_>)> = (slots.iter().zip(&self.subjects))
            .flat_map(|(slots, subject)| {
                slots.iter().map(move |slot| (slot.offset, (slot, subject)))
            })
            .collect();
        let apply = |repairs: &[&Repair], notes: &mut Vec<String>| {
            let changed = slots
                .values()
                .filter(|(slot, _)| repairs.iter().any(|it| it.contains_key(&slot.offset)));
            let splices =
                changed.map(|(slot, subject)| self.resolve(file, slot, subject, repairs, notes));
            Ok(spliced(
                file.text,
                splices.collect::<Result<Vec<_>, _>>()?.concat(),
            ))
        };
        // One run's repair may suit all the others, which keeps their directives shared.
        let for_all = repairs
            .iter()
            .filter(|it| repairs.len() > 1 && !it.is_empty());
        let mut for_all =
            for_all.filter_map(|repair| apply(&vec![repair; repairs.len()], &mut Vec::new()).ok());
        match for_all.find(|text| self.failure(text).is_none()) {
            Some(text) => Ok(text),
            None => apply(&Vec::from_iter(&repairs), notes),
        }
    }

    /// Replaces one directive with what each of its readers wants in its place.
    fn resolve(
        &self,
        file: &CheckFile<'_>,
        slot: &Slot,
        subject: &Subject<'_>,
        repairs: &[&Repair],
        notes: &mut Vec<String>,
    ) -> Result<Vec<Splice>, Refusal> {
        let readers = self.readers.of(&slot.prefix);
        let wanted = |run: usize| {
            let repaired = repairs.get(run).and_then(|repair| repair.get(&slot.offset));
            repaired.map_or(std::slice::from_ref(&slot.check), Vec::as_slice)
        };
        let mut checks: Vec<(&str, &Check)> = Vec::new();
        for alike in merge(readers.iter().map(|&run| (run, wanted(run))), |check| check) {
            let runs = runs_of(&alike);
            match self.readers.cover(&runs) {
                _ if runs == readers => checks.push((&slot.prefix, alike[0].1)),
                (prefixes, left) if left.is_empty() => {
                    checks.extend(prefixes.into_iter().map(|it| (it, alike[0].1)))
                }
                _ if self.knowledge == Knowledge::WholeTest => {
                    return Err(Refusal::NoOwnPrefix(Some(slot.line)));
                }
                _ => {
                    notes.push(format!(
                        "other RUN lines read line {} too; run them",
                        slot.line
                    ));
                    checks = wanted(0)
                        .iter()
                        .map(|check| (slot.prefix.as_str(), check))
                        .collect();
                    break;
                }
            }
        }
        Ok(file.replace(slot, &checks, &subject.observed.options))
    }

    fn write(&self, file: &CheckFile<'_>, notes: &mut Vec<String>) -> Result<Vec<u8>, Refusal> {
        let is_bare = |run: &usize| {
            let subject = &self.subjects[*run];
            let slots = file.slots(&subject.observed.options);
            let has_filler = |slot: &Slot| *slot.check.pattern == *FILLER;
            slots.iter().all(has_filler)
                && (!slots.is_empty() || subject.failure(&self.name, file.text).is_some())
        };
        let runs: Vec<usize> = (0..self.subjects.len()).filter(is_bare).collect();
        let (splices, unchecked) = write::write(self, file, &runs)?;
        if unchecked > 0 {
            notes.push(format!("{unchecked} lines of output are not checked, as the RUN lines differ there and have no prefixes of their own"));
        }
        Ok(spliced(file.text, splices))
    }

    /// Gives each prefix that FileCheck would refuse as unused a directive that always holds.
    fn fill(&self, file: &CheckFile<'_>, notes: &mut Vec<String>) -> Vec<u8> {
        let mut unused = Vec::new();
        for options in self
            .subjects
            .iter()
            .map(|subject| &subject.observed.options)
        {
            let slots = file.slots(options);
            if !options.allow_unused_prefixes
                && slots.iter().any(|slot| *slot.check.pattern != *FILLER)
            {
                unused.extend(
                    options
                        .prefixes()
                        .check
                        .into_iter()
                        .filter(|prefix| slots.iter().all(|slot| slot.prefix != *prefix)),
                );
            }
        }
        unused.sort();
        unused.dedup();
        notes.extend(
            unused
                .iter()
                .map(|prefix| format!("the prefix `{prefix}` has no line of its own")),
        );
        let fillers: Vec<_> = unused
            .iter()
            .map(|prefix| [prefix.as_bytes(), b"-NOT: ", FILLER].concat())
            .collect();
        let splice = (!fillers.is_empty()).then(|| file.insert(file.text.len(), b"", &fillers));
        spliced(file.text, Vec::from_iter(splice))
    }
}
