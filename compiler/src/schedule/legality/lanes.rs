//! Vectorizes the funcs that are computed for each lane of a consumer's vector, as Halide does.
//!
//! Their level moves out of the vectorized loop, where their own loops would otherwise be scalar.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use super::graph::Graph;
use super::levels::Levels;
use super::sharing::Shared;
use crate::pipeline::{ExprKind, FuncId, Source};
use crate::schedule::stage::Stage;
use crate::schedule::state::Scheduler;
use crate::schedule::{Level, Loop, LoopId, LoopKind, Origin, StageId, Transform};

/// More would only take longer to compile.
const MOST_LANES: i128 = 64;

/// The dimension of a func that differs between the lanes of a vector.
#[derive(Clone, Copy)]
struct Lanes {
    origin: Origin,
    count: i128,
    /// The `vectorize` that they come from.
    span: Span,
}

impl Scheduler<'_> {
    /// Does so for those `in_vectors` that are free to change. No level is in their loops, so none moves.
    pub(super) fn inherit_lanes(
        &mut self,
        graph: &Graph,
        in_vectors: &FxHashSet<FuncId>,
        levels: &[Option<Levels>],
        shared: &Shared,
    ) {
        let mut heirs = in_vectors.clone();
        heirs.retain(|&func| self.has_default_loops(func));
        // What runs in a func's loops would have to cover all the lanes, and any gaps between them.
        for level in levels
            .iter()
            .flatten()
            .flat_map(|each| [&each.compute, &each.store])
        {
            if let Level::Loop(stage, _) = level {
                heirs.remove(&stage.func);
            }
        }
        for with in shared.values() {
            heirs.remove(&with.leader.func);
        }
        if heirs.is_empty() {
            return;
        }
        let mut of_func = FxHashMap::<FuncId, Lanes>::default();
        for &func in graph.live.iter().rev() {
            let inherited = of_func.get(&func).copied();
            let of_callers = inherited.filter(|_| self.is_substituted(func));
            for stage in self.pipeline.stages(func) {
                if let Some(Lanes {
                    origin,
                    count,
                    span,
                }) = inherited.filter(|_| heirs.contains(&func))
                {
                    self.vectorize_innermost(stage, origin, count, span);
                }
                if let Some(lanes) = own_lanes(self.stage(stage)).or(of_callers) {
                    self.pass_lanes_on(stage, lanes, &mut of_func);
                }
            }
        }
    }

    fn has_default_loops(&self, func: FuncId) -> bool {
        let state = self.state(func);
        let is_scheduled =
            state.store.is_some() || state.stages.iter().any(|stage| stage.touched.is_some());
        !(is_scheduled || self.is_substituted(func) || self.is_extern(func))
    }

    /// Notes, for each func that `reader` reads, the first dimension that depends on the lane.
    fn pass_lanes_on(&self, reader: StageId, lanes: Lanes, of_func: &mut FxHashMap<FuncId, Lanes>) {
        let domain = self
            .pipeline
            .definition(reader)
            .and_then(|each| each.domain);
        let lane = match (lanes.origin, domain) {
            (Origin::Pure(position), _) => ExprKind::Variable(position),
            (Origin::Axis(axis), Some(domain)) => ExprKind::Axis(domain, axis),
            _ => return,
        };
        let mut varying = FxHashSet::default();
        for expr in self.pipeline.stage_exprs(reader) {
            let kind = &self.pipeline[expr].kind;
            let position = kind
                .operands()
                .iter()
                .position(|each| varying.contains(each));
            match (kind, position) {
                (
                    &ExprKind::Read {
                        source: Source::Func(func),
                        ..
                    },
                    Some(position),
                ) => {
                    let origin = Origin::Pure(position);
                    of_func.entry(func).or_insert(Lanes { origin, ..lanes });
                }
                // As a coordinate, what is read may be anywhere, so no one vector covers it.
                (ExprKind::Read { .. }, _) => {}
                _ if *kind == lane || position.is_some() => drop(varying.insert(expr)),
                _ => {}
            }
        }
    }
}

/// The innermost vectorized loop of a stage, or of one of its specializations.
fn own_lanes(stage: &Stage) -> Option<Lanes> {
    stage.variants().into_iter().find_map(|variant| {
        let is_vector = |each: &&Loop| each.kind == LoopKind::Vectorized;
        let vector = variant.loops.iter().rfind(is_vector)?;
        Some(Lanes {
            origin: fastest_origin(variant, vector.variable),
            count: variant.variables[vector.variable.0]
                .extent
                .filter(|&extent| extent > 1)?
                .min(MOST_LANES),
            span: vector.span?,
        })
    })
}

/// The variable or axis that one step of a loop moves.
fn fastest_origin(stage: &Stage, mut variable: LoopId) -> Origin {
    for transform in stage.transforms.iter().rev() {
        variable = match *transform {
            Transform::Split {
                old, outer, inner, ..
            } if [outer, inner].contains(&variable) => old,
            Transform::Fuse { inner, fused, .. } if fused == variable => inner,
            _ => variable,
        };
    }
    stage.variables[variable.0].origin
}
