//! Gathers findings into buckets, each with its count and its smallest input.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::finding::{Finding, Kind, has_suspects};
use super::reduce::culprit;
use super::template::{HOLE, words};
use super::tokens::{Class, tokens};
use super::tool::{Input, Outcome, Runner};

/// How many words of a new signature are tested for being names.
const MAX_PROBES: usize = 4;
const COMMON_WORD_USES: usize = 4;
/// How often a new crash is run again, to learn whether its frames vary.
const CRASH_REPEATS: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Bucket {
    pub count: u64,
    /// How many inputs came before its first.
    #[serde(default)]
    pub opened: u64,
    /// The smallest input so far, of those with the fewest other findings.
    pub example: Input,
    pub example_findings: usize,
    /// The example's own signature, which may still hold a name that the bucket's leaves out.
    pub example_signature: String,
    /// The file that the example was read from, if it was.
    pub origin: Option<String>,
    #[serde(default)]
    pub review: Option<Review>,
}

/// What reducing a bucket's example gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Review {
    pub reduced: Input,
    pub test: Option<Input>,
    /// Whether a second run of the example gave the same signature.
    pub reproducible: bool,
    /// False if the reduction was cut short.
    pub is_finished: bool,
    pub message: String,
    pub output: String,
    /// Whether this command made it. The tool may have changed since an earlier one did.
    #[serde(skip)]
    pub is_current: bool,
}

#[derive(Default)]
pub(super) struct Buckets {
    pub inputs: u64,
    pub accepted: u64,
    /// How many seem to have got past the parser.
    pub parsed: u64,
    pub by_finding: BTreeMap<Finding, Bucket>,
    /// Each signature seen, and that of its bucket.
    pub general: BTreeMap<Finding, Finding>,
    /// The findings of the inputs that `prefetch` ran last.
    pub prefetched: HashMap<Input, Vec<Finding>>,
}

impl Buckets {
    /// Runs as one batch what `add` would start a process for: each input of `batch` that has a
    /// new diagnostic, now among other neighbours, and its renamings.
    pub(super) fn prefetch<'a>(
        &mut self,
        batch: impl Iterator<Item = (&'a Input, &'a Vec<Finding>)>,
        runner: &mut Runner<'_>,
    ) -> Outcome<()> {
        if runner.tool.batch_size().is_none() {
            return Ok(());
        }
        let mut seen = HashSet::new();
        let mut inputs = Vec::new();
        for (input, findings) in batch {
            for finding in findings.iter().filter(|it| it.kind == Kind::Diagnostic) {
                if self.general.contains_key(finding) || !seen.insert(finding) {
                    continue;
                }
                inputs.push(input.clone());
                if !runner.tool.sites.have_signature(&finding.signature) {
                    let names = self.possible_names(finding, input);
                    inputs.extend(names.iter().flat_map(|name| renamings(input, name)));
                }
            }
        }
        inputs.reverse();
        let findings = screened(&inputs, runner)?;
        self.prefetched = inputs.into_iter().zip(findings).collect();
        Ok(())
    }

    /// Counts one input, and says whether it opened a bucket. Nothing is counted after an error.
    pub(super) fn add(
        &mut self,
        input: &Input,
        origin: Option<&str>,
        findings: &[Finding],
        runner: &mut Runner<'_>,
    ) -> Outcome<bool> {
        // What a batch says of an input is believed only where it is nothing new, or where a second
        // batch gave the same diagnostics. The review of its bucket still runs it alone.
        let is_batched = runner.tool.batch_size().is_some()
            && findings.iter().any(|finding| finding.kind > Kind::Timeout);
        let is_known = findings.iter().all(|it| self.general.contains_key(it));
        let confirmed = (is_batched && !is_known).then(|| match self.prefetched.get(input) {
            Some(again) if again == findings => Ok(again.clone()),
            _ => runner.findings(input),
        });
        let confirmed = confirmed.transpose()?;
        let findings = confirmed.as_deref().unwrap_or(findings);
        let rank = findings.len();
        let blamed = self.blamed(input, findings, runner)?;
        let findings = blamed.as_ref().map_or(findings, std::slice::from_ref);
        for finding in findings {
            if !self.general.contains_key(finding) {
                let mut known = self.by_finding.keys();
                let general = match known.find(|known| has_odd_name(finding, known, input)) {
                    Some(known) => known.clone(),
                    None => generalize(finding, input, self, runner)?,
                };
                self.general.insert(finding.clone(), general);
            }
        }
        let buckets_before = self.by_finding.len();
        for (index, finding) in findings.iter().enumerate() {
            let general = &self.general[finding];
            if findings[..index]
                .iter()
                .any(|it| self.general[it] == *general)
            {
                continue;
            }
            let bucket = |count, opened| Bucket {
                count,
                opened,
                example: input.clone(),
                example_findings: rank,
                example_signature: finding.signature.clone(),
                origin: origin.map(str::to_owned),
                review: None,
            };
            let is_better = |known: &Bucket| {
                (!is_batched || confirmed.is_some())
                    && known.review.is_none()
                    && (rank, input.text.len()) < (known.example_findings, known.example.text.len())
            };
            match self.by_finding.get_mut(general) {
                Some(known) if is_better(known) => *known = bucket(known.count + 1, known.opened),
                Some(known) => known.count += 1,
                None => drop(
                    self.by_finding
                        .insert(general.clone(), bucket(1, self.inputs)),
                ),
            }
        }
        self.inputs += 1;
        self.accepted += u64::from(findings.is_empty());
        self.parsed += u64::from(
            !findings
                .iter()
                .any(|it| it.is_syntax_error(&runner.tool.sites)),
        );
        Ok(self.by_finding.len() > buckets_before)
    }

    /// One of several errors after which the tool succeeded: a known one, if there is any.
    fn blamed(
        &self,
        input: &Input,
        findings: &[Finding],
        runner: &mut Runner<'_>,
    ) -> Outcome<Option<Finding>> {
        if !has_suspects(findings) {
            return Ok(None);
        }
        match findings
            .iter()
            .find(|&each| self.general.contains_key(each))
        {
            Some(known) => Ok(Some(known.clone())),
            None => culprit(input, findings, runner).map(Some),
        }
    }

    /// Whether `word` has stayed in so many signatures that it must be one of the tool's own.
    fn is_common(&self, word: &str) -> bool {
        let signatures = self.by_finding.keys().map(|finding| &finding.signature);
        let mut having =
            signatures.filter(|it| it.contains(word) && words(it).any(|own| own == word));
        having.nth(COMMON_WORD_USES - 1).is_some()
    }

    /// The words of a signature that are worth testing for being names, the likeliest first.
    fn possible_names(&self, finding: &Finding, input: &Input) -> Vec<String> {
        let own = words(&finding.signature).filter(|word| !is_hole(word));
        let mut names: Vec<String> = own.map(str::to_owned).collect();
        names.retain(|word| !self.is_common(word) && !renamings(input, word).is_empty());
        // Names tend to come last.
        names.reverse();
        names.truncate(MAX_PROBES);
        names
    }

    pub(super) fn problems(&self) -> usize {
        self.by_finding
            .keys()
            .filter(|finding| finding.kind.is_problem())
            .count()
    }
}

/// Whether `finding` is `known` with a piece of the input, such as `a(b`, where that has a name.
fn has_odd_name(finding: &Finding, known: &Finding, input: &Input) -> bool {
    let is_in_input = |piece: &str| {
        piece.is_empty() || memchr::memmem::find(&input.text, piece.as_bytes()).is_some()
    };
    let is_odd = |name: &str| {
        // A plain word, or a quoted mark, may be part of the wording.
        let is_quoted = name.len() > 2
            && name.starts_with(['\'', '`', '‘', '"'])
            && name.ends_with(['\'', '`', '’', '"']);
        !(is_quoted || name.contains(' ') || name.bytes().all(|byte| byte.is_ascii_alphabetic()))
            && name
                .split([HOLE, '?', char::REPLACEMENT_CHARACTER])
                .all(is_in_input)
    };
    let name_at = |(at, _): (usize, &str)| {
        let (before, after) = (&known.signature[..at], &known.signature[at + 1..]);
        finding.signature.strip_prefix(before)?.strip_suffix(after)
    };
    finding.kind == known.kind
        && known
            .signature
            .match_indices(HOLE)
            .filter_map(name_at)
            .any(is_odd)
}

/// The signature of the bucket for `finding`: without what varies from run to run or by name.
pub(super) fn generalize(
    finding: &Finding,
    input: &Input,
    known: &Buckets,
    runner: &mut Runner<'_>,
) -> Outcome<Finding> {
    let mut steady = finding.clone();
    match finding.kind {
        Kind::Timeout => return Ok(steady),
        Kind::Diagnostic if runner.tool.sites.have_signature(&finding.signature) => {
            return Ok(steady);
        }
        Kind::Crash => {
            for _ in 0..CRASH_REPEATS {
                let again = runner.findings(input)?;
                if let [again] = &again[..]
                    && again.kind == Kind::Crash
                    && !steady.covers(again)
                {
                    steady = steady.loosened(again);
                }
            }
        }
        _ => {}
    }
    if steady == *finding {
        without_names(steady, input.clone(), known, runner)
    } else {
        Ok(steady)
    }
}

fn is_hole(word: &str) -> bool {
    word.chars().eq([HOLE])
}

/// The likely findings of each of `inputs`.
fn screened(inputs: &[Input], runner: &mut Runner<'_>) -> Outcome<Vec<Vec<Finding>>> {
    let observations = runner.screen(inputs, false)?.into_iter().zip(inputs);
    let findings = observations.map(|(seen, input)| runner.tool.findings(&seen, &input.text));
    Ok(findings.collect())
}

/// Blanks the unquoted names in a signature.
///
/// A word is a name if renaming it in the input renames it in the message and changes nothing else.
fn without_names(
    mut finding: Finding,
    mut input: Input,
    known: &Buckets,
    runner: &mut Runner<'_>,
) -> Outcome<Finding> {
    let mut suspects = known.possible_names(&finding, &input);
    let at_once = runner.tool.inputs_at_once();
    'next_name: loop {
        let of_word = |(index, word): (usize, &String)| {
            renamings(&input, word)
                .into_iter()
                .map(move |it| (index, it))
        };
        let (indices, probes): (Vec<_>, Vec<_>) =
            suspects.iter().enumerate().flat_map(of_word).unzip();
        for (indices, probes) in indices.chunks(at_once).zip(probes.chunks(at_once)) {
            let prefetched = probes.iter().map(|it| known.prefetched.get(it).cloned());
            let prefetched: Option<Vec<_>> = prefetched.collect();
            let findings = prefetched.map_or_else(|| screened(probes, runner), Ok)?;
            for ((&index, probe), found) in indices.iter().zip(probes).zip(findings) {
                let word = suspects[index].as_str();
                let others = |it| words(it).filter(|other| *other != word && !is_hole(other));
                let renamed = found.iter().find(|new| {
                    new.kind == finding.kind
                        && others(&new.signature).eq(others(&finding.signature))
                        && new.signature.matches(word).count()
                            < finding.signature.matches(word).count()
                });
                if let Some(renamed) = renamed {
                    finding = renamed.clone();
                    input = probe.clone();
                    suspects.drain(..=index);
                    continue 'next_name;
                }
            }
        }
        return Ok(finding);
    }
}

/// The input with a digit after each use of `word`, which makes a template blank it. A keyword may be
/// misused as a name, so the next have one after only the first repeated use, or only the last use.
fn renamings(input: &Input, word: &str) -> Vec<Input> {
    let ends = tokens(&input.text).into_iter().filter_map(|token| {
        let text = &input.text[token.range.clone()];
        let name = if token.class == Class::Name {
            &text[1..]
        } else {
            text
        };
        (name == word.as_bytes()).then_some(token.range.end)
    });
    let ends: Vec<usize> = ends.collect();
    let repeated = ends
        .windows(2)
        .find(|pair| pair[1] - pair[0] <= word.len() + 2)
        .map(|pair| &pair[1..]);
    let mut choices = vec![&ends[..]];
    choices.extend(repeated);
    choices.extend(ends.rchunks(1).next());
    choices.dedup();
    choices.retain(|chosen| !chosen.is_empty());
    let with_digits = |chosen: &[usize]| {
        let starts = [0].iter().chain(chosen);
        let ends = chosen.iter().copied().chain([input.text.len()]);
        let pieces: Vec<_> = starts
            .zip(ends)
            .map(|(&start, end)| &input.text[start..end])
            .collect();
        input.with_text(pieces.join(&b'7'))
    };
    choices.into_iter().map(with_digits).collect()
}
