//! The operators that work lane by lane, and the op that each stands for.

use sylvite_verifier::dialects::{arith, math};
use sylvite_verifier::ir::{OpCode, OpDef};

macro_rules! operators {
    ($(#[$doc:meta])* $kind:ident { $($operator:ident $view:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $kind { $($operator),* }

        impl $kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$operator),*];

            pub(crate) const fn code(self) -> OpCode {
                match self { $(Self::$operator => <$view>::CODE),* }
            }

            pub(crate) fn def(self) -> &'static OpDef {
                match self { $(Self::$operator => <$view>::DEF),* }
            }
        }
    };
}

macro_rules! predicates {
    ($(#[$doc:meta])* $kind:ident { $($test:ident $keyword:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $kind { $($test),* }

        impl $kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$test),*];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$test => $keyword),* }
            }
        }
    };
}

operators! {
    /// `expand-arith` removes those after `RoundEven`.
    Unary {
        Abs math::AbsI,
        CountOnes math::CountOnes,
        LeadingZeros math::CountLeadingZeros,
        TrailingZeros math::CountTrailingZeros,
        FNeg arith::NegF,
        FAbs math::AbsF,
        Sqrt math::Sqrt,
        Floor math::Floor,
        Ceil math::Ceil,
        Trunc math::Trunc,
        RoundEven math::RoundEven,
        Round math::Round,
        Rsqrt math::Rsqrt,
    }
}

operators! {
    /// `expand-arith` removes those after `FDiv`. The high half of a product is the second result
    /// of its op, and so is a carry.
    Binary {
        Add arith::AddI,
        Sub arith::SubI,
        Mul arith::MulI,
        MulHighS arith::MulSIExtended,
        MulHighU arith::MulUIExtended,
        DivS arith::DivSI,
        DivU arith::DivUI,
        RemS arith::RemSI,
        RemU arith::RemUI,
        And arith::AndI,
        Or arith::OrI,
        Xor arith::XOrI,
        Shl arith::ShLI,
        ShrS arith::ShRSI,
        ShrU arith::ShRUI,
        MinS arith::MinSI,
        MinU arith::MinUI,
        MaxS arith::MaxSI,
        MaxU arith::MaxUI,
        FAdd arith::AddF,
        FSub arith::SubF,
        FMul arith::MulF,
        FDiv arith::DivF,
        Carry arith::AddUIExtended,
        FloorDiv arith::FloorDivSI,
        CeilDivS arith::CeilDivSI,
        CeilDivU arith::CeilDivUI,
        IntPower math::IPowI,
        FloatPower math::FPowI,
        Minimum arith::MinimumF,
        Maximum arith::MaximumF,
        MinNum arith::MinNumF,
        MaxNum arith::MaxNumF,
        CopySign math::CopySign,
    }
}

impl Binary {
    pub(crate) fn commutes(self) -> bool {
        use Binary::*;
        matches!(
            self,
            Add | Mul
                | MulHighS
                | MulHighU
                | And
                | Or
                | Xor
                | MinS
                | MinU
                | MaxS
                | MaxU
                | FAdd
                | FMul
        )
    }

    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::ShrS | Self::ShrU)
    }

    pub(crate) fn divides(self) -> bool {
        use Binary::*;
        matches!(
            self,
            DivS | DivU | RemS | RemU | FloorDiv | CeilDivS | CeilDivU
        )
    }

    /// Whether it reads its operands as signed integers.
    pub(crate) fn is_signed(self) -> bool {
        use Binary::*;
        matches!(self, MulHighS | DivS | RemS | ShrS | MinS | MaxS)
    }

    /// The operator of the first result, for an op with two.
    pub(crate) fn low_half(self) -> Option<Self> {
        match self {
            Self::MulHighS | Self::MulHighU => Some(Self::Mul),
            Self::Carry => Some(Self::Add),
            _ => None,
        }
    }
}

operators! {
    /// A cast to or from `index` counts as one to or from `i64`.
    Cast {
        ExtS arith::ExtSI,
        ExtU arith::ExtUI,
        Trunc arith::TruncI,
        SToF arith::SIToFP,
        UToF arith::UIToFP,
        FToS arith::FPToSI,
        FToU arith::FPToUI,
        ExtF arith::ExtF,
        TruncF arith::TruncF,
        Bits arith::Bitcast,
    }
}

predicates! {
    /// In the order of MLIR's numbers for them.
    IntTest {
        Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge",
        Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
    }
}

impl IntTest {
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }
}

predicates! {
    /// In the order of MLIR's numbers for them. `expand-arith` leaves `Oeq` to `Ole`, and `Une`.
    FloatTest {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "true",
    }
}

operators! {
    /// The functions that C's math library has.
    Library {
        Acos math::Acos, Acosh math::Acosh, Asin math::Asin, Asinh math::Asinh,
        Atan math::Atan, Atan2 math::Atan2, Atanh math::Atanh, Cbrt math::Cbrt,
        Cos math::Cos, Cosh math::Cosh, Erf math::Erf, Exp math::Exp, Exp2 math::Exp2,
        Expm1 math::ExpM1, Log math::Log, Log10 math::Log10, Log1p math::Log1p,
        Log2 math::Log2, Pow math::PowF, Remainder arith::RemF, Sin math::Sin,
        Sinh math::Sinh, Tan math::Tan, Tanh math::Tanh,
    }
}

impl Library {
    /// The name of the C function for doubles. The one for floats adds an `f`.
    pub(crate) fn c_name(self) -> &'static str {
        match self {
            Self::Pow => "pow",
            Self::Remainder => "fmod",
            _ => self.def().name.trim_start_matches("math."),
        }
    }
}
