//! Random types, values and operations, for property tests.

use fastrand::Rng;

use super::BinaryOp::{self, *};
use super::{MathFn, Scalar, ScalarType, UnaryOp};

pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Any type but `handle`.
pub(crate) fn ty(rng: &mut Rng) -> ScalarType {
    pick(rng, &ScalarType::ALL[..ScalarType::Handle as usize])
}

/// Small values and those at the edges of the type come up often.
pub(crate) fn value(rng: &mut Rng, ty: ScalarType) -> Scalar {
    const EDGES: [f64; 7] = [
        0.0,
        -0.0,
        0.5,
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        65520.0,
    ];
    match (rng.u8(..3), ty.is_float()) {
        (0, _) => Scalar::from_bits(ty, rng.u64(..)),
        (1, true) => Scalar::float(ty, pick(rng, &EDGES)),
        (_, true) => Scalar::float(ty, f64::from(rng.i32(-1200..1200)) / 4.0),
        (1, false) => Scalar::integer(ty, (1 << rng.u32(..ty.bits())) + rng.i128(-1..=1)),
        (_, false) => Scalar::integer(ty, rng.i128(-9..=40)),
    }
}

pub(crate) fn unary_op(rng: &mut Rng, ty: ScalarType) -> UnaryOp {
    use UnaryOp::*;
    match ty {
        ScalarType::Bool => Not,
        _ if ty.is_float() => pick(rng, &[Negate, Abs]),
        _ => pick(
            rng,
            &[Negate, Abs, Not, CountOnes, LeadingZeros, TrailingZeros],
        ),
    }
}

pub(crate) fn binary_op(rng: &mut Rng, ty: ScalarType) -> BinaryOp {
    let choices: &[BinaryOp] = match rng.u8(..5) {
        0 => &[Equal, NotEqual, Less, LessOrEqual],
        _ if ty == ScalarType::Bool => &[And, Or, Xor],
        1 if ty.is_integer() => &[And, Or, Xor, Remainder],
        2 if ty.is_integer() => &[ShiftLeft, ShiftRight, SaturatingAdd, SaturatingSubtract],
        _ => &[Add, Subtract, Multiply, Divide, Min, Max],
    };
    pick(rng, choices)
}

pub(crate) fn math_fn(rng: &mut Rng) -> MathFn {
    use MathFn::*;
    let all = [
        Floor, Ceil, Round, Trunc, Sqrt, Fma, Exp, Log, Pow, Sin, Cos, Tan, Asin, Acos, Atan,
        Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf,
    ];
    pick(rng, &all)
}
