//! The directives that widen a func's region: `bound`, `bound_extent`, `align_extent` and
//! `align_bounds`.
//!
//! A region that is given an extent grows upwards. Near the end of all that is needed it grows
//! downwards instead, so the inputs need be no larger unless the whole is too short.
//!
//! ```text
//! f.compute_at(out, xo).bound_extent(x, 8)        produce f(min(8 * xo, width - 8) + (0..=7))
//! ```

use sylvite_verifier::diag::Span;

use super::{Place, Regions};
use crate::lower::algebra::{Algebra, Expr, Interval};
use crate::lower::context::Context;
use crate::lower::errors;
use crate::lower::inline::entry_index;
use crate::lower::stmt::Block;
use crate::pipeline::FuncId;
use crate::schedule::{DimensionPlan, ExtentRule};

impl Regions<'_> {
    /// Also gives the last directive that changed something.
    pub(super) fn apply_bounds(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        place: Place,
        mut intervals: Vec<Interval>,
    ) -> (Vec<Interval>, Option<Span>) {
        let mut directive = None;
        for (dimension, plan) in cx.func_plan(func).dimensions.iter().enumerate() {
            let mut interval = bounded(cx, plan, intervals[dimension]);
            let mut last = plan.bound.map(|bound| bound.2);
            if let Some((rule, span)) = plan.extent {
                interval = self.with_extent(cx, (func, dimension), place, interval, rule);
                last = Some(span);
            }
            if let Some((modulus, remainder, span)) = plan.align_bounds {
                interval = aligned(&mut cx.algebra, interval, modulus, remainder);
                last = Some(span);
            }
            if std::mem::replace(&mut intervals[dimension], interval) != interval {
                directive = last;
            }
        }
        (intervals, directive)
    }

    fn with_extent(
        &mut self,
        cx: &mut Context,
        (func, dimension): (FuncId, usize),
        place: Place,
        needed: Interval,
        rule: ExtentRule,
    ) -> Interval {
        let plan = cx.func_plan(func);
        let step = match rule {
            ExtentRule::Exactly(size) => {
                let size = entry_index(cx, size);
                cx.algebra.at_least(size, 1)
            }
            ExtentRule::MultipleOf(multiple) => cx.algebra.index(multiple),
        };
        let size_for = |algebra: &mut Algebra, interval, is_one_run| {
            let size = algebra.size(interval);
            match rule {
                ExtentRule::Exactly(_) if is_one_run => step,
                ExtentRule::Exactly(_) => algebra.max(size, step),
                ExtentRule::MultipleOf(multiple) => algebra.round_up(size, multiple),
            }
        };
        let is_one_run = place == self.places.place(&plan.compute);
        if place == Place::Root {
            let size = size_for(&mut cx.algebra, needed, is_one_run);
            return cx.algebra.interval_of_size(needed.first, size);
        }
        let all = self.needed_by_consumers(cx, func, Place::Root).intervals[dimension];
        let all = bounded(cx, &plan.dimensions[dimension], all);
        let algebra = &mut cx.algebra;
        let whole_size = size_for(algebra, all, false);
        let whole = algebra.interval_of_size(all.first, whole_size);
        if is_one_run {
            let size = size_for(algebra, needed, true);
            let end = algebra.offset(whole.last, 1);
            let latest = algebra.subtract(end, size);
            let first = algebra.min(needed.first, latest);
            return algebra.interval_of_size(first, size);
        }
        let slack = algebra.offset(step, -1);
        let first = algebra.subtract(needed.first, slack);
        let last = algebra.add(needed.last, slack);
        // A run moves down only as far as the end makes it.
        let latest = algebra.subtract(whole.last, slack);
        let first = match rule {
            ExtentRule::Exactly(_) => algebra.min(needed.first, latest),
            ExtentRule::MultipleOf(_) => algebra.max(first, whole.first),
        };
        Interval {
            first,
            last: algebra.min(last, whole.last),
        }
    }

    /// Checks that each `bound_extent` holds what this run of the func needs.
    pub(crate) fn check_extents(&mut self, cx: &mut Context, func: FuncId) -> Block {
        let plan = cx.func_plan(func);
        let mut checks = Block::new();
        for (at, dimension) in plan.dimensions.iter().enumerate() {
            if let Some((ExtentRule::Exactly(size), span)) = dimension.extent {
                let regions = self.of(cx, func, self.places.place(&plan.compute));
                let needed = bounded(cx, dimension, regions.needed.intervals[at]);
                let sizes = [cx.algebra.size(needed), entry_index(cx, size)];
                checks.extend(check_extent(
                    cx,
                    (func, at),
                    regions.needed.happens,
                    sizes,
                    span,
                ));
            }
        }
        checks
    }
}

/// Checks that a dimension of a func needs no more than the size that a directive gives it.
pub(in crate::lower) fn check_extent(
    cx: &mut Context,
    (func, dimension): (FuncId, usize),
    happens: Expr,
    [needed, size]: [Expr; 2],
    at: Span,
) -> Block {
    let fits = cx.algebra.ordered(needed, size);
    let (func, variable) = cx.dimension_names(func, dimension);
    cx.check(happens, fits, &[needed, size], move |values| {
        errors::ExtentTooSmall {
            func: func.clone(),
            variable: variable.clone(),
            needed: values[0].clone(),
            size: values[1].clone(),
            at,
        }
    })
}

fn bounded(cx: &mut Context, plan: &DimensionPlan, needed: Interval) -> Interval {
    let Some((start, size, _)) = plan.bound else {
        return needed;
    };
    let start = entry_index(cx, start);
    let size = entry_index(cx, size);
    cx.algebra.interval_of_size(start, size)
}

fn aligned(algebra: &mut Algebra, interval: Interval, modulus: i64, remainder: i64) -> Interval {
    let [first, end] = [(interval.first, 1 - modulus), (interval.last, 1)].map(|(end, shift)| {
        let moved = algebra.offset(end, shift - remainder);
        let aligned = algebra.round_up(moved, modulus);
        algebra.offset(aligned, remainder)
    });
    Interval {
        first,
        last: algebra.offset(end, -1),
    }
}
