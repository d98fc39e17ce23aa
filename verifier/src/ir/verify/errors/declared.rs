//! Ops that do not match their declarations.

use crate::diag::Span;
use crate::ir::{Attr, Type};

crate::diagnostics! {
    /// An op's declaration fixes how many operands, results, regions and successors it has. Only
    /// the generic form can get these wrong.
    error I0301 WrongCount { problem: String, noun: &'static str, found: usize, at: Span }
        message "op {problem}"
        at at "it has {found} {noun}(s)"
        wrong "%x = arith.constant 1 : i32\n%y = \"arith.addi\"(%x) : (i32) -> i32"
        right "%x = arith.constant 1 : i32\n%y = \"arith.addi\"(%x, %x) : (i32, i32) -> i32"

    /// The op needs this property. In the generic form, properties go between `<{` and `}>`.
    error I0302 MissingProperty { name: &'static str, summary: &'static str, at: Span }
        message "op requires attribute '{name}'"
        at at
        help "add `<{{{name} = ...}}>`: {summary}"
        wrong "%x = \"arith.constant\"() : () -> i32"
        right "%x = \"arith.constant\"() <{value = 1 : i32}> : () -> i32"

    /// Each property takes only some values.
    error I0303 BadProperty { name: &'static str, summary: &'static str, value: Attr, at: Span, written: Span }
        message "op attribute '{name}' failed to satisfy constraint: {summary}"
        at at
        label written "`{name}` is `{value}`"
        wrong "%m = \"memref.alloc\"() <{alignment = -8}> : () -> memref<f32>"
        right "%m = \"memref.alloc\"() <{alignment = 8}> : () -> memref<f32>"

    /// Each operand and result takes only some types.
    error I0304 WrongType { noun: &'static str, index: usize, many: &'static str, summary: &'static str, ty: Type, name: &'static str, at: Span, written: Span }
        message "op {noun} #{index} must be {many}{summary}, but got '{ty}'"
        at at
        label written "`{name}` is `{ty}`"
        wrong "%x = arith.constant 1.0 : f32\n%y = arith.addi %x, %x : f32"
        right "%x = arith.constant 1.0 : f32\n%y = arith.addf %x, %x : f32"

    /// An optional field holds at most one value, and a required field exactly one.
    error I0305 GroupSize { noun: &'static str, start: usize, allowed: &'static str, found: usize, name: &'static str, at: Span }
        message "op {noun} group starting at #{start} requires {allowed}, but found {found}"
        at at "`{name}` has {found} values"
        wrong "func.func @f(%m: memref<4xf32>, %n: index) {\n  %r = \"memref.realloc\"(%m, %n, %n) : (memref<4xf32>, index, index) -> memref<?xf32>\n  return\n}"
        right "func.func @f(%m: memref<4xf32>, %n: index) {\n  %r = \"memref.realloc\"(%m, %n) : (memref<4xf32>, index) -> memref<?xf32>\n  return\n}"

    /// One of the op's types follows from another.
    error I0307 BrokenRelation { summary: &'static str, target: &'static str, source: &'static str, found: Type, from: Type, wanted: Type, at: Span, written: Option<Span> }
        message "op failed to verify that {summary}"
        at at
        label written "`{target}` is `{found}`"
        help "`{source}` is `{from}`, so `{target}` must be `{wanted}`"
        wrong "%x = \"arith.constant\"() <{value = 1 : i32}> : () -> i64"
        right "%x = \"arith.constant\"() <{value = 1 : i32}> : () -> i32"

    /// The op limits how many blocks this region has.
    error I0308 RegionSize { index: usize, name: &'static str, summary: &'static str, blocks: usize, at: Span }
        message "op region #{index} ('{name}') failed to verify constraint: region with {summary} blocks"
        at at "the region has {blocks} blocks"
        wrong "\"builtin.module\"() ({}) : () -> ()"
        right "\"builtin.module\"() ({\n^entry:\n}) : () -> ()"

    /// `operandSegmentSizes` counts the operands of each field.
    error I0309 NegativeSegment { at: Span, written: Span }
        message "op 'operandSegmentSizes' attribute cannot have negative elements"
        at at
        label written "given here"
        wrong "%m = \"memref.alloc\"() <{operandSegmentSizes = array<i32: 1, -1>}> : () -> memref<f32>"
        right "%m = \"memref.alloc\"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<f32>"

    /// `operandSegmentSizes` counts the operands of each field, so it adds up to all of them.
    error I0310 SegmentTotal { found: usize, total: i64, fields: String, at: Span, written: Span }
        message "op operand count ({found}) does not match with the total size ({total}) specified in attribute 'operandSegmentSizes'"
        at at
        label written "these add up to {total}"
        help "give one size for each of: {fields}"
        wrong "%m = \"memref.alloc\"() <{operandSegmentSizes = array<i32: 1, 0>}> : () -> memref<f32>"
        right "%m = \"memref.alloc\"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<f32>"

    /// The op converts nothing, so these types agree. A dynamic size agrees with any other.
    error I0311 TypesDiffer { requirement: &'static str, first: Type, second: Type, at: Span, first_at: Span, second_at: Span }
        message "op requires {requirement}"
        at at "`{first}` does not agree with `{second}`"
        label first_at "this is `{first}`"
        label second_at "this is `{second}`"
        wrong "%x = arith.constant 1 : i32\n%y = \"arith.addi\"(%x, %x) : (i32, i32) -> i64"
        right "%x = arith.constant 1 : i32\n%y = \"arith.addi\"(%x, %x) : (i32, i32) -> i32"

    /// An op that works lane by lane gives vectors for vectors and tensors for tensors, of one shape.
    error I0312 NotElementwise { problem: &'static str, signature: Type, at: Span }
        message "op {problem}"
        at at "its type is `{signature}`"
        wrong "func.func @f(%v: vector<4xi8>) {\n  %w:2 = arith.addui_extended %v, %v : vector<4xi8>, i1\n  return\n}"
        right "func.func @f(%v: vector<4xi8>) {\n  %w:2 = arith.addui_extended %v, %v : vector<4xi8>, vector<4xi1>\n  return\n}"

    /// The op's operands and properties decide the types of its results.
    error I0313 InferredTypes { inferred: String, actual: String, at: Span }
        message "op inferred type(s) {inferred} are incompatible with return type(s) of operation {actual}"
        at at
        help "give the results the types {inferred}"
        wrong "func.func @f(%m: memref<4xf32>) {\n  %r:4 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<i8>, index, index, index\n  return\n}"
        right "func.func @f(%m: memref<4xf32>) {\n  %r:4 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index, index, index\n  return\n}"

    /// Follows the error that says which result types were expected.
    error I0314 InferenceFailed { at: Span }
        message "op failed to infer returned types"
        at at
        wrong "func.func @f(%m: memref<4xf32>) {\n  %r:4 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<i8>, index, index, index\n  return\n}"
        right "func.func @f(%m: memref<4xf32>) {\n  %r:4 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index, index, index\n  return\n}"

    /// Each cast converts only between certain types.
    error I0315 IncompatibleCast { plural: &'static str, from: String, to: Type, requirement: &'static str, at: Span }
        message "op operand type{plural} {from} and result type '{to}' are cast incompatible"
        at at
        help "{requirement}"
        wrong "%x = arith.constant 1 : i32\n%y = arith.extsi %x : i32 to i16"
        right "%x = arith.constant 1 : i32\n%y = arith.trunci %x : i32 to i16"
}
