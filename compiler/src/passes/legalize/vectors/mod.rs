//! `legalize-vectors`: splits vectors of one dimension into pieces that fit a machine's registers.
//!
//! Afterwards:
//!
//! - Each vector has two or more lanes, a power of two, and fits one register.
//! - Each op on vectors is one that the machine has. Others are done in wider lanes if it has those,
//!   and else lane by lane.
//! - A lane is inserted only into a vector of at most 16 bytes.
//! - A narrowing halves its lanes. It saturates, unless the machine cannot [`Operation::Regroup`].
//! - A `select` has a vector as its condition.
//! - A vector of `i1` comes from a comparison, or from truncating lanes that are all ones or all
//!   zeros, and is used only beside lanes of that same width. So a back end keeps it as such lanes.
//!   The one exception is the mask of a gather, which is a constant and all true.
//!
//! ```text
//! %v = load m[%i] : vector<8xf32>             %v0, %v1 = load m[%i], load m[%i + 4] : vector<4xf32>
//! %w = addf %v, %v                      =>    %w0, %w1 = addf %v0, %v0;  addf %v1, %v1
//! ```

mod control;
mod demand;
mod lanewise;
mod memory;
mod pairwise;
mod pieces;
mod resize;

use std::rc::Rc;

use sylvite_verifier::stack;

use crate::ir::{
    Binary, Block, Cast, Lane, Module, Node, Op, Rewriter, SecondaryMap, Unary, Value, Values,
};
use crate::passes::Settings;
use crate::passes::rules::Facts;

/// Something that a machine may be able to do to whole vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Unary(Unary),
    Binary(Binary),
    /// A shift of every lane by the same amount.
    UniformShift(Binary),
    /// A conversion to or from floats, or a saturating one, with the lane of its result. A machine
    /// that saturates does so to each width in between, and for two registers at once.
    Convert(Cast, Lane),
    /// Reading a register as lanes of another width.
    Regroup,
    /// With offsets of 32 bits, and no mask.
    Gather,
    /// To a multiple of 16 bytes.
    MaskedAccess,
    /// To fewer.
    ShortMaskedAccess,
    /// Any shuffle of two registers, in one instruction.
    Permute,
}

#[derive(Clone, Copy)]
pub(crate) struct Machine {
    /// The size of a vector register, a power of two, or 0 if there are none.
    pub bytes: u32,
    pub has: fn(Operation, Lane) -> bool,
}

/// Where one lane of a vector of the input is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Lane(Value, u32),
    Scalar(Value),
    Constant(u64),
}

/// A vector of the input. Rearranging lanes costs nothing until some op needs them in a register.
#[derive(Clone)]
struct Split {
    /// For a vector of `i1`, the integers that hold it, as all ones or all zeros.
    lane: Lane,
    sources: Rc<[Source]>,
}

struct Legalizer<'m> {
    rw: Rewriter<'m>,
    machine: Machine,
    splits: SecondaryMap<Value, Option<Split>>,
    demands: demand::Demands,
    facts: Facts,
}

pub(crate) fn run(module: &mut Module, functions: &[Op], settings: &Settings) {
    let mut legalizer = Legalizer {
        rw: Rewriter::new(module),
        machine: settings.machine,
        splits: SecondaryMap::default(),
        demands: SecondaryMap::default(),
        facts: Facts::default(),
    };
    for &function in functions {
        let ir = legalizer.rw.ir();
        legalizer.machine = settings.machine_of(ir, function);
        demand::find(ir, function, legalizer.machine, &mut legalizer.demands);
        legalizer.split_signature(function);
        legalizer.regions(function);
    }
}

impl Legalizer<'_> {
    fn has(&self, operation: Operation, lane: Lane) -> bool {
        (self.machine.has)(operation, lane)
    }

    fn regions(&mut self, op: Op) {
        for block in self.rw.ir().blocks(op) {
            stack::grow(|| self.block(op, block));
        }
    }

    fn block(&mut self, parent: Op, block: Block) {
        let arguments = self.rw.ir().arguments(block).to_vec();
        let ops = self.rw.open(block);
        self.split_arguments(parent, block);
        self.take_apart(&arguments);
        for op in ops {
            self.rw.visit(op);
            if self.rw.ir().has_regions(op) {
                self.regions(op);
                self.rw.visit(op);
            }
            let ir = self.rw.ir();
            if ir
                .operands(op)
                .iter()
                .chain(ir.results(op))
                .any(|&value| self.involves_vectors(value))
            {
                self.legalize(op);
            } else {
                self.rw.keep(op);
            }
        }
        self.rw.close(block);
    }

    fn legalize(&mut self, op: Op) {
        match self.rw.ir().node(op) {
            Node::Store(value, place) => self.store(value, &place.to_buf()),
            Node::MaskedStore {
                value,
                place,
                offsets,
                mask,
            } => self.masked_store(value, &place.to_buf(), offsets, mask),
            Node::Extract(vector, lane) => {
                let scalar = self.scalar(vector, lane as usize);
                self.rw.replace(self.rw.ir().result(op), scalar);
            }
            Node::For(_)
            | Node::If(_)
            | Node::Yield(_)
            | Node::Call(_)
            | Node::Regroup(_)
            | Node::Other => self.split_operands_and_results(op),
            _ => {
                let split = self.split_result(op);
                self.splits[self.rw.ir().result(op)] = Some(split);
            }
        }
    }

    fn split_result(&mut self, op: Op) -> Split {
        let ir = self.rw.ir();
        let result = ir.result(op);
        let shape = ir.shape(result);
        match ir.node(op) {
            Node::Constant(lanes) => Split::constant(shape, lanes.iter()),
            Node::Broadcast(scalar) => self.of_scalars(&vec![scalar; shape.lanes as usize]),
            Node::FromElements(scalars) => self.of_scalars(&Values::from_slice(scalars)),
            Node::Insert(scalar, vector, lane) => {
                let scalar = self.of_scalars(&[scalar]);
                let picks =
                    (0..shape.lanes).map(|own| Some(if own == lane { shape.lanes } else { own }));
                self.rearrange(self.split(vector), scalar, &picks.collect::<Vec<_>>())
            }
            Node::Shuffle(first, second, picks) => {
                let picks: Vec<_> = picks.iter().collect();
                self.rearrange(self.split(first), self.split(second), &picks)
            }
            Node::Pack(cast, low, high) => {
                let picks: Vec<_> = (0..shape.lanes).map(Some).collect();
                let both = self.rearrange(self.split(low), self.split(high), &picks);
                self.saturate(cast, both, shape.lane)
            }
            Node::Load(place) => self.load(&place.to_buf(), shape, self.demands[result]),
            Node::MaskedLoad {
                place,
                offsets,
                mask,
                fallback,
            } => self.masked_load(&place.to_buf(), offsets, mask, fallback),
            Node::Cast(cast, operand)
                if self.demands[result] == Some(1) && self.split(operand).is_scalarized() =>
            {
                self.lane_by_lane(Node::Cast(cast, operand), shape)
            }
            Node::Binary(operator, left, right) if let Some(low_half) = operator.low_half() => {
                let low = ir.results(op)[0];
                self.splits[low] =
                    Some(self.lanewise(Node::Binary(low_half, left, right), self.rw.shape(left)));
                self.lanewise(Node::Binary(operator, left, right), shape)
            }
            node => self.lanewise(
                node.as_lanewise().expect("no other node has vectors"),
                shape,
            ),
        }
    }

    fn rearrange(&mut self, first: Split, second: Split, picks: &[Option<u32>]) -> Split {
        let second = self.resize_mask(second, first.lane);
        let lane = |at: usize| {
            at.checked_sub(first.len())
                .map_or_else(|| first.sources[at], |at| second.sources[at])
        };
        Split {
            lane: first.lane,
            sources: picks
                .iter()
                .map(|pick| lane(pick.unwrap_or(0) as usize))
                .collect(),
        }
    }
}
