//! The `math` dialect.

use super::arith::{FAST_MATH_FLAGS, FLOAT_BINARY, FLOAT_UNARY};
use crate::ir::Dialect;
use crate::ir::constraints::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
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
    RoundEven = "math.roundeven",
    /// Rounds towards zero.
    Trunc = "math.trunc",
    /// The square root.
    Sqrt = "math.sqrt",
    /// One over the square root.
    Rsqrt = "math.rsqrt",
    /// The cube root.
    Cbrt = "math.cbrt",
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
    Asin = "math.asin",
    /// The inverse cosine.
    Acos = "math.acos",
    /// The inverse tangent.
    Atan = "math.atan",
    /// The hyperbolic sine.
    Sinh = "math.sinh",
    /// The hyperbolic cosine.
    Cosh = "math.cosh",
    /// The hyperbolic tangent.
    Tanh = "math.tanh",
    /// The inverse hyperbolic sine.
    Asinh = "math.asinh",
    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh",
    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh",
    /// The error function.
    Erf = "math.erf" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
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
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format (FLOAT_BINARY)
    }

    /// The magnitude of a signed integer.
    AbsI = "math.absi",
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
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format ("$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    /// An integer to an integer power.
    IPowI = "math.ipowi" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise, InferredResults]
        format ("$lhs `,` $rhs attr-dict `:` type($result)")
    }

    /// A float to an integer power.
    FPowI = "math.fpowi" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultShape, Elementwise, InferredResults]
        format ("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")
        relations { result = same(lhs) "all of {lhs, result} have same type" }
    }
}
