//! The loops of a stage: their counters, ranges and guards.

use std::rc::Rc;

use super::splits::{Guards, Splits};
use super::warm_up::LONGEST_WARM_UP;
use super::{Regions, Slide};
use crate::lower::algebra::{Algebra, BOOL, Expr, Interval, Linear, Op, Range, Type, Var};
use crate::lower::context::Context;
use crate::schedule::{Alignment, ComputeWith, Origin, StageId};

pub(crate) struct StageLoops<'a> {
    pub splits: Splits<'a>,
    /// What the stage is asked to compute, which tails may exceed.
    pub region: Vec<Interval>,
    pub slides: Vec<Slide>,
    /// False if there is nothing to compute.
    pub runs: Expr,
    pub loops: Vec<LoopBounds>,
}

#[derive(Clone, Copy)]
pub(crate) struct LoopBounds {
    /// Counts from 0.
    pub counter: Var,
    /// The iteration at which the stage starts, which is later than 0 only in a shared loop.
    pub first: Expr,
    pub last: Expr,
    /// What the body must test, for guards that cannot shorten the loop.
    pub guard: Expr,
}

impl<'a> Regions<'a> {
    pub(crate) fn stage_loops(&mut self, cx: &mut Context, id: StageId) -> Rc<StageLoops<'a>> {
        if let Some(known) = self.cache.loops.get(&id) {
            return known.clone();
        }
        let mut result = self.unbounded_loops(cx, id);
        result.loops = self.bound_loops(cx, id, &result.splits);
        let result = Rc::new(result);
        self.cache.loops.insert(id, result.clone());
        result
    }

    /// All but the bounds of the loops, which may depend on other stages.
    fn unbounded_loops(&mut self, cx: &mut Context, id: StageId) -> StageLoops<'a> {
        let place = self.places.place(&cx.func_plan(id.func).compute);
        let stage = self.stages.get(id);
        let regions = self.of(cx, id.func, place);
        let mut region = regions.stages[id.index].asked.clone();
        let mut runs = cx.algebra.and(regions.needed.happens, stage.has_points);
        let slides = self.slides(cx, id.func);
        for slide in &slides {
            region[slide.dimension] = slide.fresh;
            let is_occupied = cx.algebra.is_occupied(slide.fresh);
            runs = cx.algebra.and(runs, is_occupied);
        }
        let axes = stage.axis_ranges();
        let shifted = self.places.shifted.get(&id).copied();
        let splits = Splits::new(cx, self.places.stage_plan(id), &region, &axes, shifted);
        StageLoops {
            splits,
            region,
            slides,
            runs,
            loops: Vec::new(),
        }
    }

    /// How many iterations of a shared loop pass before the stage starts.
    fn delay(&mut self, cx: &mut Context, id: StageId, depth: usize) -> Expr {
        let sharers = self.places.sharers(self.places.place_of_loop(id, depth));
        let own = self.lag(cx, id, depth);
        let lags: Vec<_> = sharers
            .iter()
            .map(|&other| self.lag(cx, other, depth))
            .collect();
        let least = lags.into_iter().fold(own, |a, b| cx.algebra.min(a, b));
        cx.algebra.subtract(own, least)
    }

    /// How many iterations after the owner of a shared loop the stage starts. It may be negative.
    fn lag(&mut self, cx: &mut Context, id: StageId, depth: usize) -> Expr {
        let zero = cx.algebra.index(0);
        let plan = self.places.stage_plan(id);
        let Some(ComputeWith { leader, .. }) = plan.compute_with.filter(|with| depth < with.depth)
        else {
            return zero;
        };
        let inherited = self.lag(cx, leader, depth);
        let alignment = plan.variables[plan.loops[depth].variable.0].alignment;
        if alignment == Alignment::Start {
            return inherited;
        }
        let [(own_start, own_extent, own_runs), (start, extent, runs)] =
            [id, leader].map(|stage| {
                let loops = self.unbounded_loops(cx, stage);
                let variable = loops.splits.plan.loops[depth].variable;
                let start = self.origin(stage, &loops, depth).unwrap_or(zero);
                (start, loops.splits.extents[variable.0], loops.runs)
            });
        let algebra = &mut cx.algebra;
        let lag = match alignment {
            Alignment::End => algebra.subtract(extent, own_extent),
            _ => {
                // Ranges that do not meet run one after the other, with no idle iterations between.
                let gap = algebra.subtract(own_start, start);
                let earliest = algebra.scale(own_extent, -1);
                algebra.clamp(gap, earliest, extent)
            }
        };
        let both_run = algebra.and(own_runs, runs);
        let lag = algebra.select(both_run, lag, zero);
        algebra.add(inherited, lag)
    }

    /// The coordinate at which a loop starts, if it runs over a whole variable or axis.
    pub(crate) fn origin(&self, id: StageId, loops: &StageLoops, depth: usize) -> Option<Expr> {
        let plan = loops.splits.plan;
        match plan.variables[plan.loops[depth].variable.0].origin {
            Origin::Pure(dimension) => Some(loops.region[dimension].first),
            Origin::Axis(axis) => Some(self.stages.get(id).axes[axis].1.first),
            _ => None,
        }
    }

    /// Each loop stops where its first point would fail a guard, so no body has nothing to do.
    fn bound_loops(&mut self, cx: &mut Context, id: StageId, splits: &Splits) -> Vec<LoopBounds> {
        let mut fixed = Vec::new();
        let mut outside = splits.intervals(&mut cx.algebra, &fixed, Guards::Ignore);
        let mut loops = Vec::new();
        for (depth, each) in splits.plan.loops.iter().enumerate() {
            let whole = splits.whole(&mut cx.algebra, each.variable);
            let counter = self.counter(
                cx,
                id,
                depth,
                &splits.plan.variables[each.variable.0].name.text,
                whole,
            );
            let first = self.delay(cx, id, depth);
            let algebra = &mut cx.algebra;
            let mut bounds = LoopBounds {
                counter,
                first,
                last: algebra.add(first, whole.last),
                guard: algebra.boolean(true),
            };
            fixed.push(bounds.position(algebra));
            if !splits.guarded.is_empty() {
                let inside = splits.intervals(algebra, &fixed, Guards::Ignore);
                for &variable in splits
                    .guarded
                    .iter()
                    .filter(|variable| inside[variable.0].first != outside[variable.0].first)
                {
                    let limit = splits.whole(algebra, variable).last;
                    bounds.limit(algebra, inside[variable.0].first, limit);
                }
                outside = inside;
            }
            loops.push(bounds);
        }
        loops
    }

    fn counter(
        &mut self,
        cx: &mut Context,
        stage: StageId,
        depth: usize,
        name: &str,
        range: Interval,
    ) -> Var {
        let place = self.places.place_of_loop(stage, depth);
        if self.places.sharers(place).is_empty() {
            let greatest = cx
                .algebra
                .greatest(range.last)
                .clamp(0, i128::from(i32::MAX) - 1);
            let least = if self.may_warm_up(cx, stage, depth) {
                -i128::from(LONGEST_WARM_UP) - 1
            } else {
                -i128::from(self.may_resume(cx, stage, depth))
            };
            return cx
                .algebra
                .new_local(name, Type::Index, Range::Integer(least, greatest));
        }
        let any_length = Range::Integer(0, i128::from(i32::MAX) - 1);
        *self
            .cache
            .shared_counters
            .entry(place)
            .or_insert_with(|| cx.algebra.new_local(name, Type::Index, any_length))
    }

    /// The range of a loop that several stages share: long enough for each.
    pub(crate) fn shared_last(
        &mut self,
        cx: &mut Context,
        sharers: &[StageId],
        depth: usize,
    ) -> Expr {
        let mut lasts = Vec::new();
        for &stage in sharers {
            let loops = self.stage_loops(cx, stage);
            let never = cx.algebra.index(-1);
            let is_active = self.is_active(cx, stage, depth);
            lasts.push(cx.algebra.select(is_active, loops.loops[depth].last, never));
        }
        lasts
            .into_iter()
            .reduce(|a, b| cx.algebra.max(a, b))
            .expect("a shared loop has stages")
    }

    /// Whether a stage has work inside its outermost `depth` loops, given that the code there
    /// runs. Only a stage that shares those loops with others may not.
    pub(crate) fn is_active(&mut self, cx: &mut Context, id: StageId, depth: usize) -> Expr {
        let mut is_active = cx.algebra.boolean(true);
        let group = self.places.sharers(self.places.place_of_loop(id, 0));
        if group.is_empty() {
            return is_active;
        }
        let own = self.stage_loops(cx, id);
        if group
            .iter()
            .any(|&other| self.stage_loops(cx, other).runs != own.runs)
        {
            is_active = own.runs;
        }
        for (depth, bounds) in own.loops.iter().enumerate().take(depth) {
            let sharers = self.places.sharers(self.places.place_of_loop(id, depth));
            if sharers.is_empty() {
                return cx.algebra.boolean(true);
            }
            let is_alike = cx.algebra.as_bool(is_active) == Some(true)
                && sharers.iter().all(|&other| {
                    let other = self.stage_loops(cx, other).loops[depth];
                    (other.first, other.last) == (bounds.first, bounds.last)
                });
            if !is_alike {
                let counter = cx.algebra.variable(bounds.counter);
                for (lesser, greater) in [(bounds.first, counter), (counter, bounds.last)] {
                    let is_in_range = cx.algebra.ordered(lesser, greater);
                    is_active = cx.algebra.and(is_active, is_in_range);
                }
            }
            is_active = cx.algebra.and(is_active, bounds.guard);
        }
        is_active
    }

    /// The coordinates that a stage visits inside its outermost `depth` loops: the intervals of
    /// its dimensions, and of its axes.
    pub(crate) fn visited(
        &mut self,
        cx: &mut Context,
        id: StageId,
        depth: usize,
        guards: Guards,
    ) -> (Vec<Interval>, Vec<Interval>) {
        let loops = self.stage_loops(cx, id);
        let fixed: Vec<_> = loops.loops[..depth]
            .iter()
            .map(|bounds| bounds.position(&mut cx.algebra))
            .collect();
        let mut dimensions = loops.region.clone();
        let mut axes = self.stages.get(id).axis_ranges();
        let mut counted = loops.splits.intervals(&mut cx.algebra, &fixed, guards);
        loops.splits.add_shifted_tile(&mut cx.algebra, &mut counted);
        for (variable, counted) in loops.splits.plan.variables.iter().zip(counted) {
            let interval = match variable.origin {
                Origin::Pure(dimension) => &mut dimensions[dimension],
                Origin::Axis(axis) => &mut axes[axis],
                _ => continue,
            };
            *interval = cx.algebra.shifted(counted, interval.first);
        }
        (dimensions, axes)
    }
}

impl LoopBounds {
    /// How many iterations the stage has had before this one.
    fn position(&self, algebra: &mut Algebra) -> Expr {
        let counter = algebra.variable(self.counter);
        algebra.subtract(counter, self.first)
    }

    /// Makes `value <= limit` hold in the body.
    fn limit(&mut self, algebra: &mut Algebra, value: Expr, limit: Expr) {
        let counter = algebra.variable(self.counter);
        let (own, rest): (Linear, Linear) = algebra.separate(value, self.counter);
        match own.terms[..] {
            // Of the two sides of this `min`, partitioning expects the one that follows the
            // outer loops to be the usual one.
            [(atom, step @ 1..)] if atom == counter => {
                let rest = algebra.sum(&rest);
                let span = algebra.scale(self.last, step);
                let end = algebra.add(rest, span);
                let end = algebra.min(end, limit);
                let span = algebra.subtract(end, rest);
                self.last = algebra.divide_by(span, step);
            }
            _ => {
                let holds = algebra.ordered(value, limit);
                let holds = algebra.make(Op::Likely, BOOL, &[holds]);
                self.guard = algebra.and(self.guard, holds);
            }
        }
    }
}
