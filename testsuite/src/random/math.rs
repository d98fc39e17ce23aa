//! Transcendental functions, in a form that has one right answer.
//!
//! Compiled code may be off by a few units in the last place, which later operations would
//! magnify. So the argument is one of 64 values, and the result is rounded at a scale where none
//! of those lies near a tie. The arguments cover poles and the outsides of domains.

use fastrand::Rng;

use super::expr::{Expr, Type, pick};

type Function = (&'static str, fn(f64) -> f64);

const FUNCTIONS: &[Function] = &[
    ("exp(@)", f64::exp),
    ("log(@)", f64::ln),
    ("sin(@)", f64::sin),
    ("cos(@)", f64::cos),
    ("tan(@)", f64::tan),
    ("asin(@)", f64::asin),
    ("acos(@)", f64::acos),
    ("atan(@)", f64::atan),
    ("sinh(@)", f64::sinh),
    ("cosh(@)", f64::cosh),
    ("tanh(@)", f64::tanh),
    ("asinh(@)", f64::asinh),
    ("acosh(@)", f64::acosh),
    ("atanh(@)", f64::atanh),
    ("erf(@)", libm::erf),
    ("pow(@, 1.25)", |a| a.powf(1.25)),
    ("atan2(@, 0.75)", |a| a.atan2(0.75)),
];

/// A float of type `ty` that depends on `seed`, an `i32`.
pub(super) fn transcendental(rng: &mut Rng, ty: Type, seed: Expr) -> Expr {
    let (call, function) = pick(rng, FUNCTIONS);
    let is_clear_of_ties = |&scale: &u32| {
        (0..64).all(|step| {
            let result = function(f64::from(step) / 16.0 - 2.0) * f64::from(scale);
            !result.is_finite() || (result.abs().fract() - 0.5).abs() > 0.01
        })
    };
    let scale = (8..).find(is_clear_of_ties).expect("the search has no end");
    let call = call.replace('@', &format!("{ty}($ & 63) / 16.0 - 2.0"));
    Expr::new(ty, format!("round({call} * {scale}.0)"), [seed])
}
