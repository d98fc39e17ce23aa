//! Makes typed expressions, folds constant ones, and walks and rewrites them.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use crate::check::Checker;
use crate::check::diagnostics::EmulatedHalf;
use crate::pipeline::{BinaryOp, Expr, ExprId, ExprKind, MathFn, Scalar, ScalarType, UnaryOp};
use crate::reference::arithmetic;

/// What the checker knows about one expression.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    depth: usize,
    pub has_undef: bool,
    /// For the unsigned result of `abs`, the same value in its operand's type.
    pub signed: Option<ExprId>,
    /// Made within `wrapping(...)`.
    pub may_wrap: bool,
    /// For a variable, the serial number of the definition that binds it.
    pub definition: u32,
    /// The least and greatest value of an integer.
    pub range: (i128, i128),
}

impl Checker<'_> {
    pub(crate) fn ty(&self, expr: ExprId) -> ScalarType {
        self.pipeline[expr].ty
    }

    pub(crate) fn facts(&self, expr: ExprId) -> Facts {
        self.state.facts[expr.index()]
    }

    pub(crate) fn as_constant(&self, expr: ExprId) -> Option<Scalar> {
        match self.pipeline[expr].kind {
            ExprKind::Constant(value) if !self.facts(expr).has_undef => Some(value),
            _ => None,
        }
    }

    pub(crate) fn add(&mut self, kind: ExprKind, ty: ScalarType, span: Span) -> ExprId {
        let operands = kind.operands();
        if let Some(value) = self.fold(&kind, ty, &operands) {
            return self.constant(value, span);
        }
        let depth = 1 + operands
            .iter()
            .map(|operand| self.facts(*operand).depth)
            .max()
            .unwrap_or(0);
        // A failure here ends the expansion at its next step.
        self.check_depth(depth, span).ok();
        let has_undef = operands
            .iter()
            .any(|operand| self.facts(*operand).has_undef);
        let range = self.range_of(&kind, ty);
        self.state.facts.push(Facts {
            depth,
            has_undef,
            signed: None,
            may_wrap: self.state.may_wrap,
            definition: 0,
            range,
        });
        self.pipeline.add_expr(kind, ty, span)
    }

    fn fold(&self, kind: &ExprKind, ty: ScalarType, operands: &[ExprId]) -> Option<Scalar> {
        let from = self.ty(*operands.first()?);
        let columns: Option<Vec<[u64; 1]>> = operands
            .iter()
            .map(|operand| Some([self.as_constant(*operand)?.bits()]))
            .collect();
        let columns = columns?;
        let (columns, mut out): (Vec<&[u64]>, _) =
            (columns.iter().map(|column| &column[..]).collect(), [0]);
        arithmetic::compute(kind, from, ty, &columns, &mut out)
            .then(|| Scalar::from_bits(ty, out[0]))
    }

    /// A leaf as it is used at `span`, so that a later message points at the use.
    pub(crate) fn used_at(&mut self, expr: ExprId, span: Span) -> ExprId {
        if self.facts(expr).depth > 1 {
            return expr;
        }
        let Expr { kind, ty, .. } = self.pipeline[expr].clone();
        self.state.facts.push(self.facts(expr));
        self.pipeline.add_expr(kind, ty, span)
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

    /// `f16` converts only to and from `f32`.
    pub(crate) fn cast(&mut self, expr: ExprId, to: ScalarType, span: Span) -> ExprId {
        let from = self.ty(expr);
        if from == to {
            return expr;
        }
        let needs_step =
            [from, to].contains(&ScalarType::F16) && ![from, to].contains(&ScalarType::F32);
        let expr = if needs_step {
            self.cast(expr, ScalarType::F32, span)
        } else {
            expr
        };
        self.add(ExprKind::Cast(expr), to, span)
    }

    /// The operand of an operation, in the type that the operation is done in.
    pub(crate) fn widen_half(&mut self, expr: ExprId, span: Span) -> ExprId {
        if self.ty(expr) != ScalarType::F16 {
            return expr;
        }
        if self.as_constant(expr).is_none()
            && !std::mem::replace(&mut self.state.has_half_warning, true)
        {
            self.warn(EmulatedHalf { at: span });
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
        let (a, b) = (self.widen_half(left, span), self.widen_half(right, span));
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
        let (mut pending, mut seen): (Vec<ExprId>, _) =
            (roots.into_iter().collect(), FxHashSet::default());
        while let Some(expr) = pending.pop() {
            if seen.insert(expr) {
                pending.extend(self.pipeline[expr].kind.operands());
            }
        }
        self.state.steps += seen.len() / 4;
        let mut parts: Vec<_> = seen.into_iter().collect();
        parts.sort_unstable();
        parts
    }

    /// Replaces the leaves for which `replace` gives something, and copies what contains them.
    pub(crate) fn rewrite(
        &mut self,
        roots: &mut [ExprId],
        replace: impl Fn(&ExprKind) -> Option<ExprKind>,
    ) {
        let mut copies: FxHashMap<ExprId, ExprId> = FxHashMap::default();
        for part in self.parts(roots.iter().copied()) {
            let Expr { mut kind, ty, span } = self.pipeline[part].clone();
            let mut changed = replace(&kind)
                .map(|replacement| kind = replacement)
                .is_some();
            kind.for_each_operand_mut(|operand| {
                if let Some(copy) = copies.get(operand) {
                    (*operand, changed) = (*copy, true);
                }
            });
            if changed {
                self.state.facts.push(Facts {
                    signed: None,
                    ..self.facts(part)
                });
                copies.insert(part, self.pipeline.add_expr(kind, ty, span));
            }
        }
        self.state.steps += copies.len();
        roots
            .iter_mut()
            .for_each(|root| *root = copies.get(root).copied().unwrap_or(*root));
    }
}
