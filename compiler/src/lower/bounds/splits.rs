//! The arithmetic of splits and fuses: from a stage's loops back to its own variables.
//!
//! Every variable here counts from 0.

use crate::lower::algebra::{Algebra, Expr, Interval};
use crate::lower::context::Context;
use crate::lower::inline::entry_index;
use crate::pipeline::ExprId;
use crate::schedule::{LoopId, Origin, StagePlan, Tail, Transform};

/// A stage's variables, once the extents of the original ones are known.
pub(crate) struct Splits<'a> {
    pub plan: &'a StagePlan,
    /// Indexed by [`LoopId`].
    pub extents: Vec<Expr>,
    /// The variables whose guarded split would otherwise run past their extent.
    pub guarded: Vec<LoopId>,
}

/// A factor below 1 is refused on entry.
pub(super) fn split_factor(cx: &mut Context, factor: ExprId) -> Expr {
    let factor = entry_index(cx, factor);
    cx.algebra.at_least(factor, 1)
}

/// The most that each variable can fall below 0 and pass its extent, at any extent.
pub(super) fn overshoot(cx: &mut Context, plan: &StagePlan) -> Vec<(Expr, Expr)> {
    let zero = cx.algebra.index(0);
    let mut overshoot = vec![(zero, zero); plan.variables.len()];
    for transform in plan.transforms.iter().rev() {
        match *transform {
            Transform::Fuse { outer, fused, .. } => overshoot[outer.0] = overshoot[fused.0],
            Transform::Split {
                old,
                outer,
                inner,
                factor,
                tail,
                ..
            } => {
                let factor = split_factor(cx, factor);
                let outer = overshoot[outer.0];
                let inner = overshoot[inner.0];
                let algebra = &mut cx.algebra;
                let partial = algebra.offset(factor, -1);
                let below = position(algebra, outer.0, factor, inner.0);
                let above = position(algebra, outer.1, factor, inner.1);
                overshoot[old.0] = match tail {
                    Tail::Guard => (below, zero),
                    Tail::RoundUp => (below, algebra.add(above, partial)),
                    Tail::ShiftInwards => (algebra.add(below, partial), inner.1),
                };
            }
        }
    }
    overshoot
}

fn position(algebra: &mut Algebra, slice: Expr, factor: Expr, offset: Expr) -> Expr {
    let start = algebra.multiply(slice, factor);
    algebra.add(start, offset)
}

/// What the guards are taken to do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Guards {
    /// Cut the intervals short.
    Limit,
    /// Nothing: the intervals are those of points, and hold their exact values.
    Ignore,
}

impl<'a> Splits<'a> {
    pub(crate) fn new(
        cx: &mut Context,
        plan: &'a StagePlan,
        dimensions: &[Interval],
        axes: &[Interval],
    ) -> Self {
        let extents = plan.variables.iter().map(|variable| match variable.origin {
            Origin::Pure(dimension) => cx.algebra.size(dimensions[dimension]),
            Origin::Axis(axis) => cx.algebra.size(axes[axis]),
            _ => cx.algebra.index(1),
        });
        let mut extents: Vec<_> = extents.collect();
        for transform in &plan.transforms {
            match *transform {
                Transform::Split {
                    old,
                    outer,
                    inner,
                    factor,
                    ..
                } => {
                    let factor = split_factor(cx, factor);
                    let last = cx.algebra.offset(extents[old.0], -1);
                    let last_slice = cx.algebra.divide(last, factor);
                    (extents[outer.0], extents[inner.0]) =
                        (cx.algebra.offset(last_slice, 1), factor);
                }
                Transform::Fuse {
                    inner,
                    outer,
                    fused,
                } => {
                    extents[fused.0] = cx.algebra.multiply(extents[inner.0], extents[outer.0]);
                }
            }
        }
        let mut splits = Self {
            plan,
            extents,
            guarded: Vec::new(),
        };
        splits.find_guards(&mut cx.algebra);
        splits
    }

    pub(crate) fn whole(&self, algebra: &mut Algebra, variable: LoopId) -> Interval {
        Interval {
            first: algebra.index(0),
            last: algebra.offset(self.extents[variable.0], -1),
        }
    }

    fn find_guards(&mut self, algebra: &mut Algebra) {
        let reach = self.intervals(algebra, &[], Guards::Limit);
        for transform in &self.plan.transforms {
            let Transform::Split {
                old,
                outer,
                inner,
                tail: Tail::Guard,
                ..
            } = *transform
            else {
                continue;
            };
            let last = position(
                algebra,
                reach[outer.0].last,
                self.extents[inner.0],
                reach[inner.0].last,
            );
            let limit = self.whole(algebra, old).last;
            if !algebra.proves_ordered(last, limit) {
                self.guarded.push(old);
            }
        }
    }

    /// The values of each variable while the outermost loops are at `fixed` and the others run.
    pub(crate) fn intervals(
        &self,
        algebra: &mut Algebra,
        fixed: &[Expr],
        guards: Guards,
    ) -> Vec<Interval> {
        let whole: Vec<_> = (0..self.extents.len())
            .map(|variable| self.whole(algebra, LoopId(variable)))
            .collect();
        let mut intervals = whole.clone();
        for (each, &value) in self.plan.loops.iter().zip(fixed) {
            intervals[each.variable.0] = Interval::point(value);
        }
        for transform in self.plan.transforms.iter().rev() {
            match *transform {
                Transform::Split {
                    old,
                    outer,
                    inner,
                    tail,
                    ..
                } => {
                    let factor = self.extents[inner.0];
                    let latest_start = algebra.subtract(self.extents[old.0], factor);
                    let slices = intervals[outer.0];
                    let offsets = intervals[inner.0];
                    let [first, last] =
                        [(slices.first, offsets.first), (slices.last, offsets.last)].map(
                            |(slice, offset)| {
                                let start = algebra.multiply(slice, factor);
                                let start = if tail == Tail::ShiftInwards {
                                    algebra.min(start, latest_start)
                                } else {
                                    start
                                };
                                algebra.add(start, offset)
                            },
                        );
                    let runs_whole = slices == whole[outer.0] && offsets == whole[inner.0];
                    let limit = whole[old.0].last;
                    intervals[old.0] = match tail {
                        Tail::Guard if guards == Guards::Ignore => Interval { first, last },
                        Tail::Guard if runs_whole => whole[old.0],
                        Tail::Guard if first == last => Interval::point(first),
                        Tail::Guard => Interval {
                            first,
                            last: algebra.min(last, limit),
                        },
                        Tail::ShiftInwards if runs_whole => Interval { first, last: limit },
                        _ => Interval { first, last },
                    };
                }
                Transform::Fuse {
                    inner,
                    outer,
                    fused,
                } if intervals[fused.0] != whole[fused.0] => {
                    let Interval { first, last } = intervals[fused.0];
                    let row = algebra.at_least(self.extents[inner.0], 1);
                    intervals[outer.0] = Interval {
                        first: algebra.divide(first, row),
                        last: algebra.divide(last, row),
                    };
                    if first == last {
                        intervals[inner.0] = Interval::point(algebra.remainder(first, row));
                    }
                }
                Transform::Fuse { .. } => {}
            }
        }
        intervals
    }
}
