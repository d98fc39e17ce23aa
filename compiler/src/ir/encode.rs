//! Makes the op that a [`Node`] stands for.

use sylvite_verifier::dialects::{arith, math, memref, vector};
use sylvite_verifier::ir::{Attr, AttrKind, DYNAMIC, FloatKind, OpBuilder, OpDef, TypeKind};

use super::{Binary, Cast, Lane, Node, Place, Rewriter, Shape, Type, Value, Values};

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

pub(crate) fn definition(name: &str) -> &'static OpDef {
    OpDef::named(name).expect("the op is declared")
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

fn access(before: Option<Value>, place: &Place, after: &[Option<Value>]) -> Values {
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

    /// Appends an op that has a result.
    pub(crate) fn build(&mut self, node: Node, shape: Shape) -> Value {
        let ty = self.type_of(shape);
        let op = match node {
            Node::Constant(lanes) => {
                let value = match lanes[..] {
                    [bits] => Attr::from_bits(ty, bits),
                    _ => Attr::dense(
                        ty,
                        &lanes.iter().map(|&bits| bits as i64).collect::<Vec<_>>(),
                    ),
                };
                self.op(arith::Constant::DEF).set("value", value)
            }
            Node::Binary(operator, left, right) if operator.low_half().is_some() => {
                let low = self.ir().ty(left);
                let op = self
                    .op(definition(operator.name()))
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
                .operands(&access(None, &place, &[])),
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
                self.op(def).operands(&access(
                    None,
                    &place,
                    &[offsets, Some(mask), Some(fallback)],
                ))
            }
            node => self.start_pure(&node, shape).operands(&node.operands()),
        };
        op.value(ty)
    }

    fn start_pure(&mut self, node: &Node, shape: Shape) -> OpBuilder<'_> {
        let predicate = |number: usize| Attr::integer(Type::I64, number as i64);
        match *node {
            Node::Unary(operator, _) => self.op(definition(operator.name())),
            Node::Binary(operator @ (Binary::FAdd | Binary::FSub | Binary::FMul), ..)
                if self.may_contract =>
            {
                self.op(definition(operator.name()))
                    .set("fastmath", arith::FAST_MATH.case("contract"))
            }
            Node::Binary(operator, ..) => self.op(definition(operator.name())),
            Node::Library(function, _) => self.op(definition(function.name())),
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
            Node::Cast(cast, _) => self.op(definition(cast.name())),
            Node::CompareInts(test, ..) => self
                .op(arith::CmpI::DEF)
                .set("predicate", predicate(test as usize)),
            Node::CompareFloats(test, ..) => self
                .op(arith::CmpF::DEF)
                .set("predicate", predicate(test as usize)),
            Node::Select(..) => self.op(arith::Select::DEF),
            Node::Broadcast(_) => self.op(vector::Broadcast::DEF),
            Node::Extract(_, lane) => self
                .op(vector::Extract::DEF)
                .set("static_position", integers(&[lane.into()])),
            Node::Insert(.., lane) => self
                .op(vector::Insert::DEF)
                .set("static_position", integers(&[lane.into()])),
            Node::FromElements(_) => self.op(vector::FromElements::DEF),
            Node::Shuffle(_, _, ref picks) => {
                let mask: Vec<_> = picks
                    .iter()
                    .map(|pick| pick.map_or(-1, i64::from))
                    .collect();
                self.op(vector::Shuffle::DEF).set("mask", integers(&mask))
            }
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
                access(Some(value), &place, &[]),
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
                    access(None, &place, &[offsets, Some(mask), Some(value)]),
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
            .op(definition("memref.reinterpret_cast"))
            .operands(&[memref])
            .operands(&[start]);
        op.set("static_offsets", integers(&[DYNAMIC]))
            .set("static_sizes", integers(&[VIEW_LENGTH]))
            .set("static_strides", integers(&[1]))
            .value(ty)
    }
}
