//! Recognises an op as a [`Node`].

use std::cmp::Ordering;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sylvite_verifier::ir::{self, AttrKind, OpDef};

use super::{Binary, Cast, FloatTest, IntTest, Ir, Library, Node, Op, Place, Unary, Value};

#[derive(Clone, Copy)]
enum Decoder {
    Unary(Unary),
    Binary(Binary),
    Cast(Cast),
    Library(Library),
    /// All its operands and results must have shapes.
    Numeric(fn(Ir, ir::Op) -> Option<Node>),
    Any(fn(Ir, ir::Op) -> Option<Node>),
}

/// By the address of the op's definition, which hashes faster than its name.
static DECODERS: LazyLock<FxHashMap<usize, Decoder>> = LazyLock::new(|| {
    use Decoder::{Any, Numeric};
    let mut decoders = FxHashMap::from_iter([
        ("arith.constant", Numeric(constant)),
        (
            "arith.index_cast",
            Numeric(|ir, op| index_cast(ir, op, Cast::ExtS)),
        ),
        (
            "arith.index_castui",
            Numeric(|ir, op| index_cast(ir, op, Cast::ExtU)),
        ),
        (
            "arith.cmpi",
            Numeric(|_, op| {
                Some(Node::CompareInts(
                    predicate(op, IntTest::ALL)?,
                    op.operands()[0],
                    op.operands()[1],
                ))
            }),
        ),
        (
            "arith.cmpf",
            Numeric(|_, op| {
                Some(Node::CompareFloats(
                    predicate(op, FloatTest::ALL)?,
                    op.operands()[0],
                    op.operands()[1],
                ))
            }),
        ),
        ("arith.select", Numeric(|_, op| ternary(op, Node::Select))),
        ("math.fma", Numeric(|_, op| ternary(op, Node::Fma))),
        ("vector.fma", Numeric(|_, op| ternary(op, Node::Fma))),
        ("vector.broadcast", Numeric(broadcast)),
        ("vector.splat", Numeric(broadcast)),
        (
            "vector.step",
            Numeric(|ir, op| {
                Some(Node::Constant(
                    (0..ir.shape(op.result()).lanes.into()).collect(),
                ))
            }),
        ),
        (
            "vector.extract",
            Numeric(|ir, op| {
                Some(Node::Extract(
                    op.operands()[0],
                    position(ir, op, op.operands()[0])?,
                ))
            }),
        ),
        (
            "vector.insert",
            Numeric(|ir, op| {
                Some(Node::Insert(
                    op.operands()[0],
                    op.operands()[1],
                    position(ir, op, op.result())?,
                ))
            }),
        ),
        (
            "vector.from_elements",
            Numeric(|_, op| Some(Node::FromElements(op.operands().to_vec()))),
        ),
        ("vector.shuffle", Numeric(shuffle)),
        ("memref.load", Any(load)),
        ("vector.load", Any(load)),
        ("memref.store", Any(store)),
        ("vector.store", Any(store)),
        ("vector.maskedload", Any(masked_load)),
        ("vector.gather", Any(masked_load)),
        ("vector.maskedstore", Any(masked_store)),
        ("vector.scatter", Any(masked_store)),
        ("memref.reinterpret_cast", Any(view)),
        ("memref.alloc", Any(|_, _| Some(Node::Alloc))),
        ("memref.alloca", Any(|_, _| Some(Node::Alloca))),
        ("memref.dealloc", Any(|_, _| Some(Node::Dealloc))),
        ("memref.get_global", Any(|_, _| Some(Node::Global))),
        ("scf.for", Any(|_, _| Some(Node::For))),
        ("scf.if", Any(|_, _| Some(Node::If))),
        ("scf.yield", Any(|_, _| Some(Node::Yield))),
    ]);
    decoders.extend(
        Unary::ALL
            .iter()
            .map(|&operator| (operator.name(), Decoder::Unary(operator))),
    );
    decoders.extend(
        Binary::ALL
            .iter()
            .map(|&operator| (operator.name(), Decoder::Binary(operator))),
    );
    decoders.extend(
        Cast::ALL
            .iter()
            .map(|&cast| (cast.name(), Decoder::Cast(cast))),
    );
    decoders.extend(
        Library::ALL
            .iter()
            .map(|&function| (function.name(), Decoder::Library(function))),
    );
    decoders
        .into_iter()
        .filter_map(|(name, decoder)| Some((address(OpDef::named(name)?), decoder)))
        .collect()
});

fn address(def: &OpDef) -> usize {
    std::ptr::from_ref(def).addr()
}

impl Ir<'_> {
    pub(crate) fn node(self, op: Op) -> Node {
        self.try_node(self.op(op)).unwrap_or(Node::Other)
    }

    fn try_node(self, op: ir::Op) -> Option<Node> {
        let (decoder, operands) = (*DECODERS.get(&address(op.def()))?, op.operands());
        let is_numeric = || {
            operands
                .iter()
                .chain(op.results())
                .all(|&value| self.try_shape(value).is_some())
        };
        match decoder {
            Decoder::Any(decode) => decode(self, op),
            // The first operand's type settles all the others.
            Decoder::Unary(operator) => self
                .try_shape(operands[0])
                .map(|_| Node::Unary(operator, operands[0])),
            Decoder::Binary(operator) => self
                .try_shape(operands[0])
                .map(|_| Node::Binary(operator, operands[0], operands[1])),
            _ if !is_numeric() => None,
            // One that asks for a way of rounding may not get the nearest value.
            Decoder::Cast(Cast::TruncF)
                if self
                    .integer(op.id, "roundingmode")
                    .is_some_and(|mode| mode != 0) =>
            {
                None
            }
            Decoder::Cast(cast) => Some(Node::Cast(cast, operands[0])),
            Decoder::Library(function) => Some(Node::Library(function, operands.into())),
            Decoder::Numeric(decode) => decode(self, op),
        }
    }
}

fn constant(ir: Ir, op: ir::Op) -> Option<Node> {
    let (value, mask) = (op.attribute("value")?, ir.shape(op.result()).lane.mask());
    Some(Node::Constant(match value.kind() {
        AttrKind::DenseElements(_, lanes) => lanes.iter().map(|&bits| bits as u64 & mask).collect(),
        _ => [value.element_bits(0)? as u64 & mask].into(),
    }))
}

fn index_cast(ir: Ir, op: ir::Op, extension: Cast) -> Option<Node> {
    let [from, to] = [op.operands()[0], op.result()].map(|value| ir.shape(value).lane.bits());
    let cast = match to.cmp(&from) {
        Ordering::Less => Cast::Trunc,
        Ordering::Equal => Cast::Bits,
        Ordering::Greater => extension,
    };
    Some(Node::Cast(cast, op.operands()[0]))
}

fn predicate<T: Copy>(op: ir::Op, tests: &[T]) -> Option<T> {
    tests
        .get(op.attribute("predicate")?.as_integer()? as usize)
        .copied()
}

fn ternary(op: ir::Op, node: fn(Value, Value, Value) -> Node) -> Option<Node> {
    let &[first, second, third] = op.operands() else {
        return None;
    };
    Some(node(first, second, third))
}

fn broadcast(ir: Ir, op: ir::Op) -> Option<Node> {
    let source = op.operands()[0];
    let shape = ir.shape(source);
    let picks = (0..ir.shape(op.result()).lanes).map(|lane| Some(lane % shape.lanes));
    Some(if shape.is_vector {
        Node::Shuffle(source, source, picks.collect())
    } else {
        Node::Broadcast(source)
    })
}

/// The constant place of a scalar in `vector`.
fn position(ir: Ir, op: ir::Op, vector: Value) -> Option<u32> {
    let &[lane] = op.attribute("static_position")?.as_dense_array()? else {
        return None;
    };
    let vectors = op
        .operands()
        .iter()
        .chain(op.results())
        .filter(|&&value| ir.is_vector(value))
        .count();
    u32::try_from(lane)
        .ok()
        .filter(|&lane| lane < ir.shape(vector).lanes && vectors == op.operands().len())
}

fn shuffle(_: Ir, op: ir::Op) -> Option<Node> {
    let picks = op
        .attribute("mask")?
        .as_dense_array()?
        .iter()
        .map(|&pick| u32::try_from(pick).ok());
    Some(Node::Shuffle(
        op.operands()[0],
        op.operands()[1],
        picks.collect(),
    ))
}

/// Splits off a memref and its indices, if `data` can be read from it.
fn place<'m>(ir: Ir, operands: &'m [Value], data: Value) -> Option<(Place, &'m [Value])> {
    let (&memref, rest) = operands.split_first()?;
    let (indices, rest) = rest.split_at_checked(ir.ty(memref).rank())?;
    let has_elements = ir.element(memref)? == ir.try_shape(data)?.lane;
    (has_elements && rest.iter().all(|&other| ir.try_shape(other).is_some())).then(|| {
        (
            Place {
                memref,
                indices: indices.into(),
            },
            rest,
        )
    })
}

fn load(ir: Ir, op: ir::Op) -> Option<Node> {
    Some(Node::Load(place(ir, op.operands(), op.result())?.0))
}

fn store(ir: Ir, op: ir::Op) -> Option<Node> {
    let (&value, rest) = op.operands().split_first()?;
    Some(Node::Store(value, place(ir, rest, value)?.0))
}

fn masked_load(ir: Ir, op: ir::Op) -> Option<Node> {
    let (place, &[ref offsets @ .., mask, fallback]) = place(ir, op.operands(), op.result())?
    else {
        return None;
    };
    Some(Node::MaskedLoad {
        place,
        offsets: offsets.first().copied(),
        mask,
        fallback,
    })
}

fn masked_store(ir: Ir, op: ir::Op) -> Option<Node> {
    let (place, &[ref offsets @ .., mask, value]) =
        place(ir, op.operands(), *op.operands().last()?)?
    else {
        return None;
    };
    Some(Node::MaskedStore {
        value,
        place,
        offsets: offsets.first().copied(),
        mask,
    })
}

fn view(ir: Ir, op: ir::Op) -> Option<Node> {
    let &[memref, start] = op.operands() else {
        return None;
    };
    let is_view = ir.integers(op.id, "static_offsets") == [ir::DYNAMIC]
        && ir.integers(op.id, "static_strides") == [1];
    (is_view && ir.is_whole_run(memref)).then_some(Node::View(memref, start))
}
