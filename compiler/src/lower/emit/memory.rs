//! Allocations and prefetches.

use sylvite_verifier::dialects::{memref, scf};
use sylvite_verifier::ir::{self, Attr, DYNAMIC, OpDef, Value};

use super::{Emitter, stored_type};
use crate::abi::ALIGNMENT;
use crate::lower::algebra::{Expr, Interval, MemoryId};
use crate::passes::DISTINCT_ARGUMENTS;

/// A side of a prefetch that has no more lines than this is written out.
const MOST_UNROLLED_LINES: i64 = 4;
/// The hint that keeps a line in every level of the cache.
const NEAREST_CACHE: i64 = 3;

impl Emitter<'_> {
    pub(super) fn allocate(&mut self, id: MemoryId, size: Expr, on_stack: bool) {
        let memory = &self.memories[id.0 as usize];
        self.span = memory.span;
        let element = stored_type(memory.element);
        let buffer = match memory
            .stack_room
            .filter(|_| self.algebra.as_index(size).is_none())
        {
            Some(room) => {
                let room = self.algebra.index(room);
                let small = self.allocation(memref::Alloca::DEF, room, element);
                let small = self.here().value(
                    memref::Cast::DEF,
                    &[small],
                    ir::Type::memref(&[DYNAMIC], element),
                );
                let fits = self.algebra.ordered(size, room);
                let spills = self.algebra.not(fits);
                let spills = self.scalar(spills);
                self.spills.insert(id, spills);
                let either = self.value_when(
                    spills,
                    |emitter| emitter.allocation(memref::Alloc::DEF, size, element),
                    small,
                );
                let choice = self.module.definer(either).expect("it is a result").id;
                self.module
                    .set_attribute(choice, DISTINCT_ARGUMENTS, Attr::unit());
                either
            }
            None => {
                self.spills.remove(&id);
                let def = if on_stack {
                    memref::Alloca::DEF
                } else {
                    memref::Alloc::DEF
                };
                self.allocation(def, size, element)
            }
        };
        self.module.set_name_hint(buffer, &memory.name);
        self.buffers.insert(id, buffer);
    }

    fn allocation(&mut self, def: &'static OpDef, size: Expr, element: ir::Type) -> Value {
        let constant = self.algebra.as_index(size).map(|size| size.max(1));
        let sizes = Vec::from_iter(constant.is_none().then(|| self.scalar(size)));
        self.here()
            .op(def)
            .operands(&sizes)
            .set("alignment", Attr::integer(ir::Type::I64, ALIGNMENT as i64))
            .value(ir::Type::memref(&[constant.unwrap_or(DYNAMIC)], element))
    }

    pub(super) fn free(&mut self, id: MemoryId) {
        let buffer = self.buffers[&id];
        let free = |emitter: &mut Self| {
            emitter
                .here()
                .op(memref::Dealloc::DEF)
                .operands(&[buffer])
                .finish();
        };
        match self.spills.get(&id) {
            Some(&spills) => self.when(spills, free),
            None => free(self),
        }
    }

    pub(super) fn prefetch(&mut self, memory: MemoryId, offset: Expr, sides: &[[Expr; 2]]) {
        let Some((&[count, stride], inner)) = sides.split_first() else {
            let operands = [self.buffers[&memory], self.scalar(offset)];
            self.here()
                .op(memref::Prefetch::DEF)
                .operands(&operands)
                .set("isWrite", Attr::boolean(false))
                .set("localityHint", Attr::integer(ir::Type::I32, NEAREST_CACHE))
                .set("isDataCache", Attr::boolean(true))
                .finish();
            return;
        };
        let fetch = |emitter: &mut Self, step: Expr| {
            let distance = emitter.algebra.multiply(step, stride);
            let offset = emitter.algebra.add(offset, distance);
            emitter.prefetch(memory, offset, inner);
        };
        if let Some(count @ ..=MOST_UNROLLED_LINES) = self.algebra.as_index(count) {
            for step in 0..count {
                let step = self.algebra.index(step);
                fetch(self, step);
            }
            return;
        }
        let range = Interval {
            first: self.algebra.index(0),
            last: self.algebra.offset(count, -1),
        };
        let counter = self.algebra.new_counter("line", range.first, range.last);
        let bounds = self.loop_bounds(range);
        let body = self.region(&[ir::Type::INDEX], true, |emitter, values| {
            emitter.bind(counter, values[0]);
            let step = emitter.algebra.variable(counter);
            fetch(emitter, step);
            emitter.here().op(scf::Yield::DEF).finish();
        });
        self.here()
            .op(scf::For::DEF)
            .operands(&bounds)
            .region(body)
            .finish();
    }
}
