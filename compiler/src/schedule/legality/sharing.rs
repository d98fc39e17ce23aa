//! Checks `compute_with`, and puts the stages in order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::graph::Graph;
use crate::pipeline::FuncId;
use crate::schedule::analysis::order::{dependency_order, funcs_among};
use crate::schedule::diagnostics::{
    AlignmentUnshared, SharingCycle, SharingDependent, SharingImpossible, SharingLoopsDiffer,
    SharingSpecialized,
};
use crate::schedule::stage::{Sharing, Stage};
use crate::schedule::state::{Outcome, Refusal, Scheduler, refuse};
use crate::schedule::{ComputeWith, LoopKind, StageId};
use crate::suggest::listed;

/// By the stage that follows.
pub(super) type Shared = BTreeMap<StageId, ComputeWith>;

impl Scheduler<'_> {
    /// Gives the legal pairings, and an order of the live stages that keeps each group together.
    pub(super) fn share_loops(&mut self, graph: &Graph) -> (Shared, Vec<StageId>) {
        let mut shared = Shared::new();
        let stages: Vec<StageId> = graph
            .live
            .iter()
            .flat_map(|&func| self.pipeline.stages(func))
            .collect();
        for stage in stages {
            if let Some(sharing) = &self.stage(stage).sharing {
                let with = self.check_sharing(stage, sharing, graph, &shared);
                shared.extend(self.accept(with).map(|with| (stage, with)));
            }
        }
        let shared: Shared = shared
            .iter()
            .map(|(&stage, &with)| (stage, owner_of_loops(&shared, with)))
            .collect();
        match self.order_stages(graph, &shared) {
            Ok(order) => (shared, order),
            Err(cycle) => {
                let followers = shared
                    .keys()
                    .copied()
                    .filter(|&stage| cycle.contains(&first_of_group(&shared, stage)));
                let refusal = self.cycle_refusal(followers.collect());
                self.accept::<()>(Err(refusal));
                (
                    Shared::new(),
                    self.order_stages(graph, &Shared::new()).unwrap_or_default(),
                )
            }
        }
    }

    fn cycle_refusal(&self, followers: Vec<StageId>) -> Refusal {
        let sharings = || {
            followers
                .iter()
                .filter_map(|&stage| Some((stage, self.stage(stage).sharing.as_ref()?)))
        };
        let pairs = sharings().map(|(stage, sharing)| {
            format!(
                "`{}` with `{}`",
                self.stage_name(stage),
                self.stage_name(sharing.leader)
            )
        });
        let mut others: Vec<_> = sharings().map(|(_, sharing)| sharing.span).collect();
        let pairs = pairs.collect::<Vec<_>>().join(", and ");
        others.pop().map_or(Refusal::SILENT, |at| {
            Refusal::new(SharingCycle { pairs, at, others })
        })
    }

    fn check_sharing(
        &self,
        id: StageId,
        sharing: &Sharing,
        graph: &Graph,
        shared: &Shared,
    ) -> Outcome<ComputeWith> {
        let (leader, at) = (sharing.leader, sharing.span);
        for side in [id, leader] {
            let state = self.state(side.func);
            if state.loops_are_lost || state.level_is_lost {
                return Err(Refusal::SILENT);
            }
            if let Some(branch) = self.stage(side).branches.first() {
                return refuse(SharingSpecialized {
                    stage: self.stage_name(side),
                    at,
                    specialization: Some(branch.span),
                });
            }
            let reason = match () {
                () if !graph.is_live(side.func) => "no output needs it",
                () if self.is_inline(side.func) => "it is inlined",
                () if self.is_extern(side.func) => "it is an extern stage",
                () if state.memoize.is_some() => "it is memoized",
                () => continue,
            };
            return refuse(SharingImpossible {
                stage: self.stage_name(side),
                reason: reason.to_owned(),
                at,
            });
        }
        for (consumer, producer) in [(id.func, leader.func), (leader.func, id.func)] {
            if dependency_order(&[consumer], |func| graph.producers(func).collect())
                .is_ok_and(|needed| needed.contains(&producer))
            {
                return refuse(SharingDependent {
                    consumer: self.name(consumer),
                    producer: self.name(producer),
                    at,
                });
            }
        }
        if first_of_group(shared, leader) == id {
            return Err(self.cycle_refusal(vec![leader, id]));
        }
        Ok(ComputeWith {
            leader,
            depth: self.shared_depth(id, sharing)?,
        })
    }

    /// How many loops are shared. A vectorized one is not, just as nothing is computed inside it.
    fn shared_depth(&self, id: StageId, sharing: &Sharing) -> Outcome<usize> {
        let outer_loops = |side: StageId| {
            let stage: &Stage = self.stage(side);
            let position = stage
                .position(&sharing.innermost.text)
                .ok_or_else(|| self.missing_loop(side, stage, &sharing.innermost))?;
            let described = (0..=position).map(|position| {
                format!(
                    "{}{}",
                    prefix(stage.loops[position].kind),
                    stage.at(position).name.text
                )
            });
            Ok(described.collect::<Vec<String>>())
        };
        let (own, other) = (outer_loops(id)?, outer_loops(sharing.leader)?);
        for name in sharing
            .alignments
            .iter()
            .filter_map(|(name, _)| name.as_ref())
        {
            let stage = self.stage(id);
            let position = stage
                .position(&name.text)
                .ok_or_else(|| self.missing_loop(id, stage, name))?;
            if position >= own.len() {
                return refuse(AlignmentUnshared {
                    name: name.text.clone(),
                    at: name.span,
                    innermost: sharing.innermost.span,
                });
            }
        }
        if own != other {
            let (stage, leader) = (self.stage_name(id), self.stage_name(sharing.leader));
            return refuse(SharingLoopsDiffer {
                stage,
                leader,
                own: listed(own),
                other: listed(other),
                at: sharing.span,
            });
        }
        match self.stage(id).loops[..own.len()]
            .iter()
            .take_while(|each| each.kind != LoopKind::Vectorized)
            .count()
        {
            0 => {
                let reason = "its outermost loop is vectorized".to_owned();
                refuse(SharingImpossible {
                    stage: self.stage_name(id),
                    reason,
                    at: sharing.span,
                })
            }
            depth => Ok(depth),
        }
    }

    /// Fails with the first stages of the groups that need each other.
    fn order_stages(&self, graph: &Graph, shared: &Shared) -> Result<Vec<StageId>, Vec<StageId>> {
        let mut followers = FxHashMap::<StageId, Vec<StageId>>::default();
        for (&stage, with) in shared {
            followers.entry(with.leader).or_default().push(stage);
        }
        followers
            .values_mut()
            .for_each(|stages| stages.sort_by_key(|stage| Reverse(shared[stage].depth)));
        let members = |first: StageId| {
            let (mut pending, mut members) = (vec![first], Vec::new());
            while let Some(stage) = pending.pop() {
                members.push(stage);
                pending.extend(followers.get(&stage).into_iter().flatten().rev());
            }
            members
        };
        let last_stage = |func: FuncId| {
            first_of_group(
                shared,
                StageId {
                    func,
                    index: self.state(func).stages.len() - 1,
                },
            )
        };
        let needs = |stage: StageId| {
            let previous = stage
                .index
                .checked_sub(1)
                .map(|index| first_of_group(shared, StageId { index, ..stage }));
            previous
                .into_iter()
                .chain(funcs_among(graph.sources(stage)).map(last_stage))
        };
        let roots: Vec<StageId> = graph.outputs.iter().copied().map(last_stage).collect();
        let groups = dependency_order(&roots, |first| {
            members(first).into_iter().flat_map(needs).collect()
        })?;
        Ok(groups.into_iter().flat_map(members).collect())
    }
}

/// Follows `with` to the stage that has the innermost of the shared loops as its own.
pub(super) fn owner_of_loops(shared: &Shared, mut with: ComputeWith) -> ComputeWith {
    while let Some(next) = shared
        .get(&with.leader)
        .filter(|next| next.depth >= with.depth)
    {
        with.leader = next.leader;
    }
    with
}

pub(super) fn first_of_group(shared: &Shared, stage: StageId) -> StageId {
    owner_of_loops(
        shared,
        ComputeWith {
            leader: stage,
            depth: 0,
        },
    )
    .leader
}

fn prefix(kind: LoopKind) -> &'static str {
    match kind {
        LoopKind::Serial => "",
        LoopKind::Parallel => "parallel ",
        LoopKind::Vectorized => "vectorized ",
        LoopKind::Unrolled => "unrolled ",
        LoopKind::GpuBlock => "block ",
        LoopKind::GpuThread => "thread ",
    }
}
