//! The types that back ends compute with: numbers, and vectors of them with one dimension.

use crate::scalar::{IntType, ScalarType, round_to_odd};

/// The type of a number, or of each lane of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    /// From 1 to 64 bits.
    Int(u32),
    Index,
    F16,
    BF16,
    F32,
    F64,
}

impl Lane {
    pub(crate) const BOOL: Self = Self::Int(1);

    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::Index | Self::F64 => 64,
        }
    }

    /// The size in memory.
    pub(crate) fn bytes(self) -> u32 {
        self.bits().div_ceil(8).next_power_of_two()
    }

    pub(crate) fn is_float(self) -> bool {
        !matches!(self, Self::Int(_) | Self::Index)
    }

    pub(crate) fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }

    /// Whether it uses every bit of its bytes, as a lane of a register must.
    pub(crate) fn fills_bytes(self) -> bool {
        self.bits() == self.bytes() * 8
    }

    /// All its bits set.
    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub(crate) fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub(crate) fn int_type(self, is_signed: bool) -> IntType {
        IntType {
            bits: self.bits(),
            is_signed,
        }
    }

    /// The same float in the language, which has no `bf16`.
    pub(crate) fn float_type(self) -> Option<ScalarType> {
        match self {
            Self::F16 => Some(ScalarType::F16),
            Self::F32 => Some(ScalarType::F32),
            Self::F64 => Some(ScalarType::F64),
            _ => None,
        }
    }

    /// Reads bits as a signed integer.
    pub(crate) fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    /// The bits of the nearest value of a float type.
    pub(crate) fn float_bits(self, value: f64) -> u64 {
        match self {
            Self::F16 => half::f16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::BF16 => half::bf16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub lane: Lane,
    /// 1 for a scalar.
    pub lanes: u32,
    pub is_vector: bool,
}

impl Shape {
    pub(crate) const INDEX: Self = Self::scalar(Lane::Index);

    pub(crate) const fn scalar(lane: Lane) -> Self {
        Self {
            lane,
            lanes: 1,
            is_vector: false,
        }
    }

    pub(crate) fn vector(lane: Lane, lanes: usize) -> Self {
        Self {
            lane,
            lanes: lanes as u32,
            is_vector: true,
        }
    }

    pub(crate) fn with(self, lane: Lane) -> Self {
        Self { lane, ..self }
    }

    /// The integers of the same width.
    pub(crate) fn as_integer(self) -> Self {
        self.with(Lane::Int(self.lane.bits()))
    }

    pub(crate) fn bytes(self) -> usize {
        self.lane.bytes() as usize * self.lanes as usize
    }
}
