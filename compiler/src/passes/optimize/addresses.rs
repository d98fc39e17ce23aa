//! `split-addresses`: takes the part of an index that a loop does not change, and folds it into a
//! view that `hoist-invariants` then moves out.
//!
//! Afterwards an access in a loop is `view[varying + constant]`, which is one addressing mode.
//!
//! ```text
//! for %x {                            for %x {
//!   load a[%row + %x + 1]      =>       %v = view a from %row
//! }                                     load %v[%x + 1]
//!                                     }
//! ```

use crate::ir::{
    Binary, Block, Ir, Module, Node, Op, PlaceBuf, Rewriter, SecondaryMap, Value, Values,
};
use crate::passes::analysis::alias::split_offset;
use sylvite_verifier::stack;

/// How many additions deep an index is taken apart.
const DEPTH: u32 = 6;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let mut splitter = Splitter {
        rw: Rewriter::new(module),
        depths: SecondaryMap::default(),
    };
    for &function in functions {
        splitter.regions(function, 0);
    }
}

struct Splitter<'m> {
    rw: Rewriter<'m>,
    /// How many loops enclose each value's definition.
    depths: SecondaryMap<Value, Option<u32>>,
}

#[derive(Default)]
struct Terms {
    invariant: Values,
    varying: Values,
    constant: i64,
}

impl Splitter<'_> {
    fn regions(&mut self, op: Op, depth: u32) {
        for block in self.rw.ir().blocks(op) {
            stack::grow(|| self.block(block, depth));
        }
    }

    fn block(&mut self, block: Block, depth: u32) {
        for &argument in self.rw.ir().arguments(block) {
            self.depths[argument] = Some(depth);
        }
        for op in self.rw.open(block) {
            let ir = self.rw.ir();
            for &result in ir.results(op) {
                self.depths[result] = Some(depth);
            }
            if ir.has_regions(op) {
                let is_loop = matches!(ir.node(op), Node::For(_));
                self.regions(op, depth + u32::from(is_loop));
            } else if !ir.is_pure(op)
                && let Some(old) = ir.node(op).place()
                && let (memref, &[index]) = (old.memref, old.indices)
                && let Some(new) = self.split(memref, index, depth)
            {
                let operands = self.rw.module.operands_mut(op);
                let at = operands
                    .iter()
                    .position(|&operand| operand == memref)
                    .expect("an access names its memref");
                operands[at..at + 2].copy_from_slice(&[new.memref, new.indices[0]]);
            }
            self.rw.keep(op);
        }
        self.rw.close(block);
    }

    fn is_invariant(&self, value: Value, depth: u32) -> bool {
        self.depths[value].is_some_and(|own| own < depth)
    }

    fn collect(&self, ir: Ir, index: Value, depth: u32, budget: u32, terms: &mut Terms) {
        let (variable, constant) = split_offset(ir, index);
        terms.constant = terms.constant.wrapping_add(constant);
        let Some(variable) = variable else { return };
        match ir.def(variable) {
            _ if self.is_invariant(variable, depth) => terms.invariant.push(variable),
            Node::Binary(Binary::Add, left, right) if budget > 0 => {
                self.collect(ir, left, depth, budget - 1, terms);
                self.collect(ir, right, depth, budget - 1, terms);
            }
            _ => terms.varying.push(variable),
        }
    }

    fn split(&mut self, memref: Value, index: Value, depth: u32) -> Option<PlaceBuf> {
        let ir = self.rw.ir();
        let mut terms = Terms::default();
        if !self.is_invariant(memref, depth) || !ir.is_whole_run(memref) {
            return None;
        }
        self.collect(ir, index, depth, DEPTH, &mut terms);
        let start = self.sum(terms.invariant)?;
        let index = match self.sum(terms.varying) {
            Some(varying) => self.rw.with_int(Binary::Add, varying, terms.constant),
            None => self.rw.index(terms.constant),
        };
        Some(PlaceBuf::new(self.rw.view_from(memref, start), index))
    }

    fn sum(&mut self, terms: Values) -> Option<Value> {
        terms
            .into_iter()
            .reduce(|sum, term| self.rw.binary(Binary::Add, sum, term))
    }
}
