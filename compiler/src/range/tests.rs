//! Holds every transfer function against the constant folder, on random values.

use fastrand::Rng;

use super::{Linear, Range, integer};
use crate::scalar::{BinaryOp, IntType, MathFn, Scalar, ScalarType, fold, samples};

const CASES: usize = 60_000;

/// A value, and a range that holds it.
fn sample(rng: &mut Rng, ty: ScalarType) -> (Scalar, Range) {
    let value = samples::value(rng, ty);
    let others = (0..rng.u8(..3)).map(|_| Range::of(samples::value(rng, ty)));
    (value, others.fold(Range::of(value), Range::union))
}

#[track_caller]
fn assert_holds(range: Range, value: Scalar, case: impl std::fmt::Debug) {
    let holds = match range {
        Range::Integer(least, greatest) => {
            range.fits(value.ty()) && (least..=greatest).contains(&value.as_integer())
        }
        Range::Float { may_be_nan, .. } if value.as_float().is_nan() => may_be_nan,
        Range::Float {
            least, greatest, ..
        } => (least..=greatest).contains(&value.as_float()),
    };
    assert!(holds, "{value} is outside {range:?}, for {case:?}");
}

#[test]
fn results_stay_within_their_ranges() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..CASES {
        let ty = samples::ty(rng);
        let (a, left) = sample(rng, ty);
        let (b, right) = sample(rng, ty);
        let op = samples::unary_op(rng, ty);
        assert_holds(Range::unary(op, ty, left), fold::unary(op, a), (op, left));
        let op = samples::binary_op(rng, ty);
        for transfer in [Range::binary, Range::fusable_binary] {
            let range = transfer(op, ty, left, right);
            assert_holds(range, fold::binary(op, a, b), (op, left, right));
        }
        let to = samples::ty(rng);
        assert_holds(left.cast(to), fold::cast(to, a), left);
        if ty.is_float() {
            let function = samples::math_fn(rng);
            let range = Range::math(function, ty, left);
            assert_holds(range, fold::math(function, &[a, b, a]), (function, left));
        } else if to.is_integer() {
            assert_holds(left.saturate(to), fold::saturate(to, a.as_integer()), left);
        }
    }
}

#[test]
fn a_fused_sum_stays_within_its_range() {
    let rng = &mut Rng::with_seed(2);
    let ty = ScalarType::F32;
    for _ in 0..CASES / 10 {
        let [a, b, c] = [(); 3].map(|()| Scalar::float(ty, rng.f64() * 4.0 - 2.0));
        let product = Range::binary(BinaryOp::Multiply, ty, Range::of(a), Range::of(b));
        let range = Range::fusable_binary(BinaryOp::Add, ty, product, Range::of(c));
        assert_holds(range, fold::math(MathFn::Fma, &[a, b, c]), (a, b, c));
    }
}

#[test]
fn odd_widths_stay_within_their_ranges() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..CASES / 4 {
        let ty = IntType {
            bits: rng.u32(2..8),
            is_signed: rng.bool(),
        };
        let [[a, x, b], [c, y, d]] = [(); 2].map(|()| {
            let mut values = [(); 3].map(|()| ty.wrap(rng.i128(..)));
            values.sort_unstable();
            values
        });
        let op = samples::binary_op(rng, ScalarType::I8);
        let (least, greatest) = integer::wrap(ty, integer::binary(op, ty, (a, b), (c, d)));
        let value = fold::integer_binary(op, ty, x, y);
        assert!(
            (least..=greatest).contains(&value),
            "{x} {op:?} {y} in {ty:?}"
        );
    }
}

#[test]
fn ranges_are_tight_where_it_matters() {
    let byte = |op, a: (i128, i128), b: (i128, i128)| {
        Range::binary(op, ScalarType::U8, a.into(), b.into()).integers()
    };
    assert_eq!(byte(BinaryOp::Add, (0, 200), (0, 50)), (0, 250));
    assert_eq!(byte(BinaryOp::Add, (0, 200), (0, 60)), (0, 255));
    assert_eq!(byte(BinaryOp::Add, (250, 255), (10, 10)), (4, 9));
    assert_eq!(byte(BinaryOp::Xor, (0, 5), (0, 9)), (0, 15));
    assert_eq!(byte(BinaryOp::Remainder, (0, 255), (0, 7)), (0, 6));
    let zero = Range::of(Scalar::float(ScalarType::F32, 0.0));
    let rectified = Range::binary(BinaryOp::Max, ScalarType::F32, zero, Range::ANY_FLOAT);
    assert_eq!(rectified.floats(), (0.0, f64::INFINITY, false));
}

#[test]
fn linear_forms_keep_their_values() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..CASES / 10 {
        let atoms = [(); 4].map(|()| rng.i128(-9..=9));
        let value = |form: &Linear<usize>| form.bounds(|atom| (atoms[atom], atoms[atom])).0;
        let mut form = Linear::constant(rng.i64(-9..=9));
        let mut expected = value(&form);
        for _ in 0..6 {
            let atom = rng.usize(..atoms.len());
            let factor = rng.i64(-3..=3);
            form = form.plus(&Linear::atom(atom), factor);
            expected += atoms[atom] * i128::from(factor);
        }
        assert_eq!(value(&form), expected);
        assert!(form.terms.is_sorted() && form.terms.iter().all(|term| term.1 != 0));
        assert!(integer::is_within(
            (expected, expected),
            form.bounds(|_| (-9, 9))
        ));
        let (quotient, rest) = form.split_multiples(2);
        assert_eq!(2 * value(&quotient) + value(&rest), expected);
    }
}
