//! What the shape of the loop nest costs: locks, accumulators in memory, and allocations.

use sylvite_verifier::stack::grow;

use super::diagnostics::{AccumulatorInMemory, AllocatedInLoop, Locked};
use crate::lower::algebra::{Expr, Op};
use crate::lower::bounds::is_reduction;
use crate::lower::context::Context;
use crate::lower::stmt::{Loop, Memory, Stmt, Store};
use crate::schedule::{LoopKind, StageId};

/// `nest` has no unrolled loops left.
pub(in crate::lower) fn on_loops(cx: &mut Context, memories: &[Memory], nest: &[Stmt]) {
    for &stage in &cx.plan.order {
        note_locks(cx, stage);
    }
    Survey {
        cx,
        memories,
        around: Vec::new(),
    }
    .block(nest, 0);
}

fn note_locks(cx: &mut Context, id: StageId) {
    for plan in cx.func_plan(id.func).stages[id.index].variants() {
        let mut loops = plan.loops.iter();
        let shared =
            loops.find(|each| each.kind == LoopKind::Parallel && is_reduction(plan, each.variable));
        if let Some((atomic, shared)) = plan.atomic.as_ref().zip(shared) {
            cx.report(Locked {
                stage: format!(
                    "{}.update({})",
                    cx.pipeline[id.func].name.text,
                    id.index - 1
                ),
                variable: plan.variables[shared.variable.0].name.text.clone(),
                at: atomic.span,
                parallel: shared.span,
            });
        }
    }
}

struct Survey<'a, 'c> {
    cx: &'a mut Context<'c>,
    memories: &'a [Memory],
    /// Outermost first, without the vectorized ones.
    around: Vec<&'a Loop>,
}

impl<'a> Survey<'a, '_> {
    /// The loops of the stage that `block` is part of start at `own`.
    fn block(&mut self, block: &'a [Stmt], own: usize) {
        for stmt in block {
            let depth = self.around.len();
            let mut own = own;
            match stmt {
                Stmt::For(each) if each.is_edge => continue,
                Stmt::For(each) if each.kind != LoopKind::Vectorized => self.around.push(each),
                Stmt::Produce { .. } => own = depth,
                Stmt::Store(store) => self.store(store, own),
                Stmt::Allocate {
                    memory,
                    size,
                    on_stack: false,
                    ..
                } => self.allocation(&self.memories[memory.0 as usize], *size),
                _ => {}
            }
            stmt.blocks()
                .for_each(|inner| grow(|| self.block(inner, own)));
            self.around.truncate(depth);
        }
    }

    /// A pass moves an allocation of unchanging size out of its loop.
    fn allocation(&mut self, memory: &Memory, size: Expr) {
        let repeating = self.around.last().filter(|each| {
            each.kind == LoopKind::Serial && self.cx.algebra.depends_on(size, each.counter)
        });
        if let (Some(func), Some(each), None) = (memory.func, repeating, memory.stack_room) {
            let plan = self.cx.func_plan(func);
            self.cx.report(AllocatedInLoop {
                func: self.cx.pipeline[func].name.text.clone(),
                variable: self.cx.algebra.name(each.counter).to_owned(),
                at: plan.store_span.or(plan.compute_span).unwrap_or(memory.span),
            });
        }
    }

    fn store(&mut self, store: &Store, own: usize) {
        let algebra = &self.cx.algebra;
        let ([outer @ .., inner], [write, ..]) = (&self.around[own..], &store.writes[..]) else {
            return;
        };
        let is_old = |&expr: &_| {
            algebra[expr].op == Op::Load(write.memory) && algebra[expr].operands[0] == write.offset
        };
        let accumulates =
            write.atomic.is_some() || algebra.nodes_of(&[write.value]).iter().any(is_old);
        let reduction = outer
            .iter()
            .rfind(|each| each.is_reduction && !algebra.depends_on(write.offset, each.counter));
        if let Some(reduction) = reduction.filter(|_| accumulates && !inner.is_reduction) {
            self.cx.report(AccumulatorInMemory {
                func: self.memories[write.memory.0 as usize].name.clone(),
                inner: algebra.name(inner.counter).to_owned(),
                reduction: algebra.name(reduction.counter).to_owned(),
                at: store.span,
                cause: inner.span,
            });
        }
    }
}
