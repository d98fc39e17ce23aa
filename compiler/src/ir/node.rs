//! The ops that passes and back ends understand, as `Copy` views to match on and to build from.

use smallvec::SmallVec;

use super::{Binary, Block, Cast, FloatTest, IntTest, Lane, Library, Unary, Value, Values};

/// An op without the types of its results. Every number and vector in one has a [`super::Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node<'m> {
    Constant(Lanes<'m>),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    Fma(Value, Value, Value),
    Library(Library, Value, Option<Value>),
    Cast(Cast, Value),
    CompareInts(IntTest, Value, Value),
    CompareFloats(FloatTest, Value, Value),
    Select(Value, Value, Value),
    /// Of a scalar.
    Broadcast(Value),
    Extract(Value, u32),
    /// A scalar, into a vector.
    Insert(Value, Value, u32),
    FromElements(&'m [Value]),
    Shuffle(Value, Value, Picks<'m>),
    /// A saturating cast of two vectors laid end to end, to lanes of half the width.
    Pack(Cast, Value, Value),
    /// The bits of a vector as other lanes, with lower lanes in lower bits.
    Regroup(Value),
    /// A memref of one dimension, from this element on.
    View(Value, Value),
    /// Where the allocation of a memref starts, as an `index`.
    Address(Value),
    Load(Place<'m>),
    Store(Value, Place<'m>),
    /// With offsets, a gather.
    MaskedLoad {
        place: Place<'m>,
        offsets: Option<Value>,
        mask: Value,
        fallback: Value,
    },
    /// With offsets, a scatter.
    MaskedStore {
        value: Value,
        place: Place<'m>,
        offsets: Option<Value>,
        mask: Value,
    },
    /// A hint, whose place need not be within its memref.
    Prefetch(Place<'m>),
    AtomicRmw(AtomicRmw<'m>),
    /// With the numbers that the memref's type leaves open.
    Alloc(&'m [Value]),
    Alloca(&'m [Value]),
    Dealloc(Value),
    /// The memref of the global with this name.
    Global(&'m str),
    Call(Call<'m>),
    For(For<'m>),
    If(If),
    Yield(&'m [Value]),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct For<'m> {
    pub lower: Value,
    pub upper: Value,
    pub step: Value,
    /// What `carried` starts as.
    pub inits: &'m [Value],
    pub body: Block,
    pub induction: Value,
    /// The arguments of `body` after the induction variable.
    pub carried: &'m [Value],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct If {
    pub condition: Value,
    pub then: Block,
    pub otherwise: Option<Block>,
}

impl If {
    pub(crate) fn arms(self) -> impl Iterator<Item = Block> {
        [self.then].into_iter().chain(self.otherwise)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call<'m> {
    pub callee: &'m str,
    pub arguments: &'m [Value],
}

/// Its result is the element's old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AtomicRmw<'m> {
    /// What combines the element with `value`, or `None` to assign that.
    pub operator: Option<Binary>,
    pub value: Value,
    pub place: Place<'m>,
}

/// An element of a memref that has strides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place<'m> {
    pub memref: Value,
    pub indices: &'m [Value],
}

impl Place<'_> {
    pub(crate) fn to_buf(self) -> PlaceBuf {
        PlaceBuf {
            memref: self.memref,
            indices: Values::from_slice(self.indices),
        }
    }
}

/// A [`Place`] that owns its indices, to be changed or kept while the module changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PlaceBuf {
    pub memref: Value,
    pub indices: Values,
}

impl PlaceBuf {
    pub(crate) fn new(memref: Value, index: Value) -> Self {
        Self {
            memref,
            indices: Values::from_slice(&[index]),
        }
    }

    pub(crate) fn as_place(&self) -> Place<'_> {
        Place {
            memref: self.memref,
            indices: &self.indices,
        }
    }
}

/// The bits of each lane of a constant, extended with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lanes<'m> {
    /// A scalar, or a vector whose lanes are alike.
    Splat(u64),
    /// As the attribute holds them, with their signs extended.
    Listed(&'m [i64], Lane),
    /// The numbers below this one.
    Step(u32),
}

impl Lanes<'_> {
    pub(crate) fn get(self, lane: usize) -> u64 {
        match self {
            Self::Splat(bits) => bits,
            Self::Listed(all, kind) => all[lane] as u64 & kind.mask(),
            Self::Step(_) => lane as u64,
        }
    }

    /// A splat gives its bits just once.
    pub(crate) fn iter(self) -> impl Iterator<Item = u64> + Clone {
        let count = match self {
            Self::Splat(_) => 1,
            Self::Listed(all, _) => all.len(),
            Self::Step(count) => count as usize,
        };
        (0..count).map(move |lane| self.get(lane))
    }
}

/// For each lane of a shuffle, a lane of its operands laid end to end, or `None` if any will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Picks<'m>(pub(super) &'m [i64]);

impl Picks<'_> {
    pub(crate) fn get(self, lane: usize) -> Option<u32> {
        u32::try_from(*self.0.get(lane)?).ok()
    }

    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = Option<u32>> {
        self.0.iter().map(|&pick| u32::try_from(pick).ok())
    }
}

impl<'m> Node<'m> {
    pub(crate) fn is_lanewise(self) -> bool {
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
    pub(crate) fn is_pure(self) -> bool {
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
                    | Pack(..)
                    | Regroup(_)
                    | View(..)
            )
    }

    /// Of a load, a store or a prefetch.
    pub(crate) fn place(self) -> Option<Place<'m>> {
        match self {
            Self::Load(place)
            | Self::Store(_, place)
            | Self::Prefetch(place)
            | Self::MaskedLoad { place, .. }
            | Self::MaskedStore { place, .. } => Some(place),
            _ => None,
        }
    }

    /// A lanewise node borrows nothing, so it can be held while the module changes.
    pub(crate) fn as_lanewise(self) -> Option<Node<'static>> {
        self.is_lanewise().then(|| self.map_operands(|same| same))
    }

    /// Changes the operands of a lanewise node, in order.
    pub(crate) fn map_operands(self, mut change: impl FnMut(Value) -> Value) -> Node<'static> {
        match self {
            Self::Unary(operator, a) => Node::Unary(operator, change(a)),
            Self::Binary(operator, a, b) => Node::Binary(operator, change(a), change(b)),
            Self::Fma(a, b, c) => Node::Fma(change(a), change(b), change(c)),
            Self::Library(function, a, b) => Node::Library(function, change(a), b.map(change)),
            Self::Cast(cast, a) => Node::Cast(cast, change(a)),
            Self::CompareInts(test, a, b) => Node::CompareInts(test, change(a), change(b)),
            Self::CompareFloats(test, a, b) => Node::CompareFloats(test, change(a), change(b)),
            Self::Select(a, b, c) => Node::Select(change(a), change(b), change(c)),
            _ => unreachable!("{self:?} is not lanewise"),
        }
    }

    /// Of a lanewise node.
    pub(crate) fn operands(self) -> SmallVec<[Value; 4]> {
        let mut operands = SmallVec::new();
        self.map_operands(|operand| {
            operands.push(operand);
            operand
        });
        operands
    }

    pub(crate) fn with_operands(self, operands: &[Value]) -> Node<'static> {
        let mut operands = operands.iter();
        self.map_operands(|old| operands.next().copied().unwrap_or(old))
    }
}
