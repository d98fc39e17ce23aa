//! Warming up a chain of sliding windows.
//!
//! The first iteration of a loop computes each func's whole window, and in a chain of stencils
//! each window is wider than the next. Starting the loop early instead, with each func joining in
//! when its time comes, lets every func keep only what its own consumers read.

use super::places::Place;
use super::slide::Motion;
use super::{Regions, intervals_of};
use crate::lower::algebra::{Algebra, Expr, Interval, Rewrite, Substitution};
use crate::lower::context::Context;
use crate::pipeline::{FuncId, Source};
use crate::schedule::{Level, LoopKind, StageId};

pub(crate) const LONGEST_WARM_UP: i64 = 1 << 12;

impl Motion {
    fn window_at(&self, algebra: &mut Algebra, iteration: i64) -> Interval {
        let iteration = algebra.index(iteration);
        let mut fix = Substitution::of_variable(algebra, self.counter, iteration);
        Interval {
            first: fix.apply(algebra, self.window.first),
            last: fix.apply(algebra, self.window.last),
        }
    }

    /// What an iteration adds once nothing holds it back.
    fn step(&self, algebra: &mut Algebra) -> Interval {
        let next = algebra.offset(self.previous.last, 1);
        Interval {
            first: algebra.max(self.window.first, next),
            ..self.window
        }
    }

    pub(crate) fn fresh_with_warm_up(&self, algebra: &mut Algebra) -> Interval {
        let step = self.step(algebra);
        let start = self.window_at(algebra, 0).first;
        Interval {
            first: algebra.max(step.first, start),
            ..step
        }
    }

    /// How many iterations before the first one this func has nothing to do.
    fn lead(&self, algebra: &mut Algebra) -> Option<i64> {
        if !self.is_rising || !algebra.proves_ordered(self.previous.last, self.window.last) {
            return None;
        }
        let start = self.window_at(algebra, 0).first;
        let mut leads = [0]
            .into_iter()
            .chain((0..=LONGEST_WARM_UP.ilog2()).map(|power| 1 << power));
        leads.find(|lead| {
            let last = self.window_at(algebra, -lead - 1).last;
            let next = algebra.offset(last, 1);
            algebra.proves_ordered(next, start)
        })
    }
}

impl<'a> Regions<'a> {
    /// Whether the schedule has the shape of a chain at this loop. Its counter may then be negative.
    pub(crate) fn may_warm_up(&self, cx: &Context, stage: StageId, depth: usize) -> bool {
        let plan = self.places.stage_plan(stage);
        let each = plan.loops[depth];
        let level = Level::Loop(stage, plan.variables[each.variable.0].name.text.clone());
        let Some(residents) = self.places.residents.get(&level) else {
            return false;
        };
        let is_chained = |producer: &StageId| {
            let mut consumers = self.stages.consumers(producer.func).iter();
            consumers.any(|consumer| cx.func_plan(consumer.func).compute == level)
        };
        each.kind == LoopKind::Serial
            && self.stages.get(stage).axes.is_empty()
            && !plan.has_fuse()
            && residents
                .stages
                .iter()
                .all(|resident| cx.func_plan(resident.func).store != level)
            && residents.stages.iter().any(is_chained)
    }

    /// Whether `place` is in the loops of a func that may warm up. Those loops depend on the regions
    /// of the whole chain, so no region outside them may depend on one at `place`.
    pub(crate) fn is_inside_chain(&self, cx: &Context, mut place: Place) -> bool {
        while let Place::Loop(owner, _) = place {
            place = self.places.place(&cx.func_plan(owner.func).compute);
            if matches!(place, Place::Loop(stage, depth) if self.may_warm_up(cx, stage, depth)) {
                return true;
            }
        }
        false
    }

    /// How many iterations early the loop of `level` starts, if all that it computes slides along it.
    pub(crate) fn warm_up(&mut self, cx: &mut Context, level: &Level) -> Option<i64> {
        let place @ Place::Loop(stage, depth) = self.places.place(level) else {
            return None;
        };
        if let Some(&known) = self.cache.warm_ups.get(&place) {
            return known;
        }
        let counter = self.stage_loops(cx, stage).loops[depth].counter;
        let residents = self
            .places
            .residents
            .get(level)
            .filter(|_| self.may_warm_up(cx, stage, depth))
            .cloned();
        let early = residents.and_then(|residents| {
            residents.stages.iter().try_fold(0, |early: i64, resident| {
                let motion = self
                    .motion(cx, resident.func)
                    .filter(|motion| motion.counter == counter)?;
                Some(early.max(motion.lead(&mut cx.algebra)?))
            })
        });
        self.cache.warm_ups.insert(place, early);
        early
    }

    /// How much of a dimension must be kept during one iteration of the compute level.
    pub(crate) fn live_size(&mut self, cx: &mut Context, func: FuncId, dimension: usize) -> Expr {
        let level = &cx.func_plan(func).compute;
        let place = self.places.place(level);
        let window = self.of(cx, func, place).stored[dimension];
        let motion = self
            .warm_up(cx, level)
            .and_then(|_| self.motion(cx, func))
            .filter(|motion| motion.dimension == dimension);
        let Some(motion) = motion else {
            return cx.algebra.size(window);
        };

        let mut oldest = motion.step(&mut cx.algebra).first;
        for &consumer in self.stages.consumers(func) {
            let stage = self.stages.get(consumer);
            let mut intervals = match self
                .motion(cx, consumer.func)
                .filter(|_| cx.func_plan(consumer.func).compute == *level)
            {
                Some(theirs) => {
                    let mut dimensions = self.of(cx, consumer.func, place).stages[consumer.index]
                        .reached
                        .clone();
                    dimensions[theirs.dimension] = theirs.step(&mut cx.algebra);
                    intervals_of(stage, &dimensions, &stage.axis_ranges())
                }
                None => self.scope(cx, consumer, place).intervals,
            };
            for read in stage
                .reads
                .iter()
                .filter(|read| read.source == Source::Func(func))
            {
                let first = intervals
                    .limits(&mut cx.algebra, read.coordinates[dimension])
                    .0;
                oldest = cx.algebra.min(oldest, first.unwrap_or(window.first));
            }
        }
        cx.algebra.size(Interval {
            first: oldest,
            ..window
        })
    }
}
