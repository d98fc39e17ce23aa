//! Bounds inference: which coordinates of a func one iteration of a loop needs.
//!
//! Regions flow from consumers to producers, and are worked out for each place on demand. Those
//! at the root come from the algorithm alone, unless the schedule asks for extra points.

pub(crate) mod entry;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use super::algebra::{Algebra, Expr, Interval, Intervals};
use super::inline::{Access, Stage, StageBody};
use super::nest::loops::{Place, shifted};
use super::nest::splits::Guards;
use super::{Lowering, UNBOUNDED, errors};
use crate::pipeline::{ExprId, ExprKind, FuncId, Pipeline, Source};
use crate::schedule::{Origin, StageId, StagePlan, Tail, Transform};

/// A box of coordinates, which means nothing unless `happens` is true.
#[derive(Clone)]
pub(super) struct Region {
    pub intervals: Vec<Interval>,
    pub happens: Expr,
    /// A directive that made it larger than the algorithm needs.
    pub widened_by: Option<Span>,
}

pub(super) struct FuncRegions {
    /// What the consumers read.
    pub needed: Region,
    pub stages: Vec<StageRegion>,
    /// All that is written or read.
    pub stored: Vec<Interval>,
    pub widened_by: Option<Span>,
}

pub(super) struct StageRegion {
    /// What must be valid after the stage.
    pub asked: Vec<Interval>,
    /// What its variables range over, tails included.
    pub reached: Vec<Interval>,
}

/// The ranges of a stage's variables at some place.
pub(super) struct Scope {
    pub intervals: Intervals,
    pub happens: Expr,
    pub widened_by: Option<Span>,
}

impl Region {
    fn union(&self, algebra: &mut Algebra, other: &Self) -> Self {
        let intervals = self
            .intervals
            .iter()
            .zip(&other.intervals)
            .map(|(&own, &theirs)| {
                let both = algebra.hull(own, theirs);
                if self.happens == other.happens {
                    return both;
                }
                let with_own = select(algebra, other.happens, both, own);
                select(algebra, self.happens, with_own, theirs)
            });
        Self {
            intervals: intervals.collect(),
            happens: algebra.or(self.happens, other.happens),
            widened_by: self.widened_by.or(other.widened_by),
        }
    }
}

fn select(algebra: &mut Algebra, condition: Expr, then: Interval, otherwise: Interval) -> Interval {
    Interval {
        first: algebra.select(condition, then.first, otherwise.first),
        last: algebra.select(condition, then.last, otherwise.last),
    }
}

/// Widens `intervals` to hold `extra` if `condition` is true.
fn include(algebra: &mut Algebra, intervals: &mut [Interval], extra: &[Interval], condition: Expr) {
    for (interval, &extra) in intervals.iter_mut().zip(extra) {
        let both = algebra.hull(*interval, extra);
        *interval = select(algebra, condition, both, *interval);
    }
}

pub(super) fn intervals_of(stage: &Stage, dimensions: &[Interval], axes: &[Interval]) -> Intervals {
    let mut intervals = Intervals::default();
    let variables = stage
        .variables
        .iter()
        .copied()
        .zip(dimensions.iter().copied());
    let axes = stage
        .axes
        .iter()
        .map(|axis| axis.0)
        .zip(axes.iter().copied());
    for (var, interval) in variables.chain(axes).chain(stage.folds.iter().copied()) {
        intervals.set(var, interval);
    }
    intervals
}

impl<'a> Lowering<'a> {
    /// The regions of `func` for one run of the code at `place`, which encloses its compute level.
    pub(super) fn regions(&mut self, func: FuncId, place: Place) -> Rc<FuncRegions> {
        if let Some(known) = self.cache.regions.get(&(func, place)) {
            return known.clone();
        }
        let needed = match self.pipeline[func].outputs.first() {
            Some(&buffer) => self.output_region(buffer),
            None => self.needed_by_consumers(func, place),
        };
        let regions = Rc::new(self.stage_regions(func, place, needed));
        self.cache.regions.insert((func, place), regions.clone());
        regions
    }

    fn needed_by_consumers(&mut self, func: FuncId, place: Place) -> Region {
        let consumers = self.consumers.get(&func).cloned().unwrap_or_default();
        let needs: Vec<_> = consumers
            .into_iter()
            .map(|consumer| self.needs(consumer, place)[&func].clone())
            .collect();
        needs
            .into_iter()
            .reduce(|all, need| all.union(&mut self.algebra, &need))
            .unwrap_or_else(|| Region {
                intervals: vec![
                    Interval::point(self.algebra.index(0));
                    self.pipeline[func].variables.len()
                ],
                happens: self.algebra.boolean(false),
                widened_by: None,
            })
    }

    /// What a stage reads of each other func.
    fn needs(&mut self, id: StageId, place: Place) -> Rc<FxHashMap<FuncId, Region>> {
        if let Some(known) = self.cache.needs.get(&(id, place)) {
            return known.clone();
        }
        let (stage, mut scope) = (self.stages[&id].clone(), self.scope(id, place));
        let mut needs = FxHashMap::<FuncId, Region>::default();
        let mut seen = FxHashSet::default();
        for read in &stage.reads {
            let Source::Func(func) = read.source else {
                continue;
            };
            if func == id.func || !seen.insert((func, &read.coordinates, read.happens)) {
                continue;
            }
            let mut region = self.accessed(read, &mut scope);
            if let Some(earlier) = needs.get(&func) {
                region = earlier.union(&mut self.algebra, &region);
            }
            needs.insert(func, region);
        }
        let needs = Rc::new(needs);
        self.cache.needs.insert((id, place), needs.clone());
        needs
    }

    pub(super) fn scope(&mut self, id: StageId, place: Place) -> Scope {
        let stage = self.stages[&id].clone();
        if let Some(depth) = self.depth_in(id, place) {
            let (dimensions, axes) = self.visited(id, depth, Guards::Limit);
            let happens = self.is_active(id, depth);
            return Scope {
                intervals: intervals_of(&stage, &dimensions, &axes),
                happens,
                widened_by: None,
            };
        }
        let regions = self.regions(id.func, place);
        Scope {
            intervals: intervals_of(
                &stage,
                &regions.stages[id.index].reached,
                &stage.axis_ranges(),
            ),
            happens: self.algebra.and(regions.needed.happens, stage.has_points),
            widened_by: regions.widened_by,
        }
    }

    pub(super) fn accessed(&mut self, access: &Access, scope: &mut Scope) -> Region {
        let intervals = self.access_intervals(access, &mut scope.intervals);
        Region {
            intervals,
            happens: self.algebra.and(scope.happens, access.happens),
            widened_by: scope.widened_by,
        }
    }

    pub(super) fn access_intervals(
        &mut self,
        access: &Access,
        intervals: &mut Intervals,
    ) -> Vec<Interval> {
        let dimensions = access.coordinates.iter().enumerate();
        let interval_of =
            |(dimension, &coordinate)| match intervals.limits(&mut self.algebra, coordinate) {
                (Some(first), Some(last)) => Interval { first, last },
                (first, last) => {
                    self.report_unbounded(access, dimension, first.is_some(), last.is_some());
                    Interval::point(self.algebra.index(0))
                }
            };
        dimensions.map(interval_of).collect()
    }

    /// Works back from the last stage, since an update's reads add to what earlier ones compute.
    fn stage_regions(&mut self, func: FuncId, place: Place, needed: Region) -> FuncRegions {
        let (mut asked, directive) = self.apply_bounds(func, needed.intervals.clone());
        let mut widened_by = directive.or(needed.widened_by);
        let mut stored = asked.clone();
        let is_output = !self.pipeline[func].outputs.is_empty();
        let mut stages = Vec::new();
        for index in (0..self.func_plan(func).stages.len()).rev() {
            let id = StageId { func, index };
            let stage = self.stages[&id].clone();
            let reached = self.reached(id, place, &asked);
            if reached != asked {
                widened_by = self.widening_split(id).or(widened_by);
            }
            let mut intervals = intervals_of(&stage, &reached, &stage.axis_ranges());
            let written = match &stage.body {
                StageBody::Store { target, .. } => self.access_intervals(target, &mut intervals),
                StageBody::Extern { .. } => reached.clone(),
            };
            stages.push(StageRegion {
                asked: asked.clone(),
                reached,
            });
            // An output cannot grow: its accesses are checked on entry instead.
            if is_output {
                continue;
            }
            include(&mut self.algebra, &mut stored, &written, stage.has_points);
            for read in stage
                .reads
                .iter()
                .filter(|read| read.source == Source::Func(func))
            {
                let extra = self.access_intervals(read, &mut intervals);
                let happens = self.algebra.and(stage.has_points, read.happens);
                include(&mut self.algebra, &mut asked, &extra, happens);
                include(&mut self.algebra, &mut stored, &extra, happens);
            }
        }
        stages.reverse();
        FuncRegions {
            needed,
            stages,
            stored,
            widened_by,
        }
    }

    /// Applies `bound` and `align_bounds`, and gives the last one that changed something.
    fn apply_bounds(
        &mut self,
        func: FuncId,
        mut intervals: Vec<Interval>,
    ) -> (Vec<Interval>, Option<Span>) {
        let mut directive = None;
        for (interval, plan) in intervals.iter_mut().zip(&self.func_plan(func).dimensions) {
            let needed = *interval;
            if let Some((start, size, _)) = plan.bound {
                let (start, size) = (self.entry_index(start), self.entry_index(size));
                *interval = self.algebra.interval_of_size(start, size);
            }
            if let Some((modulus, remainder, _)) = plan.align_bounds {
                let [first, end] =
                    [(interval.first, 1 - modulus), (interval.last, 1)].map(|(end, shift)| {
                        let moved = self.algebra.offset(end, shift - remainder);
                        let aligned = self.algebra.round_up(moved, modulus);
                        self.algebra.offset(aligned, remainder)
                    });
                *interval = Interval {
                    first,
                    last: self.algebra.offset(end, -1),
                };
            }
            if *interval != needed {
                directive = plan
                    .align_bounds
                    .map(|align| align.2)
                    .or(plan.bound.map(|bound| bound.2));
            }
        }
        (intervals, directive)
    }

    fn widening_split(&self, id: StageId) -> Option<Span> {
        let plans = self.func_plan(id.func).stages[id.index].variants();
        plans
            .iter()
            .flat_map(|plan| &plan.transforms)
            .find_map(|transform| match transform {
                Transform::Split {
                    tail: Tail::RoundUp | Tail::ShiftInwards,
                    span,
                    ..
                } => Some(*span),
                _ => None,
            })
    }

    /// A stage's plan and those of its specializations, each with when it is the one that runs.
    pub(super) fn variants_taken(&mut self, id: StageId) -> Vec<(&'a StagePlan, Expr)> {
        let mut variants = vec![(
            &self.func_plan(id.func).stages[id.index],
            self.algebra.boolean(true),
        )];
        let mut next = 0;
        while let Some(&(plan, mut is_left)) = variants.get(next) {
            for case in &plan.specializations {
                let holds = self.entry_value(case.condition);
                let fails = self.algebra.not(holds);
                variants.push((&case.plan, self.algebra.and(is_left, holds)));
                is_left = self.algebra.and(is_left, fails);
            }
            variants[next].1 = is_left;
            next += 1;
        }
        variants
    }

    /// `asked`, and the points that tails add in any of the stage's runs inside `place`.
    fn reached(&mut self, id: StageId, place: Place, asked: &[Interval]) -> Vec<Interval> {
        if self.widening_split(id).is_none() {
            return asked.to_vec();
        }
        let func_plan = self.func_plan(id.func);
        let compute = self.place(&func_plan.compute);
        let one_run = match place == compute {
            true => Some(asked.to_vec()),
            false if self.has_specializations || self.is_inside_chain(compute) => None,
            false => Some(
                self.regions(id.func, compute).stages[id.index]
                    .asked
                    .clone(),
            ),
        };
        let axes = self.stages[&id].axis_ranges();
        let mut reached = asked.to_vec();
        for (plan, is_taken) in self.variants_taken(id) {
            let overshoot = self.overshoot(plan);
            let exact = one_run.as_ref().map(|run| {
                self.splits(plan, run, &axes)
                    .intervals(&mut self.algebra, &[], Guards::Limit)
            });
            let is_fused = plan.has_fuse();
            for (at, variable) in plan.variables.iter().enumerate() {
                let Origin::Pure(dimension) = variable.origin else {
                    continue;
                };
                let (algebra, all_runs) = (&mut self.algebra, asked[dimension]);
                let (mut below, mut above) = overshoot[at];
                if let (Some(run), Some(exact)) = (&one_run, &exact) {
                    let run = run[dimension];
                    let exact = shifted(algebra, exact[at], run.first);
                    let gaps = [
                        algebra.subtract(run.first, exact.first),
                        algebra.subtract(exact.last, run.last),
                    ];
                    let is_every_run = place == compute || (run == all_runs && !is_fused);
                    let [exact_below, exact_above] = gaps.map(|gap| {
                        (is_every_run || algebra.as_index(gap).is_some()).then_some(gap)
                    });
                    (below, above) = (exact_below.unwrap_or(below), exact_above.unwrap_or(above));
                }
                let widened = Interval {
                    first: algebra.subtract(all_runs.first, below),
                    last: algebra.add(all_runs.last, above),
                };
                // Inside a loop, a region that depends on the arguments could lose its constant size.
                let widened = match compute {
                    Place::Root => select(algebra, is_taken, widened, all_runs),
                    _ => widened,
                };
                let earlier = reached[dimension];
                reached[dimension] = if earlier == all_runs {
                    widened
                } else {
                    algebra.hull(earlier, widened)
                };
            }
        }
        reached
    }

    fn report_unbounded(
        &mut self,
        access: &Access,
        dimension: usize,
        has_first: bool,
        has_last: bool,
    ) {
        let written = access.written[dimension];
        let side = match (has_first, has_last) {
            (true, _) => "no upper limit",
            (_, true) => "no lower limit",
            _ => "no limits",
        };
        let (at, cause) = (
            self.pipeline[written].span,
            self.pipeline[first_read(self.pipeline, written)].span,
        );
        // Of reads that are coordinates of each other, one is enough.
        let is_nested = |&(code, other): &(&str, Span)| {
            UNBOUNDED.contains(&code) && [at, other].contains(&at.join(other))
        };
        if self.reported.iter().any(is_nested) {
            return;
        }
        let name = self.source_name(access.source).text.clone();
        match access.source {
            Source::Func(func) if self.pipeline[func].outputs.is_empty() => {
                let variable = self.pipeline[func].variables[dimension].text.clone();
                let stored = self
                    .func_plan(func)
                    .compute_span
                    .unwrap_or(self.pipeline[func].name.span);
                self.report(errors::FuncUnbounded {
                    func: name,
                    variable,
                    side,
                    at,
                    cause,
                    stored,
                });
            }
            _ => self.report(errors::BufferUnbounded {
                buffer: name,
                dimension,
                side,
                at,
                cause,
            }),
        }
    }
}

/// The read inside `expr` that most likely loses the bound: the one of the widest type.
fn first_read(pipeline: &Pipeline, expr: ExprId) -> ExprId {
    let (mut pending, mut seen, mut reads) = (vec![expr], FxHashSet::default(), Vec::new());
    while let Some(next) = pending.pop() {
        match &pipeline[next].kind {
            _ if !seen.insert(next) => {}
            ExprKind::Read { .. } | ExprKind::ExternCall(..) | ExprKind::Reduce { .. } => {
                reads.push(next)
            }
            kind => pending.extend(kind.operands()),
        }
    }
    reads
        .into_iter()
        .max_by_key(|&read| pipeline[read].ty.bits())
        .unwrap_or(expr)
}
