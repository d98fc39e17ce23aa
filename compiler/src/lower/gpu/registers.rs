//! `store_in(register)` on a func that is computed for a whole block: each thread keeps only the
//! points that it computes itself, and so may read no others.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::{Kernel, errors};
use crate::lower::algebra::{Algebra, Expr, Linear, MemoryId, Op, Rewrite};
use crate::lower::context::Context;
use crate::lower::inline::Stages;
use crate::lower::stmt::{Block, Memory, Stmt, all_exprs, rewrite_block, walk};
use crate::pipeline::Source;
use crate::schedule;

/// Gives each constant distance from the thread's own offset a slot.
struct Slots<'a> {
    memory: MemoryId,
    distances: &'a [i64],
    done: FxHashMap<Expr, Expr>,
}

impl Slots<'_> {
    fn slot(&self, algebra: &mut Algebra, offset: Expr) -> Expr {
        let distance = algebra.linear(offset).constant;
        algebra.index(self.distances.partition_point(|&known| known < distance) as i64)
    }

    fn renumber_writes(&self, algebra: &mut Algebra, block: &mut Block) {
        for stmt in block {
            if let Stmt::Store(store) = stmt {
                for write in store
                    .writes
                    .iter_mut()
                    .filter(|write| write.memory == self.memory)
                {
                    write.offset = self.slot(algebra, write.offset);
                }
            }
            stmt.blocks_mut()
                .for_each(|inner| self.renumber_writes(algebra, inner));
        }
    }
}

impl Rewrite for Slots<'_> {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        !algebra.is_pinned(expr)
    }

    fn finish(&mut self, algebra: &mut Algebra, rebuilt: Expr) -> Expr {
        let node = algebra[rebuilt].clone();
        if node.op != Op::Load(self.memory) {
            return rebuilt;
        }
        let slot = self.slot(algebra, node.operands[0]);
        algebra.make(node.op, node.ty, &[slot])
    }
}

/// The func that `memory` stores, with what `store_in` says about it.
pub(super) fn chosen_memory(
    cx: &Context,
    memories: &[Memory],
    memory: MemoryId,
) -> Option<(String, schedule::Memory, Span)> {
    let func = memories[memory.0 as usize].func?;
    let (kind, span) = cx.func_plan(func).memory?;
    Some((cx.pipeline[func].name.text.clone(), kind, span))
}

pub(super) fn keep_in_registers(
    cx: &mut Context,
    stages: &Stages,
    memories: &[Memory],
    kernel: &mut Kernel,
    body: &mut Block,
) {
    for (memory, _) in kernel.shared.clone() {
        let Some((func, schedule::Memory::Register | schedule::Memory::Stack, at)) =
            chosen_memory(cx, memories, memory)
        else {
            continue;
        };
        let Some(distances) = own_distances(cx, kernel, body, memory) else {
            let stored = memories[memory.0 as usize].func;
            let reads = stored
                .iter()
                .flat_map(|&func| stages.consumers(func))
                .flat_map(|&stage| &stages.get(stage).reads);
            let read = reads
                .filter(|read| Some(read.source) == stored.map(Source::Func))
                .map(|read| read.span)
                .next_back();
            cx.report(errors::RegisterCrosstalk { func, at, read });
            continue;
        };
        let mut slots = Slots {
            memory,
            distances: &distances,
            done: FxHashMap::default(),
        };
        slots.renumber_writes(&mut cx.algebra, body);
        let size = cx.algebra.index(distances.len() as i64);
        let rest = rewrite_block(&mut cx.algebra, std::mem::take(body), &mut slots);
        *body = [
            vec![Stmt::Allocate {
                memory,
                size,
                on_stack: true,
                region: Vec::new(),
            }],
            rest,
        ]
        .concat();
        kernel.shared.retain(|shared| shared.0 != memory);
    }
}

/// The constants by which a thread's writes differ, if every access is one of those writes,
/// and no two threads write one element.
fn own_distances(
    cx: &mut Context,
    kernel: &Kernel,
    body: &Block,
    memory: MemoryId,
) -> Option<Vec<i64>> {
    let mut writes = Vec::new();
    walk(body, &mut |stmt| {
        if let Stmt::Store(store) = stmt {
            writes.extend(
                store
                    .writes
                    .iter()
                    .filter(|write| write.memory == memory)
                    .map(|write| write.offset),
            );
        }
    });
    let loads = all_exprs(&cx.algebra, body)
        .into_iter()
        .filter(|&expr| cx.algebra[expr].op == Op::Load(memory));
    let reads: Vec<_> = loads.map(|load| cx.algebra[load].operands[0]).collect();
    let own = Linear {
        constant: 0,
        ..cx.algebra.linear(*writes.first()?)
    };
    let distance = |offset: &Expr| {
        Some(cx.algebra.linear(*offset))
            .filter(|sum| sum.terms == own.terms)
            .map(|sum| sum.constant)
    };
    let mut distances = writes.iter().map(distance).collect::<Option<Vec<_>>>()?;
    distances.sort_unstable();
    distances.dedup();
    if !reads
        .iter()
        .all(|read| distance(read).is_some_and(|distance| distances.contains(&distance)))
    {
        return None;
    }

    let mut elements = distances.clone();
    let mut unexplained = own;
    for (&id, count) in kernel.thread_ids.iter().zip(kernel.threads) {
        let id = cx.algebra.variable(id);
        let step = unexplained
            .terms
            .iter()
            .find(|term| term.0 == id)
            .map_or(0, |term| term.1);
        unexplained.add_term(id, -step);
        elements = elements
            .iter()
            .flat_map(|element| (0..count).map(move |thread| element + step * thread))
            .collect();
    }
    elements.sort_unstable();
    (unexplained.terms.is_empty() && elements.is_sorted_by(|a, b| a < b)).then_some(distances)
}
