//! Instructions for arithmetic in vector registers. A scalar float counts as a vector of one lane.

use iced_x86::Code::*;
use regalloc2::{RegClass, VReg};

use super::machine::{Arg, Effect, Role, Size, WIDTH, byte, read, read_any};
use super::select::{Selector, class_of};
use super::shuffle::Picks;
use super::tables::{by_precision, by_width, direct, size_of};
use crate::ir::{Binary, FloatTest, IntTest, Lane, Node, Shape, Unary, Value};

/// With fewer, a loop would wait for each multiplication that adds into one of them.
const FEWEST_FUSED_ACCUMULATORS: usize = 4;

/// How far to shift every lane.
#[derive(Clone, Copy)]
pub(super) enum Amount {
    Constant(u8),
    /// In the low 64 bits.
    Register(VReg),
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, node: Node, shape: Shape) -> Option<VReg> {
        match node {
            Node::Unary(operator, operand) => self.vector_unary(operator, operand, shape),
            Node::Binary(operator, left, right) => self.vector_binary(operator, left, right, shape),
            Node::Fma(first, second, addend) => {
                Some(self.fused_multiply_add(first, second, addend, shape))
            }
            Node::CompareInts(test, left, right) => {
                let (shape, left, right) = (self.ir.shape(left), self.get(left), self.get(right));
                Some(self.compare_lanes(test, left, right, shape))
            }
            Node::CompareFloats(test, left, right) => {
                let mask = self.compare_floats(test, left, right)?;
                Some(match self.code.masks[mask] {
                    _ if shape.is_vector => mask,
                    Some(mask) => self.code.compute(
                        VEX_Kmovd_r32_kr,
                        Size::Dword,
                        &[read(mask.register, Size::Mask)],
                    ),
                    None => self.move_to_general(mask, 4),
                })
            }
            Node::Select(condition, then, otherwise) => {
                self.select(condition, then, otherwise, shape)
            }
            node => self.movement(node, shape),
        }
    }

    /// An operator on registers, for which there is an instruction or a short sequence.
    pub(super) fn apply(
        &mut self,
        operator: Binary,
        left: VReg,
        right: VReg,
        shape: Shape,
    ) -> VReg {
        use Binary::*;
        let size = size_of(shape);
        if let Some(combined) = self.code.combine_masks(operator, [left, right], size) {
            return combined;
        }
        match (direct(self.code.isa, operator, shape.lane), operator) {
            (Some(code), _) if operator.commutes() => {
                self.code.commutative(code, size, left, right)
            }
            (Some(code), _) => self.code.binary(code, size, left, right),
            (None, Mul) if shape.lane.bytes() == 1 => self.multiply_bytes(left, right, shape),
            (None, Mul) => self.multiply_qwords(left, right, shape),
            (None, MulHighS | MulHighU) => self.high_dwords(operator, left, right, size),
            (None, ShrS) => self.with_sign_restored(left, shape, |this, bits| {
                this.apply(ShrU, bits, right, shape)
            }),
            (None, _) => {
                let is_greater = self.compare_lanes(
                    if operator.is_signed() {
                        IntTest::Sgt
                    } else {
                        IntTest::Ugt
                    },
                    left,
                    right,
                    shape,
                );
                let (then, otherwise) = if matches!(operator, MaxS | MaxU) {
                    (left, right)
                } else {
                    (right, left)
                };
                self.code.select_lanes(is_greater, then, otherwise, size)
            }
        }
    }

    pub(super) fn apply_constant(
        &mut self,
        operator: Binary,
        left: VReg,
        bits: u64,
        shape: Shape,
    ) -> VReg {
        let right = self.code.splat_constant(bits, shape.lane.bytes() as usize);
        self.apply(operator, left, right, shape)
    }

    fn vector_binary(
        &mut self,
        operator: Binary,
        left: Value,
        right: Value,
        shape: Shape,
    ) -> Option<VReg> {
        use Binary::*;
        if operator == Add
            && let Some(sum) = self
                .add_products(left, right, shape)
                .or_else(|| self.add_products(right, left, shape))
        {
            return Some(sum);
        }
        let input = self.get(left);
        if operator == Xor
            && self.ir.constant(right) == Some(shape.lane.mask())
            && let Some(inverse) = self.code.invert_mask(input, size_of(shape))
        {
            return Some(inverse);
        }
        if let Some(amount) = operator
            .is_shift()
            .then(|| self.uniform_amount(right))
            .flatten()
        {
            return Some(self.shift(operator, input, amount, shape));
        }
        let is_emulated = matches!(
            operator,
            Mul | MulHighS | MulHighU | ShrS | MinS | MinU | MaxS | MaxU
        );
        let right = self.get(right);
        (is_emulated || direct(self.code.isa, operator, shape.lane).is_some())
            .then(|| self.apply(operator, input, right, shape))
    }

    /// `sum + products` as one instruction of VNNI.
    fn add_products(&mut self, sum: Value, products: Value, shape: Shape) -> Option<VReg> {
        let would_wait = (1..FEWEST_FUSED_ACCUMULATORS).contains(&self.accumulators);
        if !self.code.isa.has_vnni || would_wait || !self.is_last_use(products) {
            return None;
        }
        let [left, right] = self.ir.operands_of(products, Binary::Dot2)?;
        let [sum, left, right] = [sum, left, right].map(|value| self.get(value));
        let size = size_of(shape);
        let code = size.form(EVEX_Vpdpwssd_xmm_k1z_xmm_xmmm128b32);
        let factors = [
            Arg::Register(left, size, Role::Commuting),
            read_any(right, size),
        ];
        Some(self.code.update(code, sum, size, &factors, Effect::None))
    }

    fn uniform_amount(&mut self, amounts: Value) -> Option<Amount> {
        if let Some(constant) = self.ir.constant(amounts) {
            return Some(Amount::Constant(constant as u8));
        }
        // Wider lanes have instructions that take an amount for each.
        let (Node::Broadcast(scalar), ..=2) =
            (self.ir.def(amounts), self.ir.shape(amounts).lane.bytes())
        else {
            return None;
        };
        let amount = self.zero_extended(scalar);
        Some(Amount::Register(self.move_to_vector(amount, 4)))
    }

    pub(super) fn shift(
        &mut self,
        operator: Binary,
        input: VReg,
        amount: Amount,
        shape: Shape,
    ) -> VReg {
        let (lane, size) = (shape.lane, size_of(shape));
        let code = match (operator, amount) {
            (Binary::ShrS, Amount::Constant(_))
                if lane.bytes() == 8 && self.code.isa.has_avx512 =>
            {
                EVEX_Vpsraq_xmm_k1z_xmmm128b64_imm8
            }
            (Binary::ShrS, _) if matches!(lane.bytes(), 1 | 8) => {
                return self.with_sign_restored(input, shape, |this, bits| {
                    this.shift(Binary::ShrU, bits, amount, shape)
                });
            }
            _ if lane.bytes() == 1 => return self.shift_bytes(operator, input, amount, shape),
            (Binary::Shl, Amount::Register(_)) => VEX_Vpsllw_xmm_xmm_xmmm128,
            (Binary::ShrU, Amount::Register(_)) => VEX_Vpsrlw_xmm_xmm_xmmm128,
            (_, Amount::Register(_)) => VEX_Vpsraw_xmm_xmm_xmmm128,
            (Binary::Shl, _) => by_width(
                lane,
                [
                    INVALID,
                    VEX_Vpsllw_xmm_xmm_imm8,
                    VEX_Vpslld_xmm_xmm_imm8,
                    VEX_Vpsllq_xmm_xmm_imm8,
                ],
            ),
            (Binary::ShrU, _) => by_width(
                lane,
                [
                    INVALID,
                    VEX_Vpsrlw_xmm_xmm_imm8,
                    VEX_Vpsrld_xmm_xmm_imm8,
                    VEX_Vpsrlq_xmm_xmm_imm8,
                ],
            ),
            _ => by_width(
                lane,
                [
                    INVALID,
                    VEX_Vpsraw_xmm_xmm_imm8,
                    VEX_Vpsrad_xmm_xmm_imm8,
                    INVALID,
                ],
            ),
        };
        match amount {
            Amount::Constant(amount) => self.code.unary_with(code, size, input, amount),
            Amount::Register(amount) => self.code.compute(
                size.form(code),
                size,
                &[read(input, size), read(amount, Size::Xmm)],
            ),
        }
    }

    /// Shifts words, and clears the bits that crossed from one byte to the next.
    fn shift_bytes(&mut self, operator: Binary, input: VReg, amount: Amount, shape: Shape) -> VReg {
        let words = Shape::vector(Lane::Int(16), shape.bytes() / 2);
        let shifted = self.shift(operator, input, amount, words);
        let kept = match amount {
            Amount::Constant(amount) if operator == Binary::Shl => {
                self.code.constant(&[u8::MAX.unbounded_shl(amount.into())])
            }
            Amount::Constant(amount) => self.code.constant(&[u8::MAX.unbounded_shr(amount.into())]),
            Amount::Register(_) => {
                let low_byte = self.code.splat_constant(0xff, 2);
                let moved = self.shift(operator, low_byte, amount, words);
                self.code.broadcast_lowest(moved, 1, size_of(shape))
            }
        };
        self.apply(Binary::And, shifted, kept, shape)
    }

    /// Makes an arithmetic shift of a logical one, by where that moves the sign bit.
    fn with_sign_restored(
        &mut self,
        input: VReg,
        shape: Shape,
        shift: impl Fn(&mut Self, VReg) -> VReg,
    ) -> VReg {
        let sign = self
            .code
            .splat_constant(shape.lane.sign_bit(), shape.lane.bytes() as usize);
        let (shifted, sign) = (shift(self, input), shift(self, sign));
        let flipped = self.apply(Binary::Xor, shifted, sign, shape);
        self.apply(Binary::Sub, flipped, sign, shape)
    }

    fn multiply_bytes(&mut self, left: VReg, right: VReg, shape: Shape) -> VReg {
        let words = Shape::vector(Lane::Int(16), shape.bytes() / 2);
        let even = self.apply(Binary::Mul, left, right, words);
        let (left, right) = (
            self.shift(Binary::ShrU, left, Amount::Constant(8), words),
            self.apply_constant(Binary::And, right, 0xff00, words),
        );
        let (even, odd) = (
            self.apply_constant(Binary::And, even, 0xff, words),
            self.apply(Binary::Mul, left, right, words),
        );
        self.apply(Binary::Or, even, odd, words)
    }

    fn multiply_qwords(&mut self, left: VReg, right: VReg, shape: Shape) -> VReg {
        let [left_high, right_high] =
            [left, right].map(|input| self.shift(Binary::ShrU, input, Amount::Constant(32), shape));
        let pairs = [(left, right), (left_high, right), (left, right_high)];
        let [low, first, second] = pairs.map(|(left, right)| {
            self.code
                .binary(VEX_Vpmuludq_xmm_xmm_xmmm128, size_of(shape), left, right)
        });
        let crossed = self.apply(Binary::Add, first, second, shape);
        let high = self.shift(Binary::Shl, crossed, Amount::Constant(32), shape);
        self.apply(Binary::Add, low, high, shape)
    }

    fn high_dwords(&mut self, operator: Binary, left: VReg, right: VReg, size: Size) -> VReg {
        let multiply = if operator.is_signed() {
            VEX_Vpmuldq_xmm_xmm_xmmm128
        } else {
            VEX_Vpmuludq_xmm_xmm_xmmm128
        };
        let even = self.code.binary(multiply, size, left, right);
        let [left, right, even] = [left, right, even].map(|input| {
            self.code
                .unary_with(VEX_Vpsrlq_xmm_xmm_imm8, size, input, 32)
        });
        let odd = self.code.binary(multiply, size, left, right);
        let by_turns = (0..size as usize / 4).map(|lane| Some(lane % 2 * WIDTH + lane * 4));
        self.code.shuffle(even, odd, Picks::of_lanes(4, by_turns))
    }

    fn vector_unary(&mut self, operator: Unary, operand: Value, shape: Shape) -> Option<VReg> {
        let (lane, size, input) = (shape.lane, size_of(shape), self.get(operand));
        let simple = |this: &mut Self, code, extra: &[Arg]| {
            this.code.compute(
                size.form(code),
                size,
                &[&[read_any(input, size)], extra].concat(),
            )
        };
        // The added 8 keeps the inexact flag quiet.
        let round = |this: &mut Self, mode: u8| {
            simple(
                this,
                by_precision(
                    lane,
                    VEX_Vroundps_xmm_xmmm128_imm8,
                    VEX_Vroundpd_xmm_xmmm128_imm8,
                ),
                &[byte(8 + mode)],
            )
        };
        Some(match operator {
            Unary::Abs if lane.bytes() == 8 && !self.code.isa.has_avx512 => {
                let zero = self.code.constant(&[0]);
                let negated = self.apply(Binary::Sub, zero, input, shape);
                self.apply(Binary::MaxS, input, negated, shape)
            }
            Unary::Abs => simple(
                self,
                by_width(
                    lane,
                    [
                        VEX_Vpabsb_xmm_xmmm128,
                        VEX_Vpabsw_xmm_xmmm128,
                        VEX_Vpabsd_xmm_xmmm128,
                        EVEX_Vpabsq_xmm_k1z_xmmm128b64,
                    ],
                ),
                &[],
            ),
            Unary::LeadingZeros if lane.bytes() == 4 => {
                simple(self, EVEX_Vplzcntd_xmm_k1z_xmmm128b32, &[])
            }
            Unary::LeadingZeros => simple(self, EVEX_Vplzcntq_xmm_k1z_xmmm128b64, &[]),
            Unary::CountOnes => self.count_ones(input, shape),
            Unary::PairAddS | Unary::PairAddU => {
                let ones = self.code.splat_constant(1, lane.bytes() as usize / 2);
                // This one reads its first operand as unsigned, and its second as signed.
                let bytes = VEX_Vpmaddubsw_xmm_xmm_xmmm128;
                match (operator, lane.bits()) {
                    (Unary::PairAddU, _) => self.code.binary(bytes, size, input, ones),
                    (_, 16) => self.code.binary(bytes, size, ones, input),
                    _ => self.apply(Binary::Dot2, input, ones, shape),
                }
            }
            Unary::FNeg => self.apply_constant(Binary::Xor, input, lane.sign_bit(), shape),
            Unary::FAbs => self.apply_constant(Binary::And, input, !lane.sign_bit(), shape),
            Unary::Sqrt => simple(
                self,
                by_precision(lane, VEX_Vsqrtps_xmm_xmmm128, VEX_Vsqrtpd_xmm_xmmm128),
                &[],
            ),
            Unary::RoundEven => round(self, 0),
            Unary::Floor => round(self, 1),
            Unary::Ceil => round(self, 2),
            Unary::Trunc => round(self, 3),
            _ => return None,
        })
    }

    /// Looks up each half of each byte, and then adds up the bytes of each lane.
    fn count_ones(&mut self, input: VReg, shape: Shape) -> VReg {
        let (bytes, size) = (Shape::vector(Lane::Int(8), shape.bytes()), size_of(shape));
        let table = self.code.constant(&std::array::from_fn::<_, 16, _>(|bits| {
            bits.count_ones() as u8
        }));
        let halves = [
            self.apply_constant(Binary::And, input, 0xf, bytes),
            self.shift(Binary::ShrU, input, Amount::Constant(4), bytes),
        ];
        let [low, high] = halves.map(|half| {
            self.code
                .binary(VEX_Vpshufb_xmm_xmm_xmmm128, size, table, half)
        });
        let counts = self.apply(Binary::Add, low, high, bytes);
        // The code, and what it combines the counts with.
        let steps: &[(_, &[u8])] = match shape.lane.bytes() {
            1 => &[],
            2 => &[(VEX_Vpmaddubsw_xmm_xmm_xmmm128, &[1])],
            4 => &[
                (VEX_Vpmaddubsw_xmm_xmm_xmmm128, &[1]),
                (VEX_Vpmaddwd_xmm_xmm_xmmm128, &[1, 0]),
            ],
            _ => &[(VEX_Vpsadbw_xmm_xmm_xmmm128, &[0])],
        };
        steps.iter().fold(counts, |counts, &(code, pattern)| {
            let constant = self.code.constant(pattern);
            self.code.binary(code, size, counts, constant)
        })
    }

    /// Whether an instruction can overwrite this value without its being copied first.
    fn is_last_use(&self, value: Value) -> bool {
        self.uses[value] == 1
            && self.values[value].is_some_and(|register| register.vreg() >= self.first_in_loop)
    }

    fn fused_multiply_add(
        &mut self,
        first: Value,
        second: Value,
        addend: Value,
        shape: Shape,
    ) -> VReg {
        let unsigned = |value| {
            if let Node::Unary(Unary::FNeg, inner) = self.ir.def(value) {
                (inner, 1)
            } else {
                (value, 0)
            }
        };
        let ((first, negates_product), (addend, subtracts)) = (unsigned(first), unsigned(addend));
        // In the order: add, subtract; then each with the product negated. Singles come first.
        let variant = (negates_product * 2 + subtracts) * 2 + usize::from(shape.lane == Lane::F64);
        let into_addend = [
            VEX_Vfmadd231ps_xmm_xmm_xmmm128,
            VEX_Vfmadd231pd_xmm_xmm_xmmm128,
            VEX_Vfmsub231ps_xmm_xmm_xmmm128,
            VEX_Vfmsub231pd_xmm_xmm_xmmm128,
            VEX_Vfnmadd231ps_xmm_xmm_xmmm128,
            VEX_Vfnmadd231pd_xmm_xmm_xmmm128,
            VEX_Vfnmsub231ps_xmm_xmm_xmmm128,
            VEX_Vfnmsub231pd_xmm_xmm_xmmm128,
        ];
        let into_factor = [
            VEX_Vfmadd213ps_xmm_xmm_xmmm128,
            VEX_Vfmadd213pd_xmm_xmm_xmmm128,
            VEX_Vfmsub213ps_xmm_xmm_xmmm128,
            VEX_Vfmsub213pd_xmm_xmm_xmmm128,
            VEX_Vfnmadd213ps_xmm_xmm_xmmm128,
            VEX_Vfnmadd213pd_xmm_xmm_xmmm128,
            VEX_Vfnmsub213ps_xmm_xmm_xmmm128,
            VEX_Vfnmsub213pd_xmm_xmm_xmmm128,
        ];
        let (codes, role, operands) =
            match [addend, first, second].map(|value| self.is_last_use(value)) {
                [false, true, _] => (into_factor, Role::Read, [first, second, addend]),
                [false, _, true] => (into_factor, Role::Read, [second, first, addend]),
                _ => (into_addend, Role::Commuting, [addend, first, second]),
            };
        let (size, [overwritten, middle, last]) =
            (size_of(shape), operands.map(|value| self.get(value)));
        self.code.update(
            size.form(codes[variant]),
            overwritten,
            size,
            &[Arg::Register(middle, size, role), read_any(last, size)],
            Effect::None,
        )
    }

    fn compare_lanes(&mut self, test: IntTest, left: VReg, right: VReg, shape: Shape) -> VReg {
        use IntTest::*;
        if self.code.isa.has_avx512 {
            return self.code.compare_integers(test, [left, right], shape);
        }
        let (lane, size) = (shape.lane, size_of(shape));
        let equal = by_width(
            lane,
            [
                VEX_Vpcmpeqb_xmm_xmm_xmmm128,
                VEX_Vpcmpeqw_xmm_xmm_xmmm128,
                VEX_Vpcmpeqd_xmm_xmm_xmmm128,
                VEX_Vpcmpeqq_xmm_xmm_xmmm128,
            ],
        );
        let greater = by_width(
            lane,
            [
                VEX_Vpcmpgtb_xmm_xmm_xmmm128,
                VEX_Vpcmpgtw_xmm_xmm_xmmm128,
                VEX_Vpcmpgtd_xmm_xmm_xmmm128,
                VEX_Vpcmpgtq_xmm_xmm_xmmm128,
            ],
        );
        match test {
            Eq => self.code.commutative(equal, size, left, right),
            Sgt => self.code.binary(greater, size, left, right),
            Ugt => {
                let [left, right] = [left, right]
                    .map(|input| self.apply_constant(Binary::Xor, input, lane.sign_bit(), shape));
                self.code.binary(greater, size, left, right)
            }
            Ule if lane.bytes() < 8 => {
                let least = self.apply(Binary::MinU, left, right, shape);
                self.code.commutative(equal, size, least, left)
            }
            Slt => self.compare_lanes(Sgt, right, left, shape),
            Sge => self.compare_lanes(Sle, right, left, shape),
            Ult => self.compare_lanes(Ugt, right, left, shape),
            Uge => self.compare_lanes(Ule, right, left, shape),
            Ne | Sle | Ule => {
                let opposite = if test == Ne {
                    Eq
                } else if test == Sle {
                    Sgt
                } else {
                    Ugt
                };
                let fails = self.compare_lanes(opposite, left, right, shape);
                self.apply_constant(Binary::Xor, fails, u64::MAX, shape)
            }
        }
    }

    fn compare_floats(&mut self, test: FloatTest, left: Value, right: Value) -> Option<VReg> {
        let predicate = match test {
            FloatTest::Oeq => 0x00,
            FloatTest::Une => 0x04,
            FloatTest::Olt => 0x11,
            FloatTest::Ole => 0x12,
            FloatTest::Oge => 0x1d,
            FloatTest::Ogt => 0x1e,
            _ => return None,
        };
        let (shape, left, right) = (self.ir.shape(left), self.get(left), self.get(right));
        if self.code.isa.has_avx512 {
            let code = by_precision(
                shape.lane,
                EVEX_Vcmpps_kr_k1_xmm_xmmm128b32_imm8,
                EVEX_Vcmppd_kr_k1_xmm_xmmm128b64_imm8,
            );
            return Some(
                self.code
                    .compare_into_mask(code, [left, right], predicate, shape),
            );
        }
        let code = by_precision(
            shape.lane,
            VEX_Vcmpps_xmm_xmm_xmmm128_imm8,
            VEX_Vcmppd_xmm_xmm_xmmm128_imm8,
        );
        Some(
            self.code
                .binary_with(code, size_of(shape), left, right, predicate),
        )
    }

    fn select(
        &mut self,
        condition: Value,
        then: Value,
        otherwise: Value,
        shape: Shape,
    ) -> Option<VReg> {
        let (then, otherwise) = (self.get(then), self.get(otherwise));
        let mask = match self.ir.def(condition) {
            _ if class_of(self.ir.shape(condition)) == RegClass::Float => self.get(condition),
            Node::CompareFloats(test, left, right) if self.ir.shape(left) == shape => {
                self.compare_floats(test, left, right)?
            }
            _ => {
                let mask = self.sign_extended(condition);
                self.move_to_vector(mask, 8)
            }
        };
        Some(
            self.code
                .select_lanes(mask, then, otherwise, size_of(shape)),
        )
    }
}
