//! Warns of 8- and 16-bit arithmetic that can wrap where its exact result was clearly wanted.
//!
//! `+`, `-` and `*` are right modulo the width, so a chain of them is exact if its last result fits.
//! One that may not fit is marked with a [`Wrap`], which follows the value through choices and funcs.
//! The warning comes when such a value is saturated, widened, divided or given to `abs`.

use sylvite_verifier::diag::Span;

use crate::check::Checker;
use crate::check::diagnostics::NarrowArithmetic;
use crate::pipeline::{
    BinaryOp, Definition, DomainId, ExprId, ExprKind, FuncId, Reduction, ScalarType, Source,
    UnaryOp,
};
use crate::range::Range;
use crate::range::integer::{self, Bounds};

/// A value that may differ from the exact result.
#[derive(Clone, Copy)]
pub(in crate::check) struct Wrap {
    /// Limits on the exact result, cut off where they are far outside any narrow type.
    exact: (i32, i32),
    /// The first operation that can wrap.
    op: BinaryOp,
    at: Span,
}

/// What is known of the values of an expression, or of one element of a func.
#[derive(Clone, Copy)]
pub(in crate::check) struct Values {
    pub range: Range,
    pub wrap: Option<Wrap>,
}

impl Values {
    fn exact(self) -> Bounds {
        self.wrap.map_or_else(
            || self.range.integers(),
            |wrap| (wrap.exact.0.into(), wrap.exact.1.into()),
        )
    }

    pub(in crate::check) fn union(self, other: Self) -> Self {
        let wrap = self.wrap.or(other.wrap);
        Self {
            range: self.range.union(other.range),
            wrap: wrap.map(|wrap| wrap.within(integer::union(self.exact(), other.exact()))),
        }
    }
}

impl Wrap {
    fn within(self, exact: Bounds) -> Self {
        let (least, greatest) = integer::saturate(ScalarType::I32.int_type(), exact);
        Self {
            exact: (least as i32, greatest as i32),
            ..self
        }
    }
}

fn is_narrow(ty: ScalarType) -> bool {
    ty.is_integer() && ty.bits() <= 16
}

impl Checker<'_> {
    pub(in crate::check) fn values(&self, expr: ExprId) -> Values {
        let facts = self.facts(expr);
        Values {
            range: facts.range,
            wrap: facts.wrap,
        }
    }

    /// `a op b` as the user wrote it. The arithmetic within a built-in may wrap on purpose.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let result = self.binary(op, a, b, span);
        self.watch(result, &ExprKind::Binary(op, a, b));
        result
    }

    /// Notes whether `result`, which is `kind` or its folded value, can wrap.
    pub(super) fn watch(&mut self, result: ExprId, kind: &ExprKind) {
        if is_narrow(self.ty(result)) && !self.stack.mode.may_wrap {
            let wrap = self.own_wrap(kind, self.ty(result), self.pipeline[result].span);
            let facts = &mut self.facts.exprs[result.index()];
            facts.is_watched = true;
            facts.wrap = wrap;
        }
    }

    fn own_wrap(&self, kind: &ExprKind, ty: ScalarType, at: Span) -> Option<Wrap> {
        let exact = |expr| self.values(expr).exact();
        let (op, mut bounds) = match *kind {
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply),
                a,
                b,
            ) => (op, integer::binary(op, ty.int_type(), exact(a), exact(b))),
            ExprKind::Unary(op @ UnaryOp::Negate, a) => (
                BinaryOp::Subtract,
                integer::unary(op, ty.int_type(), exact(a)),
            ),
            _ => return None,
        };
        let earlier = kind
            .operands()
            .iter()
            .find_map(|&operand| self.facts(operand).wrap);
        if let ExprKind::Binary(BinaryOp::Subtract, a, b) = *kind
            && bounds.0 < 0
            && earlier.is_none()
            && self.is_at_least(a, b)
        {
            bounds.0 = 0;
        }
        let first = earlier.unwrap_or(Wrap {
            exact: (0, 0),
            op,
            at,
        });
        (!integer::is_within(bounds, ty.limits())).then(|| first.within(bounds))
    }

    /// Whether their forms show that `a >= b`, as in `max(p, q) - min(p, q)` or `p - p / 4`.
    fn is_at_least(&self, a: ExprId, b: ExprId) -> bool {
        let is_natural = |expr| self.range(expr).integers().0 >= 0;
        let below_a = match self.pipeline[a].kind {
            ExprKind::Binary(BinaryOp::Max, p, q) => vec![a, p, q],
            _ => vec![a],
        };
        let above_b = match self.pipeline[b].kind {
            ExprKind::Binary(BinaryOp::Min, p, q) => vec![b, p, q],
            ExprKind::Binary(
                BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::ShiftRight | BinaryOp::And,
                p,
                _,
            ) if is_natural(p) => vec![b, p],
            _ => vec![b],
        };
        below_a
            .iter()
            .any(|&p| above_b.iter().any(|&q| self.is_alike(p, q)))
    }

    /// Whether two short expressions are the same. Long ones would make a chain of them quadratic.
    fn is_alike(&self, a: ExprId, b: ExprId) -> bool {
        const DEEPEST: usize = 16;
        let depth = self.facts(a).depth;
        a == b || depth == self.facts(b).depth && depth <= DEEPEST && self.pipeline.same(a, b)
    }

    /// The mark that an expression takes over from what it passes on.
    pub(super) fn inherited_wrap(&self, kind: &ExprKind) -> Option<Wrap> {
        match *kind {
            ExprKind::Select {
                condition,
                then,
                otherwise,
            } => {
                self.facts(then).wrap.or(self.facts(otherwise).wrap)?;
                self.values_given(then, condition, true)
                    .union(self.values_given(otherwise, condition, false))
                    .wrap
            }
            ExprKind::Require { value, .. }
            | ExprKind::Print { value, .. }
            | ExprKind::Reduce {
                kind: Reduction::Minimum | Reduction::Maximum | Reduction::Sum,
                body: value,
                ..
            } => self.facts(value).wrap,
            ExprKind::Read {
                source: Source::Func(func),
                element,
                ..
            } => self.facts.funcs[func.index()].values.get(element)?.wrap,
            _ => None,
        }
    }

    /// Drops the mark of a branch that its condition guards, as in `select(a > b, a - b, 0)`.
    fn values_given(&self, branch: ExprId, condition: ExprId, holds: bool) -> Values {
        let mut values = self.values(branch);
        let ty = self.ty(branch);
        if let ExprKind::Binary(op, a, b) = self.pipeline[branch].kind
            && let ExprKind::Binary(test @ (BinaryOp::Less | BinaryOp::LessOrEqual), left, right) =
                self.pipeline[condition].kind
            && self.ty(left) == ty
            && values.wrap.is_some()
            && self.facts(a).wrap.or(self.facts(b).wrap).is_none()
        {
            let (lesser, greater) = if holds { (left, right) } else { (right, left) };
            let gap = i128::from(holds == (test == BinaryOp::Less));
            let narrowed = |operand| {
                let (least, greatest) = self.range(operand).integers();
                if self.is_alike(operand, lesser) {
                    (least, greatest.min(self.range(greater).integers().1 - gap))
                } else if self.is_alike(operand, greater) {
                    (least.max(self.range(lesser).integers().0 + gap), greatest)
                } else {
                    (least, greatest)
                }
            };
            let mut exact = integer::binary(op, ty.int_type(), narrowed(a), narrowed(b));
            if op == BinaryOp::Subtract && self.is_alike(a, greater) && self.is_alike(b, lesser) {
                exact.0 = 0;
            }
            values.wrap = values
                .wrap
                .filter(|_| !integer::is_within(exact, ty.limits()));
        }
        values
    }

    /// Warns if `expr` may have wrapped. The caller is about to do something that needs it exact.
    pub(super) fn need_exact(&mut self, expr: ExprId) {
        if self.stack.mode.may_wrap || self.stack.mode.is_unneeded {
            return;
        }
        self.facts.exprs[expr.index()].must_be_exact = true;
        if let Some(wrap) = self.facts(expr).wrap {
            self.warn_of_wrap(wrap.op, self.ty(expr), wrap.at);
        }
    }

    /// `wrapping(expr)`: the same value, which is meant as it is.
    pub(super) fn accept_wrap(&mut self, expr: ExprId) -> ExprId {
        if self.facts(expr).may_wrap && self.facts(expr).wrap.is_none() {
            return expr;
        }
        let copy = self.copy(expr, self.pipeline[expr].span);
        let facts = &mut self.facts.exprs[copy.index()];
        facts.may_wrap = true;
        facts.is_watched = false;
        facts.wrap = None;
        copy
    }

    /// Warns if adding `term` once for each point of `domain` can wrap.
    pub(super) fn check_domain_sum(&mut self, term: ExprId, domain: DomainId, at: Span) {
        let ty = self.ty(term);
        if is_narrow(ty)
            && !self.stack.mode.may_wrap
            && !integer::is_within(self.bounds_of_sum(term, domain), ty.limits())
        {
            self.warn_of_wrap(BinaryOp::Add, ty, at);
        }
    }

    /// Checks an update over a domain, whose reads of `func` can see what it has written itself.
    pub(in crate::check) fn check_recurrence(
        &mut self,
        func: FuncId,
        update: &Definition,
        domain: DomainId,
        at: Span,
    ) {
        self.facts.funcs[func.index()].values.clear();
        let mut sums = Vec::new();
        for &value in &update.values {
            if let ExprKind::Binary(BinaryOp::Add, a, b) = self.pipeline[value].kind
                && let [Some(term), None] | [None, Some(term)] = [a, b]
                    .map(|side| Some(side).filter(|&side| !self.pipeline[side].kind.reads(func)))
                && !self.facts(term).may_wrap
                && !self.facts(value).may_wrap
            {
                sums.push(term);
            }
        }
        for term in sums {
            self.check_domain_sum(term, domain, at);
        }
        let mut changed = rustc_hash::FxHashSet::default();
        for part in self.parts(update.parts()) {
            let kind = self.pipeline[part].kind.clone();
            if !kind.reads(func)
                && !kind
                    .operands()
                    .iter()
                    .any(|operand| changed.contains(operand))
            {
                continue;
            }
            changed.insert(part);
            let facts = *self.facts(part);
            self.facts.exprs[part.index()].range = self.range_of(&kind, self.ty(part));
            self.facts.exprs[part.index()].wrap =
                self.inherited_wrap(&kind).filter(|_| !facts.may_wrap);
            if facts.is_watched {
                self.watch(part, &kind);
            }
            if facts.must_be_exact {
                self.need_exact(part);
            }
        }
    }

    fn warn_of_wrap(&mut self, op: BinaryOp, ty: ScalarType, at: Span) {
        let (least, greatest) = ty.limits();
        let is_signed = ty.is_signed() || op == BinaryOp::Subtract;
        self.warn(NarrowArithmetic {
            at,
            ty,
            result: match op {
                BinaryOp::Add => "sum",
                BinaryOp::Subtract => "difference",
                _ => "product",
            },
            least,
            greatest,
            wider: if is_signed {
                ScalarType::I32
            } else {
                ScalarType::U32
            },
        });
    }
}
