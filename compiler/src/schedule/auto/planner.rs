//! Places each func where it adds least time, consumers first.

use std::collections::BTreeMap;

use super::cost;
use super::estimate::Line;
use super::facts::{Read, Strategy};
use super::group::{Group, Shape, best};
use super::survey::Survey;
use super::widths::Block;
use super::work::Evaluations;
use super::{Machine, Variation};
use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;

/// No buffer is larger than this, unless the pipeline needs it under any schedule.
const MOST_BYTES: f64 = 1e9;
/// A buffer of up to this many bytes costs little at the root.
const LARGEST_CACHED: f64 = 1e6;
/// The largest operand of a product that is copied to make its vectors adjacent, in bytes.
const LARGEST_PANEL: f64 = 4e6;
/// The uses of each element that repay such a copy.
const PANEL_USES: f64 = 16.0;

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

impl Placement {
    /// Those that the planner chooses among.
    pub(super) const FREE: [Self; 4] = [Self::Inline, Self::Root, Self::Tile, Self::Rows];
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
    /// Of the box that is computed at once.
    pub extents: Vec<f64>,
    /// For each stage.
    pub lanes: Vec<u32>,
    pub block: Block,
    /// Its estimated share of the time.
    pub work: f64,
}

/// What the consumers placed so far want of a func.
#[derive(Clone, Default)]
struct Demand {
    /// The evaluations and the copies of its code if it is inlined, or else the cycles to load it.
    evaluations: Vec<Evaluations>,
    copies: f64,
    loads: f64,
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
    pub variation: &'a Variation,
    pub machine: Machine,
    pub layout: Layout,
    demands: BTreeMap<FuncId, Demand>,
    /// For each product that is to stay in registers, its reader and the points which that computes.
    accumulators: BTreeMap<FuncId, (StageId, f64)>,
}

/// A scan needs whole columns, so where its reader runs in another's tiles it may be left with no
/// place but the root. One pass cannot see that coming, so a second tries the reader at the root.
pub(super) fn plan(machine: Machine, survey: &Survey, variation: &Variation) -> Layout {
    let first = plan_once(machine, survey, variation);
    let is_stranded = |func: FuncId| {
        let facts = &survey[func];
        first.funcs[&func].placement == Placement::Root
            && facts.stages.len() > 1
            && facts.points() * facts.bytes > LARGEST_CACHED
    };
    let mut revised = variation.clone();
    for &func in &survey.order {
        let mut reads = survey[func].stages.iter().flat_map(|stage| &stage.reads);
        if matches!(
            first.funcs[&func].placement,
            Placement::Tile | Placement::Rows
        ) && reads.any(|read| read.func().is_some_and(is_stranded))
        {
            revised.placements.entry(func).or_insert(Placement::Root);
        }
    }
    let is_new = revised.placements.len() > variation.placements.len();
    let second = is_new.then(|| plan_once(machine, survey, &revised));
    (second.filter(|second| second.time() < first.time())).unwrap_or(first)
}

fn plan_once(machine: Machine, survey: &Survey, variation: &Variation) -> Layout {
    let mut planner = Planner {
        survey,
        variation,
        machine,
        layout: Layout::default(),
        demands: BTreeMap::new(),
        accumulators: BTreeMap::new(),
    };
    survey.order.iter().for_each(|&func| planner.place(func));
    planner.choose_lanes();
    planner.layout
}

/// A way to place a func.
struct Choice {
    placement: Placement,
    /// What it adds to the time, in which the func's loads have already been counted.
    time: f64,
    /// The points that it computes in all, and the box that it computes at once.
    points: f64,
    extents: Vec<f64>,
    /// The new shapes of its consumers' group.
    shapes: Option<Vec<Shape>>,
}

impl Planner<'_> {
    fn place(&mut self, func: FuncId) {
        let facts = &self.survey[func];
        let mut demand = self.demands.remove(&func).unwrap_or_default();
        if let Consumers::Within { reach, .. } = &mut demand.consumers {
            // An update runs over its whole domain, however little of that is wanted.
            for (variable, line) in reach.iter_mut().enumerate() {
                let mut stages = facts.stages.iter();
                line.take_if(|_| !stages.all(|stage| stage.variables.contains(&variable)));
            }
        }
        let choice = self.choose(func, &demand);
        let placement = choice.placement;
        let mut layout = FuncLayout {
            placement,
            host: None,
            slides: false,
            block: self.block(func, &choice.extents, placement),
            extents: choice.extents,
            lanes: Vec::new(),
            work: choice.time,
        };
        let mut consumers = demand.consumers.clone();
        if let Some(&(host, _)) = self.accumulators.get(&func) {
            (layout.host, layout.block) = (Some(host), self.layout.funcs[&host.func].block);
        } else if let (Consumers::Within { host, level, reach }, Some(shapes)) =
            (&mut consumers, choice.shapes)
            && let Some(group) = self.layout.groups.get_mut(host)
        {
            group.shapes = shapes;
            if placement != Placement::Inline {
                (group.has_members, *level) = (true, placement);
                layout.host = Some(*host);
                layout.slides = placement == Placement::Rows && group.slides(facts, reach);
            }
        }
        for id in self.survey.pipeline().stages(func) {
            if placement == Placement::Inline {
                self.pass_on(id, &demand.evaluations, Some(demand.copies), &consumers);
                continue;
            }
            if placement == Placement::Root {
                consumers = self.start_group(id);
            }
            let own = self.own_evaluations(id, &layout.extents, choice.points);
            self.pass_on(id, &[own], None, &consumers);
            if let Some(product) = facts.vectors.accumulator.filter(|_| !self.machine.is_gpu) {
                self.accumulators.insert(product, (id, choice.points));
            }
        }
        self.layout.funcs.insert(func, layout);
    }

    fn choose(&self, func: FuncId, demand: &Demand) -> Choice {
        let facts = &self.survey[func];
        if let Some(&(host, points)) = self.accumulators.get(&func) {
            return Choice {
                placement: Placement::Registers,
                time: 0.0,
                points,
                extents: self.layout.funcs[&host.func].extents.clone(),
                shapes: None,
            };
        }
        if facts.is_output || facts.needs_buffer {
            return self.at_root(func);
        }
        let may_store = !facts.cannot_be_stored;
        let fits =
            || facts.points() * facts.bytes <= MOST_BYTES && !self.survey.may_outgrow_arrays(func);
        let consider = |placement| match placement {
            Placement::Inline => (!facts.must_be_stored).then(|| self.inlined(func, demand)),
            Placement::Root => (may_store && fits()).then(|| self.at_root(func)),
            _ => (may_store.then(|| self.in_tiles(func, demand, placement))).flatten(),
        };
        let wish = self.variation.placements.get(&func);
        let has_loops = facts.stages.len() > 1 || facts.vectors.accumulator.is_some();
        let is_usual = |placement: &Placement| *placement != Placement::Inline || !has_loops;
        let cheapest = || {
            let choices = Placement::FREE.into_iter().filter(is_usual);
            (choices.filter_map(consider)).min_by(|a, b| a.time.total_cmp(&b.time))
        };
        wish.and_then(|&placement| consider(placement))
            .or_else(|| self.as_panel(func, demand))
            .or_else(cheapest)
            .unwrap_or_else(|| self.inlined(func, demand))
    }

    /// The model does not see what a panel saves: misses in the caches, as a column of it is read.
    fn as_panel(&self, func: FuncId, demand: &Demand) -> Option<Choice> {
        let facts = &self.survey[func];
        let Consumers::Within { host, .. } = &demand.consumers else {
            return None;
        };
        let pays = self.survey.rewritten.panels.contains(&func)
            && self.survey[host.func].vectors.accumulator.is_some()
            && facts.uses >= PANEL_USES * facts.points();
        let choice = pays.then(|| self.in_tiles(func, demand, Placement::Tile))??;
        (choice.extents.iter().product::<f64>() * facts.bytes <= LARGEST_PANEL).then_some(choice)
    }

    /// That of the func's first product.
    fn block(&self, func: FuncId, extents: &[f64], placement: Placement) -> Block {
        let mut stages = self.survey.pipeline().stages(func);
        let is_product = |id: &StageId| {
            matches!(
                self.survey[func].strategy(id.index),
                Strategy::Product { .. }
            )
        };
        stages.find(is_product).map_or_else(Block::default, |id| {
            Block::of(self, id, extents, placement != Placement::Root)
        })
    }

    fn group_for(&self, id: StageId) -> Group {
        let facts = &self.survey[id.func];
        let block = self.block(id.func, &facts.extents, Placement::Root);
        let work = self.stage_cost(id, &facts.extents, facts.points());
        let mut group = Group::new(facts, id.index, block, work);
        if let Some(&choice) = self.variation.shapes.get(&id.func) {
            group.shapes = vec![group.shapes[choice % group.shapes.len()]];
        }
        group
    }

    fn start_group(&mut self, host: StageId) -> Consumers {
        let group = self.group_for(host);
        let (facts, stage) = (&self.survey[host.func], self.survey.stage(host));
        let can_host = !self.machine.is_gpu && !facts.is_extern && !stage.variables.is_empty();
        let reach = (0..facts.extents.len())
            .map(|variable| Some(Line::along(variable)))
            .collect();
        let level = match group.down {
            Some(_) if !facts.strategy(host.index).takes_several_rows() => Placement::Rows,
            _ => Placement::Tile,
        };
        self.layout.groups.insert(host, group);
        if can_host {
            Consumers::Within { host, level, reach }
        } else {
            Consumers::Scattered
        }
    }

    fn inlined(&self, func: FuncId, demand: &Demand) -> Choice {
        let facts = &self.survey[func];
        let stages = self.survey.pipeline().stages(func);
        let work: f64 = stages
            .flat_map(|id| demand.evaluations.iter().map(move |each| (id, *each)))
            .map(|(id, evaluations)| self.evaluation_cost(id, evaluations, false))
            .sum();
        let first = &facts.stages[0];
        let size = (first.operation_count() + first.reads.len() as f64 - 1.0).clamp(0.0, 200.0);
        let code = demand.copies * size * cost::CODE * (demand.copies / 64.0).max(1.0);
        let (time, shapes) = match &demand.consumers {
            Consumers::Within { host, .. } => {
                let group = &self.layout.groups[host];
                let shapes = group.with_work(work - demand.loads);
                (best(&shapes).1 - best(&group.shapes).1, Some(shapes))
            }
            _ => (cost::spread(work) - cost::spread(demand.loads), None),
        };
        Choice {
            placement: Placement::Inline,
            time: time + code,
            points: facts.points(),
            extents: facts.extents.clone(),
            shapes,
        }
    }

    fn at_root(&self, func: FuncId) -> Choice {
        let facts = &self.survey[func];
        // What it reads and what reads it pass through the caches too.
        let bytes = facts.points() * facts.bytes;
        let traffic = cost::in_memory(bytes * cost::round_trip(3.0 * bytes));
        let stages = self.survey.pipeline().stages(func);
        let time: f64 = stages
            .map(|id| best(&self.group_for(id).shapes).1 + traffic)
            .sum();
        Choice {
            placement: Placement::Root,
            time: time + cost::LOOP_NEST,
            points: facts.points(),
            extents: facts.extents.clone(),
            shapes: None,
        }
    }

    fn in_tiles(&self, func: FuncId, demand: &Demand, placement: Placement) -> Option<Choice> {
        let facts = &self.survey[func];
        let Consumers::Within { host, level, reach } = &demand.consumers else {
            return None;
        };
        let mut strategies = facts.vectors.strategies.iter();
        let needs_tile = *level != Placement::Rows || strategies.any(|it| it.takes_several_rows());
        if placement == Placement::Rows && needs_tile {
            return None;
        }
        let group = &self.layout.groups[host];
        let join = |shape| self.join(func, *host, reach, placement, shape);
        let (shapes, mut choices): (Vec<Shape>, Vec<Choice>) =
            group.shapes.iter().map(join).unzip();
        let (fastest, time) = best(&shapes);
        (shapes[fastest].footprint <= MOST_BYTES).then(|| Choice {
            time: time - best(&group.shapes).1 + cost::LOOP_NEST,
            shapes: Some(shapes),
            ..choices.swap_remove(fastest)
        })
    }

    /// A shape once the func is computed within its tiles, and what is computed then.
    fn join(
        &self,
        func: FuncId,
        host: StageId,
        reach: &[Option<Line>],
        placement: Placement,
        shape: &Shape,
    ) -> (Shape, Choice) {
        let (facts, group) = (&self.survey[func], &self.layout.groups[&host]);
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
        let mut extents = held.clone();
        let points = shape.tiles
            * if group.slides(facts, reach) {
                region(shape.height).iter().product::<f64>()
            } else {
                held.iter().product::<f64>() * entries
            };
        if placement == Placement::Rows && group.slides(facts, reach) {
            // Each step computes only the rows that are new.
            for (extent, line) in extents.iter_mut().zip(reach) {
                if let Some(line) = line.filter(|line| line.variable == group.down) {
                    *extent = line.slope.floor().max(1.0);
                }
            }
        }
        let row = facts.vectors.dimension.map_or(1.0, |each| extents[each]);
        let stages = facts.stages.len() as f64;
        let overhead = points / row * cost::row(row) + entries * shape.tiles * cost::ENTRY;
        let joined = Shape {
            work: shape.work + self.func_cost(func, &extents, points) + overhead * stages,
            footprint: shape.footprint + held.iter().product::<f64>() * facts.bytes,
            traffic: shape.traffic + points * facts.bytes * stages,
            ..*shape
        };
        let choice = Choice {
            placement,
            time: 0.0,
            points,
            extents,
            shapes: None,
        };
        (joined, choice)
    }

    /// Adds a stage's reads to its producers' demands. It has `copies` if it is inlined.
    fn pass_on(
        &mut self,
        id: StageId,
        evaluations: &[Evaluations],
        copies: Option<f64>,
        consumers: &Consumers,
    ) {
        let mut demands = std::mem::take(&mut self.demands);
        let reads = (evaluations.iter()).flat_map(|&each| self.reads(id, each, copies.is_none()));
        for (read, wanted) in reads {
            if let Source::Func(producer) = read.source {
                let loads = self.access_cost(read.source, read.bytes, wanted);
                demands.entry(producer).or_default().add(wanted, loads);
            }
        }
        for read in &self.survey.stage(id).reads {
            let Source::Func(producer) = read.source else {
                continue;
            };
            let demand = demands.entry(producer).or_default();
            demand.copies = (demand.copies + copies.unwrap_or(1.0)).min(Demand::MOST);
            demand.consumers = std::mem::take(&mut demand.consumers).and(consumers, read);
        }
        self.demands = demands;
    }
}

impl Demand {
    /// Counts multiply along a chain of inlined funcs, and must stay finite.
    const MOST: f64 = 1e30;
    /// The kinds of evaluation that are told apart.
    const MOST_KINDS: usize = 8;

    fn add(&mut self, new: Evaluations, loads: f64) {
        self.loads = (self.loads + loads).min(Self::MOST);
        let same = (self.evaluations.iter()).position(|known| known.lanes == new.lanes);
        match same.or((self.evaluations.len() == Self::MOST_KINDS).then_some(0)) {
            Some(at) => {
                let count = &mut self.evaluations[at].count;
                *count = (*count + new.count).min(Self::MOST);
            }
            None => self.evaluations.push(Evaluations {
                count: new.count.min(Self::MOST),
                ..new
            }),
        }
    }
}

impl Consumers {
    /// These and one more, which makes `read` and whose own consumers are `outer`.
    fn and(self, outer: &Self, read: &Read) -> Self {
        let Self::Within { host, level, reach } = outer else {
            return Self::Scattered;
        };
        let through = |line: Line| {
            line.variable
                .map_or(Some(line), |variable| line.after(reach[variable]?))
        };
        let needed = (read.coordinates.iter()).map(|coordinate| through(coordinate.line?));
        match self {
            Self::None => Self::Within {
                host: *host,
                level: *level,
                reach: needed.collect(),
            },
            Self::Within {
                host: known,
                level: shallowest,
                reach,
            } if known == *host => Self::Within {
                host: known,
                level: shallowest.min(*level),
                reach: (reach.into_iter().zip(needed))
                    .map(|(a, b)| a?.union(b?))
                    .collect(),
            },
            _ => Self::Scattered,
        }
    }
}
