//! A dialect: its ops, its irregular syntax, its types and attributes, and its diagnostics.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Attr, Check, EnumDef, Op, OpDef, Parsed, Parser, Printer};
use crate::diag::Entry;
use crate::dialects::DIALECTS;

/// The name that the printer gives to one result of an op, in place of a number.
pub type ResultName = fn(Op, usize) -> Option<Cow<'static, str>>;

pub struct Dialect {
    pub name: &'static str,
    pub ops: &'static [&'static [&'static OpDef]],
    pub directives: &'static [Directive],
    pub enums: &'static [&'static EnumDef],
    /// For messages: an enumeration's name, its C++ type, and the C++ name of its attribute.
    pub enum_names: &'static [(&'static str, &'static str, &'static str)],
    pub types: &'static [Parametric],
    pub attributes: &'static [Parametric],
    pub catalogue: &'static [&'static [Entry]],
    /// Rewrites an older spelling of the op that has just been read, before it is built.
    pub upgrade: Option<fn(&mut Parser)>,
    pub result_name: Option<ResultName>,
    /// Whether printing a valid op in its custom form would change what it means.
    pub needs_generic_form: Option<fn(Op) -> bool>,
    /// Whether a generic op that it does not declare is accepted as opaque.
    pub allows_unknown_ops: bool,
}

/// What `custom<Name>(..)` in a format runs. Both halves get the field names of its arguments.
#[derive(Clone, Copy)]
pub struct Directive {
    pub name: &'static str,
    pub parse: fn(&mut Parser, &[&'static str]) -> Check,
    pub print: fn(&mut Printer, Op, &[&'static str]),
}

/// A dialect's type or attribute. Both halves handle what follows its name.
#[derive(Clone, Copy)]
pub struct Parametric {
    /// With the dialect, and without the `!` or `#`.
    pub name: &'static str,
    pub parse: fn(&mut Parser) -> Parsed<Vec<Attr>>,
    pub print: fn(&mut Printer, &[Attr]),
}

impl Dialect {
    /// A dialect with nothing in it.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            ops: &[],
            directives: &[],
            enums: &[],
            enum_names: &[],
            types: &[],
            attributes: &[],
            catalogue: &[],
            upgrade: None,
            result_name: None,
            needs_generic_form: None,
            allows_unknown_ops: false,
        }
    }

    /// The dialect of a name such as `arith.addi`.
    pub fn of(name: &str) -> Option<&'static Self> {
        let prefix = name.split_once('.').map_or(name, |(prefix, _)| prefix);
        DIALECTS
            .iter()
            .copied()
            .find(|dialect| dialect.name == prefix)
    }

    pub fn all_ops(&self) -> impl Iterator<Item = &'static OpDef> + use<> {
        self.ops.iter().flat_map(|ops| ops.iter().copied())
    }
}

impl OpDef {
    /// The op with this full name.
    pub fn named(name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, &OpDef>> = LazyLock::new(|| {
            let ops = DIALECTS.iter().flat_map(|dialect| dialect.all_ops());
            ops.map(|def| (def.name, def)).collect()
        });
        BY_NAME.get(name).copied()
    }
}

impl Parametric {
    pub(super) fn find(list: &'static [Self], name: &str) -> Option<&'static Self> {
        list.iter().find(|known| known.name == name)
    }
}
