//! `sylvite_parallel_for` on POSIX threads.
//!
//! The pool starts at the first parallel loop and serves one loop at a time. A loop that finds it
//! busy, being nested or from another caller, runs on its own thread.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, Value, types};
use cranelift_module::{DataId, FuncId, Module};
use cranelift_object::ObjectModule;

use super::writer::{self, FLAGS, Writer, Written};
use crate::runtime::{MOST_THREADS, STACK_BYTES};

// The words of the pool's state. Whoever sets `BUSY` owns the loop's fields.
const BUSY: usize = 0;
/// With the caller's, or 0 before the pool has started.
const THREADS: usize = 1;
const TASK: usize = 2;
const CONTEXT: usize = 3;
const NEXT: usize = 4;
const END: usize = 5;
const CHUNK: usize = 6;
/// Under the mutex: the count of loops, the number of the one that workers may join or else 0, and
/// the workers that are in it.
const LOOPS: usize = 7;
const OPEN: usize = 8;
const GUESTS: usize = 9;
/// Each has more room than any system's mutex, condition or thread attributes need.
const OPAQUE_WORDS: usize = 16;
const MUTEX: usize = OPAQUE_WORDS;
const WAKE: usize = 2 * OPAQUE_WORDS;
const DONE: usize = 3 * OPAQUE_WORDS;
/// More pieces even out the threads' loads, and fewer cost less to hand out.
const PIECES_FOR_EACH_THREAD: i64 = 8;

/// The state, as one function sees it.
#[derive(Clone, Copy)]
struct Pool(Value);

impl Pool {
    fn field(self, writer: &mut Writer<'_>, position: usize) -> Value {
        writer.add(self.0, 8 * position as i64)
    }

    /// Calls `pthread_NAME` on some of the fields.
    fn pthread(self, writer: &mut Writer<'_>, name: &str, fields: &[usize]) {
        let arguments: Vec<Value> = fields
            .iter()
            .map(|position| self.field(writer, *position))
            .collect();
        writer.call_c(&format!("pthread_{name}"), &arguments, None);
    }

    fn count(self, writer: &mut Writer<'_>, position: usize, amount: i64) -> Value {
        let old = writer.load(self.0, position);
        let new = writer.add(old, amount);
        writer.store(self.0, position, new);
        new
    }
}

/// Calls `task(context, begin, end)` unless the range is empty.
pub(super) fn run_range(writer: &mut Writer<'_>, [task, context, begin, end]: [Value; 4]) {
    let signature =
        writer
            .builder
            .import_signature(writer::signature(writer.module, &[types::I64; 3], &[]));
    let has_work = writer.builder.ins().icmp(IntCC::SignedLessThan, begin, end);
    writer.when(has_work, |writer| {
        writer
            .builder
            .ins()
            .call_indirect(signature, task, &[context, begin, end]);
    });
}

/// `processors` is the system's number for `_SC_NPROCESSORS_ONLN`.
pub(super) fn define(module: &mut ObjectModule, id: FuncId, processors: u32) -> Written<FuncId> {
    let state = writer::data(module, Err(8 * (DONE + OPAQUE_WORDS)))?;
    let work = define_work(module, state)?;
    let worker = define_worker(module, state, work)?;
    writer::define(module, id, |writer, arguments| {
        let [task, context, _, begin, end] = *arguments else {
            unreachable!("it takes five arguments")
        };
        let (pool, zero, one) = (
            Pool(writer.address_of(state)),
            writer.word(0),
            writer.word(1),
        );
        let (count, busy) = (
            writer.builder.ins().isub(end, begin),
            pool.field(writer, BUSY),
        );
        let alone = |writer: &mut Writer<'_>| {
            run_range(writer, [task, context, begin, end]);
            []
        };
        let is_short = writer.compare(count, IntCC::SignedLessThanOrEqual, 1);
        writer.leave_if(is_short, alone);
        let was_busy = writer.builder.ins().atomic_cas(FLAGS, busy, zero, one);
        writer.leave_if(was_busy, alone);
        let threads = writer.load(pool.0, THREADS);
        let is_new = writer.compare(threads, IntCC::Equal, 0);
        writer.when(is_new, |writer| start(writer, pool, worker, processors));

        let (threads, each) = (
            writer.load(pool.0, THREADS),
            writer.word(PIECES_FOR_EACH_THREAD),
        );
        let pieces = writer.builder.ins().imul(threads, each);
        let share = writer.builder.ins().udiv(count, pieces);
        let chunk = writer.builder.ins().smax(share, one);
        for (position, value) in [
            (TASK, task),
            (CONTEXT, context),
            (NEXT, begin),
            (END, end),
            (CHUNK, chunk),
        ] {
            writer.store(pool.0, position, value);
        }
        share_loop(writer, pool, work);
        writer.builder.ins().atomic_store(FLAGS, zero, busy);
        []
    })
}

/// Opens the loop to the workers, works on it, and waits for those that joined.
fn share_loop(writer: &mut Writer<'_>, pool: Pool, work: FuncId) {
    pool.pthread(writer, "mutex_lock", &[MUTEX]);
    let number = pool.count(writer, LOOPS, 1);
    writer.store(pool.0, OPEN, number);
    pool.pthread(writer, "mutex_unlock", &[MUTEX]);
    pool.pthread(writer, "cond_broadcast", &[WAKE]);
    writer.call(work, &[]);
    pool.pthread(writer, "mutex_lock", &[MUTEX]);
    let closed = writer.word(0);
    writer.store(pool.0, OPEN, closed);
    writer.repeat(
        |writer| (writer.load(pool.0, GUESTS), ()),
        |writer, ()| pool.pthread(writer, "cond_wait", &[DONE, MUTEX]),
    );
    pool.pthread(writer, "mutex_unlock", &[MUTEX]);
}

/// Takes pieces of the loop until there are none.
fn define_work(module: &mut ObjectModule, state: DataId) -> Written<FuncId> {
    writer::local(module, "sylvite.work", 0, |writer, _| {
        let pool = Pool(writer.address_of(state));
        let [task, context, end, chunk] =
            [TASK, CONTEXT, END, CHUNK].map(|position| writer.load(pool.0, position));
        let next = pool.field(writer, NEXT);
        let take = |writer: &mut Writer<'_>| {
            let begin =
                writer
                    .builder
                    .ins()
                    .atomic_rmw(types::I64, FLAGS, AtomicRmwOp::Add, next, chunk);
            (
                writer.builder.ins().icmp(IntCC::SignedLessThan, begin, end),
                begin,
            )
        };
        writer.repeat(take, |writer, begin| {
            let after = writer.builder.ins().iadd(begin, chunk);
            let last = writer.builder.ins().smin(after, end);
            run_range(writer, [task, context, begin, last]);
        });
        []
    })
}

fn define_worker(module: &mut ObjectModule, state: DataId, work: FuncId) -> Written<FuncId> {
    writer::local(module, "sylvite.worker", 1, |writer, _| {
        let (pool, zero) = (Pool(writer.address_of(state)), writer.word(0));
        let seen = writer.variable(zero);
        let is_idle = |writer: &mut Writer<'_>| {
            let (open, seen) = (writer.load(pool.0, OPEN), writer.builder.use_var(seen));
            (
                writer
                    .builder
                    .ins()
                    .icmp(IntCC::SignedLessThanOrEqual, open, seen),
                (),
            )
        };
        pool.pthread(writer, "mutex_lock", &[MUTEX]);
        writer.repeat(
            |writer| (writer.word(1), ()),
            |writer, ()| {
                writer.repeat(is_idle, |writer, ()| {
                    pool.pthread(writer, "cond_wait", &[WAKE, MUTEX])
                });
                let open = writer.load(pool.0, OPEN);
                writer.builder.def_var(seen, open);
                pool.count(writer, GUESTS, 1);
                pool.pthread(writer, "mutex_unlock", &[MUTEX]);
                writer.call(work, &[]);
                pool.pthread(writer, "mutex_lock", &[MUTEX]);
                pool.count(writer, GUESTS, -1);
                pool.pthread(writer, "cond_broadcast", &[DONE]);
            },
        );
        [zero]
    })
}

/// Starts the workers. One that cannot be started only leaves more to the others.
fn start(writer: &mut Writer<'_>, pool: Pool, worker: FuncId, processors: u32) {
    let null = writer.word(0);
    for (name, position) in [
        ("pthread_mutex_init", MUTEX),
        ("pthread_cond_init", WAKE),
        ("pthread_cond_init", DONE),
    ] {
        let field = pool.field(writer, position);
        writer.call_c(name, &[field, null], None);
    }
    let threads = thread_count(writer, processors);
    writer.store(pool.0, THREADS, threads);
    let (attributes, handle, stack_bytes) = (
        writer.stack(OPAQUE_WORDS),
        writer.stack(1),
        writer.word(STACK_BYTES as i64),
    );
    writer.call_c("pthread_attr_init", &[attributes], None);
    writer.call_c(
        "pthread_attr_setstacksize",
        &[attributes, stack_bytes],
        None,
    );
    let worker = writer
        .module
        .declare_func_in_func(worker, writer.builder.func);
    let (worker, left) = (
        writer.builder.ins().func_addr(types::I64, worker),
        writer.variable(threads),
    );
    let another = |writer: &mut Writer<'_>| {
        let before = writer.builder.use_var(left);
        let after = writer.add(before, -1);
        writer.builder.def_var(left, after);
        (after, ())
    };
    writer.repeat(another, |writer, ()| {
        writer.call_c("pthread_create", &[handle, attributes, worker, null], None);
    });
    writer.call_c("pthread_attr_destroy", &[attributes], None);
}

/// `SYLVITE_THREADS` if it is set, and else the number of processors.
fn thread_count(writer: &mut Writer<'_>, processors: u32) -> Value {
    let (query, name) = (writer.int(processors), writer.text(b"SYLVITE_THREADS"));
    let (online, setting) = (
        writer.call_c("sysconf", &[query], Some(types::I64)),
        writer.call_c("getenv", &[name], Some(types::I64)),
    );
    let count = writer.variable(online);
    writer.when(setting, |writer| {
        let asked = writer.call_c("atol", &[setting], Some(types::I64));
        writer.builder.def_var(count, asked);
    });
    let (count, least, most) = (
        writer.builder.use_var(count),
        writer.word(1),
        writer.word(MOST_THREADS as i64),
    );
    let count = writer.builder.ins().smin(count, most);
    writer.builder.ins().smax(count, least)
}
