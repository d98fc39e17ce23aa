//! Schedules as typed directives. The checker parses them from text, the automatic scheduler
//! builds them, and `schedule` gives them their meaning.
//!
//! Loops and funcs go by name, since earlier directives make and rename them.

use sylvite_verifier::diag::{Diagnostic, Span};

use super::{ExprId, Name};
use crate::target::Feature;

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub name: Name,
    pub statements: Vec<Statement>,
}

impl Schedule {
    /// The paths of its `debug_to_file`s.
    pub(crate) fn dump_files(&self) -> Vec<&Text> {
        let steps = self.statements.iter().flat_map(|chain| &chain.steps);
        let paths = steps.filter_map(|step| match &step.directive {
            Directive::DebugToFile(path) => Some(path),
            _ => None,
        });
        paths.collect()
    }

    pub(crate) fn has_kernels(&self) -> bool {
        let mut steps = self.statements.iter().flat_map(|chain| &chain.steps);
        steps.any(|step| {
            matches!(
                step.directive,
                Directive::Gpu { .. } | Directive::GpuTile(..) | Directive::GpuSingleThread(_)
            )
        })
    }
}

/// `[let binds =] subject.step(..).step(..)`
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub binds: Option<Name>,
    pub subject: Name,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub directive: Directive,
    /// From the name to the closing parenthesis.
    pub span: Span,
}

/// Lists of loops and of variables are innermost first.
#[derive(Clone, Debug)]
pub(crate) enum Directive {
    Split(Split),
    Tile(Vec<Split>),
    Fuse {
        inner: Name,
        outer: Name,
        fused: Name,
    },
    Rename {
        old: Name,
        new: Name,
    },
    Reorder(Vec<Name>),
    Serial(Name),
    Parallel(Name, Option<Slices>),
    Vectorize(Name, Option<Slices>),
    Unroll(Name, Option<Slices>),
    /// If it has both blocks and threads, it has as many of each.
    Gpu {
        blocks: Vec<Name>,
        threads: Vec<Name>,
        api: Api,
    },
    GpuTile(Vec<Split>, Api),
    GpuSingleThread(Api),
    Host(Option<Name>),
    /// Of these loops, or with none of all.
    Partition(Vec<Name>, Partition),
    Prefetch {
        source: Name,
        at: Name,
        from: Name,
        distance: Integer,
    },
    Update(Constant),
    Unscheduled,
    Atomic,
    ComputeWith {
        leader: Name,
        innermost: Name,
        /// Of one loop each, or with no name of all.
        alignments: Vec<(Option<Name>, Alignment)>,
    },
    /// A `bool` expression of params and extents.
    Specialize(ExprId),
    SpecializeFail(Text),
    /// Each reduction loop, with the variable that it becomes.
    Rfactor(Vec<[Name; 2]>),
    /// How many of the inline reductions it passes over.
    Reduction(Option<Constant>),
    /// The variables and axes of the new func.
    Precompute(Vec<Name>),
    /// An axis of an inline reduction, and the length of a run along it.
    Separate(Name, Option<Constant>),
    CacheWrite,
    /// `None` is for all consumers.
    In(Option<Consumers>),
    CloneIn(Consumers),
    ComputeAt(LoopLevel),
    StoreAt(LoopLevel),
    HoistStorage(LoopLevel),
    /// `None` leaves the choice to lowering.
    StoreIn(Option<Memory>),
    ReorderStorage(Vec<Name>),
    AlignStorage(Name, Constant),
    FoldStorage(Name, Constant),
    BoundStorage(Name, Integer),
    BoundExtent(Name, Integer),
    AlignExtent(Name, Constant),
    Bound {
        variable: Name,
        start: Integer,
        size: Integer,
    },
    AlignBounds {
        variable: Name,
        modulus: Constant,
        remainder: Option<Constant>,
    },
    Memoize,
    DebugToFile(Text),
    /// It is reported when its schedule is applied, so the pipeline's other schedules still work.
    Malformed(Box<Malformed>),
}

/// `old` becomes `inner` inside `outer`.
#[derive(Clone, Debug)]
pub(crate) struct Split {
    pub old: Name,
    pub outer: Name,
    pub inner: Name,
    pub slices: Slices,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slices {
    /// Positive if it is constant.
    pub factor: Integer,
    pub tail: Option<(Tail, Span)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Integer {
    Constant(Constant),
    /// An expression of params and extents, of any integer type.
    Dynamic(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Constant {
    pub value: i32,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub value: String,
    pub span: Span,
}

/// The device API that a GPU directive names, if any.
pub(crate) type Api = Option<(Feature, Span)>;

#[derive(Clone, Debug)]
pub(crate) struct Consumers {
    pub funcs: Vec<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum LoopLevel {
    Inline,
    Root,
    /// A func or one of its stages, and a loop of that.
    Loop(Name, Name),
}

impl LoopLevel {
    /// The loop that runs once around the whole of any stage.
    pub(crate) const OUTERMOST: &str = "outermost";
}

/// What a split does when its factor does not divide the extent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    /// Skips the points past the end. The default, as it alone needs no extra data at any size.
    Guard,
    /// Computes the points past the end too.
    RoundUp,
    /// Moves the last slice back, so that it computes some points again.
    ShiftInwards,
}

/// Whether a loop is split into a steady part and its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Partition {
    /// Where that is likely to pay.
    #[default]
    Auto,
    Never,
    Always,
}

/// Which iterations of a loop that two stages share run together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Alignment {
    #[default]
    Start,
    End,
    /// Those with equal coordinates.
    Coordinates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Heap,
    Stack,
    Register,
    GpuShared,
}

/// The words for each option. The first of several is the one that is printed.
pub(crate) const TAILS: &[(&str, Tail)] = &[
    ("guard", Tail::Guard),
    ("round_up", Tail::RoundUp),
    ("shift_inwards", Tail::ShiftInwards),
    ("auto", Tail::Guard),
    ("guard_with_if", Tail::Guard),
    ("predicate", Tail::Guard),
    ("predicate_loads", Tail::Guard),
    ("predicate_stores", Tail::Guard),
    ("round_up_and_blend", Tail::Guard),
    ("shift_inwards_and_blend", Tail::Guard),
];

pub(crate) const PARTITIONS: &[(&str, Partition)] = &[
    ("auto", Partition::Auto),
    ("never", Partition::Never),
    ("always", Partition::Always),
];

pub(crate) const ALIGNMENTS: &[(&str, Alignment)] = &[
    ("align_start", Alignment::Start),
    ("align_end", Alignment::End),
    ("no_align", Alignment::Coordinates),
    ("auto", Alignment::Start),
];

pub(crate) const MEMORIES: &[(&str, Option<Memory>)] = &[
    ("heap", Some(Memory::Heap)),
    ("stack", Some(Memory::Stack)),
    ("register", Some(Memory::Register)),
    ("gpu_shared", Some(Memory::GpuShared)),
    ("auto", None),
];

pub(crate) const APIS: &[(&str, Option<Feature>)] = &[
    ("opencl", Some(Feature::OpenCl)),
    ("cuda", Some(Feature::Cuda)),
    ("metal", Some(Feature::Metal)),
    ("vulkan", Some(Feature::Vulkan)),
    ("webgpu", Some(Feature::WebGpu)),
    ("default_gpu", None),
];

/// A directive that did not parse.
#[derive(Clone, Debug)]
pub(crate) struct Malformed {
    pub diagnostic: Diagnostic,
    pub effect: Effect,
    /// The names among its arguments.
    pub names: Vec<Name>,
}

/// What a directive changes, and so what is not known after it has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// The loops of one stage.
    Loops,
    /// Where a whole func is computed or stored.
    Level,
    /// The region or the layout of a whole func.
    Storage,
    /// What the rest of the chain applies to.
    Subject,
    Nothing,
    Anything,
}
