//! Constructors for index arithmetic and its comparisons.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Algebra, BOOL, Expr, Linear, Node, Op, Type, Var};
use crate::pipeline::BinaryOp;
use crate::range::gcd;

impl Algebra {
    pub(crate) fn index(&mut self, value: i64) -> Expr {
        self.sum(&Linear::constant(value))
    }

    pub(crate) fn as_index(&self, expr: Expr) -> Option<i64> {
        match &self[expr].op {
            Op::Sum {
                coefficients,
                constant,
            } if coefficients.is_empty() => Some(*constant),
            _ => None,
        }
    }

    pub(crate) fn linear(&self, expr: Expr) -> Linear {
        match &self[expr].op {
            Op::Sum {
                coefficients,
                constant,
            } => Linear {
                terms: self[expr]
                    .operands
                    .iter()
                    .copied()
                    .zip(coefficients.iter().copied())
                    .collect(),
                constant: *constant,
            },
            _ => Linear::atom(expr),
        }
    }

    /// The terms of `expr` that depend on `var`, and the others with the constant.
    pub(crate) fn separate(&self, expr: Expr, var: Var) -> (Linear, Linear) {
        self.linear(expr)
            .partition(|atom| self.depends_on(atom, var))
    }

    /// The multiple of `other` that, added to `expr`, cancels a term which varies in both.
    pub(crate) fn cancelling_factor(&self, expr: Expr, other: Expr) -> Option<i64> {
        let own = self.linear(expr);
        self.linear(other)
            .terms
            .into_iter()
            .find_map(|(atom, theirs)| {
                let (_, ours) = own.terms.iter().find(|term| term.0 == atom)?;
                (!self.free(atom).is_empty() && ours % theirs == 0).then(|| -ours / theirs)
            })
    }

    pub(crate) fn sum(&mut self, sum: &Linear) -> Expr {
        if let ([(atom, 1)], 0) = (&sum.terms[..], sum.constant) {
            return *atom;
        }
        let Linear { terms, constant } = sum;
        let is_same = |node: &Node| match &node.op {
            Op::Sum {
                coefficients,
                constant: own,
            } => {
                let own_terms = node
                    .operands
                    .iter()
                    .copied()
                    .zip(coefficients.iter().copied());
                own == constant && own_terms.eq(terms.iter().copied())
            }
            _ => false,
        };
        let hash = FxBuildHasher.hash_one((constant, &terms[..]));
        self.look_up(hash, is_same).unwrap_or_else(|key| {
            let op = Op::Sum {
                coefficients: terms.iter().map(|term| term.1).collect(),
                constant: *constant,
            };
            let operands = terms.iter().map(|term| term.0).collect();
            self.add_node(
                key,
                Node {
                    op,
                    ty: Type::Index,
                    operands,
                },
            )
        })
    }

    /// `a + factor · b`.
    pub(super) fn combination(&self, a: Expr, factor: i64, b: Expr) -> Linear {
        self.linear(a).plus(&self.linear(b), factor)
    }

    pub(crate) fn add(&mut self, a: Expr, b: Expr) -> Expr {
        self.sum(&self.combination(a, 1, b))
    }

    pub(crate) fn subtract(&mut self, a: Expr, b: Expr) -> Expr {
        self.sum(&self.combination(a, -1, b))
    }

    pub(crate) fn offset(&mut self, a: Expr, amount: i64) -> Expr {
        let mut sum = self.linear(a);
        sum.constant = sum.constant.wrapping_add(amount);
        self.sum(&sum)
    }

    pub(crate) fn scale(&mut self, a: Expr, factor: i64) -> Expr {
        self.sum(&self.linear(a).scaled(factor))
    }

    pub(crate) fn multiply(&mut self, a: Expr, b: Expr) -> Expr {
        match (self.as_index(a), self.as_index(b)) {
            (Some(factor), _) => self.scale(b, factor),
            (_, Some(factor)) => self.scale(a, factor),
            _ => self.index_atom(BinaryOp::Multiply, a.min(b), a.max(b)),
        }
    }

    pub(crate) fn divide(&mut self, a: Expr, b: Expr) -> Expr {
        match self.as_index(b) {
            Some(0) => b,
            Some(divisor) if divisor != i64::MIN => {
                let quotient = self.divide_by(a, divisor.abs());
                self.scale(quotient, divisor.signum())
            }
            _ => self.index_atom(BinaryOp::Divide, a, b),
        }
    }

    /// Rounds down. `divisor` is positive.
    pub(crate) fn divide_by(&mut self, a: Expr, divisor: i64) -> Expr {
        let (quotient, mut rest) = self.linear(a).split_multiples(divisor);
        let common = rest.common_factor(divisor as u64) as i64;
        rest.terms.iter_mut().for_each(|term| term.1 /= common);
        rest.constant /= common;
        let quotient = self.sum(&quotient);
        let rest = self.divide_reduced(&rest, divisor / common);
        self.add(quotient, rest)
    }

    fn divide_reduced(&mut self, dividend: &Linear, divisor: i64) -> Expr {
        if divisor == 1 {
            return self.sum(dividend);
        }
        if let [(atom, 1)] = dividend.terms[..]
            && let Some((inner, first)) = self.as_quotient(atom)
            && let Some(both) = first.checked_mul(divisor).filter(|&both| both < 1 << 20)
        {
            let shifted = self.offset(inner, dividend.constant * first);
            return self.divide_by(shifted, both);
        }
        let dividend = self.sum(dividend);
        let divisor = self.index(divisor);
        self.index_atom(BinaryOp::Divide, dividend, divisor)
    }

    /// The parts of `dividend / positive constant`.
    pub(crate) fn as_quotient(&self, expr: Expr) -> Option<(Expr, i64)> {
        let (dividend, divisor) = self.as_binary(expr, BinaryOp::Divide)?;
        Some((
            dividend,
            self.as_index(divisor).filter(|&divisor| divisor > 0)?,
        ))
    }

    pub(crate) fn as_binary(&self, expr: Expr, op: BinaryOp) -> Option<(Expr, Expr)> {
        let node = &self[expr];
        (node.op == Op::Binary(op)).then(|| (node.operands[0], node.operands[1]))
    }

    pub(crate) fn remainder(&mut self, a: Expr, b: Expr) -> Expr {
        match self.as_index(b) {
            Some(0) => b,
            Some(divisor) if divisor != i64::MIN => self.remainder_by(a, divisor.abs()),
            _ => self.index_atom(BinaryOp::Remainder, a, b),
        }
    }

    /// `divisor` is positive.
    pub(crate) fn remainder_by(&mut self, a: Expr, divisor: i64) -> Expr {
        let rest = self.sum(&self.linear(a).split_multiples(divisor).1);
        let quotient = self.divide_by(rest, divisor);
        if let Some(periods) = self.as_index(quotient) {
            return self.offset(rest, periods.wrapping_mul(-divisor));
        }
        let divisor = self.index(divisor);
        self.index_atom(BinaryOp::Remainder, rest, divisor)
    }

    /// The least multiple of a positive `step` that is not below `a`.
    pub(crate) fn round_up(&mut self, a: Expr, step: i64) -> Expr {
        let padded = self.offset(a, step - 1);
        let steps = self.divide_by(padded, step);
        self.scale(steps, step)
    }

    pub(crate) fn min(&mut self, a: Expr, b: Expr) -> Expr {
        self.binary(BinaryOp::Min, a, b)
    }

    pub(crate) fn max(&mut self, a: Expr, b: Expr) -> Expr {
        self.binary(BinaryOp::Max, a, b)
    }

    pub(crate) fn at_least(&mut self, a: Expr, limit: i64) -> Expr {
        let limit = self.index(limit);
        self.max(a, limit)
    }

    pub(crate) fn at_most(&mut self, a: Expr, limit: i64) -> Expr {
        let limit = self.index(limit);
        self.min(a, limit)
    }

    /// `min` or `max` of indices, where a constant limit stays unless ranges alone make it
    /// redundant. Intervals are taken term by term, so they cannot repeat a cleverer proof.
    pub(crate) fn explicit_extremum(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Expr {
        let simplest = self.extremum(op, a, b);
        let (least, greatest) = self.range(simplest).integers();
        match self.as_integer(a).or(self.as_integer(b)) {
            Some(limit) if op == BinaryOp::Min && greatest > limit => {}
            Some(limit) if op == BinaryOp::Max && least < limit => {}
            _ => return simplest,
        }
        self.index_atom(op, a.min(b), a.max(b))
    }

    /// `min` or `max` of indices.
    pub(super) fn extremum(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Expr {
        let beats = |algebra: &Self, winner, loser| match op {
            BinaryOp::Min => algebra.proves_ordered(winner, loser),
            _ => algebra.proves_ordered(loser, winner),
        };
        for (one, other) in [(a, b), (b, a)] {
            if beats(self, one, other) {
                return one;
            }
        }
        for (nested, other) in [(a, b), (b, a)] {
            let Some((p, q)) = self.as_binary(nested, op) else {
                continue;
            };
            for (beaten, kept) in [(p, q), (q, p)] {
                if beats(self, other, beaten) {
                    return self.extremum(op, other, kept);
                }
            }
        }
        // Taking out a common factor shows that the result is a multiple of it.
        let sides = [a, b].map(|side| self.linear(side));
        let common = sides.iter().fold(0, |all, side| {
            gcd(side.common_factor(all), side.constant.unsigned_abs())
        }) as i64;
        if common > 1 {
            let [a, b] = sides.map(|side| self.sum(&side.split_multiples(common).0));
            let reduced = self.extremum(op, a, b);
            return self.scale(reduced, common);
        }
        self.index_atom(op, a.min(b), a.max(b))
    }

    fn index_atom(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Expr {
        self.intern(Op::Binary(op), Type::Index, &[a, b])
    }

    pub(crate) fn not_negative(&mut self, a: Expr) -> Expr {
        let sum = self.linear(a);
        if self.proves_not_negative(&sum) {
            return self.boolean(true);
        }
        let mut opposite = sum.scaled(-1);
        opposite.constant = opposite.constant.wrapping_sub(1);
        if self.proves_not_negative(&opposite) {
            return self.boolean(false);
        }
        self.intern(Op::NotNegative, BOOL, &[a])
    }

    /// `a <= b`.
    pub(crate) fn ordered(&mut self, a: Expr, b: Expr) -> Expr {
        let gap = self.subtract(b, a);
        self.not_negative(gap)
    }

    pub(crate) fn is_zero(&mut self, a: Expr) -> Expr {
        match self.range(a).integers() {
            (0, 0) => self.boolean(true),
            (least, greatest) if least > 0 || greatest < 0 => self.boolean(false),
            _ => self.intern(Op::IsZero, BOOL, &[a]),
        }
    }

    pub(super) fn index_binary(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Option<Expr> {
        Some(match op {
            BinaryOp::Add => self.add(a, b),
            BinaryOp::Subtract => self.subtract(a, b),
            BinaryOp::Multiply => self.multiply(a, b),
            BinaryOp::Divide => self.divide(a, b),
            BinaryOp::Remainder => self.remainder(a, b),
            BinaryOp::Min | BinaryOp::Max => self.extremum(op, a, b),
            BinaryOp::LessOrEqual => self.ordered(a, b),
            BinaryOp::Less => {
                let next = self.offset(a, 1);
                self.ordered(next, b)
            }
            BinaryOp::Equal => {
                let gap = self.subtract(a, b);
                self.is_zero(gap)
            }
            BinaryOp::NotEqual => {
                let equal = self.binary(BinaryOp::Equal, a, b);
                self.not(equal)
            }
            _ => return None,
        })
    }
}
