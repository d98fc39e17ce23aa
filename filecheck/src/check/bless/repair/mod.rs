//! Finds the cheapest edits after which a run's directives hold.
//!
//! The `labels` cut the work into blocks, and a window slides over each. Where
//! a `trial` of the window fails, `edits` lists what could be done, and a short search takes the
//! edit that leaves the least to do after it, by the `outlook`. NOT directives are never edited, and play no part in
//! that choice: whether they hold is seen afterwards.

mod edits;
mod labels;
mod outlook;
mod rewrite;
mod trial;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::file::{Check, Slot};
use super::{Refusal, Subject};
use crate::check::align::is_word_byte;
use crate::check::directive::Kind;
use edits::CHEAPEST_EDIT;
use outlook::{Lines, Outlook};
use trial::{State, Trace};

/// How many directives the window holds on each side of a failure.
const REACH: usize = 32;
/// How many edits the search looks ahead, and how many paths it follows.
const DEPTH: usize = 3;
const BREADTH: usize = 3;

/// For the offset of each directive that changes, those that take its place.
pub(super) type Repair = BTreeMap<usize, Vec<Check>>;

/// A directive of the file, or one to be put before it.
#[derive(Clone)]
struct Entry<'a> {
    check: Check,
    slot: &'a Slot,
    /// The pattern that this one replaces, which is empty if it is added.
    replaces: Option<Rc<[u8]>>,
    /// Whether it is a label that bounds a block.
    is_anchor: bool,
}

impl<'a> Entry<'a> {
    fn new(slot: &'a Slot) -> Self {
        Self {
            check: slot.check.clone(),
            slot,
            replaces: None,
            is_anchor: false,
        }
    }
}

struct Repairer<'a> {
    subject: &'a Subject<'a>,
    /// Every word of the file, which no new variable may be called.
    words: FxHashSet<&'a [u8]>,
    lines: Lines,
    /// What the directives before the window have left.
    state: State,
    /// Where the block ends in the input.
    end: usize,
}

/// A window after some edits.
struct Path<'a> {
    /// After the first of them, with its cost.
    first: (Rc<Vec<Entry<'a>>>, u32),
    last: Rc<Vec<Entry<'a>>>,
    trace: Trace,
    cost: u32,
}

impl Path<'_> {
    /// How many directives there are from the failure on.
    fn left(&self) -> usize {
        self.last.len() - self.trace.matches.len()
    }
}

/// `slots` are the directives that the run reads in `file`.
pub(super) fn repair(
    subject: &Subject<'_>,
    slots: &[Slot],
    file: &[u8],
) -> Result<Repair, Refusal> {
    let mut repairer = Repairer {
        subject,
        words: file
            .split(|&byte| !is_word_byte(byte) && byte != b'$')
            .collect(),
        lines: Lines::new(subject.input.bytes()),
        state: State::new(&subject.observed.options),
        end: subject.input.bytes().len(),
    };
    let mut repair: Repair = slots.iter().map(|slot| (slot.offset, Vec::new())).collect();
    for entry in repairer.blocks(slots.iter().map(Entry::new).collect())? {
        repair
            .entry(entry.slot.offset)
            .or_default()
            .push(entry.check);
    }
    for slot in slots {
        if repair[&slot.offset] == std::slice::from_ref(&slot.check) {
            repair.remove(&slot.offset);
        }
    }
    Ok(repair)
}

impl<'a> Repairer<'a> {
    /// Gives the directives of a block, repaired, and what that costs.
    fn block(&mut self, mut pending: &[Entry<'a>]) -> (Vec<Entry<'a>>, u32) {
        let mut cost = 0;
        let mut settled = Vec::new();
        let mut window = Vec::new();
        loop {
            let mut trace = self.trial(&window);
            let held = trace.matches.len();
            let is_done = held == window.len() && pending.is_empty();
            let mut count = if is_done {
                held
            } else {
                held.saturating_sub(REACH)
            };
            // A DAG group is tried as a whole.
            while !is_done
                && count > 0
                && window[count - 1].check.kind == Kind::Dag
                && window[count].check.kind == Kind::Dag
            {
                count -= 1;
            }
            self.settle(&window[..count], &mut trace);
            settled.extend(window.drain(..count));
            if is_done {
                return (settled, cost);
            }
            if window.len() - trace.matches.len() < REACH && !pending.is_empty() {
                // The window grows with a group that it must hold, so that it is not tried too often.
                let more = window.len().max(2 * REACH).min(pending.len());
                window.extend_from_slice(pending.split_off(..more).unwrap_or_default());
            } else {
                let (edited, edit_cost) = self.search(window, trace);
                window = Rc::unwrap_or_clone(edited);
                cost += edit_cost;
            }
        }
    }

    /// Gives the window after one edit, which leaves fewer directives from its failure on, and its cost.
    fn search(&self, window: Vec<Entry<'a>>, trace: Trace) -> (Rc<Vec<Entry<'a>>>, u32) {
        let outlook = self
            .lines
            .outlook(&window[trace.matches.len()..], self.state.at..self.end);
        let window = Rc::new(window);
        let mut paths = vec![Path {
            first: (window.clone(), 0),
            last: window,
            trace,
            cost: 0,
        }];
        for _ in 0..DEPTH {
            let (mut next, open): (Vec<_>, Vec<_>) =
                paths.into_iter().partition(|path| path.left() == 0);
            let bound = next.iter().map(|path| path.cost).min().unwrap_or(u32::MAX);
            for path in open.iter().filter(|path| path.cost + CHEAPEST_EDIT < bound) {
                self.extend(path, &mut next);
            }
            next.sort_by_cached_key(|path| self.estimate(path, &outlook));
            next.truncate(BREADTH);
            paths = next;
        }
        paths.swap_remove(0).first
    }

    fn estimate(&self, path: &Path<'a>, outlook: &Outlook<'_>) -> u32 {
        let held = path.trace.matches.len();
        if path.left() == 0 {
            return path.cost;
        }
        let from = self.site(&path.last, &path.trace, held).from;
        // The rest of a DAG group starts at `from`, but what follows it starts after all its matches.
        let reach = path.trace.matches.last().map_or(from, |last| last.next);
        let beyond = path.left()
            - path.last[held..]
                .iter()
                .take_while(|it| it.check.kind == Kind::Dag)
                .count();
        let passed_over = outlook
            .cost(beyond, reach)
            .saturating_sub(outlook.cost(beyond, from));
        path.cost + CHEAPEST_EDIT + outlook.cost(path.left(), from) + passed_over
    }

    /// Adds the paths that one more edit leads to. There is always one, which deletes.
    fn extend(&self, path: &Path<'a>, paths: &mut Vec<Path<'a>>) {
        let mut bound = u32::MAX;
        let mut follow = |mut edits: Vec<edits::Edit<'a>>| {
            edits.sort_by_key(|edit| edit.cost);
            for edit in edits {
                if edit.cost >= bound {
                    break;
                }
                let mut last = path.last.to_vec();
                last.splice(edit.range, edit.entries);
                let last = Rc::new(last);
                let longer = Path {
                    first: if path.cost == 0 {
                        (last.clone(), edit.cost)
                    } else {
                        path.first.clone()
                    },
                    trace: self.trial(&last),
                    last,
                    cost: path.cost + edit.cost,
                };
                if longer.left() == 0 {
                    bound = edit.cost;
                }
                if longer.left() < path.left() {
                    paths.push(longer);
                }
            }
            bound
        };
        if follow(self.edits_of_failure(&path.last, &path.trace)) > edits::CHEAPEST_OTHER_EDIT {
            follow(self.edits_of_others(&path.last, &path.trace));
        }
    }
}
