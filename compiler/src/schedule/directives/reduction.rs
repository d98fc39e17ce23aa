//! `reduction`: makes a func with an update of an inline reduction, so that it has loops to schedule.
//!
//! An `argmin` becomes two plain folds, which can be regrouped in any way: the func finds the least
//! value, and a `minimum` that stays inline finds the first place that has it.
//!
//! ```text
//! out(y) = argmin(a(r, y))[0]            least(y) = NaN;  least(y) = min(a(r, y), least(y))
//! let least = out.reduction()     =>     out(y) = minimum(select(a(r, y) == least(y), r, i32.max))
//! ```

use rustc_hash::FxHashMap;

use super::extract::Extract;
use crate::pipeline::directive::{Constant, Step};
use crate::pipeline::{
    BinaryOp, Builder, Definition, DomainId, ExprId, ExprKind, Reduction, Scalar, ScalarType,
    Source,
};
use crate::schedule::analysis::parts::{InlineReduction, Parts};
use crate::schedule::state::{Outcome, Scheduler, Subject};

impl Scheduler<'_> {
    pub(super) fn reduction(
        &mut self,
        subject: &Subject,
        skipped: Option<Constant>,
        step: &Step,
    ) -> Outcome<Subject> {
        let (stage, _) = self.stage_of(subject, step)?;
        let parts = Parts::new(&self.pipeline, stage);
        let all = parts.reductions();
        let number = skipped.map_or(0, |constant| constant.value);
        let Some(&chosen) = usize::try_from(number).ok().and_then(|at| all.get(at)) else {
            let advice = match all.len() {
                0 => "it takes a `sum` or the like over a domain, which is still inline".to_owned(),
                count => format!("those that are still inline are 0 to {}", count - 1),
            };
            return self.nothing_to_extract(stage, step, format!("reduction {number}"), advice);
        };
        let indices = parts.indices(chosen.expr).to_vec();
        let extract = self.extract(stage, chosen.expr, step)?;
        self.require_stable_terms(chosen, step)?;
        let elements: Vec<InlineReduction> = (self.pipeline.stage_exprs(stage).into_iter())
            .filter_map(|expr| InlineReduction::of(&self.pipeline, expr))
            .filter(|other| other.is_same_as(chosen))
            .collect();

        let builder = &mut self.builder(self.pipeline[chosen.expr].span);
        let definitions = definitions(builder, &extract, chosen);
        let types: Vec<ScalarType> = (definitions[0].values.iter())
            .map(|&value| builder.pipeline[value].ty)
            .collect();
        let coordinates = extract.coordinates(builder, &indices);
        let stored = builder.read(Source::Func(extract.id), &types, &coordinates);
        let value = match stored[..] {
            [value, visits] => {
                let zero = builder.index(0);
                let is_empty = builder.binary(BinaryOp::Equal, visits, zero);
                let nothing = builder.scalar(identity(chosen.kind, types[0]));
                builder.select(is_empty, nothing, value)
            }
            _ => stored[0],
        };
        let places = if chosen.is_search() {
            places(builder, chosen, stored[0])
        } else {
            Vec::new()
        };
        let replacement = |element: InlineReduction| match element.kind {
            Reduction::ArgMin(axis) | Reduction::ArgMax(axis) => (element.expr, places[axis]),
            _ => (element.expr, value),
        };
        let replacements: FxHashMap<_, _> = elements.into_iter().map(replacement).collect();
        Ok(self.finish_extract(extract, definitions, &replacements))
    }

    /// Under `fast_math`, a term that is computed twice may differ, and then no place has the best.
    fn require_stable_terms(&mut self, chosen: InlineReduction, step: &Step) -> Outcome {
        match chosen.source_of_terms(&self.pipeline) {
            _ if !(chosen.is_search() && self.pipeline.fast_math) => {}
            Some(Source::Input(_)) => {}
            Some(Source::Func(func)) => self.state_mut(func).demands.push(step.clone()),
            None => {
                let reason = "under `fast_math`, its terms must come from memory";
                let advice = "first `precompute` them, and give that func a compute level";
                return self.cannot_extract(chosen.expr, step, reason, advice);
            }
        }
        Ok(())
    }
}

pub(super) fn operator(kind: Reduction) -> BinaryOp {
    match kind {
        Reduction::Sum => BinaryOp::Add,
        Reduction::Product => BinaryOp::Multiply,
        Reduction::Minimum | Reduction::ArgMin(_) => BinaryOp::Min,
        Reduction::Maximum | Reduction::ArgMax(_) => BinaryOp::Max,
    }
}

/// What the reduction gives with no points.
fn identity(kind: Reduction, ty: ScalarType) -> Scalar {
    match operator(kind) {
        BinaryOp::Min => Scalar::extremes(ty).1,
        BinaryOp::Max => Scalar::extremes(ty).0,
        op if ty.is_float() => Scalar::float(ty, f64::from(u8::from(op == BinaryOp::Multiply))),
        op => Scalar::integer(ty, (op == BinaryOp::Multiply).into()),
    }
}

/// One step of a fold. `f16` is computed in `f32`, and rounded.
pub(super) fn fold(builder: &mut Builder<'_>, op: BinaryOp, total: ExprId, term: ExprId) -> ExprId {
    if builder.pipeline[total].ty == ScalarType::F16 {
        let [total, term] =
            [total, term].map(|half| builder.add(ExprKind::Cast(half), ScalarType::F32));
        let wide = fold(builder, op, total, term);
        return builder.add(ExprKind::Cast(wide), ScalarType::F16);
    }
    match op {
        BinaryOp::Min | BinaryOp::Max => builder.binary(op, term, total),
        _ => builder.binary(op, total, term),
    }
}

/// A float extremum starts as NaN, which is the result if every term is one. Under a `where`, a
/// second element tells that from having no terms.
fn definitions(
    builder: &mut Builder<'_>,
    extract: &Extract,
    reduction: InlineReduction,
) -> Vec<Definition> {
    let ty = builder.pipeline[reduction.body].ty;
    let op = operator(reduction.kind);
    let mut terms = vec![reduction.body];
    let mut predicate = reduction.predicate;
    extract.translate(builder, terms.iter_mut().chain(&mut predicate));
    let mut start = vec![builder.scalar(identity(reduction.kind, ty))];
    if ty.is_float() && matches!(op, BinaryOp::Min | BinaryOp::Max) {
        let nan = builder.scalar(Scalar::float(ty, f64::NAN));
        if predicate.is_some() {
            start = vec![nan, builder.index(0)];
            terms.push(builder.index(1));
        } else {
            let has_points = has_points(builder, reduction.domain);
            start[0] = builder.select(has_points, nan, start[0]);
        }
    }
    let first = extract.definition(builder, start);
    let types: Vec<ScalarType> = (first.values.iter())
        .map(|&value| builder.pipeline[value].ty)
        .collect();
    let old = builder.read(Source::Func(extract.id), &types, &first.coordinates);
    let steps = old.into_iter().zip(terms).zip([op, BinaryOp::Or]);
    let update = Definition {
        values: steps
            .map(|((old, term), op)| fold(builder, op, old, term))
            .collect(),
        domain: Some(reduction.domain),
        predicate,
        ..first.clone()
    };
    vec![first, update]
}

fn limits(builder: &Builder<'_>, domain: DomainId) -> Vec<(ExprId, ExprId)> {
    let axes = builder.pipeline[domain].axes.iter();
    axes.map(|axis| (axis.start, axis.end)).collect()
}

fn has_points(builder: &mut Builder<'_>, domain: DomainId) -> ExprId {
    let mut all = builder.scalar(Scalar::boolean(true));
    for (start, end) in limits(builder, domain) {
        let is_occupied = builder.binary(BinaryOp::Less, start, end);
        all = builder.binary(BinaryOp::And, all, is_occupied);
    }
    all
}

/// Each coordinate of the first point whose term is `best`.
fn places(builder: &mut Builder<'_>, search: InlineReduction, best: ExprId) -> Vec<ExprId> {
    let axes = limits(builder, search.domain);
    let mut is_best = builder.binary(BinaryOp::Equal, search.body, best);
    if builder.pipeline[best].ty.is_float() {
        let are_all_nan = builder.binary(BinaryOp::NotEqual, best, best);
        is_best = builder.binary(BinaryOp::Or, is_best, are_all_nan);
    }
    // Points are numbered in the order of their visits, and along one axis by their coordinates.
    let ty = match axes.len() {
        1 => ScalarType::I32,
        _ => ScalarType::I64,
    };
    let difference = |builder: &mut Builder<'_>, ends: [ExprId; 2]| {
        let [to, from] = ends.map(|end| builder.add(ExprKind::Cast(end), ty));
        builder.binary(BinaryOp::Subtract, to, from)
    };
    let extents: Vec<ExprId> = (axes.iter())
        .map(|&(start, end)| difference(builder, [end, start]))
        .collect();
    let mut number = None;
    for (axis, &(start, _)) in axes.iter().enumerate().rev() {
        let mut own = builder.add(ExprKind::Axis(search.domain, axis), ScalarType::I32);
        if axes.len() > 1 {
            own = difference(builder, [own, start]);
        }
        if let Some(outer) = number {
            let before = builder.binary(BinaryOp::Multiply, outer, extents[axis]);
            own = builder.binary(BinaryOp::Add, before, own);
        }
        number = Some(own);
    }
    let none = builder.scalar(Scalar::extremes(ty).1);
    let body = builder.select(is_best, number.unwrap_or(none), none);
    let first = ExprKind::Reduce {
        kind: Reduction::Minimum,
        domain: search.domain,
        predicate: search.predicate,
        body,
    };
    let mut rest = builder.add(first, ty);
    let is_empty = builder.binary(BinaryOp::Equal, rest, none);
    let one = builder.index(1);
    let place = |(&(start, end), extent): (&(ExprId, ExprId), ExprId)| {
        let mut place = rest;
        if axes.len() > 1 {
            let offset = builder.binary(BinaryOp::Remainder, rest, extent);
            let offset = builder.add(ExprKind::Cast(offset), ScalarType::I32);
            place = builder.binary(BinaryOp::Add, start, offset);
            rest = builder.binary(BinaryOp::Divide, rest, extent);
        }
        // The clamp changes nothing, but the place may be used as a coordinate.
        let place = builder.select(is_empty, start, place);
        let last = builder.binary(BinaryOp::Subtract, end, one);
        let place = builder.binary(BinaryOp::Min, place, last);
        builder.binary(BinaryOp::Max, place, start)
    };
    axes.iter().zip(extents).map(place).collect()
}
