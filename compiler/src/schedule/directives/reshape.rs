//! `split`, `tile`, `fuse`, `rename` and `reorder`.

use super::distinct;
use super::loops::Editor;
use crate::pipeline::Name;
use crate::pipeline::directive::{Slices, Split};
use crate::schedule::diagnostics::{
    FuseKindsDiffer, LoopNameTaken, TailOnReduction, TailRepeatsUpdate, TooManyLoops,
};
use crate::schedule::stage::{Reordering, Retired, Role, Variable};
use crate::schedule::state::{Outcome, Refusal, refuse};
use crate::schedule::{Loop, LoopId, LoopKind, Origin, Tail, Transform};

/// The most variables that one stage may have, used up or not.
const MOST_VARIABLES: usize = 128;

impl Editor<'_, '_> {
    /// Gives the position of the outer half, which the inner one follows.
    pub(super) fn split(&mut self, split: &Split) -> Outcome<usize> {
        let Split {
            old,
            outer,
            inner,
            slices,
        } = split;
        distinct([outer, inner], &[], self.step)?;
        let position = self.find_reshapable(old)?;
        self.check_free(outer, &[old])?;
        self.check_free(inner, &[old])?;
        let factor = self.scheduler.index(slices.factor);
        let known = self.scheduler.pipeline.integer(factor);
        let whole = self.stage.at(position).clone();
        self.check_tail(&whole, known, *slices)?;

        let half = |name: &Name| Variable {
            name: name.clone(),
            origin: Origin::Derived,
            has_copied_kind: true,
            ..whole.clone()
        };
        let count = whole
            .extent
            .zip(known)
            .map(|(extent, factor)| (extent + factor - 1) / factor);
        let outer_id = self.stage.add_variable(Variable {
            extent: count,
            is_foreign: false,
            ..half(outer)
        });
        let inner_id = self.stage.add_variable(Variable {
            extent: known,
            inside_split: Some(self.step.span),
            demanded: None,
            ..half(inner)
        });
        let replaced = self.stage.loops[position];
        self.stage.loops.splice(
            position..=position,
            [outer_id, inner_id].map(|variable| Loop {
                variable,
                ..replaced
            }),
        );
        self.stage.transforms.push(Transform::Split {
            old: replaced.variable,
            outer: outer_id,
            inner: inner_id,
            factor,
            tail: slices.tail.map_or(Tail::Guard, |(tail, _)| tail),
            span: self.step.span,
        });
        self.retire(old, &[outer, inner]);
        Ok(position)
    }

    fn find_reshapable(&self, name: &Name) -> Outcome<usize> {
        if self.stage.variables.len() + 2 > MOST_VARIABLES {
            if self.scheduler.state(self.id.func).loops_are_lost {
                return Err(Refusal::SILENT);
            }
            return refuse(TooManyLoops {
                stage: self.stage_name(),
                limit: MOST_VARIABLES,
                at: self.step.span,
            });
        }
        let position = self.find(name)?;
        match self.stage.at(position).origin {
            Origin::Unit => Err(self.scheduler.missing_loop(self.id, self.stage, name)),
            _ => Ok(position),
        }
    }

    /// Refuses a new name that a loop has, unless that loop is `replaced`.
    pub(super) fn check_free(&self, name: &Name, replaced: &[&Name]) -> Outcome {
        match self.stage.position(&name.text) {
            Some(position) if replaced.iter().all(|old| old.text != name.text) => {
                refuse(LoopNameTaken {
                    name: name.text.clone(),
                    stage: self.stage_name(),
                    fresh: self.stage.fresh_name(&name.text),
                    at: name.span,
                    earlier: self.stage.at(position).name.span,
                })
            }
            _ => Ok(()),
        }
    }

    /// An update must visit each point once, and only the points of its domain.
    fn check_tail(&self, whole: &Variable, factor: Option<i128>, slices: Slices) -> Outcome {
        let Some((tail, at)) = slices
            .tail
            .filter(|&(tail, _)| tail != Tail::Guard && self.id.index > 0)
        else {
            return Ok(());
        };
        let name = whole.name.text.clone();
        if whole.role != Role::Pure {
            return refuse(TailOnReduction { name, at });
        }
        let divides = whole
            .extent
            .zip(factor)
            .is_some_and(|(extent, factor)| extent % factor == 0);
        let first_split = whole.inside_split.filter(|_| tail == Tail::RoundUp);
        if !divides && (tail == Tail::ShiftInwards || first_split.is_some()) {
            return refuse(TailRepeatsUpdate {
                name,
                stage: self.stage_name(),
                at,
                first_split,
            });
        }
        Ok(())
    }

    pub(super) fn retire(&mut self, old: &Name, successors: &[&Name]) {
        let successors = successors.iter().map(|name| name.text.clone()).collect();
        self.stage.retired.push(Retired {
            name: old.text.clone(),
            directive: self.step.name(),
            span: self.step.span,
            successors,
        });
    }

    /// Puts the loops `names`, innermost first, in the places that they hold between them.
    pub(super) fn reorder(&mut self, names: &[&Name]) -> Outcome {
        self.distinct_loops(names.iter().copied())?;
        let positions = names
            .iter()
            .map(|name| self.find(name))
            .collect::<Outcome<Vec<usize>>>()?;
        let mut places = positions.clone();
        places.sort_unstable_by(|a, b| b.cmp(a));
        let (before, dependent_before) = (self.stage.loops.clone(), self.dependent_loops());
        for (place, position) in places.into_iter().zip(positions) {
            self.stage.loops[place] = before[position];
        }
        let moved = dependent_before
            .into_iter()
            .zip(self.dependent_loops())
            .find(|(was, is)| was != is);
        if let Some((inner, outer)) = moved {
            let written = |id: LoopId| {
                let declared = &self.stage.variables[id.0].name;
                names
                    .iter()
                    .copied()
                    .find(|name| name.text == declared.text)
                    .unwrap_or(declared)
                    .clone()
            };
            let swap = Reordering::Swap(written(inner), written(outer));
            self.stage.reordering.get_or_insert(swap);
        }
        Ok(())
    }

    /// The loops whose iterations depend on each other, outermost first.
    fn dependent_loops(&self) -> Vec<LoopId> {
        let all = self.stage.loops.iter().map(|each| each.variable);
        all.filter(|id| self.stage.variables[id.0].hazard.is_some())
            .collect()
    }

    /// Notes it if fusing takes the loop at `outer` past a dependent one.
    fn note_jump(&mut self, inner: usize, outer: usize) {
        let passed = if outer < inner {
            outer + 1..inner
        } else {
            inner..outer
        };
        let jumped = passed
            .map(|position| self.stage.at(position))
            .find(|variable| variable.hazard.is_some());
        if let Some(jumped) = jumped.filter(|_| self.stage.at(outer).hazard.is_some()) {
            let jump = Reordering::Jump(self.step.span, jumped.name.text.clone());
            self.stage.reordering.get_or_insert(jump);
        }
    }

    /// Splits each side, and moves the inner halves inside the outer ones.
    pub(super) fn tile(&mut self, sides: &[Split]) -> Outcome {
        let inner = sides.iter().map(|side| &side.inner);
        let halves: Vec<&Name> = inner.chain(sides.iter().map(|side| &side.outer)).collect();
        self.distinct_loops(sides.iter().map(|side| &side.old))?;
        distinct(halves.iter().copied(), &[], self.step)?;
        for side in sides {
            self.split(side)?;
        }
        self.reorder(&halves)
    }

    /// `names` are the inner loop and the outer one.
    pub(super) fn fuse(&mut self, names: [&Name; 2], name: &Name) -> Outcome {
        let inner = self.find_reshapable(names[0])?;
        let outer = self.find_reshapable(names[1])?;
        let neighbours = [inner.wrapping_sub(1), inner + 1]
            .into_iter()
            .filter(|&position| position < self.stage.loops.len());
        let neighbours: Vec<&str> = neighbours
            .map(|position| self.stage.at(position).name.text.as_str())
            .collect();
        distinct(names, &neighbours, self.step)?;
        self.check_free(name, &names)?;

        let (inner_loop, outer_loop) = (self.stage.loops[inner], self.stage.loops[outer]);
        let donor = if inner_loop.kind == LoopKind::Serial {
            outer
        } else {
            inner
        };
        let inherited = self.stage.loops[donor];
        if ![LoopKind::Serial, inherited.kind].contains(&outer_loop.kind) {
            return refuse(FuseKindsDiffer {
                at: self.step.span,
                inner: inner_loop.span,
                outer: outer_loop.span,
            });
        }
        self.note_jump(inner, outer);
        let (a, b) = (self.stage.at(inner), self.stage.at(outer));
        let fused = Variable {
            role: if a.role == b.role {
                a.role
            } else {
                Role::Mixed(self.step.span)
            },
            hazard: a.hazard.or(b.hazard),
            is_safe_in_order: a.is_independent_in_order() && b.is_independent_in_order(),
            extent: a
                .extent
                .zip(b.extent)
                .and_then(|(a, b)| a.checked_mul(b))
                .filter(|&extent| extent <= i64::MAX.into()),
            inside_split: a.inside_split.or(b.inside_split),
            infected_by: self
                .stage
                .at(donor)
                .hazard
                .is_none()
                .then_some(self.step.span),
            has_copied_kind: true,
            partition: a.partition,
            demanded: a.demanded,
            ..Variable::new(name.clone(), Origin::Derived)
        };
        let fused = self.stage.add_variable(fused);
        self.stage.loops[inner] = Loop {
            variable: fused,
            ..inherited
        };
        self.stage.loops.remove(outer);
        self.stage.transforms.push(Transform::Fuse {
            inner: inner_loop.variable,
            outer: outer_loop.variable,
            fused,
        });
        names.iter().for_each(|old| self.retire(old, &[name]));
        Ok(())
    }

    pub(super) fn rename(&mut self, old: &Name, new: &Name) -> Outcome {
        let position = self.find(old)?;
        self.check_free(new, &[old])?;
        self.stage.at_mut(position).name = new.clone();
        self.retire(old, &[new]);
        Ok(())
    }
}
