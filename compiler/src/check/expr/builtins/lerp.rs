//! `lerp`. On integers it rounds to the nearest, and a tie goes up.

use sylvite_verifier::diag::Span;

use super::Call;
use super::integer::{sized, unsigned};
use crate::check::diagnostics::{LerpWeight, OperandType};
use crate::check::expr::operators::Class;
use crate::check::scope::value::Value;
use crate::check::{Checked, Checker};
use crate::pipeline::BinaryOp::{Add, Divide, Max, Min, Multiply, ShiftRight, Subtract, Xor};
use crate::pipeline::{ExprId, MathFn, Scalar, ScalarType, UnaryOp};

impl<'a> Checker<'a> {
    pub(super) fn lerp(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let span = call.span;
        let written = self.scalar(&call.arguments[2])?;
        let mut ends = call.arguments[..2].to_vec();
        if matches!(written.value, Value::Expr(expr) if self.ty(expr).is_float())
            && ends.iter().all(|end| end.value.is_untyped())
        {
            ends.push(written.clone());
        }
        let ends = self.operands_in(Class::Numbers, &ends, &call.what(), span)?;
        let ends = [ends[0], ends[1]];
        let ty = self.ty(ends[0]);
        let weight = if written.value.is_untyped() {
            let float = if ty.is_float() { ty } else { ScalarType::F32 };
            self.convert(&written, float, written.span)?
        } else {
            self.typed(&written)?
        };
        self.check_weight(weight, ty, written.span)?;
        let weight_type = self.ty(weight);
        let result = if ty.is_float() {
            let part = self.fraction(weight, ty, span);
            let one = self.number(ty, 1, span);
            let rest = self.binary(Subtract, one, part, span);
            self.blend([(ends[0], rest), (ends[1], part)], span)
        } else if ty.bits() > 32 {
            return Err(self.error(OperandType {
                at: span,
                what: call.what(),
                wanted: "floats, or integers of at most 32 bits",
                found: ty,
                cast: "f64",
            }));
        } else if weight_type.is_integer() && weight_type.bits() <= 32 {
            self.lerp_by_integer(ends, weight, span)
        } else {
            self.lerp_by_float(ends, weight, span)
        };
        Ok(Value::Expr(result))
    }

    fn check_weight(&mut self, weight: ExprId, ends: ScalarType, at: Span) -> Checked<()> {
        let ty = self.ty(weight);
        let (problem, advice) = match self.as_constant(weight) {
            _ if !ty.is_float() && !ty.is_unsigned() => (
                format!("has type `{ty}`"),
                "use a float in 0..=1, or an unsigned integer",
            ),
            Some(value)
                if ty.is_float()
                    && !ends.is_float()
                    && !(0.0..=1.0).contains(&value.as_float()) =>
            {
                (
                    format!("is {value}, outside 0..=1"),
                    "to extrapolate, cast the end points to a float",
                )
            }
            _ => return Ok(()),
        };
        Err(self.error(LerpWeight {
            at,
            problem,
            advice,
        }))
    }

    /// The weight as a float of type `ty`. An unsigned one runs up to its type's maximum.
    fn fraction(&mut self, weight: ExprId, ty: ScalarType, span: Span) -> ExprId {
        let from = self.ty(weight);
        if from.is_float() {
            return self.cast(weight, ty, span);
        }
        let count = self.cast(weight, ty.max(ScalarType::F32), span);
        let part = self.binary_with(Divide, count, from.limits().1, span);
        self.cast(part, ty, span)
    }

    pub(super) fn blend(&mut self, terms: [(ExprId, ExprId); 2], span: Span) -> ExprId {
        let [first, second] =
            terms.map(|(value, weight)| self.binary(Multiply, value, weight, span));
        self.binary(Add, first, second, span)
    }

    /// `(a * (top - weight) + b * weight + top / 2) / top`, at the width of the wider of the types.
    fn lerp_by_integer(&mut self, [a, b]: [ExprId; 2], weight: ExprId, span: Span) -> ExprId {
        let ty = self.ty(a);
        let common = unsigned(ty).max(self.ty(weight));
        let wide = sized(false, common.bits() * 2).expect("neither has more than 32 bits");
        let top = common.limits().1;
        let scale = top / self.ty(weight).limits().1;
        let weight = self.cast(weight, common, span);
        let weight = self.binary_with(Multiply, weight, scale, span);
        let rest = self.unary(UnaryOp::Not, weight, span);
        // Flipping the sign bit moves signed values into the unsigned range, in order.
        let flip = |checker: &mut Self, value| {
            let bits = checker.cast(value, unsigned(ty), span);
            if ty.is_signed() {
                checker.binary_with(Xor, bits, -ty.limits().0, span)
            } else {
                bits
            }
        };
        let terms = [(a, rest), (b, weight)].map(|(end, weight)| {
            let end = flip(self, end);
            (self.cast(end, wide, span), self.cast(weight, wide, span))
        });
        let total = self.blend(terms, span);
        let rounded = self.binary_with(Add, total, top / 2, span);
        let quotient = self.binary_with(Divide, rounded, top, span);
        let result = flip(self, quotient);
        self.cast(result, ty, span)
    }

    /// `a + floor((b - a) * weight + 1/2)`, with the weight held to `0..=1`.
    fn lerp_by_float(&mut self, ends: [ExprId; 2], weight: ExprId, span: Span) -> ExprId {
        let ty = self.ty(ends[0]);
        let needs_double = ty.bits() == 32 || self.ty(weight).bits() == 64;
        let float = if needs_double {
            ScalarType::F64
        } else {
            ScalarType::F32
        };
        let whole = if ty.bits() == 32 {
            float
        } else {
            ScalarType::I32
        };
        let part = self.fraction(weight, float, span);
        let part = self.binary_with(Max, part, 0, span);
        let part = self.binary_with(Min, part, 1, span);
        let [a, b] = ends.map(|end| self.cast(end, whole, span));
        let distance = self.binary(Subtract, b, a, span);
        let floor_of = |checker: &mut Self, value| {
            let floor = checker.math(MathFn::Floor, &[value], span);
            checker.cast(floor, whole, span)
        };
        let length = self.cast(distance, float, span);
        let step = if ty.bits() == 16 && !needs_double {
            // In `f32` the product would keep only 8 bits of fraction, so the top of the weight is
            // multiplied as an integer.
            let scaled = self.binary_with(Multiply, part, 256, span);
            let high = self.cast(scaled, whole, span);
            let taken = self.cast(high, float, span);
            let low = self.binary(Subtract, scaled, taken, span);
            let coarse = self.binary(Multiply, distance, high, span);
            let fine = self.binary(Multiply, length, low, span);
            let fine = floor_of(self, fine);
            let total = self.binary(Add, coarse, fine, span);
            let rounded = self.binary_with(Add, total, 128, span);
            self.binary_with(ShiftRight, rounded, 8, span)
        } else {
            let exact = self.binary(Multiply, length, part, span);
            let half = self.constant(Scalar::float(float, 0.5), span);
            let rounded = self.binary(Add, exact, half, span);
            floor_of(self, rounded)
        };
        let result = self.binary(Add, a, step, span);
        self.cast(result, ty, span)
    }
}
