//! `simplify`: folds constants or puts them on the right, and applies identities and ranges to integer ops.

use crate::ir::Binary;
use crate::ir::Binary::*;
use smallvec::SmallVec;

use crate::ir::{Cast, IntTest, Ir, Module, Node, Op, Rewriter, Value, rewrite};
use crate::passes::analysis::ranges::Range;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite(module, functions, |rw, op| simplify(rw, op).into());
}

fn simplify(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let ir = rw.ir();
    let node = ir.node(op);
    if let Some(lanes) = evaluate(ir, &node, op) {
        return Some(rw.constant(lanes, rw.shape(rw.ir().result(op))));
    }
    match node {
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
        (Add, _)
            if let Node::Binary(Add, inner, earlier) = ir.def(left)
                && let Some(earlier) = ir.constant(earlier) =>
        {
            Some(rw.with_int(Add, inner, earlier.wrapping_add(constant) as i64))
        }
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

/// The lanes of an op on integers whose operands are all constant.
fn evaluate(ir: Ir, node: &Node, op: Op) -> Option<SmallVec<[u64; 1]>> {
    let (left, right) = match *node {
        Node::Binary(_, left, right) | Node::CompareInts(_, left, right) => (left, right),
        Node::Cast(Cast::ExtS | Cast::ExtU | Cast::Trunc, only) => (only, only),
        _ => return None,
    };
    let (lefts, rights) = (ir.constant_lanes(left)?, ir.constant_lanes(right)?);
    let (from, to) = (ir.shape(left).lane, ir.shape(ir.result(op)).lane);
    let one = |(left, right): (i64, i64)| {
        let value = match *node {
            Node::Binary(Add, ..) => left.wrapping_add(right),
            Node::Binary(Sub, ..) => left.wrapping_sub(right),
            Node::Binary(Mul, ..) => left.wrapping_mul(right),
            Node::Binary(And, ..) => left & right,
            Node::Binary(MinS, ..) => left.min(right),
            Node::Binary(MaxS, ..) => left.max(right),
            Node::CompareInts(IntTest::Eq, ..) => (left == right).into(),
            Node::CompareInts(IntTest::Ne, ..) => (left != right).into(),
            Node::CompareInts(IntTest::Slt, ..) => (left < right).into(),
            Node::CompareInts(IntTest::Sle, ..) => (left <= right).into(),
            Node::Cast(Cast::ExtU, _) => left & from.mask() as i64,
            Node::Cast(..) => left,
            _ => return None,
        };
        Some(value as u64 & to.mask())
    };
    lefts.into_iter().zip(rights).map(one).collect()
}
