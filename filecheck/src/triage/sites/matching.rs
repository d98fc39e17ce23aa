//! Tells which site raised a message.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use aho_corasick::AhoCorasick;

use super::Site;
use super::wording::HOLE;
use crate::expect::{Diagnostic, Severity};
use crate::triage::template::subwords;
use crate::triage::tool::Outcome;

/// A site with fewer fixed bytes than this, such as `"expected " << name`, fits many a stranger.
const DISTINCTIVE_LENGTH: usize = 14;
/// So does one of this many words, with its holes.
const VAGUE_WORDS: usize = 3;
/// How a tool's own code goes on after a message.
const CONTINUATIONS: [&str; 5] = [" at ", " in ", " on ", " near ", " but "];

#[derive(Default)]
pub(in crate::triage) struct Sites {
    pub all: Vec<Site>,
    /// Those that were read, with or without sites.
    pub files: Vec<PathBuf>,
    /// The fixed parts of each site's first line, which is all that a diagnostic holds.
    parts: Vec<Vec<String>>,
    /// Finds the longest of them.
    longest_parts: Option<AhoCorasick>,
    by_signature: HashMap<String, Vec<usize>>,
}

impl Sites {
    pub(super) fn new(all: Vec<Site>) -> Outcome<Self> {
        let parts_of = |site: &Site| {
            let mut lines = site.wording.lines().map(str::trim);
            let line = lines.find(|line| line.contains(char::is_alphabetic));
            let parts = line.unwrap_or_default().split(HOLE);
            parts.map(straight_quotes).collect::<Vec<_>>()
        };
        let parts: Vec<_> = all.iter().map(parts_of).collect();
        let longest = parts
            .iter()
            .flat_map(|it| it.iter().max_by_key(|it| it.len()));
        let longest_parts = AhoCorasick::new(longest).map_err(|error| error.to_string())?;
        let mut by_signature = HashMap::<_, Vec<_>>::new();
        for (index, site) in all.iter().enumerate() {
            by_signature
                .entry(site.signature(true))
                .or_default()
                .push(index);
            // A site that has an op is told from its twins whenever it is the one.
            let vague = by_signature.entry(site.signature(false)).or_default();
            vague.extend((site.is_shared() && site.op.is_none()).then_some(index));
        }
        Ok(Self {
            files: Vec::new(),
            by_signature,
            all,
            parts,
            longest_parts: Some(longest_parts),
        })
    }

    /// The indices of the sites that fit `diagnostic` best: several, if nothing tells them apart.
    pub(crate) fn raising(&self, diagnostic: &Diagnostic, input: &[u8]) -> Vec<usize> {
        let Some(longest_parts) = &self.longest_parts else {
            return Vec::new();
        };
        let first_line = diagnostic.message.lines().next().unwrap_or_default();
        let message = straight_quotes(first_line.trim());
        let found = longest_parts.find_overlapping_iter(&message);
        let candidates: BTreeSet<usize> = found.map(|it| it.pattern().as_usize()).collect();
        let ops = op_names(diagnostic, input);
        let rank = |index: usize| {
            let site = &self.all[index];
            let is_possible = diagnostic.severity == Severity::Error || site.has_any_severity;
            let length = fit(&self.parts[index], &message, site.is_fragment)?;
            let kinship = kinship(site, &ops);
            let is_stranger = match kinship {
                Kinship::OtherOp => length < DISTINCTIVE_LENGTH,
                // A dialect's `expected {} operand` also fits the core's `expected SSA operand`.
                Kinship::Unknown
                    if site.is_among_ops && site.text().split(' ').count() <= VAGUE_WORDS =>
                {
                    has_foreign_word(&message, &site.wording, input)
                }
                _ => false,
            };
            // Two ops may word a message alike but for a quotation mark.
            let letters = self.parts[index].iter().flat_map(|it| it.bytes());
            let letters = letters.filter(u8::is_ascii_alphanumeric).count();
            (is_possible && !is_stranger).then_some(((letters, kinship, length), index))
        };
        let ranked: Vec<_> = candidates.into_iter().filter_map(rank).collect();
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        let winners = ranked.into_iter().filter(|(rank, _)| Some(*rank) == best);
        winners.map(|(_, index)| index).collect()
    }

    /// Whether `signature` is that of one of the sites.
    pub(crate) fn have_signature(&self, signature: &str) -> bool {
        let wording = signature.split_once(": ").map(|(_, wording)| wording);
        wording.is_some_and(|wording| self.by_signature.contains_key(wording))
    }

    /// The sites that a diagnostic with this signature may come from.
    pub(crate) fn with_signature(&self, signature: &str) -> &[usize] {
        let wording = signature.split_once(": ").map(|(_, wording)| wording);
        let sites = wording.and_then(|wording| self.by_signature.get(wording));
        sites.map_or(&[], Vec::as_slice)
    }

    /// The signature of a diagnostic that comes from one of the sites.
    pub(crate) fn signature(&self, diagnostic: &Diagnostic, input: &[u8]) -> Option<String> {
        let found = self.raising(diagnostic, input);
        let site = &self.all[*found.first()?];
        let is_exact = found
            .iter()
            .all(|&it| self.all[it].function == site.function);
        Some(format!(
            "{}: {}",
            diagnostic.severity,
            site.signature(is_exact)
        ))
    }
}

/// GNU tools choose their quotation marks by the locale.
fn straight_quotes(text: &str) -> String {
    text.replace(['‘', '’'], "'")
}

/// How many bytes of `message` the fixed `parts` account for, if it could be made of them.
///
/// A tool may put a label before a message, and a place after it, but no more words of a sentence.
fn fit(parts: &[String], message: &str, is_fragment: bool) -> Option<usize> {
    let (first, rest) = parts.split_first()?;
    let length: usize = parts.iter().map(String::len).sum();
    let is_free = is_fragment && length >= DISTINCTIVE_LENGTH;
    let may_start = |before: &str| {
        let before = before.trim_end();
        is_free || before.is_empty() || before.ends_with([':', ']', ')']) || ends_op_label(before)
    };
    let may_end = |after: &str| {
        is_free
            || !after
                .trim_start()
                .starts_with(|it: char| it.is_alphanumeric() || it == '\'')
            || CONTINUATIONS.iter().any(|word| after.starts_with(word))
    };
    let (start, _) = message
        .match_indices(first.as_str())
        .find(|(at, _)| may_start(&message[..*at]))?;
    let mut remaining = &message[start + first.len()..];
    let Some((last, middle)) = rest.split_last() else {
        return may_end(remaining).then_some(length);
    };
    for part in middle {
        remaining = remaining.split_once(part.as_str())?.1;
    }
    // A hole at the end may be empty, or hold only later lines.
    let mut ends = remaining.match_indices(last.as_str());
    ends.any(|(at, _)| may_end(&remaining[at + last.len()..]))
        .then_some(length)
}

/// Whether `message` has a word that is neither the site's nor from the input.
fn has_foreign_word(message: &str, wording: &str, input: &[u8]) -> bool {
    let is_word = |word: &&str| word.bytes().all(|it| it.is_ascii_alphabetic());
    let mut words = message
        .split(' ')
        .filter(is_word)
        .filter(|it| !["custom", "op"].contains(it));
    words.any(|word| {
        !wording.contains(word) && memchr::memmem::find(input, word.as_bytes()).is_none()
    })
}

/// Whether `text` ends in MLIR's `'vector.load' op` or `custom op 'vector.load'`.
fn ends_op_label(text: &str) -> bool {
    text.ends_with("' op") || text.starts_with("custom op '") && text.ends_with('\'')
}

/// The MLIR ops that a diagnostic may be about: the one that it names, or else those on its line.
fn op_names(diagnostic: &Diagnostic, input: &[u8]) -> Vec<String> {
    // A message may also start by quoting an attribute or a clause.
    let named = match diagnostic.message.strip_prefix("custom op '") {
        Some(rest) => rest.split_once('\''),
        None => (diagnostic.message.strip_prefix('\''))
            .and_then(|rest| rest.split_once('\''))
            .filter(|(_, after)| after.starts_with(" op ")),
    };
    let line = diagnostic.own_line().and_then(|line| {
        let mut lines = input.split(|&byte| byte == b'\n');
        lines.nth(line.checked_sub(1)?)
    });
    let line = String::from_utf8_lossy(line.unwrap_or_default());
    let text = named.map_or(&*line, |(name, _)| name);
    let words = text.split(|it: char| !it.is_alphanumeric() && !"._".contains(it));
    let names = words.filter_map(|word| Some(word.split_once('.')?.1));
    names.map(|name| subwords(name).collect()).collect()
}

/// How well a site's op goes with those that a diagnostic is about, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kinship {
    OtherOp,
    SharesWord,
    Unknown,
    CalledByOp,
    /// As `ContractionOp` and `contract`.
    SameStem,
    SameOp,
}

fn kinship(site: &Site, ops: &[String]) -> Kinship {
    let is_caller = |caller: &String| resemblance(caller, ops) >= Kinship::SameStem;
    match &site.op {
        Some(own) => resemblance(own, ops),
        None if site.callers.iter().any(is_caller) => Kinship::CalledByOp,
        None => Kinship::Unknown,
    }
}

fn resemblance(own: &str, ops: &[String]) -> Kinship {
    let name = own.to_lowercase();
    let compare = |op: &String| match name.strip_prefix(op.as_str()) {
        Some("") => Kinship::SameOp,
        Some(ending) if ending.len() <= 3 => Kinship::SameStem,
        _ if subwords(own).any(|word| op.contains(&word)) => Kinship::SharesWord,
        _ => Kinship::OtherOp,
    };
    ops.iter().map(compare).max().unwrap_or(Kinship::Unknown)
}
