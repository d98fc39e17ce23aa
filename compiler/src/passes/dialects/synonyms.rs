//! `lower-synonyms`: rewrites the ops that say what a few commoner ones can: the `index` and `ub`
//! dialects, tests of floats, hints about memrefs, and loops that count without a sign.
//!
//! ```text
//! math.isinf %x      =>      arith.cmpf oeq, absf(%x), inf
//! ```

use sylvite_verifier::dialects::{cf, index, llvm, math, memref, scf, ub};
use sylvite_verifier::ir::{Attr, OpCode};

use crate::ir::{
    Binary, Cast, FloatTest, IntTest, Lane, Library, Module, Node, Op, Outcome, Rewriter, Shape,
    Unary, Value, rewrite,
};

pub(crate) fn run(module: &mut Module) {
    rewrite(module, &[module.root().id], |rw, op| {
        lower(rw, op).unwrap_or(Outcome::Keep)
    });
}

/// None if the op stays.
fn lower(rw: &mut Rewriter, op: Op) -> Option<Outcome> {
    let (code, operands) = (rw.ir().code(op), rw.ir().operands(op).to_vec());
    let shape = (rw.ir().results(op).first()).and_then(|&result| rw.ir().try_shape(result));
    let value = match code {
        index::Constant::CODE | index::BoolConstant::CODE => {
            rw.splat(shape?, rw.ir().integer(op, "value")? as u64)
        }
        index::SizeOf::CODE => rw.index(Lane::Index.bits().into()),
        index::CastS::CODE | index::CastU::CODE => {
            rw.ir().try_shape(operands[0])?;
            let extension = if code == index::CastS::CODE {
                Cast::ExtS
            } else {
                Cast::ExtU
            };
            rw.resize(extension, operands[0], shape?.lane)
        }
        index::Cmp::CODE => {
            let name = index::PREDICATE.case_in(rw.ir().attribute(op, "pred")?)?;
            let test = IntTest::ALL.iter().find(|test| test.name() == name)?;
            rw.compare(*test, operands[0], operands[1])
        }
        ub::Poison::CODE if llvm::is_pointer(rw.ir().ty(rw.ir().result(op))) => {
            let null = rw.index(0);
            rw.reinterpret(null, rw.ir().ty(rw.ir().result(op)))
        }
        ub::Poison::CODE => rw.splat(shape?, 0),
        ub::Unreachable::CODE => return unreachable(rw, op),
        math::ClampF::CODE => {
            shape?;
            let capped = rw.binary(Binary::Minimum, operands[0], operands[2]);
            rw.binary(Binary::Maximum, capped, operands[1])
        }
        math::SinCos::CODE => {
            let shape = shape?;
            let both = [Library::Sin, Library::Cos]
                .map(|function| rw.build(Node::Library(function, operands[0], None), shape));
            rw.replace_results(op, &both);
            return Some(Outcome::Erase);
        }
        math::IsFinite::CODE | math::IsInf::CODE | math::IsNaN::CODE | math::IsNormal::CODE => {
            rw.ir().try_shape(operands[0])?;
            classify(rw, code, operands[0])
        }
        memref::AssumeAlignment::CODE | memref::DistinctObjects::CODE => {
            rw.replace_results(op, &operands);
            return Some(Outcome::Erase);
        }
        scf::For::CODE if rw.ir().has_attribute(op, "unsignedCmp") => return give_sign(rw, op),
        _ => rw.binary(index_operator(code)?, operands[0], operands[1]),
    };
    Some(Outcome::Replace(value))
}

fn index_operator(code: OpCode) -> Option<Binary> {
    Some(match code {
        index::Add::CODE => Binary::Add,
        index::Sub::CODE => Binary::Sub,
        index::Mul::CODE => Binary::Mul,
        index::MaxS::CODE => Binary::MaxS,
        index::MaxU::CODE => Binary::MaxU,
        index::MinS::CODE => Binary::MinS,
        index::MinU::CODE => Binary::MinU,
        index::Shl::CODE => Binary::Shl,
        index::ShrS::CODE => Binary::ShrS,
        index::ShrU::CODE => Binary::ShrU,
        index::And::CODE => Binary::And,
        index::Or::CODE => Binary::Or,
        index::Xor::CODE => Binary::Xor,
        index::DivS::CODE => Binary::DivS,
        index::DivU::CODE => Binary::DivU,
        index::CeilDivS::CODE => Binary::CeilDivS,
        index::CeilDivU::CODE => Binary::CeilDivU,
        index::FloorDivS::CODE => Binary::FloorDiv,
        index::RemS::CODE => Binary::RemS,
        index::RemU::CODE => Binary::RemU,
        _ => return None,
    })
}

fn classify(rw: &mut Rewriter, code: OpCode, float: Value) -> Value {
    if code == math::IsNaN::CODE {
        return rw.is_nan(float);
    }
    let size = rw.unary(Unary::FAbs, float);
    if code == math::IsInf::CODE {
        return rw.compare_float_with(FloatTest::Oeq, size, f64::INFINITY);
    }
    let is_finite = rw.compare_float_with(FloatTest::Olt, size, f64::INFINITY);
    if code == math::IsFinite::CODE {
        return is_finite;
    }
    let least_normal = match rw.shape(float).lane {
        Lane::F64 => f64::MIN_POSITIVE,
        Lane::F16 => 0.5_f64.powi(14),
        _ => f32::MIN_POSITIVE.into(),
    };
    let is_large = rw.compare_float_with(FloatTest::Oge, size, least_normal);
    rw.binary(Binary::And, is_finite, is_large)
}

/// Branches to a block that fails, and that ends in a branch to itself since it must end somehow.
fn unreachable(rw: &mut Rewriter, op: Op) -> Option<Outcome> {
    let (view, module) = (rw.ir().op(op), rw.ir().module);
    let (own, mut regions) = (view.block()?, view.parent()?.regions().iter().copied());
    let region = regions.find(|&region| module.blocks_in(region).contains(&own))?;
    let failing = rw.module.new_block(&[]);
    rw.module.append_block(region, failing);
    rw.op(cf::Branch::DEF).successor(failing).finish();
    rw.open(failing);
    let never = rw.splat(Shape::scalar(Lane::BOOL), 0);
    let message = Attr::string("this was said to be unreachable");
    rw.op(cf::Assert::DEF)
        .operands(&[never])
        .set("msg", message)
        .finish();
    rw.op(cf::Branch::DEF).successor(failing).finish();
    rw.close(failing);
    Some(Outcome::Erase)
}

/// Makes an unsigned loop count in `index`, with the highest bit flipped, which orders it as signed.
fn give_sign(rw: &mut Rewriter, op: Op) -> Option<Outcome> {
    let (mut operands, body) = (rw.ir().operands(op).to_vec(), rw.ir().body(op));
    let lane = rw.ir().try_shape(operands[0])?.lane;
    // A narrower counter fits as it is.
    let flip = if lane.bits() < Lane::Index.bits() {
        0
    } else {
        i64::MIN
    };
    for (bound, flip) in operands.iter_mut().zip([flip, flip, 0]) {
        let wide = rw.resize(Cast::ExtU, *bound, Lane::Index);
        *bound = rw.with_int(Binary::Xor, wide, flip);
    }
    rw.set_operands(op, &operands);
    rw.module.remove_attribute(op, "unsignedCmp");
    let mut arguments = rw.ir().arguments(body).to_vec();
    let signed = rw.add_argument(body, Lane::Index.ty());
    let old = std::mem::replace(&mut arguments[0], signed);
    rw.set_arguments(body, arguments);
    let ops = rw.open(body);
    let wide = rw.with_int(Binary::Xor, signed, flip);
    let counter = rw.resize(Cast::ExtU, wide, lane);
    rw.replace(old, counter);
    ops.into_iter().for_each(|op| rw.keep(op));
    rw.close(body);
    None
}
