//! `split`, `tile`, `fuse`, `rename` and `reorder`.

use super::arguments::{Arguments, TailChoice};
use super::loops::Editor;
use crate::pipeline::{Argument, Directive, ExprId, Name, Pipeline};
use crate::schedule::diagnostics::{
    FuseKindsDiffer, LoopNameTaken, TailOnReduction, TailRepeatsUpdate, TileListsDiffer,
    TooManyLoops,
};
use crate::schedule::stage::{Reordering, Retired, Role, Variable};
use crate::schedule::state::{Outcome, Refusal, refuse};
use crate::schedule::{Loop, LoopId, LoopKind, Origin, Tail, Transform};

/// The most variables that one stage may have, used up or not.
const MOST_VARIABLES: usize = 128;

/// One dimension of a tiling.
pub(super) struct TileSide<'a> {
    /// The loop, its outer half and its inner half.
    pub names: [&'a Name; 3],
    factor: ExprId,
    tail: TailChoice,
}

impl Editor<'_, '_> {
    /// Gives the position of the outer half, which the inner one follows.
    pub(super) fn split(
        &mut self,
        [old, outer, inner]: [&Name; 3],
        factor: ExprId,
        tail: TailChoice,
        directive: &Directive,
    ) -> Outcome<usize> {
        let position = self.find_reshapable(old, directive)?;
        self.check_free(outer, &[old])?;
        self.check_free(inner, &[old])?;
        let known = self.scheduler.pipeline.integer(factor);
        let whole = self.stage.at(position).clone();
        self.check_tail(&whole, known, tail)?;

        let half = |name: &Name| Variable {
            name: name.clone(),
            origin: Origin::Derived,
            has_copied_kind: true,
            ..whole.clone()
        };
        let slices = whole
            .extent
            .zip(known)
            .map(|(extent, factor)| (extent + factor - 1) / factor);
        let outer_id = self.stage.add_variable(Variable {
            extent: slices,
            is_foreign: false,
            ..half(outer)
        });
        let inner_id = self.stage.add_variable(Variable {
            extent: known,
            inside_split: Some(directive.span),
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
        let (tail, span) = (tail.0, directive.span);
        self.stage.transforms.push(Transform::Split {
            old: replaced.variable,
            outer: outer_id,
            inner: inner_id,
            factor,
            tail,
            span,
        });
        self.retire(old, &[outer, inner], directive);
        Ok(position)
    }

    fn find_reshapable(&self, name: &Name, directive: &Directive) -> Outcome<usize> {
        if self.stage.variables.len() + 2 > MOST_VARIABLES {
            if self.scheduler.state(self.id.func).loops_are_lost {
                return Err(Refusal::SILENT);
            }
            return refuse(TooManyLoops {
                stage: self.stage_name(),
                limit: MOST_VARIABLES,
                at: directive.span,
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
    fn check_tail(
        &self,
        whole: &Variable,
        factor: Option<i128>,
        TailChoice(tail, span): TailChoice,
    ) -> Outcome {
        let Some(at) = span.filter(|_| tail != Tail::Guard && self.id.index > 0) else {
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

    pub(super) fn retire(&mut self, old: &Name, successors: &[&Name], directive: &Directive) {
        let successors = successors.iter().map(|name| name.text.clone()).collect();
        self.stage.retired.push(Retired {
            name: old.text.clone(),
            directive: directive.name.clone(),
            span: directive.span,
            successors,
        });
    }

    /// Puts the loops `names`, innermost first, in the places that they hold between them.
    fn reorder(&mut self, names: &[&Name]) -> Outcome {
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
    fn note_jump(&mut self, inner: usize, outer: usize, directive: &Directive) {
        let passed = if outer < inner {
            outer + 1..inner
        } else {
            inner..outer
        };
        let jumped = passed
            .map(|position| self.stage.at(position))
            .find(|variable| variable.hazard.is_some());
        if let Some(jumped) = jumped.filter(|_| self.stage.at(outer).hazard.is_some()) {
            let jump = Reordering::Jump(directive.span, jumped.name.text.clone());
            self.stage.reordering.get_or_insert(jump);
        }
    }

    /// Splits each side, and moves the inner halves inside the outer ones.
    pub(super) fn tile<'a>(&mut self, arguments: &mut Arguments<'a>) -> Outcome<Vec<TileSide<'a>>> {
        let sides = tile_sides(&mut self.scheduler.pipeline, arguments)?;
        let inner_first: Vec<&Name> = [2, 1]
            .iter()
            .flat_map(|&half| sides.iter().map(move |side| side.names[half]))
            .collect();
        arguments.distinct(
            &sides.iter().map(|side| side.names[0]).collect::<Vec<_>>(),
            &self.stage.names(),
        )?;
        arguments.distinct(&inner_first, &[])?;
        for side in &sides {
            self.split(side.names, side.factor, side.tail, arguments.directive)?;
        }
        self.reorder(&inner_first)?;
        Ok(sides)
    }
}

/// The loops, outer names, inner names and factors of a tiling, and what follows them.
fn tile_columns<'a>(arguments: &Arguments<'a>) -> Outcome<(Vec<&'a [Argument]>, &'a [Argument])> {
    let all = arguments.rest;
    let is_value = |argument: &Argument| matches!(argument, Argument::Value { .. });
    let lists: Vec<_> = all
        .iter()
        .map_while(|argument| match argument {
            Argument::List(items, span) => Some((items.as_slice(), *span)),
            _ => None,
        })
        .collect();
    if let Some(&(_, at)) = lists
        .iter()
        .find(|(items, _)| items.len() != lists[0].0.len())
    {
        let lengths: Vec<String> = lists
            .iter()
            .map(|(items, _)| items.len().to_string())
            .collect();
        return refuse(TileListsDiffer {
            name: arguments.directive.name.text.clone(),
            lengths: lengths.join(", "),
            at,
        });
    }
    let (mut columns, rest): (Vec<&[Argument]>, _) = if lists.is_empty() {
        let names = all.iter().position(is_value).unwrap_or(all.len());
        let rank = all[names..]
            .iter()
            .take_while(|argument| is_value(argument))
            .count();
        (
            all[..names + rank]
                .chunks(rank.max(1))
                .filter(|column| column.len() == rank)
                .collect(),
            &all[names + rank..],
        )
    } else {
        let count = lists
            .iter()
            .position(|(items, _)| items.iter().any(is_value))
            .map_or(0, |factors| factors + 1);
        (
            lists[..count].iter().map(|(items, _)| *items).collect(),
            &all[count..],
        )
    };
    let is_whole = !lists.is_empty()
        || columns.iter().map(|column| column.len()).sum::<usize>() + rest.len() == all.len();
    if !is_whole || !matches!(columns.len(), 3 | 4) {
        let problem = "needs a loop, one or two new names and a factor for each dimension";
        return Err(arguments.wrong(problem, arguments.directive.span));
    }
    if columns.len() == 3 {
        columns.insert(0, columns[0]);
    }
    Ok((columns, rest))
}

fn tile_sides<'a>(
    pipeline: &mut Pipeline,
    arguments: &mut Arguments<'a>,
) -> Outcome<Vec<TileSide<'a>>> {
    let (columns, rest) = tile_columns(arguments)?;
    let mut sides = Vec::new();
    for side in 0..columns[0].len() {
        let cell = |column: usize| arguments.within(&columns[column][side..]);
        let mut tail = arguments.within(match rest {
            [Argument::List(tails, _)] => tails.get(side..=side).unwrap_or(rest),
            _ => rest,
        });
        let names = [
            cell(0).name(pipeline)?,
            cell(1).name(pipeline)?,
            cell(2).name(pipeline)?,
        ];
        sides.push(TileSide {
            names,
            factor: cell(3).factor(pipeline)?,
            tail: tail.tail(pipeline)?,
        });
        tail.finish(pipeline)?;
    }
    Ok(sides)
}

pub(super) fn tile(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    editor.tile(arguments).map(drop)
}

pub(super) fn split(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let pipeline = &mut editor.scheduler.pipeline;
    let names = [
        arguments.name(pipeline)?,
        arguments.name(pipeline)?,
        arguments.name(pipeline)?,
    ];
    let (factor, tail) = (arguments.factor(pipeline)?, arguments.tail(pipeline)?);
    arguments.finish(pipeline)?;
    arguments.distinct(&names[1..], &[])?;
    editor
        .split(names, factor, tail, arguments.directive)
        .map(drop)
}

pub(super) fn fuse(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let (pipeline, directive) = (&editor.scheduler.pipeline, arguments.directive);
    let names = [arguments.name(pipeline)?, arguments.name(pipeline)?];
    let name = arguments.name(pipeline)?;
    arguments.finish(pipeline)?;
    let (inner, outer) = (
        editor.find_reshapable(names[0], directive)?,
        editor.find_reshapable(names[1], directive)?,
    );
    let neighbours = [inner.wrapping_sub(1), inner + 1]
        .into_iter()
        .filter(|&position| position < editor.stage.loops.len());
    arguments.distinct(
        &names,
        &neighbours
            .map(|position| editor.stage.at(position).name.text.as_str())
            .collect::<Vec<_>>(),
    )?;
    editor.check_free(name, &names)?;

    let (inner_loop, outer_loop) = (editor.stage.loops[inner], editor.stage.loops[outer]);
    let donor = if inner_loop.kind == LoopKind::Serial {
        outer
    } else {
        inner
    };
    let inherited = editor.stage.loops[donor];
    if ![LoopKind::Serial, inherited.kind].contains(&outer_loop.kind) {
        return refuse(FuseKindsDiffer {
            at: directive.span,
            inner: inner_loop.span,
            outer: outer_loop.span,
        });
    }
    editor.note_jump(inner, outer, directive);
    let (a, b) = (editor.stage.at(inner), editor.stage.at(outer));
    let fused = Variable {
        role: if a.role == b.role {
            a.role
        } else {
            Role::Mixed(directive.span)
        },
        hazard: a.hazard.or(b.hazard),
        is_safe_in_order: a.is_independent_in_order() && b.is_independent_in_order(),
        extent: a
            .extent
            .zip(b.extent)
            .and_then(|(a, b)| a.checked_mul(b))
            .filter(|&extent| extent <= i64::MAX.into()),
        inside_split: a.inside_split.or(b.inside_split),
        infected_by: editor
            .stage
            .at(donor)
            .hazard
            .is_none()
            .then_some(directive.span),
        has_copied_kind: true,
        ..Variable::new(name.clone(), Origin::Derived)
    };
    let fused = editor.stage.add_variable(fused);
    editor.stage.loops[inner] = Loop {
        variable: fused,
        ..inherited
    };
    editor.stage.loops.remove(outer);
    editor.stage.transforms.push(Transform::Fuse {
        inner: inner_loop.variable,
        outer: outer_loop.variable,
        fused,
    });
    names
        .iter()
        .for_each(|old| editor.retire(old, &[name], directive));
    Ok(())
}

pub(super) fn rename(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let pipeline = &editor.scheduler.pipeline;
    let (old, new) = (arguments.name(pipeline)?, arguments.name(pipeline)?);
    arguments.finish(pipeline)?;
    let position = editor.find(old)?;
    editor.check_free(new, &[old])?;
    editor.stage.at_mut(position).name = new.clone();
    editor.retire(old, &[new], arguments.directive);
    Ok(())
}

pub(super) fn reorder(editor: &mut Editor<'_, '_>, arguments: &mut Arguments<'_>) -> Outcome {
    let names = arguments.names(&editor.scheduler.pipeline, 2, &editor.stage.names())?;
    editor.reorder(&names)
}
