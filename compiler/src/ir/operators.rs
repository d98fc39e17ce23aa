//! The operators that work lane by lane, and the op that each stands for.

use std::cmp::Ordering;

use sylvite_verifier::dialects::{arith, math};
use sylvite_verifier::ir::{OpCode, OpDef};

use super::{Lane, Node, Value, dialect};

/// An op's name without its dialect, for output in a language that spells it alike.
pub(crate) fn mnemonic(def: &OpDef) -> &'static str {
    &def.name[def.dialect.name.len() + 1..]
}

/// A lanewise node without its operands, where rules and the folder know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Unary(Unary),
    Binary(Binary),
    Cast(Cast),
    CompareInts(IntTest),
    CompareFloats(FloatTest),
    Select,
}

impl Operator {
    pub(crate) const fn code(self) -> OpCode {
        match self {
            Self::Unary(operator) => operator.code(),
            Self::Binary(operator) => operator.code(),
            Self::Cast(cast) => cast.code(),
            Self::CompareInts(_) => arith::CmpI::CODE,
            Self::CompareFloats(_) => arith::CmpF::CODE,
            Self::Select => arith::Select::CODE,
        }
    }

    pub(crate) fn node(self, operands: &[Value]) -> Node<'static> {
        match self {
            Self::Unary(operator) => Node::Unary(operator, operands[0]),
            Self::Binary(operator) => Node::Binary(operator, operands[0], operands[1]),
            Self::Cast(cast) => Node::Cast(cast, operands[0]),
            Self::CompareInts(test) => Node::CompareInts(test, operands[0], operands[1]),
            Self::CompareFloats(test) => Node::CompareFloats(test, operands[0], operands[1]),
            Self::Select => Node::Select(operands[0], operands[1], operands[2]),
        }
    }
}

impl Node<'_> {
    pub(crate) fn operator(self) -> Option<Operator> {
        Some(match self {
            Self::Unary(operator, _) => Operator::Unary(operator),
            Self::Binary(operator, ..) => Operator::Binary(operator),
            Self::Cast(cast, _) => Operator::Cast(cast),
            Self::CompareInts(test, ..) => Operator::CompareInts(test),
            Self::CompareFloats(test, ..) => Operator::CompareFloats(test),
            Self::Select(..) => Operator::Select,
            _ => return None,
        })
    }

    /// Whether `legalize-operations` expands it for a machine that lacks it.
    pub(crate) fn is_fixed_point(self) -> bool {
        match self {
            Self::Unary(operator, _) => operator.is_fixed_point(),
            Self::Binary(operator, ..) => operator.is_fixed_point(),
            Self::Cast(cast, _) => cast.saturates(),
            _ => false,
        }
    }
}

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
        PairAddS dialect::PairAddS,
        PairAddU dialect::PairAddU,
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

impl Unary {
    pub(crate) fn is_fixed_point(self) -> bool {
        matches!(self, Self::PairAddS | Self::PairAddU)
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
        SatAddS dialect::SatAddS,
        SatAddU dialect::SatAddU,
        SatSubS dialect::SatSubS,
        SatSubU dialect::SatSubU,
        AverageFloor dialect::AverageFloor,
        AverageCeil dialect::AverageCeil,
        MulRound dialect::MulRound,
        SatMulRound dialect::SatMulRound,
        Dot2 dialect::Dot2,
        Lesser dialect::Lesser,
        Greater dialect::Greater,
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
                | SatAddS
                | SatAddU
                | AverageFloor
                | AverageCeil
                | MulRound
                | SatMulRound
                | Dot2
                | FAdd
                | FMul
        )
    }

    pub(crate) fn is_fixed_point(self) -> bool {
        (Self::SatAddS as u8..=Self::Dot2 as u8).contains(&(self as u8))
    }

    /// What a case of `arith::ATOMIC_KIND` combines with. None for `assign`.
    pub(crate) fn of_atomic_kind(kind: &str) -> Option<Self> {
        Some(match kind {
            "addf" => Self::FAdd,
            "addi" => Self::Add,
            "maximumf" => Self::Maximum,
            "maxs" => Self::MaxS,
            "maxu" => Self::MaxU,
            "minimumf" => Self::Minimum,
            "mins" => Self::MinS,
            "minu" => Self::MinU,
            "mulf" => Self::FMul,
            "muli" => Self::Mul,
            "ori" => Self::Or,
            "xori" => Self::Xor,
            "andi" => Self::And,
            "maxnumf" => Self::MaxNum,
            "minnumf" => Self::MinNum,
            _ => return None,
        })
    }

    /// The operand that it ignores, if it is one that reduces.
    pub(crate) fn neutral_bits(self, lane: Lane) -> u64 {
        match self {
            Self::FAdd => lane.float_bits(-0.0),
            Self::FMul => lane.float_bits(1.0),
            Self::MinNum | Self::MaxNum => lane.float_bits(f64::NAN),
            Self::Minimum => lane.float_bits(f64::INFINITY),
            Self::Maximum => lane.float_bits(f64::NEG_INFINITY),
            Self::Mul => 1,
            Self::And | Self::MinU => u64::MAX,
            Self::MinS => lane.sign_bit() - 1,
            Self::MaxS => lane.sign_bit(),
            _ => 0,
        }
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
            || matches!(self, SatAddS | SatSubS | MulRound | SatMulRound | Dot2)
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
        NarrowS dialect::NarrowS,
        NarrowU dialect::NarrowU,
    }
}

impl Cast {
    pub(crate) fn saturates(self) -> bool {
        matches!(self, Self::NarrowS | Self::NarrowU)
    }

    /// What converts between these integers: this, if it goes the right way.
    pub(crate) fn resizing(self, from: Lane, to: Lane) -> Self {
        match to.bits().cmp(&from.bits()) {
            Ordering::Less if !self.saturates() => Self::Trunc,
            Ordering::Equal => Self::Bits,
            _ => self,
        }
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
        Cos math::Cos, Cosh math::Cosh, Erf math::Erf, Erfc math::Erfc, Exp math::Exp, Exp2 math::Exp2,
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
            _ => mnemonic(self.def()),
        }
    }
}
