//! The cost model, in cycles of a typical core. It describes no one machine, so that a pipeline
//! gets the same schedule everywhere.

use crate::pipeline::{BinaryOp, ExprId, ExprKind, MathFn, Pipeline};

/// The cores that work is spread over.
const CORES: f64 = 8.0;
/// The cycles to start a parallel loop, and each of its tasks.
const PARALLEL_START: f64 = 30_000.0;
const TASK_START: f64 = 300.0;
/// The cycles to find a func's bounds and enter its loops.
pub(super) const ENTRY: f64 = 50.0;
/// What one more copy of an operation in the code is worth: it must be compiled too.
pub(super) const CODE: f64 = 40.0;
/// The same for the loops of a stored func.
pub(super) const LOOP_NEST: f64 = 50.0 * CODE;

/// The cycles of a simple instruction, and of a load or store that the nearest cache serves.
pub(super) const OPERATION: f64 = 0.4;
pub(super) const ACCESS: f64 = 0.6;
/// The accesses that a first store to a point is worth: a pass of its own overlaps with no other
/// work, and its vectors may straddle cache lines. An update finds its point in the cache.
pub(super) const STORE: f64 = 3.5;
pub(super) const UPDATE: f64 = 1.5;
/// The cycles for each lane of a gather or a scatter.
pub(super) const GATHER: f64 = 1.0;
/// The same down a column, where each lane is in a cache line of its own.
pub(super) const COLUMN: f64 = 3.0;
/// The cycles for a point that a boundary condition moves, which makes its reader scalar.
pub(super) const EDGE: f64 = 2.0;
/// The accesses that it is worth to combine the lanes of a fold, and to transpose a vector.
pub(super) const COMBINING: f64 = 20.0;
pub(super) const TRANSPOSING: f64 = 4.0;

/// The greatest distance between lanes at which elements of `bytes` each are loaded whole and shuffled.
pub(super) fn widest_stride(bytes: f64) -> f64 {
    if bytes <= 2.0 { 8.0 } else { 4.0 }
}

/// The cycles for a vector of such an access.
pub(super) fn shuffled_access(stride: f64) -> f64 {
    1.0 + 0.5 * stride.abs()
}

/// How many simple operations an expression is, without its operands.
pub(super) fn operations(pipeline: &Pipeline, expr: ExprId) -> f64 {
    match pipeline[expr].kind {
        ExprKind::Constant(_)
        | ExprKind::Variable(_)
        | ExprKind::Axis(..)
        | ExprKind::Param(_)
        | ExprKind::Extent(..)
        | ExprKind::Strict(_)
        | ExprKind::Reinterpret(_) => 0.0,
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
            match pipeline.integer(divisor) {
                _ if pipeline[expr].ty.is_float() => 5.0,
                Some(_) => 3.0,
                None => 100.0,
            }
        }
        ExprKind::Math(
            MathFn::Floor | MathFn::Ceil | MathFn::Round | MathFn::Trunc | MathFn::Fma,
            _,
        ) => 1.0,
        ExprKind::Math(MathFn::Sqrt, _) => 8.0,
        // Unless it may be loose, it is computed in `f64`.
        ExprKind::Math(MathFn::Pow, _) if !pipeline.fast_math => 180.0,
        ExprKind::Math(MathFn::Pow, _) => 80.0,
        ExprKind::Math(..) => 45.0,
        ExprKind::ExternCall(..) => 300.0,
        _ => 1.0,
    }
}

/// The cycles to write a byte and read it back, when `footprint` bytes are in use meanwhile.
pub(super) fn round_trip(footprint: f64) -> f64 {
    const CACHES: [(f64, f64); 3] = [(32e3, 0.03), (400e3, 0.08), (8e6, 0.35)];
    CACHES
        .iter()
        .map(|&(size, penalty)| penalty * (1.0 - size / footprint).max(0.0))
        .sum()
}

/// The cycles to begin a row of `length` points. One of a vector or two needs no loop.
pub(super) fn row(length: f64) -> f64 {
    if length <= 16.0 { 1.0 } else { 12.0 }
}

/// The time that `work` takes as `tasks` equal tasks, and whether it pays to run them at once.
pub(super) fn time(work: f64, tasks: f64) -> (f64, bool) {
    // Cores are never evenly loaded, so one is expected to finish a fraction of a task late.
    let rounds = (tasks / CORES).ceil() + 0.25;
    let parallel = PARALLEL_START + rounds * (work / tasks + TASK_START);
    if parallel < work {
        (parallel, true)
    } else {
        (work, false)
    }
}

/// The time of `work` that can be shared out finely.
pub(super) fn spread(work: f64) -> f64 {
    time(work, 8.0 * CORES).0
}

/// The time of `traffic` to the outer caches and to memory, which the cores share.
pub(super) fn in_memory(traffic: f64) -> f64 {
    traffic / (CORES / 2.0)
}
