//! The operators that work lane by lane, with the names of their ops.

macro_rules! operators {
    ($(#[$doc:meta])* $kind:ident { $($operator:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $kind { $($operator),* }

        impl $kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$operator),*];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$operator => $name),* }
            }
        }
    };
}

operators! {
    /// `expand-arith` removes those after `RoundEven`.
    Unary {
        Abs "math.absi",
        CountOnes "math.ctpop",
        LeadingZeros "math.ctlz",
        TrailingZeros "math.cttz",
        FNeg "arith.negf",
        FAbs "math.absf",
        Sqrt "math.sqrt",
        Floor "math.floor",
        Ceil "math.ceil",
        Trunc "math.trunc",
        RoundEven "math.roundeven",
        Round "math.round",
        Rsqrt "math.rsqrt",
    }
}

operators! {
    /// `expand-arith` removes those after `FDiv`. The high half of a product is the second result
    /// of its op, and so is a carry.
    Binary {
        Add "arith.addi",
        Sub "arith.subi",
        Mul "arith.muli",
        MulHighS "arith.mulsi_extended",
        MulHighU "arith.mului_extended",
        DivS "arith.divsi",
        DivU "arith.divui",
        RemS "arith.remsi",
        RemU "arith.remui",
        And "arith.andi",
        Or "arith.ori",
        Xor "arith.xori",
        Shl "arith.shli",
        ShrS "arith.shrsi",
        ShrU "arith.shrui",
        MinS "arith.minsi",
        MinU "arith.minui",
        MaxS "arith.maxsi",
        MaxU "arith.maxui",
        FAdd "arith.addf",
        FSub "arith.subf",
        FMul "arith.mulf",
        FDiv "arith.divf",
        Carry "arith.addui_extended",
        FloorDiv "arith.floordivsi",
        CeilDivS "arith.ceildivsi",
        CeilDivU "arith.ceildivui",
        IntPower "math.ipowi",
        FloatPower "math.fpowi",
        Minimum "arith.minimumf",
        Maximum "arith.maximumf",
        MinNum "arith.minnumf",
        MaxNum "arith.maxnumf",
        CopySign "math.copysign",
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
        ExtS "arith.extsi",
        ExtU "arith.extui",
        Trunc "arith.trunci",
        SToF "arith.sitofp",
        UToF "arith.uitofp",
        FToS "arith.fptosi",
        FToU "arith.fptoui",
        ExtF "arith.extf",
        TruncF "arith.truncf",
        Bits "arith.bitcast",
    }
}

operators! {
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

operators! {
    /// In the order of MLIR's numbers for them. `expand-arith` leaves `Oeq` to `Ole`, and `Une`.
    FloatTest {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "true",
    }
}

operators! {
    /// The functions that C's math library has.
    Library {
        Acos "math.acos", Acosh "math.acosh", Asin "math.asin", Asinh "math.asinh",
        Atan "math.atan", Atan2 "math.atan2", Atanh "math.atanh", Cbrt "math.cbrt",
        Cos "math.cos", Cosh "math.cosh", Erf "math.erf", Exp "math.exp", Exp2 "math.exp2",
        Expm1 "math.expm1", Log "math.log", Log10 "math.log10", Log1p "math.log1p",
        Log2 "math.log2", Pow "math.powf", Remainder "arith.remf", Sin "math.sin",
        Sinh "math.sinh", Tan "math.tan", Tanh "math.tanh",
    }
}

impl Library {
    /// The name of the C function for doubles. The one for floats adds an `f`.
    pub(crate) fn c_name(self) -> &'static str {
        match self {
            Self::Pow => "pow",
            Self::Remainder => "fmod",
            _ => self.name().trim_start_matches("math."),
        }
    }
}
