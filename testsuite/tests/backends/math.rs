//! The stated error bounds of the math functions that become polynomials.

use crate::{NATIVE, evaluate, evaluate_under, jits};

/// A formula, what it approximates, and the most that it may be off, in units in the last place.
type Bound = (&'static str, fn(f64, f64) -> f64, f64);

const BOUNDS: [Bound; 18] = [
    ("exp(a(x))", |a, _| a.exp(), 2.0),
    ("log(a(x))", |a, _| a.ln(), 2.0),
    ("sin(a(x))", |a, _| a.sin(), 4.0),
    ("cos(a(x))", |a, _| a.cos(), 4.0),
    ("tan(a(x))", |a, _| a.tan(), 4.0),
    ("pow(a(x), b(x))", f64::powf, 1.0),
    ("sinh(a(x))", |a, _| a.sinh(), 1.0),
    ("cosh(a(x))", |a, _| a.cosh(), 1.0),
    ("tanh(a(x))", |a, _| a.tanh(), 1.0),
    ("asin(a(x))", |a, _| a.asin(), 1.0),
    ("acos(a(x))", |a, _| a.acos(), 1.0),
    ("atan(a(x))", |a, _| a.atan(), 1.0),
    ("atan2(a(x), b(x))", f64::atan2, 1.0),
    ("erf(a(x))", |a, _| libm::erf(a), 1.0),
    ("asinh(a(x))", |a, _| libm::asinh(a), 1.0),
    (
        "acosh(a(x))",
        |a, _| if a < 1.0 { f64::NAN } else { libm::acosh(a) },
        1.0,
    ),
    ("atanh(a(x))", |a, _| libm::atanh(a), 1.0),
    ("hypot(a(x), b(x))", f64::hypot, 2.0),
];

fn arguments() -> (Vec<f32>, Vec<f32>) {
    // The last is the `f32` that is nearest to a multiple of a quarter turn.
    let magnitudes = [
        0.0,
        1e-45,
        1e-39,
        0.5,
        1.0,
        2.0,
        3.0,
        88.72,
        88.73,
        89.4,
        103.9,
        16777215.0,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
        16367173.0 * 2f32.powi(72),
    ];
    let edges: Vec<_> = magnitudes
        .into_iter()
        .flat_map(|magnitude| [magnitude, -magnitude])
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut any = move |kind| match kind % 4 {
        0 => f32::from_bits(random.u32(..)),
        1 => random.f32() * 220.0 - 110.0,
        2 => random.f32() * 2.0,
        _ => random.i32(-999..999) as f32 * std::f32::consts::FRAC_PI_2,
    };
    let pairs = edges
        .iter()
        .flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    pairs
        .chain((0..200_000).map(|number| (any(number), any(number / 4))))
        .unzip()
}

fn error_in_last_places(found: f32, exact: f64) -> f64 {
    let nearest = exact as f32;
    if found.to_bits() == nearest.to_bits() || found.is_nan() && exact.is_nan() {
        return 0.0;
    }
    let has_wrong_sign = found.is_sign_negative() != nearest.is_sign_negative();
    if has_wrong_sign {
        f64::INFINITY
    } else {
        (f64::from(found) - exact).abs() / f64::from(nearest.abs().next_up() - nearest.abs())
    }
}

#[test]
fn only_pow_loses_accuracy_under_fast_math() {
    let ((a, b), formulas) = (arguments(), BOUNDS.map(|(formula, ..)| formula.to_owned()));
    let fused: Vec<Vec<f32>> = evaluate_under("fast_math", &formulas, 8, NATIVE, [&a, &b]);
    for (results, (formula, exact, bound)) in fused.iter().zip(BOUNDS) {
        for (at, &found) in results.iter().enumerate() {
            let exact = exact(a[at].into(), b[at].into());
            let growing = 2.0 + 3.0 * exact.abs().ln().abs().min(105.0);
            let bound = if formula.starts_with("pow") {
                growing
            } else {
                bound
            };
            // Within the bound of the greatest number, a result may overflow.
            let near_limit = found.is_infinite() && (exact as f32).is_finite();
            let error = error_in_last_places(
                if near_limit {
                    f32::MAX.copysign(found)
                } else {
                    found
                },
                exact,
            );
            assert!(
                error <= bound,
                "{formula} of {:e} and {:e} is off by {error}",
                a[at],
                b[at]
            );
        }
    }
}

#[test]
fn a_constant_exponent_changes_no_power() {
    let a = arguments().0;
    for exponent in [0.4545, -2.5] {
        let formulas = [
            format!("pow(a(x), {exponent})"),
            "pow(a(x), b(x))".to_owned(),
        ];
        let powers: Vec<Vec<f32>> = evaluate(&formulas, 8, NATIVE, [&a, &vec![exponent; a.len()]]);
        let is_same =
            |(first, second): (&f32, &f32)| error_in_last_places(*first, (*second).into()) == 0.0;
        assert!(powers[0].iter().zip(&powers[1]).all(is_same), "{exponent}");
    }
}

#[test]
fn polynomials_keep_their_bounds_and_agree_everywhere() {
    let ((a, b), formulas) = (arguments(), BOUNDS.map(|(formula, ..)| formula.to_owned()));
    let scalar: Vec<Vec<f32>> = evaluate(&formulas, 1, NATIVE, [&a, &b]);
    for (results, (formula, exact, bound)) in scalar.iter().zip(BOUNDS) {
        for (at, &found) in results.iter().enumerate() {
            let error = error_in_last_places(found, exact(a[at].into(), b[at].into()));
            assert!(
                error <= bound,
                "{formula} of {:e} and {:e} gives {found:e}, which is off by {error}",
                a[at],
                b[at]
            );
        }
    }
    for backend in jits() {
        let vector: Vec<Vec<f32>> = evaluate(&formulas, 16, backend, [&a, &b]);
        let is_same = |(first, second): (&f32, &f32)| {
            first.to_bits() == second.to_bits() || first.is_nan() && second.is_nan()
        };
        assert!(
            scalar.concat().iter().zip(&vector.concat()).all(is_same),
            "{backend:?}"
        );
    }
}

/// The same for `f64`, where the bound is on the distance from another approximation.
const DOUBLE_BOUNDS: [Bound; 17] = [
    ("exp(a(x))", |a, _| libm::exp(a), 2.0),
    ("log(a(x))", |a, _| libm::log(a), 2.0),
    ("pow(a(x), b(x))", libm::pow, 2.0),
    ("erf(a(x))", |a, _| libm::erf(a), 2.0),
    ("sin(a(x))", |a, _| libm::sin(a), 4.0),
    ("cos(a(x))", |a, _| libm::cos(a), 4.0),
    ("tan(a(x))", |a, _| libm::tan(a), 4.0),
    ("sinh(a(x))", |a, _| libm::sinh(a), 4.0),
    ("cosh(a(x))", |a, _| libm::cosh(a), 4.0),
    ("tanh(a(x))", |a, _| libm::tanh(a), 4.0),
    ("asin(a(x))", |a, _| libm::asin(a), 4.0),
    ("acos(a(x))", |a, _| libm::acos(a), 4.0),
    ("atan(a(x))", |a, _| libm::atan(a), 4.0),
    ("atan2(a(x), b(x))", libm::atan2, 4.0),
    ("asinh(a(x))", |a, _| libm::asinh(a), 4.0),
    (
        "acosh(a(x))",
        |a, _| if a < 1.0 { f64::NAN } else { libm::acosh(a) },
        4.0,
    ),
    ("atanh(a(x))", |a, _| libm::atanh(a), 4.0),
];

fn double_arguments() -> (Vec<f64>, Vec<f64>) {
    // The last is the `f64` that is nearest to a multiple of a quarter turn.
    let magnitudes = [
        0.0,
        5e-324,
        1e-310,
        1e-160,
        0.5,
        1.0 - f64::EPSILON,
        1.0,
        1.0 + f64::EPSILON,
        2.0,
        3.0,
        709.78,
        709.79,
        710.47,
        745.1,
        9007199254740991.0,
        1e160,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
        6381956970095103.0 * 2f64.powi(797),
    ];
    let edges: Vec<_> = magnitudes.into_iter().flat_map(|it| [it, -it]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut any = move |kind| match kind % 5 {
        0 => f64::from_bits(random.u64(..)),
        1 => random.f64() * 1500.0 - 750.0,
        2 => random.f64() * 2.0,
        3 => (random.f64() - 0.5) * 2f64.powi(random.i32(-30..60)),
        _ => f64::from(random.i32(..) >> random.u32(0..30)) * std::f64::consts::FRAC_PI_2,
    };
    let pairs = edges
        .iter()
        .flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    pairs
        .chain((0..200_000).map(|number| (any(number), any(number / 5))))
        .unzip()
}

#[test]
fn polynomials_of_doubles_keep_their_bounds_and_agree_everywhere() {
    let ((a, b), formulas) = (double_arguments(), DOUBLE_BOUNDS.map(|it| it.0.to_owned()));
    let distance = |found: f64, other: f64| match found.is_nan() && other.is_nan() {
        true => 0.0,
        false => found.to_bits().abs_diff(other.to_bits()) as f64,
    };
    let scalar: Vec<Vec<f64>> = evaluate(&formulas, 1, NATIVE, [&a, &b]);
    let fused: Vec<Vec<f64>> = evaluate_under("fast_math", &formulas, 8, NATIVE, [&a, &b]);
    let mut failures = Vec::new();
    for (results, (formula, near, bound)) in scalar
        .iter()
        .chain(&fused)
        .zip(DOUBLE_BOUNDS.iter().cycle())
    {
        let errors = (0..a.len()).map(|at| (distance(results[at], near(a[at], b[at])), at));
        let (error, at) = errors.max_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
        if error > *bound {
            let (a, b, found) = (a[at], b[at], results[at]);
            failures.push(format!(
                "{formula} of {a:e} and {b:e} gives {found:e}, off by {error}"
            ));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    for backend in jits() {
        let vector: Vec<Vec<f64>> = evaluate(&formulas, 8, backend, [&a, &b]);
        let mut pairs = scalar.iter().flatten().zip(vector.iter().flatten());
        assert!(
            pairs.all(|(&first, &second)| distance(first, second) == 0.0),
            "{backend:?}"
        );
    }
}
