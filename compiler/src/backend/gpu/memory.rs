//! Loads, stores and atomic updates, with narrow elements packed where a language needs it.

use sylvite_verifier::ir::Value;

use super::Language;
use super::program::{Buffer, Instruction, Kind, Operand, Operation, Source, Space};
use super::scalarize::Scalarizer;
use crate::ir::{AtomicRmw, Binary, Lane, Place};

const WORD: Lane = Lane::Int(32);

impl Buffer {
    fn is_packed(&self) -> bool {
        self.space == Space::Global && self.element.bits() < self.stored.bits()
    }
}

impl Scalarizer<'_> {
    pub(super) fn add_buffer(&mut self, memref: Value, space: Space) {
        let element = match self.ir.element(memref) {
            Some(half) if half.is_half() => Lane::Int(16),
            other => other.unwrap_or(WORD),
        };
        let is_atomic = self.atomics.contains(&memref) && !matches!(space, Space::Private(_));
        let is_words = is_atomic || (self.language.packs_narrow_elements() && element.bits() < 32);
        let (name, stored) = (
            self.name_of(memref).unwrap_or_default(),
            if is_words { WORD } else { element },
        );
        self.buffers.insert(memref, self.kernel.buffers.len());
        self.kernel.buffers.push(Buffer {
            name,
            space,
            element,
            stored,
            is_atomic,
            is_written: is_atomic,
        });
    }

    fn lane_index(&mut self, place: &Place, offsets: Option<Value>, lane: usize) -> Operand {
        let offset = offsets.map_or(Operand::word(lane as u64), |offsets| {
            self.lane(offsets, lane)
        });
        self.word_binary(Binary::Add, self.lane(place.indices[0], 0), offset)
    }

    /// The word that holds a packed element, and how far up in it the element is.
    fn packed_position(&mut self, element: Lane, index: Operand) -> (Operand, Operand) {
        let per_word = u64::from(32 / element.bits());
        let slot = self.word_binary(Binary::And, index, Operand::word(per_word - 1));
        let word = self.word_binary(Binary::ShrU, index, Operand::word(per_word.ilog2().into()));
        (
            word,
            self.word_binary(Binary::Mul, slot, Operand::word(element.bits().into())),
        )
    }

    fn load(&mut self, buffer: usize, index: Operand) -> Operand {
        let (element, stored) = (
            self.kernel.buffers[buffer].element,
            self.kernel.buffers[buffer].stored,
        );
        if !self.kernel.buffers[buffer].is_packed() {
            let value = self.push(Kind::of(stored), Operation::Load(buffer), &[index]);
            return self.reinterpret(value, Kind::of(element));
        }
        let (index, shift) = self.packed_position(element, index);
        let word = self.push(Kind::Word, Operation::Load(buffer), &[index]);
        let lowered = self.word_binary(Binary::ShrU, word, shift);
        self.truncate(lowered, element)
    }

    /// How many of `lanes` neighbouring elements one access takes. Only the languages that sylvite
    /// runs have more than one, since only there is it known how buffers are aligned.
    fn run_length(&self, place: &Place, lanes: usize) -> usize {
        let buffer = &self.kernel.buffers[self.buffers[&place.memref]];
        match self.language {
            _ if buffer.is_atomic || matches!(buffer.space, Space::Private(_)) => 1,
            Language::OpenCl if super::limits::has_vectors_of(self.language, lanes) => lanes,
            // It must be aligned to its own size, which is at most 16 bytes.
            Language::Ptx => {
                let zeros = self.low_zeros(self.lane(place.indices[0], 0));
                let most = if buffer.stored.bits() == 64 { 1 } else { 2 };
                1 << zeros.min(lanes.trailing_zeros()).min(most)
            }
            _ => 1,
        }
    }

    pub(super) fn load_lanes(
        &mut self,
        place: &Place,
        offsets: Option<Value>,
        lanes: usize,
    ) -> Vec<Operand> {
        let buffer = self.buffers[&place.memref];
        let length = offsets.map_or(self.run_length(place, lanes), |_| 1);
        let load_run = |first| {
            let index = self.lane_index(place, offsets, first);
            if length == 1 {
                return vec![self.load(buffer, index)];
            }
            let (register, values) =
                self.vector(Kind::of(self.kernel.buffers[buffer].stored), length);
            self.block.push(Instruction::LoadRun {
                register,
                lanes: length,
                buffer,
                index,
            });
            values
        };
        (0..lanes).step_by(length).flat_map(load_run).collect()
    }

    /// Reads only the lanes that `mask` sets.
    pub(super) fn load_masked(
        &mut self,
        place: &Place,
        offsets: Option<Value>,
        mask: Value,
        fallback: Value,
    ) -> Vec<Operand> {
        let lanes = self.lane_count(fallback);
        if (0..lanes).all(|lane| self.lane(mask, lane).source == Source::Bits(1)) {
            return self.load_lanes(place, offsets, lanes);
        }
        let load_lane = |lane| {
            let variable = self.variables(&[self.lane(fallback, lane)]);
            let body = self.nested(|scalarizer| {
                let index = scalarizer.lane_index(place, offsets, lane);
                let value = scalarizer.load(scalarizer.buffers[&place.memref], index);
                scalarizer.assign(&variable, vec![value]);
            });
            self.block.push(Instruction::If {
                condition: self.lane(mask, lane),
                body,
                otherwise: Vec::new(),
            });
            variable
        };
        (0..lanes).flat_map(load_lane).collect()
    }

    /// Other threads write the rest of a packed word, so its bits are cleared and set atomically.
    fn store(&mut self, buffer: usize, index: Operand, value: Operand) {
        let target = &mut self.kernel.buffers[buffer];
        let (element, stored, is_packed) = (target.element, target.stored, target.is_packed());
        (target.is_written, target.is_atomic) = (true, target.is_atomic || is_packed);
        if !is_packed {
            let value = self.reinterpret(value, Kind::of(stored));
            return self.block.push(Instruction::Store {
                buffer,
                index,
                value,
            });
        }
        let (index, shift) = self.packed_position(element, index);
        let [own, bits] = [Operand::word(element.mask()), value]
            .map(|bits| self.word_binary(Binary::Shl, bits, shift));
        let others = self.word_binary(Binary::Xor, own, Operand::word(u64::MAX));
        self.push(
            Kind::Word,
            Operation::Atomic(Binary::And, buffer),
            &[index, others],
        );
        self.push(
            Kind::Word,
            Operation::Atomic(Binary::Or, buffer),
            &[index, bits],
        );
    }

    pub(super) fn store_lanes(
        &mut self,
        place: &Place,
        offsets: Option<Value>,
        mask: Option<Value>,
        value: Value,
    ) {
        let (buffer, lanes) = (self.buffers[&place.memref], self.lane_count(value));
        let length = self.run_length(place, lanes);
        if length > 1 && offsets.or(mask).is_none() {
            self.kernel.buffers[buffer].is_written = true;
            for first in (0..lanes).step_by(length) {
                let index = self.lane_index(place, None, first);
                let values = (first..first + length)
                    .map(|lane| self.lane(value, lane))
                    .collect();
                self.block.push(Instruction::StoreRun {
                    buffer,
                    index,
                    values,
                });
            }
            return;
        }
        for lane in 0..lanes {
            let body = self.nested(|scalarizer| {
                let index = scalarizer.lane_index(place, offsets, lane);
                scalarizer.store(buffer, index, scalarizer.lane(value, lane));
            });
            match mask
                .map(|mask| self.lane(mask, lane))
                .filter(|condition| condition.source != Source::Bits(1))
            {
                Some(condition) => self.block.push(Instruction::If {
                    condition,
                    body,
                    otherwise: Vec::new(),
                }),
                None => self.block.extend(body),
            }
        }
    }

    pub(super) fn atomic_update(&mut self, update: AtomicRmw) {
        let buffer = self.buffers[&update.place.memref];
        let value = self.lane(update.value, 0);
        let index = self.lane(update.place.indices[0], 0);
        let operator = update.operator.expect("lowering assigns with plain stores");
        if !self.kernel.buffers[buffer].is_atomic {
            let old = self.load(buffer, index);
            let new = self.combine(operator, buffer, old, value);
            return self.store(buffer, index, new);
        }
        if matches!(
            operator,
            Binary::Add | Binary::And | Binary::Or | Binary::MinU | Binary::MaxU
        ) {
            self.push(
                Kind::Word,
                Operation::Atomic(operator, buffer),
                &[index, value],
            );
            return;
        }
        let mut done = value;
        let body = self.nested(|scalarizer| {
            // Adding nothing reads past any cache.
            let seen = scalarizer.push(
                Kind::Word,
                Operation::Atomic(Binary::Add, buffer),
                &[index, Operand::word(0)],
            );
            let old = scalarizer.reinterpret(seen, value.kind);
            let new = scalarizer.combine(operator, buffer, old, value);
            let bits = scalarizer.reinterpret(new, Kind::Word);
            done = scalarizer.push(
                Kind::Bool,
                Operation::CompareAndSwap(buffer),
                &[index, seen, bits],
            );
        });
        self.block.push(Instruction::Repeat { body, done });
    }

    fn combine(
        &mut self,
        operator: Binary,
        buffer: usize,
        old: Operand,
        value: Operand,
    ) -> Operand {
        match operator {
            Binary::MinNum | Binary::MaxNum => self.extreme(operator, value, old),
            Binary::FAdd | Binary::FMul => {
                self.push(old.kind, Operation::Binary(operator, false), &[old, value])
            }
            _ => self.integer_binary(operator, self.kernel.buffers[buffer].element, old, value),
        }
    }
}
