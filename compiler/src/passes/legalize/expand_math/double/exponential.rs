//! Exponentials, logarithms, powers and the hyperbolic functions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::float::{FRACTION_BITS, Float, ROUNDER};
use crate::ir::FloatTest::{Oeq, Ogt, Olt};
use crate::ir::{Binary, Library};
use crate::passes::legalize::expand_math::exponential::signed_power;

/// `LN_2`, as a part whose multiples by any exponent are exact, and the rest.
const LN_2_HIGH: f64 = 0.6931471805592082;
const LN_2_LOW: f64 = 7.371002565167799e-13;
/// Well beyond where `exp` becomes 0 or infinite.
const EXP_LIMIT: f64 = 800.0;
const EXPONENT_BIAS: f64 = 1023.0;
/// Beyond this, adding 1 changes nothing.
const HUGE: f64 = (1u64 << 60) as f64;

/// `(exp(x) - 1 - x) / x^2` within `LN_2 / 2` of zero.
const EXP_TAIL: [f64; 11] = [
    0.5,
    0.1666666666666667,
    0.04166666666666667,
    0.00833333333332612,
    0.0013888888888883737,
    0.00019841269874873975,
    2.480158732558584e-05,
    2.755725533255441e-06,
    2.7557273594799413e-07,
    2.510524515390137e-08,
    2.0914707069612355e-09,
];
/// `(2 * atanh(s) - 2 * s - 2 / 3 * s^3) / s^5` in powers of `s * s`.
const LOG_TAIL: [f64; 8] = [
    0.4,
    0.2857142857142937,
    0.22222222221654733,
    0.1818181833565416,
    0.15384594934597912,
    0.1333480621210081,
    0.11706195689876644,
    0.11723603622948171,
];

/// The integer `n` and the small `p` for which `exp(x + low)` is `2^n * (1 + p)`.
fn exp_parts<'a>(x: Float<'a>, low: Option<Float>) -> (Float<'a>, Float<'a>) {
    let x = x.at_most(EXP_LIMIT).at_least(-EXP_LIMIT);
    let n = (x * LOG2_E).rounded();
    let rest = n * LN_2_LOW;
    let reduced = x - n * LN_2_HIGH - low.map_or(rest, |low| rest - low);
    (
        n,
        reduced + reduced * reduced * reduced.polynomial(&EXP_TAIL),
    )
}

fn power_of_two(n: Float) -> Float {
    (n + (ROUNDER + EXPONENT_BIAS)).on_bits(&[(Binary::Shl, FRACTION_BITS)])
}

/// One power of two cannot reach from the subnormals to infinity.
fn exp_of_parts<'a>((n, small): (Float<'a>, Float<'a>)) -> Float<'a> {
    let half = (n * 0.5).rounded();
    (small + 1.0) * power_of_two(half) * power_of_two(n - half)
}

pub(super) fn exp(x: Float) -> Float {
    exp_of_parts(exp_parts(x, None))
}

/// The fraction is within a factor of `sqrt(2)` of 1, even where the exponent has to be infinite or NaN.
fn fraction_and_exponent(x: Float) -> (Float, Float) {
    let [one, least] = [1.0, FRAC_1_SQRT_2].map(|number: f64| number.to_bits() as i64);
    let is_subnormal = x.is(Olt, f64::MIN_POSITIVE);
    let carried = x
        .unless(is_subnormal, x * HUGE)
        .on_bits(&[(Binary::Add, one - least)]);
    let fraction = carried.on_bits(&[
        (Binary::And, (1 << FRACTION_BITS) - 1),
        (Binary::Add, least),
    ]);
    let biased = carried.on_bits(&[
        (Binary::ShrU, FRACTION_BITS),
        (Binary::Or, ROUNDER.to_bits() as i64),
    ]);
    let exponent = biased - (ROUNDER + EXPONENT_BIAS);
    let exponent = exponent.unless(is_subnormal, exponent - HUGE.log2());
    let exponent = x.unless(x.is(Olt, f64::INFINITY), exponent);
    (fraction, exponent.unless(x.is(Oeq, 0.0), f64::NEG_INFINITY))
}

pub(super) fn log(x: Float) -> Float {
    let (fraction, exponent) = fraction_and_exponent(x);
    let exponent = exponent.unless(x.is(Olt, 0.0), f64::NAN);
    // With f = fraction - 1 and s = f / (2 + f), log(fraction) = 2 atanh(s) = f - s * (f - tail).
    let f = fraction - 1.0;
    let s = f / (fraction + 1.0);
    let square = s * s;
    let tail = square * (square * square.polynomial(&LOG_TAIL) + 2.0 / 3.0);
    exponent * LN_2_HIGH + (f - (s * (f - tail) - exponent * LN_2_LOW))
}

/// A logarithm to about 63 bits, as a sum whose first term has 26.
fn precise_log<'a>(fraction: Float<'a>, exponent: Float<'a>) -> (Float<'a>, Float<'a>) {
    let f = fraction - 1.0;
    let reciprocal = 1.0 / (fraction + 1.0);
    // So few bits of `s` have an exact cube.
    let high = (f * reciprocal).leading(17);
    let f_high = f.leading(36);
    let low = (f - high * 2.0 - high * f_high - high * (f - f_high)) * reciprocal;
    let s = high + low;
    let square = s * s;

    let twice_cube = high * high * high * 2.0;
    let cubic = (twice_cube * (1.0 / 3.0)).leading(50);
    let cubic_rest =
        (twice_cube - cubic * 3.0 + low * 2.0 * (square + (s + high) * high)) * (1.0 / 3.0);
    let tail = s * square * square * square.polynomial(&LOG_TAIL);

    let (series, first_error) = (high * 2.0).fast_two_sum(cubic);
    let (sum, second_error) = (exponent * LN_2_HIGH).fast_two_sum(series);
    let rest = first_error + second_error + exponent * LN_2_LOW + cubic_rest + low * 2.0 + tail;
    let leading = (sum + rest).leading(26);
    (leading, sum - leading + rest)
}

pub(super) fn pow<'a>(x: Float<'a>, y: Float<'a>) -> Float<'a> {
    let (fraction, exponent) = fraction_and_exponent(x.abs());
    let (log_high, log_low) = precise_log(fraction, exponent);
    let y_high = y.leading(26);
    let (high, low) = (y_high * log_high).fast_two_sum((y - y_high) * log_high + y * log_low);
    // The precise sums are NaN if a term is infinite. This one is within a factor of 1.25.
    let rough = y * (exponent * LN_2 + (fraction - 1.0));
    let is_extreme = rough.abs().is(Ogt, 2.0 * EXP_LIMIT);
    let parts = exp_parts(
        high.unless(is_extreme, rough),
        Some(low.unless(is_extreme, 0.0)),
    );
    let unsigned = exp_of_parts(parts);
    x.then(|rw| signed_power(rw, x.value, y.value, unsigned.value))
}

pub(super) fn hyperbolic(function: Library, x: Float) -> Float {
    let magnitude = x.abs();
    // `exp(..) - 1`, which loses nothing near zero.
    let excess = |(n, small): (Float, Float)| {
        let scale = power_of_two(n.at_most(HUGE.log2()));
        Float {
            value: (scale * small + (scale - 1.0)).value,
            ..x
        }
    };
    if function == Library::Tanh {
        let excess = excess(exp_parts(magnitude * 2.0, None));
        return (excess / (excess + 2.0)).with_sign_of(x);
    }
    let (n, small) = exp_parts(magnitude, None);
    let half = exp_of_parts((n - 1.0, small));
    if function == Library::Cosh {
        return half + 0.25 / half;
    }
    let excess = excess((n, small));
    let near = (excess + excess / (excess + 1.0)) * 0.5;
    near.unless(n.is(Ogt, HUGE.log2()), half).with_sign_of(x)
}

/// `log(1 + excess)`, for an `excess` that is not negative.
fn log_of_one_plus(excess: Float) -> Float {
    let sum = excess + 1.0;
    let lost = (excess - (sum - 1.0)) / sum;
    log(sum) + lost.unless(excess.is(Ogt, HUGE), 0.0)
}

pub(super) fn inverse_hyperbolic(function: Library, x: Float) -> Float {
    let magnitude = x.abs();
    let excess = match function {
        Library::Asinh => magnitude + x * x / ((x * x + 1.0).sqrt() + 1.0),
        Library::Acosh => x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt(),
        _ => {
            let twice = log_of_one_plus(magnitude * 2.0 / (1.0 - magnitude));
            return (twice * 0.5)
                .unless(magnitude.is(Ogt, 1.0), f64::NAN)
                .with_sign_of(x);
        }
    };
    // There the square may overflow, and the excess is twice the magnitude.
    let is_huge = magnitude.is(Ogt, HUGE);
    let result = log_of_one_plus(excess.unless(is_huge, magnitude));
    let result = result.unless(is_huge, result + LN_2);
    match function {
        Library::Asinh => result.with_sign_of(x),
        _ => result.unless(x.is(Olt, 1.0), f64::NAN),
    }
}
