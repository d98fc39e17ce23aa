//! Checks `require`, as a statement and in expressions.

use sylvite_verifier::diag::Span;

use crate::check::diagnostics::{AlwaysFails, ConflictingConstraints};
use crate::check::scope::value::{Literal, Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{BinaryOp, ExprId, ExprKind, Precondition};
use crate::syntax::ast::{Expr, Operator};

impl<'a> Checker<'a> {
    pub(crate) fn precondition(&mut self, arguments: &'a [Expr], span: Span) -> Checked<()> {
        self.check_arity(
            "require",
            "require condition, \"message\"",
            (1, 2),
            arguments.len(),
            span,
        )?;
        let arguments = self.eval_all(arguments)?;
        // One that is always false is an error of lowering, and so needs no warning.
        let condition = self.condition(&arguments[0])?;
        let message = self.message(arguments.get(1))?;
        self.uniform(condition, "a precondition")?;
        self.add_precondition(condition, message)
    }

    pub(crate) fn add_precondition(&mut self, condition: ExprId, message: String) -> Checked<()> {
        if let ExprKind::Binary(BinaryOp::Equal, a, b) = self.pipeline[condition].kind {
            self.fix_extent(a, b)?;
            self.fix_extent(b, a)?;
        }
        if self
            .as_constant(condition)
            .is_none_or(|value| value.bits() == 0)
        {
            self.pipeline
                .preconditions
                .push(Precondition { condition, message });
        }
        Ok(())
    }

    fn fix_extent(&mut self, extent: ExprId, value: ExprId) -> Checked<()> {
        let (&ExprKind::Extent(buffer, dimension), Some(_)) =
            (&self.pipeline[extent].kind, self.as_constant(value))
        else {
            return Ok(());
        };
        let earlier = *self
            .facts
            .fixed_extents
            .entry((buffer, dimension))
            .or_insert(value);
        self.agree(
            earlier,
            value,
            format!(
                "extent {dimension} of `{}`",
                self.pipeline[buffer].name.text
            ),
        )
    }

    /// Fails if two constraints on one property are different constants.
    pub(crate) fn agree(
        &mut self,
        earlier: ExprId,
        later: ExprId,
        property: String,
    ) -> Checked<()> {
        match (self.as_constant(earlier), self.as_constant(later)) {
            (Some(first), Some(second)) if first != second => {
                let (at, earlier) = (self.pipeline[later].span, self.pipeline[earlier].span);
                Err(self.error(ConflictingConstraints {
                    at,
                    earlier,
                    property,
                    first,
                    second,
                }))
            }
            _ => Ok(()),
        }
    }

    /// The condition of a `require`, with a warning if it can never hold.
    pub(crate) fn required(&mut self, operand: &Operand<'a>) -> Checked<ExprId> {
        let condition = self.condition(operand)?;
        if self
            .as_constant(condition)
            .is_some_and(|value| value.bits() == 0)
            && !self.stack.mode.is_unneeded
        {
            let folded = self
                .facts
                .false_comparisons
                .get(&operand.span)
                .cloned()
                .unwrap_or_else(|| "false".to_owned());
            self.warn(AlwaysFails {
                at: operand.span,
                folded,
            });
        }
        Ok(condition)
    }

    pub(crate) fn message(&mut self, operand: Option<&Operand<'a>>) -> Result<String, Poison> {
        match operand {
            None => Ok("a required condition is false".to_owned()),
            Some(Operand {
                value: Value::Text(text),
                ..
            }) => Ok((*text).to_owned()),
            Some(other) => Err(self.wrong_kind(other, "a message in quotes")),
        }
    }

    pub(crate) fn remember_comparison(
        &mut self,
        operator: Operator,
        left: &Operand<'a>,
        right: &Operand<'a>,
        result: &Value<'a>,
        span: Span,
    ) {
        if matches!(result, Value::Expr(expr) if self.as_constant(*expr).is_some_and(|value| value.bits() == 0))
            && let (Some(left), Some(right)) = (
                self.constant_text(&left.value),
                self.constant_text(&right.value),
            )
        {
            self.facts
                .false_comparisons
                .insert(span, format!("{left} {} {right}", operator.spelling()));
        }
    }

    /// How a constant would be written.
    pub(crate) fn constant_text(&self, value: &Value<'a>) -> Option<String> {
        match value {
            Value::Literal(Literal::Integer(value, _)) => Some(value.to_string()),
            Value::Literal(Literal::Float(value)) => Some(format!("{value:?}")),
            Value::Expr(expr) => self.as_constant(*expr).map(|value| value.to_string()),
            Value::Word(text, _) | Value::Text(text) => Some((*text).to_owned()),
            Value::Level(names) => Some(names.join(".")),
            _ => None,
        }
    }
}
