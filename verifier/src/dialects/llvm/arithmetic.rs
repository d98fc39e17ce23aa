//! Arithmetic, comparisons and conversions.

use super::attributes::*;
use super::types::*;
use crate::diag::{Span, did_you_mean};
use crate::enumeration;
use crate::ir::constraints::{UNIT_ATTR, mask_of, same};
use crate::ir::{Check, EnumDef, Op, Parser, Printer, Type, require};

/// Declares families of ops that differ in their names alone, and hands them all to `ops!`.
macro_rules! families {
    ([$($done:tt)*]) => { crate::ops! { in super::DIALECT, after super::aggregates::CODES; $($done)* } };
    ([$($done:tt)*] $shape:tt for { $($documentation:literal $view:ident = $name:literal),+ $(,)? } $($rest:tt)*) => {
        families! { [$($done)* $(#[doc = $documentation] $view = $name $shape)+] $($rest)* }
    };
}

families! {
    []
    {
        operands { lhs: One(INTEGERS), rhs: One(INTEGERS) }
        results { res: One(INTEGERS) }
        properties { overflowFlags: One(OVERFLOW_ATTR) }
        traits [Pure, SameOperandsAndResultType]
        format ("$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($res)")
    } for {
        "Adds integers." Add = "llvm.add",
        "Subtracts integers." Sub = "llvm.sub",
        "Multiplies integers." Mul = "llvm.mul",
        "Shifts left." Shl = "llvm.shl",
    }

    {
        operands { lhs: One(INTEGERS), rhs: One(INTEGERS) }
        results { res: One(INTEGERS) }
        properties { isExact: Optional(UNIT_ATTR) }
        traits [SameOperandsAndResultType]
        format ("(`exact` $isExact^)? $lhs `,` $rhs attr-dict `:` type($res)")
    } for {
        "Divides signed integers, towards zero." SDiv = "llvm.sdiv",
        "Divides unsigned integers." UDiv = "llvm.udiv",
        "Shifts right, filling with zeros." LShr = "llvm.lshr",
        "Shifts right, filling with the sign." AShr = "llvm.ashr",
    }

    {
        operands { lhs: One(INTEGERS), rhs: One(INTEGERS) }
        results { res: One(INTEGERS) }
        traits [SameOperandsAndResultType]
        format ("$lhs `,` $rhs attr-dict `:` type($res)")
    } for {
        "The remainder of `llvm.sdiv`." SRem = "llvm.srem",
        "The remainder of `llvm.udiv`." URem = "llvm.urem",
        "The bits that both have." And = "llvm.and",
        "The bits that just one has." Xor = "llvm.xor",
    }

    {
        operands { lhs: One(INTEGERS), rhs: One(INTEGERS) }
        results { res: One(INTEGERS) }
        properties { isDisjoint: Optional(UNIT_ATTR) }
        traits [Pure, SameOperandsAndResultType]
        format ("(`disjoint` $isDisjoint^)? $lhs `,` $rhs attr-dict `:` type($res)")
    } for {
        "The bits that either has." Or = "llvm.or",
    }

    {
        operands { lhs: One(INTEGERS), rhs: One(INTEGERS) }
        results { res: One(INTEGERS) }
        traits [Pure, SameOperandsAndResultType]
        format ("`(` operands `)` attr-dict `:` functional-type(operands, results)")
    } for {
        "The greater of two signed integers." SMax = "llvm.intr.smax",
        "The lesser of two signed integers." SMin = "llvm.intr.smin",
        "The greater of two unsigned integers." UMax = "llvm.intr.umax",
        "The lesser of two unsigned integers." UMin = "llvm.intr.umin",
    }

    {
        operands { lhs: One(FLOATS), rhs: One(FLOATS) }
        results { res: One(FLOATS) }
        properties { fastmathFlags: One(FAST_MATH_ATTR) }
        traits [Pure, SameOperandsAndResultType]
        format ("$lhs `,` $rhs attr-dict `:` type($res)")
    } for {
        "Adds floats." FAdd = "llvm.fadd",
        "Subtracts floats." FSub = "llvm.fsub",
        "Multiplies floats." FMul = "llvm.fmul",
        "Divides floats." FDiv = "llvm.fdiv",
        "The remainder of a division of floats, with the sign of `lhs`." FRem = "llvm.frem",
    }

    {
        operands { lhs: One(FLOATS), rhs: One(FLOATS) }
        results { res: One(FLOATS) }
        properties { fastmathFlags: One(FAST_MATH_ATTR) }
        traits [Pure, SameOperandsAndResultType]
        format ("`(` operands `)` attr-dict `:` functional-type(operands, results)")
    } for {
        "The greater of two floats, ignoring a NaN." MaxNum = "llvm.intr.maxnum",
        "The lesser of two floats, ignoring a NaN." MinNum = "llvm.intr.minnum",
        "The greater of two floats, or NaN if either is." Maximum = "llvm.intr.maximum",
        "The lesser of two floats, or NaN if either is." Minimum = "llvm.intr.minimum",
    }

    {
        operands { operand: One(FLOATS) }
        results { res: One(FLOATS) }
        properties { fastmathFlags: One(FAST_MATH_ATTR) }
        traits [Pure, SameOperandsAndResultType]
        format ("$operand attr-dict `:` type($res)")
    } for {
        "Flips the sign of a float." FNeg = "llvm.fneg",
    }

    {
        operands { lhs: One(INTEGERS_OR_POINTERS), rhs: One(INTEGERS_OR_POINTERS) }
        results { res: One(BOOLEANS) }
        properties { predicate: One(enumeration!(INTEGER_PREDICATE, "lvm.icmp comparison predicate").of_class(|attr| INTEGER_PREDICATE.value_in(attr).is_some())) }
        traits [Pure, SameTypeOperands]
        format ("custom<Comparison>()")
        relations { res = mask_of(lhs) "result type has i1 element type and same shape as operands" }
    } for {
        "Compares integers or pointers." ICmp = "llvm.icmp",
    }

    {
        operands { lhs: One(FLOATS), rhs: One(FLOATS) }
        results { res: One(BOOLEANS) }
        properties { predicate: One(enumeration!(FLOAT_PREDICATE, "llvm.fcmp comparison predicate").of_class(|attr| FLOAT_PREDICATE.value_in(attr).is_some())), fastmathFlags: One(FAST_MATH_ATTR) }
        traits [Pure, SameTypeOperands]
        format ("custom<Comparison>()")
        relations { res = mask_of(lhs) "result type has i1 element type and same shape as operands" }
    } for {
        "Compares floats." FCmp = "llvm.fcmp",
    }

    {
        operands { condition: One(BOOLEANS), trueValue: One(COMPATIBLE), falseValue: One(COMPATIBLE) }
        results { res: One(COMPATIBLE) }
        properties { fastmathFlags: One(FAST_MATH_ATTR) }
        traits [Pure]
        format ("$condition `,` $trueValue `,` $falseValue attr-dict `:` type($condition) `,` type($res)")
        relations {
            trueValue = same(res) "all of {trueValue, falseValue, res} have same type",
            falseValue = same(res) "all of {trueValue, falseValue, res} have same type",
        }
    } for {
        "One of two values, chosen by a condition." Select = "llvm.select",
    }

    {
        operands { arg: One(INTEGERS) }
        results { res: One(INTEGERS) }
        traits [Pure]
        format ("$arg attr-dict `:` type($arg) `to` type($res)")
        rules [widens]
    } for {
        "Widens a signed integer." SExt = "llvm.sext",
    }

    {
        operands { arg: One(INTEGERS) }
        results { res: One(INTEGERS) }
        properties { nonNeg: Optional(UNIT_ATTR) }
        traits [Pure]
        format ("(`nneg` $nonNeg^)? $arg attr-dict `:` type($arg) `to` type($res)")
        rules [widens]
    } for {
        "Widens an unsigned integer." ZExt = "llvm.zext",
    }

    {
        operands { arg: One(INTEGERS) }
        results { res: One(INTEGERS) }
        properties { overflowFlags: One(OVERFLOW_ATTR) }
        traits [Pure]
        format ("$arg (`overflow` `` $overflowFlags^)? attr-dict `:` type($arg) `to` type($res)")
    } for {
        "Keeps the low bits of an integer." Trunc = "llvm.trunc",
    }

    {
        operands { arg: One(INTEGERS) }
        results { res: One(FLOATS) }
        traits [Pure]
        format ("$arg attr-dict `:` type($arg) `to` type($res)")
    } for {
        "The float nearest to a signed integer." SIToFP = "llvm.sitofp",
    }

    {
        operands { arg: One(INTEGERS) }
        results { res: One(FLOATS) }
        properties { nonNeg: Optional(UNIT_ATTR) }
        traits [Pure]
        format ("(`nneg` $nonNeg^)? $arg attr-dict `:` type($arg) `to` type($res)")
    } for {
        "The float nearest to an unsigned integer." UIToFP = "llvm.uitofp",
    }

    {
        operands { arg: One(FLOATS) }
        results { res: One(INTEGERS) }
        traits [Pure]
        format ("$arg attr-dict `:` type($arg) `to` type($res)")
    } for {
        "Truncates a float to a signed integer." FPToSI = "llvm.fptosi",
        "Truncates a float to an unsigned integer." FPToUI = "llvm.fptoui",
    }

    {
        operands { arg: One(FLOATS) }
        results { res: One(FLOATS) }
        traits [Pure]
        format ("$arg attr-dict `:` type($arg) `to` type($res)")
    } for {
        "Widens a float." FPExt = "llvm.fpext",
        "Rounds a float to a narrower type." FPTrunc = "llvm.fptrunc",
    }

    {
        operands { arg: One(POINTERS) }
        results { res: One(INTEGERS) }
        traits [Pure]
        format ("$arg attr-dict `:` type($arg) `to` type($res)")
    } for {
        "An address as a number." PtrToInt = "llvm.ptrtoint",
    }

    {
        operands { arg: One(INTEGERS) }
        results { res: One(POINTERS) }
        traits [Pure]
        format ("$arg attr-dict `:` type($arg) `to` type($res)")
    } for {
        "A number as an address." IntToPtr = "llvm.inttoptr",
    }

    {
        operands { arg: One(NON_AGGREGATE) }
        results { res: One(NON_AGGREGATE) }
        traits [Pure]
        format ("$arg attr-dict `:` type($arg) `to` type($res)")
        rules [keeps_pointers]
    } for {
        "The same bits as another type." Bitcast = "llvm.bitcast",
    }
}

fn cast_types(op: Op<'_>) -> (Type, Type) {
    (op.ty(op.operands()[0]), op.ty(op.result()))
}

fn widens(op: Op<'_>) -> Check {
    let (at, (from, to)) = (op.span(), cast_types(op));
    let problem = match (from.is_vector(), to.is_vector()) {
        (true, false) => "input type is a vector but output type is an integer",
        (false, true) => "input type is an integer but output type is a vector",
        _ => "input and output vectors are of incompatible shape",
    };
    let meant = from.with_element(to.element());
    require(meant == to, || ExtensionShape { at, problem, meant })?;
    require(to.element().bits() > from.element().bits(), || {
        ExtensionNarrows { at, from, to }
    })
}

fn keeps_pointers(op: Op<'_>) -> Check {
    let (at, (from, to)) = (op.span(), cast_types(op));
    require(is_pointer(from) == is_pointer(to), || BitcastOfPointer {
        at,
        problem: "can only cast pointers from and to pointers",
    })?;
    require(address_space(from) == address_space(to), || {
        BitcastOfPointer {
            at,
            problem: "cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead",
        }
    })
}

fn predicates(op_name: &str) -> &'static EnumDef {
    if op_name == ICmp::DEF.name {
        &INTEGER_PREDICATE
    } else {
        &FLOAT_PREDICATE
    }
}

pub(super) fn parse_comparison(parser: &mut Parser, _: &[&'static str]) -> Check {
    let (at, word, def) = (
        parser.span(),
        parser.string()?,
        predicates(parser.op_name()),
    );
    parser.run_format("$lhs `,` $rhs")?;
    parser.attr_dict()?;
    parser.expect(":")?;
    let (written, ty) = (parser.span(), parser.ty()?);
    let Some(predicate) = def.value_of(&word) else {
        let advice = did_you_mean(&word, def.cases.iter().map(|case| case.0));
        return parser.fail(UnknownPredicate { at, word, advice });
    };
    if !is_compatible(ty) {
        return parser.fail(ComparedType { at: written, ty });
    }
    parser.set("predicate", def.attribute(predicate));
    parser.set_type("lhs", ty);
    Ok(())
}

pub(super) fn print_comparison(printer: &mut Printer, op: Op<'_>, _: &[&'static str]) {
    printer.show(format_args!(
        " \"{}\" ",
        case_of(op, "predicate", predicates(op.name())).unwrap_or_default()
    ));
    printer.values(op.operands());
    printer.attr_dict(op, &["predicate"]);
    printer.show(format_args!(" : {}", op.ty(op.operands()[0])));
}

crate::diagnostics! {
    /// An extension widens each lane, and keeps their number.
    error D0910 ExtensionShape { at: Span, problem: &'static str, meant: Type }
        message "{problem}"
        at at
        help "extend to `{meant}`"
        wrong (in_function!("%wide = llvm.sext %i : i32 to vector<2xi64>"))
        right (in_function!("%wide = llvm.sext %i : i32 to i64"))

    /// An extension adds bits.
    error D0911 ExtensionNarrows { at: Span, from: Type, to: Type }
        message "integer width of the output type is smaller or equal to the integer width of the input type"
        at at "from `{from}` to `{to}`"
        help "use `llvm.trunc` to drop bits"
        wrong (in_function!("%short = llvm.sext %i : i32 to i16"))
        right (in_function!("%short = llvm.trunc %i : i32 to i16"))

    /// A pointer is more than its bits, so `llvm.bitcast` neither makes one nor moves it to another
    /// address space.
    error D0912 BitcastOfPointer { at: Span, problem: &'static str }
        message "op {problem}"
        at at
        help "use `llvm.ptrtoint` and `llvm.inttoptr`"
        wrong (in_function!("%number = llvm.bitcast %p : !llvm.ptr to i64"))
        right (in_function!("%number = llvm.ptrtoint %p : !llvm.ptr to i64"))

    /// A comparison names its predicate as LLVM does, such as `"slt"` or `"oeq"`.
    error D0913 UnknownPredicate { at: Span, word: String, advice: String }
        message "'{word}' is an incorrect value of the 'predicate' attribute"
        at at
        help "{advice}"
        wrong (in_function!(r#"%less = llvm.icmp "lt" %i, %i : i32"#))
        right (in_function!(r#"%less = llvm.icmp "slt" %i, %i : i32"#))

    /// The `llvm` dialect compares only values of types that LLVM knows.
    error D0914 ComparedType { at: Span, ty: Type }
        message "expected LLVM dialect-compatible type"
        at at "LLVM has no `{ty}`"
        help "use `arith.cmpi` or `arith.cmpf`"
        wrong (in_function!("%k = arith.constant 0 : index", r#"%same = llvm.icmp "eq" %k, %k : index"#))
        right (in_function!("%k = arith.constant 0 : index", "%same = arith.cmpi eq, %k, %k : index"))
}
