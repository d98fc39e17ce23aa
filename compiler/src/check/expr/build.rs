//! Makes typed expressions, and keeps the facts of each.

use sylvite_verifier::diag::Span;

use super::wrapping::Wrap;
use crate::check::Checker;
use crate::check::diagnostics::EmulatedHalf;
use crate::pipeline::{BinaryOp, Expr, ExprId, ExprKind, MathFn, Scalar, ScalarType, UnaryOp};
use crate::range::Range;

#[derive(Clone, Copy)]
pub(crate) struct ExprFacts {
    pub depth: usize,
    pub has_undef: bool,
    /// For the unsigned result of `abs`, the same value in its operand's type.
    pub signed: Option<ExprId>,
    /// For a variable, the serial number of the definition that binds it.
    pub definition: u32,
    pub range: Range,
    pub wrap: Option<Wrap>,
    /// Made within `wrapping(...)`.
    pub may_wrap: bool,
    /// Whether it is narrow arithmetic that the user wrote.
    pub is_watched: bool,
    /// Whether something has needed it not to wrap.
    pub must_be_exact: bool,
}

impl Checker<'_> {
    pub(crate) fn ty(&self, expr: ExprId) -> ScalarType {
        self.pipeline[expr].ty
    }

    pub(crate) fn facts(&self, expr: ExprId) -> &ExprFacts {
        &self.facts.exprs[expr.index()]
    }

    pub(crate) fn as_constant(&self, expr: ExprId) -> Option<Scalar> {
        self.pipeline
            .constant(expr)
            .filter(|_| !self.facts(expr).has_undef)
    }

    pub(crate) fn add(&mut self, kind: ExprKind, ty: ScalarType, span: Span) -> ExprId {
        let mut has_undef = false;
        kind.for_each_operand(|operand| has_undef |= self.facts(operand).has_undef);
        // An `undef` only looks like a constant.
        let expr = if has_undef {
            self.pipeline.push_expr(Expr { kind, ty, span })
        } else {
            self.pipeline.add_expr(kind, ty, span)
        };
        let kind = &self.pipeline[expr].kind;
        let mut depth = 1;
        kind.for_each_operand(|operand| depth = depth.max(1 + self.facts(operand).depth));
        let may_wrap = self.stack.mode.may_wrap;
        self.facts.exprs.push(ExprFacts {
            depth,
            has_undef,
            signed: None,
            definition: 0,
            range: self.range_of(kind, ty),
            wrap: self.inherited_wrap(kind).filter(|_| !may_wrap),
            may_wrap,
            is_watched: false,
            must_be_exact: false,
        });
        // A failure here ends the expansion at its next step.
        self.check_depth(depth, span).ok();
        expr
    }

    pub(super) fn copy(&mut self, expr: ExprId, span: Span) -> ExprId {
        self.facts.exprs.push(*self.facts(expr));
        self.pipeline.push_expr(Expr {
            span,
            ..self.pipeline[expr].clone()
        })
    }

    /// A leaf as it is used at `span`, so that a later message points at the use.
    pub(crate) fn used_at(&mut self, expr: ExprId, span: Span) -> ExprId {
        if self.facts(expr).depth > 1 {
            expr
        } else {
            self.copy(expr, span)
        }
    }

    pub(crate) fn constant(&mut self, value: Scalar, span: Span) -> ExprId {
        self.add(ExprKind::Constant(value), value.ty(), span)
    }

    pub(crate) fn number(&mut self, ty: ScalarType, value: i128, span: Span) -> ExprId {
        self.constant(
            if ty.is_float() {
                Scalar::float(ty, value as f64)
            } else {
                Scalar::integer(ty, value)
            },
            span,
        )
    }

    pub(crate) fn boolean(&mut self, value: bool, span: Span) -> ExprId {
        self.number(ScalarType::Bool, value.into(), span)
    }

    /// `f16` converts only to and from `f32`, but for one step from `f64`: two would round twice.
    pub(crate) fn cast(&mut self, mut expr: ExprId, to: ScalarType, span: Span) -> ExprId {
        let from = self.ty(expr);
        if from == to {
            return expr;
        }
        if to.is_float() || to.bits() > from.bits() {
            self.need_exact(expr);
        }
        if from == ScalarType::F16 && to != ScalarType::F32
            || to == ScalarType::F16 && !from.is_float()
        {
            expr = self.cast(expr, ScalarType::F32, span);
        }
        self.add(ExprKind::Cast(expr), to, span)
    }

    /// The operand of an operation, in the type that the operation is done in.
    pub(crate) fn widen_half(&mut self, expr: ExprId, span: Span) -> ExprId {
        if self.ty(expr) != ScalarType::F16 {
            return expr;
        }
        if self.as_constant(expr).is_none() {
            self.warn_once(EmulatedHalf { at: span });
        }
        self.cast(expr, ScalarType::F32, span)
    }

    pub(crate) fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> ExprId {
        let wide = self.widen_half(operand, span);
        let result = self.add(ExprKind::Unary(op, wide), self.ty(wide), span);
        self.cast(result, self.ty(operand), span)
    }

    pub(crate) fn binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> ExprId {
        let [mut a, mut b] = [left, right].map(|operand| self.widen_half(operand, span));
        // With no NaN on its right, a `min` or `max` is one instruction.
        if matches!(op, BinaryOp::Min | BinaryOp::Max)
            && self.ty(a).is_float()
            && !self.range(a).may_be_nan()
            && (self.range(b).may_be_nan() || self.as_constant(a).is_some())
        {
            std::mem::swap(&mut a, &mut b);
        }
        if op.is_comparison() {
            return self.add(ExprKind::Binary(op, a, b), ScalarType::Bool, span);
        }
        let result = self.add(ExprKind::Binary(op, a, b), self.ty(a), span);
        self.cast(result, self.ty(left), span)
    }

    /// `left op right`, where `right` takes the type of `left`.
    pub(crate) fn binary_with(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: i128,
        span: Span,
    ) -> ExprId {
        let right = self.number(self.ty(left), right, span);
        self.binary(op, left, right, span)
    }

    pub(crate) fn math(&mut self, function: MathFn, operands: &[ExprId], span: Span) -> ExprId {
        let wide: Vec<_> = operands
            .iter()
            .map(|operand| self.widen_half(*operand, span))
            .collect();
        let ty = self.ty(wide[0]);
        let result = self.add(ExprKind::Math(function, wide), ty, span);
        self.cast(result, self.ty(operands[0]), span)
    }

    pub(crate) fn select(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        span: Span,
    ) -> ExprId {
        match self.as_constant(condition) {
            Some(value) if value.bits() != 0 => then,
            Some(_) => otherwise,
            None => self.add(
                ExprKind::Select {
                    condition,
                    then,
                    otherwise,
                },
                self.ty(then),
                span,
            ),
        }
    }

    /// Both conditions, either of which may be absent.
    pub(crate) fn both(&mut self, first: Option<ExprId>, second: Option<ExprId>) -> Option<ExprId> {
        match (first, second) {
            (Some(first), Some(second)) => {
                Some(self.binary(BinaryOp::And, first, second, self.pipeline[second].span))
            }
            _ => first.or(second),
        }
    }

    /// Every expression that `roots` are made of, each after its operands.
    pub(crate) fn parts(&mut self, roots: impl IntoIterator<Item = ExprId>) -> Vec<ExprId> {
        let parts = self.pipeline.reachable(roots);
        self.budget.charge(parts.len() / 4);
        parts
    }

    /// Replaces the leaves for which `replace` gives something, and copies what contains them.
    pub(crate) fn rewrite(
        &mut self,
        roots: &mut [ExprId],
        replace: impl Fn(&ExprKind) -> Option<ExprKind>,
    ) {
        let mut visited = 0;
        let originals = self.pipeline.rewrite(roots, |kind| {
            visited += 1;
            replace(kind)
        });
        self.budget.charge(visited / 4 + originals.len());
        for original in originals {
            self.facts.exprs.push(ExprFacts {
                signed: None,
                ..*self.facts(original)
            });
        }
    }
}
