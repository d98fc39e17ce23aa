//! The `arith` dialect: constants, arithmetic, comparisons and casts, on scalars and vectors.

mod rules;
mod syntax;

use self::rules::*;
use self::syntax::*;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::*;

/// What a float op may assume or approximate.
pub static FAST_MATH: EnumDef = EnumDef {
    separator: Some(","),
    titles: Some(("::mlir::arith::FastMathFlags", "Arith_FastMathAttr")),
    ..EnumDef::new(
        "arith.fastmath",
        EnumSyntax::Bracketed,
        &[
            ("none", 0),
            ("reassoc", 1),
            ("nnan", 2),
            ("ninf", 4),
            ("nsz", 8),
            ("arcp", 16),
            ("contract", 32),
            ("afn", 64),
            ("fast", 127),
        ],
    )
};
/// The kinds of wrapping that an integer op promises not to do.
pub static OVERFLOW: EnumDef = EnumDef {
    separator: Some(", "),
    titles: Some((
        "::mlir::arith::IntegerOverflowFlags",
        "Arith_IntegerOverflowAttr",
    )),
    ..EnumDef::new(
        "arith.overflow",
        EnumSyntax::Bracketed,
        &[("none", 0), ("nsw", 1), ("nuw", 2)],
    )
};
/// What `arith.cmpi` tests.
pub static INTEGER_PREDICATE: EnumDef = EnumDef::new(
    "arith.cmpi_predicate",
    EnumSyntax::Integer,
    &[
        ("eq", 0),
        ("ne", 1),
        ("slt", 2),
        ("sle", 3),
        ("sgt", 4),
        ("sge", 5),
        ("ult", 6),
        ("ule", 7),
        ("ugt", 8),
        ("uge", 9),
    ],
);
/// What `arith.cmpf` tests.
pub static FLOAT_PREDICATE: EnumDef = EnumDef::new(
    "arith.cmpf_predicate",
    EnumSyntax::Integer,
    &[
        ("false", 0),
        ("oeq", 1),
        ("ogt", 2),
        ("oge", 3),
        ("olt", 4),
        ("ole", 5),
        ("one", 6),
        ("ord", 7),
        ("ueq", 8),
        ("ugt", 9),
        ("uge", 10),
        ("ult", 11),
        ("ule", 12),
        ("une", 13),
        ("uno", 14),
        ("true", 15),
    ],
);
/// How `memref.atomic_rmw` combines.
pub static ATOMIC_KIND: EnumDef = EnumDef {
    limited: &[
        ("maximumf", SINCE_20),
        ("minimumf", SINCE_20),
        ("maxnumf", SINCE_20),
        ("minnumf", SINCE_20),
        ("xori", SINCE_22),
        ("maxf", UNTIL_15),
        ("minf", UNTIL_15),
    ],
    ..EnumDef::new(
        "arith.atomic_rmw_kind",
        EnumSyntax::Integer,
        &[
            ("addf", 0),
            ("addi", 1),
            ("assign", 2),
            ("maximumf", 3),
            ("maxs", 4),
            ("maxu", 5),
            ("minimumf", 6),
            ("mins", 7),
            ("minu", 8),
            ("mulf", 9),
            ("muli", 10),
            ("ori", 11),
            ("andi", 12),
            ("maxnumf", 13),
            ("minnumf", 14),
            ("xori", 15),
            ("maxf", 3),
            ("minf", 6),
        ],
    )
};

/// MLIR 22 numbers the kinds in this order, and they are stored with the numbers of MLIR 20.
const ATOMIC_KINDS_OF_22: [&str; 16] = [
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf",
    "mins", "minu", "mulf", "muli", "ori", "xori",
];

/// The stored form of a kind that MLIR 22 has written as a number.
pub(super) fn atomic_kind_from_22(written: &Attr) -> Attr {
    let number = ATOMIC_KIND.value_in(written);
    number.map_or_else(
        || written.clone(),
        |it| ATOMIC_KIND.case(ATOMIC_KINDS_OF_22[it as usize]),
    )
}

pub(super) fn atomic_kind_for_22(stored: &Attr) -> Attr {
    let number = ATOMIC_KINDS_OF_22
        .iter()
        .position(|&it| ATOMIC_KIND.case_in(stored) == Some(it));
    number.map_or_else(|| stored.clone(), |it| Attr::integer(Type::I64, it as i64))
}

const OPTIONAL_FAST_MATH: AttrConstraint =
    enumeration!(FAST_MATH, "Floating point fast math flags");
pub(crate) const FAST_MATH_FLAGS: AttrConstraint =
    defaulted(OPTIONAL_FAST_MATH, || FAST_MATH.attribute(0));
const OVERFLOW_FLAGS: AttrConstraint = defaulted(
    enumeration!(OVERFLOW, "Integer overflow arith flags"),
    || OVERFLOW.attribute(0),
);
fn can_be_cast(ty: Type) -> bool {
    !ty.is_memref() || ty.is_ranked()
}

const INDEX_CASTABLE: TypeConstraint = types(
    "signless-integer-like or memref of signless-integer",
    |ty| can_be_cast(ty) && (ty.element().is_signless_integer() || ty.element().is_index()),
);
const BIT_CASTABLE: TypeConstraint = types(
    "signless-integer-or-float-like or memref of signless-integer or float",
    |ty| can_be_cast(ty) && (ty.element().is_signless_integer() || ty.element().is_float()),
);

const BINARY: &str = "$lhs `,` $rhs attr-dict `:` type($result)";
const EXACT: &str = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)";
const OVERFLOWING: &str =
    "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)";
pub(super) const FLOAT_BINARY: &str =
    "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
pub(super) const FLOAT_UNARY: &str =
    "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
const CAST: &str = "$input attr-dict `:` type($input) `to` type($out)";

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    former_names: &[("arith.maxf", MaximumF::DEF), ("arith.minf", MinimumF::DEF)],
    directives: &[SELECT_TYPES, ROUNDING_MODE],
    enums: &[&FAST_MATH, &OVERFLOW],
    catalogue: &[CATALOGUE],
    result_name: Some(result_name),
    ..Dialect::named("arith")
};

crate::op_families! {
    in DIALECT, after crate::dialects::builtin::CODES;

    /// An integer, float or dense constant.
    Constant = "arith.constant" {
        results { result: One(ANY) }
        properties { value: One(TYPED_ATTR) }
        traits [Pure]
        format ("attr-dict $value")
        relations { result = same(value) "all of {value, result} have same type" }
        rules [is_a_number_or_elements]
    }

    /// Adds, wrapping.
    AddI = "arith.addi",
    /// Multiplies, wrapping.
    MulI = "arith.muli" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        properties { overflowFlags: Optional(OVERFLOW_FLAGS) in SINCE_20 }
        traits [Pure, Commutative, SameOperandsAndResultType, Elementwise, InferredResults]
        format (OVERFLOWING)
    }

    /// Subtracts, wrapping.
    SubI = "arith.subi",
    /// Shifts left by less than the width.
    ShLI = "arith.shli" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        properties { overflowFlags: Optional(OVERFLOW_FLAGS) in SINCE_20 }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format (OVERFLOWING)
    }

    /// Divides as signed, rounding towards zero.
    DivSI = "arith.divsi",
    /// Divides as unsigned.
    DivUI = "arith.divui" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        properties { isExact: Optional(UNIT_ATTR) in SINCE_22 }
        traits [SameOperandsAndResultType, Elementwise, InferredResults]
        format (EXACT)
    }

    /// Divides as signed, rounding down.
    FloorDivSI = "arith.floordivsi",
    /// Divides as signed, rounding up.
    CeilDivSI = "arith.ceildivsi",
    /// Divides as unsigned, rounding up.
    CeilDivUI = "arith.ceildivui",
    /// The remainder of `divsi`.
    RemSI = "arith.remsi",
    /// The remainder of `divui`.
    RemUI = "arith.remui" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [SameOperandsAndResultType, Elementwise, InferredResults]
        format (BINARY)
    }

    /// Bitwise and.
    AndI = "arith.andi",
    /// Bitwise or.
    OrI = "arith.ori",
    /// Bitwise exclusive or.
    XOrI = "arith.xori",
    /// The lesser, as signed.
    MinSI = "arith.minsi",
    /// The lesser, as unsigned.
    MinUI = "arith.minui",
    /// The greater, as signed.
    MaxSI = "arith.maxsi",
    /// The greater, as unsigned.
    MaxUI = "arith.maxui" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, Commutative, SameOperandsAndResultType, Elementwise, InferredResults]
        format (BINARY)
    }

    /// Shifts right, copying the sign.
    ShRSI = "arith.shrsi",
    /// Shifts right, filling with zeros.
    ShRUI = "arith.shrui" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        properties { isExact: Optional(UNIT_ATTR) in SINCE_22 }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format (EXACT)
    }

    /// Adds floats.
    AddF = "arith.addf",
    /// Multiplies floats.
    MulF = "arith.mulf",
    /// The lesser; NaN if either is.
    MinimumF = "arith.minimumf",
    /// The greater; NaN if either is.
    MaximumF = "arith.maximumf",
    /// The lesser, ignoring a NaN.
    MinNumF = "arith.minnumf" in SINCE_20,
    /// The greater, ignoring a NaN.
    MaxNumF = "arith.maxnumf" in SINCE_20 {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure, Commutative, SameOperandsAndResultType, Elementwise, InferredResults]
        format (FLOAT_BINARY)
    }

    /// Subtracts floats.
    SubF = "arith.subf",
    /// Divides floats.
    DivF = "arith.divf",
    /// The remainder, with the dividend's sign.
    RemF = "arith.remf" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format (FLOAT_BINARY)
    }

    /// Flips the sign.
    NegF = "arith.negf" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format (FLOAT_UNARY)
    }

    /// Both halves of a signed product.
    MulSIExtended = "arith.mulsi_extended" in SINCE_20,
    /// Both halves of an unsigned product.
    MulUIExtended = "arith.mului_extended" in SINCE_20 {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { low: One(INTEGER_LIKE), high: One(INTEGER_LIKE) }
        traits [Pure, Commutative, Elementwise]
        format ("$lhs `,` $rhs attr-dict `:` type($lhs)")
        relations {
            rhs = same(lhs) "all of {lhs, rhs, low, high} have same type",
            low = same(lhs) "all of {lhs, rhs, low, high} have same type",
            high = same(lhs) "all of {lhs, rhs, low, high} have same type",
        }
    }

    /// Widens, copying the sign.
    ExtSI = "arith.extsi",
    /// Widens, filling with zeros.
    ExtUI = "arith.extui" {
        operands { input: One(FIXED_WIDTH_INTEGER_LIKE) }
        results { out: One(FIXED_WIDTH_INTEGER_LIKE) }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(widens)), Elementwise]
        format (CAST)
    }

    /// Keeps the low bits.
    TruncI = "arith.trunci" {
        operands { input: One(FIXED_WIDTH_INTEGER_LIKE) }
        results { out: One(FIXED_WIDTH_INTEGER_LIKE) }
        properties { overflowFlags: Optional(OVERFLOW_FLAGS) in SINCE_22 }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(narrows)), Elementwise]
        format ("$input (`overflow` `` $overflowFlags^)? attr-dict `:` type($input) `to` type($out)")
    }

    /// Widens a float.
    ExtF = "arith.extf" {
        operands { input: One(FLOAT_LIKE) }
        results { out: One(FLOAT_LIKE) }
        properties { fastmath: Optional(OPTIONAL_FAST_MATH) in SINCE_20 }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(widens)), Elementwise]
        format ("$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)")
    }

    /// Rounds to a narrower float.
    TruncF = "arith.truncf" {
        operands { input: One(FLOAT_LIKE) }
        results { out: One(FLOAT_LIKE) }
        properties { roundingmode: Optional(ROUNDING), fastmath: Optional(OPTIONAL_FAST_MATH) in SINCE_20 }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(narrows)), Elementwise]
        format ("$input custom<Rounding>($roundingmode) (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)")
    }

    /// Widens a float, and multiplies it by the power of two in the exponent of `scale`.
    ScalingExtF = "arith.scaling_extf" in SINCE_22 {
        operands { input: One(FLOAT_LIKE), scale: One(FLOAT_LIKE) }
        results { out: One(FLOAT_LIKE) }
        properties { fastmath: Optional(OPTIONAL_FAST_MATH) }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), Rule(TraitRule(widens)), Elementwise]
        format ("$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($out)")
    }

    /// Divides a float by the power of two in the exponent of `scale`, and rounds it to a narrower one.
    ScalingTruncF = "arith.scaling_truncf" in SINCE_22 {
        operands { input: One(FLOAT_LIKE), scale: One(FLOAT_LIKE) }
        results { out: One(FLOAT_LIKE) }
        properties { roundingmode: Optional(ROUNDING), fastmath: Optional(OPTIONAL_FAST_MATH) }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), Rule(TraitRule(narrows)), Elementwise]
        format ("$input `,` $scale custom<Rounding>($roundingmode) (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($out)")
    }

    /// Rounds a signed integer to a float.
    SIToFP = "arith.sitofp",
    /// Rounds an unsigned integer to a float.
    UIToFP = "arith.uitofp" {
        operands { input: One(FIXED_WIDTH_INTEGER_LIKE) }
        results { out: One(FLOAT_LIKE) }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(converts)), Elementwise]
        format (CAST)
    }

    /// Truncates a float that fits the signed result.
    FPToSI = "arith.fptosi",
    /// Truncates a float that fits the unsigned result.
    FPToUI = "arith.fptoui" {
        operands { input: One(FLOAT_LIKE) }
        results { out: One(FIXED_WIDTH_INTEGER_LIKE) }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(converts)), Elementwise]
        format (CAST)
    }

    /// Converts to or from `index`, as signed.
    IndexCast = "arith.index_cast",
    /// Converts to or from `index`, as unsigned.
    IndexCastUI = "arith.index_castui" in SINCE_20 {
        operands { input: One(INDEX_CASTABLE) }
        results { out: One(INDEX_CASTABLE) }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(changes_index)), Elementwise]
        format (CAST)
    }

    /// The same bits as another type.
    Bitcast = "arith.bitcast" {
        operands { input: One(BIT_CASTABLE) }
        results { out: One(BIT_CASTABLE) }
        traits [Pure, Rule(SAME_TENSOR_SHAPE), SameOperandsAndResultShape, Rule(TraitRule(keeps_width)), Elementwise]
        format (CAST)
    }

    /// Compares integers.
    CmpI = "arith.cmpi" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(BOOL_LIKE) }
        properties { predicate: One(enumeration!(INTEGER_PREDICATE, "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9")) }
        traits [Pure, SameTypeOperands, Elementwise]
        format ("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
        relations { result = mask_of(lhs) "result type has i1 element type and same shape as operands" }
    }

    /// Compares floats.
    CmpF = "arith.cmpf" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(BOOL_LIKE) }
        properties {
            predicate: One(enumeration!(FLOAT_PREDICATE, "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15")),
            fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20,
        }
        traits [Pure, SameTypeOperands, Elementwise]
        format ("$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)")
        relations { result = mask_of(lhs) "result type has i1 element type and same shape as operands" }
    }

    /// Chooses by a scalar condition, or lane by lane.
    Select = "arith.select" {
        operands { condition: One(BOOL_LIKE), true_value: One(ANY), false_value: One(ANY) }
        results { result: One(ANY) }
        traits [Pure]
        format ("$condition `,` $true_value `,` $false_value attr-dict `:` custom<SelectTypes>()")
        relations {
            true_value = same(result) "all of {true_value, false_value, result} have same type",
            false_value = same(result) "all of {true_value, false_value, result} have same type",
        }
        rules [condition_suits_result]
    }

    /// Adds as unsigned, and tells whether the sum wrapped.
    AddUIExtended = "arith.addui_extended" in SINCE_20 {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { sum: One(INTEGER_LIKE), overflow: One(BOOL_LIKE) }
        traits [Pure, Commutative, Elementwise]
        format ("$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")
        relations {
            lhs = same(sum) "all of {lhs, rhs, sum} have same type",
            rhs = same(sum) "all of {lhs, rhs, sum} have same type",
        }
    }
}

impl Builder<'_> {
    /// An `arith.constant`.
    pub fn constant(&mut self, value: Attr) -> Value {
        let ty = value.ty().expect("a constant has a type");
        self.op(Constant::DEF).set("value", value).value(ty)
    }

    /// An integer or `index` constant, or a splat of one.
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.constant(Attr::from_bits(ty, value as u64))
    }
}
