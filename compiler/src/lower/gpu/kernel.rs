//! Maps the loops of one kernel to blocks and threads.
//!
//! Outside the thread loops, all threads of a block take the same path, so that is where the
//! barriers go. Each thread loop becomes a guard on the thread's position.

use sylvite_verifier::diag::Span;

use super::memories_used;
use super::registers::{chosen_memory, keep_in_registers};
use super::{Kernel, errors, find_loop};
use crate::lower::algebra::{Expr, Interval, Intervals, MemoryId, Op, Range, Type, Var};
use crate::lower::context::Context;
use crate::lower::inline::Stages;
use crate::lower::stmt::{Block, Loop, Memory, Stmt, all_exprs, substitute, walk};
use crate::pipeline::{ExprKind, ExternId};
use crate::schedule::{self, LoopKind};
use crate::target::Feature;

/// No device has more in one block.
const MOST_THREADS: i128 = 1024;

struct Mapper<'l, 'a> {
    cx: &'l mut Context<'a>,
    memories: &'l [Memory],
    kernel: Kernel,
    /// The ranges of the loops around, for sizing the grid on the host.
    outer: Intervals,
    has_threads: bool,
    /// By axis: how many block loops it has, and how many of them have been mapped.
    block_loops: [usize; 3],
    mapped_block_loops: [usize; 3],
    /// By axis: whether one of its block loops is around what is being mapped.
    is_inside_block: [bool; 3],
    /// What is allocated inside the kernel, for each block or thread.
    local: Vec<MemoryId>,
}

/// The directives of the longest chain of nested loops of one kind, innermost first.
fn nested_loops(block: &[Stmt], kind: LoopKind) -> Vec<Span> {
    let chains = block.iter().map(|stmt| {
        let mut chain = stmt
            .blocks()
            .map(|inner| nested_loops(inner, kind))
            .max_by_key(Vec::len)
            .unwrap_or_default();
        if let Stmt::For(each) = stmt
            && each.kind == kind
        {
            chain.push(each.span);
        }
        chain
    });
    chains.max_by_key(Vec::len).unwrap_or_default()
}

pub(super) fn build_kernel(
    cx: &mut Context,
    stages: &Stages,
    memories: &[Memory],
    name: String,
    outermost: Loop,
) -> Kernel {
    let mut ids = |stem: &str, limit: i128| {
        ["x", "y", "z"].map(|axis| {
            cx.algebra.new_local(
                &format!("{stem}_{axis}"),
                Type::Index,
                Range::Integer(0, limit - 1),
            )
        })
    };
    let block_ids = ids("block", i32::MAX.into());
    let thread_ids = ids("thread", MOST_THREADS);
    let grid = [cx.algebra.index(1); 3];
    let span = outermost.span;

    let mut kernel = Kernel {
        name,
        api: None,
        grid,
        threads: [1; 3],
        block_ids,
        thread_ids,
        shared: Vec::new(),
        buffers: Vec::new(),
        span,
        body: Block::new(),
    };
    let mut body = vec![Stmt::For(outermost)];
    kernel.api = api_of(cx, &body);
    if !check_kernel(cx, &body, span) {
        return kernel;
    }
    let has_threads = find_loop(&body[0], LoopKind::GpuThread).is_some();
    let mut block_loops = [0; 3];
    walk(&body, &mut |stmt| {
        if let Stmt::For(
            each @ Loop {
                kind: LoopKind::GpuBlock,
                ..
            },
        ) = stmt
        {
            block_loops[nested_loops(&each.body, LoopKind::GpuBlock).len()] += 1;
        }
    });
    let mut mapper = Mapper {
        block_loops,
        mapped_block_loops: [0; 3],
        is_inside_block: [false; 3],
        cx,
        memories,
        kernel,
        outer: Intervals::default(),
        has_threads,
        local: Vec::new(),
    };
    mapper.measure_threads(&body);
    body = mapper.for_block(body, true);
    let Mapper {
        mut kernel, local, ..
    } = mapper;
    keep_in_registers(cx, stages, memories, &mut kernel, &mut body);
    kernel.buffers = memories_used(cx, &body)
        .into_iter()
        .filter(|used| !local.contains(&used.0))
        .collect();
    Kernel { body, ..kernel }
}

/// The device API that the loops of a kernel name, on which they must agree.
fn api_of(cx: &mut Context, body: &Block) -> Option<Feature> {
    let mut named = Vec::new();
    walk(body, &mut |stmt| {
        if let Stmt::For(each) = stmt {
            named.extend(each.api);
        }
    });
    let &(api, first) = named.first()?;
    if let Some(&(other, at)) = named.iter().find(|(other, _)| *other != api) {
        cx.report(errors::ApisDiffer {
            inner: other.name(),
            outer: api.name(),
            at,
            first,
        });
    }
    Some(api)
}

/// Whether its loops nest as a device's do, and all of it can run on one.
fn check_kernel(cx: &mut Context, body: &Block, kernel: Span) -> bool {
    let is_nested_well = check_nesting(cx, body, kernel, None);
    for (kind, loops) in [
        (LoopKind::GpuBlock, "block"),
        (LoopKind::GpuThread, "thread"),
    ] {
        if is_nested_well && let [first, second, third, at, ..] = nested_loops(body, kind)[..] {
            cx.report(errors::TooManyDimensions {
                loops,
                at,
                others: vec![first, second, third],
            });
        }
    }
    for expr in all_exprs(&cx.algebra, body) {
        let (what, at, otherwise) = match cx.algebra[expr].op {
            Op::Call(function) => (
                format!("the extern function `{}`", cx.pipeline[function].name.text),
                call_site(cx, function),
                "",
            ),
            Op::Print(_) => {
                let mut exprs = cx.pipeline.exprs.iter();
                let print = exprs.find(|expr| matches!(expr.kind, ExprKind::Print { .. }));
                (
                    "a `print`".to_owned(),
                    print.map_or(kernel, |print| print.span),
                    "",
                )
            }
            Op::Require(check) => (
                "a `require`".to_owned(),
                cx.checks[check].span(),
                "; `unsafe_promise_clamped` is a `require` too, and `clamp` is not",
            ),
            _ => continue,
        };
        cx.report(errors::HostOnly {
            what,
            otherwise,
            at,
            kernel,
        });
    }
    !cx.has_errors()
}

fn call_site(cx: &Context, function: ExternId) -> Span {
    let mut exprs = cx.pipeline.exprs.iter();
    let call = exprs
        .find(|expr| matches!(expr.kind, ExprKind::ExternCall(called, _) if called == function));
    call.map_or(cx.pipeline[function].name.span, |call| call.span)
}

fn check_nesting(cx: &mut Context, block: &Block, kernel: Span, thread: Option<Span>) -> bool {
    let mut is_right = true;
    for stmt in block {
        let mut thread = thread;
        let misplaced = match stmt {
            Stmt::For(each) if each.kind == LoopKind::GpuThread => {
                thread = Some(each.span);
                find_loop(stmt, LoopKind::GpuBlock)
                    .map(|at| ("a block loop", "a thread loop", at, each.span))
            }
            Stmt::For(each) if each.kind == LoopKind::Parallel => {
                Some(("a parallel loop", "a kernel", each.span, kernel))
            }
            Stmt::Produce { .. } => {
                let blocks = find_loop(stmt, LoopKind::GpuBlock)
                    .map(|at| ("another func's block loop", "a kernel", at, kernel));
                let threads = find_loop(stmt, LoopKind::GpuThread).zip(thread);
                blocks.or(threads
                    .map(|(at, outer)| ("another func's thread loop", "a thread loop", at, outer)))
            }
            Stmt::Call { span, .. } => {
                cx.report(errors::HostOnly {
                    what: "an extern stage, a cache or a dump".to_owned(),
                    otherwise: "",
                    at: *span,
                    kernel,
                });
                return false;
            }
            Stmt::Fail { check, .. } => {
                cx.report(errors::HostOnly {
                    what: "a run-time check".to_owned(),
                    otherwise: "",
                    at: cx.checks[*check].span(),
                    kernel,
                });
                return false;
            }
            _ => None,
        };
        let Some((inner, outer, at, around)) = misplaced else {
            stmt.blocks()
                .for_each(|inner| is_right &= check_nesting(cx, inner, kernel, thread));
            continue;
        };
        let advice = match stmt {
            Stmt::Produce { .. } => errors::SHARE_A_BLOCK,
            _ => errors::REORDER,
        };
        cx.report(errors::BadNesting {
            inner,
            outer,
            advice,
            at,
            around,
        });
        is_right = false;
    }
    is_right
}

impl Mapper<'_, '_> {
    /// A block has as many threads as its longest loop along each axis.
    fn measure_threads(&mut self, body: &Block) {
        let mut longest: [Option<Span>; 3] = [None; 3];
        walk(body, &mut |stmt| {
            let Stmt::For(
                each @ Loop {
                    kind: LoopKind::GpuThread,
                    ..
                },
            ) = stmt
            else {
                return;
            };
            let algebra = &mut self.cx.algebra;
            let counter = algebra.variable(each.counter);
            let length = algebra
                .greatest(each.range.last)
                .min(algebra.range(counter).integers().1)
                + 1;
            let axis = nested_loops(&each.body, LoopKind::GpuThread).len();
            if length > MOST_THREADS && each.constant_size(algebra).is_none() {
                let variable = algebra.name(each.counter).to_owned();
                self.cx.report(errors::ThreadsNotConstant {
                    variable,
                    at: each.span,
                });
            } else if length >= self.kernel.threads[axis].into() {
                (self.kernel.threads[axis], longest[axis]) = (length as i64, Some(each.span));
            }
        });
        let [x, y, z] = self.kernel.threads;
        let total = i128::from(x) * i128::from(y) * i128::from(z);
        let loops = longest.into_iter().flatten().collect::<Vec<_>>();
        if total > MOST_THREADS {
            self.cx.report(errors::TooManyThreads {
                shape: format!("{x} x {y} x {z}"),
                total,
                limit: MOST_THREADS,
                at: loops[0],
                loops,
            });
        }
    }

    /// Statements that every thread of a block reaches. Nothing follows them if `is_last`.
    fn for_block(&mut self, block: Block, is_last: bool) -> Block {
        let final_step = block
            .iter()
            .rposition(|stmt| !matches!(stmt, Stmt::Free(_)));
        let mut result = Block::new();
        for (position, mut stmt) in block.into_iter().enumerate() {
            let is_last = is_last && Some(position) == final_step;
            let work = match stmt {
                Stmt::For(each) if each.kind == LoopKind::GpuBlock => {
                    result.extend(self.block_loop(each, is_last));
                    continue;
                }
                Stmt::Allocate { memory, size, .. } if self.has_threads => {
                    self.local.push(memory);
                    if !self.kernel.shared.iter().any(|shared| shared.0 == memory) {
                        self.kernel
                            .shared
                            .push((memory, self.cx.algebra.as_index(size).unwrap_or(1).max(1)));
                    }
                    continue;
                }
                Stmt::For(ref each) if each.kind == LoopKind::GpuThread => {
                    let axes = nested_loops(std::slice::from_ref(&stmt), LoopKind::GpuThread).len();
                    let work = self.for_thread(vec![stmt], axes);
                    self.on_first_thread(axes..3, work)
                }
                _ if super::has_gpu_loops(&stmt) => {
                    if let Stmt::For(each) = &stmt {
                        self.note_range(each);
                    }
                    let is_last = is_last && !matches!(stmt, Stmt::For(_));
                    stmt.blocks_mut()
                        .for_each(|inner| *inner = self.for_block(std::mem::take(inner), is_last));
                    result.push(stmt);
                    continue;
                }
                _ => {
                    let work = self.for_thread(vec![stmt], 0);
                    self.on_first_thread(0..3, work)
                }
            };
            result.extend(work);
            if !is_last && self.kernel.threads != [1; 3] {
                result.push(Stmt::Barrier);
            }
        }
        result
    }

    fn note_range(&mut self, each: &Loop) -> Expr {
        let algebra = &mut self.cx.algebra;
        let last = self
            .outer
            .limits(algebra, each.range.last)
            .1
            .unwrap_or(each.range.last);
        self.outer
            .set(each.counter, Interval { last, ..each.range });
        last
    }

    fn block_loop(&mut self, each: Loop, is_last: bool) -> Block {
        let axis = nested_loops(&each.body, LoopKind::GpuBlock).len();
        let last = self.note_range(&each);
        let algebra = &mut self.cx.algebra;
        let blocks = algebra.offset(last, 1);
        let earlier = self.kernel.grid[axis];
        self.mapped_block_loops[axis] += 1;
        self.kernel.grid[axis] = if self.mapped_block_loops[axis] == 1 {
            blocks
        } else {
            algebra.max(earlier, blocks)
        };
        let is_exact = self.block_loops[axis] == 1 && last == each.range.last;
        self.is_inside_block[axis] = true;
        let body = self.for_block(each.body.clone(), is_last);
        self.is_inside_block[axis] = false;
        self.bind(self.kernel.block_ids[axis], Loop { body, ..each }, is_exact)
    }

    /// The loop's body, run by those whose `id` is in its range.
    fn bind(&mut self, id: Var, each: Loop, is_exact: bool) -> Block {
        let algebra = &mut self.cx.algebra;
        let position = algebra.variable(id);
        let is_in_range = if is_exact {
            algebra.boolean(true)
        } else {
            algebra.ordered(position, each.range.last)
        };
        let body = substitute(algebra, each.body, each.counter, position);
        Stmt::when(algebra, is_in_range, body)
    }

    fn on_first_thread(&mut self, axes: std::ops::Range<usize>, work: Block) -> Block {
        let free_axes = axes.filter(|&axis| self.kernel.threads[axis] > 1);
        let ids = free_axes.map(|axis| self.kernel.thread_ids[axis]).collect();
        self.when_zero(ids, work)
    }

    /// A stage that shares loops with another may have fewer block loops than the grid has axes.
    fn on_first_block(&mut self, work: Block) -> Block {
        let free_axes =
            (0..3).filter(|&axis| self.block_loops[axis] > 0 && !self.is_inside_block[axis]);
        let ids = free_axes.map(|axis| self.kernel.block_ids[axis]).collect();
        self.when_zero(ids, work)
    }

    fn when_zero(&mut self, ids: Vec<Var>, work: Block) -> Block {
        let algebra = &mut self.cx.algebra;
        let is_zero = |id| {
            let position = algebra.variable(id);
            algebra.is_zero(position)
        };
        let conditions: Vec<_> = ids.into_iter().map(is_zero).collect();
        let is_chosen = algebra.all(conditions);
        Stmt::when(algebra, is_chosen, work)
    }

    /// Statements that threads run by themselves. The first `free_axes` axes have no loop yet, so
    /// threads along them repeat each other's work, which is harmless only in their own memory.
    fn for_thread(&mut self, block: Block, free_axes: usize) -> Block {
        let mut result = Block::new();
        for mut stmt in block {
            match &mut stmt {
                Stmt::For(each) if each.kind == LoopKind::GpuThread => {
                    let axis = nested_loops(&each.body, LoopKind::GpuThread).len();
                    let body = self.for_thread(std::mem::take(&mut each.body), axis);
                    let is_exact =
                        each.constant_size(&mut self.cx.algebra) == Some(self.kernel.threads[axis]);
                    let work = self.bind(
                        self.kernel.thread_ids[axis],
                        Loop {
                            body,
                            ..each.clone()
                        },
                        is_exact,
                    );
                    result.extend(self.on_first_thread(axis + 1..free_axes, work));
                    continue;
                }
                Stmt::Allocate { memory, .. } => self.keep_private(*memory),
                Stmt::Store(store) if !self.is_private(store.writes[0].memory) => {
                    let is_global = !self.local.contains(&store.writes[0].memory);
                    let work = self.on_first_thread(0..free_axes, vec![stmt]);
                    result.extend(if is_global {
                        self.on_first_block(work)
                    } else {
                        work
                    });
                    continue;
                }
                _ => {}
            }
            stmt.blocks_mut()
                .for_each(|inner| *inner = self.for_thread(std::mem::take(inner), free_axes));
            result.push(stmt);
        }
        result
    }

    fn is_private(&self, memory: MemoryId) -> bool {
        self.local.contains(&memory) && !self.kernel.shared.iter().any(|shared| shared.0 == memory)
    }

    fn keep_private(&mut self, memory: MemoryId) {
        self.local.push(memory);
        if let Some((func, schedule::Memory::GpuShared, at)) =
            chosen_memory(self.cx, self.memories, memory).filter(|_| self.has_threads)
        {
            self.cx.report(errors::WrongMemory {
                func,
                memory: "shared memory",
                level: "inside a thread loop",
                at,
            });
        }
    }
}
