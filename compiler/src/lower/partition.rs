//! Loop partitioning: splits a loop into a steady part, where no clamp, boundary condition or
//! tail has any effect, and its edges.
//!
//! A `min` or `max` is expected to take the side that follows the loop, and a `Likely` condition
//! to hold. Solving those expectations for the counter gives the steady range.

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{Algebra, Expr, Interval, Intervals, Op, Rewrite, Type, Var};
use super::stmt::{Block, Loop, Stmt, all_exprs, rewrite_block, substitute, walk};
use crate::pipeline::BinaryOp;
use crate::schedule::LoopKind;

/// Each partition doubles the code inside it, so only this many may nest.
const MOST_NESTED_PARTITIONS: u32 = 3;
/// A reduction this short is a stencil: its clamps are the concern of the loop around it.
const LONGEST_STENCIL: i64 = 64;

/// A loop no longer than this keeps clamps that cost one scalar instruction.
const SHORTEST_SCALAR_PARTITION: i64 = 16;
/// A clamped vector stays one at the edges if it gathers no more elements than this.
const MOST_GATHERED_AT_EDGES: usize = 32;

pub(super) struct Partitioner<'a> {
    pub has_kernels: bool,
    pub algebra: &'a mut Algebra,
    pub fold_ranges: &'a FxHashMap<Var, Interval>,
}

/// The loops inside the one that is being partitioned.
#[derive(Default)]
struct Inside {
    /// The counters of those that an expectation must hold across.
    spanned: Intervals,
    /// The counters of those that are partitioned by themselves, and the results of calls.
    independent: FxHashSet<Var>,
    lanes: FxHashSet<Var>,
}

/// Rewrites a loop's body for the steady part, and finds that part's range.
struct Steady<'a> {
    counter: Var,
    whole: Interval,
    range: Interval,
    inside: Inside,
    fold_ranges: &'a FxHashMap<Var, Interval>,
    done: FxHashMap<Expr, Expr>,
    has_simplified: bool,
    /// The vectorized loops whose lanes an expectation depends on.
    affected_lanes: FxHashSet<Var>,
}

impl Partitioner<'_> {
    pub(super) fn partition_all(&mut self, block: Block) -> Block {
        self.block(block, MOST_NESTED_PARTITIONS)
    }

    fn block(&mut self, block: Block, budget: u32) -> Block {
        let mut result = Block::new();
        for mut stmt in block {
            match stmt {
                // A copy of a loop around a kernel would be a second kernel.
                Stmt::For(_) if self.has_kernels && super::gpu::has_gpu_loops(&stmt) => {}
                Stmt::For(each)
                    if budget > 0
                        && !each.is_edge
                        && matches!(each.kind, LoopKind::Serial | LoopKind::Parallel) =>
                {
                    result.extend(self.partition(each, budget));
                    continue;
                }
                Stmt::For(Loop {
                    kind: LoopKind::Vectorized,
                    ..
                }) => {}
                _ => stmt
                    .blocks_mut()
                    .for_each(|inner| *inner = self.block(std::mem::take(inner), budget)),
            }
            result.push(stmt);
        }
        result
    }

    fn partition(&mut self, mut each: Loop, budget: u32) -> Block {
        let mut inside = Inside::default();
        self.survey(&each.body, false, &mut inside);
        let is_short = each
            .constant_size(self.algebra)
            .is_some_and(|size| size <= SHORTEST_SCALAR_PARTITION);
        let is_innermost = inside.independent.is_empty() && !is_short;
        let mut steady = Steady {
            counter: each.counter,
            whole: each.range,
            range: each.range,
            inside,
            fold_ranges: self.fold_ranges,
            done: FxHashMap::default(),
            has_simplified: false,
            affected_lanes: FxHashSet::default(),
        };
        let fast = rewrite_block(self.algebra, each.body.clone(), &mut steady);
        let is_worthwhile = steady.has_simplified
            && (is_innermost
                || !steady.affected_lanes.is_empty()
                || self.ragged_loops(&fast) < self.ragged_loops(&each.body));
        let runs = self.algebra.is_occupied(steady.range);
        if !is_worthwhile || self.algebra.as_bool(runs) == Some(false) {
            each.body = self.block(each.body, budget);
            return vec![Stmt::For(each)];
        }
        let general = std::mem::take(&mut each.body);
        if each.kind == LoopKind::Parallel {
            each.body = self.branch(&each, fast, general, &steady, budget);
            return vec![Stmt::For(each)];
        }
        self.split_range(&each, fast, general, &steady, budget)
    }

    fn survey(&mut self, block: &Block, in_vector: bool, inside: &mut Inside) {
        for stmt in block {
            let mut in_vector = in_vector;
            match stmt {
                Stmt::For(each) if each.is_expanded() => {
                    let last = self.algebra.greatest(each.range.last) as i64;
                    inside.spanned.set(
                        each.counter,
                        Interval {
                            first: each.range.first,
                            last: self.algebra.index(last),
                        },
                    );
                    if each.kind == LoopKind::Vectorized {
                        inside.lanes.insert(each.counter);
                        in_vector = true;
                    }
                }
                Stmt::For(each) => {
                    let is_stencil = each.is_reduction
                        && each
                            .constant_size(self.algebra)
                            .is_some_and(|size| size <= LONGEST_STENCIL);
                    let is_fixed = [each.range.first, each.range.last]
                        .iter()
                        .all(|&end| self.algebra.free(end).is_empty());
                    if is_fixed && (in_vector || is_stencil) {
                        inside.spanned.set(each.counter, each.range);
                    } else {
                        inside.independent.insert(each.counter);
                    }
                }
                Stmt::Call { result, .. } => inside.independent.extend(result),
                _ => {}
            }
            stmt.blocks()
                .for_each(|inner| self.survey(inner, in_vector, inside));
        }
    }

    /// How many vectorized and unrolled loops have no constant length.
    fn ragged_loops(&mut self, block: &Block) -> usize {
        let mut count = 0;
        walk(block, &mut |stmt| {
            count += usize::from(
                matches!(stmt, Stmt::For(each) if each.is_expanded() && each.constant_size(self.algebra).is_none()),
            );
        });
        count
    }

    /// Keeps one parallel loop, and chooses in each iteration.
    fn branch(
        &mut self,
        each: &Loop,
        fast: Block,
        mut general: Block,
        steady: &Steady,
        budget: u32,
    ) -> Block {
        let counter = self.algebra.variable(each.counter);
        let sides = [(steady.range.first, counter), (counter, steady.range.last)]
            .map(|(a, b)| self.algebra.ordered(a, b));
        let is_steady = self.algebra.all(sides);
        self.make_compact(&mut general, each.counter, &steady.affected_lanes);
        let (fast, general) = (
            self.block(fast, budget - 1),
            self.block(general, budget - 1),
        );
        Stmt::choose(self.algebra, is_steady, fast, general)
    }

    fn split_range(
        &mut self,
        each: &Loop,
        fast: Block,
        general: Block,
        steady: &Steady,
        budget: u32,
    ) -> Block {
        let (algebra, whole) = (&mut *self.algebra, each.range);
        let end = algebra.offset(whole.last, 1);
        let first = if steady.range.first == whole.first {
            whole.first
        } else {
            algebra.min(steady.range.first, end)
        };
        let before_first = algebra.offset(first, -1);
        let last = if steady.range.last == whole.last {
            whole.last
        } else {
            algebra.max(steady.range.last, before_first)
        };
        let prologue = Interval {
            first: whole.first,
            last: before_first,
        };
        let epilogue = Interval {
            first: algebra.offset(last, 1),
            last: whole.last,
        };
        let [has_prologue, has_epilogue] = [prologue, epilogue].map(|range| {
            let runs = algebra.is_occupied(range);
            algebra.as_bool(runs) != Some(false)
        });

        let middle = self.part(each, Interval { first, last }, fast, None, budget);
        let edge = |partitioner: &mut Self, range| {
            partitioner.part(each, range, general, Some(steady), budget)
        };
        match (has_prologue, has_epilogue) {
            (false, false) => middle,
            (false, true) => [middle, edge(self, epilogue)].concat(),
            (true, false) => [edge(self, prologue), middle].concat(),
            // One copy of the general body serves both edges.
            (true, true) => {
                let algebra = &mut *self.algebra;
                let sides = Interval {
                    first: algebra.index(0),
                    last: algebra.index(1),
                };
                let counter = algebra.new_counter("edge", sides.first, sides.last);
                let side = algebra.variable(counter);
                let is_prologue = algebra.is_zero(side);
                let range = Interval {
                    first: algebra.select(is_prologue, prologue.first, epilogue.first),
                    last: algebra.select(is_prologue, prologue.last, epilogue.last),
                };
                let body = [
                    edge(self, range),
                    Stmt::when(self.algebra, is_prologue, middle),
                ]
                .concat();
                vec![Stmt::For(Loop {
                    counter,
                    range: sides,
                    origin: sides.first,
                    is_reduction: false,
                    body,
                    ..each.clone()
                })]
            }
        }
    }

    /// A copy of `each` over part of its range. `edge_of` is given for an edge.
    fn part(
        &mut self,
        each: &Loop,
        range: Interval,
        mut body: Block,
        edge_of: Option<&Steady>,
        budget: u32,
    ) -> Block {
        let is_single = range.first == range.last;
        if is_single {
            body = substitute(self.algebra, body, each.counter, range.first);
        }
        if let Some(steady) = edge_of {
            self.make_compact(&mut body, each.counter, &steady.affected_lanes);
        }
        let body = self.block(body, budget - 1);
        if is_single {
            body
        } else {
            Loop {
                range,
                body,
                ..each.clone()
            }
            .simplified(self.algebra)
        }
    }

    /// How many elements the loads of a vectorized loop read.
    fn gathered(&mut self, each: &Loop) -> usize {
        let loads = all_exprs(self.algebra, &each.body)
            .into_iter()
            .filter(|&expr| matches!(self.algebra[expr].op, Op::Load(_)));
        loads.count() * (self.algebra.greatest(each.range.last) + 1) as usize
    }

    /// Edges run rarely, so their ragged or clamped vectors become plain loops.
    fn make_compact(&mut self, block: &mut Block, counter: Var, affected_lanes: &FxHashSet<Var>) {
        for stmt in block {
            if let Stmt::For(each) = stmt
                && each.is_expanded()
            {
                let size = self.algebra.size(each.range);
                let is_costly = affected_lanes.contains(&each.counter)
                    && self.gathered(each) > MOST_GATHERED_AT_EDGES;
                if self.algebra.depends_on(size, counter) || is_costly {
                    each.kind = LoopKind::Serial;
                    each.is_edge = true;
                }
            }
            stmt.blocks_mut()
                .for_each(|inner| self.make_compact(inner, counter, affected_lanes));
        }
    }
}

impl Rewrite for Steady<'_> {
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
        self.has_simplified = true;
        let lanes = algebra
            .free(margin)
            .iter()
            .filter(|var| self.inside.lanes.contains(var));
        self.affected_lanes.extend(lanes);
        expected
    }
}

impl Steady<'_> {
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

    /// The steady range, narrowed to where `margin` is not negative in any inner iteration.
    fn solve(&mut self, algebra: &mut Algebra, margin: Expr) -> Option<Interval> {
        for var in algebra.free(margin) {
            if self.inside.independent.contains(var) {
                return None;
            }
            if let Some(&range) = self.fold_ranges.get(var) {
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
        let (moving, rest) = algebra
            .linear(margin)
            .partition(|atom| algebra.depends_on(atom, self.counter));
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
