//! Explains an access that has no limits.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;

use super::Regions;
use crate::lower::context::Context;
use crate::lower::errors;
use crate::lower::inline::Access;
use crate::pipeline::{ExprId, ExprKind, Pipeline, Source};

impl<'a> Regions<'a> {
    pub(super) fn report_unbounded(
        &mut self,
        cx: &mut Context,
        access: &Access,
        dimension: usize,
        has_first: bool,
        has_last: bool,
    ) {
        let written = access.written[dimension];
        let side = match (has_first, has_last) {
            (true, _) => "no upper limit",
            (_, true) => "no lower limit",
            _ => "no limits",
        };
        let at = cx.pipeline[written].span;
        let cause = cx.pipeline[first_read(cx.pipeline, written)].span;
        // Of reads that are coordinates of each other, one is enough.
        let is_nested = |&other: &Span| [at, other].contains(&at.join(other));
        if self.unbounded.iter().any(is_nested) {
            return;
        }
        self.unbounded.push(at);
        let name = match access.source {
            Source::Input(buffer) => cx.pipeline[buffer].name.text.clone(),
            Source::Func(func) => cx.pipeline[func].name.text.clone(),
        };
        match access.source {
            Source::Func(func) if cx.pipeline[func].outputs.is_empty() => {
                let variable = cx.pipeline[func].variables[dimension].text.clone();
                let stored = cx
                    .func_plan(func)
                    .compute_span
                    .unwrap_or(cx.pipeline[func].name.span);
                cx.report(errors::FuncUnbounded {
                    func: name,
                    variable,
                    side,
                    at,
                    cause,
                    stored,
                });
            }
            _ => cx.report(errors::BufferUnbounded {
                buffer: name,
                dimension,
                side,
                at,
                cause,
            }),
        }
    }
}

/// The read inside `expr` that most likely loses the bound: the one of the widest type.
fn first_read(pipeline: &Pipeline, expr: ExprId) -> ExprId {
    let mut pending = vec![expr];
    let mut seen = FxHashSet::default();
    let mut reads = Vec::new();
    while let Some(next) = pending.pop() {
        match &pipeline[next].kind {
            _ if !seen.insert(next) => {}
            ExprKind::Read { .. } | ExprKind::ExternCall(..) | ExprKind::Reduce { .. } => {
                reads.push(next)
            }
            kind => pending.extend(kind.operands()),
        }
    }
    reads
        .into_iter()
        .max_by_key(|&read| pipeline[read].ty.bits())
        .unwrap_or(expr)
}
