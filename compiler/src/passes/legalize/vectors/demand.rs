//! Finds the pieces in which the users of a vector want it, so that a load can give just those.

use sylvite_verifier::stack;

use super::{Machine, Operation};
use crate::ir::{Block, Cast, Ir, Node, Op, SecondaryMap, Value};

/// For a vector, the most lanes that any of its users takes at once.
pub(super) type Demands = SecondaryMap<Value, Option<u32>>;

pub(super) fn find(ir: Ir, parent: Op, machine: Machine, demands: &mut Demands) {
    for block in ir.blocks(parent).into_iter().rev() {
        stack::grow(|| visit(ir, block, machine, demands));
    }
}

fn visit(ir: Ir, block: Block, machine: Machine, demands: &mut Demands) {
    for &op in ir.ops(block).iter().rev() {
        if ir.has_regions(op) {
            find(ir, op, machine, demands);
        }
        for &operand in ir
            .operands(op)
            .iter()
            .filter(|&&operand| ir.is_vector(operand))
        {
            let lanes = match ir.node(op) {
                Node::Cast(Cast::ExtS | Cast::ExtU | Cast::ExtF, _) => {
                    let per_register = machine.bytes / ir.shape(ir.result(op)).lane.bytes();
                    per_register.min(demands[ir.result(op)].unwrap_or(u32::MAX))
                }
                Node::MaskedLoad {
                    offsets, fallback, ..
                } if offsets == Some(operand)
                    && !(machine.has)(Operation::Gather, ir.shape(fallback).lane) =>
                {
                    1
                }
                Node::MaskedStore { offsets, .. } if offsets == Some(operand) => 1,
                _ => u32::MAX,
            };
            demands[operand] = Some(lanes.max(demands[operand].unwrap_or(1)));
        }
    }
}
