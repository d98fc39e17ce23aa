//! Arithmetic on scalars. An integer narrower than its register has zeros above its bits.

use std::cmp::Ordering;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};

use super::function::Translator;
use super::symbols::scalar_type;
use crate::ir::{Binary, Cast, FloatTest, IntTest, Lane, Node, Unary, Value};

pub(super) fn int_condition(test: IntTest) -> IntCC {
    match test {
        IntTest::Eq => IntCC::Equal,
        IntTest::Ne => IntCC::NotEqual,
        IntTest::Slt => IntCC::SignedLessThan,
        IntTest::Sle => IntCC::SignedLessThanOrEqual,
        IntTest::Sgt => IntCC::SignedGreaterThan,
        IntTest::Sge => IntCC::SignedGreaterThanOrEqual,
        IntTest::Ult => IntCC::UnsignedLessThan,
        IntTest::Ule => IntCC::UnsignedLessThanOrEqual,
        IntTest::Ugt => IntCC::UnsignedGreaterThan,
        IntTest::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}

impl Translator<'_, '_> {
    pub(super) fn word(&mut self, value: i64) -> clif::Value {
        self.cursor.ins().iconst(types::I64, value)
    }

    pub(super) fn scalar_constant(&mut self, lane: Lane, bits: u64) -> clif::Value {
        match lane {
            Lane::F32 => self.cursor.ins().f32const(Ieee32::with_bits(bits as u32)),
            Lane::F64 => self.cursor.ins().f64const(Ieee64::with_bits(bits)),
            _ => self
                .cursor
                .ins()
                .iconst(scalar_type(lane), (bits & lane.mask()) as i64),
        }
    }

    /// Clears the bits above the lane's.
    pub(super) fn wrapped(&mut self, value: clif::Value, lane: Lane) -> clif::Value {
        if lane.fills_bytes() {
            value
        } else {
            self.cursor.ins().band_imm_u(value, lane.mask() as i64)
        }
    }

    /// With its sign in the bits above the lane's.
    pub(super) fn signed(&mut self, value: Value) -> clif::Value {
        let (lane, value) = (self.ir.shape(value).lane, self.get(value));
        if lane.fills_bytes() {
            return value;
        }
        let unused = i64::from(lane.bytes() * 8 - lane.bits());
        let high = self.cursor.ins().ishl_imm_u(value, unused);
        self.cursor.ins().sshr_imm_u(high, unused)
    }

    fn extended(&mut self, value: Value, is_signed: bool) -> clif::Value {
        if is_signed {
            self.signed(value)
        } else {
            self.get(value)
        }
    }

    pub(super) fn resize(
        &mut self,
        value: clif::Value,
        to: clif::Type,
        is_signed: bool,
    ) -> clif::Value {
        match to.bits().cmp(&self.type_of(value).bits()) {
            Ordering::Less => self.cursor.ins().ireduce(to, value),
            Ordering::Equal => value,
            Ordering::Greater if is_signed => self.cursor.ins().sextend(to, value),
            Ordering::Greater => self.cursor.ins().uextend(to, value),
        }
    }

    pub(super) fn scalar(&mut self, node: Node, lane: Lane) -> Option<clif::Value> {
        let value = match node {
            Node::Constant(bits) => return Some(self.scalar_constant(lane, bits.get(0))),
            Node::CompareInts(test, left, right) => {
                let [left, right] =
                    [left, right].map(|operand| self.extended(operand, test.is_signed()));
                return Some(self.cursor.ins().icmp(int_condition(test), left, right));
            }
            Node::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|operand| self.get(operand));
                return Some(self.cursor.ins().select(condition, then, otherwise));
            }
            Node::Binary(operator @ (Binary::MulHighS | Binary::MulHighU), left, right) => {
                self.high_product(operator, left, right, lane)
            }
            Node::Binary(operator, left, right) => {
                let [left, right] =
                    [left, right].map(|operand| self.extended(operand, operator.is_signed()));
                let value = self.binary(operator, left, right)?;
                if matches!(operator, Binary::And | Binary::Or | Binary::Xor) {
                    return Some(value);
                }
                value
            }
            Node::Unary(
                operator @ (Unary::Abs | Unary::LeadingZeros | Unary::TrailingZeros),
                operand,
            ) => self.on_bits(operator, operand, lane),
            Node::Cast(cast, operand) => self.scalar_cast(cast, operand, lane)?,
            node => return self.any_shape(node),
        };
        Some(self.wrapped(value, lane))
    }

    /// The nodes that are one instruction, whether on scalars or on vectors.
    pub(super) fn any_shape(&mut self, node: Node) -> Option<clif::Value> {
        let operands = self.flatten(&node.operands());
        let builder = self.cursor.ins();
        Some(match node {
            Node::Unary(Unary::Abs, _) => builder.iabs(operands[0]),
            Node::Unary(Unary::CountOnes, _) => builder.popcnt(operands[0]),
            Node::Unary(Unary::FNeg, _) => builder.fneg(operands[0]),
            Node::Unary(Unary::FAbs, _) => builder.fabs(operands[0]),
            Node::Unary(Unary::Sqrt, _) => builder.sqrt(operands[0]),
            Node::Unary(Unary::Floor, _) => builder.floor(operands[0]),
            Node::Unary(Unary::Ceil, _) => builder.ceil(operands[0]),
            Node::Unary(Unary::Trunc, _) => builder.trunc(operands[0]),
            Node::Unary(Unary::RoundEven, _) => builder.nearest(operands[0]),
            Node::Fma(..) => builder.fma(operands[0], operands[1], operands[2]),
            Node::CompareFloats(test, ..) => {
                let condition = match test {
                    FloatTest::Oeq => FloatCC::Equal,
                    FloatTest::Une => FloatCC::NotEqual,
                    FloatTest::Olt => FloatCC::LessThan,
                    FloatTest::Ole => FloatCC::LessThanOrEqual,
                    FloatTest::Ogt => FloatCC::GreaterThan,
                    FloatTest::Oge => FloatCC::GreaterThanOrEqual,
                    _ => return None,
                };
                builder.fcmp(condition, operands[0], operands[1])
            }
            _ => return None,
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        left: clif::Value,
        right: clif::Value,
    ) -> Option<clif::Value> {
        if let Binary::Lesser | Binary::Greater = operator {
            return Some(self.extreme(operator, left, right));
        }
        let builder = self.cursor.ins();
        Some(match operator {
            Binary::Add => builder.iadd(left, right),
            Binary::Sub => builder.isub(left, right),
            Binary::Mul => builder.imul(left, right),
            Binary::DivS => builder.sdiv(left, right),
            Binary::DivU => builder.udiv(left, right),
            Binary::RemS => builder.srem(left, right),
            Binary::RemU => builder.urem(left, right),
            Binary::And => builder.band(left, right),
            Binary::Or => builder.bor(left, right),
            Binary::Xor => builder.bxor(left, right),
            Binary::Shl => builder.ishl(left, right),
            Binary::ShrS => builder.sshr(left, right),
            Binary::ShrU => builder.ushr(left, right),
            Binary::MinS => builder.smin(left, right),
            Binary::MinU => builder.umin(left, right),
            Binary::MaxS => builder.smax(left, right),
            Binary::MaxU => builder.umax(left, right),
            Binary::SatAddS => builder.sadd_sat(left, right),
            Binary::SatAddU => builder.uadd_sat(left, right),
            Binary::SatSubS => builder.ssub_sat(left, right),
            Binary::SatSubU => builder.usub_sat(left, right),
            Binary::AverageCeil => builder.avg_round(left, right),
            Binary::MulRound => builder.x86_pmulhrsw(left, right),
            Binary::SatMulRound => builder.sqmul_round_sat(left, right),
            Binary::FAdd => builder.fadd(left, right),
            Binary::FSub => builder.fsub(left, right),
            Binary::FMul => builder.fmul(left, right),
            Binary::FDiv => builder.fdiv(left, right),
            _ => return None,
        })
    }

    /// In just this form, Cranelift finds x86's minimum and maximum.
    fn extreme(&mut self, operator: Binary, left: clif::Value, right: clif::Value) -> clif::Value {
        let left_wins = match operator {
            Binary::Lesser => self.cursor.ins().fcmp(FloatCC::LessThan, left, right),
            _ => self.cursor.ins().fcmp(FloatCC::LessThan, right, left),
        };
        let ty = self.type_of(left);
        if !ty.is_vector() {
            return self.cursor.ins().select(left_wins, left, right);
        }
        let mask = self.reinterpret(left_wins, ty);
        self.cursor.ins().bitselect(mask, left, right)
    }

    fn high_product(
        &mut self,
        operator: Binary,
        left: Value,
        right: Value,
        lane: Lane,
    ) -> clif::Value {
        let is_signed = operator.is_signed();
        let [left, right] = [left, right].map(|operand| {
            let operand = self.extended(operand, is_signed);
            self.resize(operand, types::I64, is_signed)
        });
        let high = if lane.bits() <= 32 {
            let product = self.cursor.ins().imul(left, right);
            self.cursor
                .ins()
                .ushr_imm_u(product, i64::from(lane.bits()))
        } else {
            let left = self
                .cursor
                .ins()
                .ishl_imm_u(left, i64::from(64 - lane.bits()));
            if is_signed {
                self.cursor.ins().smulhi(left, right)
            } else {
                self.cursor.ins().umulhi(left, right)
            }
        };
        self.resize(high, scalar_type(lane), false)
    }

    /// In 64 bits, where each back end has these.
    fn on_bits(&mut self, operator: Unary, operand: Value, lane: Lane) -> clif::Value {
        let operand = self.extended(operand, operator == Unary::Abs);
        let wide = self.resize(operand, types::I64, operator == Unary::Abs);
        let result = match operator {
            Unary::Abs => self.cursor.ins().iabs(wide),
            Unary::LeadingZeros => {
                let zeros = self.cursor.ins().clz(wide);
                self.cursor
                    .ins()
                    .iadd_imm_s(zeros, i64::from(lane.bits()) - 64)
            }
            _ => {
                let stopped = self.cursor.ins().bor_imm_s(wide, !lane.mask() as i64);
                self.cursor.ins().ctz(stopped)
            }
        };
        self.resize(result, scalar_type(lane), false)
    }

    fn scalar_cast(&mut self, cast: Cast, operand: Value, lane: Lane) -> Option<clif::Value> {
        let (value, to) = (
            self.extended(operand, cast == Cast::ExtS),
            scalar_type(lane),
        );
        Some(match cast {
            Cast::ExtS | Cast::ExtU | Cast::Trunc => self.resize(value, to, cast == Cast::ExtS),
            Cast::Bits if self.type_of(value) == to => value,
            Cast::Bits => self.cursor.ins().bitcast(to, MemFlagsData::new(), value),
            Cast::SToF => self.cursor.ins().fcvt_from_sint(to, value),
            // The plain conversion traps on what does not fit, which a `select` may be about to discard.
            Cast::FToS => self.cursor.ins().fcvt_to_sint_sat(to, value),
            Cast::ExtF => self.cursor.ins().fpromote(to, value),
            Cast::TruncF => self.cursor.ins().fdemote(to, value),
            Cast::UToF | Cast::FToU | Cast::NarrowS | Cast::NarrowU => return None,
        })
    }
}
