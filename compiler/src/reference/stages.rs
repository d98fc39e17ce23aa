//! The value of a func after each of its definitions.
//!
//! An update's variables cut it into slices that cannot affect each other. A slice is run, over
//! the whole domain, when one of its points is first asked for.

use sylvite_verifier::stack;

use super::program::points_of;
use super::table::Table;
use super::{Column, Evaluated, Evaluator};
use crate::array::Point;
use crate::pipeline::{Body, Definition, ExprKind, Func, FuncId};

pub(super) struct Stage {
    pub values: Table,
    /// The slices that have been run, as points that are 0 where the update has no variable.
    slices: Table,
}

impl Stage {
    pub(super) fn all_of(func: &Func) -> Vec<Self> {
        let count = if let Body::Definitions(definitions) = &func.body {
            definitions.len()
        } else {
            1
        };
        (0..count)
            .map(|_| Self {
                values: Table::new(&func.types),
                slices: Table::default(),
            })
            .collect()
    }
}

impl Evaluator<'_> {
    /// Makes the stage's values at `points` known, and returns their slots.
    pub(super) fn fetch(
        &mut self,
        func: FuncId,
        stage: usize,
        points: &[Point],
    ) -> Evaluated<Vec<usize>> {
        if let (Body::Definitions(definitions), 1..) = (&self.pipeline[func].body, stage) {
            self.run_slices(func, stage, &definitions[stage], points)?;
            return self.inherit(func, stage, points);
        }
        let (slots, new_points, new_slots) = self.table(func, 0).claim_all(points);
        if !new_points.is_empty() {
            let columns = self.first_values(func, &new_points)?;
            self.table(func, 0).set_all(&new_slots, &columns);
        }
        Ok(slots)
    }

    fn first_values(&mut self, func: FuncId, points: &[Point]) -> Evaluated<Vec<Column>> {
        let Func {
            body,
            outputs,
            name,
            ..
        } = &self.pipeline[func];
        match body {
            Body::Extern(stage) => self.call_stage(func, stage, points),
            Body::Definitions(definitions) if definitions[0].values.is_empty() => {
                let kept = outputs.iter().map(|buffer| {
                    let mut column = Column::new();
                    self.load(*buffer, points, "reads", name.span, &mut column)
                        .map(|()| column)
                });
                kept.collect()
            }
            Body::Definitions(definitions) => {
                let program = self.program(&definitions[0].values);
                self.evaluate(&program, points, None)
            }
        }
    }

    /// The slots of `points` in an update. What it has not written is as the stage before left it.
    pub(super) fn inherit(
        &mut self,
        func: FuncId,
        stage: usize,
        points: &[Point],
    ) -> Evaluated<Vec<usize>> {
        let (slots, new_points, new_slots) = self.table(func, stage).claim_all(points);
        if !new_points.is_empty() {
            let earlier = stack::grow(|| self.fetch(func, stage - 1, &new_points))?;
            let (elements, before) = (
                0..self.pipeline[func].types.len(),
                self.table(func, stage - 1),
            );
            let columns: Vec<Column> = elements
                .map(|element| {
                    earlier
                        .iter()
                        .map(|slot| before.get(*slot, element))
                        .collect()
                })
                .collect();
            self.table(func, stage).set_all(&new_slots, &columns);
        }
        Ok(slots)
    }

    fn run_slices(
        &mut self,
        func: FuncId,
        stage: usize,
        update: &Definition,
        points: &[Point],
    ) -> Evaluated<()> {
        let (pipeline, mut keys) = (self.pipeline, points.to_vec());
        for (dimension, coordinate) in update.coordinates.iter().enumerate() {
            if pipeline[*coordinate].kind != ExprKind::Variable(dimension) {
                keys.iter_mut().for_each(|key| key[dimension] = 0);
            }
        }
        let (_, slices, _) = self.stages[func.index()][stage].slices.claim_all(&keys);
        if slices.is_empty() {
            return Ok(());
        }
        let points = update.points();
        let roots: Vec<_> = points
            .flat_map(|(at, values)| [at, values].concat())
            .collect();
        self.sweep(
            (update.domain, update.predicate),
            &roots,
            &slices,
            Some((func, stage)),
            |evaluator, lanes, results| {
                for point in results.chunks(update.coordinates.len() + update.values.len()) {
                    let (coordinates, values) = point.split_at(update.coordinates.len());
                    let targets = points_of(coordinates, lanes.len());
                    if let Some(buffer) = pipeline[func].outputs.first() {
                        evaluator.load(
                            *buffer,
                            &targets,
                            "writes",
                            update.span,
                            &mut Column::new(),
                        )?;
                    }
                    let table = evaluator.table(func, stage);
                    let (slots, ..) = table.claim_all(&targets);
                    table.set_all(&slots, values);
                }
                Ok(())
            },
        )
    }
}
