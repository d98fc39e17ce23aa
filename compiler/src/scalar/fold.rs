//! The constant folder: the language's arithmetic on single values.
//!
//! Every phase folds with this. The reference evaluator has arithmetic of its own, and a test holds
//! the two together.

use std::cmp::Ordering;

use super::{BinaryOp, IntType, MathFn, Scalar, ScalarType, UnaryOp};

pub(crate) fn unary(op: UnaryOp, a: Scalar) -> Scalar {
    let ty = a.ty();
    let sign = 1 << (ty.bits() - 1);
    match op {
        UnaryOp::Negate if ty.is_float() => Scalar::from_bits(ty, a.bits() ^ sign),
        UnaryOp::Abs if ty.is_float() => Scalar::from_bits(ty, a.bits() & !sign),
        _ => Scalar::integer(ty, integer_unary(op, ty.int_type(), a.as_integer())),
    }
}

/// The operands have one type, which has the operation.
pub(crate) fn binary(op: BinaryOp, a: Scalar, b: Scalar) -> Scalar {
    let ty = a.ty();
    if !ty.is_float() {
        let value = integer_binary(op, ty.int_type(), a.as_integer(), b.as_integer());
        let ty = if op.is_comparison() {
            ScalarType::Bool
        } else {
            ty
        };
        return Scalar::integer(ty, value);
    }
    let (x, y) = (a.as_float(), b.as_float());
    match op {
        _ if op.is_comparison() => Scalar::boolean(holds(op, x.partial_cmp(&y))),
        BinaryOp::Min if x < y || y.is_nan() => a,
        BinaryOp::Max if x > y || y.is_nan() => a,
        BinaryOp::Min | BinaryOp::Max => b,
        // Doing one operation in f64 and rounding again gives the narrower type's own result.
        _ => Scalar::float(ty, float_arithmetic(op, x, y)),
    }
}

/// `a` is a value of `ty`, and so is the result.
pub(crate) fn integer_unary(op: UnaryOp, ty: IntType, a: i128) -> i128 {
    let bits = (a as u64) << (64 - ty.bits);
    ty.wrap(match op {
        UnaryOp::Negate => -a,
        UnaryOp::Not => !a,
        UnaryOp::Abs => a.abs(),
        UnaryOp::CountOnes => bits.count_ones().into(),
        UnaryOp::LeadingZeros => bits.leading_zeros().min(ty.bits).into(),
        UnaryOp::TrailingZeros => a.trailing_zeros().min(ty.bits).into(),
    })
}

/// `a` and `b` are values of `ty`, and so is the result, but that a comparison gives 0 or 1.
pub(crate) fn integer_binary(op: BinaryOp, ty: IntType, a: i128, b: i128) -> i128 {
    let (least, greatest) = ty.limits();
    let amount = || b.rem_euclid(ty.bits.into());
    ty.wrap(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div_euclid(b).unwrap_or(0),
        BinaryOp::Remainder => a.checked_rem_euclid(b).unwrap_or(0),
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        BinaryOp::SaturatingAdd => (a + b).clamp(least, greatest),
        BinaryOp::SaturatingSubtract => (a - b).clamp(least, greatest),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a << amount(),
        BinaryOp::ShiftRight => a >> amount(),
        BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::Less | BinaryOp::LessOrEqual => {
            return holds(op, Some(a.cmp(&b))).into();
        }
    })
}

/// `+`, `-`, `*` or `/`.
pub(crate) fn float_arithmetic(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ => unreachable!("{op:?} is not arithmetic on floats"),
    }
}

/// Whether a comparison is true of operands in this order. A NaN has no order.
pub(crate) fn holds(comparison: BinaryOp, order: Option<Ordering>) -> bool {
    match comparison {
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOp::NotEqual => order.is_none_or(Ordering::is_ne),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
        _ => unreachable!("{comparison:?} is not a comparison"),
    }
}

/// Integers wrap; floats truncate and saturate, with NaN giving 0; `bool` is `!= 0`.
pub(crate) fn cast(to: ScalarType, a: Scalar) -> Scalar {
    match (a.ty().is_float(), to) {
        (true, ScalarType::Bool) => Scalar::boolean(a.as_float() != 0.0),
        (false, ScalarType::Bool) => Scalar::boolean(a.bits() != 0),
        (true, _) if to.is_float() => Scalar::float(to, a.as_float()),
        (true, _) => saturate(to, a.as_float() as i128),
        (false, _) if to.is_float() => Scalar::float(to, integer_to_float(to, a.as_integer())),
        (false, _) => Scalar::integer(to, a.as_integer()),
    }
}

/// The value of an integer type that is nearest to `value`.
pub(crate) fn saturate(to: ScalarType, value: i128) -> Scalar {
    let (least, greatest) = to.limits();
    Scalar::integer(to, value.clamp(least, greatest))
}

/// Rounds once, which going through `f64` would not do for `f32`.
pub(crate) fn integer_to_float(to: ScalarType, value: i128) -> f64 {
    match to {
        ScalarType::F32 => (value as f32).into(),
        _ => Scalar::float(to, value as f64).as_float(),
    }
}

/// A function that is not exact may differ from the generated code's in the last bit. So only the
/// checker folds those: a later phase would make the result depend on the schedule.
pub(crate) fn math(function: MathFn, operands: &[Scalar]) -> Scalar {
    let ty = operands[0].ty();
    let operand = |at: usize| operands[at].as_float();
    let value = if function == MathFn::Fma && ty == ScalarType::F32 {
        libm::fmaf(operand(0) as f32, operand(1) as f32, operand(2) as f32).into()
    } else {
        math_in_f64(function, operand)
    };
    Scalar::float(ty, value)
}

/// `function` of as many operands as it takes.
pub(crate) fn math_in_f64(function: MathFn, operand: impl Fn(usize) -> f64) -> f64 {
    let unary = match function {
        MathFn::Fma => return libm::fma(operand(0), operand(1), operand(2)),
        MathFn::Pow => return libm::pow(operand(0), operand(1)),
        MathFn::Atan2 => return libm::atan2(operand(0), operand(1)),
        MathFn::Floor => f64::floor,
        MathFn::Ceil => f64::ceil,
        MathFn::Round => f64::round_ties_even,
        MathFn::Trunc => f64::trunc,
        MathFn::Sqrt => f64::sqrt,
        MathFn::Exp => libm::exp,
        MathFn::Log => libm::log,
        MathFn::Sin => libm::sin,
        MathFn::Cos => libm::cos,
        MathFn::Tan => libm::tan,
        MathFn::Asin => libm::asin,
        MathFn::Acos => libm::acos,
        MathFn::Atan => libm::atan,
        MathFn::Sinh => libm::sinh,
        MathFn::Cosh => libm::cosh,
        MathFn::Tanh => libm::tanh,
        MathFn::Asinh => libm::asinh,
        MathFn::Acosh => libm::acosh,
        MathFn::Atanh => libm::atanh,
        MathFn::Erf => libm::erf,
    };
    unary(operand(0))
}
