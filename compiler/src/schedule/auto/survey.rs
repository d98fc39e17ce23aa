//! Measures each func: the region that the outputs need of it, its work, and its reads.

use rustc_hash::FxHashMap;

use super::estimate::{Estimate, Estimator, Interval};
use super::{GivenExtents, cost, safety};
use crate::pipeline::{
    Body, BufferId, Definition, DomainId, ExprId, ExprKind, Extent, ExternArgument, ExternStage,
    FuncId, Pipeline, Source, Stride,
};
use crate::schedule::StageId;
use crate::schedule::analysis::merge::Merge;
use crate::schedule::analysis::order::{dependency_order, funcs_among};

/// No func with more bytes than this is stored whole.
const MOST_BYTES: f64 = 1e9;
/// An extent of at least this, which params have made several times its typical size, has no limit.
const STRETCHED: f64 = 5e5;
/// The shortest dimension that is worth vectorizing.
const SHORTEST_VECTOR: f64 = 4.0;

#[derive(Clone)]
pub(super) struct Survey {
    /// The funcs that the outputs need, consumers first.
    pub order: Vec<FuncId>,
    pub funcs: Vec<FuncFacts>,
    /// By buffer: the dimension whose neighbours are adjacent.
    dense_dimensions: Vec<Option<usize>>,
}

#[derive(Clone, Default)]
pub(super) struct FuncFacts {
    pub extents: Vec<f64>,
    /// Of one point, and of its narrowest element.
    pub bytes: f64,
    pub narrowest: u32,
    pub vector_dimension: Option<usize>,
    /// The dimensions of an output that are constant, short, and inside the vector dimension.
    pub interleaved: Vec<usize>,
    pub stages: Vec<StageFacts>,
    pub is_output: bool,
    pub is_extern: bool,
    /// Whether it is, or is handed to, an extern stage.
    pub needs_buffer: bool,
    /// Whether its region has no limit, or holds points at which it may fail.
    pub cannot_be_stored: bool,
}

#[derive(Clone, Default)]
pub(super) struct StageFacts {
    /// The func's variables that it loops over.
    pub variables: Vec<usize>,
    /// Its reduction loops, innermost first.
    pub axes: Vec<(String, f64)>,
    /// The operations for one iteration, and the same weighted by the bytes of their types.
    pub operations: f64,
    pub operation_bytes: f64,
    pub reads: Vec<Read>,
    /// The variables on which the point written depends through data.
    pub scatters_along: u32,
    /// Whether it folds into one point, and whether the fold can be regrouped exactly.
    pub is_fold: bool,
    pub is_exact_fold: bool,
    pub needs_host: bool,
    pub has_predicate: bool,
}

#[derive(Clone)]
pub(super) struct Read {
    pub source: Source,
    pub bytes: f64,
    /// For one iteration of the stage.
    pub count: f64,
    pub coordinates: Vec<Estimate>,
}

impl std::ops::Index<FuncId> for Survey {
    type Output = FuncFacts;

    fn index(&self, func: FuncId) -> &FuncFacts {
        &self.funcs[func.index()]
    }
}

impl Read {
    pub(super) fn func(&self) -> Option<FuncId> {
        match self.source {
            Source::Func(func) => Some(func),
            Source::Input(_) => None,
        }
    }
}

impl StageFacts {
    /// Whether it is a fold in which neighbouring points load some of the same values, as in a
    /// matrix product.
    pub(super) fn shares_loads(&self) -> bool {
        let is_shared = |read: &Read| {
            let used = read
                .coordinates
                .iter()
                .fold(0, |all, coordinate| all | coordinate.variables);
            self.variables
                .iter()
                .any(|variable| used >> variable & 1 == 0)
        };
        self.is_fold && self.reads.iter().any(is_shared)
    }

    pub(super) fn repeats(&self) -> f64 {
        self.axes.iter().map(|(_, extent)| extent).product()
    }
}

impl FuncFacts {
    pub(super) fn points(&self) -> f64 {
        self.extents.iter().product()
    }

    /// The variable along which a stage can be vectorized.
    pub(super) fn vector_variable(&self, stage: &StageFacts) -> Option<usize> {
        self.vector_dimension.filter(|dimension| {
            stage.variables.contains(dimension) && stage.scatters_along >> dimension & 1 == 0
        })
    }
}

impl Survey {
    pub(super) fn new(pipeline: &Pipeline, given: GivenExtents<'_>) -> Self {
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
        let mut order = dependency_order(&outputs, producers).unwrap_or_default();
        let estimator = Estimator::new(pipeline, given, &order);
        order.reverse();
        let mut funcs = measure(&estimator, &order);
        if has_params_in_coordinates(pipeline) {
            for is_high in [false, true] {
                limit_stretching(&mut funcs, &estimator, is_high, &order);
            }
        }
        for (facts, safety) in funcs.iter_mut().zip(safety::of_funcs(pipeline, &order)) {
            facts.cannot_be_stored |= safety.must_be_inlined;
            facts.vector_dimension.take_if(|_| safety.must_be_scalar);
        }
        for &func in &order {
            for handed in funcs_among(&pipeline.extern_arrays(func)) {
                funcs[handed.index()].needs_buffer = true;
            }
        }
        Self {
            order,
            funcs,
            dense_dimensions: pipeline
                .buffer_ids()
                .map(|buffer| dense_dimension(pipeline, buffer))
                .collect(),
        }
    }

    pub(super) fn stage(&self, stage: StageId) -> &StageFacts {
        &self[stage.func].stages[stage.index]
    }

    pub(super) fn dense_dimension(&self, source: Source) -> Option<usize> {
        match source {
            Source::Input(buffer) => self.dense_dimensions[buffer.index()],
            Source::Func(func) => self[func].vector_dimension,
        }
    }
}

/// Indexed by func. `order` lists consumers first.
fn measure(estimator: &Estimator<'_>, order: &[FuncId]) -> Vec<FuncFacts> {
    let count = estimator.pipeline.funcs.len();
    let mut funcs = vec![FuncFacts::default(); count];
    let mut regions = vec![Vec::new(); count];
    for &func in order {
        let facts = measure_func(estimator, func, std::mem::take(&mut regions[func.index()]));
        for read in facts.stages.iter().flat_map(|stage| &stage.reads) {
            if let Source::Func(producer) = read.source {
                cover(&mut regions[producer.index()], &read.coordinates);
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

fn dense_dimension(pipeline: &Pipeline, buffer: BufferId) -> Option<usize> {
    pipeline[buffer]
        .dimensions
        .iter()
        .enumerate()
        .position(|(position, dimension)| match dimension.stride {
            Stride::Default => position == 0,
            Stride::Any => false,
            Stride::Equals(stride) => pipeline.integer(stride) == Some(1),
        })
}

fn cover(region: &mut Vec<Interval>, coordinates: &[Estimate]) {
    for (position, coordinate) in coordinates.iter().enumerate() {
        match region.get_mut(position) {
            Some(range) => *range = range.union(coordinate.range),
            None => region.push(coordinate.range),
        }
    }
}

fn measure_func(estimator: &Estimator<'_>, id: FuncId, mut region: Vec<Interval>) -> FuncFacts {
    let (pipeline, func) = (estimator.pipeline, &estimator.pipeline[id]);
    if let Some(&buffer) = func.outputs.first() {
        region = (0..func.variables.len())
            .map(|position| Interval {
                low: 0.0,
                high: estimator.extent(buffer, position) - 1.0,
            })
            .collect();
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
                .push(measure_extern(estimator, id, call, &region));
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
    facts.cannot_be_stored =
        region.iter().map(|range| range.extent()).product::<f64>() * facts.bytes > MOST_BYTES;
    facts.extents = region
        .iter()
        .map(|range| range.extent().min(MOST_BYTES))
        .collect();
    facts.vector_dimension = facts
        .extents
        .iter()
        .position(|&extent| extent >= SHORTEST_VECTOR);
    if let Some(&buffer) = func.outputs.first() {
        let is_constant = |&position: &usize| matches!(pipeline[buffer].dimensions[position].extent, Extent::Equals(extent) if pipeline.integer(extent).is_some());
        let dense = dense_dimension(pipeline, buffer)
            .filter(|&dense| facts.extents[dense] < SHORTEST_VECTOR);
        facts.interleaved = dense.into_iter().filter(is_constant).collect();
    }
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
        })
    };
    StageFacts {
        reads: call.arguments.iter().filter_map(read).collect(),
        needs_host: true,
        ..StageFacts::default()
    }
}

fn axis_extents(estimator: &Estimator<'_>, domain: Option<DomainId>) -> Vec<(String, f64)> {
    let Some(domain) = domain else {
        return Vec::new();
    };
    let axes = estimator.pipeline[domain].axes.iter().enumerate();
    axes.map(|(position, axis)| {
        (
            axis.name.text.clone(),
            estimator.axis_extent(domain, position),
        )
    })
    .collect()
}

fn measure_definition(
    estimator: &Estimator<'_>,
    func: FuncId,
    definition: &Definition,
    region: &mut Vec<Interval>,
) -> StageFacts {
    let pipeline = estimator.pipeline;
    let all = pipeline.reachable(definition.parts());
    let estimates = estimator.all(&all, region);
    let of = |list: &[ExprId]| {
        list.iter()
            .map(|expr| estimates[expr])
            .collect::<Vec<Estimate>>()
    };
    let is_pure = |&position: &usize| {
        pipeline[definition.coordinates[position]].kind == ExprKind::Variable(position)
    };
    let is_fold = definition.domain.is_some()
        && matches!(
            Merge::recognize(pipeline, func, definition),
            Ok(Merge::Folds(_))
        );
    let mut facts = StageFacts {
        variables: (0..region.len()).filter(is_pure).collect(),
        axes: axis_extents(estimator, definition.domain),
        scatters_along: (definition.points())
            .flat_map(|(coordinates, _)| of(coordinates))
            .fold(0, |all, coordinate| all | coordinate.through_data),
        is_fold,
        has_predicate: definition.predicate.is_some(),
        is_exact_fold: is_fold && !pipeline[func].types.iter().any(|ty| ty.is_float()),
        ..StageFacts::default()
    };
    for (coordinates, _) in definition.points() {
        cover(region, &of(coordinates));
    }
    for (expr, count) in evaluations(estimator, definition, &all, &estimates) {
        let (kind, bytes) = (&pipeline[expr].kind, pipeline[expr].ty.bytes() as f64);
        facts.has_predicate |= matches!(
            kind,
            ExprKind::Reduce {
                predicate: Some(_),
                ..
            }
        );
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
                    bytes,
                    count,
                    coordinates: of(coordinates),
                });
                continue;
            }
            ExprKind::Read { coordinates, .. } => cover(region, &of(coordinates)),
            _ => {}
        }
        let operations = count * cost::operations(pipeline, expr);
        facts.operations += operations;
        facts.operation_bytes += operations * bytes;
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
        let domain = if let ExprKind::Reduce { domain, .. } = kind {
            Some(*domain)
        } else {
            None
        };
        let inner = count
            * axis_extents(estimator, domain)
                .iter()
                .map(|(_, extent)| extent)
                .product::<f64>();
        for operand in kind.operands() {
            let known = counts.entry(representatives[&operand]).or_default();
            *known = known.max(inner);
        }
        let estimate = estimates[&expr];
        let is_address =
            pipeline[expr].ty.is_integer() && estimate.through_data == 0 && estimate.line.is_some();
        if !is_address
            || matches!(
                kind,
                ExprKind::Read { .. }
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
