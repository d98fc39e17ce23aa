//! Reads an op as a [`Node`].

use sylvite_verifier::dialects::{arith, func, math, memref, scf, vector};
use sylvite_verifier::ir::{self, Attr, AttrKind};

use super::{
    AtomicRmw, Binary, Call, Cast, FloatTest, For, If, IntTest, Ir, Lane, Lanes, Library, Node,
    OP_CODES, Op, Picks, Place, Unary, Value, dialect,
};

/// An op whose code says all about its node.
#[derive(Clone, Copy)]
enum Simple {
    Unary(Unary),
    Binary(Binary),
    Cast(Cast),
    Library(Library),
}

/// By op code.
static OPERATORS: [Option<Simple>; OP_CODES] = {
    let mut table = [None; _];
    macro_rules! enter {
        ($($kind:ident),*) => {$(
            let mut rest = $kind::ALL;
            while let [operator, others @ ..] = rest {
                table[operator.code().index()] = Some(Simple::$kind(*operator));
                rest = others;
            }
        )*};
    }
    enter!(Unary, Binary, Cast, Library);
    table
};

impl<'m> Ir<'m> {
    #[inline]
    pub(crate) fn node(self, op: Op) -> Node<'m> {
        let op = self.op(op);
        match OPERATORS.get(op.code().index()) {
            Some(&Some(operator)) => self.operator(op, operator),
            _ => self.structured(op),
        }
        .unwrap_or(Node::Other)
    }

    /// Cheaper than [`Self::node`] for a pass that looks only at loops.
    #[inline]
    pub(crate) fn as_loop(self, op: Op) -> Option<For<'m>> {
        match self.code(op) == scf::For::CODE {
            true if let Node::For(repeated) = self.node(op) => Some(repeated),
            _ => None,
        }
    }

    /// The operator of an op that is a [`Node::Binary`], or would be if its types had shapes.
    #[inline]
    pub(crate) fn binary_operator(self, op: Op) -> Option<Binary> {
        match OPERATORS.get(self.code(op).index()) {
            Some(&Some(Simple::Binary(operator))) => Some(operator),
            _ => None,
        }
    }

    #[inline]
    fn operator(self, op: ir::Op, operator: Simple) -> Option<Node<'m>> {
        let operands = op.operands();
        // The first operand's type settles all the others, except in a cast.
        let from = self.try_shape(operands[0])?.lane;
        if op.code() >= dialect::CODES.at(0) && !from.fills_bytes() {
            return None;
        }
        Some(match operator {
            Simple::Unary(operator) => Node::Unary(operator, operands[0]),
            Simple::Binary(operator) => Node::Binary(operator, operands[0], operands[1]),
            Simple::Library(function) => {
                Node::Library(function, operands[0], operands.get(1).copied())
            }
            Simple::Cast(cast) => {
                let to = self.try_shape(op.result())?.lane;
                if cast.saturates() && to.bits() >= from.bits() {
                    return None;
                }
                // One that asks for a way of rounding may not get the nearest value.
                let mode = arith::TruncF::cast(op).and_then(|op| op.roundingmode()?.as_integer());
                mode.is_none_or(|mode| mode == 0)
                    .then_some(Node::Cast(cast, operands[0]))?
            }
        })
    }

    fn structured(self, op: ir::Op<'m>) -> Option<Node<'m>> {
        let operands = op.operands();
        Some(match op.code() {
            arith::Constant::CODE => Node::Constant(self.lanes(arith::Constant(op))?),
            memref::Load::CODE | vector::Load::CODE => {
                Node::Load(self.place(operands, op.result())?.0)
            }
            memref::Store::CODE | vector::Store::CODE => {
                let (&value, rest) = operands.split_first()?;
                Node::Store(value, self.place(rest, value)?.0)
            }
            vector::MaskedLoad::CODE | vector::Gather::CODE => {
                let (place, &[ref offsets @ .., mask, fallback]) =
                    self.place(operands, op.result())?
                else {
                    return None;
                };
                Node::MaskedLoad {
                    place,
                    offsets: offsets.first().copied(),
                    mask,
                    fallback,
                }
            }
            vector::MaskedStore::CODE | vector::Scatter::CODE => {
                let (place, &[ref offsets @ .., mask, value]) =
                    self.place(operands, *operands.last()?)?
                else {
                    return None;
                };
                Node::MaskedStore {
                    value,
                    place,
                    offsets: offsets.first().copied(),
                    mask,
                }
            }
            memref::Prefetch::CODE => {
                let (&memref, indices) = operands.split_first()?;
                self.element(memref)?;
                Node::Prefetch(Place { memref, indices })
            }
            memref::AtomicRmw::CODE => {
                let (&value, rest) = operands.split_first()?;
                Node::AtomicRmw(AtomicRmw {
                    operator: self.atomic_operator(op.id),
                    value,
                    place: self.place(rest, value)?.0,
                })
            }
            memref::ReinterpretCast::CODE => self.view(memref::ReinterpretCast(op))?,
            memref::ExtractAlignedPointerAsIndex::CODE => Node::Address(operands[0]),
            memref::Alloc::CODE => Node::Alloc(operands),
            memref::Alloca::CODE => Node::Alloca(operands),
            memref::Dealloc::CODE => Node::Dealloc(operands[0]),
            memref::GetGlobal::CODE => Node::Global(memref::GetGlobal(op).name().as_str()?),
            func::Call::CODE => Node::Call(Call {
                callee: func::Call(op).callee().as_str()?,
                arguments: operands,
            }),
            scf::For::CODE => {
                let (&[lower, upper, step], inits) = operands.split_first_chunk()?;
                let body = op.entry_block(0);
                let (&induction, carried) = self.arguments(body).split_first()?;
                Node::For(For {
                    lower,
                    upper,
                    step,
                    inits,
                    body,
                    induction,
                    carried,
                })
            }
            scf::If::CODE => Node::If(If {
                condition: operands[0],
                then: op.entry_block(0),
                otherwise: self.module.entry_block(op.regions()[1]),
            }),
            scf::Yield::CODE => Node::Yield(operands),
            _ => return self.numeric(op),
        })
    }

    /// The nodes whose operands and results must all have shapes.
    fn numeric(self, op: ir::Op<'m>) -> Option<Node<'m>> {
        let operands = op.operands();
        let mut values = operands.iter().chain(op.results());
        if !values.all(|&value| self.try_shape(value).is_some()) {
            return None;
        }
        Some(match (op.code(), operands) {
            (arith::IndexCast::CODE, _) => self.index_cast(op, Cast::ExtS),
            (arith::IndexCastUI::CODE, _) => self.index_cast(op, Cast::ExtU),
            (arith::CmpI::CODE, &[left, right]) => Node::CompareInts(
                predicate(arith::CmpI(op).predicate(), IntTest::ALL)?,
                left,
                right,
            ),
            (arith::CmpF::CODE, &[left, right]) => Node::CompareFloats(
                predicate(arith::CmpF(op).predicate(), FloatTest::ALL)?,
                left,
                right,
            ),
            (arith::Select::CODE, &[condition, then, otherwise]) => {
                Node::Select(condition, then, otherwise)
            }
            (math::Fma::CODE | vector::Fma::CODE, &[a, b, c]) => Node::Fma(a, b, c),
            (vector::Broadcast::CODE | vector::Splat::CODE, &[scalar])
                if !self.is_vector(scalar) =>
            {
                Node::Broadcast(scalar)
            }
            (vector::Step::CODE, _) => Node::Constant(Lanes::Step(self.shape(op.result()).lanes)),
            (vector::Extract::CODE, &[whole]) if !self.is_vector(op.result()) => Node::Extract(
                whole,
                self.position(vector::Extract(op).static_position(), whole)?,
            ),
            (vector::Insert::CODE, &[scalar, whole]) if !self.is_vector(scalar) => Node::Insert(
                scalar,
                whole,
                self.position(vector::Insert(op).static_position(), whole)?,
            ),
            (dialect::PackS::CODE, _) => self.pack(op, Cast::NarrowS)?,
            (dialect::PackU::CODE, _) => self.pack(op, Cast::NarrowU)?,
            (vector::BitCast::CODE, &[source]) => Node::Regroup(source),
            (vector::FromElements::CODE, _) => Node::FromElements(operands),
            (vector::Shuffle::CODE, &[first, second]) => Node::Shuffle(
                first,
                second,
                Picks(vector::Shuffle(op).mask().as_dense_array()?),
            ),
            _ => return None,
        })
    }

    pub(super) fn lanes(self, constant: arith::Constant<'m>) -> Option<Lanes<'m>> {
        let lane = self.try_shape(constant.results()[0])?.lane;
        let value = constant.value();
        Some(match value.kind() {
            AttrKind::DenseElements(_, lanes) if lanes.len() > 1 => Lanes::Listed(lanes, lane),
            _ => Lanes::Splat(value.element_bits(0)? as u64 & lane.mask()),
        })
    }

    fn index_cast(self, op: ir::Op, extension: Cast) -> Node<'m> {
        let operand = op.operands()[0];
        let [from, to] = [operand, op.result()].map(|value| self.shape(value).lane);
        Node::Cast(extension.resizing(from, to), operand)
    }

    fn pack(self, op: ir::Op, cast: Cast) -> Option<Node<'m>> {
        let &[low, high] = op.operands() else {
            return None;
        };
        let [wide, narrow] = [low, op.result()].map(|value| self.shape(value));
        let is_packing = self.shape(high) == wide
            && narrow.lanes == 2 * wide.lanes
            && matches!(
                (wide.lane, narrow.lane),
                (Lane::Int(16), Lane::Int(8)) | (Lane::Int(32), Lane::Int(16))
            );
        is_packing.then_some(Node::Pack(cast, low, high))
    }

    /// A constant lane of `vector`.
    fn position(self, position: &Attr, vector: Value) -> Option<u32> {
        let &[lane] = position.as_dense_array()? else {
            return None;
        };
        u32::try_from(lane)
            .ok()
            .filter(|&lane| lane < self.shape(vector).lanes)
    }

    /// Splits off a memref and its indices, if `data` can be read from it.
    fn place(self, operands: &'m [Value], data: Value) -> Option<(Place<'m>, &'m [Value])> {
        let (&memref, rest) = operands.split_first()?;
        let (indices, rest) = rest.split_at_checked(self.ty(memref).rank())?;
        let has_elements = self.element(memref)? == self.try_shape(data)?.lane;
        (has_elements && rest.iter().all(|&other| self.try_shape(other).is_some()))
            .then_some((Place { memref, indices }, rest))
    }

    fn view(self, op: memref::ReinterpretCast) -> Option<Node<'m>> {
        let &[memref, start] = op.operands() else {
            return None;
        };
        let is_view = op.static_offsets().as_dense_array()? == [ir::DYNAMIC]
            && op.static_strides().as_dense_array()? == [1];
        (is_view && self.is_whole_run(memref)).then_some(Node::View(memref, start))
    }
}

fn predicate<T: Copy>(number: &Attr, tests: &[T]) -> Option<T> {
    tests.get(number.as_integer()? as usize).copied()
}
