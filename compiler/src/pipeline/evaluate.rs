//! The value, the range and the linear form of an expression, from those of its operands.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BinaryOp, ExprId, ExprKind, Pipeline, Scalar, ScalarType, UnaryOp};
use crate::range::{Linear, Range};
use crate::scalar::fold;

impl ExprKind {
    /// The value of arithmetic of type `ty`, if that of every operand is known.
    pub(crate) fn fold(
        &self,
        ty: ScalarType,
        value: impl Fn(ExprId) -> Option<Scalar>,
    ) -> Option<Scalar> {
        Some(match *self {
            Self::Constant(value) => value,
            Self::Cast(a) => fold::cast(ty, value(a)?),
            Self::SaturatingCast(a) => fold::saturate(ty, value(a)?.as_integer()),
            Self::Reinterpret(a) | Self::Strict(a) => Scalar::from_bits(ty, value(a)?.bits()),
            Self::Unary(op, a) => fold::unary(op, value(a)?),
            Self::Binary(op, a, b) => fold::binary(op, value(a)?, value(b)?),
            Self::Select {
                condition,
                then,
                otherwise,
            } => {
                let choices = [value(otherwise)?, value(then)?];
                choices[value(condition)?.bits() as usize]
            }
            Self::Math(function, ref operands) => {
                let operands: Option<SmallVec<[_; 3]>> =
                    operands.iter().copied().map(value).collect();
                fold::math(function, &operands?)
            }
            _ => return None,
        })
    }
}

impl Pipeline {
    /// The value of an expression of constants, params and extents. `leaf` gives the last two.
    pub(crate) fn evaluate(&self, expr: ExprId, leaf: impl Fn(&ExprKind) -> Scalar) -> Scalar {
        let mut values = FxHashMap::default();
        for part in self.reachable([expr]) {
            let kind = &self[part].kind;
            let folded = kind.fold(self[part].ty, |operand| values.get(&operand).copied());
            values.insert(part, folded.unwrap_or_else(|| leaf(kind)));
        }
        values[&expr]
    }

    /// An `i32` constant, sum, difference or multiple, if its operands are linear.
    pub(crate) fn linear_form<'f, Atom: Copy + Ord + 'f>(
        &self,
        expr: ExprId,
        form: impl Fn(ExprId) -> Option<&'f Linear<Atom>>,
    ) -> Option<Linear<Atom>> {
        let linear = match self[expr].kind {
            _ if self[expr].ty != ScalarType::I32 => return None,
            ExprKind::Constant(value) => Linear::constant(value.as_integer() as i64),
            ExprKind::Unary(UnaryOp::Negate, a) => form(a)?.scaled(-1),
            ExprKind::Binary(BinaryOp::Add, a, b) => form(a)?.clone().plus(form(b)?, 1),
            ExprKind::Binary(BinaryOp::Subtract, a, b) => form(a)?.clone().plus(form(b)?, -1),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => match form(a)?.as_constant() {
                Some(scale) => form(b)?.scaled(scale),
                None => form(a)?.scaled(form(b)?.as_constant()?),
            },
            _ => return None,
        };
        linear.within_i32()
    }

    /// Limits on arithmetic of type `ty`. What a variable, a read or a reduction gives is for the
    /// caller to say, and is `None` here.
    pub(crate) fn range_of(
        &self,
        kind: &ExprKind,
        ty: ScalarType,
        range: impl Fn(ExprId) -> Range,
    ) -> Option<Range> {
        Some(match *kind {
            ExprKind::Constant(value) => Range::of(value),
            ExprKind::Cast(a) => range(a).cast(ty),
            ExprKind::SaturatingCast(a) => range(a).saturate(ty),
            ExprKind::Unary(op, a) => Range::unary(op, ty, range(a)),
            ExprKind::Binary(op, a, b) => Range::binary(op, self[a].ty, range(a), range(b)),
            ExprKind::Select {
                then, otherwise, ..
            } => range(then).union(range(otherwise)),
            ExprKind::Math(function, ref operands) => Range::math(function, ty, range(operands[0])),
            ExprKind::Require { value, .. }
            | ExprKind::Print { value, .. }
            | ExprKind::Strict(value) => range(value),
            _ => return None,
        })
    }
}
