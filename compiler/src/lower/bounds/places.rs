//! The places in the loop nest, and what the schedule computes and stores at each.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Tile;
use crate::lower::context::func_plan;
use crate::pipeline::FuncId;
use crate::schedule::{Level, Plan, StageId, StagePlan};

/// A [`Level`], with its loop found in the specialization that is being lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Root,
    /// The body of this loop, counted from the outermost. A shared loop is its leader's.
    Loop(StageId, usize),
}

/// What is computed and stored at one level.
#[derive(Clone, Default)]
pub(crate) struct Residents {
    pub stages: Vec<StageId>,
    pub stored: Vec<FuncId>,
}

#[derive(Clone)]
pub(crate) struct Places<'a> {
    pub plan: &'a Plan,
    pub residents: FxHashMap<&'a Level, Residents>,
    /// The levels to which some storage is hoisted.
    pub hoist_levels: FxHashSet<&'a Level>,
    /// The stages that share another's loops.
    followers: Vec<StageId>,
    pub has_specializations: bool,
    /// The stages that follow one of their specializations.
    pub specialized: FxHashMap<StageId, &'a StagePlan>,
    /// The stages in which this tile moves inwards at the end of a row.
    pub shifted: FxHashMap<StageId, Tile>,
}

impl<'a> Places<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let mut places = Self {
            plan,
            residents: FxHashMap::default(),
            hoist_levels: plan
                .funcs
                .iter()
                .flatten()
                .filter_map(|func| func.hoist.as_ref())
                .collect(),
            followers: Vec::new(),
            has_specializations: false,
            specialized: FxHashMap::default(),
            shifted: FxHashMap::default(),
        };
        for &stage in &plan.order {
            let func = func_plan(plan, stage.func);
            places
                .residents
                .entry(&func.compute)
                .or_default()
                .stages
                .push(stage);
            if stage.index == 0 && plan.pipeline[stage.func].outputs.is_empty() {
                places
                    .residents
                    .entry(&func.store)
                    .or_default()
                    .stored
                    .push(stage.func);
            }
            let own = &func.stages[stage.index];
            places.followers.extend(own.compute_with.map(|_| stage));
            places.has_specializations |= !own.specializations.is_empty();
        }
        places
    }

    /// The plan of the specialization that is being lowered.
    pub(crate) fn stage_plan(&self, stage: StageId) -> &'a StagePlan {
        self.specialized
            .get(&stage)
            .copied()
            .unwrap_or(&func_plan(self.plan, stage.func).stages[stage.index])
    }

    pub(crate) fn place(&self, level: &Level) -> Place {
        let Level::Loop(stage, name) = level else {
            return Place::Root;
        };
        let plan = self.stage_plan(*stage);
        let depth = plan
            .loops
            .iter()
            .position(|each| plan.variables[each.variable.0].name.text == *name);
        self.place_of_loop(
            *stage,
            depth.expect("the scheduler checks that a level exists"),
        )
    }

    pub(crate) fn place_of_loop(&self, mut stage: StageId, depth: usize) -> Place {
        while let Some(shared) = self
            .stage_plan(stage)
            .compute_with
            .filter(|shared| depth < shared.depth)
        {
            stage = shared.leader;
        }
        Place::Loop(stage, depth)
    }

    /// How many of the stage's loops enclose `place`, if it is in one of them.
    pub(crate) fn depth_in(&self, stage: StageId, place: Place) -> Option<usize> {
        let Place::Loop(_, depth) = place else {
            return None;
        };
        (self.place_of_loop(stage, depth) == place).then_some(depth + 1)
    }

    /// Whether `level` is the body of the loop at `place`, or somewhere inside it.
    pub(crate) fn is_within(&self, mut level: &'a Level, place: Place) -> bool {
        while let Level::Loop(stage, _) = level {
            if let (Some(around), Place::Loop(_, depth)) =
                (self.depth_in(*stage, place), self.place(level))
            {
                return around <= depth + 1;
            }
            level = &func_plan(self.plan, stage.func).compute;
        }
        false
    }

    /// The stages that run in the loop at `place`, when there are several.
    pub(crate) fn sharers(&self, place: Place) -> Vec<StageId> {
        let Place::Loop(leader, _) = place else {
            return Vec::new();
        };
        let shares =
            |stage: &&StageId| **stage != leader && self.depth_in(**stage, place).is_some();
        let followers: Vec<_> = self.followers.iter().filter(shares).copied().collect();
        if followers.is_empty() {
            followers
        } else {
            [vec![leader], followers].concat()
        }
    }

    /// The step of a level that holds `stage`, directly or inside its loops.
    pub(crate) fn enclosing_step(
        &self,
        mut stage: StageId,
        steps: &FxHashMap<StageId, usize>,
    ) -> Option<usize> {
        loop {
            if let Some(&step) = steps.get(&stage) {
                return Some(step);
            }
            let Level::Loop(outer, _) = func_plan(self.plan, stage.func).compute else {
                return None;
            };
            stage = outer;
        }
    }
}
