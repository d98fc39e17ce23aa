//! Which memory an op touches, and whether two accesses can overlap.

use crate::ir::{Binary, Ir, Node, Op, Place, Value};
use crate::passes::DISTINCT_ARGUMENTS;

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

#[derive(Clone, Copy)]
pub(crate) struct Aliases {
    function: Op,
    arguments_are_distinct: bool,
}

impl Aliases {
    pub(crate) fn new(ir: Ir, function: Op) -> Self {
        Self {
            function,
            arguments_are_distinct: ir.has_attribute(function, DISTINCT_ARGUMENTS),
        }
    }

    pub(crate) fn region(self, ir: Ir, memref: Value) -> Region {
        let Some(op) = ir.def_op(memref) else {
            return match ir.arguments(ir.body(self.function)).contains(&memref) {
                true if self.arguments_are_distinct => Region::Own(memref),
                true => Region::Outside,
                false => Region::Unknown,
            };
        };
        match ir.node(op) {
            Node::Alloc | Node::Alloca => Region::Own(memref),
            Node::Global => {
                let global = ir.string(op, "name").and_then(|name| ir.symbol(name));
                if global.is_some_and(|global| ir.has_attribute(global, "constant")) {
                    Region::Constant
                } else {
                    Region::Outside
                }
            }
            Node::View(source, _) => self.region(ir, source),
            _ => Region::Unknown,
        }
    }

    /// What the op writes itself, leaving aside the ops inside it.
    pub(crate) fn written_by(self, ir: Ir, op: Op) -> Option<Region> {
        if ir.is_pure(op) {
            return None;
        }
        match ir.node(op) {
            Node::Store(_, place) | Node::MaskedStore { place, .. } => {
                Some(self.region(ir, place.memref))
            }
            Node::Other => Some(Region::Unknown),
            _ => None,
        }
    }

    pub(crate) fn written_within(self, ir: Ir, parent: Op) -> Vec<Region> {
        let mut regions = Vec::new();
        ir.walk(parent, &mut |op| {
            regions.extend(
                self.written_by(ir, op)
                    .filter(|region| !regions.contains(region)),
            )
        });
        regions
    }
}

/// An index as a value, if it is not constant, plus a constant.
pub(crate) fn split_offset(ir: Ir, mut index: Value) -> (Option<Value>, i64) {
    let mut offset = 0i64;
    loop {
        match ir.def(index) {
            Node::Constant(bits) => return (None, offset.wrapping_add(bits[0] as i64)),
            Node::Binary(Binary::Add, left, right) if let Some(bits) = ir.constant(right) => {
                (index, offset) = (left, offset.wrapping_add(bits as i64));
            }
            _ => return (Some(index), offset),
        }
    }
}

/// Consecutive elements of a memref.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stretch {
    /// The place without the constant part of its last index, or without that index.
    pub origin: (Place, bool),
    pub start: i64,
    pub length: u32,
}

impl Stretch {
    pub(crate) fn new(ir: Ir, place: &Place, length: u32) -> Self {
        let mut origin = place.clone();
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

    pub(crate) fn is_apart_from(&self, other: &Self) -> bool {
        self.origin == other.origin && (self.end() <= other.start || other.end() <= self.start)
    }
}
