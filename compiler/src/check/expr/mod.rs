//! Evaluates expressions.

pub(crate) mod build;
pub(crate) mod builtins;
pub(crate) mod call;
pub(crate) mod coerce;
pub(crate) mod constant;
pub(crate) mod member;
pub(crate) mod operators;
pub(crate) mod precondition;
mod ranges;
pub(crate) mod reduction;
pub(crate) mod wrapping;

use crate::check::scope::Kind;

use sylvite_verifier::stack;

use super::scope::Meaning;
use super::scope::value::{Inner, Operand, Range, Value};
use super::{Checked, Checker, Poison};
use crate::syntax::ast::{Clause, Expr, ExprKind, Pattern};

impl<'a> Checker<'a> {
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Checked<Operand<'a>> {
        self.nested(expr.span, |checker| checker.eval_kind(expr))
    }

    pub(super) fn eval_all(&mut self, exprs: &'a [Expr]) -> Checked<Vec<Operand<'a>>> {
        self.each(exprs, Self::eval)
    }

    fn eval_kind(&mut self, expr: &'a Expr) -> Checked<Operand<'a>> {
        let span = expr.span;
        let value = match &expr.kind {
            ExprKind::Name(name) => return self.lookup(name, span),
            ExprKind::Prefix(prefix, operand) => return self.eval_prefix(*prefix, operand, span),
            ExprKind::Binary {
                operator,
                at,
                left,
                right,
            } => return self.eval_binary(*operator, *at, left, right),
            ExprKind::Integer(value) => Ok(Value::integer(*value)),
            ExprKind::Float(value) => Ok(Value::float(*value)),
            ExprKind::Bool(value) => Ok(Value::Expr(self.boolean(*value, span))),
            ExprKind::Text(text) => Ok(Value::Text(text)),
            ExprKind::Tuple(items) if items.is_empty() => Ok(Value::Nothing),
            ExprKind::Tuple(items) => self.eval_all(items).map(|items| Value::Tuple(items.into())),
            ExprKind::List(items) => self.eval_all(items).map(|items| Value::List(items.into())),
            ExprKind::Range {
                start,
                end,
                inclusive,
            } => self.eval_range(start.as_deref(), end.as_deref(), *inclusive),
            ExprKind::Call(callee, arguments) => self.eval_call(callee, arguments, span),
            ExprKind::Named(name, _) => Err(self.misplaced(
                name.span,
                "a named argument",
                "only the call of a pipeline has them",
            )),
            ExprKind::Index(base, indices) => self.eval_index(base, indices, span),
            ExprKind::Field(base, name) => self
                .eval(base)
                .and_then(|base| self.field(&base, name, span)),
            ExprKind::Closure(function) => Ok(Value::Function(function, self.scopes.current)),
            ExprKind::Block(statements) => self.scoped(|checker| checker.run(statements, true)),
            ExprKind::If { .. } => self.scoped(|checker| checker.conditional(expr, true)),
            ExprKind::Comprehension(item, clauses) => {
                let mut items = Vec::new();
                self.comprehend(item, clauses, &mut items)
                    .map(|()| Value::List(items.into()))
            }
            ExprKind::Where(value, condition) => self.eval_where(value, condition),
        };
        Ok(value?.at(span))
    }

    fn eval_range(
        &mut self,
        start: Option<&'a Expr>,
        end: Option<&'a Expr>,
        inclusive: bool,
    ) -> Checked<Value<'a>> {
        let [start, end] = [start, end].map(|end| end.map(|end| self.eval(end)).transpose());
        Ok(Value::Range(Inner::new(Range {
            start: start?,
            end: end?,
            inclusive,
        })))
    }

    fn eval_where(&mut self, value: &'a Expr, condition: &'a Expr) -> Checked<Value<'a>> {
        let (value, condition) = (self.eval(value), self.eval_condition(condition));
        Ok(Value::Filtered(Inner::new((value?, condition?))))
    }

    fn comprehend(
        &mut self,
        item: &'a Expr,
        clauses: &'a [Clause],
        items: &mut Vec<Operand<'a>>,
    ) -> Checked<()> {
        match clauses.split_first() {
            None => items.push(self.eval(item)?),
            Some((Clause::If(condition), rest)) => {
                let operand = self.eval(condition)?;
                let condition = self.condition(&operand)?;
                if self
                    .known(condition, &operand, "the `if` of a `for`")?
                    .bits()
                    != 0
                {
                    stack::grow(|| self.comprehend(item, rest, items))?;
                }
            }
            Some((Clause::For(pattern, sequence), rest)) => {
                self.repeat(pattern, sequence, |checker| {
                    stack::grow(|| checker.comprehend(item, rest, items))
                })?;
            }
        }
        Ok(())
    }

    /// Runs `body` with `pattern` bound to each item, until it fails.
    pub(super) fn repeat(
        &mut self,
        pattern: &'a Pattern,
        sequence: &'a Expr,
        mut body: impl FnMut(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let sequence = self.eval(sequence)?;
        for item in self.sequence(&sequence)?.iter() {
            self.scoped(|checker| {
                checker.bind_pattern(pattern, Kind::LoopVariable, Ok(item.clone()));
                body(checker)
            })?;
        }
        Ok(())
    }

    pub(super) fn bind_pattern(
        &mut self,
        pattern: &'a Pattern,
        kind: Kind,
        operand: Checked<Operand<'a>>,
    ) {
        let items = operand.and_then(|operand| self.take_apart(pattern, operand));
        for (index, name) in pattern.names().iter().enumerate() {
            self.bind(
                name,
                kind,
                Meaning::Known(
                    items
                        .as_ref()
                        .map(|items| items[index].clone())
                        .map_err(|_| Poison),
                ),
            );
        }
    }

    /// A value for each name of the pattern.
    pub(super) fn take_apart(
        &mut self,
        pattern: &Pattern,
        operand: Operand<'a>,
    ) -> Checked<Vec<Operand<'a>>> {
        match (pattern, &operand.value) {
            (Pattern::Name(_), _) => Ok(vec![operand]),
            (Pattern::Tuple(names, span), Value::List(items)) => self.elements_for(
                &Value::Tuple(items.clone()).at(operand.span),
                names.len(),
                *span,
            ),
            (Pattern::Tuple(names, span), _) => self.elements_for(&operand, names.len(), *span),
        }
    }

    /// Runs an `if` in the current scope. One that gives a value may be decided at run time.
    pub(super) fn conditional(&mut self, expr: &'a Expr, wants_value: bool) -> Checked<Value<'a>> {
        let (test, then, otherwise) = match &expr.kind {
            ExprKind::If {
                condition,
                then,
                otherwise,
            } => (condition, then, otherwise.as_deref()),
            ExprKind::Block(statements) => {
                return stack::grow(|| self.run(statements, wants_value));
            }
            _ => return self.eval(expr).map(|operand| operand.value),
        };
        let operand = self.eval(test)?;
        let condition = self.condition(&operand)?;
        let is_select =
            wants_value && self.as_constant(condition).is_none() && self.stack.schedule.is_none();
        if let Some(otherwise) = otherwise.filter(|_| is_select) {
            let (then, otherwise) = (self.eval(then), self.eval(otherwise));
            return self.choose(condition, &then?, &otherwise?, expr.span);
        }
        let chosen = if self
            .known(condition, &operand, "the condition of this `if`")?
            .bits()
            != 0
        {
            Some(&**then)
        } else {
            otherwise
        };
        chosen.map_or(Ok(Value::Nothing), |chosen| {
            stack::grow(|| self.conditional(chosen, wants_value))
        })
    }
}
