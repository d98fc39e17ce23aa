//! The trigonometric functions and their inverses.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

use super::{factorial, polynomial, unless};
use crate::ir::Binary::*;
use crate::ir::{Cast, FloatTest, Lane, Library, Rewriter, Unary, Value};
use crate::passes::legalize::expand_arith::copy_sign;

/// The bits of `1 / TAU`, in groups so short that their products with an `f32` are exact in `f64`.
const INVERSE_TAU: [u32; 7] = [
    0x517cc1b, 0xe4e4415, 0x53f84ea, 0x1f47d4d3, 0xee06db1, 0x95993c4, 0x72083fc,
];
const GROUP_BITS: i32 = 29;

fn without_whole_part(rw: &mut Rewriter, value: Value) -> Value {
    let whole = rw.unary(Unary::RoundEven, value);
    rw.binary(FSub, value, whole)
}

/// For at most a quarter of a turn either way.
fn sine_of_turns(rw: &mut Rewriter, turns: Value) -> Value {
    let square = rw.binary(FMul, turns, turns);
    let coefficients =
        (0..7).map(|term| (-1f64).powi(term) * TAU.powi(2 * term + 1) / factorial(2 * term + 1));
    let series = polynomial(rw, square, coefficients);
    rw.binary(FMul, turns, series)
}

pub(super) fn trigonometric(rw: &mut Rewriter, function: Library, x: Value) -> Value {
    let x = rw.cast(Cast::ExtF, x, Lane::F64);
    let mut turns = rw.float(x, 0.0);
    for (position, group) in (1..).zip(INVERSE_TAU) {
        let product = rw.with_float(
            FMul,
            x,
            f64::from(group) * 0.5f64.powi(GROUP_BITS * position),
        );
        let part = without_whole_part(rw, product);
        let sum = rw.binary(FAdd, turns, part);
        turns = without_whole_part(rw, sum);
    }
    let (magnitude, quarter, half) = (
        rw.unary(Unary::FAbs, turns),
        rw.float(x, 0.25),
        rw.float(x, 0.5),
    );
    let (complement, supplement) = (
        rw.binary(FSub, quarter, magnitude),
        rw.binary(FSub, half, magnitude),
    );
    let is_acute = rw.compare_floats(FloatTest::Olt, magnitude, supplement);
    let acute = rw.select(is_acute, magnitude, supplement);
    let acute = copy_sign(rw, acute, turns);
    let (sine, cosine) = (sine_of_turns(rw, acute), sine_of_turns(rw, complement));
    match function {
        Library::Sin => sine,
        Library::Cos => cosine,
        _ => rw.binary(FDiv, sine, cosine),
    }
}

pub(super) fn inverse_trigonometric(
    rw: &mut Rewriter,
    function: Library,
    operands: &[Value],
) -> Value {
    let first = rw.cast(Cast::ExtF, operands[0], Lane::F64);
    let one = rw.float(first, 1.0);
    let second = match function {
        Library::Atan => one,
        Library::Atan2 => rw.cast(Cast::ExtF, operands[1], Lane::F64),
        _ => {
            let square = rw.binary(FMul, first, first);
            let rest = rw.binary(FSub, one, square);
            rw.unary(Unary::Sqrt, rest)
        }
    };
    match function {
        Library::Acos => angle(rw, second, first),
        _ => angle(rw, first, second),
    }
}

/// `atan2(y, x)`, as precise as an `f32` needs.
pub(super) fn angle(rw: &mut Rewriter, y: Value, x: Value) -> Value {
    angle_with(rw, y, x, |rw, slope| {
        let square = rw.binary(FMul, slope, slope);
        let coefficients = (0..11).map(|term| (-1f64).powi(term) / f64::from(2 * term + 1));
        let series = polynomial(rw, square, coefficients);
        rw.binary(FMul, slope, series)
    })
}

/// Reflects the point to within a sixteenth of a turn of the x axis, which `atan` must cover.
pub(super) fn angle_with(
    rw: &mut Rewriter,
    y: Value,
    x: Value,
    atan: impl FnOnce(&mut Rewriter, Value) -> Value,
) -> Value {
    let [rise, run] = [y, x].map(|value| rw.unary(Unary::FAbs, value));
    let is_steep = rw.compare_floats(FloatTest::Ogt, rise, run);
    let (less, more) = (
        rw.select(is_steep, run, rise),
        rw.select(is_steep, rise, run),
    );
    let (slope, one) = (rw.binary(FDiv, less, more), rw.float(x, 1.0));
    // Two infinities or two zeros have no quotient.
    let is_diagonal = rw.compare_floats(FloatTest::Oeq, less, more);
    let slope = rw.select(is_diagonal, one, slope);
    let sum = rw.binary(FAdd, less, more);
    let slope = unless(rw, slope, (sum, FloatTest::Oeq, 0.0), 0.0);

    let is_far = rw.compare_float_with(FloatTest::Ogt, slope, SQRT_2 - 1.0);
    let (below, above) = (rw.binary(FSub, one, slope), rw.binary(FAdd, one, slope));
    let from_diagonal = rw.binary(FDiv, below, above);
    let slope = rw.select(is_far, from_diagonal, slope);
    let mut angle = atan(rw, slope);

    let side = copy_sign(rw, one, x);
    let is_left = rw.compare_float_with(FloatTest::Olt, side, 0.0);
    for (is_reflected, from) in [(is_far, FRAC_PI_4), (is_steep, FRAC_PI_2), (is_left, PI)] {
        let from = rw.float(x, from);
        let reflected = rw.binary(FSub, from, angle);
        angle = rw.select(is_reflected, reflected, angle);
    }
    copy_sign(rw, angle, y)
}
