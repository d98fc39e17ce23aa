//! Whether one condition follows from another.

use super::{Algebra, Expr, Op};
use crate::pipeline::BinaryOp;

/// How many pairs of conditions one question may look at.
const FUEL: u32 = 64;

impl Algebra {
    /// Whether `conclusion` is certain to hold wherever `premise` does.
    pub(crate) fn implies(&mut self, premise: Expr, conclusion: Expr) -> bool {
        self.follows(premise, conclusion, &mut { FUEL })
    }

    fn follows(&mut self, premise: Expr, conclusion: Expr, fuel: &mut u32) -> bool {
        if premise == conclusion || self.as_bool(conclusion) == Some(true) {
            return true;
        }
        let Some(left) = fuel.checked_sub(1) else {
            return false;
        };
        *fuel = left;
        if let Some((a, b)) = self.as_binary(conclusion, BinaryOp::And) {
            return self.follows(premise, a, fuel) && self.follows(premise, b, fuel);
        }
        if let Some((a, b)) = self.as_binary(premise, BinaryOp::Or) {
            return self.follows(a, conclusion, fuel) && self.follows(b, conclusion, fuel);
        }
        if let Some((a, b)) = self.as_binary(conclusion, BinaryOp::Or) {
            return self.follows(premise, a, fuel) || self.follows(premise, b, fuel);
        }
        if let Some((a, b)) = self.as_binary(premise, BinaryOp::And) {
            return self.follows(a, conclusion, fuel) || self.follows(b, conclusion, fuel);
        }
        if let (Some((a, many)), Some((b, few))) =
            (self.as_multiple(premise), self.as_multiple(conclusion))
        {
            return a == b && many % few == 0;
        }
        match (self.margins(premise), self.margins(conclusion)) {
            (Some(known), Some(wanted)) => wanted.iter().all(|&wanted| {
                known
                    .iter()
                    .any(|&known| self.proves_ordered(known, wanted))
            }),
            _ => false,
        }
    }

    /// The parts of `value % positive constant == 0`.
    fn as_multiple(&self, condition: Expr) -> Option<(Expr, i128)> {
        let node = &self[condition];
        let remainder = match (&node.op, &node.operands[..]) {
            (Op::IsZero, &[a]) => a,
            (Op::Binary(BinaryOp::Equal), &[a, b]) if self.as_integer(b) == Some(0) => a,
            _ => return None,
        };
        let (value, divisor) = self.as_binary(remainder, BinaryOp::Remainder)?;
        Some((value, self.as_integer(divisor).filter(|&each| each > 0)?))
    }

    /// The indices that a comparison of integers says are not negative.
    fn margins(&mut self, condition: Expr) -> Option<Vec<Expr>> {
        Some(self.comparison(condition, &|_, _| false)?.margins)
    }
}
