//! Arithmetic, comparisons and conversions, each of which `arith` has too.

use sylvite_verifier::dialects::llvm;

use crate::ir::{Cast, FloatTest, IntTest, Op, Rewriter, Value};

pub(super) fn lower(rw: &mut Rewriter, op: Op, name: &str) -> Option<Value> {
    let ir = rw.ir();
    let (operands, &result) = (ir.operands(op).to_vec(), ir.op(op).results().first()?);
    let (ty, from, to) = (
        ir.ty(result),
        ir.try_shape(*operands.first()?)?,
        ir.try_shape(result)?,
    );
    let predicate = ir.attribute(op, "predicate");
    let counterpart = match name {
        "icmp" => {
            let test = IntTest::ALL[llvm::INTEGER_PREDICATE.value_in(predicate?)? as usize];
            return Some(rw.compare(test, operands[0], operands[1]));
        }
        "fcmp" => {
            let test = FloatTest::ALL[llvm::FLOAT_PREDICATE.value_in(predicate?)? as usize];
            return Some(rw.compare_floats(test, operands[0], operands[1]));
        }
        "bitcast" if from == to => return Some(operands[0]),
        "bitcast"
            if from.is_vector
                && to.is_vector
                && from.bytes() == to.bytes()
                && from.lanes != to.lanes =>
        {
            "vector.bitcast"
        }
        "select" => "arith.select",
        // The verifier of this dialect lets through conversions that LLVM refuses.
        _ if (from.lanes, from.is_vector) != (to.lanes, to.is_vector) => return None,
        "ptrtoint" | "inttoptr" => return Some(rw.resize(Cast::ExtU, operands[0], to.lane)),
        "bitcast" if from.lane.bits() == to.lane.bits() => "arith.bitcast",
        "trunc" if from.lane.bits() > to.lane.bits() => "arith.trunci",
        "fptrunc" if from.lane.bits() > to.lane.bits() => "arith.truncf",
        "fpext" if from.lane.bits() < to.lane.bits() => "arith.extf",
        _ => COUNTERPARTS.iter().find(|known| known.0 == name)?.1,
    };
    Some(rw.named(counterpart).operands(&operands).value(ty))
}

const COUNTERPARTS: &[(&str, &str)] = &[
    ("add", "arith.addi"),
    ("sub", "arith.subi"),
    ("mul", "arith.muli"),
    ("sdiv", "arith.divsi"),
    ("udiv", "arith.divui"),
    ("srem", "arith.remsi"),
    ("urem", "arith.remui"),
    ("and", "arith.andi"),
    ("or", "arith.ori"),
    ("xor", "arith.xori"),
    ("shl", "arith.shli"),
    ("lshr", "arith.shrui"),
    ("ashr", "arith.shrsi"),
    ("intr.smax", "arith.maxsi"),
    ("intr.smin", "arith.minsi"),
    ("intr.umax", "arith.maxui"),
    ("intr.umin", "arith.minui"),
    ("fadd", "arith.addf"),
    ("fsub", "arith.subf"),
    ("fmul", "arith.mulf"),
    ("fdiv", "arith.divf"),
    ("frem", "arith.remf"),
    ("fneg", "arith.negf"),
    ("intr.maxnum", "arith.maxnumf"),
    ("intr.minnum", "arith.minnumf"),
    ("intr.maximum", "arith.maximumf"),
    ("intr.minimum", "arith.minimumf"),
    ("sext", "arith.extsi"),
    ("zext", "arith.extui"),
    ("sitofp", "arith.sitofp"),
    ("uitofp", "arith.uitofp"),
    ("fptosi", "arith.fptosi"),
    ("fptoui", "arith.fptoui"),
];
