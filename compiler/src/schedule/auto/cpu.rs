//! Writes a layout as directives for a CPU.

use std::collections::BTreeMap;

use super::facts::{Read, Strategy};
use super::group::Group;
use super::planner::{FuncLayout, Layout, Placement};
use super::script::{Loops, Script};
use super::survey::Survey;
use crate::pipeline::FuncId;
use crate::pipeline::directive::{Directive, LoopLevel};
use crate::schedule::StageId;
use crate::schedule::analysis::parts::Index;

/// The steps that a tight scalar loop takes at a time.
const STEPS: f64 = 8.0;

/// The loops of a host at which its members are computed.
struct Levels {
    tile: String,
    row: String,
}

/// The innermost loops of a stage.
#[derive(Default)]
struct Row {
    loops: Vec<String>,
    /// A loop that is still to be vectorized, once it is in its place.
    vectorized: Option<(String, u32)>,
    /// Whether its vectors are then unrolled.
    is_unrolled: bool,
    /// A scalar loop that is still to take several steps at a time.
    stepped: Option<String>,
    /// The loop around each block of registers.
    block: Option<String>,
}

struct Writer<'a, 's> {
    script: &'a mut Script<'s>,
    survey: &'a Survey,
    layout: &'a Layout,
    levels: BTreeMap<StageId, Levels>,
    /// For each stage that works in blocks of registers, the loop around them.
    blocks: BTreeMap<StageId, String>,
}

pub(super) fn write(script: &mut Script<'_>, survey: &Survey, layout: &Layout) {
    let mut writer = Writer {
        script,
        survey,
        layout,
        levels: BTreeMap::new(),
        blocks: BTreeMap::new(),
    };
    for &func in &survey.order {
        let placed = &layout.funcs[&func];
        if placed.placement != Placement::Inline {
            writer.func(func, placed);
        }
    }
}

impl Writer<'_, '_> {
    fn func(&mut self, func: FuncId, placed: &FuncLayout) {
        let facts = &self.survey[func];
        for id in self.survey.pipeline().stages(func) {
            self.script.about_stage(id);
            if id.index == 0 && !facts.is_output {
                self.level(func, placed);
            }
            match self.layout.groups.get(&id) {
                _ if facts.is_extern => {}
                Some(group) => self.host(id, group),
                None => {
                    let mut loops = self.loops(id);
                    let row = self.row(id, &mut loops);
                    self.arrange(id, &mut loops, row, &[]);
                }
            }
            self.script.end_stage();
            if let Strategy::Transposed { rows } = facts.strategy(id.index)
                && let Some(level) = self.blocks.get(&id).cloned()
            {
                for read in self.survey.transposed(id, rows) {
                    self.load_squares(id, rows, read, &level);
                }
            }
        }
    }

    fn level(&mut self, func: FuncId, placed: &FuncLayout) {
        match (placed.host, placed.placement) {
            (None, _) => self.script.compute_root(),
            (Some(host), Placement::Registers) => {
                self.script.compute_at(host.func, &self.blocks[&host])
            }
            (Some(host), Placement::Tile) => {
                self.script.compute_at(host.func, &self.levels[&host].tile)
            }
            (Some(host), _) => {
                if placed.slides {
                    self.script.store_at(host.func, &self.levels[&host].tile);
                }
                self.script.compute_at(host.func, &self.levels[&host].row)
            }
        };
        let facts = &self.survey[func];
        let mut order = Vec::from_iter(0..facts.extents.len());
        let [channels, along] = [facts.vectors.channels, facts.vectors.dimension];
        order.sort_by_key(|&each| (Some(each) != channels, Some(each) != along));
        if !order.is_sorted() && !facts.needs_buffer {
            let names = self.names(func, order);
            self.script.reorder_storage(&names);
        }
    }

    fn names(&self, func: FuncId, variables: impl IntoIterator<Item = usize>) -> Vec<String> {
        variables
            .into_iter()
            .map(|variable| self.script.variable(func, variable))
            .collect()
    }

    fn name(&self, id: StageId, index: Index) -> String {
        match index {
            Index::Variable(variable) => self.script.variable(id.func, variable),
            Index::Axis(_, axis) => self.survey.stage(id).axes()[axis].0.clone(),
        }
    }

    fn axes(&self, id: StageId) -> Vec<String> {
        let axes = self.survey.stage(id).axes().iter();
        axes.map(|(name, _)| name.clone()).collect()
    }

    fn loops(&self, id: StageId) -> Loops {
        let variables = self.survey.stage(id).variables.iter().copied();
        Loops {
            names: [self.axes(id), self.names(id.func, variables)].concat(),
            is_ordered: id.index == 0 || !self.survey[id.func].is_factored,
        }
    }

    /// The loops that make up one row of a stage, innermost first.
    fn row(&mut self, id: StageId, loops: &mut Loops) -> Row {
        let facts = &self.survey[id.func];
        let lanes = self.layout.funcs[&id.func].lanes[id.index];
        let along = facts.lane_index(id.index).map(|each| self.name(id, each));
        let axes = self.axes(id);
        let mut channels = self.names(id.func, facts.packed(id.index));
        channels.extend(self.survey.channel_axis(id).map(|axis| axes[axis].clone()));
        let unrolled = self.names(id.func, facts.unrolled(id.index));
        for name in &channels {
            self.script.vectorize(name, None);
        }
        for name in &unrolled {
            self.script.unroll(name);
        }
        let Some(along) = along else {
            return Row {
                stepped: axes.first().filter(|_| self.is_tight_scatter(id)).cloned(),
                loops: [unrolled, axes].concat(),
                ..Row::default()
            };
        };
        let (within, around) = match facts.strategy(id.index) {
            Strategy::Product { rows } => return self.block(id, loops, along, rows),
            Strategy::Transposed { rows } if lanes > 1 => {
                return self.square(id, loops, along, rows, unrolled);
            }
            Strategy::AlongAxis(_) => {
                self.script.say(Directive::Atomic);
                (Vec::new(), [axes, unrolled].concat())
            }
            _ if facts.folds_each_vector(id.index) => ([unrolled, axes].concat(), Vec::new()),
            _ => (unrolled, axes),
        };
        if within.is_empty() || lanes == 1 {
            return Row {
                loops: [channels, within, vec![along.clone()], around].concat(),
                vectorized: (lanes > 1).then_some((along, lanes)),
                ..Row::default()
            };
        }
        let inner = loops.split_off(self.script, &along, lanes.into());
        self.script.vectorize(&inner, None);
        Row {
            loops: [channels, vec![inner], within, vec![along], around].concat(),
            ..Row::default()
        }
    }

    /// Whether a stage is like a histogram, which spends much of its time on its loop.
    fn is_tight_scatter(&self, id: StageId) -> bool {
        let stage = self.survey.stage(id);
        stage.update.as_ref().is_some_and(|fold| {
            let first = Index::Axis(fold.domain, 0);
            let mut steps = stage.destination.iter().filter_map(|each| each.step(first));
            fold.axes
                .first()
                .is_some_and(|axis| axis.1 >= STEPS * STEPS)
                && stage.size() <= STEPS
                && !stage.needs_host
                && steps.any(f64::is_nan)
        })
    }

    /// Cuts a product into blocks. Columns are outermost, so that a panel of one operand stays cached.
    fn block(&mut self, id: StageId, loops: &mut Loops, across: String, rows: usize) -> Row {
        let placed = &self.layout.funcs[&id.func];
        let (block, down) = (placed.block, self.script.variable(id.func, rows));
        // A tile is one block wide, and an accumulator is one block.
        let columns = match placed.placement {
            Placement::Root | Placement::Registers => across.clone(),
            _ => loops.split_off(self.script, &across, block.width()),
        };
        let rows = match placed.placement {
            Placement::Registers => down.clone(),
            _ => loops.split_off(self.script, &down, block.rows),
        };
        self.script.unroll(&rows);
        let mut pairs = Vec::new();
        if let Some((axis, _)) = self.survey.stage(id).axes().first()
            && self.multiplies_pairs(id)
        {
            pairs.push(loops.split_off(self.script, axis, 2.0));
            self.script
                .vectorize(&pairs[0], None)
                .say(Directive::Atomic);
        }
        Row {
            loops: [
                pairs,
                vec![columns.clone(), rows],
                self.axes(id),
                vec![down.clone(), across],
            ]
            .concat(),
            vectorized: Some((columns, block.lanes as u32)),
            is_unrolled: true,
            stepped: None,
            block: Some(down),
        }
    }

    /// Whether a product can take two steps of its first axis at once, with no gather.
    fn multiplies_pairs(&self, id: StageId) -> bool {
        let (facts, stage) = (&self.survey[id.func], self.survey.stage(id));
        let (Some(fold), Some(across)) = (&stage.update, facts.lane_index(id.index)) else {
            return false;
        };
        let axis = Index::Axis(fold.domain, 0);
        let is_near = |read: &Read| {
            let storage = self.survey.storage(read.source);
            let Some((dimension, 1.0)) = read.step(axis) else {
                return false;
            };
            let is_panel = |func: FuncId| {
                self.survey.rewritten.panels.contains(&func)
                    && self.layout.funcs[&func].placement == Placement::Tile
            };
            match read.moves_with(across) {
                true => storage.channels == Some(dimension) || read.func().is_some_and(is_panel),
                false => storage.along == Some((dimension, 1.0)),
            }
        };
        stage.multiplies_words
            && fold.may_regroup
            && !stage.has_predicate
            && self.layout.funcs[&id.func].placement == Placement::Registers
            && stage.reads.iter().all(is_near)
    }

    /// Cuts a stage into squares, each loaded along `rows` and stored along `across`.
    fn square(
        &mut self,
        id: StageId,
        loops: &mut Loops,
        across: String,
        rows: Index,
        unrolled: Vec<String>,
    ) -> Row {
        let side = self.layout.funcs[&id.func].lanes[id.index].into();
        let down = self.name(id, rows);
        let [columns, rows] = [&across, &down].map(|each| loops.split_off(self.script, each, side));
        self.script.vectorize(&columns, None).unroll(&rows);
        // A square of narrow elements takes only a part of each cache line, so the next goes below it.
        let goes_down = self.survey[id.func].narrowest < 4 || !self.axes(id).is_empty();
        let [first, second] = if goes_down {
            [down, across]
        } else {
            [across, down]
        };
        let block = Some(first.clone());
        Row {
            loops: [
                vec![columns],
                unrolled,
                vec![rows, first],
                self.axes(id),
                vec![second],
            ]
            .concat(),
            block,
            ..Row::default()
        }
    }

    /// Loads each square of what `read` reads into a wrapper.
    fn load_squares(&mut self, id: StageId, rows: Index, read: &Read, level: &str) {
        let facts = &self.survey[id.func];
        let (name, variables) = self.script.source(read.source);
        let moved = |index: Index| Some(variables[read.step(index)?.0].clone());
        let Some(along) = moved(rows) else { return };
        let others = facts.unrolled(id.index).map(Index::Variable);
        let mut order = vec![along];
        for name in others.chain(facts.lane_index(id.index)).filter_map(moved) {
            order.extend((!order.contains(&name)).then_some(name));
        }
        self.script.about(&name).wrap_in(id.func);
        self.script.compute_at(id.func, level);
        let mut loops = Loops {
            names: variables.clone(),
            is_ordered: true,
        };
        loops.reorder(self.script, &order);
        if loops.names != variables {
            self.script.reorder_storage(&loops.names);
        }
        self.script.vectorize(&order[0], None);
        for name in &order[1..] {
            self.script.unroll(name);
        }
    }

    /// Orders the loops as `row` and then `rest`.
    fn arrange(&mut self, id: StageId, loops: &mut Loops, row: Row, rest: &[String]) {
        loops.reorder(self.script, &[&row.loops, rest].concat());
        if let Some((name, lanes)) = row.vectorized {
            self.script.vectorize(&name, Some(lanes));
            if row.is_unrolled {
                self.script.unroll(&name);
            }
        }
        if let Some(name) = row.stepped {
            self.script.unroll_by(&name, STEPS);
        }
        self.blocks.extend(row.block.map(|name| (id, name)));
    }

    fn host(&mut self, id: StageId, group: &Group) {
        let (shape, mut loops) = (group.shape(), self.loops(id));
        let mut tiles = Vec::new();
        let is_split = group.has_members
            || shape.is_parallel()
            || self.survey[id.func].strategy(id.index).takes_several_rows();
        for (variable, size) in [(group.across, shape.width), (group.down, shape.height)] {
            if let Some(variable) = variable.filter(|_| size.is_finite() && is_split) {
                let whole = self.script.variable(id.func, variable);
                tiles.push(self.script.part(&whole, "o"));
                loops.split(self.script, [&whole, &tiles[tiles.len() - 1], &whole], size);
            }
        }
        tiles.extend(self.names(id.func, group.outer.iter().copied()));
        let row = self.row(id, &mut loops);
        let within = self.names(id.func, group.short.iter().copied().chain(group.down));
        self.arrange(id, &mut loops, row, &[within, tiles.clone()].concat());
        let tile = self.share_out(id.func, &tiles, shape.is_parallel());
        let row = group
            .down
            .map_or_else(|| tile.clone(), |down| self.script.variable(id.func, down));
        self.levels.insert(id, Levels { tile, row });
    }

    /// Makes the adjacent loops `tiles` parallel if that pays, and gives the innermost that is left.
    fn share_out(&mut self, func: FuncId, tiles: &[String], is_parallel: bool) -> String {
        let Some((first, rest)) = tiles.split_first() else {
            return LoopLevel::OUTERMOST.to_owned();
        };
        if !is_parallel {
            return first.clone();
        }
        let fused = if rest.is_empty() {
            first.clone()
        } else {
            self.script.part(&self.script.variable(func, 0), "_tile")
        };
        for (position, outer) in rest.iter().enumerate() {
            let inner = if position == 0 { first } else { &fused };
            self.script.fuse([inner, outer, &fused]);
        }
        self.script.parallel(&fused);
        fused
    }
}
