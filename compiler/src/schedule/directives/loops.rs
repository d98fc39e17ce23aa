//! Finds a stage's loops by name, and sets their kinds.

use sylvite_verifier::diag::Span;

use super::arguments::{Arguments, TailChoice};
use super::suggest;
use crate::pipeline::Builder;
use crate::pipeline::{Directive, ExprId, Name};
use crate::schedule::diagnostics::{DomainAsLoop, ExternLoopKind, Hint, LoopConsumed, LoopUnknown};
use crate::schedule::stage::Stage;
use crate::schedule::state::{Outcome, Refusal, Scheduler, quoted_list, refuse};
use crate::schedule::{LoopKind, Origin, StageId};

/// A stage or a specialization, taken out of the scheduler while a directive changes it.
pub(super) struct Editor<'a, 's> {
    pub scheduler: &'a mut Scheduler<'s>,
    pub id: StageId,
    pub stage: &'a mut Stage,
    pub is_specialization: bool,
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

    pub(super) fn set_kind(
        &mut self,
        name: &Name,
        kind: LoopKind,
        directive: &Directive,
    ) -> Outcome {
        let position = self.find(name)?;
        if self.scheduler.is_extern(self.id.func)
            && !matches!(kind, LoopKind::Serial | LoopKind::Parallel)
        {
            let call = self.scheduler.pipeline.stage_span(self.id);
            return refuse(ExternLoopKind {
                name: directive.name.text.clone(),
                func: self.stage_name(),
                at: directive.span,
                call,
            });
        }
        let earlier = self.stage.loops[position];
        if kind != LoopKind::Serial
            && ![kind, LoopKind::Serial].contains(&earlier.kind)
            && !self.stage.at(position).has_copied_kind
        {
            self.scheduler.note_override(earlier.span, directive);
        }
        self.stage.loops[position].kind = kind;
        self.stage.loops[position].span = Some(directive.span);
        let variable = self.stage.at_mut(position);
        (
            variable.is_foreign,
            variable.has_copied_kind,
            variable.infected_by,
        ) = (false, false, None);
        Ok(())
    }

    /// Sets the kind of a loop, or of one half of it if a factor follows.
    fn split_and_set_kind(&mut self, arguments: &mut Arguments<'_>, kind: LoopKind) -> Outcome {
        let name = arguments.name(&self.scheduler.pipeline)?;
        if arguments.rest.is_empty() {
            return self.set_kind(name, kind, arguments.directive);
        }
        let factor = arguments.factor(&mut self.scheduler.pipeline)?;
        let tail = arguments.tail(&self.scheduler.pipeline)?;
        arguments.finish(&self.scheduler.pipeline)?;
        let inner = self.split_off_inner(name, factor, tail, arguments.directive)?;
        self.set_kind(
            if kind == LoopKind::Parallel {
                name
            } else {
                &inner
            },
            kind,
            arguments.directive,
        )
    }

    /// Gives the inner half, which a schedule cannot name. The outer one keeps `name`.
    fn split_off_inner(
        &mut self,
        name: &Name,
        factor: ExprId,
        tail: TailChoice,
        directive: &Directive,
    ) -> Outcome<Name> {
        let inner = Name {
            text: self.stage.fresh_name(&format!("{}.inner", name.text)),
            span: directive.span,
        };
        let position = self.split([name, name, &inner], factor, tail, directive)?;
        self.stage.at_mut(position + 1).is_named = false;
        Ok(inner)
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
        let directive = Directive {
            name: Name {
                text: "vectorize".to_owned(),
                span,
            },
            arguments: Vec::new(),
            span,
        };
        let pipeline = &mut self.pipeline;
        let factor = Builder { pipeline, span }.index(lanes as i32);
        let outcome = self.edit(id, &[], |editor| {
            let inner = editor.split_off_inner(&name, factor, TailChoice::DEFAULT, &directive)?;
            let position = editor.find(&inner)?;
            editor.stage.loops[position..].rotate_left(1);
            editor.set_kind(&inner, LoopKind::Vectorized, &directive)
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
        let (text, at, loops) = (name.text.clone(), name.span, quoted_list(stage.names()));
        if let Some(retired) = stage
            .retired
            .iter()
            .rev()
            .find(|retired| retired.name == text)
        {
            let (directive, successors) = (
                retired.directive.text.clone(),
                quoted_list(&retired.successors),
            );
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
            let axes = quoted_list(domain.axes.iter().map(|axis| &axis.name.text));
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
        let suggestion = suggest(name, stage.names()).filter(|_| owner.is_none());
        let owner = owner.map_or_else(String::new, |owner| {
            format!("`{text}` is a loop of `{owner}`; apply the directive to that stage")
        });
        Refusal::new(LoopUnknown {
            name: text,
            stage: self.stage_name(id),
            loops,
            owner,
            suggestion: Hint(suggestion),
            at,
        })
    }
}

pub(super) fn serial(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let name = arguments.name(&editor.scheduler.pipeline)?;
    arguments.finish(&editor.scheduler.pipeline)?;
    editor.set_kind(name, LoopKind::Serial, arguments.directive)
}

pub(super) fn parallel(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    editor.split_and_set_kind(arguments, LoopKind::Parallel)
}

pub(super) fn vectorize(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    editor.split_and_set_kind(arguments, LoopKind::Vectorized)
}

pub(super) fn unroll(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    editor.split_and_set_kind(arguments, LoopKind::Unrolled)
}
