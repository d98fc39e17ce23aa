//! Calls, by name or through a pointer.

use super::Func;
use super::attributes::*;
use super::types::*;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Attr, Check, Op, Parser, Printer, Type, Value, fail, require};

crate::ops! {
    in super::DIALECT, after super::arithmetic::CODES;

    /// Calls the function `callee`, or else the one at the address in its first operand.
    Call = "llvm.call" {
        operands { callee_operands: Variadic(COMPATIBLE), op_bundle_operands: Variadic(COMPATIBLE) }
        results { output: Optional(COMPATIBLE) }
        properties {
            CConv: One(CONVENTION_ATTR), TailCallKind: One(TAIL_CALL_ATTR), callee: Optional(FLAT_SYMBOL),
            fastmathFlags: One(FAST_MATH_ATTR), op_bundle_sizes: One(I32_ARRAY), var_callee_type: Optional(SIGNATURE_ATTR),
        }
        traits [AttrSizedOperands]
        format ("custom<Call>()")
        symbol_rules [matches_variadic_type, matches_callee]
    }
}

impl<'m> Call<'m> {
    /// What the callee is given.
    pub fn arguments(self) -> &'m [Value] {
        self.callee_operands()
            .get(usize::from(self.callee().is_none())..)
            .unwrap_or_default()
    }

    fn result_type(self) -> Option<Type> {
        self.output().map(|result| self.ty(result))
    }

    /// The first argument whose type is not its parameter's: its position, its type and that one.
    fn first_mismatch(self, signature: &Signature) -> Option<(usize, Type, Type)> {
        let pairs = self.arguments().iter().zip(&signature.inputs).enumerate();
        pairs
            .map(|(position, (&argument, &wanted))| (position, self.ty(argument), wanted))
            .find(|(_, found, wanted)| found != wanted)
    }
}

fn matches_variadic_type(op: Call<'_>) -> Check {
    let Some(signature) = op
        .var_callee_type()
        .and_then(Attr::as_type)
        .and_then(Signature::of)
    else {
        return Ok(());
    };
    let problem = match (
        op.first_mismatch(&signature),
        signature.result,
        op.result_type(),
    ) {
        _ if !signature.is_variadic => {
            "expected var_callee_type to be a variadic function type".to_owned()
        }
        _ if signature.inputs.len() > op.arguments().len() => format!(
            "expected var_callee_type to have at most {} parameters",
            op.arguments().len()
        ),
        (Some((_, found, wanted)), ..) => {
            format!("var_callee_type parameter type mismatch: '{wanted}' != '{found}'")
        }
        (_, Some(_), None) => "expected var_callee_type to return void".to_owned(),
        (_, wanted, Some(found)) if wanted != Some(found) => {
            format!(
                "var_callee_type return type mismatch: '{}' != '{found}'",
                wanted.map_or_else(|| "!llvm.void".to_owned(), |ty| ty.to_string())
            )
        }
        _ => return Ok(()),
    };
    fail(VariadicTypeMismatch {
        at: op.span(),
        problem,
    })
}

fn matches_callee(op: Call<'_>) -> Check {
    let at = op.span();
    let Some(symbol) = op.callee() else {
        return match op.callee_operands().first().map(|&address| op.ty(address)) {
            Some(ty) => require(is_pointer(ty), || NoCallee {
                at,
                problem: format!("indirect call expects a pointer as callee: '{ty}'"),
                other: None,
            }),
            None => fail(NoCallee {
                at,
                problem: "must have either a `callee` attribute or at least an operand".to_owned(),
                other: None,
            }),
        };
    };
    let (name, found) = (
        symbol.as_str().unwrap_or_default(),
        op.lookup_symbol(symbol),
    );
    let Some((function, signature)) =
        found.and_then(|found| Some((found.span(), Func::cast(found)?.signature()?)))
    else {
        let kind = if found.is_some() {
            "valid LLVM function"
        } else {
            "symbol in the current scope"
        };
        return fail(NoCallee {
            at,
            problem: format!("'{name}' does not reference a {kind}"),
            other: found.map(Op::span),
        });
    };
    disagreement(op, &signature).map_or(Ok(()), |problem| {
        fail(CallMismatch {
            at,
            function,
            problem,
            ty: signature.ty(),
        })
    })
}

fn disagreement(op: Call<'_>, signature: &Signature) -> Option<String> {
    let (given, wanted) = (op.arguments().len(), signature.inputs.len());
    Some(
        match (
            op.first_mismatch(signature),
            op.result_type(),
            signature.result,
        ) {
            _ if signature.is_variadic && op.var_callee_type().is_none() => {
                "missing var_callee_type attribute for vararg call".to_owned()
            }
            _ if !signature.is_variadic && given != wanted => {
                format!("incorrect number of operands ({given}) for callee (expecting: {wanted})")
            }
            _ if given < wanted => format!(
                "incorrect number of operands ({given}) for varargs callee (expecting at least: {wanted})"
            ),
            (Some((position, found, wanted)), ..) => {
                format!("operand type mismatch for operand {position}: '{found}' != '{wanted}'")
            }
            (_, None, Some(_)) => "expected function call to produce a value".to_owned(),
            (_, Some(_), None) => {
                "calling function with void result must not produce values".to_owned()
            }
            (_, Some(found), Some(wanted)) if found != wanted => {
                format!("result type mismatch: '{found}' != '{wanted}'")
            }
            _ => return None,
        },
    )
}

pub(super) fn parse_call(parser: &mut Parser, _: &[&'static str]) -> Check {
    parse_modifier(parser, "CConv", &CONVENTION);
    parse_modifier(parser, "TailCallKind", &TAIL_CALL);
    let mut operands = Vec::new();
    let is_direct = !parser.at_operand();
    if is_direct {
        parser.property("callee")?
    } else {
        operands.push(parser.operand()?)
    }
    operands.extend(parser.delimited("(", ")", |parser| parser.operand())?);
    if parser.eat("vararg") {
        parser.run_format("`(` $var_callee_type `)`")?;
    }
    parser.set("op_bundle_sizes", Attr::dense_array(Type::I32, &[]));
    parser.attr_dict()?;
    let (at, mut types) = (parser.span(), parser.colon_types()?);
    let problem = match (types.pop().and_then(Type::signature), types.len()) {
        (_, 1..) if is_direct => "expected direct call to have 1 trailing type",
        (_, 0 | 2..) if !is_direct => "expected indirect call to have 2 trailing types",
        (None, _) => "expected trailing function type",
        (Some((_, [_, _, ..])), _) => "expected function with 0 or 1 result",
        (Some((_, &[result])), _) if is_void(result) => "expected a non-void result type",
        (Some((inputs, results)), _) => {
            types.extend(inputs);
            parser.set_operands("callee_operands", &operands);
            parser.set_types("callee_operands", &types);
            parser.set_types("output", results);
            return Ok(());
        }
    };
    parser.fail(CallTypes { at, problem })
}

pub(super) fn print_call(printer: &mut Printer, op: Op<'_>, _: &[&'static str]) {
    let call = Call(op);
    let address = call
        .callee_operands()
        .first()
        .copied()
        .filter(|_| call.callee().is_none());
    print_modifier(printer, op, "CConv", &CONVENTION);
    print_modifier(printer, op, "TailCallKind", &TAIL_CALL);
    printer.text(" ");
    call.callee()
        .into_iter()
        .for_each(|callee| printer.attr(callee));
    address
        .into_iter()
        .for_each(|address| printer.value(address));
    printer.text("(");
    printer.values(call.arguments());
    printer.text(")");
    if let Some(ty) = call.var_callee_type() {
        printer.show(format_args!(" vararg({ty})"));
    }
    printer.attr_dict(
        op,
        &[
            "CConv",
            "TailCallKind",
            "callee",
            "op_bundle_sizes",
            "var_callee_type",
        ],
    );
    printer.text(" : ");
    address
        .into_iter()
        .for_each(|address| printer.show(format_args!("{}, ", op.ty(address))));
    printer.ty(Type::function(
        &op.module.types(call.arguments()),
        &op.module.types(op.results()),
    ));
}

crate::diagnostics! {
    /// `vararg(...)` repeats the type of the callee: its fixed parameters, `...` and its result.
    error D0950 VariadicTypeMismatch { at: Span, problem: String }
        message "op {problem}"
        at at
        help "make `vararg(...)` the callee's own type"
        wrong (in_function!("llvm.call @log(%i) vararg(!llvm.func<void (i32)>) : (i32) -> ()"))
        right (in_function!("llvm.call @log(%i) vararg(!llvm.func<void (i32, ...)>) : (i32) -> ()"))

    /// `llvm.call` calls an `llvm.func` of the nearest module, or the function at an `!llvm.ptr`.
    error D0951 NoCallee { at: Span, problem: String, other: Option<Span> }
        message "op {problem}"
        at at
        label other "this is not an `llvm.func`"
        help "declare the callee with `llvm.func`; a `func.func` is called with `func.call`"
        wrong (in_function!("%j = llvm.call @thrice(%i) : (i32) -> i32"))
        right (in_function!("%j = llvm.call @twice(%i) : (i32) -> i32"))

    /// A call passes what its callee takes, and receives what it returns.
    error D0952 CallMismatch { at: Span, function: Span, problem: String, ty: Type }
        message "op {problem}"
        at at
        label function "the callee"
        help "its type is `{ty}`"
        wrong (in_function!("%j = llvm.call @twice(%x) : (f32) -> i32"))
        right (in_function!("%j = llvm.call @twice(%i) : (i32) -> i32"))

    /// A call ends with a function type that has at most one result. An indirect call gives the type
    /// of its pointer before that.
    error D0953 CallTypes { at: Span, problem: &'static str }
        message "{problem}"
        at at
        help "write `: (arguments) -> result`, or `: !llvm.ptr, (arguments) -> result` for an indirect call"
        wrong (in_function!("llvm.call %p() : () -> ()"))
        right (in_function!("llvm.call %p() : !llvm.ptr, () -> ()"))
}
