//! `sink-lanes`: computes each scalar just before its first use, in blocks that build vectors
//! from scalars.
//!
//! Work that is done lane by lane otherwise has the values of all its lanes alive at once, which
//! is more than there are registers.

use rustc_hash::FxHashSet;

use crate::ir::{Block, Ir, Module, Node, Op, Rewriter};

pub(crate) fn run(module: &mut Module, function: Op) {
    let (ir, mut blocks) = (Ir::new(module), Vec::new());
    ir.walk(function, &mut |op| {
        if ir.name(op) == "vector.from_elements" {
            blocks.extend(ir.op(op).block());
        }
    });
    let (mut rw, mut seen) = (Rewriter::new(module), FxHashSet::default());
    for block in blocks.into_iter().filter(|&block| seen.insert(block)) {
        reorder(&mut rw, block);
    }
}

fn reorder(rw: &mut Rewriter, block: Block) {
    let (mut delayed, mut waiting) = (Vec::new(), FxHashSet::default());
    for op in rw.open(block) {
        let node = rw.ir().node(op);
        if !node.is_pure() && !matches!(node, Node::Load(_)) {
            // It may write memory, or use the values inside its regions.
            for earlier in delayed.drain(..) {
                if waiting.remove(&earlier) {
                    rw.keep(earlier);
                }
            }
            rw.keep(op);
        } else if rw.ir().is_vector(rw.ir().result(op)) {
            keep_after_operands(rw, op, &mut waiting);
        } else {
            delayed.push(op);
            waiting.insert(op);
        }
    }
    rw.close(block);
}

fn keep_after_operands(rw: &mut Rewriter, op: Op, waiting: &mut FxHashSet<Op>) {
    for operand in rw.ir().operands(op).to_vec() {
        if let Some(definer) = rw
            .ir()
            .def_op(operand)
            .filter(|definer| waiting.remove(definer))
        {
            keep_after_operands(rw, definer, waiting);
        }
    }
    rw.keep(op);
}
