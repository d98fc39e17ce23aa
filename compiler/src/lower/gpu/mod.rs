//! Turns GPU loops into kernels, once for every GPU language.
//!
//! Afterwards no GPU loop is left, and the host touches no memory that is stale on its side.
//!
//! ```text
//! gpu_block xo in 0..=last:                launch last + 1 blocks of 8 threads:
//!   gpu_thread xi in 0..=7:                  out[8 * block_x + thread_x] = ...
//!     out[8 * xo + xi] = ...               copy `out` to the host
//! ```
//!
//! `kernel` maps loops to blocks and threads, `registers` gives each thread its own part of a
//! func, and `transfers` tells the runtime when the host uses what kernels use.

pub(super) mod errors;
mod kernel;
mod registers;
mod transfers;

use sylvite_verifier::diag::Span;

use self::kernel::build_kernel;
use self::transfers::add_transfers;
use super::algebra::{Expr, MemoryId, Op, Var};
use super::context::Context;
use super::inline::Stages;
use super::stmt::{Block, Loop, Memory, Stmt, all_exprs, walk};
use crate::schedule::LoopKind;
use crate::target::Feature;

#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub name: String,
    /// `None` for whichever the target selects.
    pub api: Option<Feature>,
    /// Blocks and threads along x, y and z. A grid with no blocks runs nothing.
    pub grid: [Expr; 3],
    pub threads: [i64; 3],
    pub block_ids: [Var; 3],
    pub thread_ids: [Var; 3],
    /// Each with its number of elements.
    pub shared: Vec<(MemoryId, i64)>,
    /// The host's memory that it uses, each with whether it writes to it.
    pub buffers: Vec<(MemoryId, bool)>,
    /// The directive that made its block loops.
    pub span: Span,
    pub body: Block,
}

/// A loop without its body.
type Heading = (Var, LoopKind, Span);

fn heading(each: &Loop) -> Heading {
    (each.counter, each.kind, each.span)
}

/// The first loop of the stage that `block` belongs to.
fn first_loop(block: &Block) -> Option<&Loop> {
    block.iter().find_map(|stmt| match stmt {
        Stmt::For(each) => Some(each),
        Stmt::Produce { .. } => None,
        _ => stmt.blocks().find_map(first_loop),
    })
}

/// The first loop of this kind in `stmt`.
fn find_loop(stmt: &Stmt, kind: LoopKind) -> Option<Span> {
    match stmt {
        Stmt::For(each) if each.kind == kind => Some(each.span),
        _ => stmt
            .blocks()
            .flatten()
            .find_map(|inner| find_loop(inner, kind)),
    }
}

pub(super) fn has_gpu_loops(stmt: &Stmt) -> bool {
    [LoopKind::GpuBlock, LoopKind::GpuThread]
        .into_iter()
        .any(|kind| find_loop(stmt, kind).is_some())
}

/// Replaces each outermost block loop with a launch.
pub(super) fn launch_kernels(
    cx: &mut Context,
    stages: &Stages,
    memories: &[Memory],
    mut block: Block,
) -> Block {
    if !block.iter().any(has_gpu_loops) {
        return block;
    }
    outline_kernels(
        cx,
        stages,
        memories,
        &mut block,
        "kernel",
        &mut Vec::new(),
        &mut 0,
    );
    add_transfers(cx, memories, block)
}

fn outline_kernels(
    cx: &mut Context,
    stages: &Stages,
    memories: &[Memory],
    block: &mut Block,
    stage: &str,
    around: &mut Vec<Heading>,
    count: &mut usize,
) {
    for stmt in block {
        let mut stage = stage;
        let depth = around.len();
        match stmt {
            Stmt::For(each) if each.kind == LoopKind::GpuThread => {
                let inside = each
                    .body
                    .iter()
                    .find_map(|inner| find_loop(inner, LoopKind::GpuBlock));
                cx.report(errors::ThreadOutsideBlock {
                    variable: cx.algebra.name(each.counter).to_owned(),
                    order: loop_order(cx, around, each),
                    at: each.span,
                    inside,
                });
                continue;
            }
            Stmt::For(each) if each.kind == LoopKind::GpuBlock => {
                if let Some(&(_, _, parallel)) =
                    around.iter().rfind(|outer| outer.1 == LoopKind::Parallel)
                {
                    cx.report(errors::LaunchInParallelLoop {
                        at: each.span,
                        parallel,
                    });
                }
                if let Some(&(_, _, around)) =
                    around.iter().rfind(|outer| outer.1 == LoopKind::Vectorized)
                {
                    cx.report(errors::BadNesting {
                        inner: "a block loop",
                        outer: "a vectorized loop",
                        advice: errors::REORDER,
                        at: each.span,
                        around,
                    });
                }
                let name: String = stage
                    .chars()
                    .map(|letter| {
                        if letter.is_ascii_alphanumeric() {
                            letter
                        } else {
                            '_'
                        }
                    })
                    .collect();
                *stmt = Stmt::Launch(Box::new(build_kernel(
                    cx,
                    stages,
                    memories,
                    format!("{}_kernel{count}", name.trim_matches('_')),
                    each.clone(),
                )));
                *count += 1;
                continue;
            }
            Stmt::For(each) => around.push(heading(each)),
            Stmt::Produce { stage: id, .. } => stage = &cx.pipeline[id.func].name.text,
            _ => {}
        }
        stmt.blocks_mut()
            .for_each(|inner| outline_kernels(cx, stages, memories, inner, stage, around, count));
        around.truncate(depth);
    }
}

/// The loops around `each`, itself, and the first at each depth inside it.
fn loop_order(cx: &Context, around: &[Heading], each: &Loop) -> String {
    let inside = std::iter::successors(Some(each), |outer| first_loop(&outer.body));
    let describe = |(counter, kind, _): Heading| {
        let role = match kind {
            LoopKind::GpuBlock => " (blocks)",
            LoopKind::GpuThread => " (threads)",
            _ => "",
        };
        format!("`{}`{role}", cx.algebra.name(counter))
    };
    let loops = around.iter().copied().chain(inside.map(heading));
    loops.map(describe).collect::<Vec<_>>().join(", ")
}

/// The memory that `block` uses, in the order of first use, each with whether it may be written.
fn memories_used(cx: &Context, block: &[Stmt]) -> Vec<(MemoryId, bool)> {
    let mut used: Vec<(MemoryId, bool)> = Vec::new();
    let mut note =
        |memory: MemoryId, writes: bool| match used.iter_mut().find(|known| known.0 == memory) {
            Some(known) => known.1 |= writes,
            None => used.push((memory, writes)),
        };
    // Extern code may write through any address that it is given.
    let mut has_call = false;
    walk(block, &mut |stmt| {
        has_call |= matches!(stmt, Stmt::Call { .. })
    });
    for expr in all_exprs(&cx.algebra, block) {
        match cx.algebra[expr].op {
            Op::Load(memory) => note(memory, false),
            Op::Address(memory) if has_call => note(memory, true),
            _ => {}
        }
    }
    walk(block, &mut |stmt| {
        if let Stmt::Store(store) = stmt {
            store
                .writes
                .iter()
                .for_each(|write| note(write.memory, true));
        }
    });
    used
}
