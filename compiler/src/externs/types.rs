//! The Rust types of extern functions.

use std::ffi::c_void;

use crate::abi::descriptor::Dimension;
use crate::abi::{CType, Descriptor, FunctionType};
use crate::array::{Element, Layout, Point, sealed::Sealed};
use crate::scalar::ScalarType;

impl Descriptor {
    /// Of an array whose first element has the coordinates `start`.
    pub(crate) fn of(layout: &Layout, start: &Point) -> Self {
        // What does not fit a word is too large for the entry checks too.
        let word = |number: usize| number.try_into().unwrap_or(i64::MAX);
        let sizes = layout.extents().iter().zip(layout.strides());
        let dimensions = sizes
            .zip(start)
            .map(|((&extent, &stride), &first)| Dimension {
                first: first.into(),
                extent: word(extent),
                stride: word(stride),
            });
        Self::new(layout.data(), layout.ty(), dimensions)
    }

    /// The address of the element at `point`, if the region holds it and is of type `T`.
    pub fn element<T: Element>(&self, point: &[i32]) -> Option<*mut T> {
        Some(self.address(T::TYPE, point)?.cast())
    }
}

/// A type that an extern function may take or give: a number, a `bool`, `*mut c_void` for a
/// `handle`, or `*const Descriptor` for an array.
pub trait Passable: Sealed {
    #[doc(hidden)]
    const C_TYPE: CType;
}

macro_rules! passable {
    ($($rust:ty => $scalar:ident),*) => {$(
        impl Passable for $rust {
            const C_TYPE: CType = CType::Scalar(ScalarType::$scalar);
        }
    )*};
}

passable! {
    bool => Bool, i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32, u64 => U64,
    f32 => F32, f64 => F64, *mut c_void => Handle
}

impl Sealed for *mut c_void {}
impl Sealed for *const Descriptor {}

impl Passable for *const Descriptor {
    const C_TYPE: CType = CType::Array;
}

/// An `extern "C" fn` of up to eight [`Passable`] arguments.
pub trait ExternFunction: Sealed {
    /// Its address and its type.
    #[doc(hidden)]
    fn describe(self) -> (usize, FunctionType);
}

macro_rules! extern_functions {
    ($($first:ident $($rest:ident)*)?) => {
        impl<R: Passable $(, $first: Passable $(, $rest: Passable)*)?> Sealed for extern "C" fn($($first $(, $rest)*)?) -> R {}

        impl<R: Passable $(, $first: Passable $(, $rest: Passable)*)?> ExternFunction for extern "C" fn($($first $(, $rest)*)?) -> R {
            fn describe(self) -> (usize, FunctionType) {
                let parameters = vec![$($first::C_TYPE $(, $rest::C_TYPE)*)?];
                (self as usize, FunctionType { parameters, result: R::C_TYPE })
            }
        }

        $(extern_functions!($($rest)*);)?
    };
}

extern_functions!(A B C D E F G H);
