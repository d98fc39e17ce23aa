//! `contract-fma`: fuses a product into the sum that uses it, where `fastmath` flags allow that.

use super::node::Binary::*;
use super::node::{Module, Node, Op, Rewriter, Unary, Value, rewrite};

pub(super) fn run(module: &mut Module, function: Op) {
    rewrite(module, function, |rw, op| contract(rw, op).into());
}

/// A product with other users is fused too, so the choice does not depend on what was shared.
fn contract(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let ir = rw.ir();
    let Node::Binary(operator @ (FAdd | FSub), left, right) = ir.node(op) else {
        return None;
    };
    let shape = ir.shape(left);
    if !ir.may_contract(op) || shape.lane.is_half() {
        return None;
    }
    let factors = |value| match ir.def(value) {
        Node::Binary(FMul, first, second) if ir.may_contract(ir.def_op(value)?) => {
            Some((first, second))
        }
        _ => None,
    };
    let node = match (operator, factors(left), factors(right)) {
        (FAdd, _, Some((first, second))) => Node::Fma(first, second, left),
        (FAdd, Some((first, second)), _) => Node::Fma(first, second, right),
        (_, _, Some((first, second))) => Node::Fma(rw.unary(Unary::FNeg, first), second, left),
        (_, Some((first, second)), _) => Node::Fma(first, second, rw.unary(Unary::FNeg, right)),
        _ => return None,
    };
    Some(rw.build(node, shape))
}
