//! The extra points of `round_up` and `shift_inwards`, whose values nothing needs.
//!
//! A stage may compute those from storage that was allocated and never written. So its tails widen
//! the allocation of a producer outside its loops, and not what that producer computes or reads.
//!
//! ```text
//! q(x) = p(x) + 1, of 13 points         allocate p(0..=15);  produce p(0..=12)
//! q.vectorize(x, 8, round_up)           allocate q(0..=15);  produce q(0..=15)
//! ```

use super::{Place, Regions, Scope, include, intervals_of, widening_split};
use crate::lower::algebra::{Algebra, Expr, Interval, Op, Type};
use crate::lower::context::Context;
use crate::lower::inline::{Stage, StageBody};
use crate::pipeline::{BinaryOp, FuncId, Source};
use crate::schedule::{Level, StageId};

/// Whether a stage is safe to evaluate on any bits in place of the stored funcs that it reads.
fn tolerates_padding(algebra: &Algebra, stage: &Stage) -> bool {
    let nodes = algebra.nodes_of(&stage.body.exprs());
    let is_promised = |&expr: &Expr| {
        matches!(algebra[expr].op, Op::Read(..)) && algebra.range(expr) != algebra.ty(expr).range()
    };
    // What guards these against a trap may have been dropped, on the strength of such a promise.
    let has_promise = nodes.iter().any(is_promised);
    let is_safe = |&expr: &Expr| {
        let node = &algebra[expr];
        match node.op {
            _ if !algebra.is_pinned(expr) => true,
            _ if node.ty == Type::Index || algebra.has_effect(expr) => false,
            Op::Binary(BinaryOp::Divide | BinaryOp::Remainder) if !node.ty.is_float() => {
                !has_promise || !algebra.is_pinned(node.operands[1])
            }
            Op::Cast if !node.ty.is_float() => {
                !has_promise || !algebra.ty(node.operands[0]).is_float()
            }
            _ => true,
        }
    };
    matches!(stage.body, StageBody::Store { .. }) && nodes.iter().all(is_safe)
}

impl Regions<'_> {
    /// Whether the tails of `consumer` read `func` where it has not been computed.
    pub(super) fn reads_padding(&mut self, cx: &Context, consumer: StageId, func: FuncId) -> bool {
        if widening_split(cx, consumer).is_none() || !cx.pipeline[func].outputs.is_empty() {
            return false;
        }
        let is_inside = match cx.func_plan(func).compute {
            Level::Root => false,
            Level::Loop(host, _) => {
                let outermost = |stage| self.places.place_of_loop(stage, 0);
                outermost(host) == outermost(consumer)
            }
        };
        let stage = self.stages.get(consumer);
        let known = self.cache.tolerant.entry(consumer);
        !is_inside && *known.or_insert_with(|| tolerates_padding(&cx.algebra, stage))
    }

    /// What the storage of `func` must hold during one run of the code at `place`.
    pub(crate) fn allocated(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        place: Place,
    ) -> Vec<Interval> {
        let mut allocated = self.of(cx, func, place).stored.clone();
        for &consumer in self.stages.consumers(func) {
            if !self.reads_padding(cx, consumer, func) {
                continue;
            }
            let mut scope = self.scope(cx, consumer, place);
            let reads = self.stages.get(consumer).reads.iter();
            for read in reads.filter(|read| read.source == Source::Func(func)) {
                let region = self.accessed(cx, read, &mut scope);
                include(
                    &mut cx.algebra,
                    &mut allocated,
                    &region.intervals,
                    region.happens,
                );
            }
        }
        allocated
    }

    /// The scope of a stage at a place outside its loops, without the points that its tails add.
    pub(super) fn unpadded_scope(&mut self, cx: &mut Context, id: StageId, place: Place) -> Scope {
        let stage = self.stages.get(id);
        let regions = self.of(cx, id.func, place);
        let asked = &regions.stages[id.index].asked;
        Scope {
            intervals: intervals_of(stage, asked, &stage.axis_ranges()),
            ..self.scope(cx, id, place)
        }
    }
}
