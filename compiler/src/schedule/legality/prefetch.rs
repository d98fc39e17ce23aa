//! Checks where a stage's prefetches stand, once its loops are final.

use crate::pipeline::Name;
use crate::schedule::diagnostics::{PrefetchFromInside, PrefetchMisplaced};
use crate::schedule::stage::Stage;
use crate::schedule::state::{Outcome, Scheduler, refuse};
use crate::schedule::{LoopKind, Prefetch, StageId};
use crate::suggest::listed;

impl Scheduler<'_> {
    pub(super) fn check_prefetches(&mut self, id: StageId) {
        if self.state(id.func).loops_are_lost {
            return;
        }
        let outcome = self.stage(id).variants().into_iter().try_for_each(|stage| {
            let mut prefetches = stage.prefetches.iter();
            prefetches.try_for_each(|prefetch| self.check_prefetch(id, stage, prefetch))
        });
        self.accept(outcome);
    }

    fn check_prefetch(&self, id: StageId, stage: &Stage, prefetch: &Prefetch) -> Outcome {
        let find = |name: &Name| {
            let position = stage.position(&name.text);
            position.ok_or_else(|| self.missing_loop(id, stage, name))
        };
        let position = find(&prefetch.at)?;
        let name = prefetch.at.text.clone();
        if find(&prefetch.from)? > position {
            return refuse(PrefetchFromInside {
                name,
                from: prefetch.from.text.clone(),
                loops: listed(stage.names()),
                at: prefetch.from.span,
                placed: prefetch.at.span,
            });
        }
        for (depth, each) in stage.loops[..=position].iter().enumerate() {
            let around = match each.kind {
                LoopKind::Vectorized => "a vectorized loop",
                kind if kind.is_gpu() => "a GPU loop",
                _ if depth >= stage.depth() => "what the extern function covers",
                _ => continue,
            };
            return refuse(PrefetchMisplaced {
                name,
                around,
                at: prefetch.at.span,
                cause: each.span,
            });
        }
        Ok(())
    }
}
