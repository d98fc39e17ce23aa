//! Builds the loop nest from the outside in.

pub(crate) mod calls;
pub(crate) mod loops;
pub(crate) mod profile;
pub(crate) mod slide;
pub(crate) mod specialize;
pub(crate) mod splits;
pub(crate) mod storage;
pub(crate) mod warm_up;

use rustc_hash::FxHashMap;

use super::algebra::{Expr, Interval, Printer, Rewrite};
use super::inline::{Demand, StageBody};
use super::stmt::{Block, Loop, Stmt, Store, Write};
use super::{Lowering, errors};
use crate::pipeline::{FuncId, Source};
use crate::schedule::{Level, LoopKind, Origin, StageId, Transform};
use splits::Guards;
use storage::Flatten;

/// Deeper nests are refused, since the work for each loop grows with its depth.
const DEEPEST_NEST: usize = 256;
const MOST_LANES: i128 = 512;
const MOST_COPIES: i128 = 4096;

/// What is computed and stored at one level.
#[derive(Clone, Default)]
pub(super) struct Residents {
    pub stages: Vec<StageId>,
    pub stored: Vec<FuncId>,
}

impl<'a> Lowering<'a> {
    pub(super) fn find_residents(&mut self) {
        for &stage in &self.plan.order {
            let plan = self.func_plan(stage.func);
            self.residents
                .entry(&plan.compute)
                .or_default()
                .stages
                .push(stage);
            if stage.index == 0 && self.pipeline[stage.func].outputs.is_empty() {
                self.residents
                    .entry(&plan.store)
                    .or_default()
                    .stored
                    .push(stage.func);
            }
        }
    }

    /// The funcs of a level, then the `rest` of its loop's body. Each func is allocated just
    /// before the step that first writes it, and freed after the last one that reads it.
    pub(super) fn build_level(
        &mut self,
        level: &Level,
        rest: impl FnOnce(&mut Self) -> Block,
    ) -> Block {
        let Some(residents) = self.residents.get(level).cloned() else {
            return rest(self);
        };
        let groups: Vec<_> = residents
            .stages
            .chunk_by(|_, &next| self.stage_plan(next).compute_with.is_some())
            .collect();
        let steps: FxHashMap<_, _> = groups
            .iter()
            .enumerate()
            .flat_map(|(step, group)| group.iter().map(move |&stage| (stage, step)))
            .collect();
        let mut before = vec![Block::new(); groups.len() + 1];
        let mut after = before.clone();
        for &func in &residents.stored {
            let step_of =
                |stage: StageId| self.enclosing_step(stage, &steps).unwrap_or(groups.len());
            let first = step_of(StageId { func, index: 0 });
            let own = (0..self.func_plan(func).stages.len()).map(|index| StageId { func, index });
            let last = self
                .consumers
                .get(&func)
                .into_iter()
                .flatten()
                .copied()
                .chain(own)
                .map(step_of)
                .max();
            let (allocate, free) = self.allocate(func, self.place(level));
            before[first].extend(allocate);
            after[last.unwrap_or(first)].extend(free);
        }

        let (mut block, mut rest, mut may_have_failed) = (Block::new(), Some(rest), false);
        for (step, (mut before, after)) in before.into_iter().zip(after).enumerate() {
            let group = groups.get(step).copied().unwrap_or_default();
            for stage in group.iter().filter(|stage| stage.index == 0) {
                before.extend(self.check_windows(stage.func));
                before.extend(self.look_up_memo(stage.func));
            }
            may_have_failed |= before.iter().any(|stmt| matches!(stmt, Stmt::If { .. }));
            let failures = self.checks.len() + self.stages_with_require;
            let body = match group {
                [] => rest.take().map_or_else(Block::new, |rest| rest(self)),
                _ => self.build_group(group),
            };
            block.extend(before);
            block.extend(if may_have_failed {
                self.unless_failed(body)
            } else {
                body
            });
            may_have_failed |= failures != self.checks.len() + self.stages_with_require;
            for stage in group
                .iter()
                .filter(|stage| stage.index + 1 == self.plan_length(stage.func))
                .collect::<Vec<_>>()
            {
                let saved = self.save(stage.func);
                block.extend(self.unless_failed(saved));
            }
            block.extend(after);
        }
        block
    }

    fn plan_length(&self, func: FuncId) -> usize {
        self.func_plan(func).stages.len()
    }

    /// The step of a level that holds `stage`, directly or inside its loops.
    pub(super) fn enclosing_step(
        &self,
        mut stage: StageId,
        steps: &FxHashMap<StageId, usize>,
    ) -> Option<usize> {
        loop {
            if let Some(&step) = steps.get(&stage) {
                return Some(step);
            }
            let Level::Loop(outer, _) = self.func_plan(stage.func).compute else {
                return None;
            };
            stage = outer;
        }
    }

    /// One stage, or several that share loops.
    fn build_group(&mut self, group: &[StageId]) -> Block {
        let leader = group[0];
        let mut body = self.build_specialized(group, self.stage_plan(leader));
        let mut runs = self.algebra.boolean(false);
        for &stage in group.iter().rev() {
            let loops = self.stage_loops(stage);
            runs = self.algebra.or(runs, loops.runs);
            if !body.is_empty() {
                body = vec![Stmt::Produce {
                    stage,
                    region: loops.region.clone(),
                    body,
                }];
            }
        }
        if let Some(is_cached) = self.memo_hits.get(&leader.func) {
            let is_missing = self.algebra.not(*is_cached);
            runs = self.algebra.and(runs, is_missing);
        }
        Stmt::when(&self.algebra, runs, body)
    }

    /// The loops of `stages` from `depth` inwards. They all share the loops outside.
    pub(super) fn build_loops(&mut self, stages: &[StageId], depth: usize) -> Block {
        let mut block = Block::new();
        let has_loop =
            |lowering: &Self, stage: StageId| depth < lowering.stage_plan(stage).loops.len();
        for &stage in stages {
            let place = self.place_of_loop(stage, depth);
            let sharers = if has_loop(self, stage) {
                self.sharers(place)
            } else {
                Vec::new()
            };
            if !sharers.is_empty() {
                if sharers[0] == stage {
                    let last = self.shared_last(&sharers, depth);
                    block.extend(self.build_loop(&sharers, depth, last));
                }
                continue;
            }
            let body = match self.stage_loops(stage).loops.get(depth) {
                Some(bounds) => self.build_loop(&[stage], depth, bounds.last),
                None => self.build_point(stage),
            };
            let is_active = self.is_active(stage, depth);
            block.extend(Stmt::when(&self.algebra, is_active, body));
        }
        block
    }

    fn build_loop(&mut self, stages: &[StageId], depth: usize, last: Expr) -> Block {
        let stage = stages[0];
        let loops = self.stage_loops(stage);
        let (bounds, each) = (loops.loops[depth], loops.splits.plan.loops[depth]);
        let variable = &loops.splits.plan.variables[each.variable.0];
        let span = each.span.unwrap_or(variable.name.span);
        if self.depth >= DEEPEST_NEST {
            let at = self.func_plan(stage.func).compute_span.unwrap_or(span);
            self.report(errors::NestTooDeep {
                limit: DEEPEST_NEST,
                at,
            });
        }
        let zero = self.algebra.index(0);
        let range = Interval { first: zero, last };
        self.check_expandable(stage, depth, range);
        if self.has_failed && self.depth >= DEEPEST_NEST {
            return Block::new();
        }

        let outer_kernel = self.kernel;
        self.kernel = outer_kernel.or(each.kind.is_gpu().then_some(span));
        self.depth += 1;
        let level = Level::Loop(stage, variable.name.text.clone());
        let early = self.warm_up(&level).unwrap_or(0);
        let range = Interval {
            first: self.algebra.index(-early),
            last,
        };
        let mut body = self.build_level(&level, |lowering| {
            let (rest, counter) = (
                lowering.build_loops(stages, depth + 1),
                lowering.algebra.variable(bounds.counter),
            );
            let is_warm = if early == 0 {
                lowering.algebra.boolean(true)
            } else {
                lowering.algebra.not_negative(counter)
            };
            Stmt::when(&lowering.algebra, is_warm, rest)
        });
        self.depth -= 1;
        self.kernel = outer_kernel;
        if stages.len() == 1 {
            body = Stmt::when(&self.algebra, bounds.guard, body);
        }
        let origin = match variable.origin {
            Origin::Pure(dimension) => loops.region[dimension].first,
            Origin::Axis(axis) => self.stages[&stage].axes[axis].1.first,
            _ => zero,
        };
        let is_reduction = matches!(variable.origin, Origin::Axis(_));
        Loop {
            counter: bounds.counter,
            range,
            origin,
            kind: each.kind,
            api: loops.splits.plan.api.filter(|_| each.kind.is_gpu()),
            is_reduction,
            is_edge: false,
            span,
            body,
        }
        .simplified(&mut self.algebra)
    }

    /// A vectorized or unrolled loop needs a small constant limit on its extent.
    fn check_expandable(&mut self, stage: StageId, depth: usize, range: Interval) {
        let plan = self.stage_plan(stage);
        let each = plan.loops[depth];
        let (directive, limit) = match each.kind {
            LoopKind::Vectorized => ("vectorize", MOST_LANES),
            LoopKind::Unrolled => ("unroll", MOST_COPIES),
            _ => return,
        };
        let loops = self.stage_loops(stage);
        let (size, extent) = (
            self.algebra.size(range),
            loops.splits.extents[each.variable.0],
        );
        if self
            .algebra
            .greatest(size)
            .min(self.algebra.greatest(extent))
            <= limit
        {
            return;
        }
        let name = &plan.variables[each.variable.0].name;
        let (func, variable, at) = (
            self.pipeline[stage.func].name.text.clone(),
            name.text.clone(),
            each.span.unwrap_or(name.span),
        );
        let (is_constant, extent) = (
            self.algebra.as_index(extent).is_some(),
            Printer::text(&self.algebra, extent),
        );
        let is_factor = |transform: &Transform| matches!(transform, Transform::Split { inner, .. } if *inner == each.variable);
        let with_factor = format!("factor, as in `{directive}({variable}, 8)`");
        let advice = match plan.variables[each.variable.0].origin {
            _ if plan.transforms.iter().any(is_factor) => {
                format!("use a constant factor of at most {limit}; a `const` can be set with `-D`")
            }
            _ if is_constant => format!("give a smaller {with_factor}"),
            Origin::Pure(_) => format!(
                "give a {with_factor}, or fix the func's extent with `bound({variable}, 0, N)`"
            ),
            _ => format!("give a {with_factor}"),
        };
        if is_constant {
            self.report(errors::ExpansionTooLarge {
                advice,
                directive,
                func,
                variable,
                extent,
                limit,
                at,
            });
        } else {
            self.report(errors::ExtentNotConstant {
                advice,
                directive,
                func,
                variable,
                extent,
                at,
                origin: name.span,
            });
        }
    }

    fn build_point(&mut self, id: StageId) -> Block {
        let stage = self.stages[&id].clone();
        self.stages_with_require += usize::from(stage.has_require);
        let StageBody::Store {
            target,
            values,
            atomic_operands,
            predicate,
        } = &stage.body
        else {
            return self.call_extern(id);
        };
        let plan = self.stage_plan(id);
        self.demands.extend(
            plan.atomic
                .as_ref()
                .map(|atomic| ((stage.span, Demand::Atomic), atomic.span)),
        );
        let (dimensions, axes) = self.visited(id, plan.loops.len(), Guards::Ignore);

        let algebra = &mut self.algebra;
        let variables = stage
            .variables
            .iter()
            .zip(dimensions)
            .chain(stage.axes.iter().map(|axis| &axis.0).zip(axes));
        let done = variables
            .map(|(&var, point)| (algebra.variable(var), point.first))
            .collect();
        let mut flatten = Flatten {
            layouts: &self.layouts,
            done,
        };
        let coordinates: Vec<_> = target
            .coordinates
            .iter()
            .map(|&coordinate| flatten.apply(algebra, coordinate))
            .collect();
        let layouts = &self.layouts[&Source::Func(id.func)].elements;
        let values = if plan.atomic.is_some() {
            atomic_operands
        } else {
            values
        };
        let writes = layouts
            .iter()
            .zip(values)
            .enumerate()
            .map(|(element, (layout, &value))| Write {
                memory: layout.memory,
                offset: layout.offset(algebra, &coordinates),
                value: flatten.apply(algebra, value),
                atomic: plan
                    .atomic
                    .as_ref()
                    .map(|atomic| atomic.elements[element].0),
            });
        let writes: Vec<_> = writes.collect();
        let predicate = predicate.map(|predicate| flatten.apply(algebra, predicate));
        if writes.is_empty() {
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
