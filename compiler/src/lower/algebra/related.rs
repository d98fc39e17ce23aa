//! Merges a dividend with its own quotient or remainder. The limits of `x - x % 4`, taken term by
//! term, are wider than those of `x / 4 * 4`.

use super::{Algebra, Expr, Linear};
use crate::pipeline::BinaryOp;

impl Algebra {
    /// The same sum in fewer terms.
    pub(super) fn merge_related_terms(&mut self, sum: &Linear) -> Option<Expr> {
        let terms = sum.terms.iter().filter(|_| sum.terms.len() > 1);
        let merged = terms.copied().find_map(|term| {
            self.with_division_merged(sum, term)
                .filter(|merged| merged.terms.len() < sum.terms.len())
        })?;
        Some(self.sum(&merged))
    }

    fn with_division_merged(&mut self, sum: &Linear, (atom, times): (Expr, i64)) -> Option<Linear> {
        let remainder = self.as_binary(atom, BinaryOp::Remainder);
        let (dividend, divisor) = remainder.or(self.as_binary(atom, BinaryOp::Divide))?;
        let is_small = |number: &i64| number.unsigned_abs() < 1 << 16;
        let divisor = self
            .as_index(divisor)
            .filter(|divisor| *divisor > 0 && is_small(divisor))?;
        let whole = self.linear(dividend);
        let mut rest = sum.clone();
        rest.add_term(atom, times.wrapping_neg());
        let opposes = |&(other, own): &(Expr, i64)| {
            whole.terms.iter().any(|&(part, inner)| {
                part == other && is_small(&own) && own.signum() * inner.signum() != times.signum()
            })
        };
        let twin = if remainder.is_some() {
            let quotient = self.divide_by(dividend, divisor);
            rest.add_scaled(&whole, times);
            rest.add_scaled(&self.linear(quotient), times.wrapping_mul(-divisor));
            quotient
        } else if !rest.terms.iter().any(opposes) {
            return None;
        } else if times % divisor == 0 {
            let remainder = self.remainder_by(dividend, divisor);
            rest.add_scaled(&whole, times / divisor);
            rest.add_scaled(&self.linear(remainder), -times / divisor);
            remainder
        } else if times.abs() == 1 {
            // `a + q` is `(divisor · a + dividend) / divisor`, and `a - q` is `-(-a + q)`.
            let mut inside = whole.clone();
            for &(other, own) in rest.terms.clone().iter().filter(|term| opposes(term)) {
                inside.add_term(other, own * divisor * times);
                rest.add_term(other, -own);
            }
            let inside = self.sum(&inside);
            let quotient = self.divide_by(inside, divisor);
            rest.add_scaled(&self.linear(quotient), times);
            return Some(rest);
        } else {
            return None;
        };
        // If both were left, their limits could be wider than those of the term that they replace.
        let is_left = |part: &Linear| {
            part.terms
                .iter()
                .any(|term| rest.terms.iter().any(|kept| kept.0 == term.0))
        };
        (!is_left(&whole) || !is_left(&self.linear(twin))).then_some(rest)
    }
}
