//! The C functions that `extern` declarations name.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Diagnostic, Reported, Sink};

use super::diagnostics::{ExternSignature, NoSuchSymbol, UncallableExtern};
use crate::array::{Element, Layout, Point, sealed::Sealed};
use crate::lower::abi::{ABI_VERSION, type_code};
use crate::pipeline::{Body, ExternArgument, MAX_RANK, Name, Pipeline, Scalar, ScalarType, Source};

/// A region of an array, as an extern stage receives it.
#[repr(C)]
#[derive(Debug)]
pub struct Descriptor {
    version: i64,
    data: u64,
    type_code: i64,
    rank: i64,
    /// The first coordinate, extent and stride of each dimension.
    dimensions: [[i64; 3]; MAX_RANK],
}

impl Descriptor {
    pub(crate) fn new(layout: &Layout, start: &Point) -> Self {
        let mut dimensions = [[0; 3]; MAX_RANK];
        for (position, (extent, stride)) in
            layout.extents().iter().zip(layout.strides()).enumerate()
        {
            dimensions[position] = [start[position].into(), *extent as i64, *stride as i64];
        }
        let (data, rank) = (
            layout.data().expose_provenance() as u64,
            layout.extents().len() as i64,
        );
        Self {
            version: ABI_VERSION,
            data,
            type_code: type_code(layout.ty()),
            rank,
            dimensions,
        }
    }

    /// The coordinates that the region covers in each dimension.
    pub fn ranges(&self) -> Vec<std::ops::Range<i32>> {
        self.dimensions[..self.rank as usize]
            .iter()
            .map(|[first, extent, _]| *first as i32..(first + extent) as i32)
            .collect()
    }

    /// The address of the element at `point`, if the region holds it and is of type `T`.
    pub fn element<T: Element>(&self, point: &[i32]) -> Option<*mut T> {
        let offsets =
            point
                .iter()
                .zip(&self.dimensions)
                .map(|(coordinate, [first, extent, stride])| {
                    Some(i64::from(*coordinate) - first)
                        .filter(|steps| (0..*extent).contains(steps))
                        .map(|steps| steps * stride)
                });
        let offset = offsets
            .sum::<Option<i64>>()
            .filter(|_| point.len() as i64 == self.rank && type_code(T::TYPE) == self.type_code)?;
        Some(
            std::ptr::with_exposed_provenance_mut::<T>(self.data as usize)
                .wrapping_offset(offset as isize),
        )
    }
}

/// A type that an extern function may take or give: a number, a `bool`, `*mut c_void` for a
/// `handle`, or `*const Descriptor` for an array.
pub trait Passable: Sealed {
    #[doc(hidden)]
    const NAME: &'static str;
}

macro_rules! passable {
    ($($rust:ty => $name:literal),*) => {$(
        impl Passable for $rust {
            const NAME: &'static str = $name;
        }
    )*};
}

impl Sealed for *mut c_void {}
impl Sealed for *const Descriptor {}
passable! {
    bool => "bool", i8 => "i8", i16 => "i16", i32 => "i32", i64 => "i64", u8 => "u8", u16 => "u16", u32 => "u32", u64 => "u64",
    f32 => "f32", f64 => "f64", *mut c_void => "handle", *const Descriptor => "array"
}

/// An `extern "C" fn` of up to eight [`Passable`] arguments.
pub trait ExternFunction: Sealed {
    /// Its address, and its signature as text.
    #[doc(hidden)]
    fn describe(self) -> (usize, String);
}

fn signature(parameters: &[&str], result: &str) -> String {
    format!("({}) -> {result}", parameters.join(", "))
}

macro_rules! extern_functions {
    ($($first:ident $($rest:ident)*)?) => {
        impl<R: Passable $(, $first: Passable $(, $rest: Passable)*)?> Sealed for extern "C" fn($($first $(, $rest)*)?) -> R {}

        impl<R: Passable $(, $first: Passable $(, $rest: Passable)*)?> ExternFunction for extern "C" fn($($first $(, $rest)*)?) -> R {
            fn describe(self) -> (usize, String) {
                (self as usize, signature(&[$($first::NAME $(, $rest::NAME)*)?], R::NAME))
            }
        }

        $(extern_functions!($($rest)*);)?
    };
}

extern_functions!(A B C D E F G H);

/// Where extern functions may come from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Externs {
    registered: FxHashMap<String, (usize, String)>,
    /// Searched in order. Their signatures are taken on trust, so only the command line has any.
    libraries: Vec<Arc<libloading::Library>>,
}

/// The address of each function that one pipeline calls.
#[derive(Clone, Default)]
pub(crate) struct Symbols {
    addresses: FxHashMap<String, usize>,
    /// Keeps the addresses valid.
    _libraries: Vec<Arc<libloading::Library>>,
}

impl Externs {
    pub(crate) fn register(&mut self, name: &str, function: impl ExternFunction) {
        self.registered.insert(name.to_owned(), function.describe());
    }

    pub(crate) fn load(&mut self, path: &Path) -> Result<(), String> {
        // SAFETY: the user has asked to run this library's code.
        let library = unsafe { libloading::Library::new(path) };
        let reason = |error: libloading::Error| {
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
        };
        self.libraries.push(library.map_err(reason)?.into());
        Ok(())
    }

    /// Adds the C library and its mathematics, as a linker would.
    pub(crate) fn load_c_library(&mut self) {
        for name in ["libm.so.6", "libc.so", "libSystem.dylib", "ucrtbase.dll"] {
            if self.load(Path::new(name)).is_ok() {
                return;
            }
        }
    }

    fn find(&self, name: &Name, wanted: String) -> Result<usize, Box<Diagnostic>> {
        let exported = |library: &Arc<libloading::Library>| {
            // SAFETY: the symbol is read only as an address.
            unsafe { library.get::<*const c_void>(name.text.as_bytes()) }
                .ok()
                .map(|symbol| symbol.expose_provenance())
        };
        let (at, name) = (name.span, name.text.clone());
        match self.registered.get(&name) {
            Some((address, given)) if *given == wanted => Ok(*address),
            Some((_, given)) => Err(Box::new(
                ExternSignature {
                    at,
                    name,
                    wanted,
                    given: given.clone(),
                }
                .into(),
            )),
            None => self
                .libraries
                .iter()
                .find_map(exported)
                .ok_or_else(|| Box::new(NoSuchSymbol { at, name }.into())),
        }
    }

    pub(crate) fn resolve(
        &self,
        pipeline: &Pipeline,
        sink: &mut Sink,
    ) -> Result<Symbols, Reported> {
        let (mut symbols, mut outcome) = (
            Symbols {
                addresses: FxHashMap::default(),
                _libraries: self.libraries.clone(),
            },
            Ok(()),
        );
        for (name, wanted) in wanted_symbols(pipeline) {
            match self.find(name, wanted) {
                Ok(address) => drop(symbols.addresses.insert(name.text.clone(), address)),
                Err(diagnostic) => outcome = Err(sink.report(*diagnostic)),
            }
        }
        outcome.map(|()| symbols)
    }
}

/// Each function that the pipeline calls, with its signature.
pub(crate) fn wanted_symbols(pipeline: &Pipeline) -> Vec<(&Name, String)> {
    let functions = pipeline.externs.iter().map(|function| {
        (
            &function.name,
            signature(
                &function
                    .parameters
                    .iter()
                    .map(|ty| ty.name())
                    .collect::<Vec<_>>(),
                function.result.name(),
            ),
        )
    });
    let stages = pipeline.funcs.iter().filter_map(|func| {
        let Body::Extern(stage) = &func.body else {
            return None;
        };
        let parameters = stage.arguments.iter().flat_map(|argument| match argument {
            ExternArgument::Scalar(value) => vec![pipeline[*value].ty.name()],
            ExternArgument::Array {
                source: Source::Input(_),
                ..
            } => vec!["array"],
            ExternArgument::Array {
                source: Source::Func(func),
                ..
            } => vec!["array"; pipeline[*func].types.len()],
        });
        Some((
            &stage.symbol,
            signature(
                &parameters
                    .chain(vec!["array"; func.types.len()])
                    .collect::<Vec<_>>(),
                "i32",
            ),
        ))
    });
    functions.chain(stages).collect()
}

/// These pass integers and floats in separate registers, eight of each or else in order on the
/// stack, so that one wide signature can call any narrower one.
const HAS_SEPARATE_REGISTERS: bool = cfg!(all(
    unix,
    any(
        target_arch = "x86_64",
        target_arch = "aarch64",
        target_arch = "riscv64"
    )
));
type Wide<R> = extern "C" fn(
    u64,
    u64,
    u64,
    u64,
    u64,
    u64,
    u64,
    u64,
    f64,
    f64,
    f64,
    f64,
    f64,
    f64,
    f64,
    f64,
) -> R;

impl Symbols {
    pub(crate) fn addresses(&self) -> &FxHashMap<String, usize> {
        &self.addresses
    }

    /// Calls a resolved function with arguments of its declared types.
    pub(crate) fn call(
        &self,
        name: &Name,
        arguments: &[Scalar],
        result: ScalarType,
    ) -> Result<Scalar, Box<Diagnostic>> {
        let (floats, integers): (Vec<Scalar>, Vec<Scalar>) = arguments
            .iter()
            .partition(|argument| argument.ty().is_float());
        let address = self
            .addresses
            .get(&name.text)
            .copied()
            .filter(|_| HAS_SEPARATE_REGISTERS && floats.len().max(integers.len()) <= 8);
        let address = address.ok_or_else(|| {
            Box::new(
                UncallableExtern {
                    at: name.span,
                    name: name.text.clone(),
                }
                .into(),
            )
        })?;
        let i: [u64; 8] = std::array::from_fn(|position| {
            integers
                .get(position)
                .map_or(0, |value| value.as_integer() as u64)
        });
        // RISC-V wants the unused half of a float register filled with ones.
        let boxed = |value: &Scalar| {
            f64::from_bits(
                value.bits()
                    | if value.ty() == ScalarType::F32 {
                        u64::MAX << 32
                    } else {
                        0
                    },
            )
        };
        let f: [f64; 8] = std::array::from_fn(|position| floats.get(position).map_or(0.0, boxed));
        let function = std::ptr::with_exposed_provenance::<c_void>(address);
        // SAFETY: `resolve` found a function of the declared signature, which ignores the other registers.
        let bits = unsafe {
            if result.is_float() {
                std::mem::transmute::<*const c_void, Wide<f64>>(function)(
                    i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], f[0], f[1], f[2], f[3], f[4],
                    f[5], f[6], f[7],
                )
                .to_bits()
            } else {
                std::mem::transmute::<*const c_void, Wide<u64>>(function)(
                    i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], f[0], f[1], f[2], f[3], f[4],
                    f[5], f[6], f[7],
                )
            }
        };
        Ok(Scalar::from_bits(result, bits))
    }
}
