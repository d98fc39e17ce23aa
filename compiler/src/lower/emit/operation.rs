//! Chooses the `arith` or `math` op for an operation. Signedness moves from the type to the op.

use sylvite_verifier::dialects::{arith, math};
use sylvite_verifier::ir::{self, Builder, OpDef, Value};

use super::Emitter;
use crate::lower::algebra::{Expr, MachineOp, Op, Type};
use crate::lower::remarks::Slow;
use crate::pipeline::{BinaryOp, MathFn, UnaryOp};

impl Emitter<'_> {
    pub(super) fn operation(&mut self, expr: Expr, is_vector: bool) -> Value {
        let node = self.algebra[expr].clone();
        let from = self.algebra.ty(node.operands[0]);
        let mut exprs = node.operands.to_vec();
        let op = match node.op {
            Op::NotNegative | Op::IsZero => {
                exprs.insert(0, self.algebra.index(0));
                Op::Binary(if node.op == Op::IsZero {
                    BinaryOp::Equal
                } else {
                    BinaryOp::LessOrEqual
                })
            }
            Op::Unary(op @ (UnaryOp::Negate | UnaryOp::Not)) if !from.is_float() => {
                exprs.insert(
                    0,
                    self.algebra
                        .integer(from, if op == UnaryOp::Not { -1 } else { 0 }),
                );
                Op::Binary(if op == UnaryOp::Not {
                    BinaryOp::Xor
                } else {
                    BinaryOp::Subtract
                })
            }
            op => op,
        };
        let divides = matches!(
            op,
            Op::Machine(MachineOp::UnsignedQuotient | MachineOp::TruncatedQuotient)
        );
        // Narrower lanes are divided as floats.
        if divides && is_vector && from.scalar().bits() == 64 && self.varies(node.operands[1]) {
            self.slow.note(Slow::Division);
        }
        let is_never_negative =
            !from.is_float() && self.algebra.range(node.operands[0]).integers().0 >= 0;
        let operands: Vec<_> = exprs
            .into_iter()
            .map(|operand| self.value(operand, is_vector))
            .collect();
        let ty = self.ir_type(node.ty, is_vector);
        let place = self.place(expr);
        let is_right_a_number = node
            .operands
            .get(1)
            .is_some_and(|&right| self.algebra.is_never_nan(right));
        let may_fuse = self.pipeline.fast_math && !self.strict.contains(&expr);
        let mut builder = self.at(place);
        let def = match op {
            // A comparison ignores a NaN on the left by itself.
            Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max))
                if from.is_float() && is_right_a_number =>
            {
                let [a, b] = [operands[0], operands[1]];
                let sides = if op == BinaryOp::Min { [a, b] } else { [b, a] };
                let takes_first = compare(&mut builder, BinaryOp::Less, from, sides);
                return builder.value(arith::Select::DEF, &[takes_first, a, b], ty);
            }
            Op::Binary(op) => {
                return binary(&mut builder, op, from, [operands[0], operands[1]], may_fuse);
            }
            Op::Cast | Op::Reinterpret if builder.ty(operands[0]) == ty => return operands[0],
            Op::Cast => cast(
                from,
                builder.ty(operands[0]).element(),
                ty.element(),
                is_never_negative,
            ),
            Op::Reinterpret => arith::Bitcast::DEF,
            Op::Select => arith::Select::DEF,
            Op::Unary(op) => unary(op, from),
            Op::Machine(op) => machine(op, node.ty),
            Op::Math(function) if may_fuse => {
                let op = builder.op(math_function(function)).operands(&operands);
                return op
                    .set("fastmath", arith::FAST_MATH.case("contract"))
                    .value(ty);
            }
            Op::Math(function) => math_function(function),
            op => unreachable!("{op:?} is not a plain operation"),
        };
        builder.value(def, &operands, ty)
    }
}

fn is_signed(ty: Type) -> bool {
    ty.scalar().is_signed()
}

pub(super) fn binary(
    builder: &mut Builder,
    op: BinaryOp,
    ty: Type,
    operands: [Value; 2],
    may_fuse: bool,
) -> Value {
    if op.is_comparison() {
        return compare(builder, op, ty, operands);
    }
    let result = builder.ty(operands[0]);
    let def = match (op, ty.is_float()) {
        (BinaryOp::Min, true) => arith::MinNumF::DEF,
        (BinaryOp::Max, true) => arith::MaxNumF::DEF,
        (BinaryOp::Add, true) => arith::AddF::DEF,
        (BinaryOp::Subtract, true) => arith::SubF::DEF,
        (BinaryOp::Multiply, true) => arith::MulF::DEF,
        (BinaryOp::Divide, true) => arith::DivF::DEF,
        (BinaryOp::Add, _) => arith::AddI::DEF,
        (BinaryOp::Subtract, _) => arith::SubI::DEF,
        (BinaryOp::Multiply, _) => arith::MulI::DEF,
        (BinaryOp::Min, _) if is_signed(ty) => arith::MinSI::DEF,
        (BinaryOp::Max, _) if is_signed(ty) => arith::MaxSI::DEF,
        (BinaryOp::Min, _) => arith::MinUI::DEF,
        (BinaryOp::Max, _) => arith::MaxUI::DEF,
        (BinaryOp::And, _) => arith::AndI::DEF,
        (BinaryOp::Or, _) => arith::OrI::DEF,
        (BinaryOp::Xor, _) => arith::XOrI::DEF,
        _ => unreachable!("{op:?} is spelled with other operations"),
    };
    let op = builder.op(def).operands(&operands);
    if may_fuse && ty.is_float() {
        op.set("fastmath", arith::FAST_MATH.case("contract"))
    } else {
        op
    }
    .value(result)
}

fn compare(builder: &mut Builder, op: BinaryOp, ty: Type, operands: [Value; 2]) -> Value {
    let [float, signed, unsigned] = match op {
        BinaryOp::Equal => ["oeq", "eq", "eq"],
        BinaryOp::NotEqual => ["une", "ne", "ne"],
        BinaryOp::Less => ["olt", "slt", "ult"],
        _ => ["ole", "sle", "ule"],
    };
    let (def, predicate) = match ty.is_float() {
        true => (arith::CmpF::DEF, arith::FLOAT_PREDICATE.case(float)),
        false => (
            arith::CmpI::DEF,
            arith::INTEGER_PREDICATE.case(if is_signed(ty) { signed } else { unsigned }),
        ),
    };
    let result = builder.ty(operands[0]).with_element(ir::Type::I1);
    builder
        .op(def)
        .operands(&operands)
        .set("predicate", predicate)
        .value(result)
}

fn cast(source: Type, from: ir::Type, to: ir::Type, is_never_negative: bool) -> &'static OpDef {
    let is_narrowing = to.bits() < from.bits();
    match (from.is_float(), to.is_float()) {
        (true, _) if is_narrowing => arith::TruncF::DEF,
        (true, _) => arith::ExtF::DEF,
        (_, true) if is_signed(source) => arith::SIToFP::DEF,
        (_, true) => arith::UIToFP::DEF,
        _ if from.is_index() || (to.is_index() && is_signed(source)) => arith::IndexCast::DEF,
        _ if to.is_index() => arith::IndexCastUI::DEF,
        _ if is_narrowing => arith::TruncI::DEF,
        _ if is_signed(source) && !is_never_negative => arith::ExtSI::DEF,
        _ => arith::ExtUI::DEF,
    }
}

fn unary(op: UnaryOp, ty: Type) -> &'static OpDef {
    match op {
        UnaryOp::Abs if ty.is_float() => math::AbsF::DEF,
        UnaryOp::Abs => math::AbsI::DEF,
        UnaryOp::CountOnes => math::CountOnes::DEF,
        UnaryOp::LeadingZeros => math::CountLeadingZeros::DEF,
        UnaryOp::TrailingZeros => math::CountTrailingZeros::DEF,
        UnaryOp::Negate | UnaryOp::Not => arith::NegF::DEF,
    }
}

fn machine(op: MachineOp, ty: Type) -> &'static OpDef {
    match op {
        MachineOp::UnsignedQuotient => arith::DivUI::DEF,
        MachineOp::TruncatedQuotient => arith::DivSI::DEF,
        MachineOp::FlooredQuotient => arith::FloorDivSI::DEF,
        MachineOp::ShiftLeft => arith::ShLI::DEF,
        MachineOp::ShiftRight if is_signed(ty) => arith::ShRSI::DEF,
        MachineOp::ShiftRight => arith::ShRUI::DEF,
        MachineOp::LowBits => arith::AndI::DEF,
        MachineOp::FloatToInteger if is_signed(ty) => arith::FPToSI::DEF,
        MachineOp::FloatToInteger => arith::FPToUI::DEF,
    }
}

fn math_function(function: MathFn) -> &'static OpDef {
    match function {
        MathFn::Floor => math::Floor::DEF,
        MathFn::Ceil => math::Ceil::DEF,
        MathFn::Round => math::RoundEven::DEF,
        MathFn::Trunc => math::Trunc::DEF,
        MathFn::Sqrt => math::Sqrt::DEF,
        MathFn::Fma => math::Fma::DEF,
        MathFn::Exp => math::Exp::DEF,
        MathFn::Log => math::Log::DEF,
        MathFn::Pow => math::PowF::DEF,
        MathFn::Sin => math::Sin::DEF,
        MathFn::Cos => math::Cos::DEF,
        MathFn::Tan => math::Tan::DEF,
        MathFn::Asin => math::Asin::DEF,
        MathFn::Acos => math::Acos::DEF,
        MathFn::Atan => math::Atan::DEF,
        MathFn::Atan2 => math::Atan2::DEF,
        MathFn::Sinh => math::Sinh::DEF,
        MathFn::Cosh => math::Cosh::DEF,
        MathFn::Tanh => math::Tanh::DEF,
        MathFn::Asinh => math::Asinh::DEF,
        MathFn::Acosh => math::Acosh::DEF,
        MathFn::Atanh => math::Atanh::DEF,
        MathFn::Erf => math::Erf::DEF,
    }
}
