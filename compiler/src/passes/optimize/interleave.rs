//! `interleave-stores`: turns scatters that together fill a stretch of memory, such as one for each
//! colour channel, into a shuffle and one dense store. No store moves past an access that it may overlap.
//!
//! ```text
//! scatter out[%i][0, 2, 4, 6], %even            %both = shuffle %even, %odd [0, 4, 1, 5, ..]
//! scatter out[%i + 1][0, 2, 4, 6], %odd    =>   store %both, out[%i]
//! ```

use crate::ir::{Block, Ir, Module, Node, Op, PlaceBuf, Rewriter, Shape, Value};
use crate::passes::analysis::alias::{self, Region, Stretch};

/// The widest stride that is worth shuffling for.
const MOST_PARTS: i64 = 16;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let mut rw = Rewriter::new(module);
    for &function in functions {
        rw.each_block(function, visit_block);
    }
}

/// A scatter with evenly spaced offsets that start at 0.
struct Part {
    op: Op,
    value: Value,
    place: PlaceBuf,
    first: Stretch,
    stride: i64,
}

fn part(ir: Ir, op: Op) -> Option<Part> {
    let Node::MaskedStore {
        value,
        place,
        offsets: Some(offsets),
        mask,
    } = ir.node(op)
    else {
        return None;
    };
    let offsets = ir.constant_lanes(offsets)?;
    let stride = offsets
        .get(1)
        .copied()
        .filter(|stride| (2..=MOST_PARTS).contains(stride))?;
    let is_even = ir.constant(mask) == Some(1)
        && (0..)
            .zip(offsets)
            .all(|(lane, offset)| offset == lane * stride);
    is_even.then(|| Part {
        op,
        value,
        first: Stretch::new(ir, place, 1),
        place: place.to_buf(),
        stride,
    })
}

fn visit_block(rw: &mut Rewriter, block: Block) {
    // Scatters that are put off until it is known whether the rest of their group follows.
    let mut waiting: Vec<Part> = Vec::new();
    for op in rw.open(block) {
        rw.each_block(op, visit_block);
        rw.visit(op);
        let ir = rw.ir();
        let new = part(ir, op);
        let must_flush = waiting.first().is_some_and(|first| match &new {
            Some(new) => !joins(ir, &waiting, new),
            None => touches(ir, op, alias::region(ir, first.place.memref)),
        });
        if must_flush {
            waiting.drain(..).for_each(|part| rw.keep(part.op));
        }
        match new {
            Some(new) => waiting.push(new),
            None => rw.keep(op),
        }
        if waiting
            .first()
            .is_some_and(|first| first.stride == waiting.len() as i64)
        {
            store_densely(rw, std::mem::take(&mut waiting));
        }
    }
    rw.close(block);
}

fn joins(ir: Ir, group: &[Part], new: &Part) -> bool {
    group.iter().all(|old| {
        let is_alike = old.stride == new.stride && ir.shape(old.value) == ir.shape(new.value);
        is_alike
            && old.first.is_disjoint_from(&new.first)
            && old.first.start.abs_diff(new.first.start) < new.stride as u64
    })
}

fn touches(ir: Ir, op: Op, region: Region) -> bool {
    let node = ir.node(op);
    node.place().map_or(!node.is_pure(), |place| {
        alias::region(ir, place.memref).may_overlap(region)
    })
}

fn store_densely(rw: &mut Rewriter, mut parts: Vec<Part>) {
    parts.sort_by_key(|part| part.first.start);
    let shape = rw.shape(parts[0].value);
    let sources: Vec<_> = (0..shape.lanes)
        .flat_map(|lane| parts.iter().map(move |part| Some((part.value, lane))))
        .collect();
    let dense = rw.pick_lanes(&sources, Shape::vector(shape.lane, sources.len()));
    rw.store(dense, &parts[0].place);
}
