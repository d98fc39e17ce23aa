//! Which stage reads which func.

use sylvite_verifier::diag::Span;

use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;
use crate::schedule::analysis::order::{dependency_order, funcs_among};
use crate::schedule::state::Scheduler;

pub(super) struct Graph {
    /// The funcs that some output needs, producers first.
    pub live: Vec<FuncId>,
    pub outputs: Vec<FuncId>,
    /// By func and stage.
    sources: Vec<Vec<Vec<(Source, Span)>>>,
    /// By func: the live stages that read it, each with its first read.
    readers: Vec<Vec<(StageId, Span)>>,
}

impl Graph {
    pub(super) fn new(scheduler: &Scheduler<'_>) -> Self {
        let pipeline = &scheduler.pipeline;
        let of_func = |func| {
            pipeline
                .stages(func)
                .map(|stage| pipeline.sources(stage))
                .collect()
        };
        let mut graph = Self {
            live: Vec::new(),
            outputs: pipeline
                .func_ids()
                .filter(|&func| scheduler.is_output(func))
                .collect(),
            sources: pipeline.func_ids().map(of_func).collect(),
            readers: vec![Vec::new(); pipeline.funcs.len()],
        };
        // Funcs cannot form a cycle, as each is complete before another reads it.
        graph.live = dependency_order(&graph.outputs, |func| graph.producers(func).collect())
            .unwrap_or_default();
        for stage in graph.live.iter().flat_map(|&func| pipeline.stages(func)) {
            for &(source, span) in &graph.sources[stage.func.index()][stage.index] {
                if let Source::Func(producer) = source {
                    graph.readers[producer.index()].push((stage, span));
                }
            }
        }
        graph
    }

    pub(super) fn sources(&self, stage: StageId) -> &[(Source, Span)] {
        &self.sources[stage.func.index()][stage.index]
    }

    pub(super) fn producers(&self, func: FuncId) -> impl Iterator<Item = FuncId> {
        self.sources[func.index()]
            .iter()
            .flat_map(|sources| funcs_among(sources))
    }

    pub(super) fn readers(&self, func: FuncId) -> &[(StageId, Span)] {
        &self.readers[func.index()]
    }

    pub(super) fn is_live(&self, func: FuncId) -> bool {
        !self.readers(func).is_empty() || self.outputs.binary_search(&func).is_ok()
    }
}
