//! The directives that choose a stage, or say something of a whole one.

use super::loops::Editor;
use crate::pipeline::directive::{Alignment, Constant, Step};
use crate::pipeline::{ExprId, Name};
use crate::schedule::StageId;
use crate::schedule::diagnostics::{
    NeedsUpdate, SharingSameFunc, SharingSpecialized, SpecializeAfterFail, SpecializeFailAlone,
    SpecializeTooDeep, UpdateUnknown,
};
use crate::schedule::stage::{Branch, Sharing, Stage};
use crate::schedule::state::{Outcome, Scheduler, Subject, refuse};

/// Stages are copied and walked by recursion over their specializations.
const DEEPEST_SPECIALIZATION: usize = 64;

impl Scheduler<'_> {
    pub(super) fn update(
        &self,
        subject: &Subject,
        index: Constant,
        step: &Step,
    ) -> Outcome<Subject> {
        let func = self.stage_of(subject, step)?.0.func;
        let mut updates = self.pipeline.stages(func).skip(1);
        if let Some(stage) = usize::try_from(index.value)
            .ok()
            .and_then(|index| updates.nth(index))
        {
            return Ok(Subject::Stage(stage, Vec::new()));
        }
        let existing = match self.state(func).stages.len() {
            1 => "no updates".to_owned(),
            2 => "only update 0".to_owned(),
            count => format!("updates 0 to {}", count - 2),
        };
        let stages = self.pipeline.stages(func);
        refuse(UpdateUnknown {
            func: self.name(func),
            index: index.value,
            existing,
            at: index.span,
            definitions: stages
                .map(|stage| self.pipeline.stage_span(stage))
                .collect(),
        })
    }

    pub(super) fn specialize(
        &mut self,
        subject: &Subject,
        condition: ExprId,
        step: &Step,
    ) -> Outcome<Subject> {
        let (id, branches) = self.stage_of(subject, step)?;
        if branches.len() == DEEPEST_SPECIALIZATION {
            return refuse(SpecializeTooDeep {
                limit: DEEPEST_SPECIALIZATION,
                at: step.span,
            });
        }
        let branch = self.edit(id, branches, step, |editor| editor.branch(condition))?;
        self.touch(id, step);
        Ok(Subject::Stage(id, [branches, &[branch]].concat()))
    }
}

impl Editor<'_, '_> {
    pub(super) fn require_update(&self) -> Outcome {
        if self.id.index > 0 {
            return Ok(());
        }
        refuse(NeedsUpdate {
            name: self.step.name(),
            func: self.stage_name(),
            at: self.step.span,
        })
    }

    pub(super) fn atomic(&mut self) -> Outcome {
        self.require_update()?;
        self.stage.atomic = Some(self.step.span);
        Ok(())
    }

    pub(super) fn compute_with(
        &mut self,
        leader: &Name,
        innermost: &Name,
        alignments: &[(Option<Name>, Alignment)],
    ) -> Outcome {
        let at = self.step.span;
        let (func, index) = self.scheduler.func_argument(leader)?;
        if func == self.id.func {
            let func = self.scheduler.name(func);
            return refuse(SharingSameFunc { func, at });
        }
        if self.is_specialization {
            return refuse(SharingSpecialized {
                stage: self.stage_name(),
                at,
                specialization: None,
            });
        }
        let index = index.unwrap_or(0);
        let earlier = self.stage.sharing.replace(Sharing {
            leader: StageId { func, index },
            innermost: innermost.clone(),
            alignments: alignments.to_vec(),
            span: at,
        });
        self.scheduler
            .note_override(earlier.map(|earlier| earlier.span), self.step);
        Ok(())
    }

    /// The position of the specialization for `condition`, which is added if it is new.
    fn branch(&mut self, condition: ExprId) -> Outcome<usize> {
        let stage = &mut *self.stage;
        let is_same = |branch: &Branch| self.scheduler.pipeline.same(branch.condition, condition);
        if let Some(existing) = stage.branches.iter().position(is_same) {
            return Ok(existing);
        }
        let span = self.step.span;
        if let Some((_, failure)) = stage.failure {
            return refuse(SpecializeAfterFail { at: span, failure });
        }
        let earlier = std::mem::take(&mut stage.branches);
        stage.uncopied = None;
        let mut copy = Stage {
            sharing: None,
            ..stage.clone()
        };
        for variable in &mut copy.variables {
            variable.has_copied_kind = true;
        }
        stage.branches = earlier;
        stage.branches.push(Branch {
            condition,
            span,
            stage: copy,
        });
        Ok(stage.branches.len() - 1)
    }

    pub(super) fn specialize_fail(&mut self, message: &str) -> Outcome {
        let at = self.step.span;
        if self.stage.branches.is_empty() {
            if self.scheduler.state(self.id.func).loops_are_lost {
                return Ok(());
            }
            let stage = self.stage_name();
            return refuse(SpecializeFailAlone { stage, at });
        }
        let earlier = self.stage.failure.replace((message.to_owned(), at));
        self.scheduler
            .note_override(earlier.map(|(_, span)| span), self.step);
        Ok(())
    }
}
