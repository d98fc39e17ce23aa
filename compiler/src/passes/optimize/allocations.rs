//! `reuse-allocations`: where each iteration of a loop allocates and frees a block of the same
//! size, allocates it once around the loop. No iteration may rely on what a fresh block holds.
//!
//! ```text
//! for %y {                       %m = alloc(%n)
//!   %m = alloc(%n)         =>    for %y { .. }
//!   ..; dealloc %m               dealloc %m
//! }
//! ```

use rustc_hash::FxHashSet;

use crate::ir::{Block, For, Ir, Module, Node, Op, Rewriter, rewrite_inner_first};

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite_inner_first(module, functions, place);
}

fn place(rw: &mut Rewriter, op: Op) {
    let Some(For { body, .. }) = rw.ir().as_loop(op) else {
        return rw.keep(op);
    };
    let pairs = invariant_pairs(rw.ir(), body);
    if !pairs.is_empty() {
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
    let is_inside = |value| ir.module.defining_block(value) == Some(body);
    let pair = |&dealloc: &Op| match ir.node(dealloc) {
        Node::Dealloc(memref)
            if let Node::Alloc(sizes) = ir.def(memref)
                && is_inside(memref)
                && !sizes.iter().copied().any(is_inside) =>
        {
            Some([ir.def_op(memref)?, dealloc])
        }
        _ => None,
    };
    ir.ops(body)
        .iter()
        .filter(|&&op| !ir.is_pure(op))
        .filter_map(pair)
        .collect()
}
