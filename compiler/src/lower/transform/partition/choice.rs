//! Splits a loop over vectors where a `select` on its coordinate changes arms, if an arm clamps
//! that coordinate. No steady part could hold the points of both arms.
//!
//! ```text
//! for x in 0..=n - 1:                                     for x in 0..=w - 1:  a[x]
//!   select(x < w, a[min(x, w - 1)], b[max(x - w, 0)])     for x in w..=n - 1:  b[x - w]
//! ```

use super::Partitioner;
use super::steady::{Inside, Steady};
use crate::lower::algebra::{Algebra, Expr, Interval, Op, Substitution, Type, Var};
use crate::lower::stmt::{Block, Loop, all_exprs, rewrite_block};
use crate::pipeline::BinaryOp;
use crate::schedule::LoopKind;

/// A part with no more iterations than this is an edge like any other.
const LONGEST_EDGE: i128 = 4;

/// Where a condition keeps one value in all lanes: up to a limit, or from one on.
struct Side {
    holds: bool,
    limit: Expr,
}

impl Partitioner<'_> {
    /// `None` if the loop makes no such choice.
    pub(super) fn split_at_choice(&mut self, each: &Loop, budget: u32) -> Option<Block> {
        let conditions = choices(self.algebra, each);
        let (condition, [early, late]) = conditions
            .into_iter()
            .find_map(|condition| Some((condition, self.sides(each, condition)?)))?;
        let algebra = &mut *self.algebra;
        let whole = each.range;
        let end = algebra.offset(whole.last, 1);
        let after_early = algebra.offset(early.limit, 1);
        let mixed = algebra.clamp(after_early, whole.first, end);
        let late_start = algebra.clamp(late.limit, mixed, end);
        let parts = [
            (whole.first, mixed, Some(early.holds)),
            (mixed, late_start, None),
            (late_start, end, Some(late.holds)),
        ];
        let mut block = Block::new();
        for (first, end, holds) in parts {
            let mut facts = Substitution::default();
            if let Some(holds) = holds {
                let negation = self.algebra.not(condition);
                for (known, value) in [(condition, holds), (negation, !holds)] {
                    let value = self.algebra.boolean(value);
                    facts.replace(self.algebra, known, value);
                }
            }
            let mut body = rewrite_block(self.algebra, each.body.clone(), &mut facts);
            if holds.is_none() {
                let lanes = self.inside(&body).lanes;
                self.make_compact(&mut body, each.counter, &lanes);
            }
            let part = Loop {
                range: Interval {
                    first,
                    last: self.algebra.offset(end, -1),
                },
                body,
                is_edge: holds.is_none(),
                ..each.clone()
            };
            let part = part.simplified(self.algebra);
            self.choices_left -= 1;
            block.extend(self.block(part, budget));
            self.choices_left += 1;
        }
        Some(block)
    }

    /// The earlier side and the later one.
    fn sides(&mut self, each: &Loop, condition: Expr) -> Option<[Side; 2]> {
        let inside: Inside = self.inside(&each.body);
        let algebra = &mut *self.algebra;
        let free = algebra.free(condition);
        free.iter().find(|var| inside.lanes.contains(var))?;
        let varies = |algebra: &Algebra, expr| !algebra.free(expr).is_empty();
        let comparison = algebra.comparison(condition, &varies)?;
        let [margin] = comparison.margins[..] else {
            return None;
        };
        let mut solver = Steady::new(each, inside);
        let mut is_exact = algebra.boolean(true);
        for room in comparison.headroom {
            let (is_upper, limit) = solver.limit(algebra, room)?;
            let is_clear = match is_upper {
                true => algebra.ordered(each.range.last, limit),
                false => algebra.ordered(limit, each.range.first),
            };
            is_exact = algebra.and(is_exact, is_clear);
        }
        let opposite = algebra.opposite(margin);
        let (holds_early, while_true) = solver.limit(algebra, margin)?;
        let (_, while_false) = solver.limit(algebra, opposite)?;
        let [last, first] = match holds_early {
            true => [while_true, while_false],
            false => [while_false, while_true],
        };
        let ranges = [
            Interval { last, ..each.range },
            Interval {
                first,
                ..each.range
            },
        ];
        for range in ranges {
            let size = algebra.size(range);
            (algebra.greatest(size) > LONGEST_EDGE).then_some(())?;
        }
        // If the comparison may wrap, neither side has any iterations.
        let before = algebra.offset(each.range.first, -1);
        let after = algebra.offset(each.range.last, 1);
        Some([
            Side {
                holds: holds_early,
                limit: algebra.select(is_exact, last, before),
            },
            Side {
                holds: !holds_early,
                limit: algebra.select(is_exact, first, after),
            },
        ])
    }
}

/// The parts of the conditions of the `select`s that have a clamped load in an arm.
fn choices(algebra: &mut Algebra, each: &Loop) -> Vec<Expr> {
    let mut conditions = Vec::new();
    if each.kind != LoopKind::Serial {
        return conditions;
    }
    for expr in all_exprs(algebra, &each.body) {
        let (Op::Select, &[condition, first, second]) =
            (&algebra[expr].op, &algebra[expr].operands[..])
        else {
            continue;
        };
        if !algebra.is_pinned(expr)
            || algebra.is_pinned(condition)
            || !algebra.depends_on(condition, each.counter)
        {
            continue;
        }
        let negation = algebra.not(condition);
        let mut parts = [condition, negation]
            .map(|whole| algebra.conjuncts(whole))
            .concat();
        parts.retain(|&part| algebra.depends_on(part, each.counter));
        let is_boundary = parts.iter().any(|&part| algebra[part].op == Op::Likely);
        if !is_boundary && has_clamp(algebra, &[first, second], each.counter) {
            conditions.extend(parts);
        }
    }
    conditions
}

fn has_clamp(algebra: &Algebra, arms: &[Expr], counter: Var) -> bool {
    algebra.nodes_of(arms).into_iter().any(|expr| {
        matches!(algebra[expr].op, Op::Binary(BinaryOp::Min | BinaryOp::Max))
            && algebra.ty(expr) == Type::Index
            && !algebra.is_pinned(expr)
            && algebra.depends_on(expr, counter)
    })
}
