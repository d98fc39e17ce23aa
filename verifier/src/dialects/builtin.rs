//! The `builtin` dialect.

use std::sync::OnceLock;

use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Check, Dialect, OpDef, fail, require};

pub(crate) static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    catalogue: &[CATALOGUE],
    ..Dialect::named("builtin")
};

/// Stands for the declaration of any op that has none.
pub static UNREGISTERED: OpDef = OpDef {
    code: crate::ir::OpCode::UNREGISTERED,
    name: "<unregistered>",
    documentation: "",
    operands: &[],
    results: &[],
    properties: &[],
    clauses: &[],
    regions: &[],
    successors: &[],
    traits: &[],
    trait_bits: 0,
    format: "",
    relations: &[],
    rules: &[],
    region_rules: &[],
    symbol_rules: &[],
    schema: OnceLock::new(),
};

crate::ops! {
    after crate::ir::OpCodes::START;

    /// Holds functions and other symbols.
    ModuleOp = "builtin.module" {
        properties { sym_name: Optional(SYMBOL_NAME), sym_visibility: Optional(STRING_ATTR) }
        regions { bodyRegion: ExactlyOne }
        traits [NoRegionArguments, NoTerminator, SingleBlock, GraphRegion, IsolatedFromAbove, SymbolTable, Symbol, DefaultDialect("builtin")]
        format ("($sym_name^)? attr-dict-with-keyword $bodyRegion")
        rules [attributes_have_dialects]
    }

    /// Stands for a conversion between types that a later pass must remove.
    UnrealizedConversionCast = "builtin.unrealized_conversion_cast" {
        operands { inputs: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        traits [Pure]
        format ("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
        rules [has_a_result]
    }
}

fn attributes_have_dialects(op: ModuleOp) -> Check {
    match op
        .attributes()
        .find(|(name, _)| !name.contains('.') && !matches!(*name, "sym_name" | "sym_visibility"))
    {
        Some((name, _)) => fail(ModuleAttribute {
            name: name.to_owned(),
            at: op.span(),
        }),
        None => Ok(()),
    }
}

fn has_a_result(op: UnrealizedConversionCast) -> Check {
    require(!op.outputs().is_empty(), || CastWithoutResult {
        at: op.span(),
    })
}

crate::diagnostics! {
    /// A module gives no meaning to attributes of its own, so each names the dialect that does.
    error I0501 ModuleAttribute { name: String, at: Span }
        message "op can only contain attributes with dialect-prefixed names, found: '{name}'"
        at at
        help "write it as `dialect.{name}`"
        wrong "module attributes {fast} {\n}"
        right "module attributes {test.fast} {\n}"

    /// A cast gives at least one value.
    error I0502 CastWithoutResult { at: Span }
        message "op expected at least one result for cast operation"
        at at
        wrong "\"builtin.unrealized_conversion_cast\"() : () -> ()"
        right "%x = \"builtin.unrealized_conversion_cast\"() : () -> i32"

    /// Each item of the list is a value or an integer. This follows the error at the item itself.
    error I0503 BadIndexList { at: Span }
        message "expected SSA value or integer"
        at at
        wrong "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[?] [4] [1] : memref<4xf32> to memref<4xf32>\n  return\n}"
        right "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32>\n  return\n}"

    /// A list of offsets, sizes, strides or bounds has one item for each dimension.
    error I0504 IndexListLength { noun: &'static str, length: usize, found: usize, at: Span, written: Span }
        message "expected {length} {noun} values, got {found}"
        at at
        label written "this has {found}"
        wrong "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[0, 0] [4, 1] [1, 1] : memref<4xf32> to memref<4xf32>\n  return\n}"
        right "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32>\n  return\n}"

    /// In a list of offsets, sizes, strides or bounds, the most negative 64-bit number stands for the
    /// next operand of that list.
    error I0505 IndexListValues { noun: &'static str, wanted: usize, found: usize, at: Span }
        message "expected {wanted} dynamic {noun} values"
        at at "it has {found}"
        wrong "scf.forall (%i) in (-9223372036854775808) {\n}"
        right "scf.forall (%i) in (8) {\n}"
}
