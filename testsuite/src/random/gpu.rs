//! Random ways to give the loops of one stage to a GPU's blocks and threads.

use fastrand::Rng;

use super::expr::{chance, pick};
use super::loops::{Loop, Nest};

/// What runs the body of a loop, from the outside in.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Runner {
    #[default]
    Host,
    Block,
    Thread,
}

/// The choices of threads along each axis. Few of them divide the sizes.
const THREADS: [&[u32]; 3] = [&[1, 3, 4, 5, 8, 8, 16], &[1, 2, 3, 4], &[1, 2]];

fn listed<'a>(loops: impl IntoIterator<Item = &'a Loop>) -> String {
    let names: Vec<&str> = loops.into_iter().map(|each| each.name.as_str()).collect();
    names.join(", ")
}

impl Nest {
    /// The innermost one to three loops whose iterations may run at once.
    fn independent_loops(&mut self, rng: &mut Rng) -> Vec<usize> {
        let is_atomic = self.try_atomic(rng, 60);
        let mut positions: Vec<usize> = (0..self.loops.len())
            .filter(|&position| is_atomic || !self.loops[position].is_reduction)
            .collect();
        positions.truncate(pick(rng, &[1, 2, 2, 2, 3]));
        positions
    }

    /// Makes the stage a kernel.
    pub(super) fn launch(&mut self, rng: &mut Rng) {
        let chosen = self.independent_loops(rng);
        if chosen.is_empty() || chance(rng, 3) {
            self.runner = Runner::Thread;
            return self.directives.push("gpu_single_thread()".to_owned());
        }
        let old = listed(chosen.iter().map(|&position| &self.loops[position]));
        let mut splits = Vec::new();
        for (axis, &position) in chosen.iter().enumerate().rev() {
            let (name, factor) = (self.loops[position].name.clone(), pick(rng, THREADS[axis]));
            let tail = self.tail(rng, position);
            let (block, thread) = self.split(rng, position, Some(factor));
            self.loops[position].runner = Runner::Thread;
            self.loops[position + 1].runner = Runner::Block;
            splits.insert(
                0,
                (
                    format!("split({name}, {block}, {thread}, {factor}{tail})"),
                    factor.to_string(),
                ),
            );
        }
        let is_one_tile = chosen.windows(2).all(|pair| pair[0] + 1 == pair[1]) && rng.bool();
        let (start, end) = (chosen[0], chosen[chosen.len() - 1] + chosen.len());
        self.loops[start..=end].sort_by_key(|each| match each.runner {
            Runner::Host => 0,
            Runner::Thread => 1,
            Runner::Block => 2,
        });
        let [blocks, threads] = [Runner::Block, Runner::Thread]
            .map(|runner| listed(self.loops.iter().filter(|each| each.runner == runner)));
        let (splits, factors): (Vec<_>, Vec<_>) = splits.into_iter().unzip();
        if is_one_tile {
            self.directives.push(format!(
                "gpu_tile({old}, {blocks}, {threads}, {})",
                factors.join(", ")
            ));
        } else {
            self.directives.extend(splits);
            self.directives.extend([
                format!("reorder({})", listed(&self.loops)),
                format!("gpu_blocks({blocks})"),
                format!("gpu_threads({threads})"),
            ]);
        }
        // The loops further out stay on the host unless they join the grid.
        for each in self.loops[end + 1..].iter_mut().take(3 - chosen.len()) {
            if each.is_reduction || chance(rng, 25) {
                break;
            }
            each.runner = Runner::Block;
            self.directives.push(format!("gpu_blocks({})", each.name));
        }
    }

    /// Shares the stage among the threads of the block that it is computed in.
    pub(super) fn spread(&mut self, rng: &mut Rng) {
        for (axis, position) in self.independent_loops(rng).into_iter().enumerate().rev() {
            if self.loops[position].is_reduction || chance(rng, 35) {
                let (name, factor) = (self.loops[position].name.clone(), pick(rng, THREADS[axis]));
                let (outer, inner) = self.split(rng, position, Some(factor));
                self.directives
                    .push(format!("split({name}, {outer}, {inner}, {factor})"));
            }
            self.loops[position].runner = Runner::Thread;
            self.directives
                .push(format!("gpu_threads({})", self.loops[position].name));
        }
    }
}
