//! Recognises the updates that are associative, and so can be regrouped.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use crate::pipeline::Builder;
use crate::pipeline::{
    BinaryOp, Definition, ExprId, ExprKind, FuncId, Pipeline, Scalar, ScalarType, Source, UnaryOp,
};

/// How an update merges something new into the point that it writes.
pub(crate) enum Merge {
    /// One for each element. These also commute.
    Folds(Vec<Fold>),
    Selection(Selection),
}

/// `f(..) = op(f(..), terms...)`.
pub(crate) struct Fold {
    pub op: BinaryOp,
    ty: ScalarType,
    /// Each with whether it is subtracted.
    terms: Vec<(ExprId, bool)>,
}

/// Takes a whole candidate when its key is better, as `argmin` does. Ties make the order matter.
pub(crate) struct Selection {
    pub key: usize,
    pub candidate: Vec<ExprId>,
    /// The comparison of the keys.
    pub span: Span,
    prefers_less: bool,
    takes_ties: bool,
}

/// The part of an update that keeps it from being a [`Merge`].
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    /// The point that is written depends on this read of the func.
    Destination(Span),
    Other(Span),
}

impl Merge {
    pub(crate) fn recognize(
        pipeline: &Pipeline,
        func: FuncId,
        update: &Definition,
    ) -> Result<Self, Obstacle> {
        if let Some(&read) = pipeline
            .reads_of(func, update.coordinates.iter().copied())
            .first()
        {
            return Err(Obstacle::Destination(pipeline[read].span));
        }
        if let Some(&read) = pipeline.reads_of(func, update.predicate).first() {
            return Err(Obstacle::Other(pipeline[read].span));
        }
        if !update.scattered.is_empty() {
            return Err(Obstacle::Other(update.span));
        }
        let matcher = Matcher::new(pipeline, func, update);
        let folds = update
            .values
            .iter()
            .enumerate()
            .map(|(element, &value)| matcher.fold(element, value));
        match folds.collect() {
            Ok(folds) => Ok(Self::Folds(folds)),
            Err(obstacle) => matcher.selection().map(Self::Selection).ok_or(obstacle),
        }
    }
}

impl Fold {
    /// A value that changes nothing when it is folded into one of the func's. A float `min` or
    /// `max` takes an infinity, which is quicker to fold into, only if the func cannot be NaN.
    pub(crate) fn identity(&self, may_be_nan: bool) -> Scalar {
        if may_be_nan && self.ty.is_float() && matches!(self.op, BinaryOp::Min | BinaryOp::Max) {
            return Scalar::float(self.ty, f64::NAN);
        }
        identity(self.op, self.ty)
    }

    /// Folds `new` into `old`. A `min` or `max` is quickest with what cannot be NaN on its right.
    pub(crate) fn step(&self, builder: &mut Builder<'_>, old: ExprId, new: ExprId) -> ExprId {
        match self.op {
            BinaryOp::Min | BinaryOp::Max => builder.binary(self.op, new, old),
            _ => builder.binary(self.op, old, new),
        }
    }

    /// All the terms as one.
    pub(crate) fn operand(&self, builder: &mut Builder<'_>) -> ExprId {
        let mut total = None;
        for &(term, is_subtracted) in self.terms.iter().rev() {
            total = Some(match (total, is_subtracted) {
                (None, false) => term,
                (None, true) => builder.add(ExprKind::Unary(UnaryOp::Negate, term), self.ty),
                (Some(total), false) => builder.binary(self.op, total, term),
                (Some(total), true) => builder.binary(BinaryOp::Subtract, total, term),
            });
        }
        total.unwrap_or_else(|| builder.scalar(self.identity(true)))
    }
}

impl Selection {
    /// The key that no other is worse than.
    pub(crate) fn worst_key(&self, ty: ScalarType) -> Scalar {
        identity(
            if self.prefers_less {
                BinaryOp::Min
            } else {
                BinaryOp::Max
            },
            ty,
        )
    }

    pub(crate) fn beats(&self, builder: &mut Builder<'_>, new: ExprId, old: ExprId) -> ExprId {
        let op = if self.takes_ties {
            BinaryOp::LessOrEqual
        } else {
            BinaryOp::Less
        };
        if self.prefers_less {
            builder.binary(op, new, old)
        } else {
            builder.binary(op, old, new)
        }
    }
}

fn identity(op: BinaryOp, ty: ScalarType) -> Scalar {
    if ty.is_float() {
        let value = match op {
            BinaryOp::Multiply => 1.0,
            BinaryOp::Min => f64::INFINITY,
            BinaryOp::Max => f64::NEG_INFINITY,
            _ => -0.0,
        };
        return Scalar::float(ty, value);
    }
    let value = match op {
        BinaryOp::Multiply => 1,
        BinaryOp::Min => ty.limits().1,
        BinaryOp::Max => ty.limits().0,
        BinaryOp::And => -1,
        _ => 0,
    };
    Scalar::integer(ty, value)
}

struct Matcher<'a> {
    pipeline: &'a Pipeline,
    func: FuncId,
    update: &'a Definition,
    representatives: FxHashMap<ExprId, ExprId>,
    /// The expressions that read the func.
    recursive: FxHashSet<ExprId>,
}

impl<'a> Matcher<'a> {
    fn new(pipeline: &'a Pipeline, func: FuncId, update: &'a Definition) -> Self {
        let all = pipeline.reachable(update.parts());
        let mut recursive = FxHashSet::default();
        for &expr in &all {
            let kind = &pipeline[expr].kind;
            if kind.reads(func)
                || kind
                    .operands()
                    .iter()
                    .any(|operand| recursive.contains(operand))
            {
                recursive.insert(expr);
            }
        }
        Self {
            pipeline,
            func,
            update,
            representatives: pipeline.representatives(&all),
            recursive,
        }
    }

    fn same(&self, a: ExprId, b: ExprId) -> bool {
        self.representatives[&a] == self.representatives[&b]
    }

    /// The element that `expr` reads, if it reads the very point that is written.
    fn old_element(&self, expr: ExprId) -> Option<usize> {
        let ExprKind::Read {
            source,
            element,
            coordinates,
        } = &self.pipeline[expr].kind
        else {
            return None;
        };
        let is_in_place = coordinates
            .iter()
            .zip(&self.update.coordinates)
            .all(|(&a, &b)| self.same(a, b));
        (*source == Source::Func(self.func) && is_in_place).then_some(*element)
    }

    /// Of two operands, the one that reads the func, the one that does not, and whether the
    /// former comes first.
    fn old_and_new(&self, a: ExprId, b: ExprId) -> Option<(ExprId, ExprId, bool)> {
        match (self.recursive.contains(&a), self.recursive.contains(&b)) {
            (true, false) => Some((a, b, true)),
            (false, true) => Some((b, a, false)),
            _ => None,
        }
    }

    fn fold(&self, element: usize, value: ExprId) -> Result<Fold, Obstacle> {
        use BinaryOp::{Add, And, Max, Min, Multiply, Or, SaturatingAdd, Subtract, Xor};
        let ty = self.pipeline[value].ty;
        let (mut rest, mut folded, mut terms) = (value, None, Vec::new());
        while self.old_element(rest) != Some(element) {
            let obstacle = Obstacle::Other(self.pipeline[rest].span);
            let ExprKind::Binary(written, a, b) = self.pipeline[rest].kind else {
                return Err(obstacle);
            };
            let (old, new, old_is_first) = self.old_and_new(a, b).ok_or(obstacle)?;
            let op = match written {
                Add | Multiply | Min | Max | And | Or | Xor => written,
                SaturatingAdd if ty.is_unsigned() => written,
                Subtract if old_is_first => Add,
                _ => return Err(obstacle),
            };
            if *folded.get_or_insert(op) != op {
                return Err(obstacle);
            }
            terms.push((new, written == Subtract));
            rest = old;
        }
        Ok(Fold {
            op: folded.unwrap_or(if ty.is_float() { Add } else { Or }),
            ty,
            terms,
        })
    }

    fn selection(&self) -> Option<Selection> {
        let values = &self.update.values;
        let (condition, keeps_if_true) =
            values
                .iter()
                .find_map(|&value| match self.pipeline[value].kind {
                    ExprKind::Select {
                        condition, then, ..
                    } => Some((condition, self.recursive.contains(&then))),
                    _ => None,
                })?;
        let ExprKind::Binary(op @ (BinaryOp::Less | BinaryOp::LessOrEqual), a, b) =
            self.pipeline[condition].kind
        else {
            return None;
        };
        let (old_key, new_key, old_is_first) = self.old_and_new(a, b)?;
        let key = self.old_element(old_key)?;
        let prefers_less = old_is_first == keeps_if_true;
        let better = if prefers_less {
            BinaryOp::Min
        } else {
            BinaryOp::Max
        };
        let candidate = values.iter().enumerate().map(|(element, &value)| {
            let (old, new, _) = match self.pipeline[value].kind {
                ExprKind::Select {
                    condition: own,
                    then,
                    otherwise,
                } if self.same(own, condition) => self
                    .old_and_new(then, otherwise)
                    .filter(|found| found.2 == keeps_if_true)?,
                ExprKind::Binary(op, a, b) if op == better && element == key => {
                    self.old_and_new(a, b)?
                }
                _ => return None,
            };
            (self.old_element(old) == Some(element) && (element != key || self.same(new, new_key)))
                .then_some(new)
        });
        Some(Selection {
            key,
            candidate: candidate.collect::<Option<_>>()?,
            span: self.pipeline[condition].span,
            prefers_less,
            takes_ties: (op == BinaryOp::LessOrEqual) != keeps_if_true,
        })
    }
}
