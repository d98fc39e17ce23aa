//! `merge-strided-loads`: where several strided reads interleave, as those of the channels of an
//! image do, loads their elements just once.
//!
//! A strided read is a shuffle of one dense load, or of two that overlap. The reads of the channels
//! each start a few elements after the other, so together they cover one stretch and nothing else.
//!
//! ```text
//! %a = shuffle (load in[%i] x 7) [0, 2, 4, 6]            %all = load in[%i] x 8
//! %b = shuffle (load in[%i + 1] x 7) [0, 2, 4, 6]   =>   %a = shuffle %all [0, 2, 4, 6]
//!                                                        %b = shuffle %all [1, 3, 5, 7]
//! ```

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::vector;
use sylvite_verifier::stack;

use crate::ir::{Binary, Block, Ir, Module, Node, Op, Outcome, Shape, Value, rewrite};
use crate::passes::analysis::alias::{self, Region, Stretch};

/// How far back a read looks for its loads, and for a group to join.
const MOST_RECENT: usize = 64;

/// A load that nothing has overwritten since.
struct Loaded {
    value: Value,
    region: Region,
    stretch: Stretch,
}

struct Read {
    shuffle: Op,
    /// The element at which its first load starts.
    start: i64,
    /// The element for each lane, counted from there.
    distances: Vec<u32>,
}

/// The reads that are merged, and all that they load.
struct Group {
    region: Region,
    whole: Stretch,
    reads: Vec<Read>,
}

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let ir = Ir::new(module);
    let mut groups = Vec::new();
    for &function in functions {
        if ir.contains(function, |op| {
            ir.code(op) == vector::Shuffle::CODE && is_strided(ir.node(op))
        }) {
            ir.blocks(function)
                .into_iter()
                .for_each(|block| find_groups(ir, block, &mut groups));
        }
    }
    groups.retain(|group| group.reads.len() > 1);
    if groups.is_empty() {
        return;
    }
    let members = groups.iter().enumerate().flat_map(|(number, group)| {
        let reads = group.reads.iter();
        reads.map(move |read| (read.shuffle, (number, read)))
    });
    let members: FxHashMap<_, _> = members.collect();
    let mut merged = vec![None; groups.len()];
    rewrite(module, functions, |rw, op| {
        let Some(&(number, read)) = members.get(&op) else {
            return Outcome::Keep;
        };
        let low = rw.ir().operands(op)[0];
        let Node::Load(place) = rw.ir().def(low) else {
            return Outcome::Keep;
        };
        let mut place = place.to_buf();
        let whole = &groups[number].whole;
        let lane = rw.shape(low).lane;
        let all = *merged[number].get_or_insert_with(|| {
            if let Some(last) = place.indices.last_mut() {
                *last = rw.with_int(Binary::Add, *last, whole.start - read.start);
            }
            rw.load(&place, Shape::vector(lane, whole.length as usize))
        });
        let skipped = (read.start - whole.start) as u32;
        let picks = read.distances.iter().map(|each| Some(skipped + each));
        Outcome::Replace(rw.shuffle(all, all, picks))
    });
}

fn is_strided(node: Node) -> bool {
    matches!(node, Node::Shuffle(.., picks) if matches!([picks.get(0), picks.get(1)], [Some(0), Some(2..)]))
}

fn find_groups(ir: Ir, block: Block, finished: &mut Vec<Group>) {
    let mut open: Vec<Group> = Vec::new();
    let mut loads: Vec<Loaded> = Vec::new();
    for &op in ir.ops(block) {
        match ir.node(op) {
            Node::Load(place) if ir.is_vector(ir.result(op)) => {
                let value = ir.result(op);
                loads.drain(..loads.len().saturating_sub(MOST_RECENT));
                loads.push(Loaded {
                    value,
                    region: alias::region(ir, place.memref),
                    stretch: Stretch::new(ir, place, ir.shape(value).lanes),
                });
            }
            node if is_strided(node) => {
                let Some(own) = group_of_one(op, node, &loads) else {
                    continue;
                };
                let mut recent = open.iter_mut().rev().take(MOST_RECENT);
                match recent.find(|group| group.interleaves_with(&own)) {
                    Some(group) => group.absorb(own),
                    None => open.push(own),
                }
            }
            _ => {
                let inner = ir.blocks(op);
                inner
                    .iter()
                    .for_each(|&inner| stack::grow(|| find_groups(ir, inner, finished)));
                if let Some(written) = if inner.is_empty() {
                    alias::written_by(ir, op)
                } else {
                    Some(Region::Unknown)
                } {
                    loads.retain(|load| !load.region.may_overlap(written));
                    finished.extend(open.extract_if(.., |group| group.region.may_overlap(written)));
                }
            }
        }
    }
    finished.extend(open);
}

/// `None` unless the shuffle's operands are loads that leave no gap between them.
fn group_of_one(shuffle: Op, node: Node, loads: &[Loaded]) -> Option<Group> {
    let Node::Shuffle(low, high, picks) = node else {
        return None;
    };
    let [low, high] = [low, high].map(|value| loads.iter().rfind(|load| load.value == value));
    let region = low?.region;
    let [low, high] = [&low?.stretch, &high?.stretch];
    if low.origin != high.origin || !(low.start..=low.end()).contains(&high.start) {
        return None;
    }
    let shift = (high.start - low.start) as u32;
    let distance = |pick: u32| {
        pick.checked_sub(low.length)
            .map_or(pick, |lane| shift + lane)
    };
    let distances = picks.iter().map(|pick| pick.map(distance));
    Some(Group {
        region,
        whole: Stretch {
            length: low.length.max(shift + high.length),
            ..low.clone()
        },
        reads: vec![Read {
            shuffle,
            start: low.start,
            distances: distances.collect::<Option<_>>()?,
        }],
    })
}

impl Group {
    fn interleaves_with(&self, other: &Self) -> bool {
        let stride = other.reads[0].distances[1];
        let is_near = |read: &Read| {
            read.distances[1] == stride && read.start.abs_diff(other.whole.start) < stride.into()
        };
        self.whole.origin == other.whole.origin && self.reads.iter().all(is_near)
    }

    fn absorb(&mut self, other: Self) {
        let end = self.whole.end().max(other.whole.end());
        self.whole.start = self.whole.start.min(other.whole.start);
        self.whole.length = (end - self.whole.start) as u32;
        self.reads.extend(other.reads);
    }
}
