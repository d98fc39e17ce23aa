//! `expand-effects`: prints vectors lane by lane, and spells out the atomic updates for which
//! machines have no instruction. Afterwards only scalars are printed, and no float or product is
//! left in a `memref.atomic_rmw`.
//!
//! ```text
//! atomic_rmw addf %v, m[%i]      =>      generic_atomic_rmw m[%i] { yield addf %old, %v }
//! ```

use sylvite_verifier::dialects::{memref, vector};
use sylvite_verifier::ir::Attr;

use crate::ir::{
    AtomicRmw, Binary, Cast, Lane, Module, Node, Op, Outcome, PlaceBuf, Rewriter, Shape, Value,
    rewrite,
};

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite(module, functions, |rw, op| match rw.ir().node(op) {
        Node::AtomicRmw(AtomicRmw {
            operator: Some(operator),
            value,
            place,
        }) => {
            let place = place.to_buf();
            atomic(rw, operator, value, &place).into()
        }
        _ if rw.ir().code(op) == vector::Print::CODE => print(rw, op),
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

fn atomic(rw: &mut Rewriter, operator: Binary, value: Value, place: &PlaceBuf) -> Option<Value> {
    if !rw.shape(value).lane.is_float() && operator != Binary::Mul {
        return None;
    }
    let ty = rw.ir().ty(value);
    let body = rw.module.new_block(&[ty]);
    rw.open(body);
    let new = rw.binary(operator, rw.ir().arguments(body)[0], value);
    rw.op(memref::AtomicYield::DEF).operands(&[new]).finish();
    rw.close(body);
    let region = rw.module.new_region(&[body]);
    let update = rw
        .op(memref::GenericAtomicRmw::DEF)
        .operands(&[place.memref])
        .operands(&place.indices);
    Some(update.region(region).value(ty))
}
