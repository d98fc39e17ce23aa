//! A dialect: its ops, its irregular syntax, its types and attributes, and its diagnostics.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Attr, Check, EnumDef, Op, OpDef, Parsed, Parser, Printer, builtin};
use crate::diag::Entry;
use crate::version::{SINCE_20, UNTIL_15, Version, Versions};

/// The name that the printer gives to one result of an op, in place of a number.
pub type ResultName = fn(Op, usize) -> Option<Cow<'static, str>>;
/// Changes the name and the value of a stored property to those that the generic form shows in the
/// op's version, or leaves the property out.
pub type Downgrade = for<'m> fn(Op<'m>, &'m str, &Attr) -> Option<(&'m str, Attr)>;

/// Ops, types and attributes that share a prefix. Start from [`Dialect::named`].
pub struct Dialect {
    /// The prefix, without its dot.
    pub name: &'static str,
    /// The `OPS` of each [`ops!`](crate::ops) block.
    pub ops: &'static [&'static [&'static OpDef]],
    /// What MLIR 15 calls those that have been renamed since.
    pub former_names: &'static [(&'static str, &'static OpDef)],
    /// What its formats can name in `custom<..>`.
    pub directives: &'static [Directive],
    /// The enumerations that can be written as attributes of their own.
    pub enums: &'static [&'static EnumDef],
    /// Its types.
    pub types: &'static [&'static Parametric],
    /// Those of its types that MLIR 22 lets a vector hold.
    pub lane_types: &'static [&'static Parametric],
    /// Its other attributes.
    pub attributes: &'static [&'static Parametric],
    /// The `CATALOGUE` of each [`diagnostics!`](crate::diagnostics) block.
    pub catalogue: &'static [&'static [Entry]],
    /// Rewrites a generic op that has just been read into the form in which it is stored.
    pub upgrade: Option<fn(&mut Parser)>,
    /// Undoes `upgrade` for the printer.
    pub downgrade: Option<Downgrade>,
    /// Suggests names for results.
    pub result_name: Option<ResultName>,
    /// Whether printing a valid op in its custom form would change what it means.
    pub needs_generic_form: Option<fn(Op) -> bool>,
    /// What becomes of a generic op that it does not declare.
    pub unknown_ops: UnknownOps,
}

/// When a dialect lets an op that it does not declare pass as opaque.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownOps {
    /// It declares every op that there is.
    Never,
    /// When unregistered dialects are allowed.
    OnRequest,
    /// In any case.
    Always,
}

/// What `custom<Name>(..)` in a format runs. Both halves get the field names of its arguments.
#[derive(Clone, Copy)]
pub struct Directive {
    /// As in `custom<Name>`.
    pub name: &'static str,
    /// Reads it, and fills the fields.
    pub parse: fn(&mut Parser, &[&'static str]) -> Check,
    /// Writes it.
    pub print: fn(&mut Printer, Op, &[&'static str]),
}

/// A dialect's type or attribute.
#[derive(Clone, Copy, Debug)]
pub struct Parametric {
    /// With the dialect, and without the `!` or `#`.
    pub name: &'static str,
    /// Reads what follows the name, and gives the parameters.
    pub parse: fn(&mut Parser) -> Parsed<Vec<Attr>>,
    /// Writes what follows the name.
    pub print: fn(&mut Printer, &[Attr]),
}

impl Parametric {
    /// One that has no parameters.
    pub const fn plain(name: &'static str) -> Self {
        Self {
            name,
            parse: |_| Ok(Vec::new()),
            print: |_, _| {},
        }
    }
}

impl PartialEq for Parametric {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Parametric {}

impl Hash for Parametric {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Dialect {
    /// A dialect with nothing in it.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            ops: &[],
            former_names: &[],
            directives: &[],
            enums: &[],
            types: &[],
            lane_types: &[],
            attributes: &[],
            catalogue: &[],
            upgrade: None,
            downgrade: None,
            result_name: None,
            needs_generic_form: None,
            unknown_ops: UnknownOps::Never,
        }
    }

    pub(super) fn declares_everything(&self) -> bool {
        self.unknown_ops == UnknownOps::Never
    }

    /// Its ops, of every version.
    pub fn all_ops(&self) -> impl Iterator<Item = &'static OpDef> + use<> {
        self.ops.iter().flat_map(|ops| ops.iter().copied())
    }
}

/// The dialects that a parser knows.
#[derive(Clone)]
pub struct Registry {
    dialects: Vec<&'static Dialect>,
    /// Each name, with the versions that know the op by it.
    ops: FxHashMap<&'static str, (&'static OpDef, Versions)>,
}

impl Registry {
    /// The `builtin` dialect and these.
    pub fn of(dialects: &[&'static Dialect]) -> Self {
        let blocks = dialects.iter().flat_map(|dialect| dialect.ops);
        let count = blocks.map(|ops| ops.len()).sum();
        let mut registry = Self {
            dialects: Vec::new(),
            ops: FxHashMap::with_capacity_and_hasher(count, FxBuildHasher),
        };
        for dialect in [&builtin::DIALECT].iter().chain(dialects) {
            registry.add(dialect);
        }
        registry
    }

    /// Adds a dialect, in place of any that has its name.
    pub fn add(&mut self, dialect: &'static Dialect) {
        if self.dialect_of(dialect.name).is_some() {
            self.dialects.retain(|known| known.name != dialect.name);
            self.ops.retain(|_, op| op.0.dialect.name != dialect.name);
        }
        self.dialects.push(dialect);
        (self.ops).extend(dialect.all_ops().map(|def| (def.name, (def, def.versions))));
        for &(former, def) in dialect.former_names {
            self.ops.insert(former, (def, UNTIL_15));
            self.ops.insert(def.name, (def, SINCE_20));
        }
    }

    /// In the order in which they were added.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The dialect of a name such as `arith.addi`.
    pub(super) fn dialect_of(&self, name: &str) -> Option<&'static Dialect> {
        let prefix = name.split_once('.').map_or(name, |(prefix, _)| prefix);
        (self.dialects.iter().copied()).find(|dialect| dialect.name == prefix)
    }

    /// The op with this full name, in whatever version.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.ops.get(name).map(|op| op.0)
    }

    /// The op that `version` knows by this name.
    #[inline]
    pub(super) fn op_in(&self, name: &str, version: Version) -> Option<&'static OpDef> {
        let &(def, versions) = self.ops.get(name)?;
        versions.contains(version).then_some(def)
    }

    /// The last release that has an op of this name.
    pub(super) fn newest_with(&self, name: &str) -> Option<Version> {
        self.ops.get(name)?.1.newest()
    }

    /// The names of the ops that `version` has.
    pub(super) fn op_names(&self, version: Version) -> impl Iterator<Item = &'static str> {
        let ops = self.dialects.iter().flat_map(|dialect| dialect.all_ops());
        ops.filter(move |def| def.versions.contains(version))
            .map(move |def| def.name_in(version))
    }
}
