//! Arrays of any element type and rank.

pub(crate) mod npy;
#[cfg(feature = "cli")]
mod rearrange;
mod view;

pub use self::view::{Element, View, ViewMut};
pub(crate) use self::view::{Layout, sealed};
use crate::abi::MAX_RANK;
use crate::scalar::ScalarType;

/// Coordinates, innermost first. Those past the rank are 0.
pub(crate) type Point = [i32; MAX_RANK];

/// A cache line, and the widest vector.
const ALIGNMENT: usize = 64;
/// Compiled code addresses elements with 32 bits.
const MAX_ELEMENTS: usize = i32::MAX as usize;

/// An array that owns its elements. Dimensions are listed innermost first.
#[derive(Debug)]
pub struct Array {
    ty: ScalarType,
    extents: Vec<usize>,
    strides: Vec<usize>,
    /// The elements start at the first aligned address.
    storage: Vec<u8>,
    start: usize,
}

pub(crate) fn dense_strides(extents: &[usize]) -> Vec<usize> {
    extents
        .iter()
        .scan(1usize, |next, extent| {
            Some(std::mem::replace(next, next.saturating_mul(*extent)))
        })
        .collect()
}

/// The number of elements from the first to the last.
fn spanned(extents: &[usize], strides: &[usize]) -> usize {
    let distances = extents
        .iter()
        .zip(strides)
        .map(|(extent, stride)| Some(extent.checked_sub(1)?.saturating_mul(*stride)));
    distances
        .into_iter()
        .try_fold(1usize, |total, distance| {
            Some(total.saturating_add(distance?))
        })
        .unwrap_or(0)
}

/// Every point from `start`, first dimension fastest.
pub(crate) fn points(start: Point, extents: &[usize]) -> impl Iterator<Item = Point> + use<'_> {
    std::iter::successors((!extents.contains(&0)).then_some(start), move |previous| {
        let mut point = *previous;
        for (dimension, extent) in extents.iter().enumerate() {
            if point[dimension].abs_diff(start[dimension]) as usize + 1 < *extent {
                point[dimension] += 1;
                return Some(point);
            }
            point[dimension] = start[dimension];
        }
        None
    })
}

/// Such as `u8[640, 480, 3]`.
pub(crate) fn type_text(ty: ScalarType, extents: &[usize]) -> String {
    format!("{ty}{extents:?}")
}

/// The bytes that an array spans, unless it is past a limit.
fn checked_bytes(ty: ScalarType, extents: &[usize], strides: &[usize]) -> Result<usize, String> {
    let count = spanned(extents, strides);
    if extents.len() > MAX_RANK {
        return Err(format!(
            "it has {} dimensions, and the limit is {MAX_RANK}",
            extents.len()
        ));
    }
    if count > MAX_ELEMENTS || extents.iter().any(|extent| *extent > MAX_ELEMENTS) {
        return Err(format!(
            "`{}` spans {count} elements, and the limit is {MAX_ELEMENTS}",
            type_text(ty, extents)
        ));
    }
    Ok(count * ty.bytes())
}

impl Array {
    /// Zeros with no gaps. The error says why there is no room for them.
    pub(crate) fn dense(ty: ScalarType, extents: &[usize]) -> Result<Self, String> {
        Self::strided(ty, extents, &dense_strides(extents), ALIGNMENT)
    }

    pub(crate) fn strided(
        ty: ScalarType,
        extents: &[usize],
        strides: &[usize],
        alignment: usize,
    ) -> Result<Self, String> {
        let bytes = checked_bytes(ty, extents, strides)?;
        let alignment = alignment.max(ALIGNMENT);
        // The system gives zeroed pages only when they are touched.
        let mut storage = bytemuck::allocation::try_zeroed_vec::<u8>(bytes + alignment)
            .map_err(|()| format!("there is not enough memory for {bytes} bytes"))?;
        let start = storage.as_ptr().addr().wrapping_neg() % alignment;
        storage.truncate(start + bytes);
        Ok(Self {
            ty,
            extents: extents.to_vec(),
            strides: strides.to_vec(),
            storage,
            start,
        })
    }

    /// The type of the elements.
    pub fn element_type(&self) -> ScalarType {
        self.ty
    }

    /// The size of each dimension.
    pub fn extents(&self) -> &[usize] {
        &self.extents
    }

    /// The distance between neighbours in each dimension, in elements. There are no gaps unless
    /// the pipeline declares strides.
    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// The elements as they lie in memory, if they are of type `T`.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        (T::TYPE == self.ty).then(|| view::elements_of(self.bytes()))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.storage[self.start..]
    }

    /// Lets `write` set the bytes, and then makes each `bool` valid.
    pub(crate) fn fill<T>(&mut self, write: impl FnOnce(&mut [u8]) -> T) -> T {
        let bytes = &mut self.storage[self.start..];
        let result = write(bytes);
        if self.ty == ScalarType::Bool {
            bytes
                .iter_mut()
                .for_each(|byte| *byte = (*byte != 0).into());
        }
        result
    }
}

impl<'a> From<&'a Array> for View<'a> {
    fn from(array: &'a Array) -> Self {
        Self::of_bytes(array.bytes(), array.ty, &array.extents, &array.strides)
    }
}

impl<'a> From<&'a mut Array> for ViewMut<'a> {
    fn from(array: &'a mut Array) -> Self {
        Self::of_bytes(
            &mut array.storage[array.start..],
            array.ty,
            &array.extents,
            &array.strides,
        )
    }
}
