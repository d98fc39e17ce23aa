//! Keeps a pipeline's stack within a budget, however often unrolling, partitioning and
//! specializing have copied its `alloca`s.
//!
//! The largest move to the heap. Each is allocated at the start of its frame, which is the function
//! or the body of a parallel loop:
//!
//! ```text
//! scf.for ... {                    %rows = memref.alloc()
//!   %rows = memref.alloca()        if %rows is null { fail }
//!   ...                      =>    if healthy { scf.for ... { ... } }
//! }                                memref.dealloc %rows
//! ```

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::dialects::{memref, omp};
use sylvite_verifier::ir::Builder;
use sylvite_verifier::stack::grow;

use super::build;
use crate::abi::failures::OutOfMemory;
use crate::abi::{ALIGNMENT, Check, Lowered};
use crate::ir::{Block, Ir, Module, Node, Op, Value};

/// For code that a C program calls: half of the smallest stack that is usual for a thread. The
/// rest is for spilled registers, the C library and the caller.
pub(super) const EXPORTED_BUDGET: i64 = 64 << 10;
/// For the JIT, whose workers have room for this, and whose caller gets a new stack if it has not.
pub(super) const JIT_BUDGET: i64 = 4 << 20;
/// What the JIT allows besides, for spilled registers, the runtime and extern functions.
pub(super) const MARGIN: usize = 256 << 10;

struct Alloca {
    op: Op,
    frame: Block,
    bytes: i64,
}

/// Also gives the bytes that stay on the stack.
pub(super) fn limit(mut lowered: Lowered, budget: i64) -> (Lowered, i64) {
    let ir = Ir::new(&lowered.module);
    let function = ir
        .symbol(&lowered.interface.name)
        .expect("lowering names its function");
    let body = ir.body(function);
    let mut allocas = Vec::new();
    find_allocas(ir, body, body, &mut allocas);
    allocas.sort_by_key(|alloca| Reverse(alloca.bytes));
    let footprint = |alloca: &Alloca| alloca.bytes + ALIGNMENT as i64;
    let mut total: i64 = allocas.iter().map(footprint).sum();
    let mut mover = Mover {
        status: ir.arguments(body)[0],
        moved: FxHashSet::default(),
        frames: FxHashMap::default(),
        checks: &mut lowered.checks,
    };
    for alloca in allocas {
        if total > budget {
            total -= footprint(&alloca);
            mover.moved.insert(alloca.op);
            mover.frames.entry(alloca.frame).or_default().push(alloca);
        }
    }
    if !mover.moved.is_empty() {
        let mut module = lowered.module.into_module();
        mover.rewrite(&mut module, body);
        lowered.module = crate::ir::verified(module, "limiting the stack");
    }
    (lowered, total)
}

fn find_allocas(ir: Ir, block: Block, frame: Block, found: &mut Vec<Alloca>) {
    for &op in ir.ops(block) {
        if ir.op(op).is(memref::Alloca::DEF) {
            let bytes = ir
                .layout(ir.result(op))
                .and_then(|layout| layout.static_bytes());
            found.extend(bytes.map(|bytes| Alloca { op, frame, bytes }));
        }
        for inner in ir.op(op).blocks() {
            let frame = if ir.op(op).is(omp::LoopNest::DEF) {
                inner
            } else {
                frame
            };
            grow(|| find_allocas(ir, inner, frame, found));
        }
    }
}

struct Mover<'a> {
    status: Value,
    moved: FxHashSet<Op>,
    frames: FxHashMap<Block, Vec<Alloca>>,
    checks: &'a mut Vec<Check>,
}

impl Mover<'_> {
    /// Gives whether an allocation in the block can fail that could not before.
    fn rewrite(&mut self, module: &mut Module, block: Block) -> bool {
        let mut ops = module.take_ops(block);
        ops.retain(|op| !self.moved.contains(op));
        let terminator = ops.pop_if(|&mut last| !Ir::new(module).has_regions(last));
        let own = self.frames.remove(&block).unwrap_or_default();
        let memrefs: Vec<_> = own
            .iter()
            .map(|alloca| self.allocate(module, block, alloca))
            .collect();
        let mut builder = module.builder(block, module.root().span());
        let can_fail = if memrefs.is_empty() {
            self.append(&mut builder, &ops)
        } else {
            self.append_if_healthy(&mut builder, &ops);
            true
        };
        memrefs
            .into_iter()
            .for_each(|memref| free(&mut builder, memref));
        terminator
            .into_iter()
            .for_each(|op| module.append(block, op));
        can_fail
    }

    /// What follows a failure must not run, since it could take an unwritten value for a coordinate.
    fn append(&mut self, builder: &mut Builder, ops: &[Op]) -> bool {
        for (position, &op) in ops.iter().enumerate() {
            builder.module.append(builder.block, op);
            let mut can_fail = false;
            for inner in builder.module.op(op).blocks().collect::<Vec<_>>() {
                can_fail |= grow(|| self.rewrite(builder.module, inner));
            }
            if can_fail {
                grow(|| self.append_if_healthy(builder, &ops[position + 1..]));
                return true;
            }
        }
        false
    }

    /// The blocks that `ops` would free are freed either way.
    fn append_if_healthy(&mut self, builder: &mut Builder, ops: &[Op]) {
        if ops.is_empty() {
            return;
        }
        let ir = Ir::new(builder.module);
        let defined: FxHashSet<_> = ops.iter().flat_map(|&op| ir.results(op)).collect();
        let freed = ops.iter().filter_map(|&op| match ir.node(op) {
            Node::Dealloc(memref) if !defined.contains(&memref) => Some(memref),
            _ => None,
        });
        let freed: Vec<_> = freed.collect();
        let is_healthy = build::is_healthy(builder, self.status);
        let run = |builder: &mut Builder| {
            self.append(builder, ops);
            None
        };
        build::branch(builder, is_healthy, run, |builder| {
            freed.into_iter().for_each(|memref| free(builder, memref));
            None
        });
    }

    fn allocate(&mut self, module: &mut Module, frame: Block, alloca: &Alloca) -> Value {
        let at = module.op(alloca.op).span();
        let memref = Ir::new(module).result(alloca.op);
        let check = self.checks.len();
        self.checks.push(Check::fixed(OutOfMemory {
            func: module.name_hint(memref).unwrap_or_default().to_owned(),
            bytes: alloca.bytes.to_string(),
            at,
        }));
        let mut builder = module.builder(frame, at);
        builder.op(memref::Alloc::DEF).adopt_result(memref).finish();
        let address = build::address_of(&mut builder, memref);
        let is_null = build::is_zero(&mut builder, address);
        let fail = |builder: &mut Builder| {
            build::fail(builder, self.status, check);
            None
        };
        build::branch(&mut builder, is_null, fail, |_| None);
        memref
    }
}

fn free(builder: &mut Builder, memref: Value) {
    builder
        .op(memref::Dealloc::DEF)
        .operands(&[memref])
        .finish();
}
