//! Reads a module.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use sylvite_verifier::diag::Span;
use sylvite_verifier::dialects::{arith, func};
use sylvite_verifier::ir::{self, Attr, AttrKind, DYNAMIC, FloatKind, OpCode, Trait, TypeKind};
use sylvite_verifier::stack;

use super::{Binary, Block, For, Lane, Lanes, Module, Node, Op, Shape, Type, Value};

/// Longer vectors are refused, as each lane costs time and memory to compile.
pub(crate) const MOST_LANES: i64 = 1 << 16;

/// How a memref's elements lie in memory. `None` is a number that is known only at run time.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub element: Lane,
    pub offset: Option<i64>,
    pub sizes: Vec<Option<i64>>,
    pub strides: Vec<Option<i64>>,
}

impl Layout {
    pub(crate) fn of(ty: Type) -> Option<Self> {
        let known = |&number: &i64| (number != DYNAMIC).then_some(number);
        let (strides, offset) = ty.strides_and_offset()?;
        let (sizes, strides) = (
            ty.shape().iter().map(known).collect(),
            strides.iter().map(known).collect(),
        );
        Some(Self {
            element: Lane::of(ty.element())?,
            offset: known(&offset),
            sizes,
            strides,
        })
    }

    /// Whether it is one run of elements.
    pub(crate) fn is_flat(&self) -> bool {
        self.strides == [Some(1)]
    }

    /// From the start of an allocation to the end of its last element.
    pub(crate) fn static_bytes(&self) -> Option<i64> {
        let mut dimensions = self.sizes.iter().zip(&self.strides);
        let last = dimensions.try_fold(self.offset?, |last, (&size, &stride)| {
            (size? - 1).max(0).checked_mul(stride?)?.checked_add(last)
        })?;
        last.checked_add(1)?
            .checked_mul(self.element.bytes().into())
            .filter(|&bytes| bytes > 0)
    }
}

impl Lane {
    #[inline]
    pub(crate) fn of(ty: Type) -> Option<Self> {
        match *ty.kind() {
            TypeKind::Index => Some(Self::Index),
            TypeKind::Integer(bits @ 1..=64, _) => Some(Self::Int(bits)),
            TypeKind::Float(FloatKind::F16) => Some(Self::F16),
            TypeKind::Float(FloatKind::F32) => Some(Self::F32),
            TypeKind::Float(FloatKind::F64) => Some(Self::F64),
            TypeKind::Float(FloatKind::Other("bf16", _)) => Some(Self::BF16),
            _ => None,
        }
    }
}

impl Shape {
    #[inline]
    pub(crate) fn of(ty: Type) -> Option<Self> {
        match ty.kind() {
            TypeKind::Vector {
                shape,
                scalable,
                element,
            } => match (&shape[..], &scalable[..]) {
                (&[lanes @ 1..=MOST_LANES], [false]) => {
                    Some(Self::vector(Lane::of(*element)?, lanes as usize))
                }
                _ => None,
            },
            _ => Lane::of(ty).map(Self::scalar),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ir<'m> {
    pub module: &'m Module,
}

impl<'m> Ir<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self { module }
    }

    #[inline]
    pub(crate) fn op(self, op: Op) -> ir::Op<'m> {
        self.module.op(op)
    }

    #[inline]
    pub(crate) fn code(self, op: Op) -> OpCode {
        self.op(op).code()
    }

    /// For messages.
    pub(crate) fn name(self, op: Op) -> &'m str {
        self.op(op).name()
    }

    pub(crate) fn span(self, op: Op) -> Span {
        self.op(op).span()
    }

    #[inline]
    pub(crate) fn operands(self, op: Op) -> &'m [Value] {
        self.op(op).operands()
    }

    #[inline]
    pub(crate) fn results(self, op: Op) -> &'m [Value] {
        self.op(op).results()
    }

    /// The result that the op's node stands for: its last.
    #[inline]
    pub(crate) fn result(self, op: Op) -> Value {
        *self.op(op).results().last().expect("the op has a result")
    }

    #[inline]
    pub(crate) fn def_op(self, value: Value) -> Option<Op> {
        self.module.definer(value).map(|op| op.id)
    }

    /// The node that gives a value.
    #[inline]
    pub(crate) fn def(self, value: Value) -> Node<'m> {
        self.def_op(value)
            .filter(|&op| self.result(op) == value)
            .map_or(Node::Other, |op| self.node(op))
    }

    #[inline]
    pub(crate) fn ty(self, value: Value) -> Type {
        self.module.ty(value)
    }

    #[inline]
    pub(crate) fn try_shape(self, value: Value) -> Option<Shape> {
        Shape::of(self.ty(value))
    }

    #[inline]
    pub(crate) fn shape(self, value: Value) -> Shape {
        self.try_shape(value)
            .expect("the numbers in a node have shapes")
    }

    #[inline]
    pub(crate) fn is_vector(self, value: Value) -> bool {
        self.try_shape(value).is_some_and(|shape| shape.is_vector)
    }

    pub(crate) fn layout(self, memref: Value) -> Option<Layout> {
        Layout::of(self.ty(memref))
    }

    /// Whether a memref is one run of numbers, from the start of its allocation.
    pub(crate) fn is_whole_run(self, memref: Value) -> bool {
        let ty = self.ty(memref);
        matches!(ty.kind(), TypeKind::MemRef { layout: None, .. })
            && ty.rank() == 1
            && Lane::of(ty.element()).is_some()
    }

    /// The element of a memref that has a [`Layout`].
    pub(crate) fn element(self, memref: Value) -> Option<Lane> {
        let TypeKind::MemRef {
            shape: Some(_),
            element,
            layout,
            ..
        } = self.ty(memref).kind()
        else {
            return None;
        };
        let is_plain = layout
            .as_ref()
            .is_none_or(|layout| matches!(layout.kind(), AttrKind::Strided { .. }));
        Lane::of(*element).filter(|_| is_plain || self.layout(memref).is_some())
    }

    /// Of an `arith.constant`.
    #[inline]
    pub(crate) fn lanes_of(self, value: Value) -> Option<Lanes<'m>> {
        self.lanes(arith::Constant::cast(self.module.definer(value)?)?)
    }

    /// The bits of a scalar constant, or of each lane of a splat.
    #[inline]
    pub(crate) fn constant(self, value: Value) -> Option<u64> {
        match self.lanes_of(value)? {
            Lanes::Splat(bits) => Some(bits),
            _ => None,
        }
    }

    /// Every lane of an integer constant, read as signed.
    pub(crate) fn constant_lanes(self, value: Value) -> Option<Vec<i64>> {
        let lanes = self.lanes_of(value)?;
        let shape = self.shape(value);
        Some(
            (0..shape.lanes as usize)
                .map(|at| shape.lane.signed(lanes.get(at)))
                .collect(),
        )
    }

    /// A scalar constant or a splat, read as signed.
    pub(crate) fn signed_constant(self, value: Value) -> Option<i64> {
        self.constant(value)
            .map(|bits| self.shape(value).lane.signed(bits))
    }

    #[inline]
    pub(crate) fn ops(self, block: Block) -> &'m [Op] {
        self.module.op_ids(block)
    }

    pub(crate) fn terminator(self, block: Block) -> Op {
        *self.ops(block).last().expect("the block has a terminator")
    }

    #[inline]
    pub(crate) fn arguments(self, block: Block) -> &'m [Value] {
        self.module.arguments(block)
    }

    /// The first block of an op's first region.
    pub(crate) fn body(self, op: Op) -> Block {
        self.op(op).entry_block(0)
    }

    /// The blocks of all its regions, with definitions before their uses.
    pub(crate) fn blocks(self, op: Op) -> SmallVec<[Block; 2]> {
        let mut ordered = SmallVec::new();
        for &region in self.op(op).regions() {
            match self.module.blocks_in(region) {
                few @ ([] | [_]) => ordered.extend_from_slice(few),
                all => {
                    let reachable = self.reachable(all[0]);
                    let seen: FxHashSet<_> = reachable.iter().copied().collect();
                    ordered.extend(
                        reachable
                            .into_iter()
                            .chain(all.iter().copied().filter(|block| !seen.contains(block))),
                    );
                }
            }
        }
        ordered
    }

    /// In reverse post-order.
    pub(crate) fn reachable(self, entry: Block) -> Vec<Block> {
        let successors = |block| {
            self.module
                .last_op(block)
                .map_or(&[][..], |op| op.successors())
                .iter()
                .rev()
        };
        if successors(entry).len() == 0 {
            return vec![entry];
        }
        let mut seen = FxHashSet::from_iter([entry]);
        let mut finished = Vec::new();
        let mut path = vec![(entry, successors(entry))];
        while let Some((block, rest)) = path.last_mut() {
            match rest.find(|&&next| seen.insert(next)) {
                Some(&next) => path.push((next, successors(next))),
                None => {
                    finished.push(*block);
                    path.pop();
                }
            }
        }
        finished.reverse();
        finished
    }

    /// Visits all that is inside an op, each op before its own contents.
    pub(crate) fn walk(self, parent: Op, visit: &mut impl FnMut(Op)) {
        for &region in self.op(parent).regions() {
            for &block in self.module.blocks_in(region) {
                self.walk_block(block, visit);
            }
        }
    }

    pub(crate) fn walk_block(self, block: Block, visit: &mut impl FnMut(Op)) {
        for &op in self.ops(block) {
            visit(op);
            if self.has_regions(op) {
                stack::grow(|| self.walk(op, visit));
            }
        }
    }

    /// Whether some op inside `parent` passes a test.
    pub(crate) fn contains(self, parent: Op, test: impl Fn(Op) -> bool) -> bool {
        let mut is_found = false;
        self.walk(parent, &mut |op| is_found = is_found || test(op));
        is_found
    }

    #[inline]
    pub(crate) fn has_regions(self, op: Op) -> bool {
        !self.op(op).regions().is_empty()
    }

    /// The functions at the top level that have bodies.
    pub(crate) fn functions(self) -> Vec<Op> {
        let is_defined = |op: &ir::Op| op.is(func::Func::DEF) && op.blocks().next().is_some();
        self.module
            .ops_in(self.module.body())
            .filter(is_defined)
            .map(|op| op.id)
            .collect()
    }

    /// The op at the top level with this name.
    pub(crate) fn symbol(self, name: &str) -> Option<Op> {
        self.ops(self.module.body())
            .iter()
            .copied()
            .find(|&op| self.string(op, "sym_name") == Some(name))
    }

    pub(crate) fn attribute(self, op: Op, name: &str) -> Option<&'m Attr> {
        self.op(op).attribute(name)
    }

    pub(crate) fn has_attribute(self, op: Op, name: &str) -> bool {
        self.attribute(op, name).is_some()
    }

    pub(crate) fn string(self, op: Op, name: &str) -> Option<&'m str> {
        self.attribute(op, name)?.as_str()
    }

    pub(crate) fn integer(self, op: Op, name: &str) -> Option<i64> {
        self.attribute(op, name)?.as_integer()
    }

    /// Empty if there is no such array.
    pub(crate) fn integers(self, op: Op, name: &str) -> &'m [i64] {
        self.attribute(op, name)
            .and_then(Attr::as_dense_array)
            .unwrap_or(&[])
    }

    #[inline]
    pub(crate) fn is_pure(self, op: Op) -> bool {
        self.op(op).has(Trait::Pure)
            && !self.op(op).has(Trait::Terminator)
            && self.op(op).regions().is_empty()
    }

    /// Whether its `fastmath` flags let it be fused with another op.
    pub(crate) fn may_contract(self, op: Op) -> bool {
        let flags = self
            .attribute(op, "fastmath")
            .and_then(|flags| arith::FAST_MATH.value_in(flags));
        flags
            .zip(arith::FAST_MATH.value_of("contract"))
            .is_some_and(|(flags, contract)| flags & contract != 0)
    }

    /// The operands of the op that gives `value`, if it is this operator.
    pub(crate) fn operands_of(self, value: Value, operator: Binary) -> Option<[Value; 2]> {
        match self.def(value) {
            Node::Binary(found, left, right) if found == operator => Some([left, right]),
            _ => None,
        }
    }

    pub(crate) fn is_constant(self, value: Value, wanted: i64) -> bool {
        self.constant(value) == Some(wanted as u64 & self.shape(value).lane.mask())
    }

    /// Whether a loop is known to run at least once.
    pub(crate) fn always_runs(self, For { lower, upper, .. }: For) -> bool {
        let bounds = self.signed_constant(lower).zip(self.signed_constant(upper));
        bounds.is_some_and(|(lower, upper)| lower < upper)
    }

    /// What a `memref.atomic_rmw` combines with, or `None` if it assigns.
    pub(crate) fn atomic_operator(self, op: Op) -> Option<Binary> {
        Binary::of_atomic_kind(arith::ATOMIC_KIND.case_in(self.attribute(op, "kind")?)?)
    }
}
