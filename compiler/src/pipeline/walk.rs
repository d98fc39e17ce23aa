//! Walks and compares expressions. Nothing here recurses, as they can be deep.

use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use super::{
    Body, Definition, ExprId, ExprKind, ExternArgument, FuncId, Pipeline, Scalar, Source, StageId,
};

impl Definition {
    /// The coordinates, values and predicate.
    pub(crate) fn parts(&self) -> impl Iterator<Item = ExprId> + '_ {
        self.coordinates
            .iter()
            .chain(&self.values)
            .chain(self.scattered.iter().flatten().flatten())
            .chain(&self.predicate)
            .copied()
    }

    /// The coordinates and the values of each point that one step writes, in order.
    pub(crate) fn points(&self) -> impl Iterator<Item = (&[ExprId], &[ExprId])> {
        let others = self
            .scattered
            .iter()
            .map(|[at, values]| (&at[..], &values[..]));
        [(&self.coordinates[..], &self.values[..])]
            .into_iter()
            .chain(others)
    }

    pub(crate) fn parts_mut(&mut self) -> impl Iterator<Item = &mut ExprId> {
        self.coordinates
            .iter_mut()
            .chain(&mut self.values)
            .chain(self.scattered.iter_mut().flatten().flatten())
            .chain(&mut self.predicate)
    }
}

impl Pipeline {
    pub(crate) fn constant(&self, expr: ExprId) -> Option<Scalar> {
        match self[expr].kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a constant that is not a float.
    pub(crate) fn integer(&self, expr: ExprId) -> Option<i128> {
        let value = self.constant(expr)?;
        (!value.ty().is_float()).then(|| value.as_integer())
    }

    /// Everything that `roots` are made of, operands first.
    pub(crate) fn reachable(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<ExprId> {
        // Users come after their operands, so every mention of an expression is queued before its turn.
        let mut pending: BinaryHeap<ExprId> = roots.into_iter().collect();
        let mut found = Vec::new();
        while let Some(expr) = pending.pop() {
            if found.last() != Some(&expr) {
                found.push(expr);
                self[expr]
                    .kind
                    .for_each_operand(|operand| pending.push(operand));
            }
        }
        found.reverse();
        found
    }

    /// The conditions that `&&` joins, left to right.
    pub(crate) fn conjuncts(&self, condition: ExprId) -> Vec<ExprId> {
        let mut pending = vec![condition];
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(expr) = pending.pop() {
            match self[expr].kind {
                _ if !seen.insert(expr) => {}
                ExprKind::Binary(super::BinaryOp::And, first, second) => {
                    pending.extend([second, first])
                }
                _ => found.push(expr),
            }
        }
        found
    }

    /// Maps each of `exprs`, which lists operands first, to the first one that is built the same way.
    pub(crate) fn representatives(&self, exprs: &[ExprId]) -> FxHashMap<ExprId, ExprId> {
        let mut first = FxHashMap::with_capacity_and_hasher(exprs.len(), Default::default());
        let mut representatives: FxHashMap<ExprId, ExprId> =
            FxHashMap::with_capacity_and_hasher(exprs.len(), Default::default());
        for &expr in exprs {
            let mut kind = self[expr].kind.clone();
            kind.for_each_operand_mut(|operand| *operand = representatives[operand]);
            representatives.insert(expr, *first.entry((kind, self[expr].ty)).or_insert(expr));
        }
        representatives
    }

    /// Whether two expressions are built the same way.
    pub(crate) fn same(&self, a: ExprId, b: ExprId) -> bool {
        let representatives = self.representatives(&self.reachable([a, b]));
        representatives[&a] == representatives[&b]
    }

    /// The reads of `func` within `roots`.
    pub(crate) fn reads_of(
        &self,
        func: FuncId,
        roots: impl IntoIterator<Item = ExprId>,
    ) -> Vec<ExprId> {
        let mut reads = self.reachable(roots);
        reads.retain(|&expr| self[expr].kind.reads(func));
        reads
    }

    pub(crate) fn stages(&self, func: FuncId) -> impl Iterator<Item = StageId> + use<> {
        let count = match &self[func].body {
            Body::Definitions(definitions) => definitions.len(),
            Body::Extern(_) => 1,
        };
        (0..count).map(move |index| StageId { func, index })
    }

    /// The definition behind a stage, unless it is extern.
    pub(crate) fn definition(&self, stage: StageId) -> Option<&Definition> {
        match &self[stage.func].body {
            Body::Definitions(definitions) => definitions.get(stage.index),
            Body::Extern(_) => None,
        }
    }

    /// Where a stage is defined.
    pub(crate) fn stage_span(&self, stage: StageId) -> Span {
        match &self[stage.func].body {
            Body::Definitions(definitions) => definitions[stage.index].span,
            Body::Extern(call) => call.span,
        }
    }

    /// Every expression in a stage, operands first.
    pub(crate) fn stage_exprs(&self, stage: StageId) -> Vec<ExprId> {
        match &self[stage.func].body {
            Body::Definitions(definitions) => self.reachable(definitions[stage.index].parts()),
            Body::Extern(call) => {
                self.reachable(call.arguments.iter().flat_map(|argument| match argument {
                    ExternArgument::Scalar(value) => vec![*value],
                    ExternArgument::Array { window, .. } => {
                        window.iter().flat_map(|&(low, high)| [low, high]).collect()
                    }
                }))
            }
        }
    }

    /// The arrays that an extern stage is handed.
    pub(crate) fn extern_arrays(&self, func: FuncId) -> Vec<(Source, Span)> {
        let Body::Extern(call) = &self[func].body else {
            return Vec::new();
        };
        let array = |argument: &ExternArgument| match argument {
            ExternArgument::Array { source, span, .. } => Some((*source, *span)),
            ExternArgument::Scalar(_) => None,
        };
        call.arguments.iter().filter_map(array).collect()
    }

    /// What a stage reads besides its own func, each with its first read.
    pub(crate) fn sources(&self, stage: StageId) -> Vec<(Source, Span)> {
        let mut found = self.extern_arrays(stage.func);
        for expr in self.stage_exprs(stage) {
            if let ExprKind::Read { source, .. } = self[expr].kind {
                found.push((source, self[expr].span));
            }
        }
        let mut seen = FxHashSet::from_iter([Source::Func(stage.func)]);
        found.retain(|(source, _)| seen.insert(*source));
        found
    }
}
