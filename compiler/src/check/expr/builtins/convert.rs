//! Casts, and questions about types.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use super::Call;
use crate::check::diagnostics::{HandleCast, ReinterpretWidth};
use crate::check::scope::value::{Derivation, Literal, Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{ExprId, ExprKind, Scalar, ScalarType};

impl<'a> Checker<'a> {
    /// `to(operand)`
    pub(in crate::check) fn convert(
        &mut self,
        operand: &Operand<'a>,
        to: ScalarType,
        span: Span,
    ) -> Checked<ExprId> {
        self.spend(1, span)?;
        let operand = self.scalar(operand)?;
        let expr = match &operand.value {
            Value::Choice(choice) => {
                let mut convert = |arm| stack::grow(|| self.convert(arm, to, span));
                let then = convert(&choice.then)?;
                let otherwise = convert(&choice.otherwise)?;
                return Ok(self.select(choice.condition, then, otherwise, span));
            }
            Value::Undef => return Ok(self.undef(to, span)),
            Value::Literal(literal) if to != ScalarType::Handle => {
                self.literal_for_cast(*literal, to, operand.span)?
            }
            _ => self.typed(&operand)?,
        };
        let from = self.ty(expr);
        if from != to && [from, to].contains(&ScalarType::Handle) {
            let bits = if to == ScalarType::Handle {
                ScalarType::Handle
            } else {
                ScalarType::U64
            };
            return Err(self.error(HandleCast {
                at: span,
                declared: self.declaration_of(expr),
                from,
                to,
                bits,
            }));
        }

        let result = self.cast(expr, to, span);
        if let (Some(exact), Some(rounded), true) = (
            self.as_constant(expr),
            self.as_constant(result),
            to.is_float(),
        ) {
            self.check_finite(
                if from.is_float() {
                    exact.as_float()
                } else {
                    exact.as_integer() as f64
                },
                rounded,
                operand.span,
            )?;
        }
        Ok(result)
    }

    /// A literal in a type from which the cast to `to` loses nothing more than it must.
    fn literal_for_cast(
        &mut self,
        literal: Literal,
        to: ScalarType,
        span: Span,
    ) -> Checked<ExprId> {
        let must_fit = to.is_float()
            || matches!(literal, Literal::Integer(_, Derivation::Computed { .. }) if to.is_signed() && to.bits() >= 32);
        let value = match literal {
            _ if must_fit => self
                .fit_literal(literal, to, span, None)
                .map_err(|_| Poison)?,
            Literal::Integer(value, _) => Scalar::integer(ScalarType::U64, value),
            Literal::Float(value) => Scalar::float(ScalarType::F64, value),
        };
        Ok(self.constant(value, span))
    }

    pub(super) fn cast_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let to = self.as_type(&call.arguments[0])?;
        self.convert(&call.arguments[1], to, call.span)
            .map(Value::Expr)
    }

    pub(super) fn saturating_cast_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let to = self.as_type(&call.arguments[0])?;
        self.saturate_call(
            &Call {
                arguments: &call.arguments[1..],
                ..*call
            },
            to,
        )
    }

    pub(super) fn saturate_call(
        &mut self,
        call: &Call<'_, 'a>,
        to: ScalarType,
    ) -> Checked<Value<'a>> {
        let operand = self.scalar(&call.arguments[0])?;
        let expr = match operand.value {
            Value::Literal(Literal::Integer(value, _)) if to.is_integer() => {
                self.number(to, value.clamp(to.limits().0, to.limits().1), call.span)
            }
            Value::Literal(_) => self.convert(&operand, to, call.span)?,
            _ => match self.typed(&operand)? {
                expr if self.ty(expr).is_integer() && to.is_integer() => {
                    self.need_exact(expr);
                    self.saturate(expr, to, call.span)
                }
                expr => self.convert(&Value::Expr(expr).at(operand.span), to, call.span)?,
            },
        };
        Ok(Value::Expr(expr))
    }

    pub(super) fn saturate(&mut self, expr: ExprId, to: ScalarType, span: Span) -> ExprId {
        if self.ty(expr) == to {
            expr
        } else {
            self.add(ExprKind::SaturatingCast(expr), to, span)
        }
    }

    pub(super) fn reinterpret(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let (to, expr) = (
            self.as_type(&call.arguments[0]),
            self.typed(&call.arguments[1]),
        );
        let (to, expr) = (to?, expr?);
        let from = self.ty(expr);
        if from.bits() != to.bits() {
            return Err(self.error(ReinterpretWidth {
                at: call.span,
                from,
                to,
                from_bits: from.bits(),
                to_bits: to.bits(),
            }));
        }
        Ok(Value::Expr(if from == to {
            expr
        } else {
            self.add(ExprKind::Reinterpret(expr), to, call.span)
        }))
    }

    pub(super) fn type_of(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let operand = &call.arguments[0];
        Ok(Value::Type(match operand.value {
            Value::Type(ty) => ty,
            Value::Output(output) => self.facts.outputs[output].types[0],
            Value::Array(_) => self
                .array(operand)
                .map(|array| self.types_of(array.source)[0])?,
            _ => self.typed(operand).map(|expr| self.ty(expr))?,
        }))
    }

    pub(super) fn lanes(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let ty = self.type_of(call)?.at(call.span);
        Ok(Value::integer(
            (self.vector_bytes / self.as_type(&ty)?.bytes()).max(1) as i128,
        ))
    }
}
