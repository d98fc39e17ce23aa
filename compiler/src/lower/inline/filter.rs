//! Lets a `where` narrow the regions that a definition needs.
//!
//! Points that fail the condition may still be evaluated, in a vector or in an inline reduction.
//! So each coordinate that the condition limits is clamped, which changes no point that passes.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;

use super::guard::Guard;
use super::{Frame, Inliner, Obligation};
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Expr, I32, Interval, Intervals, Op};
use crate::lower::buffers::buffer_of;
use crate::pipeline::{BinaryOp, ExprId, ExprKind, Source};

/// What is known of the points that count.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    /// Whether there is a `where` at all.
    pub skips_points: bool,
    margins: Vec<Margin>,
}

/// An index that is not negative at any point that counts, if no comparison has wrapped.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::lower) struct Margin {
    pub value: Expr,
    /// The indices that must fit `i32` for that.
    pub assumptions: Vec<Obligation>,
}

impl Inliner<'_, '_> {
    /// Adds what `predicate` implies to the filter, and gives what protects the points that fail it.
    /// The values in `evaluated` are needed at those points too.
    pub(super) fn filter_by(
        &mut self,
        predicate: Option<ExprId>,
        evaluated: &[Expr],
        frame: &mut Frame,
    ) -> Guard {
        let mut guard = Guard::new(&mut self.cx.algebra, evaluated);
        let mut pending = Vec::from_iter(predicate);
        let mut seen = FxHashSet::default();
        while let Some(part) = pending.pop() {
            match self.cx.pipeline[part].kind {
                _ if !seen.insert(part) => {}
                ExprKind::Binary(BinaryOp::And, a, b) => pending.extend([b, a]),
                _ => {
                    let condition = self.value(part, frame);
                    guard.restrict(&mut self.cx.algebra, condition, &mut self.accesses);
                    self.add_margins(condition, self.cx.pipeline[part].span);
                    self.filter.skips_points = true;
                    self.has_where = true;
                }
            }
        }
        guard
    }

    fn add_margins(&mut self, condition: Expr, span: Span) {
        let algebra = &self.cx.algebra;
        if let Some((a, b)) = algebra.as_binary(condition, BinaryOp::And) {
            self.add_margins(a, span);
            self.add_margins(b, span);
        } else if !algebra.is_pinned(condition) {
            let margin = self.margin(condition, span);
            self.filter.margins.extend(margin);
        }
    }

    /// The margin of a comparison, whose sides become indices just as coordinates do.
    pub(super) fn margin(&mut self, condition: Expr, span: Span) -> Option<Margin> {
        let algebra = &self.cx.algebra;
        let node = algebra[condition].clone();
        match (node.op, &node.operands[..]) {
            (Op::NotNegative, &[value]) => Some(Margin {
                value,
                assumptions: Vec::new(),
            }),
            (Op::Binary(op @ (BinaryOp::Less | BinaryOp::LessOrEqual)), &[a, b])
                if algebra.ty(a) == I32 =>
            {
                // A comparison may wrap, so the call is not refused if these indices do not fit.
                let outer_indices = std::mem::take(&mut self.exact_indices);
                let obliged = self.obligations.len();
                let [a, b] = [a, b].map(|side| self.fitting_index(side, span));
                self.exact_indices = outer_indices;
                let gap = self.cx.algebra.subtract(b, a);
                Some(Margin {
                    value: self
                        .cx
                        .algebra
                        .offset(gap, -i64::from(op == BinaryOp::Less)),
                    assumptions: self.obligations.split_off(obliged),
                })
            }
            _ => None,
        }
    }

    /// Whether the arguments make `margin` exact at every point. What varies with the func's own
    /// variables is not known yet, so like a coordinate it has to fit.
    fn rely_on(&mut self, margin: &Margin) -> Expr {
        let mut conditions = Vec::new();
        for &assumption in &margin.assumptions {
            let Some(range) = self.range_over_axes(assumption.value) else {
                self.obligations.push(assumption);
                continue;
            };
            let algebra = &mut self.cx.algebra;
            let [least, greatest] = [i32::MIN, i32::MAX].map(|limit| algebra.index(limit.into()));
            conditions.extend([
                algebra.ordered(least, range.first),
                algebra.ordered(range.last, greatest),
            ]);
        }
        self.cx.algebra.all(conditions)
    }

    /// False if the arguments alone leave no point of an update that counts. Its regions would
    /// still hold a clamped coordinate, so then it must not run.
    pub(super) fn may_count(&mut self) -> Expr {
        let mut may_count = self.cx.algebra.boolean(true);
        if !self.has_narrowed {
            return may_count;
        }
        for margin in self.filter.margins.clone() {
            if let Some(range) = self.range_over_axes(margin.value) {
                let is_exact = self.rely_on(&margin);
                let may_wrap = self.cx.algebra.not(is_exact);
                let may_hold = self.cx.algebra.not_negative(range.last);
                let may_hold = self.cx.algebra.or(may_wrap, may_hold);
                may_count = self.cx.algebra.and(may_count, may_hold);
            }
        }
        may_count
    }

    /// `coordinate`, in a form whose range leaves out points that do not count.
    pub(super) fn narrowed(&mut self, source: Source, dimension: usize, coordinate: Expr) -> Expr {
        if self.filter.margins.is_empty() {
            return coordinate;
        }
        let buffer = self.buffer_range(source, dimension);
        let whole = self.range_over_axes(coordinate);
        let mut narrowed = coordinate;
        for (margin, limit, is_upper) in self.limits_of(coordinate) {
            let algebra = &mut self.cx.algebra;
            // Ordered so that `inner` is on the side of the points that count.
            let is_within = |inner, outer| match is_upper {
                true => algebra.proves_ordered(inner, outer),
                false => algebra.proves_ordered(outer, inner),
            };
            let end = |range: Interval| if is_upper { range.last } else { range.first };
            let edge = match (buffer.map(end), whole) {
                (Some(edge), _) if is_within(whole.map_or(coordinate, end), edge) => continue,
                (Some(edge), _) if is_within(limit, edge) => edge,
                (_, Some(whole)) if algebra.free(limit).is_empty() => match is_upper {
                    // If no point counts, the region must still be part of the whole one.
                    true => algebra.max(limit, whole.first),
                    false => algebra.min(limit, whole.last),
                },
                _ => continue,
            };
            let edge = match whole {
                Some(whole) => {
                    let is_exact = self.rely_on(&margin);
                    self.cx.algebra.select(is_exact, edge, end(whole))
                }
                None => {
                    self.obligations.extend(margin.assumptions);
                    edge
                }
            };
            let algebra = &mut self.cx.algebra;
            narrowed = if is_upper {
                algebra.min(narrowed, edge)
            } else {
                algebra.max(narrowed, edge)
            };
        }
        self.has_narrowed |= narrowed != coordinate;
        narrowed
    }

    /// Limits that `coordinate` keeps to where points count, each with the margin that sets it and
    /// whether it is an upper one.
    fn limits_of(&mut self, coordinate: Expr) -> Vec<(Margin, Expr, bool)> {
        let algebra = &mut self.cx.algebra;
        let mut limits = Vec::new();
        for margin in &self.filter.margins {
            let shared = algebra.cancelling_factor(coordinate, margin.value);
            // In a reduction that is written out, a coordinate may be a constant.
            for factor in shared.map_or(vec![1, -1], |factor| vec![factor]) {
                let slack = algebra.scale(margin.value, factor);
                limits.push((margin.clone(), algebra.add(coordinate, slack), factor > 0));
            }
        }
        limits
    }

    fn buffer_range(&mut self, source: Source, dimension: usize) -> Option<Interval> {
        let buffer = buffer_of(self.cx, source)?;
        let extent = self.cx.argument(AbiArgument::Extent(buffer, dimension));
        let zero = self.cx.algebra.index(0);
        Some(self.cx.algebra.interval_of_size(zero, extent))
    }

    /// The range of a coordinate that varies with nothing but the axes of domains.
    fn range_over_axes(&mut self, coordinate: Expr) -> Option<Interval> {
        let algebra = &mut self.cx.algebra;
        let mut intervals = Intervals::default();
        for &var in algebra.free(coordinate) {
            let own = self
                .axes
                .iter()
                .find(|axis| axis.0 == var)
                .map(|axis| axis.1);
            intervals.set(var, own.or(algebra.fold_range(var))?);
        }
        let (first, last) = intervals.limits(algebra, coordinate);
        Some(Interval {
            first: first?,
            last: last?,
        })
    }
}
