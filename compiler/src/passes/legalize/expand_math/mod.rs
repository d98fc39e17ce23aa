//! `expand-math`: replaces the common functions of floats with polynomials, which vectorise.
//!
//! Scalars get the same polynomials, and nothing is fused unless the op allows it, so a result does
//! not depend on the schedule or the machine. Of `f32`, all but `exp` and `log` work in `f64`.
//! `docs/backends.md` has their errors.
//!
//! ```text
//! %y = math.exp %x      =>      %k = round(%x / ln 2);  %y = polynomial(%x - %k ln 2) * 2^%k
//! ```

mod circular;
mod double;
mod exponential;

use self::circular::{angle, inverse_trigonometric, trigonometric};
use self::exponential::{exp, hyperbolic, inverse_hyperbolic, log, pow, signed_power};
use crate::ir::Binary::*;
use crate::ir::{
    Cast, FloatTest, Lane, Library, Module, Node, Op, Rewriter, Unary, Value, rewrite,
};

/// Beyond this, `erf` is 1 in `f32`.
const ERF_LIMIT: f64 = 4.0;
/// `erf(x) / x` up to there, in powers of `x * x / 8 - 1`: its interpolant at the Chebyshev points.
const ERF_OVER_X: [f64; 19] = [
    0.3535309956434,
    -0.1765762358004,
    0.1316751177758,
    -0.1077102928864,
    0.0902089413428,
    -0.07473048679705,
    0.05988782958301,
    -0.04574431267503,
    0.03305329169607,
    -0.02256255829311,
    0.0143810387444,
    -0.008384044276093,
    0.004774946220567,
    -0.002909712955972,
    0.00141015289324,
    -0.0003255196272795,
    0.0001732295034488,
    -0.0002464220145301,
    9.403816578637e-05,
];

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite(module, functions, |rw, op| match rw.ir().node(op) {
        node @ Node::Library(function, x, _) => {
            let operands = node.operands();
            rw.may_contract = rw.ir().may_contract(op);
            match rw.shape(x).lane {
                Lane::F32 => expand(rw, function, &operands),
                Lane::F64 => double::expand(rw, function, &operands),
                _ => None,
            }
            .into()
        }
        _ => None.into(),
    });
}

/// The shading languages have no `erf`, and leave `pow` and `atan2` undefined for some arguments.
/// They may have no `f64` either.
pub(crate) fn for_shaders(module: &mut Module, functions: &[Op]) {
    rewrite(module, functions, |rw, op| match rw.ir().node(op) {
        node @ Node::Library(function, x, _) if rw.shape(x).lane == Lane::F32 => {
            let operands = node.operands();
            match (function, &operands[..]) {
                (Library::Erf, &[x]) => Some(erf(rw, x)),
                (Library::Atan2, &[y, x]) => Some(angle(rw, y, x)),
                (Library::Pow, &[x, y]) => {
                    let magnitude = rw.unary(Unary::FAbs, x);
                    let unsigned =
                        rw.build(Node::Library(function, magnitude, Some(y)), rw.shape(x));
                    Some(signed_power(rw, x, y, unsigned))
                }
                _ => None,
            }
            .into()
        }
        _ => None.into(),
    });
}

fn expand(rw: &mut Rewriter, function: Library, operands: &[Value]) -> Option<Value> {
    let x = operands[0];
    let double = match function {
        Library::Exp => return Some(exp(rw, x)),
        Library::Log => return Some(log(rw, x, Lane::F32)),
        Library::Pow => return Some(pow(rw, x, operands[1])),
        Library::Sin | Library::Cos | Library::Tan => trigonometric(rw, function, x),
        Library::Sinh | Library::Cosh | Library::Tanh => hyperbolic(rw, function, x),
        Library::Asin | Library::Acos | Library::Atan | Library::Atan2 => {
            inverse_trigonometric(rw, function, operands)
        }
        Library::Asinh | Library::Acosh | Library::Atanh => inverse_hyperbolic(rw, function, x),
        Library::Erf => {
            let x = rw.cast(Cast::ExtF, x, Lane::F64);
            erf(rw, x)
        }
        _ => return None,
    };
    let result = rw.cast(Cast::TruncF, double, Lane::F32);
    if !matches!(function, Library::Sin | Library::Tan) {
        return Some(result);
    }
    let is_zero = rw.compare_float_with(FloatTest::Oeq, x, 0.0);
    Some(rw.select(is_zero, x, result))
}

/// Lowest power first. Terms are paired, as in Estrin's scheme, so that few ops wait for each other.
fn polynomial(rw: &mut Rewriter, x: Value, coefficients: impl Iterator<Item = f64>) -> Value {
    let mut terms: Vec<_> = coefficients
        .map(|coefficient| rw.float(x, coefficient))
        .collect();
    let mut power = x;
    while terms.len() > 1 {
        let merge = |pair: &[Value]| {
            pair[1..].iter().fold(pair[0], |low, &high| {
                let product = rw.binary(FMul, high, power);
                rw.binary(FAdd, low, product)
            })
        };
        terms = terms.chunks(2).map(merge).collect();
        if terms.len() > 1 {
            power = rw.binary(FMul, power, power);
        }
    }
    terms[0]
}

fn factorial(count: i32) -> f64 {
    (1..=count).map(f64::from).product()
}

/// `value`, but `replacement` where `x` passes the test against `bound`.
fn unless(
    rw: &mut Rewriter,
    value: Value,
    (x, test, bound): (Value, FloatTest, f64),
    replacement: f64,
) -> Value {
    let (passes, replacement) = (
        rw.compare_float_with(test, x, bound),
        rw.float(value, replacement),
    );
    rw.select(passes, replacement, value)
}

fn erf(rw: &mut Rewriter, x: Value) -> Value {
    let x = unless(rw, x, (x, FloatTest::Ogt, ERF_LIMIT), ERF_LIMIT);
    let x = unless(rw, x, (x, FloatTest::Olt, -ERF_LIMIT), -ERF_LIMIT);
    let square = rw.binary(FMul, x, x);
    let scaled = rw.with_float(FMul, square, 0.125);
    let centred = rw.with_float(FSub, scaled, 1.0);
    let ratio = polynomial(rw, centred, ERF_OVER_X.into_iter());
    rw.binary(FMul, x, ratio)
}
