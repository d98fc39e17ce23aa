//! Transfer functions on integers. They give the result before it wraps: [`wrap`] finishes it.

use crate::scalar::{BinaryOp, IntType, UnaryOp};

/// The least and greatest value.
pub(crate) type Bounds = (i128, i128);

pub(crate) fn is_within(inner: Bounds, outer: Bounds) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

pub(crate) fn union(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The values of `ty` that have the same low bits. This also reads signed bits as unsigned.
pub(crate) fn wrap(ty: IntType, (least, greatest): Bounds) -> Bounds {
    let wrapped = (ty.wrap(least), ty.wrap(greatest));
    // An end at the limit of `i128` has saturated, so its low bits mean nothing.
    let is_exact = least != i128::MIN && greatest != i128::MAX;
    if is_exact && greatest.checked_sub(least) == Some(wrapped.1 - wrapped.0) {
        wrapped
    } else {
        ty.limits()
    }
}

pub(crate) fn saturate(ty: IntType, (least, greatest): Bounds) -> Bounds {
    let (floor, ceiling) = ty.limits();
    (least.clamp(floor, ceiling), greatest.clamp(floor, ceiling))
}

pub(crate) fn unary(op: UnaryOp, ty: IntType, (least, greatest): Bounds) -> Bounds {
    match op {
        UnaryOp::Negate => (-greatest, -least),
        UnaryOp::Abs => (least.max(-greatest).max(0), greatest.max(-least)),
        UnaryOp::Not if ty.is_signed => (!greatest, !least),
        UnaryOp::Not => (ty.limits().1 - greatest, ty.limits().1 - least),
        UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros => (0, ty.bits.into()),
    }
}

pub(crate) fn multiply(a: Bounds, b: Bounds) -> Bounds {
    corners(a, b, i128::saturating_mul)
}

/// A comparison gives 0, 1 or either.
pub(crate) fn binary(op: BinaryOp, ty: IntType, left: Bounds, right: Bounds) -> Bounds {
    let (a, b) = left;
    let (c, d) = right;
    let decided = |always: bool, never: bool| (i128::from(always), i128::from(!never));
    let is_one_value = a == d && b == c;
    let last_bit = i128::from(ty.bits) - 1;
    let amounts = if is_within(right, (0, last_bit)) {
        right
    } else {
        (0, last_bit)
    };
    // The least run of ones that covers every bit but the sign's, of both operands.
    let ones = || (b.max(d).max(!a).max(!c) as u128 + 1).next_power_of_two() as i128 - 1;
    match op {
        BinaryOp::Add => (a + c, b + d),
        BinaryOp::Subtract => (a - d, b - c),
        BinaryOp::Multiply => multiply(left, right),
        BinaryOp::Divide if c > 0 || d < 0 => corners(left, right, i128::div_euclid),
        BinaryOp::Divide if c == 0 => (a.min(0), b.max(0)),
        BinaryOp::Divide => (-b.max(-a), b.max(-a)),
        BinaryOp::Remainder if a >= 0 && b < c => left,
        BinaryOp::Remainder if a >= 0 => (0, (d.max(-c) - 1).clamp(0, b)),
        BinaryOp::Remainder => (0, (d.max(-c) - 1).max(0)),
        BinaryOp::Min => (a.min(c), b.min(d)),
        BinaryOp::Max => (a.max(c), b.max(d)),
        BinaryOp::SaturatingAdd => saturate(ty, (a + c, b + d)),
        BinaryOp::SaturatingSubtract => saturate(ty, (a - d, b - c)),
        BinaryOp::And if a >= 0 && c >= 0 => (0, b.min(d)),
        BinaryOp::And if a >= 0 => (0, b),
        BinaryOp::And if c >= 0 => (0, d),
        BinaryOp::Or if a >= 0 && c >= 0 => (a.max(c), ones()),
        BinaryOp::Xor if a >= 0 && c >= 0 => (0, ones()),
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => (!ones(), ones()),
        BinaryOp::ShiftLeft => multiply(left, (1 << amounts.0, 1 << amounts.1)),
        BinaryOp::ShiftRight => corners(left, amounts, |value, amount| value >> amount),
        BinaryOp::Less => decided(b < c, a >= d),
        BinaryOp::LessOrEqual => decided(b <= c, a > d),
        BinaryOp::Equal => decided(is_one_value, b < c || d < a),
        BinaryOp::NotEqual => decided(b < c || d < a, is_one_value),
    }
}

/// For an operation that is monotonic in each operand while the other is fixed.
fn corners((a, b): Bounds, (c, d): Bounds, apply: impl Fn(i128, i128) -> i128) -> Bounds {
    let [p, q, r, s] = [apply(a, c), apply(a, d), apply(b, c), apply(b, d)];
    (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}
