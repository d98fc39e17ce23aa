//! What lowering hands to the back ends, and how the function in it is called.
//!
//! The module holds `func.func @NAME(status, arguments...)`, with no results. Buffers are flat
//! `memref<?xT>`s of signless elements, `bool` as `i8`; an output overlaps no other buffer.
//! Extents and strides are `index`es, strides in elements and not negative. A `bool` param is an
//! `i1` and a handle an `i64`.
//!
//! `status` is a `memref<?xi64>` of [`STATUS_WORDS`] zeros. The first check to fail makes word 0
//! non-zero, and leaves its position in [`Lowered::checks`] in word 1 and its values after that.
//! A `memref.alloc` may give a null pointer, which the function tests for and may `dealloc`.
//!
//! Besides the user's extern functions, the module may declare these, where an `index` that names
//! memory is its address, and a buffer is the address of a descriptor:
//!
//! - `sylvite_cache_load(key: index, key_bytes: index, data: index, bytes: index) -> i32` copies
//!   the entry with that key into `data` and returns 1, or returns 0. `sylvite_cache_store`, with
//!   the same arguments and no result, offers an entry. Keys are unique within one module.
//! - `sylvite_dump(path: index, buffer: index) -> i32` writes a `.npy` file and returns 0. `path`
//!   ends with a zero byte.
//!
//! A pipeline with GPU loops has a `gpu.module`, and launches its kernels with `gpu.launch_func`.
//! A launch passes buffers first: `sylvite.buffers` has the number of each, and `sylvite.writes`
//! is 1 for those that it writes. A grid with a size below 1 runs nothing. The calls below take
//! the address of `status` and a buffer's number. Like a launch, they do nothing once word 0 is set,
//! except to release, and they report a failure by setting word 0, and word 1 to -1.
//!
//! - `sylvite_gpu_share(status, number, data: index, bytes: index, has_contents: i32)` names the
//!   host's memory, until `sylvite_gpu_release(status, number)`.
//! - `sylvite_gpu_to_host(status, number)` comes before the host reads or writes it, and
//!   `sylvite_gpu_host_wrote(status, number)` after it has written.
//!
//! A descriptor is 64-bit words: the ABI version (1), the address of the first element, the
//! element type (see [`type_code`]), the rank, and then [`MAX_RANK`] triples of first coordinate,
//! extent and stride.

use sylvite_verifier::ir::Module;

use super::checks::Check;
pub(crate) use crate::pipeline::MAX_RANK;
use crate::pipeline::{BufferId, ParamId, ScalarType};

pub(crate) const STATUS_WORDS: usize = 2 + CHECK_VALUES;
/// The most values that a failed check reports.
pub(crate) const CHECK_VALUES: usize = 4;
pub(crate) const ABI_VERSION: i64 = 1;

/// A pipeline as IR, which has passed the verifier.
pub(crate) struct Lowered {
    pub module: Module,
    pub function: String,
    /// The function's arguments after `status`.
    pub arguments: Vec<AbiArgument>,
    pub checks: Vec<Check>,
    pub imports: Vec<super::symbols::Import>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AbiArgument {
    Data(BufferId),
    Extent(BufferId, usize),
    Stride(BufferId, usize),
    Param(ParamId),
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

/// On a `gpu.func`: the name of the target feature that it is for. Without it, any will do.
pub(crate) const DEVICE_API: &str = "sylvite.api";
