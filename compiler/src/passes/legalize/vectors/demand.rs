//! Finds the pieces in which the users of a vector want it, so that a load can give just those.

use rustc_hash::FxHashMap;

use super::{Machine, Operation};
use crate::ir::{Block, Cast, Ir, Node, Op, Value};

/// For a vector, the most lanes that any of its users takes at once.
pub(super) type Demands = FxHashMap<Value, u32>;

pub(super) fn find(ir: Ir, function: Op, machine: Machine) -> Demands {
    let mut demands = Demands::default();
    ir.blocks(function)
        .into_iter()
        .rev()
        .for_each(|block| visit(ir, block, machine, &mut demands));
    demands
}

fn visit(ir: Ir, block: Block, machine: Machine, demands: &mut Demands) {
    for &op in ir.ops(block).iter().rev() {
        ir.blocks(op)
            .into_iter()
            .rev()
            .for_each(|inner| visit(ir, inner, machine, demands));
        for &operand in ir
            .operands(op)
            .iter()
            .filter(|&&operand| ir.is_vector(operand))
        {
            let lanes = match ir.node(op) {
                Node::Cast(Cast::ExtS | Cast::ExtU | Cast::ExtF, _) => {
                    let per_register = machine.bytes / ir.shape(ir.result(op)).lane.bytes();
                    per_register.min(demands.get(&ir.result(op)).copied().unwrap_or(u32::MAX))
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
            let most = demands.entry(operand).or_insert(1);
            *most = lanes.max(*most);
        }
    }
}
