//! Borrowed arrays.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use half::f16;

use super::{Point, dense_strides};
use crate::scalar::{Scalar, ScalarType};

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// A Rust type that arrays and params can hold.
pub trait Element: Copy + Send + Sync + sealed::Sealed + 'static {
    /// What the language calls it.
    const TYPE: ScalarType;
}

macro_rules! elements {
    ($($rust:ty => $ty:ident, $bits:expr;)*) => {$(
        impl sealed::Sealed for $rust {}

        impl Element for $rust {
            const TYPE: ScalarType = ScalarType::$ty;
        }

        impl From<$rust> for Scalar {
            fn from(value: $rust) -> Self {
                Self::from_bits(ScalarType::$ty, $bits(value) as u64)
            }
        }
    )*};
}

elements! {
    bool => Bool, u8::from;
    i8 => I8, i8::cast_unsigned;
    i16 => I16, i16::cast_unsigned;
    i32 => I32, i32::cast_unsigned;
    i64 => I64, i64::cast_unsigned;
    u8 => U8, u8::from;
    u16 => U16, u16::from;
    u32 => U32, u32::from;
    u64 => U64, u64::from;
    f16 => F16, f16::to_bits;
    f32 => F32, f32::to_bits;
    f64 => F64, f64::to_bits;
}

impl<T> From<*mut T> for Scalar {
    /// A `handle`.
    fn from(pointer: *mut T) -> Self {
        Self::from_bits(ScalarType::Handle, pointer.expose_provenance() as u64)
    }
}

/// Where the elements of an array are. Every point within the extents is in borrowed memory.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    data: *mut u8,
    ty: ScalarType,
    extents: Vec<usize>,
    strides: Vec<usize>,
}

/// An array that a pipeline may read. Dimensions are listed innermost first, so `image(x, y)` has
/// the extents `[width, height]`. If they do not fit the data, the call reports it.
#[derive(Clone, Debug)]
pub struct View<'a> {
    layout: Result<Layout, String>,
    borrow: PhantomData<&'a [u8]>,
}

/// An array that a pipeline may write. See [`View`].
#[derive(Debug)]
pub struct ViewMut<'a> {
    layout: Result<Layout, String>,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: a view acts as a shared slice of elements, which are `Send` and `Sync`.
unsafe impl Send for View<'_> {}
// SAFETY: as above.
unsafe impl Sync for View<'_> {}
// SAFETY: it acts as a unique slice. It is not `Sync`, since `set` writes through `&self`.
unsafe impl Send for ViewMut<'_> {}

impl Layout {
    /// Checks that every point is among the `available` elements at `data`.
    fn new(
        data: *mut u8,
        ty: ScalarType,
        available: usize,
        extents: &[usize],
        strides: &[usize],
    ) -> Result<Self, String> {
        if extents.len() != strides.len() {
            return Err(format!(
                "it has {} extents but {} strides",
                extents.len(),
                strides.len()
            ));
        }
        if extents.iter().any(|extent| i32::try_from(*extent).is_err()) {
            return Err(format!("its extents {extents:?} do not fit `i32`"));
        }
        let needed = super::spanned(extents, strides);
        if needed > available {
            return Err(format!(
                "its extents {extents:?} need {needed} elements, and the data has {available}"
            ));
        }
        Ok(Self {
            data,
            ty,
            extents: extents.to_vec(),
            strides: strides.to_vec(),
        })
    }

    /// Threads write different points at once, so no two may share an element.
    fn distinct(self) -> Result<Self, String> {
        let mut dimensions: Vec<_> = self
            .strides
            .iter()
            .zip(&self.extents)
            .filter(|(_, extent)| **extent > 1)
            .collect();
        dimensions.sort();
        let nests = dimensions
            .into_iter()
            .try_fold(1, |spanned, (stride, extent)| {
                (*stride >= spanned)
                    .then(|| spanned.saturating_add(stride.saturating_mul(extent - 1)))
            });
        if nests.is_some() || self.extents.contains(&0) {
            Ok(self)
        } else {
            Err(format!(
                "its strides {:?} make its elements overlap",
                self.strides
            ))
        }
    }

    pub(crate) fn data(&self) -> *mut u8 {
        self.data
    }

    pub(crate) fn ty(&self) -> ScalarType {
        self.ty
    }

    pub(crate) fn extents(&self) -> &[usize] {
        &self.extents
    }

    pub(crate) fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// From the first element to the end of the last.
    pub(crate) fn spanned_bytes(&self) -> usize {
        super::spanned(&self.extents, &self.strides) * self.ty.bytes()
    }

    /// The stretches of bytes that the elements fill, counted from the first.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut dimensions: Vec<_> =
            std::iter::zip(self.strides.clone(), self.extents.clone()).collect();
        dimensions.sort();
        let mut length = 1;
        dimensions.retain(|&(stride, extent)| {
            let continues = extent == 1 || (extent > 0 && stride <= length);
            if continues {
                length += stride * (extent - 1);
            }
            !continues
        });
        let size = self.ty.bytes();
        let count = dimensions.iter().map(|(_, extent)| extent).product();
        (0..count).map(move |mut run: usize| {
            let mut start = 0;
            for (stride, extent) in &dimensions {
                start += run % extent * stride;
                run /= extent;
            }
            start * size..(start + length) * size
        })
    }

    /// The element at `point`, or the dimension in which it is outside.
    fn address(&self, point: &Point) -> Result<*mut u8, usize> {
        let mut offset = 0;
        for (dimension, (extent, stride)) in self.extents.iter().zip(&self.strides).enumerate() {
            offset += usize::try_from(point[dimension])
                .ok()
                .filter(|coordinate| coordinate < extent)
                .ok_or(dimension)?
                .wrapping_mul(*stride);
        }
        Ok(self.data.wrapping_add(offset * self.ty.bytes()))
    }

    /// The bits at `point`, or the dimension in which it is outside.
    pub(crate) fn get(&self, point: &Point) -> Result<u64, usize> {
        let address = self.address(point)?;
        // SAFETY: the point is within the extents, and a layout is lent only by its view.
        Ok(unsafe {
            match self.ty.bytes() {
                1 => address.read().into(),
                2 => address.cast::<u16>().read().into(),
                4 => address.cast::<u32>().read().into(),
                _ => address.cast::<u64>().read(),
            }
        })
    }
}

impl<'a> View<'a> {
    /// A view with no gaps.
    pub fn new<T: Element>(data: &'a [T], extents: &[usize]) -> Self {
        Self::strided(data, extents, &dense_strides(extents))
    }

    /// A view whose neighbours are `strides` elements apart.
    pub fn strided<T: Element>(data: &'a [T], extents: &[usize], strides: &[usize]) -> Self {
        Self {
            layout: Layout::new(
                data.as_ptr().cast_mut().cast(),
                T::TYPE,
                data.len(),
                extents,
                strides,
            ),
            borrow: PhantomData,
        }
    }

    /// `bytes` is aligned for `ty`, and holds valid values of it.
    pub(super) fn of_bytes(
        bytes: &'a [u8],
        ty: ScalarType,
        extents: &[usize],
        strides: &[usize],
    ) -> Self {
        Self {
            layout: Layout::new(
                bytes.as_ptr().cast_mut(),
                ty,
                bytes.len() / ty.bytes(),
                extents,
                strides,
            ),
            borrow: PhantomData,
        }
    }

    pub(crate) fn layout(&self) -> Result<&Layout, &str> {
        self.layout.as_ref().map_err(String::as_str)
    }
}

impl<'a> ViewMut<'a> {
    /// A view with no gaps.
    pub fn new<T: Element>(data: &'a mut [T], extents: &[usize]) -> Self {
        Self::strided(data, extents, &dense_strides(extents))
    }

    /// A view whose neighbours are `strides` elements apart.
    pub fn strided<T: Element>(data: &'a mut [T], extents: &[usize], strides: &[usize]) -> Self {
        let layout = Layout::new(
            data.as_mut_ptr().cast(),
            T::TYPE,
            data.len(),
            extents,
            strides,
        );
        Self {
            layout: layout.and_then(Layout::distinct),
            borrow: PhantomData,
        }
    }

    /// `bytes` is aligned for `ty`.
    pub(super) fn of_bytes(
        bytes: &'a mut [u8],
        ty: ScalarType,
        extents: &[usize],
        strides: &[usize],
    ) -> Self {
        let layout = Layout::new(
            bytes.as_mut_ptr(),
            ty,
            bytes.len() / ty.bytes(),
            extents,
            strides,
        );
        Self {
            layout: layout.and_then(Layout::distinct),
            borrow: PhantomData,
        }
    }

    pub(crate) fn layout(&self) -> Result<&Layout, &str> {
        self.layout.as_ref().map_err(String::as_str)
    }

    /// Does nothing at a point that is outside.
    pub(crate) fn set(&self, point: &Point, bits: u64) {
        let Some((Ok(address), ty)) = self
            .layout
            .as_ref()
            .ok()
            .map(|layout| (layout.address(point), layout.ty))
        else {
            return;
        };
        // SAFETY: the point is within the extents of memory that only this view and thread can reach.
        unsafe {
            match ty.bytes() {
                _ if ty == ScalarType::Bool => address.write((bits != 0).into()),
                1 => address.write(bits as u8),
                2 => address.cast::<u16>().write(bits as u16),
                4 => address.cast::<u32>().write(bits as u32),
                _ => address.cast::<u64>().write(bits),
            }
        }
    }
}

/// The elements in `bytes`, which is aligned for `T` and holds valid values of it.
pub(super) fn elements_of<T: Element>(bytes: &[u8]) -> &[T] {
    // SAFETY: as said above; an `Array` keeps both true.
    unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) }
}

impl<'a, T: Element> From<&'a [T]> for View<'a> {
    /// A view of one dimension.
    fn from(data: &'a [T]) -> Self {
        Self::new(data, &[data.len()])
    }
}

impl<'a, T: Element> From<&'a mut [T]> for ViewMut<'a> {
    /// A view of one dimension.
    fn from(data: &'a mut [T]) -> Self {
        let length = data.len();
        Self::new(data, &[length])
    }
}

/// `ndarray` lists the innermost dimension last.
#[cfg(feature = "ndarray")]
fn reversed<T: Element>(
    data: *mut T,
    shape: &[usize],
    strides: &[isize],
) -> Result<Layout, String> {
    let forward = |(stride, extent): (&isize, &usize)| {
        if *extent > 1 {
            usize::try_from(*stride)
        } else {
            Ok(1)
        }
    };
    let strides: Result<Vec<_>, _> = strides.iter().zip(shape).rev().map(forward).collect();
    let strides = strides.map_err(|_| "it has a negative stride".to_owned())?;
    Layout::new(
        data.cast(),
        T::TYPE,
        usize::MAX,
        &shape.iter().rev().copied().collect::<Vec<_>>(),
        &strides,
    )
}

#[cfg(feature = "ndarray")]
impl<'a, T: Element, D: ndarray::Dimension> From<ndarray::ArrayView<'a, T, D>> for View<'a> {
    /// `array[[c, y, x]]` is `image(x, y, c)`.
    fn from(array: ndarray::ArrayView<'a, T, D>) -> Self {
        Self {
            layout: reversed(array.as_ptr().cast_mut(), array.shape(), array.strides()),
            borrow: PhantomData,
        }
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Element, D: ndarray::Dimension> From<ndarray::ArrayViewMut<'a, T, D>> for ViewMut<'a> {
    /// `array[[c, y, x]]` is `image(x, y, c)`.
    fn from(mut array: ndarray::ArrayViewMut<'a, T, D>) -> Self {
        Self {
            layout: reversed(array.as_mut_ptr(), array.shape(), array.strides()),
            borrow: PhantomData,
        }
    }
}
