//! Checks what depends on the whole schedule, and builds the plan.

mod funcs;
mod graph;
mod lanes;
mod levels;
mod places;
mod prefetch;
mod sharing;
mod spread;
mod stages;

use graph::Graph;
use levels::Levels;
use sylvite_verifier::diag::Span;

use super::analysis::merge::Merge;
use super::stage::Stage;
use super::state::Scheduler;
use super::{Alignment, Atomic, FuncPlan, LoopVariable, Plan, Specialization, StageId, StagePlan};
use crate::pipeline::Builder;
use crate::pipeline::{FuncId, Name};

impl Scheduler<'_> {
    pub(super) fn finish(mut self) -> Option<Plan> {
        self.add_outermost_loops();
        let mut graph = Graph::new(&self);
        self.check_funcs(&graph);
        let count = self.funcs.len();
        let spread = self.spread_over_stages(&graph);
        self.accept(spread)?;
        if self.funcs.len() > count {
            graph = Graph::new(&self);
        }
        let (sharing, mut order) = self.share_loops(&graph);
        let (levels, in_vectors) = self.resolve_levels(&graph, &sharing, &order);
        if self.has_errors {
            return None;
        }
        self.inherit_lanes(&graph, &in_vectors, &levels, &sharing);
        let plan_func =
            |(func, levels): (FuncId, Option<Levels>)| Some(self.plan_func(func, levels?));
        let mut funcs: Vec<Option<FuncPlan>> =
            (0..).map(FuncId).zip(levels).map(plan_func).collect();
        for (stage, with) in sharing {
            if let Some(plan) = &mut funcs[stage.func.index()] {
                plan.stages[stage.index].compute_with = Some(with);
            }
        }
        order.retain(|stage| funcs[stage.func.index()].is_some());
        Some(Plan {
            pipeline: self.pipeline,
            funcs,
            order,
        })
    }

    fn plan_func(&mut self, func: FuncId, levels: Levels) -> FuncPlan {
        let stages = std::mem::take(&mut self.state_mut(func).stages);
        let stages = stages
            .into_iter()
            .zip(0..)
            .map(|(stage, index)| self.plan_stage(StageId { func, index }, stage))
            .collect();
        let state = self.state(func);
        FuncPlan {
            compute: levels.compute,
            compute_span: state.compute.as_ref().map(|placement| placement.span),
            store: levels.store,
            store_span: state.store.as_ref().map(|placement| placement.span),
            hoist: levels.hoist,
            storage_order: state.storage_order.clone(),
            dimensions: state.dimensions.clone(),
            stages,
            memory: state
                .memory
                .and_then(|(memory, span)| Some((memory?, span))),
            memoize: state.memoize,
            dump: state.dump.clone(),
        }
    }

    fn plan_stage(&mut self, id: StageId, mut stage: Stage) -> StagePlan {
        stage.loops.truncate(stage.depth());
        let alignments = stage
            .sharing
            .map(|sharing| sharing.alignments)
            .unwrap_or_default();
        let alignment_of = |name: &Name| {
            let mut chosen = alignments.iter();
            chosen
                .rfind(|(only, _)| only.as_ref().is_none_or(|only| only.text == name.text))
                .map_or(Alignment::Start, |&(_, alignment)| alignment)
        };
        let variables = stage.variables.into_iter().map(|variable| LoopVariable {
            alignment: alignment_of(&variable.name),
            partition: variable.partition,
            demanded: variable.demanded,
            name: variable.name,
            origin: variable.origin,
        });
        let specializations = stage.branches.into_iter();
        StagePlan {
            variables: variables.collect(),
            transforms: stage.transforms,
            loops: stage.loops,
            atomic: stage.atomic.and_then(|span| self.plan_atomic(id, span)),
            api: stage.api,
            specializations: specializations
                .map(|branch| Specialization {
                    condition: branch.condition,
                    plan: self.plan_stage(id, branch.stage),
                })
                .collect(),
            unspecialized_failure: stage.failure,
            compute_with: None,
            prefetches: stage.prefetches,
        }
    }

    fn plan_atomic(&mut self, id: StageId, span: Span) -> Option<Atomic> {
        let update = self.pipeline.definition(id)?;
        let Ok(Merge::Folds(folds)) = Merge::recognize(&self.pipeline, id.func, update) else {
            return None;
        };
        let mut builder = Builder {
            span: update.span,
            pipeline: &mut self.pipeline,
        };
        Some(Atomic {
            span,
            elements: folds
                .iter()
                .map(|fold| (fold.op, fold.operand(&mut builder)))
                .collect(),
        })
    }
}
