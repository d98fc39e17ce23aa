//! `contract-fma`: fuses a product into the sum that uses it. Both must have the `contract` flag,
//! since the product is then not rounded.
//!
//! ```text
//! %p = mulf %a, %b
//! %s = addf %p, %c      =>      %s = fma %a, %b, %c
//! ```

use sylvite_verifier::dialects::scf;

use crate::ir::Binary::*;
use crate::ir::{Module, Node, Op, Rewriter, SecondaryMap, Unary, Value, rewrite_only};

/// Which sums a back end wants fused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fusion {
    None,
    /// For one that cannot add a product to a register in place, and would copy it each time round.
    ExceptAccumulators,
    All,
}

pub(crate) fn run(module: &mut Module, functions: &[Op], fusion: Fusion) {
    let mut is_accumulator = SecondaryMap::<Value, bool>::default();
    rewrite_only(
        module,
        functions,
        &[scf::For::CODE, FAdd.code(), FSub.code()],
        |rw, op| {
            let ir = rw.ir();
            match ir.node(op) {
                Node::For(repeated) if fusion == Fusion::ExceptAccumulators => repeated
                    .carried
                    .iter()
                    .for_each(|&value| is_accumulator[value] = true),
                Node::Binary(FAdd | FSub, left, right)
                    if is_accumulator[left] || is_accumulator[right] =>
                {
                    is_accumulator[ir.result(op)] = true;
                }
                Node::Binary(operator @ (FAdd | FSub), left, right)
                    if fusion != Fusion::None && ir.may_contract(op) =>
                {
                    return contract(rw, operator == FSub, left, right).into();
                }
                _ => {}
            }
            None.into()
        },
    );
}

/// A product with other users is fused too, so the choice does not depend on what was shared.
fn contract(rw: &mut Rewriter, subtracts: bool, left: Value, right: Value) -> Option<Value> {
    let ir = rw.ir();
    let shape = Some(ir.shape(left)).filter(|shape| !shape.lane.is_half())?;
    let factors = |value| match ir.def(value) {
        Node::Binary(FMul, first, second) if ir.may_contract(ir.def_op(value)?) => {
            Some((first, second))
        }
        _ => None,
    };
    let (on_left, on_right) = (factors(left), factors(right));
    let mut signed = |value| {
        if subtracts {
            rw.unary(Unary::FNeg, value)
        } else {
            value
        }
    };
    let node = match (on_left, on_right) {
        (_, Some((first, second))) => Node::Fma(signed(first), second, left),
        (Some((first, second)), _) => Node::Fma(first, second, signed(right)),
        _ => return None,
    };
    Some(rw.build(node, shape))
}
