//! `isolate-accumulators`: where a loop keeps updating the same few elements of a buffer, gives it
//! a copy of them in an `alloca`, which `promote-allocas` then turns into values.
//!
//! Nothing else in the loop may touch those elements, and a loop that does not run touches none.
//!
//! ```text
//! for %k {                    copy[0] = c[%i]
//!   c[%i] += a[%k]      =>    for %k { copy[0] += a[%k] }
//! }                           c[%i] = copy[0]
//! ```

use crate::ir::{
    Block, For, IntTest, Ir, Module, Node, Op, Place, PlaceBuf, Rewriter, Shape, Value,
    rewrite_inner_first,
};
use crate::passes::analysis::alias::{self, Region, Stretch};

const MOST_ACCUMULATORS: usize = 32;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite_inner_first(module, functions, place);
}

struct Accumulator {
    region: Region,
    stretch: Stretch,
    place: PlaceBuf,
    shape: Shape,
    is_written: bool,
}

fn place(rw: &mut Rewriter, op: Op) {
    let ir = rw.ir();
    let Node::For(
        repeated @ For {
            lower,
            upper,
            body,
            inits: [],
            ..
        },
    ) = ir.node(op)
    else {
        return rw.keep(op);
    };
    let found = accumulators(ir, body);
    if found.is_empty() {
        rw.keep(op);
    } else if ir.always_runs(repeated) {
        isolate(rw, op, &found);
    } else {
        let runs = rw.compare(IntTest::Slt, lower, upper);
        rw.when(runs, None, |rw| {
            isolate(rw, op, &found);
            None
        });
    }
}

fn access(ir: Ir, op: Op) -> Option<(Place, Shape, bool)> {
    match ir.node(op) {
        Node::Load(place) => Some((place, ir.shape(ir.result(op)), false)),
        Node::Store(value, place) => Some((place, ir.shape(value), true)),
        _ => None,
    }
}

fn accumulators(ir: Ir, body: Block) -> Vec<Accumulator> {
    let is_outside = |&value: &Value| ir.module.defining_block(value) != Some(body);
    let is_fixed =
        |(place, ..): &(Place, _, _)| place.indices.iter().chain([&place.memref]).all(is_outside);
    let mut found: Vec<Accumulator> = Vec::new();
    let mut spoiled = Vec::new();
    let mut others = Vec::new();
    for &op in ir.ops(body).iter().filter(|&&op| !ir.is_pure(op)) {
        let Some((place, shape, is_written)) = access(ir, op).filter(is_fixed) else {
            others.push(op);
            continue;
        };
        let region = alias::region(ir, place.memref);
        let stretch = Stretch::new(ir, place, shape.lanes);
        if let Some(same) = found
            .iter_mut()
            .find(|other| other.stretch == stretch && other.shape == shape)
        {
            same.is_written |= is_written;
        } else if found.len() == MOST_ACCUMULATORS {
            return Vec::new();
        } else {
            if found.iter().any(|other| {
                other.region.may_overlap(region) && !other.stretch.is_disjoint_from(&stretch)
            }) {
                spoiled.push(region);
            }
            found.push(Accumulator {
                region,
                stretch,
                place: place.to_buf(),
                shape,
                is_written,
            });
        }
    }
    found.retain(|own| own.is_written);
    for op in others.into_iter().filter(|_| !found.is_empty()) {
        note_touched(ir, op, &mut spoiled);
        ir.walk(op, &mut |inner| note_touched(ir, inner, &mut spoiled));
    }
    found.retain(|own| spoiled.iter().all(|region| !region.may_overlap(own.region)));
    found
}

fn note_touched(ir: Ir, op: Op, regions: &mut Vec<Region>) {
    let region = match ir.node(op) {
        Node::Load(place) | Node::MaskedLoad { place, .. } => Some(alias::region(ir, place.memref)),
        _ => alias::written_by(ir, op),
    };
    regions.extend(region.filter(|region| !regions.contains(region)));
}

fn isolate(rw: &mut Rewriter, parent: Op, accumulators: &[Accumulator]) {
    let zero = rw.index(0);
    let copies: Vec<_> = accumulators
        .iter()
        .map(|own| PlaceBuf::new(rw.alloca(own.shape.lane, own.shape.lanes), zero))
        .collect();
    for (own, copy) in accumulators.iter().zip(&copies) {
        let value = rw.load(&own.place, own.shape);
        rw.store(value, copy);
    }
    let body = rw.ir().body(parent);
    for op in rw.open(body) {
        rw.visit(op);
        let stretch =
            access(rw.ir(), op).map(|(place, shape, _)| Stretch::new(rw.ir(), place, shape.lanes));
        let copy = accumulators
            .iter()
            .zip(&copies)
            .find(|(own, _)| Some(&own.stretch) == stretch.as_ref());
        match (rw.ir().node(op), copy) {
            (Node::Store(value, _), Some((_, copy))) => rw.store(value, copy),
            (_, Some((own, copy))) => {
                let value = rw.load(copy, own.shape);
                rw.replace(rw.ir().result(op), value);
            }
            _ => rw.keep(op),
        }
    }
    rw.close(body);
    rw.visit_block(body);
    rw.keep(parent);
    for (own, copy) in accumulators.iter().zip(copies) {
        let value = rw.load(&copy, own.shape);
        rw.store(value, &own.place);
    }
}
