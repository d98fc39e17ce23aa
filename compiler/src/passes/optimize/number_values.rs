//! `number-values`: reuses what was computed, loaded or stored before.
//!
//! Afterwards no pure op repeats one in its own block or in a block around it. What memory holds is
//! forgotten at each write that may overlap it.
//!
//! ```text
//! %a = addi %x, %y                %a = addi %x, %y
//! store %a, m[%i]                 store %a, m[%i]
//! %b = addi %y, %x         =>     use %a, %a
//! use %b, load m[%i]
//! ```

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use sylvite_verifier::stack;

use crate::ir::{Binary, Block, Ir, Module, Node, Op, Place, Rewriter, Value, Values};
use crate::passes::analysis::alias::{self, Region, Stretch};

/// Bounds the time spent on each access.
const MOST_KNOWN_ACCESSES: usize = 128;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let mut numbering = Numbering {
        rw: Rewriter::new(module),
        computed: FxHashMap::default(),
        added: Vec::new(),
    };
    functions
        .iter()
        .for_each(|&function| numbering.regions(function, &[]));
}

/// What some memory is known to hold.
#[derive(Clone)]
struct Contents {
    region: Region,
    /// `None` for the result of a gather or a masked load.
    stretch: Option<Stretch>,
    value: Value,
}

impl Contents {
    fn new(ir: Ir, place: Place, value: Value) -> Self {
        Self {
            region: alias::region(ir, place.memref),
            stretch: Some(Stretch::new(ir, place, ir.shape(value).lanes)),
            value,
        }
    }
}

struct Numbering<'m> {
    rw: Rewriter<'m>,
    /// By their [`hash`]es. A clash only loses a reuse.
    computed: FxHashMap<u64, Op>,
    /// The keys of `computed` in order, so that leaving a block can forget its own.
    added: Vec<u64>,
}

/// In one order, if the op commutes.
fn sorted_operands(ir: Ir, op: Op) -> Values {
    let mut operands = Values::from_slice(ir.operands(op));
    if ir.binary_operator(op).is_some_and(Binary::commutes) && operands[1] < operands[0] {
        operands.swap(0, 1);
    }
    operands
}

/// Few ops have more than one property.
fn hash(ir: Ir, op: Op) -> u64 {
    let property = ir.op(op).property_at(0);
    FxBuildHasher.hash_one((
        ir.code(op),
        sorted_operands(ir, op),
        ir.ty(ir.result(op)),
        property,
    ))
}

/// Whether two pure ops give the same values.
fn are_alike(ir: Ir, first: Op, second: Op) -> bool {
    let types = |op| ir.results(op).iter().map(|&result| ir.ty(result));
    ir.code(first) == ir.code(second)
        && sorted_operands(ir, first) == sorted_operands(ir, second)
        && types(first).eq(types(second))
        && ir.op(first).attributes().eq(ir.op(second).attributes())
}

impl Numbering<'_> {
    fn regions(&mut self, op: Op, known: &[Contents]) {
        for block in self.rw.ir().blocks(op) {
            let outer = self.added.len();
            stack::grow(|| self.block(block, known.to_vec()));
            for key in self.added.drain(outer..) {
                self.computed.remove(&key);
            }
        }
    }

    fn block(&mut self, block: Block, mut known: Vec<Contents>) {
        for op in self.rw.open(block) {
            self.rw.visit(op);
            let ir = self.rw.ir();
            if ir.is_pure(op) && !ir.results(op).is_empty() {
                match self.earlier_op(op) {
                    Some(earlier) => self.rw.replace_results(op, &self.rw.results(earlier)),
                    None => self.rw.keep(op),
                }
            } else {
                match self.earlier_result(op, &mut known) {
                    Some(earlier) => self.rw.replace(self.rw.ir().result(op), earlier),
                    None => self.rw.keep(op),
                }
            }
        }
        self.rw.close(block);
    }

    fn earlier_op(&mut self, op: Op) -> Option<Op> {
        let hash = hash(self.rw.ir(), op);
        let earlier = *self.computed.entry(hash).or_insert(op);
        if earlier == op {
            self.added.push(hash);
            return None;
        }
        are_alike(self.rw.ir(), earlier, op).then_some(earlier)
    }

    fn earlier_result(&mut self, op: Op, known: &mut Vec<Contents>) -> Option<Value> {
        let ir = self.rw.ir();
        match ir.node(op) {
            Node::Load(place) => {
                let new = Contents::new(ir, place, ir.result(op));
                let is_same = |held: &&Contents| {
                    held.stretch == new.stretch && ir.ty(held.value) == ir.ty(new.value)
                };
                if let Some(earlier) = known.iter().rev().find(is_same) {
                    return Some(earlier.value);
                }
                remember(known, new);
            }
            Node::MaskedLoad { place, .. } => {
                let is_same = |held: &&Contents| {
                    let earlier = ir.def_op(held.value).filter(|_| held.stretch.is_none());
                    earlier.is_some_and(|earlier| are_alike(ir, earlier, op))
                };
                if let Some(earlier) = known.iter().rev().find(is_same) {
                    return Some(earlier.value);
                }
                let new = Contents {
                    region: alias::region(ir, place.memref),
                    stretch: None,
                    value: ir.result(op),
                };
                remember(known, new);
            }
            Node::Store(value, place) => {
                let new = Contents::new(ir, place, value);
                known.retain(|held| {
                    let both = held.stretch.as_ref().zip(new.stretch.as_ref());
                    !held.region.may_overlap(new.region)
                        || both.is_some_and(|(held, new)| held.is_disjoint_from(new))
                });
                remember(known, new);
            }
            _ => {
                if !known.is_empty() {
                    for written in alias::written_within(ir, op)
                        .into_iter()
                        .chain(alias::written_by(ir, op))
                    {
                        known.retain(|held| !written.may_overlap(held.region));
                    }
                }
                self.regions(op, known);
            }
        }
        None
    }
}

fn remember(known: &mut Vec<Contents>, contents: Contents) {
    if known.len() == MOST_KNOWN_ACCESSES {
        known.drain(..MOST_KNOWN_ACCESSES / 4);
    }
    known.push(contents);
}
