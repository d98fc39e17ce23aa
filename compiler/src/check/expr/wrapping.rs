//! Tracks the range of integers, to warn of narrow sums that can wrap.

use sylvite_verifier::diag::Span;

use crate::check::Checker;
use crate::check::diagnostics::NarrowSum;
use crate::pipeline::{BinaryOp, DomainId, ExprId, ExprKind, Reduction, ScalarType, Source};

type Range = (i128, i128);

impl Checker<'_> {
    /// Limits on the value of an expression that is about to be made.
    pub(crate) fn range_of(&self, kind: &ExprKind, ty: ScalarType) -> Range {
        self.exact_range(kind)
            .filter(|range| ty.is_integer() && fits(*range, ty))
            .unwrap_or(ty.limits())
    }

    /// Limits on the value before it wraps.
    fn exact_range(&self, kind: &ExprKind) -> Option<Range> {
        let range = |expr: &ExprId| (!self.ty(*expr).is_float()).then(|| self.facts(*expr).range);
        match kind {
            ExprKind::Constant(value) => Some((value.as_integer(), value.as_integer())),
            ExprKind::Cast(inner)
            | ExprKind::SaturatingCast(inner)
            | ExprKind::Require { value: inner, .. } => range(inner),
            ExprKind::Select {
                then, otherwise, ..
            } => {
                let (a, b) = (range(then)?, range(otherwise)?);
                Some((a.0.min(b.0), a.1.max(b.1)))
            }
            ExprKind::Binary(op, a, b) => combine(*op, range(a)?, range(b)?),
            ExprKind::Param(param) => self.pipeline[*param]
                .range
                .map(|(low, high)| (low.as_integer(), high.as_integer())),
            ExprKind::Axis(domain, axis) => {
                let axis = &self.pipeline[*domain].axes[*axis];
                Some((range(&axis.start)?.0, range(&axis.end)?.1 - 1))
            }
            ExprKind::Read {
                source: Source::Func(func),
                element,
                ..
            } => self.state.funcs[func.index()].ranges.get(*element).copied(),
            ExprKind::Reduce {
                kind, domain, body, ..
            } => match kind {
                Reduction::Sum => range(body).map(|term| self.range_of_sum(term, *domain)),
                // An empty domain gives the type's own limit, which nobody means to add up.
                Reduction::Minimum | Reduction::Maximum => range(body),
                _ => None,
            },
            _ => None,
        }
    }

    fn range_of_sum(&self, (low, high): Range, domain: DomainId) -> Range {
        let length = |start, end| (self.facts(end).range.1 - self.facts(start).range.0).max(0);
        let axes = self.pipeline[domain].axes.iter();
        let count = axes.fold(1i128, |count, axis| {
            count.saturating_mul(length(axis.start, axis.end))
        });
        (
            low.min(0).saturating_mul(count),
            high.max(0).saturating_mul(count),
        )
    }

    /// Warns if adding `term` once for each point of `domain` can wrap.
    pub(crate) fn check_domain_sum(&mut self, term: ExprId, domain: DomainId, at: Span) {
        let range = self.range_of_sum(self.facts(term).range, domain);
        self.warn_of_wrap(range, self.ty(term), 16, at);
    }

    /// Warns if `expr` is an 8-bit `+` that can wrap. The caller is about to divide or widen it,
    /// which shows that the true sum was wanted.
    pub(crate) fn check_byte_sum(&mut self, expr: ExprId) {
        if let kind @ ExprKind::Binary(BinaryOp::Add, a, b) = &self.pipeline[expr].kind
            && self.as_constant(*a).or(self.as_constant(*b)).is_none()
            && !self.facts(expr).may_wrap
            && let Some(range) = self.exact_range(kind)
        {
            self.warn_of_wrap(range, self.ty(expr), 8, self.pipeline[expr].span);
        }
    }

    fn warn_of_wrap(&mut self, range: Range, ty: ScalarType, widest: u32, at: Span) {
        if ty.is_integer() && ty.bits() <= widest && !fits(range, ty) && !self.state.may_wrap {
            let wider = if ty.is_signed() {
                ScalarType::I32
            } else {
                ScalarType::U32
            };
            self.warn(NarrowSum {
                at,
                ty,
                greatest: ty.limits().1,
                wider,
            });
        }
    }
}

fn fits(range: Range, ty: ScalarType) -> bool {
    ty.limits().0 <= range.0 && range.1 <= ty.limits().1
}

fn combine(op: BinaryOp, a: Range, b: Range) -> Option<Range> {
    let corners = |operation: fn(i128, i128) -> Option<i128>| {
        let values = [
            operation(a.0, b.0)?,
            operation(a.0, b.1)?,
            operation(a.1, b.0)?,
            operation(a.1, b.1)?,
        ];
        Some((*values.iter().min()?, *values.iter().max()?))
    };
    match op {
        BinaryOp::Add => corners(i128::checked_add),
        BinaryOp::Subtract => corners(i128::checked_sub),
        BinaryOp::Multiply => corners(i128::checked_mul),
        BinaryOp::Min => Some((a.0.min(b.0), a.1.min(b.1))),
        BinaryOp::Max => Some((a.0.max(b.0), a.1.max(b.1))),
        BinaryOp::Divide if b.0 > 0 => corners(i128::checked_div_euclid),
        BinaryOp::Remainder if b.0 > 0 => Some((0, b.1 - 1)),
        BinaryOp::ShiftRight if b.0 >= 0 && b.1 < 64 => corners(|a, b| Some(a >> b)),
        BinaryOp::And if a.0 >= 0 && b.0 >= 0 => Some((0, a.1.min(b.1))),
        _ => None,
    }
}
