//! Matches a pattern that has both branches and back-references, by trying every path.

use super::program::{Direction, Program, State};
use super::starts::Cursor;
use super::{Captures, Haystack, Regex, Search, TooCostly, UNSET, back_reference_budget};

/// The most untried paths kept at once, which bounds memory on a very long line.
const MAX_DEPTH: usize = 1 << 22;

pub(super) fn find(
    regex: &Regex,
    values: &[Vec<u8>],
    haystack: Haystack<'_>,
    mut starts: Cursor<'_, '_>,
) -> Search {
    let program = Program::compile(&regex.nodes, values, Direction::Forward);
    let captures = 2 * regex.groups;
    let mut matcher = Matcher {
        states: &program.states,
        haystack,
        captures,
        slots: vec![UNSET; captures + program.states.len()],
        trail: Vec::new(),
        steps: 0,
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

enum Trail {
    Resume { state: usize, at: usize },
    Restore { slot: usize, value: usize },
}

struct Matcher<'a> {
    states: &'a [State],
    haystack: Haystack<'a>,
    captures: usize,
    /// The capture slots, then for each loop's `Enter` state where its current pass began.
    slots: Vec<usize>,
    trail: Vec<Trail>,
    steps: usize,
}

impl Matcher<'_> {
    /// Of the longest matches at `start`, finds the one that greedy choices reach first.
    fn match_at(&mut self, start: usize) -> Search {
        let mut best: Option<Captures> = None;
        self.trail.push(Trail::Resume {
            state: 0,
            at: start,
        });
        while let Some(entry) = self.trail.pop() {
            match entry {
                Trail::Restore { slot, value } => self.slots[slot] = value,
                Trail::Resume { state, at } => {
                    if let Some(end) = self.follow(state, at)?
                        && best.as_ref().is_none_or(|best| end > best.0[1])
                    {
                        (self.slots[0], self.slots[1]) = (start, end);
                        best = Some(Captures(self.slots[..self.captures].into()));
                        if end == self.haystack.folded.len() {
                            break;
                        }
                    }
                }
            }
        }
        Ok(best)
    }

    /// Follows one path, leaving the others on the trail, and returns where it accepts.
    fn follow(&mut self, mut state: usize, mut at: usize) -> Result<Option<usize>, TooCostly> {
        let text = self.haystack.folded;
        while let Some(current) = self.states.get(state) {
            self.steps += 1;
            if self.steps > back_reference_budget(at) || self.trail.len() > MAX_DEPTH {
                return Err(TooCostly);
            }
            state += 1;
            match *current {
                State::Byte(set) if text.get(at).is_some_and(|&byte| set.contains(byte)) => at += 1,
                State::Anchor(anchor) if anchor.holds(text, at) => {}
                State::Byte(_) | State::Anchor(_) => return Ok(None),
                State::Save(slot) => self.save(slot, at),
                State::BackReference(group) => {
                    match self.haystack.repeat_of(&self.slots, group, at) {
                        Some(end) => at = end,
                        None => return Ok(None),
                    }
                }
                State::Fork(other) => self.trail.push(Trail::Resume { state: other, at }),
                State::Jump(target) => state = target,
                State::Enter => self.save(self.captures + state - 1, at),
                // A pass that read nothing is the last.
                State::Again(enter) if self.slots[self.captures + enter] == at => {}
                State::Again(enter) => {
                    self.trail.push(Trail::Resume { state, at });
                    state = enter;
                }
            }
        }
        Ok(Some(at))
    }

    fn save(&mut self, slot: usize, at: usize) {
        let value = std::mem::replace(&mut self.slots[slot], at);
        self.trail.push(Trail::Restore { slot, value });
    }
}
