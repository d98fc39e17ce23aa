//! `rfactor`: moves most of a reduction into a new func that has some of its loops as variables,
//! and leaves the update to merge the partial results.

use sylvite_verifier::diag::Span;

use super::distinct;
use super::factoring::Factoring;
use super::loops::Editor;
use crate::pipeline::directive::Step;
use crate::pipeline::{
    BinaryOp, Body, Builder, Definition, ExprId, Func, FuncId, MAX_RANK, Name, Pipeline, Scalar,
    ScalarType, Source,
};
use crate::range::Range;
use crate::schedule::analysis::hazards::Hazard;
use crate::schedule::analysis::merge::{Merge, Obstacle};
use crate::schedule::diagnostics::{
    FactorNotAssociative, FactorNotCommutative, FactorNotReduction, FactorOfMixedLoop, FactorRank,
    FactorSpecialized, LoopNameTaken,
};
use crate::schedule::stage::{Role, Stage, Variable};
use crate::schedule::state::{Outcome, Refusal, Scheduler, Subject, refuse};
use crate::schedule::{Loop, LoopId, LoopKind, Origin, StageId, Transform};
use crate::suggest::listed;

/// A reduction loop, and the variable that it becomes.
struct Factored<'a> {
    id: LoopId,
    written: &'a Name,
    variable: &'a Name,
}

impl Scheduler<'_> {
    pub(super) fn rfactor(
        &mut self,
        subject: &Subject,
        pairs: &[[Name; 2]],
        step: &Step,
    ) -> Outcome<Subject> {
        let (id, branches) = self.stage_of(subject, step)?;
        let partial = self.edit(id, branches, step, |editor| editor.rfactor(pairs))?;
        self.touch(id, step);
        self.record_reads(id.func);
        Ok(Subject::Func(partial))
    }
}

impl Editor<'_, '_> {
    fn rfactor(&mut self, pairs: &[[Name; 2]]) -> Outcome<FuncId> {
        self.require_update()?;
        distinct(pairs.iter().flatten(), &[], self.step)?;
        let factored = pairs
            .iter()
            .map(|[written, variable]| self.factored_loop(written, variable));
        let factored: Vec<_> = factored.collect::<Outcome<_>>()?;
        let update = self
            .scheduler
            .pipeline
            .definition(self.id)
            .ok_or(Refusal::SILENT)?
            .clone();
        let merge = self.check_factorable(&update, &factored, self.step.span)?;
        let partial = self.factor(update, &merge, &factored, self.step.span);
        for [written, variable] in pairs {
            self.retire(written, &[variable]);
        }
        Ok(partial)
    }

    fn factored_loop<'a>(&self, written: &'a Name, variable: &'a Name) -> Outcome<Factored<'a>> {
        let position = self.find(written)?;
        if self.stage.at(position).role == Role::Pure {
            let reductions = self
                .stage
                .current()
                .rev()
                .filter(|each| each.role != Role::Pure && each.is_named);
            let loops = listed(reductions.map(|each| &each.name.text));
            return refuse(FactorNotReduction {
                name: written.text.clone(),
                stage: self.stage_name(),
                loops,
                at: written.span,
            });
        }
        self.check_free(variable, &[])?;
        if let Some(taken) = self.scheduler.pipeline[self.id.func]
            .variables
            .iter()
            .find(|taken| taken.text == variable.text)
        {
            let (name, stage) = (variable.text.clone(), self.scheduler.name(self.id.func));
            return refuse(LoopNameTaken {
                fresh: format!("{name}2"),
                name,
                stage,
                at: variable.span,
                earlier: taken.span,
            });
        }
        Ok(Factored {
            id: self.stage.loops[position].variable,
            written,
            variable,
        })
    }

    fn check_factorable(
        &self,
        update: &Definition,
        factored: &[Factored<'_>],
        at: Span,
    ) -> Outcome<Merge> {
        let (pipeline, stage) = (&self.scheduler.pipeline, self.stage_name());
        if self.is_specialization || !self.stage.branches.is_empty() {
            return refuse(FactorSpecialized {
                stage,
                at,
                specialization: self.stage.branches.first().map(|branch| branch.span),
            });
        }
        if let Some(Role::Mixed(fuse)) = self
            .stage
            .variables
            .iter()
            .map(|each| each.role)
            .find(|role| matches!(role, Role::Mixed(_)))
        {
            return refuse(FactorOfMixedLoop { stage, at, fuse });
        }
        let rank = pipeline[self.id.func].variables.len() + factored.len();
        if rank > MAX_RANK {
            return refuse(FactorRank {
                rank,
                limit: MAX_RANK,
                at,
            });
        }
        let merge = match Merge::recognize(pipeline, self.id.func, update) {
            Ok(merge) => merge,
            Err(Obstacle::Destination(part) | Obstacle::Other(part)) => {
                return refuse(FactorNotAssociative { stage, at, part });
            }
        };
        let Merge::Selection(selection) = &merge else {
            return Ok(merge);
        };
        let mut skipped = None;
        for each in self
            .stage
            .loops
            .iter()
            .filter(|each| self.stage.variables[each.variable.0].hazard.is_some())
        {
            match (
                factored
                    .iter()
                    .find(|factored| factored.id == each.variable),
                &skipped,
            ) {
                (None, None) => {
                    skipped = Some(self.stage.variables[each.variable.0].name.text.clone())
                }
                (Some(Factored { written, .. }), Some(outer)) => {
                    let (name, outer) = (written.text.clone(), outer.clone());
                    return refuse(FactorNotCommutative {
                        name,
                        outer,
                        at: written.span,
                        comparison: selection.span,
                    });
                }
                _ => {}
            }
        }
        Ok(merge)
    }

    /// Makes the func of partial results, and rewrites this stage to merge them.
    fn factor(
        &mut self,
        update: Definition,
        merge: &Merge,
        factored: &[Factored<'_>],
        span: Span,
    ) -> FuncId {
        let (whole, partial) = (self.id.func, self.scheduler.next_func());
        let name = Name {
            text: format!(
                "{}.rfactor({})",
                self.stage_name(),
                factored[0].written.text
            ),
            span,
        };
        let original = self.scheduler.pipeline[whole].clone();
        let rank = original.variables.len();
        let is_factored = |id: &LoopId| factored.iter().any(|each| each.id == *id);
        let reductions = self.stage.loops.iter().rev().map(|each| each.variable);
        let (merged, kept): (Vec<LoopId>, Vec<LoopId>) = reductions
            .filter(|id| self.stage.variables[id.0].role == Role::Reduction)
            .partition(is_factored);

        let mut factoring = Factoring::new(
            Builder {
                pipeline: &mut self.scheduler.pipeline,
                span: update.span,
            },
            self.stage,
            &update,
        );
        let (kept_domain, mut values) = factoring.domain(&kept);
        let variables = factoring.builder.variables(rank + factored.len());
        values.extend(
            factored
                .iter()
                .map(|each| each.id)
                .zip(variables[rank..].iter().copied()),
        );
        let identities = identities(factoring.builder.pipeline, self.id, merge);
        let types: Vec<ScalarType> = identities.iter().map(|identity| identity.ty()).collect();
        let start = identities
            .into_iter()
            .map(|identity| factoring.builder.scalar(identity))
            .collect();
        let start = Definition {
            coordinates: variables.clone(),
            values: start,
            scattered: Vec::new(),
            domain: None,
            predicate: None,
            span,
        };
        let mut accumulate = Definition {
            coordinates: [&update.coordinates, &variables[rank..]].concat(),
            ..update.clone()
        };
        let old = factoring
            .builder
            .read(Source::Func(partial), &types, &accumulate.coordinates);
        accumulate.values = accumulated(&mut factoring.builder, merge, &old);
        factoring.replace_axes(&mut accumulate, values);
        accumulate.domain = kept_domain;

        let (domain, values) = factoring.domain(&merged);
        let slice: Vec<ExprId> = variables[..rank]
            .iter()
            .copied()
            .chain(factored.iter().map(|each| values[&each.id]))
            .collect();
        let old = factoring
            .builder
            .read(Source::Func(whole), &original.types, &variables[..rank]);
        let new = factoring
            .builder
            .read(Source::Func(partial), &types, &slice);
        let values = merged_values(&mut factoring.builder, merge, &old, &new);
        if let Body::Definitions(definitions) =
            &mut self.scheduler.pipeline.funcs[whole.index()].body
        {
            definitions[self.id.index] = Definition {
                coordinates: variables[..rank].to_vec(),
                values,
                domain,
                predicate: None,
                ..update
            };
        }

        let variables = original
            .variables
            .iter()
            .chain(factored.iter().map(|each| each.variable))
            .cloned()
            .collect();
        self.scheduler.add_func(Func {
            name,
            variables,
            types,
            outputs: Vec::new(),
            body: Body::Definitions(vec![start, accumulate]),
        });
        *self.scheduler.stage_mut(StageId {
            func: partial,
            index: 1,
        }) = self.partial_stage(&kept, factored, rank, span);
        *self.stage = self.merging_stage(&merged, &original.variables);
        partial
    }

    fn partial_stage(
        &self,
        kept: &[LoopId],
        factored: &[Factored<'_>],
        rank: usize,
        span: Span,
    ) -> Stage {
        let mut stage = with_reduction_loops(self.stage, |id, variable| {
            match factored.iter().position(|each| each.id == id) {
                Some(position) => Some(Variable::new(
                    factored[position].variable.clone(),
                    Origin::Pure(rank + position),
                )),
                None => Some(Variable {
                    origin: Origin::Axis(kept.iter().position(|&each| each == id)?),
                    ..variable.clone()
                }),
            }
        });
        (stage.atomic, stage.reordering, stage.touched) =
            (self.stage.atomic, self.stage.reordering.clone(), Some(span));
        stage
    }

    fn merging_stage(&self, merged: &[LoopId], variables: &[Name]) -> Stage {
        let mut stage = with_reduction_loops(self.stage, |id, variable| {
            let origin = Origin::Axis(merged.iter().position(|&each| each == id)?);
            Some(Variable {
                origin,
                hazard: Some(Hazard::Write),
                is_safe_in_order: false,
                ..variable.clone()
            })
        });
        for position in 0..stage.loops.len() {
            if stage.at(position).role == Role::Reduction
                && stage.loops[position].kind != LoopKind::Unrolled
            {
                stage.loops[position] = Loop {
                    kind: LoopKind::Serial,
                    span: None,
                    ..stage.loops[position]
                };
            }
        }
        for (position, name) in variables.iter().enumerate() {
            if stage
                .variables
                .iter()
                .all(|variable| variable.origin != Origin::Pure(position))
            {
                let name = Name {
                    text: stage.fresh_name(&name.text),
                    span: name.span,
                };
                stage.add_outermost(Variable::new(name, Origin::Pure(position)));
            }
        }
        stage.sharing = self.stage.sharing.clone();
        stage
    }
}

/// Keeps the pure loops of `stage`, and replaces or drops each reduction loop.
fn with_reduction_loops(
    stage: &Stage,
    replace: impl Fn(LoopId, &Variable) -> Option<Variable>,
) -> Stage {
    let mut result = Stage::default();
    let renumber = |(index, variable): (usize, &Variable)| {
        let kept = match variable.role {
            Role::Pure => Some(variable.clone()),
            _ => replace(LoopId(index), variable),
        };
        Some(result.add_variable(kept?))
    };
    let ids: Vec<Option<LoopId>> = stage.variables.iter().enumerate().map(renumber).collect();
    // A transform of reduction loops always loses the variables that it consumed.
    let transform = |transform: &Transform| match *transform {
        Transform::Split {
            old,
            outer,
            inner,
            factor,
            tail,
            span,
        } => Some(Transform::Split {
            old: ids[old.0]?,
            outer: ids[outer.0]?,
            inner: ids[inner.0]?,
            factor,
            tail,
            span,
        }),
        Transform::Fuse {
            inner,
            outer,
            fused,
        } => Some(Transform::Fuse {
            inner: ids[inner.0]?,
            outer: ids[outer.0]?,
            fused: ids[fused.0]?,
        }),
    };
    result.transforms = stage.transforms.iter().filter_map(transform).collect();
    result.loops = stage
        .loops
        .iter()
        .filter_map(|each| {
            Some(Loop {
                variable: ids[each.variable.0]?,
                ..*each
            })
        })
        .collect();
    result
}

/// What the partial results start from. A selection gains a flag that says whether it took anything.
fn identities(pipeline: &Pipeline, update: StageId, merge: &Merge) -> Vec<Scalar> {
    let types = &pipeline[update.func].types;
    let starts_as_number = |element: usize| {
        let pure = pipeline.definition(StageId::first(update.func))?;
        let start = pipeline.constant(*pure.values.get(element)?)?;
        Some(update.index == 1 && !Range::of(start).may_be_nan())
    };
    match merge {
        Merge::Folds(folds) => (0..)
            .zip(folds)
            .map(|(element, fold)| fold.identity(starts_as_number(element) != Some(true)))
            .collect(),
        Merge::Selection(selection) => {
            let identity = |(element, &ty)| {
                if element == selection.key {
                    selection.worst_key(ty)
                } else {
                    Scalar::from_bits(ty, 0)
                }
            };
            types
                .iter()
                .chain(&[ScalarType::Bool])
                .enumerate()
                .map(identity)
                .collect()
        }
    }
}

fn accumulated(builder: &mut Builder<'_>, merge: &Merge, old: &[ExprId]) -> Vec<ExprId> {
    match merge {
        Merge::Folds(folds) => {
            let operands: Vec<ExprId> = folds.iter().map(|fold| fold.operand(builder)).collect();
            merged_values(builder, merge, old, &operands)
        }
        Merge::Selection(selection) => {
            let takes = selection.beats(
                builder,
                selection.candidate[selection.key],
                old[selection.key],
            );
            let mut values: Vec<ExprId> = selection
                .candidate
                .iter()
                .zip(old)
                .map(|(&new, &old)| builder.select(takes, new, old))
                .collect();
            values.push(builder.binary(BinaryOp::Or, old[values.len()], takes));
            values
        }
    }
}

fn merged_values(
    builder: &mut Builder<'_>,
    merge: &Merge,
    old: &[ExprId],
    new: &[ExprId],
) -> Vec<ExprId> {
    let pairs = old.iter().copied().zip(new.iter().copied());
    match merge {
        Merge::Folds(folds) => pairs
            .zip(folds)
            .map(|((old, new), fold)| fold.step(builder, old, new))
            .collect(),
        Merge::Selection(selection) => {
            let beats = selection.beats(builder, new[selection.key], old[selection.key]);
            let takes = builder.binary(BinaryOp::And, new[old.len()], beats);
            pairs
                .map(|(old, new)| builder.select(takes, new, old))
                .collect()
        }
    }
}
