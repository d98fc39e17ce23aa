//! Fixed-point arithmetic, counts of bits, and noise.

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
        let pair = self.integers(call.arguments, call)?;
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
        Ok(Value::Expr(self.binary(op, pair[0], pair[1], call.span)))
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
        let (pair, span) = (self.integers(call.arguments, call)?, call.span);
        let (base, half) = (
            self.binary(shared, pair[0], pair[1], span),
            self.half_of_differing(pair[0], pair[1], span),
        );
        Ok(Value::Expr(self.binary(combine, base, half, span)))
    }

    pub(super) fn halving_difference(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let (pair, span) = (self.integers(call.arguments, call)?, call.span);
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
        let (pair, span) = (self.integers(call.arguments, call)?, call.span);
        let (a, b) = (pair[0], pair[1]);
        if self
            .as_constant(b)
            .is_some_and(|divisor| divisor.bits() == 0)
            && !self.state.is_unneeded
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

    pub(super) fn random(&mut self, call: &Call<'_, 'a>, ty: ScalarType) -> Checked<Value<'a>> {
        let (span, mut words) = (call.span, self.each(call.arguments, Self::coordinate)?);
        if words.is_empty() {
            let calls = [&self.state.calls[..], &[span]].concat();
            self.state.unseeded.push(calls);
        }
        if let Some(context) = self.state.definitions.last() {
            if words.is_empty() && (context.is_update || context.placeholder.is_some()) {
                return Err(self.misplaced(
                    span,
                    "noise with no seed",
                    "in an update or beside `_`, pass the coordinates that it should vary with",
                ));
            }
            let (serial, positions) = (
                context.serial,
                context
                    .variables
                    .iter()
                    .map(|variable| variable.1)
                    .collect::<Vec<_>>(),
            );
            words.extend(
                positions
                    .into_iter()
                    .map(|position| self.variable(position, serial, span)),
            );
        }
        self.state.random_count += 1;
        let start = self.number(ScalarType::U32, self.state.random_count.into(), span);
        let mut hash = self.scramble(start, span);
        for word in words {
            let word = self.cast(word, ScalarType::U32, span);
            let mixed = self.binary(Add, hash, word, span);
            hash = self.scramble(mixed, span);
        }
        if ty != ScalarType::F32 {
            return Ok(Value::Expr(self.cast(hash, ty, span)));
        }
        let top = self.binary_with(ShiftRight, hash, 8, span);
        let whole = self.cast(top, ScalarType::I32, span);
        let fraction = self.cast(whole, ty, span);
        Ok(Value::Expr(self.binary_with(
            BinaryOp::Divide,
            fraction,
            1 << 24,
            span,
        )))
    }

    /// MurmurHash3's finaliser.
    fn scramble(&mut self, hash: ExprId, span: Span) -> ExprId {
        [(16, Some(0x85eb_ca6b)), (13, Some(0xc2b2_ae35)), (16, None)]
            .into_iter()
            .fold(hash, |hash, (shift, factor)| {
                let high = self.binary_with(ShiftRight, hash, shift, span);
                let folded = self.binary(Xor, hash, high, span);
                factor.map_or(folded, |factor| {
                    self.binary_with(Multiply, folded, factor, span)
                })
            })
    }
}
