//! Which stage reads which func.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;
use crate::schedule::analysis::exprs;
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
            exprs::stages(pipeline, func)
                .map(|stage| exprs::sources(pipeline, stage))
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
        for stage in graph
            .live
            .iter()
            .flat_map(|&func| exprs::stages(pipeline, func))
        {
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

pub(super) fn funcs_among(sources: &[(Source, Span)]) -> impl Iterator<Item = FuncId> {
    sources.iter().filter_map(|(source, _)| match source {
        Source::Func(func) => Some(*func),
        Source::Input(_) => None,
    })
}

/// `roots` and all that they need, each after what it needs; or else a cycle among them.
pub(super) fn dependency_order<T: Copy + Eq + Hash>(
    roots: &[T],
    mut needs: impl FnMut(T) -> Vec<T>,
) -> Result<Vec<T>, Vec<T>> {
    let mut is_finished = FxHashMap::default();
    let mut order = Vec::new();
    let mut path = vec![(None, roots.to_vec().into_iter())];
    while let Some((node, pending)) = path.last_mut() {
        let Some(next) = pending.next() else {
            is_finished.extend(node.map(|node| (node, true)));
            order.extend(*node);
            path.pop();
            continue;
        };
        match is_finished.get(&next) {
            Some(true) => {}
            Some(false) => {
                return Err(path
                    .iter()
                    .filter_map(|(node, _)| *node)
                    .skip_while(|&node| node != next)
                    .collect());
            }
            None => {
                is_finished.insert(next, false);
                path.push((Some(next), needs(next).into_iter()));
            }
        }
    }
    Ok(order)
}
