//! The loops of a stage: their counters, ranges and guards, and the places in the nest.

use std::rc::Rc;

use super::splits::{Guards, Splits};
use crate::lower::Lowering;
use crate::lower::algebra::{Algebra, Expr, Interval, Linear, Range, Type, Var};
use crate::schedule::{Level, Origin, StageId, StagePlan};

/// A [`Level`], with its loop found in the specialization that is being lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Root,
    /// The body of this loop, counted from the outermost. A shared loop is its leader's.
    Loop(StageId, usize),
}

pub(crate) struct StageLoops<'a> {
    pub splits: Splits<'a>,
    /// What the stage is asked to compute, which tails may exceed.
    pub region: Vec<Interval>,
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

impl<'a> Lowering<'a> {
    /// The plan of the specialization that is being lowered.
    pub(crate) fn stage_plan(&self, stage: StageId) -> &'a StagePlan {
        self.specialized
            .get(&stage)
            .copied()
            .unwrap_or(&self.func_plan(stage.func).stages[stage.index])
    }

    pub(crate) fn place(&self, level: &Level) -> Place {
        let Level::Loop(stage, name) = level else {
            return Place::Root;
        };
        let plan = self.stage_plan(*stage);
        let depth = plan
            .loops
            .iter()
            .position(|each| plan.variables[each.variable.0].name.text == *name);
        self.place_of_loop(
            *stage,
            depth.expect("the scheduler checks that a level exists"),
        )
    }

    pub(crate) fn place_of_loop(&self, mut stage: StageId, depth: usize) -> Place {
        while let Some(shared) = self
            .stage_plan(stage)
            .compute_with
            .filter(|shared| depth < shared.depth)
        {
            stage = shared.leader;
        }
        Place::Loop(stage, depth)
    }

    /// How many of the stage's loops enclose `place`, if it is in one of them.
    pub(crate) fn depth_in(&self, stage: StageId, place: Place) -> Option<usize> {
        let Place::Loop(_, depth) = place else {
            return None;
        };
        (self.place_of_loop(stage, depth) == place).then_some(depth + 1)
    }

    /// The stages that run in the loop at `place`, when there are several.
    pub(crate) fn sharers(&self, place: Place) -> Vec<StageId> {
        let Place::Loop(leader, _) = place else {
            return Vec::new();
        };
        let shares =
            |stage: &&StageId| **stage != leader && self.depth_in(**stage, place).is_some();
        let followers: Vec<_> = self.followers.iter().filter(shares).copied().collect();
        if followers.is_empty() {
            followers
        } else {
            [vec![leader], followers].concat()
        }
    }

    pub(crate) fn stage_loops(&mut self, id: StageId) -> Rc<StageLoops<'a>> {
        if let Some(known) = self.cache.loops.get(&id) {
            return known.clone();
        }
        let place = self.place(&self.func_plan(id.func).compute);
        let (stage, regions) = (self.stages[&id].clone(), self.regions(id.func, place));
        let mut region = regions.stages[id.index].asked.clone();
        let mut runs = self.algebra.and(regions.needed.happens, stage.has_points);
        for slide in self.slides(id.func) {
            region[slide.dimension] = slide.fresh;
            let is_occupied = self.algebra.is_occupied(slide.fresh);
            runs = self.algebra.and(runs, is_occupied);
        }
        let axes = stage.axis_ranges();
        let splits = self.splits(self.stage_plan(id), &region, &axes);
        let loops = self.bound_loops(id, &splits);
        let result = Rc::new(StageLoops {
            splits,
            region,
            runs,
            loops,
        });
        self.cache.loops.insert(id, result.clone());
        result
    }

    /// Each loop stops where its first point would fail a guard, so no body has nothing to do.
    fn bound_loops(&mut self, id: StageId, splits: &Splits) -> Vec<LoopBounds> {
        let mut fixed = Vec::new();
        let mut outside = splits.intervals(&mut self.algebra, &fixed, Guards::Ignore);
        let mut loops = Vec::new();
        for (depth, each) in splits.plan.loops.iter().enumerate() {
            let whole = splits.whole(&mut self.algebra, each.variable);
            let counter = self.counter(
                id,
                depth,
                &splits.plan.variables[each.variable.0].name.text,
                whole,
            );
            let algebra = &mut self.algebra;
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

    fn counter(&mut self, stage: StageId, depth: usize, name: &str, range: Interval) -> Var {
        let place = self.place_of_loop(stage, depth);
        if self.sharers(place).is_empty() {
            let greatest = self
                .algebra
                .greatest(range.last)
                .clamp(0, i128::from(i32::MAX) - 1);
            let least = if self.may_warm_up(stage, depth) {
                -i128::from(super::warm_up::LONGEST_WARM_UP) - 1
            } else {
                0
            };
            return self
                .algebra
                .new_local(name, Type::Index, Range::Integer(least, greatest));
        }
        let any_length = Range::Integer(0, i128::from(i32::MAX) - 1);
        *self
            .cache
            .shared_counters
            .entry(place)
            .or_insert_with(|| self.algebra.new_local(name, Type::Index, any_length))
    }

    /// The range of a loop that several stages share: long enough for each.
    pub(crate) fn shared_last(&mut self, sharers: &[StageId], depth: usize) -> Expr {
        let mut lasts = Vec::new();
        for &stage in sharers {
            let (loops, never) = (self.stage_loops(stage), self.algebra.index(-1));
            let is_active = self.is_active(stage, depth);
            lasts.push(
                self.algebra
                    .select(is_active, loops.loops[depth].last, never),
            );
        }
        lasts
            .into_iter()
            .reduce(|a, b| self.algebra.max(a, b))
            .expect("a shared loop has stages")
    }

    /// Whether a stage has work inside its outermost `depth` loops, given that the code there
    /// runs. Only a stage that shares those loops with others may not.
    pub(crate) fn is_active(&mut self, id: StageId, depth: usize) -> Expr {
        let mut is_active = self.algebra.boolean(true);
        let group = self.sharers(self.place_of_loop(id, 0));
        if group.is_empty() {
            return is_active;
        }
        let own = self.stage_loops(id);
        if group
            .iter()
            .any(|&other| self.stage_loops(other).runs != own.runs)
        {
            is_active = own.runs;
        }
        for (depth, bounds) in own.loops.iter().enumerate().take(depth) {
            let sharers = self.sharers(self.place_of_loop(id, depth));
            if sharers.is_empty() {
                return self.algebra.boolean(true);
            }
            let is_alike = self.algebra.as_bool(is_active) == Some(true)
                && sharers
                    .iter()
                    .all(|&other| self.stage_loops(other).loops[depth].last == bounds.last);
            if !is_alike {
                let counter = self.algebra.variable(bounds.counter);
                let is_in_range = self.algebra.ordered(counter, bounds.last);
                is_active = self.algebra.and(is_active, is_in_range);
            }
            is_active = self.algebra.and(is_active, bounds.guard);
        }
        is_active
    }

    /// The coordinates that a stage visits inside its outermost `depth` loops: the intervals of
    /// its dimensions, and of its axes.
    pub(crate) fn visited(
        &mut self,
        id: StageId,
        depth: usize,
        guards: Guards,
    ) -> (Vec<Interval>, Vec<Interval>) {
        let loops = self.stage_loops(id);
        let fixed: Vec<_> = loops.loops[..depth]
            .iter()
            .map(|bounds| self.algebra.variable(bounds.counter))
            .collect();
        let mut dimensions = loops.region.clone();
        let mut axes = self.stages[&id].axis_ranges();
        let counted = loops.splits.intervals(&mut self.algebra, &fixed, guards);
        for (variable, counted) in loops.splits.plan.variables.iter().zip(counted) {
            let interval = match variable.origin {
                Origin::Pure(dimension) => &mut dimensions[dimension],
                Origin::Axis(axis) => &mut axes[axis],
                _ => continue,
            };
            *interval = shifted(&mut self.algebra, counted, interval.first);
        }
        (dimensions, axes)
    }
}

pub(crate) fn shifted(algebra: &mut Algebra, interval: Interval, amount: Expr) -> Interval {
    Interval {
        first: algebra.add(interval.first, amount),
        last: algebra.add(interval.last, amount),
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
                let (rest, span) = (algebra.sum(&rest), algebra.scale(self.last, step));
                let end = algebra.add(rest, span);
                let end = algebra.min(end, limit);
                let span = algebra.subtract(end, rest);
                self.last = algebra.divide_by(span, step);
            }
            _ => {
                let holds = algebra.ordered(value, limit);
                let holds = algebra.make(
                    crate::lower::algebra::Op::Likely,
                    crate::lower::algebra::BOOL,
                    &[holds],
                );
                self.guard = algebra.and(self.guard, holds);
            }
        }
    }
}
