//! `split-addresses`: takes the part of an index that a loop does not change, and folds it into a
//! view that `hoist-invariants` then moves out. Accesses are left with `view[counter + constant]`,
//! which is one addressing mode.

use rustc_hash::FxHashMap;

use crate::ir::{Binary, Block, Ir, Module, Node, Op, Place, Rewriter, Value};
use crate::passes::analysis::alias::split_offset;

/// How many additions deep an index is taken apart.
const DEPTH: u32 = 6;

pub(crate) fn run(module: &mut Module, function: Op) {
    let mut splitter = Splitter {
        rw: Rewriter::new(module),
        depths: FxHashMap::default(),
    };
    for block in splitter.rw.ir().blocks(function) {
        splitter.block(block, 0);
    }
}

struct Splitter<'m> {
    rw: Rewriter<'m>,
    /// How many loops enclose each value's definition.
    depths: FxHashMap<Value, usize>,
}

#[derive(Default)]
struct Terms {
    invariant: Vec<Value>,
    varying: Vec<Value>,
    constant: i64,
}

impl Splitter<'_> {
    fn block(&mut self, block: Block, depth: usize) {
        self.depths.extend(
            self.rw
                .ir()
                .arguments(block)
                .iter()
                .map(|&argument| (argument, depth)),
        );
        for op in self.rw.open(block) {
            self.rw.visit(op);
            let node = self.rw.ir().node(op);
            for inner in self.rw.ir().blocks(op) {
                self.block(inner, depth + usize::from(node == Node::For));
            }
            self.depths.extend(
                self.rw
                    .ir()
                    .results(op)
                    .iter()
                    .map(|&result| (result, depth)),
            );
            if let Some(old) = node.place()
                && let Some(new) = self.split(old, depth)
            {
                let mut operands = self.rw.ir().operands(op).to_vec();
                let at = operands
                    .iter()
                    .position(|&operand| operand == old.memref)
                    .expect("an access names its memref");
                operands[at..at + 2].copy_from_slice(&[new.memref, new.indices[0]]);
                self.rw.set_operands(op, &operands);
            }
            self.rw.keep(op);
        }
        self.rw.close(block);
    }

    fn is_invariant(&self, value: Value, depth: usize) -> bool {
        self.depths.get(&value).is_some_and(|&own| own < depth)
    }

    fn collect(&self, ir: Ir, index: Value, depth: usize, budget: u32, terms: &mut Terms) {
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

    fn split(&mut self, place: &Place, depth: usize) -> Option<Place> {
        let ir = self.rw.ir();
        let mut terms = Terms::default();
        if !self.is_invariant(place.memref, depth) || !ir.is_whole_run(place.memref) {
            return None;
        }
        self.collect(ir, place.indices[0], depth, DEPTH, &mut terms);
        let start = self.sum(terms.invariant)?;
        let index = match self.sum(terms.varying) {
            Some(varying) => self.rw.with_int(Binary::Add, varying, terms.constant),
            None => self.rw.index(terms.constant),
        };
        Some(Place::new(self.rw.view_from(place.memref, start), index))
    }

    fn sum(&mut self, terms: Vec<Value>) -> Option<Value> {
        terms
            .into_iter()
            .reduce(|sum, term| self.rw.binary(Binary::Add, sum, term))
    }
}
