//! The dominator tree of a control-flow graph, by the semi-NCA algorithm.

const NONE: usize = usize::MAX;

pub(super) struct Dominators {
    /// Each block's place in a depth-first walk from the entry, if the walk reaches it.
    number: Vec<usize>,
    /// By that number: where the block's subtree starts in a walk of the tree, and its size.
    subtree: Vec<(usize, usize)>,
}

/// The depth-first numbers of the blocks, and the parent of each number.
fn depth_first(successors: &[Vec<usize>]) -> (Vec<usize>, Vec<usize>) {
    let (mut number, mut parent, mut stack) =
        (vec![NONE; successors.len()], Vec::new(), vec![(0, 0)]);
    while let Some((block, from)) = stack.pop() {
        if number[block] == NONE {
            number[block] = parent.len();
            parent.push(from);
            stack.extend(successors[block].iter().map(|&next| (next, number[block])));
        }
    }
    (number, parent)
}

fn semidominators(parent: &[usize], predecessors: &[Vec<usize>]) -> Vec<usize> {
    let mut semi: Vec<usize> = (0..parent.len()).collect();
    let (mut least, mut ancestor, mut path) = (semi.clone(), parent.to_vec(), Vec::new());
    for node in (1..parent.len()).rev() {
        for &predecessor in &predecessors[node] {
            let mut top = predecessor;
            while top > node && ancestor[top] > node {
                path.push(top);
                top = ancestor[top];
            }
            while let Some(below) = path.pop() {
                (least[below], ancestor[below]) = (least[below].min(least[top]), ancestor[top]);
                top = below;
            }
            semi[node] = semi[node].min(least[predecessor]);
        }
        least[node] = semi[node];
    }
    semi
}

impl Dominators {
    /// Block 0 is the entry.
    pub(super) fn of(successors: &[Vec<usize>]) -> Self {
        let (number, mut dominator) = depth_first(successors);
        let mut predecessors = vec![Vec::new(); dominator.len()];
        for (block, next) in successors
            .iter()
            .enumerate()
            .filter(|&(block, _)| number[block] != NONE)
        {
            next.iter()
                .for_each(|&next| predecessors[number[next]].push(number[block]));
        }
        let semi = semidominators(&dominator, &predecessors);
        for node in 1..dominator.len() {
            while dominator[node] > semi[node] {
                dominator[node] = dominator[dominator[node]];
            }
        }
        let mut subtree = vec![(0, 1); dominator.len()];
        for node in (1..dominator.len()).rev() {
            subtree[node].0 = subtree[dominator[node]].1;
            subtree[dominator[node]].1 += subtree[node].1;
        }
        for node in 1..dominator.len() {
            subtree[node].0 += subtree[dominator[node]].0;
        }
        Self { number, subtree }
    }

    pub(super) fn is_reachable(&self, block: usize) -> bool {
        self.number[block] != NONE
    }

    /// Every block dominates one that cannot be reached.
    pub(super) fn dominates(&self, above: usize, below: usize) -> bool {
        match (
            self.subtree.get(self.number[above]),
            self.subtree.get(self.number[below]),
        ) {
            (Some(&(start, size)), Some((place, _))) => (start..start + size).contains(place),
            (_, below) => below.is_none(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_dominates_those_that_cannot_be_reached_without_it() {
        let mut state = 7u64;
        let mut random = |bound: usize| {
            state = state
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            (state >> 33) as usize % bound
        };
        for _ in 0..2000 {
            let count = 2 + random(9);
            let graph: Vec<Vec<_>> = (0..count)
                .map(|_| (0..1 + random(2)).map(|_| random(count)).collect())
                .collect();
            let dominators = Dominators::of(&graph);
            for above in 0..count {
                let mut cut = graph.clone();
                cut[above].clear();
                let reached = depth_first(&cut).0;
                for below in (0..count).filter(|&below| below != above) {
                    assert_eq!(
                        dominators.dominates(above, below),
                        reached[below] == NONE,
                        "{graph:?}"
                    );
                }
            }
        }
    }
}
