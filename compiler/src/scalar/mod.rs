//! Element types, single values of them, and their arithmetic.

pub(crate) mod fold;
mod ops;
#[cfg(test)]
pub(crate) mod samples;

use std::fmt;

use half::f16;

pub(crate) use self::ops::{BinaryOp, MathFn, UnaryOp};

/// Integers of any width from 1 to 64 bits. The IR has more of them than the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IntType {
    pub bits: u32,
    pub is_signed: bool,
}

impl IntType {
    /// The least and greatest value.
    pub(crate) fn limits(self) -> (i128, i128) {
        let count = 1i128 << self.bits;
        if self.is_signed {
            (-count / 2, count / 2 - 1)
        } else {
            (0, count - 1)
        }
    }

    /// The value of this type that has the low bits of `value`.
    pub(crate) fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits;
        if self.is_signed {
            value << unused >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        }
    }
}

/// The type of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ScalarType {
    /// One byte in memory, 0 or 1.
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
    /// An opaque pointer for extern code.
    Handle,
}

impl ScalarType {
    pub(crate) const ALL: [Self; 13] = [
        Self::Bool,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::U8,
        Self::U16,
        Self::U32,
        Self::U64,
        Self::F16,
        Self::F32,
        Self::F64,
        Self::Handle,
    ];

    pub(crate) fn name(self) -> &'static str {
        [
            "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64",
            "handle",
        ][self as usize]
    }

    /// The size in memory.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::Handle => 8,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        if self == Self::Bool {
            1
        } else {
            self.bytes() as u32 * 8
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub(crate) fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    /// The least and greatest value of a type that is not a float.
    pub(crate) fn limits(self) -> (i128, i128) {
        self.int_type().limits()
    }

    /// How the bits of a type that is not a float are read.
    pub(crate) fn int_type(self) -> IntType {
        IntType {
            bits: self.bits(),
            is_signed: self.is_signed(),
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One value. Two are equal when their types and bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    ty: ScalarType,
    bits: u64,
}

impl Scalar {
    /// Keeps as many low bits as the type has.
    pub(crate) fn from_bits(ty: ScalarType, bits: u64) -> Self {
        Self {
            ty,
            bits: bits & (u64::MAX >> (64 - ty.bits())),
        }
    }

    /// Wraps `value` into a type that is not a float.
    pub(crate) fn integer(ty: ScalarType, value: i128) -> Self {
        Self::from_bits(ty, value as u64)
    }

    pub(crate) fn boolean(value: bool) -> Self {
        Self::from_bits(ScalarType::Bool, value.into())
    }

    /// Rounds `value` to a float type, once.
    pub(crate) fn float(ty: ScalarType, value: f64) -> Self {
        let bits = match ty {
            ScalarType::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
            ScalarType::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Self { ty, bits }
    }

    /// The least and greatest value of a type, which are infinite for floats.
    pub(crate) fn extremes(ty: ScalarType) -> (Self, Self) {
        if ty.is_float() {
            (
                Self::float(ty, f64::NEG_INFINITY),
                Self::float(ty, f64::INFINITY),
            )
        } else {
            (
                Self::integer(ty, ty.limits().0),
                Self::integer(ty, ty.limits().1),
            )
        }
    }

    /// Whether the value is in `low..=high`, all of one type.
    pub(crate) fn is_within(self, low: Self, high: Self) -> bool {
        if self.ty.is_float() {
            (low.as_float()..=high.as_float()).contains(&self.as_float())
        } else {
            (low.as_integer()..=high.as_integer()).contains(&self.as_integer())
        }
    }

    /// The value's type.
    pub fn ty(self) -> ScalarType {
        self.ty
    }

    /// The bits, extended with zeros.
    pub(crate) fn bits(self) -> u64 {
        self.bits
    }

    /// The value of anything but a float.
    pub(crate) fn as_integer(self) -> i128 {
        self.ty.int_type().wrap(self.bits.into())
    }

    /// The value of a float.
    pub(crate) fn as_float(self) -> f64 {
        match self.ty {
            ScalarType::F16 => f16::from_bits(self.bits as u16).to_f64(),
            ScalarType::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }
}

/// The neighbour of `value` whose last bit is set, unless it is exact. Rounding that to a 16-bit
/// float is as good as rounding once, which `half`'s own `from_f64` does not do.
pub(crate) fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if value.is_nan() || f64::from(nearest) == value {
        return nearest;
    }
    let is_beyond = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(is_beyond)) | 1)
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            ScalarType::Bool => write!(f, "{}", self.bits != 0),
            ScalarType::F16 | ScalarType::F32 => write!(f, "{:?}", self.as_float() as f32),
            ScalarType::F64 => write!(f, "{:?}", self.as_float()),
            _ => write!(f, "{}", self.as_integer()),
        }
    }
}
