//! `lower-openmp`: turns OpenMP constructs into plain ops, and calls of `runtime::openmp`.
//!
//! A region that other threads run becomes a function; any other is put in line. `support` says
//! what cannot run.

mod atomics;
mod constructs;
mod data;
mod loops;
mod regions;
mod support;
mod tasks;

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::omp;

use super::pointers::{Runtime, first_op, lower_wholly};
use crate::ir::{Cast, IntTest, Ir, Lane, Module, Op, Rewriter, Value};

pub(crate) fn run(module: &mut Module) {
    if first_op(module, omp::is_omp).is_some() {
        lower_wholly(module, "omp.", lower_functions);
    }
}

fn lower_functions(module: &mut Module) {
    let ir = Ir::new(module);
    let top = ir.ops(module.body()).to_vec();
    let symbols = top
        .iter()
        .filter_map(|&op| Some((ir.string(op, "sym_name")?.to_owned(), op)))
        .collect();
    let functions: Vec<_> = top
        .into_iter()
        .filter(|&op| matches!(ir.name(op), "func.func" | "llvm.func"))
        .collect();
    let (runtime, origins, locks, spaces) = Default::default();
    let mut lowering = Lowering {
        function: module.root().id,
        rw: Rewriter::new(module),
        symbols,
        runtime,
        origins,
        locks,
        spaces,
    };
    for function in functions {
        lowering.function = function;
        lowering.lower_inside(function);
    }
    let body = module.body();
    for op in module.take_ops(body) {
        if !omp::is_omp(module.op(op)) {
            module.append(body, op);
        }
    }
}

struct Lowering<'m> {
    rw: Rewriter<'m>,
    runtime: Runtime,
    symbols: FxHashMap<String, Op>,
    /// The one that is being lowered, after which new ones are named.
    function: Op,
    /// For a partial result that tasks may add to, the variable that it will end up in.
    origins: FxHashMap<Value, Value>,
    /// The number of each critical region's name.
    locks: FxHashMap<String, i64>,
    /// The loop nests around the op that is being lowered.
    spaces: Vec<loops::Space>,
}

impl Lowering<'_> {
    fn ir(&self) -> Ir<'_> {
        self.rw.ir()
    }

    /// Lowers what is in an op that stays.
    fn lower_inside(&mut self, parent: Op) {
        for block in self.ir().blocks(parent) {
            self.rw
                .open(block)
                .into_iter()
                .for_each(|op| _ = self.lower(op));
            self.rw.close(block);
        }
    }

    /// Gives a condition if the construct that `op` is directly in must be left when that holds.
    fn lower(&mut self, op: Op) -> Option<Value> {
        let name = self.ir().op(op).def().name;
        let copied = if name == "omp.target" {
            self.copied_types(op)
        } else {
            Vec::new()
        };
        self.rw.visit(op);
        if !name.starts_with("omp.") {
            self.lower_inside(op);
            self.rw.keep(op);
            return None;
        }
        if let Err(refusal) = self.check(op) {
            self.rw.refuse(op, &refusal);
            self.rw.keep(op);
            return None;
        }
        match name {
            "omp.cancel" | "omp.cancellation_point" => return Some(self.cancel(op)),
            "omp.parallel" => self.parallel(op),
            "omp.teams" => self.teams(op),
            "omp.target" => self.target(op, copied),
            "omp.target_data" => self.target_data(op),
            "omp.target_enter_data" | "omp.target_exit_data" | "omp.target_update" => {
                self.await_dependences(op)
            }
            "omp.map.info" => self.map_entry(op),
            "omp.map.bounds" => {}
            "omp.sections" => self.sections(op),
            "omp.single" | "omp.workshare" => self.single(op),
            "omp.master" | "omp.masked" => self.masked(op),
            "omp.critical" => self.critical(op),
            "omp.barrier" => self.call("sylvite_omp_barrier", &[]),
            "omp.flush" => self.call("sylvite_omp_flush", &[]),
            "omp.threadprivate" => self.threadprivate(op),
            "omp.ordered" => self.doacross(op),
            "omp.ordered.region" => self.ordered_region(op),
            "omp.task" => self.task(op),
            "omp.taskgroup" => self.taskgroup(op),
            "omp.taskwait" => self.taskwait(op),
            "omp.taskyield" => self.call("sylvite_omp_taskyield", &[]),
            name if name.starts_with("omp.atomic.") => self.atomic(op),
            _ => self.wrapped_loops(op),
        }
        None
    }

    fn call(&mut self, name: &'static str, arguments: &[Value]) {
        self.runtime.call(&mut self.rw, name, arguments, &[]);
    }

    fn ask(&mut self, name: &'static str, arguments: &[Value]) -> Value {
        self.runtime.ask(&mut self.rw, name, arguments)
    }

    fn is_set(&mut self, word: Value) -> Value {
        self.rw.compare_with(IntTest::Ne, word, 0)
    }

    /// An integer as an `index`, in which a true `i1` is 1.
    fn word(&mut self, integer: Value) -> Value {
        let extension = if self.rw.shape(integer).lane == Lane::BOOL {
            Cast::ExtU
        } else {
            Cast::ExtS
        };
        self.rw.resize(extension, integer, Lane::Index)
    }

    /// The value of a clause that may be absent.
    fn clause(&mut self, op: Op, field: &str, default: i64) -> Value {
        match self.ir().field(op, field)[..] {
            [value] => self.word(value),
            _ => self.rw.index(default),
        }
    }

    fn locked(&mut self, lock: i64, body: impl FnOnce(&mut Self)) {
        let lock = self.rw.index(lock);
        self.call("sylvite_omp_lock", &[lock]);
        body(self);
        self.call("sylvite_omp_unlock", &[lock]);
    }

    fn barrier_unless_nowait(&mut self, op: Op) {
        if !self.ir().has_attribute(op, "nowait") {
            self.call("sylvite_omp_barrier", &[]);
        }
    }
}
