//! Arithmetic on legal vectors. Each fills a register, as Cranelift handles shorter ones badly.

use cranelift_codegen::ir::{
    self as clif, ConstantData, Endianness, InstBuilder, MemFlagsData, types,
};
use target_lexicon::Architecture;

use super::function::Translator;
use super::isa::VECTOR_BYTES;
use super::scalar::int_condition;
use super::symbols::vector_type;
use crate::ir::{Binary, Cast, Lane, Node, Shape, Value};

const BYTES: usize = VECTOR_BYTES as usize;

impl Translator<'_, '_> {
    /// The same bytes, with lower lanes in lower bits.
    pub(super) fn reinterpret(&mut self, value: clif::Value, to: clif::Type) -> clif::Value {
        self.bitcast(value, to, Endianness::Little)
    }

    pub(super) fn bitcast(
        &mut self,
        value: clif::Value,
        to: clif::Type,
        order: Endianness,
    ) -> clif::Value {
        match self.type_of(value) {
            from if from == to => value,
            from if from.lane_count() == to.lane_count() => {
                self.cursor.ins().bitcast(to, MemFlagsData::new(), value)
            }
            _ => self
                .cursor
                .ins()
                .bitcast(to, MemFlagsData::new().with_endianness(order), value),
        }
    }

    fn is_x86(&self) -> bool {
        self.symbols.module.isa().triple().architecture == Architecture::X86_64
    }

    fn vector_constant(&mut self, lanes: &[u64], lane: Lane) -> clif::Value {
        let bytes = lanes
            .iter()
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(lane.bytes() as usize));
        let constant = self
            .cursor
            .func
            .dfg
            .constants
            .insert(bytes.cycle().take(BYTES).collect());
        self.cursor.ins().vconst(vector_type(lane), constant)
    }

    pub(super) fn vector(&mut self, node: Node, shape: Shape) -> Option<clif::Value> {
        let ty = vector_type(shape.lane);
        Some(match node {
            Node::Constant(lanes) => {
                self.vector_constant(&lanes.iter().collect::<Vec<_>>(), shape.lane)
            }
            Node::Binary(operator, left, right) => {
                return self.vector_binary(operator, left, right);
            }
            Node::Cast(cast, operand) => return self.vector_cast(cast, operand, shape.lane),
            Node::CompareInts(test, left, right) => {
                let (left, right) = (self.get(left), self.get(right));
                self.cursor.ins().icmp(int_condition(test), left, right)
            }
            Node::Select(condition, then, otherwise) => {
                let mask = self.get(condition);
                let (mask, then, otherwise) = (
                    self.reinterpret(mask, ty),
                    self.get(then),
                    self.get(otherwise),
                );
                self.cursor.ins().bitselect(mask, then, otherwise)
            }
            Node::Broadcast(scalar) => {
                let scalar = self.get(scalar);
                self.cursor.ins().splat(ty, scalar)
            }
            Node::Extract(vector, lane) => {
                let vector = self.get(vector);
                self.cursor.ins().extractlane(vector, lane as u8)
            }
            Node::Insert(scalar, vector, lane) => {
                let (scalar, vector) = (self.get(scalar), self.get(vector));
                self.cursor.ins().insertlane(vector, scalar, lane as u8)
            }
            Node::FromElements(scalars) => {
                let scalars = self.flatten(scalars);
                let first = self.cursor.ins().splat(ty, scalars[0]);
                (1..)
                    .zip(&scalars[1..])
                    .fold(first, |vector, (lane, &scalar): (u8, _)| {
                        self.cursor.ins().insertlane(vector, scalar, lane)
                    })
            }
            Node::Shuffle(first, second, picks) => {
                self.shuffle([first, second], shape.lane, picks.iter())
            }
            Node::Pack(cast, low, high) => self.pack_lanes(cast, [low, high]),
            Node::Regroup(source) => {
                let source = self.get(source);
                self.reinterpret(source, ty)
            }
            node => return self.any_shape(node),
        })
    }

    fn vector_binary(
        &mut self,
        operator: Binary,
        left: Value,
        right: Value,
    ) -> Option<clif::Value> {
        // Only the right operand can come straight from memory.
        let is_swapped = operator.commutes() && matches!(self.ir.def(left), Node::Load(_));
        let (left, right) = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        let right = match self.ir.def(right) {
            Node::Broadcast(amount) if operator.is_shift() => self.get(amount),
            Node::Constant(amount) if operator.is_shift() => self.word(amount.get(0) as i64),
            _ if matches!(operator, Binary::MulHighS | Binary::MulHighU) => {
                return Some(self.high_words(left, right, operator.is_signed()));
            }
            _ => self.get(right),
        };
        let left = self.get(left);
        self.binary(operator, left, right)
    }

    /// The high halves of products of 16 bits, for which Cranelift has no instruction.
    fn high_words(&mut self, left: Value, right: Value, is_signed: bool) -> clif::Value {
        let halves = self.vector_constant(&[0xffff], Lane::Int(32));
        let [left, right] = [left, right].map(|operand| {
            let words = self.get(operand);
            let pairs = self.reinterpret(words, types::I32X4);
            match self.ir.constant(operand) {
                Some(bits) if is_signed => {
                    [self.vector_constant(&[bits as i16 as u64], Lane::Int(32)); 2]
                }
                Some(bits) => [self.vector_constant(&[bits], Lane::Int(32)); 2],
                None if is_signed => {
                    let raised = self.cursor.ins().ishl_imm_u(pairs, 16);
                    [raised, pairs].map(|pairs| self.cursor.ins().sshr_imm_u(pairs, 16))
                }
                None => [
                    self.cursor.ins().band(pairs, halves),
                    self.cursor.ins().ushr_imm_u(pairs, 16),
                ],
            }
        });
        let [even, odd] = [0, 1].map(|parity| self.cursor.ins().imul(left[parity], right[parity]));
        let even = self.cursor.ins().ushr_imm_u(even, 16);
        let mask = (0..VECTOR_BYTES as u8)
            .map(|own| own + own / 2 % 2 * VECTOR_BYTES as u8)
            .collect();
        self.shuffle_bytes([even, odd], mask, Lane::Int(16))
    }

    fn shuffle(
        &mut self,
        inputs: [Value; 2],
        lane: Lane,
        picks: impl Iterator<Item = Option<u32>>,
    ) -> clif::Value {
        let (size, first_bytes) = (lane.bytes() as usize, self.ir.shape(inputs[0]).bytes());
        let start = |pick: u32| {
            (pick as usize * size)
                .checked_sub(first_bytes)
                .map_or(pick as usize * size, |beyond| BYTES + beyond)
        };
        let starts = picks
            .chain(std::iter::repeat(None))
            .take(BYTES / size)
            .enumerate()
            .map(|(own, pick)| pick.map_or(own * size, start));
        let mask: ConstantData = starts
            .flat_map(|start| start as u8..(start + size) as u8)
            .collect();
        let inputs = inputs.map(|input| self.get(input));
        if (0..).zip(mask.iter()).all(|(own, &pick)| pick == own) {
            return self.reinterpret(inputs[0], vector_type(lane));
        }
        self.shuffle_bytes(inputs, mask, lane)
    }

    fn shuffle_bytes(
        &mut self,
        inputs: [clif::Value; 2],
        mask: ConstantData,
        lane: Lane,
    ) -> clif::Value {
        let first = self.reinterpret(inputs[0], types::I8X16);
        let second = if inputs[0] == inputs[1] {
            first
        } else {
            self.reinterpret(inputs[1], types::I8X16)
        };
        let mask = self.cursor.func.dfg.immediates.push(mask);
        let shuffled = self.cursor.ins().shuffle(first, second, mask);
        self.reinterpret(shuffled, vector_type(lane))
    }

    /// Narrows two vectors of 16 or 32 bits, and lays them end to end.
    fn pack_lanes(&mut self, cast: Cast, pair: [Value; 2]) -> clif::Value {
        let [low, high] = pair.map(|value| self.get(value));
        match cast {
            Cast::NarrowS => self.cursor.ins().snarrow(low, high),
            _ => self.cursor.ins().unarrow(low, high),
        }
    }

    fn vector_cast(&mut self, cast: Cast, operand: Value, to: Lane) -> Option<clif::Value> {
        let (from, mut value) = (self.ir.shape(operand), self.get(operand));
        if from.lane == Lane::BOOL || to == Lane::BOOL {
            return Some(value);
        }
        Some(match cast {
            Cast::Bits => self.reinterpret(value, vector_type(to)),
            Cast::ExtS | Cast::ExtU => {
                while self.type_of(value) != vector_type(to) {
                    value = if cast == Cast::ExtS {
                        self.cursor.ins().swiden_low(value)
                    } else {
                        self.cursor.ins().uwiden_low(value)
                    };
                }
                value
            }
            Cast::NarrowS | Cast::NarrowU => self.pack_lanes(cast, [operand; 2]),
            Cast::SToF => {
                let integers = if to == Lane::F64 {
                    self.cursor.ins().swiden_low(value)
                } else {
                    value
                };
                self.cursor.ins().fcvt_from_sint(vector_type(to), integers)
            }
            Cast::FToS if self.is_x86() => self.cursor.ins().x86_cvtt2dq(types::I32X4, value),
            Cast::FToS => self.cursor.ins().fcvt_to_sint_sat(types::I32X4, value),
            Cast::ExtF => self.cursor.ins().fvpromote_low(value),
            Cast::TruncF => self.cursor.ins().fvdemote(value),
            Cast::Trunc | Cast::UToF | Cast::FToU => return None,
        })
    }
}
