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

#![allow(dead_code, unused_imports)]

pub(crate) mod descriptor;
pub(crate) mod failures;
mod functions;
pub(crate) mod status;

pub(crate) use self::descriptor::{ABI_VERSION, MAX_RANK, type_code};
pub(crate) use self::functions::{FAIL, RuntimeFn};
pub(crate) use self::status::{CHECK_VALUES, Check, STATUS_WORDS};

/// Every heap block starts at a multiple of this.
pub(crate) const ALIGNMENT: usize = 64;
/// On a `gpu.func`: the name of the target feature that it is for. Without it, any will do.
pub(crate) const DEVICE_API: &str = "sylvite.api";
