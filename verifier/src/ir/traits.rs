//! Facts about an op that the verifier and the passes both rely on.

use super::{OpDef, Rule};
use crate::version::Versions;

/// A fact about an op. Most are checked, in MLIR's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// Neither reads nor writes memory, and cannot trap: it may be moved, merged or dropped.
    Pure,
    /// Its two operands may change places.
    Commutative,
    /// It ends a block.
    Terminator,
    /// It hands its operands to whatever op is around it.
    ReturnLike,
    /// Its block needs no terminator.
    NoTerminator,
    /// Each region has at most one block.
    SingleBlock,
    /// A single block that ends with this op, which the custom form may leave out.
    ImplicitTerminator(&'static OpDef),
    /// Its regions take no arguments.
    NoRegionArguments,
    /// Uses in its regions need not follow their definitions.
    GraphRegion,
    /// Nothing in it uses a value from outside.
    IsolatedFromAbove,
    /// Its parent is one of these.
    HasParent(&'static [&'static str]),
    /// Others refer to it by its `sym_name`.
    Symbol,
    /// A symbol that is only a declaration if it has no block, and then cannot be public.
    DefinedByBody,
    /// It holds symbols.
    SymbolTable,
    /// Ends the life of each `memref.alloca` in it.
    AllocationScope,
    /// The values directly in it can be symbols of affine expressions.
    AffineScope,
    /// Ops in its regions may leave this dialect's prefix out.
    DefaultDialect(&'static str),
    /// `operandSegmentSizes` says how many operands each field has.
    AttrSizedOperands,
    /// Its operands have one type.
    SameTypeOperands,
    /// Its operands and results have one type.
    SameOperandsAndResultType,
    /// Its operands and results have one shape.
    SameOperandsAndResultShape,
    /// Applies lane by lane, so that vector operands and results all have one shape.
    Elementwise,
    /// Its results have the types that its relations and traits give them.
    InferredResults,
    /// A rule that MLIR runs among the traits, ahead of those listed after it.
    Rule(TraitRule),
}

impl Trait {
    /// A bit for each of the traits that have no parameter.
    pub const fn bits(mut traits: &[(Self, Versions)]) -> u32 {
        let mut bits = 0;
        while let [first, rest @ ..] = traits {
            bits |= first.0.bit();
            traits = rest;
        }
        bits
    }

    #[inline(always)]
    pub(super) const fn bit(self) -> u32 {
        1 << match self {
            Self::Pure => 0,
            Self::Commutative => 1,
            Self::Terminator => 2,
            Self::NoTerminator => 3,
            Self::SingleBlock => 4,
            Self::NoRegionArguments => 5,
            Self::GraphRegion => 6,
            Self::IsolatedFromAbove => 7,
            Self::Symbol => 8,
            Self::SymbolTable => 9,
            Self::AllocationScope => 10,
            Self::AttrSizedOperands => 11,
            Self::SameTypeOperands => 12,
            Self::SameOperandsAndResultType => 13,
            Self::SameOperandsAndResultShape => 14,
            Self::Elementwise => 15,
            Self::InferredResults => 16,
            Self::DefinedByBody => 17,
            Self::AffineScope => 18,
            _ => return 0,
        }
    }
}

/// What [`Trait::Rule`] runs.
#[derive(Clone, Copy, Debug)]
pub struct TraitRule(pub Rule);

/// Rules have no identity, and no op asks whether it has one.
impl PartialEq for TraitRule {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for TraitRule {}

impl PartialEq for OpDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}

impl std::fmt::Debug for OpDef {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name.fmt(formatter)
    }
}
