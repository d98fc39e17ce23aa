//! Folds the storage of a func that slides into a ring, which holds only its window.

use sylvite_verifier::diag::Span;

use super::NestBuilder;
use crate::lower::bounds::{FuncRegions, Place, Slide, descendants};
use crate::lower::context::Context;
use crate::lower::errors;
use crate::lower::stmt::Block;
use crate::pipeline::{Body, FuncId, Source};
use crate::schedule::{Fold, Level, LoopKind, Origin};

/// A larger window is not folded unless the schedule says so.
const LARGEST_AUTOMATIC_FOLD: i128 = 1024;

impl<'a> NestBuilder<'a> {
    /// The fold factor of each dimension.
    pub(super) fn fold_factors(&mut self, cx: &mut Context, func: FuncId) -> Vec<Option<i64>> {
        let plan = cx.func_plan(func);
        let mut folds: Vec<_> = plan
            .dimensions
            .iter()
            .map(|dimension| dimension.fold.map(|fold| fold.factor))
            .collect();
        let regions = {
            let compute = self.regions.places.place(&plan.compute);
            self.regions.of(cx, func, compute)
        };
        self.check_explicit_folds(cx, func, &regions);
        if plan.compute == plan.store
            || folds.iter().any(Option::is_some)
            || !self.may_fold(cx, func)
        {
            return folds;
        }
        // Another specialization could need a larger window.
        let is_settled = !self.regions.places.has_specializations
            || match self.regions.places.place(&plan.compute) {
                Place::Loop(stage, _) => self
                    .regions
                    .places
                    .depth_in(stage, self.regions.places.place(&plan.store))
                    .is_some(),
                Place::Root => false,
            };
        let Some(Slide { dimension, .. }) =
            self.regions.slides(cx, func).pop().filter(|_| is_settled)
        else {
            return folds;
        };
        let size = self.regions.live_size(cx, func, dimension);
        let window = cx.algebra.greatest(size);
        if !(1..=LARGEST_AUTOMATIC_FOLD).contains(&window) {
            return folds;
        }
        let factor = (window as u64).next_power_of_two() as i64;
        match vectorized_along(cx, func, dimension).zip(plan.store_span) {
            None => folds[dimension] = Some(factor),
            Some((vectorized, at)) => {
                let (func, variable) = cx.dimension_names(func, dimension);
                cx.report(errors::FoldSkipped {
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
    fn may_fold(&self, cx: &Context, func: FuncId) -> bool {
        let is_extern = |func: FuncId| matches!(cx.pipeline[func].body, Body::Extern(_));
        let consumers = self.regions.stages.consumers(func).iter();
        !is_extern(func)
            && cx.func_plan(func).dump.is_none()
            && !consumers.into_iter().any(|stage| is_extern(stage.func))
    }

    fn check_explicit_folds(&mut self, cx: &mut Context, func: FuncId, regions: &FuncRegions) {
        let plan = cx.func_plan(func);
        let store = self.regions.places.place(&plan.store);
        let stored = self.regions.of(cx, func, store).stored.clone();
        let moving: Vec<_> = (0..stored.len())
            .filter(|&at| stored[at] != regions.stored[at])
            .collect();
        for (dimension, Fold { dimension: at, .. }) in plan
            .dimensions
            .iter()
            .enumerate()
            .filter_map(|(at, plan)| Some((at, plan.fold?)))
        {
            let (name, variable) = cx.dimension_names(func, dimension);
            let (reason, advice) = match moving.first() {
                _ if !self.may_fold(cx, func) => (
                    "extern code or a dump needs it unfolded",
                    "remove this `fold_storage`".to_owned(),
                ),
                _ if moving.contains(&dimension) => continue,
                Some(&other) => (
                    "no loop between its store and compute levels moves along that dimension",
                    format!(
                        "fold `{}`, along which it does move",
                        cx.pipeline[func].variables[other].text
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
            cx.report(errors::FoldDoesNotSlide {
                func: name,
                variable,
                reason,
                advice,
                at,
            });
        }
    }

    /// Checks that each explicit fold holds this iteration's window.
    pub(super) fn check_windows(&mut self, cx: &mut Context, func: FuncId) -> Block {
        let plan = cx.func_plan(func);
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
            let compute = self.regions.places.place(&plan.compute);
            let regions = self.regions.of(cx, func, compute);
            let size = self.regions.live_size(cx, func, dimension);
            let limit = cx.algebra.index(factor);
            let fits = cx.algebra.ordered(size, limit);
            let (name, variable) = cx.dimension_names(func, dimension);
            let mut reads = self
                .regions
                .stages
                .consumers(func)
                .iter()
                .flat_map(|&stage| &self.regions.stages.get(stage).reads);
            let read = reads
                .find(|read| read.source == Source::Func(func))
                .map_or(at, |read| read.span);
            checks.extend(
                cx.check(regions.needed.happens, fits, &[size], move |values| {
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

fn vectorized_along(cx: &Context, func: FuncId, dimension: usize) -> Option<Span> {
    cx.func_plan(func).stages.iter().find_map(|plan| {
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
