//! Variables that depend on which iteration runs: those of `linear` clauses, and prefix sums.

use sylvite_verifier::dialects::omp::{self, Binding};
use sylvite_verifier::ir::{self, Attr, ValueMap};

use super::Lowering;
use super::data::listed;
use crate::abi::RuntimeFn;
use crate::ir::{Binary, Cast, IntTest, Op, Type, Value};

/// One variable of a `linear` clause.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    original: Value,
    start: Value,
    step: Value,
}

pub(super) fn is_scanning(wrapper: ir::Op) -> bool {
    let modifier = wrapper.attribute("reduction_mod");
    modifier.and_then(|modifier| omp::REDUCTION_MODIFIER.case_in(modifier)) == Some("inscan")
}

impl Lowering<'_> {
    /// Each variable of a wrapper's `linear` clause, with its step and the type that it holds.
    pub(super) fn linear_entries(&self, wrapper: Op) -> Vec<(Value, Value, Type)> {
        let ir = self.ir();
        if !matches!(ir.code(wrapper), omp::Wsloop::CODE | omp::Simd::CODE) {
            return Vec::new();
        }
        let [variables, steps] =
            ["linear_vars", "linear_step_vars"].map(|name| ir.field(wrapper, name));
        let declared = listed(ir, wrapper, "linear_var_types");
        let entry = |(position, (variable, step)): (usize, (Value, Value))| {
            let held = match ir.ty(variable) {
                memref if memref.is_memref() => memref.element(),
                _ => (declared.get(position).and_then(Attr::as_type)).unwrap_or(ir.ty(step)),
            };
            (variable, step, held)
        };
        variables
            .into_iter()
            .zip(steps)
            .enumerate()
            .map(entry)
            .collect()
    }

    /// Reads where the linear variables of a stack of wrappers start.
    pub(super) fn start_linear(&mut self, stack: &[Op]) -> Vec<Linear> {
        let mut all: Vec<Linear> = Vec::new();
        for &wrapper in stack {
            self.rw.visit(wrapper);
            for (original, step, held) in self.linear_entries(wrapper) {
                if all.iter().all(|earlier| earlier.original != original) {
                    let start = self.load(original, held);
                    let step = self.rw.resize(Cast::ExtS, step, self.rw.shape(start).lane);
                    all.push(Linear {
                        original,
                        start,
                        step,
                    });
                }
            }
        }
        // The thread with the last iteration may write them before a slower one has read them.
        if !all.is_empty()
            && stack
                .iter()
                .any(|&op| self.ir().code(op) == omp::Wsloop::CODE)
        {
            self.call(RuntimeFn::OmpBarrier, &[]);
        }
        all
    }

    /// Builds iteration `number` of `count` of a nest, with its own linear and scanned variables.
    pub(super) fn iteration(
        &mut self,
        nest: Op,
        linear: &[Linear],
        [number, count]: [Value; 2],
        body: impl FnOnce(&mut Self),
    ) {
        let (mut copies, mut owns) = (ValueMap::default(), Vec::new());
        for &Linear {
            original,
            start,
            step,
        } in linear
        {
            let steps = self
                .rw
                .resize(Cast::ExtS, number, self.rw.shape(start).lane);
            let distance = self.rw.binary(Binary::Mul, steps, step);
            let value = self.rw.binary(Binary::Add, start, distance);
            let own = self.temporary(original, value);
            copies.insert(original, own);
            owns.push(own);
        }
        for block in self
            .ir()
            .blocks(nest)
            .into_iter()
            .filter(|_| !linear.is_empty())
        {
            self.rw.visit_block(block);
            self.rw.substitute(block, &copies);
        }
        // The part before an exclusive scan reads the sum, and the part after it adds to that.
        let reads_first =
            !self.scanned.is_empty() && (self.ir()).contains(nest, |op| self.is_exclusive_scan(op));
        for partial in self.scanned.clone() {
            match reads_first {
                true => self.catch_up(&partial),
                false => self.restart(&partial),
            }
        }
        body(self);
        for partial in self.scanned.clone().iter().filter(|_| reads_first) {
            self.combine(partial);
        }
        for (variable, own) in linear.iter().zip(owns) {
            let next = self.rw.with_int(Binary::Add, number, 1);
            let is_last = self.rw.compare(IntTest::Eq, next, count);
            self.when(is_last, |this| {
                let value = this.load(own, this.ir().ty(variable.start));
                this.store(variable.original, value);
            });
        }
    }

    fn is_exclusive_scan(&self, op: Op) -> bool {
        self.ir().code(op) == omp::Scan::CODE && !self.ir().field(op, "exclusive_vars").is_empty()
    }

    /// Each iteration needs the sum of those before it, so one thread runs them all, in order.
    pub(super) fn scanning_loop(&mut self, wrapper: Op, range: [Value; 2]) {
        let inner = self.wrapped(wrapper);
        let run = |this: &mut Self| {
            let privates = this.make_private(wrapper, false);
            if is_scanning(this.ir().op(inner)) {
                this.bind_directly(wrapper, &Binding::REDUCTION);
                this.share(inner, range);
            } else {
                let partials = this.start_reductions(wrapper, &Binding::REDUCTION);
                let outer = std::mem::replace(&mut this.scanned, partials);
                this.share(inner, range);
                this.scanned = outer;
            }
            this.end_private(privates);
        };
        if self.ir().code(wrapper) != omp::Wsloop::CODE {
            return run(self);
        }
        let is_first = self.ask(RuntimeFn::OmpSingle, &[]);
        let condition = self.is_set(is_first);
        self.when(condition, run);
        self.barrier_unless_nowait(wrapper);
    }

    pub(super) fn scan(&mut self, op: Op) {
        for partial in self.scanned.clone() {
            if self.is_exclusive_scan(op) {
                self.restart(&partial);
            } else {
                self.combine(&partial);
                self.catch_up(&partial);
            }
        }
    }
}
