//! Finds the axes of an update whose iterations may touch each other's points.
//!
//! Coordinates are compared as linear forms. An axis is free of hazards when no two iterations
//! that differ in it can meet: its loops may then run in any order, or at once.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use crate::pipeline::{Definition, DomainId, ExprId, ExprKind, FuncId, Pipeline, Source};
use crate::range::{self, gcd};

/// Why the iterations of a loop depend on each other.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hazard {
    /// Two of them may write one point.
    Write,
    /// One may read, here, what another writes.
    Read(Span),
    /// The same, in the `where` clause.
    Predicate(Span),
}

/// The hazard of each axis of `domain`, over which `update` of `func` runs, between iterations
/// that differ in only the first `free` axes.
pub(crate) fn of_axes(
    pipeline: &Pipeline,
    func: FuncId,
    update: &Definition,
    domain: DomainId,
    free: usize,
) -> Vec<Option<Hazard>> {
    let in_predicate = pipeline.reads_of(func, update.predicate);
    let reads = pipeline.reads_of(func, update.parts());
    let forms = Forms::new(pipeline, func, update, domain, free, &reads);
    let mut hazards = vec![None; pipeline[domain].axes.len()];
    let mut record = |coordinates: &[ExprId], hazard: Hazard| {
        for (written, _) in update.points() {
            let shared = forms.axes_shared_on_meeting(written, coordinates);
            for (slot, _) in hazards
                .iter_mut()
                .zip(shared)
                .filter(|(_, is_shared)| !is_shared)
            {
                slot.get_or_insert(hazard);
            }
        }
    };
    let operands = |read: ExprId| pipeline[read].kind.operands();
    for &read in &in_predicate {
        record(&operands(read), Hazard::Predicate(pipeline[read].span));
    }
    for (written, _) in update.points() {
        record(written, Hazard::Write);
    }
    for &read in &reads {
        record(&operands(read), Hazard::Read(pipeline[read].span));
    }
    hazards
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    /// Something that no axis changes.
    Fixed(ExprId),
    Axis(usize),
}

type Linear = range::Linear<Term>;

fn axes_of(form: &Linear) -> impl Iterator<Item = (usize, i64)> + '_ {
    form.terms
        .iter()
        .filter_map(|&(term, coefficient)| match term {
            Term::Axis(axis) => Some((axis, coefficient)),
            Term::Fixed(_) => None,
        })
}

fn without_axes(form: &Linear) -> Linear {
    form.partition(|term| matches!(term, Term::Axis(_))).1
}

struct Forms {
    /// Lacks the expressions that vary in some other way.
    linear: FxHashMap<ExprId, Linear>,
    /// The first and last value of each axis.
    ranges: Vec<Option<(Linear, Linear)>>,
}

impl Forms {
    fn new(
        pipeline: &Pipeline,
        func: FuncId,
        update: &Definition,
        domain: DomainId,
        free: usize,
        reads: &[ExprId],
    ) -> Self {
        let axes = &pipeline[domain].axes;
        let limits = axes.iter().flat_map(|axis| [axis.start, axis.end]);
        let all = pipeline.reachable(
            update
                .points()
                .flat_map(|(coordinates, _)| coordinates)
                .chain(reads)
                .copied()
                .chain(limits),
        );
        let representatives = pipeline.representatives(&all);
        let mut forms = Self {
            linear: FxHashMap::default(),
            ranges: Vec::new(),
        };
        for expr in all {
            let form = match &pipeline[expr].kind {
                ExprKind::Axis(owner, _) if *owner != domain => None,
                ExprKind::Axis(_, axis) if *axis < free => Some(Linear::atom(Term::Axis(*axis))),
                ExprKind::Read { source, .. } if *source == Source::Func(func) => None,
                kind => pipeline
                    .linear_form(expr, |operand| forms.linear.get(&operand))
                    .or_else(|| {
                        let is_fixed = |operand| {
                            forms
                                .linear
                                .get(operand)
                                .is_some_and(|form| axes_of(form).next().is_none())
                        };
                        kind.operands()
                            .iter()
                            .all(is_fixed)
                            .then(|| Linear::atom(Term::Fixed(representatives[&expr])))
                    }),
            };
            forms.linear.extend(form.map(|form| (expr, form)));
        }
        let range = |start, end| {
            let last = forms
                .linear
                .get(end)?
                .clone()
                .plus(&Linear::constant(1), -1);
            Some((forms.linear.get(start)?.clone(), last))
        };
        forms.ranges = axes
            .iter()
            .map(|axis| range(&axis.start, &axis.end))
            .collect();
        forms
    }

    /// For each axis, whether two iterations must agree in it for `a` in one to be `b` in the other.
    fn axes_shared_on_meeting(&self, a: &[ExprId], b: &[ExprId]) -> Vec<bool> {
        let pair = |(a, b)| Some((self.linear.get(a)?, self.linear.get(b)?));
        let pairs: Vec<(&Linear, &Linear)> = a.iter().zip(b).filter_map(pair).collect();
        let never_meet = pairs
            .iter()
            .any(|(a, b)| interleaved(a, b) || self.always_less(a, b) || self.always_less(b, a));
        let mut shared = vec![never_meet; self.ranges.len()];
        while let Some(axis) = pairs
            .iter()
            .filter(|(a, b)| a == b)
            .find_map(|(a, _)| self.dominant_axis(a, &shared))
        {
            shared[axis] = true;
        }
        shared
    }

    /// The axis, of those not yet `shared`, whose one step the others cannot make up for.
    fn dominant_axis(&self, form: &Linear, shared: &[bool]) -> Option<usize> {
        let open = || axes_of(form).filter(|(axis, _)| !shared[*axis]);
        let (largest, step) = open().max_by_key(|(_, coefficient)| coefficient.abs())?;
        let reach = |(axis, coefficient): (usize, i64)| {
            let (first, last) = self.ranges[axis].as_ref()?;
            let steps = last.clone().plus(first, -1).as_constant()?.max(0);
            Some(i128::from(steps) * i128::from(coefficient.abs()))
        };
        let others: Option<i128> = open().filter(|(axis, _)| *axis != largest).map(reach).sum();
        (others? < step.abs().into()).then_some(largest)
    }

    fn always_less(&self, a: &Linear, b: &Linear) -> bool {
        let gap = || {
            self.extreme(b, -1)?
                .plus(&self.extreme(a, 1)?, -1)
                .as_constant()
        };
        gap().is_some_and(|gap| gap > 0)
    }

    /// The greatest value of `form` if `sign` is positive, else the least.
    fn extreme(&self, form: &Linear, sign: i64) -> Option<Linear> {
        axes_of(form).try_fold(without_axes(form), |sum, (axis, coefficient)| {
            let (first, last) = self.ranges[axis].as_ref()?;
            let end = if coefficient * sign > 0 { last } else { first };
            sum.plus(end, coefficient).within_i32()
        })
    }
}

/// Whether `a` and `b` step past each other, as `2 * r` and `2 * r + 1` do.
fn interleaved(a: &Linear, b: &Linear) -> bool {
    let steps = axes_of(a).chain(axes_of(b));
    let step = steps.fold(0, |step, (_, coefficient)| {
        gcd(step, coefficient.unsigned_abs())
    });
    let offset = without_axes(a).plus(&without_axes(b), -1).as_constant();
    offset.is_some_and(|offset| step != 0 && offset.unsigned_abs() % step != 0)
}
