//! The range of each expression as it is made. It decides warnings and the order of operands only.

use crate::check::Checker;
use crate::pipeline::{DomainId, ExprId, ExprKind, Reduction, ScalarType, Source};
use crate::range::{Range, integer};

impl Checker<'_> {
    pub(in crate::check) fn range(&self, expr: ExprId) -> Range {
        self.facts(expr).range
    }

    pub(super) fn range_of(&self, kind: &ExprKind, ty: ScalarType) -> Range {
        let known = match *kind {
            ExprKind::Param(param) => self.pipeline[param]
                .range
                .map(|(low, high)| Range::between(low, high)),
            ExprKind::Extent(..) => Some(Range::Integer(0, i32::MAX.into())),
            ExprKind::Axis(domain, axis)
            | ExprKind::Reduce {
                kind: Reduction::ArgMin(axis) | Reduction::ArgMax(axis),
                domain,
                ..
            } => Some(self.axis_bounds(domain, axis).into()),
            ExprKind::Read {
                source: Source::Func(func),
                element,
                ..
            } => self.facts.funcs[func.index()]
                .values
                .get(element)
                .map(|values| values.range),
            ExprKind::Reduce {
                kind: Reduction::Sum,
                domain,
                body,
                ..
            } if ty.is_integer() => {
                Some(integer::wrap(ty.int_type(), self.bounds_of_sum(body, domain)).into())
            }
            // An empty domain gives the type's own limit, which nobody means to compute with.
            ExprKind::Reduce {
                kind: Reduction::Minimum | Reduction::Maximum,
                body,
                ..
            } => Some(self.range(body)),
            _ => self
                .pipeline
                .range_of(kind, ty, |operand| self.range(operand)),
        };
        known.unwrap_or_else(|| Range::of_type(ty))
    }

    fn axis_bounds(&self, domain: DomainId, axis: usize) -> integer::Bounds {
        let axis = &self.pipeline[domain].axes[axis];
        let first = self.range(axis.start).integers().0;
        (first, first.max(self.range(axis.end).integers().1 - 1))
    }

    /// Limits on the exact sum of an integer `term` over any part of `domain`.
    pub(super) fn bounds_of_sum(&self, term: ExprId, domain: DomainId) -> integer::Bounds {
        (0..self.pipeline[domain].axes.len()).fold(self.range(term).integers(), |sum, axis| {
            let (first, last) = self.axis_bounds(domain, axis);
            integer::multiply(sum, (0, last - first + 1))
        })
    }
}
