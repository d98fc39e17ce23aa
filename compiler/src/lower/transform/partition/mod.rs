//! Loop partitioning: splits a loop into a steady part, where no clamp, boundary condition or
//! tail has any effect, and its edges.
//!
//! ```text
//! for x in 0..=n - 1:                      out[0] = a[0]
//!   out[x] = a[max(x - 1, 0)]              for x in 1..=n - 1:  out[x] = a[x - 1]
//! ```

mod choice;
mod overlap;
mod steady;

use rustc_hash::FxHashSet;
use sylvite_verifier::stack::grow;

use self::steady::{Inside, Steady};
use crate::lower::algebra::{Algebra, Expr, Interval, Op, Var};
use crate::lower::gpu::has_gpu_loops;
use crate::lower::stmt::{Block, Loop, Stmt, all_exprs, substitute, walk};
use crate::schedule::{LoopKind, Partition};

/// Each partition doubles the code inside it, so only this many may nest.
const MOST_NESTED_PARTITIONS: u32 = 3;
/// How many more may nest where the schedule demands them.
const MOST_FORCED_PARTITIONS: u32 = 3;
/// How often a loop may be split again at the condition of a `select`.
const MOST_NESTED_CHOICES: u32 = 3;
/// A reduction this short is a stencil: its clamps are the concern of the loop around it.
const LONGEST_STENCIL: i64 = 64;

/// A loop no longer than this keeps clamps that cost one scalar instruction.
const SHORTEST_SCALAR_PARTITION: i64 = 16;
/// A clamped vector stays one at the edges if it gathers no more elements than this.
const MOST_GATHERED_AT_EDGES: usize = 32;

pub(crate) fn partition(algebra: &mut Algebra, block: Block) -> Block {
    let has_kernels = block.iter().any(has_gpu_loops);
    Partitioner {
        has_kernels,
        algebra,
        choices_left: MOST_NESTED_CHOICES,
        forced_left: MOST_FORCED_PARTITIONS,
    }
    .block(block, MOST_NESTED_PARTITIONS)
}

struct Partitioner<'a> {
    has_kernels: bool,
    algebra: &'a mut Algebra,
    choices_left: u32,
    forced_left: u32,
}

impl Partitioner<'_> {
    fn block(&mut self, block: Block, budget: u32) -> Block {
        let mut result = Block::new();
        for mut stmt in block {
            match stmt {
                // A copy of a loop around a kernel would be a second kernel.
                Stmt::For(_) if self.has_kernels && has_gpu_loops(&stmt) => {}
                Stmt::For(each)
                    if !each.is_edge
                        && matches!(each.kind, LoopKind::Serial | LoopKind::Parallel)
                        && match each.partition {
                            Partition::Auto => budget > 0,
                            Partition::Always => budget + self.forced_left > 0,
                            Partition::Never => false,
                        } =>
                {
                    let forced =
                        u32::from(each.partition == Partition::Always).min(self.forced_left);
                    self.forced_left -= forced;
                    result.extend(self.partition(each, budget + forced));
                    self.forced_left += forced;
                    continue;
                }
                Stmt::For(Loop {
                    kind: LoopKind::Vectorized,
                    ..
                }) => {}
                _ => stmt
                    .blocks_mut()
                    .for_each(|inner| *inner = grow(|| self.block(std::mem::take(inner), budget))),
            }
            result.push(stmt);
        }
        result
    }

    fn partition(&mut self, mut each: Loop, budget: u32) -> Block {
        let inside = self.inside(&each.body);
        if self.choices_left > 0
            && !inside.lanes.is_empty()
            && inside.independent.is_empty()
            && let Some(parts) = self.split_at_choice(&each, budget)
        {
            return parts;
        }
        let is_short = each
            .constant_size(self.algebra)
            .is_some_and(|size| size <= SHORTEST_SCALAR_PARTITION);
        let is_innermost = inside.independent.is_empty() && !is_short;
        let mut steady = Steady::new(&each, inside);
        let fast = steady.simplify(self.algebra, each.body.clone());
        let is_worthwhile = !steady.margins.is_empty()
            && (is_innermost
                || each.partition == Partition::Always
                || !steady.affected_lanes.is_empty()
                || self.ragged_loops(&fast) < self.ragged_loops(&each.body));
        let runs = self.algebra.is_occupied(steady.range);
        if !is_worthwhile || self.algebra.as_bool(runs) == Some(false) {
            each.body = self.block(each.body, budget);
            return vec![Stmt::For(each)];
        }
        if let Some(overlapped) = self.overlap(&each, &steady) {
            return overlapped;
        }
        let general = std::mem::take(&mut each.body);
        if each.kind == LoopKind::Parallel || !steady.tests.is_empty() {
            each.body = self.branch(&each, fast, general, &steady, budget);
            return vec![Stmt::For(each)];
        }
        self.split_range(&each, fast, general, &steady, budget)
    }

    fn inside(&mut self, block: &Block) -> Inside {
        let mut inside = Inside::default();
        self.survey(block, false, &mut inside);
        inside
    }

    fn survey(&mut self, block: &Block, in_vector: bool, inside: &mut Inside) {
        for stmt in block {
            let mut in_vector = in_vector;
            match stmt {
                Stmt::For(each) if each.is_expanded() => {
                    inside
                        .tails
                        .extend(self.algebra.nodes_of(&[each.range.last]));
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

    /// Keeps one loop, and chooses in each iteration.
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
        let is_steady = self
            .algebra
            .all(sides.into_iter().chain(steady.tests.iter().copied()));
        self.make_compact(&mut general, each.counter, &steady.affected_lanes);
        let fast = self.block(fast, budget - 1);
        let general = self.block(general, budget - 1);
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
        let algebra = &mut *self.algebra;
        let whole = each.range;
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
            (true, true) => self.at_both_edges(
                each,
                [prologue, epilogue],
                |partitioner, range, is_prologue| {
                    [
                        edge(partitioner, range),
                        Stmt::when(partitioner.algebra, is_prologue, middle),
                    ]
                    .concat()
                },
            ),
        }
    }

    /// Lets one copy of a body serve both edges. `body` gets a range, and whether it is the first.
    fn at_both_edges(
        &mut self,
        each: &Loop,
        [before, after]: [Interval; 2],
        body: impl FnOnce(&mut Self, Interval, Expr) -> Block,
    ) -> Block {
        let algebra = &mut *self.algebra;
        let sides = Interval {
            first: algebra.index(0),
            last: algebra.index(1),
        };
        let counter = algebra.new_counter("edge", sides.first, sides.last);
        let side = algebra.variable(counter);
        let is_first = algebra.is_zero(side);
        let range = Interval {
            first: algebra.select(is_first, before.first, after.first),
            last: algebra.select(is_first, before.last, after.last),
        };
        vec![Stmt::For(Loop {
            counter,
            range: sides,
            origin: sides.first,
            is_reduction: false,
            body: body(self, range, is_first),
            ..each.clone()
        })]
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

    /// Whether a vectorized loop would gather so much at the edges that a plain loop is better.
    fn gathers_much(&mut self, each: &Loop, affected_lanes: &FxHashSet<Var>) -> bool {
        if !affected_lanes.contains(&each.counter) {
            return false;
        }
        let loads = all_exprs(self.algebra, &each.body)
            .into_iter()
            .filter(|&expr| matches!(self.algebra[expr].op, Op::Load(_)));
        loads.count() * (self.algebra.greatest(each.range.last) + 1) as usize
            > MOST_GATHERED_AT_EDGES
    }

    /// Edges run rarely, so their ragged or clamped vectors become plain loops. A row of
    /// vectors within an edge has a tail of its own, and is left for its own loop to partition.
    fn make_compact(&mut self, block: &mut Block, counter: Var, affected_lanes: &FxHashSet<Var>) {
        for stmt in block {
            if let Stmt::For(row) = stmt
                && row.kind == LoopKind::Serial
                && let [Stmt::For(vector)] = &row.body[..]
                && vector.kind == LoopKind::Vectorized
                && self.algebra.depends_on(vector.range.last, row.counter)
            {
                continue;
            }
            if let Stmt::For(each) = stmt
                && each.is_expanded()
            {
                let size = self.algebra.size(each.range);
                if self.algebra.depends_on(size, counter) || self.gathers_much(each, affected_lanes)
                {
                    each.kind = LoopKind::Serial;
                    each.is_edge = true;
                }
            }
            stmt.blocks_mut()
                .for_each(|inner| self.make_compact(inner, counter, affected_lanes));
        }
    }
}
