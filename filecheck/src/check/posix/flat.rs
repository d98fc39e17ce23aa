//! Matches a pattern that has no branches directly, by greedy backtracking.
//!
//! Given two ways to match such a pattern, taking the later of the two at every boundary between
//! pieces is a third. So the first match that greedy backtracking finds has every boundary as late
//! as it can be, which is what POSIX asks for. Back-references break that argument, and with them
//! every way is tried.

use super::starts::Cursor;
use super::{
    ByteSet, Captures, Haystack, Node, Regex, Search, Slots, TooCostly, UNBOUNDED, UNSET,
    back_reference_budget,
};

/// Fails with `TooCostly` once the work stops being proportional to the text examined.
pub(super) fn find(
    regex: &Regex,
    values: &[Vec<u8>],
    haystack: Haystack<'_>,
    mut starts: Cursor<'_, '_>,
) -> Search {
    let mut matcher = Matcher {
        regex,
        values,
        haystack,
        runs: vec![RunState::default(); regex.nodes.len()],
        slots: Slots::from_elem(UNSET, 2 * regex.groups),
        steps: 0,
        furthest: 0,
    };
    let mut from = 0;
    while let Some(start) = starts.next_from(from) {
        if let Some(found) = matcher.match_at(start)? {
            return Ok(Some(found));
        }
        from = start + 1;
    }
    Ok(None)
}

#[derive(Clone, Default)]
struct RunState {
    /// The ends not yet tried, from the last down.
    untried: std::ops::Range<usize>,
    /// The run has been entered at the start of this range, and reaches to just before its end.
    /// Entering it again anywhere inside can only repeat that work.
    explored: std::ops::Range<usize>,
}

struct Matcher<'a> {
    regex: &'a Regex,
    values: &'a [Vec<u8>],
    haystack: Haystack<'a>,
    runs: Vec<RunState>,
    slots: Slots,
    steps: usize,
    furthest: usize,
}

impl Matcher<'_> {
    fn match_at(&mut self, start: usize) -> Search {
        let mut best: Option<Captures> = None;
        let (mut index, mut at) = (0, start);
        self.slots[0] = start;
        loop {
            self.steps += 1;
            if index < self.regex.nodes.len() {
                if let Some(end) = self.advance(index, at) {
                    (index, at) = (index + 1, end);
                    continue;
                }
            } else if best.as_ref().is_none_or(|best| at > best.0[1]) {
                self.slots[1] = at;
                if !self.regex.has_back_references {
                    return Ok(Some(Captures(std::mem::take(&mut self.slots))));
                }
                best = Some(Captures(self.slots.clone()));
            }
            self.check_budget(at)?;
            match self.retreat(index) {
                Some(resumed) => (index, at) = resumed,
                None => return Ok(best),
            }
        }
    }

    fn check_budget(&mut self, at: usize) -> Result<(), TooCostly> {
        self.furthest = self.furthest.max(at);
        let budget = if self.regex.has_back_references {
            back_reference_budget(self.furthest)
        } else {
            (self.furthest + 64).saturating_mul(4 * self.regex.nodes.len())
        };
        if self.steps > budget {
            Err(TooCostly)
        } else {
            Ok(())
        }
    }

    /// Matches one node at `at`, and returns where it ends.
    fn advance(&mut self, index: usize, at: usize) -> Option<usize> {
        let rest = &self.haystack.folded[at..];
        let text: &[u8] = match &self.regex.nodes[index] {
            Node::Text(text) => text,
            Node::Value(value) => &self.values[*value],
            Node::Run { set, min, max } => {
                self.enter_run(index, at, set, *min, *max);
                return self.next_end(index);
            }
            Node::Anchor(anchor) => return anchor.holds(self.haystack.folded, at).then_some(at),
            Node::Save(slot) => {
                self.slots[*slot] = at;
                self.forget_runs_that_depend_on(index, slot / 2);
                return Some(at);
            }
            Node::BackReference(group) => return self.haystack.repeat_of(&self.slots, *group, at),
            Node::Choice(_) | Node::OneOrMore(_) => return None,
        };
        // Long texts are charged for, so that comparing them again and again hands over.
        self.steps += text.len() / 64;
        (rest.first() == text.first() || text.is_empty())
            .then(|| rest.starts_with(text).then_some(at + text.len()))
            .flatten()
    }

    fn enter_run(&mut self, index: usize, at: usize, set: &ByteSet, min: u16, max: u16) {
        let (min, is_unbounded) = (usize::from(min), max == UNBOUNDED);
        let text = self.haystack.folded;
        let run = &mut self.runs[index];
        let known = run.explored.clone();
        if known.contains(&at) {
            run.untried = 0..0;
            return;
        }
        let limit = if at < known.start {
            known.start
        } else if is_unbounded {
            text.len()
        } else {
            text.len().min(at + usize::from(max))
        };
        let end = at + set.run_length(&text[at..limit]);
        let joins_known = at < known.start && end == known.start;
        run.untried = at + min..if joins_known {
            known.end.min(end + min)
        } else {
            end + 1
        };
        if is_unbounded {
            run.explored = at..if joins_known { known.end } else { end + 1 };
        }
        self.steps += end - at;
        self.furthest = self.furthest.max(end);
    }

    /// Takes the longest untried end of a run at which the text that follows could start.
    fn next_end(&mut self, index: usize) -> Option<usize> {
        let follower = self.regex.nodes[index + 1..]
            .iter()
            .find(|node| !matches!(node, Node::Save(_)));
        let untried = &mut self.runs[index].untried;
        match follower {
            Some(Node::Text(text)) => {
                untried.rfind(|&end| self.haystack.folded.get(end) == text.first())
            }
            _ => untried.next_back(),
        }
    }

    /// Goes back to the nearest run that can still be shortened.
    fn retreat(&mut self, failed: usize) -> Option<(usize, usize)> {
        (0..failed).rev().find_map(|index| {
            let is_run = !self.runs[index].untried.is_empty();
            Some((index + 1, is_run.then(|| self.next_end(index))??))
        })
    }

    /// What a run leads to depends on any group that is repeated after it.
    fn forget_runs_that_depend_on(&mut self, index: usize, group: usize) {
        if !self.regex.has_back_references {
            return;
        }
        let later = &self.regex.nodes[index..];
        let repeats_group =
            |node: &Node| matches!(node, Node::BackReference(repeated) if *repeated == group);
        let dependent = later.iter().rposition(repeats_group).unwrap_or(0);
        self.steps += later.len() / 16;
        for run in &mut self.runs[index..index + dependent] {
            run.explored = 0..0;
        }
    }
}
