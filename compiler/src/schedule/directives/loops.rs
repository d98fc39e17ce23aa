//! Finds a stage's loops by name, and sets their kinds.

use sylvite_verifier::diag::Span;

use super::distinct;
use crate::pipeline::Name;
use crate::pipeline::directive::{Constant, Directive, Integer, Slices, Split, Step};
use crate::schedule::diagnostics::{DomainAsLoop, ExternLoopKind, LoopConsumed, LoopUnknown};
use crate::schedule::stage::Stage;
use crate::schedule::state::{Outcome, Refusal, Scheduler, refuse};
use crate::schedule::{LoopKind, Origin, StageId};
use crate::suggest::{Hint, listed};

/// A stage or a specialization, taken out of the scheduler while a directive changes it.
pub(super) struct Editor<'a, 's> {
    pub scheduler: &'a mut Scheduler<'s>,
    pub id: StageId,
    pub stage: &'a mut Stage,
    pub is_specialization: bool,
    pub step: &'a Step,
}

impl Editor<'_, '_> {
    pub(super) fn stage_name(&self) -> String {
        self.scheduler.stage_name(self.id)
    }

    /// The position of the loop called `name`.
    pub(super) fn find(&self, name: &Name) -> Outcome<usize> {
        self.stage
            .position(&name.text)
            .ok_or_else(|| self.scheduler.missing_loop(self.id, self.stage, name))
    }

    pub(super) fn distinct_loops<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> Outcome {
        distinct(names, &self.stage.names(), self.step)
    }

    /// A name for a loop that the directive makes up.
    pub(super) fn fresh_name(&self, stem: &str) -> Name {
        Name {
            text: self.stage.fresh_name(stem),
            span: self.step.span,
        }
    }

    pub(super) fn set_kind(&mut self, name: &Name, kind: LoopKind) -> Outcome {
        let position = self.find(name)?;
        if self.scheduler.is_extern(self.id.func)
            && !matches!(kind, LoopKind::Serial | LoopKind::Parallel)
        {
            let call = self.scheduler.pipeline.stage_span(self.id);
            return refuse(ExternLoopKind {
                name: self.step.name(),
                func: self.stage_name(),
                at: self.step.span,
                call,
            });
        }
        let earlier = self.stage.loops[position];
        if kind != LoopKind::Serial
            && ![kind, LoopKind::Serial].contains(&earlier.kind)
            && !self.stage.at(position).has_copied_kind
        {
            self.scheduler.note_override(earlier.span, self.step);
        }
        self.stage.loops[position].kind = kind;
        self.stage.loops[position].span = Some(self.step.span);
        let variable = self.stage.at_mut(position);
        (
            variable.is_foreign,
            variable.has_copied_kind,
            variable.infected_by,
        ) = (false, false, None);
        Ok(())
    }

    /// Sets the kind of a loop, or of one half of it if it is cut into slices.
    pub(super) fn slice(&mut self, name: &Name, slices: Option<Slices>, kind: LoopKind) -> Outcome {
        let inner = slices
            .map(|slices| self.split_off_inner(name, slices))
            .transpose()?;
        let inner = inner.filter(|_| kind != LoopKind::Parallel);
        self.set_kind(inner.as_ref().unwrap_or(name), kind)
    }

    /// Gives the inner half, which a schedule cannot name. The outer one keeps `name`.
    fn split_off_inner(&mut self, name: &Name, slices: Slices) -> Outcome<Name> {
        let split = Split {
            old: name.clone(),
            outer: name.clone(),
            inner: self.fresh_name(&format!("{}.inner", name.text)),
            slices,
        };
        let position = self.split(&split)?;
        self.stage.at_mut(position + 1).is_named = false;
        Ok(split.inner)
    }
}

impl Scheduler<'_> {
    /// Makes `lanes` points of a variable the stage's innermost loop, and a vector, if it has that loop.
    pub(in crate::schedule) fn vectorize_innermost(
        &mut self,
        id: StageId,
        origin: Origin,
        lanes: i128,
        span: Span,
    ) {
        let Some(variable) = self.stage(id).current().find(|each| each.origin == origin) else {
            return;
        };
        let name = variable.name.clone();
        let slices = Slices {
            factor: Integer::Constant(Constant {
                value: lanes as i32,
                span,
            }),
            tail: None,
        };
        let directive = Directive::Vectorize(name.clone(), Some(slices));
        let outcome = self.edit(id, &[], &Step { directive, span }, |editor| {
            let inner = editor.split_off_inner(&name, slices)?;
            let position = editor.find(&inner)?;
            editor.stage.loops[position..].rotate_left(1);
            editor.set_kind(&inner, LoopKind::Vectorized)
        });
        self.accept(outcome);
    }

    /// Says what became of a name that is not a loop of `stage`.
    pub(in crate::schedule) fn missing_loop(
        &self,
        id: StageId,
        stage: &Stage,
        name: &Name,
    ) -> Refusal {
        if self.state(id.func).doubtful.contains(&name.text) {
            return Refusal::SILENT;
        }
        let (text, at, loops) = (name.text.clone(), name.span, listed(stage.names()));
        if let Some(retired) = stage
            .retired
            .iter()
            .rev()
            .find(|retired| retired.name == text)
        {
            let (directive, successors) = (retired.directive, listed(&retired.successors));
            let stage = self.stage_name(id);
            return Refusal::new(LoopConsumed {
                name: text,
                stage,
                directive,
                successors,
                loops,
                at,
                consumed: retired.span,
            });
        }
        let domain = self
            .pipeline
            .definition(id)
            .and_then(|update| update.domain)
            .map(|domain| &self.pipeline[domain]);
        if let Some(domain) =
            domain.filter(|domain| domain.name.text == text && domain.axes.len() > 1)
        {
            let axes = listed(domain.axes.iter().map(|axis| &axis.name.text));
            return Refusal::new(DomainAsLoop {
                name: text,
                axes,
                at,
                declared: domain.name.span,
            });
        }
        let owner = self
            .pipeline
            .stages(id.func)
            .find(|&other| self.stage(other).position(&text).is_some());
        let owner = owner
            .filter(|&owner| owner != id)
            .map(|owner| self.stage_name(owner));
        let suggestion = Hint::among(
            &name.text,
            stage.names().into_iter().filter(|_| owner.is_none()),
        );
        let owner = owner.map_or_else(String::new, |owner| {
            format!("`{text}` is a loop of `{owner}`; apply the directive to that stage")
        });
        Refusal::new(LoopUnknown {
            name: text,
            stage: self.stage_name(id),
            loops,
            owner,
            suggestion,
            at,
        })
    }
}
