//! The vectors that are taken apart. A definition is emitted many times, and its edges may well be
//! slow, so only what all its vectorized versions have in common is reported.

use std::collections::BTreeMap;

use sylvite_verifier::diag::Span;

use super::diagnostics::{Gathered, Scalarized, Scattered};
use crate::lower::algebra::{Algebra, Expr, MemoryId, Op, Var};
use crate::lower::bounds::descendants;
use crate::lower::buffers::{buffer_of, memory_of};
use crate::lower::context::Context;
use crate::lower::inline::{Access, Stage, Stages};
use crate::lower::stmt::Memory;
use crate::pipeline::{BinaryOp, ExprKind, ExternId, FuncId, Source};
use crate::schedule::{LoopKind, Origin, StageId, StagePlan};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::lower) enum Slow {
    Gather(Irregular),
    Scatter(Irregular),
    Call(ExternId),
    Division,
    LanesMeet,
}

/// An access whose lanes are not neighbours.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::lower) struct Irregular {
    /// A stored func, which has other memories in other versions, or else the caller's buffer.
    array: Result<FuncId, MemoryId>,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::lower) enum Cause {
    Data,
    Arithmetic,
    Stride,
}

impl Irregular {
    pub(in crate::lower) fn new(memories: &[Memory], memory: MemoryId, cause: Cause) -> Self {
        Self {
            array: memories[memory.0 as usize].func.ok_or(memory),
            cause,
        }
    }
}

impl Cause {
    /// Of an index, given those of its parts that vary.
    pub(in crate::lower) fn among(algebra: &Algebra, parts: &[Expr]) -> Self {
        let is_linear = |&part: &Expr| {
            matches!(
                algebra[part].op,
                Op::Sum { .. } | Op::Variable(_) | Op::Binary(BinaryOp::Multiply)
            )
        };
        if parts.iter().any(|&part| algebra.is_pinned(part)) {
            Self::Data
        } else if parts.iter().all(is_linear) {
            Self::Stride
        } else {
            Self::Arithmetic
        }
    }

    /// What it is, and what would avoid it.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Data => [
                "its coordinates come from memory",
                "a table costs about a load for each lane; a short formula, or `mux` over a few values, may be quicker",
            ],
            Self::Arithmetic => [
                "its coordinates do not move evenly with the lanes",
                "vectorize along a variable that is only added to, or store the clamped or resampled func in a stage of its own",
            ],
            Self::Stride => [
                "its lanes are far apart in memory, or apart by an unknown stride",
                "vectorize along the innermost dimension, change that with `reorder_storage` or a copy made by `in`, or declare the stride",
            ],
        }
    }
}

#[derive(Default)]
pub(in crate::lower) struct SlowVectors {
    /// In the store that is being emitted.
    current: Vec<Slow>,
    /// By definition, what every vectorized version has had.
    common: BTreeMap<Span, Vec<Slow>>,
}

impl SlowVectors {
    pub(in crate::lower) fn note(&mut self, slow: Slow) {
        if !self.current.contains(&slow) {
            self.current.push(slow);
        }
    }

    pub(in crate::lower) fn end_store(&mut self, definition: Span, is_vector: bool) {
        let found = std::mem::take(&mut self.current);
        if is_vector {
            let common = self.common.entry(definition);
            common
                .and_modify(|common| common.retain(|slow| found.contains(slow)))
                .or_insert(found);
        }
    }

    pub(in crate::lower) fn report(&self, cx: &mut Context, stages: &Stages, memories: &[Memory]) {
        for &id in &cx.plan.order {
            for &slow in self.common.get(&stages.get(id).span).into_iter().flatten() {
                report(cx, stages, memories, id, slow);
            }
        }
    }
}

fn report(cx: &mut Context, stages: &Stages, memories: &[Memory], id: StageId, slow: Slow) {
    let pipeline = cx.pipeline;
    let stage = stages.get(id);
    let plans = cx.func_plan(id.func).stages[id.index].variants();
    let mut loops = plans.iter().flat_map(|plan| &plan.loops);
    let vectorized = loops
        .rfind(|each| each.kind == LoopKind::Vectorized)
        .and_then(|each| each.span);
    let name = |irregular: Irregular| match irregular.array {
        Ok(func) => pipeline[func].name.text.clone(),
        Err(memory) => memories[memory.0 as usize].name.clone(),
    };
    let scalarized = |what: &str, advice, at: Option<Span>| Scalarized {
        what: what.to_owned(),
        advice,
        at: at.unwrap_or(stage.span),
        vectorized,
    };
    match slow {
        Slow::Gather(irregular) => {
            let [cause, advice] = irregular.cause.words();
            let at =
                culprit(cx, stage, &lane_variables(&plans, stage), irregular).unwrap_or(stage.span);
            cx.report(Gathered {
                array: name(irregular),
                cause,
                advice,
                at,
                vectorized,
            });
        }
        Slow::Scatter(irregular) => {
            let [cause, advice] = irregular.cause.words();
            cx.report(Scattered {
                array: name(irregular),
                cause,
                advice,
                at: stage.span,
                vectorized,
            });
        }
        Slow::Call(function) => {
            let at = find(
                cx,
                id,
                |kind| matches!(kind, ExprKind::ExternCall(called, _) if *called == function),
            );
            let what = format!("the call of `{}`", pipeline[function].name.text);
            cx.report(scalarized(
                &what,
                "write it with built-ins, or look its values up in a table",
                at,
            ));
        }
        Slow::Division => {
            let at = find(cx, id, |kind| {
                matches!(*kind, ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor)
                    if pipeline[divisor].ty.is_integer() && pipeline.constant(divisor).is_none())
            });
            let advice =
                "divide narrower integers or floats, or multiply by a reciprocal from a table";
            cx.report(scalarized(
                "integer division by a value that varies",
                advice,
                at,
            ));
        }
        Slow::LanesMeet => {
            let advice = "its lanes may update one point; give each a partial result with `rfactor`, or leave the loop serial";
            cx.report(scalarized("this update", advice, None));
        }
    }
}

/// The variables and axes of a stage that a vectorized loop moves.
fn lane_variables(plans: &[&StagePlan], stage: &Stage) -> Vec<Var> {
    let mut found = Vec::new();
    for plan in plans {
        for (at, variable) in plan.variables.iter().enumerate() {
            let parts = descendants(plan, at);
            let mut loops = plan.loops.iter();
            let is_moved = loops
                .any(|each| each.kind == LoopKind::Vectorized && parts.contains(&each.variable.0));
            match variable.origin {
                Origin::Pure(dimension) if is_moved => found.push(stage.variables[dimension]),
                Origin::Axis(axis) if is_moved => found.push(stage.axes[axis].0),
                _ => {}
            }
        }
    }
    found
}

/// The read of the array that best fits the cause.
fn culprit(cx: &Context, stage: &Stage, lanes: &[Var], irregular: Irregular) -> Option<Span> {
    let varies = |&part: &Expr| lanes.iter().any(|&lane| cx.algebra.depends_on(part, lane));
    let is_of_array = |read: &&Access| match buffer_of(cx, read.source) {
        Some(buffer) => irregular.array == Err(memory_of(buffer)),
        None => irregular.array.map(Source::Func) == Ok(read.source),
    };
    let misfit = |read: &&Access| {
        let mut parts = cx.algebra.nodes_of(&read.coordinates);
        parts.retain(varies);
        let has_other_cause = Cause::among(&cx.algebra, &parts) != irregular.cause;
        (
            parts.is_empty(),
            has_other_cause,
            !read.coordinates.iter().skip(1).any(varies),
        )
    };
    Some(
        stage
            .reads
            .iter()
            .filter(is_of_array)
            .min_by_key(misfit)?
            .span,
    )
}

/// The first such expression in a stage, or else in the funcs that are inlined into it.
fn find(cx: &Context, id: StageId, is_wanted: impl Fn(&ExprKind) -> bool) -> Option<Span> {
    let mut stages = vec![id];
    let mut next = 0;
    while let Some(&stage) = stages.get(next) {
        next += 1;
        for expr in cx.pipeline.stage_exprs(stage) {
            match cx.pipeline[expr].kind {
                ref kind if is_wanted(kind) => return Some(cx.pipeline[expr].span),
                ExprKind::Read {
                    source: Source::Func(func),
                    ..
                } if cx.plan.funcs[func.index()].is_none()
                    && !stages.contains(&StageId::first(func)) =>
                {
                    stages.push(StageId::first(func));
                }
                _ => {}
            }
        }
    }
    None
}
