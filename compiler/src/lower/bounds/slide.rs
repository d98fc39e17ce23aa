//! Sliding windows: a func that is stored outside the loop that computes it skips what the
//! previous iteration left, and its storage can fold into a ring of the window's size.
//!
//! ```text
//! for y in 0..=last:                       for y in 0..=last:
//!   produce f(y - 1..=y + 1)                 produce f(select(y == 0, y - 1, y + 1)..=y + 1)
//! ```
//!
//! If that loop is itself a sliding func's, its first iteration follows the last one of its
//! previous run, so a nested chain also computes each point once.

use super::places::Place;
use super::{FuncRegions, Regions};
use crate::lower::algebra::{Algebra, Expr, Interval, Rewrite, Substitution, Var};
use crate::lower::context::Context;
use crate::pipeline::FuncId;
use crate::schedule::{Level, LoopKind, Origin, StageId, StagePlan, Tail, Transform};

#[derive(Clone, Copy)]
pub(crate) struct Slide {
    pub dimension: usize,
    /// What this iteration adds, which may be nothing.
    pub fresh: Interval,
    /// Whether that starts right after the last point that the func computed.
    pub resumes: Expr,
}

/// How a window moves with the loop that it slides along.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub counter: Var,
    pub dimension: usize,
    pub window: Interval,
    /// The window of the iteration before.
    pub previous: Interval,
    pub is_rising: bool,
}

impl Motion {
    /// What an iteration adds to the one before, or for the first the whole window.
    /// The loop has no first iteration where it `is_resumed`.
    fn slide(&self, algebra: &mut Algebra, is_resumed: Expr) -> Slide {
        let Self {
            window, previous, ..
        } = *self;
        let iteration = algebra.variable(self.counter);
        let is_start = algebra.is_zero(iteration);
        let is_new = algebra.not(is_resumed);
        let is_first = algebra.and(is_start, is_new);
        let mut fresh = window;
        let mut resumes = algebra.boolean(false);
        if self.is_rising {
            let next = algebra.offset(previous.last, 1);
            let first = algebra.max(window.first, next);
            fresh.first = algebra.select(is_first, window.first, first);
            if algebra.proves_ordered(previous.last, window.last) {
                let conditions = [algebra.not(is_first), algebra.ordered(window.first, next)];
                resumes = algebra.all(conditions);
            }
        } else {
            let next = algebra.offset(previous.first, -1);
            let last = algebra.min(window.last, next);
            fresh.last = algebra.select(is_first, window.last, last);
        }
        Slide {
            dimension: self.dimension,
            fresh,
            resumes,
        }
    }

    fn overlaps(&self, algebra: &mut Algebra) -> bool {
        let (lower, upper) = if self.is_rising {
            (self.previous, self.window)
        } else {
            (self.window, self.previous)
        };
        let next = algebra.offset(lower.last, 1);
        !algebra.proves_ordered(next, upper.first)
    }
}

impl<'a> Regions<'a> {
    /// Along the innermost loop that moves the window.
    pub(crate) fn motion(&mut self, cx: &mut Context, func: FuncId) -> Option<Motion> {
        let compute = self.places.place(&cx.func_plan(func).compute);
        let regions = self.of(cx, func, compute);
        let counter = *self.sliding_counters(cx, func, compute, &regions).first()?;
        motion_along(cx, func, counter, &regions)
    }

    /// Innermost loop first, each in a dimension of its own. Only the last dimension can fold, since
    /// its windows are kept while the loops inside sweep the others.
    pub(crate) fn slides(&mut self, cx: &mut Context, func: FuncId) -> Vec<Slide> {
        let Some(innermost) = self.motion(cx, func) else {
            return Vec::new();
        };
        let plan = cx.func_plan(func);
        if self.warm_up(cx, &plan.compute).is_some() {
            let fresh = innermost.fresh_with_warm_up(&mut cx.algebra);
            return vec![Slide {
                dimension: innermost.dimension,
                fresh,
                resumes: cx.algebra.boolean(false),
            }];
        }
        let compute = self.places.place(&plan.compute);
        let regions = self.of(cx, func, compute);
        let mut swept = vec![innermost.dimension];
        let mut motions = vec![innermost];
        for &counter in &self.sliding_counters(cx, func, compute, &regions)[1..] {
            let is_folded = swept
                .iter()
                .any(|&inner| plan.dimensions[inner].fold.is_some());
            let motion = motion_along(cx, func, counter, &regions);
            let Some(motion) =
                motion.filter(|motion| !is_folded && !swept.contains(&motion.dimension))
            else {
                break;
            };
            swept.push(motion.dimension);
            motions.extend(motion.overlaps(&mut cx.algebra).then_some(motion));
        }
        let Place::Loop(host, depth) = compute else {
            unreachable!("nothing slides at the root")
        };
        let never = cx.algebra.boolean(false);
        let own_counter = self.stage_loops(cx, host).loops[depth].counter;
        if let [only] = motions[..]
            && only.counter == own_counter
        {
            let is_resumed = self.is_resumed(cx, func, host, depth).unwrap_or(never);
            return vec![only.slide(&mut cx.algebra, is_resumed)];
        }
        let slide = |motion: &Motion| Slide {
            resumes: never,
            ..motion.slide(&mut cx.algebra, never)
        };
        motions.iter().map(slide).collect()
    }

    /// Whether a loop may go on where its previous run stopped. The iteration before its first one
    /// then counts as -1.
    pub(super) fn may_resume(&self, cx: &Context, stage: StageId, depth: usize) -> bool {
        let func = cx.func_plan(stage.func);
        let plan = self.places.stage_plan(stage);
        let variable = |depth: usize| &plan.variables[plan.loops[depth].variable.0];
        func.store != func.compute
            && func.stages.len() == 1
            && func.stages[0].specializations.is_empty()
            && plan.loops[depth].kind == LoopKind::Serial
            && matches!(variable(depth).origin, Origin::Pure(_))
            && (0..depth).all(|outer| variable(outer).origin == Origin::Unit)
            && (self.places.residents)
                .contains_key(&Level::Loop(stage, variable(depth).name.text.clone()))
    }

    /// When the loop that computes `func` does so, with the storage of `func` as it left it.
    fn is_resumed(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        host: StageId,
        depth: usize,
    ) -> Option<Expr> {
        let store = &cx.func_plan(func).store;
        let is_kept = [&Level::Root, &cx.func_plan(host.func).store].contains(&store);
        let is_shared = !self.places.sharers(Place::Loop(host, 0)).is_empty();
        let happens = self.of(cx, func, Place::Loop(host, depth)).needed.happens;
        if !self.may_resume(cx, host, depth)
            || !is_kept
            || is_shared
            || !cx.algebra.free(happens).is_empty()
        {
            return None;
        }
        let loops = self.stage_loops(cx, host);
        let plan = loops.splits.plan;
        let origin = plan.variables[plan.loops[depth].variable.0].origin;
        let slide = loops.slides.first()?;
        (origin == Origin::Pure(slide.dimension)).then_some(slide.resumes)
    }

    /// The loops between the two levels that move the region, from the innermost. They end before
    /// one whose iterations do not all run the loops inside it alike.
    fn sliding_counters(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        compute: Place,
        regions: &FuncRegions,
    ) -> Vec<Var> {
        let Place::Loop(stage, innermost) = compute else {
            return Vec::new();
        };
        let outermost = self
            .places
            .depth_in(stage, self.places.place(&cx.func_plan(func).store))
            .unwrap_or(0);
        let loops = self.stage_loops(cx, stage);
        let mut counters = Vec::new();
        for depth in (outermost..=innermost).rev() {
            let bounds = loops.loops[depth];
            let varies = |value| cx.algebra.depends_on(value, bounds.counter);
            if cx.algebra.as_bool(bounds.guard) != Some(true) || varies(regions.needed.happens) {
                break;
            }
            let moves = regions
                .stored
                .iter()
                .any(|side| varies(side.first) || varies(side.last));
            let inside = &loops.loops[depth + 1..=innermost];
            let changes_sweep =
                !counters.is_empty() && inside.iter().any(|inner| varies(inner.last));
            if changes_sweep
                || moves
                    && !self
                        .places
                        .sharers(self.places.place_of_loop(stage, depth))
                        .is_empty()
            {
                break;
            }
            counters.extend(moves.then_some(bounds.counter));
        }
        counters
    }
}

fn motion_along(
    cx: &mut Context,
    func: FuncId,
    counter: Var,
    regions: &FuncRegions,
) -> Option<Motion> {
    let dimension = sliding_dimension(cx, func, counter, regions)?;
    let algebra = &mut cx.algebra;
    let window = regions.stored[dimension];
    let iteration = algebra.variable(counter);
    let before = algebra.offset(iteration, -1);
    let mut step_back = Substitution::of_variable(algebra, counter, before);
    let previous = Interval {
        first: step_back.apply(algebra, window.first),
        last: step_back.apply(algebra, window.last),
    };
    let is_rising = algebra.proves_ordered(previous.first, window.first);
    (is_rising || algebra.proves_ordered(window.last, previous.last)).then_some(Motion {
        counter,
        dimension,
        window,
        previous,
        is_rising,
    })
}

/// The one dimension that moves, if every stage computes exactly the window in it.
fn sliding_dimension(
    cx: &Context,
    func: FuncId,
    counter: Var,
    regions: &FuncRegions,
) -> Option<usize> {
    let moves = |interval: &Interval| {
        [interval.first, interval.last]
            .iter()
            .any(|&end| cx.algebra.depends_on(end, counter))
    };
    let dimension = regions.stored.iter().position(moves)?;
    let window = regions.stored[dimension];
    let mut boxes = regions
        .stages
        .iter()
        .flat_map(|stage| [&stage.asked, &stage.reached])
        .chain([&regions.stored]);
    let is_exact = boxes.all(|intervals| {
        intervals.iter().enumerate().all(|(at, interval)| {
            if at == dimension {
                *interval == window
            } else {
                !moves(interval)
            }
        })
    });
    let mut plans = cx
        .func_plan(func)
        .stages
        .iter()
        .flat_map(|stage| stage.variants());
    let is_separable = plans.all(|plan| {
        let Some(variable) = plan
            .variables
            .iter()
            .position(|variable| variable.origin == Origin::Pure(dimension))
        else {
            return false;
        };
        !plan.has_fuse() && !has_widening_split(plan, variable)
    });
    (is_exact && is_separable).then_some(dimension)
}

/// A variable and all that splits made from it.
pub(crate) fn descendants(plan: &StagePlan, variable: usize) -> Vec<usize> {
    let mut parts = vec![variable];
    for transform in &plan.transforms {
        match transform {
            Transform::Split {
                old, outer, inner, ..
            } if parts.contains(&old.0) => parts.extend([outer.0, inner.0]),
            _ => {}
        }
    }
    parts
}

fn has_widening_split(plan: &StagePlan, variable: usize) -> bool {
    let parts = descendants(plan, variable);
    plan.transforms.iter().any(|transform| {
        matches!(transform, Transform::Split { old, tail, .. } if *tail != Tail::Guard && parts.contains(&old.0))
    })
}
