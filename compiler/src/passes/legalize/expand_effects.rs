//! `expand-effects`: prints vectors lane by lane, and spells out the atomic updates for which
//! machines have no instruction.

use sylvite_verifier::dialects::vector;
use sylvite_verifier::ir::Attr;

use crate::ir::{
    Binary, Cast, Lane, Module, Node, Op, Outcome, Rewriter, Shape, Value, definition, rewrite,
};

pub(crate) fn run(module: &mut Module, function: Op) {
    rewrite(module, function, |rw, op| match rw.ir().name(op) {
        "vector.print" => print(rw, op),
        "memref.atomic_rmw" => atomic(rw, op).into(),
        _ => Outcome::Keep,
    });
}

fn print(rw: &mut Rewriter, op: Op) -> Outcome {
    let Some((value, shape)) = rw
        .ir()
        .operands(op)
        .first()
        .and_then(|&value| Some((value, rw.ir().try_shape(value)?)))
    else {
        return Outcome::Keep;
    };
    if !shape.is_vector {
        rw.module.operands_mut(op)[0] = printable(rw, value);
        return Outcome::Keep;
    }
    punctuate(rw, None, "open");
    for lane in 0..shape.lanes {
        let scalar = rw.build(Node::Extract(value, lane), Shape::scalar(shape.lane));
        let scalar = printable(rw, scalar);
        punctuate(
            rw,
            Some(scalar),
            if lane + 1 < shape.lanes {
                "comma"
            } else {
                "close"
            },
        );
    }
    // What is left of the op is its own punctuation.
    rw.set_operands(op, &[]);
    Outcome::Keep
}

fn printable(rw: &mut Rewriter, scalar: Value) -> Value {
    if rw.shape(scalar).lane.is_half() {
        rw.cast(Cast::ExtF, scalar, Lane::F32)
    } else {
        scalar
    }
}

fn punctuate(rw: &mut Rewriter, value: Option<Value>, punctuation: &str) {
    let punctuation: Attr = vector::PUNCTUATION.case(punctuation);
    rw.op(vector::Print::DEF)
        .operands(value.as_slice())
        .set("punctuation", punctuation)
        .finish();
}

fn atomic(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let (operator, result) = (rw.ir().atomic_operator(op)?, rw.ir().result(op));
    if !rw.ir().try_shape(result)?.lane.is_float() && operator != Binary::Mul {
        return None;
    }
    let (ty, operands) = (rw.ir().ty(result), rw.ir().operands(op).to_vec());
    let body = rw.module.new_block(&[ty]);
    rw.open(body);
    let new = rw.binary(operator, rw.ir().arguments(body)[0], operands[0]);
    rw.op(definition("memref.atomic_yield"))
        .operands(&[new])
        .finish();
    rw.close(body);
    let region = rw.module.new_region(&[body]);
    Some(
        rw.op(definition("memref.generic_atomic_rmw"))
            .operands(&operands[1..])
            .region(region)
            .value(ty),
    )
}
