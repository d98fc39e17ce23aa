//! The shapes of the caller's buffers, as expressions of the arguments.

use super::abi::AbiArgument;
use super::algebra::{Expr, Interval, MemoryId};
use super::context::Context;
use super::inline::entry_index;
use crate::pipeline::{BufferId, Extent, Source, Stride};

/// Offsets are 32 bits wide in vectors.
pub(crate) const MOST_ELEMENTS: i64 = i32::MAX as i64;

pub(crate) fn memory_of(buffer: BufferId) -> MemoryId {
    MemoryId(buffer.0 + 1)
}

/// The declared extent where there is one, since that is the more telling.
pub(super) fn extent_of(cx: &mut Context, buffer: BufferId, dimension: usize) -> Expr {
    match cx.pipeline[buffer].dimensions[dimension].extent {
        Extent::Equals(declared) => entry_index(cx, declared),
        Extent::Binds(_) => cx.argument(AbiArgument::Extent(buffer, dimension)),
    }
}

pub(super) fn declared_stride(
    cx: &mut Context,
    buffer: BufferId,
    dimension: usize,
) -> Option<Expr> {
    match cx.pipeline[buffer].dimensions[dimension].stride {
        Stride::Equals(declared) => Some(entry_index(cx, declared)),
        Stride::Default if dimension == 0 => Some(cx.algebra.index(1)),
        Stride::Default | Stride::Any => None,
    }
}

pub(super) fn buffer_intervals(cx: &mut Context, buffer: BufferId) -> Vec<Interval> {
    let zero = cx.algebra.index(0);
    let rank = cx.pipeline[buffer].dimensions.len();
    let whole = |dimension| {
        let extent = extent_of(cx, buffer, dimension);
        cx.algebra.interval_of_size(zero, extent)
    };
    (0..rank).map(whole).collect()
}

pub(super) fn has_elements(cx: &mut Context, buffer: BufferId) -> Expr {
    let occupied: Vec<_> = buffer_intervals(cx, buffer)
        .into_iter()
        .map(|whole| cx.algebra.is_occupied(whole))
        .collect();
    cx.algebra.all(occupied)
}

pub(super) fn buffer_of(cx: &Context, source: Source) -> Option<BufferId> {
    match source {
        Source::Input(buffer) => Some(buffer),
        Source::Func(func) => cx.pipeline[func].outputs.first().copied(),
    }
}
