//! Partitions a loop over vectors by elements, where computing one twice does no harm.
//!
//! Plain partitioning gives a whole vector to an edge if one of its lanes needs that. Here the first
//! and last vectors move inwards instead, and only the elements that a clamp affects are left over.

use super::Partitioner;
use super::steady::{Inside, Steady};
use crate::lower::algebra::{Algebra, Expr, Interval, Op, Type, Var};
use crate::lower::stmt::{Block, Loop, Stmt, all_exprs, rewrite_block, substitute, walk};
use crate::pipeline::BinaryOp;
use crate::schedule::LoopKind;

/// A body with no more expressions than this would feel the clamp on each vector's start, and is
/// cheap to compile twice.
const LARGEST_REPEATED_BODY: usize = 48;

impl Partitioner<'_> {
    /// `None` if the loop has another form, or its edges would be vectors anyway.
    pub(super) fn overlap(&mut self, each: &Loop, by_vectors: &Steady) -> Option<Block> {
        let vector = only_vector(&each.body).filter(|_| each.kind == LoopKind::Serial)?;
        let lanes = self.algebra.greatest(vector.range.last) as i64 + 1;
        let range = element_range(self.algebra, each, vector, lanes)?;
        let has_unknown_tail = self.algebra.depends_on(vector.range.last, each.counter)
            && self.algebra.as_index(range.last).is_none();
        let has_plain_edges =
            has_unknown_tail || self.gathers_much(vector, &by_vectors.affected_lanes);
        if !has_plain_edges || !can_repeat(self.algebra, &vector.body) {
            return None;
        }
        let elements = self.over_elements(each, vector, lanes, range)?;
        let mut inside = Inside::default();
        self.survey(&elements.body, false, &mut inside);
        let mut steady = Steady::new(&elements, inside);
        let fast = rewrite_block(self.algebra, elements.body.clone(), &mut steady);
        if all_exprs(self.algebra, &fast)
            .into_iter()
            .any(|expr| divides(self.algebra, expr, elements.counter))
        {
            return None;
        }

        let last_start = self.algebra.offset(steady.range.last, 1 - lanes);
        let has_vector = self.algebra.ordered(steady.range.first, last_start);
        let vectors = self.over_vectors(each, elements.counter, fast, steady.range, lanes);
        let edges = self.left_over(elements, steady.range, has_vector);
        Some([Stmt::when(self.algebra, has_vector, vectors), edges].concat())
    }

    /// The same points under one counter. The vectorized loop stays, but nothing uses its lane.
    fn over_elements(
        &mut self,
        each: &Loop,
        vector: &Loop,
        lanes: i64,
        range: Interval,
    ) -> Option<Loop> {
        let algebra = &mut *self.algebra;
        let name = algebra.name(vector.counter).to_owned();
        let counter = algebra.new_counter(&name, range.first, range.last);
        let element = algebra.variable(counter);
        let outer = algebra.variable(each.counter);
        let start = algebra.scale(outer, lanes);
        let lane = algebra.subtract(element, start);
        let last = algebra.index(lanes - 1);
        let body = with_vector(each.body.clone(), |mut vector| {
            vector.range.last = last;
            vec![Stmt::For(vector)]
        });
        let body = substitute(algebra, body, vector.counter, lane);
        let mut is_free = true;
        walk(&body, &mut |stmt| {
            is_free &= stmt
                .exprs()
                .iter()
                .all(|&expr| !algebra.depends_on(expr, each.counter));
        });
        is_free.then(|| Loop {
            counter,
            range,
            body,
            is_edge: true,
            ..each.clone()
        })
    }

    /// Whole vectors that cover `steady`. All but the first and last start where they used to.
    fn over_vectors(
        &mut self,
        each: &Loop,
        element: Var,
        body: Block,
        steady: Interval,
        lanes: i64,
    ) -> Block {
        let Some(lane) = only_vector(&body).map(|vector| vector.counter) else {
            return Block::new();
        };
        let algebra = &mut *self.algebra;
        let is_small = all_exprs(algebra, &body).len() <= LARGEST_REPEATED_BODY;
        let outer = algebra.variable(each.counter);
        let lane = algebra.variable(lane);
        let starting_at = |algebra: &mut Algebra, start| {
            let position = algebra.add(start, lane);
            substitute(algebra, body.clone(), element, position)
        };
        let usual = algebra.scale(outer, lanes);
        let last_start = algebra.offset(steady.last, 1 - lanes);
        let [is_first_usual, is_last_usual] = [steady.first, last_start].map(|start| {
            let excess = algebra.remainder_by(start, lanes);
            algebra.is_zero(excess)
        });
        let moves_first = algebra.as_bool(is_first_usual) != Some(true);
        if !is_small {
            let start = algebra.min(usual, last_start);
            let start = if moves_first {
                algebra.max(start, steady.first)
            } else {
                start
            };
            let [first, last] =
                [steady.first, steady.last].map(|end| algebra.divide_by(end, lanes));
            let range = Interval { first, last };
            let body = starting_at(algebra, start);
            return Loop {
                range,
                body,
                ..each.clone()
            }
            .simplified(algebra);
        }
        let first_usual = algebra.offset(steady.first, lanes - 1);
        let [first, last] = [first_usual, last_start].map(|start| algebra.divide_by(start, lanes));
        let range = Interval { first, last };
        let body = starting_at(algebra, usual);
        let middle = Loop {
            range,
            body,
            ..each.clone()
        }
        .simplified(algebra);
        let moved_to = |algebra: &mut Algebra, start, is_usual| {
            let is_moved = algebra.not(is_usual);
            let body = starting_at(algebra, start);
            Stmt::when(algebra, is_moved, body)
        };
        let moved = if moves_first {
            let starts = [steady.first, last_start].map(Interval::point);
            self.at_both_edges(each, starts, |partitioner, start, is_first| {
                let is_usual = partitioner
                    .algebra
                    .select(is_first, is_first_usual, is_last_usual);
                moved_to(partitioner.algebra, start.first, is_usual)
            })
        } else {
            moved_to(algebra, last_start, is_last_usual)
        };
        [middle, moved].concat()
    }

    /// A plain loop over the elements that no vector covers.
    fn left_over(&mut self, mut elements: Loop, steady: Interval, has_vector: Expr) -> Block {
        let algebra = &mut *self.algebra;
        let whole = elements.range;
        elements.body = with_vector(elements.body, |vector| vector.body);
        let before_steady = algebra.offset(steady.first, -1);
        let end = algebra.offset(whole.last, 1);
        let after_steady = algebra.offset(steady.last, 1);
        let before = Interval {
            first: whole.first,
            last: algebra.select(has_vector, before_steady, whole.last),
        };
        let after = Interval {
            first: algebra.select(has_vector, after_steady, end),
            last: whole.last,
        };
        if steady.last == whole.last {
            return Loop {
                range: before,
                ..elements
            }
            .simplified(algebra);
        }
        let template = Loop {
            body: Block::new(),
            ..elements
        };
        self.at_both_edges(&template, [before, after], |partitioner, range, _| {
            Loop { range, ..elements }.simplified(partitioner.algebra)
        })
    }
}

/// The vectorized loop that is all of `block`, but for serial and unrolled loops around it.
fn only_vector(block: &Block) -> Option<&Loop> {
    match &block[..] {
        [Stmt::For(each)] if each.kind == LoopKind::Vectorized => Some(each),
        [Stmt::For(each)] if matches!(each.kind, LoopKind::Serial | LoopKind::Unrolled) => {
            only_vector(&each.body)
        }
        _ => None,
    }
}

/// Replaces what [`only_vector`] finds.
fn with_vector(mut block: Block, replace: impl FnOnce(Loop) -> Block) -> Block {
    match block.pop() {
        Some(Stmt::For(each)) if each.kind == LoopKind::Vectorized => replace(each),
        Some(Stmt::For(mut each)) => {
            each.body = with_vector(each.body, replace);
            vec![Stmt::For(each)]
        }
        other => other.into_iter().collect(),
    }
}

/// The values of `lanes * outer + lane`, if all vectors but the last are whole.
fn element_range(
    algebra: &mut Algebra,
    each: &Loop,
    vector: &Loop,
    lanes: i64,
) -> Option<Interval> {
    let reach = |algebra: &mut Algebra, outer| {
        let start = algebra.scale(outer, lanes);
        algebra.offset(start, lanes - 1)
    };
    let outer = algebra.variable(each.counter);
    let start = algebra.scale(outer, lanes);
    let end = reach(algebra, outer);
    let actual_end = algebra.add(start, vector.range.last);
    let mut last = reach(algebra, each.range.last);
    if actual_end != end {
        // In a tile, the guard counts from the start of the whole row.
        let (moving, rest) = algebra.separate(actual_end, each.counter);
        let moving = algebra.sum(&moving);
        let rest = algebra.sum(&rest);
        let (a, b) = algebra.as_binary(moving, BinaryOp::Min)?;
        let a = algebra.add(a, rest);
        let b = algebra.add(b, rest);
        let limit = [(a, b), (b, a)].into_iter().find(|sides| sides.0 == end)?.1;
        last = if algebra.divide_by(limit, lanes) == each.range.last {
            limit
        } else {
            algebra.min(last, limit)
        };
    }
    let first = algebra.scale(each.range.first, lanes);
    (lanes > 2 && !algebra.depends_on(last, each.counter)).then_some(Interval { first, last })
}

/// Whether `block` only stores, and reads nothing that it writes.
fn can_repeat(algebra: &Algebra, block: &Block) -> bool {
    let mut written = Vec::new();
    let mut only_stores = true;
    walk(block, &mut |stmt| match stmt {
        Stmt::Store(store) => {
            only_stores &= store.writes.iter().all(|write| write.atomic.is_none());
            written.extend(store.writes.iter().map(|write| write.memory));
        }
        Stmt::For(each) => {
            only_stores &= matches!(each.kind, LoopKind::Serial | LoopKind::Unrolled)
        }
        _ => only_stores = false,
    });
    only_stores
        && all_exprs(algebra, block)
            .into_iter()
            .all(|expr| match algebra[expr].op {
                Op::Load(memory) => !written.contains(&memory),
                Op::Call(_) | Op::Require(_) => false,
                _ => true,
            })
}

/// Such an index has a pattern across the lanes only where a vector starts at a known multiple.
fn divides(algebra: &Algebra, expr: Expr, element: Var) -> bool {
    let node = &algebra[expr];
    node.ty == Type::Index
        && matches!(node.op, Op::Binary(BinaryOp::Divide | BinaryOp::Remainder))
        && algebra.depends_on(expr, element)
}
