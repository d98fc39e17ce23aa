//! Tasks, task loops and task groups.

use sylvite_verifier::dialects::omp::{self, Binding};

use super::Lowering;
use super::data::listed;
use crate::abi::RuntimeFn;
use crate::ir::{Binary, Op, Value};

impl Lowering<'_> {
    pub(super) fn task(&mut self, op: Op) {
        self.spawn(
            op,
            |this| this.announce_dependences(op),
            |this| this.inline_body(op),
        );
    }

    /// Private copies are made at once, since the originals may change before the task runs.
    fn spawn(&mut self, op: Op, announce: impl FnOnce(&mut Self), body: impl FnOnce(&mut Self)) {
        let words = [self.clause(op, "if_expr", 1), self.clause(op, "final", 0)];
        let privates = self.make_private(op, true);
        announce(self);
        self.outlined(RuntimeFn::OmpTask, &words, |this, _| {
            this.with_partial_results(op, body);
            this.end_private(privates);
        });
    }

    /// The kinds for sets of tasks allow more freedom than `inout`, which satisfies them all.
    fn announce_dependences(&mut self, op: Op) {
        let kinds = listed(self.ir(), op, "depend_kinds");
        for (position, variable) in self.ir().field(op, "depend_vars").into_iter().enumerate() {
            let writes = kinds
                .get(position)
                .and_then(|kind| omp::TASK_DEPEND_KIND.case_in(kind))
                != Some("taskdependin");
            let words = [self.rw.address_of(variable), self.rw.index(writes.into())];
            self.call(RuntimeFn::OmpDepend, &words);
        }
    }

    pub(super) fn await_dependences(&mut self, op: Op) {
        if !self.ir().field(op, "depend_vars").is_empty() {
            self.announce_dependences(op);
            self.call(RuntimeFn::OmpAwaitDependences, &[]);
        }
    }

    pub(super) fn taskwait(&mut self, op: Op) {
        if self.ir().operands(op).is_empty() {
            return self.call(RuntimeFn::OmpTaskwait, &[]);
        }
        if !self.ir().has_attribute(op, "nowait") {
            return self.await_dependences(op);
        }
        // It is an empty task, which later ones may depend on.
        self.announce_dependences(op);
        let words = [self.rw.index(1), self.rw.index(0)];
        self.outlined(RuntimeFn::OmpTask, &words, |_, _| {});
    }

    /// Each task that takes part in a reduction combines its result straight into the variable.
    pub(super) fn taskgroup(&mut self, op: Op) {
        self.bind_directly(op, &Binding::TASK_REDUCTION);
        self.grouped(|this| this.inline_body(op));
    }

    fn grouped(&mut self, body: impl FnOnce(&mut Self)) {
        self.call(RuntimeFn::OmpGroupBegin, &[]);
        body(self);
        self.call(RuntimeFn::OmpGroupEnd, &[]);
    }

    pub(super) fn taskloop(&mut self, op: Op, range: [Value; 2]) {
        match self.ir().has_attribute(op, "nogroup") {
            true => self.divide_into_tasks(op, range),
            false => self.grouped(|this| this.divide_into_tasks(op, range)),
        }
    }

    fn divide_into_tasks(&mut self, op: Op, [begin, end]: [Value; 2]) {
        let count = self.rw.binary(Binary::Sub, end, begin);
        let words = [
            count,
            self.clause(op, "grainsize", 0),
            self.clause(op, "num_tasks", 0),
        ];
        let tasks = self.ask(RuntimeFn::OmpTaskCount, &words);
        let (each, extra) = (
            self.rw.binary(Binary::DivU, count, tasks),
            self.rw.binary(Binary::RemU, count, tasks),
        );
        let zero = self.rw.index(0);
        self.for_each([zero, tasks], |this, task| {
            let rw = &mut this.rw;
            let share = [task, rw.with_int(Binary::Add, task, 1)].map(|task| {
                let (even, longer) = (
                    rw.binary(Binary::Mul, task, each),
                    rw.binary(Binary::MinU, task, extra),
                );
                let before = rw.binary(Binary::Add, even, longer);
                rw.binary(Binary::Add, begin, before)
            });
            this.spawn(op, |_| {}, |this| this.share(this.wrapped(op), share));
        });
    }
}
