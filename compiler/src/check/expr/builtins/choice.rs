//! `select`, `mux`, `min`, `max`, `clamp` and `require`.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use super::Call;
use crate::check::diagnostics::ArgumentCount;
use crate::check::expr::operators::Class;
use crate::check::scope::value::{Choice, Inner, Literal, Operand, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::{BinaryOp, ExprId, ExprKind};
use crate::syntax::ast;

/// The most values that a failed `require` can show.
const MAX_SHOWN: usize = 4;

impl<'a> Checker<'a> {
    /// A value that constant conditions pass over may overflow or divide by zero.
    pub(super) fn select_arguments(
        &mut self,
        written: &'a [ast::Expr],
    ) -> Checked<Vec<Operand<'a>>> {
        let (mut is_decided, mut last_condition) = (false, None);
        self.each(written.iter().enumerate(), |checker, (index, argument)| {
            let is_value = index % 2 == 1;
            let is_unneeded = is_decided || (is_value && last_condition == Some(false));
            let operand = checker.in_mode(
                |mode| mode.is_unneeded |= is_unneeded,
                |checker| checker.eval(argument),
            );
            is_decided |= is_value && last_condition == Some(true);
            last_condition = match &operand {
                Ok(Operand {
                    value: Value::Expr(expr),
                    ..
                }) => checker.as_constant(*expr).map(|value| value.bits() != 0),
                _ => None,
            };
            operand
        })
    }

    pub(super) fn select_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let (pairs, [last]) = call.arguments.as_chunks::<2>() else {
            let (expected, usage) = (
                "an odd number of arguments".to_owned(),
                "select(c1, v1, c2, v2, otherwise)".to_owned(),
            );
            return Err(self.error(ArgumentCount {
                at: call.span,
                name: "select".to_owned(),
                expected,
                found: call.arguments.len(),
                usage,
            }));
        };
        let cases = self.each(pairs, |checker, [condition, value]| {
            Ok((checker.condition(condition)?, value))
        })?;
        self.first_of(&cases, last, call.span)
    }

    fn first_of(
        &mut self,
        cases: &[(ExprId, &Operand<'a>)],
        last: &Operand<'a>,
        span: Span,
    ) -> Checked<Value<'a>> {
        let mut result = last.clone();
        for (condition, value) in cases.iter().rev() {
            result.value = self.choose(*condition, value, &result, span)?;
        }
        Ok(result.value)
    }

    pub(in crate::check) fn choose(
        &mut self,
        condition: ExprId,
        then: &Operand<'a>,
        otherwise: &Operand<'a>,
        span: Span,
    ) -> Checked<Value<'a>> {
        self.spend(1, span)?;
        let known = self
            .as_constant(condition)
            .map(|value| if value.bits() != 0 { then } else { otherwise });
        let is_untyped = then.value.is_untyped() && otherwise.value.is_untyped();
        let is_float = then.value.is_untyped_float() || otherwise.value.is_untyped_float();
        match (&then.value, &otherwise.value, known) {
            (Value::Tuple(model), ..) | (_, Value::Tuple(model), _) => {
                let at = if matches!(then.value, Value::Tuple(_)) {
                    then.span
                } else {
                    otherwise.span
                };
                let (first, second) = (
                    self.elements_for(then, model.len(), at)?,
                    self.elements_for(otherwise, model.len(), at)?,
                );
                let elements = self.each(first.iter().zip(&second), |checker, (a, b)| {
                    Ok(stack::grow(|| checker.choose(condition, a, b, span))?.at(span))
                })?;
                Ok(Value::Tuple(elements.into()))
            }
            (.., Some(chosen)) if is_untyped => Ok(match chosen.literal() {
                Some(literal) if is_float => Value::float(literal.as_float()),
                _ => chosen.value.clone(),
            }),
            (
                Value::Array(_) | Value::List(_) | Value::Type(_) | Value::Function(..),
                _,
                Some(chosen),
            ) => Ok(chosen.value.clone()),
            _ if is_untyped => {
                let [first, second] = [then, otherwise].map(|arm| {
                    if let Value::Choice(choice) = &arm.value {
                        choice.depth
                    } else {
                        0
                    }
                });
                let depth = 1 + first.max(second);
                self.check_depth(depth, span)?;
                Ok(Value::Choice(Inner::new(Choice {
                    condition,
                    then: then.clone(),
                    otherwise: otherwise.clone(),
                    is_float,
                    depth,
                })))
            }
            _ => {
                let values = self.unify(&[then.clone(), otherwise.clone()], "a choice")?;
                Ok(Value::Expr(
                    self.select(condition, values[0], values[1], span),
                ))
            }
        }
    }

    pub(super) fn mux_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        match &call.arguments[1..] {
            [
                Operand {
                    value: Value::List(items) | Value::Tuple(items),
                    ..
                },
            ] => self.mux(&call.arguments[0], items, call.span),
            items => self.mux(&call.arguments[0], items, call.span),
        }
    }

    pub(in crate::check) fn mux(
        &mut self,
        index: &Operand<'a>,
        items: &[Operand<'a>],
        span: Span,
    ) -> Checked<Value<'a>> {
        let index = self.operands_in(
            Class::Integers,
            std::slice::from_ref(index),
            "an index",
            index.span,
        )?[0];
        let Some((last, others)) = items.split_last() else {
            return Err(self.misplaced(span, "an empty list", "give at least one value to choose"));
        };
        let reachable = (0..=self.ty(index).limits().1).zip(others);
        let cases: Vec<_> = reachable
            .map(|(position, item)| {
                (
                    self.binary_with(BinaryOp::Equal, index, position, span),
                    item,
                )
            })
            .collect();
        self.first_of(&cases, last, span)
    }

    pub(super) fn extreme_call(&mut self, call: &Call<'_, 'a>, op: BinaryOp) -> Checked<Value<'a>> {
        self.extreme(op, call.arguments, call)
    }

    /// The least or greatest of at least one item.
    pub(in crate::check) fn extreme(
        &mut self,
        op: BinaryOp,
        items: &[Operand<'a>],
        call: &Call<'_, 'a>,
    ) -> Checked<Value<'a>> {
        if let Some(literals) = items
            .iter()
            .map(Operand::literal)
            .collect::<Option<Vec<_>>>()
        {
            let integers: Option<Vec<i128>> = literals
                .iter()
                .map(|literal| {
                    if let Literal::Integer(value, _) = literal {
                        Some(*value)
                    } else {
                        None
                    }
                })
                .collect();
            let is_min = op == BinaryOp::Min;
            let best = match integers {
                Some(integers) => integers
                    .into_iter()
                    .reduce(if is_min { i128::min } else { i128::max })
                    .map(Value::integer),
                None => literals
                    .into_iter()
                    .map(Literal::as_float)
                    .reduce(if is_min { f64::min } else { f64::max })
                    .map(Value::float),
            };
            return Ok(best.unwrap_or(Value::Nothing));
        }
        let exprs = self.operands_in(Class::Ordered, items, &call.what(), call.span)?;
        // To limit a value by a constant or a param is to saturate it.
        let is_limit = |&expr: &ExprId| {
            matches!(
                self.pipeline[expr].kind,
                ExprKind::Constant(_) | ExprKind::Param(_)
            )
        };
        if exprs.iter().any(is_limit) {
            exprs.iter().for_each(|&expr| self.need_exact(expr));
        }
        Ok(Value::Expr(
            exprs[1..].iter().fold(exprs[0], |best, next| {
                self.binary(op, best, *next, call.span)
            }),
        ))
    }

    pub(super) fn clamp(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let mut operands = call.arguments.to_vec();
        if operands.iter().any(|operand| operand.literal().is_none()) {
            let exprs = self.operands_in(Class::Numbers, &operands, &call.what(), call.span)?;
            self.need_exact(exprs[0]);
            operands = exprs
                .into_iter()
                .map(|expr| Value::Expr(expr).at(call.span))
                .collect();
        }
        let capped = self.extreme(
            BinaryOp::Min,
            &[operands[0].clone(), operands[2].clone()],
            call,
        )?;
        self.extreme(
            BinaryOp::Max,
            &[capped.at(call.span), operands[1].clone()],
            call,
        )
    }

    pub(super) fn promise_clamped(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let (span, shown) = (
            call.span,
            self.operands_in(Class::Numbers, call.arguments, &call.what(), call.span)?,
        );
        let (value, low, high) = (shown[0], shown[1], shown[2]);
        let sides = [(low, value), (value, high)]
            .map(|(a, b)| self.binary(BinaryOp::LessOrEqual, a, b, span));
        let condition = self.binary(BinaryOp::And, sides[0], sides[1], span);
        let message = "a value is outside its promised range (value, low, high)".to_owned();
        let checked = self.add(
            ExprKind::Require {
                condition,
                value,
                message,
                shown,
            },
            self.ty(value),
            span,
        );
        let capped = self.binary(BinaryOp::Min, checked, high, span);
        Ok(Value::Expr(self.binary(BinaryOp::Max, capped, low, span)))
    }

    pub(super) fn require_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let usage = "require(condition, value, \"message\", shown...)";
        self.check_arity(
            "require",
            usage,
            (2, 3 + MAX_SHOWN),
            call.arguments.len(),
            call.span,
        )?;
        let (condition, value) = (
            self.required(&call.arguments[0]),
            self.typed(&call.arguments[1]),
        );
        let message = self.message(call.arguments.get(2))?;
        let shown = self.each(call.arguments.iter().skip(3), Self::typed)?;
        let (condition, value) = (condition?, value?);
        if self
            .as_constant(condition)
            .is_some_and(|known| known.bits() != 0)
        {
            return Ok(Value::Expr(value));
        }
        Ok(Value::Expr(self.add(
            ExprKind::Require {
                condition,
                value,
                message,
                shown,
            },
            self.ty(value),
            call.span,
        )))
    }

    pub(super) fn undef_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let Some(types) = call.arguments.first() else {
            return Ok(Value::Undef);
        };
        let elements = self.each(types.elements(), |checker, ty| {
            checker.as_type(ty).map(|ty| checker.undef(ty, call.span))
        })?;
        Ok(Value::of_elements(&elements, call.span))
    }
}
