//! `sink-lanes`: computes each scalar just before its first use, in blocks that build vectors
//! from scalars. Nothing moves past an op with an effect.
//!
//! Work that is done lane by lane otherwise has the values of all its lanes alive at once, which
//! is more than there are registers.
//!
//! ```text
//! %a0, %a1 = load, load                        %a0 = load;  %b0 = f(%a0)
//! %b0, %b1 = f(%a0), f(%a1)            =>      %a1 = load;  %b1 = f(%a1)
//! from_elements %b0, %b1                       from_elements %b0, %b1
//! ```

use rustc_hash::FxHashSet;
use sylvite_verifier::dialects::vector;
use sylvite_verifier::stack;

use crate::ir::{Block, Ir, Module, Node, Op, Rewriter, SecondaryMap};

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let ir = Ir::new(module);
    let mut blocks = Vec::new();
    for &function in functions {
        ir.walk(function, &mut |op| {
            blocks.extend(vector::FromElements::cast(ir.op(op)).and_then(|op| op.block()))
        });
    }
    let mut rw = Rewriter::new(module);
    let mut seen = FxHashSet::default();
    let mut waiting = Waiting::default();
    for block in blocks.into_iter().filter(|&block| seen.insert(block)) {
        reorder(&mut rw, block, &mut waiting);
    }
}

/// Whether an op has been put off, and not yet placed.
type Waiting = SecondaryMap<Op, bool>;

fn reorder(rw: &mut Rewriter, block: Block, waiting: &mut Waiting) {
    let mut delayed = Vec::new();
    for op in rw.open(block) {
        let node = rw.ir().node(op);
        if !node.is_pure() && !matches!(node, Node::Load(_)) {
            // It may write memory, or use the values inside its regions.
            for earlier in delayed.drain(..) {
                if std::mem::take(&mut waiting[earlier]) {
                    rw.keep(earlier);
                }
            }
            rw.keep(op);
        } else if rw.ir().is_vector(rw.ir().result(op)) {
            keep_after_operands(rw, op, waiting);
        } else {
            delayed.push(op);
            waiting[op] = true;
        }
    }
    rw.close(block);
}

fn keep_after_operands(rw: &mut Rewriter, op: Op, waiting: &mut Waiting) {
    for operand in rw.ir().operands(op).to_vec() {
        if let Some(definer) = rw
            .ir()
            .def_op(operand)
            .filter(|&definer| std::mem::take(&mut waiting[definer]))
        {
            stack::grow(|| keep_after_operands(rw, definer, waiting));
        }
    }
    rw.keep(op);
}
