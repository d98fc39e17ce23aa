//! `reuse-allocations`: where each iteration of a loop allocates and frees a block of the same
//! size, allocates it once around the loop.

use rustc_hash::FxHashSet;

use crate::ir::{Block, Ir, Module, Node, Op, Rewriter, rewrite_inner_first};

pub(crate) fn run(module: &mut Module, function: Op) {
    rewrite_inner_first(module, function, place);
}

fn place(rw: &mut Rewriter, op: Op) {
    let pairs = if rw.ir().node(op) == Node::For {
        invariant_pairs(rw.ir(), rw.ir().body(op))
    } else {
        Vec::new()
    };
    if !pairs.is_empty() {
        let body = rw.ir().body(op);
        let moved: FxHashSet<_> = pairs.as_flattened().iter().collect();
        let staying = rw
            .open(body)
            .into_iter()
            .filter(|inner| !moved.contains(inner));
        staying.for_each(|inner| rw.keep(inner));
        rw.close(body);
    }
    pairs.iter().for_each(|&[alloc, _]| rw.keep(alloc));
    rw.keep(op);
    pairs.iter().for_each(|&[_, dealloc]| rw.keep(dealloc));
}

/// Each `alloc` of an unchanging size, with its `dealloc`.
fn invariant_pairs(ir: Ir, body: Block) -> Vec<[Op; 2]> {
    if !ir.ops(body).iter().any(|&op| ir.node(op) == Node::Dealloc) {
        return Vec::new();
    }
    let mut inside: FxHashSet<_> = ir.arguments(body).iter().copied().collect();
    inside.extend(ir.ops(body).iter().flat_map(|&op| ir.results(op)));
    let pair = |&dealloc: &Op| {
        let memref = *ir
            .operands(dealloc)
            .first()
            .filter(|_| ir.node(dealloc) == Node::Dealloc)?;
        let alloc = ir
            .def_op(memref)
            .filter(|&alloc| ir.node(alloc) == Node::Alloc && inside.contains(&memref))?;
        ir.operands(alloc)
            .iter()
            .all(|size| !inside.contains(size))
            .then_some([alloc, dealloc])
    };
    ir.ops(body).iter().filter_map(pair).collect()
}
