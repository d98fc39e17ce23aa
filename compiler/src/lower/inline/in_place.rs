//! A stored func is computed over a whole box, which holds points that a `where` skips. If that
//! would call extern code or check a `require`, a read under a `where` does not use the storage:
//! it computes its one point in place, as if the func were inlined.

use super::{Frame, Inliner, Stages};
use crate::lower::algebra::{Expr, Type};
use crate::lower::context::Context;
use crate::pipeline::{Body, Definition, ExprKind, FuncId};
use crate::schedule::Level;

/// A stage that would take more steps than this to compute stored funcs in place loads them.
const MOST_STEPS_IN_PLACE: usize = 20_000;

/// Whether one point of a stored func can be computed without the others, and without the funcs
/// that are computed inside its loops.
pub(super) fn is_pointwise(cx: &Context, stages: &Stages, func: FuncId) -> bool {
    let Body::Definitions(definitions) = &cx.pipeline[func].body else {
        return false;
    };
    let plan = cx.func_plan(func);
    let is_own_point = |definition: &Definition| {
        let mut coordinates = definition.coordinates.iter().enumerate();
        definition.scattered.is_empty()
            && coordinates
                .all(|(at, &coordinate)| cx.pipeline[coordinate].kind == ExprKind::Variable(at))
    };
    cx.pipeline[func].outputs.is_empty()
        && plan.dump.is_none()
        && plan.stages.iter().all(|stage| stage.compute_with.is_none())
        && definitions.iter().all(is_own_point)
        && (cx.plan.order.iter()).all(|other| {
            host(cx, other.func) != Some(func) || stages.pointwise.contains(&other.func)
        })
}

/// The func in whose loops a stored one is computed.
fn host(cx: &Context, func: FuncId) -> Option<FuncId> {
    match cx.func_plan(func).compute {
        Level::Root => None,
        Level::Loop(stage, _) => Some(stage.func),
    }
}

impl Inliner<'_, '_> {
    /// Whether a read of this stored func computes its point.
    pub(super) fn computes_in_place(&self, func: FuncId) -> bool {
        let is_hosted = || host(self.cx, func).is_some_and(|host| self.in_place.contains(&host));
        self.earlier.is_some_and(|stages| {
            self.filter.skips_points
                && stages.pointwise.contains(&func)
                && (stages.with_effects.contains(&func) || is_hosted())
        })
    }

    pub(super) fn has_too_much_in_place(&self) -> bool {
        self.steps_in_place > MOST_STEPS_IN_PLACE
    }

    /// The elements of a func at one point, after all its definitions.
    pub(super) fn point_of(&mut self, id: FuncId, point: &[Expr]) -> Vec<Expr> {
        let func = &self.cx.pipeline[id];
        let Body::Definitions(definitions) = &func.body else {
            unreachable!("an extern stage is never inlined")
        };
        let depth = self.in_place.len();
        if self.cx.plan.funcs[id.index()].is_some() {
            self.in_place.push(id);
        }
        let mut frame = Frame {
            variables: point.to_vec(),
            ..Frame::default()
        };
        let mut elements = match &definitions[0].values[..] {
            [] => func
                .types
                .iter()
                .map(|&ty| self.cx.algebra.integer(Type::Value(ty), 0))
                .collect(),
            values => self.values(values, &mut frame),
        };
        for update in &definitions[1..] {
            elements = self.update(id, update, elements, &frame);
        }
        self.in_place.truncate(depth);
        elements
    }
}
