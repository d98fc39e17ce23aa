//! `lower-unranked`: a memref of unknown rank becomes a vector of words: its rank, and then MLIR's
//! descriptor, which is its address twice, its offset, its sizes and its strides. A function that is
//! only declared gets the rank and the address of a copy of the descriptor, as in MLIR.

use rustc_hash::FxHashSet;
use sylvite_verifier::dialects::{cf, func, memref, vector};
use sylvite_verifier::ir::{self, Attr, AttrKind, DYNAMIC, TypeKind};

use super::vector::retype;
use crate::ir::{Binary, Cast, IntTest, Lane, Module, Op, Outcome, Rewriter, Type, Value, rewrite};
use crate::passes::Unsupported;

const RANK: i64 = 0;
const ADDRESS: i64 = 1;
const OFFSET: i64 = 3;
const SIZES: i64 = 4;
/// The rank that there is room for, at least, where a `memref.reshape` chooses one as it runs.
const RESHAPED_RANK: usize = 8;

fn is_unranked(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::MemRef { shape: None, .. })
}

fn takes_unranked(function: ir::Op) -> bool {
    let ty = function.attribute("function_type").and_then(Attr::as_type);
    (ty.and_then(Type::signature))
        .is_some_and(|(inputs, _)| inputs.iter().copied().any(is_unranked))
}

pub(crate) fn run(module: &mut Module) -> Result<(), Unsupported> {
    let (mut users, mut greatest_rank) = (FxHashSet::default(), 0);
    let (mut declared, mut refusal) = (Vec::new(), None);
    module.root().walk(&mut |op| {
        if op.is(func::Func::DEF) && op.blocks().next().is_none() && takes_unranked(op) {
            declared.push(op.id);
        }
        let values = op.operands().iter().chain(op.results());
        let types = values
            .map(|&value| op.ty(value))
            .filter(|ty| ty.is_memref());
        let Some(unranked) = types.clone().find(|&ty| is_unranked(ty)) else {
            return;
        };
        users.insert(op.id);
        if op.is(memref::Reshape::DEF) && is_unranked(op.ty(op.result())) {
            greatest_rank = greatest_rank.max(RESHAPED_RANK);
        }
        greatest_rank = types
            .clone()
            .map(Type::rank)
            .fold(greatest_rank, usize::max);
        let is_strided = |ty: Type| is_unranked(ty) || ty.strides_and_offset().is_some();
        if !can_lower(op)
            || Lane::of(unranked.element()).is_none()
            || !types.clone().all(is_strided)
        {
            let what = format!("'{}' on a value of type '{unranked}'", op.name());
            refusal.get_or_insert(Unsupported::new(op.id, what));
        }
    });
    if let Some(refusal) = refusal {
        return Err(refusal);
    }
    if users.is_empty() && declared.is_empty() {
        return Ok(());
    }
    let words = Type::vector(&[SIZES + 2 * greatest_rank as i64], Type::INDEX);
    let external: FxHashSet<_> = declared
        .into_iter()
        .filter_map(|op| redeclare(module, op))
        .collect();
    // The arguments that are unranked must be told from vectors, so calls come before the types change.
    rewrite(module, &[module.root().id], |rw, op| {
        let callee = rw.ir().string(op, "callee");
        if users.contains(&op) && callee.is_some_and(|callee| external.contains(callee)) {
            pass_in_memory(rw, op, words);
        }
        Outcome::Keep
    });
    retype(module, |ty| if is_unranked(ty) { words } else { ty });
    rewrite(module, &[module.root().id], |rw, op| {
        match users.contains(&op) {
            true => lower(rw, op),
            false => Outcome::Keep,
        }
    });
    Ok(())
}

/// Ops of other dialects only hand a memref on.
fn can_lower(op: ir::Op) -> bool {
    let is_lowered = matches!(
        op.code(),
        memref::Cast::CODE
            | memref::Dealloc::CODE
            | memref::Dim::CODE
            | memref::ExtractAlignedPointerAsIndex::CODE
            | memref::Rank::CODE
            | memref::ReinterpretCast::CODE
            | memref::Reshape::CODE
    );
    is_lowered || !op.is_of(&memref::DIALECT)
}

/// Gives a declared function two words for each unranked memref, and returns its name.
fn redeclare(module: &mut Module, function: Op) -> Option<String> {
    let op = module.op(function);
    let name = op.attribute("sym_name")?.as_str()?.to_owned();
    let (inputs, results) = op.attribute("function_type")?.as_type()?.signature()?;
    let split = |&ty: &Type| {
        if is_unranked(ty) {
            vec![Type::INDEX; 2]
        } else {
            vec![ty]
        }
    };
    let ty = Type::function(&Vec::from_iter(inputs.iter().flat_map(split)), results);
    module.set_attribute(function, "function_type", Attr::of_type(ty));
    module.remove_attribute(function, "arg_attrs");
    Some(name)
}

fn pass_in_memory(rw: &mut Rewriter, call: Op, words: Type) {
    let mut arguments = Vec::new();
    for argument in rw.ir().operands(call).to_vec() {
        if !is_unranked(rw.ir().ty(argument)) {
            arguments.push(argument);
            continue;
        }
        let slot = rw.alloca(Lane::Index, words.shape()[0] as u32);
        let zero = rw.index(0);
        rw.op(vector::Store::DEF)
            .operands(&[argument, slot, zero])
            .finish();
        let start = rw.address_of(slot);
        arguments.push(word(rw, argument, RANK));
        arguments.push(rw.with_int(Binary::Add, start, Lane::Index.bytes().into()));
    }
    rw.set_operands(call, &arguments);
    rw.module.remove_attribute(call, "arg_attrs");
}

fn word(rw: &mut Rewriter, words: Value, at: i64) -> Value {
    let position = Attr::dense_array(Type::I64, &[at]);
    (rw.op(vector::Extract::DEF).operands(&[words]))
        .set("static_position", position)
        .value(Type::INDEX)
}

fn lower(rw: &mut Rewriter, op: Op) -> Outcome {
    if !rw.ir().op(op).is_of(&memref::DIALECT) {
        return Outcome::Keep;
    }
    let operands = rw.ir().operands(op).to_vec();
    let (source, result) = (operands[0], rw.ir().op(op).result_types().pop());
    Outcome::Replace(match (rw.ir().code(op), result) {
        (memref::Cast::CODE, Some(ty)) if ty.is_vector() => describe(rw, source, ty),
        (memref::Cast::CODE, Some(ty)) => ranked(rw, source, ty),
        (memref::Reshape::CODE, Some(ty)) if ty.is_vector() => reshape(rw, source, operands[1], ty),
        (memref::Rank::CODE, _) => word(rw, source, RANK),
        (memref::ExtractAlignedPointerAsIndex::CODE, _) => word(rw, source, ADDRESS),
        (memref::Dim::CODE, _) => {
            let at = rw.with_int(Binary::Add, operands[1], SIZES);
            (rw.op(vector::Extract::DEF)
                .operands(&[source])
                .operands(&[at]))
            .set("static_position", Attr::dense_array(Type::I64, &[DYNAMIC]))
            .value(Type::INDEX)
        }
        // The others need only the address.
        _ => {
            let start = allocation(rw, source, result.map_or(Type::I8, Type::element));
            rw.module.operands_mut(op)[0] = start;
            return Outcome::Keep;
        }
    })
}

fn allocation(rw: &mut Rewriter, words: Value, element: Type) -> Value {
    let address = word(rw, words, ADDRESS);
    rw.reinterpret(address, Type::memref(&[1], element))
}

fn describe(rw: &mut Rewriter, memref: Value, words: Type) -> Value {
    let ty = rw.ir().ty(memref);
    let mut types = vec![Type::INDEX; 2 + 2 * ty.rank()];
    types[0] = Type::memref(&[], ty.element());
    let layout = (rw
        .op(memref::ExtractStridedMetadata::DEF)
        .operands(&[memref]))
    .results(&types)
    .finish();
    let address = (rw
        .op(memref::ExtractAlignedPointerAsIndex::DEF)
        .operands(&[memref]))
    .value(Type::INDEX);
    let mut lanes = vec![rw.index(ty.rank() as i64), address, address];
    lanes.extend(&rw.results(layout)[1..]);
    lanes.resize(words.shape()[0] as usize, rw.index(0));
    rw.op(vector::FromElements::DEF)
        .operands(&lanes)
        .value(words)
}

/// The dimensions beyond the rank count as 1, so that the same code serves every rank.
fn reshape(rw: &mut Rewriter, source: Value, shape: Value, words: Type) -> Value {
    let room = (words.shape()[0] - SIZES) / 2;
    let [zero, one] = [0, 1].map(|number| rw.index(number));
    let rank = (rw.op(memref::Dim::DEF).operands(&[shape, zero])).value(Type::INDEX);
    let fits = rw.compare_with(IntTest::Ule, rank, room);
    let message = Attr::string(&format!(
        "a reshaped memref may have {room} dimensions at most"
    ));
    (rw.op(cf::Assert::DEF).operands(&[fits]))
        .set("msg", message)
        .finish();

    let source = if rw.ir().ty(source).is_vector() {
        source
    } else {
        describe(rw, source, words)
    };
    let address = word(rw, source, ADDRESS);
    let element = rw.ir().ty(shape).element();
    let size = |at: i64| {
        let exists = rw.compare_with(IntTest::Ugt, rank, at);
        let size = rw.when(exists, Some(one), |rw| {
            let at = rw.index(at);
            let size = (rw.op(memref::Load::DEF).operands(&[shape, at])).value(element);
            Some(rw.resize(Cast::ExtS, size, Lane::Index))
        });
        size.unwrap_or(one)
    };
    let sizes: Vec<_> = (0..room).map(size).collect();
    let mut lanes = [&[rank, address, address, zero], &sizes[..]].concat();
    lanes.resize(words.shape()[0] as usize, zero);
    let mut result = (rw.op(vector::FromElements::DEF).operands(&lanes)).value(words);
    let mut stride = one;
    for (at, &size) in sizes.iter().enumerate().rev() {
        let place = rw.with_int(Binary::Add, rank, SIZES + at as i64);
        result = (rw
            .op(vector::Insert::DEF)
            .operands(&[stride, result, place]))
        .set("static_position", Attr::dense_array(Type::I64, &[DYNAMIC]))
        .value(words);
        stride = rw.binary(Binary::Mul, stride, size);
    }
    result
}

fn ranked(rw: &mut Rewriter, words: Value, ty: Type) -> Value {
    let (rank, open) = (ty.rank(), vec![DYNAMIC; ty.rank()]);
    let start = allocation(rw, words, ty.element());
    let numbers: Vec<_> = (OFFSET..SIZES + 2 * rank as i64)
        .map(|at| word(rw, words, at))
        .collect();
    let layout = AttrKind::Strided {
        strides: open.clone(),
        offset: DYNAMIC,
    };
    let any = Type::new(TypeKind::MemRef {
        shape: Some(open.clone()),
        element: ty.element(),
        layout: Some(Attr::new(layout)),
        space: None,
    });
    let view = (rw.op(memref::ReinterpretCast::DEF).operands(&[start]))
        .operands(&numbers[..1])
        .operands(&numbers[1..=rank])
        .operands(&numbers[1 + rank..])
        .set("static_offsets", Attr::dense_array(Type::I64, &[DYNAMIC]))
        .set("static_sizes", Attr::dense_array(Type::I64, &open))
        .set("static_strides", Attr::dense_array(Type::I64, &open))
        .value(any);
    rw.op(memref::Cast::DEF).operands(&[view]).value(ty)
}
