//! Fixed-point arithmetic, and counts of bits.

use sylvite_verifier::diag::Span;

use super::Call;
use crate::check::diagnostics::OperandType;
use crate::check::expr::operators::Class;
use crate::check::scope::value::{Operand, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::BinaryOp::{Add, And, Less, Multiply, NotEqual, ShiftRight, Subtract, Xor};
use crate::pipeline::{BinaryOp, ExprId, ScalarType, UnaryOp};

pub(super) fn sized(is_signed: bool, bits: u32) -> Option<ScalarType> {
    ScalarType::ALL
        .into_iter()
        .find(|ty| ty.is_integer() && ty.is_signed() == is_signed && ty.bits() == bits)
}

pub(super) fn unsigned(ty: ScalarType) -> ScalarType {
    sized(false, ty.bits()).unwrap_or(ty)
}

impl<'a> Checker<'a> {
    fn integers(&mut self, operands: &[Operand<'a>], call: &Call<'_, 'a>) -> Checked<Vec<ExprId>> {
        self.operands_in(Class::Integers, operands, &call.what(), call.span)
    }

    /// The arguments of something that saturates or divides them.
    fn exact_integers(&mut self, call: &Call<'_, 'a>) -> Checked<Vec<ExprId>> {
        let exprs = self.integers(call.arguments, call)?;
        exprs.iter().for_each(|&expr| self.need_exact(expr));
        Ok(exprs)
    }

    fn widen(&mut self, expr: ExprId, is_signed: bool, call: &Call<'_, 'a>) -> Checked<ExprId> {
        let found = self.ty(expr);
        match sized(is_signed, found.bits() * 2) {
            Some(wide) => Ok(self.cast(expr, wide, call.span)),
            None => Err(self.error(OperandType {
                at: call.span,
                what: call.what(),
                wanted: "integers of at most 32 bits",
                found,
                cast: "i32",
            })),
        }
    }

    pub(super) fn count_bits(&mut self, call: &Call<'_, 'a>, op: UnaryOp) -> Checked<Value<'a>> {
        let value = self.integers(call.arguments, call)?[0];
        Ok(Value::Expr(self.unary(op, value, call.span)))
    }

    pub(super) fn saturating(&mut self, call: &Call<'_, 'a>, op: BinaryOp) -> Checked<Value<'a>> {
        let pair = self.exact_integers(call)?;
        Ok(Value::Expr(self.binary(op, pair[0], pair[1], call.span)))
    }

    pub(super) fn widening(&mut self, call: &Call<'_, 'a>, op: BinaryOp) -> Checked<Value<'a>> {
        self.widened(op, call).map(Value::Expr)
    }

    /// `op` of the first two arguments at twice their width. A product may mix signs.
    fn widened(&mut self, op: BinaryOp, call: &Call<'_, 'a>) -> Checked<ExprId> {
        let are_alike =
            |a: ScalarType, b: ScalarType| a.is_integer() && b.is_integer() && a.bits() == b.bits();
        let pair = match (&call.arguments[0].value, &call.arguments[1].value) {
            (&Value::Expr(a), &Value::Expr(b))
                if op == Multiply && are_alike(self.ty(a), self.ty(b)) =>
            {
                vec![a, b]
            }
            _ => self.integers(&call.arguments[..2], call)?,
        };
        let is_signed = op == Subtract || pair.iter().any(|expr| self.ty(*expr).is_signed());
        let (a, b) = (
            self.widen(pair[0], is_signed, call)?,
            self.widen(pair[1], is_signed, call)?,
        );
        Ok(self.binary(op, a, b, call.span))
    }

    pub(super) fn widening_shift(
        &mut self,
        call: &Call<'_, 'a>,
        op: BinaryOp,
    ) -> Checked<Value<'a>> {
        let value = self.integers(&call.arguments[..1], call)?[0];
        let wide = self.widen(value, self.ty(value).is_signed(), call)?;
        let amount = self.shift_amount(&call.arguments[1], self.ty(wide), &call.what())?;
        Ok(Value::Expr(self.binary(op, wide, amount, call.span)))
    }

    pub(super) fn widen_right(&mut self, call: &Call<'_, 'a>, op: BinaryOp) -> Checked<Value<'a>> {
        let mut operands = call.arguments.to_vec();
        if !operands[1].value.is_untyped() {
            let narrow = self.integers(&operands[1..], call)?[0];
            operands[1].value =
                Value::Expr(self.widen(narrow, self.ty(narrow).is_signed(), call)?);
        }
        let pair = self.integers(&operands, call)?;
        Ok(Value::Expr(
            self.arithmetic(op, pair[0], pair[1], call.span),
        ))
    }

    /// Half of the bits in which `a` and `b` differ, from which averages follow with no overflow.
    fn half_of_differing(&mut self, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let differing = self.binary(Xor, a, b, span);
        self.binary_with(ShiftRight, differing, 1, span)
    }

    pub(super) fn average(
        &mut self,
        call: &Call<'_, 'a>,
        shared: BinaryOp,
        combine: BinaryOp,
    ) -> Checked<Value<'a>> {
        let pair = self.exact_integers(call)?;
        let span = call.span;
        let (base, half) = (
            self.binary(shared, pair[0], pair[1], span),
            self.half_of_differing(pair[0], pair[1], span),
        );
        Ok(Value::Expr(self.binary(combine, base, half, span)))
    }

    pub(super) fn halving_difference(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let pair = self.exact_integers(call)?;
        let span = call.span;
        let (half, absent) = (
            self.half_of_differing(pair[0], pair[1], span),
            self.unary(UnaryOp::Not, pair[0], span),
        );
        let borrowed = self.binary(And, absent, pair[1], span);
        Ok(Value::Expr(self.binary(Subtract, half, borrowed, span)))
    }

    pub(super) fn rounding_shift_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let [value, amount] = self.shift_operands(
            &call.arguments[0],
            &call.arguments[1],
            &call.what(),
            call.span,
        )?;
        self.need_exact(value);
        Ok(Value::Expr(self.rounding_shift(value, amount, call.span)))
    }

    /// Adds the last bit that the shift drops.
    fn rounding_shift(&mut self, value: ExprId, amount: ExprId, span: Span) -> ExprId {
        let (shifted, fewer) = (
            self.binary(ShiftRight, value, amount, span),
            self.binary_with(Subtract, amount, 1, span),
        );
        // An amount is taken modulo the width.
        let effective = self.binary_with(And, amount, i128::from(self.ty(value).bits()) - 1, span);
        let (nearly, drops_any) = (
            self.binary(ShiftRight, value, fewer, span),
            self.binary_with(NotEqual, effective, 0, span),
        );
        let mask = self.cast(drops_any, self.ty(value), span);
        let dropped = self.binary(And, nearly, mask, span);
        self.binary(Add, shifted, dropped, span)
    }

    pub(super) fn multiply_and_shift(
        &mut self,
        call: &Call<'_, 'a>,
        rounds: bool,
    ) -> Checked<Value<'a>> {
        let (product, span) = (self.widened(Multiply, call)?, call.span);
        let wide = self.ty(product);
        let amount = self.shift_amount(&call.arguments[2], wide, &call.what())?;
        let shifted = if rounds {
            self.rounding_shift(product, amount, span)
        } else {
            self.binary(ShiftRight, product, amount, span)
        };
        Ok(Value::Expr(self.saturate(
            shifted,
            sized(wide.is_signed(), wide.bits() / 2).unwrap_or(wide),
            span,
        )))
    }

    /// C's `/` or `%`. They differ from ours only for a negative dividend that leaves a remainder.
    pub(super) fn truncating(&mut self, call: &Call<'_, 'a>, op: BinaryOp) -> Checked<Value<'a>> {
        let pair = self.exact_integers(call)?;
        let span = call.span;
        let (a, b) = (pair[0], pair[1]);
        if self
            .as_constant(b)
            .is_some_and(|divisor| divisor.bits() == 0)
            && !self.stack.mode.is_unneeded
        {
            return Err(self.zero_divisor(&call.arguments[1]));
        }
        let (euclidean, remainder) = (
            self.binary(op, a, b, span),
            self.binary(BinaryOp::Remainder, a, b, span),
        );
        if self.ty(a).is_unsigned() {
            return Ok(Value::Expr(euclidean));
        }
        let (is_negative, is_inexact) = (
            self.binary_with(Less, a, 0, span),
            self.binary_with(NotEqual, remainder, 0, span),
        );
        let differs = self.binary(And, is_negative, is_inexact, span);
        let corrected = if op == BinaryOp::Divide {
            let [up, down] = [Add, Subtract].map(|step| self.binary_with(step, euclidean, 1, span));
            let is_divisor_negative = self.binary_with(Less, b, 0, span);
            self.select(is_divisor_negative, down, up, span)
        } else {
            let size = self.unary(UnaryOp::Abs, b, span);
            self.binary(Subtract, euclidean, size, span)
        };
        Ok(Value::Expr(
            self.select(differs, corrected, euclidean, span),
        ))
    }
}
