//! Loads and stores, in the densest form that their offsets allow.

use std::rc::Rc;

use sylvite_verifier::dialects::{arith, memref, vector};
use sylvite_verifier::ir::{self, Attr, Value};

use super::lazy::LazyArms;
use super::{Emitter, operation, stored_type};
use crate::lower::algebra::{Expr, MemoryId, Type};
use crate::lower::inline::Demand;
use crate::lower::remarks::{Cause, Irregular, Slow};
use crate::lower::stmt::{Atomic, Store, Write};
use crate::pipeline::{BinaryOp, ScalarType};

/// A read is a dense load and a shuffle if it spans at most this many elements for each lane.
/// Narrow elements have no gather instruction, so for them more is worth it.
fn widest_shuffled_stride(element: ScalarType) -> i64 {
    if element.bytes() <= 2 { 8 } else { 4 }
}

/// The greatest stride at which stores that fill each other's gaps become one.
const MOST_INTERLEAVED: i64 = 4;

/// Where the lanes of a vector are in memory.
pub(super) enum Pattern {
    /// At constant distances from `first`, the least of which is 0.
    Fixed { first: Expr, distances: Vec<i64> },
    /// At distances from `base` that are known only at run time.
    Scattered { base: Expr },
}

fn is_dense(distances: &[i64]) -> bool {
    distances.iter().copied().eq(0..distances.len() as i64)
}

impl Emitter<'_> {
    pub(super) fn pattern(&mut self, offset: Expr) -> Pattern {
        let (varying, uniform) = self
            .algebra
            .linear(offset)
            .partition(|atom| self.varies(atom));
        let varying = self.algebra.sum(&varying);
        let uniform = self.algebra.sum(&uniform);
        let Some(mut distances) = self.lane_constants(varying) else {
            // The whole offset fits 32 bits, but its parts need not.
            let is_separable = self.algebra.range(varying).fits(ScalarType::I32);
            return Pattern::Scattered {
                base: if is_separable {
                    uniform
                } else {
                    self.algebra.index(0)
                },
            };
        };
        let least = distances.iter().copied().min().unwrap_or(0);
        distances.iter_mut().for_each(|distance| *distance -= least);
        Pattern::Fixed {
            first: self.algebra.offset(uniform, least),
            distances,
        }
    }

    /// A base and a vector of offsets from it, for a gather or a scatter.
    fn lane_offsets(&mut self, offset: Expr, pattern: &Pattern) -> [Value; 2] {
        let (&Pattern::Fixed { first: base, .. } | &Pattern::Scattered { base }) = pattern;
        let distances = self.algebra.subtract(offset, base);
        [self.scalar(base), self.vector(distances)]
    }

    fn note_irregular(&mut self, kind: fn(Irregular) -> Slow, memory: MemoryId, offset: Expr) {
        let mut parts = self.algebra.nodes_of(&[offset]);
        parts.retain(|&part| self.varies(part));
        let cause = Cause::among(self.algebra, &parts);
        self.slow
            .note(kind(Irregular::new(self.memories, memory, cause)));
    }

    fn all_lanes(&mut self) -> Value {
        let always = self.algebra.boolean(true);
        self.vector(always)
    }

    pub(super) fn load(&mut self, memory: MemoryId, offset: Expr, is_vector: bool) -> Value {
        let element = self.memories[memory.0 as usize].element;
        let stored = if is_vector {
            self.load_vector(memory, offset, element)
        } else {
            let operands = [self.buffers[&memory], self.scalar(offset)];
            self.here()
                .value(memref::Load::DEF, &operands, stored_type(element))
        };
        if element != ScalarType::Bool {
            return stored;
        }
        let byte = Type::Value(ScalarType::U8);
        let zero = self.algebra.integer(byte, 0);
        let zero = self.value(zero, is_vector);
        operation::binary(
            &mut self.here(),
            BinaryOp::NotEqual,
            byte,
            [stored, zero],
            false,
        )
    }

    fn load_vector(&mut self, memory: MemoryId, offset: Expr, element: ScalarType) -> Value {
        let buffer = self.buffers[&memory];
        let ty = self.vector_of(stored_type(element));
        let pattern = self.pattern(offset);
        if let Pattern::Fixed { first, distances } = &pattern
            && let Some(span) = distances.iter().max().map(|last| last + 1)
            && span <= widest_shuffled_stride(element) * self.lane_count()
        {
            return self.load_shuffled(buffer, *first, distances, span, ty);
        }
        self.note_irregular(Slow::Gather, memory, offset);
        let [base, offsets] = self.lane_offsets(offset, &pattern);
        let unused = self.algebra.integer(
            Type::Value(if element == ScalarType::Bool {
                ScalarType::U8
            } else {
                element
            }),
            0,
        );
        let operands = [buffer, base, offsets, self.all_lanes(), self.vector(unused)];
        self.here().value(vector::Gather::DEF, &operands, ty)
    }

    /// Reads nothing past the last lane's element. Where two whole vectors cover the span, the
    /// second overlaps the first, which spares back ends a vector of odd length.
    fn load_shuffled(
        &mut self,
        buffer: Value,
        first: Expr,
        distances: &[i64],
        span: i64,
        ty: ir::Type,
    ) -> Value {
        let length = if span.count_ones() == 1 || is_dense(distances) {
            span
        } else {
            1 << span.ilog2()
        };
        let mut part = |start: i64| {
            let start = self.algebra.offset(first, start);
            let operands = [buffer, self.scalar(start)];
            self.here().value(
                vector::Load::DEF,
                &operands,
                ir::Type::vector(&[length], ty.element()),
            )
        };
        let low = part(0);
        if is_dense(distances) {
            return low;
        }
        let high = if length == span {
            low
        } else {
            part(span - length)
        };
        let mask: Vec<_> = distances
            .iter()
            .map(|&at| {
                if at < length {
                    at
                } else {
                    at + 2 * length - span
                }
            })
            .collect();
        self.shuffle([low, high], &mask)
    }

    pub(super) fn shuffle(&mut self, sources: [Value; 2], picks: &[i64]) -> Value {
        let ty = ir::Type::vector(&[picks.len() as i64], self.module.ty(sources[0]).element());
        self.here()
            .op(vector::Shuffle::DEF)
            .operands(&sources)
            .set("mask", Attr::dense_array(ir::Type::I64, picks))
            .value(ty)
    }

    pub(super) fn store(&mut self, store: &Store) {
        (self.span, self.definition) = (store.span, store.span);
        let predicate = store
            .predicate
            .filter(|&predicate| self.algebra.as_bool(predicate) != Some(true));
        let mask = predicate.filter(|&predicate| self.varies(predicate));
        let writes = store.writes.iter();
        let values: Vec<_> = writes
            .flat_map(|write| [write.offset, write.value])
            .collect();
        if !self.is_in_kernel {
            let roots = [&values[..], predicate.as_slice()].concat();
            self.lazy_arms = LazyArms::new(self.algebra, &roots).map(Rc::new);
        }
        match predicate {
            Some(predicate) if mask.is_none() || self.is_worth_a_test(&values) => {
                let condition = self.any_lane(predicate);
                self.when(condition, |emitter| emitter.write_all(&store.writes, mask));
            }
            _ => self.write_all(&store.writes, mask),
        }
        self.lazy_arms = None;
        self.end_store();
    }

    pub(super) fn end_store(&mut self) {
        self.slow
            .end_store(self.definition, self.lanes != 0 && !self.is_in_kernel);
    }

    fn write_all(&mut self, writes: &[Write], mask: Option<Expr>) {
        let mut writes = writes.to_vec();
        for write in writes
            .iter_mut()
            .filter(|write| self.algebra.ty(write.value) == crate::lower::algebra::BOOL)
            .collect::<Vec<_>>()
        {
            write.value = self.algebra.cast(Type::Value(ScalarType::U8), write.value);
        }
        // One element's value or place may depend on another's old value.
        if writes.len() > 1 {
            for expr in writes
                .iter()
                .flat_map(|write| [write.value, write.offset])
                .chain(mask)
            {
                if self.algebra.is_pinned(expr) {
                    self.value(expr, self.varies(expr));
                }
            }
        }
        for write in &writes {
            self.point_at(write.atomic.map(|_| Demand::Atomic));
            match write.atomic {
                None if self.lanes == 0 => self.write_lane(write, 0),
                None if self.varies(write.offset) => self.write_vector(write, mask),
                Some(_)
                    if mask.is_none()
                        && let Some(mut groups) = self.groups(write) =>
                {
                    let summation = self.summation(write, &mut groups);
                    let terms = self.terms(write, summation);
                    self.write_groups(write, terms, groups);
                }
                _ => self.write_lanes(write, mask),
            }
        }
    }

    fn write_vector(&mut self, write: &Write, mask: Option<Expr>) {
        let buffer = self.buffers[&write.memory];
        let value = self.vector(write.value);
        let pattern = self.pattern(write.offset);
        let mask = mask.map(|mask| self.vector(mask));
        let (def, operands) = match (&pattern, mask) {
            (Pattern::Fixed { first, distances }, None) if is_dense(distances) => {
                (vector::Store::DEF, vec![value, buffer, self.scalar(*first)])
            }
            (Pattern::Fixed { first, distances }, Some(mask)) if is_dense(distances) => (
                vector::MaskedStore::DEF,
                vec![buffer, self.scalar(*first), mask, value],
            ),
            _ => {
                // Back ends interleave the stores that fill each other's gaps.
                if !matches!(&pattern, Pattern::Fixed { distances, .. } if distances.iter().all(|&at| at < MOST_INTERLEAVED * self.lane_count()))
                {
                    self.note_irregular(Slow::Scatter, write.memory, write.offset);
                }
                let [base, offsets] = self.lane_offsets(write.offset, &pattern);
                (
                    vector::Scatter::DEF,
                    vec![
                        buffer,
                        base,
                        offsets,
                        mask.unwrap_or_else(|| self.all_lanes()),
                        value,
                    ],
                )
            }
        };
        self.here().op(def).operands(&operands).finish();
    }

    /// One lane after the other, as they may meet.
    fn write_lanes(&mut self, write: &Write, mask: Option<Expr>) {
        self.slow.note(Slow::LanesMeet);
        for expr in [write.value, write.offset] {
            self.value(expr, self.varies(expr));
        }
        for lane in 0..self.lane_count() {
            match mask.map(|mask| self.lane(mask, lane)) {
                Some(condition) => self.when(condition, |emitter| emitter.write_lane(write, lane)),
                None => self.write_lane(write, lane),
            }
        }
    }

    fn write_lane(&mut self, write: &Write, lane: i64) {
        let [value, offset] = [write.value, write.offset].map(|expr| self.lane(expr, lane));
        self.write_scalar(write, value, offset);
    }

    pub(super) fn write_scalar(&mut self, write: &Write, mut value: Value, offset: Value) {
        let buffer = self.buffers[&write.memory];
        let ty = self.algebra.ty(write.value);
        let is_in_kernel = self.is_in_kernel;
        let mut builder = self.here();
        let element = builder.ty(value);
        match write.atomic {
            Some(Atomic { op, is_contended }) if is_contended || is_in_kernel => {
                let kind = arith::ATOMIC_KIND.case(atomic_kind(op, ty.scalar()));
                builder
                    .op(memref::AtomicRmw::DEF)
                    .operands(&[value, buffer, offset])
                    .set("kind", kind)
                    .value(element);
                return;
            }
            Some(Atomic { op, .. }) => {
                let old = builder.value(memref::Load::DEF, &[buffer, offset], element);
                value = operation::binary(&mut builder, op, ty, [value, old], false);
            }
            None => {}
        }
        builder
            .op(memref::Store::DEF)
            .operands(&[value, buffer, offset])
            .finish();
    }
}

fn atomic_kind(op: BinaryOp, ty: ScalarType) -> &'static str {
    let [float, signed, unsigned] = match op {
        BinaryOp::Add => ["addf", "addi", "addi"],
        BinaryOp::Multiply => ["mulf", "muli", "muli"],
        BinaryOp::Min => ["minnumf", "mins", "minu"],
        BinaryOp::Max => ["maxnumf", "maxs", "maxu"],
        BinaryOp::And => ["andi"; 3],
        BinaryOp::Or => ["ori"; 3],
        _ => unreachable!("the scheduler refuses an atomic {op:?}"),
    };
    if ty.is_float() {
        float
    } else if ty.is_signed() {
        signed
    } else {
        unsigned
    }
}
