//! `merge-strided-loads`: where several strided reads interleave, as those of the channels of an
//! image do, loads their elements just once.
//!
//! A strided read is a dense load and a shuffle. The loads of the channels overlap, each a few
//! elements after the other, so together they read one stretch and nothing else.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Aliases, Region, Stretch};
use super::node::{Binary, Block, Ir, Module, Node, Op, Outcome, Shape, Value, rewrite};

/// The loads that are merged, and all that they read.
struct Group {
    region: Region,
    whole: Stretch,
    /// Each with its first element.
    loads: Vec<(Op, i64)>,
    stride: i64,
}

pub(super) fn run(module: &mut Module, function: Op) {
    let ir = Ir::new(module);
    let (mut strides, mut used_whole) = (FxHashMap::default(), FxHashSet::<Value>::default());
    ir.walk(function, &mut |op| match ir.node(op) {
        Node::Shuffle(source, _, picks) if let [Some(0), Some(stride @ 2..), ..] = picks[..] => {
            _ = strides.insert(source, i64::from(stride))
        }
        _ => used_whole.extend(
            ir.operands(op)
                .iter()
                .filter(|&&operand| ir.is_vector(operand)),
        ),
    });
    strides.retain(|source, _| !used_whole.contains(source));
    if strides.is_empty() {
        return;
    }
    let (aliases, mut groups) = (Aliases::new(ir, function), Vec::new());
    ir.blocks(function)
        .into_iter()
        .for_each(|block| find_groups(ir, aliases, block, &strides, &mut groups));
    groups.retain(|group| group.loads.len() > 1);
    let members = groups.iter().enumerate().flat_map(|(number, group)| {
        group
            .loads
            .iter()
            .map(move |&(load, start)| (load, (number, start)))
    });
    let (members, mut merged): (FxHashMap<_, _>, _) = (members.collect(), FxHashMap::default());
    rewrite(module, function, |rw, op| {
        let (Some(&(number, start)), Node::Load(mut place)) = (members.get(&op), rw.ir().node(op))
        else {
            return Outcome::Keep;
        };
        let (whole, shape) = (&groups[number].whole, rw.shape(rw.ir().result(op)));
        let all = *merged.entry(number).or_insert_with(|| {
            place
                .indices
                .last_mut()
                .into_iter()
                .for_each(|last| *last = rw.with_int(Binary::Add, *last, whole.start - start));
            rw.build(
                Node::Load(place),
                Shape::vector(shape.lane, whole.length as usize),
            )
        });
        let skipped = (start - whole.start) as u32;
        Outcome::Replace(rw.shuffle(
            all,
            all,
            (skipped..skipped + shape.lanes).map(Some).collect(),
        ))
    });
}

fn find_groups(
    ir: Ir,
    aliases: Aliases,
    block: Block,
    strides: &FxHashMap<Value, i64>,
    finished: &mut Vec<Group>,
) {
    let mut open: Vec<Group> = Vec::new();
    for &op in ir.ops(block) {
        match ir.node(op) {
            Node::Load(place) if let Some(&stride) = strides.get(&ir.result(op)) => {
                let own = Stretch::new(ir, &place, ir.shape(ir.result(op)).lanes);
                let is_near = |group: &&mut Group| {
                    let is_within_stride = group
                        .loads
                        .iter()
                        .all(|&(_, start)| start.abs_diff(own.start) < stride as u64);
                    group.whole.origin == own.origin && group.stride == stride && is_within_stride
                };
                let Some(group) = open.iter_mut().rev().take(16).find(is_near) else {
                    open.push(Group {
                        region: aliases.region(ir, place.memref),
                        loads: vec![(op, own.start)],
                        whole: own,
                        stride,
                    });
                    continue;
                };
                let end = group.whole.end().max(own.end());
                group.whole.start = group.whole.start.min(own.start);
                group.whole.length = (end - group.whole.start) as u32;
                group.loads.push((op, own.start));
            }
            _ => {
                let inner = ir.blocks(op);
                inner
                    .iter()
                    .for_each(|&inner| find_groups(ir, aliases, inner, strides, finished));
                if let Some(written) = if inner.is_empty() {
                    aliases.written_by(ir, op)
                } else {
                    Some(Region::Unknown)
                } {
                    finished.extend(open.extract_if(.., |group| group.region.may_overlap(written)));
                }
            }
        }
    }
    finished.extend(open);
}
