//! Instructions for integers in general registers. All of them work on 64 bits.

use iced_x86::{Code, OpKind};
use regalloc2::{RegClass, VReg};

use super::allocate::{RAX, RDX};
use super::machine::{Address, Arg, Base, Effect, Role, Size, byte, read, read_any};
use super::select::Selector;
use crate::ir::{Binary, Cast, IntTest, Lane, Node, Unary, Value};

const Q: Size = Size::Qword;

/// A register, or else a constant that fits in an instruction.
pub(super) type Operand = Result<VReg, i32>;

/// The jump, the move and the set that depend on each test.
fn conditional(test: IntTest) -> [Code; 3] {
    use Code::*;
    match test {
        IntTest::Eq => [Je_rel32_64, Cmove_r64_rm64, Sete_rm8],
        IntTest::Ne => [Jne_rel32_64, Cmovne_r64_rm64, Setne_rm8],
        IntTest::Slt => [Jl_rel32_64, Cmovl_r64_rm64, Setl_rm8],
        IntTest::Sle => [Jle_rel32_64, Cmovle_r64_rm64, Setle_rm8],
        IntTest::Sgt => [Jg_rel32_64, Cmovg_r64_rm64, Setg_rm8],
        IntTest::Sge => [Jge_rel32_64, Cmovge_r64_rm64, Setge_rm8],
        IntTest::Ult => [Jb_rel32_64, Cmovb_r64_rm64, Setb_rm8],
        IntTest::Ule => [Jbe_rel32_64, Cmovbe_r64_rm64, Setbe_rm8],
        IntTest::Ugt => [Ja_rel32_64, Cmova_r64_rm64, Seta_rm8],
        IntTest::Uge => [Jae_rel32_64, Cmovae_r64_rm64, Setae_rm8],
    }
}

pub(super) fn jump_if(test: IntTest) -> Code {
    conditional(test)[0]
}

fn immediate(value: i32) -> Arg {
    Arg::Immediate(OpKind::Immediate32to64, value.into())
}

impl Selector<'_> {
    pub(super) fn scalar(&mut self, node: Node, lane: Lane) -> Option<VReg> {
        Some(match node {
            Node::Unary(operator, operand) => self.scalar_unary(operator, operand, lane.bits())?,
            Node::Binary(operator, left, right) => {
                self.scalar_binary(operator, left, right, lane.bits())?
            }
            Node::Cast(Cast::ExtS, operand) => self.sign_extended(operand),
            Node::Cast(Cast::ExtU, operand) => self.zero_extended(operand),
            Node::Cast(_, operand) => self.get(operand),
            Node::CompareInts(test, left, right) => {
                self.compare(test, left, right);
                self.code
                    .produce(conditional(test)[2], Size::Byte, &[], Effect::TestsFlags)
            }
            Node::Select(condition, then, otherwise) => {
                let (then, otherwise) = (self.get(then), self.get(otherwise));
                let test = self.test(condition);
                self.move_if(test, then, otherwise)
            }
            _ => return None,
        })
    }

    pub(super) fn integer(&mut self, bits: u64) -> VReg {
        let register = match u32::try_from(bits) {
            Ok(_) => self.code.compute(
                Code::Mov_r32_imm32,
                Size::Dword,
                &[Arg::Immediate(OpKind::Immediate32, bits as i64)],
            ),
            Err(_) => self.code.compute(
                Code::Mov_r64_imm64,
                Q,
                &[Arg::Immediate(OpKind::Immediate64, bits as i64)],
            ),
        };
        self.used_bits[register] = Some(64 - bits.leading_zeros());
        register
    }

    fn used_bits(&self, register: VReg) -> u32 {
        self.used_bits[register].unwrap_or(64)
    }

    pub(super) fn zero_extended(&mut self, value: Value) -> VReg {
        let (register, bits) = (self.get(value), self.ir.shape(value).lane.bits());
        let extended = match bits {
            _ if self.used_bits(register) <= bits => return register,
            8 => self.code.compute(
                Code::Movzx_r32_rm8,
                Size::Dword,
                &[read_any(register, Size::Byte)],
            ),
            16 => self.code.compute(
                Code::Movzx_r32_rm16,
                Size::Dword,
                &[read_any(register, Size::Word)],
            ),
            32 => self.code.compute(
                Code::Mov_r32_rm32,
                Size::Dword,
                &[read_any(register, Size::Dword)],
            ),
            ..32 => self.arithmetic(Binary::And, register, Err(i32::MAX >> (31 - bits))),
            _ => self.extend_by_shifts(register, bits, Binary::ShrU),
        };
        self.used_bits[extended] = Some(bits);
        extended
    }

    pub(super) fn sign_extended(&mut self, value: Value) -> VReg {
        let (register, bits) = (self.get(value), self.ir.shape(value).lane.bits());
        match bits {
            _ if bits == 64 || self.used_bits(register) < bits => register,
            8 => self
                .code
                .compute(Code::Movsx_r64_rm8, Q, &[read_any(register, Size::Byte)]),
            16 => self
                .code
                .compute(Code::Movsx_r64_rm16, Q, &[read_any(register, Size::Word)]),
            32 => self
                .code
                .compute(Code::Movsxd_r64_rm32, Q, &[read_any(register, Size::Dword)]),
            _ => self.extend_by_shifts(register, bits, Binary::ShrS),
        }
    }

    fn extend_by_shifts(&mut self, register: VReg, bits: u32, back: Binary) -> VReg {
        let unused = Err(64 - bits as i32);
        let high = self.arithmetic(Binary::Shl, register, unused);
        self.arithmetic(back, high, unused)
    }

    fn extended(&mut self, value: Value, is_signed: bool) -> VReg {
        if is_signed {
            self.sign_extended(value)
        } else {
            self.zero_extended(value)
        }
    }

    fn small_constant(&self, value: Value, is_signed: bool) -> Option<i32> {
        let bits = self.ir.constant(value)?;
        i32::try_from(if is_signed {
            self.ir.shape(value).lane.signed(bits)
        } else {
            bits as i64
        })
        .ok()
    }

    pub(super) fn operand(&mut self, value: Value, is_signed: bool) -> Operand {
        self.small_constant(value, is_signed)
            .map_or_else(|| Ok(self.extended(value, is_signed)), Err)
    }

    pub(super) fn compare(&mut self, test: IntTest, left: Value, right: Value) {
        let (left, right) = (
            self.extended(left, test.is_signed()),
            self.operand(right, test.is_signed()),
        );
        self.compare_registers(left, right);
    }

    pub(super) fn compare_registers(&mut self, left: VReg, right: Operand) {
        match right {
            Ok(right) => self.code.emit(
                Code::Cmp_r64_rm64,
                &[read(left, Q), read_any(right, Q)],
                Effect::SetsFlags,
            ),
            Err(right) => self.code.emit(
                Code::Cmp_rm64_imm32,
                &[read_any(left, Q), immediate(right)],
                Effect::SetsFlags,
            ),
        }
    }

    /// Sets the flags from an `i1`, and says which test then holds if it is true.
    pub(super) fn test(&mut self, condition: Value) -> IntTest {
        let register = self.get(condition);
        if let Node::CompareInts(test, left, right) = self.ir.def(condition)
            && register.vreg() >= self.first_in_loop
        {
            self.compare(test, left, right);
            return test;
        }
        self.code.emit(
            Code::Test_rm8_imm8,
            &[read_any(register, Size::Byte), byte(1)],
            Effect::SetsFlags,
        );
        IntTest::Ne
    }

    fn move_if(&mut self, test: IntTest, then: VReg, otherwise: VReg) -> VReg {
        let chosen = self.code.update(
            conditional(test)[1],
            otherwise,
            Q,
            &[read_any(then, Q)],
            Effect::TestsFlags,
        );
        self.used_bits[chosen] = Some(self.used_bits(then).max(self.used_bits(otherwise)));
        chosen
    }

    /// The operators whose low bits need no more than 64-bit operands.
    pub(super) fn arithmetic(&mut self, operator: Binary, left: VReg, right: Operand) -> VReg {
        use Code::*;
        let (with_register, with_constant) = match operator {
            Binary::Add => {
                let index = right.ok().map(|right| (right, Q, 1));
                let sum = Address {
                    base: Base::Register(left),
                    index,
                    displacement: right.err().unwrap_or(0),
                };
                return self.code.compute(Lea_r64_m, Q, &[Arg::Memory(sum)]);
            }
            Binary::Sub => (Sub_r64_rm64, Sub_rm64_imm32),
            Binary::Mul => (Imul_r64_rm64, Imul_r64_rm64_imm32),
            Binary::And => (And_r64_rm64, And_rm64_imm32),
            Binary::Or => (Or_r64_rm64, Or_rm64_imm32),
            Binary::Xor => (Xor_r64_rm64, Xor_rm64_imm32),
            Binary::Shl => (VEX_Shlx_r64_rm64_r64, Shl_rm64_imm8),
            Binary::ShrS => (VEX_Sarx_r64_rm64_r64, Sar_rm64_imm8),
            _ => (VEX_Shrx_r64_rm64_r64, Shr_rm64_imm8),
        };
        match right {
            Ok(right) if operator.is_shift() => {
                self.code
                    .compute(with_register, Q, &[read_any(left, Q), read(right, Q)])
            }
            Ok(right) => {
                self.code
                    .update(with_register, left, Q, &[read_any(right, Q)], Effect::None)
            }
            Err(right) if operator.is_shift() => {
                self.code
                    .update(with_constant, left, Q, &[byte(right as u8)], Effect::None)
            }
            Err(right) if operator == Binary::Mul => {
                self.code
                    .compute(with_constant, Q, &[read_any(left, Q), immediate(right)])
            }
            Err(right) => {
                self.code
                    .update(with_constant, left, Q, &[immediate(right)], Effect::None)
            }
        }
    }

    fn scalar_binary(
        &mut self,
        operator: Binary,
        left: Value,
        right: Value,
        bits: u32,
    ) -> Option<VReg> {
        use Binary::*;
        let is_signed = operator.is_signed();
        Some(match operator {
            Add | Sub | Mul | And | Or | Xor => {
                let right = self
                    .small_constant(right, true)
                    .map_or_else(|| Ok(self.get(right)), Err);
                let left = self.get(left);
                self.arithmetic(operator, left, right)
            }
            Shl | ShrS | ShrU => {
                let left = if operator == Shl {
                    self.get(left)
                } else {
                    self.extended(left, is_signed)
                };
                let right = self.operand(right, false);
                self.arithmetic(operator, left, right)
            }
            MinS | MinU | MaxS | MaxU => {
                let (left, right) = (
                    self.extended(left, is_signed),
                    self.extended(right, is_signed),
                );
                self.compare_registers(left, Ok(right));
                let (less, greater) = if is_signed {
                    (IntTest::Slt, IntTest::Sgt)
                } else {
                    (IntTest::Ult, IntTest::Ugt)
                };
                self.move_if(
                    if matches!(operator, MinS | MinU) {
                        less
                    } else {
                        greater
                    },
                    left,
                    right,
                )
            }
            MulHighS | MulHighU => self.high_product(left, right, is_signed, bits),
            DivS | DivU | RemS | RemU => {
                let (left, right) = (
                    self.extended(left, is_signed),
                    self.extended(right, is_signed),
                );
                let high = if is_signed {
                    self.arithmetic(ShrS, left, Err(63))
                } else {
                    self.integer(0)
                };
                let results = self.on_register_pair(
                    if is_signed {
                        Code::Idiv_rm64
                    } else {
                        Code::Div_rm64
                    },
                    right,
                    &[left, high],
                );
                results[usize::from(matches!(operator, RemS | RemU))]
            }
            _ => return None,
        })
    }

    fn high_product(&mut self, left: Value, right: Value, is_signed: bool, bits: u32) -> VReg {
        let (left, right) = (
            self.extended(left, is_signed),
            self.extended(right, is_signed),
        );
        if bits <= 32 {
            let product = self.arithmetic(Binary::Mul, left, Ok(right));
            return self.arithmetic(Binary::ShrU, product, Err(bits as i32));
        }
        let left = if bits < 64 {
            self.arithmetic(Binary::Shl, left, Err(64 - bits as i32))
        } else {
            left
        };
        self.on_register_pair(
            if is_signed {
                Code::Imul_rm64
            } else {
                Code::Mul_rm64
            },
            right,
            &[left],
        )[1]
    }

    /// An instruction that reads `rax` and perhaps `rdx`, and writes both.
    fn on_register_pair(&mut self, code: Code, operand: VReg, inputs: &[VReg]) -> [VReg; 2] {
        let results = [(); 2].map(|()| self.code.register(RegClass::Int));
        let mut args = vec![Arg::Register(operand, Q, Role::ReadLate)];
        args.extend(
            inputs
                .iter()
                .zip([RAX, RDX])
                .map(|(&input, fixed)| Arg::Register(input, Q, Role::ReadFixed(fixed))),
        );
        args.extend(
            results
                .iter()
                .zip([RAX, RDX])
                .map(|(&result, fixed)| Arg::Register(result, Q, Role::WriteFixed(fixed))),
        );
        self.code.emit(code, &args, Effect::None);
        results
    }

    fn scalar_unary(&mut self, operator: Unary, operand: Value, bits: u32) -> Option<VReg> {
        let input = self.extended(operand, operator == Unary::Abs);
        let count =
            |this: &mut Self, code, input| this.code.compute(code, Q, &[read_any(input, Q)]);
        Some(match operator {
            Unary::Abs => {
                let sign = self.arithmetic(Binary::ShrS, input, Err(63));
                let flipped = self.arithmetic(Binary::Xor, input, Ok(sign));
                self.arithmetic(Binary::Sub, flipped, Ok(sign))
            }
            Unary::CountOnes => count(self, Code::Popcnt_r64_rm64, input),
            Unary::LeadingZeros => {
                let zeros = count(self, Code::Lzcnt_r64_rm64, input);
                self.arithmetic(Binary::Add, zeros, Err(bits as i32 - 64))
            }
            Unary::TrailingZeros => {
                let stop = self.integer(1u64.checked_shl(bits).unwrap_or(0));
                let stopped = self.arithmetic(Binary::Or, input, Ok(stop));
                count(self, Code::Tzcnt_r64_rm64, stopped)
            }
            _ => return None,
        })
    }
}
