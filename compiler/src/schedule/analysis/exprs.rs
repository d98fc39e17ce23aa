//! Walks, compares, builds and rewrites expressions. Nothing here recurses, as they can be deep.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use crate::pipeline::{
    BinaryOp, Body, Definition, ExprId, ExprKind, ExternArgument, FuncId, Pipeline, Scalar,
    ScalarType, Source,
};
use crate::schedule::StageId;

/// Everything that `roots` are made of, operands first.
pub(crate) fn reachable(
    pipeline: &Pipeline,
    roots: impl IntoIterator<Item = ExprId>,
) -> Vec<ExprId> {
    let mut pending: Vec<ExprId> = roots.into_iter().collect();
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(expr) = pending.pop() {
        if seen.insert(expr) {
            found.push(expr);
            pending.extend(pipeline[expr].kind.operands());
        }
    }
    found.sort_unstable();
    found
}

/// The coordinates, values and predicate of a definition.
pub(crate) fn parts(definition: &Definition) -> impl Iterator<Item = ExprId> + '_ {
    definition
        .coordinates
        .iter()
        .chain(&definition.values)
        .chain(&definition.predicate)
        .copied()
}

pub(crate) fn parts_mut(definition: &mut Definition) -> impl Iterator<Item = &mut ExprId> {
    definition
        .coordinates
        .iter_mut()
        .chain(&mut definition.values)
        .chain(&mut definition.predicate)
}

/// The definition behind a stage, unless it is extern.
pub(crate) fn definition(pipeline: &Pipeline, stage: StageId) -> Option<&Definition> {
    match &pipeline[stage.func].body {
        Body::Definitions(definitions) => definitions.get(stage.index),
        Body::Extern(_) => None,
    }
}

/// Where a stage is defined.
pub(crate) fn stage_span(pipeline: &Pipeline, stage: StageId) -> Span {
    match &pipeline[stage.func].body {
        Body::Definitions(definitions) => definitions[stage.index].span,
        Body::Extern(call) => call.span,
    }
}

pub(crate) fn stages(pipeline: &Pipeline, func: FuncId) -> impl Iterator<Item = StageId> + use<> {
    let count = match &pipeline[func].body {
        Body::Definitions(definitions) => definitions.len(),
        Body::Extern(_) => 1,
    };
    (0..count).map(move |index| StageId { func, index })
}

/// Every expression in a stage, operands first.
pub(crate) fn stage_exprs(pipeline: &Pipeline, stage: StageId) -> Vec<ExprId> {
    match &pipeline[stage.func].body {
        Body::Definitions(definitions) => reachable(pipeline, parts(&definitions[stage.index])),
        Body::Extern(call) => {
            let roots = call.arguments.iter().flat_map(|argument| match argument {
                ExternArgument::Scalar(value) => vec![*value],
                ExternArgument::Array { window, .. } => {
                    window.iter().flat_map(|&(low, high)| [low, high]).collect()
                }
            });
            reachable(pipeline, roots)
        }
    }
}

/// The arrays that an extern stage is handed.
pub(crate) fn extern_arrays(pipeline: &Pipeline, func: FuncId) -> Vec<(Source, Span)> {
    let Body::Extern(call) = &pipeline[func].body else {
        return Vec::new();
    };
    let array = |argument: &ExternArgument| match argument {
        ExternArgument::Array { source, span, .. } => Some((*source, *span)),
        ExternArgument::Scalar(_) => None,
    };
    call.arguments.iter().filter_map(array).collect()
}

/// What a stage reads besides its own func, each with its first read.
pub(crate) fn sources(pipeline: &Pipeline, stage: StageId) -> Vec<(Source, Span)> {
    let mut found = extern_arrays(pipeline, stage.func);
    for expr in stage_exprs(pipeline, stage) {
        if let ExprKind::Read { source, .. } = pipeline[expr].kind {
            found.push((source, pipeline[expr].span));
        }
    }
    let mut seen = FxHashSet::from_iter([Source::Func(stage.func)]);
    found.retain(|(source, _)| seen.insert(*source));
    found
}

/// The reads of `func` within `roots`.
pub(crate) fn reads_of(
    pipeline: &Pipeline,
    func: FuncId,
    roots: impl IntoIterator<Item = ExprId>,
) -> Vec<ExprId> {
    let mut reads = reachable(pipeline, roots);
    reads.retain(|&expr| matches!(pipeline[expr].kind, ExprKind::Read { source, .. } if source == Source::Func(func)));
    reads
}

pub(crate) fn constant(pipeline: &Pipeline, expr: ExprId) -> Option<i128> {
    match pipeline[expr].kind {
        ExprKind::Constant(value) if !value.ty().is_float() => Some(value.as_integer()),
        _ => None,
    }
}

/// Maps each of `exprs`, which lists operands first, to the first one that is built the same way.
pub(crate) fn representatives(pipeline: &Pipeline, exprs: &[ExprId]) -> FxHashMap<ExprId, ExprId> {
    let mut first = FxHashMap::default();
    let mut representatives = FxHashMap::<ExprId, ExprId>::default();
    for &expr in exprs {
        let mut kind = pipeline[expr].kind.clone();
        kind.for_each_operand_mut(|operand| *operand = representatives[operand]);
        representatives.insert(
            expr,
            *first.entry((kind, pipeline[expr].ty)).or_insert(expr),
        );
    }
    representatives
}

pub(crate) fn same(pipeline: &Pipeline, a: ExprId, b: ExprId) -> bool {
    let representatives = representatives(pipeline, &reachable(pipeline, [a, b]));
    representatives[&a] == representatives[&b]
}

/// Rebuilds a definition from its leaves up. `replace` sees each node with its new operands.
pub(crate) fn rewrite(
    pipeline: &mut Pipeline,
    definition: &mut Definition,
    mut replace: impl FnMut(&ExprKind) -> Option<ExprKind>,
) {
    let mut changed = FxHashMap::default();
    for expr in reachable(pipeline, parts(definition)) {
        let mut kind = pipeline[expr].kind.clone();
        kind.for_each_operand_mut(|operand| *operand = *changed.get(operand).unwrap_or(operand));
        let kind = replace(&kind).unwrap_or(kind);
        if kind != pipeline[expr].kind {
            changed.insert(
                expr,
                pipeline.add_expr(kind, pipeline[expr].ty, pipeline[expr].span),
            );
        }
    }
    for part in parts_mut(definition) {
        *part = *changed.get(part).unwrap_or(part);
    }
}

/// Makes a stage read `replacement(source)` wherever that is something.
pub(crate) fn redirect(
    pipeline: &mut Pipeline,
    stage: StageId,
    replacement: impl Fn(Source) -> Option<FuncId>,
) {
    let mut body = std::mem::replace(
        &mut pipeline.funcs[stage.func.index()].body,
        Body::Definitions(Vec::new()),
    );
    match &mut body {
        Body::Definitions(definitions) => {
            rewrite(pipeline, &mut definitions[stage.index], |kind| {
                let ExprKind::Read {
                    source,
                    element,
                    coordinates,
                } = kind
                else {
                    return None;
                };
                let source = Source::Func(replacement(*source)?);
                Some(ExprKind::Read {
                    source,
                    element: *element,
                    coordinates: coordinates.clone(),
                })
            })
        }
        Body::Extern(call) => {
            for argument in &mut call.arguments {
                if let ExternArgument::Array { source, .. } = argument {
                    *source = replacement(*source).map_or(*source, Source::Func);
                }
            }
        }
    }
    pipeline.funcs[stage.func.index()].body = body;
}

/// Adds expressions that all stem from one place in the source.
pub(crate) struct Builder<'a> {
    pub pipeline: &'a mut Pipeline,
    pub span: Span,
}

impl Builder<'_> {
    pub(crate) fn add(&mut self, kind: ExprKind, ty: ScalarType) -> ExprId {
        self.pipeline.add_expr(kind, ty, self.span)
    }

    pub(crate) fn scalar(&mut self, value: Scalar) -> ExprId {
        self.add(ExprKind::Constant(value), value.ty())
    }

    pub(crate) fn index(&mut self, value: i32) -> ExprId {
        self.scalar(Scalar::integer(ScalarType::I32, value.into()))
    }

    pub(crate) fn variables(&mut self, count: usize) -> Vec<ExprId> {
        (0..count)
            .map(|position| self.add(ExprKind::Variable(position), ScalarType::I32))
            .collect()
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, a: ExprId, b: ExprId) -> ExprId {
        let ty = if op.is_comparison() {
            ScalarType::Bool
        } else {
            self.pipeline[a].ty
        };
        self.add(ExprKind::Binary(op, a, b), ty)
    }

    pub(crate) fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        self.add(
            ExprKind::Select {
                condition,
                then,
                otherwise,
            },
            self.pipeline[then].ty,
        )
    }

    /// Every element of `source` at one point.
    pub(crate) fn read(
        &mut self,
        source: Source,
        types: &[ScalarType],
        coordinates: &[ExprId],
    ) -> Vec<ExprId> {
        let read = |(element, &ty)| {
            self.add(
                ExprKind::Read {
                    source,
                    element,
                    coordinates: coordinates.to_vec(),
                },
                ty,
            )
        };
        types.iter().enumerate().map(read).collect()
    }
}
