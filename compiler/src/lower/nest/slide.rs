//! Sliding windows: a func that is stored outside the loop that computes it skips what the
//! previous iteration left, and its storage can fold into a ring of the window's size.

use super::loops::Place;
use crate::lower::algebra::{Algebra, Interval, Rewrite, Substitution, Var};
use crate::lower::bounds::FuncRegions;
use crate::lower::{Lowering, errors};
use crate::pipeline::FuncId;
use crate::schedule::{Fold, Level, LoopKind, Origin, Transform};

/// A larger window is not folded unless the schedule says so.
const LARGEST_AUTOMATIC_FOLD: i128 = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Slide {
    pub dimension: usize,
    /// What this iteration adds, which may be nothing.
    pub fresh: Interval,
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
    fn fresh(&self, algebra: &mut Algebra) -> Interval {
        let Self {
            window, previous, ..
        } = *self;
        let iteration = algebra.variable(self.counter);
        let is_first = algebra.is_zero(iteration);
        if self.is_rising {
            let next = algebra.offset(previous.last, 1);
            let first = algebra.max(window.first, next);
            Interval {
                first: algebra.select(is_first, window.first, first),
                ..window
            }
        } else {
            let next = algebra.offset(previous.first, -1);
            let last = algebra.min(window.last, next);
            Interval {
                last: algebra.select(is_first, window.last, last),
                ..window
            }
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

impl Lowering<'_> {
    /// Along the innermost loop that moves the window.
    pub(crate) fn motion(&mut self, func: FuncId) -> Option<Motion> {
        let compute = self.place(&self.func_plan(func).compute);
        let regions = self.regions(func, compute);
        let counter = *self.sliding_counters(func, compute, &regions).first()?;
        self.motion_along(func, counter, &regions)
    }

    fn motion_along(
        &mut self,
        func: FuncId,
        counter: Var,
        regions: &FuncRegions,
    ) -> Option<Motion> {
        let dimension = self.sliding_dimension(func, counter, regions)?;
        let algebra = &mut self.algebra;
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

    /// Innermost loop first, each in a dimension of its own. Only the last dimension can fold, since
    /// its windows are kept while the loops inside sweep the others.
    pub(crate) fn slides(&mut self, func: FuncId) -> Vec<Slide> {
        let Some(innermost) = self.motion(func) else {
            return Vec::new();
        };
        let plan = self.func_plan(func);
        if self.warm_up(&plan.compute).is_some() {
            let fresh = innermost.fresh_with_warm_up(&mut self.algebra);
            return vec![Slide {
                dimension: innermost.dimension,
                fresh,
            }];
        }
        let compute = self.place(&plan.compute);
        let regions = self.regions(func, compute);
        let (mut swept, mut motions) = (vec![innermost.dimension], vec![innermost]);
        for &counter in &self.sliding_counters(func, compute, &regions)[1..] {
            let is_folded = swept
                .iter()
                .any(|&inner| plan.dimensions[inner].fold.is_some());
            let motion = self.motion_along(func, counter, &regions);
            let Some(motion) =
                motion.filter(|motion| !is_folded && !swept.contains(&motion.dimension))
            else {
                break;
            };
            swept.push(motion.dimension);
            motions.extend(motion.overlaps(&mut self.algebra).then_some(motion));
        }
        let slide = |motion: &Motion| Slide {
            dimension: motion.dimension,
            fresh: motion.fresh(&mut self.algebra),
        };
        motions.iter().map(slide).collect()
    }

    /// The loops between the two levels that move the region, from the innermost. They end before
    /// one whose iterations do not all run the loops inside it alike.
    fn sliding_counters(
        &mut self,
        func: FuncId,
        compute: Place,
        regions: &FuncRegions,
    ) -> Vec<Var> {
        let Place::Loop(stage, innermost) = compute else {
            return Vec::new();
        };
        let outermost = self
            .depth_in(stage, self.place(&self.func_plan(func).store))
            .unwrap_or(0);
        let (loops, mut counters) = (self.stage_loops(stage), Vec::new());
        for depth in (outermost..=innermost).rev() {
            let bounds = loops.loops[depth];
            let varies = |value| self.algebra.depends_on(value, bounds.counter);
            if self.algebra.as_bool(bounds.guard) != Some(true) || varies(regions.needed.happens) {
                break;
            }
            let moves = regions
                .stored
                .iter()
                .any(|side| varies(side.first) || varies(side.last));
            let inside = &loops.loops[depth + 1..=innermost];
            let changes_sweep =
                !counters.is_empty() && inside.iter().any(|inner| varies(inner.last));
            if changes_sweep || moves && !self.sharers(self.place_of_loop(stage, depth)).is_empty()
            {
                break;
            }
            counters.extend(moves.then_some(bounds.counter));
        }
        counters
    }

    /// The one dimension that moves, if every stage computes exactly the window in it.
    fn sliding_dimension(
        &self,
        func: FuncId,
        counter: Var,
        regions: &FuncRegions,
    ) -> Option<usize> {
        let moves = |interval: &Interval| {
            [interval.first, interval.last]
                .iter()
                .any(|&end| self.algebra.depends_on(end, counter))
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
        let mut plans = self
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

    /// The fold factor of each dimension.
    pub(crate) fn folds(&mut self, func: FuncId) -> Vec<Option<i64>> {
        let plan = self.func_plan(func);
        let mut folds: Vec<_> = plan
            .dimensions
            .iter()
            .map(|dimension| dimension.fold.map(|fold| fold.factor))
            .collect();
        let regions = {
            let compute = self.place(&plan.compute);
            self.regions(func, compute)
        };
        self.check_explicit_folds(func, &regions);
        if plan.compute == plan.store || folds.iter().any(Option::is_some) || !self.may_fold(func) {
            return folds;
        }
        // Another specialization could need a larger window.
        let is_settled = !self.has_specializations
            || match self.place(&plan.compute) {
                Place::Loop(stage, _) => self.depth_in(stage, self.place(&plan.store)).is_some(),
                Place::Root => false,
            };
        let Some(Slide { dimension, .. }) = self.slides(func).pop().filter(|_| is_settled) else {
            return folds;
        };
        let size = self.live_size(func, dimension);
        let window = self.algebra.greatest(size);
        if !(1..=LARGEST_AUTOMATIC_FOLD).contains(&window) {
            return folds;
        }
        let factor = (window as u64).next_power_of_two() as i64;
        match self.vectorized_along(func, dimension).zip(plan.store_span) {
            None => folds[dimension] = Some(factor),
            Some((vectorized, at)) => {
                let (func, variable) = self.dimension_names(func, dimension);
                self.report(errors::FoldSkipped {
                    func,
                    variable,
                    factor,
                    at,
                    vectorized,
                });
            }
        }
        folds
    }

    /// Extern code sees plain strides, which cannot describe a ring.
    fn may_fold(&self, func: FuncId) -> bool {
        let is_extern =
            |func: FuncId| matches!(self.pipeline[func].body, crate::pipeline::Body::Extern(_));
        let consumers = self.consumers.get(&func).into_iter().flatten();
        !is_extern(func)
            && self.func_plan(func).dump.is_none()
            && !consumers.into_iter().any(|stage| is_extern(stage.func))
    }

    fn vectorized_along(
        &self,
        func: FuncId,
        dimension: usize,
    ) -> Option<sylvite_verifier::diag::Span> {
        self.func_plan(func).stages.iter().find_map(|plan| {
            let variable = plan
                .variables
                .iter()
                .position(|variable| variable.origin == Origin::Pure(dimension))?;
            let parts = descendants(plan, variable);
            plan.loops
                .iter()
                .find(|each| each.kind == LoopKind::Vectorized && parts.contains(&each.variable.0))?
                .span
        })
    }

    fn check_explicit_folds(&mut self, func: FuncId, regions: &FuncRegions) {
        let plan = self.func_plan(func);
        let store = self.place(&plan.store);
        let stored = self.regions(func, store).stored.clone();
        let moving: Vec<_> = (0..stored.len())
            .filter(|&at| stored[at] != regions.stored[at])
            .collect();
        for (dimension, Fold { dimension: at, .. }) in plan
            .dimensions
            .iter()
            .enumerate()
            .filter_map(|(at, plan)| Some((at, plan.fold?)))
        {
            let (name, variable) = self.dimension_names(func, dimension);
            let (reason, advice) = match moving.first() {
                _ if !self.may_fold(func) => (
                    "extern code or a dump needs it unfolded",
                    "remove this `fold_storage`".to_owned(),
                ),
                _ if moving.contains(&dimension) => continue,
                Some(&other) => (
                    "no loop between its store and compute levels moves along that dimension",
                    format!(
                        "fold `{}`, along which it does move",
                        self.pipeline[func].variables[other].text
                    ),
                ),
                None if plan.compute != plan.store => continue,
                None => (
                    "it is stored where it is computed, so no loop moves along its storage",
                    match plan.compute {
                        Level::Root => format!(
                            "compute it further in, as with `{name}.store_root().compute_at(...)`"
                        ),
                        Level::Loop(..) => {
                            format!("store it further out, as with `{name}.store_root()`")
                        }
                    },
                ),
            };
            self.report(errors::FoldDoesNotSlide {
                func: name,
                variable,
                reason,
                advice,
                at,
            });
        }
    }

    /// Checks that each explicit fold holds this iteration's window.
    pub(crate) fn check_windows(&mut self, func: FuncId) -> crate::lower::stmt::Block {
        let plan = self.func_plan(func);
        let mut checks = Vec::new();
        for (
            dimension,
            Fold {
                factor, span: at, ..
            },
        ) in plan
            .dimensions
            .iter()
            .enumerate()
            .filter_map(|(at, plan)| Some((at, plan.fold?)))
        {
            let compute = self.place(&plan.compute);
            let regions = self.regions(func, compute);
            let (size, limit) = (self.live_size(func, dimension), self.algebra.index(factor));
            let fits = self.algebra.ordered(size, limit);
            let (name, variable) = self.dimension_names(func, dimension);
            let mut reads = self
                .consumers
                .get(&func)
                .into_iter()
                .flatten()
                .flat_map(|stage| &self.stages[stage].reads);
            let read = reads
                .find(|read| read.source == crate::pipeline::Source::Func(func))
                .map_or(at, |read| read.span);
            checks.extend(
                self.check(regions.needed.happens, fits, &[size], move |values| {
                    errors::FoldTooSmall {
                        func: name.clone(),
                        variable: variable.clone(),
                        factor,
                        window: values[0].clone(),
                        at,
                        read,
                    }
                }),
            );
        }
        checks
    }
}

/// A variable and all that splits made from it.
fn descendants(plan: &crate::schedule::StagePlan, variable: usize) -> Vec<usize> {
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

fn has_widening_split(plan: &crate::schedule::StagePlan, variable: usize) -> bool {
    let parts = descendants(plan, variable);
    plan.transforms.iter().any(|transform| {
        matches!(transform, Transform::Split { old, tail, .. } if *tail != crate::schedule::Tail::Guard && parts.contains(&old.0))
    })
}
