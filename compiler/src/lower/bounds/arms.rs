//! Lets the condition of a `select` narrow what each arm reads.
//!
//! A read that only one arm needs is clamped to the coordinates at which that arm is taken. That
//! changes no result, and the regions then leave out the rest.
//!
//! ```text
//! select(x < w, a(x), b(x - w))        select(x < w, a(min(x, w - 1)), b(max(x - w, 0)))
//! ```

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::{Place, Regions};
use crate::lower::algebra::{Algebra, Expr, Interval, Intervals, Op, Rewrite};
use crate::lower::buffers::{buffer_intervals, buffer_of};
use crate::lower::context::Context;
use crate::lower::inline::{Margin, Stage, Stages, coordinate_margin};
use crate::pipeline::{BinaryOp, Source};

/// How many of the conditions around a read, from the innermost, may narrow it.
const MOST_CONDITIONS: usize = 16;

/// A source, and the coordinates at which it is read.
type Point = (Source, Vec<Expr>);

/// Consumers come first, since how far a stage's variables reach depends on them.
pub(in crate::lower) fn narrow_arms(cx: &mut Context, stages: &mut Stages) {
    let guarded: Vec<_> = (cx.plan.order.iter().rev())
        .map(|&id| (id, guarded_reads(&mut cx.algebra, stages.get(id))))
        .filter(|(_, reads)| !reads.is_empty())
        .collect();
    for (id, reads) in guarded {
        let mut regions = Regions::new(cx.plan, stages);
        let mut intervals = regions.scope(cx, id, Place::Root).intervals;
        let mut clamps = Clamps::default();
        let unfiltered = unfiltered_points(stages.get(id));
        for ((source, coordinates), conditions) in reads {
            let buffer = buffer_of(cx, source).map(|buffer| buffer_intervals(cx, buffer));
            // A stored func must not grow past what the `where` left, but a buffer is all there.
            let originals = unfiltered.get(&(source, coordinates.clone()));
            let originals = originals
                .filter(|_| buffer.is_some())
                .unwrap_or(&coordinates);
            let margins = all_margins(cx, &conditions, stages.get(id).span, &mut intervals);
            // A conjunction that reads memory is not folded, even if another part of it is false.
            let is_dead = (conditions.iter()).any(|&each| cx.algebra.as_bool(each) == Some(false));
            let narrowed = coordinates.iter().enumerate().map(|(at, &coordinate)| {
                let buffer = buffer.as_ref().map(|intervals| intervals[at]);
                if let Some(buffer) = buffer.filter(|_| is_dead) {
                    return cx.algebra.clamp(coordinate, buffer.first, buffer.last);
                }
                narrowed(
                    &mut cx.algebra,
                    [coordinate, originals[at]],
                    &margins,
                    buffer,
                    &mut intervals,
                )
            });
            let narrowed: Vec<_> = narrowed.collect();
            // An update must keep reading its own func exactly where it writes it.
            if narrowed != coordinates && source != Source::Func(id.func) {
                clamps.points.insert((source, coordinates), narrowed);
            }
        }
        clamps.apply_to(&mut cx.algebra, stages.get_mut(id));
    }
}

/// What each point was before a `where` clamped it, or itself if its reads do not agree on that.
fn unfiltered_points(stage: &Stage) -> FxHashMap<Point, Vec<Expr>> {
    let mut points = FxHashMap::<Point, Vec<Expr>>::default();
    for read in &stage.reads {
        let known = points
            .entry((read.source, read.coordinates.clone()))
            .or_insert_with(|| read.unfiltered.clone());
        if *known != read.unfiltered {
            known.clone_from(&read.coordinates);
        }
    }
    points
}

/// The reads at computed coordinates that only arms need, each with the conditions on coordinates
/// that hold there.
fn guarded_reads(algebra: &mut Algebra, stage: &Stage) -> Vec<(Point, Vec<Expr>)> {
    let roots = stage.body.exprs();
    let mut nodes = algebra.nodes_of(&roots);
    nodes.retain(|&expr| algebra.is_pinned(expr));
    if nodes.iter().all(|&expr| algebra[expr].op != Op::Select) {
        return Vec::new();
    }
    let mut known: FxHashMap<_, _> = roots.iter().map(|&root| (root, Vec::new())).collect();
    let mut reads = Vec::<(Point, Vec<Expr>)>::new();
    let mut positions = FxHashMap::default();
    // Operands are older than their users, so this visits every use of a node before it.
    nodes.sort_unstable();
    for &expr in nodes.iter().rev() {
        let node = algebra[expr].clone();
        let mut conditions = known.remove(&expr).unwrap_or_default();
        match node.op {
            // These happen whichever arm is taken.
            ref op if op.is_effect() => conditions.clear(),
            // The elements of a tuple are one access.
            Op::Read(source, _) => {
                let point = (source, node.operands.to_vec());
                let at = *positions.entry(point.clone()).or_insert(reads.len());
                match reads.get_mut(at) {
                    Some((_, earlier)) => earlier.retain(|each| conditions.contains(each)),
                    None => reads.push((point, conditions.clone())),
                }
            }
            _ => {}
        }
        for (at, &operand) in node.operands.iter().enumerate() {
            let mut given = conditions.clone();
            if node.op == Op::Select && at > 0 {
                let holds = node.operands[0];
                let taken = if at == 1 { holds } else { algebra.not(holds) };
                let parts = algebra.conjuncts(taken).into_iter();
                // A boundary condition has clamps of its own.
                given.extend(parts.filter(|&part| algebra[part].op != Op::Likely));
                given.drain(..given.len().saturating_sub(MOST_CONDITIONS));
            }
            known
                .entry(operand)
                .and_modify(|earlier| earlier.retain(|each| given.contains(each)))
                .or_insert(given);
        }
    }
    let is_related = |index: Expr, condition: Expr| match algebra.free(index) {
        _ if algebra.as_bool(condition) == Some(false) => true,
        _ if algebra.is_pinned(condition) => algebra.is_pinned(index),
        [] => algebra.free(condition).is_empty(),
        free => free.iter().any(|&var| algebra.depends_on(condition, var)),
    };
    for ((_, coordinates), conditions) in &mut reads {
        conditions.retain(|&each| coordinates.iter().any(|&index| is_related(index, each)));
    }
    reads.retain(|(_, conditions)| !conditions.is_empty());
    reads
}

/// `narrowed` wherever no margin is negative, and it equals `coordinate`. Elsewhere it stays in its old
/// range, or in `buffer`.
fn narrowed(
    algebra: &mut Algebra,
    [mut narrowed, coordinate]: [Expr; 2],
    margins: &[(Expr, Expr)],
    buffer: Option<Interval>,
    intervals: &mut Intervals,
) -> Expr {
    let whole = intervals.limits(algebra, coordinate);
    for &(margin, is_exact) in margins {
        for (limit, is_upper) in limits_of(algebra, coordinate, margin) {
            // Negating everything turns a lower limit into an upper one.
            let sign = if is_upper { 1 } else { -1 };
            let mut oriented = |(first, last): (Option<Expr>, Option<Expr>)| {
                let ends = if is_upper {
                    [first, last]
                } else {
                    [last, first]
                };
                ends.map(|end| Some(algebra.scale(end?, sign)))
            };
            let [near, far] = oriented(whole);
            let [start, end] = oriented(buffer.map(|it| (it.first, it.last)).unzip());
            let limit = algebra.scale(limit, sign);
            let is_within = |a: Option<Expr>, b: Option<Expr>| {
                a.zip(b).is_some_and(|(a, b)| algebra.proves_ordered(a, b))
            };
            let edge = match end {
                _ if is_within(far, Some(limit)) || is_within(far, end) => continue,
                Some(end) if is_within(Some(limit), Some(end)) => end,
                _ if algebra.free(coordinate).is_empty() => continue,
                // If the arm is never taken, its reads must still be harmless.
                _ => start
                    .or(near)
                    .map_or(limit, |least| algebra.max(limit, least)),
            };
            let edge = match far {
                Some(far) => algebra.select(is_exact, edge, far),
                None if algebra.as_bool(is_exact) == Some(true) => edge,
                None => continue,
            };
            let edge = algebra.scale(edge, sign);
            narrowed = match is_upper {
                true => algebra.min(narrowed, edge),
                false => algebra.max(narrowed, edge),
            };
        }
    }
    narrowed
}

/// The indices that are not negative where `conditions` hold, each with whether it never wraps.
fn all_margins(
    cx: &mut Context,
    conditions: &[Expr],
    span: Span,
    intervals: &mut Intervals,
) -> Vec<(Expr, Expr)> {
    let mut margins = Vec::new();
    for &condition in conditions {
        let algebra = &mut cx.algebra;
        // A coordinate from memory may have its arithmetic opened or not.
        let opaque = algebra.is_pinned(condition).then_some(false);
        for opens in [true].into_iter().chain(opaque) {
            margins.extend(margins_of(algebra, condition, opens, intervals).unwrap_or_default());
        }
        // Those open only sums, but a coordinate has its quotients, products and clamps opened too.
        if let Some(margin) = coordinate_margin(cx, condition, span)
            && margins.iter().all(|known| known.0 != margin.value)
            && let Some(is_exact) = exactness(&mut cx.algebra, &margin, intervals)
        {
            margins.push((margin.value, is_exact));
        }
    }
    margins
}

/// Whether all that `margin` assumes to fit `i32` does so at every point.
fn exactness(algebra: &mut Algebra, margin: &Margin, intervals: &mut Intervals) -> Option<Expr> {
    let [least, greatest] = [i32::MIN, i32::MAX].map(|limit| algebra.index(limit.into()));
    let mut conditions = Vec::new();
    for assumption in &margin.assumptions {
        let (first, last) = intervals.limits(algebra, assumption.value);
        conditions.extend([
            algebra.ordered(least, first?),
            algebra.ordered(last?, greatest),
        ]);
    }
    Some(algebra.all(conditions))
}

/// The margins of one condition that compares sums, each with whether it never wraps.
fn margins_of(
    algebra: &mut Algebra,
    condition: Expr,
    opens: bool,
    intervals: &mut Intervals,
) -> Option<Vec<(Expr, Expr)>> {
    let varies = |_: &Algebra, _| opens;
    let comparison = match algebra.comparison(condition, &varies) {
        Some(comparison) => comparison,
        // `x != 0` means `x > 0` if 0 is the least that `x` can be.
        None => {
            let negation = algebra.not(condition);
            let mut equality = algebra.comparison(negation, &varies)?;
            equality.margins.retain(|&gap| {
                let least = intervals.limits(algebra, gap).0;
                least.is_some_and(|least| algebra.least(least) >= 0)
            });
            for gap in &mut equality.margins {
                *gap = algebra.offset(*gap, -1);
            }
            equality
        }
    };
    let mut is_exact = algebra.boolean(true);
    for room in comparison.headroom {
        let least = intervals.limits(algebra, room).0?;
        let has_room = algebra.not_negative(least);
        is_exact = algebra.and(is_exact, has_room);
    }
    Some(
        comparison
            .margins
            .into_iter()
            .map(|margin| (margin, is_exact))
            .collect(),
    )
}

/// The fixed limits that `coordinate` keeps to where `margin` is not negative, each with whether
/// it is an upper one.
fn limits_of(algebra: &mut Algebra, coordinate: Expr, margin: Expr) -> Vec<(Expr, bool)> {
    let factor = algebra.cancelling_factor(coordinate, margin);
    let factors = factor.map_or(vec![1, -1], |factor| vec![factor]);
    let limit = |factor: i64| {
        let slack = algebra.scale(margin, factor);
        let limit = algebra.add(coordinate, slack);
        is_fixed(algebra, limit).then_some((limit, factor > 0))
    };
    let mut limits: Vec<_> = factors.into_iter().filter_map(limit).collect();
    if factor.is_some() {
        return limits;
    }
    if let Some((dividend, divisor)) = algebra.as_quotient(coordinate) {
        for (limit, is_upper) in limits_of(algebra, dividend, margin) {
            limits.push((algebra.divide_by(limit, divisor), is_upper));
        }
    } else if let (&Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max)), &[a, b]) =
        (&algebra[coordinate].op, &algebra[coordinate].operands[..])
        && let Some((moving, fixed)) = [(a, b), (b, a)]
            .into_iter()
            .find(|sides| is_fixed(algebra, sides.1))
    {
        for (limit, is_upper) in limits_of(algebra, moving, margin) {
            limits.push((algebra.binary(op, limit, fixed), is_upper));
        }
    }
    limits
}

fn is_fixed(algebra: &Algebra, index: Expr) -> bool {
    algebra.free(index).is_empty() && !algebra.is_pinned(index)
}

#[derive(Default)]
struct Clamps {
    /// The new coordinates of each read that changes.
    points: FxHashMap<Point, Vec<Expr>>,
    done: FxHashMap<Expr, Expr>,
}

impl Clamps {
    fn apply_to(&mut self, algebra: &mut Algebra, stage: &mut Stage) {
        for read in &mut stage.reads {
            if let Some(narrowed) = self.points.get(&(read.source, read.coordinates.clone())) {
                read.coordinates.clone_from(narrowed);
            }
        }
        // From the innermost, since one read may be in the coordinates of another.
        let mut nodes = algebra.nodes_of(&stage.body.exprs());
        nodes.sort_unstable();
        for expr in nodes {
            let node = algebra[expr].clone();
            if let Op::Read(source, _) = node.op
                && let Some(mut point) = self.points.get(&(source, node.operands.to_vec())).cloned()
            {
                for coordinate in &mut point {
                    *coordinate = self.apply(algebra, *coordinate);
                }
                self.done
                    .insert(expr, algebra.make(node.op, node.ty, &point));
            }
        }
        for expr in stage.body.exprs_mut() {
            *expr = self.apply(algebra, *expr);
        }
    }
}

impl Rewrite for Clamps {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        self.points.is_empty() || !algebra.is_pinned(expr)
    }
}
