//! `lower-openmp`: turns OpenMP constructs into plain ops, and calls of `runtime::openmp`.
//!
//! A region that other threads run becomes a function; any other is put in line. `support` says
//! what cannot run. Afterwards no op of the dialect is left.
//!
//! ```text
//! omp.critical { f() }      =>      call @sylvite_omp_lock(3);  f();  call @sylvite_omp_unlock(3)
//! ```

mod atomics;
mod constructs;
mod data;
mod iterations;
mod loops;
mod regions;
mod support;
mod tasks;

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::{func, llvm, omp};
use sylvite_verifier::stack;

use super::pointers::{Runtime, first_op};
use crate::abi::RuntimeFn;
use crate::ir::{Cast, IntTest, Ir, Lane, Module, Op, Rewriter, Value};
use crate::passes::Unsupported;

pub(crate) fn run(module: &mut Module) -> Result<(), Unsupported> {
    if first_op(module, omp::is_omp).is_none() {
        return Ok(());
    }
    lower_functions(module)?;
    first_op(module, omp::is_omp).map_or(Ok(()), |left| Err(Unsupported::unlowered(left)))
}

fn lower_functions(module: &mut Module) -> Result<(), Unsupported> {
    let ir = Ir::new(module);
    let top = ir.ops(module.body()).to_vec();
    let symbols = top
        .iter()
        .filter_map(|&op| Some((ir.string(op, "sym_name")?.to_owned(), op)))
        .collect();
    let functions: Vec<_> = top
        .into_iter()
        .filter(|&op| matches!(ir.code(op), func::Func::CODE | llvm::Func::CODE))
        .collect();

    let mut lowering = Lowering {
        function: module.root().id,
        construct: module.root().id,
        rw: Rewriter::new(module),
        symbols,
        runtime: Runtime::default(),
        origins: FxHashMap::default(),
        locks: FxHashMap::default(),
        spaces: Vec::new(),
        scanned: Vec::new(),
        refusal: None,
    };
    for function in functions {
        lowering.function = function;
        lowering.lower_inside(function);
    }
    if let Some(refusal) = lowering.refusal {
        return Err(refusal);
    }
    let body = module.body();
    for op in module.take_ops(body) {
        if !omp::is_omp(module.op(op)) {
            module.append(body, op);
        }
    }
    Ok(())
}

struct Lowering<'m> {
    rw: Rewriter<'m>,
    runtime: Runtime,
    symbols: FxHashMap<String, Op>,
    /// The one that is being lowered, after which new ones are named.
    function: Op,
    /// The innermost that is being lowered, at which a deadlock in a call of the runtime is reported.
    construct: Op,
    /// For a partial result that tasks may add to, the variable that it will end up in.
    origins: FxHashMap<Value, Value>,
    /// The number of each critical region's name.
    locks: FxHashMap<String, i64>,
    /// The loop nests around the op that is being lowered.
    spaces: Vec<loops::Space>,
    /// The partial results of the scan that is being lowered.
    scanned: Vec<data::Partial>,
    /// Of the first construct that cannot run.
    refusal: Option<Unsupported>,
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
        let outer = std::mem::replace(&mut self.construct, op);
        let condition = stack::grow(|| self.lower_op(op));
        self.construct = outer;
        condition
    }

    fn lower_op(&mut self, op: Op) -> Option<Value> {
        let code = self.ir().code(op);
        let copied = if code == omp::Target::CODE {
            self.copied_types(op)
        } else {
            Vec::new()
        };
        self.rw.visit(op);
        if !omp::is_omp(self.ir().op(op)) {
            self.lower_inside(op);
            self.rw.keep(op);
            return None;
        }
        if let Err(what) = self.check(op) {
            self.refusal.get_or_insert(Unsupported::new(op, what));
            self.rw.keep(op);
            return None;
        }
        match code {
            omp::Cancel::CODE | omp::CancellationPoint::CODE => return Some(self.cancel(op)),
            omp::Parallel::CODE => self.parallel(op),
            omp::Teams::CODE => self.teams(op),
            omp::Target::CODE => self.target(op, copied),
            omp::TargetData::CODE => self.target_data(op),
            omp::TargetEnterData::CODE | omp::TargetExitData::CODE | omp::TargetUpdate::CODE => {
                self.await_dependences(op)
            }
            omp::MapInfo::CODE => self.map_entry(op),
            omp::MapBounds::CODE
            | omp::NewCli::CODE
            | omp::UnrollHeuristic::CODE
            | omp::AllocateDir::CODE => {}
            omp::CanonicalLoop::CODE => self.canonical_loop(op),
            omp::Workdistribute::CODE => self.workdistribute(op),
            omp::Sections::CODE => self.sections(op),
            omp::Single::CODE | omp::Workshare::CODE => self.single(op),
            omp::Master::CODE | omp::Masked::CODE => self.masked(op),
            omp::Critical::CODE => self.critical(op),
            omp::Barrier::CODE => self.call(RuntimeFn::OmpBarrier, &[]),
            omp::Flush::CODE => self.call(RuntimeFn::OmpFlush, &[]),
            omp::Threadprivate::CODE => self.threadprivate(op),
            omp::Ordered::CODE => self.doacross(op),
            omp::Scan::CODE => self.scan(op),
            omp::OrderedRegion::CODE => self.ordered_region(op),
            omp::Task::CODE => self.task(op),
            omp::Taskgroup::CODE => self.taskgroup(op),
            omp::Taskwait::CODE => self.taskwait(op),
            omp::Taskyield::CODE => self.call(RuntimeFn::OmpTaskyield, &[]),
            omp::AtomicRead::CODE
            | omp::AtomicWrite::CODE
            | omp::AtomicUpdate::CODE
            | omp::AtomicCapture::CODE => self.atomic(op),
            _ => self.wrapped_loops(op),
        }
        None
    }

    fn call(&mut self, function: RuntimeFn, arguments: &[Value]) {
        self.rw.point_at(self.construct);
        self.runtime.call(&mut self.rw, function, arguments);
    }

    fn ask(&mut self, function: RuntimeFn, arguments: &[Value]) -> Value {
        self.rw.point_at(self.construct);
        self.runtime.ask(&mut self.rw, function, arguments)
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
        self.call(RuntimeFn::OmpLock, &[lock]);
        body(self);
        self.call(RuntimeFn::OmpUnlock, &[lock]);
    }

    fn barrier_unless_nowait(&mut self, op: Op) {
        if !self.ir().has_attribute(op, "nowait") {
            self.call(RuntimeFn::OmpBarrier, &[]);
        }
    }
}
