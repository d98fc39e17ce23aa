//! Inline reductions: `sum`, `product`, `minimum`, `maximum`, `argmin` and `argmax`.
//!
//! An extremum ignores NaNs unless every point gives one. A plain comparison with an accumulator
//! that starts at infinity does that in one instruction, except where the result is still that
//! infinity. Only then are the points visited again, with the exact rule.

use super::fold::Step;
use super::{Frame, Inliner};
use crate::lower::algebra::{Algebra, Expr, I32, Op, Range, Type};
use crate::pipeline::{BinaryOp, DomainId, ExprId, Reduction, Scalar, ScalarType};

/// For this few points, the exact rule costs less than the test for needing it.
const MOST_TERMS_WITHOUT_SHORTCUT: usize = 4;

/// What one point does to the accumulators of a reduction. They are the total; for `argmin` and
/// `argmax` then its place; and for the exact rule then whether any point has been visited.
#[derive(Clone, Copy)]
pub(super) struct Reducer {
    op: BinaryOp,
    /// The axis that `argmin` or `argmax` gives.
    axis: Option<usize>,
    is_exact: bool,
}

/// Every value of a type but NaN.
pub(super) fn numbers_of(ty: ScalarType) -> Range {
    let (least, greatest) = Scalar::extremes(ty);
    Range::between(least, greatest)
}

impl Inliner<'_, '_> {
    pub(super) fn reduce(
        &mut self,
        kind: Reduction,
        domain: DomainId,
        predicate: Option<ExprId>,
        body: ExprId,
        frame: &Frame,
    ) -> Expr {
        let ty = self.cx.pipeline[body].ty;
        let reducer = Reducer::new(kind);
        let axes = self.axis_ranges(domain);
        let algebra = &mut self.cx.algebra;
        let identity = reducer.identity(algebra, ty);
        let first_place = reducer.axis.map(|axis| algebra.cast(I32, axes[axis].first));
        let answer = usize::from(first_place.is_some());

        let initial = [identity].into_iter().chain(first_place).collect();
        let quick = self.fold(
            Step::Reduce(reducer, body),
            Some(domain),
            predicate,
            initial,
            frame,
        );
        let algebra = &mut self.cx.algebra;
        let may_be_nan = quick.terms.iter().any(|&term| !algebra.is_never_nan(term));
        // The first point of all stands for the identity, unless it may be skipped.
        let may_skip_first = first_place.is_some() && predicate.is_some();
        if !reducer.is_extremum() || !(may_be_nan || may_skip_first) {
            return quick.state[answer];
        }

        let nothing = if ty.is_float() {
            algebra.constant(Scalar::float(ty, f64::NAN))
        } else {
            identity
        };
        let no = algebra.integer(I32, 0);
        let initial = [nothing]
            .into_iter()
            .chain(first_place)
            .chain([no])
            .collect();
        let reducer = Reducer {
            is_exact: true,
            ..reducer
        };
        let state = self
            .fold(
                Step::Reduce(reducer, body),
                Some(domain),
                predicate,
                initial,
                frame,
            )
            .state;
        let algebra = &mut self.cx.algebra;
        let is_empty = algebra.binary(BinaryOp::Equal, state[answer + 1], no);
        let exact = match first_place {
            Some(_) => state[answer],
            None => algebra.select(is_empty, identity, state[answer]),
        };
        let is_short = quick.terms.len() <= MOST_TERMS_WITHOUT_SHORTCUT
            && !matches!(algebra[quick.state[0]].op, Op::Result(_));
        if is_short || !ty.is_float() || algebra.has_effect(exact) || !algebra.is_pinned(exact) {
            return exact;
        }
        let is_unchanged = algebra.binary(BinaryOp::Equal, quick.state[0], identity);
        algebra.make(
            Op::Shortcut,
            algebra.ty(exact),
            &[is_unchanged, exact, quick.state[answer]],
        )
    }
}

impl Reducer {
    fn new(kind: Reduction) -> Self {
        let (op, axis) = match kind {
            Reduction::Sum => (BinaryOp::Add, None),
            Reduction::Product => (BinaryOp::Multiply, None),
            Reduction::Minimum => (BinaryOp::Min, None),
            Reduction::Maximum => (BinaryOp::Max, None),
            Reduction::ArgMin(axis) => (BinaryOp::Min, Some(axis)),
            Reduction::ArgMax(axis) => (BinaryOp::Max, Some(axis)),
        };
        Self {
            op,
            axis,
            is_exact: false,
        }
    }

    fn is_extremum(self) -> bool {
        matches!(self.op, BinaryOp::Min | BinaryOp::Max)
    }

    fn identity(self, algebra: &mut Algebra, ty: ScalarType) -> Expr {
        match self.op {
            BinaryOp::Min => algebra.constant(Scalar::extremes(ty).1),
            BinaryOp::Max => algebra.constant(Scalar::extremes(ty).0),
            op => algebra.integer(Type::Value(ty), (op == BinaryOp::Multiply).into()),
        }
    }

    /// What is known of an accumulator of this type.
    pub(super) fn range(self, ty: Type) -> Option<Range> {
        (self.is_extremum() && !self.is_exact).then(|| numbers_of(ty.scalar()))
    }

    /// The accumulators after `point`, which gives `term`.
    pub(super) fn step(
        self,
        algebra: &mut Algebra,
        point: &[Expr],
        state: &[Expr],
        term: Expr,
    ) -> Vec<Expr> {
        let total = state[0];
        if !self.is_extremum() {
            return vec![algebra.binary(self.op, total, term)];
        }
        let mut next = vec![algebra.binary(self.op, term, total)];
        if let Some(axis) = self.axis {
            let is_better = self.is_better(algebra, state, term);
            next.push(algebra.select(is_better, point[axis], state[1]));
        }
        next.extend(self.is_exact.then(|| algebra.integer(I32, 1)));
        next
    }

    fn is_better(self, algebra: &mut Algebra, state: &[Expr], term: Expr) -> Expr {
        let best = state[0];
        let mut is_better = match self.op {
            BinaryOp::Min => algebra.binary(BinaryOp::Less, term, best),
            _ => algebra.binary(BinaryOp::Less, best, term),
        };
        if !self.is_exact {
            return is_better;
        }
        if algebra.ty(term).is_float() {
            let is_number = algebra.binary(BinaryOp::Equal, term, term);
            let had_none = algebra.binary(BinaryOp::NotEqual, best, best);
            let is_first_number = algebra.and(is_number, had_none);
            is_better = algebra.or(is_better, is_first_number);
        }
        let no = algebra.integer(I32, 0);
        let is_first = algebra.binary(BinaryOp::Equal, state[2], no);
        algebra.or(is_better, is_first)
    }
}
