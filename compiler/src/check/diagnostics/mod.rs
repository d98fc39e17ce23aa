//! The checker's diagnostics.

pub(crate) mod definitions;
pub(crate) mod directives;
pub(crate) mod generator;
pub(crate) mod names;
pub(crate) mod types;

pub(super) use self::definitions::{
    AlwaysFails, AmbiguousReduction, BareDomain, CoordinateCount, DeclaredRank,
    DomainInPureDefinition, ForeignVariable, HalfRange, HiddenDefinition, NoShape, NoSuchAxis,
    NotUniform, NotUpdatable, NotVariable, NothingToReduce, PlaceholderSize, RepeatedVariable,
    ScatterSizesDiffer, ShiftedSelfRead, TooManyDimensions, TwoDomains, UndefSkipsTuple,
    UnevenUndef, UpdateAfterUse,
};
pub(super) use self::directives::{
    ArgumentsWrong, DirectiveUnknown, DirectiveUnsupported, FactorNotPositive, OptionUnknown,
    TileListsDiffer,
};
pub(super) use self::generator::{
    ArgumentShape, BadAlignment, BadSettingText, ConflictingConstraints, MissingArgument, NoOutput,
    NoSuchArgument, NoSuchChoice, NotConstant, OutOfRange, SettingType, TooLarge, UndefinedOutput,
    UnsetConstant,
};
pub(super) use self::names::{
    ArgumentCount, Cycle, DuplicateName, ExternConflict, LetLostInLoop, Misplaced, NoSuchField,
    NoSuchMember, NotInImport, UndeclaredFunc, UnknownName, UnusedValue, UsedTooEarly,
};
pub(super) use self::types::{
    ConstantOverflow, CoordinateType, DeclaredType, DivisionByZero, EmulatedHalf, FixedNoise,
    FloatOverflow, HandleArithmetic, HandleCast, LerpWeight, LiteralRange, Mismatch,
    NarrowArithmetic, NoSuchType, NotCondition, OperandType, ReinterpretWidth, TupleSize,
    UnpassableType, UpdateType, WrongKind,
};
