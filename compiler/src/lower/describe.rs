//! `--emit loops`: the nest with its bounds and allocations, in the user's names.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack::grow;

use super::algebra::{Algebra, Expr, Interval, MemoryId, Op, Printer, Type};
use super::context::Context;
use super::nest::{Nest, Storage};
use super::stmt::{Block, Loop, STATUS, Stmt, substitute};
use crate::pipeline::{Pipeline, Source};
use crate::schedule::LoopKind;

/// The loops whose directives are in `not_vectorized` are shown as the plain loops that they become.
pub(super) fn describe(cx: &mut Context, nest: Nest, not_vectorized: &FxHashSet<Span>) -> String {
    let mut describer = Describer {
        algebra: &mut cx.algebra,
        pipeline: cx.pipeline,
        storage: nest.storage,
        not_vectorized,
    };
    let mut text = String::new();
    describer.describe_block(nest.body, 0, &mut text);
    text
}

struct Describer<'a> {
    algebra: &'a mut Algebra,
    pipeline: &'a Pipeline,
    storage: Storage,
    not_vectorized: &'a FxHashSet<Span>,
}

impl Describer<'_> {
    fn describe_block(&mut self, block: Block, depth: usize, text: &mut String) {
        let line = |text: &mut String, content: String| {
            writeln!(text, "{:indent$}{content}", "", indent = 2 * depth)
                .expect("a string takes any text");
        };
        for stmt in block {
            match stmt {
                Stmt::For(each) => {
                    let (heading, body) = self.describe_loop(each);
                    line(text, heading);
                    self.describe_block(body, depth + 1, text);
                }
                Stmt::If {
                    condition, then, ..
                } if self.tests_status(condition) => self.describe_block(then, depth, text),
                Stmt::If {
                    then, otherwise, ..
                } if otherwise.is_empty() && matches!(then[..], [Stmt::Fail { .. }]) => {}
                Stmt::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    line(
                        text,
                        format!("if {}:", Printer::text(self.algebra, condition)),
                    );
                    self.describe_block(then, depth + 1, text);
                    if !otherwise.is_empty() {
                        line(text, "else:".to_owned());
                        grow(|| self.describe_block(otherwise, depth + 1, text));
                    }
                }
                Stmt::Produce {
                    stage,
                    region,
                    body,
                } => {
                    let update = stage
                        .index
                        .checked_sub(1)
                        .map_or(String::new(), |update| format!(".update({update})"));
                    let name = &self.pipeline[stage.func].name.text;
                    line(
                        text,
                        format!("produce {name}{update}({}):", self.describe_region(&region)),
                    );
                    self.describe_block(body, depth + 1, text);
                }
                Stmt::Allocate {
                    memory,
                    size,
                    on_stack,
                    region,
                } => {
                    let memory = &self.storage.memories[memory.0 as usize];
                    let Some(func) = memory.func else { continue };
                    let layout = &self.storage.layouts[&Source::Func(func)].elements[0];
                    let folds = layout.dimensions.iter().zip(&self.pipeline[func].variables);
                    let folds: String = folds
                        .filter_map(|(layout, name)| {
                            Some(format!(", {} folded to {}", name.text, layout.fold?))
                        })
                        .collect();
                    let place = if on_stack { "stack" } else { "heap" };
                    let count = self
                        .algebra
                        .as_index(size)
                        .map_or(String::new(), |size| format!("{size} x "));
                    let region = self.describe_region(&region);
                    line(
                        text,
                        format!(
                            "allocate {}({region}): {count}{} on the {place}{folds}",
                            memory.name, memory.element
                        ),
                    );
                }
                Stmt::Store(store) => {
                    let memories = store.writes.iter().map(|write| {
                        (
                            write.memory,
                            &self.storage.memories[write.memory.0 as usize],
                        )
                    });
                    let is_named = |id: MemoryId| id.0 as usize <= self.pipeline.buffers.len();
                    let names: Vec<_> = memories
                        .filter(|(id, memory)| memory.func.is_some() || is_named(*id))
                        .map(|(_, memory)| &memory.name[..])
                        .collect();
                    if !names.is_empty() {
                        let atomic = if store.writes[0].atomic.is_some() {
                            " atomically"
                        } else {
                            ""
                        };
                        line(text, format!("store {}{atomic}", names.join(", ")));
                    }
                }
                Stmt::Free(memory) => line(
                    text,
                    format!("free {}", self.storage.memories[memory.0 as usize].name),
                ),
                Stmt::Call { symbol, .. } => line(text, format!("call {symbol}")),
                Stmt::Fail { .. } => line(text, "fail".to_owned()),
                Stmt::Launch(_) | Stmt::Barrier => {
                    unreachable!("loops are described before kernels are made")
                }
            }
        }
    }

    fn tests_status(&self, condition: Expr) -> bool {
        self.algebra[condition]
            .operands
            .first()
            .is_some_and(|&word| self.algebra[word].op == Op::Load(STATUS))
    }

    /// Counters run from 0, so the body is rewritten in terms of the coordinate.
    fn describe_loop(&mut self, each: Loop) -> (String, Block) {
        let algebra = &mut *self.algebra;
        let name = algebra.name(each.counter).to_owned();
        let range = algebra.shifted(each.range, each.origin);
        let body = if algebra.as_index(each.origin) == Some(0) {
            each.body
        } else {
            let coordinate = algebra.new_local(&name, Type::Index, Type::Index.range());
            let coordinate = algebra.variable(coordinate);
            let counter = algebra.subtract(coordinate, each.origin);
            substitute(algebra, each.body, each.counter, counter)
        };
        let kind = match each.kind {
            LoopKind::Serial => "for",
            LoopKind::Parallel => "parallel",
            LoopKind::Vectorized if self.not_vectorized.contains(&each.span) => "for",
            LoopKind::Vectorized => "vectorized",
            LoopKind::Unrolled => "unrolled",
            LoopKind::GpuBlock => "gpu_block",
            LoopKind::GpuThread => "gpu_thread",
        };
        (
            format!("{kind} {name} in {}:", self.describe_region(&[range])),
            body,
        )
    }

    fn describe_region(&self, region: &[Interval]) -> String {
        let text = |end| Printer::text(self.algebra, end);
        let describe = |interval: &Interval| match interval.first == interval.last {
            true => text(interval.first),
            false => format!("{}..={}", text(interval.first), text(interval.last)),
        };
        region.iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}
