//! Builds the loop nest from the outside in. Each func is computed before the first stage that
//! reads it, at its compute level, and its reads become loads from flat memory.
//!
//! ```text
//! out(x) = f(x) + f(x + 1)           for xo in 0..=(n - 1) / 8:
//! out.split(x, xo, xi, 8)              allocate f: 9 elements
//! f.compute_at(out, xo)                for x in 0..=min(8, n - 8 * xo):  f[x] = ...
//!                                      for xi in 0..=min(7, n - 1 - 8 * xo):
//!                                        out[8 * xo + xi] = f[xi] + f[xi + 1]
//! ```

mod calls;
mod expandable;
mod folding;
mod hints;
mod layout;
mod shift;
mod specialize;
mod storage;

pub(super) use self::layout::Storage;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Diagnostic, Span};
use sylvite_verifier::stack::grow;

use self::expandable::check_expandable;
use self::layout::Flatten;
use self::storage::{Hoisted, STACK_BUDGET};
use super::algebra::{Expr, Interval, Rewrite, Var};
use super::bounds::{Guards, Regions, is_reduction};
use super::buffers::memory_of;
use super::context::Context;
use super::errors;
use super::inline::StageBody;
use super::stmt::{Atomic, Block, Loop, Stmt, Store, Write};
use crate::pipeline::{FuncId, Source};
use crate::schedule::{Level, LoopKind, StageId};

/// Deeper nests are refused, since the work for each loop grows with its depth.
const DEEPEST_NEST: usize = 256;

pub(super) struct Nest {
    pub body: Block,
    pub storage: Storage,
}

struct NestBuilder<'a> {
    regions: Regions<'a>,
    storage: Storage,
    /// Whether the cache had each memoized func that is being built.
    memo_hits: FxHashMap<FuncId, Expr>,
    stack_left: i64,
    /// The kind, the directive and the counter of each loop around what is being built.
    around: Vec<(LoopKind, Span, Var)>,
    /// For each level around what is being built, the storage that has been hoisted to it.
    hoisted: FxHashMap<Level, Hoisted>,
    /// Whether each hint has had an effect anywhere, and else what to report.
    hints: BTreeMap<Span, Option<Diagnostic>>,
    /// How many specializations have been built inside another.
    specialized_copies: usize,
    /// How many stages around what is being built have a version with shifted tiles.
    shifts: usize,
    /// How many of the stores built so far can fail a `require`.
    stores_with_require: usize,
}

pub(super) fn build(cx: &mut Context, regions: Regions) -> Option<Nest> {
    let mut builder = NestBuilder {
        regions,
        storage: Storage::new(cx),
        memo_hits: FxHashMap::default(),
        stack_left: STACK_BUDGET,
        around: Vec::new(),
        hoisted: FxHashMap::default(),
        hints: BTreeMap::new(),
        specialized_copies: 0,
        shifts: 0,
        stores_with_require: 0,
    };
    for func in cx.pipeline.func_ids() {
        for (element, &buffer) in cx.pipeline[func].outputs.iter().enumerate() {
            builder.promise_range(cx, func, element, memory_of(buffer));
        }
    }
    let body = builder.build_level(cx, &Level::Root, |_, _| Block::new());
    for unmet in builder.hints.into_values().flatten() {
        cx.report(unmet);
    }
    cx.succeeded()?;
    Some(Nest {
        body,
        storage: builder.storage,
    })
}

impl<'a> NestBuilder<'a> {
    /// The directive that made the kernel that is being built.
    fn kernel(&self) -> Option<Span> {
        let outermost = self.around.iter().find(|(kind, ..)| kind.is_gpu());
        outermost.map(|&(_, span, _)| span)
    }

    /// A kernel has no checks, and is not launched after one has failed.
    fn unless_failed(&self, cx: &mut Context, body: Block) -> Block {
        match self.kernel() {
            Some(_) => body,
            None => cx.unless_failed(body),
        }
    }

    /// What is hoisted to a level, around its funcs and the `rest` of its loop's body.
    fn build_level(
        &mut self,
        cx: &mut Context,
        level: &Level,
        rest: impl FnOnce(&mut Self, &mut Context) -> Block,
    ) -> Block {
        if !self.regions.places.hoist_levels.contains(level) {
            return self.build_residents(cx, level, rest);
        }
        self.hoisted
            .insert(level.clone(), Hoisted::within(self.around.len()));
        let mut body = self.build_residents(cx, level, rest);
        let Hoisted { allocate, free, .. } = self.hoisted.remove(level).unwrap_or_default();
        if allocate.iter().any(|stmt| matches!(stmt, Stmt::If { .. })) {
            body = self.unless_failed(cx, body);
        }
        [allocate, body, free].concat()
    }

    /// The funcs of a level, then the `rest` of its loop's body. Each func is allocated just
    /// before the step that first writes it, and freed after the last one that reads it.
    fn build_residents(
        &mut self,
        cx: &mut Context,
        level: &Level,
        rest: impl FnOnce(&mut Self, &mut Context) -> Block,
    ) -> Block {
        let Some(residents) = self.regions.places.residents.get(level).cloned() else {
            return rest(self, cx);
        };
        let groups: Vec<_> = residents
            .stages
            .chunk_by(|_, &next| self.regions.places.stage_plan(next).compute_with.is_some())
            .collect();
        let steps: FxHashMap<_, _> = groups
            .iter()
            .enumerate()
            .flat_map(|(step, group)| group.iter().map(move |&stage| (stage, step)))
            .collect();
        let mut before = vec![Block::new(); groups.len() + 1];
        let mut after = before.clone();
        for &func in &residents.stored {
            let step_of = |stage: StageId| {
                self.regions
                    .places
                    .enclosing_step(stage, &steps)
                    .unwrap_or(groups.len())
            };
            let first = step_of(StageId { func, index: 0 });
            let own = (0..cx.func_plan(func).stages.len()).map(|index| StageId { func, index });
            let last = self
                .regions
                .stages
                .consumers(func)
                .iter()
                .copied()
                .chain(own)
                .map(step_of)
                .max();
            let (allocate, free) = self.allocate(cx, func, self.regions.places.place(level));
            before[first].extend(allocate);
            after[last.unwrap_or(first)].extend(free);
        }

        let mut block = Block::new();
        let mut rest = Some(rest);
        let mut may_have_failed = false;
        for (step, (mut before, after)) in before.into_iter().zip(after).enumerate() {
            let group = groups.get(step).copied().unwrap_or_default();
            for stage in group.iter().filter(|stage| stage.index == 0) {
                before.extend(self.check_windows(cx, stage.func));
                before.extend(self.regions.check_extents(cx, stage.func));
                before.extend(self.look_up_memo(cx, stage.func));
            }
            may_have_failed |= before.iter().any(|stmt| matches!(stmt, Stmt::If { .. }));
            let failures = cx.checks.len() + self.stores_with_require;
            let body = match group {
                [] => rest.take().map_or_else(Block::new, |rest| rest(self, cx)),
                _ => self.build_group(cx, group),
            };
            block.extend(before);
            block.extend(if may_have_failed {
                self.unless_failed(cx, body)
            } else {
                body
            });
            may_have_failed |= failures != cx.checks.len() + self.stores_with_require;
            for stage in group {
                if stage.index + 1 < cx.func_plan(stage.func).stages.len() {
                    continue;
                }
                let saved = self.save(cx, stage.func);
                block.extend(self.unless_failed(cx, saved));
            }
            block.extend(after);
        }
        block
    }

    /// One stage, or several that share loops.
    fn build_group(&mut self, cx: &mut Context, group: &[StageId]) -> Block {
        let leader = group[0];
        let mut body = self.build_specialized(cx, group, self.regions.places.stage_plan(leader));
        let mut runs = cx.algebra.boolean(false);
        for &stage in group.iter().rev() {
            let loops = self.regions.stage_loops(cx, stage);
            runs = cx.algebra.or(runs, loops.runs);
            if !body.is_empty() {
                body = vec![Stmt::Produce {
                    stage,
                    region: loops.region.clone(),
                    body,
                }];
            }
        }
        if let Some(is_cached) = self.memo_hits.get(&leader.func) {
            let is_missing = cx.algebra.not(*is_cached);
            runs = cx.algebra.and(runs, is_missing);
        }
        Stmt::when(&cx.algebra, runs, body)
    }

    /// The loops of `stages` from `depth` inwards. They all share the loops outside.
    fn build_loops(&mut self, cx: &mut Context, stages: &[StageId], depth: usize) -> Block {
        let mut block = Block::new();

        for &stage in stages {
            let place = self.regions.places.place_of_loop(stage, depth);
            let sharers = if depth < self.regions.places.stage_plan(stage).loops.len() {
                self.regions.places.sharers(place)
            } else {
                Vec::new()
            };
            if !sharers.is_empty() {
                if sharers[0] == stage {
                    let last = self.regions.shared_last(cx, &sharers, depth);
                    block.extend(self.build_loop(cx, &sharers, depth, last));
                }
                continue;
            }
            let body = match self.regions.stage_loops(cx, stage).loops.get(depth) {
                Some(bounds) => self.build_loop(cx, &[stage], depth, bounds.last),
                None => self.build_point(cx, stage),
            };
            let is_active = self.regions.is_active(cx, stage, depth);
            block.extend(Stmt::when(&cx.algebra, is_active, body));
        }
        block
    }

    fn build_loop(
        &mut self,
        cx: &mut Context,
        stages: &[StageId],
        depth: usize,
        last: Expr,
    ) -> Block {
        let stage = stages[0];
        let loops = self.regions.stage_loops(cx, stage);
        let bounds = loops.loops[depth];
        let each = loops.splits.plan.loops[depth];
        let variable = &loops.splits.plan.variables[each.variable.0];
        let span = each.span.unwrap_or(variable.name.span);
        if self.around.len() >= DEEPEST_NEST {
            let at = cx.func_plan(stage.func).compute_span.unwrap_or(span);
            cx.report(errors::NestTooDeep {
                limit: DEEPEST_NEST,
                at,
            });
            return Block::new();
        }
        let zero = cx.algebra.index(0);
        let range = Interval { first: zero, last };
        check_expandable(cx, &mut self.regions, stage, depth, range);
        self.around.push((each.kind, span, bounds.counter));
        let prefetches: Vec<_> = stages
            .iter()
            .map(|&stage| self.prefetches(cx, stage, depth))
            .collect();
        let level = Level::Loop(stage, variable.name.text.clone());
        let early = self.regions.warm_up(cx, &level).unwrap_or(0);
        let range = Interval {
            first: cx.algebra.index(-early),
            last,
        };
        let mut body = self.build_level(cx, &level, |builder, cx| {
            let rest = grow(|| builder.build_loops(cx, stages, depth + 1));
            let counter = cx.algebra.variable(bounds.counter);
            let is_warm = if early == 0 {
                cx.algebra.boolean(true)
            } else {
                cx.algebra.not_negative(counter)
            };
            Stmt::when(&cx.algebra, is_warm, rest)
        });
        self.around.pop();
        body.splice(..0, prefetches.concat());
        if stages.len() == 1 {
            body = Stmt::when(&cx.algebra, bounds.guard, body);
        }
        let origin = self.regions.origin(stage, &loops, depth).unwrap_or(zero);
        let origin = cx.algebra.subtract(origin, bounds.first);
        self.note_partition(cx, variable, bounds.counter, &body);
        let is_reduction = is_reduction(loops.splits.plan, each.variable);
        Loop {
            counter: bounds.counter,
            range,
            origin,
            kind: each.kind,
            api: loops.splits.plan.api.filter(|_| each.kind.is_gpu()),
            is_reduction,
            is_edge: false,
            partition: variable.partition,
            span,
            body,
        }
        .simplified(&mut cx.algebra)
    }

    fn build_point(&mut self, cx: &mut Context, id: StageId) -> Block {
        let stage = self.regions.stages.get(id);
        self.stores_with_require += usize::from(stage.has_require);
        let StageBody::Store {
            points,
            atomic_operands,
            predicate,
        } = &stage.body
        else {
            return self.call_extern(cx, id);
        };
        let plan = self.regions.places.stage_plan(id);

        let (dimensions, axes) = self
            .regions
            .visited(cx, id, plan.loops.len(), Guards::Ignore);

        let algebra = &mut cx.algebra;
        let variables = stage
            .variables
            .iter()
            .zip(dimensions)
            .chain(stage.axes.iter().map(|axis| &axis.0).zip(axes));
        let done = variables
            .map(|(&var, point)| (algebra.variable(var), point.first))
            .collect();
        let mut flatten = Flatten {
            layouts: &self.storage.layouts,
            done,
        };
        let layouts = &self.storage.layouts[&Source::Func(id.func)].elements;

        // Other parallel loops keep to slices of their own, or have the func's storage inside.
        let is_contended = (plan.loops.iter())
            .any(|each| each.kind == LoopKind::Parallel && is_reduction(plan, each.variable));
        let mut writes = Vec::new();
        for (target, values) in points {
            let coordinates: Vec<_> = (target.coordinates.iter())
                .map(|&coordinate| flatten.apply(algebra, coordinate))
                .collect();
            let values = if plan.atomic.is_some() {
                atomic_operands
            } else {
                values
            };
            for (element, (layout, &value)) in layouts.iter().zip(values).enumerate() {
                writes.push(Write {
                    memory: layout.memory,
                    offset: layout.offset(algebra, &coordinates),
                    value: flatten.apply(algebra, value),
                    atomic: plan.atomic.as_ref().map(|atomic| Atomic {
                        op: atomic.elements[element].0,
                        is_contended,
                    }),
                });
            }
        }
        let predicate = predicate.map(|predicate| flatten.apply(algebra, predicate));
        if writes.is_empty() || predicate.is_some_and(|it| algebra.as_bool(it) == Some(false)) {
            Block::new()
        } else {
            vec![Stmt::Store(Store {
                writes,
                predicate,
                span: stage.span,
            })]
        }
    }
}
