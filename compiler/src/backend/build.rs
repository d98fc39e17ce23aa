//! Shorthands for the scalar IR that back ends put around a pipeline.

use sylvite_verifier::dialects::{arith, builtin, func, memref, scf};
use sylvite_verifier::ir::{Attr, Builder, OpId, Region, Type, Value};

use crate::abi::status;

pub(super) fn index(builder: &mut Builder, value: usize) -> Value {
    builder.integer(Type::INDEX, value as i64)
}

pub(super) fn load(builder: &mut Builder, memref: Value, position: usize) -> Value {
    let position = index(builder, position);
    let element = builder.ty(memref).element();
    builder.value(memref::Load::DEF, &[memref, position], element)
}

pub(super) fn store(builder: &mut Builder, value: Value, memref: Value, position: usize) {
    let position = index(builder, position);
    builder
        .op(memref::Store::DEF)
        .operands(&[value, memref, position])
        .finish();
}

/// The memref of this many elements at an address.
pub(super) fn memref_at(builder: &mut Builder, address: Value, count: i64, element: Type) -> Value {
    let ty = Type::memref(&[count], element);
    builder.value(builtin::UnrealizedConversionCast::DEF, &[address], ty)
}

pub(super) fn address_of(builder: &mut Builder, memref: Value) -> Value {
    builder.value(
        memref::ExtractAlignedPointerAsIndex::DEF,
        &[memref],
        Type::INDEX,
    )
}

pub(super) fn compare(builder: &mut Builder, predicate: &str, left: Value, right: Value) -> Value {
    let compare = builder.op(arith::CmpI::DEF).operands(&[left, right]);
    compare
        .set("predicate", arith::INTEGER_PREDICATE.case(predicate))
        .value(Type::I1)
}

pub(super) fn is_zero(builder: &mut Builder, value: Value) -> Value {
    let zero = builder.integer(builder.ty(value), 0);
    compare(builder, "eq", value, zero)
}

/// Whether no check has failed.
pub(super) fn is_healthy(builder: &mut Builder, status: Value) -> Value {
    let failed = load(builder, status, status::FAILED);
    is_zero(builder, failed)
}

/// Fails a check that has no values. Even if another thread is failing too, the status ends up
/// with a check whose values are there.
pub(super) fn fail(builder: &mut Builder, status: Value, check: usize) {
    for (position, value) in [(status::CHECK, check), (status::FAILED, 1)] {
        let value = builder.integer(Type::I64, value as i64);
        store(builder, value, status, position);
    }
}

/// An `scf.if`, whose arms give its results.
pub(super) fn branch(
    builder: &mut Builder,
    condition: Value,
    then: impl FnOnce(&mut Builder) -> Option<Value>,
    otherwise: impl FnOnce(&mut Builder) -> Option<Value>,
) -> Option<Value> {
    let (then, ty) = arm(builder, then);
    let (otherwise, _) = arm(builder, otherwise);
    let branch = builder
        .op(scf::If::DEF)
        .operands(&[condition])
        .results(ty.as_slice());
    let branch = branch.region(then).region(otherwise).finish();
    builder.module.op(branch).results().first().copied()
}

fn arm(
    builder: &mut Builder,
    fill: impl FnOnce(&mut Builder) -> Option<Value>,
) -> (Region, Option<Type>) {
    let mut result = None;
    let region = builder.region(&[], |builder, _| {
        result = fill(builder);
        builder
            .op(scf::Yield::DEF)
            .operands(result.as_slice())
            .finish();
    });
    (region, result.map(|value| builder.ty(value)))
}

/// Gives the function's result, if its type has one.
pub(super) fn call(
    builder: &mut Builder,
    symbol: &str,
    ty: Type,
    arguments: &[Value],
) -> Option<Value> {
    let (_, results) = ty.signature().expect("it is a function");
    let call = builder
        .op(func::Call::DEF)
        .operands(arguments)
        .results(results);
    let call = call.set("callee", Attr::symbol(symbol)).finish();
    builder.module.op(call).results().first().copied()
}

/// A function whose result is what `fill` gives.
pub(super) fn define(
    builder: &mut Builder,
    symbol: &str,
    ty: Type,
    fill: impl FnOnce(&mut Builder, &[Value]) -> Option<Value>,
) -> OpId {
    let (inputs, _) = ty.signature().expect("it is a function");
    let body = builder.region(inputs, |builder, arguments| {
        let result = fill(builder, arguments);
        builder
            .op(func::Return::DEF)
            .operands(result.as_slice())
            .finish();
    });
    function(builder, symbol, ty, body)
}

pub(super) fn declare(builder: &mut Builder, symbol: &str, ty: Type) -> OpId {
    let body = builder.module.new_region(&[]);
    function(builder, symbol, ty, body)
}

fn function(builder: &mut Builder, symbol: &str, ty: Type, body: Region) -> OpId {
    builder
        .op(func::Func::DEF)
        .set("sym_name", Attr::string(symbol))
        .set("sym_visibility", Attr::string("private"))
        .set("function_type", Attr::of_type(ty))
        .region(body)
        .finish()
}
