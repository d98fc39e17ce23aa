//! Builds and rewrites expressions. An operation on constants becomes a constant.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::{
    BinaryOp, Body, Expr, ExprId, ExprKind, ExternArgument, FuncId, Pipeline, Scalar, ScalarType,
    Source, StageId,
};

impl Pipeline {
    /// Adds exactly one expression, folded if it can be.
    pub(crate) fn add_expr(&mut self, kind: ExprKind, ty: ScalarType, span: Span) -> ExprId {
        let folded = kind.fold(ty, |operand| self.constant(operand));
        let kind = folded.map_or(kind, ExprKind::Constant);
        self.push_expr(Expr { kind, ty, span })
    }

    /// Adds an expression as it is.
    pub(crate) fn push_expr(&mut self, expr: Expr) -> ExprId {
        self.exprs.push(expr);
        ExprId(self.exprs.len() as u32 - 1)
    }

    /// Rebuilds `roots` from their leaves up. `replace` sees each node with its new operands.
    /// Gives the original of each expression that this adds, in order.
    pub(crate) fn rewrite<'r>(
        &mut self,
        roots: impl IntoIterator<Item = &'r mut ExprId>,
        mut replace: impl FnMut(&ExprKind) -> Option<ExprKind>,
    ) -> Vec<ExprId> {
        self.rewrite_each(roots, |_, kind| replace(kind))
    }

    /// The same, where `replace` also sees which expression the node was.
    fn rewrite_each<'r>(
        &mut self,
        roots: impl IntoIterator<Item = &'r mut ExprId>,
        mut replace: impl FnMut(ExprId, &ExprKind) -> Option<ExprKind>,
    ) -> Vec<ExprId> {
        let roots: Vec<&mut ExprId> = roots.into_iter().collect();
        let mut originals = self.reachable(roots.iter().map(|root| **root));
        let mut copies = FxHashMap::default();
        originals.retain(|&expr| {
            let Expr { mut kind, ty, span } = self[expr].clone();
            kind.for_each_operand_mut(|operand| *operand = *copies.get(operand).unwrap_or(operand));
            let kind = replace(expr, &kind).unwrap_or(kind);
            let is_changed = kind != self[expr].kind;
            if is_changed {
                copies.insert(expr, self.add_expr(kind, ty, span));
            }
            is_changed
        });
        for root in roots {
            *root = *copies.get(root).unwrap_or(root);
        }
        originals
    }

    /// Replaces expressions in a definition with others of their types.
    pub(crate) fn replace(&mut self, stage: StageId, replacements: &FxHashMap<ExprId, ExprId>) {
        let Some(mut definition) = self.definition(stage).cloned() else {
            return;
        };
        let kinds: FxHashMap<ExprId, ExprKind> = (replacements.iter())
            .map(|(&old, &new)| (old, self[new].kind.clone()))
            .collect();
        self.rewrite_each(definition.parts_mut(), |expr, _| kinds.get(&expr).cloned());
        if let Body::Definitions(definitions) = &mut self.funcs[stage.func.index()].body {
            definitions[stage.index] = definition;
        }
    }

    /// Makes a stage read `replacement(source)` wherever that is something.
    pub(crate) fn redirect(
        &mut self,
        stage: StageId,
        replacement: impl Fn(Source) -> Option<FuncId>,
    ) {
        let empty = Body::Definitions(Vec::new());
        let mut body = std::mem::replace(&mut self.funcs[stage.func.index()].body, empty);
        match &mut body {
            Body::Definitions(definitions) => {
                self.rewrite(definitions[stage.index].parts_mut(), |kind| match kind {
                    ExprKind::Read {
                        source,
                        element,
                        coordinates,
                    } => Some(ExprKind::Read {
                        source: Source::Func(replacement(*source)?),
                        element: *element,
                        coordinates: coordinates.clone(),
                    }),
                    _ => None,
                });
            }
            Body::Extern(call) => {
                for argument in &mut call.arguments {
                    if let ExternArgument::Array { source, .. } = argument {
                        *source = replacement(*source).map_or(*source, Source::Func);
                    }
                }
            }
        }
        self.funcs[stage.func.index()].body = body;
    }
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
            let coordinates = coordinates.to_vec();
            self.add(
                ExprKind::Read {
                    source,
                    element,
                    coordinates,
                },
                ty,
            )
        };
        types.iter().enumerate().map(read).collect()
    }
}
