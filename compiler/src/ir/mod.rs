//! A typed layer over the verifier's store, which is the only one.
//!
//! [`Ir`] reads an op as a [`Node`] to match on, and [`Rewriter`] builds an op from one. The ops that
//! have no node are told apart by their views' `CODE`s, and never by the text of their names.

mod arithmetic;
mod decode;
pub(crate) mod dialect;
mod encode;
pub(crate) mod fold;
mod node;
mod operators;
mod read;
mod rewriter;
mod shape;
mod table;

pub(crate) use node::{AtomicRmw, Call, For, If, Lanes, Node, Picks, Place, PlaceBuf};
pub(crate) use operators::{Binary, Cast, FloatTest, IntTest, Library, Operator, Unary, mnemonic};
pub(crate) use read::{Ir, Layout, MOST_LANES};
pub(crate) use rewriter::{Outcome, Rewriter, rewrite, rewrite_inner_first, rewrite_only};
pub(crate) use shape::{Lane, Shape};
use smallvec::SmallVec;
use sylvite_verifier::diag::Sink;
pub(crate) use sylvite_verifier::ir::{Block, Module, OpId as Op, Type, Value, Verified};
pub(crate) use table::{Handle, SecondaryMap};

pub(crate) type Values = SmallVec<[Value; 4]>;

/// The length of a table with a place for each op code.
pub(crate) const OP_CODES: usize = dialect::CODES.end();

/// IR that the compiler made and the verifier refuses is a bug in `author`.
pub(crate) fn verified(module: Module, author: &str) -> Verified {
    let mut sink = Sink::new();
    match crate::timing::timed("verify", || sylvite_verifier::ir::verify(module, &mut sink)) {
        Some(verified) => verified,
        None => panic!(
            "{author} made invalid IR: {}",
            sink.diagnostics()[0].message
        ),
    }
}
