//! The description of an array, which C knows as `sylvite_buffer`.

use std::mem::offset_of;
use std::ops::Range;

use crate::scalar::ScalarType;

pub(crate) const ABI_VERSION: i64 = 1;
/// The most dimensions that an array or a func has.
pub(crate) const MAX_RANK: usize = 8;

// Compiled code sees a descriptor as 64-bit words.
pub(crate) const VERSION: usize = offset_of!(Descriptor, version) / 8;
pub(crate) const DATA: usize = offset_of!(Descriptor, data) / 8;
pub(crate) const TYPE: usize = offset_of!(Descriptor, type_code) / 8;
pub(crate) const RANK: usize = offset_of!(Descriptor, rank) / 8;
pub(crate) const DIMENSIONS: usize = offset_of!(Descriptor, dimensions) / 8;
pub(crate) const WORDS: usize = size_of::<Descriptor>() / 8;
// The words of each dimension.
pub(crate) const FIRST: usize = offset_of!(Dimension, first) / 8;
pub(crate) const EXTENT: usize = offset_of!(Dimension, extent) / 8;
pub(crate) const STRIDE: usize = offset_of!(Dimension, stride) / 8;
pub(crate) const DIMENSION_WORDS: usize = size_of::<Dimension>() / 8;

/// A region of an array, as an extern stage receives it.
#[repr(C)]
#[derive(Debug)]
pub struct Descriptor {
    version: i64,
    /// The address of the first element.
    data: u64,
    type_code: i64,
    rank: i64,
    /// Innermost first.
    dimensions: [Dimension; MAX_RANK],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dimension {
    pub first: i64,
    pub extent: i64,
    /// In elements.
    pub stride: i64,
}

/// DLPack's type code in the low byte, and the width in bits above it.
pub(crate) fn type_code(ty: ScalarType) -> i64 {
    let code = match ty {
        ScalarType::Bool => 6,
        ScalarType::Handle => 3,
        _ if ty.is_float() => 2,
        _ if ty.is_unsigned() => 1,
        _ => 0,
    };
    code | (ty.bytes() as i64 * 8) << 8
}

impl Descriptor {
    pub(crate) fn new(
        data: *mut u8,
        ty: ScalarType,
        dimensions: impl Iterator<Item = Dimension>,
    ) -> Self {
        let mut descriptor = Self {
            version: ABI_VERSION,
            data: data.expose_provenance() as u64,
            type_code: type_code(ty),
            rank: 0,
            dimensions: Default::default(),
        };
        for (place, dimension) in descriptor.dimensions.iter_mut().zip(dimensions) {
            *place = dimension;
            descriptor.rank += 1;
        }
        descriptor
    }

    pub(crate) fn data(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.data as usize)
    }

    pub(crate) fn dimensions(&self) -> &[Dimension] {
        &self.dimensions[..self.rank as usize]
    }

    pub(crate) fn element_type(&self) -> Option<ScalarType> {
        let is_coded = |&ty: &ScalarType| type_code(ty) == self.type_code;
        ScalarType::ALL.into_iter().find(is_coded)
    }

    /// The coordinates that the region covers in each dimension.
    pub fn ranges(&self) -> Vec<Range<i32>> {
        let range = |it: &Dimension| it.first as i32..(it.first + it.extent) as i32;
        self.dimensions().iter().map(range).collect()
    }

    /// The address of the element at `point`, if the region holds it and is of type `ty`.
    pub(crate) fn address(&self, ty: ScalarType, point: &[i32]) -> Option<*mut u8> {
        if point.len() != self.dimensions().len() || type_code(ty) != self.type_code {
            return None;
        }
        let distance = |(&coordinate, it): (&i32, &Dimension)| {
            let steps = i64::from(coordinate) - it.first;
            (0..it.extent).contains(&steps).then(|| steps * it.stride)
        };
        let distances = point.iter().zip(self.dimensions()).map(distance);
        let offset = distances.sum::<Option<i64>>()? * ty.bytes() as i64;
        Some(self.data().wrapping_offset(offset as isize))
    }
}
