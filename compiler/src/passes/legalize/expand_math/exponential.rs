//! Exponentials, logarithms, powers and the hyperbolic functions.

use std::f64::consts::{LN_2, LOG2_E};

use super::{polynomial, unless};
use crate::ir::Binary::*;
use crate::ir::{Cast, FloatTest, IntTest, Lane, Library, Rewriter, Unary, Value};
use crate::passes::legalize::expand_arith::copy_sign;

/// `LN_2`, as a part whose small multiples are exact in `f32`, and the rest.
const LN_2_HIGH: f64 = 0.693359375;
const LN_2_LOW: f64 = LN_2 - LN_2_HIGH;
/// Beyond this, `exp` and its relatives are 0 or infinite in `f32`.
const EXP_LIMIT: f64 = 105.0;

/// `(exp(x) - 1 - x) / x^2` within `LN_2 / 2` of zero, fitted for the least relative error of `exp`:
/// 3e-9 for `f32`, and 5e-11 for `f64`.
const EXP_TAILS: [&[f64]; 2] = [
    &[
        0.499999934431,
        0.166665205616,
        0.0416683888733,
        0.00836872538817,
        0.00138145808625,
    ],
    &[
        0.500000006773,
        0.166666658684,
        0.0416662947715,
        0.00833349715492,
        0.0013944672883,
        0.000197903285353,
    ],
];
/// `(2 * atanh(s) / s - 2) / s^2` in powers of `s^2`, fitted likewise for `log`: 8e-10 and 5e-12.
const LOG_TAILS: [&[f64]; 2] = [
    &[0.666667765269, 0.399775216556, 0.298723105926],
    &[
        0.666666656437,
        0.400003356361,
        0.285372781382,
        0.235827652561,
    ],
];

fn tail(rw: &mut Rewriter, x: Value, tails: [&[f64]; 2]) -> Value {
    let coefficients = tails[usize::from(rw.shape(x).lane == Lane::F64)];
    polynomial(rw, x, coefficients.iter().copied())
}

fn fraction_bits(lane: Lane) -> i64 {
    if lane == Lane::F32 { 23 } else { 52 }
}

/// The integer `n` and the small `p` for which `exp(x)` is `2^n * (1 + p)`.
fn exp_parts(rw: &mut Rewriter, x: Value) -> (Value, Value) {
    let x = unless(rw, x, (x, FloatTest::Ogt, EXP_LIMIT), EXP_LIMIT);
    let x = unless(rw, x, (x, FloatTest::Olt, -EXP_LIMIT), -EXP_LIMIT);
    // Adding this rounds to an integer, and leaves that in the lowest bits.
    let lane = rw.shape(x).lane;
    let rounder = 1.5 * (1u64 << fraction_bits(lane)) as f64;
    let scaled = rw.with_float(FMul, x, LOG2_E);
    let shifted = rw.with_float(FAdd, scaled, rounder);
    let (n, bits) = (rw.with_float(FSub, shifted, rounder), rw.bits_of(shifted));
    let parts: &[f64] = if lane == Lane::F32 {
        &[LN_2_HIGH, LN_2_LOW]
    } else {
        &[LN_2]
    };
    let reduced = parts.iter().fold(x, |rest, &part| {
        let multiple = rw.with_float(FMul, n, part);
        rw.binary(FSub, rest, multiple)
    });
    let (square, tail) = (
        rw.binary(FMul, reduced, reduced),
        tail(rw, reduced, EXP_TAILS),
    );
    let tail = rw.binary(FMul, square, tail);
    (
        rw.with_int(Sub, bits, lane.float_bits(rounder) as i64),
        rw.binary(FAdd, reduced, tail),
    )
}

fn power_of_two(rw: &mut Rewriter, n: Value, lane: Lane) -> Value {
    let exponent = rw.with_int(Shl, n, fraction_bits(lane));
    let bits = rw.with_int(Add, exponent, lane.float_bits(1.0) as i64);
    rw.cast(Cast::Bits, bits, lane)
}

pub(super) fn exp(rw: &mut Rewriter, x: Value) -> Value {
    let lane = rw.shape(x).lane;
    let (n, small) = exp_parts(rw, x);
    // In `f32`, one power of two cannot reach from the subnormals to infinity.
    let steps = if lane == Lane::F32 {
        let half = rw.with_int(ShrS, n, 1);
        vec![half, rw.binary(Sub, n, half)]
    } else {
        vec![n]
    };
    steps
        .into_iter()
        .fold(rw.with_float(FAdd, small, 1.0), |value, step| {
            let scale = power_of_two(rw, step, lane);
            rw.binary(FMul, value, scale)
        })
}

/// The logarithm of an `f32`, worked out in `lane`.
pub(super) fn log(rw: &mut Rewriter, x: Value, lane: Lane) -> Value {
    let (fraction, exponent) = fraction_and_exponent(rw, x);
    let exponent = unless(rw, exponent, (x, FloatTest::Olt, 0.0), f64::NAN);
    log_of_parts(rw, [fraction, exponent], lane)
}

/// For an `f32` that is not negative. The fraction is within a factor of `sqrt(2)` of 1, even where
/// the exponent has to be infinite or NaN.
fn fraction_and_exponent(rw: &mut Rewriter, x: Value) -> (Value, Value) {
    let is_subnormal = rw.compare_float_with(FloatTest::Olt, x, f32::MIN_POSITIVE.into());
    let enlarged = rw.with_float(FMul, x, 2f64.powi(23));
    let normal = rw.select(is_subnormal, enlarged, x);
    let bits = rw.bits_of(normal);
    let above_root_half = rw.with_int(Sub, bits, 0.5f32.sqrt().to_bits().into());
    let exponent = rw.with_int(ShrS, above_root_half, 23);
    let (in_place, corrected) = (
        rw.with_int(Shl, exponent, 23),
        rw.with_int(Sub, exponent, 23),
    );
    let (fraction, exponent) = (
        rw.binary(Sub, bits, in_place),
        rw.select(is_subnormal, corrected, exponent),
    );
    let (fraction, exponent) = (
        rw.cast(Cast::Bits, fraction, Lane::F32),
        rw.cast(Cast::SToF, exponent, Lane::F32),
    );
    let is_finite = rw.compare_float_with(FloatTest::Olt, x, f64::INFINITY);
    let exponent = rw.select(is_finite, exponent, x);
    (
        fraction,
        unless(rw, exponent, (x, FloatTest::Oeq, 0.0), f64::NEG_INFINITY),
    )
}

fn log_of_parts(rw: &mut Rewriter, parts: [Value; 2], lane: Lane) -> Value {
    let [fraction, exponent] = parts.map(|single| rw.cast(Cast::ExtF, single, lane));
    // With f = fraction - 1 and s = f / (2 + f), log(fraction) = 2 atanh(s) = f - s * (f - tail).
    let (f, denominator) = (
        rw.with_float(FSub, fraction, 1.0),
        rw.with_float(FAdd, fraction, 1.0),
    );
    let s = rw.binary(FDiv, f, denominator);
    let square = rw.binary(FMul, s, s);
    let tail = tail(rw, square, LOG_TAILS);
    let tail = rw.binary(FMul, square, tail);
    let difference = rw.binary(FSub, f, tail);
    let correction = rw.binary(FMul, s, difference);
    let (small, large) = (
        rw.binary(FSub, f, correction),
        rw.with_float(FMul, exponent, LN_2),
    );
    rw.binary(FAdd, large, small)
}

/// Under `fast_math` it stays in `f32`, so its error grows with the logarithm of the result.
pub(super) fn pow(rw: &mut Rewriter, x: Value, y: Value) -> Value {
    let lane = if rw.may_contract {
        Lane::F32
    } else {
        Lane::F64
    };
    let magnitude = rw.unary(Unary::FAbs, x);
    let parts = fraction_and_exponent(rw, magnitude);
    let (logarithm, factor) = (
        log_of_parts(rw, parts.into(), lane),
        rw.cast(Cast::ExtF, y, lane),
    );
    let product = rw.binary(FMul, logarithm, factor);
    let power = exp(rw, product);
    let unsigned = rw.cast(Cast::TruncF, power, Lane::F32);
    signed_power(rw, x, y, unsigned)
}

/// Whether a fractional power of `x` is not a real number.
fn has_no_root(rw: &mut Rewriter, x: Value) -> Value {
    let is_negative = rw.compare_float_with(FloatTest::Olt, x, 0.0);
    let is_finite = rw.compare_float_with(FloatTest::Ogt, x, f64::NEG_INFINITY);
    rw.binary(And, is_negative, is_finite)
}

/// `pow(x, y)`, from the power of the magnitude of `x`.
pub(super) fn signed_power(rw: &mut Rewriter, x: Value, y: Value, unsigned: Value) -> Value {
    let lane = rw.shape(y).lane;
    let constant = rw.ir().constant(y).map(|bits| match lane {
        Lane::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    });
    if constant.is_some_and(|y| y.is_finite() && y.fract() != 0.0) {
        let (is_undefined, nan) = (has_no_root(rw, x), rw.float(x, f64::NAN));
        return rw.select(is_undefined, nan, unsigned);
    }
    let magnitude = rw.unary(Unary::FAbs, x);
    let half = rw.with_float(FMul, y, 0.5);
    let [y_is_fractional, half_is_fractional] = [y, half].map(|value| {
        let whole = rw.unary(Unary::Trunc, value);
        rw.compare_floats(FloatTest::Une, whole, value)
    });
    // Both are fractional for 0.5, and only the half is for an odd number.
    let y_is_whole = rw.not(y_is_fractional);
    let (is_odd, signed) = (
        rw.binary(And, y_is_whole, half_is_fractional),
        copy_sign(rw, unsigned, x),
    );
    let result = rw.select(is_odd, signed, unsigned);

    let has_no_root = has_no_root(rw, x);
    let (is_undefined, nan) = (
        rw.binary(And, has_no_root, y_is_fractional),
        rw.float(x, f64::NAN),
    );
    let result = rw.select(is_undefined, nan, result);

    let y_magnitude = rw.unary(Unary::FAbs, y);
    let y_bits = rw.bits_of(y_magnitude);
    let is_infinite = rw.compare_with(IntTest::Eq, y_bits, lane.float_bits(f64::INFINITY) as i64);
    let base = rw.select(is_infinite, magnitude, x);
    let result = unless(rw, result, (base, FloatTest::Oeq, 1.0), 1.0);
    unless(rw, result, (y, FloatTest::Oeq, 0.0), 1.0)
}

/// Works from `exp(|x|) - 1`, which loses nothing near zero.
pub(super) fn hyperbolic(rw: &mut Rewriter, function: Library, x: Value) -> Value {
    let x = rw.cast(Cast::ExtF, x, Lane::F64);
    let magnitude = rw.unary(Unary::FAbs, x);
    let argument = if function == Library::Tanh {
        rw.binary(FAdd, magnitude, magnitude)
    } else {
        magnitude
    };
    let (n, small) = exp_parts(rw, argument);
    let scale = power_of_two(rw, n, Lane::F64);
    let (scaled, whole) = (
        rw.binary(FMul, scale, small),
        rw.with_float(FSub, scale, 1.0),
    );
    let excess = rw.binary(FAdd, scaled, whole);
    let denominator = rw.with_float(
        FAdd,
        excess,
        if function == Library::Tanh { 2.0 } else { 1.0 },
    );
    let ratio = rw.binary(FDiv, excess, denominator);
    if function == Library::Tanh {
        return copy_sign(rw, ratio, x);
    }
    let twice = rw.binary(
        if function == Library::Sinh {
            FAdd
        } else {
            FSub
        },
        excess,
        ratio,
    );
    let half = rw.with_float(FMul, twice, 0.5);
    if function == Library::Sinh {
        copy_sign(rw, half, x)
    } else {
        rw.with_float(FAdd, half, 1.0)
    }
}

/// `log(1 + excess)`, for an `excess` in `f64` that is not negative.
fn log_of_one_plus(rw: &mut Rewriter, excess: Value) -> Value {
    // The sum must fit an `f32`.
    let is_huge = rw.compare_float_with(FloatTest::Ogt, excess, 1e30);
    let quarter = rw.with_float(FMul, excess, 0.25);
    let excess = rw.select(is_huge, quarter, excess);
    let sum = rw.with_float(FAdd, excess, 1.0);
    let single = rw.cast(Cast::TruncF, sum, Lane::F32);
    let (coarse, rounded) = (
        log(rw, single, Lane::F64),
        rw.cast(Cast::ExtF, single, Lane::F64),
    );

    let kept = rw.with_float(FSub, rounded, 1.0);
    let lost = rw.binary(FSub, excess, kept);
    let between = rw.binary(FAdd, sum, rounded);
    let between = rw.with_float(FMul, between, 0.5);
    let correction = rw.binary(FDiv, lost, between);
    let correction = unless(rw, correction, (excess, FloatTest::Ogt, 1e30), 0.0);
    let result = rw.binary(FAdd, coarse, correction);
    let restored = rw.with_float(FAdd, result, 2.0 * LN_2);
    rw.select(is_huge, restored, result)
}

pub(super) fn inverse_hyperbolic(rw: &mut Rewriter, function: Library, x: Value) -> Value {
    let x = rw.cast(Cast::ExtF, x, Lane::F64);
    let (magnitude, one) = (rw.unary(Unary::FAbs, x), rw.float(x, 1.0));
    let square = rw.binary(FMul, x, x);
    match function {
        Library::Asinh => {
            let sum = rw.binary(FAdd, square, one);
            let root = rw.unary(Unary::Sqrt, sum);
            // `root - 1`, in a form that loses nothing near zero.
            let above = rw.binary(FAdd, root, one);
            let rest = rw.binary(FDiv, square, above);
            let rest = unless(rw, rest, (magnitude, FloatTest::Oeq, f64::INFINITY), 0.0);
            let excess = rw.binary(FAdd, magnitude, rest);
            let result = log_of_one_plus(rw, excess);
            copy_sign(rw, result, x)
        }
        Library::Acosh => {
            let (rest, below) = (rw.binary(FSub, square, one), rw.binary(FSub, x, one));
            let root = rw.unary(Unary::Sqrt, rest);
            let excess = rw.binary(FAdd, below, root);
            log_of_one_plus(rw, excess)
        }
        _ => {
            let (twice, rest) = (
                rw.binary(FAdd, magnitude, magnitude),
                rw.binary(FSub, one, magnitude),
            );
            let excess = rw.binary(FDiv, twice, rest);
            let double = log_of_one_plus(rw, excess);
            let result = rw.with_float(FMul, double, 0.5);
            let result = unless(rw, result, (magnitude, FloatTest::Ogt, 1.0), f64::NAN);
            copy_sign(rw, result, x)
        }
    }
}
