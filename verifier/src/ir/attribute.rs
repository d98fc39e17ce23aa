//! Attributes. Equal ones share one allocation, which is freed with the last of them.

use internment::ArcIntern;

use super::{AffineExpr, AffineMap, FloatKind, Signedness, Type, TypeKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attr(ArcIntern<AttrKind>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrKind {
    Unit,
    /// Signless values are sign-extended from their width, so `true` is -1.
    Integer(i128, Type),
    /// The bits in the type's own format.
    Float(u128, Type),
    String(String),
    Type(Type),
    Array(Vec<Attr>),
    /// Sorted by name.
    Dictionary(Vec<(String, Attr)>),
    /// `@a::@b`.
    Symbol(Vec<String>),
    /// `array<T: ...>`. Integers are sign-extended, and floats are their bits.
    DenseArray(Type, Vec<i64>),
    /// `dense<...> : T`, with elements as in `DenseArray`. A splat has just one.
    DenseElements(Type, Vec<i64>),
    AffineMap(AffineMap),
    /// Each constraint is `== 0` (true) or `>= 0` (false).
    IntegerSet {
        dimensions: usize,
        symbols: usize,
        constraints: Vec<(AffineExpr, bool)>,
    },
    Strided {
        strides: Vec<i64>,
        offset: i64,
    },
    Enum(&'static EnumDef, u64),
    /// Such as `#omp.version<..>`, named without the `#`. Its dialect reads the parameters.
    Dialect {
        name: &'static str,
        parameters: Vec<Attr>,
    },
    /// What is kept only to be printed again, such as an unknown dialect's attribute.
    Opaque(String, Option<Type>),
}

/// An enumeration, or a set of flags.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct EnumDef {
    /// The attribute's name without the `#`, such as `vector.kind`.
    pub name: &'static str,
    pub cases: &'static [(&'static str, u64)],
    /// What joins flags; an enumeration has none.
    pub separator: Option<&'static str>,
    pub syntax: EnumSyntax,
}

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
    pub fn value_of(&self, case: &str) -> Option<u64> {
        self.cases
            .iter()
            .find(|known| known.0 == case)
            .map(|known| known.1)
    }

    pub fn case_of(&self, value: u64) -> Option<&'static str> {
        self.cases
            .iter()
            .find(|known| known.1 == value)
            .map(|known| known.0)
    }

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

    pub fn case_in(&self, attr: &Attr) -> Option<&'static str> {
        self.case_of(self.value_in(attr)?)
    }
}

/// Wraps into an integer type of fewer than 64 bits. A signless value is sign-extended.
fn normalised(ty: Type, value: i64) -> i64 {
    match *ty.kind() {
        TypeKind::Integer(bits @ 1..64, Signedness::Unsigned) => value & (i64::MAX >> (63 - bits)),
        TypeKind::Integer(bits @ 1..64, _) => value << (64 - bits) >> (64 - bits),
        _ => value,
    }
}

impl Attr {
    pub fn new(kind: AttrKind) -> Self {
        Self(ArcIntern::new(kind))
    }

    #[inline]
    pub fn kind(&self) -> &AttrKind {
        &self.0
    }

    pub fn unit() -> Self {
        Self::new(AttrKind::Unit)
    }

    pub fn integer(ty: Type, value: i64) -> Self {
        Self::new(AttrKind::Integer(normalised(ty, value).into(), ty))
    }

    pub fn boolean(value: bool) -> Self {
        Self::integer(Type::I1, value.into())
    }

    /// A constant of a scalar type, or a splat of a vector type, from the bits of one element.
    pub fn from_bits(ty: Type, bits: u64) -> Self {
        match ty.kind() {
            TypeKind::Float(_) => Self::new(AttrKind::Float(bits.into(), ty)),
            _ if ty.is_shaped() => Self::dense(ty, &[bits as i64]),
            _ => Self::integer(ty, bits as i64),
        }
    }

    /// Every element of a vector or tensor, or one for a splat.
    pub fn dense(ty: Type, elements: &[i64]) -> Self {
        let mut elements: Vec<_> = elements
            .iter()
            .map(|&bits| normalised(ty.element(), bits))
            .collect();
        if elements.iter().all(|&bits| bits == elements[0]) {
            elements.truncate(1);
        }
        Self::new(AttrKind::DenseElements(ty, elements))
    }

    pub fn dense_array(element: Type, values: &[i64]) -> Self {
        Self::new(AttrKind::DenseArray(element, values.to_vec()))
    }

    pub fn string(text: &str) -> Self {
        Self::new(AttrKind::String(text.to_owned()))
    }

    pub fn symbol(name: &str) -> Self {
        Self::new(AttrKind::Symbol(vec![name.to_owned()]))
    }

    pub fn of_type(ty: Type) -> Self {
        Self::new(AttrKind::Type(ty))
    }

    pub fn array(elements: Vec<Self>) -> Self {
        Self::new(AttrKind::Array(elements))
    }

    pub fn dictionary(mut entries: Vec<(String, Self)>) -> Self {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Self::new(AttrKind::Dictionary(entries))
    }

    pub fn as_dictionary(&self) -> Option<&[(String, Self)]> {
        match self.kind() {
            AttrKind::Dictionary(entries) => Some(entries),
            _ => None,
        }
    }

    /// The type of a constant.
    pub fn ty(&self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Integer(_, ty) | AttrKind::Float(_, ty) | AttrKind::DenseElements(ty, _) => {
                Some(ty)
            }
            AttrKind::Opaque(_, ty) => ty,
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match *self.kind() {
            AttrKind::Integer(value, _) => Some(value as i64),
            _ => None,
        }
    }

    /// The value of an `f16`, `f32` or `f64`.
    pub fn as_float(&self) -> Option<f64> {
        let AttrKind::Float(bits, ty) = *self.kind() else {
            return None;
        };
        match ty.kind() {
            TypeKind::Float(FloatKind::F16) => Some(half::f16::from_bits(bits as u16).into()),
            TypeKind::Float(FloatKind::F32) => Some(f32::from_bits(bits as u32).into()),
            TypeKind::Float(FloatKind::F64) => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }

    /// The bits of element `at` of a constant; a scalar or a splat has the same at every position.
    #[inline]
    pub fn element_bits(&self, at: usize) -> Option<i64> {
        match self.kind() {
            AttrKind::Integer(value, _) => Some(*value as i64),
            AttrKind::Float(bits, _) => Some(*bits as i64),
            AttrKind::DenseElements(_, elements) => elements
                .get(if elements.len() == 1 { 0 } else { at })
                .copied(),
            _ => None,
        }
    }

    /// A string, or the name in a flat symbol reference.
    pub fn as_str(&self) -> Option<&str> {
        match self.kind() {
            AttrKind::String(text) => Some(text),
            AttrKind::Symbol(path) if path.len() == 1 => Some(&path[0]),
            _ => None,
        }
    }

    pub fn as_type(&self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&[Self]> {
        match self.kind() {
            AttrKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    pub fn as_dense_array(&self) -> Option<&[i64]> {
        match self.kind() {
            AttrKind::DenseArray(_, values) => Some(values),
            _ => None,
        }
    }

    pub fn as_affine_map(&self) -> Option<&AffineMap> {
        match self.kind() {
            AttrKind::AffineMap(map) => Some(map),
            _ => None,
        }
    }
}
