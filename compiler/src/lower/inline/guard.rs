//! Keeps extern calls and `require`s from being evaluated at the points that a `where` skips.
//!
//! The condition becomes an operand of each, so it holds however the loops are then vectorized,
//! unrolled or reordered. Everything else is harmless to evaluate anywhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Access;
use crate::lower::algebra::{Algebra, Expr, Op, Rewrite};

#[derive(Clone)]
pub(super) struct Guard {
    /// True at the points that count.
    pub condition: Expr,
    /// What a part of the condition has evaluated is not evaluated again by what it protects.
    done: FxHashMap<Expr, Expr>,
    evaluated: Vec<Expr>,
    has_seen_fold: bool,
}

impl Guard {
    /// The values in `evaluated` are left as they are.
    pub(super) fn new(algebra: &mut Algebra, evaluated: &[Expr]) -> Self {
        Self {
            condition: algebra.boolean(true),
            done: FxHashMap::default(),
            evaluated: evaluated.to_vec(),
            has_seen_fold: false,
        }
    }

    /// Skips the points where `part` is false. The earlier parts protect this one.
    pub(super) fn restrict(&mut self, algebra: &mut Algebra, part: Expr, reads: &mut Vec<Access>) {
        let part = self.apply(algebra, part);
        self.record_rewritten(algebra, reads);
        self.condition = algebra.and(self.condition, part);
        // A fold may have no points, and then what is in it has not been evaluated.
        if self.has_seen_fold {
            self.done.clear();
        }
    }

    pub(super) fn protect(
        &mut self,
        algebra: &mut Algebra,
        values: &mut [Expr],
        reads: &mut Vec<Access>,
    ) {
        if algebra.as_bool(self.condition) != Some(true) {
            for value in values {
                *value = self.apply(algebra, *value);
            }
            self.record_rewritten(algebra, reads);
        }
    }

    /// Adds the new form of each read that has an effect in a coordinate. The old one stays, since
    /// something outside the `where` may share it.
    fn record_rewritten(&mut self, algebra: &mut Algebra, reads: &mut Vec<Access>) {
        if self.done.is_empty() {
            return;
        }
        let mut seen = FxHashSet::default();
        let mut rewritten: Vec<_> = (reads.iter())
            .filter(|read| {
                let has_changed = |old: &Expr| self.done.get(old).is_some_and(|new| new != old);
                read.coordinates.iter().any(has_changed)
                    && seen.insert((
                        read.source,
                        &read.coordinates,
                        &read.unfiltered,
                        read.happens,
                    ))
            })
            .cloned()
            .collect();
        // A copy keeps what has not been evaluated out of `done`.
        let mut guard = self.clone();
        for read in &mut rewritten {
            for index in read.coordinates.iter_mut().chain(&mut read.unfiltered) {
                *index = guard.apply(algebra, *index);
            }
        }
        reads.extend(rewritten);
    }
}

impl Rewrite for Guard {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        !algebra.has_effect(expr) || self.evaluated.contains(&expr)
    }

    fn finish(&mut self, algebra: &mut Algebra, rebuilt: Expr) -> Expr {
        if !algebra.has_effect(rebuilt) {
            return rebuilt;
        }
        let mut node = algebra[rebuilt].clone();
        node.operands[0] = match node.op {
            Op::Call(_) | Op::Print(_) => algebra.and(self.condition, node.operands[0]),
            Op::Require(_) => {
                let is_skipped = algebra.not(self.condition);
                algebra.or(is_skipped, node.operands[0])
            }
            _ => {
                self.has_seen_fold |= matches!(node.op, Op::Fold { .. });
                return rebuilt;
            }
        };
        algebra.make(node.op, node.ty, &node.operands)
    }
}
