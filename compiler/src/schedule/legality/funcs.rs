//! Checks that each func's directives have something to act on.

use sylvite_verifier::diag::Span;

use super::graph::Graph;
use crate::pipeline::directive::Directive;
use crate::pipeline::{ExprKind, FuncId, ScalarType, Source};
use crate::schedule::StageId;
use crate::schedule::diagnostics::{
    DirectiveOnFailure, ExternInputInlined, InlinedFuncScheduled, InlinedMemoized, InlinedStored,
    MemoizeUnkeyed, UnusedFuncScheduled, UpdateUnscheduled,
};
use crate::schedule::state::{Outcome, Scheduler, refuse};
use crate::suggest::listed;

/// Something whose contents a cache key cannot hold, and where it is used.
type Unkeyed = (String, Span);

impl Scheduler<'_> {
    pub(super) fn check_funcs(&mut self, graph: &Graph) {
        let unkeyed = self.unkeyed_dependencies(graph);
        for func in self.pipeline.func_ids() {
            if !graph.is_live(func) {
                self.warn_if_scheduled(func);
                continue;
            }
            self.check_extern_inputs(func);
            let has_effect = self.check_inline(func, graph);
            if self.accept(has_effect).is_none() {
                self.state_mut(func).level_is_lost = true;
                continue;
            }
            if let (Some(at), Some((source, used))) =
                (self.state(func).memoize, &unkeyed[func.index()])
            {
                self.accept::<()>(refuse(MemoizeUnkeyed {
                    func: self.name(func),
                    source: source.clone(),
                    at,
                    used: *used,
                }));
            }
            self.warn_of_forgotten_updates(func);
            for stage in self.pipeline.stages(func) {
                self.warn_of_failing_cases(stage);
                self.check_stage(stage);
                self.check_prefetches(stage);
            }
        }
    }

    fn warn_if_scheduled(&mut self, func: FuncId) {
        let state = self.state(func);
        let levels = state.placements().map(|placement| placement.span);
        let first = levels
            .chain(state.demands.iter().map(|step| step.span))
            .next();
        if let Some(at) = first {
            self.warn(UnusedFuncScheduled {
                func: self.name(func),
                at,
                declared: self.pipeline[func].name.span,
            });
        }
    }

    fn check_extern_inputs(&mut self, func: FuncId) {
        for (source, at) in self.pipeline.extern_arrays(func) {
            if let Source::Func(input) = source
                && self.is_inline(input)
                && !std::mem::replace(&mut self.state_mut(input).level_is_lost, true)
            {
                let inlined = self
                    .state(input)
                    .compute
                    .as_ref()
                    .map(|placement| placement.span);
                self.accept::<()>(refuse(ExternInputInlined {
                    func: self.name(input),
                    stage: self.name(func),
                    at,
                    inlined,
                }));
            }
        }
    }

    /// Refuses what needs a compute level, if `func` has none.
    fn check_inline(&self, func: FuncId, graph: &Graph) -> Outcome {
        let state = self.state(func);
        if !self.is_inline(func) || state.level_is_lost {
            return Ok(());
        }
        if let Some(store) = state.store.as_ref().or(state.hoist.as_ref()) {
            return refuse(InlinedStored {
                func: self.name(func),
                level: self.site_text("compute", &store.site),
                at: store.span,
            });
        }
        if let Some(at) = state.memoize {
            return refuse(InlinedMemoized {
                func: self.name(func),
                at,
            });
        }
        let first = |is_wanted: fn(&Directive) -> bool| {
            state.demands.iter().find(|step| is_wanted(&step.directive))
        };
        let demand = if self.is_substituted(func) {
            first(|directive| {
                matches!(
                    directive,
                    Directive::Parallel(..) | Directive::Vectorize(..) | Directive::Unroll(..)
                )
            })
            .or(state.demands.first())
        } else {
            first(|directive| matches!(directive, Directive::ComputeWith { .. }))
        };
        let Some((name, at)) = demand.map(|step| (step.name(), step.span)) else {
            return Ok(());
        };
        let mut consumers: Vec<String> = graph
            .readers(func)
            .iter()
            .map(|(stage, _)| self.name(stage.func))
            .collect();
        consumers.dedup();
        let inlined = state.compute.as_ref().map(|placement| placement.span);
        refuse(InlinedFuncScheduled {
            name,
            func: self.name(func),
            consumers: listed(consumers),
            at,
            inlined,
        })
    }

    fn warn_of_forgotten_updates(&mut self, func: FuncId) {
        let state = self.state(func);
        let Some(scheduled) = state
            .stages
            .iter()
            .find_map(|stage| stage.touched)
            .filter(|_| !state.loops_are_lost)
        else {
            return;
        };
        for stage in self.pipeline.stages(func).skip(1) {
            if self.stage(stage).touched.is_none() && !self.stage(stage).names().is_empty() {
                self.warn(UpdateUnscheduled {
                    stage: self.stage_name(stage),
                    at: self.pipeline.stage_span(stage),
                    scheduled,
                });
            }
        }
    }

    fn warn_of_failing_cases(&mut self, id: StageId) {
        let mut warnings = Vec::new();
        self.stage_mut(id).for_each_variant_mut(&mut |stage| {
            if let (Some(at), Some((_, failure))) = (stage.uncopied, &stage.failure) {
                let failure = *failure;
                warnings.push(DirectiveOnFailure { at, failure });
            }
        });
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    /// For each func, an input or a handle that it depends on.
    fn unkeyed_dependencies(&self, graph: &Graph) -> Vec<Option<Unkeyed>> {
        let mut found: Vec<Option<Unkeyed>> = vec![None; self.funcs.len()];
        if self.funcs.iter().any(|state| state.memoize.is_some()) {
            for &func in &graph.live {
                let own = self
                    .pipeline
                    .stages(func)
                    .find_map(|stage| self.unkeyed_in(stage, graph));
                found[func.index()] = own.or_else(|| {
                    graph
                        .producers(func)
                        .find_map(|producer| found[producer.index()].clone())
                });
            }
        }
        found
    }

    fn unkeyed_in(&self, stage: StageId, graph: &Graph) -> Option<Unkeyed> {
        let pipeline = &self.pipeline;
        let input = graph
            .sources(stage)
            .iter()
            .find_map(|&(source, span)| match source {
                Source::Input(buffer) => {
                    Some((format!("the input `{}`", pipeline[buffer].name.text), span))
                }
                Source::Func(_) => None,
            });
        input.or_else(|| {
            pipeline
                .stage_exprs(stage)
                .into_iter()
                .find_map(|expr| match pipeline[expr].kind {
                    ExprKind::Param(param) if pipeline[param].ty == ScalarType::Handle => Some((
                        format!("the handle `{}`", pipeline[param].name.text),
                        pipeline[expr].span,
                    )),
                    _ => None,
                })
        })
    }
}
