//! Refuses a vectorized or unrolled loop that could be too long.

use crate::lower::algebra::{Interval, Printer};
use crate::lower::bounds::Regions;
use crate::lower::context::Context;
use crate::lower::errors;
use crate::schedule::{LoopKind, Origin, StageId, Transform};

const MOST_LANES: i128 = 512;
const MOST_COPIES: i128 = 4096;

/// A vectorized or unrolled loop needs a small constant limit on its extent.
pub(super) fn check_expandable(
    cx: &mut Context,
    regions: &mut Regions,
    stage: StageId,
    depth: usize,
    range: Interval,
) {
    let plan = regions.places.stage_plan(stage);
    let each = plan.loops[depth];
    let (directive, limit) = match each.kind {
        LoopKind::Vectorized => ("vectorize", MOST_LANES),
        LoopKind::Unrolled => ("unroll", MOST_COPIES),
        _ => return,
    };
    let loops = regions.stage_loops(cx, stage);
    let size = cx.algebra.size(range);
    let extent = loops.splits.extents[each.variable.0];
    if cx.algebra.greatest(size).min(cx.algebra.greatest(extent)) <= limit {
        return;
    }
    let name = &plan.variables[each.variable.0].name;
    let func = cx.pipeline[stage.func].name.text.clone();
    let variable = name.text.clone();
    let at = each.span.unwrap_or(name.span);
    let is_constant = cx.algebra.as_index(extent).is_some();
    let extent = Printer::text(&cx.algebra, extent);
    let is_factor = |transform: &Transform| matches!(transform, Transform::Split { inner, .. } if *inner == each.variable);
    let with_factor = format!("factor, as in `{directive}({variable}, 8)`");
    let advice = match plan.variables[each.variable.0].origin {
        _ if plan.transforms.iter().any(is_factor) => {
            format!("use a constant factor of at most {limit}; a `const` can be set with `-D`")
        }
        _ if is_constant => format!("give a smaller {with_factor}"),
        Origin::Pure(_) => {
            format!("give a {with_factor}, or fix the func's extent with `bound({variable}, 0, N)`")
        }
        _ => format!("give a {with_factor}"),
    };
    if is_constant {
        cx.report(errors::ExpansionTooLarge {
            advice,
            directive,
            func,
            variable,
            extent,
            limit,
            at,
        });
    } else {
        cx.report(errors::ExtentNotConstant {
            advice,
            directive,
            func,
            variable,
            extent,
            at,
            origin: name.span,
        });
    }
}
