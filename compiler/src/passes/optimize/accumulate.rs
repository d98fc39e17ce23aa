//! `isolate-accumulators`: where a loop keeps updating the same few elements of a buffer, gives it
//! a copy of them in an `alloca`, which `promote-allocas` then turns into values.

use rustc_hash::FxHashSet;

use crate::ir::{Block, IntTest, Ir, Module, Node, Op, Place, Rewriter, Shape, Value};
use crate::passes::analysis::alias::{Aliases, Region, Stretch};

const MOST_ACCUMULATORS: usize = 32;

pub(crate) fn run(module: &mut Module, function: Op) {
    let mut rw = Rewriter::new(module);
    let aliases = Aliases::new(rw.ir(), function);
    for block in rw.ir().blocks(function) {
        visit_block(&mut rw, aliases, block);
    }
}

struct Accumulator {
    region: Region,
    stretch: Stretch,
    place: Place,
    shape: Shape,
    is_written: bool,
}

fn visit_block(rw: &mut Rewriter, aliases: Aliases, block: Block) {
    for op in rw.open(block) {
        rw.visit(op);
        for inner in rw.ir().blocks(op) {
            visit_block(rw, aliases, inner);
        }
        rw.visit(op);
        let is_plain_loop = rw.ir().node(op) == Node::For && rw.ir().results(op).is_empty();
        let found = if is_plain_loop {
            accumulators(rw.ir(), aliases, op)
        } else {
            Vec::new()
        };
        if found.is_empty() {
            rw.keep(op);
        } else if rw.ir().always_runs(op) {
            isolate(rw, op, &found);
        } else {
            // A loop that does not run must not touch the elements.
            let bounds = rw.ir().operands(op);
            let runs = rw.compare(IntTest::Slt, bounds[0], bounds[1]);
            rw.when(runs, None, |rw| {
                isolate(rw, op, &found);
                None
            });
        }
    }
    rw.close(block);
}

fn access(ir: Ir, op: Op) -> Option<(Place, Shape, bool)> {
    match ir.node(op) {
        Node::Load(place) => Some((place, ir.shape(ir.result(op)), false)),
        Node::Store(value, place) => Some((place, ir.shape(value), true)),
        _ => None,
    }
}

fn accumulators(ir: Ir, aliases: Aliases, parent: Op) -> Vec<Accumulator> {
    let body = ir.body(parent);
    if !ir
        .ops(body)
        .iter()
        .any(|&op| matches!(ir.name(op), "memref.store" | "vector.store"))
    {
        return Vec::new();
    }
    let mut varying: FxHashSet<Value> = ir.arguments(body).iter().copied().collect();
    let mut found: Vec<Accumulator> = Vec::new();
    let (mut spoiled, mut others) = (Vec::new(), Vec::new());
    for &op in ir.ops(body) {
        varying.extend(ir.results(op));
        let is_fixed = |(place, ..): &(Place, _, _)| {
            place
                .indices
                .iter()
                .chain([&place.memref])
                .all(|value| !varying.contains(value))
        };
        let Some((place, shape, is_written)) = access(ir, op).filter(is_fixed) else {
            others.push(op);
            continue;
        };
        let (region, stretch) = (
            aliases.region(ir, place.memref),
            Stretch::new(ir, &place, shape.lanes),
        );
        if let Some(same) = found
            .iter_mut()
            .find(|other| other.stretch == stretch && other.shape == shape)
        {
            same.is_written |= is_written;
        } else if found.len() == MOST_ACCUMULATORS {
            return Vec::new();
        } else {
            if found.iter().any(|other| {
                other.region.may_overlap(region) && !other.stretch.is_apart_from(&stretch)
            }) {
                spoiled.push(region);
            }
            found.push(Accumulator {
                region,
                stretch,
                place,
                shape,
                is_written,
            });
        }
    }
    found.retain(|own| own.is_written);
    for op in others.into_iter().filter(|_| !found.is_empty()) {
        note_touched(ir, aliases, op, &mut spoiled);
        ir.walk(op, &mut |inner| {
            note_touched(ir, aliases, inner, &mut spoiled)
        });
    }
    found.retain(|own| spoiled.iter().all(|region| !region.may_overlap(own.region)));
    found
}

fn note_touched(ir: Ir, aliases: Aliases, op: Op, regions: &mut Vec<Region>) {
    let region = match ir.node(op) {
        Node::Load(place) | Node::MaskedLoad { place, .. } => {
            Some(aliases.region(ir, place.memref))
        }
        _ => aliases.written_by(ir, op),
    };
    regions.extend(region.filter(|region| !regions.contains(region)));
}

fn isolate(rw: &mut Rewriter, parent: Op, accumulators: &[Accumulator]) {
    let zero = rw.index(0);
    let copies: Vec<_> = accumulators
        .iter()
        .map(|own| Place::new(rw.alloca(own.shape.lane, own.shape.lanes), zero))
        .collect();
    for (own, copy) in accumulators.iter().zip(&copies) {
        let value = rw.build(Node::Load(own.place.clone()), own.shape);
        rw.perform(Node::Store(value, copy.clone()));
    }
    let body = rw.ir().body(parent);
    for op in rw.open(body) {
        rw.visit(op);
        let stretch =
            access(rw.ir(), op).map(|(place, shape, _)| Stretch::new(rw.ir(), &place, shape.lanes));
        let copy = accumulators
            .iter()
            .zip(&copies)
            .find(|(own, _)| Some(&own.stretch) == stretch.as_ref());
        match (rw.ir().node(op), copy) {
            (Node::Store(value, _), Some((_, copy))) => {
                rw.perform(Node::Store(value, copy.clone()))
            }
            (_, Some((own, copy))) => {
                let value = rw.build(Node::Load(copy.clone()), own.shape);
                rw.replace(rw.ir().result(op), value);
            }
            _ => rw.keep(op),
        }
    }
    rw.close(body);
    rw.visit_block(body);
    rw.keep(parent);
    for (own, copy) in accumulators.iter().zip(copies) {
        let value = rw.build(Node::Load(copy), own.shape);
        rw.perform(Node::Store(value, own.place.clone()));
    }
}
