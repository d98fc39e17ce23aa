//! What a declaration asks of a type or of an attribute.

use super::{Attr, AttrKind, EnumDef, Parametric, Type, TypeKind};
use crate::version::{Version, Versions};

/// The types that a field takes.
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// Completes "operand #0 must be ...".
    pub summary: &'static str,
    /// Whether it takes a type.
    pub accepts: fn(Type) -> bool,
    /// The one type that it accepts, which a format need not spell.
    pub only: Option<Type>,
    /// The wider kind of type that the custom parser insists on, where MLIR's does.
    pub class: Option<fn(Type) -> bool>,
    /// Whether any dialect's types can be of that class, so that it has no builtin name.
    pub is_interface: bool,
    /// What some versions have in its place.
    pub exceptions: &'static [(Versions, TypeConstraint)],
}

impl TypeConstraint {
    /// Sets `class`.
    pub const fn of_class(self, class: fn(Type) -> bool) -> Self {
        Self {
            class: Some(class),
            ..self
        }
    }

    /// Sets `exceptions`.
    pub const fn except(self, exceptions: &'static [(Versions, Self)]) -> Self {
        Self { exceptions, ..self }
    }

    /// The same constraint in other words.
    pub const fn worded(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    pub(super) fn as_in(self, version: Version) -> Self {
        exception(self.exceptions, version).unwrap_or(self)
    }

    /// The keyword of the one kind of builtin type in its class, if there is just one.
    pub(super) fn builtin_class(&self) -> Option<&'static str> {
        let element = Type::F32;
        let tensor = |shape| TypeKind::Tensor {
            shape,
            element,
            encoding: None,
        };
        let unranked = TypeKind::MemRef {
            shape: None,
            element,
            layout: None,
            space: None,
        };
        let samples = [
            ("function", Type::function(&[], &[])),
            ("integer", Type::I32),
            ("memref", Type::memref(&[], element)),
            ("tensor", Type::new(tensor(Some(Vec::new())))),
            ("unranked_memref", Type::new(unranked)),
            ("unranked_tensor", Type::new(tensor(None))),
            ("vector", Type::vector(&[1], element)),
        ];
        let class = self.class.filter(|_| !self.is_interface)?;
        let mut members = samples.into_iter().filter(|sample| class(sample.1));
        let (name, _) = members.next()?;
        members.next().is_none().then_some(name)
    }
}

/// The values that a property takes.
#[derive(Clone, Copy)]
pub struct AttrConstraint {
    /// Completes "failed to satisfy constraint: ...".
    pub summary: &'static str,
    /// Whether it takes a value.
    pub accepts: fn(&Attr) -> bool,
    /// How a format writes it.
    pub syntax: AttrSyntax,
    /// What the parser fills in and the custom printer leaves out. A built op may lack it.
    pub default: Option<fn() -> Attr>,
    /// Whether the generic form shows the default of an op that lacks the property.
    pub shows_default: bool,
    /// Makes an optional property a required one, for use among `exceptions`.
    pub is_required: bool,
    /// The wider kind of attribute that the property can store. The parser refuses any other, and
    /// leaves the rest of the constraint to the verifier.
    pub class: Option<fn(&Attr) -> bool>,
    /// What some versions have in its place.
    pub exceptions: &'static [(Versions, AttrConstraint)],
}

impl AttrConstraint {
    /// Sets `class`.
    pub const fn of_class(self, class: fn(&Attr) -> bool) -> Self {
        Self {
            class: Some(class),
            ..self
        }
    }

    /// Sets `exceptions`.
    pub const fn except(self, exceptions: &'static [(Versions, Self)]) -> Self {
        Self { exceptions, ..self }
    }

    /// The same constraint in other words.
    pub const fn worded(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Sets `is_required`.
    pub const fn required(self) -> Self {
        Self {
            is_required: true,
            ..self
        }
    }

    pub(super) fn as_in(self, version: Version) -> Self {
        exception(self.exceptions, version).unwrap_or(self)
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

fn exception<T: Copy>(exceptions: &[(Versions, T)], version: Version) -> Option<T> {
    let found = exceptions.iter().find(|known| known.0.contains(version));
    found.map(|known| known.1)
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
    /// A case, in the enumeration's own brackets.
    Enum(&'static EnumDef),
    /// A string, which no type follows.
    String,
    /// A dialect's attribute, without its name.
    Parametric(&'static Parametric),
}
