//! Lowers a scheduled pipeline to IR.
//!
//! 1. `inline` substitutes inlined funcs, and notes what each stage reads.
//! 2. `entry` builds the checks on the arguments, from the `regions` at the root.
//! 3. `nest` builds the `loops` and the `storage` of each level, sliding where it can.
//! 4. `partition` separates the steady part of each loop from its edges.
//! 5. `rows` and `expand` unroll, and settle the length of each vector.
//! 6. `emit` writes the IR, with vectors, and with each value outside the loops it does not need.

pub(crate) mod abi;
mod algebra;
mod arguments;
mod bounds;
pub(crate) mod checks;
mod describe;
mod emit;
mod errors;
pub(crate) mod failures;
mod gpu;
mod inline;
mod nest;
mod stmt;
mod symbols;
pub(crate) mod transform;

use std::rc::Rc;

use abi::AbiArgument;
pub(crate) use abi::Lowered;
use algebra::{Algebra, Expr, Interval, MemoryId, Range, Var};
use arguments::{Arguments, Trust};
pub(crate) use emit::verified;
use nest::loops::Place;
use rustc_hash::{FxHashMap, FxHashSet};
use stmt::{Block, Memory, Stmt};
use sylvite_verifier::diag::{Diagnostic, Entry, Sink, Span};
pub(crate) use symbols::check_symbols;

use crate::pipeline::{ExprId, FuncId, Name, Pipeline, ScalarType, Source};
use crate::schedule::{FuncPlan, Level, Plan, StageId, StagePlan};

pub(crate) const CATALOGUES: [&[Entry]; 3] = [
    errors::CATALOGUE,
    failures::CATALOGUE,
    gpu::errors::CATALOGUE,
];

/// The codes for an access with no limits.
const UNBOUNDED: [&str; 2] = ["B0001", "B0002"];
/// The code for a vectorized loop that runs one point at a time.
const NOT_VECTORIZED: &str = "S0904";

/// The status words. The pipeline's buffers follow, in their order.
const STATUS: MemoryId = MemoryId(0);

pub(crate) fn lower(plan: &Plan, sink: &mut Sink) -> Option<Lowered> {
    lower_with(plan, false, sink)
}

pub(crate) fn lower_with(plan: &Plan, is_profiled: bool, sink: &mut Sink) -> Option<Lowered> {
    let mut lowering = Lowering::new(plan, sink);
    let (checks, nest) = lowering.build()?;
    let nest = lowering.finish(nest);
    let nest = if is_profiled {
        lowering.add_profiling(nest, None)
    } else {
        nest
    };
    let nest = lowering.behind(checks, nest);
    (!lowering.has_failed).then(|| lowering.emit(&nest))?
}

/// The loop nest as text, before any loop is unrolled.
pub(crate) fn loops(plan: &Plan, sink: &mut Sink) -> Option<String> {
    let mut lowering = Lowering::new(plan, sink);
    let (_, nest) = lowering.build()?;
    lowering.finish(nest.clone());
    (!lowering.has_failed).then(|| lowering.describe(nest))
}

/// What is known about the loops that are being built. A specialization has its own.
#[derive(Clone, Default)]
struct Cache<'a> {
    loops: FxHashMap<StageId, Rc<nest::loops::StageLoops<'a>>>,
    warm_ups: FxHashMap<Place, Option<i64>>,
    shared_counters: FxHashMap<Place, Var>,
    regions: FxHashMap<(FuncId, Place), Rc<bounds::FuncRegions>>,
    needs: FxHashMap<(StageId, Place), Rc<FxHashMap<FuncId, bounds::Region>>>,
}

/// What a call must pass before the loops run, in order.
struct EntryChecks {
    ranges: Block,
    declarations: Block,
    has_output: Expr,
    regions: Block,
}

struct Lowering<'a> {
    plan: &'a Plan,
    pipeline: &'a Pipeline,
    sink: &'a mut Sink,
    reported: FxHashSet<(&'static str, Span)>,
    has_failed: bool,
    algebra: Algebra,
    arguments: Arguments,
    checks: Vec<checks::Check>,
    /// The check of each `require` expression.
    requirements: FxHashMap<ExprId, usize>,
    entry_obligations: Vec<inline::Obligation>,

    stages: FxHashMap<StageId, Rc<inline::Stage>>,
    /// The stages of other funcs that read each func.
    consumers: FxHashMap<FuncId, Vec<StageId>>,
    fold_ranges: FxHashMap<Var, Interval>,
    /// Where each of these first stands in a stage, which goes by the span of its definition.
    demands: FxHashMap<(Span, inline::Demand), Span>,
    /// The range of each element of a stored func.
    value_ranges: FxHashMap<(FuncId, usize), Range>,

    residents: FxHashMap<&'a Level, nest::Residents>,
    /// The stages that share another's loops.
    followers: Vec<StageId>,
    has_specializations: bool,
    specialized: FxHashMap<StageId, &'a StagePlan>,
    /// How many have been built inside another.
    specialized_copies: usize,
    cache: Cache<'a>,
    memories: Vec<Memory>,
    layouts: FxHashMap<Source, Rc<nest::storage::Layout>>,
    /// Whether the cache had each memoized func that is being built.
    memo_hits: FxHashMap<FuncId, Expr>,
    stack_left: i64,
    /// The directive that made the kernel that is being built.
    kernel: Option<Span>,
    /// The loops around what is being built.
    depth: usize,
    /// How many of the stores built so far can fail a `require`.
    stages_with_require: usize,
}

impl<'a> Lowering<'a> {
    fn new(plan: &'a Plan, sink: &'a mut Sink) -> Self {
        let pipeline = &plan.pipeline;
        let stage_plan = |stage: &StageId| {
            plan.funcs[stage.func.index()]
                .as_ref()
                .map(|func| &func.stages[stage.index])
        };
        let status = Memory {
            name: "status".to_owned(),
            element: ScalarType::I64,
            func: None,
            span: pipeline.name.span,
        };
        let buffers = pipeline.buffers.iter().map(|buffer| Memory {
            name: buffer.name.text.clone(),
            element: buffer.element,
            func: None,
            span: buffer.name.span,
        });
        Self {
            plan,
            pipeline,
            sink,
            reported: FxHashSet::default(),
            has_failed: false,
            algebra: Algebra::new(pipeline.fast_math),
            arguments: Arguments::new(),
            checks: Vec::new(),
            requirements: FxHashMap::default(),
            entry_obligations: Vec::new(),
            stages: FxHashMap::default(),
            consumers: FxHashMap::default(),
            fold_ranges: FxHashMap::default(),
            demands: FxHashMap::default(),
            value_ranges: FxHashMap::default(),
            residents: FxHashMap::default(),
            followers: plan
                .order
                .iter()
                .copied()
                .filter(|stage| stage_plan(stage).is_some_and(|plan| plan.compute_with.is_some()))
                .collect(),
            has_specializations: plan
                .order
                .iter()
                .filter_map(stage_plan)
                .any(|plan| !plan.specializations.is_empty()),
            specialized: FxHashMap::default(),
            specialized_copies: 0,
            cache: Cache::default(),
            memories: [status].into_iter().chain(buffers).collect(),
            layouts: FxHashMap::default(),
            memo_hits: FxHashMap::default(),
            stack_left: nest::storage::STACK_BUDGET,
            kernel: None,
            depth: 0,
            stages_with_require: 0,
        }
    }

    fn build(&mut self) -> Option<(EntryChecks, Block)> {
        let ranges = self.check_ranges();
        self.arguments.trust = Trust::Ranges;
        let declarations = self.check_declarations();
        let has_output = self.has_output();
        self.arguments.trust = Trust::Everything;

        self.inline_stages();
        if self.has_failed {
            return None;
        }
        self.find_residents();
        self.lay_out_buffers();
        let (coordinates, accesses) = self.check_regions();
        if self.has_unbounded_access() {
            return None;
        }

        let nest = self.build_level(&Level::Root, |_| Block::new());
        if self.has_failed {
            return None;
        }
        let has_kernels = nest.iter().any(gpu::has_gpu_loops);
        let nest = transform::partition::Partitioner {
            has_kernels,
            algebra: &mut self.algebra,
            fold_ranges: &self.fold_ranges,
        }
        .partition_all(nest);

        Some((
            EntryChecks {
                ranges,
                declarations,
                has_output,
                regions: [accesses, coordinates].concat(),
            },
            nest,
        ))
    }

    fn finish(&mut self, mut nest: Block) -> Block {
        transform::rows::separate_rows(&mut self.algebra, &mut nest);
        let nest = self.expand(nest);
        self.launch_kernels(nest)
    }

    /// The whole function, with each round of checks guarding what relies on it.
    fn behind(&mut self, checks: EntryChecks, nest: Block) -> Block {
        let body = self.after_checks(checks.regions, nest);
        let body = Stmt::when(&self.algebra, checks.has_output, body);
        let body = self.after_checks(checks.declarations, body);
        self.after_checks(checks.ranges, body)
    }

    /// Regions are made up after such an error, so nothing more can be learnt from them.
    fn has_unbounded_access(&self) -> bool {
        self.reported
            .iter()
            .any(|(code, _)| UNBOUNDED.contains(code))
    }

    /// Reports each kind of problem once at each place.
    fn report(&mut self, diagnostic: impl Into<Diagnostic>) {
        let diagnostic = diagnostic.into();
        self.has_failed |= diagnostic.is_error();
        if self
            .reported
            .insert((diagnostic.code, diagnostic.primary.span))
        {
            self.sink.report(diagnostic);
        }
    }

    fn argument(&mut self, argument: AbiArgument) -> Expr {
        self.arguments
            .value(&mut self.algebra, self.pipeline, argument)
    }

    fn func_plan(&self, func: FuncId) -> &'a FuncPlan {
        self.plan.funcs[func.index()]
            .as_ref()
            .expect("a func that is read from memory has a plan")
    }

    fn source_name(&self, source: Source) -> &'a Name {
        match source {
            Source::Input(buffer) => &self.pipeline[buffer].name,
            Source::Func(func) => &self.pipeline[func].name,
        }
    }

    fn dimension_names(&self, func: FuncId, dimension: usize) -> (String, String) {
        let func = &self.pipeline[func];
        (
            func.name.text.clone(),
            func.variables[dimension].text.clone(),
        )
    }
}
