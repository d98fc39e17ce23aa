//! Builds arithmetic on `f64` from formulas that are written with Rust's operators.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use crate::ir::{Binary, Cast, FloatTest, Lane, Rewriter, Unary, Value};
use crate::passes::legalize::expand_arith::copy_sign;
use crate::passes::legalize::expand_math::polynomial;

/// Adding this to a number below 2^51 rounds it to an integer, and leaves that in the lowest bits.
pub(super) const ROUNDER: f64 = (3u64 << 51) as f64;
pub(super) const FRACTION_BITS: i64 = 52;

/// A [`Rewriter`] that the terms of a formula share. The trait hides its lifetimes.
pub(super) trait Shared {
    fn build(&self, build: &mut dyn FnMut(&mut Rewriter) -> Value) -> Value;
}

impl Shared for RefCell<&mut Rewriter<'_>> {
    fn build(&self, build: &mut dyn FnMut(&mut Rewriter) -> Value) -> Value {
        build(&mut self.borrow_mut())
    }
}

/// A scalar or a vector of `f64`.
#[derive(Clone, Copy)]
pub(super) struct Float<'a> {
    pub rw: &'a dyn Shared,
    pub value: Value,
    /// Only polynomials are ever fused. The other formulas count on each rounding.
    pub may_fuse: bool,
}

/// A [`Float`], or a constant.
pub(super) trait Operand: Copy {
    fn beside(self, other: Float) -> Value;
}

impl Operand for Float<'_> {
    fn beside(self, _: Float) -> Value {
        self.value
    }
}

impl Operand for f64 {
    fn beside(self, other: Float) -> Value {
        other.then(|rw| rw.float(other.value, self)).value
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:ident,)*) => {$(
        impl<T: Operand> $name<T> for Float<'_> {
            type Output = Self;

            fn $method(self, right: T) -> Self {
                let right = right.beside(self);
                self.then(|rw| rw.binary(Binary::$operator, self.value, right))
            }
        }

        impl<'a> $name<Float<'a>> for f64 {
            type Output = Float<'a>;

            fn $method(self, right: Float<'a>) -> Float<'a> {
                right.constant(self).$method(right)
            }
        }
    )*};
}

operators! { Add add FAdd, Sub sub FSub, Mul mul FMul, Div div FDiv, }

impl Float<'_> {
    /// Whatever `build` makes.
    pub(super) fn then(self, mut build: impl FnMut(&mut Rewriter) -> Value) -> Self {
        let value = self.rw.build(&mut build);
        Self { value, ..self }
    }

    pub(super) fn constant(self, number: f64) -> Self {
        self.then(|rw| rw.float(self.value, number))
    }

    pub(super) fn unary(self, operator: Unary) -> Self {
        self.then(|rw| rw.unary(operator, self.value))
    }

    pub(super) fn abs(self) -> Self {
        self.unary(Unary::FAbs)
    }

    pub(super) fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    /// For a number below 2^51.
    pub(super) fn rounded(self) -> Self {
        self + ROUNDER - ROUNDER
    }

    pub(super) fn with_sign_of(self, other: Self) -> Self {
        self.then(|rw| copy_sign(rw, self.value, other.value))
    }

    pub(super) fn is(self, test: FloatTest, bound: f64) -> Value {
        self.then(|rw| rw.compare_float_with(test, self.value, bound))
            .value
    }

    /// `replacement` where the condition holds.
    pub(super) fn unless(self, condition: Value, replacement: impl Operand) -> Self {
        let replacement = replacement.beside(self);
        self.then(|rw| rw.select(condition, replacement, self.value))
    }

    /// A NaN stays.
    pub(super) fn at_most(self, limit: f64) -> Self {
        self.unless(self.is(FloatTest::Ogt, limit), limit)
    }

    pub(super) fn at_least(self, limit: f64) -> Self {
        self.unless(self.is(FloatTest::Olt, limit), limit)
    }

    /// Applies each operator in turn to the bits.
    pub(super) fn on_bits(self, steps: &[(Binary, i64)]) -> Self {
        self.then(|rw| {
            let bits = steps
                .iter()
                .fold(rw.bits_of(self.value), |bits, &(operator, right)| {
                    rw.with_int(operator, bits, right)
                });
            rw.cast(Cast::Bits, bits, Lane::F64)
        })
    }

    /// Just this many significant bits, so that products of such numbers are exact.
    pub(super) fn leading(self, bits: i64) -> Self {
        self.on_bits(&[(Binary::And, -1 << (FRACTION_BITS + 1 - bits))])
    }

    /// Lowest power first.
    pub(super) fn polynomial(self, coefficients: &[f64]) -> Self {
        self.then(|rw| {
            rw.may_contract = self.may_fuse;
            let result = polynomial(rw, self.value, coefficients.iter().copied());
            rw.may_contract = false;
            result
        })
    }

    /// The sum, and what rounding took from it.
    pub(super) fn two_sum(self, other: Self) -> (Self, Self) {
        let sum = self + other;
        let share = sum - self;
        (sum, (self - (sum - share)) + (other - share))
    }

    /// The same, if `other` is no larger or the sum is exact.
    pub(super) fn fast_two_sum(self, other: Self) -> (Self, Self) {
        let sum = self + other;
        (sum, other - (sum - self))
    }
}
