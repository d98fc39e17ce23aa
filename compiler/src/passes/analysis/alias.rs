//! Which memory an op touches, and whether two accesses can overlap.

use crate::ir::{Binary, Ir, Node, Op, Place, PlaceBuf, Value};
use crate::passes::DISTINCT_ARGUMENTS;
use sylvite_verifier::dialects::{func, memref, scf, vector};

/// The memory that a memref lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    /// No memref from elsewhere overlaps it, except its own views.
    Own(Value),
    /// It was there before the function was called.
    Outside,
    /// Nothing writes it.
    Constant,
    Unknown,
}

impl Region {
    /// Whether writing to one may change the other.
    pub(crate) fn may_overlap(self, other: Self) -> bool {
        let either_is = |region| self == region || other == region;
        !either_is(Self::Constant) && (self == other || either_is(Self::Unknown))
    }
}

pub(crate) fn region(ir: Ir, memref: Value) -> Region {
    let Some(op) = ir.def_op(memref) else {
        return region_of_argument(ir, memref).unwrap_or(Region::Unknown);
    };
    match ir.node(op) {
        Node::Alloc(_) | Node::Alloca(_) => Region::Own(memref),
        Node::If(_) if ir.has_attribute(op, DISTINCT_ARGUMENTS) => Region::Own(memref),
        Node::Global(name) => match ir.symbol(name) {
            Some(global) if ir.has_attribute(global, "constant") => Region::Constant,
            _ => Region::Outside,
        },
        Node::View(source, _) => region(ir, source),
        _ => Region::Unknown,
    }
}

/// `None` unless it is an argument of a function.
fn region_of_argument(ir: Ir, memref: Value) -> Option<Region> {
    let block = ir.module.defining_block(memref)?;
    let function = func::Func::cast(ir.module.owner_of(block)?)?.id;
    (ir.body(function) == block).then(|| match ir.has_attribute(function, DISTINCT_ARGUMENTS) {
        true => Region::Own(memref),
        false => Region::Outside,
    })
}

/// What the op writes itself, leaving aside the ops inside it.
pub(crate) fn written_by(ir: Ir, op: Op) -> Option<Region> {
    let is_harmless = matches!(
        ir.code(op),
        memref::Load::CODE | vector::Load::CODE | scf::Yield::CODE
    );
    if is_harmless || ir.is_pure(op) {
        return None;
    }
    match ir.node(op) {
        Node::Store(_, place) | Node::MaskedStore { place, .. } => Some(region(ir, place.memref)),
        // An atomic update orders the accesses around it.
        Node::AtomicRmw(_) | Node::Call(_) | Node::Other => Some(Region::Unknown),
        _ => None,
    }
}

pub(crate) fn written_within(ir: Ir, parent: Op) -> Vec<Region> {
    let mut regions = Vec::new();
    ir.walk(parent, &mut |op| {
        regions.extend(written_by(ir, op).filter(|region| !regions.contains(region)))
    });
    regions
}

/// An index as a value, if it is not constant, plus a constant.
pub(crate) fn split_offset(ir: Ir, mut index: Value) -> (Option<Value>, i64) {
    // `simplify` has merged longer chains.
    const MOST_STEPS: usize = 8;
    let mut offset = 0i64;
    for _ in 0..MOST_STEPS {
        let Some(op) = ir.def_op(index) else { break };
        match *ir.operands(op) {
            [] if let Some(bits) = ir.constant(index) => {
                return (None, offset.wrapping_add(bits as i64));
            }
            [left, right]
                if ir.code(op) == Binary::Add.code()
                    && let Some(bits) = ir.constant(right) =>
            {
                index = left;
                offset = offset.wrapping_add(bits as i64);
            }
            _ => break,
        }
    }
    (Some(index), offset)
}

/// The last index of an access whose elements have this size, as a value and a count of bytes.
pub(crate) fn displaced_index(ir: Ir, place: Place, element_bytes: u32) -> (Option<Value>, i32) {
    let Some(&last) = place.indices.last() else {
        return (None, 0);
    };
    let (variable, offset) = split_offset(ir, last);
    let bytes = offset
        .checked_mul(element_bytes.into())
        .and_then(|bytes| i32::try_from(bytes).ok());
    // Half the range is left for what a back end may add.
    bytes
        .filter(|bytes| bytes.unsigned_abs() < 1 << 30)
        .map_or((Some(last), 0), |bytes| (variable, bytes))
}

/// Consecutive elements of a memref.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stretch {
    /// It comes first, as it settles most comparisons.
    pub start: i64,
    pub length: u32,
    /// The place without the constant part of its last index, or without that index.
    pub origin: (PlaceBuf, bool),
}

impl Stretch {
    pub(crate) fn new(ir: Ir, place: Place, length: u32) -> Self {
        let mut origin = place.to_buf();
        let (variable, start) = origin
            .indices
            .pop()
            .map_or((None, 0), |last| split_offset(ir, last));
        origin.indices.extend(variable);
        Self {
            origin: (origin, variable.is_some()),
            start,
            length,
        }
    }

    pub(crate) fn end(&self) -> i64 {
        self.start.saturating_add(self.length.into())
    }

    pub(crate) fn is_disjoint_from(&self, other: &Self) -> bool {
        self.origin == other.origin && (self.end() <= other.start || other.end() <= self.start)
    }
}
