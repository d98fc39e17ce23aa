//! Enumerations and sets of flags, as attributes.

use std::hash::{Hash, Hasher};

use super::{Attr, AttrKind, Type};
use crate::version::{Version, Versions};

/// An enumeration, or a set of flags. Start from [`EnumDef::new`].
#[derive(Debug)]
pub struct EnumDef {
    /// The attribute's name without the `#`, such as `vector.kind`.
    pub name: &'static str,
    /// Each keyword, and the value that it is stored as. A value may have several keywords.
    pub cases: &'static [(&'static str, u64)],
    /// The keywords that only some versions have.
    pub limited: &'static [(&'static str, Versions)],
    /// What joins flags; an enumeration has none.
    pub separator: Option<&'static str>,
    /// How it is written.
    pub syntax: EnumSyntax,
    /// What MLIR's messages call it, and what they call its attribute.
    pub titles: Option<(&'static str, &'static str)>,
}

impl PartialEq for EnumDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.name == other.name
    }
}

impl Eq for EnumDef {}

impl Hash for EnumDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// How an enumeration is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EnumSyntax {
    /// `<add>` in a format, and `#vector.kind<add>` elsewhere.
    Bracketed,
    /// `static` in a format, and `#omp<schedulekind static>` elsewhere.
    Bare,
    /// `(to)` in a format, and `#omp<capture_clause (to)>` elsewhere.
    Parenthesized,
    /// `{type = private}` in a format, and `#omp<data_sharing_type{type = private}>` elsewhere.
    Braced,
    /// A keyword in a format, and a plain `i64` attribute elsewhere.
    Integer,
}

impl EnumDef {
    /// An enumeration that is the same in every version.
    pub const fn new(
        name: &'static str,
        syntax: EnumSyntax,
        cases: &'static [(&'static str, u64)],
    ) -> Self {
        Self {
            name,
            cases,
            limited: &[],
            separator: None,
            syntax,
            titles: None,
        }
    }

    /// The cases that `version` has.
    pub(crate) fn cases_in(
        &self,
        version: Version,
    ) -> impl Iterator<Item = (&'static str, u64)> + Clone {
        self.cases.iter().copied().filter(move |case| {
            (self.limited.iter())
                .all(|&(name, versions)| name != case.0 || versions.contains(version))
        })
    }

    /// The value of a keyword.
    pub fn value_of(&self, case: &str) -> Option<u64> {
        self.cases
            .iter()
            .find(|known| known.0 == case)
            .map(|known| known.1)
    }

    /// The first keyword of a value.
    pub fn case_of(&self, value: u64) -> Option<&'static str> {
        self.cases
            .iter()
            .find(|known| known.1 == value)
            .map(|known| known.0)
    }

    /// The attribute that holds a value.
    pub fn attribute(&'static self, value: u64) -> Attr {
        match self.syntax {
            EnumSyntax::Integer => Attr::integer(Type::I64, value as i64),
            _ => Attr::new(AttrKind::Enum(self, value)),
        }
    }

    /// The attribute for a case that the calling code names.
    pub fn case(&'static self, case: &str) -> Attr {
        self.attribute(self.value_of(case).expect("the enumeration has this case"))
    }

    /// The value of an attribute, if it belongs to this enumeration.
    pub fn value_in(&self, attr: &Attr) -> Option<u64> {
        match *attr.kind() {
            AttrKind::Enum(def, value) if def.name == self.name => Some(value),
            AttrKind::Integer(value, ty)
                if self.syntax == EnumSyntax::Integer && ty == Type::I64 =>
            {
                u64::try_from(value)
                    .ok()
                    .filter(|&value| self.case_of(value).is_some())
            }
            _ => None,
        }
    }

    /// The keyword of an attribute, if it belongs to this enumeration.
    pub fn case_in(&self, attr: &Attr) -> Option<&'static str> {
        self.case_of(self.value_in(attr)?)
    }
}
