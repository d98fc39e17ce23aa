//! The reference evaluator: what a pipeline means, with no schedule and no bounds inference.
//!
//! A func is evaluated at exactly the points that are asked of it, and remembers each value.
//! Points travel in batches only to spread the cost of interpreting.

mod arithmetic;
mod arms;
mod domains;
mod externs;
mod program;
mod stages;
mod table;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::{Diagnostic, Span};

use self::program::Program;
use self::table::Table;
use crate::abi::failures::OutOfBounds;
use crate::array::{Point, points};
use crate::externs::Linked;
use crate::invocation::{Arguments, Entry};
use crate::pipeline::{BufferId, ExprId, FuncId, Pipeline};

/// The most points that are evaluated together.
const BATCH: usize = 2048;

/// One value for each point of a batch, as its bits.
type Column = Vec<u64>;
pub(crate) type Evaluated<T> = Result<T, Box<Diagnostic>>;

struct Evaluator<'a> {
    pipeline: &'a Pipeline,
    arguments: &'a Arguments<'a>,
    symbols: &'a Linked,
    /// For each func, what is known after each of its definitions.
    stages: Vec<Vec<stages::Stage>>,
    effects: FxHashSet<ExprId>,
    programs: FxHashMap<Vec<ExprId>, Rc<Program>>,
    /// The current point of each domain that is being visited.
    axes: Vec<Point>,
    spare_columns: Vec<Column>,
}

/// Fills the outputs, or leaves them alone and says why not. It recurses as deeply as funcs do.
pub(crate) fn run(
    pipeline: &Pipeline,
    arguments: &Arguments<'_>,
    symbols: &Linked,
) -> Evaluated<()> {
    let mut evaluator = Evaluator::new(pipeline, arguments, symbols);
    let value = |expr| evaluator.uniform(expr);
    Entry {
        pipeline,
        arguments,
        value,
    }
    .check()?;
    // Nothing is stored until all is known, since an `undef` output reads what was there before.
    for is_storing in [false, true] {
        for func in pipeline
            .func_ids()
            .filter(|func| !pipeline[*func].outputs.is_empty())
        {
            evaluator.visit_output(func, is_storing)?;
        }
    }
    Ok(())
}

fn fail<T>(diagnostic: impl Into<Diagnostic>) -> Evaluated<T> {
    Err(Box::new(diagnostic.into()))
}

/// Cuts a box of points into batches.
fn batches(start: Point, extents: &[usize]) -> impl Iterator<Item = Vec<Point>> + use<'_> {
    let mut points = points(start, extents);
    std::iter::from_fn(move || {
        Some(points.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    })
}

impl<'a> Evaluator<'a> {
    fn new(pipeline: &'a Pipeline, arguments: &'a Arguments<'a>, symbols: &'a Linked) -> Self {
        let stages = pipeline.funcs.iter().map(stages::Stage::all_of).collect();
        let axes = vec![Point::default(); pipeline.domains.len()];
        Self {
            pipeline,
            arguments,
            symbols,
            stages,
            effects: arms::effects(pipeline),
            programs: FxHashMap::default(),
            axes,
            spare_columns: Vec::new(),
        }
    }

    fn visit_output(&mut self, func: FuncId, is_storing: bool) -> Evaluated<()> {
        let (buffers, arguments) = (&self.pipeline[func].outputs, self.arguments);
        for batch in batches(Point::default(), arguments.extents(buffers[0])) {
            // Every definition of an output is computed, even where an update overwrites it.
            for stage in (0..self.last_stage(func)).filter(|_| !is_storing) {
                self.fetch(func, stage, &batch)?;
            }
            let slots = self.fetch(func, self.last_stage(func), &batch)?;
            let table = self.table(func, self.last_stage(func));
            for (element, view) in buffers
                .iter()
                .filter_map(|buffer| arguments.output(*buffer))
                .enumerate()
                .filter(|_| is_storing)
            {
                batch
                    .iter()
                    .zip(&slots)
                    .for_each(|(point, slot)| view.set(point, table.get(*slot, element)));
            }
        }
        Ok(())
    }

    fn last_stage(&self, func: FuncId) -> usize {
        self.stages[func.index()].len() - 1
    }

    fn table(&mut self, func: FuncId, stage: usize) -> &mut Table {
        &mut self.stages[func.index()][stage].values
    }

    /// The element of an input or output at each point.
    fn load(
        &self,
        buffer: BufferId,
        points: &[Point],
        verb: &'static str,
        at: Span,
        out: &mut Column,
    ) -> Evaluated<()> {
        let (layout, declared) = (self.arguments.layout(buffer), &self.pipeline[buffer]);
        out.clear();
        for point in points {
            match layout.get(point) {
                Ok(bits) => out.push(bits),
                Err(dimension) => {
                    return fail(OutOfBounds {
                        pipeline: self.pipeline.name.text.clone(),
                        verb,
                        buffer: declared.name.text.clone(),
                        dimension,
                        needed: point[dimension].to_string(),
                        supplied: format!("0..{}", layout.extents()[dimension]),
                        at,
                        declared: declared.dimensions[dimension].span,
                    });
                }
            }
        }
        Ok(())
    }
}
