//! What the directives so far have said about each func.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::{Diagnostic, Sink, Span};

use super::stage::Stage;
use super::{DimensionPlan, Memory, StageId};
use crate::pipeline::directive::Step;
use crate::pipeline::{BufferId, Func, FuncId, Name, Pipeline, Source};

pub(super) struct Scheduler<'a> {
    pub pipeline: Pipeline,
    /// Indexed by [`FuncId`].
    pub funcs: Vec<FuncState>,
    /// The pipeline's funcs and inputs.
    pub declared: FxHashMap<String, Subject>,
    /// The schedule's `let`s.
    pub bound: FxHashMap<String, Subject>,
    /// Every func that has ever read a source, which it may no longer do.
    pub readers: FxHashMap<Source, Vec<FuncId>>,
    /// By what is wrapped and for which consumer, `None` being all of them.
    pub wrappers: FxHashMap<(Source, Option<FuncId>), Wrapper>,
    /// The names that the checker has already reported as unknown.
    pub missing: &'a [String],
    pub has_errors: bool,
    sink: &'a mut Sink,
}

#[derive(Clone)]
pub(super) struct Wrapper {
    pub func: FuncId,
    pub consumers: Vec<FuncId>,
    pub span: Span,
}

/// What a directive is applied to.
#[derive(Clone)]
pub(super) enum Subject {
    Input(BufferId),
    Func(FuncId),
    /// A stage, or the specialization of it that these branches lead to.
    Stage(StageId, Vec<usize>),
    /// Unknown since an earlier error, though probably a part of this func.
    Lost(Option<FuncId>),
}

#[derive(Clone)]
pub(super) struct FuncState {
    pub compute: Option<Placement>,
    pub store: Option<Placement>,
    pub hoist: Option<Placement>,
    pub storage_order: Vec<usize>,
    pub dimensions: Vec<DimensionPlan>,
    pub stages: Vec<Stage>,
    pub memory: Option<(Option<Memory>, Span)>,
    pub memoize: Option<Span>,
    pub dump: Option<(String, Span)>,
    /// The directives that need the func to have loops or storage.
    pub demands: Vec<Step>,
    /// What this func is a wrapper or a clone of.
    pub wraps: Option<Source>,
    /// Whether a directive made the func, and no `let` has named it yet.
    pub is_anonymous: bool,
    /// Whether a directive failed, so that its level is not known.
    pub level_is_lost: bool,
    /// Whether a directive failed, so that its loops are not known.
    pub loops_are_lost: bool,
    /// The names in directives that failed, which later ones may rely on.
    pub doubtful: FxHashSet<String>,
}

#[derive(Clone)]
pub(super) struct Placement {
    pub site: Site,
    pub span: Span,
}

/// A level as written. It is looked up once all loops have their final names.
#[derive(Clone)]
pub(super) enum Site {
    Inline,
    Root,
    Loop {
        func: FuncId,
        stage: Option<usize>,
        name: Name,
    },
}

/// Why a directive was not applied. It is silent when it only follows from an earlier error.
pub(super) struct Refusal(Option<Box<Diagnostic>>);

pub(super) type Outcome<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub(super) const SILENT: Self = Self(None);

    pub(super) fn new(diagnostic: impl Into<Diagnostic>) -> Self {
        Self(Some(Box::new(diagnostic.into())))
    }
}

pub(super) fn refuse<T>(diagnostic: impl Into<Diagnostic>) -> Outcome<T> {
    Err(Refusal::new(diagnostic))
}

impl Subject {
    pub(super) fn func(&self) -> Option<FuncId> {
        match self {
            Self::Input(_) => None,
            Self::Func(func) | Self::Stage(StageId { func, .. }, _) => Some(*func),
            Self::Lost(func) => *func,
        }
    }
}

impl FuncState {
    /// The levels that directives have set.
    pub(super) fn placements(&self) -> impl Iterator<Item = &Placement> {
        [&self.compute, &self.store, &self.hoist]
            .into_iter()
            .flatten()
    }

    fn new(pipeline: &Pipeline, func: FuncId) -> Self {
        let rank = pipeline[func].variables.len();
        Self {
            compute: None,
            store: None,
            hoist: None,
            storage_order: (0..rank).collect(),
            dimensions: vec![DimensionPlan::default(); rank],
            stages: pipeline
                .stages(func)
                .map(|stage| Stage::new(pipeline, stage))
                .collect(),
            memory: None,
            memoize: None,
            dump: None,
            demands: Vec::new(),
            wraps: None,
            is_anonymous: false,
            level_is_lost: false,
            loops_are_lost: false,
            doubtful: FxHashSet::default(),
        }
    }
}

impl<'a> Scheduler<'a> {
    pub(super) fn new(pipeline: Pipeline, missing: &'a [String], sink: &'a mut Sink) -> Self {
        let inputs = pipeline
            .buffer_ids()
            .filter(|&buffer| !pipeline[buffer].is_output);
        let inputs =
            inputs.map(|buffer| (pipeline[buffer].name.text.clone(), Subject::Input(buffer)));
        let funcs = pipeline
            .func_ids()
            .map(|func| (pipeline[func].name.text.clone(), Subject::Func(func)));
        let mut scheduler = Self {
            funcs: pipeline
                .func_ids()
                .map(|func| FuncState::new(&pipeline, func))
                .collect(),
            declared: inputs.chain(funcs).collect(),
            bound: FxHashMap::default(),
            readers: FxHashMap::default(),
            wrappers: FxHashMap::default(),
            missing,
            has_errors: false,
            pipeline,
            sink,
        };
        for func in scheduler.pipeline.func_ids() {
            scheduler.record_reads(func);
        }
        scheduler
    }

    pub(super) fn warn(&mut self, warning: impl Into<Diagnostic>) {
        self.sink.report(warning.into());
    }

    /// Reports a refusal, and otherwise gives the value.
    pub(super) fn accept<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        let report = |Refusal(diagnostic)| {
            self.has_errors = true;
            if let Some(diagnostic) = diagnostic {
                self.sink.report(*diagnostic);
            }
        };
        outcome.map_err(report).ok()
    }

    pub(super) fn next_func(&self) -> FuncId {
        FuncId(self.funcs.len() as u32)
    }

    /// Adds a func that a directive makes. Its definitions know it as [`Self::next_func`].
    pub(super) fn add_func(&mut self, func: Func) -> FuncId {
        let id = self.next_func();
        self.pipeline.funcs.push(func);
        self.funcs.push(FuncState {
            is_anonymous: true,
            ..FuncState::new(&self.pipeline, id)
        });
        self.record_reads(id);
        id
    }

    /// Adds an unscheduled copy of `original`.
    pub(super) fn add_copy(&mut self, original: FuncId, name: Name) -> FuncId {
        let copy = self.add_func(Func {
            name,
            outputs: Vec::new(),
            ..self.pipeline[original].clone()
        });
        for stage in self.pipeline.stages(copy) {
            self.pipeline.redirect(stage, |source| {
                (source == Source::Func(original)).then_some(copy)
            });
            // Only now that the copy reads itself can its hazards be seen.
            *self.stage_mut(stage) = Stage::new(&self.pipeline, stage);
        }
        copy
    }

    pub(super) fn record_reads(&mut self, func: FuncId) {
        for stage in self.pipeline.stages(func) {
            for (source, _) in self.pipeline.sources(stage) {
                self.readers.entry(source).or_default().push(func);
            }
        }
    }

    pub(super) fn state(&self, func: FuncId) -> &FuncState {
        &self.funcs[func.index()]
    }

    pub(super) fn state_mut(&mut self, func: FuncId) -> &mut FuncState {
        &mut self.funcs[func.index()]
    }

    pub(super) fn stage(&self, id: StageId) -> &Stage {
        &self.state(id.func).stages[id.index]
    }

    pub(super) fn stage_mut(&mut self, id: StageId) -> &mut Stage {
        &mut self.state_mut(id.func).stages[id.index]
    }

    pub(super) fn is_output(&self, func: FuncId) -> bool {
        !self.pipeline[func].outputs.is_empty()
    }

    /// Whether the schedule leaves `func` with no level of its own.
    pub(super) fn is_inline(&self, func: FuncId) -> bool {
        match &self.state(func).compute {
            Some(placement) => matches!(placement.site, Site::Inline),
            None => !self.is_output(func) && !self.is_extern(func),
        }
    }

    /// Whether `func` is substituted into its callers, which one with updates cannot be.
    pub(super) fn is_substituted(&self, func: FuncId) -> bool {
        let has_value = || {
            self.pipeline
                .definition(StageId::first(func))
                .is_some_and(|pure| !pure.values.is_empty())
        };
        self.is_inline(func) && self.state(func).stages.len() == 1 && has_value()
    }

    pub(super) fn is_extern(&self, func: FuncId) -> bool {
        self.pipeline.definition(StageId::first(func)).is_none()
    }

    pub(super) fn name(&self, func: FuncId) -> String {
        self.pipeline[func].name.text.clone()
    }

    /// A stage as a schedule would write it.
    pub(super) fn stage_name(&self, stage: StageId) -> String {
        match stage.index {
            0 => self.name(stage.func),
            index => format!("{}.update({})", self.name(stage.func), index - 1),
        }
    }
}
