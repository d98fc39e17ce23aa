//! AVX2 and AVX-512 code for vector loop nests, which Cranelift would cut down to 128 bits.
//!
//! `outline-nests` gives each nest a function, which calls nothing. It takes
//! the address of its arguments, a word each and just the address for a memref, in the System V
//! convention, and its code is position-independent.

mod allocate;
mod control;
mod encode;
mod evex;
mod isa;
mod machine;
mod masks;
mod movement;
mod peephole;
mod scalar;
mod select;
mod shuffle;
mod tables;
mod vector;

pub(crate) use self::encode::Frame;
pub(crate) use self::isa::Isa;
use crate::ir::{AtomicRmw, Binary, Ir, Lane, Node, Op};

pub(super) const ALIGNMENT: u64 = encode::ALIGNMENT as u64;
/// A larger `alloca` leaves its loop to Cranelift, which takes it from the heap.
const MOST_ALLOCA_BYTES: i64 = super::MOST_STACK_BYTES;

/// Whether a nest can hold this op, once its vectors are legal.
pub(crate) fn accepts(ir: Ir, op: Op) -> bool {
    let is_flat = |memref| {
        ir.is_whole_run(memref) || ir.layout(memref).is_some_and(|layout| layout.is_flat())
    };
    let are_numbers = || {
        ir.operands(op)
            .iter()
            .chain(ir.results(op))
            .all(|&value| ir.try_shape(value).is_some())
    };
    match ir.node(op) {
        Node::Library(..)
        | Node::Alloc(_)
        | Node::Dealloc(_)
        | Node::View(..)
        | Node::Call(_)
        | Node::Other => false,
        // A view's own address is not the one that this op asks for.
        Node::Address(memref) => ir
            .layout(memref)
            .is_some_and(|layout| layout.is_flat() && layout.offset == Some(0)),
        Node::AtomicRmw(AtomicRmw {
            operator,
            value,
            place,
        }) => {
            matches!(operator, None | Some(Binary::Add))
                && matches!(ir.shape(value).lane, Lane::Int(32 | 64))
                && is_flat(place.memref)
        }
        Node::Alloca(_) => {
            is_flat(ir.result(op))
                && ir
                    .layout(ir.result(op))
                    .and_then(|layout| layout.static_bytes())
                    .is_some_and(|bytes| bytes <= MOST_ALLOCA_BYTES)
        }
        Node::Global(_) => is_flat(ir.result(op)),
        node => node
            .place()
            .map_or_else(are_numbers, |place| is_flat(place.memref)),
    }
}

/// A nest as machine instructions. What remains to do needs no IR, so any thread can do it.
pub(super) struct Nest(machine::Function);

impl Nest {
    pub(super) fn select(ir: Ir, function: Op, isa: Isa) -> Result<Self, super::Unsupported> {
        select::select(ir, function, isa).map(Self)
    }

    /// The code, its frame, and its assembly if that is wanted.
    pub(super) fn compile(&mut self, wants_text: bool) -> (Vec<u8>, Frame, Option<String>) {
        peephole::run(&mut self.0);
        let registers =
            allocate::allocate(&self.0).expect("no instruction needs more registers than exist");
        let listing =
            encode::Listing::new(&self.0, &registers).expect("operands suit their instructions");
        (
            listing.encode().expect("operands suit their instructions"),
            listing.frame(),
            wants_text.then(|| listing.text()),
        )
    }
}
