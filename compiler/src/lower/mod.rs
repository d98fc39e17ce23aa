//! Lowers a scheduled pipeline to verified IR. Each phase takes the values of those before it, and
//! a [`Context`] that holds the expressions, the run-time checks and the diagnostics.
//!
//! | Phase | Gives |
//! |---|---|
//! | `inline` | [`Stages`]: each stored definition, with the inlined funcs substituted into it |
//! | `bounds` | [`Regions`]: the coordinates that each loop needs of each func |
//! | `entry` | The checks that make those regions safe to compute |
//! | `nest` | [`Nest`]: loops, stores and allocations, as a [`Block`] |
//! | `transform` | The same, partitioned, trimmed and unrolled, with the length of each vector settled |
//! | `gpu` | The same, with launches in place of GPU loops |
//! | `emit` | [`Lowered`] |

mod abi;
mod algebra;
mod arguments;
mod bounds;
mod buffers;
mod context;
mod describe;
mod emit;
mod entry;
mod errors;
mod gpu;
mod inline;
mod nest;
mod remarks;
mod stmt;
mod symbols;
mod transform;

use sylvite_verifier::diag::{Entry, Sink};

use self::bounds::Regions;
use self::context::Context;
use self::entry::EntryChecks;
use self::inline::Stages;
use self::nest::Nest;
#[cfg(doc)]
use self::stmt::Block;
pub(crate) use self::symbols::check_symbols;
use crate::abi::Lowered;
use crate::schedule::Plan;
use crate::timing::timed;

pub(crate) const CATALOGUES: [&[Entry]; 4] = [
    remarks::CATALOGUE,
    errors::CATALOGUE,
    crate::abi::failures::CATALOGUE,
    gpu::errors::CATALOGUE,
];

/// What is wanted besides the code.
#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// Whether the code measures each func.
    pub is_profiled: bool,
    /// Whether to report where it is slow.
    pub has_remarks: bool,
}

pub(crate) fn lower(plan: &Plan, sink: &mut Sink) -> Option<Lowered> {
    lower_with(plan, Options::default(), sink)
}

pub(crate) fn lower_with(plan: &Plan, options: Options, sink: &mut Sink) -> Option<Lowered> {
    let mut cx = Context::new(plan, sink);
    let (checks, stages, Nest { body, storage }) = build(&mut cx)?;
    let (body, _) = timed("expand", || transform::expand(&mut cx, body));
    let mut body = gpu::launch_kernels(&mut cx, &stages, &storage.memories, body);
    if options.has_remarks {
        remarks::on_loops(&mut cx, &storage.memories, &body);
    }
    if options.is_profiled {
        body = transform::add_profiling(&mut cx, &storage.memories, body);
    }
    let body = checks.around(&mut cx, body);
    cx.succeeded()?;
    timed("emit", || {
        emit::emit(cx, &stages, &storage.memories, &body, options.has_remarks)
    })
}

/// The loop nest as text, before any loop is unrolled.
pub(crate) fn loops(plan: &Plan, sink: &mut Sink) -> Option<String> {
    let mut cx = Context::new(plan, sink);
    let (_, stages, nest) = build(&mut cx)?;
    let (expanded, not_vectorized) = transform::expand(&mut cx, nest.body.clone());
    gpu::launch_kernels(&mut cx, &stages, &nest.storage.memories, expanded);
    cx.succeeded()?;
    Some(describe::describe(&mut cx, nest, &not_vectorized))
}

/// The phases up to the partitioned nest.
fn build(cx: &mut Context) -> Option<(EntryChecks, Stages, Nest)> {
    let arguments = entry::check_arguments(cx);
    let mut stages = timed("inline", || inline::inline(cx))?;
    timed("narrow arms", || bounds::narrow_arms(cx, &mut stages));
    let mut regions = Regions::new(cx.plan, &stages);
    let checks = timed("bounds", || {
        entry::check_regions(cx, &mut regions, arguments)
    })?;
    let mut nest = timed("nest", || nest::build(cx, regions))?;
    nest.body = timed("partition", || {
        transform::partition(&mut cx.algebra, nest.body)
    });
    if stages.has_where {
        timed("trim", || transform::trim(&mut cx.algebra, &mut nest.body));
    }
    Some((checks, stages, nest))
}
