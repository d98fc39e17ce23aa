//! The ops that allocate, read and write memory.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use sylvite_verifier::dialects::memref;

use super::function::{Translated, Translator};
use super::isa::VECTOR_BYTES;
use super::symbols::{scalar_type, vector_type};
use super::views::{Descriptor, Number};
use crate::abi::{ALIGNMENT, RuntimeFn};
use crate::backend::{MOST_STACK_BYTES, Unsupported};
use crate::ir::{AtomicRmw, Binary, Lane, Layout, Node, Op, Place, Shape, Value};
use crate::passes::displaced_index;

pub(super) const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

/// The integer that is as large as a vector shorter than a register.
fn short_vector_as(shape: Shape) -> Option<Lane> {
    (shape.is_vector && shape.bytes() < VECTOR_BYTES as usize)
        .then(|| Lane::Int(shape.bytes() as u32 * 8))
}

impl Translator<'_, '_> {
    fn address(&mut self, place: Place) -> (clif::Value, i32) {
        let memref = self.memrefs[&place.memref].clone();
        let mut indices: Vec<_> = place.indices.iter().map(|&index| Some(index)).collect();
        let mut displacement = 0;
        if let (Some(Number::Known(1)), Some(last)) = (memref.strides.last(), indices.last_mut()) {
            (*last, displacement) = displaced_index(self.ir, place, memref.element.bytes());
        }
        let indices: Vec<_> = indices
            .into_iter()
            .map(|index| index.map_or(Number::Known(0), |index| self.number(index)))
            .collect();
        (self.element_address(&memref, &indices), displacement)
    }

    pub(super) fn load(&mut self, place: Place, shape: Shape) -> clif::Value {
        let (address, offset) = self.address(place);
        if !shape.is_vector {
            let loaded = self
                .cursor
                .ins()
                .load(scalar_type(shape.lane), FLAGS, address, offset);
            return self.wrapped(loaded, shape.lane);
        }
        let Some(whole) = short_vector_as(shape) else {
            return self
                .cursor
                .ins()
                .load(vector_type(shape.lane), FLAGS, address, offset);
        };
        let loaded = self
            .cursor
            .ins()
            .load(scalar_type(whole), FLAGS, address, offset);
        let vector = match whole.bytes() {
            2 => self.cursor.ins().splat(vector_type(whole), loaded),
            _ => self
                .cursor
                .ins()
                .scalar_to_vector(vector_type(whole), loaded),
        };
        self.bitcast(
            vector,
            vector_type(shape.lane),
            self.symbols.module.isa().endianness(),
        )
    }

    pub(super) fn store(&mut self, value: Value, place: Place) {
        let ((address, offset), mut stored) = (self.address(place), self.get(value));
        if let Some(whole) = short_vector_as(self.ir.shape(value)) {
            let vector = self.bitcast(
                stored,
                vector_type(whole),
                self.symbols.module.isa().endianness(),
            );
            stored = self.cursor.ins().extractlane(vector, 0);
        }
        self.cursor.ins().store(FLAGS, stored, address, offset);
    }

    pub(super) fn memref_op(&mut self, op: Op) -> Translated {
        let operands = self.ir.operands(op);
        match self.ir.code(op) {
            memref::Alloc::CODE | memref::Alloca::CODE => self.allocate(op),
            memref::Dealloc::CODE => self.free(operands[0]),
            memref::Realloc::CODE => self.reallocate(op),
            memref::GetGlobal::CODE => {
                let layout = self.result_layout(op)?;
                let global = self
                    .symbols
                    .global(self.symbols.named_by(op, "name")?, &layout)?;
                let data = self.data_address(global);
                self.memrefs.insert(
                    self.ir.result(op),
                    Descriptor::from_parts(&layout, &mut [data].into_iter()),
                );
                Ok(())
            }
            memref::CopyOp::CODE => {
                let [source, target] =
                    [0, 1].map(|position| self.memrefs[&operands[position]].clone());
                self.copy(&source, &target, &mut Vec::new());
                Ok(())
            }

            memref::GenericAtomicRmw::CODE => self.compare_and_swap(op),
            memref::AssumeAlignment::CODE | memref::Prefetch::CODE => Ok(()),
            _ => self.view_op(op),
        }
    }

    pub(super) fn result_layout(&self, op: Op) -> Translated<Layout> {
        self.ir
            .results(op)
            .first()
            .and_then(|&result| self.ir.layout(result))
            .ok_or_else(|| self.unsupported())
    }

    fn fits_on_stack(&self, op: Op) -> Option<u32> {
        Some(
            self.ir
                .layout(self.ir.result(op))?
                .static_bytes()
                .filter(|&bytes| bytes <= MOST_STACK_BYTES)? as u32,
        )
    }

    fn allocate(&mut self, op: Op) -> Translated {
        let (layout, alignment) = (
            self.result_layout(op)?,
            self.ir.integer(op, "alignment").unwrap_or(0),
        );
        if alignment > ALIGNMENT as i64 {
            return Err(Unsupported::new(
                op,
                format!("an alignment of more than {ALIGNMENT} bytes"),
            ));
        }
        let (mut memref, bytes) = self.dense(&layout, self.ir.operands(op))?;
        let start = match (self.ir.node(op), self.fits_on_stack(op)) {
            (Node::Alloc(_), _) => self.heap_block(bytes)?,
            (_, Some(bytes)) => self.stack_block(bytes, alignment),
            (_, None) => self.heap_alloca(bytes)?,
        };
        memref.data = self.advance(start, memref.offset, layout.element);
        self.memrefs.insert(self.ir.result(op), memref);
        Ok(())
    }

    fn heap_block(&mut self, bytes: Number) -> Translated<clif::Value> {
        let bytes = self.materialize(bytes);
        Ok(self.call_runtime(RuntimeFn::Alloc, &[bytes])?[0])
    }

    fn free(&mut self, memref: Value) -> Translated {
        let start = self.allocation_start(memref);
        self.call_runtime(RuntimeFn::Free, &[start]).map(drop)
    }

    /// Cranelift aligns its frames to just 16 bytes.
    fn stack_block(&mut self, bytes: u32, alignment: i64) -> clif::Value {
        let slack = if alignment > 16 {
            ALIGNMENT as u32 - 1
        } else {
            0
        };
        let slot = self.stack_slot(bytes + slack);
        let address = self.cursor.ins().stack_addr(types::I64, slot, slack as i32);
        if slack == 0 {
            address
        } else {
            self.cursor.ins().band_imm_s(address, -(ALIGNMENT as i64))
        }
    }

    pub(super) fn prepare_heap_allocas(&mut self, function: Op) {
        let needs_heap =
            |op| self.ir.code(op) == memref::Alloca::CODE && self.fits_on_stack(op).is_none();
        if self.ir.contains(function, needs_heap) {
            let (slot, null) = (self.stack_slot(8), self.word(0));
            self.cursor.ins().stack_store(types::I64, null, slot, 0);
            self.heap_allocas = Some(slot);
        }
    }

    fn heap_alloca(&mut self, bytes: Number) -> Translated<clif::Value> {
        let latest = self.heap_allocas.ok_or_else(|| self.unsupported())?;
        let with_link = self.add(bytes, Number::Known(ALIGNMENT as i64));
        let (block, previous) = (
            self.heap_block(with_link)?,
            self.cursor
                .ins()
                .stack_load(types::I64, types::I64, latest, 0),
        );
        self.cursor.ins().store(FLAGS, previous, block, 0);
        self.cursor.ins().stack_store(types::I64, block, latest, 0);
        Ok(self.cursor.ins().iadd_imm_s(block, ALIGNMENT as i64))
    }

    pub(super) fn free_heap_allocas(&mut self) -> Translated {
        let Some(latest) = self.heap_allocas else {
            return Ok(());
        };
        let (each, done) = (self.new_block(&[types::I64]), self.new_block(&[]));
        let first = self
            .cursor
            .ins()
            .stack_load(types::I64, types::I64, latest, 0);
        self.branch(first, (each, &[first]), (done, &[]));
        let block = self.enter(each)[0];
        let previous = self.cursor.ins().load(types::I64, FLAGS, block, 0);
        self.call_runtime(RuntimeFn::Free, &[block])?;
        self.branch(previous, (each, &[previous]), (done, &[]));
        self.enter(done);
        Ok(())
    }

    fn reallocate(&mut self, op: Op) -> Translated {
        let operands = self.ir.operands(op);
        let (mut new, bytes) = self.dense(&self.result_layout(op)?, &operands[1..])?;
        new.data = self.heap_block(bytes)?;
        let mut kept = self.memrefs[&operands[0]].clone();
        let [old_size, new_size] = [kept.sizes[0], new.sizes[0]].map(|size| self.materialize(size));
        kept.sizes[0] = Number::Computed(self.cursor.ins().smin(old_size, new_size));
        self.copy(&kept, &new, &mut Vec::new());
        self.memrefs.insert(self.ir.result(op), new);
        self.free(operands[0])
    }

    /// Copies all elements whose indices start with `indices`.
    fn copy(&mut self, source: &Descriptor, target: &Descriptor, indices: &mut Vec<Number>) {
        let Some(&size) = source.sizes.get(indices.len()) else {
            let (from, to) = (
                self.element_address(source, indices),
                self.element_address(target, indices),
            );
            let element = self
                .cursor
                .ins()
                .load(scalar_type(source.element), FLAGS, from, 0);
            self.cursor.ins().store(FLAGS, element, to, 0);
            return;
        };
        let count = self.materialize(size);
        self.repeat(count, |this, index| {
            indices.push(Number::Computed(index));
            this.copy(source, target, indices);
        });
    }

    /// The address and the type of an element.
    fn atomic_element(&mut self, place: Place) -> Translated<(clif::Value, Lane)> {
        let lane = self
            .ir
            .element(place.memref)
            .filter(|lane| lane.fills_bytes())
            .ok_or_else(|| self.unsupported())?;
        let (address, offset) = self.address(place);
        Ok((
            self.cursor.ins().iadd_imm_s(address, i64::from(offset)),
            lane,
        ))
    }

    pub(super) fn atomic(&mut self, update: AtomicRmw) -> Translated<clif::Value> {
        let kind = match update.operator {
            None => AtomicRmwOp::Xchg,
            Some(Binary::Add) => AtomicRmwOp::Add,
            Some(Binary::And) => AtomicRmwOp::And,
            Some(Binary::Or) => AtomicRmwOp::Or,
            Some(Binary::Xor) => AtomicRmwOp::Xor,
            Some(Binary::MinS) => AtomicRmwOp::Smin,
            Some(Binary::MinU) => AtomicRmwOp::Umin,
            Some(Binary::MaxS) => AtomicRmwOp::Smax,
            Some(Binary::MaxU) => AtomicRmwOp::Umax,
            Some(_) => return Err(self.unsupported()),
        };
        let (address, lane) = self.atomic_element(update.place)?;
        let value = self.get(update.value);
        let ty = scalar_type(lane);
        let order = self.symbols.module.isa().endianness();
        let bits = self.bitcast(value, ty.as_int(), order);
        let old =
            self.cursor
                .ins()
                .atomic_rmw(ty.as_int(), MemFlagsData::trusted(), kind, address, bits);
        Ok(self.bitcast(old, ty, order))
    }

    /// Runs the op's region until the element is still as the region saw it.
    fn compare_and_swap(&mut self, op: Op) -> Translated {
        let update = memref::GenericAtomicRmw(self.ir.op(op));
        let (address, lane) = self.atomic_element(Place {
            memref: update.memref(),
            indices: update.indices(),
        })?;
        let ty = scalar_type(lane);
        let order = self.symbols.module.isa().endianness();
        let (attempt, done) = (self.new_block(&[ty.as_int()]), self.new_block(&[]));
        let first = self
            .cursor
            .ins()
            .atomic_load(ty.as_int(), MemFlagsData::trusted(), address);
        self.jump(attempt, &[first]);
        let expected = self.enter(attempt)[0];
        let old = self.bitcast(expected, ty, order);
        let new = self.yielded(self.ir.body(op), &[old])?[0];
        let new = self.bitcast(new, ty.as_int(), order);
        let found = self
            .cursor
            .ins()
            .atomic_cas(MemFlagsData::trusted(), address, expected, new);
        let is_swapped = self.cursor.ins().icmp(IntCC::Equal, found, expected);
        self.branch(is_swapped, (done, &[]), (attempt, &[found]));
        self.enter(done);
        self.values[self.ir.result(op)] = Some(old);
        Ok(())
    }
}
