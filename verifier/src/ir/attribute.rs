//! Attributes: immutable values that share their storage when they are cloned.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::{AffineExpr, AffineMap, EnumDef, FloatKind, Parametric, Signedness, Type, TypeKind};

/// A constant, or a fact about an op. Two are equal if their contents are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attr(Arc<Hashed>);

/// The hash comes first, which settles most comparisons.
#[derive(Debug, PartialEq, Eq)]
struct Hashed {
    hash: u64,
    kind: AttrKind,
}

impl Hash for Attr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

/// The contents of an [`Attr`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrKind {
    /// Says only that it is there.
    Unit,
    /// Signless values are sign-extended from their width, so `true` is -1.
    Integer(i128, Type),
    /// The bits in the type's own format.
    Float(u128, Type),
    /// See [`string_bytes`](super::string_bytes) for bytes that are not UTF-8.
    String(String),
    /// A type.
    Type(Type),
    /// `[a, b]`.
    Array(Vec<Attr>),
    /// Sorted by name.
    Dictionary(Vec<(String, Attr)>),
    /// `@a::@b`.
    Symbol(Vec<String>),
    /// `array<T: ...>`. Integers are sign-extended, and floats are their bits.
    DenseArray(Type, Vec<i64>),
    /// `dense<...> : T`, with elements as in `DenseArray`. A splat has just one.
    DenseElements(Type, Vec<i64>),
    /// `affine_map<..>`.
    AffineMap(AffineMap),
    /// Each constraint is `== 0` (true) or `>= 0` (false).
    IntegerSet {
        /// How many dimensions it takes.
        dimensions: usize,
        /// How many symbols it takes.
        symbols: usize,
        /// All of them hold in the set.
        constraints: Vec<(AffineExpr, bool)>,
    },
    /// A memref's layout, in elements. Any number may be [`DYNAMIC`](super::DYNAMIC).
    Strided {
        /// One for each dimension.
        strides: Vec<i64>,
        /// Where the first element is.
        offset: i64,
    },
    /// A case of an enumeration, or a set of flags.
    Enum(&'static EnumDef, u64),
    /// Such as `#omp.version<..>`. Its dialect gives the parameters their meaning.
    Dialect(&'static Parametric, Vec<Attr>),
    /// What is kept only to be printed again, such as an unknown dialect's attribute.
    Opaque(String, Option<Type>),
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
    /// An attribute with these contents.
    pub fn new(kind: AttrKind) -> Self {
        let hash = FxBuildHasher.hash_one(&kind);
        Self(Arc::new(Hashed { hash, kind }))
    }

    /// Its contents.
    #[inline]
    pub fn kind(&self) -> &AttrKind {
        &self.0.kind
    }

    /// `unit`.
    pub fn unit() -> Self {
        Self::new(AttrKind::Unit)
    }

    /// An integer or an `index`, wrapped into its type.
    pub fn integer(ty: Type, value: i64) -> Self {
        Self::new(AttrKind::Integer(normalised(ty, value).into(), ty))
    }

    /// `true` or `false`.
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

    /// `array<element: values>`.
    pub fn dense_array(element: Type, values: &[i64]) -> Self {
        Self::new(AttrKind::DenseArray(element, values.to_vec()))
    }

    /// `"text"`.
    pub fn string(text: &str) -> Self {
        Self::new(AttrKind::String(text.to_owned()))
    }

    /// `@name`.
    pub fn symbol(name: &str) -> Self {
        Self::new(AttrKind::Symbol(vec![name.to_owned()]))
    }

    /// A type as an attribute.
    pub fn of_type(ty: Type) -> Self {
        Self::new(AttrKind::Type(ty))
    }

    /// `affine_map<map>`.
    pub fn affine_map(map: AffineMap) -> Self {
        Self::new(AttrKind::AffineMap(map))
    }

    /// `[elements]`.
    pub fn array(elements: Vec<Self>) -> Self {
        Self::new(AttrKind::Array(elements))
    }

    /// `{name = value}`. The names must differ.
    pub fn dictionary(mut entries: Vec<(String, Self)>) -> Self {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Self::new(AttrKind::Dictionary(entries))
    }

    /// The entries of a dictionary.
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

    /// The low 64 bits of an integer.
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

    /// The type that it holds.
    pub fn as_type(&self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The elements of `[a, b]`.
    pub fn as_array(&self) -> Option<&[Self]> {
        match self.kind() {
            AttrKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// The elements of `array<..>`.
    pub fn as_dense_array(&self) -> Option<&[i64]> {
        match self.kind() {
            AttrKind::DenseArray(_, values) => Some(values),
            _ => None,
        }
    }

    /// `array<T: 1, 2>` for `[1 : T, 2 : T]`, which is how MLIR 15 holds such a list.
    pub(crate) fn to_dense(&self, element: Type) -> Option<Self> {
        let number = |item: &Self| item.as_integer().filter(|_| item.ty() == Some(element));
        let numbers: Option<Vec<_>> = self.as_array()?.iter().map(number).collect();
        Some(Self::new(AttrKind::DenseArray(element, numbers?)))
    }

    /// Undoes [`to_dense`](Self::to_dense).
    pub(crate) fn to_list(&self) -> Option<Self> {
        let AttrKind::DenseArray(element, numbers) = self.kind() else {
            return None;
        };
        let items = numbers
            .iter()
            .map(|&number| Self::integer(*element, number));
        Some(Self::array(items.collect()))
    }

    /// The map that it holds.
    pub fn as_affine_map(&self) -> Option<&AffineMap> {
        match self.kind() {
            AttrKind::AffineMap(map) => Some(map),
            _ => None,
        }
    }
}
