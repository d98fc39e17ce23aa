//! Tells the runtime when the host uses memory that kernels use too. The runtime knows which
//! side is stale, and copies only then.

use super::super::Lowering;
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Expr, MemoryId, Op, Type};
use crate::lower::nest::storage::memory_of;
use crate::lower::stmt::{Block, Stmt, walk};
use crate::pipeline::BufferId;

fn has_launch(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Launch(_)) || stmt.blocks().flatten().any(has_launch)
}

impl Lowering<'_> {
    pub(super) fn add_transfers(&mut self, block: Block) -> Block {
        let mut on_device = Vec::new();
        walk(&block, &mut |stmt| {
            if let Stmt::Launch(kernel) = stmt {
                on_device.extend(kernel.buffers.iter().map(|buffer| buffer.0));
            }
        });
        let (mut before, mut after) = (Block::new(), Block::new());
        for buffer in self
            .pipeline
            .buffer_ids()
            .filter(|&buffer| on_device.contains(&memory_of(buffer)))
        {
            let (memory, (span, has_contents)) =
                (memory_of(buffer), self.span_and_contents(buffer));
            before.push(self.share(memory, span, has_contents));
            if self.pipeline[buffer].is_output {
                after.push(self.notify("sylvite_gpu_to_host", memory, &[]));
            }
            after.push(self.notify("sylvite_gpu_release", memory, &[]));
        }
        [before, self.transfers_in(block, &on_device), after].concat()
    }

    /// The elements from a buffer's first to its last, and whether the device needs the host's
    /// values: an input's, an output's that may stay unwritten, or those in the gaps.
    fn span_and_contents(&mut self, buffer: BufferId) -> (Expr, Expr) {
        let (mut span, mut count) = (self.algebra.index(1), self.algebra.index(1));
        for dimension in 0..self.pipeline[buffer].dimensions.len() {
            let (extent, stride) = (
                self.extent(buffer, dimension),
                self.argument(AbiArgument::Stride(buffer, dimension)),
            );
            let steps = self.algebra.offset(extent, -1);
            let distance = self.algebra.multiply(steps, stride);
            (span, count) = (
                self.algebra.add(span, distance),
                self.algebra.multiply(count, extent),
            );
        }
        let is_overwritten = self.pipeline.funcs.iter().any(|func| {
            func.outputs.contains(&buffer)
                && matches!(&func.body, crate::pipeline::Body::Definitions(definitions) if !definitions[0].values.is_empty())
        });
        let (has_elements, zero) = (self.has_elements(buffer), self.algebra.index(0));
        let span = self.algebra.select(has_elements, span, zero);
        let has_gaps = self
            .algebra
            .binary(crate::pipeline::BinaryOp::NotEqual, span, count);
        (
            span,
            if is_overwritten {
                has_gaps
            } else {
                self.algebra.boolean(true)
            },
        )
    }

    fn share(&mut self, memory: MemoryId, elements: Expr, has_contents: Expr) -> Stmt {
        let address = self.algebra.make(Op::Address(memory), Type::Index, &[]);
        let bytes = self.algebra.scale(
            elements,
            self.memories[memory.0 as usize].element.bytes() as i64,
        );
        self.notify("sylvite_gpu_share", memory, &[address, bytes, has_contents])
    }

    fn notify(&mut self, symbol: &str, memory: MemoryId, more: &[Expr]) -> Stmt {
        let status = self
            .algebra
            .make(Op::Address(crate::lower::STATUS), Type::Index, &[]);
        let arguments = [&[status, self.algebra.index(memory.0.into())], more].concat();
        Stmt::Call {
            symbol: symbol.to_owned(),
            arguments,
            result: None,
            span: self.memories[memory.0 as usize].span,
        }
    }

    fn transfers_in(&mut self, block: Block, on_device: &[MemoryId]) -> Block {
        let mut result = Block::new();
        for mut stmt in block {
            match stmt {
                Stmt::Allocate { memory, size, .. } if on_device.contains(&memory) => {
                    let is_blank = self.algebra.boolean(false);
                    result.extend([stmt, self.share(memory, size, is_blank)]);
                }
                Stmt::Free(memory) if on_device.contains(&memory) => {
                    result.extend([self.notify("sylvite_gpu_release", memory, &[]), stmt])
                }
                Stmt::Launch(_) => result.push(stmt),
                _ if has_launch(&stmt) => {
                    stmt.blocks_mut().for_each(|inner| {
                        *inner = self.transfers_in(std::mem::take(inner), on_device)
                    });
                    result.push(stmt);
                }
                // Its result is bound for the rest of the block, so it cannot go under a guard.
                Stmt::Call { .. } | Stmt::Allocate { .. } => result.push(stmt),
                _ => result.extend(self.on_host(stmt, on_device)),
            }
        }
        result
    }

    fn on_host(&mut self, stmt: Stmt, on_device: &[MemoryId]) -> Block {
        let work = vec![stmt];
        let used: Vec<_> = self
            .memories_used(&work)
            .into_iter()
            .filter(|used| on_device.contains(&used.0))
            .collect();
        let fetches = used
            .iter()
            .map(|used| self.notify("sylvite_gpu_to_host", used.0, &[]))
            .collect();
        let mut block = self.after_checks(fetches, work);
        block.extend(
            used.iter()
                .filter(|used| used.1)
                .map(|used| self.notify("sylvite_gpu_host_wrote", used.0, &[])),
        );
        block
    }
}
