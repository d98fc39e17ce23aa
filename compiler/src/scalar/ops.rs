//! The operations on single values.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    Negate,
    /// Logical on `bool`, bitwise on integers.
    Not,
    /// Keeps the type, so the most negative integer wraps to itself.
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Euclidean on integers, where a zero divisor gives 0.
    Divide,
    /// Integers only. Never negative, and 0 for a zero divisor.
    Remainder,
    /// `if a < b || b.is_nan() { a } else { b }`: a NaN is ignored, and two zeros give `b`.
    Min,
    /// `if a > b || b.is_nan() { a } else { b }`.
    Max,
    SaturatingAdd,
    SaturatingSubtract,
    And,
    Or,
    Xor,
    /// The amount is taken modulo the width.
    ShiftLeft,
    /// Arithmetic on signed types. The amount is taken modulo the width.
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

impl BinaryOp {
    pub(crate) fn is_comparison(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::NotEqual | Self::Less | Self::LessOrEqual
        )
    }
}

/// Functions of `f32` or `f64`. Those up to `Fma` are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MathFn {
    Floor,
    Ceil,
    /// Ties go to the even neighbour.
    Round,
    Trunc,
    Sqrt,
    Fma,
    Exp,
    Log,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
}

impl MathFn {
    /// Whether it is an exact function of one operand. These all preserve order.
    pub(crate) fn is_monotonic_and_exact(self) -> bool {
        matches!(
            self,
            Self::Floor | Self::Ceil | Self::Round | Self::Trunc | Self::Sqrt
        )
    }
}
