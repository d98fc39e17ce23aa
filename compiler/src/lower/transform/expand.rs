//! Unrolls loops, and leaves each vectorized loop with a constant length and a body that all its
//! lanes run alike. A loop that may be shorter gets a full version and a plain one.
//!
//! ```text
//! vectorized x in 0..=min(7, last):        if 7 <= last:  vectorized x in 0..=7: ...
//!   ...                                    else:          for x in 0..=min(7, last): ...
//! ```

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack::grow;

use super::residues::separate_residues;
use crate::lower::algebra::{Algebra, Expr, Interval, Intervals, Op, Var};
use crate::lower::context::Context;
use crate::lower::errors;
use crate::lower::stmt::{Block, Loop, Stmt, substitute};
use crate::pipeline::BinaryOp;
use crate::schedule::LoopKind;

/// Past this many new statements and expressions, unrolling is refused.
const MOST_UNROLLED_NODES: usize = 400_000;
const MOST_NESTED_LANES: i64 = 1024;

struct Expander<'a> {
    algebra: &'a mut Algebra,
    /// Counts new statements; the algebra counts expressions.
    statements: usize,
    node_limit: usize,
    /// Whether the statements are a GPU's, whose threads should not take different versions.
    is_in_kernel: bool,
    too_large: Option<Span>,
    vectorized: FxHashSet<Span>,
    refused: Vec<(Span, Var)>,
}

/// Also gives the directives of the vectorized loops that must run one point at a time.
pub(crate) fn expand(cx: &mut Context, mut block: Block) -> (Block, FxHashSet<Span>) {
    super::rows::separate_rows(&mut cx.algebra, &mut block);
    let mut expander = Expander {
        node_limit: cx.algebra.node_count() + MOST_UNROLLED_NODES,
        algebra: &mut cx.algebra,
        statements: 0,
        is_in_kernel: false,
        too_large: None,
        vectorized: FxHashSet::default(),
        refused: Vec::new(),
    };
    let block = expander.block(block, 1);
    let Expander {
        too_large,
        vectorized,
        mut refused,
        ..
    } = expander;
    if let Some(at) = too_large {
        cx.report(errors::CodeTooLarge { at });
    }
    refused.retain(|(at, _)| !vectorized.contains(at));
    for &(at, counter) in &refused {
        cx.report(errors::NotVectorized {
            variable: cx.algebra.name(counter).to_owned(),
            at,
        });
    }
    (block, refused.into_iter().map(|(at, _)| at).collect())
}

impl Expander<'_> {
    /// `lanes` is the product of the vectorized loops around `block`.
    fn block(&mut self, block: Block, lanes: i64) -> Block {
        let mut result = Block::new();
        for mut stmt in block {
            self.statements += 1;
            match stmt {
                _ if self.too_large.is_some() => break,
                Stmt::For(each) if each.is_expanded() => result.extend(self.versions(each, lanes)),
                _ => {
                    let was_in_kernel = self.is_in_kernel;
                    self.is_in_kernel |=
                        matches!(&stmt, Stmt::For(each) if each.kind == LoopKind::GpuBlock);
                    stmt.blocks_mut().for_each(|inner| {
                        *inner = grow(|| self.block(std::mem::take(inner), lanes))
                    });
                    self.is_in_kernel = was_in_kernel;
                    result.push(stmt);
                }
            }
        }
        result
    }

    fn plain(&mut self, each: Loop, lanes: i64) -> Block {
        self.block(
            vec![Stmt::For(Loop {
                kind: LoopKind::Serial,
                is_edge: true,
                ..each
            })],
            lanes,
        )
    }

    fn versions(&mut self, each: Loop, lanes: i64) -> Block {
        let counter = self.algebra.variable(each.counter);
        let last = self
            .algebra
            .greatest(each.range.last)
            .min(self.algebra.range(counter).integers().1) as i64;
        let full = Interval {
            last: self.algebra.index(last),
            ..each.range
        };
        if each.kind == LoopKind::Unrolled && self.is_in_kernel {
            let is_in_range = self.algebra.ordered(counter, each.range.last);
            let body = Stmt::when(self.algebra, is_in_range, each.body);
            return self.unroll(
                Loop {
                    range: full,
                    body,
                    ..each
                },
                last,
                lanes,
            );
        }
        if let Some(parts) = self.common_iterations_first(&each, full) {
            return self.block(parts, lanes);
        }
        let mut is_usual = self.algebra.ordered(full.last, each.range.last);
        let mut body = each.body.clone();
        if each.kind == LoopKind::Vectorized && last > 0 {
            let mut across = Intervals::default();
            across.set(each.counter, full);
            let Some(is_uniform) =
                self.assume_guards(&mut body, each.counter, &mut across, &mut Vec::new())
            else {
                self.refused.push((each.span, each.counter));
                return self.plain(each, lanes);
            };
            is_usual = self.algebra.and(is_usual, is_uniform);
        }
        let usual = Loop {
            range: full,
            body,
            ..each.clone()
        };
        let usual = match each.kind {
            LoopKind::Vectorized if last > 0 => self.vectorize(usual, lanes * (last + 1)),
            _ => self.unroll(usual, last, lanes),
        };
        let otherwise = if self.algebra.as_bool(is_usual) == Some(true) {
            Block::new()
        } else {
            self.plain(each, lanes)
        };
        Stmt::choose(self.algebra, is_usual, usual, otherwise)
    }

    /// For a vector around one long loop that some lanes leave earlier: a vector for the iterations
    /// that all of them run, and then a plain loop for the rest.
    fn common_iterations_first(&mut self, each: &Loop, full: Interval) -> Option<Block> {
        let [Stmt::For(inner)] = &each.body[..] else {
            return None;
        };
        let algebra = &mut *self.algebra;
        let Interval { first, last } = inner.range;
        if (each.kind, inner.kind) != (LoopKind::Vectorized, LoopKind::Serial)
            || !algebra.depends_on(last, each.counter)
            || algebra.depends_on(first, each.counter)
            || algebra.is_pinned(last)
            || algebra.greatest(last) < MOST_NESTED_LANES.into()
        {
            return None;
        }
        let mut across = Intervals::default();
        across.set(each.counter, full);
        let common = across.limits(algebra, last).0?;
        let after = algebra.offset(common, 1);
        let part = |range, kind, is_edge| {
            let body = vec![Stmt::For(Loop {
                range,
                ..inner.clone()
            })];
            Stmt::For(Loop {
                kind,
                is_edge,
                body,
                ..each.clone()
            })
        };
        Some(vec![
            part(
                Interval {
                    first,
                    last: common,
                },
                each.kind,
                false,
            ),
            part(
                Interval {
                    first: algebra.max(after, first),
                    last,
                },
                LoopKind::Serial,
                true,
            ),
        ])
    }

    fn vectorize(&mut self, mut each: Loop, lanes: i64) -> Block {
        if lanes > MOST_NESTED_LANES {
            self.too_large = Some(each.span);
        }
        self.vectorized.insert(each.span);
        let is_outermost = each.constant_size(self.algebra) == Some(lanes);
        each.body = self.block(each.body, lanes);
        if is_outermost && !self.is_in_kernel {
            return separate_residues(self.algebra, each);
        }
        vec![Stmt::For(each)]
    }

    fn unroll(&mut self, each: Loop, last: i64, lanes: i64) -> Block {
        let mut copies = Block::new();
        for iteration in 0..=last {
            if self.algebra.node_count() + 4 * self.statements > self.node_limit {
                self.too_large.get_or_insert(each.span);
                break;
            }
            let value = self.algebra.index(iteration);
            let copy = substitute(self.algebra, each.body.clone(), each.counter, value);
            copies.extend(self.block(copy, lanes));
        }
        copies
    }

    /// Removes the guards in `block` that differ between lanes, and gives the condition under
    /// which they all pass. There is none if the lanes differ in some other way.
    fn assume_guards(
        &mut self,
        block: &mut Block,
        lane: Var,
        across: &mut Intervals,
        inner: &mut Vec<Var>,
    ) -> Option<Expr> {
        let mut conditions = Vec::new();
        for stmt in block {
            match stmt {
                Stmt::For(each) => {
                    let varies = [each.range.first, each.range.last]
                        .iter()
                        .any(|&end| self.algebra.depends_on(end, lane));
                    if each.kind == LoopKind::Parallel {
                        return None;
                    }
                    if varies {
                        conditions.push(self.assume_full_length(each, across, inner)?);
                    }
                    inner.push(each.counter);
                }
                Stmt::If {
                    condition,
                    otherwise,
                    ..
                } if self.algebra.depends_on(*condition, lane) => {
                    conditions.push(
                        self.for_all_lanes(*condition, across, inner)
                            .filter(|_| otherwise.is_empty())?,
                    );
                    *condition = self.algebra.boolean(true);
                }
                Stmt::If { .. } | Stmt::Store(_) => {}
                _ => return None,
            }
            for body in stmt.blocks_mut() {
                conditions.push(self.assume_guards(body, lane, across, inner)?);
            }
        }
        Some(self.algebra.all(conditions))
    }

    /// For a loop that a guard cuts short in some lanes.
    fn assume_full_length(
        &mut self,
        each: &mut Loop,
        across: &mut Intervals,
        inner: &[Var],
    ) -> Option<Expr> {
        let longest = self.algebra.greatest(each.range.last);
        let full = self
            .algebra
            .index(Some(longest as i64).filter(|&longest| longest < MOST_NESTED_LANES)?);
        let is_full = self
            .algebra
            .ordered(full, std::mem::replace(&mut each.range.last, full));
        self.for_all_lanes(is_full, across, inner)
    }

    fn for_all_lanes(
        &mut self,
        condition: Expr,
        across: &mut Intervals,
        inner: &[Var],
    ) -> Option<Expr> {
        let node = self.algebra[condition].clone();
        if self.algebra.is_pinned(condition)
            || inner
                .iter()
                .any(|&var| self.algebra.depends_on(condition, var))
        {
            return None;
        }
        match (node.op, &node.operands[..]) {
            (Op::Constant(_), _) => Some(condition),
            (Op::Likely, &[a]) => self.for_all_lanes(a, across, inner),
            (Op::Binary(BinaryOp::And), &[a, b]) => {
                let a = self.for_all_lanes(a, across, inner)?;
                let b = self.for_all_lanes(b, across, inner)?;
                Some(self.algebra.and(a, b))
            }
            (Op::NotNegative, &[margin]) => {
                let least = across.limits(self.algebra, margin).0?;
                Some(self.algebra.not_negative(least))
            }
            _ => None,
        }
    }
}
