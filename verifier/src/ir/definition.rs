//! What an op's declaration says: the table that its parser, printer and verifier all read.

use std::sync::OnceLock;

use super::{Attr, AttrKind, EnumDef, Op, OpCode, Parametric, Type};
use crate::diag::Diagnostic;

pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
/// Holds what an unregistered op has between `<` and `>`. No attribute can have an empty name.
pub const OPAQUE_PROPERTIES: &str = "";

/// What a rule gives. The verifier stops at an op's first error.
pub type Check = Result<(), Box<Diagnostic>>;
pub type Rule = for<'m> fn(Op<'m>) -> Check;

/// Passes if `holds`.
pub fn require<D: Into<Diagnostic>>(holds: bool, error: impl FnOnce() -> D) -> Check {
    if holds { Ok(()) } else { fail(error()) }
}

pub fn fail<T>(error: impl Into<Diagnostic>) -> Result<T, Box<Diagnostic>> {
    Err(Box::new(error.into()))
}

pub struct OpDef {
    pub code: OpCode,
    pub name: &'static str,
    pub documentation: &'static str,
    pub operands: &'static [Field],
    pub results: &'static [Field],
    pub properties: &'static [Property],
    /// Their operands and properties follow the op's own.
    pub clauses: &'static [&'static Clause],
    pub regions: &'static [RegionField],
    pub successors: &'static [(&'static str, Arity)],
    pub traits: &'static [Trait],
    /// [`Trait::bits`] of `traits`.
    pub trait_bits: u32,
    /// In the notation of MLIR's `assemblyFormat`. Empty if there is only the generic form.
    pub format: &'static str,
    /// Types that the format leaves out, and that must agree.
    pub relations: &'static [Relation],
    /// Run after the checks that the declaration implies.
    pub rules: &'static [Rule],
    /// Run after the ops inside have been verified.
    pub region_rules: &'static [Rule],
    /// Run after every op in the enclosing symbol table has been verified.
    pub symbol_rules: &'static [Rule],
    pub schema: OnceLock<Schema>,
}

/// An op's own operands and properties, followed by those of its clauses.
pub struct Schema {
    pub operands: Vec<Field>,
    pub properties: Vec<Property>,
    /// Where the values of each operand field are, and then those of each result field.
    pub(super) places: Vec<Place>,
    pub(super) compiled: OnceLock<super::format::Compiled>,
}

/// Where a field's values are among the operands or the results.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// One value, with this many before it.
    Front(usize),
    /// One value, with this many after it.
    Back(usize),
    /// All but this many at each end.
    Between(usize, usize),
    /// Several fields vary, so it depends on the op.
    Varying,
}

fn places(fields: &[Field], has_segments: bool) -> impl Iterator<Item = Place> {
    let are_single = |fields: &[Field]| fields.iter().all(|field| field.arity == Arity::One);
    (0..fields.len()).map(move |at| {
        let (before, after) = (&fields[..at], &fields[at + 1..]);
        match (are_single(before), fields[at].arity, are_single(after)) {
            _ if has_segments => Place::Varying,
            (true, Arity::One, _) => Place::Front(before.len()),
            (_, Arity::One, true) => Place::Back(after.len()),
            (true, _, true) => Place::Between(before.len(), after.len()),
            _ => Place::Varying,
        }
    })
}

impl OpDef {
    #[inline]
    pub fn has(&self, wanted: Trait) -> bool {
        match wanted.bit() {
            0 => self.traits.contains(&wanted),
            bit => self.trait_bits & bit != 0,
        }
    }

    #[inline]
    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| self.join_clauses())
    }

    fn join_clauses(&self) -> Schema {
        let clauses = || self.clauses.iter();
        let operands: Vec<_> = self
            .operands
            .iter()
            .chain(clauses().flat_map(|clause| clause.operands))
            .copied()
            .collect();
        Schema {
            places: places(&operands, self.has(Trait::AttrSizedOperands))
                .chain(places(self.results, false))
                .collect(),
            operands,
            properties: self
                .properties
                .iter()
                .chain(clauses().flat_map(|clause| clause.properties))
                .copied()
                .collect(),
            compiled: OnceLock::new(),
        }
    }
}

/// Operands, properties and syntax that several ops share.
pub struct Clause {
    pub operands: &'static [Field],
    pub properties: &'static [Property],
    /// One alternative of an `oilist`. A format's `clauses` stands for the list of them all.
    pub format: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A named group of operands or results.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub arity: Arity,
    pub constraint: TypeConstraint,
}

#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// Completes "operand #0 must be ...".
    pub summary: &'static str,
    pub accepts: fn(Type) -> bool,
    /// The one type that it accepts, which a format need not spell.
    pub only: Option<Type>,
    /// The wider kind of type that the custom parser insists on, where MLIR's does.
    pub class: Option<fn(Type) -> bool>,
}

impl TypeConstraint {
    pub const fn of_class(self, class: fn(Type) -> bool) -> Self {
        Self {
            class: Some(class),
            ..self
        }
    }
}

#[derive(Clone, Copy)]
pub struct Property {
    pub name: &'static str,
    /// `One` or `Optional`.
    pub arity: Arity,
    pub constraint: AttrConstraint,
}

#[derive(Clone, Copy)]
pub struct AttrConstraint {
    /// Completes "failed to satisfy constraint: ...".
    pub summary: &'static str,
    pub accepts: fn(&Attr) -> bool,
    pub syntax: AttrSyntax,
    /// What the parser fills in and the custom printer leaves out. A built op may lack it.
    pub default: Option<fn() -> Attr>,
    /// Whether the generic form shows the default of an op that lacks the property.
    pub shows_default: bool,
    /// The wider kind of attribute that the property can store. The parser refuses any other, and
    /// leaves the rest of the constraint to the verifier.
    pub class: Option<fn(&Attr) -> bool>,
}

impl AttrConstraint {
    pub const fn of_class(self, class: fn(&Attr) -> bool) -> Self {
        Self {
            class: Some(class),
            ..self
        }
    }

    pub(super) fn is_of_class(&self, attr: &Attr) -> bool {
        match (self.class, self.syntax) {
            (Some(class), _) => class(attr),
            (None, AttrSyntax::Number(ty)) if !ty.is_float() => attr.as_integer().is_some(),
            (None, AttrSyntax::DenseArray(element)) => {
                matches!(attr.kind(), AttrKind::DenseArray(own, _) if *own == element)
            }
            _ => (self.accepts)(attr),
        }
    }
}

/// How a property is written where a format names it.
#[derive(Clone, Copy)]
pub enum AttrSyntax {
    /// As anywhere else.
    Plain,
    /// Not at all: the optional group that it anchors stands for it.
    Unit,
    /// A number without its type.
    Number(Type),
    /// A string, as `@name`.
    SymbolName,
    /// `[1, 2]`.
    DenseArray(Type),
    Enum(&'static EnumDef),
    /// A string, which no type follows.
    String,
    /// A dialect's attribute, without its name.
    Parametric(&'static Parametric),
}

#[derive(Clone, Copy)]
pub struct RegionField {
    pub name: &'static str,
    pub blocks: Blocks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    Any,
    ExactlyOne,
    AtMostOne,
    AtLeastOne,
    /// Any number of regions, of one block each.
    VariadicOfOne,
}

/// The type of `target` follows from that of `source`. Each is an operand, result or property.
#[derive(Clone, Copy)]
pub struct Relation {
    pub target: &'static str,
    pub source: &'static str,
    pub derive: fn(Type) -> Type,
    /// Completes "failed to verify that ...". If it is empty, the relation only infers.
    pub summary: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// Neither reads nor writes memory, and cannot trap: it may be moved, merged or dropped.
    Pure,
    Commutative,
    Terminator,
    NoTerminator,
    SingleBlock,
    /// A single block that ends with this op, which the custom form may leave out.
    ImplicitTerminator(&'static str),
    NoRegionArguments,
    /// Uses in its regions need not follow their definitions.
    GraphRegion,
    IsolatedFromAbove,
    /// Its parent is one of these.
    HasParent(&'static [&'static str]),
    Symbol,
    SymbolTable,
    /// Ends the life of each `memref.alloca` in it.
    AllocationScope,
    /// Ops in its regions may leave this dialect's prefix out.
    DefaultDialect(&'static str),
    AttrSizedOperands,
    SameTypeOperands,
    SameOperandsAndResultType,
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
    pub const fn bits(mut traits: &[Self]) -> u32 {
        let mut bits = 0;
        while let [first, rest @ ..] = traits {
            (bits, traits) = (bits | first.bit(), rest);
        }
        bits
    }

    #[inline]
    const fn bit(self) -> u32 {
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
            _ => return 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TraitRule(pub Rule);

/// Rules have no identity, and no op asks whether it has one.
impl PartialEq for TraitRule {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for TraitRule {}
