//! Places each func where it adds least time, consumers first.

use std::collections::BTreeMap;

use super::cost;
use super::estimate::Line;
use super::group::{Group, Shape, best};
use super::survey::{FuncFacts, StageFacts, Survey};
use super::{Scheduler, Variation};
use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;

/// A transposition uses whole cache lines of its source once it takes this many rows at a time.
const TRANSPOSED_ROWS: f64 = 32.0;

/// Where a func is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Placement {
    Inline,
    Root,
    /// Once for each tile of its host.
    Tile,
    /// For each row of a tile, keeping what the rows before have computed.
    Rows,
    /// A reduction, for each block of its host that fits in registers.
    Registers,
}

/// The planner's decisions.
#[derive(Default)]
pub(super) struct Layout {
    pub funcs: BTreeMap<FuncId, FuncLayout>,
    pub groups: BTreeMap<StageId, Group>,
}

impl Layout {
    /// The modelled time of the whole pipeline.
    pub(super) fn time(&self) -> f64 {
        self.funcs.values().map(|placed| placed.work).sum()
    }
}

pub(super) struct FuncLayout {
    pub placement: Placement,
    pub host: Option<StageId>,
    /// Whether rows are kept from one row of the host to the next.
    pub slides: bool,
    pub lanes: u32,
    /// Its estimated share of the time.
    pub work: f64,
}

/// What the consumers placed so far want of a func.
#[derive(Clone, Default)]
struct Demand {
    /// Evaluations by [`cost::Pattern`], and the copies of its code, if it is inlined.
    counts: [f64; 4],
    copies: f64,
    consumers: Consumers,
}

#[derive(Clone, Default)]
enum Consumers {
    #[default]
    None,
    /// All within one host, at `level` or deeper. `reach` is each dimension's window in the host's
    /// variables, or `None` for the whole of it.
    Within {
        host: StageId,
        level: Placement,
        reach: Vec<Option<Line>>,
    },
    Scattered,
}

pub(super) struct Planner<'a> {
    pub survey: &'a Survey,
    variation: &'a Variation,
    pub vector_bytes: f64,
    may_fuse: bool,
    demands: BTreeMap<FuncId, Demand>,
    layout: Layout,
}

pub(super) fn plan(scheduler: &Scheduler, survey: &Survey, variation: &Variation) -> Layout {
    let mut planner = Planner {
        survey,
        variation,
        vector_bytes: scheduler.vector_bytes.max(4).into(),
        may_fuse: !scheduler.is_gpu,
        demands: BTreeMap::new(),
        layout: Layout::default(),
    };
    survey.order.iter().for_each(|&func| planner.place(func));
    planner.layout
}

/// A way to place a func, with the time that it adds and the points that it computes.
struct Choice {
    placement: Placement,
    time: f64,
    points: f64,
    shapes: Vec<Shape>,
}

impl Planner<'_> {
    fn place(&mut self, func: FuncId) {
        let facts = &self.survey[func];
        let mut demand = self.demands.remove(&func).unwrap_or_default();
        if let Consumers::Within { reach, .. } = &mut demand.consumers {
            // An update runs over its whole domain, however little of that is wanted.
            let is_pure = |variable| {
                facts
                    .stages
                    .iter()
                    .all(|stage| stage.variables.contains(&variable))
            };
            reach
                .iter_mut()
                .enumerate()
                .filter(|(variable, _)| !is_pure(*variable))
                .for_each(|(_, line)| *line = None);
        }
        let lanes = self.lanes(func);
        let mut choices: Vec<Choice> = [
            Placement::Inline,
            Placement::Root,
            Placement::Tile,
            Placement::Rows,
            Placement::Registers,
        ]
        .into_iter()
        .filter_map(|placement| self.consider(func, &demand, placement, lanes))
        .collect();
        let wanted = choices
            .iter()
            .position(|choice| Some(&choice.placement) == self.variation.placements.get(&func));
        let cheapest =
            (0..choices.len()).min_by(|&a, &b| choices[a].time.total_cmp(&choices[b].time));
        let choice = choices.swap_remove(wanted.or(cheapest).unwrap_or(0));

        let mut layout = FuncLayout {
            placement: choice.placement,
            host: None,
            slides: false,
            lanes,
            work: choice.time,
        };
        let mut consumers = demand.consumers.clone();
        if let (Consumers::Within { host, level, reach }, false) =
            (&mut consumers, choice.shapes.is_empty())
            && let Some(group) = self.layout.groups.get_mut(host)
        {
            (group.shapes, group.has_members, *level) = (choice.shapes, true, choice.placement);
            group.accumulator = (choice.placement == Placement::Registers).then_some(func);
            (layout.host, layout.slides) = (
                Some(*host),
                choice.placement == Placement::Rows && group.slides(facts, reach),
            );
        }
        for (index, stage) in facts.stages.iter().enumerate() {
            let id = StageId { func, index };
            if choice.placement == Placement::Root {
                consumers = self.start_group(id);
            }
            match choice.placement {
                Placement::Inline => {
                    self.pass_on(facts, stage, demand.counts, demand.copies, &consumers)
                }
                _ => self.pass_on(
                    facts,
                    stage,
                    self.own_counts(facts, stage, choice.points),
                    1.0,
                    &consumers,
                ),
            }
        }
        self.layout.funcs.insert(func, layout);
    }

    fn lanes(&self, func: FuncId) -> u32 {
        let facts = &self.survey[func];
        let natural = (self.vector_bytes as u32 / facts.narrowest).max(1);
        let varied =
            (f64::from(natural) * self.variation.lane_factors.get(&func).unwrap_or(&1.0)) as u32;
        let fitting = facts.vector_dimension.map_or(1, |dimension| {
            1 << (facts.extents[dimension] as u32).ilog2()
        });
        varied.min(fitting).max(1)
    }

    fn group_for(&self, id: StageId) -> Group {
        let (facts, stage) = (&self.survey[id.func], self.survey.stage(id));
        let mut group = Group::new(facts, stage, self.stage_cost(facts, stage, facts.points()));
        if self.survey.transposition(id.func).is_some() {
            group.require_height(TRANSPOSED_ROWS);
        }
        if let Some(&choice) = self.variation.shapes.get(&id.func) {
            group.shapes = vec![group.shapes[choice % group.shapes.len()]];
        }
        group
    }

    fn start_group(&mut self, host: StageId) -> Consumers {
        let group = self.group_for(host);
        let (facts, stage) = (&self.survey[host.func], self.survey.stage(host));
        let can_host = self.may_fuse && !facts.is_extern && !stage.variables.is_empty();
        let reach = (0..facts.extents.len())
            .map(|variable| Some(Line::along(variable)))
            .collect();
        let level = if group.down.is_some() {
            Placement::Rows
        } else {
            Placement::Tile
        };
        self.layout.groups.insert(host, group);
        if can_host {
            Consumers::Within { host, level, reach }
        } else {
            Consumers::Scattered
        }
    }

    fn consider(
        &self,
        func: FuncId,
        demand: &Demand,
        placement: Placement,
        lanes: u32,
    ) -> Option<Choice> {
        let facts = &self.survey[func];
        let must_be_root = facts.is_output || facts.needs_buffer;
        let loads = cost::shared(self.access_cost(facts.bytes, demand.counts));
        let mut choice = Choice {
            placement,
            time: loads,
            points: facts.points(),
            shapes: Vec::new(),
        };
        match placement {
            // Only whole blocks transpose quickly.
            Placement::Inline | Placement::Rows if self.survey.transposition(func).is_some() => {
                return None;
            }
            Placement::Inline
                if !must_be_root && (facts.stages.len() == 1 || facts.cannot_be_stored) =>
            {
                let stage = &facts.stages[0];
                let code = demand.copies
                    * (stage.operations + stage.reads.len() as f64 - 1.0).clamp(0.0, 200.0)
                    * cost::CODE;
                choice.time = cost::shared(self.evaluation_cost(facts, stage, demand.counts))
                    + code * (demand.copies / 64.0).max(1.0);
            }
            Placement::Root if must_be_root || !facts.cannot_be_stored => {
                // What it reads and what reads it pass through the caches too.
                let bytes = facts.points() * facts.bytes;
                let stages = (0..facts.stages.len())
                    .map(|index| best(&self.group_for(StageId { func, index }).shapes).1);
                choice.time += stages.sum::<f64>()
                    + cost::shared(bytes * cost::round_trip(3.0 * bytes))
                        * facts.stages.len() as f64
                    + 50.0 * cost::CODE;
            }
            Placement::Tile | Placement::Rows | Placement::Registers
                if !must_be_root && !facts.cannot_be_stored =>
            {
                let Consumers::Within { host, level, reach } = &demand.consumers else {
                    return None;
                };
                let group = &self.layout.groups[host];
                if group.accumulator.is_some()
                    || (placement == Placement::Rows && *level != Placement::Rows)
                {
                    return None;
                }
                if placement == Placement::Registers {
                    choice.shapes = self.accumulate(facts, *host, group, reach)?;
                } else {
                    let joined: Vec<(Shape, f64)> = group
                        .shapes
                        .iter()
                        .map(|shape| {
                            self.join(facts, (*host, group), reach, placement, shape, lanes)
                        })
                        .collect();
                    choice.shapes = joined.iter().map(|(shape, _)| *shape).collect();
                    choice.points = joined[best(&choice.shapes).0].1;
                }
                choice.time += best(&choice.shapes).1 - best(&group.shapes).1 + 50.0 * cost::CODE;
            }
            _ => return None,
        }
        Some(choice)
    }

    /// A shape once the func is computed within its tiles, and the points that are computed then.
    fn join(
        &self,
        facts: &FuncFacts,
        (host, group): (StageId, &Group),
        reach: &[Option<Line>],
        placement: Placement,
        shape: &Shape,
        lanes: u32,
    ) -> (Shape, f64) {
        let host = &self.survey[host.func];
        let region = |height| group.extents(host, facts, reach, shape.width, height);
        let rows_in_tile = group
            .down
            .map_or(1.0, |down| shape.height.min(host.extents[down]));
        let (held, entries) = if placement == Placement::Rows {
            (region(1.0), rows_in_tile)
        } else {
            (region(shape.height), 1.0)
        };
        let (computed, times) = if group.slides(facts, reach) {
            (region(shape.height), 1.0)
        } else {
            (held.clone(), entries)
        };
        let points = computed.iter().product::<f64>() * times * shape.tiles;
        let row = facts
            .vector_dimension
            .map_or(1.0, |dimension| computed[dimension]);
        let work: f64 = facts
            .stages
            .iter()
            .map(|stage| self.stage_cost(facts, stage, points))
            .sum();
        // The points past a row's last whole vector are computed one by one.
        let tails = work * (row % f64::from(lanes)) / row * f64::from(lanes) * 0.7;
        let overhead = (points / row * cost::row(row) + entries * shape.tiles * cost::ENTRY)
            * facts.stages.len() as f64;
        let joined = Shape {
            work: shape.work + work + tails + overhead,
            footprint: shape.footprint + held.iter().product::<f64>() * facts.bytes,
            traffic: shape.traffic + points * facts.bytes * facts.stages.len() as f64,
            ..*shape
        };
        (joined, points)
    }

    /// The group's shapes if the func is a long fold that the host reads point for point.
    fn accumulate(
        &self,
        facts: &FuncFacts,
        host: StageId,
        group: &Group,
        reach: &[Option<Line>],
    ) -> Option<Vec<Shape>> {
        let [start, update] = &facts.stages[..] else {
            return None;
        };
        let is_pointwise = reach.len() == self.survey[host.func].extents.len()
            && reach
                .iter()
                .enumerate()
                .all(|(position, line)| *line == Some(Line::along(position)));
        let is_long_fold = update.shares_loads()
            && update.variables.len() == reach.len()
            && update.repeats() >= 8.0;
        if !is_pointwise
            || !is_long_fold
            || group.has_members
            || host.index > 0
            || group.across.is_none()
            || group.across != facts.vector_dimension
        {
            return None;
        }
        // Neighbouring sums share their loads, and store nothing until they are complete.
        let work = self.stage_cost(facts, start, facts.points())
            + 0.4 * self.stage_cost(facts, update, facts.points());
        Some(
            group
                .shapes
                .iter()
                .map(|shape| Shape {
                    work: shape.work + work,
                    ..*shape
                })
                .collect(),
        )
    }

    /// Adds a stage's reads to its producers' demands.
    fn pass_on(
        &mut self,
        facts: &FuncFacts,
        stage: &StageFacts,
        counts: [f64; 4],
        copies: f64,
        consumers: &Consumers,
    ) {
        let accesses: Vec<[f64; 4]> = self.accesses(facts, stage, counts).collect();
        for (read, accesses) in stage.reads.iter().zip(accesses) {
            let Source::Func(producer) = read.source else {
                continue;
            };
            let demand = self.demands.entry(producer).or_default();
            demand
                .counts
                .iter_mut()
                .zip(accesses)
                .for_each(|(total, count)| *total = (*total + count).min(1e30));
            demand.copies = (demand.copies + copies).min(1e30);
            let Consumers::Within { host, level, reach } = consumers else {
                demand.consumers = Consumers::Scattered;
                continue;
            };
            let through = |line: Line| {
                line.variable
                    .map_or(Some(line), |variable| line.after(reach[variable]?))
            };
            let needed = read
                .coordinates
                .iter()
                .map(|coordinate| through(coordinate.line?));
            demand.consumers = match std::mem::take(&mut demand.consumers) {
                Consumers::None => Consumers::Within {
                    host: *host,
                    level: *level,
                    reach: needed.collect(),
                },
                Consumers::Within {
                    host: known,
                    level: shallowest,
                    reach,
                } if known == *host => {
                    let reach = reach
                        .into_iter()
                        .zip(needed)
                        .map(|(a, b)| a?.union(b?))
                        .collect();
                    Consumers::Within {
                        host: known,
                        level: shallowest.min(*level),
                        reach,
                    }
                }
                _ => Consumers::Scattered,
            };
        }
    }
}
