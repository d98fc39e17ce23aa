//! The `math` dialect.

use super::arith::{FAST_MATH_FLAGS, FLOAT_BINARY, FLOAT_UNARY};
use crate::ir::Dialect;
use crate::ir::constraints::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    former_names: &[("math.abs", AbsF::DEF)],
    result_name: Some(|op, at| op.is(SinCos::DEF).then(|| op.def().results[at].name.into())),
    ..Dialect::named("math")
};

crate::op_families! {
    in DIALECT, after crate::dialects::arith::CODES;

    /// Clears the sign.
    AbsF = "math.absf",
    /// Rounds down.
    Floor = "math.floor",
    /// Rounds up.
    Ceil = "math.ceil",
    /// Rounds, with ties away from zero.
    Round = "math.round",
    /// Rounds, with ties to even.
    RoundEven = "math.roundeven" in SINCE_20,
    /// Rounds towards zero.
    Trunc = "math.trunc" in SINCE_20,
    /// The square root.
    Sqrt = "math.sqrt",
    /// One over the square root.
    Rsqrt = "math.rsqrt",
    /// The cube root.
    Cbrt = "math.cbrt" in SINCE_20,
    /// e to this power.
    Exp = "math.exp",
    /// 2 to this power.
    Exp2 = "math.exp2",
    /// `exp` minus 1.
    ExpM1 = "math.expm1",
    /// The natural logarithm.
    Log = "math.log",
    /// The logarithm to base 2.
    Log2 = "math.log2",
    /// The logarithm to base 10.
    Log10 = "math.log10",
    /// The natural logarithm of 1 plus this.
    Log1p = "math.log1p",
    /// The sine.
    Sin = "math.sin",
    /// The cosine.
    Cos = "math.cos",
    /// The tangent.
    Tan = "math.tan",
    /// The inverse sine.
    Asin = "math.asin" in SINCE_20,
    /// The inverse cosine.
    Acos = "math.acos" in SINCE_20,
    /// The inverse tangent.
    Atan = "math.atan",
    /// The hyperbolic sine.
    Sinh = "math.sinh" in SINCE_20,
    /// The hyperbolic cosine.
    Cosh = "math.cosh" in SINCE_20,
    /// The hyperbolic tangent.
    Tanh = "math.tanh",
    /// The inverse hyperbolic sine.
    Asinh = "math.asinh" in SINCE_20,
    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh" in SINCE_20,
    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh" in SINCE_20,
    /// One minus the error function.
    Erfc = "math.erfc" in SINCE_22,
    /// The error function.
    Erf = "math.erf" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format (FLOAT_UNARY)
    }

    /// Raises to a power.
    PowF = "math.powf",
    /// The angle of the point `(rhs, lhs)`.
    Atan2 = "math.atan2",
    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySign = "math.copysign" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format (FLOAT_BINARY)
    }

    /// The magnitude of a signed integer.
    AbsI = "math.absi" in SINCE_20,
    /// Counts the set bits.
    CountOnes = "math.ctpop",
    /// Counts the zeros above the highest set bit.
    CountLeadingZeros = "math.ctlz",
    /// Counts the zeros below the lowest set bit.
    CountTrailingZeros = "math.cttz" {
        operands { operand: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format ("$operand attr-dict `:` type($result)")
    }

    /// `a * b + c`, rounded once.
    Fma = "math.fma" {
        operands { a: One(FLOAT_LIKE), b: One(FLOAT_LIKE), c: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format ("$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    /// An integer to an integer power.
    IPowI = "math.ipowi" in SINCE_20 {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format ("$lhs `,` $rhs attr-dict `:` type($result)")
    }

    /// A float to an integer power.
    FPowI = "math.fpowi" in SINCE_20 {
        operands { lhs: One(FLOAT_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) in SINCE_20 }
        traits [Pure, SameOperandsAndResultShape, Elementwise, InferredResults]
        format ("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")
        relations { result = same(lhs) "all of {lhs, result} have same type" }
    }

    /// The nearest value from `min` to `max`.
    ClampF = "math.clampf" in SINCE_22 {
        operands { value: One(FLOAT_LIKE), min: One(FLOAT_LIKE), max: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format ("$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    /// The sine and the cosine.
    SinCos = "math.sincos" in SINCE_22 {
        operands { operand: One(FLOAT_LIKE) }
        results { sin: One(FLOAT_LIKE), cos: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultShape, Elementwise]
        format ("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)")
        relations {
            sin = same(operand) "all of {operand, sin, cos} have same type",
            cos = same(operand) "all of {operand, sin, cos} have same type",
        }
    }

    /// Whether it is neither infinite nor NaN.
    IsFinite = "math.isfinite" in SINCE_22,
    /// Whether it is infinite.
    IsInf = "math.isinf" in SINCE_22,
    /// Whether it is NaN.
    IsNaN = "math.isnan" in SINCE_22,
    /// Whether it is finite, and neither zero nor subnormal.
    IsNormal = "math.isnormal" in SINCE_22 {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(BOOL_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, Elementwise]
        format ("$operand attr-dict `:` type($operand)")
        relations { result = mask_of(operand) "result type has i1 element type and same shape as operands" }
    }
}
