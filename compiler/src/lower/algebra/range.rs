//! The constant range of each node, found once from the ranges of its operands.

use super::{Algebra, Expr, MachineOp, Node, Op, Type, constant};
use crate::pipeline::{BinaryOp, MathFn, Scalar, ScalarType, UnaryOp};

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

/// Index ranges stop here, which leaves room to multiply two of them.
const INDEX_LIMIT: i128 = 1 << 62;

impl Range {
    pub(crate) fn of_type(ty: Type) -> Self {
        match ty {
            Type::Index => Self::Integer(-INDEX_LIMIT, INDEX_LIMIT),
            _ if ty.is_float() => Self::Float {
                least: f64::NEG_INFINITY,
                greatest: f64::INFINITY,
                may_be_nan: true,
            },
            Type::Value(ty) => Self::Integer(ty.limits().0, ty.limits().1),
        }
    }

    pub(crate) fn between(least: Scalar, greatest: Scalar) -> Self {
        if !least.ty().is_float() {
            return Self::Integer(least.as_integer(), greatest.as_integer());
        }
        if least.as_float().is_nan() || greatest.as_float().is_nan() {
            return Self::of_type(Type::Value(least.ty()));
        }
        Self::Float {
            least: least.as_float(),
            greatest: greatest.as_float(),
            may_be_nan: false,
        }
    }

    pub(crate) fn integers(self) -> (i128, i128) {
        match self {
            Self::Integer(least, greatest) => (least, greatest),
            Self::Float { .. } => unreachable!("a float has no integer range"),
        }
    }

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

    /// Whether it is a range of integers that `ty` holds.
    pub(crate) fn fits(self, ty: ScalarType) -> bool {
        matches!(self, Self::Integer(least, greatest) if ty.limits().0 <= least && greatest <= ty.limits().1)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Integer(a, b), Self::Integer(c, d)) => Self::Integer(a.min(c), b.max(d)),
            _ => {
                let ((a, b, first_nan), (c, d, second_nan)) = (self.floats(), other.floats());
                Self::Float {
                    least: a.min(c),
                    greatest: b.max(d),
                    may_be_nan: first_nan || second_nan,
                }
            }
        }
    }
}

fn span_of(values: [i128; 4]) -> (i128, i128) {
    values
        .into_iter()
        .fold((i128::MAX, i128::MIN), |(least, greatest), v| {
            (least.min(v), greatest.max(v))
        })
}

impl Algebra {
    pub(super) fn infer_range(&self, node: &Node) -> Range {
        let whole = Range::of_type(node.ty);
        let operand = |at: usize| self.range(node.operands[at]);
        let known = match &node.op {
            Op::Constant(value) => Some(Range::between(*value, *value)),
            Op::Variable(var) => Some(self.variables[var.0 as usize].range),
            Op::Likely => Some(operand(0)),
            Op::Require(_) => Some(operand(1)),
            Op::Select => Some(operand(1).union(operand(2))),
            Op::Read(..) | Op::Load(_) => self.stored_ranges.get(&node.op).copied(),
            _ if node.ty.is_float() => self.float_range(node),
            _ => self.exact_range(node).and_then(|(least, greatest)| {
                let (floor, ceiling) = whole.integers();
                let cannot_wrap = node.ty == Type::Index
                    || (node.op == Op::Cast && self.ty(node.operands[0]) == Type::Index);
                (cannot_wrap || (floor <= least && greatest <= ceiling)).then(|| {
                    Range::Integer(least.clamp(floor, ceiling), greatest.clamp(floor, ceiling))
                })
            }),
        };
        known.unwrap_or(whole)
    }

    /// Whether an integer operation always gives its mathematical result.
    pub(super) fn cannot_wrap(&self, node: &Node) -> bool {
        node.ty == Type::Index
            || self.exact_range(node).is_some_and(|(least, greatest)| {
                Range::Integer(least, greatest).fits(node.ty.scalar())
            })
    }

    pub(super) fn sum_range(
        &self,
        terms: impl Iterator<Item = (Expr, i64)>,
        constant: i64,
    ) -> (i128, i128) {
        terms.fold(
            (constant.into(), constant.into()),
            |(least, greatest): (i128, i128), (atom, coefficient)| {
                let (low, high) = self.range(atom).integers();
                let scaled = |end: i128| (end * i128::from(coefficient)).clamp(-(1 << 90), 1 << 90);
                (
                    least + scaled(low).min(scaled(high)),
                    greatest + scaled(low).max(scaled(high)),
                )
            },
        )
    }

    /// The range of an integer result before it wraps.
    fn exact_range(&self, node: &Node) -> Option<(i128, i128)> {
        let ty = node.ty.scalar();
        let operand = |at: usize| self.range(node.operands[at]);
        match (
            &node.op,
            node.operands.first().map(|&first| self.range(first)),
        ) {
            (
                Op::Sum {
                    coefficients,
                    constant,
                },
                _,
            ) => Some(
                self.sum_range(
                    node.operands
                        .iter()
                        .copied()
                        .zip(coefficients.iter().copied()),
                    *constant,
                ),
            ),
            (
                Op::Cast | Op::Machine(MachineOp::FloatToInteger),
                Some(Range::Float {
                    least,
                    greatest,
                    may_be_nan,
                }),
            ) => {
                let [least, greatest] =
                    [least, greatest].map(|end| (end as i128).clamp(ty.limits().0, ty.limits().1));
                Some(if may_be_nan {
                    (least.min(0), greatest.max(0))
                } else {
                    (least, greatest)
                })
            }
            (Op::Cast, Some(Range::Integer(least, greatest))) => Some((least, greatest)),
            (Op::Unary(op), Some(Range::Integer(least, greatest))) => match op {
                UnaryOp::Negate => Some((-greatest, -least)),
                UnaryOp::Abs => Some((least.max(-greatest).max(0), greatest.max(-least))),
                UnaryOp::Not => None,
                _ => Some((0, ty.bits().into())),
            },
            (Op::Binary(op), Some(Range::Integer(least, greatest))) => {
                integer_range(*op, ty, (least, greatest), operand(1).integers())
            }
            _ => None,
        }
    }

    fn float_range(&self, node: &Node) -> Option<Range> {
        let ty = node.ty.scalar();
        let round = |value: f64| Scalar::float(ty, value).as_float();
        let (least, greatest, may_be_nan) = match (&node.op, self.range(*node.operands.first()?)) {
            (Op::Cast, Range::Integer(least, greatest)) => (
                constant::integer_to_float(ty, least),
                constant::integer_to_float(ty, greatest),
                false,
            ),
            (
                op,
                Range::Float {
                    least,
                    greatest,
                    may_be_nan,
                },
            ) => match op {
                Op::Cast => (least, greatest, may_be_nan),
                Op::Unary(UnaryOp::Negate) => (-greatest, -least, may_be_nan),
                Op::Unary(_) => (
                    least.max(-greatest).max(0.0),
                    greatest.max(-least),
                    may_be_nan,
                ),
                Op::Math(MathFn::Sqrt) => (
                    least.max(0.0).sqrt(),
                    greatest.max(0.0).sqrt(),
                    may_be_nan || least < 0.0,
                ),
                Op::Math(function) => (
                    constant::exact_math(*function, least)?,
                    constant::exact_math(*function, greatest)?,
                    may_be_nan,
                ),
                Op::Binary(op) => self.float_binary_range(
                    *op,
                    (least, greatest, may_be_nan),
                    self.range(node.operands[1]),
                )?,
                _ => return None,
            },
            _ => return None,
        };
        Some(Range::Float {
            least: round(least),
            greatest: round(greatest),
            may_be_nan,
        })
    }

    fn float_binary_range(
        &self,
        op: BinaryOp,
        left: (f64, f64, bool),
        right: Range,
    ) -> Option<(f64, f64, bool)> {
        let ((a, b, left_nan), (c, d, right_nan)) = (left, right.floats());
        match op {
            // A NaN on the left gives the right operand.
            BinaryOp::Min => {
                return Some((a.min(c), if left_nan { d } else { b.min(d) }, right_nan));
            }
            BinaryOp::Max => {
                return Some((if left_nan { c } else { a.max(c) }, b.max(d), right_nan));
            }
            BinaryOp::Divide if c <= 0.0 && 0.0 <= d => return None,
            _ if ![a, b, c, d].iter().all(|end| end.is_finite()) => return None,
            _ => {}
        }
        let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
        for (x, y) in [(a, c), (a, d), (b, c), (b, d)] {
            let corner = constant::float_arithmetic(op, x, y)?;
            (least, greatest) = (least.min(corner), greatest.max(corner));
        }
        if self.fast_math && matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
            // A fused multiply-add skips one rounding.
            let slack = 1e-6
                * [a, b, c, d]
                    .iter()
                    .fold(0.0, |most: f64, end| most.max(end.abs()));
            let stays_positive = op == BinaryOp::Add && a >= 0.0 && c >= 0.0;
            least = if stays_positive {
                least * (1.0 - 1e-6)
            } else {
                least - slack
            };
            greatest += slack;
        }
        Some((least, greatest, left_nan || right_nan))
    }
}

fn integer_range(
    op: BinaryOp,
    ty: ScalarType,
    (a, b): (i128, i128),
    (c, d): (i128, i128),
) -> Option<(i128, i128)> {
    let corners = |apply: fn(i128, i128) -> i128| {
        span_of([apply(a, c), apply(a, d), apply(b, c), apply(b, d)])
    };
    let decided = |always: bool, never: bool| (i128::from(always), i128::from(!never));
    let is_plain_shift = c >= 0 && d < ty.bits().into();
    let all_ones_up_to = |value: i128| (value as u128 + 1).next_power_of_two() as i128 - 1;
    Some(match op {
        BinaryOp::Add => (a + c, b + d),
        BinaryOp::Subtract => (a - d, b - c),
        BinaryOp::Multiply => corners(i128::saturating_mul),
        BinaryOp::Divide if c > 0 || d < 0 => corners(i128::div_euclid),
        BinaryOp::Divide if a >= 0 && c >= 0 => (0, b),
        BinaryOp::Divide => (-b.max(-a), b.max(-a)),
        BinaryOp::Remainder => (
            0,
            (d.max(-c) - 1)
                .max(0)
                .min(if a >= 0 { b } else { i128::MAX }),
        ),
        BinaryOp::Min => (a.min(c), b.min(d)),
        BinaryOp::Max => (a.max(c), b.max(d)),
        BinaryOp::And if a >= 0 && c >= 0 => (0, b.min(d)),
        BinaryOp::And if a >= 0 || c >= 0 => (0, if a >= 0 { b } else { d }),
        BinaryOp::Or if a >= 0 && c >= 0 => (a.max(c), all_ones_up_to(b.max(d))),
        BinaryOp::Xor if a >= 0 && c >= 0 => (0, all_ones_up_to(b.max(d))),
        BinaryOp::ShiftLeft if is_plain_shift => {
            corners(|value, amount| value.saturating_mul(1 << amount))
        }
        BinaryOp::ShiftRight if is_plain_shift => corners(|value, amount| value >> amount),
        BinaryOp::ShiftRight => (a.min(0), b.max(0)),
        BinaryOp::Less => decided(b < c, a >= d),
        BinaryOp::LessOrEqual => decided(b <= c, a > d),
        BinaryOp::Equal => decided(false, b < c || d < a),
        BinaryOp::NotEqual => decided(b < c || d < a, false),
        _ => return None,
    })
}
