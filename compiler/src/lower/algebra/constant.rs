//! The language's arithmetic on constants.

use crate::pipeline::{BinaryOp, MathFn, Scalar, ScalarType, UnaryOp};

fn boolean(value: bool) -> Scalar {
    Scalar::integer(ScalarType::Bool, value.into())
}

pub(super) fn unary(op: UnaryOp, a: Scalar) -> Scalar {
    let ty = a.ty();
    if ty.is_float() {
        let sign = 1 << (ty.bits() - 1);
        return Scalar::from_bits(
            ty,
            if op == UnaryOp::Abs {
                a.bits() & !sign
            } else {
                a.bits() ^ sign
            },
        );
    }
    let value = match op {
        UnaryOp::Negate => -a.as_integer(),
        UnaryOp::Not => !a.as_integer(),
        UnaryOp::Abs => a.as_integer().abs(),
        UnaryOp::CountOnes => a.bits().count_ones().into(),
        UnaryOp::LeadingZeros => (a.bits().leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::TrailingZeros => a.bits().trailing_zeros().min(ty.bits()).into(),
    };
    Scalar::integer(ty, value)
}

pub(super) fn binary(op: BinaryOp, a: Scalar, b: Scalar) -> Option<Scalar> {
    let ty = a.ty();
    let order = if ty.is_float() {
        a.as_float().partial_cmp(&b.as_float())
    } else {
        Some(a.as_integer().cmp(&b.as_integer()))
    };
    Some(match op {
        BinaryOp::Equal => boolean(order.is_some_and(|order| order.is_eq())),
        BinaryOp::NotEqual => boolean(!order.is_some_and(|order| order.is_eq())),
        BinaryOp::Less => boolean(order.is_some_and(|order| order.is_lt())),
        BinaryOp::LessOrEqual => boolean(order.is_some_and(|order| order.is_le())),
        BinaryOp::Min if order.is_some_and(|order| order.is_lt()) => a,
        BinaryOp::Max if order.is_some_and(|order| order.is_gt()) => a,
        BinaryOp::Min | BinaryOp::Max => b,
        // Doing one operation in f64 and rounding again gives the narrower type's own result.
        _ if ty.is_float() => Scalar::float(ty, float_arithmetic(op, a.as_float(), b.as_float())?),
        _ => Scalar::integer(
            ty,
            integer_arithmetic(op, ty, a.as_integer(), b.as_integer()),
        ),
    })
}

pub(super) fn float_arithmetic(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Subtract => Some(a - b),
        BinaryOp::Multiply => Some(a * b),
        BinaryOp::Divide => Some(a / b),
        _ => None,
    }
}

fn integer_arithmetic(op: BinaryOp, ty: ScalarType, a: i128, b: i128) -> i128 {
    let (least, greatest) = ty.limits();
    let amount = b & i128::from(ty.bits() - 1);
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div_euclid(b).unwrap_or(0),
        BinaryOp::Remainder => a.checked_rem_euclid(b).unwrap_or(0),
        BinaryOp::SaturatingAdd => (a + b).clamp(least, greatest),
        BinaryOp::SaturatingSubtract => (a - b).clamp(least, greatest),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a << amount,
        BinaryOp::ShiftRight => a >> amount,
        _ => unreachable!("{op:?} is decided by the order of its operands"),
    }
}

pub(super) fn cast(ty: ScalarType, a: Scalar) -> Scalar {
    match (a.ty().is_float(), ty) {
        (true, ScalarType::Bool) => boolean(a.as_float() != 0.0),
        (false, ScalarType::Bool) => boolean(a.as_integer() != 0),
        (true, _) if ty.is_float() => Scalar::float(ty, a.as_float()),
        (true, _) => Scalar::integer(
            ty,
            (a.as_float() as i128).clamp(ty.limits().0, ty.limits().1),
        ),
        (false, _) if ty.is_float() => Scalar::float(ty, integer_to_float(ty, a.as_integer())),
        (false, _) => Scalar::integer(ty, a.as_integer()),
    }
}

/// Rounds once, which going through `f64` would not do for `f32`.
pub(super) fn integer_to_float(ty: ScalarType, value: i128) -> f64 {
    match ty {
        ScalarType::F32 => (value as f32).into(),
        _ => Scalar::float(ty, value as f64).as_float(),
    }
}

/// The exact functions of one operand, which all preserve order. The others are never folded,
/// since a folded result could differ from a computed one, and so depend on the schedule.
pub(super) fn exact_math(function: MathFn, a: f64) -> Option<f64> {
    match function {
        MathFn::Floor => Some(a.floor()),
        MathFn::Ceil => Some(a.ceil()),
        MathFn::Round => Some(a.round_ties_even()),
        MathFn::Trunc => Some(a.trunc()),
        MathFn::Sqrt => Some(a.sqrt()),
        _ => None,
    }
}
