//! The functions of `f64`. There is no wider type to work in, so where an argument's reduction
//! needs more bits, a number is the sum of two.
//!
//! Each table of coefficients is a function's interpolant at the Chebyshev points.

mod circular;
mod exponential;
mod float;

use std::cell::RefCell;

use self::circular::{Wave, angle, wave};
use self::exponential::{exp, hyperbolic, inverse_hyperbolic, log, pow};
use self::float::Float;
use crate::ir::{FloatTest, Library, Rewriter, Value};

/// `erf(x) / x - 1` up to 1, in powers of `x * x`.
const ERF: [f64; 12] = [
    0.12837916709551256,
    -0.37612638903183543,
    0.11283791670945006,
    -0.02686617064323777,
    0.0052239776071164225,
    -0.0008548325975389692,
    0.00012055294904839707,
    -1.4924736907419654e-05,
    1.6447424703317288e-06,
    -1.620848380187118e-07,
    1.3720064546775592e-08,
    -7.795898826998504e-10,
];
/// `erfc(x) * exp(x * x)` from 1 to [`ERF_LIMIT`], in powers of `(x - 2.5) / (x + 2.5)`.
const SCALED_ERFC: [f64; 15] = [
    0.2108063640611436,
    -0.37173673394897294,
    0.2517131932174488,
    -0.12503305237891782,
    0.03992253907546523,
    -0.003993701160123029,
    -0.0026423659518134547,
    0.0008759152875774328,
    0.0002283799633257643,
    -0.00012887483134837842,
    -3.4175718896856294e-05,
    1.8596747731144528e-05,
    7.499735050763299e-06,
    -2.2328516517555215e-06,
    -1.587633893127344e-06,
];
/// Beyond this, `erf` rounds to 1.
const ERF_LIMIT: f64 = 6.0;

pub(super) fn expand(rw: &mut Rewriter, function: Library, operands: &[Value]) -> Option<Value> {
    let may_fuse = std::mem::take(&mut rw.may_contract);
    let shared = RefCell::new(rw);
    let operand = |at: usize| Float {
        rw: &shared,
        value: operands[at],
        may_fuse,
    };
    let x = operand(0);
    let other_side = || ((1.0 - x) * (1.0 + x)).sqrt();
    let result = match function {
        Library::Exp => exp(x),
        Library::Log => log(x),
        Library::Pow => pow(x, operand(1)),
        Library::Sin => wave(x, Wave::Sine),
        Library::Cos => wave(x, Wave::Cosine),
        Library::Tan => wave(x, Wave::Sine) / wave(x, Wave::Cosine),
        Library::Asin => angle(x, other_side()),
        Library::Acos => angle(other_side(), x),
        Library::Atan => angle(x, x.constant(1.0)),
        Library::Atan2 => angle(x, operand(1)),
        Library::Sinh | Library::Cosh | Library::Tanh => hyperbolic(function, x),
        Library::Asinh | Library::Acosh | Library::Atanh => inverse_hyperbolic(function, x),
        Library::Erf => erf(x),
        _ => return None,
    };
    Some(result.value)
}

fn erf(x: Float) -> Float {
    let magnitude = x.abs().at_most(ERF_LIMIT);
    let square = magnitude * magnitude;
    let near = magnitude + magnitude * square.polynomial(&ERF);
    let scaled = ((magnitude - 2.5) / (magnitude + 2.5)).polynomial(&SCALED_ERFC);
    let far = 1.0 - exp(0.0 - square) * scaled;
    far.unless(magnitude.is(FloatTest::Olt, 1.0), near)
        .with_sign_of(x)
}
