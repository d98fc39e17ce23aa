//! Runs a schedule's statements.

mod extract;
mod factoring;
mod gpu;
mod hints;
mod loops;
mod reduction;
mod reshape;
mod rfactor;
mod separate;
mod stages;
mod storage;
mod wrappers;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use self::loops::Editor;
use self::storage::FuncEditor;
use super::diagnostics::{
    BindingTaken, DirectiveOverridden, InputScheduled, NameRepeated, NotAStageDirective,
    SubjectUnknown,
};
use super::state::{Outcome, Refusal, Scheduler, Subject, refuse};
use super::{LoopKind, StageId};
use crate::pipeline::directive::{Directive, Effect, Integer, Step};
use crate::pipeline::{ExprId, ExprKind, FuncId, Name, Scalar, ScalarType, Schedule};
use crate::suggest::Hint;

/// One step of a chain, and what it is applied to. Each method gives the subject of the next.
struct Application<'a, 's> {
    scheduler: &'a mut Scheduler<'s>,
    subject: Subject,
    step: &'a Step,
}

impl Application<'_, '_> {
    #[rustfmt::skip]
    fn run(self) -> Subject {
        use Directive::*;
        let step = self.step;
        match &step.directive {
            Split(split) => self.on_loops(|stage| stage.split(split).map(drop)),
            Tile(sides) => self.on_loops(|stage| stage.tile(sides)),
            Fuse { inner, outer, fused } => self.on_loops(|stage| stage.fuse([inner, outer], fused)),
            Rename { old, new } => self.on_loops(|stage| stage.rename(old, new)),
            Reorder(names) => self.on_loops(|stage| stage.reorder(&Vec::from_iter(names))),
            Serial(name) => self.on_loops(|stage| stage.set_kind(name, LoopKind::Serial)),
            Parallel(name, slices) => self.on_loops(|stage| stage.slice(name, *slices, LoopKind::Parallel)),
            Vectorize(name, slices) => self.on_loops(|stage| stage.slice(name, *slices, LoopKind::Vectorized)),
            Unroll(name, slices) => self.on_loops(|stage| stage.slice(name, *slices, LoopKind::Unrolled)),
            Gpu { blocks, threads, api } => self.on_loops(|stage| stage.gpu(blocks, threads, *api)),
            GpuTile(sides, api) => self.on_loops(|stage| stage.gpu_tile(sides, *api)),
            GpuSingleThread(api) => self.on_loops(|stage| stage.gpu_single_thread(*api)),
            Host(name) => self.on_loops(|stage| stage.host(name.as_ref())),
            Atomic => self.on_loops(|stage| stage.atomic()),
            Partition(names, policy) => self.on_loops(|stage| stage.partition(names, *policy)),
            Prefetch { source, at, from, distance } => self.on_loops(|stage| stage.prefetch(source, [at, from], *distance)),
            ComputeWith { leader, innermost, alignments } => self.on_loops(|stage| stage.compute_with(leader, innermost, alignments)),
            Unscheduled => self.on_stage(|_| Ok(())),
            SpecializeFail(message) => self.on_stage(|stage| stage.specialize_fail(&message.value)),
            Update(index) => self.select(|scheduler, subject| scheduler.update(subject, *index, step)),
            Specialize(condition) => self.select(|scheduler, subject| scheduler.specialize(subject, *condition, step)),
            Rfactor(pairs) => self.select(|scheduler, subject| scheduler.rfactor(subject, pairs, step)),
            Reduction(skipped) => self.select(|scheduler, subject| scheduler.reduction(subject, *skipped, step)),
            Precompute(names) => self.select(|scheduler, subject| scheduler.precompute(subject, names, step)),
            Separate(axis, length) => self.select(|scheduler, subject| scheduler.separate(subject, axis, *length, step)),
            CacheWrite => self.select(|scheduler, subject| scheduler.cache_write(subject, step)),
            In(consumers) => self.select(|scheduler, subject| scheduler.wrap(subject, consumers.as_ref(), step)),
            CloneIn(consumers) => self.select(|scheduler, subject| scheduler.clone_in(subject, consumers, step)),
            ComputeAt(level) => self.on_func(Effect::Level, |func| func.compute_at(level)),
            StoreAt(level) => self.on_func(Effect::Level, |func| func.store_at(level)),
            HoistStorage(level) => self.on_func(Effect::Level, |func| func.hoist_storage(level)),
            BoundStorage(variable, size) => self.on_storage(|func| func.bound_storage(variable, *size)),
            BoundExtent(variable, size) => self.on_storage(|func| func.bound_extent(variable, *size)),
            AlignExtent(variable, multiple) => self.on_storage(|func| func.align_extent(variable, *multiple)),
            StoreIn(memory) => self.on_storage(|func| func.store_in(*memory)),
            ReorderStorage(names) => self.on_storage(|func| func.reorder_storage(names)),
            AlignStorage(variable, multiple) => self.on_storage(|func| func.align_storage(variable, *multiple)),
            FoldStorage(variable, factor) => self.on_storage(|func| func.fold_storage(variable, *factor)),
            Bound { variable, start, size } => self.on_storage(|func| func.bound(variable, *start, *size)),
            AlignBounds { variable, modulus, remainder } => self.on_storage(|func| func.align_bounds(variable, *modulus, *remainder)),
            Memoize => self.on_storage(|func| func.memoize()),
            DebugToFile(path) => self.on_storage(|func| func.debug_to_file(path)),
            Malformed(malformed) => self.attempt(malformed.effect, |_, _| refuse(malformed.diagnostic.clone())),
        }
    }

    /// For a directive that later specializations copy.
    fn on_loops(self, change: impl FnOnce(&mut Editor<'_, '_>) -> Outcome) -> Subject {
        self.on_stage(|editor| {
            editor.stage.uncopied.get_or_insert(editor.step.span);
            change(editor)
        })
    }

    fn on_stage(self, change: impl FnOnce(&mut Editor<'_, '_>) -> Outcome) -> Subject {
        let step = self.step;
        self.attempt(Effect::Loops, |scheduler, subject| {
            let (id, branches) = scheduler.stage_of(subject, step)?;
            scheduler.edit(id, branches, step, change)?;
            scheduler.touch(id, step);
            Ok(subject.clone())
        })
    }

    /// For a directive that needs the func to have a buffer.
    fn on_storage(self, change: impl FnOnce(&mut FuncEditor<'_, '_>) -> Outcome) -> Subject {
        self.on_func(Effect::Storage, |editor| {
            change(editor)?;
            editor
                .scheduler
                .state_mut(editor.func)
                .demands
                .push(editor.step.clone());
            Ok(())
        })
    }

    fn on_func(
        self,
        effect: Effect,
        change: impl FnOnce(&mut FuncEditor<'_, '_>) -> Outcome,
    ) -> Subject {
        let step = self.step;
        self.attempt(effect, |scheduler, subject| {
            let func = scheduler.whole_func(subject, step)?;
            change(&mut FuncEditor {
                scheduler,
                func,
                step,
            })?;
            Ok(subject.clone())
        })
    }

    fn select(
        self,
        choose: impl FnOnce(&mut Scheduler<'_>, &Subject) -> Outcome<Subject>,
    ) -> Subject {
        self.attempt(Effect::Subject, choose)
    }

    /// If `action` fails, notes what that leaves unknown, so that no error follows from it.
    fn attempt(
        self,
        effect: Effect,
        action: impl FnOnce(&mut Scheduler<'_>, &Subject) -> Outcome<Subject>,
    ) -> Subject {
        let Self {
            scheduler,
            subject,
            step,
        } = self;
        let outcome = match subject {
            Subject::Lost(_) => Err(Refusal::SILENT),
            _ => action(scheduler, &subject),
        };
        if let Some(next) = scheduler.accept(outcome) {
            return next;
        }
        if let Some(func) = subject.func() {
            let state = scheduler.state_mut(func);
            state.level_is_lost |= matches!(effect, Effect::Level | Effect::Anything);
            if matches!(effect, Effect::Loops | Effect::Subject | Effect::Anything) {
                state.loops_are_lost = true;
                let names = step.names().into_iter().map(|name| name.text.clone());
                state.doubtful.extend(names);
            }
        }
        match (effect, &subject) {
            (Effect::Nothing, _) => subject,
            (Effect::Subject | Effect::Anything, _) | (_, Subject::Input(_)) => {
                Subject::Lost(subject.func())
            }
            _ => subject,
        }
    }
}

impl Scheduler<'_> {
    pub(super) fn run(&mut self, schedule: &Schedule) {
        for statement in &schedule.statements {
            let found = self.subject(&statement.subject);
            let mut subject = self.accept(found).unwrap_or_else(|| {
                // Later statements about the same unknown name need no error of their own.
                let lost = Subject::Lost(self.probable_func(&statement.subject));
                self.bound
                    .insert(statement.subject.text.clone(), lost.clone());
                lost
            });
            for step in &statement.steps {
                let scheduler = &mut *self;
                subject = Application {
                    scheduler,
                    subject,
                    step,
                }
                .run();
            }
            if let Some(name) = &statement.binds {
                let bound = self.bind(name, subject);
                self.accept(bound);
            }
        }
    }

    fn touch(&mut self, stage: StageId, step: &Step) {
        self.stage_mut(stage).touched.get_or_insert(step.span);
        self.state_mut(stage.func).demands.push(step.clone());
    }

    /// Changes a stage or one of its specializations.
    fn edit<T>(
        &mut self,
        id: StageId,
        branches: &[usize],
        step: &Step,
        change: impl FnOnce(&mut Editor<'_, '_>) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut whole = std::mem::take(self.stage_mut(id));
        let stage = branches.iter().fold(&mut whole, |stage, &branch| {
            &mut stage.branches[branch].stage
        });
        let outcome = change(&mut Editor {
            scheduler: self,
            id,
            stage,
            is_specialization: !branches.is_empty(),
            step,
        });
        *self.stage_mut(id) = whole;
        outcome
    }

    /// An `i32` expression for a directive's integer.
    fn index(&mut self, integer: Integer) -> ExprId {
        const I32: ScalarType = ScalarType::I32;
        let (kind, span) = match integer {
            Integer::Constant(constant) => (
                ExprKind::Constant(Scalar::integer(I32, constant.value.into())),
                constant.span,
            ),
            Integer::Dynamic(expr) if self.pipeline[expr].ty == I32 => return expr,
            Integer::Dynamic(expr) => (ExprKind::SaturatingCast(expr), self.pipeline[expr].span),
        };
        self.pipeline.add_expr(kind, I32, span)
    }

    /// Warns if a directive replaces what an earlier one has set.
    fn note_override(&mut self, earlier: Option<Span>, step: &Step) {
        if let Some(earlier) = earlier {
            self.warn(DirectiveOverridden {
                name: step.name(),
                at: step.span,
                earlier,
            });
        }
    }

    fn subject(&self, name: &Name) -> Outcome<Subject> {
        let found = self
            .bound
            .get(&name.text)
            .or_else(|| self.declared.get(&name.text));
        found.cloned().ok_or_else(|| {
            if self.missing.contains(&name.text) {
                return Refusal::SILENT;
            }
            Refusal::new(SubjectUnknown {
                name: name.text.clone(),
                suggestion: self.nearest_subject(name),
                at: name.span,
            })
        })
    }

    fn nearest_subject(&self, name: &Name) -> Hint {
        let mut names: Vec<&str> = self
            .declared
            .keys()
            .chain(self.bound.keys())
            .map(String::as_str)
            .collect();
        names.sort_unstable();
        Hint::among(&name.text, names)
    }

    fn probable_func(&self, misspelt: &Name) -> Option<FuncId> {
        let text = self.nearest_subject(misspelt).0?;
        self.subject(&Name {
            text,
            span: misspelt.span,
        })
        .ok()?
        .func()
    }

    /// The func that an argument names, and the stage too if it names one.
    fn func_argument(&self, name: &Name) -> Outcome<(FuncId, Option<usize>)> {
        match self.subject(name)? {
            Subject::Func(func) => Ok((func, None)),
            Subject::Stage(stage, _) => Ok((stage.func, Some(stage.index))),
            Subject::Input(_) => refuse(InputScheduled {
                input: name.text.clone(),
                at: name.span,
            }),
            Subject::Lost(_) => Err(Refusal::SILENT),
        }
    }

    fn whole_func(&self, subject: &Subject, step: &Step) -> Outcome<FuncId> {
        let (stage, _) = self.stage_of(subject, step)?;
        match subject {
            Subject::Func(func) => Ok(*func),
            _ => refuse(NotAStageDirective {
                name: step.name(),
                func: self.name(stage.func),
                at: step.span,
            }),
        }
    }

    fn stage_of<'s>(&self, subject: &'s Subject, step: &Step) -> Outcome<(StageId, &'s [usize])> {
        match subject {
            Subject::Func(func) => Ok((StageId::first(*func), &[])),
            Subject::Stage(stage, branches) => Ok((*stage, branches)),
            Subject::Input(buffer) => refuse(InputScheduled {
                input: self.pipeline[*buffer].name.text.clone(),
                at: step.span,
            }),
            Subject::Lost(_) => Err(Refusal::SILENT),
        }
    }

    fn bind(&mut self, name: &Name, subject: Subject) -> Outcome {
        if let Some(taken) = self.declared.get(&name.text) {
            let earlier = match *taken {
                Subject::Input(buffer) => Some(self.pipeline[buffer].name.span),
                _ => taken.func().map(|func| self.pipeline[func].name.span),
            };
            return refuse(BindingTaken {
                name: name.text.clone(),
                at: name.span,
                earlier,
            });
        }
        if let Subject::Func(func) = subject
            && std::mem::take(&mut self.state_mut(func).is_anonymous)
        {
            self.pipeline.funcs[func.index()].name = name.clone();
        }
        self.bound.insert(name.text.clone(), subject);
        Ok(())
    }
}

/// Refuses a repeat among `names`, suggesting one of `choices` that is not there.
fn distinct<'a>(
    names: impl IntoIterator<Item = &'a Name>,
    choices: &[&str],
    step: &Step,
) -> Outcome {
    let names = Vec::from_iter(names);
    let mut seen = FxHashMap::default();
    for name in &names {
        if let Some(first) = seen.insert(&name.text, name.span) {
            let is_unused = |choice: &&&str| names.iter().all(|name| name.text != **choice);
            return refuse(NameRepeated {
                directive: step.name(),
                name: name.text.clone(),
                suggestion: Hint(choices.iter().find(is_unused).map(|&name| name.to_owned())),
                at: name.span,
                first,
            });
        }
    }
    Ok(())
}
