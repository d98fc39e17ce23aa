//! Checks `sum` and the other inline reductions.

use sylvite_verifier::diag::Span;

use super::builtins::Call;
use super::operators::Class;
use crate::check::diagnostics::{AmbiguousReduction, FixedNoise, NothingToReduce};
use crate::check::scope::value::{Operand, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::{BinaryOp, DomainId, ExprId, ExprKind, Reduction, ScalarType};
use crate::syntax::ast::Operator;

/// A reduction's body, over a copy of the domain that is its own.
struct Fold {
    domain: DomainId,
    predicate: Option<ExprId>,
    body: ExprId,
    ty: ScalarType,
}

impl<'a> Checker<'a> {
    pub(crate) fn reduce(&mut self, call: &Call<'_, 'a>, kind: Reduction) -> Checked<Value<'a>> {
        if let [
            Operand {
                value: Value::List(items),
                ..
            },
        ] = call.arguments
        {
            return self.reduce_list(call, kind, items);
        }
        let fold = self.fold_of(call)?;
        if kind == Reduction::Sum {
            self.check_domain_sum(fold.body, fold.domain, call.span);
        }
        Ok(Value::Expr(self.folded(&fold, kind, call)))
    }

    /// `argmin` or `argmax`: each axis, then the value.
    pub(crate) fn reduce_to_point(
        &mut self,
        call: &Call<'_, 'a>,
        axis: fn(usize) -> Reduction,
        value: Reduction,
    ) -> Checked<Value<'a>> {
        let fold = self.fold_of(call)?;
        let kinds = (0..self.pipeline[fold.domain].axes.len())
            .map(axis)
            .chain([value]);
        let elements: Vec<ExprId> = kinds.map(|kind| self.folded(&fold, kind, call)).collect();
        Ok(Value::of_elements(&elements, call.span))
    }

    fn folded(&mut self, fold: &Fold, kind: Reduction, call: &Call<'_, 'a>) -> ExprId {
        let reduce = |body| ExprKind::Reduce {
            kind,
            domain: fold.domain,
            predicate: fold.predicate,
            body,
        };
        if matches!(kind, Reduction::ArgMin(_) | Reduction::ArgMax(_)) {
            return self.add(reduce(fold.body), ScalarType::I32, call.span);
        }
        // Only a sum and a product round, so only they must stay in `f16`.
        if fold.ty == ScalarType::F16 && matches!(kind, Reduction::Sum | Reduction::Product) {
            let body = self.cast(fold.body, fold.ty, call.span);
            return self.add(reduce(body), fold.ty, call.span);
        }
        let wide = self.add(reduce(fold.body), self.ty(fold.body), call.span);
        self.cast(wide, fold.ty, call.span)
    }

    fn fold_of(&mut self, call: &Call<'_, 'a>) -> Checked<Fold> {
        let last = &call.arguments[call.arguments.len() - 1];
        let (operand, condition) = match &last.value {
            Value::Filtered(pair) => (&pair.0, Some(pair.1)),
            _ => (last, None),
        };
        let body = self.operands_in(
            Class::Numbers,
            std::slice::from_ref(operand),
            &call.what(),
            operand.span,
        )?[0];
        let written = match call.arguments {
            [
                Operand {
                    value: Value::Domain(domain),
                    ..
                },
                _,
            ] => *domain,
            [other, _] => return Err(self.wrong_kind(other, "a domain")),
            _ => self.only_domain(
                call,
                &[body].into_iter().chain(condition).collect::<Vec<_>>(),
            )?,
        };
        self.warn_of_fixed_noise(written, operand.span);
        let filter = self.domain_predicate(written)?;
        let predicate = self.both(filter, condition);
        let mut roots: Vec<ExprId> = [self.widen_half(body, call.span)]
            .into_iter()
            .chain(predicate)
            .collect();
        let domain = self.new_domain(self.pipeline[written].clone(), true);
        self.rewrite(&mut roots, |kind| match *kind {
            ExprKind::Axis(found, axis) if found == written => Some(ExprKind::Axis(domain, axis)),
            _ => None,
        });
        if roots.iter().any(|root| self.facts(*root).has_undef) {
            return Err(self.misplaced(
                call.span,
                "`undef`",
                "to skip points of a reduction, use `where`",
            ));
        }
        Ok(Fold {
            domain,
            predicate: roots.get(1).copied(),
            body: roots[0],
            ty: self.ty(body),
        })
    }

    /// Noise that is written in `body`, or in a helper that it calls, looks as if it varied.
    fn warn_of_fixed_noise(&mut self, domain: DomainId, body: Span) {
        let is_in_body = |calls: &mut Vec<Span>| calls.iter().any(|&call| body.join(call) == body);
        while let Some(calls) = self.noise.unseeded.pop_if(is_in_body) {
            let domain = &self.pipeline[domain];
            let axes: Vec<_> = domain.axes.iter().map(|axis| &axis.name.text[..]).collect();
            self.warn(FixedNoise {
                at: calls[calls.len() - 1],
                domain: domain.name.text.clone(),
                axes: axes.join(", "),
            });
        }
    }

    fn only_domain(&mut self, call: &Call<'_, 'a>, roots: &[ExprId]) -> Checked<DomainId> {
        match self.free_domains(roots).as_slice() {
            [(domain, _)] => Ok(*domain),
            [] => Err(self.error(NothingToReduce {
                at: call.span,
                name: call.name,
            })),
            [(first, one), (second, other), ..] => {
                let [first, second] =
                    [first, second].map(|domain| self.pipeline[*domain].name.text.clone());
                Err(self.error(AmbiguousReduction {
                    at: call.span,
                    one: *one,
                    other: *other,
                    name: call.name,
                    first,
                    second,
                }))
            }
        }
    }

    fn reduce_list(
        &mut self,
        call: &Call<'_, 'a>,
        kind: Reduction,
        items: &[Operand<'a>],
    ) -> Checked<Value<'a>> {
        let operator = match kind {
            Reduction::Sum if items.is_empty() => return Ok(Value::integer(0)),
            Reduction::Product if items.is_empty() => return Ok(Value::integer(1)),
            _ if items.is_empty() => {
                return Err(self.error(NothingToReduce {
                    at: call.span,
                    name: call.name,
                }));
            }
            Reduction::Sum => Operator::Add,
            Reduction::Product => Operator::Multiply,
            Reduction::Minimum => return self.extreme(BinaryOp::Min, items, call),
            _ => return self.extreme(BinaryOp::Max, items, call),
        };
        let mut total = items[0].clone();
        for item in &items[1..] {
            self.spend(1, call.span)?;
            total.value = self.operate(operator, call.span, &total, item, call.span)?;
        }
        // Few mean a sum of bytes to wrap, whatever they do with it.
        if let Value::Expr(expr) = total.value
            && kind == Reduction::Sum
            && self.ty(expr).bits() == 8
        {
            self.need_exact(expr);
        }
        Ok(total.value)
    }
}
