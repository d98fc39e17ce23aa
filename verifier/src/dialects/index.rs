//! The `index` dialect: arithmetic on `index`, whatever its width.

use std::borrow::Cow;

use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{Check, Dialect, EnumDef, EnumSyntax, Op, TypeConstraint, rules};

/// What `index.cmp` tests. The values are those of `arith.cmpi`.
pub static PREDICATE: EnumDef = EnumDef {
    titles: Some(("::mlir::index::IndexCmpPredicate", "IndexCmpPredicateAttr")),
    ..EnumDef::new(
        "index.cmp_predicate",
        EnumSyntax::Bare,
        super::arith::INTEGER_PREDICATE.cases,
    )
};

const NUMBER: TypeConstraint = types("integer or index", |ty| ty.is_integer() || ty.is_index());
const BINARY: &str = "$lhs `,` $rhs attr-dict";

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    enums: &[&PREDICATE],
    result_name: Some(result_name),
    ..Dialect::named("index")
};

crate::op_families! {
    in DIALECT, after crate::dialects::ub::CODES;

    /// Adds, wrapping.
    Add = "index.add" in SINCE_20,
    /// Subtracts, wrapping.
    Sub = "index.sub" in SINCE_20,
    /// Multiplies, wrapping.
    Mul = "index.mul" in SINCE_20,
    /// The greater, as signed.
    MaxS = "index.maxs" in SINCE_20,
    /// The greater, as unsigned.
    MaxU = "index.maxu" in SINCE_20,
    /// The lesser, as signed.
    MinS = "index.mins" in SINCE_20,
    /// The lesser, as unsigned.
    MinU = "index.minu" in SINCE_20,
    /// Shifts left.
    Shl = "index.shl" in SINCE_20,
    /// Shifts right, copying the sign.
    ShrS = "index.shrs" in SINCE_20,
    /// Shifts right, filling with zeros.
    ShrU = "index.shru" in SINCE_20,
    /// Bitwise and.
    And = "index.and" in SINCE_20,
    /// Bitwise or.
    Or = "index.or" in SINCE_20,
    /// Bitwise exclusive or.
    Xor = "index.xor" in SINCE_20 {
        operands { lhs: One(INDEX), rhs: One(INDEX) }
        results { result: One(INDEX) }
        traits [Pure]
        format (BINARY)
    }

    /// Divides as signed, rounding towards zero.
    DivS = "index.divs" in SINCE_20,
    /// Divides as unsigned.
    DivU = "index.divu" in SINCE_20,
    /// Divides as signed, rounding up.
    CeilDivS = "index.ceildivs" in SINCE_20,
    /// Divides as unsigned, rounding up.
    CeilDivU = "index.ceildivu" in SINCE_20,
    /// Divides as signed, rounding down.
    FloorDivS = "index.floordivs" in SINCE_20,
    /// The remainder of `divs`.
    RemS = "index.rems" in SINCE_20,
    /// The remainder of `divu`.
    RemU = "index.remu" in SINCE_20 {
        operands { lhs: One(INDEX), rhs: One(INDEX) }
        results { result: One(INDEX) }
        format (BINARY)
    }

    /// Converts to or from `index`, as signed.
    CastS = "index.casts" in SINCE_20,
    /// Converts to or from `index`, as unsigned.
    CastU = "index.castu" in SINCE_20 {
        operands { input: One(NUMBER) }
        results { output: One(NUMBER) }
        traits [Pure]
        format ("$input attr-dict `:` type($input) `to` type($output)")
        rules [changes_index]
    }

    /// Compares.
    Cmp = "index.cmp" in SINCE_20 {
        operands { lhs: One(INDEX), rhs: One(INDEX) }
        results { result: One(I1) }
        properties { pred: One(enumeration!(PREDICATE, "index comparison predicate kind")) }
        traits [Pure]
        format ("$pred `(` $lhs `,` $rhs `)` attr-dict")
    }

    /// The width of `index` in bits.
    SizeOf = "index.sizeof" in SINCE_20 {
        results { result: One(INDEX) }
        traits [Pure]
        format ("attr-dict")
    }

    /// An `index`.
    Constant = "index.constant" in SINCE_20 {
        results { result: One(INDEX) }
        properties { value: One(INDEX_ATTR) }
        traits [Pure]
        format ("attr-dict $value")
    }

    /// `true` or `false`.
    BoolConstant = "index.bool.constant" in SINCE_20 {
        results { result: One(I1) }
        properties { value: One(BOOL_ATTR) }
        traits [Pure]
        format ("attr-dict $value")
    }
}

fn changes_index(op: Op) -> Check {
    rules::cast(
        op,
        "one side must be `index` and the other an integer",
        |from, to| from.is_index() != to.is_index(),
    )
}

fn result_name(op: Op, _: usize) -> Option<Cow<'static, str>> {
    let value = op.attribute("value")?.as_integer()?;
    match op.code() {
        Constant::CODE => Some(format!("idx{value}").into()),
        BoolConstant::CODE => Some(if value == 0 { "false" } else { "true" }.into()),
        _ => None,
    }
}
