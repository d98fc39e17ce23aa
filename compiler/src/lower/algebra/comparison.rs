//! Reads conditions on integers as statements about indices.
//!
//! ```text
//! x + r < width          holds when  width - x - r - 1 >= 0,  if  x + r  fits `i32`
//! ```

use rustc_hash::FxHashSet;

use super::{Algebra, BOOL, Expr, I32, Op, Type};
use crate::pipeline::{BinaryOp, ScalarType, UnaryOp};

/// How deep to look into a side of a comparison. With [`LARGEST_FACTOR`], no index can wrap.
const DEEPEST_SIDE: u32 = 4;
const LARGEST_FACTOR: u128 = 64;

/// A comparison that holds exactly when no margin is negative, unless it wraps.
pub(crate) struct Comparison {
    pub margins: Vec<Expr>,
    /// It does not wrap if none of these is negative.
    pub headroom: Vec<Expr>,
}

impl Algebra {
    /// Conditions that all hold exactly when `condition` does.
    pub(crate) fn conjuncts(&mut self, condition: Expr) -> Vec<Expr> {
        let mut parts = Vec::new();
        let mut pending = vec![condition];
        let mut seen = FxHashSet::default();
        while let Some(part) = pending.pop() {
            if !seen.insert(part) {
                continue;
            }
            let negated = self.as_negation(part);
            if let Some((a, b)) = self.as_binary(part, BinaryOp::And) {
                pending.extend([b, a]);
            } else if let Some((a, b)) = negated.and_then(|or| self.as_binary(or, BinaryOp::Or)) {
                pending.extend([self.not(b), self.not(a)]);
            } else {
                parts.push(part);
            }
        }
        parts
    }

    fn as_negation(&self, condition: Expr) -> Option<Expr> {
        let node = &self[condition];
        (node.op == Op::Unary(UnaryOp::Not) && node.ty == BOOL).then(|| node.operands[0])
    }

    /// The arithmetic in a side is taken apart where it `varies`, and is opaque elsewhere.
    pub(crate) fn comparison(
        &mut self,
        condition: Expr,
        varies: &impl Fn(&Self, Expr) -> bool,
    ) -> Option<Comparison> {
        use BinaryOp::*;
        let negated = self.as_negation(condition);
        let node = self[negated.unwrap_or(condition)].clone();
        let zero = self.index(0);
        let (op, sides) = match (node.op, &node.operands[..], negated.is_some()) {
            (Op::NotNegative, &[gap], false) => (LessOrEqual, [zero, gap]),
            (Op::IsZero, &[gap], false) => (Equal, [zero, gap]),
            (Op::Binary(op @ (Less | LessOrEqual | Equal)), &[a, b], false) => (op, [a, b]),
            (Op::Binary(Less), &[a, b], true) => (LessOrEqual, [b, a]),
            (Op::Binary(LessOrEqual), &[a, b], true) => (Less, [b, a]),
            (Op::Binary(NotEqual), &[a, b], true) => (Equal, [a, b]),
            _ => return None,
        };
        let is_index = |side| {
            let ty = self.ty(side);
            ty == Type::Index || ty.scalar().is_integer() && self.range(side).fits(ScalarType::I32)
        };
        if !sides.into_iter().all(is_index) {
            return None;
        }
        let mut headroom = Vec::new();
        let [a, b] = sides.map(|side| {
            let index = self.unwrapped(side, varies, DEEPEST_SIDE);
            if index != self.cast(Type::Index, side) {
                let negated = self.scale(index, -1);
                headroom.push(self.offset(index, -i64::from(i32::MIN)));
                headroom.push(self.offset(negated, i32::MAX.into()));
            }
            index
        });
        headroom.retain(|&room| !self.proves_ordered(zero, room));
        let gap = self.subtract(b, a);
        let margins = match op {
            Less => vec![self.offset(gap, -1)],
            LessOrEqual => vec![gap],
            _ => vec![gap, self.scale(gap, -1)],
        };
        Some(Comparison { margins, headroom })
    }

    /// An index that equals `value` if it fits `i32`.
    fn unwrapped(
        &mut self,
        value: Expr,
        varies: &impl Fn(&Self, Expr) -> bool,
        depth: u32,
    ) -> Expr {
        use BinaryOp::*;
        let node = self[value].clone();
        let is_factor = |side| {
            self.as_integer(side)
                .is_some_and(|factor| factor.unsigned_abs() <= LARGEST_FACTOR)
        };
        match (node.op, &node.operands[..]) {
            _ if depth == 0 || node.ty != I32 || !varies(self, value) => {
                self.cast(Type::Index, value)
            }
            (Op::Binary(op @ (Add | Subtract | Multiply)), &[a, b])
                if op != Multiply || is_factor(a) || is_factor(b) =>
            {
                let [a, b] = [a, b].map(|side| self.unwrapped(side, varies, depth - 1));
                self.binary(op, a, b)
            }
            (Op::Unary(UnaryOp::Negate), &[a]) => {
                let a = self.unwrapped(a, varies, depth - 1);
                self.scale(a, -1)
            }
            _ => self.cast(Type::Index, value),
        }
    }

    /// The margin that is not negative exactly when `margin` is.
    pub(crate) fn opposite(&mut self, margin: Expr) -> Expr {
        let negated = self.scale(margin, -1);
        self.offset(negated, -1)
    }
}
