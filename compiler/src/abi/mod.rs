//! How compiled code is called, and what it calls: the contract between lowering, the back ends
//! and the runtimes.
//!
//! Lowering makes `func.func @NAME(status, arguments...)`, with no results. The arguments are each
//! array's data and then the extent and the stride of each of its dimensions, and last the params.
//! Data is a flat `memref<?xT>` of signless elements, `bool` as `i8`; an output overlaps no other
//! array. Extents and strides are `index`es, strides in elements. A `bool` param is an `i1` and a
//! handle an `i64`.
//!
//! `status` is a `memref<?xi64>` of the [`status`] words. A `memref.alloc` may give a null pointer,
//! which the function tests for and may `dealloc`. Besides the user's extern functions, it calls
//! only [`RuntimeFn`]s.
//!
//! A pipeline with GPU loops has a `gpu.module`, and launches its kernels with `gpu.launch_func`.
//! A launch passes buffers first: `sylvite.buffers` has the number of each, and `sylvite.writes`
//! is 1 for those that it writes. A grid with a size below 1 runs nothing.

pub(crate) mod descriptor;
pub(crate) mod failures;
mod functions;
mod interface;
pub(crate) mod print;
pub(crate) mod status;

use sylvite_verifier::ir::Verified;

pub use self::descriptor::Descriptor;
pub(crate) use self::descriptor::{ABI_VERSION, MAX_RANK, type_code};
pub(crate) use self::functions::{ENTRY, FAIL, PREFIX, RuntimeFn};
pub(crate) use self::interface::{
    ArrayArgument, CType, Extern, FunctionType, Interface, ParamArgument,
};
pub(crate) use self::status::{CHECK_VALUES, Check, STATUS_WORDS};

/// Every heap block starts at a multiple of this.
pub(crate) const ALIGNMENT: usize = 64;
/// The most elements that an array may span, since offsets are 32 bits wide in vectors.
pub(crate) const MOST_ELEMENTS: i64 = i32::MAX as i64;
/// The most threads that one run uses, however many it asks for.
pub(crate) const MOST_THREADS: usize = 1024;
/// The stack of each thread that a runtime starts, on which extern functions run too.
pub(crate) const WORKER_STACK_BYTES: usize = 16 << 20;
/// What `memoize` keeps at most. It drops the entry that was used longest ago to make room.
pub(crate) const CACHE_BYTES: usize = 64 << 20;
/// Charged for each entry besides its key and data, so that tiny entries are bounded too.
pub(crate) const CACHE_ENTRY_BYTES: usize = 128;
/// The size of `sylvite_error`.
pub(crate) const MESSAGE_BYTES: usize = 512;
/// On a `gpu.func`: the name of the target feature that it is for. Without it, any will do.
pub(crate) const DEVICE_API: &str = "sylvite.api";

/// A pipeline as IR, which has passed the verifier.
pub(crate) struct Lowered {
    pub module: Verified,
    pub interface: Interface,
    /// By the number that a failure leaves in the status.
    pub checks: Vec<Check>,
}

/// A pipeline for an object or a C file, which cannot wait to see its arrays.
pub(crate) struct Exported {
    pub general: Lowered,
    /// For calls whose arrays have these strides.
    pub packed: Option<(Lowered, Vec<KnownStride>)>,
}

#[derive(Clone, Copy)]
pub(crate) struct KnownStride {
    /// Its position in [`Interface::arrays`].
    pub array: usize,
    pub dimension: usize,
    pub stride: usize,
}
