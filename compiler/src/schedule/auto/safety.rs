//! Finds the funcs that must stay inlined for the pipeline to run wherever it does unscheduled.
//!
//! An inlined func is evaluated at the points that are read, and a stored one over the box around
//! them. The box's other points must not fail a check, crash an extern function or leave an input.
//!
//! ```text
//! func q(x) = quotient(100, d(x))      out(x) = q(x) + q(x + 1)      may be stored
//!                                      out(x) = q(2 * x)             stays inlined
//! ```

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::pipeline::{
    BinaryOp, DomainId, Edge, ExprId, ExprKind, FuncId, Pipeline, ScalarType, Source, StageId,
};
use crate::range::Linear;

/// What can go wrong at a point of a func that nothing reads, there or in its producers.
#[derive(Clone, Copy, Default)]
struct Risks {
    /// Any such point may fail: it has a `require`, an extern call, or a coordinate such as `x - y`
    /// on an array.
    fails: bool,
    /// It reads an array that has no boundary condition.
    has_edges: bool,
    /// The coordinates at which it is read must have limits.
    needs_limits: bool,
    /// Its values have limits in terms of variables, params or extents, which storage forgets.
    is_index: bool,
}

/// How much of a func's box is read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Coverage {
    /// A `where` keeps the reads from its sides.
    Trimmed,
    /// There may be gaps, if only the corners under a stencil that is a cross.
    Sparse,
    Whole,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Safety {
    pub must_be_inlined: bool,
    /// Whether a producer is computed for each of its points, and so for a vector's gaps too.
    pub must_be_scalar: bool,
}

/// Indexed by func. `order` lists consumers first.
pub(super) fn of_funcs(pipeline: &Pipeline, order: &[FuncId]) -> Vec<Safety> {
    let mut analysis = Analysis {
        pipeline,
        risks: vec![Risks::default(); pipeline.funcs.len()],
        exprs: vec![Dependence::default(); pipeline.exprs.len()],
    };
    for &func in order.iter().rev() {
        analysis.find_risks(func);
    }
    let mut safety = vec![Safety::default(); pipeline.funcs.len()];
    let mut coverage: Vec<Option<Coverage>> = vec![None; pipeline.funcs.len()];
    let mut is_coordinate = vec![false; pipeline.funcs.len()];
    let mut has_unsafe_updates = false;
    for &func in order {
        let risks = analysis.risks[func.index()];
        // An output is computed whole under any schedule.
        let own = coverage[func.index()].filter(|_| pipeline[func].outputs.is_empty());
        let own = own.unwrap_or(Coverage::Whole);
        let has_updates = pipeline.stages(func).count() > 1;
        let is_unsafe = risks.fails && own < Coverage::Whole
            || risks.has_edges && own == Coverage::Trimmed && !has_updates;
        let limits_reads = risks.is_index && is_coordinate[func.index()];
        safety[func.index()].must_be_inlined = is_unsafe || limits_reads;
        has_unsafe_updates |= is_unsafe && has_updates;
        for stage in pipeline.stages(func) {
            for producer in analysis.coordinate_sources(stage, limits_reads) {
                is_coordinate[producer.index()] = true;
            }
            for (producer, read) in analysis.coverage(stage, own) {
                let slot = &mut coverage[producer.index()];
                *slot = Some(slot.map_or(read, |other| other.min(read).min(Coverage::Sparse)));
            }
        }
    }
    for (safety, risks) in safety.iter_mut().zip(analysis.risks) {
        safety.must_be_scalar = has_unsafe_updates && risks.fails;
    }
    safety
}

/// What an expression depends on.
#[derive(Clone, Copy, Default)]
struct Dependence {
    /// A bit for each variable that its limits follow.
    follows: u32,
    /// Whether its limits are more than constants.
    is_symbolic: bool,
    /// Whether it differs between points or iterations.
    varies: bool,
}

struct Analysis<'a> {
    pipeline: &'a Pipeline,
    risks: Vec<Risks>,
    exprs: Vec<Dependence>,
}

impl Analysis<'_> {
    fn varies(&self, expr: ExprId) -> bool {
        self.exprs[expr.index()].varies
    }

    /// The operand of a `min` or `max` whose other operand is a fixed limit.
    fn limited(&self, expr: ExprId, op: BinaryOp) -> Option<ExprId> {
        match self.pipeline[expr].kind {
            ExprKind::Binary(own, a, b) if own == op && !self.varies(b) => Some(a),
            ExprKind::Binary(own, a, b) if own == op && !self.varies(a) => Some(b),
            _ => None,
        }
    }

    /// Whether it has limits on both sides, whatever its varying operand is.
    fn is_confined(&self, expr: ExprId) -> bool {
        let is_clamp = |outer, inner| {
            let operand = self.limited(expr, outer);
            operand.is_some_and(|operand| self.limited(operand, inner).is_some())
        };
        match self.pipeline[expr].kind {
            ExprKind::Confine { .. } => true,
            ExprKind::Binary(BinaryOp::Remainder, _, divisor) => !self.varies(divisor),
            ExprKind::Cast(a) | ExprKind::SaturatingCast(a) => {
                let ty = self.pipeline[expr].ty;
                ty.is_integer() && ty.bits() <= 16 && self.pipeline[a].ty.bits() > ty.bits()
            }
            _ => is_clamp(BinaryOp::Min, BinaryOp::Max) || is_clamp(BinaryOp::Max, BinaryOp::Min),
        }
    }

    fn dependence(&self, expr: ExprId) -> Dependence {
        let kind = &self.pipeline[expr].kind;
        let mut all = Dependence::default();
        kind.for_each_operand(|operand| {
            let operand = self.exprs[operand.index()];
            all.follows |= operand.follows;
            all.is_symbolic |= operand.is_symbolic;
            all.varies |= operand.varies;
        });
        match *kind {
            ExprKind::Variable(position) => all.follows = 1 << position,
            ExprKind::Read { source, .. } => {
                all.is_symbolic = self.risks_of(source).is_index;
                all.follows *= u32::from(all.is_symbolic);
            }
            _ if self.is_confined(expr) => all.follows = 0,
            _ => {}
        }
        let is_index = matches!(kind, ExprKind::Variable(_) | ExprKind::Axis(..));
        all.varies |= is_index || matches!(kind, ExprKind::Read { .. });
        all.is_symbolic |= is_index || matches!(kind, ExprKind::Param(_) | ExprKind::Extent(..));
        all
    }

    /// The risks of reading `source`.
    fn risks_of(&self, source: Source) -> Risks {
        match source {
            Source::Func(func) if self.pipeline[func].outputs.is_empty() => {
                self.risks[func.index()]
            }
            _ => Risks {
                has_edges: true,
                needs_limits: true,
                ..Risks::default()
            },
        }
    }

    fn find_risks(&mut self, func: FuncId) {
        let pipeline = self.pipeline;
        let mut risks = Risks::default();
        for expr in pipeline
            .stages(func)
            .flat_map(|stage| pipeline.stage_exprs(stage))
        {
            self.exprs[expr.index()] = self.dependence(expr);
            match &pipeline[expr].kind {
                ExprKind::Require { condition, .. } => risks.fails |= self.varies(*condition),
                ExprKind::ExternCall(..) | ExprKind::Print { .. } => {
                    risks.fails |= self.varies(expr)
                }
                ExprKind::Read {
                    source,
                    coordinates,
                    ..
                } if *source != Source::Func(func) => {
                    let read = self.risks_of(*source);
                    let followed = |each: &ExprId| self.exprs[each.index()].follows.count_ones();
                    let most = coordinates.iter().map(followed).max().unwrap_or(0);
                    risks.fails |= read.fails || read.has_edges && most > 1;
                    risks.has_edges |= read.has_edges && most > 0;
                    risks.needs_limits |= read.needs_limits && most > 0;
                }
                _ => {}
            }
        }
        match pipeline.definition(StageId::first(func)) {
            Some(pure) if pipeline.stages(func).count() == 1 => {
                let is_symbolic = |value: &ExprId| self.exprs[value.index()].is_symbolic;
                risks.is_index = pure.values.iter().any(is_symbolic);
            }
            _ => risks.needs_limits = true,
        }
        self.risks[func.index()] = risks;
    }

    /// The funcs whose values decide the limits of the stage's coordinates, or else of its values.
    fn coordinate_sources(&self, stage: StageId, values_too: bool) -> Vec<FuncId> {
        let pipeline = self.pipeline;
        let mut wanted = BTreeSet::new();
        if let Some(definition) = pipeline.definition(stage) {
            for (coordinates, values) in definition.points() {
                wanted.extend(coordinates);
                wanted.extend(values.iter().filter(|_| values_too));
            }
        }
        let mut found = Vec::new();
        for expr in pipeline.stage_exprs(stage).into_iter().rev() {
            let is_wanted = wanted.remove(&expr);
            match &pipeline[expr].kind {
                ExprKind::Read {
                    source,
                    coordinates,
                    ..
                } => {
                    let read = self.risks_of(*source);
                    if read.needs_limits || is_wanted && read.is_index {
                        wanted.extend(coordinates);
                    }
                    if let (Source::Func(func), true) = (source, is_wanted) {
                        found.push(*func);
                    }
                }
                _ if !is_wanted || self.is_confined(expr) => {}
                ExprKind::Select {
                    then, otherwise, ..
                } => wanted.extend([then, otherwise]),
                kind => wanted.extend(kind.operands()),
            }
        }
        found
    }

    /// How much of each risky producer a stage reads, when `own` of its func is read.
    fn coverage(&self, stage: StageId, own: Coverage) -> Vec<(FuncId, Coverage)> {
        let pipeline = self.pipeline;
        let all = pipeline.stage_exprs(stage);
        let mut reads: BTreeMap<FuncId, Vec<&[ExprId]>> = BTreeMap::new();
        let mut predicates = Vec::from_iter(
            pipeline
                .definition(stage)
                .and_then(|update| update.predicate),
        );
        for &expr in &all {
            match &pipeline[expr].kind {
                ExprKind::Read {
                    source: Source::Func(func),
                    coordinates,
                    ..
                } if *func != stage.func => {
                    reads.entry(*func).or_default().push(coordinates);
                }
                ExprKind::Reduce { predicate, .. } => predicates.extend(predicate),
                _ => {}
            }
        }
        let is_risky = |func: &FuncId| {
            let risks = self.risks[func.index()];
            risks.fails || risks.has_edges
        };
        reads.retain(|func, _| is_risky(func));
        if reads.is_empty() {
            return Vec::new();
        }
        let forms = Forms::new(self, &all);
        let mut conditions = predicates
            .iter()
            .flat_map(|&predicate| pipeline.conjuncts(predicate));
        let allowed = match conditions.any(|condition| forms.compares_sums(condition)) {
            true => Coverage::Trimmed,
            false if predicates.is_empty() && !forms.has_slanted_guard(&all) => own,
            false => own.min(Coverage::Sparse),
        };
        let of_reads = |(func, reads): (FuncId, Vec<&[ExprId]>)| {
            let follows = |coordinate: &ExprId| !self.is_confined(*coordinate);
            let is_free = reads.iter().copied().flatten().any(follows);
            let allowed = if is_free {
                allowed
            } else {
                allowed.max(Coverage::Sparse)
            };
            (func, allowed.min(forms.coverage(&reads)))
        };
        reads.into_iter().map(of_reads).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Atom {
    Variable(usize),
    Axis(DomainId, usize),
    Fixed(ExprId),
}

/// The linear expressions of one stage.
struct Forms<'a> {
    analysis: &'a Analysis<'a>,
    linear: FxHashMap<ExprId, Linear<Atom>>,
}

impl<'a> Forms<'a> {
    fn new(analysis: &'a Analysis<'a>, all: &[ExprId]) -> Self {
        let pipeline = analysis.pipeline;
        let representatives = pipeline.representatives(all);
        let mut linear = FxHashMap::default();
        for &expr in all {
            let form = match pipeline[expr].kind {
                ExprKind::Variable(position) => Some(Linear::atom(Atom::Variable(position))),
                ExprKind::Axis(domain, axis) => Some(Linear::atom(Atom::Axis(domain, axis))),
                _ => pipeline.linear_form(expr, |operand| linear.get(&operand)),
            };
            let fixed = || Linear::atom(Atom::Fixed(representatives[&expr]));
            let form = form.or_else(|| (!analysis.varies(expr)).then(fixed));
            linear.extend(form.map(|form| (expr, form)));
        }
        Self { analysis, linear }
    }

    fn compares_sums(&self, condition: ExprId) -> bool {
        let pipeline = self.analysis.pipeline;
        match pipeline[condition].kind {
            ExprKind::Binary(op, a, b)
                if op.is_comparison() && pipeline[a].ty == ScalarType::I32 =>
            {
                self.linear.contains_key(&a) && self.linear.contains_key(&b)
            }
            _ => false,
        }
    }

    /// Whether a comparison such as `x + y < w` may keep a `select` from a corner of a box.
    fn has_slanted_guard(&self, all: &[ExprId]) -> bool {
        let is_slanted = |&&condition: &&ExprId| {
            let sides = self.analysis.pipeline[condition].kind.operands();
            let terms = sides.iter().flat_map(|side| &self.linear[side].terms);
            let moving = terms.filter(|(atom, _)| !matches!(atom, Atom::Fixed(_)));
            BTreeSet::from_iter(moving.map(|(atom, _)| atom)).len() > 1
        };
        let mut comparisons = all.iter().filter(|&&expr| self.compares_sums(expr));
        comparisons.any(|condition| is_slanted(&condition))
    }

    /// The form within whatever keeps a run of coordinates whole: a limit, or a division.
    fn within(&self, mut expr: ExprId) -> Option<&Linear<Atom>> {
        let analysis = self.analysis;
        while !self.linear.contains_key(&expr) {
            expr = match analysis.pipeline[expr].kind {
                ExprKind::Confine {
                    edge: Edge::Clamp,
                    coordinate,
                    ..
                } => coordinate,
                ExprKind::Binary(BinaryOp::Divide, a, b) if !analysis.varies(b) => a,
                _ => analysis
                    .limited(expr, BinaryOp::Min)
                    .or(analysis.limited(expr, BinaryOp::Max))?,
            };
        }
        self.linear.get(&expr)
    }

    /// How much of their box some reads of one func cover, at every size.
    fn coverage(&self, reads: &[&[ExprId]]) -> Coverage {
        // Reads that differ only by constants make one stencil.
        let mut stencils = BTreeMap::<Vec<&[(Atom, i64)]>, BTreeSet<Vec<i64>>>::new();
        let mut is_plain = true;
        for coordinates in reads {
            let forms = coordinates
                .iter()
                .map(|&coordinate| self.within(coordinate));
            let Some(forms) = forms.collect::<Option<Vec<_>>>() else {
                return Coverage::Sparse;
            };
            is_plain &= coordinates
                .iter()
                .all(|each| self.linear.contains_key(each));
            let terms = forms.iter().map(|form| &form.terms[..]).collect();
            let offsets = forms.iter().map(|form| form.constant).collect();
            stencils.entry(terms).or_default().insert(offsets);
        }
        let is_one_box = stencils.len() == 1 && (is_plain || reads.len() == 1);
        let best = if is_one_box {
            Coverage::Whole
        } else {
            Coverage::Sparse
        };
        let each = stencils
            .iter()
            .map(|(terms, offsets)| self.stencil_coverage(terms, offsets));
        each.fold(best, Coverage::min)
    }

    fn stencil_coverage(&self, terms: &[&[(Atom, i64)]], offsets: &BTreeSet<Vec<i64>>) -> Coverage {
        let mut used = BTreeSet::new();
        let mut box_size = 1usize;
        for (dimension, terms) in terms.iter().enumerate() {
            let steps = BTreeSet::from_iter(offsets.iter().map(|offset| offset[dimension]));
            box_size = box_size.saturating_mul(steps.len());
            // The length of the run that the terms so far cover.
            let mut run = steps.len() as i64;
            if steps
                .last()
                .zip(steps.first())
                .is_none_or(|(last, first)| last - first >= run)
            {
                return Coverage::Sparse;
            }
            let mut moving = terms.to_vec();
            moving.retain(|(atom, _)| !matches!(atom, Atom::Fixed(_)));
            moving.sort_by_key(|(_, coefficient)| coefficient.abs());
            for (atom, coefficient) in moving {
                if coefficient.abs() > run || !used.insert(atom) {
                    return Coverage::Sparse;
                }
                run = run.saturating_add(coefficient.abs() * (self.least_extent(atom) - 1));
            }
        }
        if box_size == offsets.len() {
            Coverage::Whole
        } else {
            Coverage::Sparse
        }
    }

    fn least_extent(&self, atom: Atom) -> i64 {
        let pipeline = self.analysis.pipeline;
        let Atom::Axis(domain, axis) = atom else {
            return 1;
        };
        let axis = &pipeline[domain].axes[axis];
        let limits = pipeline.integer(axis.start).zip(pipeline.integer(axis.end));
        limits.map_or(1, |(start, end)| (end - start).max(1) as i64)
    }
}
