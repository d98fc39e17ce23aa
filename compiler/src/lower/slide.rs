//! Sliding windows: a func that is stored outside the loop that computes it skips what the
//! previous iteration left, and its storage can fold into a ring of the window's size.

use super::algebra::{Interval, Rewrite, Substitution, Var};
use super::loops::Place;
use super::regions::FuncRegions;
use super::{Lowering, errors};
use crate::pipeline::FuncId;
use crate::schedule::{LoopKind, Origin, Transform};

/// A larger window is not folded unless the schedule says so.
const LARGEST_AUTOMATIC_FOLD: i128 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub dimension: usize,
    /// What this iteration adds, which may be nothing.
    pub fresh: Interval,
}

/// How a window moves with the loop that it slides along.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub counter: Var,
    pub dimension: usize,
    pub window: Interval,
    /// The window of the iteration before.
    pub previous: Interval,
    pub is_rising: bool,
}

impl Lowering<'_> {
    pub(super) fn motion(&mut self, func: FuncId) -> Option<Motion> {
        let plan = self.func_plan(func);
        let compute = self.place(&plan.compute);
        let regions = self.regions(func, compute);
        let counter = self.sliding_counter(func, compute, &regions)?;
        let dimension = self.sliding_dimension(func, counter, &regions)?;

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

    pub(super) fn slide(&mut self, func: FuncId) -> Option<Slide> {
        let motion = self.motion(func)?;
        let Motion {
            counter,
            dimension,
            window,
            previous,
            is_rising,
        } = motion;
        if self.warm_up(&self.func_plan(func).compute).is_some() {
            return Some(Slide {
                dimension,
                fresh: motion.fresh_with_warm_up(&mut self.algebra),
            });
        }
        let algebra = &mut self.algebra;
        let iteration = algebra.variable(counter);
        let is_first = algebra.is_zero(iteration);
        let fresh = if is_rising {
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
        };
        Some(Slide { dimension, fresh })
    }

    /// The innermost loop between the two levels that moves the region, provided that each of its
    /// iterations reaches the compute level if a later one does.
    fn sliding_counter(
        &mut self,
        func: FuncId,
        compute: Place,
        regions: &FuncRegions,
    ) -> Option<Var> {
        let Place::Loop(stage, innermost) = compute else {
            return None;
        };
        let outermost = self
            .depth_in(stage, self.place(&self.func_plan(func).store))
            .unwrap_or(0);
        let loops = self.stage_loops(stage);
        let between = loops.loops.get(outermost..=innermost)?;
        let is_moved_by = |counter: Var| {
            let ends = regions
                .stored
                .iter()
                .flat_map(|interval| [interval.first, interval.last]);
            ends.into_iter()
                .any(|end| self.algebra.depends_on(end, counter))
        };
        let at = between
            .iter()
            .rposition(|bounds| is_moved_by(bounds.counter))?;
        let counter = between[at].counter;
        let is_plain = between[at..].iter().all(|bounds| {
            self.algebra.as_bool(bounds.guard) == Some(true)
                && !self
                    .algebra
                    .depends_on(regions.needed.happens, bounds.counter)
        });
        let is_shared = !self
            .sharers(self.place_of_loop(stage, outermost + at))
            .is_empty();
        (is_plain && !is_shared).then_some(counter)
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
    pub(super) fn folds(&mut self, func: FuncId) -> Vec<Option<i64>> {
        let plan = self.func_plan(func);
        let mut folds: Vec<_> = plan
            .dimensions
            .iter()
            .map(|dimension| dimension.fold.map(|fold| fold.0))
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
        let Some(Slide { dimension, .. }) = self.slide(func).filter(|_| is_settled) else {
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
        for (dimension, (_, at)) in plan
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
                    format!("store it further out, as with `{name}.store_root()`"),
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
    pub(super) fn check_windows(&mut self, func: FuncId) -> super::stmt::Block {
        let plan = self.func_plan(func);
        let mut checks = Vec::new();
        for (dimension, (factor, at)) in plan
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
