//! Writes a layout as directives for a CPU.

use std::collections::BTreeMap;

use super::group::Group;
use super::planner::{FuncLayout, Layout, Placement};
use super::script::{Loops, Script};
use super::survey::{Read, Survey};
use crate::pipeline::directive::LoopLevel;
use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;

/// The vectors in a row of a block of accumulators, and the rows that a block may have: with the
/// operands, they fit sixteen registers.
const BLOCK_VECTORS: f64 = 2.0;
const BLOCK_ROWS: [f64; 4] = [6.0, 5.0, 4.0, 3.0];
/// The side of a block that is transposed in registers.
const LARGEST_SQUARE: u32 = 8;
/// The largest panel that is copied to make its vectors adjacent, in bytes.
const LARGEST_PANEL: f64 = 256e3;
/// A reduction with no variables is factored into this many parts, once it has enough points.
const PARTS: f64 = 16.0;
const SHORTEST_FACTORED: f64 = 50_000.0;

/// The loops of a host at which its members are computed.
#[derive(Default)]
struct Levels {
    tile: String,
    row: String,
}

/// The innermost loops of a stage, and the one that is still to be vectorized.
struct Row {
    loops: Vec<String>,
    vectorized: Option<(String, u32)>,
}

struct Writer<'a, 's> {
    script: &'a mut Script<'s>,
    survey: &'a Survey,
    layout: &'a Layout,
    levels: BTreeMap<StageId, Levels>,
    /// The funcs that are transposed in square blocks.
    squared: Vec<FuncId>,
}

pub(super) fn write(script: &mut Script<'_>, survey: &Survey, layout: &Layout) {
    let mut writer = Writer {
        script,
        survey,
        layout,
        levels: BTreeMap::new(),
        squared: Vec::new(),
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
        for index in 0..facts.stages.len() {
            let id = StageId { func, index };
            self.script.about_stage(id);
            if index == 0 && !facts.is_output {
                self.level(func, placed);
            }
            match self.layout.groups.get(&id) {
                _ if facts.is_extern => {}
                None if placed.placement == Placement::Registers => self.accumulator(id, placed),
                None => self.member(id, placed),
                Some(group)
                    if group.accumulator.is_some() || self.accumulates_in_place(id, group) =>
                {
                    self.blocks(id, group, placed)
                }
                Some(_) if self.is_worth_factoring(id) => self.factor(id, placed),
                Some(group) => self.host(id, group, placed),
            }
            self.script.end_stage();
        }
        if let Some(source) = self
            .survey
            .transposition(func)
            .filter(|_| self.squared.last() == Some(&func))
        {
            self.load_squares(func, source);
        }
        if let (Placement::Registers, Some(host)) = (placed.placement, placed.host) {
            self.pack_panels(func, host, placed);
        }
    }

    fn level(&mut self, func: FuncId, placed: &FuncLayout) {
        match placed.host {
            None => self.script.compute_root(),
            Some(host) => {
                let levels = &self.levels[&host];
                if placed.slides {
                    self.script.store_at(host.func, &levels.tile);
                }
                let level = if placed.placement == Placement::Tile {
                    &levels.tile
                } else {
                    &levels.row
                };
                self.script.compute_at(host.func, level)
            }
        };
        let facts = &self.survey[func];
        if let Some(dimension) = facts
            .vector_dimension
            .filter(|&dimension| dimension > 0 && !facts.needs_buffer)
        {
            let names: Vec<String> = [dimension]
                .into_iter()
                .chain(0..dimension)
                .map(|position| self.script.variable(func, position))
                .collect();
            self.script.reorder_storage(&names);
        }
    }

    fn names(&self, func: FuncId, variables: impl IntoIterator<Item = usize>) -> Vec<String> {
        variables
            .into_iter()
            .map(|variable| self.script.variable(func, variable))
            .collect()
    }

    fn axes(&self, id: StageId) -> Vec<String> {
        self.survey
            .stage(id)
            .axes
            .iter()
            .map(|(name, _)| name.clone())
            .collect()
    }

    fn loops(&self, id: StageId) -> Loops {
        Loops(
            [
                self.axes(id),
                self.names(id.func, self.survey.stage(id).variables.iter().copied()),
            ]
            .concat(),
        )
    }

    /// The loops that make up one row of a stage, innermost first. A short fold finishes one
    /// vector at a time. A long one, or a scan, advances a whole row at a time.
    fn row(&mut self, id: StageId, loops: &mut Loops, lanes: u32, unrolled: &[usize]) -> Row {
        let (facts, stage) = (&self.survey[id.func], self.survey.stage(id));
        let (unrolled, axes) = (self.names(id.func, unrolled.iter().copied()), self.axes(id));
        for name in &unrolled {
            self.script.unroll(name);
        }
        let Some(across) = facts.vector_variable(stage) else {
            return Row {
                loops: [unrolled, axes].concat(),
                vectorized: None,
            };
        };
        if self.survey.transposition(id.func).is_some() && unrolled.is_empty() && lanes > 1 {
            return self.square(id.func, loops, lanes.min(LARGEST_SQUARE));
        }
        let whole = self.script.variable(id.func, across);
        let is_short_fold = stage.variables.len() == facts.extents.len() && stage.repeats() <= 64.0;
        let (within, around) = if is_short_fold {
            ([unrolled, axes].concat(), Vec::new())
        } else {
            (unrolled, axes)
        };
        if within.is_empty() || lanes == 1 {
            return Row {
                loops: [within, vec![whole.clone()], around].concat(),
                vectorized: (lanes > 1).then_some((whole, lanes)),
            };
        }
        let inner = self.script.part(&whole, "v");
        loops.split(self.script, [&whole, &whole, &inner], lanes.into());
        self.script.vectorize(&inner, None);
        Row {
            loops: [vec![inner], within, vec![whole], around].concat(),
            vectorized: None,
        }
    }

    /// A row of square blocks, each loaded by rows and stored by columns.
    fn square(&mut self, func: FuncId, loops: &mut Loops, side: u32) -> Row {
        let mut row = Vec::new();
        for variable in [0, 1] {
            let whole = self.script.variable(func, variable);
            let inner = self.script.part(&whole, "i");
            loops.split(self.script, [&whole, &whole, &inner], side.into());
            match variable {
                0 => self.script.vectorize(&inner, None),
                _ => self.script.unroll(&inner),
            };
            row.push(inner);
        }
        row.push(self.script.variable(func, 0));
        self.squared.push(func);
        Row {
            loops: row,
            vectorized: None,
        }
    }

    /// Loads each square block into a wrapper.
    fn load_squares(&mut self, func: FuncId, source: Source) {
        let (name, variables) = self.script.source(source);
        let level = self.script.variable(func, 0);
        self.script
            .about(&name)
            .wrap_in(func)
            .compute_at(func, &level)
            .vectorize(&variables[0], None)
            .unroll(&variables[1]);
    }

    /// Orders the loops as `row` and then `rest`.
    fn arrange(&mut self, loops: &mut Loops, row: Row, rest: Vec<String>) {
        loops.reorder(self.script, [row.loops, rest].concat());
        if let Some((name, lanes)) = row.vectorized {
            self.script.vectorize(&name, Some(lanes));
        }
    }

    fn member(&mut self, id: StageId, placed: &FuncLayout) {
        let mut loops = self.loops(id);
        let row = self.row(id, &mut loops, placed.lanes, &[]);
        let rest = loops
            .0
            .iter()
            .filter(|name| !row.loops.contains(name))
            .cloned()
            .collect();
        self.arrange(&mut loops, row, rest);
    }

    fn host(&mut self, id: StageId, group: &Group, placed: &FuncLayout) {
        let (shape, mut loops) = (group.shape(), self.loops(id));
        let mut tiles = Vec::new();
        let is_split = group.has_members || shape.is_parallel();
        for (variable, size) in [(group.across, shape.width), (group.down, shape.height)] {
            if let Some(variable) = variable.filter(|_| size.is_finite() && is_split) {
                let whole = self.script.variable(id.func, variable);
                tiles.push(self.script.part(&whole, "o"));
                loops.split(self.script, [&whole, &tiles[tiles.len() - 1], &whole], size);
            }
        }
        tiles.extend(self.names(id.func, group.outer.iter().copied()));
        let interleaved = &self.survey[id.func].interleaved;
        let (unrolled, short): (Vec<usize>, Vec<usize>) = group
            .short
            .iter()
            .partition(|variable| interleaved.contains(variable));
        let row = self.row(id, &mut loops, placed.lanes, &unrolled);
        let rest = [
            self.names(id.func, short.into_iter().chain(group.down)),
            tiles.clone(),
        ]
        .concat();
        self.arrange(&mut loops, row, rest);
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

    /// Whether a stage at the root is a long fold that hosts nothing, as in a matrix product.
    fn accumulates_in_place(&self, id: StageId, group: &Group) -> bool {
        let stage = self.survey.stage(id);
        stage.shares_loads()
            && !group.has_members
            && group.across.is_some()
            && group.down.is_some()
            && stage.variables.len() == self.survey[id.func].extents.len()
            && stage.repeats() > 64.0
    }

    /// The variables and sizes of a block of `host`. Rows that divide the extent leave no tail.
    fn block(&self, host: StageId, lanes: u32) -> Vec<(usize, f64)> {
        let (group, facts) = (&self.layout.groups[&host], &self.survey[host.func]);
        let across = group.across.map(|across| {
            (
                across,
                f64::from(lanes)
                    * BLOCK_VECTORS
                        .min((facts.extents[across] / f64::from(lanes)).floor().max(1.0)),
            )
        });
        let rows = |down: usize| {
            BLOCK_ROWS
                .into_iter()
                .find(|rows| facts.extents[down] % rows == 0.0)
                .unwrap_or(4.0)
        };
        across
            .into_iter()
            .chain(group.down.map(|down| (down, rows(down))))
            .collect()
    }

    /// Cuts a host into blocks. Columns are outermost, so that a panel of one operand stays cached.
    fn blocks(&mut self, id: StageId, group: &Group, placed: &FuncLayout) {
        let lanes = group.accumulator.map_or(placed.lanes, |accumulator| {
            self.layout.funcs[&accumulator].lanes
        });
        let (mut loops, mut inner, mut outer) = (self.loops(id), Vec::new(), Vec::new());
        for (variable, size) in self.block(id, lanes) {
            let whole = self.script.variable(id.func, variable);
            let part = self.script.part(&whole, "o");
            loops.split(self.script, [&whole, &part, &whole], size);
            inner.push(whole);
            outer.push(part);
        }
        let column = outer.remove(0);
        outer.extend(self.names(id.func, group.short.iter().chain(&group.outer).copied()));
        outer.push(column.clone());
        loops.reorder(
            self.script,
            [inner.clone(), self.axes(id), outer.clone()].concat(),
        );
        self.expand(&inner, lanes);
        if group.shape().is_parallel() {
            self.script.parallel(&column);
        }
        self.levels.insert(
            id,
            Levels {
                tile: column,
                row: outer[0].clone(),
            },
        );
    }

    /// Turns the loops over a block into straight code.
    fn expand(&mut self, names: &[String], lanes: u32) {
        self.script.vectorize(&names[0], Some(lanes));
        for name in names {
            self.script.unroll(name);
        }
    }

    fn accumulator(&mut self, id: StageId, placed: &FuncLayout) {
        let Some(host) = placed.host else { return };
        let block = self.names(
            id.func,
            self.block(host, placed.lanes)
                .into_iter()
                .map(|(variable, _)| variable),
        );
        let mut loops = self.loops(id);
        let rest: Vec<String> = loops
            .0
            .iter()
            .filter(|name| !block.contains(name))
            .cloned()
            .collect();
        loops.reorder(self.script, [block.clone(), rest].concat());
        self.expand(&block, placed.lanes);
    }

    /// Copies the part of an operand that a whole column of blocks reads.
    fn pack_panels(&mut self, func: FuncId, host: StageId, placed: &FuncLayout) {
        let (facts, update) = (&self.survey[func], &self.survey[func].stages[1]);
        let (Some(across), true) = (
            facts.vector_dimension,
            // A copy would also read what a `where` skips.
            self.layout.groups[&host].down.is_some() && !update.has_predicate,
        ) else {
            return;
        };
        let width = self.block(host, placed.lanes)[0].1;
        let is_panel = |read: &&Read| {
            let Some((first, rest)) = read.coordinates.split_first() else {
                return false;
            };
            let bytes = rest
                .iter()
                .map(|coordinate| coordinate.range.extent())
                .product::<f64>()
                * width
                * read.bytes;
            let is_only_read = facts
                .stages
                .iter()
                .flat_map(|stage| &stage.reads)
                .filter(|other| other.source == read.source)
                .count()
                == 1;
            let follows = first.variables == 1 << across
                && first
                    .line
                    .is_some_and(|line| line.slope == 1.0 && line.offset.extent() == 1.0);
            follows
                && is_only_read
                && !rest.is_empty()
                && rest.iter().all(|coordinate| coordinate.variables == 0)
                && bytes <= LARGEST_PANEL
        };
        for read in update.reads.iter().filter(is_panel) {
            if read
                .func()
                .is_some_and(|producer| self.survey[producer].cannot_be_stored)
            {
                continue;
            }
            let (name, variables) = self.script.source(read.source);
            self.script
                .about(&name)
                .wrap_in(func)
                .compute_at(host.func, &self.levels[&host].tile);
            self.expand(&variables[..1], placed.lanes);
        }
    }

    /// Whether a stage is a long integer fold with no loop of its own to run in parallel.
    fn is_worth_factoring(&self, id: StageId) -> bool {
        let (facts, stage) = (&self.survey[id.func], self.survey.stage(id));
        let is_long = stage.repeats() >= SHORTEST_FACTORED.max(4.0 * PARTS * facts.points());
        let can_split = stage
            .axes
            .last()
            .is_some_and(|&(_, extent)| extent >= PARTS);
        stage.is_exact_fold
            && stage.variables.is_empty()
            && is_long
            && can_split
            && facts.extents.len() < 4
            && !facts.is_output
    }

    fn factor(&mut self, id: StageId, placed: &FuncLayout) {
        let Some((axis, extent)) = self.survey.stage(id).axes.last() else {
            return;
        };
        let [outer, inner, slice] =
            ["o", "i", "_slice"].map(|suffix| self.script.part(axis, suffix));
        self.script
            .split([axis, &outer, &inner], (extent / PARTS).ceil())
            .rfactor(&outer, &slice);
        let partial = self.script.bind(&self.script.func_name(id.func));
        self.script
            .about(&partial)
            .compute_root()
            .update(0)
            .parallel(&slice);
        self.script.about_stage(id);
        if let Some(across) = self.survey[id.func].vector_dimension {
            let name = self.script.variable(id.func, across);
            self.script.vectorize(&name, Some(placed.lanes));
        }
    }
}
