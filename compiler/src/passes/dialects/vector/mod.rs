//! Lowers the whole `vector` dialect to the ops that are [`Node`]s, on vectors of one dimension.
//!
//! Each pass works on its operands laid out flat, row after row, where every rearrangement is one
//! `vector.shuffle`. Shape casts join it to the rest of the program, until `flatten-vectors` makes
//! every vector flat and drops them. An op that has an [`obstacle`] is left as it is.
//!
//! ```text
//! %t = transpose %m, [1, 0] : vector<2x2xf32>    =>    %t = shuffle %m, %m [0, 2, 1, 3] : vector<4xf32>
//! ```

mod access;
mod bits;
mod contract;
mod flat;
mod masks;
mod memrefs;
mod moves;
mod obstacles;
mod print;
mod reduce;
mod retype;
mod transfer;
mod windows;

use sylvite_verifier::dialects::vector;

use self::flat::Lowering;

use self::obstacles::obstacle;
pub(super) use self::retype::retype;
use crate::ir::{Module, Node, Outcome, rewrite};
use crate::passes::{Pass, Scope};

macro_rules! passes {
    ($($name:literal, $about:literal, $run:expr;)*) => {
        &[$(Pass {
            name: $name,
            about: $about,
            scope: Scope::Module(|module| {
                $run(module);
                Ok(())
            }),
        }),*]
    };
}

pub(crate) const CHECK: Pass = Pass {
    name: "check-vectors",
    about: "Refuse the vector ops that have no meaning on a CPU",
    scope: Scope::Module(|module| obstacles::check(module)),
};

/// In the order in which they run, before all other passes. Pipelines need none of them.
pub(crate) const PASSES: &[Pass] = passes! {
    "fix-vscale", "Make scalable vectors as long as their base size", retype::fix_vscale;
    "lower-vector-masks", "Make masks by comparing, and apply each vector.mask to its op", each_op(masks::lower);
    "lower-vector-transfers", "Read and write each row of a transfer with a load or a store", each_op(transfer::lower);
    "lower-vector-accesses", "Turn other accesses into loads, stores, gathers and scatters of rows", each_op(access::lower);
    "lower-vector-memrefs", "Turn memrefs of vectors into memrefs of scalars", memrefs::run;
    "lower-vector-products", "Turn contractions and outer products into products and sums", each_op(contract::lower);
    "lower-vector-reductions", "Turn reductions and scans into arithmetic on slices", each_op(reduce::lower);
    "lower-vector-moves", "Turn transposes, broadcasts, slices and bit casts into shuffles", each_op(moves::lower);
    "lower-vector-prints", "Print vectors row by row", each_op(print::lower);
    "flatten-vectors", "Give every vector one dimension, and drop signedness", retype::flatten;
};

/// The pass that offers to `lower` each vector op that can run but is not yet a [`Node`].
fn each_op(lower: fn(&mut Lowering) -> Outcome) -> impl Fn(&mut Module) {
    move |module| {
        rewrite(module, &[module.root().id], |rw, id| {
            let op = rw.ir().op(id);
            let is_masked = op
                .parent()
                .is_some_and(|parent| parent.is(vector::Mask::DEF));
            let is_scalable = || {
                op.operands()
                    .iter()
                    .chain(op.results())
                    .any(|&value| op.ty(value).is_scalable())
            };
            if !op.is_of(&vector::DIALECT)
                || is_masked
                || is_scalable()
                || !matches!(rw.ir().node(id), Node::Other | Node::Regroup(_))
                || obstacle(op).is_some()
            {
                return Outcome::Keep;
            }
            lower(&mut Lowering::new(rw, id))
        });
    }
}
