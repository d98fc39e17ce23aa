//! What an op's declaration says: the table that its parser, printer and verifier all read.

use std::sync::OnceLock;

use super::{AttrConstraint, Dialect, Op, OpCode, Schema, Trait, Type, TypeConstraint};
use crate::diag::Diagnostic;
use crate::version::{ALWAYS, Version, Versions};

/// The property that counts the operands of each field.
pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
/// Holds what an op has between `<` and `>` and does not declare. No attribute has an empty name.
pub(crate) const OPAQUE_PROPERTIES: &str = "";

/// What a rule gives. The verifier stops at an op's first error.
pub type Check = Result<(), Box<Diagnostic>>;
/// A check on one op.
pub type Rule = for<'m> fn(Op<'m>) -> Check;

/// Passes if `holds`.
#[inline]
pub fn require<D: Into<Diagnostic>>(holds: bool, error: impl FnOnce() -> D) -> Check {
    if holds { Ok(()) } else { fail(error()) }
}

/// Fails with `error`.
#[cold]
pub fn fail<T>(error: impl Into<Diagnostic>) -> Result<T, Box<Diagnostic>> {
    Err(Box::new(error.into()))
}

/// A rule that only some versions have.
pub fn only<'m, View: Into<Op<'m>> + Copy>(
    versions: Versions,
    rule: impl Fn(View) -> Check,
) -> impl Fn(View) -> Check {
    move |op| {
        if op.into().is_in(versions) {
            rule(op)
        } else {
            Ok(())
        }
    }
}

/// An op's declaration, as [`ops!`](crate::ops) makes it. It covers every version.
pub struct OpDef {
    /// Its dense number.
    pub code: OpCode,
    /// With its dialect, as in `arith.addi`.
    pub name: &'static str,
    /// The dialect that gives it its custom directives and its hooks.
    pub dialect: &'static Dialect,
    /// Those that can read it. Any can build it.
    pub versions: Versions,
    /// The declaration's doc comment.
    pub documentation: &'static str,
    /// Its own operands.
    pub operands: &'static [Field],
    /// Its results.
    pub results: &'static [Field],
    /// Its own properties.
    pub properties: &'static [Property],
    /// Their operands and properties follow the op's own.
    pub clauses: &'static [(&'static Clause, Versions)],
    /// Its regions.
    pub regions: &'static [RegionField],
    /// The name and the arity of each field of successors.
    pub successors: &'static [(&'static str, Arity)],
    /// They are checked in this order.
    pub traits: &'static [(Trait, Versions)],
    /// [`Trait::bits`] of `traits`.
    pub trait_bits: u32,
    /// In the notation of MLIR's `assemblyFormat`. A version takes the last one that it has, and
    /// without any it has only the generic form.
    pub formats: &'static [(&'static str, Versions)],
    /// Types that the format leaves out, and that must agree.
    pub relations: &'static [Relation],
    /// Run after the checks that the declaration implies.
    pub rules: &'static [Rule],
    /// Run after the ops inside have been verified.
    pub region_rules: &'static [Rule],
    /// Run after every op in the enclosing symbol table has been verified.
    pub symbol_rules: &'static [Rule],
    /// Worked out from the rest when it is first needed.
    pub schema: OnceLock<Box<Schema>>,
}

/// Stands for the declaration of any op that has none.
pub(super) static UNREGISTERED: OpDef = OpDef {
    code: OpCode::UNREGISTERED,
    name: "<unregistered>",
    dialect: &Dialect::named(""),
    versions: ALWAYS,
    documentation: "",
    operands: &[],
    results: &[],
    properties: &[],
    clauses: &[],
    regions: &[],
    successors: &[],
    traits: &[],
    trait_bits: 0,
    formats: &[],
    relations: &[],
    rules: &[],
    region_rules: &[],
    symbol_rules: &[],
    schema: OnceLock::new(),
};

impl OpDef {
    /// Whether it has the trait in any version.
    #[inline(always)]
    pub fn has(&self, wanted: Trait) -> bool {
        match wanted.bit() {
            0 => self.traits.iter().any(|known| known.0 == wanted),
            bit => self.trait_bits & bit != 0,
        }
    }

    /// What `version` calls it.
    #[inline]
    pub fn name_in(&self, version: Version) -> &'static str {
        if version != Version::Mlir15 {
            return self.name;
        }
        let mut renamed = self.dialect.former_names.iter();
        renamed.find(|it| it.1 == self).map_or(self.name, |it| it.0)
    }

    /// Its fields, with those of its clauses.
    #[inline]
    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| Box::new(Schema::of(self)))
    }
}

/// Operands, properties and syntax that several ops share.
pub struct Clause {
    /// Its operands.
    pub operands: &'static [Field],
    /// Its properties.
    pub properties: &'static [Property],
    /// One alternative of an `oilist`, chosen as an op's format is. A format's `clauses` stands for
    /// the list of them all.
    pub formats: &'static [(&'static str, Versions)],
}

/// How many values a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    Variadic,
}

/// A named group of operands or results.
#[derive(Clone, Copy)]
pub struct Field {
    /// As formats and accessors spell it.
    pub name: &'static str,
    /// How many values it holds.
    pub arity: Arity,
    /// What types they may have.
    pub constraint: TypeConstraint,
    /// In any other version, it is empty.
    pub versions: Versions,
}

/// An attribute that is part of an op's meaning.
#[derive(Clone, Copy)]
pub struct Property {
    /// As the generic form spells it.
    pub name: &'static str,
    /// `One` or `Optional`.
    pub arity: Arity,
    /// What values it may have.
    pub constraint: AttrConstraint,
    /// In any other version, an attribute of this name is a discardable one.
    pub versions: Versions,
}

/// A named region.
#[derive(Clone, Copy)]
pub struct RegionField {
    /// As formats and accessors spell it.
    pub name: &'static str,
    /// How many blocks it has.
    pub blocks: Blocks,
    /// Only an op's last regions may be missing from a version.
    pub versions: Versions,
}

/// How many blocks a region has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// Any number.
    Any,
    /// One.
    ExactlyOne,
    /// One or none.
    AtMostOne,
    /// One or more.
    AtLeastOne,
    /// Any number of regions, of one block each.
    VariadicOfOne,
}

/// One type follows from another. Each is that of an operand, a result or a property.
#[derive(Clone, Copy)]
pub struct Relation {
    /// The field whose type follows.
    pub target: &'static str,
    /// The field that it follows from.
    pub source: &'static str,
    /// Gives the target's type from the source's.
    pub derive: fn(Type) -> Type,
    /// Completes "failed to verify that ...". If it is empty, the relation only infers.
    pub summary: &'static str,
    /// Those that have it.
    pub versions: Versions,
}
