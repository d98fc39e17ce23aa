//! Keeps the last tile of a row in vectors, by moving it back over the one before.
//!
//! A guarded tile would run as scalar loops, with everything that is computed in it. Computing a
//! point of a first definition twice does no harm, so only a row shorter than one tile needs them.
//!
//! ```text
//! for xo in 0..=(w - 1) / 16:                  if w >= 16:
//!   ... 16 * xo..=min(16 * xo + 15, w - 1)       for xo: ... min(16 * xo, w - 16) + (0..=15)
//!                                              else: ...
//! ```

use rustc_hash::FxHashMap;
use sylvite_verifier::stack::grow;

use super::NestBuilder;
use crate::lower::bounds::{Regions, Tile, widening_split};
use crate::lower::context::Context;
use crate::lower::inline::StageBody;
use crate::lower::stmt::{Block, Stmt};
use crate::pipeline::FuncId;
use crate::schedule::{Level, LoopKind, Partition, StageId, Tail, Transform};

/// Each stage that shifts copies all that is computed inside it.
const MOST_NESTED_SHIFTS: usize = 2;

impl<'a> NestBuilder<'a> {
    /// All the loops of one stage, or of several that share some.
    pub(super) fn build_stage(&mut self, cx: &mut Context, group: &[StageId]) -> Block {
        let Some((tile, regions)) = self.shifted(cx, group) else {
            return self.build_loops(cx, group, 0);
        };
        let extents = &self.regions.stage_loops(cx, group[0]).splits.extents;
        let is_wide = cx
            .algebra
            .ordered(extents[tile.variable.0], extents[tile.row.0]);
        let stack_left = self.stack_left;
        self.shifts += 1;
        let mut narrow = match cx.algebra.as_bool(is_wide) {
            Some(true) => Block::new(),
            _ => self.build_loops(cx, group, 0),
        };
        let narrow_stack_left = std::mem::replace(&mut self.stack_left, stack_left);
        let outer = std::mem::replace(&mut self.regions, regions);
        let wide = self.build_loops(cx, group, 0);
        self.regions = outer;
        self.shifts -= 1;
        self.stack_left = self.stack_left.min(narrow_stack_left);
        make_compact(cx, &mut narrow, tile.is_one_vector);
        Stmt::choose(&cx.algebra, is_wide, wide, narrow)
    }

    /// The tile that should shift, and the regions when it does.
    fn shifted(&mut self, cx: &mut Context, group: &[StageId]) -> Option<(Tile, Regions<'a>)> {
        let &[stage @ StageId { index: 0, .. }] = group else {
            return None;
        };
        let plan = self.regions.places.stage_plan(stage);
        let tile = Tile::of(plan)?;
        let loops = self.regions.stage_loops(cx, stage);
        let is_guarded = |transform: &Transform| !matches!(transform, Transform::Split { tail, .. } if *tail != Tail::Guard);
        let [length, row] = [tile.variable, tile.row].map(|each| loops.splits.extents[each.0]);
        let excess = cx.algebra.remainder(row, length);
        let is_wide = cx.algebra.ordered(length, row);
        if self.shifts >= MOST_NESTED_SHIFTS
            || self.kernel().is_some()
            || plan.loops.iter().any(|each| each.kind.is_gpu())
            || !matches!(self.regions.stages.get(stage).body, StageBody::Store { .. })
            || !plan.transforms.iter().all(is_guarded)
            || cx.algebra.as_index(length).is_none()
            || cx.algebra.as_index(excess) == Some(0)
            || cx.algebra.as_bool(is_wide) == Some(false)
        {
            return None;
        }
        // Partitioning moves a lone vector inwards by itself.
        let slices = plan
            .loops
            .iter()
            .position(|each| each.variable == tile.slices);
        let is_lone_vector = tile.is_one_vector
            && slices.is_some_and(|depth| {
                plan.loops[depth].kind == LoopKind::Serial
                    && plan.variables[tile.slices.0].partition != Partition::Never
                    && plan.loops[depth..].iter().all(|each| {
                        let name = plan.variables[each.variable.0].name.text.clone();
                        let residents = &self.regions.places.residents;
                        plan.prefetches
                            .iter()
                            .all(|prefetch| prefetch.at.text != name)
                            && !residents.contains_key(&Level::Loop(stage, name))
                    })
            });
        if is_lone_vector {
            return None;
        }
        let mut regions = self.regions.shifted(stage, tile);
        self.funcs_inside(cx, stage)
            .into_iter()
            .all(|func| self.keeps_shape(cx, func, stage, &mut regions))
            .then_some((tile, regions))
    }

    fn funcs_inside(&self, cx: &Context, stage: StageId) -> Vec<FuncId> {
        let steps = FxHashMap::from_iter([(stage, 0)]);
        let is_inside = |other: &&StageId| {
            other.index == 0
                && **other != stage
                && self
                    .regions
                    .places
                    .enclosing_step(**other, &steps)
                    .is_some()
        };
        let inside = cx.plan.order.iter().filter(is_inside);
        inside.map(|inner| inner.func).collect()
    }

    /// Whether a func inside `stage` needs no more of anything when tiles start anywhere.
    fn keeps_shape(
        &mut self,
        cx: &mut Context,
        func: FuncId,
        stage: StageId,
        shifted: &mut Regions,
    ) -> bool {
        let plan = cx.func_plan(func);
        let mut own = (0..plan.stages.len()).map(|index| StageId { func, index });
        if plan.store != plan.compute || own.any(|own| widening_split(cx, own).is_some()) {
            return false;
        }
        // The regions of those further in follow from these.
        if !matches!(plan.compute, Level::Loop(host, _) if host == stage) {
            return true;
        }
        let place = shifted.places.place(&plan.compute);
        let before = self.regions.of(cx, func, place);
        let after = shifted.of(cx, func, place);
        before.stored.iter().zip(&after.stored).all(|sides| {
            let [before, after] = [*sides.0, *sides.1].map(|side| cx.algebra.size(side));
            cx.algebra.greatest(after) <= cx.algebra.greatest(before)
        })
    }
}

/// A row that is shorter than a tile has no whole tile, nor a whole vector if that is the tile.
fn make_compact(cx: &mut Context, block: &mut Block, has_no_vector: bool) {
    for stmt in block {
        if let Stmt::For(each) = stmt {
            let is_ragged = each.is_expanded() && each.constant_size(&mut cx.algebra).is_none();
            if is_ragged && (has_no_vector || each.kind == LoopKind::Unrolled) {
                each.kind = LoopKind::Serial;
            }
            each.is_edge |= has_no_vector && !each.is_expanded();
        }
        for inner in stmt.blocks_mut() {
            grow(|| make_compact(cx, inner, has_no_vector));
        }
    }
}
