//! `emulate-half`: computes with `f16` and `bf16` in `f32`, rounding after each op.
//!
//! `f32` has more than twice their precision, so rounding twice gives what rounding once would. An
//! `f64` is first rounded to odd, for the same end. Afterwards half floats are only moved, selected,
//! cast to bits and, if that is kept, converted.
//!
//! ```text
//! %c = addf %a, %b : f16      =>      %c = truncf (addf (extf %a), (extf %b) : f32) : f16
//! ```

use crate::ir::Binary::*;
use crate::ir::{
    Cast, FloatTest, IntTest, Lane, Module, Node, Op, Rewriter, Unary, Value, rewrite,
};

const I32: Lane = Lane::Int(32);
/// The bits that an `f32`'s fraction has beyond an `f16`'s.
const EXTRA_BITS: i64 = 13;
/// The difference between the biases of their exponents, in place in an `f32`.
const REBIAS: i64 = (127 - 15) << 23;
const F32_INFINITY: i64 = 0xff << 23;
const F16_INFINITY: i64 = 0x1f << 10;
/// The least normal `f16`, as an `f32`.
const LEAST_NORMAL: i64 = REBIAS + (1 << 23);

/// What becomes of the conversions between `f16` and `f32`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conversions {
    Kept,
    Emulated,
}

pub(crate) fn run(module: &mut Module, functions: &[Op], conversions: Conversions) {
    rewrite(module, functions, |rw, op| {
        emulate(rw, op, conversions).into()
    });
}

fn emulate(rw: &mut Rewriter, op: Op, conversions: Conversions) -> Option<Value> {
    let ir = rw.ir();
    let shape = ir.try_shape(*ir.results(op).last()?)?;
    let from = ir.try_shape(*ir.operands(op).first()?)?.lane;
    if !from.is_half() && !shape.lane.is_half() {
        return None;
    }
    let node = ir.node(op).as_lanewise()?;
    if matches!(node, Node::Select(..) | Node::Cast(Cast::Bits, _)) {
        return None;
    }
    let needs_double =
        matches!(node, Node::Fma(..)) || shape.lane == Lane::BF16 && !from.is_float();
    let working = if needs_double { Lane::F64 } else { Lane::F32 };
    let is_kept = |lane| conversions == Conversions::Kept && lane == Lane::F16;
    let node = node.map_operands(|operand| {
        if !rw.shape(operand).lane.is_half() {
            return operand;
        }
        let single = if is_kept(rw.shape(operand).lane) {
            rw.cast(Cast::ExtF, operand, Lane::F32)
        } else {
            widen(rw, operand)
        };
        rw.cast(Cast::ExtF, single, working)
    });
    let exact = match node {
        Node::Cast(Cast::ExtF, operand) => return Some(rw.cast(Cast::ExtF, operand, shape.lane)),
        Node::Cast(Cast::TruncF, operand) => operand,
        _ if shape.lane.is_half() => rw.build(node, shape.with(working)),
        _ => return Some(rw.build(node, shape)),
    };
    Some(
        if is_kept(shape.lane) && rw.shape(exact).lane == Lane::F32 {
            rw.cast(Cast::TruncF, exact, Lane::F16)
        } else {
            narrow(rw, exact, shape.lane)
        },
    )
}

fn widen(rw: &mut Rewriter, half: Value) -> Value {
    let bits = rw.bits_of(half);
    let bits = rw.cast(Cast::ExtU, bits, I32);
    let high = rw.with_int(Shl, bits, 16);
    if rw.shape(half).lane == Lane::BF16 {
        return rw.cast(Cast::Bits, high, Lane::F32);
    }
    let magnitude = rw.with_int(And, bits, 0x7fff);
    let shifted = rw.with_int(Shl, magnitude, EXTRA_BITS);
    let (normal, special) = (
        rw.with_int(Add, shifted, REBIAS),
        rw.with_int(Or, shifted, F32_INFINITY),
    );
    let count = rw.cast(Cast::SToF, magnitude, Lane::F32);
    let subnormal = rw.with_float(FMul, count, 0.5f64.powi(24));
    let subnormal = rw.bits_of(subnormal);
    let is_subnormal = rw.compare_with(IntTest::Slt, magnitude, 1 << 10);
    let is_finite = rw.compare_with(IntTest::Slt, magnitude, F16_INFINITY);
    let finite = rw.select(is_subnormal, subnormal, normal);
    let (unsigned, sign) = (
        rw.select(is_finite, finite, special),
        rw.with_int(And, high, 1 << 31),
    );
    let signed = rw.binary(Or, unsigned, sign);
    rw.cast(Cast::Bits, signed, Lane::F32)
}

fn narrow(rw: &mut Rewriter, wide: Value, lane: Lane) -> Value {
    let bits = if rw.shape(wide).lane == Lane::F64 {
        round_to_odd(rw, wide)
    } else {
        rw.bits_of(wide)
    };
    let magnitude = rw.with_int(And, bits, i32::MAX.into());
    let (number, quiet_nan, dropped) = match lane {
        Lane::BF16 => (shift_rounding(rw, magnitude, 16), 0x7fc0, 16),
        _ => (f16_magnitude(rw, magnitude), 0x7e00, EXTRA_BITS),
    };
    let payload = rw.with_int(ShrU, magnitude, dropped);
    let payload = rw.with_int(And, payload, 0x7fff);
    let (is_nan, nan) = (
        rw.compare_with(IntTest::Sgt, magnitude, F32_INFINITY),
        rw.with_int(Or, payload, quiet_nan),
    );
    let (unsigned, high) = (rw.select(is_nan, nan, number), rw.with_int(ShrU, bits, 16));
    let sign = rw.with_int(And, high, 0x8000);
    let signed = rw.binary(Or, unsigned, sign);
    let short = rw.cast(Cast::Trunc, signed, Lane::Int(16));
    rw.cast(Cast::Bits, short, lane)
}

fn f16_magnitude(rw: &mut Rewriter, magnitude: Value) -> Value {
    let rebiased = rw.with_int(Sub, magnitude, REBIAS);
    let normal = shift_rounding(rw, rebiased, EXTRA_BITS);
    let normal = rw.with_int(MinU, normal, F16_INFINITY);
    // Floats from 0.5 on are spaced as subnormal halves are, so the addition rounds.
    let float = rw.cast(Cast::Bits, magnitude, Lane::F32);
    let aligned = rw.with_float(FAdd, float, 0.5);
    let aligned = rw.bits_of(aligned);
    let subnormal = rw.with_int(Sub, aligned, 0.5f32.to_bits().into());
    let is_subnormal = rw.compare_with(IntTest::Slt, magnitude, LEAST_NORMAL);
    rw.select(is_subnormal, subnormal, normal)
}

/// Shifts right, rounding ties to even.
fn shift_rounding(rw: &mut Rewriter, bits: Value, amount: i64) -> Value {
    let kept = rw.with_int(ShrU, bits, amount);
    let (parity, nudged) = (
        rw.with_int(And, kept, 1),
        rw.with_int(Add, bits, (1 << (amount - 1)) - 1),
    );
    let nudged = rw.binary(Add, nudged, parity);
    rw.with_int(ShrU, nudged, amount)
}

/// The bits of the `f32` toward zero, made odd if it is inexact. Rounding that again is harmless.
fn round_to_odd(rw: &mut Rewriter, double: Value) -> Value {
    let nearest = rw.cast(Cast::TruncF, double, Lane::F32);
    let (bits, back) = (rw.bits_of(nearest), rw.cast(Cast::ExtF, nearest, Lane::F64));
    let (exact, rounded) = (rw.unary(Unary::FAbs, double), rw.unary(Unary::FAbs, back));
    let went_up = rw.compare_floats(FloatTest::Ogt, rounded, exact);
    let is_inexact = rw.compare_floats(FloatTest::Une, rounded, exact);
    let (step, odd) = (
        rw.cast(Cast::ExtS, went_up, I32),
        rw.cast(Cast::ExtU, is_inexact, I32),
    );
    let toward_zero = rw.binary(Add, bits, step);
    rw.binary(Or, toward_zero, odd)
}
