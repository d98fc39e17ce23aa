//! Decides under which prefixes a directive is written, so that just the right runs read it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::Hash;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Runs, by their numbers.
pub(super) type Runs = BTreeSet<usize>;

/// Each prefix with the runs that enable it, in the order of the RUN lines.
pub(super) struct Readers(Vec<(String, Runs)>);

impl Readers {
    /// Takes the prefixes of each run.
    pub(super) fn new(runs: impl Iterator<Item = Vec<String>>) -> Self {
        let mut readers: Vec<(String, Runs)> = Vec::new();
        for (run, prefixes) in runs.enumerate() {
            for prefix in prefixes {
                match readers.iter_mut().find(|(known, _)| *known == prefix) {
                    Some((_, runs)) => drop(runs.insert(run)),
                    None => readers.push((prefix, Runs::from([run]))),
                }
            }
        }
        Self(readers)
    }

    pub(super) fn of(&self, prefix: &str) -> Runs {
        let found = self.0.iter().find(|(known, _)| known == prefix);
        found.map(|(_, runs)| runs.clone()).unwrap_or_default()
    }

    /// Prefixes of which each of `runs` enables one and no other run any, the widest first.
    /// Also gives the runs that are left without one.
    pub(super) fn cover(&self, runs: &Runs) -> (Vec<&str>, Runs) {
        let mut widest: Vec<_> = self.0.iter().collect();
        widest.sort_by_key(|(_, readers)| Reverse(readers.len()));
        let mut left = runs.clone();
        let mut chosen = Vec::new();
        for (prefix, readers) in widest {
            if readers.is_subset(&left) {
                left = &left - readers;
                chosen.push(prefix.as_str());
            }
        }
        (chosen, left)
    }
}

/// Items that are alike, each with its run.
pub(super) type Alike<'a, T> = Vec<(usize, &'a T)>;

/// Interleaves the items of several runs, in the order of each, and joins those with one key.
pub(super) fn merge<'a, T, K: Eq + Hash>(
    lists: impl Iterator<Item = (usize, &'a [T])>,
    key: impl Fn(&'a T) -> K,
) -> Vec<Alike<'a, T>> {
    let mut merged: Vec<Alike<'a, T>> = Vec::new();
    for (run, items) in lists {
        let old: Vec<K> = merged.iter().map(|alike| key(alike[0].1)).collect();
        let new: Vec<K> = items.iter().map(&key).collect();
        let mut earlier = std::mem::take(&mut merged).into_iter();
        for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let kept = earlier.by_ref().take(change.old_range().len());
            let added = items[change.new_range()]
                .iter()
                .map(|item| vec![(run, item)]);
            if change.tag() == DiffTag::Equal {
                merged.extend(kept.zip(added).map(|(kept, added)| [kept, added].concat()));
            } else {
                merged.extend(kept.chain(added));
            }
        }
    }
    merged
}

pub(super) fn runs_of<T>(alike: &Alike<'_, T>) -> Runs {
    alike.iter().map(|(run, _)| *run).collect()
}
