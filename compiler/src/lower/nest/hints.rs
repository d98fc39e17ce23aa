//! Builds prefetches, and notes the hints that have no effect in any version of their loop.

use sylvite_verifier::diag::{Diagnostic, Span};

use super::NestBuilder;
use crate::lower::algebra::{BOOL, Interval, Op, Rewrite, Substitution, Var};
use crate::lower::bounds::Place;
use crate::lower::context::{Context, func_plan};
use crate::lower::errors;
use crate::lower::inline::entry_index;
use crate::lower::stmt::{Block, Stmt, all_exprs};
use crate::pipeline::{BinaryOp, Source};
use crate::schedule::{LoopVariable, Prefetch, StageId};

const CACHE_LINE_BYTES: i64 = 64;

impl NestBuilder<'_> {
    /// `complaint` is `None` if the hint has an effect here.
    fn note_hint(&mut self, at: Span, complaint: Option<Diagnostic>) {
        match complaint {
            Some(_) => _ = self.hints.entry(at).or_insert(complaint),
            None => _ = self.hints.insert(at, None),
        }
    }

    pub(super) fn note_partition(
        &mut self,
        cx: &Context,
        variable: &LoopVariable,
        counter: Var,
        body: &Block,
    ) {
        let Some(at) = variable.demanded else { return };
        let algebra = &cx.algebra;
        let has_edge = all_exprs(algebra, body).into_iter().any(|expr| {
            let is_clamp = matches!(algebra[expr].op, Op::Binary(BinaryOp::Min | BinaryOp::Max));
            (is_clamp || algebra.ty(expr) == BOOL) && algebra.depends_on(expr, counter)
        });
        let variable = variable.name.text.clone();
        let complaint = errors::NothingToPartition { variable, at };
        self.note_hint(at, (!has_edge).then(|| complaint.into()));
    }

    /// Those that start the body of one of the stage's loops.
    pub(super) fn prefetches(&mut self, cx: &mut Context, stage: StageId, depth: usize) -> Block {
        let plan = self.regions.places.stage_plan(stage);
        let name = &plan.variables[plan.loops[depth].variable.0].name.text;
        let mut block = Block::new();
        for prefetch in plan.prefetches.iter().filter(|each| each.at.text == *name) {
            let place = self.regions.places.place_of_loop(stage, depth);
            let fetched = self.prefetch(cx, stage, place, prefetch);
            let array = match prefetch.source {
                Source::Input(buffer) => cx.pipeline[buffer].name.text.clone(),
                Source::Func(func) => cx.pipeline[func].name.text.clone(),
            };
            let at = prefetch.span;
            let complaint = |&reason| errors::NothingToPrefetch { array, reason, at }.into();
            self.note_hint(at, fetched.as_ref().err().map(complaint));
            block.extend(fetched.unwrap_or_default());
        }
        block
    }

    /// Fails with the reason why there is nothing to fetch.
    fn prefetch(
        &mut self,
        cx: &mut Context,
        stage: StageId,
        place: Place,
        prefetch: &Prefetch,
    ) -> Result<Block, &'static str> {
        let places = &self.regions.places;
        match prefetch.source {
            _ if self.kernel().is_some() => return Err("the loop runs in a kernel"),
            Source::Func(func) if cx.plan.funcs[func.index()].is_none() => {
                return Err("it is not stored");
            }
            Source::Func(func) if places.is_within(&func_plan(places.plan, func).store, place) => {
                return Err("it is stored inside that loop");
            }
            _ => {}
        }
        let region = self.regions.touched(cx, prefetch.source, place);
        let region = region.ok_or("that loop does not access it")?;
        let loops = self.regions.stage_loops(cx, stage);
        let plan = loops.splits.plan;
        let mut names = plan
            .loops
            .iter()
            .map(|each| &plan.variables[each.variable.0].name);
        let from = names.position(|name| name.text == prefetch.from.text);
        let counter = loops.loops[from.expect("the scheduler checks that it exists")].counter;

        let distance = entry_index(cx, prefetch.distance);
        let algebra = &mut cx.algebra;
        let now = algebra.variable(counter);
        let later = algebra.add(now, distance);
        let mut ahead = Substitution::of_variable(algebra, counter, later);
        // Only the start moves on. The size stays that of a real iteration, and so within bounds.
        let corner = |interval: &Interval| ahead.apply(algebra, interval.first);
        let corner: Vec<_> = region.intervals.iter().map(corner).collect();
        let mut block = Block::new();
        for element in &self.storage.layouts[&prefetch.source].elements {
            let bytes = self.storage.memories[element.memory.0 as usize]
                .element
                .bytes() as i64;
            let line = CACHE_LINE_BYTES / bytes;
            let mut sides = Vec::new();
            // The dimensions whose neighbours share a line make one run of elements.
            let mut span = algebra.index(0);
            for (dimension, &interval) in element.dimensions.iter().zip(&region.intervals).rev() {
                let size = algebra.size(interval);
                match algebra.as_index(dimension.stride) {
                    Some(stride) if (1..line).contains(&stride) => {
                        let steps = algebra.offset(size, -1);
                        let reach = algebra.scale(steps, stride);
                        span = algebra.add(span, reach);
                    }
                    _ => sides.push([size, dimension.stride]),
                }
            }
            let lines = algebra.divide_by(span, line);
            sides.push([algebra.offset(lines, 1), algebra.index(line)]);
            let offset = element.offset(algebra, &corner);
            block.push(Stmt::Prefetch {
                memory: element.memory,
                offset,
                sides,
            });
        }
        Ok(Stmt::when(algebra, region.happens, block))
    }
}
