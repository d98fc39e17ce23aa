//! `separate`: lets the windows of neighbouring points share their partial folds.
//!
//! ```text
//! out(x, y) = sum(a(x + r.x, y + r.y))          rows(x, y) = sum(a(x + r.x, y))
//! let rows = out.separate(r.x)           =>     out(x, y) = sum(rows(x, y + r.y))
//!
//! out(x) = sum(a(x + r)), r in 0..16            runs(x) = sum(a(x + r)), r in 0..4
//! let runs = out.separate(r, 4)          =>     out(x) = sum(runs(x + 4 * r)), r in 0..4
//! ```

use rustc_hash::FxHashMap;

use super::reduction::{fold, operator};
use crate::pipeline::directive::{Constant, Step};
use crate::pipeline::{
    Axis, BinaryOp, Builder, Domain, DomainId, ExprId, ExprKind, Name, ScalarType, Source,
};
use crate::schedule::analysis::parts::{Index, InlineReduction, Parts};
use crate::schedule::state::{Outcome, Scheduler, Subject};

/// How an axis moves a window: along which dimension of the new func, and in which direction.
#[derive(Clone, Copy)]
struct Shift {
    dimension: usize,
    sign: i64,
}

/// The new func, as the stage reads it.
struct Partial {
    source: Source,
    coordinates: Vec<ExprId>,
    whole: InlineReduction,
}

impl Scheduler<'_> {
    pub(super) fn separate(
        &mut self,
        subject: &Subject,
        name: &Name,
        length: Option<Constant>,
        step: &Step,
    ) -> Outcome<Subject> {
        let (stage, _) = self.stage_of(subject, step)?;
        let parts = Parts::new(&self.pipeline, stage);
        let with_axis = |reduction: InlineReduction| {
            let mut axes = self.pipeline[reduction.domain].axes.iter();
            Some((
                reduction,
                axes.position(|axis| axis.name.text == name.text)?,
            ))
        };
        let Some((whole, taken)) = parts.reductions().into_iter().find_map(with_axis) else {
            let wanted = format!("inline reduction over `{}`", name.text);
            let advice = "name an axis of a `sum` or the like, such as `r.x`".to_owned();
            return self.nothing_to_extract(stage, step, wanted, advice);
        };
        let refuse = |reason, advice| self.cannot_extract(whole.expr, step, reason, advice);
        if whole.is_search() || whole.predicate.is_some() {
            return refuse("it is not a plain fold", "it takes no `argmin` or `where`");
        }
        let axes = self.pipeline[whole.domain].axes.clone();
        let limits = [axes[taken].start, axes[taken].end].map(|end| self.pipeline.integer(end));
        let runs = match (length, limits) {
            (None, _) if axes.len() > 1 => None,
            (None, _) => return refuse("it has only one axis", "give the length of a run"),
            (Some(Constant { value, .. }), [Some(start), Some(end)])
                if axes.len() == 1 && i128::from(value) <= end - start =>
            {
                Some((start as i32..end as i32, value))
            }
            (Some(_), _) => {
                let reason = "a run must fit within one axis of constant length";
                return refuse(reason, "separate the axes first, or shorten the run");
            }
        };
        let indices = parts.indices(whole.expr).to_vec();
        let shift = |axis: usize| {
            let (variable, sign) = parts.window(whole.body, Index::Axis(whole.domain, axis))?;
            let dimension = (indices.iter()).position(|&each| each == Index::Variable(variable))?;
            Some(Shift { dimension, sign })
        };
        let moving = (0..axes.len()).filter(|&axis| axis != taken || runs.is_some());
        let Some(shifts) = moving.map(shift).collect::<Option<Vec<Shift>>>() else {
            let advice = "each axis that stays must be used only as in `x + r`, and `x` too";
            return refuse("its terms are not a sliding window", advice);
        };
        let extract = self.extract(stage, whole.expr, step)?;

        let builder = &mut self.builder(self.pipeline[whole.expr].span);
        let partial = Partial {
            source: Source::Func(extract.id),
            coordinates: extract.coordinates(builder, &indices),
            whole,
        };
        let mut kept = axes;
        let mut own = kept.remove(taken);
        let replacement = match runs {
            None => partial.over_axes(builder, kept, &shifts),
            Some((range, length)) => {
                (own.start, own.end) = (builder.index(0), builder.index(length));
                partial.over_runs(builder, &own, range, length, shifts[0])
            }
        };
        let mut values = vec![along_one_axis(builder, whole, taken, own)];
        extract.translate(builder, &mut values);
        let definition = extract.definition(builder, values);
        let replacements = FxHashMap::from_iter([(whole.expr, replacement)]);
        Ok(self.finish_extract(extract, vec![definition], &replacements))
    }
}

fn new_domain(builder: &mut Builder<'_>, like: DomainId, axes: Vec<Axis>) -> DomainId {
    let name = builder.pipeline[like].name.clone();
    builder.pipeline.domains.push(Domain { name, axes });
    DomainId(builder.pipeline.domains.len() as u32 - 1)
}

fn reduce(
    builder: &mut Builder<'_>,
    like: InlineReduction,
    domain: DomainId,
    body: ExprId,
) -> ExprId {
    let reduce = ExprKind::Reduce {
        kind: like.kind,
        domain,
        predicate: None,
        body,
    };
    builder.add(reduce, builder.pipeline[like.expr].ty)
}

/// `whole` with `axis` in place of the one that is `taken`, and the others at 0.
fn along_one_axis(
    builder: &mut Builder<'_>,
    whole: InlineReduction,
    taken: usize,
    axis: Axis,
) -> ExprId {
    let domain = new_domain(builder, whole.domain, vec![axis]);
    let zero = builder.index(0);
    let zero = builder.pipeline[zero].kind.clone();
    let mut body = whole.body;
    builder.pipeline.rewrite([&mut body], |kind| match *kind {
        ExprKind::Axis(of, axis) if (of, axis) == (whole.domain, taken) => {
            Some(ExprKind::Axis(domain, 0))
        }
        ExprKind::Axis(of, _) if of == whole.domain => Some(zero.clone()),
        _ => None,
    });
    reduce(builder, whole, domain, body)
}

impl Partial {
    fn read(&self, builder: &mut Builder<'_>, offsets: &[(Shift, ExprId)]) -> ExprId {
        let mut coordinates = self.coordinates.clone();
        for &(Shift { dimension, sign }, offset) in offsets {
            let op = if sign > 0 {
                BinaryOp::Add
            } else {
                BinaryOp::Subtract
            };
            coordinates[dimension] = builder.binary(op, coordinates[dimension], offset);
        }
        let ty = builder.pipeline[self.whole.expr].ty;
        builder.read(self.source, &[ty], &coordinates)[0]
    }

    fn over_axes(&self, builder: &mut Builder<'_>, axes: Vec<Axis>, shifts: &[Shift]) -> ExprId {
        let domain = new_domain(builder, self.whole.domain, axes);
        let offset = |(axis, &shift)| {
            let offset = builder.add(ExprKind::Axis(domain, axis), ScalarType::I32);
            (shift, offset)
        };
        let offsets: Vec<_> = shifts.iter().enumerate().map(offset).collect();
        let body = self.read(builder, &offsets);
        reduce(builder, self.whole, domain, body)
    }

    /// Covers `range` with runs. What is left over takes a run that overlaps, if that does no harm.
    fn over_runs(
        &self,
        builder: &mut Builder<'_>,
        like: &Axis,
        range: std::ops::Range<i32>,
        length: i32,
        shift: Shift,
    ) -> ExprId {
        let axis = |builder: &mut Builder<'_>, start: i32, end: i32| Axis {
            name: like.name.clone(),
            start: builder.index(start),
            end: builder.index(end),
        };
        let points = range.len() as i64;
        let count = axis(builder, 0, (points / i64::from(length)) as i32);
        let domain = new_domain(builder, self.whole.domain, vec![count]);
        let run = builder.add(ExprKind::Axis(domain, 0), ScalarType::I32);
        let [start, step] = [range.start, length].map(|value| builder.index(value));
        let offset = builder.binary(BinaryOp::Multiply, run, step);
        let offset = builder.binary(BinaryOp::Add, start, offset);
        let body = self.read(builder, &[(shift, offset)]);
        let total = reduce(builder, self.whole, domain, body);

        let op = operator(self.whole.kind);
        let rest = match (points % i64::from(length)) as i32 {
            0 => return total,
            _ if matches!(op, BinaryOp::Min | BinaryOp::Max) => {
                let offset = builder.index(range.end - length);
                self.read(builder, &[(shift, offset)])
            }
            left => {
                let last = axis(builder, range.end - left, range.end);
                along_one_axis(builder, self.whole, 0, last)
            }
        };
        fold(builder, op, total, rest)
    }
}
