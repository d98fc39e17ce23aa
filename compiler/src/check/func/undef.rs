//! Turns `undef` into the condition under which a definition stores.

use crate::range::Range;
use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use crate::check::diagnostics::{UndefSkipsTuple, UnevenUndef};
use crate::check::{Checked, Checker};
use crate::pipeline::{Expr, ExprId, ExprKind, ScalarType, UnaryOp};

/// An expression with `undef` taken out.
#[derive(Clone, Copy)]
enum Stripped {
    Never,
    /// The value, and the condition under which it is defined.
    Value(ExprId, Option<ExprId>),
}

impl Checker<'_> {
    pub(crate) fn undef(&mut self, ty: ScalarType, span: Span) -> ExprId {
        let expr = self.number(ty, 0, span);
        self.facts.exprs[expr.index()].has_undef = true;
        self.facts.exprs[expr.index()].range = Range::of_type(ty);
        expr
    }

    pub(crate) fn is_undef(&self, expr: ExprId) -> bool {
        self.facts(expr).has_undef && matches!(self.pipeline[expr].kind, ExprKind::Constant(_))
    }

    /// Warns where one element of a tuple would leave the others unwritten too.
    pub(crate) fn check_undef_elements(&mut self, values: &[ExprId]) {
        let find = |has_undef| {
            values
                .iter()
                .find(|&&value| self.facts(value).has_undef == has_undef)
                .map(|&value| self.pipeline[value].span)
        };
        if let Some((at, skipped)) = find(true).zip(find(false)) {
            self.warn(UndefSkipsTuple { at, skipped });
        }
    }

    /// Removes `undef` from the parts of one store, and returns when the store happens.
    pub(crate) fn strip_undef(&mut self, roots: &mut [ExprId]) -> Checked<Option<ExprId>> {
        let mut done = FxHashMap::default();
        let mut agreed: Option<(ExprId, Span)> = None;
        for root in roots {
            let span = self.pipeline[*root].span;
            let condition = match self.stripped(*root, &mut done) {
                Stripped::Never => Some(self.boolean(false, span)),
                Stripped::Value(value, condition) => {
                    *root = value;
                    condition
                }
            };
            match (agreed, condition) {
                (Some((first, other)), Some(second)) if !self.pipeline.same(first, second) => {
                    return Err(self.error(UnevenUndef { at: span, other }));
                }
                (None, Some(condition)) => agreed = Some((condition, span)),
                _ => {}
            }
        }
        Ok(agreed.map(|(condition, _)| condition))
    }

    fn stripped(&mut self, expr: ExprId, done: &mut FxHashMap<ExprId, Stripped>) -> Stripped {
        if !self.facts(expr).has_undef {
            return Stripped::Value(expr, None);
        }
        if let Some(known) = done.get(&expr) {
            return *known;
        }
        let Expr { mut kind, ty, span } = self.pipeline[expr].clone();
        let result = match kind {
            ExprKind::Constant(_) => Stripped::Never,
            ExprKind::Select {
                condition,
                then,
                otherwise,
            } if !self.facts(condition).has_undef => {
                let [then, otherwise] =
                    [then, otherwise].map(|arm| stack::grow(|| self.stripped(arm, done)));
                self.stripped_select(condition, then, otherwise, span)
            }
            _ => {
                let (mut defined, mut is_never) = (None, false);
                kind.for_each_operand_mut(|operand| {
                    match stack::grow(|| self.stripped(*operand, done)) {
                        Stripped::Never => is_never = true,
                        Stripped::Value(value, condition) => {
                            (*operand, defined) = (value, self.both(defined, condition))
                        }
                    }
                });
                if is_never {
                    Stripped::Never
                } else {
                    Stripped::Value(self.add(kind, ty, span), defined)
                }
            }
        };
        done.insert(expr, result);
        result
    }

    fn stripped_select(
        &mut self,
        condition: ExprId,
        then: Stripped,
        otherwise: Stripped,
        span: Span,
    ) -> Stripped {
        match (then, otherwise) {
            (Stripped::Never, Stripped::Never) => Stripped::Never,
            (Stripped::Value(value, defined), Stripped::Never) => {
                Stripped::Value(value, self.both(Some(condition), defined))
            }
            (Stripped::Never, Stripped::Value(value, defined)) => {
                let opposite = self.unary(UnaryOp::Not, condition, span);
                Stripped::Value(value, self.both(Some(opposite), defined))
            }
            (Stripped::Value(a, a_defined), Stripped::Value(b, b_defined)) => {
                let [a_defined, b_defined] = [a_defined, b_defined]
                    .map(|defined| defined.unwrap_or_else(|| self.boolean(true, span)));
                Stripped::Value(
                    self.select(condition, a, b, span),
                    Some(self.select(condition, a_defined, b_defined, span)),
                )
            }
        }
    }
}
