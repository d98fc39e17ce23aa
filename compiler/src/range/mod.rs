//! Constant limits on values, and how each operation carries them from its operands to its result.
//!
//! These transfer functions are the only range analysis. Each representation walks its own nodes
//! and asks here. The invariant, which `tests` holds against the constant folder: if every operand
//! is within its range, so is the result.
//!
//! ```text
//! u8 0..=200  +  u8 0..=50   ->  0..=250
//! u8 0..=200  +  u8 0..=60   ->  0..=255, since it can wrap; `integer::binary` gives 0..=260
//! ```

mod float;
pub(crate) mod integer;
mod linear;
#[cfg(test)]
mod tests;

pub(crate) use self::linear::{Linear, gcd};
use crate::scalar::{BinaryOp, MathFn, Scalar, ScalarType, UnaryOp, fold};

/// Inclusive limits on a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Integer(i128, i128),
    /// The limits hold whenever the value is not NaN.
    Float {
        least: f64,
        greatest: f64,
        may_be_nan: bool,
    },
}

impl From<integer::Bounds> for Range {
    fn from((least, greatest): integer::Bounds) -> Self {
        Self::Integer(least, greatest)
    }
}

impl Range {
    const ANY_FLOAT: Self = Self::Float {
        least: f64::NEG_INFINITY,
        greatest: f64::INFINITY,
        may_be_nan: true,
    };

    pub(crate) fn of_type(ty: ScalarType) -> Self {
        if ty.is_float() {
            Self::ANY_FLOAT
        } else {
            ty.limits().into()
        }
    }

    pub(crate) fn of(value: Scalar) -> Self {
        Self::between(value, value)
    }

    pub(crate) fn between(least: Scalar, greatest: Scalar) -> Self {
        if !least.ty().is_float() {
            return Self::Integer(least.as_integer(), greatest.as_integer());
        }
        if least.as_float().is_nan() || greatest.as_float().is_nan() {
            return Self::ANY_FLOAT;
        }
        Self::Float {
            least: least.as_float(),
            greatest: greatest.as_float(),
            may_be_nan: false,
        }
    }

    pub(crate) fn integers(self) -> integer::Bounds {
        match self {
            Self::Integer(least, greatest) => (least, greatest),
            Self::Float { .. } => unreachable!("a float has no integer range"),
        }
    }

    /// The least and greatest value, and whether it may be NaN.
    pub(crate) fn floats(self) -> (f64, f64, bool) {
        match self {
            Self::Float {
                least,
                greatest,
                may_be_nan,
            } => (least, greatest, may_be_nan),
            Self::Integer(..) => unreachable!("an integer has no float range"),
        }
    }

    pub(crate) fn may_be_nan(self) -> bool {
        matches!(
            self,
            Self::Float {
                may_be_nan: true,
                ..
            }
        )
    }

    /// Whether it is a range of integers that `ty` holds.
    pub(crate) fn fits(self, ty: ScalarType) -> bool {
        matches!(self, Self::Integer(..)) && integer::is_within(self.integers(), ty.limits())
    }

    pub(crate) fn union(self, other: Self) -> Self {
        if let Self::Integer(..) = self {
            return integer::union(self.integers(), other.integers()).into();
        }
        let (a, b, first_nan) = self.floats();
        let (c, d, second_nan) = other.floats();
        Self::Float {
            least: a.min(c),
            greatest: b.max(d),
            may_be_nan: first_nan || second_nan,
        }
    }

    /// `ty` is the type of the operand.
    pub(crate) fn unary(op: UnaryOp, ty: ScalarType, a: Self) -> Self {
        if ty.is_float() {
            return float::unary(op, a);
        }
        let ty = ty.int_type();
        integer::wrap(ty, integer::unary(op, ty, a.integers())).into()
    }

    /// `ty` is the type of the operands.
    pub(crate) fn binary(op: BinaryOp, ty: ScalarType, a: Self, b: Self) -> Self {
        if ty.is_float() {
            return float::binary(op, ty, a, b);
        }
        let ty = ty.int_type();
        integer::wrap(ty, integer::binary(op, ty, a.integers(), b.integers())).into()
    }

    /// The same, where a sum of floats may be fused with a product that it uses.
    pub(crate) fn fusable_binary(op: BinaryOp, ty: ScalarType, a: Self, b: Self) -> Self {
        let strict = Self::binary(op, ty, a, b);
        if ty.is_float() && matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
            float::with_slack(strict, op, ty, a, b)
        } else {
            strict
        }
    }

    /// As [`fold::cast`].
    pub(crate) fn cast(self, to: ScalarType) -> Self {
        match self {
            _ if to == ScalarType::Bool => Self::of_type(to),
            Self::Integer(least, greatest) if to.is_float() => Self::Float {
                least: fold::integer_to_float(to, least),
                greatest: fold::integer_to_float(to, greatest),
                may_be_nan: false,
            },
            Self::Integer(..) => integer::wrap(to.int_type(), self.integers()).into(),
            Self::Float {
                least,
                greatest,
                may_be_nan,
            } if to.is_float() => float::rounded(to, least, greatest, may_be_nan),
            Self::Float {
                least,
                greatest,
                may_be_nan,
            } => {
                let numbers = Self::Integer(least as i128, greatest as i128).saturate(to);
                if may_be_nan {
                    numbers.union(Self::Integer(0, 0))
                } else {
                    numbers
                }
            }
        }
    }

    /// From one integer type to another, as [`fold::saturate`].
    pub(crate) fn saturate(self, to: ScalarType) -> Self {
        integer::saturate(to.int_type(), self.integers()).into()
    }

    /// `a` is the first operand. Only exact functions have limits: the others' last bits vary.
    pub(crate) fn math(function: MathFn, ty: ScalarType, a: Self) -> Self {
        if !function.is_monotonic_and_exact() {
            return Self::ANY_FLOAT;
        }
        let (least, greatest, may_be_nan) = a.floats();
        let lowest = if function == MathFn::Sqrt {
            0.0
        } else {
            f64::NEG_INFINITY
        };
        let apply = |end: f64| fold::math_in_f64(function, |_| end.max(lowest));
        float::rounded(
            ty,
            apply(least),
            apply(greatest),
            may_be_nan || least < lowest,
        )
    }
}
