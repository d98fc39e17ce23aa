//! Makes the op that a [`Node`] stands for.

use smallvec::SmallVec;
use sylvite_verifier::dialects::{arith, math, memref, vector};
use sylvite_verifier::ir::{Attr, AttrKind, DYNAMIC, FloatKind, OpBuilder, TypeKind};

use super::{
    Binary, Cast, Lane, Node, Picks, Place, PlaceBuf, Rewriter, Shape, Type, Value, Values, dialect,
};

/// The length that a view claims, since it is not known how much of its memref is left.
const VIEW_LENGTH: i64 = 1 << 48;

fn view_type(element: Type) -> Type {
    let layout = Attr::new(AttrKind::Strided {
        strides: vec![1],
        offset: DYNAMIC,
    });
    Type::new(TypeKind::MemRef {
        shape: Some(vec![VIEW_LENGTH]),
        element,
        layout: Some(layout),
        space: None,
    })
}

impl Lane {
    pub(crate) fn ty(self) -> Type {
        match self {
            Self::Int(bits) => Type::integer(bits),
            Self::Index => Type::INDEX,
            Self::F16 => Type::F16,
            Self::BF16 => Type::new(TypeKind::Float(FloatKind::Other("bf16", 16))),
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
        }
    }
}

fn integers(values: &[i64]) -> Attr {
    Attr::dense_array(Type::I64, values)
}

fn access(before: Option<Value>, place: Place, after: &[Option<Value>]) -> Values {
    before
        .into_iter()
        .chain([place.memref])
        .chain(place.indices.iter().copied())
        .chain(after.iter().flatten().copied())
        .collect()
}

impl Rewriter<'_> {
    pub(crate) fn type_of(&mut self, shape: Shape) -> Type {
        if !shape.is_vector {
            return shape.lane.ty();
        }
        *self
            .types
            .entry(shape)
            .or_insert_with(|| Type::vector(&[shape.lanes.into()], shape.lane.ty()))
    }

    /// A constant with these lanes, or with just one for all.
    pub(crate) fn constant(&mut self, lanes: impl IntoIterator<Item = u64>, shape: Shape) -> Value {
        let masked = lanes
            .into_iter()
            .map(|bits| (bits & shape.lane.mask()) as i64);
        let lanes: SmallVec<[i64; 8]> = masked.collect();
        if lanes.iter().all(|&bits| bits == lanes[0]) {
            return self.splat(shape, lanes[0] as u64);
        }
        let ty = self.type_of(shape);
        let op = self.op(arith::Constant::DEF);
        op.set("value", Attr::dense(ty, &lanes)).value(ty)
    }

    /// Lanes of two vectors laid end to end. `None` is a lane that does not matter.
    pub(crate) fn shuffle(
        &mut self,
        first: Value,
        second: Value,
        picks: impl IntoIterator<Item = Option<u32>>,
    ) -> Value {
        let mask: Vec<_> = picks
            .into_iter()
            .map(|pick| pick.map_or(-1, i64::from))
            .collect();
        let shape = Shape::vector(self.shape(first).lane, mask.len());
        self.build(Node::Shuffle(first, second, Picks(&mask)), shape)
    }

    pub(crate) fn load(&mut self, place: &PlaceBuf, shape: Shape) -> Value {
        self.build(Node::Load(place.as_place()), shape)
    }

    pub(crate) fn store(&mut self, value: Value, place: &PlaceBuf) {
        self.perform(Node::Store(value, place.as_place()));
    }

    /// Appends an op that has a result.
    pub(crate) fn build(&mut self, node: Node, shape: Shape) -> Value {
        let ty = self.type_of(shape);
        let op = match node {
            Node::Constant(lanes) => return self.constant(lanes.iter(), shape),
            Node::Binary(operator, left, right) if operator.low_half().is_some() => {
                let low = self.ir().ty(left);
                let op = self
                    .op(operator.def())
                    .operands(&[left, right])
                    .results(&[low, ty])
                    .finish();
                return self.ir().result(op);
            }
            Node::Load(place) => self
                .op(if shape.is_vector {
                    vector::Load::DEF
                } else {
                    memref::Load::DEF
                })
                .operands(&access(None, place, &[])),
            Node::MaskedLoad {
                place,
                offsets,
                mask,
                fallback,
            } => {
                let def = if offsets.is_some() {
                    vector::Gather::DEF
                } else {
                    vector::MaskedLoad::DEF
                };
                self.op(def)
                    .operands(&access(None, place, &[offsets, Some(mask), Some(fallback)]))
            }
            Node::Broadcast(scalar) => self.op(vector::Broadcast::DEF).operands(&[scalar]),
            Node::Extract(whole, lane) => self
                .op(vector::Extract::DEF)
                .operands(&[whole])
                .set("static_position", integers(&[lane.into()])),
            Node::Insert(scalar, whole, lane) => self
                .op(vector::Insert::DEF)
                .operands(&[scalar, whole])
                .set("static_position", integers(&[lane.into()])),
            Node::FromElements(scalars) => self.op(vector::FromElements::DEF).operands(scalars),
            Node::Shuffle(first, second, Picks(mask)) => self
                .op(vector::Shuffle::DEF)
                .operands(&[first, second])
                .set("mask", integers(mask)),
            Node::Pack(Cast::NarrowS, low, high) => {
                self.op(dialect::PackS::DEF).operands(&[low, high])
            }
            Node::Pack(_, low, high) => self.op(dialect::PackU::DEF).operands(&[low, high]),
            Node::Regroup(source) => self.op(vector::BitCast::DEF).operands(&[source]),
            _ => self.start_lanewise(node, shape).operands(&node.operands()),
        };
        op.value(ty)
    }

    fn start_lanewise(&mut self, node: Node, shape: Shape) -> OpBuilder<'_> {
        let predicate = |number: usize| Attr::integer(Type::I64, number as i64);
        match node {
            Node::Unary(operator, _) => self.op(operator.def()),
            Node::Binary(operator @ (Binary::FAdd | Binary::FSub | Binary::FMul), ..)
                if self.may_contract =>
            {
                self.op(operator.def())
                    .set("fastmath", arith::FAST_MATH.case("contract"))
            }
            Node::Binary(operator, ..) => self.op(operator.def()),
            Node::Library(function, ..) => self.op(function.def()),
            Node::Fma(..) => self.op(math::Fma::DEF),
            Node::Cast(cast, operand)
                if [self.shape(operand).lane, shape.lane].contains(&Lane::Index) =>
            {
                self.op(if cast == Cast::ExtU {
                    arith::IndexCastUI::DEF
                } else {
                    arith::IndexCast::DEF
                })
            }
            Node::Cast(cast, _) => self.op(cast.def()),
            Node::CompareInts(test, ..) => self
                .op(arith::CmpI::DEF)
                .set("predicate", predicate(test as usize)),
            Node::CompareFloats(test, ..) => self
                .op(arith::CmpF::DEF)
                .set("predicate", predicate(test as usize)),
            Node::Select(..) => self.op(arith::Select::DEF),
            _ => unreachable!("{node:?} gives no number"),
        }
    }

    /// Appends a store of any kind.
    pub(crate) fn perform(&mut self, node: Node) {
        let (def, operands) = match node {
            Node::Store(value, place) => (
                if self.ir().is_vector(value) {
                    vector::Store::DEF
                } else {
                    memref::Store::DEF
                },
                access(Some(value), place, &[]),
            ),
            Node::MaskedStore {
                value,
                place,
                offsets,
                mask,
            } => {
                let def = if offsets.is_some() {
                    vector::Scatter::DEF
                } else {
                    vector::MaskedStore::DEF
                };
                (
                    def,
                    access(None, place, &[offsets, Some(mask), Some(value)]),
                )
            }
            _ => unreachable!("{node:?} is not a store"),
        };
        self.op(def).operands(&operands).finish();
    }

    pub(crate) fn alloca(&mut self, element: Lane, length: u32) -> Value {
        self.op(memref::Alloca::DEF)
            .value(Type::memref(&[length.into()], element.ty()))
    }

    pub(crate) fn view_from(&mut self, memref: Value, start: Value) -> Value {
        let ty = view_type(self.ir().ty(memref).element());
        let op = self
            .op(memref::ReinterpretCast::DEF)
            .operands(&[memref])
            .operands(&[start]);
        op.set("static_offsets", integers(&[DYNAMIC]))
            .set("static_sizes", integers(&[VIEW_LENGTH]))
            .set("static_strides", integers(&[1]))
            .value(ty)
    }
}
