//! Matches any pattern without back-references in linear time, by following all its states at once.

use std::cell::OnceCell;
use std::ops::Range;

use super::program::{Direction, Program, State};
use super::starts::Cursor;
use super::{Captures, Node, Regex, Slots, UNSET, translate};

/// Bytes examined without a match before it pays to compile the pattern for the `regex` crate.
const PATIENCE: usize = 4096;

pub(super) struct Automaton<'a> {
    regex: &'a Regex,
    values: &'a [Vec<u8>],
    forward: Program,
    backward: OnceCell<Program>,
    /// Finds where the leftmost match starts, on which Perl's rules and POSIX's agree.
    scanner: OnceCell<Option<regex::bytes::Regex>>,
}

impl<'a> Automaton<'a> {
    pub(crate) fn new(regex: &'a Regex, values: &'a [Vec<u8>]) -> Self {
        let forward = Program::compile(&regex.nodes, values, Direction::Forward);
        Self {
            regex,
            values,
            forward,
            backward: OnceCell::new(),
            scanner: OnceCell::new(),
        }
    }

    pub(crate) fn find(&self, text: &[u8], starts: Cursor<'_, '_>) -> Option<Captures> {
        let span = self.leftmost_longest(text, starts)?;
        let mut slots = Slots::from_elem(UNSET, 2 * self.regex.groups);
        (slots[0], slots[1]) = (span.start, span.end);
        self.place_groups(text, span, &mut slots);
        Some(Captures(slots))
    }

    fn leftmost_longest(&self, text: &[u8], mut starts: Cursor<'_, '_>) -> Option<Range<usize>> {
        let states = &self.forward.states;
        let mut threads = Threads::new(states, text);
        let mut best: Option<Range<usize>> = None;
        let mut at = 0;
        for examined in 0.. {
            if best.is_none() && threads.accepted.is_none() {
                if threads.is_idle() {
                    at = starts.next_from(at)?;
                    threads.forget();
                }
                if examined == PATIENCE
                    && let Some(scanner) = self.scanner()
                {
                    let start = scanner.find(text)?.start();
                    let whole = 0..states.len();
                    return threads
                        .longest(whole, start, text.len(), |_| true)
                        .map(|end| start..end);
                }
                threads.spawn(0, at, at);
            }
            // Threads are ordered by their start, so the first to accept is the leftmost.
            if let Some(start) = threads.accepted {
                best = Some(start..at);
                threads.waiting.retain(|thread| thread.start <= start);
            }
            if at == text.len() || (best.is_some() && threads.is_idle()) {
                break;
            }
            threads.step(text[at], at + 1);
            at += 1;
        }
        best
    }

    fn scanner(&self) -> Option<&regex::bytes::Regex> {
        self.scanner
            .get_or_init(|| translate::compile(&self.regex.nodes, self.values))
            .as_ref()
    }

    /// Gives each top-level node in turn the longest text that lets the rest reach the span's end.
    fn place_groups(&self, text: &[u8], span: Range<usize>, slots: &mut [usize]) {
        let nodes = &self.regex.nodes;
        let Some(last_save) = nodes.iter().rposition(|node| matches!(node, Node::Save(_))) else {
            return;
        };
        let viable = self.viable_ends(text, &span, last_save);
        let mut threads = Threads::new(&self.forward.states, text);
        let mut at = span.start;
        for (index, node) in nodes[..=last_save].iter().enumerate() {
            match node {
                Node::Save(slot) => slots[*slot] = at,
                Node::Text(text) => at += text.len(),
                Node::Value(value) => at += self.values[*value].len(),
                Node::Anchor(_) => {}
                _ => {
                    let states = self.forward.boundaries[index]..self.forward.boundaries[index + 1];
                    let is_viable = |end: usize| viable[index].contains(end - span.start);
                    at = threads
                        .longest(states, at, span.end, is_viable)
                        .unwrap_or(at);
                }
            }
        }
    }

    /// For each of the first `count` nodes, the offsets in the span from which the later nodes
    /// can match exactly what is left. Nodes of fixed length need none.
    fn viable_ends(&self, text: &[u8], span: &Range<usize>, count: usize) -> Vec<Bits> {
        let nodes = &self.regex.nodes;
        let program = self
            .backward
            .get_or_init(|| Program::compile(nodes, self.values, Direction::Backward));
        let varies = |index: &usize| {
            matches!(
                nodes[*index],
                Node::Run { .. } | Node::Choice(_) | Node::OneOrMore(_)
            )
        };
        let varying: Vec<usize> = (0..count).filter(varies).collect();
        let mut viable = vec![Bits::default(); count];
        for &index in &varying {
            viable[index] = Bits(vec![0; span.len() / 64 + 1]);
        }
        let mut threads = Threads::new(&program.states, text);
        threads.spawn(0, 0, span.end);
        for at in (span.start..=span.end).rev() {
            for &index in &varying {
                if threads.has_reached(program.boundaries[nodes.len() - 1 - index]) {
                    viable[index].insert(at - span.start);
                }
            }
            if at > span.start {
                threads.step(text[at - 1], at - 1);
            }
        }
        viable
    }
}

#[derive(Clone, Default)]
struct Bits(Vec<u64>);

impl Bits {
    fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }
}

#[derive(Clone, Copy)]
struct Thread {
    state: usize,
    start: usize,
}

/// The states that are live at one position of the text.
struct Threads<'a> {
    states: &'a [State],
    text: &'a [u8],
    accepting: usize,
    /// Threads about to read a byte.
    waiting: Vec<Thread>,
    spare: Vec<Thread>,
    pending: Vec<usize>,
    /// The round in which each state was last reached. Each position is a new round.
    reached: Vec<usize>,
    round: usize,
    /// The start of the thread that reached the accepting state in this round.
    accepted: Option<usize>,
}

impl<'a> Threads<'a> {
    fn new(states: &'a [State], text: &'a [u8]) -> Self {
        Self {
            states,
            text,
            accepting: states.len(),
            waiting: Vec::new(),
            spare: Vec::new(),
            pending: Vec::new(),
            reached: vec![0; states.len() + 1],
            round: 1,
            accepted: None,
        }
    }

    fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    fn has_reached(&self, state: usize) -> bool {
        self.reached[state] == self.round
    }

    fn forget(&mut self) {
        self.round += 1;
        self.accepted = None;
    }

    /// Adds a thread at `state`, and follows it until it needs a byte.
    fn spawn(&mut self, state: usize, start: usize, at: usize) {
        self.pending.push(state);
        while let Some(mut state) = self.pending.pop() {
            while !self.has_reached(state) {
                self.reached[state] = self.round;
                if state == self.accepting {
                    self.accepted = Some(start);
                    break;
                }
                match self.states[state] {
                    State::Byte(_) => self.waiting.push(Thread { state, start }),
                    State::Anchor(anchor) if !anchor.holds(self.text, at) => {}
                    State::Jump(target) => state = target,
                    State::Fork(other) | State::Again(other) => {
                        self.pending.push(other);
                        state += 1;
                    }
                    _ => state += 1,
                }
            }
        }
    }

    /// Reads one byte, which brings the threads to `next`.
    fn step(&mut self, byte: u8, next: usize) {
        self.forget();
        let mut current = std::mem::replace(&mut self.waiting, std::mem::take(&mut self.spare));
        for thread in current.drain(..) {
            if matches!(&self.states[thread.state], State::Byte(set) if set.contains(byte)) {
                self.spawn(thread.state + 1, thread.start, next);
            }
        }
        self.spare = current;
    }

    /// The last wanted position up to `limit` at which `states`, entered at `from`, can be left.
    fn longest(
        &mut self,
        states: Range<usize>,
        from: usize,
        limit: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        self.waiting.clear();
        self.forget();
        self.accepting = states.end;
        self.spawn(states.start, from, from);
        let mut longest = None;
        for at in from..=limit {
            if self.accepted.is_some() && wanted(at) {
                longest = Some(at);
            }
            if at == limit || self.is_idle() {
                break;
            }
            self.step(self.text[at], at + 1);
        }
        longest
    }
}
