//! Arithmetic, comparisons and conversions, each of which `arith` has too.

use sylvite_verifier::dialects::{arith, llvm, vector};

use crate::ir::{Cast, FloatTest, IntTest, Op, Rewriter, Value};

pub(super) fn lower(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let ir = rw.ir();
    let operands = ir.operands(op).to_vec();
    let &result = ir.results(op).first()?;
    let ty = ir.ty(result);
    let from = ir.try_shape(*operands.first()?)?;
    let to = ir.try_shape(result)?;
    let predicate = ir.attribute(op, "predicate");
    let counterpart = match ir.code(op) {
        llvm::ICmp::CODE => {
            let test = IntTest::ALL[llvm::INTEGER_PREDICATE.value_in(predicate?)? as usize];
            return Some(rw.compare(test, operands[0], operands[1]));
        }
        llvm::FCmp::CODE => {
            let test = FloatTest::ALL[llvm::FLOAT_PREDICATE.value_in(predicate?)? as usize];
            return Some(rw.compare_floats(test, operands[0], operands[1]));
        }
        llvm::Bitcast::CODE if from == to => return Some(operands[0]),
        llvm::Bitcast::CODE
            if from.is_vector
                && to.is_vector
                && from.bytes() == to.bytes()
                && from.lanes != to.lanes =>
        {
            vector::BitCast::DEF
        }
        llvm::Select::CODE => arith::Select::DEF,
        // The verifier of this dialect lets through conversions that LLVM refuses.
        _ if (from.lanes, from.is_vector) != (to.lanes, to.is_vector) => return None,
        llvm::PtrToInt::CODE | llvm::IntToPtr::CODE => {
            return Some(rw.resize(Cast::ExtU, operands[0], to.lane));
        }
        llvm::Bitcast::CODE if from.lane.bits() == to.lane.bits() => arith::Bitcast::DEF,
        llvm::Trunc::CODE if from.lane.bits() > to.lane.bits() => arith::TruncI::DEF,
        llvm::FPTrunc::CODE if from.lane.bits() > to.lane.bits() => arith::TruncF::DEF,
        llvm::FPExt::CODE if from.lane.bits() < to.lane.bits() => arith::ExtF::DEF,
        llvm::Add::CODE => arith::AddI::DEF,
        llvm::Sub::CODE => arith::SubI::DEF,
        llvm::Mul::CODE => arith::MulI::DEF,
        llvm::SDiv::CODE => arith::DivSI::DEF,
        llvm::UDiv::CODE => arith::DivUI::DEF,
        llvm::SRem::CODE => arith::RemSI::DEF,
        llvm::URem::CODE => arith::RemUI::DEF,
        llvm::And::CODE => arith::AndI::DEF,
        llvm::Or::CODE => arith::OrI::DEF,
        llvm::Xor::CODE => arith::XOrI::DEF,
        llvm::Shl::CODE => arith::ShLI::DEF,
        llvm::LShr::CODE => arith::ShRUI::DEF,
        llvm::AShr::CODE => arith::ShRSI::DEF,
        llvm::SMax::CODE => arith::MaxSI::DEF,
        llvm::SMin::CODE => arith::MinSI::DEF,
        llvm::UMax::CODE => arith::MaxUI::DEF,
        llvm::UMin::CODE => arith::MinUI::DEF,
        llvm::FAdd::CODE => arith::AddF::DEF,
        llvm::FSub::CODE => arith::SubF::DEF,
        llvm::FMul::CODE => arith::MulF::DEF,
        llvm::FDiv::CODE => arith::DivF::DEF,
        llvm::FRem::CODE => arith::RemF::DEF,
        llvm::FNeg::CODE => arith::NegF::DEF,
        llvm::MaxNum::CODE => arith::MaxNumF::DEF,
        llvm::MinNum::CODE => arith::MinNumF::DEF,
        llvm::Maximum::CODE => arith::MaximumF::DEF,
        llvm::Minimum::CODE => arith::MinimumF::DEF,
        llvm::SExt::CODE => arith::ExtSI::DEF,
        llvm::ZExt::CODE => arith::ExtUI::DEF,
        llvm::SIToFP::CODE => arith::SIToFP::DEF,
        llvm::UIToFP::CODE => arith::UIToFP::DEF,
        llvm::FPToSI::CODE => arith::FPToSI::DEF,
        llvm::FPToUI::CODE => arith::FPToUI::DEF,
        _ => return None,
    };
    Some(rw.op(counterpart).operands(&operands).value(ty))
}
