//! The `vector` dialect.

mod cast;
mod common;
mod contract;
mod element;
mod host;
mod legacy;
mod mask;
mod memory;
mod product;
mod rearrange;
mod reduce;
mod slice;
mod syntax;
mod transfer;

use std::borrow::Cow;

pub use cast::{BitCast, ShapeCast, TypeCast};
pub use common::integers;
pub use contract::{Contract, ITERATOR_TYPE};
pub use element::{
    Extract, ExtractElement, Insert, InsertElement, POISON, ScalableExtract, ScalableInsert,
};
pub use host::{PUNCTUATION, Print, VScale};
pub use legacy::{ExtractMap, InsertMap, Reshape, WarpExecuteOnLane0};
pub use mask::{ConstantMask, CreateMask, Mask, Yield};
pub use memory::{
    CompressStore, ExpandLoad, Gather, Load, MaskedLoad, MaskedStore, Scatter, Store,
};
pub use product::{FlatTranspose, Fma, MatrixMultiply, OuterProduct};
pub use rearrange::{
    Broadcast, Deinterleave, FromElements, Interleave, Shuffle, Splat, Step, ToElements, Transpose,
};
pub use reduce::{COMBINING_KIND, MultiReduction, Reduction, Scan, kind_of};
pub use slice::{ExtractStridedSlice, InsertStridedSlice};
pub use transfer::{Transfer, TransferRead, TransferWrite};

pub(super) use self::common::{I64_LIST, RANKED_VECTOR, Typed};
pub(super) use self::legacy::{DistributedSize, distributes_over_warp};
pub(super) use self::syntax::WARP;
use crate::ir::{Dialect, Op, SINCE_20};

pub(super) const LAST_CODES: crate::ir::OpCodes = legacy::CODES;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        reduce::OPS,
        contract::OPS,
        product::OPS,
        element::OPS,
        slice::OPS,
        rearrange::OPS,
        cast::OPS,
        memory::OPS,
        transfer::OPS,
        mask::OPS,
        host::OPS,
        legacy::OPS,
    ],
    directives: syntax::DIRECTIVES,
    enums: &[&COMBINING_KIND, &ITERATOR_TYPE, &PUNCTUATION],
    catalogue: &[
        common::CATALOGUE,
        reduce::CATALOGUE,
        contract::CATALOGUE,
        product::CATALOGUE,
        element::CATALOGUE,
        slice::CATALOGUE,
        rearrange::CATALOGUE,
        cast::CATALOGUE,
        memory::CATALOGUE,
        transfer::CATALOGUE,
        mask::CATALOGUE,
        host::CATALOGUE,
        legacy::CATALOGUE,
        syntax::errors::CATALOGUE,
    ],
    upgrade: Some(syntax::upgrade),
    downgrade: Some(syntax::downgrade),
    result_name: Some(result_name),
    needs_generic_form: Some(syntax::needs_generic_form),
    ..Dialect::named("vector")
};

fn result_name(op: Op, at: usize) -> Option<Cow<'static, str>> {
    match op.code() {
        VScale::CODE if op.is_in(SINCE_20) => Some("vscale".into()),
        Scan::CODE | Deinterleave::CODE => Some(op.def().results.get(at)?.name.into()),
        _ => None,
    }
}
