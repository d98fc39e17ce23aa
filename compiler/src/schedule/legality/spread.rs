//! A func computed at a loop that several stages of its consumer have is computed in each of them.
//! A plan has one level for a func, so each further stage gets a copy.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;
use crate::schedule::analysis::order::{dependency_order, funcs_among};
use crate::schedule::diagnostics::TooManyCopies;
use crate::schedule::state::{FuncState, Outcome, Placement, Scheduler, Site, refuse};

/// Copies double with each level of nesting, so there must be an end to them.
const MOST_COPIES: usize = 4096;

type Copies = FxHashMap<FuncId, FuncId>;

impl Scheduler<'_> {
    pub(super) fn spread_over_stages(&mut self, graph: &Graph) -> Outcome {
        let limit = self.funcs.len() + MOST_COPIES;
        let hosts: FxHashSet<FuncId> = graph
            .live
            .iter()
            .filter_map(|&func| Some(self.host(func)?.0))
            .collect();
        for &host in graph.live.iter().filter(|host| hosts.contains(host)) {
            let reads_funcs = |&stage: &StageId| funcs_among(graph.sources(stage)).next().is_some();
            let stages: Vec<StageId> = self.pipeline.stages(host).filter(reads_funcs).collect();
            if stages.len() > 1 {
                self.spread(&stages);
            }
            if self.funcs.len() > limit {
                return refuse(TooManyCopies {
                    func: self.name(host),
                    limit: MOST_COPIES,
                    at: self.pipeline[host].name.span,
                });
            }
        }
        Ok(())
    }

    /// The func and the loop at which `func` is computed.
    fn host(&self, func: FuncId) -> Option<(FuncId, &str)> {
        match &self.state(func).compute.as_ref()?.site {
            Site::Loop {
                func,
                stage: None,
                name,
            } => Some((*func, &name.text)),
            _ => None,
        }
    }

    fn spread(&mut self, stages: &[StageId]) {
        let nested: Vec<Vec<FuncId>> = stages.iter().map(|&stage| self.nested_in(stage)).collect();
        let lacks_loop = |stage: StageId, func| {
            self.host(func).is_some_and(|(host, name)| {
                host == stage.func
                    && self
                        .stage(stage)
                        .variants()
                        .iter()
                        .any(|variant| variant.position(name).is_none())
            })
        };
        // The check of levels then finds the use that the loop leaves out.
        if stages
            .iter()
            .zip(&nested)
            .any(|(&stage, funcs)| funcs.iter().any(|&func| lacks_loop(stage, func)))
        {
            return;
        }
        let mut claimed = FxHashSet::default();
        for (&stage, funcs) in stages.iter().zip(nested) {
            let shared: Vec<FuncId> = funcs
                .iter()
                .copied()
                .filter(|&func| !claimed.insert(func))
                .collect();
            let copies: Copies = shared
                .into_iter()
                .map(|func| (func, self.add_scheduled_copy(func)))
                .collect();
            let replacement = |source| match source {
                Source::Func(func) => copies.get(&func).copied(),
                Source::Input(_) => None,
            };
            self.pipeline.redirect(stage, replacement);
            for func in funcs.iter().map(|func| *copies.get(func).unwrap_or(func)) {
                self.pipeline
                    .stages(func)
                    .for_each(|stage| self.pipeline.redirect(stage, replacement));
                refer_to_copies(self.state_mut(func), &copies);
            }
        }
    }

    fn add_scheduled_copy(&mut self, func: FuncId) -> FuncId {
        let copy = self.add_copy(func, self.pipeline[func].name.clone());
        *self.state_mut(copy) = self.state(func).clone();
        copy
    }

    /// The funcs computed within `stage`, and the inlined ones through which it reads them.
    fn nested_in(&self, stage: StageId) -> Vec<FuncId> {
        let reads = |stage| funcs_among(&self.pipeline.sources(stage)).collect::<Vec<_>>();
        let mut inside = FxHashSet::default();
        let mut producers = FxHashMap::default();
        let visited = dependency_order(&reads(stage), |func| {
            let is_inside = match self.state(func).compute {
                Some(Placement {
                    site:
                        Site::Loop {
                            func: host,
                            stage: pinned,
                            ..
                        },
                    ..
                }) => inside.contains(&host) || (host == stage.func && pinned.is_none()),
                _ => false,
            };
            inside.extend(is_inside.then_some(func));
            if !is_inside && !self.is_inline(func) {
                return Vec::new();
            }
            producers
                .entry(func)
                .or_insert(
                    self.pipeline
                        .stages(func)
                        .flat_map(reads)
                        .collect::<Vec<_>>(),
                )
                .clone()
        });
        let mut nested = visited.unwrap_or_default();
        nested.retain(|func| {
            let leads_inside = producers.get(func).is_some_and(|producers| {
                producers.iter().any(|producer| inside.contains(producer))
            });
            inside.extend(leads_inside.then_some(*func));
            inside.contains(func)
        });
        nested
    }
}

fn refer_to_copies(state: &mut FuncState, copies: &Copies) {
    let replace = |func: &mut FuncId| *func = *copies.get(func).unwrap_or(func);
    for placement in [&mut state.compute, &mut state.store, &mut state.hoist]
        .into_iter()
        .flatten()
    {
        if let Site::Loop { func, .. } = &mut placement.site {
            replace(func);
        }
    }
    for sharing in state
        .stages
        .iter_mut()
        .filter_map(|stage| stage.sharing.as_mut())
    {
        replace(&mut sharing.leader.func);
    }
}
