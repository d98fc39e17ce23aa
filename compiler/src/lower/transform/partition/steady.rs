//! Finds where in a loop no clamp, boundary condition or tail has any effect.
//!
//! A `min` or `max` is expected to take the side that follows the loop, and a `Likely` condition
//! to hold. Solving those expectations for the counter gives the steady range. What
//! cannot be solved for, as after `fuse`, is tested in each iteration instead.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::algebra::{Algebra, BOOL, Expr, Interval, Intervals, Op, Rewrite, Type, Var};
use crate::lower::stmt::{Block, Loop, rewrite_block};
use crate::lower::transform::residues::MOST_RESIDUES;
use crate::pipeline::BinaryOp;

/// The loops inside the one that is being partitioned.
#[derive(Default)]
pub(super) struct Inside {
    /// The counters of those that an expectation must hold across.
    pub spanned: Intervals,
    /// The counters of those that are partitioned by themselves, and the results of calls.
    pub independent: FxHashSet<Var>,
    pub lanes: FxHashSet<Var>,
    /// What the lengths of vectorized and unrolled loops are made of.
    pub tails: FxHashSet<Expr>,
}

/// Rewrites a loop's body for the steady part, and finds that part's range.
pub(super) struct Steady {
    counter: Var,
    whole: Interval,
    pub range: Interval,
    /// What must hold besides.
    pub tests: Vec<Expr>,
    pub inside: Inside,
    /// Whether the body compares something that follows the loop.
    has_comparisons: bool,
    done: FxHashMap<Expr, Expr>,
    /// What is not negative throughout `range`.
    pub margins: FxHashSet<Expr>,
    /// The vectorized loops whose lanes an expectation depends on.
    pub affected_lanes: FxHashSet<Var>,
}

impl Rewrite for Steady {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        !algebra.depends_on(expr, self.counter)
    }

    fn finish(&mut self, algebra: &mut Algebra, rebuilt: Expr) -> Expr {
        let Some((margin, expected)) = self.expectation(algebra, rebuilt) else {
            self.has_comparisons |= algebra.ty(rebuilt) == BOOL && !algebra.is_pinned(rebuilt);
            return rebuilt;
        };
        let Some(least) = self.least(algebra, margin) else {
            return rebuilt;
        };
        match self.isolate_counter(algebra, least) {
            Some((is_upper, limit)) => match self.narrowed(algebra, is_upper, limit) {
                Some(range) => self.range = range,
                None => return rebuilt,
            },
            None if self.inside.tails.contains(&rebuilt)
                || self.is_clamp_of_tile(algebra, margin, least) =>
            {
                self.tests.push(algebra.not_negative(least));
            }
            None => return rebuilt,
        }
        self.margins.insert(margin);
        let lanes = algebra
            .free(margin)
            .iter()
            .filter(|var| self.inside.lanes.contains(var));
        self.affected_lanes.extend(lanes);
        expected
    }
}

impl Steady {
    pub(super) fn new(each: &Loop, inside: Inside) -> Self {
        Self {
            counter: each.counter,
            whole: each.range,
            range: each.range,
            tests: Vec::new(),
            inside,
            has_comparisons: false,
            done: FxHashMap::default(),
            margins: FxHashSet::default(),
            affected_lanes: FxHashSet::default(),
        }
    }

    /// `body` as it is in the steady part.
    pub(super) fn simplify(&mut self, algebra: &mut Algebra, body: Block) -> Block {
        let body = rewrite_block(algebra, body, self);
        if !self.has_comparisons || self.margins.is_empty() {
            return body;
        }
        let mut margins: Vec<_> = self.margins.iter().copied().collect();
        margins.sort_unstable();
        let mut settled = Settled {
            counter: self.counter,
            margins,
            done: FxHashMap::default(),
        };
        rewrite_block(algebra, body, &mut settled)
    }

    /// An index that is usually not negative, and what `expr` is then.
    fn expectation(&self, algebra: &mut Algebra, expr: Expr) -> Option<(Expr, Expr)> {
        let node = &algebra[expr];
        if algebra.is_pinned(expr) {
            return None;
        }
        match (&node.op, &node.operands[..]) {
            (Op::Likely, &[condition]) if algebra[condition].op == Op::NotNegative => {
                Some((algebra[condition].operands[0], algebra.boolean(true)))
            }
            (&Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max)), &[a, b])
                if node.ty == Type::Index =>
            {
                let (moving, limit) = match (
                    algebra.depends_on(a, self.counter),
                    algebra.depends_on(b, self.counter),
                ) {
                    (true, false) => (a, b),
                    (false, true) => (b, a),
                    _ => return None,
                };
                let (lesser, greater) = if op == BinaryOp::Min {
                    (moving, limit)
                } else {
                    (limit, moving)
                };
                Some((algebra.subtract(greater, lesser), moving))
            }
            _ => None,
        }
    }

    /// Whether a margin differs between lanes, and its `least` follows a part of a fused loop.
    fn is_clamp_of_tile(&self, algebra: &Algebra, margin: Expr, least: Expr) -> bool {
        let is_lane = |var: &Var| self.inside.lanes.contains(var);
        let is_part = |&expr: &Expr| {
            let node = &algebra[expr];
            matches!(node.op, Op::Binary(BinaryOp::Divide | BinaryOp::Remainder))
                && algebra[node.operands[0]].op == Op::Variable(self.counter)
        };
        algebra.free(margin).iter().any(is_lane) && algebra.nodes_of(&[least]).iter().any(is_part)
    }

    /// Up to which iteration (true), or from which (false), `margin` is never negative.
    pub(super) fn limit(&mut self, algebra: &mut Algebra, margin: Expr) -> Option<(bool, Expr)> {
        let least = self.least(algebra, margin)?;
        self.isolate_counter(algebra, least)
    }

    /// The least that `margin` is in any inner iteration.
    fn least(&mut self, algebra: &mut Algebra, margin: Expr) -> Option<Expr> {
        for var in algebra.free(margin) {
            if self.inside.independent.contains(var) {
                return None;
            }
            if let Some(range) = algebra.fold_range(*var) {
                self.inside.spanned.set(*var, range);
            }
        }
        self.inside.spanned.limits(algebra, margin).0
    }

    /// The steady range, with one more limit.
    fn narrowed(&self, algebra: &mut Algebra, is_upper: bool, limit: Expr) -> Option<Interval> {
        // A limit that leaves almost nothing shows that the expectation was wrong.
        let kept = if is_upper {
            Interval {
                last: limit,
                ..self.whole
            }
        } else {
            Interval {
                first: limit,
                ..self.whole
            }
        };
        let [length, kept] = [self.whole, kept].map(|range| algebra.size(range));
        if algebra.greatest(kept) * 8 < algebra.greatest(length) && algebra.greatest(kept) < 16 {
            return None;
        }
        Some(match is_upper {
            true => Interval {
                last: algebra.min(self.range.last, limit),
                ..self.range
            },
            false => Interval {
                first: algebra.max(self.range.first, limit),
                ..self.range
            },
        })
    }

    /// Rewrites `margin >= 0` as `counter <= limit` (true) or `counter >= limit` (false).
    fn isolate_counter(&self, algebra: &mut Algebra, margin: Expr) -> Option<(bool, Expr)> {
        let (mut moving, mut rest) = algebra.separate(margin, self.counter);
        // In `x / 2 + 2 * (x % 2)`, the remainder may as well be at its worst.
        if moving.terms.len() > 1 {
            moving.terms.retain(|&mut (atom, coefficient)| {
                let divisor = algebra
                    .as_binary(atom, BinaryOp::Remainder)
                    .and_then(|(_, divisor)| algebra.as_index(divisor));
                let small = divisor.filter(|divisor| (1..=MOST_RESIDUES).contains(divisor));
                let worst = small.and_then(|divisor| coefficient.min(0).checked_mul(divisor - 1));
                let constant = worst.and_then(|worst| rest.constant.checked_add(worst));
                rest.constant = constant.unwrap_or(rest.constant);
                constant.is_none()
            });
        }
        let [(atom, coefficient)] = moving.terms[..] else {
            return None;
        };
        let rest = algebra.sum(&rest);
        let room = algebra.divide_by(rest, coefficient.checked_abs()?);
        let is_upper = coefficient < 0;
        let limit = if is_upper {
            room
        } else {
            algebra.scale(room, -1)
        };
        if algebra[atom].op == Op::Variable(self.counter) {
            return Some((is_upper, limit));
        }
        let (dividend, divisor) = algebra.as_quotient(atom)?;
        let limit = algebra.scale(limit, divisor);
        let margin = if is_upper {
            let limit = algebra.offset(limit, divisor - 1);
            algebra.subtract(limit, dividend)
        } else {
            algebra.subtract(dividend, limit)
        };
        self.isolate_counter(algebra, margin)
    }
}

/// Decides the comparisons that follow from the margins, such as the test beside a clamp.
struct Settled {
    counter: Var,
    margins: Vec<Expr>,
    done: FxHashMap<Expr, Expr>,
}

impl Rewrite for Settled {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        !algebra.depends_on(expr, self.counter)
    }

    fn finish(&mut self, algebra: &mut Algebra, rebuilt: Expr) -> Expr {
        if algebra.ty(rebuilt) != BOOL || algebra.is_pinned(rebuilt) {
            return rebuilt;
        }
        let varies = |algebra: &Algebra, expr| algebra.depends_on(expr, self.counter);
        let negation = algebra.not(rebuilt);
        let (comparison, is_negated) = match algebra.comparison(rebuilt, &varies) {
            Some(comparison) => (comparison, false),
            None if let Some(comparison) = algebra.comparison(negation, &varies) => {
                (comparison, true)
            }
            None => return rebuilt,
        };
        let opposites: Vec<_> = (comparison.margins.iter())
            .map(|&margin| algebra.opposite(margin))
            .collect();
        let is_known = |&index: &Expr| {
            (self.margins.iter()).any(|&margin| algebra.proves_ordered(margin, index))
        };
        let holds = match comparison.headroom.iter().all(is_known) {
            true if comparison.margins.iter().all(is_known) => true,
            true if opposites.iter().any(is_known) => false,
            _ => return rebuilt,
        };
        algebra.boolean(holds != is_negated)
    }
}
