//! One random pipeline with its schedule, and the sizes to run it at.

use std::fmt::Write;

use fastrand::Rng;

use super::algorithm::{self, Algorithm, Array};
use super::expr::{Expr, chance, pick};
use super::{externs, schedule};

const WIDTHS: &[i32] = &[0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 37, 67];
const HEIGHTS: &[i32] = &[0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 13, 17];
const CHANNELS: i32 = 3;

/// Everything follows from the seed.
#[derive(Clone)]
pub struct Case {
    pub seed: u64,
    pub(super) runs: Vec<Run>,
    pub(super) buffers: Vec<Buffer>,
    has_constant_sizes: bool,
    /// Whether the small params declare their ranges.
    has_ranges: bool,
    lines: Vec<Expr>,
    schedule: Vec<String>,
}

/// An input or an output.
#[derive(Clone)]
pub(super) struct Buffer {
    pub array: Array,
    /// Whether neighbours in the innermost dimension are apart.
    pub is_strided: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Run {
    pub params: Vec<(&'static str, i32)>,
    /// By buffer.
    pub shapes: Vec<Vec<i32>>,
}

impl Case {
    pub fn new(seed: u64, is_for_gpu: bool, largest: i32) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let algorithm = algorithm::generate(rng, is_for_gpu);
        let schedule = schedule::generate(rng, &algorithm, is_for_gpu);
        let supplied = algorithm
            .arrays
            .iter()
            .filter(|array| array.is_output || array.stages.is_empty());
        let buffers: Vec<Buffer> = supplied
            .map(|array| Buffer {
                array: array.clone(),
                is_strided: chance(rng, 10),
            })
            .collect();
        // What a kernel stores needs a constant size.
        let has_constant_sizes = chance(rng, if is_for_gpu { 45 } else { 15 });
        let has_ranges = is_for_gpu || chance(rng, 20);
        let runs = (0..if has_constant_sizes { 1 } else { 4 })
            .map(|_| Run::new(rng, &algorithm, &buffers, largest))
            .collect();
        Self {
            seed,
            runs,
            buffers,
            has_constant_sizes,
            has_ranges,
            lines: algorithm.lines,
            schedule,
        }
    }

    /// The params that are given at run time.
    pub(super) fn params<'a>(&self, run: &'a Run) -> &'a [(&'static str, i32)] {
        &run.params[if self.has_constant_sizes { 2 } else { 0 }..]
    }

    pub fn source(&self) -> String {
        let mut text = format!("{}pipeline random {{\n", externs::DECLARATIONS);
        let constants = self.runs[0].params.len() - self.params(&self.runs[0]).len();
        for (position, (name, value)) in self.runs[0].params.iter().enumerate() {
            let range = match *name {
                "offset" if self.has_ranges => " in -2..=4",
                "step" if self.has_ranges => " in 1..=5",
                _ => "",
            };
            _ = writeln!(
                text,
                "    {} {name}: i32 = {value}{range}",
                if position < constants {
                    "const"
                } else {
                    "param"
                }
            );
        }
        for (Buffer { array, is_strided }, shape) in self.buffers.iter().zip(&self.runs[0].shapes) {
            let mut extents: Vec<String> = match (array.is_output, self.has_constant_sizes) {
                (_, true) => shape.iter().map(i32::to_string).collect(),
                (true, _) => [
                    "width".to_owned(),
                    "height".to_owned(),
                    CHANNELS.to_string(),
                ][..shape.len()]
                    .to_vec(),
                (false, _) => vec!["_".to_owned(); shape.len()],
            };
            // Only a large image makes the automatic scheduler tile and fuse.
            if array.is_output && !self.has_constant_sizes {
                extents
                    .iter_mut()
                    .take(2)
                    .for_each(|extent| *extent += " estimate 900");
            }
            extents[0] += if *is_strided { " stride any" } else { "" };
            let types = if let [only] = array.types[..] {
                only.to_owned()
            } else {
                format!("({})", array.types.join(", "))
            };
            _ = writeln!(
                text,
                "    {} {}: {types}[{}]",
                if array.is_output { "output" } else { "input" },
                array.name,
                extents.join(", ")
            );
        }
        self.lines
            .iter()
            .for_each(|line| _ = writeln!(text, "    {line}"));
        text += "    schedule random {\n";
        self.schedule
            .iter()
            .for_each(|line| _ = writeln!(text, "        {line}"));
        text + "    }\n}\n"
    }

    /// Simplifies the case for as long as it `still_fails`.
    pub fn reduce(mut self, mut still_fails: impl FnMut(&Self) -> bool) -> Self {
        let mut length = usize::MAX;
        while self.source().len() < length {
            length = self.source().len();
            for position in (0..self.schedule.len()).rev() {
                self.attempt(&mut still_fails, |case| _ = case.schedule.remove(position));
            }
            for position in (0..self.lines.len()).rev() {
                if self.attempt(&mut still_fails, |case| _ = case.lines.remove(position)) {
                    continue;
                }
                let mut next = 0;
                while let Some(simpler) =
                    self.lines[position].simplifications().into_iter().nth(next)
                {
                    next += usize::from(
                        !self.attempt(&mut still_fails, |case| case.lines[position] = simpler),
                    );
                }
            }
        }
        self
    }

    fn attempt(
        &mut self,
        still_fails: &mut impl FnMut(&Self) -> bool,
        change: impl FnOnce(&mut Self),
    ) -> bool {
        let mut changed = self.clone();
        change(&mut changed);
        let is_kept = still_fails(&changed);
        if is_kept {
            *self = changed;
        }
        is_kept
    }
}

impl Run {
    fn new(rng: &mut Rng, algorithm: &Algorithm, buffers: &[Buffer], largest: i32) -> Self {
        let size = [
            pick(rng, WIDTHS).min(largest),
            pick(rng, HEIGHTS).min(largest),
            CHANNELS,
        ];
        let params = vec![
            ("width", size[0]),
            ("height", size[1]),
            ("offset", rng.i32(-2..=4)),
            ("step", rng.i32(1..=5)),
        ];
        let shape = |Buffer { array, .. }: &Buffer| {
            let extent = |side: usize| match () {
                () if array.is_output => size[side],
                () if algorithm.is_tight => size[side] + array.margin[side],
                () if chance(rng, 70) => size[side].max(1),
                () => rng.i32(1..=[40, 12, 4][side]),
            };
            (0..array.variables.len()).map(extent).collect()
        };
        Self {
            params,
            shapes: buffers.iter().map(shape).collect(),
        }
    }
}
