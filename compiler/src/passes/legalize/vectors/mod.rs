//! `legalize-vectors`: splits vectors of one dimension into pieces that fit a machine's registers.
//!
//! Afterwards:
//!
//! - Each vector has two or more lanes, a power of two, and fits one register.
//! - Each op on vectors is one that the machine has. Others are done in wider lanes if it has those,
//!   and else lane by lane.
//! - A lane is inserted only into a vector of at most 16 bytes.
//! - A truncation halves its lanes, and a `select` has a vector as its condition.
//! - A vector of `i1` comes from a comparison, or from truncating lanes that are all ones or all
//!   zeros, and is used only beside lanes of that same width. So a back end keeps it as such lanes.
//!   The one exception is the mask of a gather, which is a constant and all true.

mod control;
mod demand;
mod lanewise;
mod memory;
mod pieces;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{Binary, Block, Cast, Ir, Lane, Module, Node, Op, Rewriter, Unary, Value};
use crate::passes::{KERNEL, Settings};

/// Something that a machine may be able to do to whole vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Unary(Unary),
    Binary(Binary),
    /// A shift of every lane by the same amount.
    UniformShift(Binary),
    /// A conversion to or from floats, with the lane of its result.
    Convert(Cast, Lane),
    /// With offsets of 32 bits, and no mask.
    Gather,
    MaskedAccess,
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
    splits: FxHashMap<Value, Split>,
    demands: demand::Demands,
}

pub(crate) fn run(module: &mut Module, settings: &Settings) {
    for op in module.op_ids(module.body()).to_vec() {
        let ir = Ir::new(module);
        let kernels = settings.kernels.filter(|_| ir.has_attribute(op, KERNEL));
        if ir.name(op) == "func.func" {
            legalize_function(
                module,
                op,
                kernels.map_or(settings.machine, |kernels| kernels.machine),
            );
        }
    }
}

fn legalize_function(module: &mut Module, function: Op, machine: Machine) {
    let rw = Rewriter::new(module);
    let demands = demand::find(rw.ir(), function, machine);
    let mut legalizer = Legalizer {
        rw,
        machine,
        splits: FxHashMap::default(),
        demands,
    };
    legalizer.split_signature(function);
    legalizer.regions(function);
}

impl Legalizer<'_> {
    fn regions(&mut self, op: Op) {
        for block in self.rw.ir().blocks(op) {
            self.block(op, block);
        }
    }

    fn block(&mut self, parent: Op, block: Block) {
        let (arguments, ops) = (self.rw.ir().arguments(block).to_vec(), self.rw.open(block));
        self.split_arguments(parent, block);
        self.take_apart(&arguments);
        for op in ops {
            self.rw.visit(op);
            self.regions(op);
            self.rw.visit(op);
            let ir = self.rw.ir();
            if ir
                .operands(op)
                .iter()
                .chain(&ir.results(op))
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
        let ir = self.rw.ir();
        let node = ir.node(op);
        match node {
            Node::Store(value, place) => return self.store(value, &place),
            Node::MaskedStore {
                value,
                place,
                offsets,
                mask,
            } => return self.masked_store(value, &place, offsets, mask),
            Node::For | Node::If | Node::Yield | Node::Other => {
                return self.split_operands_and_results(op);
            }
            _ => {}
        }
        let (result, first_result) = (ir.result(op), ir.results(op)[0]);
        let shape = ir.shape(result);
        if let Node::Binary(operator, left, right) = node
            && let Some(low_half) = operator.low_half()
        {
            let low = self.lanewise(Node::Binary(low_half, left, right), self.rw.shape(left));
            self.splits.insert(first_result, low);
        }
        let split = match node {
            Node::Extract(vector, lane) => {
                let scalar = self.scalar(vector, lane as usize);
                return self.rw.replace(result, scalar);
            }
            Node::Constant(lanes) => Split::constant(shape, &lanes),
            Node::Broadcast(scalar) => self.of_scalars(&vec![scalar; shape.lanes as usize]),
            Node::FromElements(scalars) => self.of_scalars(&scalars),
            Node::Insert(scalar, vector, lane) => {
                let (vector, scalar) = (self.split(vector), self.of_scalars(&[scalar]));
                let picks =
                    (0..shape.lanes).map(|own| Some(if own == lane { shape.lanes } else { own }));
                self.rearrange(vector, scalar, &picks.collect::<Vec<_>>())
            }
            Node::Shuffle(first, second, picks) => {
                self.rearrange(self.split(first), self.split(second), &picks)
            }
            Node::Load(place) => self.load(&place, shape, self.demands.get(&result).copied()),
            Node::MaskedLoad {
                place,
                offsets,
                mask,
                fallback,
            } => self.masked_load(&place, offsets, mask, fallback),
            Node::Cast(_, operand)
                if self.demands.get(&result) == Some(&1) && self.split(operand).is_apart() =>
            {
                self.lane_by_lane(&node, shape)
            }
            node => self.lanewise(node, shape),
        };
        self.splits.insert(result, split);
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
