//! Evaluates expressions at a batch of points.

use std::rc::Rc;
use sylvite_verifier::stack;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use sylvite_verifier::diag::Span;

use super::arms::{Choice, choices};
use super::{Column, Evaluated, Evaluator, arithmetic, fail};
use crate::abi::failures::{RequirementFailed, with_values};
use crate::array::Point;
use crate::pipeline::{Expr, ExprId, ExprKind, FuncId, Pipeline, Scalar, Source};

/// Some expressions and their operands, each after those that it uses.
pub(super) struct Program {
    steps: Vec<Step>,
    results: Vec<usize>,
    /// For each step, what must hold where its value is used.
    choices: Vec<Vec<Choice>>,
}

struct Step {
    expr: ExprId,
    operands: Vec<usize>,
    /// The last step that uses this one.
    last_use: usize,
}

/// The definition whose expressions are being evaluated, if it is an update.
pub(super) type Updating = Option<(FuncId, usize)>;

impl Program {
    fn new(pipeline: &Pipeline, effects: &FxHashSet<ExprId>, roots: &[ExprId]) -> Self {
        let (mut program, mut positions) = (
            Self {
                steps: Vec::new(),
                results: Vec::new(),
                choices: Vec::new(),
            },
            FxHashMap::default(),
        );
        program.results = roots
            .iter()
            .map(|root| program.add(pipeline, *root, &mut positions))
            .collect();
        program
            .results
            .iter()
            .for_each(|result| program.steps[*result].last_use = usize::MAX);
        let steps = program.steps.iter();
        let steps: Vec<_> = steps.map(|step| (step.expr, &step.operands[..])).collect();
        program.choices = choices(pipeline, effects, &steps, &program.results);
        program
    }

    fn add(
        &mut self,
        pipeline: &Pipeline,
        expr: ExprId,
        positions: &mut FxHashMap<ExprId, usize>,
    ) -> usize {
        if let Some(position) = positions.get(&expr) {
            return *position;
        }
        // A reduction evaluates its operands itself, once for each point of its domain.
        let kind = &pipeline[expr].kind;
        let operands = if matches!(kind, ExprKind::Reduce { .. }) {
            SmallVec::new()
        } else {
            kind.operands()
        };
        let operands: Vec<usize> = operands
            .into_iter()
            .map(|operand| stack::grow(|| self.add(pipeline, operand, positions)))
            .collect();
        let position = self.steps.len();
        operands
            .iter()
            .for_each(|operand| self.steps[*operand].last_use = position);
        self.steps.push(Step {
            expr,
            operands,
            last_use: position,
        });
        positions.insert(expr, position);
        position
    }
}

/// The points whose coordinates are in `columns`.
pub(super) fn points_of(columns: &[impl AsRef<[u64]>], count: usize) -> Vec<Point> {
    let mut points = vec![Point::default(); count];
    for (dimension, column) in columns.iter().enumerate() {
        points
            .iter_mut()
            .zip(column.as_ref())
            .for_each(|(point, bits)| point[dimension] = *bits as i32);
    }
    points
}

impl Evaluator<'_> {
    pub(super) fn program(&mut self, roots: &[ExprId]) -> Rc<Program> {
        match self.programs.get(roots) {
            Some(program) => program.clone(),
            None => self
                .programs
                .entry(roots.to_vec())
                .or_insert(Rc::new(Program::new(self.pipeline, &self.effects, roots)))
                .clone(),
        }
    }

    /// An expression of constants, params and extents.
    pub(super) fn uniform(&mut self, expr: ExprId) -> Scalar {
        let program = self.program(&[expr]);
        let columns = self
            .evaluate(&program, &[Point::default()], None)
            .expect("arithmetic cannot fail");
        Scalar::from_bits(self.pipeline[expr].ty, columns[0][0])
    }

    /// The program's results, where the variables are each of `points`.
    pub(super) fn evaluate(
        &mut self,
        program: &Program,
        points: &[Point],
        updating: Updating,
    ) -> Evaluated<Vec<Column>> {
        let mut columns: Vec<Column> = Vec::with_capacity(program.steps.len());
        for (position, step) in program.steps.iter().enumerate() {
            let mut out = self.spare_columns.pop().unwrap_or_default();
            out.resize(points.len(), 0);
            {
                let operands: SmallVec<[&[u64]; 4]> = step
                    .operands
                    .iter()
                    .map(|operand| columns[*operand].as_slice())
                    .collect();
                let first = step
                    .operands
                    .first()
                    .map_or(step.expr, |operand| program.steps[*operand].expr);
                let expr = &self.pipeline[step.expr];
                if !arithmetic::compute(
                    &expr.kind,
                    self.pipeline[first].ty,
                    expr.ty,
                    &operands,
                    &mut out,
                ) {
                    let choices = &program.choices[position];
                    let is_used = |lane: &usize| {
                        let mut made = choices.iter();
                        made.all(|&(condition, holds)| (columns[condition][*lane] != 0) == holds)
                    };
                    stack::grow(|| match choices[..] {
                        [] => self.step(expr, &operands, points, updating, &mut out),
                        _ => {
                            let lanes: Vec<_> = (0..points.len()).filter(is_used).collect();
                            self.step_at(&lanes, expr, &operands, points, updating, &mut out)
                        }
                    })?;
                }
            }
            columns.push(out);
            let finished = step
                .operands
                .iter()
                .filter(|operand| program.steps[**operand].last_use == position);
            self.spare_columns.extend(
                finished
                    .map(|operand| std::mem::take(&mut columns[*operand]))
                    .filter(|column| !column.is_empty()),
            );
        }
        Ok(program
            .results
            .iter()
            .map(|result| columns[*result].clone())
            .collect())
    }

    /// [`Self::step`] in some lanes. The others give 0.
    fn step_at(
        &mut self,
        lanes: &[usize],
        expr: &Expr,
        operands: &[&[u64]],
        points: &[Point],
        updating: Updating,
        out: &mut Column,
    ) -> Evaluated<()> {
        let pick = |column: &&[u64]| lanes.iter().map(|&lane| column[lane]).collect();
        let operands: Vec<Column> = operands.iter().map(pick).collect();
        let operands: Vec<_> = operands.iter().map(Vec::as_slice).collect();
        let points: Vec<_> = lanes.iter().map(|&lane| points[lane]).collect();
        let mut values = vec![0; lanes.len()];
        if !lanes.is_empty() {
            self.step(expr, &operands, &points, updating, &mut values)?;
        }
        out.fill(0);
        for (&lane, value) in lanes.iter().zip(values) {
            out[lane] = value;
        }
        Ok(())
    }

    /// The expressions that are not arithmetic.
    fn step(
        &mut self,
        expr: &Expr,
        operands: &[&[u64]],
        points: &[Point],
        updating: Updating,
        out: &mut Column,
    ) -> Evaluated<()> {
        let coordinate = |value: i32| u64::from(value as u32);
        match &expr.kind {
            ExprKind::Constant(value) => out.fill(value.bits()),
            ExprKind::Variable(position) => out
                .iter_mut()
                .zip(points)
                .for_each(|(out, point)| *out = coordinate(point[*position])),
            ExprKind::Axis(domain, axis) => out.fill(coordinate(self.axes[domain.index()][*axis])),
            ExprKind::Param(param) => out.fill(self.arguments.param(*param).bits()),
            ExprKind::Extent(buffer, dimension) => {
                out.fill(self.arguments.extents(*buffer)[*dimension] as u64)
            }
            ExprKind::Read {
                source, element, ..
            } => self.read(
                *source,
                *element,
                &points_of(operands, points.len()),
                expr.span,
                updating,
                out,
            )?,
            ExprKind::Reduce {
                kind,
                domain,
                predicate,
                body,
            } => *out = self.reduce(*kind, *domain, *predicate, *body, points, updating)?,
            ExprKind::ExternCall(function, _) => self.call_function(*function, operands, out)?,
            ExprKind::Require {
                condition,
                message,
                shown,
                ..
            } => {
                if let Some(lane) = operands[0].iter().position(|holds| *holds == 0) {
                    let values = shown.iter().zip(&operands[2..]).map(|(value, column)| {
                        Scalar::from_bits(self.pipeline[*value].ty, column[lane]).to_string()
                    });
                    return fail(RequirementFailed {
                        pipeline: self.pipeline.name.text.clone(),
                        message: with_values(message, &values.collect::<Vec<_>>()),
                        at: self.pipeline[*condition].span,
                    });
                }
                out.copy_from_slice(operands[1]);
            }
            ExprKind::Print { words, shown, .. } => {
                for lane in (0..points.len()).filter(|&lane| operands[0][lane] != 0) {
                    let mut values = shown.iter().zip(&operands[2..]).map(|(value, column)| {
                        Scalar::from_bits(self.pipeline[*value].ty, column[lane]).to_string()
                    });
                    let words: Vec<_> = words
                        .iter()
                        .filter_map(|word| word.clone().or_else(|| values.next()))
                        .collect();
                    crate::runtime::print_line(&words.join(" "));
                }
                out.copy_from_slice(operands[1]);
            }
            _ => unreachable!("arithmetic has been computed"),
        }
        Ok(())
    }

    pub(super) fn read(
        &mut self,
        source: Source,
        element: usize,
        points: &[Point],
        at: Span,
        updating: Updating,
        out: &mut Column,
    ) -> Evaluated<()> {
        let func = match source {
            Source::Input(buffer) => return self.load(buffer, points, "reads", at, out),
            Source::Func(func) => func,
        };
        if let Some(buffer) = self.pipeline[func].outputs.first() {
            self.load(*buffer, points, "reads", at, out)?;
        }
        let (stage, slots) = match updating {
            Some((own, stage)) if own == func => (stage, self.inherit(func, stage, points)?),
            _ => (
                self.last_stage(func),
                self.fetch(func, self.last_stage(func), points)?,
            ),
        };
        let table = self.table(func, stage);
        out.iter_mut()
            .zip(slots)
            .for_each(|(out, slot)| *out = table.get(slot, element));
        Ok(())
    }
}
