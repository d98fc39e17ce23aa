//! Partitions a loop over vectors by elements.
//!
//! Plain partitioning gives a whole vector to an edge if one of its lanes needs that. Here the first
//! and last vectors move inwards instead, and only the elements that a clamp affects are left over.
//! In an update, a vector that has moved leaves the elements that it overlaps as they are.

use super::Partitioner;
use super::steady::Steady;
use crate::lower::algebra::{Algebra, Expr, Interval, Op, Type, Var};
use crate::lower::stmt::{Block, Loop, Stmt, all_exprs, substitute, walk};
use crate::lower::transform::residues::{MOST_RESIDUES, as_division};
use crate::pipeline::BinaryOp;
use crate::schedule::LoopKind;

/// A body with no more expressions than this would feel the clamp on each vector's start, and is
/// cheap to compile twice.
const LARGEST_REPEATED_BODY: usize = 48;

/// What happens to an element that two vectors cover.
#[derive(Clone, Copy, PartialEq)]
enum Repetition {
    /// It is computed twice, to the same value.
    Harmless,
    /// The later vector must leave it alone.
    Masked,
}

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
        if !has_plain_edges || !by_vectors.tests.is_empty() {
            return None;
        }
        let repetition = repetition(self.algebra, vector)?;
        let elements = self.over_elements(each, vector, lanes, range)?;
        let mut inside = self.inside(&elements.body);
        inside.tails.clear();
        let mut steady = Steady::new(&elements, inside);
        let fast = steady.simplify(self.algebra, elements.body.clone());
        let exprs = all_exprs(self.algebra, &fast);
        let is_large = exprs.len() > LARGEST_REPEATED_BODY;
        let divisors: Vec<_> = exprs
            .into_iter()
            .filter_map(|expr| divisor(self.algebra, expr, elements.counter))
            .collect();
        if divisors.iter().any(|&divisor| divisor > MOST_RESIDUES) {
            return None;
        }

        let last_start = self.algebra.offset(steady.range.last, 1 - lanes);
        let has_vector = self.algebra.ordered(steady.range.first, last_start);
        let vectors = Vectors {
            each,
            element: elements.counter,
            lane: vector.counter,
            lanes,
            body: fast,
        };
        let vectors = match repetition {
            Repetition::Harmless if is_large && divisors.is_empty() => {
                vectors.clamped(self.algebra, steady.range)
            }
            _ => self.with_ends_apart(&vectors, steady.range, repetition),
        };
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

    /// A loop over the vectors that start where they used to, and then the two that have moved.
    fn with_ends_apart(
        &mut self,
        vectors: &Vectors,
        steady: Interval,
        repetition: Repetition,
    ) -> Block {
        let algebra = &mut *self.algebra;
        let Vectors { each, lanes, .. } = *vectors;
        let last_start = algebra.offset(steady.last, 1 - lanes);
        let [is_first_usual, is_last_usual] = [steady.first, last_start].map(|start| {
            let excess = algebra.remainder_by(start, lanes);
            algebra.is_zero(excess)
        });
        let first_usual = algebra.offset(steady.first, lanes - 1);
        let [first, last] = [first_usual, last_start].map(|start| algebra.divide_by(start, lanes));
        let usual = vectors.usual_start(algebra);
        let middle = Loop {
            range: Interval { first, last },
            body: vectors.starting_at(algebra, usual),
            ..each.clone()
        }
        .simplified(algebra);

        let covered_first = algebra.scale(first, lanes);
        let after_last = algebra.offset(last, 1);
        let covered_end = algebra.scale(after_last, lanes);
        let moved_to = |algebra: &mut Algebra, start, is_first| {
            let is_usual = algebra.select(is_first, is_first_usual, is_last_usual);
            let is_moved = algebra.not(is_usual);
            let mut body = vectors.starting_at(algebra, start);
            if repetition == Repetition::Masked {
                let covered = algebra.select(is_first, covered_first, covered_end);
                let boundary = algebra.subtract(covered, start);
                let lane = algebra.variable(vectors.lane);
                let is_late = algebra.ordered(boundary, lane);
                let is_new = algebra.binary(BinaryOp::NotEqual, is_late, is_first);
                keep_unless(algebra, &mut body, is_new);
            }
            Stmt::when(algebra, is_moved, body)
        };
        let moved = if algebra.as_bool(is_first_usual) == Some(true) {
            let is_first = algebra.boolean(false);
            moved_to(algebra, last_start, is_first)
        } else {
            let starts = [steady.first, last_start].map(Interval::point);
            self.at_both_edges(each, starts, |partitioner, start, is_first| {
                moved_to(partitioner.algebra, start.first, is_first)
            })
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

/// The steady body of a loop over vectors, in terms of the element that each lane computes.
struct Vectors<'a> {
    each: &'a Loop,
    element: Var,
    lane: Var,
    lanes: i64,
    body: Block,
}

impl Vectors<'_> {
    fn usual_start(&self, algebra: &mut Algebra) -> Expr {
        let outer = algebra.variable(self.each.counter);
        algebra.scale(outer, self.lanes)
    }

    fn starting_at(&self, algebra: &mut Algebra, start: Expr) -> Block {
        let lane = algebra.variable(self.lane);
        let position = algebra.add(start, lane);
        substitute(algebra, self.body.clone(), self.element, position)
    }

    /// One loop, which clamps the start of each vector to keep it in `steady`.
    fn clamped(&self, algebra: &mut Algebra, steady: Interval) -> Block {
        let usual = self.usual_start(algebra);
        let last_start = algebra.offset(steady.last, 1 - self.lanes);
        let mut start = algebra.min(usual, last_start);
        let excess = algebra.remainder_by(steady.first, self.lanes);
        if algebra.as_index(excess) != Some(0) {
            start = algebra.max(start, steady.first);
        }
        let [first, last] =
            [steady.first, steady.last].map(|end| algebra.divide_by(end, self.lanes));
        Loop {
            range: Interval { first, last },
            body: self.starting_at(algebra, start),
            ..self.each.clone()
        }
        .simplified(algebra)
    }
}

/// Makes the stores in `block` change nothing in the lanes that are not `is_new`.
fn keep_unless(algebra: &mut Algebra, block: &mut Block, is_new: Expr) {
    for stmt in block {
        if let Stmt::Store(store) = stmt {
            for write in &mut store.writes {
                let ty = algebra.ty(write.value);
                let unchanged = match write.atomic {
                    Some(atomic) => algebra.constant(atomic.identity(ty.scalar(), true)),
                    None => algebra.make(Op::Load(write.memory), ty, &[write.offset]),
                };
                write.value = algebra.select(is_new, write.value, unchanged);
            }
        }
        for inner in stmt.blocks_mut() {
            keep_unless(algebra, inner, is_new);
        }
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

/// `None` if the lanes of `vector` cannot be run twice, or out of their order.
fn repetition(algebra: &Algebra, vector: &Loop) -> Option<Repetition> {
    let mut writes = Vec::new();
    let mut only_stores = true;
    walk(&vector.body, &mut |stmt| match stmt {
        Stmt::Store(store) => writes.extend(&store.writes),
        Stmt::For(each) => {
            // Such as the channels of a pixel, which stay together.
            let is_whole_vector = each.kind == LoopKind::Vectorized
                && algebra.as_index(each.range.first).is_some()
                && algebra.as_index(each.range.last).is_some();
            only_stores &=
                is_whole_vector || matches!(each.kind, LoopKind::Serial | LoopKind::Unrolled)
        }
        _ => only_stores = false,
    });
    let exprs = all_exprs(algebra, &vector.body);
    if !only_stores || exprs.iter().any(|&expr| algebra.has_effect(expr)) {
        return None;
    }
    let is_written = |&expr: &Expr| {
        writes
            .iter()
            .any(|write| algebra[expr].op == Op::Load(write.memory))
    };
    let is_scattered = writes.iter().any(|write| algebra.is_pinned(write.offset));
    match writes.iter().all(|write| write.atomic.is_some()) {
        _ if is_scattered && vector.is_reduction => None,
        true => Some(Repetition::Masked),
        false if !exprs.iter().any(is_written) => Some(Repetition::Harmless),
        false => (!vector.is_reduction).then_some(Repetition::Masked),
    }
}

/// What `expr` divides the element by, if anything. A divisor that is not constant counts as large.
fn divisor(algebra: &Algebra, expr: Expr, element: Var) -> Option<i64> {
    let node = &algebra[expr];
    let divides = node.ty == Type::Index
        && matches!(node.op, Op::Binary(BinaryOp::Divide | BinaryOp::Remainder))
        && algebra.depends_on(expr, element);
    divides.then(|| as_division(algebra, expr).map_or(i64::MAX, |division| division.1))
}
