//! The `math` dialect.

use super::arith::{FAST_MATH_FLAGS, FLOAT_BINARY, FLOAT_UNARY};
use crate::ir::constraints::*;

pub(crate) static DIALECT: crate::ir::Dialect = crate::ir::Dialect {
    ops: &[OPS],
    ..crate::ir::Dialect::named("math")
};

crate::ops! {
    /// Clears the sign.
    AbsF = "math.absf" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// Rounds down.
    Floor = "math.floor" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// Rounds up.
    Ceil = "math.ceil" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// Rounds, with ties away from zero.
    Round = "math.round" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// Rounds, with ties to even.
    RoundEven = "math.roundeven" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// Rounds towards zero.
    Trunc = "math.trunc" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The square root.
    Sqrt = "math.sqrt" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// One over the square root.
    Rsqrt = "math.rsqrt" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The cube root.
    Cbrt = "math.cbrt" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// e to this power.
    Exp = "math.exp" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// 2 to this power.
    Exp2 = "math.exp2" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// `exp` minus 1.
    ExpM1 = "math.expm1" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The natural logarithm.
    Log = "math.log" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The logarithm to base 2.
    Log2 = "math.log2" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The logarithm to base 10.
    Log10 = "math.log10" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The natural logarithm of 1 plus this.
    Log1p = "math.log1p" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The sine.
    Sin = "math.sin" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The cosine.
    Cos = "math.cos" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The tangent.
    Tan = "math.tan" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The inverse sine.
    Asin = "math.asin" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The inverse cosine.
    Acos = "math.acos" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The inverse tangent.
    Atan = "math.atan" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The hyperbolic sine.
    Sinh = "math.sinh" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The hyperbolic cosine.
    Cosh = "math.cosh" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The hyperbolic tangent.
    Tanh = "math.tanh" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The inverse hyperbolic sine.
    Asinh = "math.asinh" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// The error function.
    Erf = "math.erf" {
        operands { operand: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_UNARY)
    }

    /// Raises to a power.
    PowF = "math.powf" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_BINARY)
    }

    /// The angle of the point `(rhs, lhs)`.
    Atan2 = "math.atan2" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_BINARY)
    }

    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySign = "math.copysign" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (FLOAT_BINARY)
    }

    /// The magnitude of a signed integer.
    AbsI = "math.absi" {
        operands { operand: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format ("$operand attr-dict `:` type($result)")
    }

    /// Counts the set bits.
    CountOnes = "math.ctpop" {
        operands { operand: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format ("$operand attr-dict `:` type($result)")
    }

    /// Counts the zeros above the highest set bit.
    CountLeadingZeros = "math.ctlz" {
        operands { operand: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format ("$operand attr-dict `:` type($result)")
    }

    /// Counts the zeros below the lowest set bit.
    CountTrailingZeros = "math.cttz" {
        operands { operand: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format ("$operand attr-dict `:` type($result)")
    }

    /// `a * b + c`, rounded once.
    Fma = "math.fma" {
        operands { a: One(FLOAT_LIKE), b: One(FLOAT_LIKE), c: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        properties { fastmath: Optional(FAST_MATH_FLAGS) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format ("$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }
}
