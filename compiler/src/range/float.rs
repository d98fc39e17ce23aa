//! Transfer functions on floats. Rounding preserves order, so limits round like any other value.

use super::Range;
use crate::scalar::{BinaryOp, Scalar, ScalarType, UnaryOp, fold};

pub(super) fn rounded(ty: ScalarType, least: f64, greatest: f64, may_be_nan: bool) -> Range {
    Range::Float {
        least: Scalar::float(ty, least).as_float(),
        greatest: Scalar::float(ty, greatest).as_float(),
        may_be_nan,
    }
}

pub(super) fn unary(op: UnaryOp, a: Range) -> Range {
    let (least, greatest, may_be_nan) = a.floats();
    let (least, greatest) = match op {
        UnaryOp::Negate => (-greatest, -least),
        UnaryOp::Abs => (least.max(-greatest).max(0.0), greatest.max(-least)),
        _ => unreachable!("floats have no {op:?}"),
    };
    Range::Float {
        least,
        greatest,
        may_be_nan,
    }
}

pub(super) fn binary(op: BinaryOp, ty: ScalarType, left: Range, right: Range) -> Range {
    if op.is_comparison() {
        return Range::of_type(ScalarType::Bool);
    }
    if matches!(op, BinaryOp::Min | BinaryOp::Max) {
        return extreme(op, left, right);
    }
    let (a, b, left_nan) = left.floats();
    let (c, d, right_nan) = right.floats();
    let has_zero = |least: f64, greatest: f64| least <= 0.0 && 0.0 <= greatest;
    let has_infinity = |least: f64, greatest: f64| least.is_infinite() || greatest.is_infinite();
    let is_singular_inside = match op {
        BinaryOp::Multiply => {
            has_zero(a, b) && has_infinity(c, d) || has_zero(c, d) && has_infinity(a, b)
        }
        BinaryOp::Divide => has_zero(c, d),
        _ => false,
    };
    let corners = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| fold::float_arithmetic(op, x, y));
    if is_singular_inside || corners.iter().any(|corner| corner.is_nan()) {
        return Range::ANY_FLOAT;
    }
    let least = corners.into_iter().fold(f64::INFINITY, f64::min);
    let greatest = corners.into_iter().fold(f64::NEG_INFINITY, f64::max);
    rounded(ty, least, greatest, left_nan || right_nan)
}

/// `min` or `max`. Where one operand is NaN, the result is the other.
fn extreme(op: BinaryOp, left: Range, right: Range) -> Range {
    let (a, b, left_nan) = left.floats();
    let (c, d, right_nan) = right.floats();
    let choose = if op == BinaryOp::Min {
        f64::min
    } else {
        f64::max
    };
    let numbers = |least, greatest| Range::Float {
        least,
        greatest,
        may_be_nan: left_nan && right_nan,
    };
    let mut range = numbers(choose(a, c), choose(b, d));
    if left_nan {
        range = range.union(numbers(c, d));
    }
    if right_nan {
        range = range.union(numbers(a, b));
    }
    range
}

/// Widens the range of a sum or difference by the rounding that a fused multiply-add skips.
pub(super) fn with_slack(
    sum: Range,
    op: BinaryOp,
    ty: ScalarType,
    left: Range,
    right: Range,
) -> Range {
    const RELATIVE: f64 = 1e-6;
    let (least, greatest, may_be_nan) = sum.floats();
    let (a, b, _) = left.floats();
    let (c, d, _) = right.floats();
    let slack = RELATIVE * [a, b, c, d].map(f64::abs).into_iter().fold(0.0, f64::max);
    if slack.is_infinite() {
        return Range::ANY_FLOAT;
    }
    let stays_positive = op == BinaryOp::Add && a >= 0.0 && c >= 0.0;
    let least = if stays_positive {
        least * (1.0 - RELATIVE)
    } else {
        least - slack
    };
    rounded(ty, least, greatest + slack, may_be_nan)
}
