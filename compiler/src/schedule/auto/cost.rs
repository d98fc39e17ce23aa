//! The cost model, in cycles of a typical core. It describes no one machine, so that a pipeline
//! gets the same schedule everywhere.

use super::survey::{Read, StageFacts, Survey};
use crate::pipeline::{BinaryOp, ExprId, ExprKind, MathFn, Pipeline};

/// The cores that work is spread over.
const CORES: f64 = 8.0;
/// The cycles to start a parallel loop, and each of its tasks.
const PARALLEL_START: f64 = 20_000.0;
const TASK_START: f64 = 300.0;
/// The cycles to find a func's bounds and enter its loops.
pub(super) const ENTRY: f64 = 30.0;
/// What one more copy of an operation in the code is worth: it must be compiled too.
pub(super) const CODE: f64 = 40.0;

/// How the lanes of a vector lie in an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pattern {
    Dense,
    /// A few apart, or repeated: dense loads and a shuffle.
    Strided,
    Scattered,
    /// There is no vector.
    Scalar,
}

impl Pattern {
    pub(super) const ALL: [Self; 4] = [Self::Dense, Self::Strided, Self::Scattered, Self::Scalar];

    /// The pattern of `read` while `variable` runs along the lanes, or `None` if all get one value.
    pub(super) fn of(survey: &Survey, read: &Read, variable: usize) -> Option<Self> {
        let mut moving = read
            .coordinates
            .iter()
            .enumerate()
            .filter(|(_, coordinate)| coordinate.variables >> variable & 1 == 1);
        let (dimension, coordinate) = moving.next()?;
        let is_regular = moving.next().is_none() && coordinate.through_data >> variable & 1 == 0;
        let line = coordinate
            .line
            .filter(|_| is_regular && survey.dense_dimension(read.source) == Some(dimension));
        Some(match line.map(|line| line.slope.abs()) {
            Some(1.0) => Self::Dense,
            Some(0.1..=4.0) => Self::Strided,
            _ => Self::Scattered,
        })
    }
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
        ExprKind::Math(..) => 30.0,
        ExprKind::ExternCall(..) => 300.0,
        _ => 1.0,
    }
}

/// The cycles of arithmetic for one point of a stage.
pub(super) fn arithmetic(stage: &StageFacts, pattern: Pattern, vector_bytes: f64) -> f64 {
    match pattern {
        Pattern::Scalar => 0.35 * stage.operations,
        _ => 0.4 * stage.operation_bytes / vector_bytes,
    }
}

/// The cycles to load or store one element that is in the nearest cache.
pub(super) fn access(bytes: f64, pattern: Pattern, vector_bytes: f64) -> f64 {
    match pattern {
        Pattern::Dense => 0.6 * bytes / vector_bytes,
        Pattern::Strided => 2.0 * bytes / vector_bytes,
        Pattern::Scattered => 1.0,
        Pattern::Scalar => 0.5,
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
    let parallel = PARALLEL_START / CORES + rounds * (work / tasks + TASK_START);
    if parallel < work {
        (parallel, true)
    } else {
        (work, false)
    }
}

/// The time that `work` adds to a loop that is parallel anyway.
pub(super) fn shared(work: f64) -> f64 {
    work / CORES
}
