//! The `omp` dialect: OpenMP.
//!
//! Clauses are declared once, in `clauses`. Their operands and properties keep MLIR's names, and are
//! read with [`Op::operands_named`] and [`Op::attribute`].

#[macro_use]
mod examples;

mod atomic;
mod attributes;
mod bindings;
mod canonical;
mod clause_rules;
mod clauses;
mod host_eval;
mod loops;
mod maps;
mod nesting;
mod parallel;
mod recipes;
mod synchronization;
mod syntax;
mod target;
mod tasks;
mod wrappers;

pub use atomic::{AtomicCapture, AtomicRead, AtomicUpdate, AtomicWrite};
pub use attributes::{
    BIND_KIND, CANCELLED_CONSTRUCT, CAPTURE_KIND, DOACROSS_KIND, REDUCTION_MODIFIER, SCHEDULE_KIND,
    TASK_DEPEND_KIND,
};
pub use bindings::Binding;
pub use canonical::{CanonicalLoop, NewCli, Tile, UnrollHeuristic};
pub use loops::{LoopNest, Ordered, OrderedRegion, Scan, Yield};
pub use maps::{DeclareMapper, DeclareMapperInfo, MapBounds, MapInfo};
pub use nesting::check_nesting;
pub use parallel::{
    Masked, Master, Parallel, Section, Sections, Single, Teams, Terminator, Workdistribute,
    Workshare,
};
pub use recipes::{DeclareReduction, Private, recipe_type};
pub use synchronization::{
    AllocateDir, Barrier, Cancel, CancellationPoint, Critical, CriticalDeclare, Flush,
    Threadprivate,
};
pub use target::{
    Target, TargetAllocMem, TargetData, TargetEnterData, TargetExitData, TargetFreeMem,
    TargetUpdate,
};
pub use tasks::{Task, Taskgroup, Taskloop, Taskwait, Taskyield};
pub use wrappers::{Distribute, Loop, Simd, WorkshareLoopWrapper, Wsloop, is_loop_wrapper};

use rustc_hash::FxHashSet;

use crate::diag::{Span, closest};
use crate::ir::{Attr, Dialect, Op, OpDef, Region, Value};

pub(super) const LAST_CODES: crate::ir::OpCodes = canonical::CODES;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        atomic::OPS,
        loops::OPS,
        maps::OPS,
        parallel::OPS,
        recipes::OPS,
        synchronization::OPS,
        target::OPS,
        tasks::OPS,
        wrappers::OPS,
        canonical::OPS,
    ],
    directives: syntax::DIRECTIVES,
    enums: attributes::ENUMERATIONS,
    needs_generic_form: Some(syntax::needs_generic_form),
    types: &[&attributes::CLI_TYPE, &attributes::MAP_BOUNDS_TYPE],
    upgrade: Some(maps::upgrade),
    downgrade: Some(maps::downgrade),
    attributes: syntax::ATTRIBUTES,
    catalogue: &[
        bindings::CATALOGUE,
        clause_rules::CATALOGUE,
        parallel::CATALOGUE,
        wrappers::CATALOGUE,
        loops::CATALOGUE,
        synchronization::CATALOGUE,
        atomic::CATALOGUE,
        tasks::CATALOGUE,
        recipes::CATALOGUE,
        maps::CATALOGUE,
        target::CATALOGUE,
        host_eval::CATALOGUE,
        syntax::clauses::CATALOGUE,
        syntax::regions::CATALOGUE,
        syntax::loops::CATALOGUE,
        syntax::records::CATALOGUE,
        canonical::CATALOGUE,
        nesting::CATALOGUE,
    ],
    ..Dialect::named("omp")
};

/// The format of an op with clauses that bind arguments of its region.
const BOUND_REGION: &str = "clauses custom<BoundRegion>()";

/// Whether it is an op of this dialect.
pub fn is_omp(op: Op<'_>) -> bool {
    op.is_of(&DIALECT)
}

fn is_composite(op: Op<'_>) -> bool {
    op.attribute("omp.composite").is_some()
}

fn region_arguments(op: Op<'_>, region: Region) -> &[Value] {
    op.module
        .entry_block(region)
        .map_or(&[], |entry| op.module.arguments(entry))
}

/// Where the clause that begins with `keyword` is written, in the custom form.
fn clause_span(op: Op<'_>, keyword: &str) -> Option<Span> {
    Some(op.attribute_span(keyword)).filter(|span| span.is_known())
}

/// The position of the first value that is also at an earlier one.
fn first_repeat(values: &[Value]) -> Option<usize> {
    let mut seen = FxHashSet::default();
    values.iter().position(|value| !seen.insert(value))
}

/// Help for a symbol that names none of the ops that it should.
fn similar_symbol(user: Op<'_>, symbol: &Attr, wanted: &[&OpDef]) -> String {
    // Looking at every op of a huge module for each error would take quadratic time.
    const MOST_CANDIDATES: usize = 1000;
    let table = user.symbol_table();
    let declarations = table
        .into_iter()
        .flat_map(Op::children)
        .take(MOST_CANDIDATES);
    let names = declarations
        .filter(|declaration| wanted.iter().any(|def| declaration.is(def)))
        .filter_map(Op::symbol_name);
    match closest(symbol.as_str().unwrap_or_default(), names) {
        Some(meant) => format!("did you mean {}?", Attr::symbol(meant)),
        None => format!("declare it in this module with `{}`", wanted[0].name),
    }
}
