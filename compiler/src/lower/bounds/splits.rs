//! The arithmetic of splits and fuses: from a stage's loops back to its own variables.
//!
//! Every variable here counts from 0.

use super::descendants;
use crate::lower::algebra::{Algebra, Expr, Interval};
use crate::lower::context::Context;
use crate::lower::inline::entry_index;
use crate::pipeline::ExprId;
use crate::schedule::{LoopId, LoopKind, Origin, StagePlan, Tail, Transform};

/// A stage's variables, once the extents of the original ones are known.
pub(crate) struct Splits<'a> {
    pub plan: &'a StagePlan,
    /// Indexed by [`LoopId`].
    pub extents: Vec<Expr>,
    /// The variables whose guarded split would otherwise run past their extent.
    pub guarded: Vec<LoopId>,
    /// A tile that is never cut short. Its row then stands for where it starts.
    shifted: Option<Tile>,
}

/// The innermost part of one of a func's variables, all of which is vectorized or unrolled.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub variable: LoopId,
    /// The other half of the split that made it.
    pub slices: LoopId,
    /// The func's variable.
    pub row: LoopId,
    pub is_one_vector: bool,
}

impl Tile {
    /// The one around the innermost vectorized loop.
    pub(crate) fn of(plan: &StagePlan) -> Option<Self> {
        let mut vectors = plan
            .loops
            .iter()
            .filter(|each| each.kind == LoopKind::Vectorized);
        let lanes = vectors.next_back()?.variable;
        let split_of = |part: LoopId| {
            plan.transforms
                .iter()
                .find_map(|transform| match *transform {
                    Transform::Split {
                        old, outer, inner, ..
                    } if inner == part => Some((old, outer)),
                    _ => None,
                })
        };
        let is_expanded = |variable| {
            let kind = plan.loops.iter().find(|each| each.variable == variable);
            kind.is_some_and(|each| matches!(each.kind, LoopKind::Vectorized | LoopKind::Unrolled))
        };
        let mut variable = lanes;
        let (mut row, mut slices) = split_of(variable)?;
        while is_expanded(slices) {
            variable = row;
            (row, slices) = split_of(variable)?;
        }
        while let Some((whole, _)) = split_of(row) {
            row = whole;
        }
        matches!(plan.variables[row.0].origin, Origin::Pure(_)).then_some(Self {
            variable,
            slices,
            row,
            is_one_vector: variable == lanes,
        })
    }
}

/// Whether `variable` is an axis of the domain, or is made from one.
pub(crate) fn is_reduction(plan: &StagePlan, variable: LoopId) -> bool {
    let mut sources = vec![variable];
    for transform in plan.transforms.iter().rev() {
        match *transform {
            Transform::Split {
                old, outer, inner, ..
            } if sources.contains(&outer) || sources.contains(&inner) => {
                sources.push(old);
            }
            Transform::Fuse {
                inner,
                outer,
                fused,
            } if sources.contains(&fused) => {
                sources.extend([inner, outer]);
            }
            _ => {}
        }
    }
    let is_axis = |source: &LoopId| matches!(plan.variables[source.0].origin, Origin::Axis(_));
    sources.iter().any(is_axis)
}

/// The constant that the extent of `variable` is rounded up to a multiple of, if that is all that
/// the stage's tails do to it.
pub(super) fn rounding_step(cx: &mut Context, plan: &StagePlan, variable: LoopId) -> Option<i64> {
    let parts = descendants(plan, variable.0);
    let mut widening = plan
        .transforms
        .iter()
        .filter_map(|transform| match *transform {
            Transform::Split {
                old, factor, tail, ..
            } if parts.contains(&old.0) && tail != Tail::Guard => Some((old, factor, tail)),
            _ => None,
        });
    let (old, factor, tail) = widening.next()?;
    let factor = split_factor(cx, factor);
    let is_alone = widening.next().is_none() && !plan.has_fuse();
    cx.algebra
        .as_index(factor)
        .filter(|_| is_alone && old == variable && tail == Tail::RoundUp)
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
        shifted: Option<Tile>,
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
            shifted,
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

    fn is_shifted(&self, variable: LoopId) -> bool {
        self.shifted.is_some_and(|tile| tile.variable == variable)
    }

    /// Turns the places at which a shifted tile would start into the points that it covers.
    pub(crate) fn add_shifted_tile(&self, algebra: &mut Algebra, intervals: &mut [Interval]) {
        let Some(Tile { variable, row, .. }) = self.shifted else {
            return;
        };
        let latest = algebra.subtract(self.extents[row.0], self.extents[variable.0]);
        let (starts, offsets) = (intervals[row.0], intervals[variable.0]);
        let [first, last] =
            [(starts.first, offsets.first), (starts.last, offsets.last)].map(|(start, offset)| {
                let start = algebra.min(start, latest);
                algebra.add(start, offset)
            });
        intervals[row.0] = Interval { first, last };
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
            if self.is_shifted(inner) {
                continue;
            }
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
                    let offsets = match self.is_shifted(inner) {
                        true => Interval::point(algebra.index(0)),
                        false => intervals[inner.0],
                    };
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
                    } else if algebra.as_index(row).is_none() {
                        // A slice that stays within one row needs only its own part of that. With
                        // a constant row, a constant size is worth more.
                        let rows = intervals[outer.0];
                        let is_one_row = algebra.ordered(rows.last, rows.first);
                        let [first, last] = [first, last].map(|end| algebra.remainder(end, row));
                        let part = Interval { first, last };
                        intervals[inner.0] =
                            super::select(algebra, is_one_row, part, whole[inner.0]);
                    }
                }
                Transform::Fuse { .. } => {}
            }
        }
        intervals
    }
}
