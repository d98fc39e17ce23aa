//! Loops, branches, allocations and calls.

use sylvite_verifier::dialects::{gpu, omp, scf, vector};
use sylvite_verifier::ir::{self, Value};
use sylvite_verifier::stack::grow;

use super::Emitter;
use crate::lower::algebra::{Expr, Interval, Var};
use crate::lower::stmt::{Block, Loop, Stmt};
use crate::schedule::LoopKind;

impl Emitter<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        for stmt in block {
            grow(|| self.statement(stmt));
            self.forget_pinned();
        }
    }

    pub(super) fn forget_pinned(&mut self) {
        for key in self.pinned.drain(..) {
            self.emitted.remove(&key);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::For(each) => self.each(each),
            Stmt::If {
                condition,
                then,
                otherwise,
            } => match self.algebra.as_bool(*condition) {
                Some(holds) => self.block(if holds { then } else { otherwise }),
                None => self.branch(*condition, then, otherwise),
            },
            Stmt::Store(store) => self.store(store),
            Stmt::Allocate {
                memory,
                size,
                on_stack,
                ..
            } => self.allocate(*memory, *size, *on_stack),
            Stmt::Free(memory) => self.free(*memory),
            Stmt::Prefetch {
                memory,
                offset,
                sides,
            } => self.prefetch(*memory, *offset, sides),
            Stmt::Fail { check, values } => {
                let words: Vec<_> = values
                    .iter()
                    .map(|&value| self.algebra.bits_as_word(value))
                    .collect();
                let words: Vec<_> = words.into_iter().map(|word| self.scalar(word)).collect();
                self.fail(*check, &words);
            }
            Stmt::Call {
                symbol,
                arguments,
                result,
                span,
            } => {
                self.span = *span;
                let arguments: Vec<_> = arguments
                    .iter()
                    .map(|&argument| self.promoted(argument))
                    .collect();
                let arguments: Vec<_> = arguments
                    .into_iter()
                    .map(|argument| self.scalar(argument))
                    .collect();
                let value = self.call(symbol, &arguments, result.map(|_| ir::Type::I32).as_slice());
                if let Some((var, value)) = result.zip(value) {
                    self.rebind(var, value);
                }
            }
            Stmt::Launch(kernel) => self.launch(kernel),
            Stmt::Barrier => {
                self.here().op(gpu::Barrier::DEF).finish();
            }
            Stmt::Produce { body, .. } => self.block(body),
        }
    }

    /// An unrolled loop binds one variable several times in a block.
    fn rebind(&mut self, var: Var, value: Value) {
        for key in self.scopes[self.current()]
            .keys
            .iter()
            .filter(|key| self.algebra.depends_on(key.0, var))
        {
            self.emitted.remove(key);
        }
        self.bind(var, value);
    }

    fn branch(&mut self, condition: Expr, then: &Block, otherwise: &Block) {
        let condition = self.scalar(condition);
        self.forget_pinned();
        let [then, otherwise] = [(then, true), (otherwise, false)].map(|(block, is_required)| {
            if block.is_empty() && !is_required {
                self.module.new_region(&[])
            } else {
                self.yielding(|emitter| emitter.block(block))
            }
        });
        self.here()
            .op(scf::If::DEF)
            .operands(&[condition])
            .region(then)
            .region(otherwise)
            .finish();
    }

    fn yielding(&mut self, fill: impl FnOnce(&mut Self)) -> ir::Region {
        self.region(&[], false, |emitter, _| {
            fill(emitter);
            emitter.here().op(scf::Yield::DEF).finish();
        })
    }

    pub(super) fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let then = self.yielding(fill);
        let otherwise = self.module.new_region(&[]);
        self.here()
            .op(scf::If::DEF)
            .operands(&[condition])
            .region(then)
            .region(otherwise)
            .finish();
    }

    /// What `compute` gives if `condition` holds, and else `otherwise` without running it.
    pub(super) fn value_when(
        &mut self,
        condition: Value,
        compute: impl FnOnce(&mut Self) -> Value,
        otherwise: Value,
    ) -> Value {
        let then = self.region(&[], false, |emitter, _| {
            let value = compute(emitter);
            emitter
                .here()
                .op(scf::Yield::DEF)
                .operands(&[value])
                .finish();
        });
        let skipped = self.region(&[], false, |emitter, _| {
            emitter
                .here()
                .op(scf::Yield::DEF)
                .operands(&[otherwise])
                .finish();
        });
        let ty = self.module.ty(otherwise);
        self.here()
            .op(scf::If::DEF)
            .operands(&[condition])
            .region(then)
            .region(skipped)
            .value(ty)
    }

    /// The start, the exclusive end and the step.
    pub(super) fn loop_bounds(&mut self, range: Interval) -> [Value; 3] {
        [
            range.first,
            self.algebra.offset(range.last, 1),
            self.algebra.index(1),
        ]
        .map(|bound| self.scalar(bound))
    }

    fn each(&mut self, each: &Loop) {
        if each.kind == LoopKind::Vectorized {
            return self.in_lanes(each, |emitter| emitter.block(&each.body));
        }
        if self.carry_values(each) {
            return;
        }
        let bounds = self.loop_bounds(each.range);
        let is_parallel = each.kind == LoopKind::Parallel;
        let body = self.region(&[ir::Type::INDEX], true, |emitter, counter| {
            emitter.bind(each.counter, counter[0]);
            emitter.block(&each.body);
            emitter
                .here()
                .op(if is_parallel {
                    omp::Yield::DEF
                } else {
                    scf::Yield::DEF
                })
                .finish();
        });
        self.span = each.span;
        let mut builder = self.here();
        if !is_parallel {
            builder
                .op(scf::For::DEF)
                .operands(&bounds)
                .region(body)
                .finish();
            return;
        }
        let team = builder.region(&[], |builder, _| {
            let shared = builder.region(&[], |builder, _| {
                builder
                    .op(omp::LoopNest::DEF)
                    .operands(&bounds)
                    .region(body)
                    .finish();
            });
            builder.op(omp::Wsloop::DEF).region(shared).finish();
            builder.op(omp::Terminator::DEF).finish();
        });
        builder.op(omp::Parallel::DEF).region(team).finish();
    }

    pub(super) fn in_lanes<T>(&mut self, each: &Loop, fill: impl FnOnce(&mut Self) -> T) -> T {
        let length = each
            .constant_size(self.algebra)
            .expect("expansion settles the length of each vector");
        if self.is_in_kernel {
            // It computes nothing, but lets a language that lacks such vectors point at the directive.
            self.span = each.span;
            self.here()
                .op(vector::Step::DEF)
                .value(ir::Type::vector(&[length], ir::Type::INDEX));
        }
        let lanes = [&self.lane_sets[self.lanes][..], &[(each.counter, length)]].concat();
        // Copies of one loop are near each other, and share their values.
        let recent = self
            .lane_sets
            .iter()
            .rev()
            .take(16)
            .position(|known| *known == lanes);
        if recent.is_none() {
            self.lane_sets.push(lanes);
        }
        let outer = std::mem::replace(
            &mut self.lanes,
            self.lane_sets.len() - 1 - recent.unwrap_or(0),
        );
        let result = fill(self);
        self.lanes = outer;
        result
    }
}
