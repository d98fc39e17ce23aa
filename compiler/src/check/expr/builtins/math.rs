//! Functions of floats, and `abs` and `absd`, which take integers too.

use sylvite_verifier::diag::Span;

use super::Call;
use super::integer::unsigned;
use crate::check::expr::operators::Class;
use crate::check::scope::value::{Literal, Operand, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::BinaryOp::{Divide, Less, Multiply, Subtract};
use crate::pipeline::{BinaryOp, ExprId, MathFn, Scalar, ScalarType, UnaryOp};
use crate::scalar::fold;

/// The greatest constant exponent that `pow` expands into products.
const MAX_EXPANDED_POWER: i128 = 64;

type Formula = fn(&mut Checker<'_>, &[ExprId], Span) -> ExprId;

impl<'a> Checker<'a> {
    /// Operands of one float type. Integers become `f32`, as in Halide.
    fn floats(&mut self, call: &Call<'_, 'a>) -> Checked<Vec<ExprId>> {
        let operands = self.each(call.arguments, |checker, operand| {
            let operand = checker.scalar(operand)?;
            let value = match operand.value {
                Value::Expr(expr) if checker.ty(expr).is_integer() => {
                    Value::Expr(checker.cast(expr, ScalarType::F32, operand.span))
                }
                Value::Literal(literal) => Value::float(literal.as_float()),
                Value::Choice(_) if !operand.value.is_untyped_float() => {
                    Value::Expr(checker.convert(&operand, ScalarType::F32, operand.span)?)
                }
                other => other,
            };
            Ok(value.at(operand.span))
        })?;
        self.operands_in(Class::Floats, &operands, &call.what(), call.span)
    }

    pub(super) fn math_call(
        &mut self,
        call: &Call<'_, 'a>,
        function: MathFn,
    ) -> Checked<Value<'a>> {
        if let Some(literals) = call
            .arguments
            .iter()
            .map(Operand::literal)
            .collect::<Option<Vec<_>>>()
        {
            return Ok(Value::float(fold::math_in_f64(function, |position| {
                literals[position].as_float()
            })));
        }
        let operands = self.floats(call)?;
        Ok(Value::Expr(self.math(function, &operands, call.span)))
    }

    /// As in Halide, a small whole exponent means repeated multiplication in the base's type.
    pub(super) fn power(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let (base, span) = (&call.arguments[0], call.span);
        let exponent = match (base.literal(), call.arguments[1].literal()) {
            (None, Some(Literal::Integer(exponent @ 1..=MAX_EXPANDED_POWER, _))) => exponent,
            _ => return self.math_call(call, MathFn::Pow),
        };
        let base = self.operands_in(
            Class::Numbers,
            std::slice::from_ref(base),
            &call.what(),
            span,
        )?[0];
        Ok(Value::Expr((0..exponent.ilog2()).rev().fold(
            base,
            |result, bit| {
                let square = self.arithmetic(Multiply, result, result, span);
                if exponent >> bit & 1 == 1 {
                    self.arithmetic(Multiply, square, base, span)
                } else {
                    square
                }
            },
        )))
    }

    pub(super) fn formula(&mut self, call: &Call<'_, 'a>, formula: Formula) -> Checked<Value<'a>> {
        let operands = self.floats(call)?;
        Ok(Value::Expr(formula(self, &operands, call.span)))
    }

    /// Compares the magnitude with infinity, or with `None` tests for NaN.
    pub(super) fn classify(
        &mut self,
        call: &Call<'_, 'a>,
        comparison: Option<BinaryOp>,
    ) -> Checked<Value<'a>> {
        let (value, span) = (
            self.operands_in(Class::Floats, call.arguments, &call.what(), call.span)?[0],
            call.span,
        );
        let Some(op) = comparison else {
            return Ok(Value::Expr(self.binary(
                BinaryOp::NotEqual,
                value,
                value,
                span,
            )));
        };
        let (magnitude, infinity) = (
            self.unary(UnaryOp::Abs, value, span),
            self.constant(Scalar::extremes(self.ty(value)).1, span),
        );
        Ok(Value::Expr(self.binary(op, magnitude, infinity, span)))
    }

    pub(super) fn magnitude(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        match call.arguments[0].literal() {
            Some(Literal::Integer(value, _)) => return Ok(Value::integer(value.saturating_abs())),
            Some(Literal::Float(value)) => return Ok(Value::float(value.abs())),
            None => {}
        }
        let value = self.operands_in(Class::Numbers, call.arguments, &call.what(), call.span)?[0];
        self.need_exact(value);
        let magnitude = if self.ty(value).is_unsigned() {
            value
        } else {
            self.unary(UnaryOp::Abs, value, call.span)
        };
        Ok(Value::Expr(self.as_magnitude(magnitude, call.span)))
    }

    pub(super) fn distance(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let (pair, span) = (
            self.operands_in(Class::Numbers, call.arguments, &call.what(), call.span)?,
            call.span,
        );
        pair.iter().for_each(|&expr| self.need_exact(expr));
        let distance = if self.ty(pair[0]).is_float() {
            let difference = self.binary(Subtract, pair[0], pair[1], span);
            self.unary(UnaryOp::Abs, difference, span)
        } else {
            let [greater, lesser] =
                [BinaryOp::Max, BinaryOp::Min].map(|op| self.binary(op, pair[0], pair[1], span));
            self.binary(Subtract, greater, lesser, span)
        };
        Ok(Value::Expr(self.as_magnitude(distance, span)))
    }

    /// A signed value that is not negative, as the unsigned one that Halide would give.
    fn as_magnitude(&mut self, value: ExprId, span: Span) -> ExprId {
        if !self.ty(value).is_signed() {
            return value;
        }
        let magnitude = self.cast(value, unsigned(self.ty(value)), span);
        self.facts.exprs[magnitude.index()].signed = Some(value);
        magnitude
    }
}

pub(super) fn inverse(checker: &mut Checker<'_>, operands: &[ExprId], span: Span) -> ExprId {
    let one = checker.number(checker.ty(operands[0]), 1, span);
    checker.binary(Divide, one, operands[0], span)
}

pub(super) fn inverse_sqrt(checker: &mut Checker<'_>, operands: &[ExprId], span: Span) -> ExprId {
    let root = checker.math(MathFn::Sqrt, operands, span);
    inverse(checker, &[root], span)
}

pub(super) fn fract(checker: &mut Checker<'_>, operands: &[ExprId], span: Span) -> ExprId {
    let whole = checker.math(MathFn::Trunc, operands, span);
    checker.binary(Subtract, operands[0], whole, span)
}

/// Libraries give numbers for some large negative arguments.
pub(super) fn acosh(checker: &mut Checker<'_>, operands: &[ExprId], span: Span) -> ExprId {
    let nan = checker.constant(Scalar::float(checker.ty(operands[0]), f64::NAN), span);
    let (is_outside, inside) = (
        checker.binary_with(Less, operands[0], 1, span),
        checker.math(MathFn::Acosh, operands, span),
    );
    checker.select(is_outside, nan, inside, span)
}

/// Scales by a power of two where the squares would overflow or vanish.
pub(super) fn hypot(checker: &mut Checker<'_>, operands: &[ExprId], span: Span) -> ExprId {
    let given = checker.ty(operands[0]);
    let ty = given.max(ScalarType::F32);
    let (safe, step) = if ty == ScalarType::F64 {
        (500, 600)
    } else {
        (50, 90)
    };
    let [large, small, down, up, one] = [safe, -safe, -step, step, 0]
        .map(|exponent| checker.constant(Scalar::float(ty, 2f64.powi(exponent)), span));
    let [a, b] = [operands[0], operands[1]].map(|side| {
        let side = checker.cast(side, ty, span);
        checker.unary(UnaryOp::Abs, side, span)
    });
    let longer = checker.binary(BinaryOp::Max, a, b, span);
    let (is_large, is_small) = (
        checker.binary(Less, large, longer, span),
        checker.binary(Less, longer, small, span),
    );
    let [scale, inverse] = [(down, up), (up, down)].map(|(if_large, if_small)| {
        let otherwise = checker.select(is_small, if_small, one, span);
        checker.select(is_large, if_large, otherwise, span)
    });
    let [a, b] = [a, b].map(|side| checker.binary(Multiply, side, scale, span));
    let squares = checker.blend([(a, a), (b, b)], span);
    let root = checker.math(MathFn::Sqrt, &[squares], span);
    let length = checker.binary(Multiply, root, inverse, span);
    // As in C, an infinite side decides the length even if the other is NaN.
    let infinity = checker.constant(Scalar::extremes(ty).1, span);
    let is_infinite = checker.binary(BinaryOp::Equal, longer, infinity, span);
    let length = checker.select(is_infinite, infinity, length, span);
    checker.cast(length, given, span)
}
