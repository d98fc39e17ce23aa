//! Measures each func: the region that the outputs need of it, its work, and its reads.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::estimate::{Estimate, Estimator, Interval};
use super::facts::{Fold, FuncFacts, Operations, Read, StageFacts, Storage};
use super::motion::Motion;
use super::rewrite::Rewritten;
use super::{GivenExtents, cost};
use crate::pipeline::{
    BinaryOp, Body, BufferId, Definition, DomainId, ExprId, ExprKind, Extent, ExternArgument,
    ExternStage, FuncId, Pipeline, Reduction, ScalarType, Source, Stride,
};
use crate::schedule::StageId;
use crate::schedule::analysis::merge::Merge;
use crate::schedule::analysis::order::{dependency_order, funcs_among};
use crate::schedule::analysis::parts::{Index, InlineReduction};

/// A longer extent than this stands for one with no limit, unless an array has it too.
const LONGEST_EXTENT: f64 = 2.5e8;
/// An extent of at least this, which params have made several times its typical size, has no limit.
const STRETCHED: f64 = 5e5;
/// An extent up to this follows from the pipeline, and not from a guess at the sizes of its arrays.
const LONGEST_CERTAIN: f64 = 16.0;
/// The most channels that a pixel has, and the most bytes if there are over four.
const MOST_CHANNELS: f64 = 8.0;
const LARGEST_PIXEL: f64 = 31.0;

#[derive(Clone)]
pub(super) struct Survey {
    pub rewritten: Rc<Rewritten>,
    /// The funcs that the outputs need, consumers first.
    pub order: Vec<FuncId>,
    pub funcs: Vec<FuncFacts>,
    buffers: Vec<Storage>,
    /// The share of its estimate that an extent is taken to reach in every run.
    assured: f64,
    /// Whether some array has an extent that nothing tells.
    has_guesses: bool,
}

impl std::ops::Index<FuncId> for Survey {
    type Output = FuncFacts;

    fn index(&self, func: FuncId) -> &FuncFacts {
        &self.funcs[func.index()]
    }
}

/// The funcs that the outputs need, producers first.
pub(super) fn producers_first(pipeline: &Pipeline) -> Vec<FuncId> {
    let outputs: Vec<FuncId> = pipeline
        .func_ids()
        .filter(|&func| !pipeline[func].outputs.is_empty())
        .collect();
    let producers = |func| {
        let sources: Vec<_> = pipeline
            .stages(func)
            .flat_map(|stage| pipeline.sources(stage))
            .collect();
        funcs_among(&sources).collect()
    };
    dependency_order(&outputs, producers).unwrap_or_default()
}

impl Survey {
    /// It has no vectors yet.
    pub(super) fn new(rewritten: Rc<Rewritten>, given: GivenExtents<'_>) -> Self {
        let pipeline = &rewritten.pipeline;
        let mut order = producers_first(pipeline);
        let estimator = Estimator::new(pipeline, given, &order);
        order.reverse();
        let mut funcs = measure(&estimator, &order);
        if has_params_in_coordinates(pipeline) {
            for is_high in [false, true] {
                limit_stretching(&mut funcs, &estimator, is_high, &order);
            }
        }
        for (facts, safety) in funcs.iter_mut().zip(&rewritten.safety) {
            facts.cannot_be_stored |= safety.must_be_inlined;
            facts.must_be_scalar = safety.must_be_scalar;
        }
        for func in &rewritten.stored {
            funcs[func.index()].must_be_stored = true;
        }
        for func in &rewritten.factored {
            funcs[func.index()].is_factored = true;
        }
        for &func in &order {
            for handed in funcs_among(&pipeline.extern_arrays(func)) {
                funcs[handed.index()].needs_buffer = true;
            }
        }
        let is_known = |buffer: BufferId| {
            let mut dimensions = pipeline[buffer].dimensions.iter();
            given(buffer, 0).is_some()
                || dimensions.all(|each| matches!(each.extent, Extent::Equals(_)))
        };
        let is_at_hand = pipeline.buffer_ids().all(is_known);
        let is_guessed = |buffer: BufferId| {
            let mut dimensions = pipeline[buffer].dimensions.iter();
            !is_known(buffer)
                && dimensions
                    .any(|each| each.estimate.is_none() && matches!(each.extent, Extent::Binds(_)))
        };
        let mut survey = Self {
            has_guesses: pipeline.buffer_ids().any(is_guessed),
            order,
            funcs,
            buffers: pipeline
                .buffer_ids()
                .map(|buffer| storage(&estimator, buffer))
                .collect(),
            assured: if is_at_hand { 1.0 } else { 0.5 },
            rewritten: rewritten.clone(),
        };
        for func in survey.order.clone().into_iter().rev() {
            let dimensions = 0..survey[func].extents.len();
            let repaying = dimensions.filter(|&each| survey.repays_unrolling(func, each));
            survey.funcs[func.index()].repays_unrolling = repaying.map(|each| 1 << each).sum();
        }
        survey
    }

    /// It must be known of the func's producers.
    fn repays_unrolling(&self, func: FuncId, dimension: usize) -> bool {
        let repays = |source: Source, dimension: usize| {
            let is_inherited = |func: FuncId| self[func].repays_unrolling >> dimension & 1 == 1;
            self.storage(source).channels == Some(dimension)
                || matches!(source, Source::Func(func) if is_inherited(func))
        };
        let for_read = |read: &Read| match read.variables() {
            0 => false,
            variables if variables >> dimension & 1 == 0 => true,
            _ => (read.steps(Index::Variable(dimension)))
                .any(|(moved, step)| repays(read.source, moved) || step != 1.0),
        };
        repays(Source::Func(func), dimension)
            || self[func].stages.iter().any(|stage| {
                stage.selectors >> dimension & 1 == 1 || stage.reads.iter().any(for_read)
            })
    }

    pub(super) fn pipeline(&self) -> &Pipeline {
        &self.rewritten.pipeline
    }

    pub(super) fn stage(&self, stage: StageId) -> &StageFacts {
        &self[stage.func].stages[stage.index]
    }

    pub(super) fn storage(&self, source: Source) -> Storage {
        let func = match source {
            Source::Input(buffer) => return self.buffers[buffer.index()],
            Source::Func(func) => func,
        };
        if let Some(buffer) = self.pipeline()[func].outputs.first() {
            return self.buffers[buffer.index()];
        }
        let facts = &self[func];
        let channels = facts.vectors.channels;
        let step = channels.map_or(1.0, |channels| facts.extents[channels]);
        Storage {
            along: facts.vectors.dimension.map(|dimension| (dimension, step)),
            channels,
        }
    }

    /// Whether a func is like a table of distances, which has more dimensions than any output. At
    /// sizes that are only guessed, it may turn out far larger than all the arrays.
    pub(super) fn may_outgrow_arrays(&self, func: FuncId) -> bool {
        let varying = |facts: &FuncFacts| {
            let dimensions = 0..facts.extents.len();
            dimensions.filter(|&each| !facts.is_constant(each)).count()
        };
        let facts = &self[func];
        let is_fold = |stage: &StageFacts| {
            stage.variables.len() == facts.extents.len()
                && stage.update.iter().any(|fold| !fold.is_constant)
        };
        let mut outputs = self.funcs.iter().filter(|each| each.is_output);
        self.has_guesses
            && !facts.is_factored
            && varying(facts) > 1
            && (facts.vectors.accumulator.is_some() || facts.stages.iter().any(is_fold))
            && outputs.all(|output| varying(output) < varying(facts))
    }

    /// The extent that a loop of a stage can be counted on to have. A longer vector would not run.
    pub(super) fn assured_extent(&self, stage: StageId, index: Index) -> f64 {
        let (facts, stage) = (&self[stage.func], self.stage(stage));
        let (extent, is_constant) = match (index, &stage.update) {
            (Index::Variable(each), _) => (facts.extents[each], facts.is_constant(each)),
            (Index::Axis(_, axis), Some(update)) => (update.axes[axis].1, update.is_constant),
            (Index::Axis(..), None) => (1.0, true),
        };
        let is_certain = is_constant || extent <= LONGEST_CERTAIN;
        (extent * if is_certain { 1.0 } else { self.assured }).max(1.0)
    }
}

/// What the consumers of a func read of it.
#[derive(Clone, Default)]
struct Region {
    ranges: Vec<Interval>,
    /// A bit for each dimension whose range differs between runs.
    varying: u32,
}

impl Region {
    /// `varying` is that of the reader's own region.
    fn cover(&mut self, coordinates: &[Estimate], varying: u32) {
        for (position, coordinate) in coordinates.iter().enumerate() {
            match self.ranges.get_mut(position) {
                Some(range) => *range = range.union(coordinate.range),
                None => self.ranges.push(coordinate.range),
            }
            let varies = coordinate.is_symbolic || coordinate.variables & varying != 0;
            self.varying |= u32::from(varies) << position;
        }
    }
}

/// Indexed by func. `order` lists consumers first.
fn measure(estimator: &Estimator<'_>, order: &[FuncId]) -> Vec<FuncFacts> {
    let count = estimator.pipeline.funcs.len();
    let mut funcs = vec![FuncFacts::default(); count];
    let mut regions = vec![Region::default(); count];
    let mut uses = vec![0.0; count];
    for &func in order {
        let mut facts = measure_func(estimator, func, std::mem::take(&mut regions[func.index()]));
        facts.uses = match facts.is_output {
            true => facts.points(),
            false => uses[func.index()],
        };
        let share = (facts.uses / facts.points()).min(1.0);
        for stage in &facts.stages {
            let iterations = share * facts.looped_points(stage) * stage.repeats();
            for read in &stage.reads {
                if let Source::Func(producer) = read.source {
                    regions[producer.index()].cover(&read.coordinates, !facts.constant_dimensions);
                    uses[producer.index()] += iterations * read.count;
                }
            }
        }
        funcs[func.index()] = facts;
    }
    funcs
}

fn has_params_in_coordinates(pipeline: &Pipeline) -> bool {
    let mut has_param: Vec<bool> = Vec::with_capacity(pipeline.exprs.len());
    for expr in &pipeline.exprs {
        let in_operands = expr
            .kind
            .operands()
            .iter()
            .any(|operand| has_param[operand.index()]);
        match expr.kind {
            ExprKind::Read { .. } if in_operands => return true,
            ExprKind::Param(_) => has_param.push(true),
            _ => has_param.push(in_operands),
        }
    }
    false
}

/// Keeps inlined the funcs whose boxes some params would make far larger than the arrays, as `k`
/// does in `f(x * k)`.
fn limit_stretching(
    funcs: &mut [FuncFacts],
    typical: &Estimator<'_>,
    is_high: bool,
    order: &[FuncId],
) {
    let pipeline = typical.pipeline;
    let extreme = typical.with_extreme_params(is_high);
    let growths = pipeline.buffer_ids().flat_map(|buffer| {
        let growth =
            |position| extreme.extent(buffer, position) / typical.extent(buffer, position).max(1.0);
        Vec::from_iter((0..pipeline[buffer].dimensions.len()).map(growth))
    });
    let allowed = 4.0 * growths.fold(1.0, f64::max);
    for (facts, stretched) in funcs.iter_mut().zip(measure(&extreme, order)) {
        let mut extents = facts.extents.iter().zip(&stretched.extents);
        let has_no_limit =
            extents.any(|(&usual, &extent)| extent >= STRETCHED.max(allowed * usual));
        // A func with updates has a box under any schedule.
        facts.cannot_be_stored |= has_no_limit && facts.stages.len() == 1;
    }
}

fn has_constant_extent(pipeline: &Pipeline, buffer: BufferId, position: usize) -> bool {
    let extent = &pipeline[buffer].dimensions[position].extent;
    matches!(*extent, Extent::Equals(extent) if pipeline.integer(extent).is_some())
}

fn storage(estimator: &Estimator<'_>, buffer: BufferId) -> Storage {
    let pipeline = estimator.pipeline;
    let dimensions = &pipeline[buffer].dimensions;
    let extent = |position: usize| estimator.extent(buffer, position);
    let with_stride = |position: usize| {
        let stride = match dimensions[position].stride {
            Stride::Default => (position == 0).then_some(1),
            Stride::Any => None,
            Stride::Equals(stride) => pipeline.integer(stride),
        };
        Some((position, stride? as f64)).filter(|_| extent(position) > 1.0)
    };
    let mut known: Vec<(usize, f64)> = (0..dimensions.len()).filter_map(with_stride).collect();
    known.sort_by(|a, b| a.1.total_cmp(&b.1));
    let is_pixel = |position: usize| {
        let bytes = extent(position) * pipeline[buffer].element.bytes() as f64;
        has_constant_extent(pipeline, buffer, position)
            && (extent(position) <= 4.0
                || extent(position) <= MOST_CHANNELS && bytes <= LARGEST_PIXEL)
    };
    match known[..] {
        [(first, 1.0), ref rest @ ..]
            if is_pixel(first) && (extent(first) < 4.0 || !rest.is_empty()) =>
        {
            Storage {
                along: rest.first().copied(),
                channels: Some(first),
            }
        }
        _ => Storage {
            along: known.first().copied(),
            channels: None,
        },
    }
}

fn measure_func(estimator: &Estimator<'_>, id: FuncId, mut region: Region) -> FuncFacts {
    let (pipeline, func) = (estimator.pipeline, &estimator.pipeline[id]);
    if let Some(&buffer) = func.outputs.first() {
        region = Region::default();
        for position in 0..func.variables.len() {
            region.ranges.push(Interval {
                low: 0.0,
                high: estimator.extent(buffer, position) - 1.0,
            });
            let varies = !has_constant_extent(pipeline, buffer, position);
            region.varying |= u32::from(varies) << position;
        }
    }
    let mut facts = FuncFacts {
        bytes: func.types.iter().map(|ty| ty.bytes() as f64).sum(),
        narrowest: func
            .types
            .iter()
            .map(|ty| ty.bytes() as u32)
            .min()
            .unwrap_or(1),
        is_output: !func.outputs.is_empty(),
        ..FuncFacts::default()
    };
    match &func.body {
        Body::Extern(call) => {
            facts
                .stages
                .push(measure_extern(estimator, id, call, &region.ranges));
            (facts.is_extern, facts.needs_buffer) = (true, true);
        }
        // Later stages can widen the region that earlier ones must cover.
        Body::Definitions(definitions) => {
            for definition in definitions.iter().rev() {
                let stage = measure_definition(estimator, id, definition, &mut region);
                facts.stages.push(stage);
            }
            facts.stages.reverse();
        }
    }
    let extents = region.ranges.iter().map(|range| range.extent());
    facts.cannot_be_stored = !facts.is_output && extents.clone().any(|each| each > LONGEST_EXTENT);
    facts.extents = extents.map(|each| each.min(i32::MAX.into())).collect();
    facts.constant_dimensions = !region.varying;
    facts
}

fn measure_extern(
    estimator: &Estimator<'_>,
    func: FuncId,
    call: &ExternStage,
    region: &[Interval],
) -> StageFacts {
    let estimates = estimator.all(
        &estimator.pipeline.stage_exprs(StageId::first(func)),
        region,
    );
    let read = |argument: &ExternArgument| {
        let ExternArgument::Array { source, window, .. } = argument else {
            return None;
        };
        let coordinate = |(low, high): &(ExprId, ExprId)| estimates[low].through(estimates[high]);
        Some(Read {
            source: *source,
            bytes: 1.0,
            count: 1.0,
            coordinates: window.iter().map(coordinate).collect(),
            motions: vec![Motion::default(); window.len()],
        })
    };
    StageFacts {
        reads: call.arguments.iter().filter_map(read).collect(),
        needs_host: true,
        ..StageFacts::default()
    }
}

/// The facts that every loop over `domain` has.
fn fold_over(estimator: &Estimator<'_>, domain: DomainId) -> Fold {
    let axes = estimator.pipeline[domain].axes.iter().enumerate();
    Fold {
        domain,
        axes: axes
            .map(|(at, axis)| (axis.name.text.clone(), estimator.axis_extent(domain, at)))
            .collect(),
        is_constant: estimator.is_constant(domain),
        accumulates: true,
        may_regroup: false,
        is_search: false,
        filter: Motion::default(),
    }
}

/// Whether the terms of a fold can be shared out among lanes and threads with no change that counts.
fn may_regroup(pipeline: &Pipeline, op: BinaryOp, ty: ScalarType) -> bool {
    match op {
        _ if matches!(ty, ScalarType::Bool | ScalarType::F16) => false,
        BinaryOp::Add | BinaryOp::Multiply => !ty.is_float() || pipeline.fast_math,
        _ => matches!(
            op,
            BinaryOp::Min | BinaryOp::Max | BinaryOp::And | BinaryOp::Or
        ),
    }
}

fn binary_operands(pipeline: &Pipeline, expr: ExprId, op: BinaryOp) -> Option<[ExprId; 2]> {
    match pipeline[expr].kind {
        ExprKind::Binary(own, a, b) if own == op => Some([a, b]),
        _ => None,
    }
}

fn measure_definition(
    estimator: &Estimator<'_>,
    func: FuncId,
    definition: &Definition,
    region: &mut Region,
) -> StageFacts {
    let pipeline = estimator.pipeline;
    let all = pipeline.reachable(definition.parts());
    let estimates = estimator.all(&all, &region.ranges);
    let motions = Motion::of_all(pipeline, &all);
    let of = |list: &[ExprId]| Vec::from_iter(list.iter().map(|expr| estimates[expr]));
    let motions_of =
        |list: &[ExprId]| Vec::from_iter(list.iter().map(|expr| motions[expr].clone()));
    let is_pure = |&position: &usize| {
        pipeline[definition.coordinates[position]].kind == ExprKind::Variable(position)
    };
    let filter = |predicate: Option<ExprId>| predicate.map(|each| motions[&each].clone());
    let update = definition.domain.map(|domain| {
        let folds = match Merge::recognize(pipeline, func, definition) {
            Ok(Merge::Folds(folds)) => Some(folds),
            _ => None,
        };
        Fold {
            accumulates: folds.is_some(),
            may_regroup: folds.is_some_and(|folds| {
                let mut elements = folds.iter().zip(&pipeline[func].types);
                elements.all(|(fold, &ty)| may_regroup(pipeline, fold.op, ty))
            }),
            filter: filter(definition.predicate).unwrap_or_default(),
            ..fold_over(estimator, domain)
        }
    });
    let is_word = |factor: ExprId| {
        let Interval { low, high } = estimates[&factor].range;
        low >= i16::MIN.into() && high <= i16::MAX.into()
    };
    let multiplies_words = match definition.values[..] {
        [sum] if matches!(pipeline[sum].ty, ScalarType::I32 | ScalarType::U32) => {
            let terms = binary_operands(pipeline, sum, BinaryOp::Add)
                .into_iter()
                .flatten();
            let mut products =
                terms.filter_map(|each| binary_operands(pipeline, each, BinaryOp::Multiply));
            products.any(|factors| factors.into_iter().all(is_word))
        }
        _ => false,
    };
    let mut facts = StageFacts {
        multiplies_words,
        variables: (0..region.ranges.len()).filter(is_pure).collect(),
        update,
        destination: motions_of(&definition.coordinates),
        scatters_along: (definition.points())
            .flat_map(|(coordinates, _)| of(coordinates))
            .fold(0, |all, coordinate| all | coordinate.through_data),
        has_predicate: definition.predicate.is_some(),
        ..StageFacts::default()
    };
    for (coordinates, _) in definition.points() {
        region.cover(&of(coordinates), region.varying);
    }
    for &expr in &all {
        let confined = match pipeline[expr].kind {
            ExprKind::Confine { coordinate, .. } => coordinate,
            ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, moving, _) => moving,
            ExprKind::Binary(op, a, b) if op.is_comparison() => {
                let steps = [a, b].map(|side| motions[&side].regular_indices());
                facts.has_guard |= steps[0] + steps[1] > 0;
                facts.has_slanted_guard |= steps[0] + steps[1] > 1;
                continue;
            }
            ExprKind::Select { condition, .. } => {
                let estimate = estimates[&condition];
                if !estimate.is_symbolic && estimate.variables.count_ones() == 1 {
                    facts.selectors |= estimate.variables;
                }
                continue;
            }
            _ => continue,
        };
        let [inside, whole] = [expr, confined].map(|each| estimates[&each].range.extent());
        if let Some((Index::Variable(variable), step)) = motions[&expr].only()
            && step.is_finite()
            && inside < whole
        {
            facts.edges.push((variable, 1.0 - inside / whole));
        }
    }
    for (expr, count) in evaluations(estimator, definition, &all, &estimates) {
        let (kind, ty) = (&pipeline[expr].kind, pipeline[expr].ty);
        if let Some(reduction) = InlineReduction::of(pipeline, expr) {
            facts.has_predicate |= reduction.predicate.is_some();
            let op = match reduction.kind {
                Reduction::Sum | Reduction::Product => BinaryOp::Add,
                _ => BinaryOp::Min,
            };
            let mut known = facts.reductions.iter_mut();
            match known.find(|fold| fold.domain == reduction.domain) {
                Some(fold) => fold.is_search |= reduction.is_search(),
                None => facts.reductions.push(Fold {
                    may_regroup: may_regroup(pipeline, op, ty),
                    is_search: reduction.is_search(),
                    filter: filter(reduction.predicate).unwrap_or_default(),
                    ..fold_over(estimator, reduction.domain)
                }),
            }
        }
        facts.needs_host |= matches!(
            kind,
            ExprKind::Require { .. } | ExprKind::Print { .. } | ExprKind::ExternCall(..)
        );
        match kind {
            ExprKind::Read {
                source,
                coordinates,
                ..
            } if *source != Source::Func(func) => {
                facts.reads.push(Read {
                    source: *source,
                    bytes: ty.bytes() as f64,
                    count,
                    coordinates: of(coordinates),
                    motions: motions_of(coordinates),
                });
                continue;
            }
            ExprKind::Read { coordinates, .. } => region.cover(&of(coordinates), region.varying),
            _ => {}
        }
        let variables = estimates[&expr].variables;
        let position = (facts.operations.iter()).position(|each| each.variables == variables);
        let position = position.unwrap_or_else(|| {
            facts.operations.push(Operations {
                variables,
                ..Operations::default()
            });
            facts.operations.len() - 1
        });
        let operations = count * cost::operations(pipeline, expr);
        facts.operations[position].count += operations;
        facts.operations[position].bytes += operations * ty.bytes() as f64;
    }
    facts
}

/// How often each distinct expression is evaluated in one iteration. Coordinates that follow a
/// line are left out, as they become addresses that step.
fn evaluations(
    estimator: &Estimator<'_>,
    definition: &Definition,
    all: &[ExprId],
    estimates: &FxHashMap<ExprId, Estimate>,
) -> Vec<(ExprId, f64)> {
    let pipeline = estimator.pipeline;
    let representatives = pipeline.representatives(all);
    let mut counts: FxHashMap<ExprId, f64> = definition
        .parts()
        .map(|part| (representatives[&part], 1.0))
        .collect();
    let mut found = Vec::new();
    for &expr in all.iter().rev() {
        let Some(&count) = counts.get(&expr) else {
            continue;
        };
        let kind = &pipeline[expr].kind;
        let inner = match *kind {
            ExprKind::Reduce { domain, .. } => count * fold_over(estimator, domain).points(),
            _ => count,
        };
        for operand in kind.operands() {
            let known = counts.entry(representatives[&operand]).or_default();
            *known = known.max(inner);
        }
        let estimate = estimates[&expr];
        let is_address = pipeline[expr].ty == ScalarType::I32
            && estimate.through_data == 0
            && estimate.line.is_some();
        if !is_address
            || matches!(
                kind,
                ExprKind::Read { .. }
                    | ExprKind::Reduce { .. }
                    | ExprKind::Require { .. }
                    | ExprKind::Print { .. }
                    | ExprKind::ExternCall(..)
            )
        {
            found.push((expr, inner));
        }
    }
    found
}
