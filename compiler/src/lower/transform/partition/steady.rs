//! Finds where in a loop no clamp, boundary condition or tail has any effect.
//!
//! A `min` or `max` is expected to take the side that follows the loop, and a `Likely` condition
//! to hold. Solving those expectations for the counter gives the steady range.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::algebra::{Algebra, Expr, Interval, Intervals, Op, Rewrite, Type, Var};
use crate::lower::stmt::Loop;
use crate::pipeline::BinaryOp;

/// The loops inside the one that is being partitioned.
#[derive(Default)]
pub(super) struct Inside {
    /// The counters of those that an expectation must hold across.
    pub spanned: Intervals,
    /// The counters of those that are partitioned by themselves, and the results of calls.
    pub independent: FxHashSet<Var>,
    pub lanes: FxHashSet<Var>,
}

/// Rewrites a loop's body for the steady part, and finds that part's range.
pub(super) struct Steady {
    counter: Var,
    whole: Interval,
    pub range: Interval,
    pub inside: Inside,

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
            return rebuilt;
        };
        let Some(range) = self.solve(algebra, margin) else {
            return rebuilt;
        };
        self.range = range;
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
            inside,

            done: FxHashMap::default(),
            margins: FxHashSet::default(),
            affected_lanes: FxHashSet::default(),
        }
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
            // The guard of a clamped coordinate, such as `rfactor` and `where` leave.
            (Op::NotNegative, &[margin]) if self.margins.contains(&margin) => {
                Some((margin, algebra.boolean(true)))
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

    /// The steady range, narrowed to where `margin` is not negative in any inner iteration.
    fn solve(&mut self, algebra: &mut Algebra, margin: Expr) -> Option<Interval> {
        for var in algebra.free(margin) {
            if self.inside.independent.contains(var) {
                return None;
            }
            if let Some(range) = algebra.fold_range(*var) {
                self.inside.spanned.set(*var, range);
            }
        }
        let least = self.inside.spanned.limits(algebra, margin).0?;
        let (is_upper, limit) = self.isolate_counter(algebra, least)?;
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
        let (moving, rest) = algebra.separate(margin, self.counter);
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
