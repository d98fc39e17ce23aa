//! The instructions that give a value. Each leaves it in the low bytes of `rax`.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, GlobalValueData, InstructionData, Opcode};

use super::Emitter;
use super::assembler::*;

const RIGHT: Place = Place::Register(RCX);

impl Emitter<'_> {
    pub(super) fn compute(&mut self, inst: clif::Inst, result: clif::Value) -> Option<()> {
        let dfg = &self.function.dfg;
        let bytes = self.bytes_of(result);
        match dfg.insts[inst] {
            InstructionData::Binary { opcode, args } if dfg.value_type(result).is_float() => {
                self.on_floats(float_arithmetic(opcode)?, args, None);
            }
            InstructionData::Binary { opcode, args } => self.binary(opcode, args, bytes)?,
            InstructionData::Unary { opcode, arg } => self.unary(opcode, arg, bytes)?,
            InstructionData::LoadNoOffset {
                opcode: Opcode::Bitcast,
                arg,
                ..
            } => self.load(RAX, arg, false),
            InstructionData::IntCompare { cond, args, .. } => {
                self.compare(args, cond.unsigned() != cond);
                self.code.set_if(cond);
            }
            InstructionData::FloatCompare {
                cond, args: [a, b], ..
            } => {
                let (predicate, operands) = match cond {
                    FloatCC::Equal => (0, [a, b]),
                    FloatCC::LessThan => (1, [a, b]),
                    FloatCC::GreaterThan => (1, [b, a]),
                    FloatCC::LessThanOrEqual => (2, [a, b]),
                    FloatCC::GreaterThanOrEqual => (2, [b, a]),
                    FloatCC::NotEqual => (4, [a, b]),
                    _ => return None,
                };
                self.on_floats(&[0x0f, 0xc2], operands, Some(predicate));
                self.code.constant(RCX, 1);
                self.code.emit(AND, RAX, RIGHT);
            }
            InstructionData::Ternary {
                opcode: Opcode::Select,
                args: [condition, then, otherwise],
            } => {
                self.load(RAX, condition, false);
                self.code.emit(TEST, RAX, Place::Register(RAX));
                self.load_both([then, otherwise], false);
                self.code.move_if(IntCC::Equal);
            }
            InstructionData::Load {
                opcode: Opcode::Load,
                arg,
                offset,
                ..
            } => {
                self.load(RAX, arg, false);
                (self.code).emit(
                    extending(bytes, false),
                    RAX,
                    Place::Memory(RAX, offset.into()),
                );
            }
            InstructionData::AtomicRmw {
                op: AtomicRmwOp::Xchg,
                args: [address, value],
                ..
            } if bytes == 8 => {
                self.load_both([value, address], false);
                self.code.emit(XCHG, RAX, Place::Memory(RCX, 0));
            }
            InstructionData::StackAddr {
                stack_slot, offset, ..
            } => {
                let offset = self.frame.slots[stack_slot] + i32::from(offset);
                self.code.emit(LEA, RAX, Place::Memory(RBP, offset));
            }
            InstructionData::FuncAddr { func_ref, .. } => {
                self.address_of(&dfg.ext_funcs[func_ref].name, 0)?
            }
            InstructionData::UnaryGlobalValue {
                opcode: Opcode::SymbolValue,
                global_value,
            } => {
                let GlobalValueData::Symbol { name, offset, .. } =
                    &self.function.global_values[global_value]
                else {
                    return None;
                };
                self.address_of(name, offset.bits())?;
            }
            _ => return None,
        }
        Some(())
    }

    fn load_both(&mut self, [left, right]: [clif::Value; 2], is_signed: bool) {
        self.load(RAX, left, is_signed);
        self.load(RCX, right, is_signed);
    }

    fn compare(&mut self, operands: [clif::Value; 2], is_signed: bool) {
        self.load_both(operands, is_signed);
        self.code.emit(CMP, RAX, RIGHT);
    }

    fn binary(&mut self, opcode: Opcode, operands: [clif::Value; 2], bytes: u32) -> Option<()> {
        use Opcode::*;
        let is_signed = matches!(opcode, Sshr | Smin | Smax | Sdiv | Srem);
        self.load_both(operands, is_signed);
        let mut choose = |right_wins| {
            self.code.emit(CMP, RAX, RIGHT);
            self.code.move_if(right_wins);
        };
        match opcode {
            Smin => choose(IntCC::SignedGreaterThan),
            Smax => choose(IntCC::SignedLessThan),
            Umin => choose(IntCC::UnsignedGreaterThan),
            Umax => choose(IntCC::UnsignedLessThan),
            Iadd => self.code.emit(ADD, RAX, RIGHT),
            Isub => self.code.emit(SUB, RAX, RIGHT),
            Imul => self.code.emit(IMUL, RAX, RIGHT),
            Band => self.code.emit(AND, RAX, RIGHT),
            Bor => self.code.emit(OR, RAX, RIGHT),
            Bxor => self.code.emit(XOR, RAX, RIGHT),
            Ishl => self.shift(SHL, bytes),
            Ushr => self.shift(SHR, bytes),
            Sshr => self.shift(SAR, bytes),
            Umulhi if bytes == 8 => self.code.emit(ON_RDX_RAX, MUL_U, RIGHT),
            Smulhi if bytes == 8 => self.code.emit(ON_RDX_RAX, MUL_S, RIGHT),
            Udiv | Urem => {
                self.code.constant(RDX, 0);
                self.code.emit(ON_RDX_RAX, DIV_U, RIGHT);
            }
            Sdiv | Srem => {
                // cqo
                self.code.raw(&[0x48, 0x99]);
                self.code.emit(ON_RDX_RAX, DIV_S, RIGHT);
            }
            _ => return None,
        }
        if matches!(opcode, Umulhi | Smulhi | Urem | Srem) {
            self.code.emit(LOAD, RAX, Place::Register(RDX));
        }
        Some(())
    }

    /// The amount is taken modulo the width.
    fn shift(&mut self, kind: u8, bytes: u32) {
        self.code.constant(RDX, u64::from(8 * bytes - 1));
        self.code.emit(AND, RCX, Place::Register(RDX));
        self.code.emit(SHIFT_BY_CL, kind, Place::Register(RAX));
    }

    fn unary(&mut self, opcode: Opcode, operand: clif::Value, bytes: u32) -> Option<()> {
        let sign = 1 << (8 * bytes - 1);
        match opcode {
            Opcode::Uextend | Opcode::Ireduce => self.load(RAX, operand, false),
            Opcode::Sextend => self.load(RAX, operand, true),
            Opcode::Iabs => {
                self.code.constant(RAX, 0);
                self.load(RCX, operand, true);
                self.code.emit(SUB, RAX, RIGHT);
                self.code.move_if(IntCC::SignedLessThan);
            }
            Opcode::Fneg => self.with_constant(XOR, operand, sign),
            Opcode::Fabs => self.with_constant(AND, operand, !sign),
            Opcode::Sqrt => self.on_floats(&[0x0f, 0x51], [operand; 2], None),
            Opcode::Fpromote | Opcode::Fdemote => self.on_floats(&[0x0f, 0x5a], [operand; 2], None),
            Opcode::FcvtFromSint => {
                self.load(RCX, operand, true);
                self.code
                    .emit(wide(&[0x0f, 0x2a]).after(precision(bytes)), 0, RIGHT);
                self.code.emit(FROM_VECTOR, 0, Place::Register(RAX));
            }
            _ => return None,
        }
        Some(())
    }

    fn with_constant(&mut self, form: Form, operand: clif::Value, bits: u64) {
        self.load(RAX, operand, false);
        self.code.constant(RCX, bits);
        self.code.emit(form, RAX, RIGHT);
    }

    fn on_floats(
        &mut self,
        opcode: &'static [u8],
        [left, right]: [clif::Value; 2],
        immediate: Option<u8>,
    ) {
        self.load_float(0, left);
        self.load_float(1, right);
        let form = narrow(opcode).after(precision(self.bytes_of(left)));
        self.code.emit(form, 0, Place::Register(1));
        self.code.raw(immediate.as_slice());
        self.code.emit(FROM_VECTOR, 0, Place::Register(RAX));
    }
}

/// The prefix of a scalar instruction on floats of this size.
fn precision(bytes: u32) -> u8 {
    if bytes == 4 { 0xf3 } else { 0xf2 }
}

fn float_arithmetic(opcode: Opcode) -> Option<&'static [u8]> {
    Some(match opcode {
        Opcode::Fadd => &[0x0f, 0x58],
        Opcode::Fmul => &[0x0f, 0x59],
        Opcode::Fsub => &[0x0f, 0x5c],
        Opcode::Fdiv => &[0x0f, 0x5e],
        _ => return None,
    })
}
