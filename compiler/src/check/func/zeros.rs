//! Gives zeros to the points of a func that `undef` leaves unwritten, so that no read sees stale
//! memory. An output keeps what its caller put there.
//!
//! The zeros skip the box that the first updates write before they read it, so a scan pays nothing:
//!
//! ```text
//! func f(x, y) = undef(f32)             f(x, y) = 0.0 where y < 0 || n <= y
//! f(x, 0) = a(x, 0)                     f(x, 0) = a(x, 0)
//! f(x, r) = f(x, r - 1) + a(x, r)       f(x, r) = f(x, r - 1) + a(x, r)       with r in 1..n
//! ```

use rustc_hash::FxHashMap;

use crate::pipeline::BinaryOp::{Add, Less, LessOrEqual, Or};
use crate::pipeline::{
    Body, Builder, Definition, ExprId, ExprKind, FuncId, Pipeline, Scalar, StageId,
};
use crate::range::Linear;

pub(in crate::check) fn fill_undefined(pipeline: &mut Pipeline) {
    for func in pipeline.func_ids() {
        let Some(pure) = pipeline.definition(StageId::first(func)) else {
            continue;
        };
        if !pure.values.is_empty() || !pipeline[func].outputs.is_empty() {
            continue;
        }
        let span = pure.span;
        let coordinates = pure.coordinates.clone();
        let types = pipeline[func].types.clone();
        let written = written_first(pipeline, func);
        let mut builder = Builder { pipeline, span };
        let zeros = types
            .iter()
            .map(|&ty| builder.scalar(Scalar::from_bits(ty, 0)))
            .collect();
        let predicate = written.map(|runs| {
            let mut is_outside = builder.scalar(Scalar::boolean(false));
            for run in runs {
                let [start, end] = [run.start, run.end].map(|(expr, offset)| {
                    let offset = builder.index(offset as i32);
                    builder.binary(Add, expr, offset)
                });
                let coordinate = coordinates[run.dimension];
                for (op, a, b) in [(Less, coordinate, start), (LessOrEqual, end, coordinate)] {
                    let is_beyond = builder.binary(op, a, b);
                    is_outside = builder.binary(Or, is_outside, is_beyond);
                }
            }
            is_outside
        });
        if let Body::Definitions(definitions) = &mut pipeline.funcs[func.index()].body {
            definitions[0].values = zeros;
            definitions[0].predicate = predicate;
        }
    }
}

/// `start..end` along one dimension. Each end is an expression plus a constant.
struct Run {
    dimension: usize,
    start: (ExprId, i64),
    end: (ExprId, i64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Atom {
    /// With the expression that stands for it.
    Axis(ExprId),
    Fixed(ExprId),
}

/// The box that is written before any of it is read. It is whole in the dimensions that it lacks.
fn written_first(pipeline: &Pipeline, func: FuncId) -> Option<Vec<Run>> {
    let stages = pipeline.stages(func).skip(1);
    let updates: Vec<&Definition> = stages
        .filter_map(|stage| pipeline.definition(stage))
        .collect();
    let forms = Forms::new(pipeline, &updates);
    let mut each = updates.iter().map_while(|update| forms.runs(func, update));
    let mut runs = each.next()?;
    for next in each {
        match (&mut runs[..], &next[..]) {
            ([run], [next])
                if run.dimension == next.dimension && forms.of(run.end) == forms.of(next.start) =>
            {
                run.end = next.end
            }
            _ => break,
        }
    }
    Some(runs)
}

/// The coordinates that are linear in axes, params and extents.
struct Forms<'a> {
    pipeline: &'a Pipeline,
    linear: FxHashMap<ExprId, Linear<Atom>>,
}

impl<'a> Forms<'a> {
    fn new(pipeline: &'a Pipeline, updates: &[&Definition]) -> Self {
        let domains = updates.iter().filter_map(|update| update.domain);
        let limits = domains
            .flat_map(|domain| &pipeline[domain].axes)
            .flat_map(|axis| [axis.start, axis.end]);
        let all = pipeline.reachable(
            updates
                .iter()
                .flat_map(|update| update.parts())
                .chain(limits),
        );
        let representatives = pipeline.representatives(&all);
        let mut linear = FxHashMap::default();
        for expr in all {
            let form = match pipeline[expr].kind {
                ExprKind::Axis(..) => Some(Linear::atom(Atom::Axis(representatives[&expr]))),
                ExprKind::Param(_) | ExprKind::Extent(..) => {
                    Some(Linear::atom(Atom::Fixed(representatives[&expr])))
                }
                _ => pipeline.linear_form(expr, |operand| linear.get(&operand)),
            };
            linear.extend(form.map(|form| (expr, form)));
        }
        Self { pipeline, linear }
    }

    fn of(&self, (expr, offset): (ExprId, i64)) -> Option<Linear<Atom>> {
        Some(
            self.linear
                .get(&expr)?
                .clone()
                .plus(&Linear::constant(offset), 1),
        )
    }

    /// The box that an update writes whole, if it reads only behind the point that it writes.
    fn runs(&self, func: FuncId, update: &Definition) -> Option<Vec<Run>> {
        let pipeline = self.pipeline;
        let axes = update
            .domain
            .map_or(&[][..], |domain| &pipeline[domain].axes);
        let mut unused: Vec<_> = axes.iter().map(Some).collect();
        let mut runs = Vec::new();
        for (dimension, &coordinate) in update.coordinates.iter().enumerate() {
            if pipeline[coordinate].kind == ExprKind::Variable(dimension) {
                continue;
            }
            let form = self.linear.get(&coordinate)?;
            let (start, end) = match form.terms[..] {
                [(Atom::Axis(axis), 1)] if let ExprKind::Axis(_, axis) = pipeline[axis].kind => {
                    let axis = unused[axis].take()?;
                    ((axis.start, form.constant), (axis.end, form.constant))
                }
                _ if form
                    .terms
                    .iter()
                    .all(|term| matches!(term.0, Atom::Fixed(_))) =>
                {
                    ((coordinate, 0), (coordinate, 1))
                }
                _ => return None,
            };
            self.of(start)?;
            runs.push(Run {
                dimension,
                start,
                end,
            });
        }
        let is_behind = |read: &ExprId| {
            let [Run { dimension, .. }] = runs[..] else {
                return None;
            };
            let coordinate = self
                .linear
                .get(&pipeline[*read].kind.operands()[dimension])?;
            let written = &self.linear[&update.coordinates[dimension]];
            Some(coordinate.clone().plus(written, -1).as_constant()? < 0)
        };
        let reads = pipeline.reads_of(func, update.parts());
        let is_whole = update.predicate.is_none()
            && update.scattered.is_empty()
            && unused.iter().all(Option::is_none);
        (is_whole && reads.iter().all(|read| is_behind(read) == Some(true))).then_some(runs)
    }
}
