//! A schedule that has been applied and found legal: the input of lowering.

use sylvite_verifier::diag::Span;

pub(crate) use crate::pipeline::StageId;
pub(crate) use crate::pipeline::directive::{Alignment, Memory, Partition, Tail};
use crate::pipeline::{BinaryOp, ExprId, Name, Pipeline, Source};
use crate::target::Feature;

/// Where and how every func is computed.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// The checked pipeline, with the funcs that `in` and `rfactor` add.
    pub pipeline: Pipeline,
    /// Indexed by [`FuncId`]. `None` for a func that is substituted into its callers, or unused.
    pub funcs: Vec<Option<FuncPlan>>,
    /// Every stage that has a plan, each after the stages it reads. The stages that
    /// `compute_with` joins are neighbours, the one whose loops they share first.
    pub order: Vec<StageId>,
}

impl Plan {
    /// Every device API that the schedule names.
    pub(crate) fn apis(&self) -> impl Iterator<Item = (Feature, Span)> {
        self.variants().filter_map(|stage| stage.api)
    }

    pub(crate) fn has_gpu_loops(&self) -> bool {
        let mut loops = self.variants().flat_map(|stage| &stage.loops);
        loops.any(|each| each.kind.is_gpu())
    }

    fn variants(&self) -> impl Iterator<Item = &StagePlan> {
        let stages = self.funcs.iter().flatten().flat_map(|func| &func.stages);
        stages.flat_map(StagePlan::variants)
    }
}

/// A place in the loop nest. It is never at or inside a vectorized loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Level {
    Root,
    /// The body of the loop with this name, which the stage and all its specializations have,
    /// but for those that only fail.
    Loop(StageId, String),
}

#[derive(Clone, Debug)]
pub(crate) struct FuncPlan {
    /// Encloses every use. A func with updates that the schedule leaves inline is computed at
    /// the innermost such level.
    pub compute: Level,
    /// The directive that set `compute`.
    pub compute_span: Option<Span>,
    /// At or outside `compute`, with only serial and unrolled loops between them.
    pub store: Level,
    pub store_span: Option<Span>,
    /// Where it is allocated, if that is outside `store`. Only serial and unrolled loops lie between.
    pub hoist: Option<Level>,
    /// The func's dimensions as they lie in memory, innermost first.
    pub storage_order: Vec<usize>,
    /// Indexed like the func's variables.
    pub dimensions: Vec<DimensionPlan>,
    pub stages: Vec<StagePlan>,
    pub memory: Option<(Memory, Span)>,
    pub memoize: Option<Span>,
    /// The `.npy` file that `debug_to_file` writes.
    pub dump: Option<(String, Span)>,
}

/// Each span is its directive's, and each number is positive.
#[derive(Clone, Debug, Default)]
pub(crate) struct DimensionPlan {
    /// `bound(v, start, size)`.
    pub bound: Option<(ExprId, ExprId, Span)>,
    /// `align_bounds(v, modulus, remainder)`.
    pub align_bounds: Option<(i64, i64, Span)>,
    pub extent: Option<(ExtentRule, Span)>,
    pub align_storage: Option<(i64, Span)>,
    pub bound_storage: Option<(ExprId, Span)>,
    pub fold: Option<Fold>,
}

/// How many points are computed at a time along a dimension, wherever they start.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ExtentRule {
    /// `bound_extent`
    Exactly(ExprId),
    /// `align_extent`
    MultipleOf(i64),
}

/// In the loop `at`, fetches what it will access of `source` once `from` has moved on by `distance`.
#[derive(Clone, Debug)]
pub(crate) struct Prefetch {
    pub source: Source,
    /// On the host, and outside every vectorized loop.
    pub at: Name,
    /// At or outside `at`.
    pub from: Name,
    pub distance: ExprId,
    pub span: Span,
}

/// `fold_storage(dimension, factor)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    pub dimension: Span,
    pub factor: i64,
    /// The factor's.
    pub span: Span,
}

/// The loops of one stage.
#[derive(Clone, Debug)]
pub(crate) struct StagePlan {
    /// Every variable that the stage has had, indexed by [`LoopId`].
    pub variables: Vec<LoopVariable>,
    /// In the order in which they were applied.
    pub transforms: Vec<Transform>,
    /// The variables that no transform consumed, outermost first. For an extern stage, only
    /// those that surround the call: the function covers the others.
    pub loops: Vec<Loop>,
    pub atomic: Option<Atomic>,
    /// What its GPU loops run on, if the schedule says, and where it does.
    pub api: Option<(Feature, Span)>,
    /// Tried in order; this plan runs when no condition holds.
    pub specializations: Vec<Specialization>,
    /// With `specialize_fail`, the message to fail with in place of running this plan.
    pub unspecialized_failure: Option<(String, Span)>,
    pub compute_with: Option<ComputeWith>,
    pub prefetches: Vec<Prefetch>,
}

impl StagePlan {
    /// This plan and those of all its specializations.
    pub(crate) fn variants(&self) -> Vec<&Self> {
        let specialized = self
            .specializations
            .iter()
            .flat_map(|case| case.plan.variants());
        [self].into_iter().chain(specialized).collect()
    }

    pub(crate) fn has_fuse(&self) -> bool {
        self.transforms
            .iter()
            .any(|transform| matches!(transform, Transform::Fuse { .. }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LoopId(pub usize);

#[derive(Clone, Debug)]
pub(crate) struct LoopVariable {
    /// Unique among the stage's loops. The span is where the variable was introduced.
    pub name: Name,
    pub origin: Origin,
    pub partition: Partition,
    /// The directive that demands a partition of this very loop.
    pub demanded: Option<Span>,
    /// With the same loop of the stage that `compute_with` names.
    pub alignment: Alignment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The func's variable at this position.
    Pure(usize),
    /// This axis of the update's domain.
    Axis(usize),
    /// Made by a transform.
    Derived,
    /// Runs once, and no coordinate depends on it. It is never split or fused.
    Unit,
}

#[derive(Clone, Debug)]
pub(crate) enum Transform {
    /// `factor` is an `i32` expression, positive if it is constant.
    Split {
        old: LoopId,
        outer: LoopId,
        inner: LoopId,
        factor: ExprId,
        tail: Tail,
        span: Span,
    },
    Fuse {
        inner: LoopId,
        outer: LoopId,
        fused: LoopId,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub variable: LoopId,
    pub kind: LoopKind,
    /// The directive that set `kind`.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopKind {
    Serial,
    Parallel,
    Vectorized,
    Unrolled,
    GpuBlock,
    GpuThread,
}

impl LoopKind {
    pub(crate) fn is_gpu(self) -> bool {
        matches!(self, Self::GpuBlock | Self::GpuThread)
    }
}

/// An update whose elements are each `f(..) = op(f(..), operand)`, done atomically.
#[derive(Clone, Debug)]
pub(crate) struct Atomic {
    /// `op` is one of add, multiply, min, max, and, or.
    pub elements: Vec<(BinaryOp, ExprId)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Specialization {
    /// A `bool` expression of params and extents.
    pub condition: ExprId,
    pub plan: StagePlan,
}

/// Shares the outermost `depth` loops of `leader`, which has loops of the same names and kinds
/// there, none vectorized. Both funcs have one compute level, and neither reads the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ComputeWith {
    pub leader: StageId,
    pub depth: usize,
}
