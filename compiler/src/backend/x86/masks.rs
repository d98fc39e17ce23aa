//! AVX-512's mask registers: comparisons, selects, and masked accesses.
//!
//! The IR holds a mask as lanes of all ones or all zeros. A comparison defines both those lanes and
//! a mask register. Users take the register where they can, and then the lanes are dead code.

use iced_x86::Code::{self, *};
use regalloc2::VReg;

use super::machine::{Address, Arg, Effect, Function, Role, Size, byte, read, read_any};
use super::tables::{by_bytes, by_width, size_of};
use crate::ir::{Binary, IntTest, Shape};

/// A mask register, with one bit for each lane of this size.
#[derive(Clone, Copy)]
pub(super) struct Mask {
    pub register: VReg,
    lane_bytes: u32,
}

/// The truth table of `a ? b : c`, for `vpternlog`.
const CHOICE: u8 = 0xca;

impl Function {
    fn lanes_of(&mut self, mask: Mask, size: Size) -> VReg {
        let codes = [
            EVEX_Vpmovm2b_xmm_kr,
            EVEX_Vpmovm2w_xmm_kr,
            EVEX_Vpmovm2d_xmm_kr,
            EVEX_Vpmovm2q_xmm_kr,
        ];
        let code = size.form(by_bytes(mask.lane_bytes, codes));
        let lanes = self.compute(code, size, &[read(mask.register, Size::Mask)]);
        self.masks[lanes] = Some(mask);
        lanes
    }

    pub(super) fn compare_into_mask(
        &mut self,
        code: Code,
        [left, right]: [VReg; 2],
        predicate: u8,
        shape: Shape,
    ) -> VReg {
        let size = size_of(shape);
        let inputs = [read(left, size), read_any(right, size), byte(predicate)];
        let mask = Mask {
            register: self.compute(size.form(code), Size::Mask, &inputs),
            lane_bytes: shape.lane.bytes(),
        };
        self.lanes_of(mask, size)
    }

    pub(super) fn compare_integers(&mut self, test: IntTest, of: [VReg; 2], shape: Shape) -> VReg {
        let predicate = match test {
            IntTest::Eq => 0,
            IntTest::Slt | IntTest::Ult => 1,
            IntTest::Sle | IntTest::Ule => 2,
            IntTest::Ne => 4,
            IntTest::Sge | IntTest::Uge => 5,
            IntTest::Sgt | IntTest::Ugt => 6,
        };
        let codes = match test.is_signed() {
            true => [
                EVEX_Vpcmpb_kr_k1_xmm_xmmm128_imm8,
                EVEX_Vpcmpw_kr_k1_xmm_xmmm128_imm8,
                EVEX_Vpcmpd_kr_k1_xmm_xmmm128b32_imm8,
                EVEX_Vpcmpq_kr_k1_xmm_xmmm128b64_imm8,
            ],
            false => [
                EVEX_Vpcmpub_kr_k1_xmm_xmmm128_imm8,
                EVEX_Vpcmpuw_kr_k1_xmm_xmmm128_imm8,
                EVEX_Vpcmpud_kr_k1_xmm_xmmm128b32_imm8,
                EVEX_Vpcmpuq_kr_k1_xmm_xmmm128b64_imm8,
            ],
        };
        self.compare_into_mask(by_width(shape.lane, codes), of, predicate, shape)
    }

    /// `None` unless the operator is bitwise, and both operands are in alike mask registers.
    pub(super) fn combine_masks(
        &mut self,
        operator: Binary,
        [left, right]: [VReg; 2],
        size: Size,
    ) -> Option<VReg> {
        let code = match operator {
            Binary::And => VEX_Kandq_kr_kr_kr,
            Binary::Or => VEX_Korq_kr_kr_kr,
            Binary::Xor => VEX_Kxorq_kr_kr_kr,
            _ => return None,
        };
        let left = self.masks[left]?;
        let right = self.masks[right].filter(|right| right.lane_bytes == left.lane_bytes)?;
        let inputs = [left, right].map(|mask| read(mask.register, Size::Mask));
        let register = self.compute(code, Size::Mask, &inputs);
        Some(self.lanes_of(Mask { register, ..left }, size))
    }

    pub(super) fn invert_mask(&mut self, lanes: VReg, size: Size) -> Option<VReg> {
        let mask = self.masks[lanes]?;
        let input = read(mask.register, Size::Mask);
        let register = self.compute(VEX_Knotq_kr_kr, Size::Mask, &[input]);
        Some(self.lanes_of(Mask { register, ..mask }, size))
    }

    pub(super) fn select_by_mask(
        &mut self,
        lanes: VReg,
        then: VReg,
        otherwise: VReg,
        size: Size,
    ) -> VReg {
        let Some(mask) = self.masks[lanes] else {
            let code = size.form(EVEX_Vpternlogd_xmm_k1z_xmm_xmmm128b32_imm8);
            let inputs = [read(then, size), read_any(otherwise, size), byte(CHOICE)];
            return self.update(code, lanes, size, &inputs, Effect::None);
        };
        let codes = [
            EVEX_Vpblendmb_xmm_k1z_xmm_xmmm128,
            EVEX_Vpblendmw_xmm_k1z_xmm_xmmm128,
            EVEX_Vpblendmd_xmm_k1z_xmm_xmmm128b32,
            EVEX_Vpblendmq_xmm_k1z_xmm_xmmm128b64,
        ];
        let inputs = [
            read(otherwise, size),
            read_any(then, size),
            predicate(mask.register),
        ];
        self.compute(size.form(by_bytes(mask.lane_bytes, codes)), size, &inputs)
    }

    /// The mask of an access, which is clear for the lanes of the register that `shape` lacks.
    fn access_mask(&mut self, lanes: VReg, shape: Shape) -> Arg {
        let size = size_of(shape);
        let known = self.masks[lanes].filter(|mask| mask.lane_bytes == shape.lane.bytes());
        let mut register = known.map(|mask| mask.register).unwrap_or_else(|| {
            let codes = [
                EVEX_Vpmovb2m_kr_xmm,
                EVEX_Vpmovw2m_kr_xmm,
                EVEX_Vpmovd2m_kr_xmm,
                EVEX_Vpmovq2m_kr_xmm,
            ];
            let code = size.form(by_width(shape.lane, codes));
            self.compute(code, Size::Mask, &[read(lanes, size)])
        });
        if shape.bytes() < size as usize {
            for shift in [VEX_Kshiftlq_kr_kr_imm8, VEX_Kshiftrq_kr_kr_imm8] {
                let inputs = [read(register, Size::Mask), byte(64 - shape.lanes as u8)];
                register = self.compute(shift, Size::Mask, &inputs);
            }
        }
        predicate(register)
    }

    pub(super) fn load_by_mask(
        &mut self,
        address: Address,
        lanes: VReg,
        fallback: VReg,
        shape: Shape,
    ) -> VReg {
        let codes = [
            EVEX_Vmovdqu8_xmm_k1z_xmmm128,
            EVEX_Vmovdqu16_xmm_k1z_xmmm128,
            EVEX_Vmovdqu32_xmm_k1z_xmmm128,
            EVEX_Vmovdqu64_xmm_k1z_xmmm128,
        ];
        let size = size_of(shape);
        let inputs = [Arg::Memory(address), self.access_mask(lanes, shape)];
        let code = size.form(by_width(shape.lane, codes));
        self.update(code, fallback, size, &inputs, Effect::None)
    }

    pub(super) fn store_by_mask(
        &mut self,
        address: Address,
        lanes: VReg,
        value: VReg,
        shape: Shape,
    ) {
        let codes = [
            EVEX_Vmovdqu8_xmmm128_k1z_xmm,
            EVEX_Vmovdqu16_xmmm128_k1z_xmm,
            EVEX_Vmovdqu32_xmmm128_k1z_xmm,
            EVEX_Vmovdqu64_xmmm128_k1z_xmm,
        ];
        let size = size_of(shape);
        let mask = self.access_mask(lanes, shape);
        let args = [Arg::Memory(address), read(value, size), mask];
        self.emit(size.form(by_width(shape.lane, codes)), &args, Effect::Store);
    }
}

fn predicate(register: VReg) -> Arg {
    Arg::Register(register, Size::Mask, Role::Predicate)
}
