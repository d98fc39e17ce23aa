//! Adds the calls that `run --profile` measures with.

use sylvite_verifier::diag::Span;

use crate::abi::RuntimeFn;
use crate::lower::algebra::{Algebra, Expr, MemoryId};
use crate::lower::context::Context;
use crate::lower::stmt::{Block, Memory, Stmt, walk};
use crate::pipeline::FuncId;
use crate::schedule::LoopKind;

/// A stage with no loop of its own is too brief to time, and counts towards the one around it.
fn has_loop(block: &Block) -> bool {
    let mut found = false;
    walk(block, &mut |stmt| {
        found |= matches!(stmt, Stmt::For(each) if !each.is_expanded())
    });
    found
}

pub(crate) fn add_profiling(cx: &mut Context, memories: &[Memory], block: Block) -> Block {
    let mut profiler = Profiler {
        algebra: &mut cx.algebra,
        memories,
        span: cx.pipeline.name.span,
    };
    profiler.block(block, None)
}

struct Profiler<'a> {
    algebra: &'a mut Algebra,
    memories: &'a [Memory],
    span: Span,
}

impl Profiler<'_> {
    /// `current` is the func that the thread is working on when `block` starts.
    fn block(&mut self, block: Block, current: Option<FuncId>) -> Block {
        let mut result = Block::new();
        let mut sizes = Vec::new();
        for mut stmt in block {
            let (before, after) = match &mut stmt {
                Stmt::Produce { stage, body, .. } if has_loop(body) => {
                    *body = self.block(std::mem::take(body), Some(stage.func));
                    (
                        Some(self.switch(Some(stage.func))),
                        Some(self.switch(current)),
                    )
                }
                Stmt::For(each) if each.kind == LoopKind::Parallel => {
                    let body = self.block(std::mem::take(&mut each.body), current);
                    each.body =
                        [vec![self.switch(current)], body, vec![self.switch(None)]].concat();
                    (Some(self.switch(None)), Some(self.switch(current)))
                }
                Stmt::For(each) if each.kind == LoopKind::Vectorized => (None, None),
                Stmt::Allocate {
                    memory,
                    size,
                    on_stack: false,
                    ..
                } => {
                    sizes.push((*memory, *size));
                    (None, self.count_bytes(*memory, *size, 1))
                }
                Stmt::Free(memory) => {
                    let size = sizes.iter().rfind(|known| known.0 == *memory);
                    (
                        size.and_then(|&(memory, size)| self.count_bytes(memory, size, -1)),
                        None,
                    )
                }
                _ => {
                    stmt.blocks_mut()
                        .for_each(|inner| *inner = self.block(std::mem::take(inner), current));
                    (None, None)
                }
            };
            result.extend(before.into_iter().chain([stmt]).chain(after));
        }
        result
    }

    fn switch(&mut self, func: Option<FuncId>) -> Stmt {
        let func = self.algebra.index(func.map_or(-1, |func| func.0.into()));
        self.profile_call(RuntimeFn::ProfileSwitch, vec![func])
    }

    fn count_bytes(&mut self, memory: MemoryId, size: Expr, sign: i64) -> Option<Stmt> {
        let memory = &self.memories[memory.0 as usize];
        let room = self.algebra.index(memory.stack_room.unwrap_or(0));
        let fits = self.algebra.ordered(size, room);
        let none = self.algebra.index(0);
        let size = self.algebra.select(fits, none, size);
        let arguments = vec![
            self.algebra.index(memory.func?.0.into()),
            self.algebra
                .scale(size, sign * memory.element.bytes() as i64),
        ];
        Some(self.profile_call(RuntimeFn::ProfileBytes, arguments))
    }

    fn profile_call(&self, function: RuntimeFn, arguments: Vec<Expr>) -> Stmt {
        Stmt::Call {
            symbol: function.symbol().to_owned(),
            arguments,
            result: None,
            span: self.span,
        }
    }
}
