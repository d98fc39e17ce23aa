//! Gathers findings into buckets, each with its count and its smallest input.

use std::collections::{BTreeMap, HashMap};

use super::finding::{Finding, Kind};
use super::template::{HOLE, words};
use super::tokens::{Class, splice, tokens};
use super::tool::{Input, Outcome, Runner};

/// How many words of a new signature are tested for being names.
const MAX_PROBES: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Bucket {
    pub count: u64,
    /// The smallest input so far, of those with the fewest other findings.
    pub example: Input,
    pub example_findings: usize,
    /// The example's own signature, which may still hold a name that the bucket's leaves out.
    pub example_signature: String,
    /// The file that the example was read from, if it was.
    pub origin: Option<String>,
}

#[derive(Default)]
pub(super) struct Buckets {
    pub inputs: u64,
    pub accepted: u64,
    pub by_finding: BTreeMap<Finding, Bucket>,
    /// Each signature seen, and that of its bucket.
    general: HashMap<Finding, Finding>,
}

impl Buckets {
    /// Counts one input, and says whether it opened a bucket. Nothing is counted after an error.
    pub fn add(
        &mut self,
        input: &Input,
        origin: Option<&str>,
        findings: &[Finding],
        runner: &mut Runner<'_>,
    ) -> Outcome<bool> {
        for finding in findings {
            if !self.general.contains_key(finding) {
                self.general
                    .insert(finding.clone(), without_names(finding, input, runner)?);
            }
        }
        self.inputs += 1;
        self.accepted += u64::from(findings.is_empty());
        let buckets_before = self.by_finding.len();
        for (index, finding) in findings.iter().enumerate() {
            let general = &self.general[finding];
            if findings[..index]
                .iter()
                .any(|earlier| self.general[earlier] == *general)
            {
                continue;
            }
            let bucket = |count| Bucket {
                count,
                example: input.clone(),
                example_findings: findings.len(),
                example_signature: finding.signature.clone(),
                origin: origin.map(str::to_owned),
            };
            match self.by_finding.get_mut(general) {
                Some(known)
                    if (findings.len(), input.text.len())
                        < (known.example_findings, known.example.text.len()) =>
                {
                    *known = bucket(known.count + 1)
                }
                Some(known) => known.count += 1,
                None => drop(self.by_finding.insert(general.clone(), bucket(1))),
            }
        }
        Ok(self.by_finding.len() > buckets_before)
    }

    pub fn problems(&self) -> usize {
        self.by_finding
            .keys()
            .filter(|finding| finding.kind.is_problem())
            .count()
    }
}

/// Blanks the unquoted names in a signature.
///
/// A word is a name if renaming it in the input renames it in the message and changes nothing else.
pub(super) fn without_names(
    finding: &Finding,
    input: &Input,
    runner: &mut Runner<'_>,
) -> Outcome<Finding> {
    let (mut finding, mut input) = (finding.clone(), input.clone());
    let mut suspects: Vec<String> = words(&finding.signature)
        .filter(|word| *word != HOLE.to_string())
        .map(str::to_owned)
        .collect();
    // Names tend to come last.
    suspects.reverse();
    suspects.retain(|word| finding.kind != Kind::Timeout && renamed(&input, word).is_some());
    for word in suspects.iter().take(MAX_PROBES) {
        let Some(probe) = renamed(&input, word) else {
            continue;
        };
        let is_other = |other: &&str| other != word && *other != HOLE.to_string();
        let is_renamed = |new: &Finding| {
            new.kind == finding.kind
                && words(&new.signature)
                    .filter(is_other)
                    .eq(words(&finding.signature).filter(is_other))
                && new.signature.matches(word.as_str()).count()
                    < finding.signature.matches(word.as_str()).count()
        };
        if let Some(new) = runner.findings(&probe)?.into_iter().find(is_renamed) {
            (finding, input) = (new, probe);
        }
    }
    Ok(finding)
}

/// The input with a digit after each use of `word`, which makes a template blank it.
fn renamed(input: &Input, word: &str) -> Option<Input> {
    let mut ends = tokens(&input.text).into_iter().filter_map(|token| {
        let text = &input.text[token.range.clone()];
        let name = if token.class == Class::Name {
            &text[1..]
        } else {
            text
        };
        (name == word.as_bytes()).then_some(token.range.end)
    });
    let first = ends.next()?;
    let mut text = splice(&input.text[..first], first..first, b"7");
    let mut copied = first;
    for end in ends {
        text.extend(&input.text[std::mem::replace(&mut copied, end)..end]);
        text.push(b'7');
    }
    text.extend(&input.text[copied..]);
    Some(input.with_text(text))
}
