//! Loops that pass values from one iteration to the next in registers.

use rustc_hash::FxHashSet;
use sylvite_verifier::dialects::scf;
use sylvite_verifier::ir::{self, Attr, Value};

use super::Emitter;
use crate::lower::algebra::{Expr, Op, Rewrite, Substitution, Type, Var};
use crate::lower::stmt::{Loop, Stmt, Store, Write, all_exprs};
use crate::pipeline::{BinaryOp, ScalarType};
use crate::schedule::LoopKind;

impl Emitter<'_> {
    /// `body` gets the carried values, and gives their next ones.
    pub(super) fn carrying_loop(
        &mut self,
        counter: Var,
        bounds: [Value; 3],
        initial: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let types = self.module.types(initial);
        let body = self.region(
            &[&[ir::Type::INDEX], &types[..]].concat(),
            true,
            |emitter, arguments| {
                emitter.bind(counter, arguments[0]);
                let next = body(emitter, &arguments[1..]);
                emitter.here().op(scf::Yield::DEF).operands(&next).finish();
            },
        );
        let whole = self
            .here()
            .op(scf::For::DEF)
            .operands(&bounds)
            .operands(initial)
            .results(&types)
            .region(body)
            .finish();
        self.module.op(whole).results().to_vec()
    }

    /// Emits a loop around one store if it is a scan or a vectorized reduction, and says whether it was.
    pub(super) fn carry_values(&mut self, each: &Loop) -> bool {
        each.kind == LoopKind::Serial && !self.is_in_kernel && self.carry_within(each, &each.body)
    }

    fn carry_within(&mut self, each: &Loop, body: &[Stmt]) -> bool {
        match body {
            [Stmt::For(vector)] if vector.kind == LoopKind::Vectorized => {
                self.in_lanes(vector, |emitter| emitter.carry_within(each, &vector.body))
            }
            [Stmt::Store(store)]
                if store
                    .predicate
                    .is_none_or(|predicate| self.algebra.as_bool(predicate) == Some(true)) =>
            {
                let exprs = all_exprs(self.algebra, body);
                let is_written = |memory| store.writes.iter().any(|write| write.memory == memory);
                let rereads: Vec<_> = exprs.iter().copied().filter(|&expr| matches!(self.algebra[expr].op, Op::Load(memory) if is_written(memory))).collect();
                // A load inside a fold may never happen, so it cannot be moved before the loop.
                let has_fold = exprs
                    .iter()
                    .any(|&expr| matches!(self.algebra[expr].op, Op::Fold { .. }));
                match &store.writes[..] {
                    [write] if rereads.is_empty() => self.reduction(each, store, write),
                    _ => !has_fold && self.scan(each, store, rereads),
                }
            }
            _ => false,
        }
    }

    /// Nothing may be read or written for a loop that does not run.
    fn if_it_runs(&mut self, each: &Loop, store: &Store, fill: impl FnOnce(&mut Self, [Value; 3])) {
        (self.span, self.definition) = (store.span, store.span);
        let runs = self.algebra.is_occupied(each.range);
        let bounds = self.loop_bounds(each.range);
        if self.algebra.as_bool(runs) == Some(true) {
            return fill(self, bounds);
        }
        let runs = self.scalar(runs);
        self.when(runs, |emitter| fill(emitter, bounds));
    }

    /// Combines the lanes with each other once, after the loop.
    fn reduction(&mut self, each: &Loop, store: &Store, write: &Write) -> bool {
        let ty = self.algebra.ty(write.value).scalar();
        let is_fixed = !self.algebra.depends_on(write.offset, each.counter)
            && !self.algebra.is_pinned(write.offset);
        let Some(atomic) = write.atomic.filter(|_| is_fixed && ty != ScalarType::Bool) else {
            return false;
        };
        let Some(mut groups) = self.groups(write) else {
            return false;
        };
        let summation = self.summation(write, &mut groups);
        let stored = self
            .algebra
            .stored_range(&Op::Load(write.memory), Type::Value(ty));
        let start = atomic.identity(ty, stored.may_be_nan());
        self.if_it_runs(each, store, |emitter, bounds| {
            let lanes = ir::Type::vector(&[groups.lane_count()], super::scalar_type(ty));
            let nothing = emitter
                .here()
                .constant(Attr::dense(lanes, &[start.bits() as i64]));
            let totals =
                emitter.carrying_loop(each.counter, bounds, &[nothing], |emitter, totals| {
                    let terms = emitter.terms(write, summation);
                    vec![emitter.combine(atomic.op, write, [terms, totals[0]])]
                });
            emitter.span = store.span;
            emitter.write_groups(write, totals[0], groups);
            emitter.end_store();
        });
        true
    }

    /// Keeps what an iteration stores for the next, which would otherwise wait to load it.
    fn scan(&mut self, each: &Loop, store: &Store, rereads: Vec<Expr>) -> bool {
        let counter = self.algebra.variable(each.counter);
        let following = self.algebra.offset(counter, 1);
        let mut next = Substitution::of_variable(self.algebra, each.counter, following);
        let mut carried = Vec::new();
        for load in rereads {
            let op = self.algebra[load].op.clone();
            let offset = self.algebra[load].operands[0];
            let moves = self.algebra.depends_on(offset, each.counter)
                && self.is_polynomial_in(offset, each.counter);
            if !moves || self.algebra.is_pinned(offset) {
                continue;
            }
            let offset = next.apply(self.algebra, offset);
            let is_source = |write: &&Write| {
                write.atomic.is_none() && op == Op::Load(write.memory) && write.offset == offset
            };
            // The points of a `scatter` may overwrite each other.
            let writers = store
                .writes
                .iter()
                .filter(|write| op == Op::Load(write.memory));
            let is_only_writer = writers.count() == 1;
            carried.extend(
                store
                    .writes
                    .iter()
                    .find(is_source)
                    .filter(|_| is_only_writer)
                    .map(|write| (load, write.value)),
            );
        }
        let is_vector = self.lanes != 0;
        carried.retain(|&(load, _)| self.varies(load) == is_vector);
        if carried.is_empty() {
            return false;
        }
        self.if_it_runs(each, store, |emitter, bounds| {
            let mut first =
                Substitution::of_variable(emitter.algebra, each.counter, each.range.first);
            let loads: Vec<_> = carried
                .iter()
                .map(|&(load, _)| first.apply(emitter.algebra, load))
                .collect();
            let initial: Vec<_> = loads
                .into_iter()
                .map(|load| emitter.value(load, is_vector))
                .collect();
            emitter.forget_pinned();
            emitter.carrying_loop(each.counter, bounds, &initial, |emitter, values| {
                for (&(load, _), &value) in carried.iter().zip(values) {
                    emitter.emitted.insert((load, emitter.lanes), value);
                    emitter.pinned.push((load, emitter.lanes));
                }
                emitter.store(store);
                carried
                    .iter()
                    .map(|&(_, stored)| emitter.value(stored, is_vector))
                    .collect()
            });
        });
        true
    }

    /// Whether the counter is only added and multiplied, so that its range has played no part.
    fn is_polynomial_in(&self, offset: Expr, counter: Var) -> bool {
        let mut pending = vec![offset];
        let mut seen = FxHashSet::default();
        while let Some(expr) = pending.pop() {
            let node = &self.algebra[expr];
            if !matches!(
                node.op,
                Op::Variable(_) | Op::Sum { .. } | Op::Binary(BinaryOp::Multiply)
            ) {
                return false;
            }
            pending.extend(node.operands.iter().filter(|&&operand| {
                self.algebra.depends_on(operand, counter) && seen.insert(operand)
            }));
        }
        true
    }
}
