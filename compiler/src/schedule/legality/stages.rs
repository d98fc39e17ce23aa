//! Checks that a stage's loops give the result that its definition does.

use sylvite_verifier::diag::Span;

use crate::pipeline::directive::Directive;
use crate::pipeline::{BinaryOp, Definition};
use crate::schedule::analysis::hazards::Hazard;
use crate::schedule::analysis::merge::{Merge, Obstacle};
use crate::schedule::diagnostics::{
    AtomicDestination, AtomicForm, ExternLoopOrder, FuseChangesOrder, FuseInheritsKind, Race,
    RaceInPredicate, ReorderChangesResult,
};
use crate::schedule::stage::{Reordering, Role, Stage};
use crate::schedule::state::{Outcome, Refusal, Scheduler, refuse};
use crate::schedule::{LoopKind, StageId};

/// An update, with what is known of how it can be regrouped.
struct Update<'a> {
    name: String,
    definition: &'a Definition,
    merge: Result<Merge, Obstacle>,
    has_floats: bool,
    fast_math: bool,
}

impl Scheduler<'_> {
    pub(super) fn check_stage(&mut self, id: StageId) {
        let (stage, is_lost) = (self.stage(id), self.state(id.func).loops_are_lost);
        let refusals: Vec<Refusal> = match self.pipeline.definition(id) {
            _ if stage.touched.is_none() || is_lost => return,
            None => first_refusal(stage, |variant| self.check_extern_order(id, variant))
                .into_iter()
                .collect(),
            Some(_) if id.index == 0 => return,
            Some(definition) => {
                let update = Update {
                    name: self.stage_name(id),
                    definition,
                    merge: Merge::recognize(&self.pipeline, id.func, definition),
                    has_floats: self.pipeline[id.func].types.iter().any(|ty| ty.is_float()),
                    fast_math: self.pipeline.fast_math,
                };
                let checks = [
                    Update::check_atomic,
                    Update::check_order,
                    Update::check_races,
                ];
                checks
                    .iter()
                    .filter_map(|check| first_refusal(stage, |variant| check(&update, variant)))
                    .collect()
            }
        };
        for refusal in refusals {
            self.accept::<()>(Err(refusal));
        }
    }

    fn check_extern_order(&self, id: StageId, stage: &Stage) -> Outcome {
        let Some(inner) = stage
            .current()
            .skip(stage.depth())
            .find(|variable| !variable.is_foreign)
        else {
            return Ok(());
        };
        let demands = &self.state(id.func).demands;
        let cause = demands
            .iter()
            .rfind(|step| matches!(step.directive, Directive::Reorder(_)))
            .or(demands.last())
            .ok_or(Refusal::SILENT)?;
        let (inner, foreign) = (
            inner.name.text.clone(),
            stage.at(stage.depth()).name.text.clone(),
        );
        refuse(ExternLoopOrder {
            func: self.name(id.func),
            inner,
            foreign,
            at: cause.span,
            call: self.pipeline.stage_span(id),
        })
    }
}

/// Specializations copy their stage, so one mistake may show in each of them.
fn first_refusal(stage: &Stage, check: impl Fn(&Stage) -> Outcome) -> Option<Refusal> {
    stage
        .variants()
        .into_iter()
        .find_map(|variant| check(variant).err())
}

impl Update<'_> {
    fn can_be_atomic(&self) -> bool {
        matches!(&self.merge, Ok(Merge::Folds(folds)) if folds.iter().all(|fold| !matches!(fold.op, BinaryOp::SaturatingAdd | BinaryOp::Xor)))
    }

    /// The part that keeps the update from being a plain fold.
    fn obstacle(&self) -> Option<Span> {
        match &self.merge {
            Err(Obstacle::Destination(part) | Obstacle::Other(part)) => Some(*part),
            Ok(Merge::Selection(selection)) => Some(selection.span),
            Ok(Merge::Folds(_)) => None,
        }
    }

    fn check_atomic(&self, stage: &Stage) -> Outcome {
        let Some(atomic) = stage.atomic.filter(|_| !self.can_be_atomic()) else {
            return Ok(());
        };
        match self.merge {
            Err(Obstacle::Destination(at)) => refuse(AtomicDestination {
                stage: self.name.clone(),
                at,
                atomic,
            }),
            _ => refuse(AtomicForm {
                stage: self.name.clone(),
                at: atomic,
                part: self.obstacle().unwrap_or(self.definition.span),
            }),
        }
    }

    fn check_order(&self, stage: &Stage) -> Outcome {
        let commutes = matches!(self.merge, Ok(Merge::Folds(_)));
        if stage.atomic.is_some() || (commutes && (self.fast_math || !self.has_floats)) {
            return Ok(());
        }
        let advice = match commutes {
            true => {
                "float arithmetic rounds differently in another order; say `fast_math` in the pipeline to allow that"
            }
            false => {
                "keep the reduction loops in the order of the domain's axes, first axis innermost"
            }
        };
        let (stage_name, advice, part) = (
            self.name.clone(),
            advice.to_owned(),
            self.obstacle().unwrap_or(self.definition.span),
        );
        match stage.reordering.clone() {
            None => Ok(()),
            Some(Reordering::Jump(at, jumped)) => refuse(FuseChangesOrder {
                stage: stage_name,
                jumped,
                advice,
                at,
                part,
            }),
            Some(Reordering::Swap(inner, outer)) => refuse(ReorderChangesResult {
                stage: stage_name,
                inner: inner.text,
                outer: outer.text,
                advice,
                at: inner.span,
                other: outer.span,
                part,
            }),
        }
    }

    fn check_races(&self, stage: &Stage) -> Outcome {
        if stage.atomic.is_some() {
            return Ok(());
        }
        for (each, variable) in stage.loops.iter().zip(stage.current()) {
            let is_ordered = matches!(each.kind, LoopKind::Serial | LoopKind::Unrolled)
                || variable.extent.is_some_and(|extent| extent <= 1);
            // The threads of a kernel do not wait for each other between iterations.
            let is_safe =
                variable.is_safe_in_order && stage.reordering.is_none() && !each.kind.is_gpu();
            let (false, Some(hazard), Some(at)) =
                (is_ordered || is_safe, variable.hazard, each.span)
            else {
                continue;
            };
            let name = variable
                .name
                .text
                .strip_suffix(".inner")
                .unwrap_or(&variable.name.text)
                .to_owned();
            let (stage, write) = (self.name.clone(), self.definition.span);
            return match (variable.infected_by, hazard) {
                (Some(fuse), _) => refuse(FuseInheritsKind {
                    name,
                    stage,
                    at: fuse,
                    inherited: at,
                }),
                (_, Hazard::Predicate(read)) => refuse(RaceInPredicate {
                    name,
                    stage,
                    at,
                    read,
                    write,
                }),
                (_, Hazard::Read(read)) => refuse(Race {
                    advice: self.race_advice(&name, variable.role),
                    name,
                    stage,
                    at,
                    read: Some(read),
                    write,
                }),
                (_, Hazard::Write) => refuse(Race {
                    advice: self.race_advice(&name, variable.role),
                    name,
                    stage,
                    at,
                    read: None,
                    write,
                }),
            };
        }
        Ok(())
    }

    fn race_advice(&self, name: &str, role: Role) -> String {
        let factored = format!(
            "give each iteration its own partial result with `{}.rfactor({name}, u)`",
            self.name
        );
        match (
            self.merge.is_ok() && role == Role::Reduction,
            self.can_be_atomic(),
        ) {
            (true, true) => format!("{factored}, or add `.atomic()`"),
            (true, false) => factored,
            (false, true) => format!("add `.atomic()`, or leave `{name}` serial"),
            (false, false) => {
                format!("leave `{name}` serial, or unroll it, and run another loop at once instead")
            }
        }
    }
}
