//! The `func` dialect.

mod signature;

use self::signature::parse_body;
pub(crate) use self::signature::{
    DICTIONARIES, function_like, parse_signature, print_body, print_signature,
};
use crate::diag::{Span, did_you_mean};
use crate::ir::constraints::*;
use crate::ir::{Attr, Check, Dialect, Directive, Op, Parser, Printer, Type, fail, require, rules};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    directives: &[
        Directive {
            name: "Function",
            parse: parse_function,
            print: print_function,
        },
        Directive {
            name: "CalleeType",
            parse: parse_callee_type,
            print: |printer, op, _| printer.ty(op.ty(op.operands()[0])),
        },
    ],
    catalogue: &[signature::CATALOGUE, CATALOGUE],
    result_name: Some(|op, _| op.is(Constant::DEF).then_some("f".into())),
    ..Dialect::named("func")
};

crate::ops! {
    in DIALECT, after crate::dialects::math::CODES;

    /// A function, or with no body the declaration of one.
    Func = "func.func" {
        properties {
            sym_name: One(SYMBOL_NAME),
            function_type: One(FUNCTION_TYPE_ATTR),
            sym_visibility: Optional(STRING_ATTR),
            arg_attrs: Optional(DICTIONARIES),
            res_attrs: Optional(DICTIONARIES),
            no_inline: Optional(UNIT_ATTR),
        }
        regions { body: Any }
        traits [AllocationScope, AffineScope, Symbol, DefinedByBody, IsolatedFromAbove, DefaultDialect("func")]
        format ("custom<Function>()")
        rules [suits_its_signature]
    }

    /// Leaves the function with its results.
    Return = "func.return" {
        operands { values: Variadic(ANY) }
        traits [HasParent(&["func.func"]), Terminator]
        format ("attr-dict ($values^ `:` type($values))?")
        rules [returns_the_results]
    }

    /// Calls a function by name.
    Call = "func.call" {
        operands { arguments: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { callee: One(FLAT_SYMBOL), no_inline: Optional(UNIT_ATTR), arg_attrs: Optional(DICTIONARIES) in SINCE_22, res_attrs: Optional(DICTIONARIES) in SINCE_22 }
        format ("$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)")
        symbol_rules [matches_callee]
    }

    /// Calls a function that is a value.
    CallIndirect = "func.call_indirect" {
        operands { callee: One(FUNCTION), arguments: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { arg_attrs: Optional(DICTIONARIES) in SINCE_22, res_attrs: Optional(DICTIONARIES) in SINCE_22 }
        format ("$callee `(` $arguments `)` attr-dict `:` custom<CalleeType>(type($callee))")
        rules [matches_callee_type]
    }

    /// A function as a value.
    Constant = "func.constant" {
        results { result: One(ANY) }
        properties { value: One(FLAT_SYMBOL) }
        traits [Pure]
        format ("attr-dict $value `:` type($result)")
        symbol_rules [names_a_function]
    }
}

impl Func<'_> {
    /// The types of its inputs and of its results.
    pub fn signature(self) -> (&'static [Type], &'static [Type]) {
        self.function_type()
            .as_type()
            .and_then(Type::signature)
            .unwrap_or_default()
    }
}

const INFERRED: [&str; 3] = ["sym_visibility", "sym_name", "function_type"];

fn parse_function(parser: &mut Parser, _: &[&'static str]) -> Check {
    let visibility =
        matches!(parser.peek(), "public" | "private" | "nested").then(|| parser.advance());
    let (name_at, name) = (parser.span(), parser.symbol_name()?);
    let signature = parse_signature(parser, false)?;
    let (written, at) = (parser.since(name_at), parser.span());
    parser.attr_dict_with_keyword()?;
    if let Some(name) = INFERRED.into_iter().find(|name| parser.get(name).is_some()) {
        return parser.fail(InferredAttribute { name, at });
    }
    parser.set_at("sym_name", Attr::string(&name), name_at);
    parser.set_at(
        "function_type",
        Attr::of_type(Type::function(&signature.inputs, &signature.results)),
        written,
    );
    visibility
        .into_iter()
        .for_each(|visibility| parser.set("sym_visibility", Attr::string(visibility)));
    parse_body(parser, &signature)
}

fn print_function(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let function = Func(op);
    if let Some(visibility) = function.sym_visibility().and_then(Attr::as_str) {
        printer.text(" ");
        printer.text(visibility);
    }
    printer.text(" ");
    printer.property(op, "sym_name");
    let (inputs, results) = function.signature();
    print_signature(printer, op, inputs, results, false);
    printer.attr_dict_with_keyword(
        op,
        &[
            "sym_visibility",
            "sym_name",
            "function_type",
            "arg_attrs",
            "res_attrs",
        ],
    );
    print_body(printer, op);
}

fn parse_callee_type(parser: &mut Parser, _: &[&'static str]) -> Check {
    let ty = parser.type_of_class(&FUNCTION)?;
    let (inputs, results) = ty.signature().unwrap_or_default();
    parser.set_type("callee", ty);
    parser.set_types("arguments", inputs);
    parser.set_types("outputs", results);
    Ok(())
}

fn suits_its_signature(op: Func) -> Check {
    let (inputs, results) = op.signature();
    function_like(*op, inputs, results)
}

fn returns_the_results(op: Return) -> Check {
    let Some(function) = op.parent().map(Func) else {
        return Ok(());
    };
    let (results, at) = (function.signature().1, op.span());
    let name = || function.symbol_name().unwrap_or_default().to_owned();
    let declared = || function.attribute_span("function_type");
    let found = op.values().len();
    require(found == results.len(), || ReturnCount {
        found,
        name: name(),
        wanted: results.len(),
        at,
        declared: declared(),
    })?;
    for (index, (&value, &wanted)) in op.values().iter().zip(results).enumerate() {
        let found = op.ty(value);
        require(found == wanted, || ReturnType {
            index,
            found,
            wanted,
            name: name(),
            at,
            written: op.operand_span(index),
            declared: declared(),
        })?;
    }
    Ok(())
}

/// Suggests a function's name. Only the first few are compared, so that many errors stay cheap.
fn similar_function(op: Op, name: &str) -> String {
    let symbols = op
        .symbol_table()
        .into_iter()
        .flat_map(Op::children)
        .take(1000);
    did_you_mean(
        name,
        symbols
            .filter(|symbol| symbol.is(Func::DEF))
            .filter_map(Op::symbol_name),
    )
}

fn matches_callee(op: Call) -> Check {
    let (name, at) = (op.callee().as_str().unwrap_or_default(), op.span());
    let Some(callee) = op.lookup_symbol(op.callee()).and_then(Func::cast) else {
        return fail(UnknownCallee {
            name: name.to_owned(),
            hint: similar_function(*op, name),
            at,
            written: op.attribute_span("callee"),
        });
    };
    let ((inputs, results), declared) =
        (callee.signature(), callee.attribute_span("function_type"));
    let count = |noun, found: usize, wanted: usize| {
        require(found == wanted, || CallCount {
            noun,
            found,
            wanted,
            at,
            declared,
        })
    };
    count("operands", op.arguments().len(), inputs.len())?;
    for (index, (&argument, &wanted)) in op.arguments().iter().zip(inputs).enumerate() {
        let found = op.ty(argument);
        require(found == wanted, || CallOperandType {
            wanted,
            found,
            index,
            at,
            written: op.operand_span(index),
            declared,
        })?;
    }
    count("results", op.outputs().len(), results.len())?;
    match op
        .outputs()
        .iter()
        .zip(results)
        .position(|(&output, &wanted)| op.ty(output) != wanted)
    {
        Some(index) => fail(CallResultType {
            index,
            found: rules::quoted(&op.result_types()),
            wanted: rules::quoted(results),
            at,
            declared,
        }),
        None => Ok(()),
    }
}

fn matches_callee_type(op: CallIndirect) -> Check {
    let (ty, at) = (op.ty(op.callee()), op.span());
    let (inputs, results) = ty.signature().unwrap_or_default();
    require(op.module.types(op.arguments()) == inputs, || {
        IndirectCallTypes {
            own: "input",
            other: "argument",
            ty,
            at,
            callee: op.operand_span(0),
        }
    })?;
    require(op.result_types() == results, || IndirectCallTypes {
        own: "result",
        other: "result",
        ty,
        at,
        callee: op.operand_span(0),
    })
}

fn names_a_function(op: Constant) -> Check {
    let (name, at) = (op.value().as_str().unwrap_or_default(), op.span());
    let Some(function) = op.lookup_symbol(op.value()).and_then(Func::cast) else {
        return fail(UndefinedFunction {
            name: name.to_owned(),
            hint: similar_function(*op, name),
            at,
        });
    };
    let wanted = function.function_type().as_type().unwrap_or(Type::NONE);
    require(wanted == op.ty(op.result()), || FunctionTypeMismatch {
        wanted,
        at,
        declared: function.attribute_span("function_type"),
    })
}

crate::diagnostics! {
    /// A function's name, type and visibility are written in its signature, and only there.
    error D0110 InferredAttribute { name: &'static str, at: Span }
        message "'{name}' is an inferred attribute and should not be specified in the explicit attribute dictionary"
        at at
        wrong "func.func @f() attributes {sym_visibility = \"private\"}"
        right "func.func private @f()"

    /// `return` gives one value for each result of the function.
    error D0111 ReturnCount { found: usize, name: String, wanted: usize, at: Span, declared: Span }
        message "op has {found} operands, but enclosing function (@{name}) returns {wanted}"
        at at
        label declared "declared with {wanted} result(s)"
        wrong "func.func @f(%x: i32) -> i32 {\n  return\n}"
        right "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n}"

    /// The values that `return` gives have the function's result types.
    error D0112 ReturnType { index: usize, found: Type, wanted: Type, name: String, at: Span, written: Span, declared: Span }
        message "type of return operand {index} ('{found}') doesn't match function result type ('{wanted}') in function @{name}"
        at at
        label written "this is `{found}`"
        label declared "declared to return `{wanted}`"
        wrong "func.func @f(%x: i64) -> i32 {\n  return %x : i64\n}"
        right "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n}"

    /// A call names a `func.func` of the same module, which may be only declared.
    error D0113 UnknownCallee { name: String, hint: String, at: Span, written: Span }
        message "op '{name}' does not reference a valid function"
        at at
        label written "no `func.func` has this name"
        help "{hint}"
        wrong "func.call @start() : () -> ()"
        right "func.func private @start()\nfunc.call @start() : () -> ()"

    /// A call has as many operands and results as the function.
    error D0114 CallCount { noun: &'static str, found: usize, wanted: usize, at: Span, declared: Span }
        message "op incorrect number of {noun} for callee"
        at at "the call has {found}"
        label declared "the function has {wanted}"
        wrong "func.func private @f() -> i32\nfunc.call @f() : () -> ()"
        right "func.func private @f() -> i32\n%x = func.call @f() : () -> i32"

    /// A call's operands have the types of the function's inputs.
    error D0115 CallOperandType { wanted: Type, found: Type, index: usize, at: Span, written: Span, declared: Span }
        message "op operand type mismatch: expected operand type '{wanted}', but provided '{found}' for operand number {index}"
        at at
        label written "this is `{found}`"
        label declared "the function takes `{wanted}`"
        wrong "func.func private @f(i32)\n%x = arith.constant 1 : i64\nfunc.call @f(%x) : (i64) -> ()"
        right "func.func private @f(i32)\n%x = arith.constant 1 : i32\nfunc.call @f(%x) : (i32) -> ()"

    /// A call's results have the types of the function's.
    error D0116 CallResultType { index: usize, found: String, wanted: String, at: Span, declared: Span }
        message "op result type mismatch at index {index}"
        at at
        label declared "the function is declared here"
        note at "      op result types: {found}"
        note at "function result types: {wanted}"
        wrong "func.func private @f() -> i32\n%x = func.call @f() : () -> i64"
        right "func.func private @f() -> i32\n%x = func.call @f() : () -> i32"

    /// An indirect call's operands and results follow the type of the function value.
    error D0117 IndirectCallTypes { own: &'static str, other: &'static str, ty: Type, at: Span, callee: Span }
        message "op failed to verify that callee {own} types match {other} types"
        at at
        label callee "this is `{ty}`"
        wrong "func.func @f(%g: () -> i32) {\n  \"func.call_indirect\"(%g) : (() -> i32) -> ()\n  return\n}"
        right "func.func @f(%g: () -> i32) {\n  %x = call_indirect %g() : () -> i32\n  return\n}"

    /// `func.constant` names a `func.func` of the same module.
    error D0118 UndefinedFunction { name: String, hint: String, at: Span }
        message "op reference to undefined function '{name}'"
        at at
        help "{hint}"
        wrong "%g = func.constant @f : () -> ()"
        right "func.func private @f()\n%g = func.constant @f : () -> ()"

    /// A function as a value has the function's type.
    error D0119 FunctionTypeMismatch { wanted: Type, at: Span, declared: Span }
        message "op reference to function with mismatched type"
        at at
        label declared "the function is declared here"
        help "write `{wanted}`"
        wrong "func.func private @f(i32)\n%g = func.constant @f : () -> ()"
        right "func.func private @f(i32)\n%g = func.constant @f : (i32) -> ()"
}
