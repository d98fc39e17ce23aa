//! Steers the fuzzer towards untested sites, by the words that a site shares with the seeds.
//!
//! A site in `verifyAlignedClause`, which `SimdOp::verify` calls, is aimed at by mutating a
//! statement that has `omp.simd`, with pieces from one that has `aligned`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use fastrand::Rng;
use regex::bytes::Regex;

use super::coverage::Coverage;
use super::sites::Site;
use super::template::subwords;

/// How many of a site's words are drawn, to use the rarest.
const DRAWS: usize = 3;
/// How many sites on each side, in the same function, lend the words of their tests.
const NEIGHBOURS: usize = 4;
/// Words that lead the name of an accessor or a helper, and say nothing of the input.
const VERBS: [&str; 6] = ["get", "has", "is", "verify", "check", "parse"];

static DOTTED_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)[%@^]?[A-Za-z_][\w.]*").expect("the built-in pattern is valid")
});

/// A byte of one of the fuzzer's parents.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub parent: usize,
    pub offset: usize,
}

/// Where to edit and where to borrow from, if any seed suggests it, and words to try.
#[derive(Default)]
pub(super) struct Shot<'a> {
    pub parent: Option<Place>,
    pub donor: Option<Place>,
    pub hints: &'a [String],
}

struct Target {
    site: usize,
    /// The keys of the ops that may reach it, and of other words that go with it.
    ops: Vec<String>,
    words: Vec<String>,
    hints: Vec<String>,
}

#[derive(Default)]
pub(super) struct Aim {
    targets: Vec<Target>,
    /// Where each of the targets' keys occurs.
    places: HashMap<String, Vec<Place>>,
}

/// Each word of `text` without its case and underscores, and after a `.` each op without its
/// dialect: `omp.loop_nest` gives `omp`, `loopnest` and `.loopnest`.
fn keys(text: &[u8]) -> impl Iterator<Item = (usize, String)> {
    let words = DOTTED_WORD
        .find_iter(text)
        .filter(|it| !b"%@^".contains(&it.as_bytes()[0]));
    words.flat_map(|word| {
        let plain = String::from_utf8_lossy(word.as_bytes())
            .to_lowercase()
            .replace('_', "");
        let op = plain
            .split_once('.')
            .map(|(_, op)| format!(".{}", op.replace('.', "")));
        let keys: Vec<String> = plain.split('.').map(str::to_owned).chain(op).collect();
        keys.into_iter().map(move |key| (word.start(), key))
    })
}

impl Target {
    /// `tested_lines` are those on which tests raise the errors next to this one.
    fn new<'a>(index: usize, site: &Site, tested_lines: impl Iterator<Item = &'a str>) -> Self {
        let mut ops = BTreeSet::new();
        for op in site.op.iter().chain(&site.callers) {
            // A class may be `ContractionOp` where the op is `contract`.
            let name = op.to_lowercase();
            let stems = [Some(name.as_str()), name.strip_suffix("ion")];
            ops.extend(stems.into_iter().flatten().map(|it| format!(".{it}")));
        }
        let (tested_ops, mut words): (BTreeSet<_>, BTreeSet<_>) = tested_lines
            .flat_map(|line| keys(line.as_bytes()).map(|(_, key)| key))
            .partition(|key| key.starts_with('.'));
        ops.extend(tested_ops);
        let mut hints = BTreeSet::new();
        let own_name = site.function.rsplit(':').next();
        for name in site.nearby.iter().map(String::as_str).chain(own_name) {
            let mut parts: Vec<String> = subwords(name).collect();
            let is_accessor = parts.len() > 1 && VERBS.contains(&parts[0].as_str());
            parts.drain(..usize::from(is_accessor));
            parts.pop_if(|last| last == "attr");
            words.extend(
                (1..=3)
                    .flat_map(|length| parts.windows(length))
                    .map(<[String]>::concat),
            );
            hints.extend(is_accessor.then(|| parts.join("_")));
        }
        hints.extend(site.nearby_literals.iter().cloned());
        for literal in site.literals() {
            words.extend(keys(literal.as_bytes()).map(|(_, key)| key));
            let quoted = literal.split(['\'', '`', '"']).skip(1).step_by(2);
            let names = literal.split(' ').filter(|word| word.contains('_'));
            hints.extend(
                quoted
                    .chain(names)
                    .map(|it| it.trim_matches(['\'', '`', '"']).to_owned()),
            );
        }
        words.retain(|word| word.len() > 2);
        hints.retain(|hint| !hint.is_empty() && !hint.contains(' '));
        Self {
            site: index,
            ops: ops.into_iter().collect(),
            words: words.into_iter().collect(),
            hints: hints.into_iter().collect(),
        }
    }
}

impl Aim {
    pub(super) fn new(coverage: &Coverage<'_>) -> Self {
        let sites = &coverage.sites.all;
        let target = |index: usize| {
            let site = &sites[index];
            let near = index.saturating_sub(NEIGHBOURS)..sites.len().min(index + NEIGHBOURS + 1);
            let near = near
                .filter(|&it| sites[it].function == site.function && sites[it].file == site.file);
            Target::new(index, site, near.flat_map(|it| coverage.tested_lines(it)))
        };
        let untested = (0..sites.len()).filter(|&index| coverage.is_untested(index));
        let targets: Vec<Target> = untested.map(target).collect();
        let keys = targets.iter().flat_map(|it| it.ops.iter().chain(&it.words));
        let places = keys.map(|key| (key.clone(), Vec::new())).collect();
        Self { targets, places }
    }

    pub(super) fn add_parent(&mut self, parent: usize, text: &[u8]) {
        if self.targets.is_empty() {
            return;
        }
        for (offset, key) in keys(text) {
            if let Some(places) = self.places.get_mut(&key) {
                places.push(Place { parent, offset });
            }
        }
    }

    pub(super) fn leave_out(&mut self, reached: &HashSet<usize>) {
        self.targets
            .retain(|target| !reached.contains(&target.site));
    }

    pub(super) fn shot(&self, rng: &mut Rng) -> Shot<'_> {
        let Some(target) = rng.choice(&self.targets) else {
            return Shot::default();
        };
        let at_op = self.place(rng, &target.ops, 1);
        let at_word = self.place(rng, &target.words, DRAWS);
        // A statement that has both is the likeliest to come near.
        let parent = match rng.u8(..5) {
            0 => at_word.or(at_op),
            1 | 2 => self.place_with_both(rng, target).or(at_op).or(at_word),
            _ => at_op.or(at_word),
        };
        let donor = match rng.u8(..4) {
            0 => None,
            1 => self.place(rng, &target.ops, 1),
            _ => self.place(rng, &target.words, DRAWS),
        };
        Shot {
            parent,
            donor,
            hints: &target.hints,
        }
    }

    /// The places of the rarest of a few `keys` that occur.
    fn places_of(&self, rng: &mut Rng, keys: &[String], draws: usize) -> Option<&[Place]> {
        let lists = keys.iter().map(|key| &self.places[key][..]);
        let lists: Vec<&[Place]> = lists.filter(|places| !places.is_empty()).collect();
        (0..draws)
            .filter_map(|_| rng.choice(&lists).copied())
            .min_by_key(|it| it.len())
    }

    fn place(&self, rng: &mut Rng, keys: &[String], draws: usize) -> Option<Place> {
        let places = self.places_of(rng, keys, draws)?;
        rng.choice(places).copied()
    }

    /// The last of the target's ops before one of its words.
    fn place_with_both(&self, rng: &mut Rng, target: &Target) -> Option<Place> {
        let ops = self.places_of(rng, &target.ops, 1)?;
        (0..DRAWS * 2).find_map(|_| {
            let word = self.place(rng, &target.words, DRAWS)?;
            let earlier =
                ops.partition_point(|op| (op.parent, op.offset) <= (word.parent, word.offset));
            ops[..earlier]
                .last()
                .copied()
                .filter(|op| op.parent == word.parent)
        })
    }
}
