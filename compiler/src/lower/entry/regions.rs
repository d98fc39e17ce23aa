//! Checks that refuse every call which could leave a buffer, or break a promise of the schedule.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::{Diagnostic, Span};

use crate::abi::failures;
use crate::lower::algebra::{Expr, Interval, Intervals, Linear};
use crate::lower::bounds::{Place, Region, Regions, Splits, variants_taken};
use crate::lower::buffers::{buffer_intervals, buffer_of};
use crate::lower::context::Context;
use crate::lower::errors;
use crate::lower::inline::{Obligation, StageBody, entry_index};
use crate::lower::stmt::Block;
use crate::pipeline::{BufferId, FuncId, ScalarType, Source};
use crate::schedule::{StageId, Transform};

/// All that is accessed along one dimension of a buffer, and the accesses at its two ends.
#[derive(Clone, Copy)]
struct Reach {
    interval: Interval,
    ends: [(Span, Option<Span>); 2],
}

/// The values that must fit `i32`. Of those that differ by a constant, only the extremes count.
#[derive(Default)]
struct Extremes {
    positions: FxHashMap<(Expr, Expr, bool), usize>,
    /// Each with whether it is an upper limit.
    values: Vec<(Obligation, bool)>,
}

/// That every coordinate fits `i32` and every access its buffer, and the schedule's promises.
/// Consumers come first, so that the first failure is the cause of the others.
pub(super) fn check_regions(cx: &mut Context, regions: &mut Regions) -> Block {
    let mut misplaced = Vec::new();
    let mut promises = Block::new();
    let mut extremes = Extremes::default();
    let mut lengths = Extremes::default();
    let mut reaches: Vec<((BufferId, usize, Expr), Reach)> = Vec::new();
    for &id in cx.plan.order.iter().rev() {
        let stage = regions.stages.get(id);
        let mut scope = regions.scope(cx, id, Place::Root);
        let is_undef = (cx.pipeline.definition(id)).is_some_and(|it| it.values.is_empty());
        let targets = stage.body.targets().filter(|_| !is_undef);
        let mut seen = FxHashSet::default();
        for access in stage.reads.iter().chain(targets) {
            if let Some(buffer) = buffer_of(cx, access.source)
                && seen.insert((buffer, &access.coordinates, access.happens))
            {
                let region = regions.accessed(cx, access, &mut scope);
                extend_reaches(cx, &mut reaches, buffer, &region, access.span);
            }
        }
        // Whether a `where` leaves any points is itself worked out from indices.
        let is_needed = regions.of(cx, id.func, Place::Root).needed.happens;
        let is_visited = cx.algebra.and(is_needed, stage.has_domain);
        for obligation in &stage.obligations {
            let happens = cx.algebra.and(is_visited, obligation.happens);
            add_extremes(
                cx,
                &mut extremes,
                Obligation {
                    happens,
                    ..*obligation
                },
                &mut scope.intervals,
            );
        }
        let own_regions = regions.of(cx, id.func, Place::Root);
        let own = Region {
            intervals: own_regions.stages[id.index].reached.clone(),
            happens: scope.happens,
            widened_by: scope.widened_by,
        };
        if let (StageBody::Extern { .. }, Some(buffer)) =
            (&stage.body, buffer_of(cx, Source::Func(id.func)))
        {
            extend_reaches(cx, &mut reaches, buffer, &own, stage.span);
        }
        for value in loop_limits(cx, regions, id, &own.intervals) {
            add_extremes(
                cx,
                &mut lengths,
                Obligation {
                    value,
                    happens: own.happens,
                    span: stage.span,
                },
                &mut Intervals::default(),
            );
        }
        promises.extend(check_factors(cx, id));
        if id.index == 0 {
            promises.extend(check_bounds(cx, regions, id.func, &mut misplaced));
        }
    }
    for ((buffer, dimension, happens), reach) in reaches {
        // A `bound` that is misplaced leaves out one end and passes the other.
        let is_told = |(_, directive): &(Span, Option<Span>)| {
            directive.is_some_and(|at| misplaced.contains(&at))
        };
        if !reach.ends.iter().any(is_told) {
            promises.extend(check_reach(cx, buffer, dimension, happens, reach));
        }
    }
    for obligation in std::mem::take(&mut cx.arguments.obligations) {
        add_extremes(cx, &mut extremes, obligation, &mut Intervals::default());
    }
    extremes.values.extend(lengths.values);
    promises.extend(check_extremes(cx, extremes));
    promises
}

/// The ends of a stage's region, and the lengths of its loops.
fn loop_limits(
    cx: &mut Context,
    regions: &mut Regions,
    id: StageId,
    region: &[Interval],
) -> Vec<Expr> {
    let axes = regions.stages.get(id).axis_ranges();
    let mut limits: Vec<_> = region
        .iter()
        .flat_map(|interval| [interval.first, interval.last])
        .collect();
    limits.extend(
        region
            .iter()
            .chain(&axes)
            .map(|&interval| cx.algebra.size(interval))
            .collect::<Vec<_>>(),
    );
    for plan in cx.func_plan(id.func).stages[id.index].variants() {
        for transform in &plan.transforms {
            if let Transform::Fuse { fused, .. } = transform {
                limits.push(Splits::new(cx, plan, region, &axes, None).extents[fused.0]);
            }
        }
    }
    limits
}

fn add_extremes(
    cx: &mut Context,
    extremes: &mut Extremes,
    obligation: Obligation,
    intervals: &mut Intervals,
) {
    let algebra = &mut cx.algebra;
    // What has no limits is reported as unbounded where it is used.
    let (first, last) = intervals.limits(algebra, obligation.value);
    for (value, is_upper) in [(first, false), (last, true)] {
        let Some(value) = value.filter(|&value| !algebra.range(value).fits(ScalarType::I32)) else {
            continue;
        };
        let sum = algebra.linear(value);
        let varying = algebra.sum(&Linear {
            constant: 0,
            ..sum.clone()
        });
        let next = extremes.values.len();
        let at = *extremes
            .positions
            .entry((varying, obligation.happens, is_upper))
            .or_insert(next);
        let entry = (
            Obligation {
                value,
                ..obligation
            },
            is_upper,
        );
        match extremes.values.get_mut(at) {
            None => extremes.values.push(entry),
            Some(known) => {
                let change = sum.constant.cmp(&algebra.linear(known.0.value).constant);
                if if is_upper {
                    change.is_gt()
                } else {
                    change.is_lt()
                } {
                    *known = entry;
                }
            }
        }
    }
}

fn check_extremes(cx: &mut Context, extremes: Extremes) -> Block {
    let [least, greatest] = [i32::MIN, i32::MAX].map(|limit| cx.algebra.index(limit.into()));
    let mut checks = Block::new();
    for (
        Obligation {
            value,
            happens,
            span,
        },
        is_upper,
    ) in extremes.values
    {
        if cx.has_errors() {
            break;
        }
        let fits = if is_upper {
            cx.algebra.ordered(value, greatest)
        } else {
            cx.algebra.ordered(least, value)
        };
        checks.extend(cx.check(happens, fits, &[value], move |values| {
            failures::CoordinateOverflows {
                value: values[0].clone(),
                at: span,
            }
        }));
    }
    checks
}

fn extend_reaches(
    cx: &mut Context,
    reaches: &mut Vec<((BufferId, usize, Expr), Reach)>,
    buffer: BufferId,
    region: &Region,
    span: Span,
) {
    let algebra = &mut cx.algebra;
    let end = (span, region.widened_by);
    for (dimension, &interval) in region.intervals.iter().enumerate() {
        // Accesses are merged only while one of them is known to be at each end.
        let merged = reaches.iter_mut().rev().take(8).find_map(|(key, reach)| {
            let hull = (*key == (buffer, dimension, region.happens))
                .then(|| algebra.hull(reach.interval, interval))?;
            let is_exact = [reach.interval.first, interval.first].contains(&hull.first)
                && [reach.interval.last, interval.last].contains(&hull.last);
            is_exact.then_some((reach, hull))
        });
        let Some((reach, hull)) = merged else {
            reaches.push((
                (buffer, dimension, region.happens),
                Reach {
                    interval,
                    ends: [end; 2],
                },
            ));
            continue;
        };
        for (side, has_moved) in [
            hull.first != reach.interval.first,
            hull.last != reach.interval.last,
        ]
        .into_iter()
        .enumerate()
        {
            if has_moved {
                reach.ends[side] = end;
            }
        }
        reach.interval = hull;
    }
}

fn check_reach(
    cx: &mut Context,
    buffer: BufferId,
    dimension: usize,
    happens: Expr,
    reach: Reach,
) -> Block {
    let needed = reach.interval;
    let whole = buffer_intervals(cx, buffer)[dimension];
    let sides = [
        cx.algebra.ordered(whole.first, needed.first),
        cx.algebra.ordered(needed.last, whole.last),
    ];
    let values = [needed.first, needed.last, cx.algebra.size(whole)];

    let mut checks = Block::new();
    for (side, (at, widened_by)) in sides.into_iter().zip(reach.ends) {
        let declaration = &cx.pipeline[buffer];
        let pipeline = cx.pipeline.name.text.clone();
        let name = declaration.name.text.clone();
        let declared = declaration.dimensions[dimension].span;
        let verb = if declaration.is_output {
            "writes or reads"
        } else {
            "reads"
        };
        checks.extend(cx.check(happens, side, &values, move |values| {
            let pipeline = pipeline.clone();
            let buffer = name.clone();
            let needed = format!("{}..={}", values[0], values[1]);
            let supplied = format!("0..{}", values[2]);
            match widened_by {
                None => failures::OutOfBounds {
                    pipeline,
                    verb,
                    buffer,
                    dimension,
                    needed,
                    supplied,
                    at,
                    declared,
                }
                .into(),
                Some(widened) => Diagnostic::from(failures::ScheduleNeedsMore {
                    pipeline,
                    buffer,
                    dimension,
                    needed,
                    supplied,
                    at,
                    widened,
                }),
            }
        }));
        if cx.algebra.as_bool(side) == Some(false) {
            break;
        }
    }
    checks
}

fn check_factors(cx: &mut Context, id: StageId) -> Block {
    let mut checks = Block::new();
    let variants = variants_taken(cx, id).into_iter();
    for (transform, is_taken) in
        variants.flat_map(|(plan, is_taken)| plan.transforms.iter().map(move |it| (it, is_taken)))
    {
        let Transform::Split { factor, .. } = *transform else {
            continue;
        };
        let value = entry_index(cx, factor);
        let one = cx.algebra.index(1);
        let at = cx.pipeline[factor].span;
        let is_positive = cx.algebra.ordered(one, value);
        checks.extend(cx.check(is_taken, is_positive, &[value], move |values| {
            failures::FactorNotPositive {
                value: values[0].clone(),
                at,
            }
        }));
    }
    checks
}

/// That each `bound` holds what is needed. Those that never do are added to `misplaced`.
fn check_bounds(
    cx: &mut Context,
    regions: &mut Regions,
    func: FuncId,
    misplaced: &mut Vec<Span>,
) -> Block {
    let own_regions = regions.of(cx, func, Place::Root);
    let mut checks = Block::new();
    for (dimension, plan) in cx.func_plan(func).dimensions.iter().enumerate() {
        let Some((start, size, at)) = plan.bound else {
            continue;
        };
        let start = entry_index(cx, start);
        let size = entry_index(cx, size);
        let bound = cx.algebra.interval_of_size(start, size);
        let needed = own_regions.needed.intervals[dimension];
        let sides = [
            cx.algebra.ordered(bound.first, needed.first),
            cx.algebra.ordered(needed.last, bound.last),
        ];
        let holds = cx.algebra.all(sides);
        let (name, variable) = cx.dimension_names(func, dimension);
        if cx.algebra.as_bool(holds) == Some(false) {
            misplaced.push(at);
        }
        let values = [needed.first, needed.last, bound.first, bound.last];
        checks.extend(
            cx.check(own_regions.needed.happens, holds, &values, move |values| {
                errors::BoundTooSmall {
                    func: name.clone(),
                    variable: variable.clone(),
                    needed: format!("{}..={}", values[0], values[1]),
                    bound: format!("{}..={}", values[2], values[3]),
                    at,
                }
            }),
        );
    }
    checks
}
