//! Visits the points of a domain inside an expression, with accumulators that never touch memory.

use rustc_hash::FxHashMap;

use super::reduce::Reducer;
use super::{Frame, Inliner, entry_index};
use crate::lower::algebra::{Expr, I32, Interval, Op};
use crate::pipeline::{Definition, DomainId, ExprId, FuncId};

/// A reduction over at most this many points is written out, not looped over.
const MOST_POINTS_TO_EXPAND: i64 = 32;

struct Fold<'a> {
    step: Step<'a>,
    domain: Option<DomainId>,
    predicate: Option<ExprId>,
    axes: Vec<Interval>,
    is_expanded: bool,
    /// The values that the points have given.
    terms: Vec<Expr>,
}

pub(super) struct Folded {
    pub state: Vec<Expr>,
    pub terms: Vec<Expr>,
}

/// What one point does to the accumulators.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Reduce(Reducer, ExprId),
    /// Gives the elements of a func these values.
    Update(FuncId, &'a [ExprId]),
}

impl Inliner<'_, '_> {
    pub(super) fn axis_ranges(&mut self, domain: DomainId) -> Vec<Interval> {
        let axes = self.cx.pipeline[domain].axes.iter();
        axes.map(|axis| {
            let first = entry_index(self.cx, axis.start);
            let end = entry_index(self.cx, axis.end);
            Interval {
                first,
                last: self.cx.algebra.offset(end, -1),
            }
        })
        .collect()
    }

    /// The elements of `func` at the point of `frame`, after an update that writes no other point.
    pub(super) fn update(
        &mut self,
        func: FuncId,
        update: &Definition,
        elements: Vec<Expr>,
        frame: &Frame,
    ) -> Vec<Expr> {
        self.fold(
            Step::Update(func, &update.values),
            update.domain,
            update.predicate,
            elements,
            frame,
        )
        .state
    }

    pub(super) fn fold(
        &mut self,
        step: Step,
        domain: Option<DomainId>,
        predicate: Option<ExprId>,
        initial: Vec<Expr>,
        frame: &Frame,
    ) -> Folded {
        let axes = domain.map_or_else(Vec::new, |domain| self.axis_ranges(domain));
        let algebra = &mut self.cx.algebra;
        let points = axes.iter().try_fold(1, |points: i64, &axis| {
            let size = algebra.size(axis);
            points.checked_mul(algebra.as_index(size)?.max(1))
        });
        let outer = self.happens;
        for &axis in &axes {
            let is_occupied = algebra.is_occupied(axis);
            self.happens = algebra.and(self.happens, is_occupied);
        }
        let is_expanded = points.is_some_and(|points| points <= MOST_POINTS_TO_EXPAND);
        let mut fold = Fold {
            step,
            domain,
            predicate,
            axes,
            is_expanded,
            terms: Vec::new(),
        };
        let state = self.fold_axes(&mut fold, &[], initial, frame);
        self.happens = outer;
        Folded {
            state,
            terms: fold.terms,
        }
    }

    /// Folds over the axes before those that `point` fixes.
    fn fold_axes(
        &mut self,
        fold: &mut Fold,
        point: &[Expr],
        state: Vec<Expr>,
        frame: &Frame,
    ) -> Vec<Expr> {
        let Some((domain, axis)) = fold
            .domain
            .zip((fold.axes.len() - point.len()).checked_sub(1))
        else {
            return self.fold_point(fold, point, &state, frame);
        };
        let range = fold.axes[axis];
        let visit = |inliner: &mut Self, fold: &mut Fold, coordinate: Expr, state: Vec<Expr>| {
            let coordinate = inliner.cx.algebra.cast(I32, coordinate);
            inliner.fold_axes(fold, &[&[coordinate], point].concat(), state, frame)
        };
        if fold.is_expanded {
            let size = self.cx.algebra.size(range);
            return (0..self.cx.algebra.as_index(size).unwrap_or(0)).fold(state, |state, step| {
                let coordinate = self.cx.algebra.offset(range.first, step);
                visit(self, fold, coordinate, state)
            });
        }

        let algebra = &mut self.cx.algebra;
        let counter =
            algebra.new_fold_counter(&self.cx.pipeline[domain].axes[axis].name.text, range);
        let types: Vec<_> = state.iter().map(|&value| algebra.ty(value)).collect();
        let accumulators: Vec<_> = types
            .iter()
            .enumerate()
            .map(|(element, &ty)| {
                let stored = match (fold.step, self.earlier) {
                    (Step::Update(func, _), Some(stages)) => stages.value_range(func, element),
                    (Step::Reduce(reducer, _), _) => reducer.range(ty),
                    _ => None,
                };
                algebra.new_accumulator(ty, stored.unwrap_or(ty.range()))
            })
            .collect();
        let current = accumulators
            .iter()
            .map(|&accumulator| algebra.variable(accumulator))
            .collect();
        let coordinate = algebra.variable(counter);
        let next = visit(self, fold, coordinate, current);

        let algebra = &mut self.cx.algebra;
        let operands = [&[range.first, range.last], &state[..], &next].concat();
        let whole = algebra.make(
            Op::Fold {
                counter,
                accumulators: accumulators.into(),
            },
            types[0],
            &operands,
        );
        types
            .iter()
            .enumerate()
            .map(|(at, &ty)| algebra.make(Op::Result(at), ty, &[whole]))
            .collect()
    }

    fn fold_point(
        &mut self,
        fold: &mut Fold,
        point: &[Expr],
        state: &[Expr],
        outer: &Frame,
    ) -> Vec<Expr> {
        let mut frame = Frame {
            variables: outer.variables.clone(),
            axes: outer.axes.clone(),
            updated: match fold.step {
                Step::Update(func, _) => Some((func, state.to_vec())),
                Step::Reduce(..) => outer.updated.clone(),
            },
            is_strict: outer.is_strict,
            done: FxHashMap::default(),
        };
        frame
            .axes
            .extend(fold.domain.map(|domain| (domain, point.to_vec())));
        let outer_filter = self.filter.clone();
        let mut guard = self.filter_by(fold.predicate, state, &mut frame);
        let mut values = match fold.step {
            Step::Reduce(_, body) => vec![self.value(body, &mut frame)],
            Step::Update(_, values) => self.values(values, &mut frame),
        };
        self.filter = outer_filter;
        let algebra = &mut self.cx.algebra;
        guard.protect(algebra, &mut values, &mut self.accesses);
        fold.terms.extend(&values);
        if let Step::Reduce(reducer, _) = fold.step {
            values = reducer.step(algebra, point, state, values[0]);
        }
        if outer.is_strict {
            values
                .iter_mut()
                .for_each(|value| *value = algebra.strict(*value));
        }
        let next = values.into_iter().zip(state);
        next.map(|(next, &kept)| algebra.select(guard.condition, next, kept))
            .collect()
    }
}
