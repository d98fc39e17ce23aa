//! One stage after inlining: its values and accesses, in terms of its own variables.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use super::in_place::is_pointwise;
use super::reduce::numbers_of;
use super::{Access, Demand, Frame, Inliner, Obligation};
use crate::lower::algebra::{Algebra, Expr, I32, Interval, Op, Range, Type, Var};
use crate::lower::context::Context;
use crate::pipeline::{
    BinaryOp, Body, Definition, ExprId, ExprKind, ExternArgument, ExternStage, FuncId, Source,
};
use crate::schedule::StageId;

pub(in crate::lower) struct Stage {
    /// One for each of the func's dimensions.
    pub variables: Vec<Var>,
    pub axes: Vec<(Var, Interval)>,
    /// The counters of the inline reductions in it.
    pub folds: Vec<(Var, Interval)>,
    /// False if its domain is empty.
    pub has_domain: Expr,
    /// False also if its `where` is known on entry to leave no points.
    pub has_points: Expr,
    pub reads: Vec<Access>,
    pub obligations: Vec<Obligation>,
    pub has_require: bool,
    pub body: StageBody,
    pub span: Span,
}

impl Stage {
    pub(in crate::lower) fn axis_ranges(&self) -> Vec<Interval> {
        self.axes.iter().map(|axis| axis.1).collect()
    }
}

pub(in crate::lower) enum StageBody {
    Store {
        /// Each point that it writes, with its values. Only a `scatter` has several, and `undef`
        /// has no values.
        points: Vec<(Access, Vec<Expr>)>,
        /// What an atomic update combines with each element.
        atomic_operands: Vec<Expr>,
        predicate: Option<Expr>,
    },
    /// Each array argument is two accesses in `reads`: the corners of its window.
    Extern { scalars: Vec<Expr> },
}

/// Every stage that has loops.
#[derive(Default)]
pub(in crate::lower) struct Stages {
    stages: FxHashMap<StageId, Stage>,
    consumers: FxHashMap<FuncId, Vec<StageId>>,
    value_ranges: FxHashMap<(FuncId, usize), Range>,
    /// Where each of these first stands in a stage, which goes by the span of its definition.
    pub demands: FxHashMap<(Span, Demand), Span>,
    /// The funcs that call extern code or check a `require`, or read one that does.
    pub(super) with_effects: FxHashSet<FuncId>,
    /// The funcs that can be computed in place.
    pub(super) pointwise: FxHashSet<FuncId>,
    /// Whether any update or inline reduction skips points.
    pub has_where: bool,
}

/// Inlines into every stage, producers first, so that consumers know their value ranges.
pub(in crate::lower) fn inline(cx: &mut Context) -> Option<Stages> {
    let mut stages = Stages::default();
    for &id in &cx.plan.order {
        let mut inliner = Inliner::new(cx, Some(&stages));
        let mut stage = inliner.stage(id);
        if inliner.has_too_much_in_place() {
            inliner = Inliner::new(cx, None);
            stage = inliner.stage(id);
        }
        if inliner.is_exhausted() {
            inliner.report_explosion(id, stage.span);
        } else {
            inliner.warn_of_repetition(id, stage.span);
        }
        let has_where = inliner.has_where;
        let demands = inliner.demands.into_iter();
        stages
            .demands
            .extend(demands.map(|(demand, at)| ((stage.span, demand), at)));
        stages.has_where |= has_where;
        cx.succeeded()?;
        stages.add(cx, id, stage);
    }
    Some(stages)
}

impl Stages {
    pub(in crate::lower) fn get(&self, id: StageId) -> &Stage {
        &self.stages[&id]
    }

    pub(in crate::lower) fn get_mut(&mut self, id: StageId) -> &mut Stage {
        self.stages
            .get_mut(&id)
            .expect("every stage has been inlined")
    }

    /// The stages of other funcs that read `func`.
    pub(in crate::lower) fn consumers(&self, func: FuncId) -> &[StageId] {
        self.consumers.get(&func).map_or(&[], Vec::as_slice)
    }

    /// The range of one element of a stored func, after any of its definitions.
    pub(in crate::lower) fn value_range(&self, func: FuncId, element: usize) -> Option<Range> {
        self.value_ranges.get(&(func, element)).copied()
    }

    fn of(&self, func: FuncId) -> impl Iterator<Item = &Stage> {
        (0..).map_while(move |index| self.stages.get(&StageId { func, index }))
    }

    fn add(&mut self, cx: &mut Context, id: StageId, stage: Stage) {
        let mut has_effect = stage.body.has_effect(&cx.algebra);
        for read in &stage.reads {
            if let Source::Func(producer) = read.source
                && producer != id.func
            {
                has_effect |=
                    self.with_effects.contains(&producer) && self.pointwise.contains(&producer);
                let consumers = self.consumers.entry(producer).or_default();
                if consumers.last() != Some(&id) {
                    consumers.push(id);
                }
            }
        }
        self.with_effects.extend(has_effect.then_some(id.func));
        self.stages.insert(id, stage);
        if id.index == 0 {
            self.note_running_extrema(cx, id.func);
        }
        if id.index + 1 == cx.func_plan(id.func).stages.len() {
            self.record_value_ranges(cx, id.func);
            if is_pointwise(cx, self, id.func) {
                self.pointwise.insert(id.func);
            }
        }
    }

    /// An element that starts as a number stays one if each update is a `min` or `max` with itself.
    /// Then those updates need not test it for NaN.
    fn note_running_extrema(&self, cx: &mut Context, func: FuncId) {
        let pipeline = cx.pipeline;
        let (Body::Definitions(definitions), StageBody::Store { points, .. }) =
            (&pipeline[func].body, &self.get(StageId::first(func)).body)
        else {
            return;
        };
        for (element, &first) in points[0].1.iter().enumerate() {
            let is_own = |operand: ExprId| matches!(pipeline[operand].kind, ExprKind::Read { source, element: read, .. } if source == Source::Func(func) && read == element);
            let is_extremum = |update: &Definition| {
                update.scattered.is_empty()
                    && matches!(pipeline[update.values[element]].kind, ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, a, b) if is_own(a) || is_own(b))
            };
            if cx.algebra.ty(first).is_float()
                && cx.algebra.is_never_nan(first)
                && definitions[1..].iter().all(is_extremum)
            {
                let numbers = numbers_of(pipeline[func].types[element]);
                cx.algebra
                    .set_stored_range(Op::Read(Source::Func(func), element), numbers);
            }
        }
    }

    fn record_value_ranges(&mut self, cx: &mut Context, func: FuncId) {
        for element in 0..cx.pipeline[func].types.len() {
            let values = self.of(func).flat_map(|stage| match &stage.body {
                StageBody::Store { points, .. } => points
                    .iter()
                    .map(|point| point.1.get(element).copied())
                    .collect(),
                StageBody::Extern { .. } => vec![None],
            });
            let Some(values) = values.collect::<Option<Vec<_>>>() else {
                continue;
            };
            let read = Op::Read(Source::Func(func), element);
            let ranges = values.iter().map(|&value| cx.algebra.range(value));
            let range = ranges.reduce(Range::union).expect("a func has a stage");
            cx.algebra.set_stored_range(read.clone(), range);
            self.value_ranges.insert((func, element), range);
            if cx.pipeline[func].types[element].is_integer() {
                cx.algebra.set_stored_values(read, values);
            }
        }
    }
}

impl StageBody {
    /// Where it stores.
    pub(in crate::lower) fn targets(&self) -> impl Iterator<Item = &Access> {
        let points = match self {
            Self::Store { points, .. } => &points[..],
            Self::Extern { .. } => &[],
        };
        points.iter().map(|(target, _)| target)
    }

    /// Every expression that a point evaluates.
    pub(in crate::lower) fn exprs(&self) -> Vec<Expr> {
        match self {
            Self::Store {
                points,
                atomic_operands,
                predicate,
            } => (points.iter())
                .flat_map(|(target, values)| target.coordinates.iter().chain(values))
                .chain(atomic_operands)
                .chain(predicate)
                .copied()
                .collect(),
            Self::Extern { scalars } => scalars.clone(),
        }
    }

    pub(in crate::lower) fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Store {
                points,
                atomic_operands,
                predicate,
            } => (points.iter_mut())
                .flat_map(|(target, values)| target.coordinates.iter_mut().chain(values))
                .chain(atomic_operands)
                .chain(predicate)
                .collect(),
            Self::Extern { scalars } => scalars.iter_mut().collect(),
        }
    }

    fn has_effect(&self, algebra: &Algebra) -> bool {
        self.exprs()
            .into_iter()
            .any(|expr| algebra.has_effect(expr))
    }
}

impl Inliner<'_, '_> {
    fn stage(&mut self, id: StageId) -> Stage {
        let func = &self.cx.pipeline[id.func];
        let variables: Vec<_> = func
            .variables
            .iter()
            .map(|name| {
                self.cx
                    .algebra
                    .new_local(&name.text, Type::Index, I32.range())
            })
            .collect();
        let mut frame = Frame {
            variables: self.as_values(&variables),
            ..Frame::default()
        };
        let (body, span) = match &func.body {
            Body::Extern(call) => (self.extern_body(call, &mut frame), call.span),
            Body::Definitions(definitions) => {
                let definition = &definitions[id.index];
                self.axes = self.bind_axes(definition, &mut frame);
                (self.store_body(id, definition, &mut frame), definition.span)
            }
        };
        self.forget_dead_reads(&body);
        let may_count = self.may_count();
        let algebra = &mut self.cx.algebra;
        let occupied: Vec<_> = self
            .axes
            .iter()
            .map(|axis| algebra.is_occupied(axis.1))
            .collect();
        let has_domain = algebra.all(occupied);
        let coordinates = self.accesses.iter().flat_map(|read| &read.coordinates);
        let indices =
            coordinates.chain(self.obligations.iter().map(|obligation| &obligation.value));
        let mut counters: Vec<_> = indices
            .flat_map(|&index| algebra.free(index))
            .copied()
            .collect();
        counters.sort_unstable();
        counters.dedup();
        Stage {
            variables,
            axes: std::mem::take(&mut self.axes),
            folds: counters
                .into_iter()
                .filter_map(|var| Some((var, algebra.fold_range(var)?)))
                .collect(),
            has_domain,
            has_points: algebra.and(has_domain, may_count),
            reads: std::mem::take(&mut self.accesses),
            obligations: std::mem::take(&mut self.obligations),
            has_require: !self.requirements.is_empty(),
            body,
            span,
        }
    }

    /// Those of an arm that is never taken, of an element of a tuple that is not used, or that a
    /// `where` has rewritten.
    fn forget_dead_reads(&mut self, body: &StageBody) {
        if matches!(body, StageBody::Extern { .. }) {
            return;
        }
        let algebra = &self.cx.algebra;
        let nodes = algebra.nodes_of(&body.exprs()).into_iter();
        let live = nodes.filter_map(|expr| match algebra[expr].op {
            Op::Read(source, _) => Some((source, &algebra[expr].operands[..])),
            _ => None,
        });
        let live: FxHashSet<_> = live.collect();
        self.accesses
            .retain(|read| live.contains(&(read.source, &read.coordinates[..])));
    }

    fn as_values(&mut self, variables: &[Var]) -> Vec<Expr> {
        let algebra = &mut self.cx.algebra;
        let as_value = |&var: &Var| {
            let index = algebra.variable(var);
            algebra.cast(I32, index)
        };
        variables.iter().map(as_value).collect()
    }

    fn bind_axes(&mut self, definition: &Definition, frame: &mut Frame) -> Vec<(Var, Interval)> {
        let Some(domain) = definition.domain else {
            return Vec::new();
        };
        let ranges = self.axis_ranges(domain);
        let names = self.cx.pipeline[domain]
            .axes
            .iter()
            .map(|axis| &axis.name.text);
        let algebra = &mut self.cx.algebra;
        let counters: Vec<_> = names
            .zip(&ranges)
            .map(|(name, range)| algebra.new_counter(name, range.first, range.last))
            .collect();
        frame.axes.push((domain, self.as_values(&counters)));
        counters.into_iter().zip(ranges).collect()
    }

    fn store_body(&mut self, id: StageId, definition: &Definition, frame: &mut Frame) -> StageBody {
        let mut guard = self.filter_by(definition.predicate, &[], frame);
        let mut points = Vec::new();
        for (coordinates, values) in definition.points() {
            self.record_access(Source::Func(id.func), coordinates, definition.span, frame);
            let mut target = self.accesses.pop().expect("it was just recorded");
            let mut values = self.values(values, frame);
            for part in [&mut target.coordinates, &mut values] {
                guard.protect(&mut self.cx.algebra, part, &mut self.accesses);
            }
            points.push((target, values));
        }
        let atomic = self.cx.func_plan(id.func).stages[id.index]
            .variants()
            .into_iter()
            .find_map(|variant| variant.atomic.as_ref());
        let operands = atomic.iter().flat_map(|atomic| &atomic.elements);
        let mut atomic_operands: Vec<_> = operands
            .map(|&(_, operand)| self.value(operand, frame))
            .collect();
        self.demands
            .extend(atomic.map(|atomic| (Demand::Atomic, atomic.span)));
        guard.protect(
            &mut self.cx.algebra,
            &mut atomic_operands,
            &mut self.accesses,
        );
        let predicate = definition.predicate.map(|_| guard.condition);
        StageBody::Store {
            points,
            atomic_operands,
            predicate,
        }
    }

    fn extern_body(&mut self, call: &ExternStage, frame: &mut Frame) -> StageBody {
        let mut scalars = Vec::new();
        for argument in &call.arguments {
            match argument {
                ExternArgument::Scalar(value) => scalars.push(self.value(*value, frame)),
                ExternArgument::Array {
                    source,
                    window,
                    span,
                } => {
                    let (first, last): (Vec<_>, Vec<_>) = window.iter().copied().unzip();
                    for corner in [first, last] {
                        self.record_access(*source, &corner, *span, frame);
                    }
                }
            }
        }
        StageBody::Extern { scalars }
    }
}
