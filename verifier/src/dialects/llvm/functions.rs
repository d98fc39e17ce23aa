//! Functions, and the ways out of their blocks.

use super::attributes::*;
use super::types::*;
use crate::diag::Span;
use crate::dialects::func::{self, DICTIONARIES};
use crate::ir::constraints::*;
use crate::ir::rules::successor_operands;
use crate::ir::{Attr, Check, Op, Parser, Printer, Type, fail, require};

crate::ops! {
    in super::DIALECT, after super::calls::CODES;

    /// A function, or with no body the declaration of one.
    Func = "llvm.func" {
        properties {
            CConv: One(CONVENTION_ATTR), always_inline: Optional(UNIT_ATTR), arg_attrs: Optional(DICTIONARIES), dso_local: Optional(UNIT_ATTR),
            function_type: One(SIGNATURE_ATTR), linkage: One(EXTERNAL_BY_DEFAULT), no_inline: Optional(UNIT_ATTR), res_attrs: Optional(DICTIONARIES),
            sym_name: One(SYMBOL_NAME), sym_visibility: Optional(STRING_ATTR), unnamed_addr: Optional(UNNAMED_ADDRESS_ATTR),
            visibility_: One(VISIBILITY_ATTR),
        }
        regions { body: Any }
        traits [AllocationScope, AffineScope, Symbol, IsolatedFromAbove]
        format ("custom<Function>()")
        rules [suits_its_signature, linkage_suits_body, inlines_one_way]
    }

    /// Leaves the function, with its result if it has one.
    Return = "llvm.return" {
        operands { arg: Optional(COMPATIBLE) }
        traits [Terminator]
        format ("attr-dict ($arg^ `:` type($arg))?")
        rules [returns_the_result]
    }

    /// Goes to a block.
    Br = "llvm.br" {
        operands { destOperands: Variadic(COMPATIBLE) }
        successors { dest: One }
        traits [Terminator]
        format ("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict")
        rules [passes_arguments]
    }

    /// Goes to one of two blocks.
    CondBr = "llvm.cond_br" {
        operands { condition: One(I1), trueDestOperands: Variadic(COMPATIBLE), falseDestOperands: Variadic(COMPATIBLE) }
        properties { branch_weights: Optional(I32_ARRAY) }
        successors { trueDest: One, falseDest: One }
        traits [AttrSizedOperands, Terminator]
        format ("$condition (`weights` `(` $branch_weights^ `)`)? `,` $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
                 $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict")
        rules [passes_arguments_both_ways]
    }

    /// Ends a block that the program never comes to the end of.
    Unreachable = "llvm.unreachable" {
        traits [Terminator]
        format ("attr-dict")
    }
}

impl Func<'_> {
    /// None only if the op has not been verified.
    pub fn signature(self) -> Option<Signature> {
        Signature::of(self.attribute("function_type")?.as_type()?)
    }
}

fn suits_its_signature(op: Func<'_>) -> Check {
    op.signature().map_or(Ok(()), |signature| {
        func::function_like(*op, &signature.inputs, signature.result.as_slice())
    })
}

fn inlines_one_way(op: Func<'_>) -> Check {
    require(
        op.always_inline().is_none() || op.no_inline().is_none(),
        || InlinedBothWays {
            at: op.span(),
            always: op.attribute_span("always_inline"),
            never: op.attribute_span("no_inline"),
        },
    )
}

fn linkage_suits_body(op: Func<'_>) -> Check {
    let problem = match case_of(*op, "linkage", &LINKAGE) {
        Some("common") => "functions cannot have 'common' linkage",
        None | Some("external" | "extern_weak") => return Ok(()),
        _ if op.blocks().next().is_some() => return Ok(()),
        _ => "external functions must have 'external' or 'extern_weak' linkage",
    };
    fail(FunctionLinkage {
        at: op.span(),
        problem,
    })
}

fn returns_the_result(op: Return<'_>) -> Check {
    let function = op.ancestors().find_map(Func::cast);
    let Some((function, signature)) =
        function.and_then(|function| Some((function.span(), function.signature()?)))
    else {
        return Ok(());
    };
    let found = op.arg().map(|value| op.ty(value));
    require(found == signature.result, || ReturnMismatch {
        at: op.span(),
        function,
        ty: signature.ty(),
        problem: match (found, signature.result) {
            (_, None) => "expected no operands",
            (None, _) => "expected 1 operand",
            _ => "mismatching result types",
        },
    })
}

fn passes_arguments(op: Br<'_>) -> Check {
    successor_operands(*op, 0, op.destOperands())
}

fn passes_arguments_both_ways(op: CondBr<'_>) -> Check {
    successor_operands(*op, 0, op.trueDestOperands())?;
    successor_operands(*op, 1, op.falseDestOperands())
}

pub(super) fn parse_function(parser: &mut Parser, _: &[&'static str]) -> Check {
    parse_modifier(parser, "linkage", &LINKAGE);
    parse_modifier(parser, "visibility_", &VISIBILITY);
    parse_modifier(parser, "unnamed_addr", &UNNAMED_ADDRESS);
    parse_modifier(parser, "CConv", &CONVENTION);
    let at = parser.span();
    parser.property("sym_name")?;
    let written = func::parse_signature(parser, true)?;
    let problem = match written.results[..] {
        [_, _, ..] => "expected zero or one function result".to_owned(),
        _ if !written
            .inputs
            .iter()
            .all(|&input| is_compatible(input) && is_first_class(input)) =>
        {
            "expected LLVM type for function arguments".to_owned()
        }
        [result] if !is_compatible(result) || !is_first_class(result) && !is_void(result) => {
            format!("expected LLVM type for function results'{result}'")
        }
        _ => {
            let result = written
                .results
                .first()
                .copied()
                .filter(|&result| !is_void(result));
            let signature = Signature {
                inputs: written.inputs.clone(),
                result,
                is_variadic: written.is_variadic,
            };
            parser.set("function_type", Attr::of_type(signature.ty()));
            parser.attr_dict_with_keyword()?;
            // Unlike that of `func.func`, an empty body is taken as none.
            if parser.at("{") {
                let body = parser.region(&written.arguments)?;
                parser.add_region(body);
            }
            return Ok(());
        }
    };
    parser.fail(FunctionType {
        at: parser.since(at),
        problem,
    })
}

pub(super) fn print_function(printer: &mut Printer, op: Op<'_>, _: &[&'static str]) {
    let Some(signature) = Func(op).signature() else {
        return;
    };
    print_modifier(printer, op, "linkage", &LINKAGE);
    print_modifier(printer, op, "visibility_", &VISIBILITY);
    print_modifier(printer, op, "unnamed_addr", &UNNAMED_ADDRESS);
    print_modifier(printer, op, "CConv", &CONVENTION);
    printer.text(" ");
    printer.property(op, "sym_name");
    func::print_signature(
        printer,
        op,
        &signature.inputs,
        signature.result.as_slice(),
        signature.is_variadic,
    );
    printer.attr_dict_with_keyword(
        op,
        &[
            "CConv",
            "arg_attrs",
            "function_type",
            "linkage",
            "res_attrs",
            "sym_name",
            "unnamed_addr",
            "visibility_",
        ],
    );
    func::print_body(printer, op);
}

crate::diagnostics! {
    /// A function without a body is defined elsewhere, and its linkage must allow that. `common` is
    /// for variables alone.
    error D0940 FunctionLinkage { at: Span, problem: &'static str }
        message "op {problem}"
        at at
        help "remove the linkage"
        wrong "llvm.func internal @helper()"
        right "llvm.func @helper()"

    /// `llvm.return` gives a value of the function's result type, or nothing if it has none.
    error D0941 ReturnMismatch { at: Span, function: Span, problem: &'static str, ty: Type }
        message "op {problem}"
        at at
        note function "when returning from function"
        help "the function's type is `{ty}`"
        wrong "llvm.func @same(%x: i32) -> i32 {\n  llvm.return\n}"
        right "llvm.func @same(%x: i32) -> i32 {\n  llvm.return %x : i32\n}"

    /// An `llvm.func` takes values of types that LLVM knows, and returns at most one.
    error D0942 FunctionType { at: Span, problem: String }
        message "failed to construct function type: {problem}"
        at at
        help "use `func.func` for other types, or for several results"
        wrong "llvm.func @length() -> index"
        right "llvm.func @length() -> i64"

    /// A function cannot ask both to be inlined everywhere and to be inlined nowhere.
    error D0943 InlinedBothWays { at: Span, always: Span, never: Span }
        message "no_inline and always_inline attributes are incompatible"
        at at
        label always "this asks for inlining"
        label never "this forbids it"
        help "remove one of the two"
        wrong "llvm.func @f() attributes {always_inline, no_inline} {\n  llvm.return\n}"
        right "llvm.func @f() attributes {no_inline} {\n  llvm.return\n}"
}
