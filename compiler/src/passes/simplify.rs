//! `simplify`: puts constants on the right, and applies identities and ranges to integer ops.

use super::node::Binary::{self, *};
use super::node::{Cast, Module, Node, Op, Rewriter, Value, rewrite};
use super::ranges::Range;

pub(super) fn run(module: &mut Module, function: Op) {
    rewrite(module, function, |rw, op| simplify(rw, op).into());
}

fn simplify(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let ir = rw.ir();
    match ir.node(op) {
        Node::Binary(operator, left, right)
            if operator.low_half().is_none() && !ir.shape(left).lane.is_float() =>
        {
            if operator.commutes() && ir.constant(left).is_some() && ir.constant(right).is_none() {
                return binary(rw, operator, right, left)
                    .or_else(|| Some(rw.binary(operator, right, left)));
            }
            binary(rw, operator, left, right)
        }
        Node::Broadcast(scalar) => {
            let (shape, bits) = (ir.shape(ir.result(op)), ir.constant(scalar)?);
            Some(rw.splat(shape, bits))
        }
        Node::Cast(cast, operand) => {
            let lane = ir.shape(ir.result(op)).lane;
            match (cast, ir.def(operand)) {
                (Cast::ExtS | Cast::ExtU | Cast::Trunc, Node::Cast(Cast::ExtU, inner)) => {
                    Some(rw.resize(Cast::ExtU, inner, lane))
                }
                (Cast::ExtS | Cast::Trunc, Node::Cast(Cast::ExtS, inner)) => {
                    Some(rw.resize(Cast::ExtS, inner, lane))
                }
                _ => None,
            }
        }
        Node::Select(condition, then, otherwise) => Some(if ir.constant(condition)? == 1 {
            then
        } else {
            otherwise
        }),
        _ => None,
    }
}

fn binary(rw: &mut Rewriter, operator: Binary, left: Value, right: Value) -> Option<Value> {
    let ir = rw.ir();
    let shape = ir.shape(left);
    if matches!(operator, MinS | MaxS) {
        let (first, second) = (Range::of(ir, left), Range::of(ir, right));
        let is_ordered = first.max <= second.min;
        return (is_ordered || second.max <= first.min).then_some(
            if is_ordered == (operator == MinS) {
                left
            } else {
                right
            },
        );
    }
    let constant = ir.constant(right)?;
    match (operator, constant) {
        (Add | Sub | Or | Xor | Shl | ShrS | ShrU, 0) | (Mul, 1) => Some(left),
        (And, _) if constant == shape.lane.mask() => Some(left),
        (MinU, _) if Range::of(ir, left).as_unsigned(shape.lane).max <= constant.into() => {
            Some(left)
        }
        (Mul, _) if constant.is_power_of_two() && shape.is_vector => {
            Some(rw.with_int(Shl, left, constant.ilog2().into()))
        }
        _ => None,
    }
}
