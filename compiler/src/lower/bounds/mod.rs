//! Bounds inference: which coordinates of a func one iteration of a loop needs.
//!
//! A region holds every point that is accessed at its place, and lies inside the region of each
//! place around it. Those at the root come from the algorithm alone, unless the schedule asks for
//! extra points.
//!
//! ```text
//! out(x, y) = f(x, y - 1) + f(x, y + 1)      at the root:  f(0..=width - 1, -1..=height)
//!                                            in `out.y`:   f(0..=width - 1, y - 1..=y + 1)
//! ```
//!
//! Regions flow from consumers to producers. A stage's loops follow from its region and give the
//! regions inside them, so both are worked out on demand.

mod arms;
mod directives;
mod loops;
mod padding;
mod places;
mod slide;
mod splits;
mod unbounded;
mod warm_up;

pub(super) use self::arms::narrow_arms;
pub(super) use self::directives::check_extent;
pub(super) use self::places::Place;
pub(super) use self::slide::{Slide, descendants};
pub(super) use self::splits::{Guards, Splits, Tile, is_reduction};

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack::grow;

use self::loops::StageLoops;
use self::places::Places;
use self::splits::{overshoot, rounding_step};
use super::algebra::{Algebra, Expr, Interval, Intervals, Var};
use super::buffers::{buffer_intervals, has_elements};
use super::context::Context;
use super::inline::{Access, Stage, StageBody, Stages, entry_value};
use crate::pipeline::{BufferId, FuncId, Source};
use crate::schedule::{LoopId, Origin, Plan, StageId, StagePlan, Tail, Transform};

/// The regions of every func at every place.
#[derive(Clone)]
pub(super) struct Regions<'a> {
    pub stages: &'a Stages,
    pub places: Places<'a>,
    cache: Cache<'a>,
    /// The coordinates that have been reported to have no limits.
    unbounded: Vec<Span>,
}

#[derive(Clone, Default)]
struct Cache<'a> {
    loops: FxHashMap<StageId, Rc<StageLoops<'a>>>,
    warm_ups: FxHashMap<Place, Option<i64>>,
    shared_counters: FxHashMap<Place, Var>,
    /// Whether each stage can read padding.
    tolerant: FxHashMap<StageId, bool>,
    regions: FxHashMap<(FuncId, Place), Rc<FuncRegions>>,
    needs: FxHashMap<(StageId, Place), Rc<FxHashMap<FuncId, Region>>>,
}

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

impl<'a> Regions<'a> {
    pub(super) fn new(plan: &'a Plan, stages: &'a Stages) -> Self {
        Self {
            stages,
            places: Places::new(plan),
            cache: Cache::default(),
            unbounded: Vec::new(),
        }
    }

    /// The regions when `stage` follows `plan`. What is known outside its loops carries over.
    pub(super) fn specialized(&self, stage: StageId, plan: &'a StagePlan) -> Self {
        let steps = FxHashMap::from_iter([(stage, 0)]);
        let is_outside = |other: StageId| self.places.enclosing_step(other, &steps).is_none();
        let is_place_outside =
            |place: &Place| !matches!(*place, Place::Loop(owner, _) if !is_outside(owner));
        let mut inner = self.clone();
        inner.places.specialized.insert(stage, plan);
        let cache = &mut inner.cache;
        cache.loops.retain(|&other, _| is_outside(other));
        cache
            .regions
            .retain(|(_, place), _| is_place_outside(place));
        cache.warm_ups.retain(|place, _| is_place_outside(place));
        cache.needs.retain(|(_, place), _| is_place_outside(place));
        inner
    }

    /// The regions when the last `tile` of each row of `stage` moves inwards.
    pub(super) fn shifted(&self, stage: StageId, tile: Tile) -> Self {
        let mut inner = self.specialized(stage, self.places.stage_plan(stage));
        inner
            .places
            .specialized
            .clone_from(&self.places.specialized);
        inner.places.shifted.insert(stage, tile);
        inner
    }

    pub(super) fn are_bounded(&self) -> bool {
        self.unbounded.is_empty()
    }

    /// The regions of `func` for one run of the code at `place`, which encloses its compute level.
    pub(super) fn of(&mut self, cx: &mut Context, func: FuncId, place: Place) -> Rc<FuncRegions> {
        if let Some(known) = self.cache.regions.get(&(func, place)) {
            return known.clone();
        }
        let needed = match cx.pipeline[func].outputs.first() {
            Some(&buffer) => output_region(cx, buffer),
            None => grow(|| self.needed_by_consumers(cx, func, place)),
        };
        let regions = Rc::new(self.stage_regions(cx, func, place, needed));
        self.cache.regions.insert((func, place), regions.clone());
        regions
    }

    fn needed_by_consumers(&mut self, cx: &mut Context, func: FuncId, place: Place) -> Region {
        let consumers = self.stages.consumers(func);
        let needs: Vec<_> = consumers
            .iter()
            .map(|&consumer| self.needs(cx, consumer, place)[&func].clone())
            .collect();
        needs
            .into_iter()
            .reduce(|all, need| all.union(&mut cx.algebra, &need))
            .unwrap_or_else(|| Region {
                intervals: vec![
                    Interval::point(cx.algebra.index(0));
                    cx.pipeline[func].variables.len()
                ],
                happens: cx.algebra.boolean(false),
                widened_by: None,
            })
    }

    /// What a stage reads of each other func.
    fn needs(
        &mut self,
        cx: &mut Context,
        id: StageId,
        place: Place,
    ) -> Rc<FxHashMap<FuncId, Region>> {
        if let Some(known) = self.cache.needs.get(&(id, place)) {
            return known.clone();
        }
        let stage = self.stages.get(id);
        let mut scope = self.scope(cx, id, place);
        let mut unpadded = None;
        let mut needs = FxHashMap::<FuncId, Region>::default();
        let mut seen = FxHashSet::default();
        for read in &stage.reads {
            let Source::Func(func) = read.source else {
                continue;
            };
            if func == id.func || !seen.insert((func, &read.coordinates, read.happens)) {
                continue;
            }
            let scope = match self.reads_padding(cx, id, func) {
                true => unpadded.get_or_insert_with(|| self.unpadded_scope(cx, id, place)),
                false => &mut scope,
            };
            let mut region = self.accessed(cx, read, scope);
            if let Some(earlier) = needs.get(&func) {
                region = earlier.union(&mut cx.algebra, &region);
            }
            needs.insert(func, region);
        }
        let needs = Rc::new(needs);
        self.cache.needs.insert((id, place), needs.clone());
        needs
    }

    pub(super) fn scope(&mut self, cx: &mut Context, id: StageId, place: Place) -> Scope {
        let stage = self.stages.get(id);
        if let Some(depth) = self.places.depth_in(id, place) {
            let (dimensions, axes) = self.visited(cx, id, depth, Guards::Limit);
            let happens = self.is_active(cx, id, depth);
            return Scope {
                intervals: intervals_of(stage, &dimensions, &axes),
                happens,
                widened_by: None,
            };
        }
        let regions = self.of(cx, id.func, place);
        Scope {
            intervals: intervals_of(
                stage,
                &regions.stages[id.index].reached,
                &stage.axis_ranges(),
            ),
            happens: cx.algebra.and(regions.needed.happens, stage.has_points),
            widened_by: regions.widened_by,
        }
    }

    pub(super) fn accessed(
        &mut self,
        cx: &mut Context,
        access: &Access,
        scope: &mut Scope,
    ) -> Region {
        let intervals = self.access_intervals(cx, access, &mut scope.intervals);
        Region {
            intervals,
            happens: cx.algebra.and(scope.happens, access.happens),
            widened_by: scope.widened_by,
        }
    }

    /// What one run of the loop's body at `place` reads and writes of `source`, if anything.
    pub(super) fn touched(
        &mut self,
        cx: &mut Context,
        source: Source,
        place: Place,
    ) -> Option<Region> {
        let mut all: Option<Region> = None;
        for &id in &cx.plan.order {
            let stage = self.stages.get(id);
            let compute = &super::context::func_plan(self.places.plan, id.func).compute;
            if self.places.depth_in(id, place).is_none() && !self.places.is_within(compute, place) {
                continue;
            }
            let mut scope = self.scope(cx, id, place);
            let accesses = stage.reads.iter().chain(stage.body.targets());
            for access in accesses.filter(|access| access.source == source) {
                let region = self.accessed(cx, access, &mut scope);
                all = Some(match all {
                    Some(earlier) => earlier.union(&mut cx.algebra, &region),
                    None => region,
                });
            }
        }
        all
    }

    pub(super) fn access_intervals(
        &mut self,
        cx: &mut Context,
        access: &Access,
        intervals: &mut Intervals,
    ) -> Vec<Interval> {
        let dimensions = access.coordinates.iter().enumerate();
        let interval_of =
            |(dimension, &coordinate)| match intervals.limits(&mut cx.algebra, coordinate) {
                (Some(first), Some(last)) => Interval { first, last },
                (first, last) => {
                    self.report_unbounded(cx, access, dimension, first.is_some(), last.is_some());
                    Interval::point(cx.algebra.index(0))
                }
            };
        dimensions.map(interval_of).collect()
    }

    /// Works back from the last stage, since an update's reads add to what earlier ones compute.
    fn stage_regions(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        place: Place,
        needed: Region,
    ) -> FuncRegions {
        let (mut asked, directive) = self.apply_bounds(cx, func, place, needed.intervals.clone());
        let mut widened_by = directive.or(needed.widened_by);
        let mut stored = asked.clone();
        let is_output = !cx.pipeline[func].outputs.is_empty();
        let mut stages = Vec::new();
        for index in (0..cx.func_plan(func).stages.len()).rev() {
            let id = StageId { func, index };
            let stage = self.stages.get(id);
            let reached = self.reached(cx, id, place, &asked);
            if reached != asked {
                widened_by = widening_split(cx, id).or(widened_by);
            }
            let mut intervals = intervals_of(stage, &reached, &stage.axis_ranges());
            let mut written: Vec<_> = (stage.body.targets())
                .map(|target| self.access_intervals(cx, target, &mut intervals))
                .collect();
            if matches!(stage.body, StageBody::Extern { .. }) {
                written.push(reached.clone());
            }
            stages.push(StageRegion {
                asked: asked.clone(),
                reached,
            });
            // An output cannot grow: its accesses are checked on entry instead.
            if is_output {
                continue;
            }
            for written in written {
                include(&mut cx.algebra, &mut stored, &written, stage.has_points);
            }
            let mut unpadded = self
                .reads_padding(cx, id, func)
                .then(|| intervals_of(stage, &asked, &stage.axis_ranges()));
            for read in stage
                .reads
                .iter()
                .filter(|read| read.source == Source::Func(func))
            {
                let extra = self.access_intervals(cx, read, &mut intervals);
                let happens = cx.algebra.and(stage.has_points, read.happens);
                include(&mut cx.algebra, &mut stored, &extra, happens);
                let extra = match &mut unpadded {
                    Some(intervals) => self.access_intervals(cx, read, intervals),
                    None => extra,
                };
                include(&mut cx.algebra, &mut asked, &extra, happens);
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

    /// `asked`, and the points that tails add in any of the stage's runs inside `place`.
    fn reached(
        &mut self,
        cx: &mut Context,
        id: StageId,
        place: Place,
        asked: &[Interval],
    ) -> Vec<Interval> {
        if widening_split(cx, id).is_none() {
            return asked.to_vec();
        }
        let func_plan = cx.func_plan(id.func);
        let compute = self.places.place(&func_plan.compute);
        let one_run = match place == compute {
            true => Some(asked.to_vec()),
            false if self.places.has_specializations || self.is_inside_chain(cx, compute) => None,
            false => Some(self.of(cx, id.func, compute).stages[id.index].asked.clone()),
        };
        let axes = self.stages.get(id).axis_ranges();
        let mut reached = asked.to_vec();
        for (plan, is_taken) in variants_taken(cx, id) {
            let overshoot = overshoot(cx, plan);
            let exact = one_run.as_ref().map(|run| {
                Splits::new(cx, plan, run, &axes, None).intervals(
                    &mut cx.algebra,
                    &[],
                    Guards::Limit,
                )
            });
            let is_fused = plan.has_fuse();
            for (at, variable) in plan.variables.iter().enumerate() {
                let Origin::Pure(dimension) = variable.origin else {
                    continue;
                };
                let all_runs = asked[dimension];
                let (mut below, mut above) = overshoot[at];
                if let (Some(run), Some(exact)) = (&one_run, &exact) {
                    let algebra = &mut cx.algebra;
                    let run = run[dimension];
                    let exact = algebra.shifted(exact[at], run.first);
                    let gaps = [
                        algebra.subtract(run.first, exact.first),
                        algebra.subtract(exact.last, run.last),
                    ];
                    let is_every_run = place == compute || (run == all_runs && !is_fused);
                    let [exact_below, exact_above] = gaps.map(|gap| {
                        (is_every_run || algebra.as_index(gap).is_some()).then_some(gap)
                    });
                    let exact_above = exact_above.or_else(|| {
                        let step = rounding_step(cx, plan, LoopId(at))?;
                        padding_on_grid(&mut cx.algebra, run.first, all_runs.last, step)
                    });
                    (below, above) = (exact_below.unwrap_or(below), exact_above.unwrap_or(above));
                }
                let algebra = &mut cx.algebra;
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
}

/// How far past `last` any run reaches that ends by then, if each is rounded up to a multiple of
/// `step` points and every `start` lies on one grid of that step.
fn padding_on_grid(algebra: &mut Algebra, start: Expr, last: Expr, step: i64) -> Option<Expr> {
    let phase = algebra.remainder_by(start, step);
    algebra.free(phase).is_empty().then(|| {
        let distance = algebra.subtract(phase, last);
        let distance = algebra.offset(distance, -1);
        algebra.remainder_by(distance, step)
    })
}

pub(super) fn widening_split(cx: &Context, id: StageId) -> Option<Span> {
    let plans = cx.func_plan(id.func).stages[id.index].variants();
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
pub(super) fn variants_taken<'a>(cx: &mut Context<'a>, id: StageId) -> Vec<(&'a StagePlan, Expr)> {
    let mut variants = vec![(
        &cx.func_plan(id.func).stages[id.index],
        cx.algebra.boolean(true),
    )];
    let mut next = 0;
    while let Some(&(plan, mut is_left)) = variants.get(next) {
        for case in &plan.specializations {
            let holds = entry_value(cx, case.condition);
            let fails = cx.algebra.not(holds);
            variants.push((&case.plan, cx.algebra.and(is_left, holds)));
            is_left = cx.algebra.and(is_left, fails);
        }
        variants[next].1 = is_left;
        next += 1;
    }
    variants
}

fn output_region(cx: &mut Context, buffer: BufferId) -> Region {
    let is_alone = cx
        .pipeline
        .funcs
        .iter()
        .filter(|func| !func.outputs.is_empty())
        .count()
        == 1;
    let happens = if is_alone {
        cx.algebra.boolean(true)
    } else {
        has_elements(cx, buffer)
    };
    Region {
        intervals: buffer_intervals(cx, buffer),
        happens,
        widened_by: None,
    }
}
