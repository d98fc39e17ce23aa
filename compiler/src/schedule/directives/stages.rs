//! The directives that choose a stage, or say something of a whole one.

use super::arguments::Arguments;
use super::loops::Editor;
use crate::schedule::StageId;
use crate::schedule::diagnostics::{
    NeedsUpdate, SharingSameFunc, SharingSpecialized, SpecializeAfterFail, SpecializeFailAlone,
    UpdateUnknown,
};
use crate::schedule::stage::{Branch, Sharing, Stage};
use crate::schedule::state::{Outcome, Scheduler, Subject, refuse};

pub(super) fn update(
    scheduler: &mut Scheduler<'_>,
    subject: &Subject,
    arguments: &mut Arguments<'_>,
) -> Outcome<Subject> {
    let (first, _) = scheduler.stage_of(subject, arguments.directive)?;
    let (index, at) = match arguments.rest {
        [] => (0, arguments.directive.span),
        _ => arguments.constant(&mut scheduler.pipeline)?,
    };
    arguments.finish(&scheduler.pipeline)?;
    let count = scheduler.state(first.func).stages.len() - 1;
    if let Some(index) = usize::try_from(index).ok().filter(|&index| index < count) {
        return Ok(Subject::Stage(
            StageId {
                func: first.func,
                index: index + 1,
            },
            Vec::new(),
        ));
    }
    let existing = match count {
        0 => "no updates".to_owned(),
        1 => "only update 0".to_owned(),
        _ => format!("updates 0 to {}", count - 1),
    };
    refuse(UpdateUnknown {
        func: scheduler.name(first.func),
        index,
        existing,
        at,
        definitions: scheduler.definition_spans(first.func),
    })
}

impl Editor<'_, '_> {
    pub(super) fn require_update(&self, arguments: &Arguments<'_>) -> Outcome {
        if self.id.index > 0 {
            return Ok(());
        }
        refuse(NeedsUpdate {
            name: arguments.directive.name.text.clone(),
            func: self.stage_name(),
            at: arguments.directive.span,
        })
    }
}

pub(super) fn unscheduled(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    arguments.finish(&editor.scheduler.pipeline)
}

pub(super) fn atomic(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    arguments.finish(&editor.scheduler.pipeline)?;
    editor.require_update(arguments)?;
    editor.stage.atomic = Some(arguments.directive.span);
    Ok(())
}

pub(super) fn compute_with(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let (pipeline, at) = (&editor.scheduler.pipeline, arguments.directive.span);
    let (leader, innermost) = (arguments.name(pipeline)?, arguments.name(pipeline)?);
    if !arguments.rest.is_empty() {
        arguments.option(
            pipeline,
            "loop alignment",
            &[("auto", ()), ("no_align", ())],
        )?;
    }
    arguments.finish(pipeline)?;
    let (func, index) = editor.scheduler.func_argument(leader)?;
    if func == editor.id.func {
        return refuse(SharingSameFunc {
            func: editor.scheduler.name(func),
            at,
        });
    }
    if editor.is_specialization {
        return refuse(SharingSpecialized {
            stage: editor.stage_name(),
            at,
            specialization: None,
        });
    }
    let sharing = Sharing {
        leader: StageId {
            func,
            index: index.unwrap_or(0),
        },
        innermost: innermost.clone(),
        span: at,
    };
    let earlier = editor.stage.sharing.replace(sharing);
    editor
        .scheduler
        .note_override(earlier.map(|earlier| earlier.span), arguments.directive);
    Ok(())
}

pub(super) fn specialize(
    scheduler: &mut Scheduler<'_>,
    subject: &Subject,
    arguments: &mut Arguments<'_>,
) -> Outcome<Subject> {
    let directive = arguments.directive;
    let (id, branches) = scheduler.stage_of(subject, directive)?;
    let condition = arguments.condition(&scheduler.pipeline)?;
    arguments.finish(&scheduler.pipeline)?;
    let branch = scheduler.edit(
        id,
        branches,
        |Editor {
             scheduler, stage, ..
         }| {
            let is_same = |branch: &Branch| scheduler.pipeline.same(branch.condition, condition);
            if let Some(existing) = stage.branches.iter().position(is_same) {
                return Ok(existing);
            }
            if let Some((_, failure)) = stage.failure {
                return refuse(SpecializeAfterFail {
                    at: directive.span,
                    failure,
                });
            }
            let earlier = std::mem::take(&mut stage.branches);
            stage.uncopied = None;
            let mut copy = Stage {
                sharing: None,
                ..stage.clone()
            };
            copy.variables
                .iter_mut()
                .for_each(|variable| variable.has_copied_kind = true);
            stage.branches = earlier;
            stage.branches.push(Branch {
                condition,
                span: directive.span,
                stage: copy,
            });
            Ok(stage.branches.len() - 1)
        },
    )?;
    scheduler.touch(id, directive);
    Ok(Subject::Stage(id, [branches, &[branch]].concat()))
}

pub(super) fn specialize_fail(
    editor: &mut Editor<'_, '_>,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let (message, _) = arguments.text(&editor.scheduler.pipeline)?;
    arguments.finish(&editor.scheduler.pipeline)?;
    let at = arguments.directive.span;
    if editor.stage.branches.is_empty() {
        if editor.scheduler.state(editor.id.func).loops_are_lost {
            return Ok(());
        }
        return refuse(SpecializeFailAlone {
            stage: editor.stage_name(),
            at,
        });
    }
    let earlier = editor.stage.failure.replace((message, at));
    editor
        .scheduler
        .note_override(earlier.map(|(_, span)| span), arguments.directive);
    Ok(())
}
