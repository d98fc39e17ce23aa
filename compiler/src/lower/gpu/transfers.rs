//! Tells the runtime when the host uses memory that kernels use too. The runtime knows which
//! side is stale, and copies only then.

use super::memories_used;
use crate::abi::RuntimeFn;
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Expr, MemoryId, Op, Type};
use crate::lower::buffers::{extent_of, has_elements, memory_of};
use crate::lower::context::Context;
use crate::lower::stmt::{Block, Memory, STATUS, Stmt, walk};
use crate::pipeline::{Body, BufferId};

fn has_launch(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Launch(_)) || stmt.blocks().flatten().any(has_launch)
}

pub(super) fn add_transfers(cx: &mut Context, memories: &[Memory], block: Block) -> Block {
    let mut on_device = Vec::new();
    walk(&block, &mut |stmt| {
        if let Stmt::Launch(kernel) = stmt {
            on_device.extend(kernel.buffers.iter().map(|buffer| buffer.0));
        }
    });
    let mut before = Block::new();
    let mut after = Block::new();
    for buffer in cx
        .pipeline
        .buffer_ids()
        .filter(|&buffer| on_device.contains(&memory_of(buffer)))
    {
        let memory = memory_of(buffer);
        let (span, has_contents) = span_and_contents(cx, buffer);
        before.push(share(cx, memories, memory, span, has_contents));
        if cx.pipeline[buffer].is_output {
            after.push(notify(cx, memories, RuntimeFn::GpuToHost, memory, &[]));
        }
        after.push(notify(cx, memories, RuntimeFn::GpuRelease, memory, &[]));
    }
    [before, transfers_in(cx, memories, block, &on_device), after].concat()
}

/// The elements from a buffer's first to its last, and whether the device needs the host's
/// values: an input's, or an output's that may stay unwritten.
fn span_and_contents(cx: &mut Context, buffer: BufferId) -> (Expr, Expr) {
    let mut span = cx.algebra.index(1);
    for dimension in 0..cx.pipeline[buffer].dimensions.len() {
        let extent = extent_of(cx, buffer, dimension);
        let stride = cx.argument(AbiArgument::Stride(buffer, dimension));
        let steps = cx.algebra.offset(extent, -1);
        let distance = cx.algebra.multiply(steps, stride);
        span = cx.algebra.add(span, distance);
    }
    let is_overwritten = cx.pipeline.funcs.iter().any(|func| {
        func.outputs.contains(&buffer)
            && matches!(&func.body, Body::Definitions(definitions) if !definitions[0].values.is_empty())
    });
    let has_elements = has_elements(cx, buffer);
    let zero = cx.algebra.index(0);
    let span = cx.algebra.select(has_elements, span, zero);
    (span, cx.algebra.boolean(!is_overwritten))
}

fn share(
    cx: &mut Context,
    memories: &[Memory],
    memory: MemoryId,
    elements: Expr,
    has_contents: Expr,
) -> Stmt {
    let address = cx.algebra.make(Op::Address(memory), Type::Index, &[]);
    let bytes = cx
        .algebra
        .scale(elements, memories[memory.0 as usize].element.bytes() as i64);
    notify(
        cx,
        memories,
        RuntimeFn::GpuShare,
        memory,
        &[address, bytes, has_contents],
    )
}

fn notify(
    cx: &mut Context,
    memories: &[Memory],
    function: RuntimeFn,
    memory: MemoryId,
    more: &[Expr],
) -> Stmt {
    let status = cx.algebra.make(Op::Address(STATUS), Type::Index, &[]);
    let arguments = [&[status, cx.algebra.index(memory.0.into())], more].concat();
    Stmt::Call {
        symbol: function.symbol().to_owned(),
        arguments,
        result: None,
        span: memories[memory.0 as usize].span,
    }
}

fn transfers_in(
    cx: &mut Context,
    memories: &[Memory],
    block: Block,
    on_device: &[MemoryId],
) -> Block {
    let mut result = Block::new();
    for mut stmt in block {
        match stmt {
            Stmt::Allocate { memory, size, .. } if on_device.contains(&memory) => {
                let is_blank = cx.algebra.boolean(false);
                result.extend([stmt, share(cx, memories, memory, size, is_blank)]);
            }
            Stmt::Free(memory) if on_device.contains(&memory) => result.extend([
                notify(cx, memories, RuntimeFn::GpuRelease, memory, &[]),
                stmt,
            ]),
            Stmt::Launch(_) => result.push(stmt),
            _ if has_launch(&stmt) => {
                stmt.blocks_mut().for_each(|inner| {
                    *inner = transfers_in(cx, memories, std::mem::take(inner), on_device)
                });
                result.push(stmt);
            }
            // Its result is bound for the rest of the block, so it cannot go under a guard.
            Stmt::Call { .. } | Stmt::Allocate { .. } => result.push(stmt),
            _ => result.extend(on_host(cx, memories, stmt, on_device)),
        }
    }
    result
}

fn on_host(cx: &mut Context, memories: &[Memory], stmt: Stmt, on_device: &[MemoryId]) -> Block {
    let work = vec![stmt];
    let used: Vec<_> = memories_used(cx, &work)
        .into_iter()
        .filter(|used| on_device.contains(&used.0))
        .collect();
    let fetches = used
        .iter()
        .map(|used| notify(cx, memories, RuntimeFn::GpuToHost, used.0, &[]))
        .collect();
    let mut block = cx.after_checks(fetches, work);
    block.extend(
        used.iter()
            .filter(|used| used.1)
            .map(|used| notify(cx, memories, RuntimeFn::GpuHostWrote, used.0, &[])),
    );
    block
}
