//! Types. Each distinct one is allocated once and kept for the life of the process.

use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashSet;

use super::{Attr, AttrKind, Parametric};

/// A size, stride or offset that is written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// A type. Two are equal if their addresses are.
#[derive(Clone, Copy, Debug)]
pub struct Type(&'static TypeKind);

/// The contents of a [`Type`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// `index`.
    Index,
    /// `none`.
    None,
    /// With its width.
    Integer(u32, Signedness),
    /// A floating-point number.
    Float(FloatKind),
    /// `complex<part>`.
    Complex(Type),
    /// `tuple<parts>`.
    Tuple(Vec<Type>),
    /// `(inputs) -> results`.
    Function {
        /// What it takes.
        inputs: Vec<Type>,
        /// What it gives.
        results: Vec<Type>,
    },
    /// `scalable` has one flag for each dimension.
    Vector {
        /// Its sizes, outermost first.
        shape: Vec<i64>,
        /// Whether each size is multiplied by `vscale`.
        scalable: Vec<bool>,
        /// The type of a lane.
        element: Type,
    },
    /// Unranked without a shape.
    Tensor {
        /// Its sizes, which may be [`DYNAMIC`].
        shape: Option<Vec<i64>>,
        /// The type of an element.
        element: Type,
        /// What follows the element type.
        encoding: Option<Attr>,
    },
    /// Unranked without a shape. The identity layout and the default space are `None`.
    MemRef {
        /// Its sizes, which may be [`DYNAMIC`].
        shape: Option<Vec<i64>>,
        /// The type of an element.
        element: Type,
        /// Strides or an affine map.
        layout: Option<Attr>,
        /// The memory that it is in.
        space: Option<Attr>,
    },
    /// Such as `!llvm.ptr`. Its dialect gives the parameters their meaning.
    Dialect(&'static Parametric, Vec<Attr>),
    /// A type of an unknown dialect, as written.
    Opaque(String),
}

/// What an integer type says of its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i8`: each op decides.
    Signless,
    /// `si8`.
    Signed,
    /// `ui8`.
    Unsigned,
}

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    /// `f16`.
    F16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// A format that is only parsed and verified, such as `bf16`: its keyword and width.
    Other(&'static str, u32),
}

macro_rules! common_types {
    ($($name:ident = $kind:expr),* $(,)?) => {
        impl Type {
            $(#[doc = concat!("The type whose keyword is `", stringify!($name), "` in lower case.")]
            pub const $name: Self = {
                static KIND: TypeKind = $kind;
                Self(&KIND)
            };)*
        }

        static INTERNED: LazyLock<RwLock<FxHashSet<&'static TypeKind>>> =
            LazyLock::new(|| RwLock::new([$(Type::$name.0),*].into_iter().collect()));
    };
}

common_types! {
    INDEX = TypeKind::Index,
    NONE = TypeKind::None,
    I1 = TypeKind::Integer(1, Signedness::Signless),
    I8 = TypeKind::Integer(8, Signedness::Signless),
    I16 = TypeKind::Integer(16, Signedness::Signless),
    I32 = TypeKind::Integer(32, Signedness::Signless),
    I64 = TypeKind::Integer(64, Signedness::Signless),
    F16 = TypeKind::Float(FloatKind::F16),
    F32 = TypeKind::Float(FloatKind::F32),
    F64 = TypeKind::Float(FloatKind::F64),
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

/// By address, so the order of a hash table of types must never reach the output.
impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Type {
    /// The type with these contents.
    pub fn new(kind: TypeKind) -> Self {
        if let Some(known) = INTERNED
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&kind)
        {
            return Self(known);
        }
        let mut interned = INTERNED.write().unwrap_or_else(PoisonError::into_inner);
        let kind = interned
            .get(&kind)
            .copied()
            .unwrap_or_else(|| Box::leak(Box::new(kind)));
        interned.insert(kind);
        Self(kind)
    }

    /// A signless integer.
    pub fn integer(width: u32) -> Self {
        match width {
            1 => Self::I1,
            8 => Self::I8,
            16 => Self::I16,
            32 => Self::I32,
            64 => Self::I64,
            _ => Self::new(TypeKind::Integer(width, Signedness::Signless)),
        }
    }

    /// A vector with no scalable dimension.
    pub fn vector(shape: &[i64], element: Self) -> Self {
        Self::new(TypeKind::Vector {
            shape: shape.to_vec(),
            scalable: vec![false; shape.len()],
            element,
        })
    }

    /// A memref with the identity layout, in the default space.
    pub fn memref(shape: &[i64], element: Self) -> Self {
        Self::new(TypeKind::MemRef {
            shape: Some(shape.to_vec()),
            element,
            layout: None,
            space: None,
        })
    }

    /// A ranked tensor without an encoding.
    pub fn tensor(shape: &[i64], element: Self) -> Self {
        Self::new(TypeKind::Tensor {
            shape: Some(shape.to_vec()),
            element,
            encoding: None,
        })
    }

    /// `(inputs) -> results`.
    pub fn function(inputs: &[Self], results: &[Self]) -> Self {
        Self::new(TypeKind::Function {
            inputs: inputs.to_vec(),
            results: results.to_vec(),
        })
    }

    /// Its contents.
    #[inline]
    pub fn kind(self) -> &'static TypeKind {
        self.0
    }

    /// Whether it is `index`.
    pub fn is_index(self) -> bool {
        self == Self::INDEX
    }

    /// Whether it is an integer of any signedness, which `index` is not.
    pub fn is_integer(self) -> bool {
        matches!(self.0, TypeKind::Integer(..))
    }

    /// Whether it is an integer such as `i8`.
    pub fn is_signless_integer(self) -> bool {
        matches!(self.0, TypeKind::Integer(_, Signedness::Signless))
    }

    /// Whether it is a float of any format.
    pub fn is_float(self) -> bool {
        matches!(self.0, TypeKind::Float(_))
    }

    /// Whether it is a vector of any rank.
    pub fn is_vector(self) -> bool {
        matches!(self.0, TypeKind::Vector { .. })
    }

    /// Whether it is a tensor, ranked or not.
    pub fn is_tensor(self) -> bool {
        matches!(self.0, TypeKind::Tensor { .. })
    }

    /// Ranked or not.
    pub fn is_memref(self) -> bool {
        matches!(self.0, TypeKind::MemRef { .. })
    }

    /// Whether it is a vector, a tensor or a memref.
    pub fn is_shaped(self) -> bool {
        self.is_vector() || self.is_tensor() || self.is_memref()
    }

    /// The width of an integer or a float.
    pub fn bits(self) -> Option<u32> {
        match *self.0 {
            TypeKind::Integer(width, _) | TypeKind::Float(FloatKind::Other(_, width)) => {
                Some(width)
            }
            TypeKind::Float(FloatKind::F16) => Some(16),
            TypeKind::Float(FloatKind::F32) => Some(32),
            TypeKind::Float(FloatKind::F64) => Some(64),
            _ => None,
        }
    }

    /// The element of a vector, tensor or memref; any other type is its own.
    #[inline]
    pub fn element(self) -> Self {
        match *self.0 {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => element,
            _ => self,
        }
    }

    /// The same shape with another element, or just that element for a scalar.
    pub fn with_element(self, new: Self) -> Self {
        let mut kind = self.0.clone();
        match &mut kind {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => *element = new,
            _ => return new,
        }
        Self::new(kind)
    }

    /// Empty for a scalar and for an unranked type.
    #[inline]
    pub fn shape(self) -> &'static [i64] {
        match self.0 {
            TypeKind::Vector { shape, .. }
            | TypeKind::Tensor {
                shape: Some(shape), ..
            }
            | TypeKind::MemRef {
                shape: Some(shape), ..
            } => shape,
            _ => &[],
        }
    }

    /// What follows the element type of a tensor.
    pub fn encoding(self) -> Option<&'static Attr> {
        match self.0 {
            TypeKind::Tensor { encoding, .. } => encoding.as_ref(),
            _ => None,
        }
    }

    /// Whether it has a shape.
    pub fn is_ranked(self) -> bool {
        self.is_shaped()
            && !matches!(
                self.0,
                TypeKind::Tensor { shape: None, .. } | TypeKind::MemRef { shape: None, .. }
            )
    }

    /// How many dimensions it has.
    #[inline]
    pub fn rank(self) -> usize {
        self.shape().len()
    }

    /// One flag for each dimension of a vector.
    pub fn scalable(self) -> &'static [bool] {
        match self.0 {
            TypeKind::Vector { scalable, .. } => scalable,
            _ => &[],
        }
    }

    /// Whether any dimension is scalable.
    pub fn is_scalable(self) -> bool {
        self.scalable().contains(&true)
    }

    /// The product of the shape, which saturates: 1 for a scalar, and none if a size is dynamic.
    pub fn element_count(self) -> Option<i64> {
        self.shape().iter().try_fold(1, |count: i64, &size| {
            (size != DYNAMIC).then(|| count.saturating_mul(size))
        })
    }

    /// The inputs and results of a function type.
    pub fn signature(self) -> Option<(&'static [Self], &'static [Self])> {
        match self.0 {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The strides and the offset of a ranked memref whose layout has them.
    pub fn strides_and_offset(self) -> Option<(Vec<i64>, i64)> {
        let TypeKind::MemRef {
            shape: Some(shape),
            layout,
            ..
        } = self.0
        else {
            return None;
        };
        match layout.as_ref().map(Attr::kind) {
            Some(AttrKind::Strided { strides, offset }) => Some((strides.clone(), *offset)),
            Some(AttrKind::AffineMap(map)) => map.strides_and_offset(),
            Some(_) => None,
            None => {
                let mut strides = vec![1; shape.len()];
                for at in (1..shape.len()).rev() {
                    let is_known = strides[at] != DYNAMIC && shape[at] > 0;
                    strides[at - 1] = if is_known {
                        strides[at].saturating_mul(shape[at])
                    } else {
                        DYNAMIC
                    };
                }
                Some((strides, 0))
            }
        }
    }
}
