//! The loops of a stage: their counters, ranges and guards.

use std::rc::Rc;

use super::splits::{Guards, Splits};
use super::warm_up::LONGEST_WARM_UP;
use super::{Regions, Slide};
use crate::lower::algebra::{Algebra, BOOL, Expr, Interval, Linear, Op, Range, Type, Var};
use crate::lower::context::Context;
use crate::schedule::{Origin, StageId};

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
    pub last: Expr,
    /// What the body must test, for guards that cannot shorten the loop.
    pub guard: Expr,
}

impl<'a> Regions<'a> {
    pub(crate) fn stage_loops(&mut self, cx: &mut Context, id: StageId) -> Rc<StageLoops<'a>> {
        if let Some(known) = self.cache.loops.get(&id) {
            return known.clone();
        }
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
        let loops = self.bound_loops(cx, id, &splits);
        let result = Rc::new(StageLoops {
            splits,
            region,
            slides,
            runs,
            loops,
        });
        self.cache.loops.insert(id, result.clone());
        result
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
            let algebra = &mut cx.algebra;
            fixed.push(algebra.variable(counter));
            let mut bounds = LoopBounds {
                counter,
                last: whole.last,
                guard: algebra.boolean(true),
            };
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
                && sharers
                    .iter()
                    .all(|&other| self.stage_loops(cx, other).loops[depth].last == bounds.last);
            if !is_alike {
                let counter = cx.algebra.variable(bounds.counter);
                let is_in_range = cx.algebra.ordered(counter, bounds.last);
                is_active = cx.algebra.and(is_active, is_in_range);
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
            .map(|bounds| cx.algebra.variable(bounds.counter))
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
