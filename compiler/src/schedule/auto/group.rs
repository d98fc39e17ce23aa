//! A stage at the root is cut into tiles, and is the host of a group of producers that are computed
//! within them. A group keeps its cost for every shape of tile, so that a producer which joins it
//! can change the shape.

use super::cost;
use super::estimate::Line;
use super::survey::{FuncFacts, StageFacts};
use crate::pipeline::FuncId;

/// The widths and heights of tiles. Those that cover a whole dimension leave it unsplit.
const WIDTHS: [f64; 3] = [f64::INFINITY, 1024.0, 256.0];
const HEIGHTS: [f64; 8] = [256.0, 128.0, 64.0, 32.0, 16.0, 8.0, 4.0, 1.0];
/// The tiles of a stage with one long dimension.
const LENGTHS: [f64; 4] = [f64::INFINITY, 65536.0, 8192.0, 1024.0];
/// A dimension up to this long, such as colour, stays whole within a row.
const SHORT: f64 = 16.0;

pub(super) struct Group {
    /// The host's variables: along the vectors, the short ones, down the rows, and the rest.
    pub across: Option<usize>,
    pub short: Vec<usize>,
    pub down: Option<usize>,
    pub outer: Vec<usize>,
    pub shapes: Vec<Shape>,
    pub accumulator: Option<FuncId>,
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
    pub(super) fn new(facts: &FuncFacts, stage: &StageFacts, work: f64) -> Self {
        let across = facts.vector_variable(stage);
        let others = stage
            .variables
            .iter()
            .copied()
            .filter(|&variable| Some(variable) != across);
        let (mut short, mut outer): (Vec<usize>, Vec<usize>) =
            others.partition(|&variable| facts.extents[variable] <= SHORT);
        // With nothing long to share out among the cores, a short dimension must do.
        if outer.is_empty()
            && (across.is_none() || facts.extents.iter().all(|&extent| extent <= 256.0))
        {
            outer.extend(short.pop_if(|last| !facts.interleaved.contains(last)));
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
        let (widths, heights): (&[f64], &[f64]) = match down {
            Some(_) => (&WIDTHS, &HEIGHTS),
            None if stage.axes.is_empty() => (&LENGTHS, &[1.0]),
            None => (&[f64::INFINITY, 1024.0, 256.0, 64.0], &[1.0]),
        };
        let mut shapes = Vec::new();
        for &width in widths
            .iter()
            .filter(|width| width.is_infinite() || **width < extent(across))
        {
            for &height in heights
                .iter()
                .filter(|&&height| height == 1.0 || height < 2.0 * extent(down))
            {
                let columns = (extent(across) / width).ceil().max(1.0);
                let tiles = columns * (extent(down) / height).ceil() * planes;
                // Narrow tiles also break up the long runs that prefetching needs.
                let work = work
                    + rows
                        * columns
                        * if columns > 1.0 {
                            20.0 * cost::row(width)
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
            accumulator: None,
            has_members: false,
        }
    }

    /// Drops the tiles that are less than `rows` high, unless all are.
    pub(super) fn require_height(&mut self, rows: f64) {
        if self.shapes.iter().any(|shape| shape.height >= rows) {
            self.shapes.retain(|shape| shape.height >= rows);
        }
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
