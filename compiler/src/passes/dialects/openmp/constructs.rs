//! Teams, target regions, and the constructs that pick or exclude threads.

use sylvite_verifier::dialects::omp::{self, Binding};
use sylvite_verifier::dialects::{func, llvm};
use sylvite_verifier::ir::Attr;

use super::Lowering;
use super::data::listed;
use super::regions::cancelled_construct;
use super::support::holds_one;
use crate::abi::RuntimeFn;
use crate::ir::{IntTest, Op, Type, Value};
use crate::runtime::openmp::{Cancelled, FIRST_CRITICAL_LOCK, ONE_BY_ONE, Schedule};

impl Lowering<'_> {
    pub(super) fn parallel(&mut self, op: Op) {
        let words = [
            self.clause(op, "if_expr", 1),
            self.clause(op, "num_threads", 0),
        ];
        self.outlined(RuntimeFn::OmpParallel, &words, |this, _| {
            this.with_copies(op, |this| this.inline_body(op))
        });
    }

    pub(super) fn teams(&mut self, op: Op) {
        let (condition, asked, one) = (
            self.clause(op, "if_expr", 1),
            self.clause(op, "num_teams_upper", 1),
            self.rw.index(1),
        );
        let is_active = self.is_set(condition);
        let words = [
            self.rw.select(is_active, asked, one),
            self.clause(op, "thread_limit", 0),
        ];
        self.outlined(RuntimeFn::OmpTeams, &words, |this, _| {
            this.with_copies(op, |this| this.inline_body(op))
        });
    }

    /// The host is the device, so a mapped variable is the variable itself.
    pub(super) fn map_entry(&mut self, op: Op) {
        let (variable, entry) = (self.ir().operands(op)[0], self.ir().result(op));
        let variable = self.rw.reinterpret(variable, self.ir().ty(entry));
        self.rw.replace(entry, variable);
    }

    /// For each entry of a target region, its type if it is captured by copy. The region's operands
    /// must not have been brought up to date yet.
    pub(super) fn copied_types(&self, target: Op) -> Vec<Option<Type>> {
        let copied = |entry: Value| {
            let info = omp::MapInfo::cast(self.ir().module.definer(entry)?)?;
            let is_copied = omp::CAPTURE_KIND.case_in(info.map_capture_type()?) == Some("ByCopy");
            info.var_type()
                .as_type()
                .filter(|&ty| is_copied && holds_one(info.ty(entry), ty))
        };
        Binding::MAP
            .values(self.ir().op(target))
            .iter()
            .copied()
            .map(copied)
            .collect()
    }

    pub(super) fn target(&mut self, op: Op, copied: Vec<Option<Type>>) {
        self.await_dependences(op);
        let words = [self.clause(op, "thread_limit", 0), self.rw.index(0)];
        self.outlined(RuntimeFn::OmpTarget, &words, |this, _| {
            this.bind_directly(op, &Binding::HAS_DEVICE_ADDR);
            this.bind_directly(op, &Binding::HOST_EVAL);
            for ((mut variable, argument), copied) in
                this.bound(op, &Binding::MAP).into_iter().zip(copied)
            {
                if let Some(ty) = copied {
                    let value = this.load(variable, ty);
                    variable = this.temporary(variable, value);
                }
                this.rw.replace(argument, variable);
            }
            this.with_copies(op, |this| this.inline_body(op));
        });
    }

    pub(super) fn target_data(&mut self, op: Op) {
        self.bind_directly(op, &Binding::USE_DEVICE_ADDR);
        self.bind_directly(op, &Binding::USE_DEVICE_PTR);
        self.inline_body(op);
    }

    /// The sections are the iterations of a loop.
    pub(super) fn sections(&mut self, op: Op) {
        let ir = self.ir();
        let sections: Vec<_> = ir
            .ops(ir.body(op))
            .iter()
            .copied()
            .filter(|&inner| ir.code(inner) == omp::Section::CODE)
            .collect();
        let can_be_cancelled = sections
            .iter()
            .any(|&section| self.has_cancellation(self.region_of(section), |_| true));
        let mode = Schedule::Static as i64 | if can_be_cancelled { ONE_BY_ONE } else { 0 };
        let shared = ir.arguments(ir.body(op)).to_vec();
        self.with_copies(op, |this| {
            let words = [0, sections.len() as i64, mode, 0].map(|word| this.rw.index(word));
            this.outlined(RuntimeFn::OmpLoop, &words, |this, range| {
                this.for_each([range[0], range[1]], |this, position| {
                    for (number, &section) in (0..).zip(&sections) {
                        let is_chosen = this.rw.compare_with(IntTest::Eq, position, number);
                        this.when(is_chosen, |this| {
                            _ = this.inline(this.region_of(section), &shared, None)
                        });
                    }
                })
            });
        });
        self.barrier_unless_nowait(op);
    }

    /// The first team does all of it, as the only iteration of a loop.
    pub(super) fn workdistribute(&mut self, op: Op) {
        let words = [0, 1, Schedule::Distributed as i64, 0].map(|word| self.rw.index(word));
        self.outlined(RuntimeFn::OmpLoop, &words, |this, range| {
            this.for_each([range[0], range[1]], |this, _| this.inline_body(op))
        });
    }

    /// One thread may do all of an `omp.workshare`, too.
    pub(super) fn single(&mut self, op: Op) {
        let is_first = self.ask(RuntimeFn::OmpSingle, &[]);
        let condition = self.is_set(is_first);
        self.when(condition, |this| {
            this.with_copies(op, |this| this.inline_body(op))
        });
        let functions = listed(self.ir(), op, "copyprivate_syms");
        if functions.is_empty() {
            return self.barrier_unless_nowait(op);
        }
        for (variable, function) in self
            .ir()
            .field(op, "copyprivate_vars")
            .into_iter()
            .zip(functions)
        {
            let own = self.rw.address_of(variable);
            let source = self.ask(RuntimeFn::OmpBroadcast, &[is_first, own]);
            let differs = self.rw.compare(IntTest::Ne, source, own);
            self.when(differs, |this| {
                let source = this.rw.reinterpret(source, this.ir().ty(variable));
                this.call_copy_function(function, [variable, source]);
            });
            self.call(RuntimeFn::OmpBarrier, &[]);
        }
    }

    fn call_copy_function(&mut self, symbol: Attr, arguments: [Value; 2]) {
        let ty = self
            .declaration(&symbol)
            .and_then(|function| self.ir().attribute(function, "function_type")?.as_type());
        let (call, results) = match ty.and_then(llvm::Signature::of) {
            Some(signature) => {
                let call = self.rw.op(llvm::Call::DEF);
                (
                    call.set("op_bundle_sizes", Attr::dense_array(Type::I32, &[])),
                    Vec::from_iter(signature.result),
                )
            }
            None => (
                self.rw.op(func::Call::DEF),
                ty.and_then(|ty| ty.signature())
                    .unwrap_or_default()
                    .1
                    .to_vec(),
            ),
        };
        call.operands(&arguments)
            .results(&results)
            .set("callee", symbol)
            .finish();
    }

    pub(super) fn masked(&mut self, op: Op) {
        let thread = match *self.ir().operands(op) {
            [filter] => self.word(filter),
            _ => self.rw.index(0),
        };
        let is_chosen = self.ask(RuntimeFn::OmpIsThread, &[thread]);
        let condition = self.is_set(is_chosen);
        self.when(condition, |this| this.inline_body(op));
    }

    pub(super) fn critical(&mut self, op: Op) {
        let (name, next) = (
            self.ir().string(op, "name").unwrap_or_default().to_owned(),
            self.locks.len() as i64,
        );
        let lock = FIRST_CRITICAL_LOCK + *self.locks.entry(name).or_insert(next);
        self.locked(lock, |this| this.inline_body(op));
    }

    pub(super) fn threadprivate(&mut self, op: Op) {
        let original = self.ir().operands(op)[0];
        let words = [
            self.rw.address_of(original),
            self.rw.index(self.global_bytes(original).unwrap_or(0)),
        ];
        let own = self.ask(RuntimeFn::OmpThreadprivate, &words);
        let own = self.rw.reinterpret(own, self.ir().ty(original));
        self.rw.replace(self.ir().result(op), own);
    }

    pub(super) fn cancel(&mut self, op: Op) -> Value {
        let kind = match cancelled_construct(self.ir().op(op)) {
            Some("parallel") => Cancelled::Team,
            Some("taskgroup") => Cancelled::Taskgroup,
            _ => Cancelled::Loop,
        };
        let condition =
            (self.ir().code(op) == omp::Cancel::CODE).then(|| self.clause(op, "if_expr", 1));
        self.cancellation(kind, condition)
    }

    /// Cancels a construct if `condition` is set, and says whether anything has cancelled it.
    pub(super) fn cancellation(&mut self, kind: Cancelled, condition: Option<Value>) -> Value {
        let words = [
            self.rw.index(kind as i64),
            condition.unwrap_or_else(|| self.rw.index(0)),
        ];
        let is_cancelled = self.ask(RuntimeFn::OmpCancel, &words);
        self.is_set(is_cancelled)
    }
}
