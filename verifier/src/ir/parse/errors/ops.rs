//! Mistakes in tokens and in the syntax of an op.

use crate::diag::Span;
use crate::ir::{Attr, Type};

crate::diagnostics! {
    /// The grammar needs a token here that is not there. As in MLIR, the error is placed just after
    /// the last good token, which may be on an earlier line than the token that was found.
    error I0001 Expected { what: String, at: Span, here: String, next: Span, found: String }
        message "expected {what}"
        at at "{here}"
        label next "{found}"
        wrong "%x arith.constant 1 : i32"
        right "%x = arith.constant 1 : i32"

    /// This text starts no token: a stray character, an open string, or a sigil without a name.
    error I0002 MalformedToken { problem: &'static str, at: Span }
        message "{problem}"
        at at
        wrong "%x = arith.constant 1 : i32;"
        right "%x = arith.constant 1 : i32"

    /// Regions, types, attributes and affine expressions may nest only so deep, which keeps every
    /// pass within its stack. Each term of an affine sum counts as a level.
    error I0003 TooDeep { limit: usize, at: Span }
        message "nesting is deeper than the limit of {limit} levels"
        at at
        wrong (concat!("#deep = ", crate::doubled!("[[[[[[[[[[[[[" x x x x x), crate::doubled!("]]]]]]]]]]]]]" x x x x x)))
        right "#deep = [[[]]]"

    /// No dialect declares an op of this name. A name without a dialect is looked up in the default
    /// dialect of the op around it: `builtin` at the top, `func` directly in a function.
    error I0004 UnknownOp { name: String, tried: String, hint: String, at: Span }
        message "custom op '{name}' is unknown{tried}"
        at at
        help "{hint}"
        wrong "%x = arith.constnat 1 : i32"
        right "%x = arith.constant 1 : i32"

    /// Only a known dialect has a custom syntax. Any other op can be written in the generic form.
    error I0005 UnknownDialect { dialect: String, adjective: &'static str, known: String, name: String, tried: String, hint: String, at: Span }
        message "Dialect `{dialect}' not found for custom op '{name}' {tried}"
        at at
        note at "{adjective} dialects: {known}"
        help "{hint}"
        help "to pass it through, write the generic form and give `--allow-unregistered-dialect`"
        wrong "test.marker"
        right "\"test.marker\"() : () -> ()"

    /// The op has no syntax of its own, so it is written in the generic form.
    error I0006 NoCustomForm { at: Span }
        message "has no custom assembly form"
        at at
        wrong "gpu.module @kernels {\n}"
        right "\"gpu.module\"() <{sym_name = \"kernels\"}> ({\n^entry:\n}) : () -> ()"

    /// An op's name is not empty, and holds no zero byte.
    error I0007 BadOpName { problem: &'static str, at: Span }
        message "{problem}"
        at at
        wrong "\"\"() : () -> ()"
        right "\"test.marker\"() : () -> ()"

    /// Nothing can be checked about an op of an unknown dialect, so it is accepted only on request.
    /// Ops of the `test` dialect are always accepted.
    error I0008 UnregisteredOp { at: Span }
        message "operation being parsed with an unregistered dialect. If this is intended, please use -allow-unregistered-dialect with the MLIR tool used"
        at at
        wrong "\"mine.marker\"() : () -> ()"
        right "\"test.marker\"() : () -> ()"

    /// Only an op that ends a block can branch to other blocks.
    error I0009 SuccessorsInNonTerminator { at: Span }
        message "successors in non-terminator"
        at at
        wrong "func.func @f() {\n  \"func.call\"()[^next] : () -> ()\n^next:\n  return\n}"
        right "func.func @f() {\n  \"cf.br\"()[^next] : () -> ()\n^next:\n  return\n}"

    /// A generic op ends with the types of its operands and of its results, as a function type.
    error I0010 NotAFunctionType { at: Span }
        message "expected function type"
        at at
        help "write `(operand types) -> (result types)`"
        wrong "%x = \"test.value\"() : i32"
        right "%x = \"test.value\"() : () -> i32"

    /// The type of a generic op has one input for each operand.
    error I0011 OperandTypeCount { wanted: usize, plural: &'static str, found: usize, at: Span }
        message "expected {wanted} operand type{plural} but had {found}"
        at at
        wrong "\"test.marker\"() : (i32) -> ()"
        right "\"test.marker\"() : () -> ()"

    /// What stands between `<` and `>` is a dictionary, and each property in it is the kind of
    /// attribute that the op stores.
    error I0012 BadProperties { properties: Attr, op: &'static str, problem: String, at: Span, written: Span }
        message "invalid properties {properties} for op {op}: {problem}"
        at at
        label written "given here"
        wrong "%m = \"memref.alloc\"() <{alignment = \"8\"}> : () -> memref<f32>"
        right "%m = \"memref.alloc\"() <{alignment = 8}> : () -> memref<f32>"

    /// A name in the attribute dictionary that the op declares as a property must have a value that
    /// suits the property.
    error I0013 BadInherent { op: &'static str, name: &'static str, summary: &'static str, value: Attr, at: Span, written: Span }
        message "'{op}' op attribute '{name}' failed to satisfy constraint: {summary}"
        at at
        label written "it is `{value}`"
        wrong "%m = memref.alloc() {alignment = -8} : memref<f32>"
        right "%m = memref.alloc() {alignment = 8} : memref<f32>"

    /// A list of operands is followed by one type for each of them.
    error I0014 TypeListLength { uses: usize, types: usize, at: Span }
        message "number of operands and types do not match: got {uses} operands and {types} types"
        formerly "{uses} operands present, but expected {types}"
        at at
        wrong "func.func @f(%x: i32) -> (i32, i32) {\n  return %x, %x : i32\n}"
        right "func.func @f(%x: i32) -> (i32, i32) {\n  return %x, %x : i32, i32\n}"

    /// An op without results defines no value, so there is nothing to name.
    error I0015 NoResultsToName { at: Span }
        message "cannot name an operation with no results"
        at at
        wrong "%x = \"test.marker\"() : () -> ()"
        right "\"test.marker\"() : () -> ()"

    /// The names before `=` cover all the results. `%x:2` names two, used as `%x#0` and `%x#1`.
    error I0016 ResultNameCount { results: usize, names: u64, at: Span }
        message "operation defines {results} results but was provided {names} to bind"
        at at
        help "`%name:{results}` names them all"
        wrong "%x = \"test.pair\"() : () -> (i32, i32)"
        right "%x:2 = \"test.pair\"() : () -> (i32, i32)"

    /// Clauses may come in any order, but each only once.
    error I0017 RepeatedClause { clause: String, at: Span, first: Span, second: Span }
        message "`{clause}` clause can appear at most once in the expansion of the oilist directive"
        at at
        label first "first given here"
        label second "given again here"
        wrong "vector.print str \"a\" str \"b\""
        right "vector.print str \"ab\""

    /// The op's syntax takes only one kind of type or attribute at this place.
    error I0018 WrongKind { kind: &'static str, wanted: &'static str, detail: String, at: Span }
        message "invalid kind of {kind} specified"
        in SINCE_22 "invalid kind of {kind} specified{detail}"
        at at "needed here: {wanted}"
        wrong "%m = memref.alloc() : tensor<4xf32>"
        right "%m = memref.alloc() : memref<4xf32>"

    /// The word here is one of a fixed set.
    error I0019 UnknownKeywordCase { name: &'static str, cases: String, hint: String, at: Span }
        message "expected string or keyword containing one of the following enum values for attribute '{name}' [{cases}]"
        at at
        help "{hint}"
        wrong "func.func @f(%x: i32) {\n  %less = arith.cmpi lt, %x, %x : i32\n  return\n}"
        right "func.func @f(%x: i32) {\n  %less = arith.cmpi slt, %x, %x : i32\n  return\n}"

    /// The string here names one case of a fixed set.
    error I0020 UnknownStringCase { name: &'static str, word: String, hint: String, at: Span }
        message "invalid {name} attribute specification: {word}"
        at at
        help "{hint}"
        wrong "func.func @f(%x: i32) {\n  %less = arith.cmpi \"lt\", %x, %x : i32\n  return\n}"
        right "func.func @f(%x: i32) {\n  %less = arith.cmpi \"slt\", %x, %x : i32\n  return\n}"

    /// The attribute holds one case of an enumeration, or a set of its flags.
    error I0021 UnknownCase { name: &'static str, cases: String, hint: String, at: Span }
        message "expected {name} to be one of: {cases}"
        at at
        help "{hint}"
        wrong "#flags = #arith.fastmath<quick>"
        right "#flags = #arith.fastmath<fast>"

    /// Follows the error that says what is wrong with the attribute's value.
    error I0022 BadParameter { attribute: &'static str, name: &'static str, at: Span }
        message "failed to parse {attribute} parameter 'value' which is to be a `{name}`"
        at at
        wrong "#flags = #arith.fastmath<quick>"
        right "#flags = #arith.fastmath<fast>"

    /// The custom form works other types out from this one, which must suit its own field first.
    error I0023 UnsuitedSource { name: &'static str, summary: &'static str, found: Type, at: Span }
        message "'{name}' must be {summary}, but got '{found}'"
        at at
        wrong "func.func @f(%x: f32) {\n  %less = arith.cmpi slt, %x, %x : f32\n  return\n}"
        right "func.func @f(%x: f32) {\n  %less = arith.cmpf olt, %x, %x : f32\n  return\n}"

    /// The op's own syntax gives this attribute, so its dictionary cannot.
    error I0024 RepeatedAttribute { name: &'static str, at: Span, written: Span }
        message "attribute '{name}' occurs more than once in the attribute list"
        at at
        label written "remove this"
        wrong "scf.forall (%i) in (8) {\n} {operandSegmentSizes = array<i32: 0, 0, 0, 0>}"
        right "scf.forall (%i) in (8) {\n}"
}

/// A text doubled once for each `x`, for examples that must pass a limit.
#[doc(hidden)]
#[macro_export]
macro_rules! doubled {
    ($text:literal) => { $text };
    ($text:literal x $($rest:tt)*) => { concat!($crate::doubled!($text $($rest)*), "\n", $crate::doubled!($text $($rest)*)) };
}
