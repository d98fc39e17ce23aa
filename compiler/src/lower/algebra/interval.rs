//! Symbolic limits of an expression while some variables range over intervals.
//!
//! Every rule is monotone: narrower variables never give a wider result. Bounds inference relies
//! on that, since what one iteration needs must lie inside what was allocated for the loop.

use rustc_hash::FxHashMap;
use sylvite_verifier::stack::grow;

use super::{Algebra, Expr, Node, Op, Range, Type, Var};
use crate::pipeline::{BinaryOp, Scalar, ScalarType, UnaryOp};

/// Inclusive limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub first: Expr,
    pub last: Expr,
}

impl Interval {
    pub(crate) fn point(at: Expr) -> Self {
        Self {
            first: at,
            last: at,
        }
    }
}

impl Algebra {
    pub(crate) fn interval_of_size(&mut self, first: Expr, size: Expr) -> Interval {
        let end = self.add(first, size);
        Interval {
            first,
            last: self.offset(end, -1),
        }
    }

    pub(crate) fn size(&mut self, interval: Interval) -> Expr {
        let distance = self.subtract(interval.last, interval.first);
        self.offset(distance, 1)
    }

    pub(crate) fn shifted(&mut self, interval: Interval, amount: Expr) -> Interval {
        Interval {
            first: self.add(interval.first, amount),
            last: self.add(interval.last, amount),
        }
    }

    pub(crate) fn hull(&mut self, a: Interval, b: Interval) -> Interval {
        Interval {
            first: self.min(a.first, b.first),
            last: self.max(a.last, b.last),
        }
    }

    pub(crate) fn is_occupied(&mut self, interval: Interval) -> Expr {
        self.ordered(interval.first, interval.last)
    }
}

/// The least and the greatest value, where known: indices for integers, floats for floats.
/// Those of a float are not NaN, and hold whenever it is not.
pub(super) type Limits = (Option<Expr>, Option<Expr>);

/// A type's own limit says nothing useful about a coordinate once it is this large.
pub(crate) const LARGEST_USEFUL_LIMIT: u128 = 1 << 26;

/// How many conditions of the `select`s around a value may narrow it.
const MOST_MARGINS: usize = 6;

/// Intervals for some variables. The others stand for themselves.
#[derive(Default)]
pub(crate) struct Intervals {
    variables: FxHashMap<Var, Interval>,
    known: FxHashMap<Expr, Limits>,
    /// Whether the others can instead be anything, so that limits depend on the arguments alone.
    spans_all_points: bool,
}

impl Algebra {
    /// Limits on every integer that `access` reads, in terms of the arguments.
    pub(crate) fn stored_limits(&mut self, access: &Op) -> Limits {
        // While they are worked out, a func's reads of itself have none.
        if let Some(values) = self.stored_values.remove(access) {
            let mut intervals = Intervals {
                spans_all_points: true,
                ..Intervals::default()
            };
            let each: Vec<_> = values
                .into_iter()
                .map(|value| intervals.limits(self, value))
                .collect();
            let all = each.into_iter().reduce(|a, b| hull(self, a, b));
            self.stored_limits
                .insert(access.clone(), all.unwrap_or_default());
        }
        self.stored_limits.get(access).copied().unwrap_or_default()
    }
}

impl Intervals {
    /// Must come before any question about an expression that uses `var`.
    pub(crate) fn set(&mut self, var: Var, interval: Interval) {
        self.variables.insert(var, interval);
    }

    pub(crate) fn limits(&mut self, algebra: &mut Algebra, expr: Expr) -> Limits {
        if !self.varies(algebra, expr) {
            return fixed_limits(algebra, expr);
        }
        if let Some(&known) = self.known.get(&expr) {
            return known;
        }
        let node = algebra[expr].clone();
        let derived = grow(|| match &node.op {
            Op::Variable(var) => self
                .variables
                .get(var)
                .map(|interval| (Some(interval.first), Some(interval.last))),
            Op::Strict => Some(self.limits(algebra, node.operands[0])).map(|(first, last)| {
                let [first, last] = [first, last].map(|end| end.map(|end| algebra.strict(end)));
                (first, last)
            }),
            Op::Require(_) | Op::Print(_) | Op::Shortcut => {
                Some(self.limits(algebra, node.operands[1]))
            }
            Op::Select => Some(self.limits_given(algebra, expr, &[])),
            Op::Read(..) => match constant_limits(algebra, expr) {
                (Some(_), Some(_)) => None,
                (least, greatest) => {
                    let (first, last) = algebra.stored_limits(&node.op);
                    Some((least.or(first), greatest.or(last)))
                }
            },
            Op::Cast => self.cast_limits(algebra, &node),
            _ if node.ty.is_float() => self.float_limits(algebra, expr),
            _ if algebra.cannot_wrap(&node) => self.integer_limits(algebra, expr),
            _ => None,
        });
        let (first, last) = derived.unwrap_or_default();
        let (least, greatest) = constant_limits(algebra, expr);
        let limits = (first.or(least), last.or(greatest));
        self.known.insert(expr, limits);
        limits
    }

    fn varies(&self, algebra: &Algebra, expr: Expr) -> bool {
        algebra.is_pinned(expr)
            || algebra
                .free(expr)
                .iter()
                .any(|var| self.spans_all_points || self.variables.contains_key(var))
    }

    /// The limits where no margin is negative, which narrows `x` in `select(x < w, x, ..)`.
    fn limits_given(&mut self, algebra: &mut Algebra, expr: Expr, margins: &[Expr]) -> Limits {
        if let (Op::Select, &[holds, then, otherwise]) =
            (&algebra[expr].op, &algebra[expr].operands[..])
            && margins.len() < MOST_MARGINS
            && (margins.is_empty() || self.varies(algebra, expr))
        {
            let [then, otherwise] =
                [(then, holds), (otherwise, algebra.not(holds))].map(|(arm, condition)| {
                    let mut all = margins.to_vec();
                    for part in algebra.conjuncts(condition) {
                        let comparison = algebra.comparison(part, &|_, _| false);
                        all.extend(comparison.into_iter().flat_map(|each| each.margins));
                    }
                    // With nothing new to go by, the memo keeps shared arms from being visited again.
                    match all.len() > margins.len() {
                        true => self.limits_given(algebra, arm, &all),
                        false => self.narrowed_limits(algebra, arm, margins),
                    }
                });
            return hull(algebra, then, otherwise);
        }
        let own = self.narrowed_limits(algebra, expr, margins);
        // Half of a clamp that is spelled with `select`s may have become `min` or `max`.
        let (&Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max)), &[a, b], Type::Index) = (
            &algebra[expr].op,
            &algebra[expr].operands[..],
            algebra.ty(expr),
        ) else {
            return own;
        };
        let [a, b] = [a, b].map(|side| self.narrowed_limits(algebra, side, margins));
        let parts = extremum_limits(algebra, op, a, b);
        (
            either(algebra, BinaryOp::Max, own.0, parts.0),
            either(algebra, BinaryOp::Min, own.1, parts.1),
        )
    }

    fn narrowed_limits(&mut self, algebra: &mut Algebra, expr: Expr, margins: &[Expr]) -> Limits {
        let (mut first, mut last) = self.limits(algebra, expr);
        if !matches!(algebra.ty(expr), Type::Index | super::I32) {
            return (first, last);
        }
        let index = algebra.cast(Type::Index, expr);
        for &margin in margins {
            // A condition that is the same at every point would add a limit that says nothing.
            if !self.varies(algebra, margin) {
                continue;
            }
            let [floor, ceiling] = [algebra.subtract(index, margin), algebra.add(index, margin)]
                .map(|limit| Some(limit).filter(|&limit| !self.varies(algebra, limit)));
            first = either(algebra, BinaryOp::Max, first, floor);
            last = either(algebra, BinaryOp::Min, last, ceiling);
        }
        (first, last)
    }

    fn cast_limits(&mut self, algebra: &mut Algebra, node: &Node) -> Option<Limits> {
        let operand = node.operands[0];
        let from = algebra.ty(operand);
        // Only the floats that an index is computed from directly are kept from being fused.
        if from.is_float() && self.spans_all_points && algebra.fast_math {
            return None;
        }
        let (first, last) = self.limits(algebra, operand);
        if !from.is_float() && !node.ty.is_float() {
            return (from == Type::Index || algebra.cannot_wrap(node)).then_some((first, last));
        }
        let convert = |algebra: &mut Algebra, end: Option<Expr>| {
            let end = if from.is_float() {
                end?
            } else {
                algebra.cast(super::I32, end?)
            };
            let converted = algebra.cast(node.ty, end);
            Some(if node.ty.is_float() {
                converted
            } else {
                algebra.cast(Type::Index, converted)
            })
        };
        if !from.is_float() {
            let fits = algebra.range(operand).fits(ScalarType::I32);
            return fits.then(|| (convert(algebra, first), convert(algebra, last)));
        }
        if !node.ty.is_float() && !node.ty.range().fits(ScalarType::I32) {
            return None;
        }
        let mut first = convert(algebra, first);
        let mut last = convert(algebra, last);
        if !node.ty.is_float() {
            if algebra.range(operand).may_be_nan() {
                first = first.map(|end| algebra.at_most(end, 0));
                last = last.map(|end| algebra.at_least(end, 0));
            }
            let is_useful = |end: &Expr| {
                algebra
                    .as_integer(*end)
                    .is_none_or(|end| end.unsigned_abs() < LARGEST_USEFUL_LIMIT)
            };
            (first, last) = (first.filter(is_useful), last.filter(is_useful));
        }
        Some((first, last))
    }

    fn integer_limits(&mut self, algebra: &mut Algebra, expr: Expr) -> Option<Limits> {
        let node = algebra[expr].clone();
        let (op, a, b) = match (&node.op, &node.operands[..]) {
            (Op::Sum { .. }, _) => return Some(self.sum_limits(algebra, expr)),
            (&Op::Binary(op), &[a, b]) if !op.is_comparison() => (op, a, b),
            _ => return None,
        };
        let left = self.limits(algebra, a);
        let right = self.limits(algebra, b);
        let is_divisor_fixed = !self.varies(algebra, b);
        match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {
                Some(arithmetic_limits(algebra, op, left, right))
            }
            BinaryOp::Min | BinaryOp::Max => Some(extremum_limits(algebra, op, left, right)),
            BinaryOp::Divide if is_divisor_fixed => match algebra.range(b).integers() {
                (0.., _) => Some((
                    both(algebra, op, left.0, right.0),
                    both(algebra, op, left.1, right.0),
                )),
                _ => Some(corner_limits(algebra, op, left, right)),
            },
            BinaryOp::Divide => {
                let largest = magnitude(algebra, left)?;
                let is_positive =
                    algebra.range(a).integers().0 >= 0 && algebra.range(b).integers().0 >= 0;
                Some((
                    Some(algebra.scale(largest, if is_positive { 0 } else { -1 })),
                    Some(largest),
                ))
            }
            BinaryOp::Remainder => {
                remainder_limits(algebra, left, right, algebra.as_integer(b).is_some())
            }
            _ => None,
        }
    }

    fn sum_limits(&mut self, algebra: &mut Algebra, expr: Expr) -> Limits {
        let sum = algebra.linear(expr);
        if let Some(merged) = algebra.merge_related_terms(&sum) {
            return self.limits(algebra, merged);
        }
        let mut ends = [(); 2].map(|()| Some(super::Linear::constant(sum.constant)));
        for &(atom, coefficient) in &sum.terms {
            let (first, last) = self.limits(algebra, atom);
            let parts = if coefficient > 0 {
                [first, last]
            } else {
                [last, first]
            };
            for (end, part) in ends.iter_mut().zip(parts) {
                match (end.as_mut(), part) {
                    (Some(end), Some(part)) => end.add_scaled(&algebra.linear(part), coefficient),
                    _ => *end = None,
                }
            }
        }
        let [first, last] = ends.map(|end| end.map(|end| algebra.sum(&end)));
        (first, last)
    }

    fn float_limits(&mut self, algebra: &mut Algebra, expr: Expr) -> Option<Limits> {
        let node = algebra[expr].clone();
        let a = *node
            .operands
            .first()
            .filter(|&&a| algebra.ty(a) == node.ty)?;
        let left = self.limits(algebra, a);

        let map = |algebra: &mut Algebra, end: Option<Expr>| {
            Some(algebra.make(node.op.clone(), node.ty, &[end?]))
        };
        match node.op {
            Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max)) => {
                let b = node.operands[1];
                let right = self.limits(algebra, b);
                // Where one operand is NaN the result is the other, whose limit must then hold too.
                let near = |algebra: &mut Algebra, left, right| match [a, b]
                    .map(|side| algebra.is_never_nan(side))
                {
                    [true, true] => either(algebra, op, left, right),
                    [true, false] => left,
                    [false, true] => right,
                    [false, false] if op == BinaryOp::Min => {
                        both(algebra, BinaryOp::Max, left, right)
                    }
                    [false, false] => both(algebra, BinaryOp::Min, left, right),
                };
                Some(match op {
                    BinaryOp::Min => (
                        both(algebra, op, left.0, right.0),
                        near(algebra, left.1, right.1),
                    ),
                    _ => (
                        near(algebra, left.0, right.0),
                        both(algebra, op, left.1, right.1),
                    ),
                })
            }
            _ if algebra.range(expr).may_be_nan() => None,
            Op::Binary(op) => {
                let right = self.limits(algebra, node.operands[1]);
                Some(arithmetic_limits(algebra, op, left, right))
            }
            Op::Unary(UnaryOp::Negate) => Some((map(algebra, left.1), map(algebra, left.0))),
            Op::Math(function) if function.is_monotonic_and_exact() => {
                Some((map(algebra, left.0), map(algebra, left.1)))
            }
            _ => None,
        }
    }
}

fn fixed_limits(algebra: &mut Algebra, expr: Expr) -> Limits {
    let point = match algebra.range(expr) {
        _ if algebra.ty(expr) == Type::Index => expr,
        Range::Float {
            may_be_nan: false, ..
        } => expr,
        range if range.fits(ScalarType::I32) => algebra.cast(Type::Index, expr),
        _ => return constant_limits(algebra, expr),
    };
    (Some(point), Some(point))
}

fn constant_limits(algebra: &mut Algebra, expr: Expr) -> Limits {
    let ty = algebra.ty(expr).scalar();
    let [first, last] = match algebra.range(expr) {
        Range::Integer(least, greatest) => [least, greatest].map(|end| {
            (end.unsigned_abs() < LARGEST_USEFUL_LIMIT).then(|| algebra.index(end as i64))
        }),
        Range::Float {
            least, greatest, ..
        } => [least, greatest].map(|end| {
            end.is_finite()
                .then(|| algebra.constant(Scalar::float(ty, end)))
        }),
    };
    (first, last)
}

fn extremum_limits(algebra: &mut Algebra, op: BinaryOp, a: Limits, b: Limits) -> Limits {
    match op {
        BinaryOp::Min => (both(algebra, op, a.0, b.0), either(algebra, op, a.1, b.1)),
        _ => (either(algebra, op, a.0, b.0), both(algebra, op, a.1, b.1)),
    }
}

fn hull(algebra: &mut Algebra, a: Limits, b: Limits) -> Limits {
    (
        both(algebra, BinaryOp::Min, a.0, b.0),
        both(algebra, BinaryOp::Max, a.1, b.1),
    )
}

fn both(algebra: &mut Algebra, op: BinaryOp, a: Option<Expr>, b: Option<Expr>) -> Option<Expr> {
    Some(algebra.binary(op, a?, b?))
}

fn either(algebra: &mut Algebra, op: BinaryOp, a: Option<Expr>, b: Option<Expr>) -> Option<Expr> {
    both(algebra, op, a, b).or(a).or(b)
}

fn arithmetic_limits(algebra: &mut Algebra, op: BinaryOp, left: Limits, right: Limits) -> Limits {
    match op {
        BinaryOp::Add => (
            both(algebra, op, left.0, right.0),
            both(algebra, op, left.1, right.1),
        ),
        BinaryOp::Subtract => (
            both(algebra, op, left.0, right.1),
            both(algebra, op, left.1, right.0),
        ),
        _ => corner_limits(algebra, op, left, right),
    }
}

fn corner_limits(algebra: &mut Algebra, op: BinaryOp, left: Limits, right: Limits) -> Limits {
    let corners = [
        (left.0, right.0),
        (left.0, right.1),
        (left.1, right.0),
        (left.1, right.1),
    ]
    .map(|(a, b)| both(algebra, op, a, b));
    let [first, last] = [BinaryOp::Min, BinaryOp::Max].map(|pick| {
        let mut distinct = corners.to_vec();
        distinct.dedup();
        distinct
            .into_iter()
            .reduce(|a, b| both(algebra, pick, a, b))
            .flatten()
    });
    (first, last)
}

fn magnitude(algebra: &mut Algebra, limits: Limits) -> Option<Expr> {
    let negated = algebra.scale(limits.0?, -1);
    Some(algebra.max(negated, limits.1?))
}

fn remainder_limits(
    algebra: &mut Algebra,
    left: Limits,
    right: Limits,
    is_constant: bool,
) -> Option<Limits> {
    let period = magnitude(algebra, right)?;
    let below = algebra.offset(period, -1);
    let zero = algebra.index(0);
    let top = algebra.at_least(below, 0);
    let ((Some(first), Some(last)), true) = (left, is_constant) else {
        return Some((Some(zero), Some(top)));
    };
    let [first_period, last_period] = [first, last].map(|end| algebra.divide(end, period));
    let is_one_period = algebra.binary(BinaryOp::Equal, first_period, last_period);
    let [first, last] = [(first, zero), (last, top)].map(|(end, otherwise)| {
        let exact = algebra.remainder(end, period);
        Some(algebra.select(is_one_period, exact, otherwise))
    });
    Some((first, last))
}
