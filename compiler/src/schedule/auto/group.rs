//! A stage at the root is cut into tiles, and is the host of a group of producers that are computed
//! within them. A group keeps its cost for every shape of tile, so that a producer which joins it
//! can change the shape.

use super::cost;
use super::estimate::Line;
use super::facts::{FuncFacts, Strategy};
use super::widths::Block;
use crate::schedule::analysis::parts::Index;

/// The widths and heights of tiles. Those that cover a whole dimension leave it unsplit.
const WIDTHS: [f64; 3] = [f64::INFINITY, 1024.0, 256.0];
const HEIGHTS: [f64; 8] = [256.0, 128.0, 64.0, 32.0, 16.0, 8.0, 4.0, 1.0];
/// The tiles of a stage with one long dimension.
const LENGTHS: [f64; 7] = [f64::INFINITY, 65536.0, 8192.0, 1024.0, 256.0, 64.0, 16.0];
/// The same for an update, whose every step walks the tile.
const UPDATED_LENGTHS: [f64; 4] = [f64::INFINITY, 1024.0, 256.0, 64.0];
/// The heights of a product's tiles, in blocks.
const BLOCKS: [f64; 5] = [f64::INFINITY, 64.0, 16.0, 4.0, 1.0];
/// A transposition uses whole cache lines of its source once it takes this many rows at a time.
const TRANSPOSED_HEIGHTS: [f64; 2] = [128.0, 64.0];
/// The bytes of a cache line, and of the widest vector.
const NARROWEST_TILE: f64 = 64.0;
/// A dimension up to this long, such as colour, stays whole within a row.
const SHORT: f64 = 16.0;

pub(super) struct Group {
    /// The host's variables: along the vectors, the short ones, down the rows, and the rest.
    pub across: Option<usize>,
    pub short: Vec<usize>,
    pub down: Option<usize>,
    pub outer: Vec<usize>,
    pub shapes: Vec<Shape>,
    pub has_members: bool,
}

/// A size of tile, and what the group costs with it.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub width: f64,
    pub height: f64,
    pub tiles: f64,
    pub work: f64,
    /// The bytes that members hold at once, and that they write in all.
    pub footprint: f64,
    pub traffic: f64,
}

impl Shape {
    fn time(&self) -> (f64, bool) {
        cost::time(
            self.work + self.traffic * cost::round_trip(self.footprint),
            self.tiles,
        )
    }

    pub(super) fn is_parallel(&self) -> bool {
        self.time().1
    }
}

/// The fastest of `shapes`, and its time.
pub(super) fn best(shapes: &[Shape]) -> (usize, f64) {
    let times = shapes.iter().map(|shape| shape.time().0).enumerate();
    times.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0))
}

impl Group {
    /// `block` counts if the stage is a product.
    pub(super) fn new(facts: &FuncFacts, index: usize, block: Block, work: f64) -> Self {
        let (stage, strategy) = (&facts.stages[index], facts.strategy(index));
        let across = match facts.lane_index(index) {
            Some(Index::Variable(across)) => Some(across),
            _ => None,
        };
        let others = stage
            .variables
            .iter()
            .copied()
            .filter(|&variable| Some(variable) != across);
        let (mut short, mut outer): (Vec<usize>, Vec<usize>) =
            others.partition(|&variable| facts.extents[variable] <= SHORT);
        match strategy {
            // The other dimensions of a product share a panel if they are within its tile.
            Strategy::Product { rows } if outer.len() > 1 => {
                short.extend(outer.extract_if(.., |each| *each == rows));
            }
            Strategy::Transposed {
                rows: Index::Variable(rows),
            } => outer.sort_by_key(|&each| each != rows),
            _ => {}
        }
        // With nothing long to share out among the cores, a short dimension must do.
        if outer.is_empty()
            && (across.is_none() || facts.extents.iter().all(|&extent| extent <= 256.0))
        {
            outer.extend(short.pop_if(|last| !facts.is_within_vectors(index, *last)));
        }
        let down = (!outer.is_empty()).then(|| outer.remove(0));
        let extent =
            |variable: Option<usize>| variable.map_or(1.0, |variable| facts.extents[variable]);
        let planes: f64 = outer
            .iter()
            .map(|&variable| facts.extents[variable])
            .product();
        let rows: f64 = short
            .iter()
            .map(|&variable| facts.extents[variable])
            .product::<f64>()
            * extent(down)
            * planes;
        let is_product = matches!(strategy, Strategy::Product { .. });
        let (widths, heights): (&[f64], &[f64]) = match (strategy, down) {
            (Strategy::Product { rows }, Some(down)) if rows == down => {
                (&[block.width()], &BLOCKS.map(|count| count * block.rows))
            }
            (Strategy::Product { .. }, _) => (&[block.width()], &HEIGHTS),
            (Strategy::Transposed { rows }, Some(down)) if rows == Index::Variable(down) => {
                (&WIDTHS, &TRANSPOSED_HEIGHTS)
            }
            (_, Some(_)) => (&WIDTHS, &HEIGHTS),
            _ if stage.update.is_none() => (&LENGTHS, &[1.0]),
            _ => (&UPDATED_LENGTHS, &[1.0]),
        };
        let least_height = heights.iter().copied().fold(f64::INFINITY, f64::min);
        let mut shapes = Vec::new();
        for &width in widths.iter().filter(|&&width| {
            let holds_vectors = width * f64::from(facts.narrowest) >= NARROWEST_TILE;
            is_product || width.is_infinite() || holds_vectors && width < extent(across)
        }) {
            for &height in heights.iter().filter(|&&height| {
                height == least_height || height.is_infinite() || height < 2.0 * extent(down)
            }) {
                let columns = (extent(across) / width).ceil().max(1.0);
                let tiles = columns * (extent(down) / height).ceil().max(1.0) * planes;
                // Narrow tiles also break up the long runs that prefetching needs.
                let work = work
                    + rows
                        * columns
                        * if columns > 1.0 && !is_product {
                            20.0 * cost::row(width.max(2.0 * SHORT)) * stage.repeats().sqrt()
                        } else {
                            cost::row(extent(across))
                        };
                shapes.push(Shape {
                    width,
                    height,
                    tiles,
                    work,
                    footprint: 0.0,
                    traffic: 0.0,
                });
            }
        }
        Self {
            across,
            short,
            down,
            outer,
            shapes,
            has_members: false,
        }
    }

    /// Its shapes once it does `work` more.
    pub(super) fn with_work(&self, work: f64) -> Vec<Shape> {
        let loaded = |shape: &Shape| Shape {
            work: (shape.work + work).max(0.0),
            ..*shape
        };
        self.shapes.iter().map(loaded).collect()
    }

    pub(super) fn shape(&self) -> &Shape {
        &self.shapes[best(&self.shapes).0]
    }

    /// The extents of a member's region for a piece of the host that is `width` by `height`.
    pub(super) fn extents(
        &self,
        host: &FuncFacts,
        member: &FuncFacts,
        reach: &[Option<Line>],
        width: f64,
        height: f64,
    ) -> Vec<f64> {
        let piece = |variable: usize| match Some(variable) {
            variable if variable == self.across => width,
            variable if variable == self.down => height,
            _ if self.outer.contains(&variable) => 1.0,
            _ => f64::INFINITY,
        };
        let window = |line: &Line| {
            let steps = line.variable.map_or(0.0, |variable| {
                piece(variable).min(host.extents[variable]) - 1.0
            });
            (line.slope.abs() * steps + line.offset.extent()).ceil()
        };
        reach
            .iter()
            .zip(&member.extents)
            .map(|(line, &whole)| line.as_ref().map_or(whole, window).min(whole))
            .collect()
    }

    /// Whether each row of the host needs the next rows of a member, and can keep those before.
    pub(super) fn slides(&self, member: &FuncFacts, reach: &[Option<Line>]) -> bool {
        let moving = reach
            .iter()
            .flatten()
            .filter(|line| line.variable.is_some() && line.variable == self.down);
        member.stages.len() == 1
            && matches!(moving.collect::<Vec<_>>()[..], [line] if line.slope > 0.0)
    }
}
