//! The ops that passes and back ends understand, as values to match on and to build from.

mod arithmetic;
mod decode;
mod encode;
mod operators;
mod read;
mod rewriter;
mod shape;

pub(crate) use encode::definition;
pub(crate) use operators::{Binary, Cast, FloatTest, IntTest, Library, Unary};
pub(crate) use read::{Ir, Layout, MOST_LANES};
pub(crate) use rewriter::{Outcome, Rewriter, rewrite, rewrite_inner_first};
pub(crate) use shape::{Lane, Shape};
use smallvec::SmallVec;
pub(crate) use sylvite_verifier::ir::{Block, Module, OpId as Op, Type, Value};

pub(crate) type Values = SmallVec<[Value; 4]>;

/// An element of a memref that has strides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub memref: Value,
    pub indices: Values,
}

impl Place {
    pub(crate) fn new(memref: Value, index: Value) -> Self {
        Self {
            memref,
            indices: [index][..].into(),
        }
    }
}

/// An op without the type of its result. Every number and vector in one has a [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// The bits of each lane, extended with zeros, or just one value for all.
    Constant(SmallVec<[u64; 1]>),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    Fma(Value, Value, Value),
    Library(Library, Values),
    Cast(Cast, Value),
    CompareInts(IntTest, Value, Value),
    CompareFloats(FloatTest, Value, Value),
    Select(Value, Value, Value),
    /// Of a scalar.
    Broadcast(Value),
    Extract(Value, u32),
    /// A scalar, into a vector.
    Insert(Value, Value, u32),
    FromElements(Vec<Value>),
    Shuffle(Value, Value, Vec<Option<u32>>),
    /// A memref of one dimension, from this element on.
    View(Value, Value),
    Load(Place),
    Store(Value, Place),
    /// With offsets, a gather.
    MaskedLoad {
        place: Place,
        offsets: Option<Value>,
        mask: Value,
        fallback: Value,
    },
    /// With offsets, a scatter.
    MaskedStore {
        value: Value,
        place: Place,
        offsets: Option<Value>,
        mask: Value,
    },
    Alloc,
    Alloca,
    Dealloc,
    Global,
    For,
    If,
    Yield,
    Other,
}

impl Node {
    pub(crate) fn is_lanewise(&self) -> bool {
        use Node::*;
        matches!(
            self,
            Unary(..)
                | Binary(..)
                | Fma(..)
                | Library(..)
                | Cast(..)
                | CompareInts(..)
                | CompareFloats(..)
                | Select(..)
        )
    }

    /// Whether the node and a type say all about the result.
    pub(crate) fn is_pure(&self) -> bool {
        use Node::*;
        self.is_lanewise()
            || matches!(
                self,
                Constant(_)
                    | Broadcast(_)
                    | Extract(..)
                    | Insert(..)
                    | FromElements(_)
                    | Shuffle(..)
                    | View(..)
            )
    }

    pub(crate) fn place(&self) -> Option<&Place> {
        match self {
            Self::Load(place)
            | Self::Store(_, place)
            | Self::MaskedLoad { place, .. }
            | Self::MaskedStore { place, .. } => Some(place),
            _ => None,
        }
    }

    /// Changes the operands of a pure node, in order.
    pub(crate) fn map_operands(mut self, mut change: impl FnMut(Value) -> Value) -> Self {
        let mut apply = |operand: &mut Value| *operand = change(*operand);
        match &mut self {
            Self::Unary(_, only)
            | Self::Cast(_, only)
            | Self::Broadcast(only)
            | Self::Extract(only, _) => apply(only),
            Self::Binary(_, first, second)
            | Self::CompareInts(_, first, second)
            | Self::CompareFloats(_, first, second)
            | Self::Insert(first, second, _)
            | Self::Shuffle(first, second, _)
            | Self::View(first, second) => [first, second].into_iter().for_each(apply),
            Self::Fma(first, second, third) | Self::Select(first, second, third) => {
                [first, second, third].into_iter().for_each(apply)
            }
            Self::Library(_, operands) => operands.iter_mut().for_each(apply),
            Self::FromElements(operands) => operands.iter_mut().for_each(apply),
            _ => {}
        }
        self
    }

    /// The operands of a pure node.
    pub(crate) fn operands(&self) -> Values {
        let mut operands = Values::new();
        self.clone().map_operands(|operand| {
            operands.push(operand);
            operand
        });
        operands
    }

    pub(crate) fn with_operands(&self, operands: &[Value]) -> Self {
        let mut operands = operands.iter();
        self.clone()
            .map_operands(|old| operands.next().copied().unwrap_or(old))
    }
}
