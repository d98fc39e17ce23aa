//! Compiles nodes to the states of a nondeterministic automaton.

use super::{Anchor, ByteSet, Node, UNBOUNDED};

/// A state passes to the one after it unless it says otherwise.
#[derive(Clone, Debug)]
pub(super) enum State {
    Byte(ByteSet),
    Anchor(Anchor),
    Save(usize),
    BackReference(usize),
    /// Passes to the next state, or else to this one.
    Fork(usize),
    Jump(usize),
    /// Starts a pass through a loop.
    Enter,
    /// Ends a pass: goes back to this `Enter`, or else on.
    Again(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

pub(super) struct Program {
    pub states: Vec<State>,
    /// The first state of each top-level node in the order read, then the accepting state.
    pub boundaries: Vec<usize>,
}

impl Program {
    pub(crate) fn compile(nodes: &[Node], values: &[Vec<u8>], direction: Direction) -> Self {
        let mut compiler = Compiler {
            states: Vec::new(),
            values,
            direction,
        };
        let mut boundaries = vec![0];
        for node in in_order(nodes, direction) {
            // A state of its own, which no loop inside the node comes back to.
            compiler.states.push(State::Jump(compiler.states.len() + 1));
            compiler.node(node);
            boundaries.push(compiler.states.len());
        }
        Self {
            states: compiler.states,
            boundaries,
        }
    }
}

fn in_order<T>(items: &[T], direction: Direction) -> impl Iterator<Item = &T> {
    (0..items.len()).map(move |index| match direction {
        Direction::Forward => &items[index],
        Direction::Backward => &items[items.len() - 1 - index],
    })
}

struct Compiler<'a> {
    states: Vec<State>,
    values: &'a [Vec<u8>],
    direction: Direction,
}

impl Compiler<'_> {
    fn sequence(&mut self, nodes: &[Node]) {
        in_order(nodes, self.direction).for_each(|node| self.node(node));
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Text(text) => self.text(text),
            Node::Value(value) => self.text(&self.values[*value]),
            Node::Run { set, min, max } => self.run(*set, *min, *max),
            Node::Anchor(anchor) => self.states.push(State::Anchor(*anchor)),
            Node::Save(slot) => self.states.push(State::Save(*slot)),
            Node::BackReference(group) => self.states.push(State::BackReference(*group)),
            Node::Choice(branches) => self.choice(branches),
            Node::OneOrMore(body) => {
                let enter = self.states.len();
                self.states.push(State::Enter);
                self.sequence(body);
                self.states.push(State::Again(enter));
            }
        }
    }

    fn text(&mut self, text: &[u8]) {
        let bytes = in_order(text, self.direction);
        self.states
            .extend(bytes.map(|&byte| State::Byte(ByteSet::of(byte))));
    }

    fn run(&mut self, set: ByteSet, min: u16, max: u16) {
        self.states
            .extend(std::iter::repeat_n(State::Byte(set), min.into()));
        let start = self.states.len();
        if max == UNBOUNDED {
            self.states
                .extend([State::Fork(start + 3), State::Byte(set), State::Jump(start)]);
            return;
        }
        for _ in min..max {
            self.states.extend([
                State::Fork(start + 2 * usize::from(max - min)),
                State::Byte(set),
            ]);
        }
    }

    fn choice(&mut self, branches: &[Vec<Node>]) {
        let Some((last, others)) = branches.split_last() else {
            return;
        };
        let mut exits = Vec::new();
        for branch in others {
            let fork = self.states.len();
            self.states.push(State::Fork(0));
            self.sequence(branch);
            exits.push(self.states.len());
            self.states.push(State::Jump(0));
            self.states[fork] = State::Fork(self.states.len());
        }
        self.sequence(last);
        for exit in exits {
            self.states[exit] = State::Jump(self.states.len());
        }
    }
}
