//! Constant bounds of index expressions, tighter than their ranges: looking inside `min`, `max`,
//! `select` and division lets equal terms cancel, as in `min(x + 7, w) - x <= 7`.

use super::{Algebra, Expr, Linear, Op};
use crate::pipeline::BinaryOp;

/// How many sums one question may look at. Running out only makes the answer weaker.
const FUEL_TO_SIMPLIFY: u32 = 48;
const FUEL_TO_BOUND: u32 = 400;
/// Coefficients past this are left alone, so that scaling them cannot wrap.
const LARGEST_COEFFICIENT: u64 = 1 << 24;
const LARGEST_CONSTANT: u64 = 1 << 36;

/// How to take an atom apart. The earlier kinds lose nothing, so they go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Opening {
    /// The sum is at least the lesser of the two cases.
    BothCases(Expr, Expr),
    /// The sum is at least each of the two cases.
    EitherCase(Expr, Expr),
    Quotient(Expr, i64),
}

impl Algebra {
    pub(crate) fn least(&self, expr: Expr) -> i128 {
        self.lower_bound(&self.linear(expr), i128::MAX, &mut { FUEL_TO_BOUND })
    }

    pub(crate) fn greatest(&self, expr: Expr) -> i128 {
        -self.lower_bound(&self.linear(expr).scaled(-1), i128::MAX, &mut {
            FUEL_TO_BOUND
        })
    }

    /// Whether `a <= b` is certain.
    pub(crate) fn proves_ordered(&self, a: Expr, b: Expr) -> bool {
        self.proves_not_negative(&self.combination(b, -1, a))
    }

    pub(super) fn proves_not_negative(&self, sum: &Linear) -> bool {
        self.lower_bound(sum, 0, &mut { FUEL_TO_SIMPLIFY }) >= 0
    }

    /// Stops improving the bound once it is `enough`.
    fn lower_bound(&self, sum: &Linear, enough: i128, fuel: &mut u32) -> i128 {
        let plain = self.sum_range(sum).0;
        if plain >= enough || *fuel == 0 || !self.is_worth_opening(sum) {
            return plain;
        }
        *fuel -= 1;
        let Some((at, opening)) = self.best_opening(sum) else {
            return plain;
        };
        let mut rest = sum.clone();
        let (_, coefficient) = rest.terms.remove(at);
        let mut case = |value: Expr, enough: i128| {
            let mut sum = rest.clone();
            sum.add_scaled(&self.linear(value), coefficient);
            self.lower_bound(&sum, enough, fuel)
        };
        let opened = match opening {
            Opening::BothCases(a, b) => match case(a, enough) {
                first if first <= plain || (first < enough && enough != i128::MAX) => plain,
                first => first.min(case(b, enough)),
            },
            Opening::EitherCase(a, b) => match case(a, enough) {
                first if first >= enough => first,
                first => first.max(case(b, enough)),
            },
            Opening::Quotient(dividend, divisor) => {
                // divisor · quotient lies in dividend - (divisor - 1) ..= dividend.
                let mut scaled = rest.scaled(divisor);
                scaled.add_scaled(&self.linear(dividend), coefficient);
                scaled.constant -= coefficient.max(0) * (divisor - 1);
                let divisor = i128::from(divisor);
                let enough = if enough == i128::MAX {
                    enough
                } else {
                    (enough - 1) * divisor + 1
                };
                -(-self.lower_bound(&scaled, enough, fuel)).div_euclid(divisor)
            }
        };
        plain.max(opened)
    }

    fn is_worth_opening(&self, sum: &Linear) -> bool {
        let is_small = |sum: &Linear| {
            sum.constant.unsigned_abs() < LARGEST_CONSTANT
                && sum
                    .terms
                    .iter()
                    .all(|term| term.1.unsigned_abs() < LARGEST_COEFFICIENT)
        };
        let has_small_operands = |atom: Expr| {
            let is_index = |operand: &&Expr| self.ty(**operand) == super::Type::Index;
            self[atom]
                .operands
                .iter()
                .filter(is_index)
                .all(|&operand| is_small(&self.linear(operand)))
        };
        is_small(sum) && sum.terms.iter().all(|term| has_small_operands(term.0))
    }

    /// Among equal kinds, the newest atom, as the others may occur inside it.
    fn best_opening(&self, sum: &Linear) -> Option<(usize, Opening)> {
        let openings =
            sum.terms
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(at, &(atom, coefficient))| {
                    let node = &self[atom];
                    let opening = match (&node.op, &node.operands[..], coefficient > 0) {
                        (Op::Select, &[_, a, b], _)
                        | (Op::Binary(BinaryOp::Min), &[a, b], true)
                        | (Op::Binary(BinaryOp::Max), &[a, b], false) => Opening::BothCases(a, b),
                        (Op::Binary(BinaryOp::Min | BinaryOp::Max), &[a, b], _) => {
                            Opening::EitherCase(a, b)
                        }
                        _ => {
                            let (dividend, divisor) = self.as_quotient(atom)?;
                            (divisor < LARGEST_COEFFICIENT as i64)
                                .then_some(Opening::Quotient(dividend, divisor))?
                        }
                    };
                    Some((at, opening))
                });
        openings.min_by_key(|(_, opening)| match opening {
            Opening::BothCases(..) => 0,
            Opening::EitherCase(..) => 1,
            Opening::Quotient(..) => 2,
        })
    }
}
