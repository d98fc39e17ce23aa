//! Typed expressions. Every other built-in is checked into these.

use smallvec::SmallVec;
use sylvite_verifier::diag::Span;

use super::{BufferId, DomainId, ExprId, ExternId, FuncId, ParamId, Source};
use crate::scalar::{BinaryOp, MathFn, Scalar, ScalarType, UnaryOp};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: ScalarType,
    pub span: Span,
}

/// All operands are evaluated, those of `Select` too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExprKind {
    Constant(Scalar),
    /// The enclosing func's variable at this position.
    Variable(usize),
    /// An axis of the enclosing update's or reduction's domain.
    Axis(DomainId, usize),
    Param(ParamId),
    /// A dimension whose extent is [`super::Extent::Binds`].
    Extent(BufferId, usize),
    Read {
        source: Source,
        element: usize,
        coordinates: Vec<ExprId>,
    },
    /// Integers wrap; floats truncate and saturate, with NaN giving 0; `bool` is `!= 0`.
    Cast(ExprId),
    /// From one integer type to another.
    SaturatingCast(ExprId),
    /// The same bits, as a type of the same width.
    Reinterpret(ExprId),
    /// Its operand, whose floats are strict whatever `fast_math` says. Those of the funcs that
    /// it reads are not.
    Strict(ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have one type.
    Binary(BinaryOp, ExprId, ExprId),
    Select {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Math(MathFn, Vec<ExprId>),
    /// Maps an `i32` coordinate into `start..start + size`.
    Confine {
        edge: Edge,
        coordinate: ExprId,
        start: ExprId,
        size: ExprId,
    },
    /// Whether an `i32` coordinate is in `start..start + size`, which it mostly is.
    Inside {
        coordinate: ExprId,
        start: ExprId,
        size: ExprId,
    },
    /// Folds `body` over a domain that no enclosing reduction or update uses. Unlike other
    /// arithmetic, it may be on `f16`, and then rounds after each step.
    Reduce {
        kind: Reduction,
        domain: DomainId,
        predicate: Option<ExprId>,
        body: ExprId,
    },
    ExternCall(ExternId, Vec<ExprId>),
    /// `value`, but the run fails where `condition` is false. At most four values are `shown`.
    Require {
        condition: ExprId,
        value: ExprId,
        message: String,
        shown: Vec<ExprId>,
    },
    /// `value`, but a line is printed where `condition` holds. Each of its `words` is a text, or
    /// else the next of `shown`.
    Print {
        condition: ExprId,
        value: ExprId,
        words: Vec<Option<String>>,
        shown: Vec<ExprId>,
    },
}

/// How a coordinate outside a range is brought back. With `i = coordinate - start`:
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edge {
    /// `max(min(i, size - 1), 0)`.
    Clamp,
    /// `i % size`.
    Repeat,
    /// Reflects with period `2 * size`, doubling the edge.
    Mirror,
    /// Reflects with period `2 * size - 2`.
    MirrorInterior,
}

/// Each takes its points in order. With no point, it gives its identity: 0, 1, or the type's
/// greatest or least value, which is infinite for floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reduction {
    Sum,
    Product,
    /// The value at the first point that no other is less than. A NaN counts only if all are NaN.
    Minimum,
    Maximum,
    /// This axis of the point that `Minimum` takes, or the axis's start if there is no point.
    ArgMin(usize),
    ArgMax(usize),
}

/// Calls `$visit` on each operand, by shared or by mutable reference as `$kind` is.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident) => {
        match $kind {
            Self::Constant(_)
            | Self::Variable(_)
            | Self::Axis(..)
            | Self::Param(_)
            | Self::Extent(..) => {}
            Self::Cast(a)
            | Self::SaturatingCast(a)
            | Self::Reinterpret(a)
            | Self::Strict(a)
            | Self::Unary(_, a) => $visit(a),
            Self::Binary(_, a, b) => [a, b].into_iter().for_each($visit),
            Self::Select {
                condition: a,
                then: b,
                otherwise: c,
            }
            | Self::Confine {
                coordinate: a,
                start: b,
                size: c,
                ..
            }
            | Self::Inside {
                coordinate: a,
                start: b,
                size: c,
            } => [a, b, c].into_iter().for_each($visit),
            Self::Read {
                coordinates: list, ..
            }
            | Self::Math(_, list)
            | Self::ExternCall(_, list) => list.into_iter().for_each($visit),
            Self::Reduce {
                predicate, body, ..
            } => predicate.into_iter().chain([body]).for_each($visit),
            Self::Require {
                condition,
                value,
                shown,
                ..
            }
            | Self::Print {
                condition,
                value,
                shown,
                ..
            } => [condition, value].into_iter().chain(shown).for_each($visit),
        }
    };
}

impl ExprKind {
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        let mut visit = |operand: &ExprId| visit(*operand);
        visit_operands!(self, visit);
    }

    pub(crate) fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut ExprId)) {
        visit_operands!(self, visit);
    }

    pub(crate) fn operands(&self) -> SmallVec<[ExprId; 4]> {
        let mut operands = SmallVec::new();
        self.for_each_operand(|operand| operands.push(operand));
        operands
    }

    pub(crate) fn reads(&self, func: FuncId) -> bool {
        matches!(self, Self::Read { source, .. } if *source == Source::Func(func))
    }
}
