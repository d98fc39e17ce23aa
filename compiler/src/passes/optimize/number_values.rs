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

use crate::ir::{Block, Ir, Module, Node, Op, Place, Rewriter, Type, Value};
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
    stretch: Stretch,
    value: Value,
}

impl Contents {
    fn new(ir: Ir, place: Place, value: Value) -> Self {
        Self {
            region: alias::region(ir, place.memref),
            stretch: Stretch::new(ir, place, ir.shape(value).lanes),
            value,
        }
    }
}

struct Numbering<'m> {
    rw: Rewriter<'m>,
    /// By the hash of its [`key`], since that borrows the module. A clash only loses a reuse.
    computed: FxHashMap<u64, Value>,
    /// The keys of `computed` in order, so that leaving a block can forget its own.
    added: Vec<u64>,
}

/// The same for two pure ops only if they give the same value.
fn key(node: Node, ty: Type) -> (Node, Type) {
    match node {
        Node::Binary(operator, left, right) if operator.commutes() && right < left => {
            (Node::Binary(operator, right, left), ty)
        }
        _ => (node, ty),
    }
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
            match self.earlier_result(op, &mut known) {
                Some(earlier) => self.rw.replace(self.rw.ir().result(op), earlier),
                None => self.rw.keep(op),
            }
        }
        self.rw.close(block);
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
            Node::Store(value, place) => {
                let new = Contents::new(ir, place, value);
                known.retain(|held| {
                    !held.region.may_overlap(new.region)
                        || held.stretch.is_disjoint_from(&new.stretch)
                });
                remember(known, new);
            }
            node if node.is_pure() => {
                let value = ir.result(op);
                let own = key(node, ir.ty(value));
                let hash = FxBuildHasher.hash_one(own);
                let earlier = *self.computed.entry(hash).or_insert(value);
                if earlier == value {
                    self.added.push(hash);
                } else if key(ir.def(earlier), ir.ty(earlier)) == own {
                    // An op with two results goes only if both have a replacement.
                    if let [low, _] = *ir.results(op) {
                        let earlier_low = ir.results(ir.def_op(earlier)?)[0];
                        self.rw.replace(low, earlier_low);
                    }
                    return Some(earlier);
                }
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
