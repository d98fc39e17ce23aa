//! Changes a module, one block at a time.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;
use sylvite_verifier::dialects::{func, scf};
use sylvite_verifier::ir::{Attr, OpBuilder, OpDef, ValueMap};
use sylvite_verifier::stack;

use super::{Block, Ir, Module, Op, SecondaryMap, Shape, Type, Value, Values};

/// A pass opens a block, which empties it, and then keeps old ops and builds new ones in order.
pub(crate) struct Rewriter<'m> {
    pub module: &'m mut Module,
    /// Innermost last.
    open: Vec<Block>,
    replaced: SecondaryMap<Value, Option<Value>>,
    /// Of the op last visited. New ops get it.
    span: Span,
    pub(super) types: FxHashMap<Shape, Type>,
    /// Whether the float arithmetic that is built may be fused.
    pub may_contract: bool,
}

pub(crate) enum Outcome {
    Keep,
    Erase,
    /// Erases the op, and uses this for its result.
    Replace(Value),
}

impl From<Option<Value>> for Outcome {
    fn from(replacement: Option<Value>) -> Self {
        replacement.map_or(Self::Keep, Self::Replace)
    }
}

/// Offers each op in `parents` to `decide`, and then the contents of those that it keeps.
pub(crate) fn rewrite(
    module: &mut Module,
    parents: &[Op],
    mut decide: impl FnMut(&mut Rewriter, Op) -> Outcome,
) {
    fn contents(
        rw: &mut Rewriter,
        parent: Op,
        decide: &mut dyn FnMut(&mut Rewriter, Op) -> Outcome,
    ) {
        rw.each_block(parent, |rw, block| {
            for op in rw.open(block) {
                rw.visit(op);
                match decide(rw, op) {
                    Outcome::Keep => {
                        contents(rw, op, decide);
                        rw.keep(op);
                    }
                    Outcome::Erase => {}
                    Outcome::Replace(value) => rw.replace(rw.ir().result(op), value),
                }
            }
            rw.close(block);
        });
    }
    let mut rw = Rewriter::new(module);
    for &parent in parents {
        contents(&mut rw, parent, &mut decide);
    }
}

/// Offers each op in `parents` to `place`, after its contents. `place` keeps it, or builds others.
pub(crate) fn rewrite_inner_first(
    module: &mut Module,
    parents: &[Op],
    place: fn(&mut Rewriter, Op),
) {
    fn contents(rw: &mut Rewriter, parent: Op, place: fn(&mut Rewriter, Op)) {
        rw.each_block(parent, |rw, block| {
            for op in rw.open(block) {
                contents(rw, op, place);
                rw.visit(op);
                place(rw, op);
            }
            rw.close(block);
        });
    }
    let mut rw = Rewriter::new(module);
    for &parent in parents {
        contents(&mut rw, parent, place);
    }
}

impl<'m> Rewriter<'m> {
    pub(crate) fn new(module: &'m mut Module) -> Self {
        Self {
            module,
            open: Vec::new(),
            replaced: SecondaryMap::default(),
            span: Span::UNKNOWN,
            types: FxHashMap::default(),
            may_contract: false,
        }
    }

    pub(crate) fn ir(&self) -> Ir<'_> {
        Ir::new(self.module)
    }

    /// A copy, which can be held while the module changes.
    pub(crate) fn results(&self, op: Op) -> Values {
        Values::from_slice(self.ir().results(op))
    }

    /// Does `work` for each block of an op, on a stack that is deep enough to recurse.
    #[inline]
    pub(crate) fn each_block(&mut self, op: Op, mut work: impl FnMut(&mut Self, Block)) {
        if self.ir().has_regions(op) {
            stack::grow(|| {
                self.ir()
                    .blocks(op)
                    .into_iter()
                    .for_each(|block| work(self, block))
            });
        }
    }

    pub(crate) fn open(&mut self, block: Block) -> Vec<Op> {
        self.open.push(block);
        self.module.take_ops(block)
    }

    pub(crate) fn close(&mut self, block: Block) {
        let closed = self.open.pop();
        debug_assert_eq!(closed, Some(block));
    }

    pub(crate) fn keep(&mut self, op: Op) {
        self.keep_outside(0, op);
    }

    /// Appends an op to the open block that is this many further out.
    pub(crate) fn keep_outside(&mut self, levels: usize, op: Op) {
        self.module
            .append(self.open[self.open.len() - 1 - levels], op);
    }

    /// Starts an op at the end of the open block.
    pub(crate) fn op(&mut self, def: &'static OpDef) -> OpBuilder<'_> {
        self.module
            .new_op(def, self.span)
            .appended_to(self.open[self.open.len() - 1])
    }

    /// Takes effect in each op when that is visited.
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        self.replaced[old] = Some(new);
    }

    /// Replaces each result of an op.
    pub(crate) fn replace_results(&mut self, op: Op, values: &[Value]) {
        for (old, &new) in self.results(op).into_iter().zip(values) {
            self.replace(old, new);
        }
    }

    /// Lends the span of an op to what is built next.
    pub(crate) fn point_at(&mut self, op: Op) {
        self.span = self.ir().span(op);
    }

    /// Brings the operands of an op up to date, and lends its span to what is built next.
    pub(crate) fn visit(&mut self, op: Op) {
        self.span = self.ir().span(op);
        for operand in self.module.operands_mut(op) {
            while let Some(new) = self.replaced[*operand] {
                *operand = new;
            }
        }
    }

    fn all_in(&self, block: Block) -> Vec<Op> {
        let mut ops = Vec::new();
        self.module
            .ops_in(block)
            .for_each(|op| op.walk(&mut |inner| ops.push(inner.id)));
        ops
    }

    /// Brings all in a block up to date.
    pub(crate) fn visit_block(&mut self, block: Block) {
        let span = self.span;
        self.all_in(block).into_iter().for_each(|op| self.visit(op));
        self.span = span;
    }

    /// Replaces values in this block alone.
    pub(crate) fn substitute(&mut self, block: Block, replacements: &ValueMap) {
        self.all_in(block)
            .into_iter()
            .for_each(|op| self.module.remap_operands(op, replacements));
    }

    pub(crate) fn set_operands(&mut self, op: Op, operands: &[Value]) {
        self.module.set_operands(op, operands);
    }

    pub(crate) fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        self.module.add_argument(block, ty, self.span)
    }

    pub(crate) fn set_arguments(&mut self, block: Block, arguments: Vec<Value>) {
        self.module.take_arguments(block);
        arguments.into_iter().for_each(|argument| {
            self.module
                .adopt_argument(block, argument, self.module.value_span(argument))
        });
    }

    /// An op, in no block yet, that takes over the attributes, regions and successors of another.
    pub(crate) fn recreate(&mut self, old: Op, operands: &[Value], results: &[Type]) -> Op {
        let old = self.module.op(old);
        let attributes: Vec<_> = old
            .attributes()
            .map(|(name, value)| (name.to_owned(), value.clone()))
            .collect();
        let (def, span, regions, successors) = (
            old.def(),
            old.span(),
            old.regions().to_vec(),
            old.successors().to_vec(),
        );
        let new = self
            .module
            .new_op(def, span)
            .flat_operands(operands)
            .results(results);
        let new = attributes
            .into_iter()
            .fold(new, |new, (name, value)| new.set(name, value));
        successors
            .into_iter()
            .fold(
                regions.into_iter().fold(new, OpBuilder::region),
                OpBuilder::successor,
            )
            .finish()
    }

    /// Appends a copy of the op that gives a value, and returns the copy's result.
    pub(crate) fn duplicate(&mut self, value: Value) -> Value {
        let copy = self
            .ir()
            .def_op(value)
            .map(|op| self.module.clone_op(op, &mut ValueMap::default()));
        copy.inspect(|&copy| self.keep(copy))
            .map_or(value, |copy| self.ir().result(copy))
    }

    fn yielding(&mut self, fill: impl FnOnce(&mut Self) -> Option<Value>) -> Block {
        let block = self.module.new_block(&[]);
        self.open(block);
        let value = fill(self);
        self.op(scf::Yield::DEF).operands(value.as_slice()).finish();
        self.close(block);
        block
    }

    /// Appends an `scf.if`. It has a result if there is a `fallback`, and then `fill` gives one.
    pub(crate) fn when(
        &mut self,
        condition: Value,
        fallback: Option<Value>,
        fill: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let (then, otherwise) = (
            self.yielding(fill),
            fallback.map(|_| self.yielding(|_| fallback)),
        );
        let (then, otherwise) = (
            self.module.new_region(&[then]),
            self.module.new_region(otherwise.as_slice()),
        );
        let types = self.module.types(fallback.as_slice());
        let op = self
            .op(scf::If::DEF)
            .operands(&[condition])
            .results(&types)
            .region(then)
            .region(otherwise)
            .finish();
        self.ir().results(op).first().copied()
    }

    /// Gives an `scf.if` a second block, if it has none.
    pub(crate) fn ensure_else(&mut self, op: Op) {
        let region = self.module.op(op).regions()[1];
        if self.module.blocks_in(region).is_empty() {
            let block = self.yielding(|_| None);
            self.module.append_block(region, block);
        }
    }

    /// Appends an `scf.for` whose body is this block, with its terminator replaced.
    pub(crate) fn loop_around(&mut self, bounds: [Value; 3], body: Block) {
        let mut ops = self.open(body);
        ops.pop();
        ops.into_iter().for_each(|op| self.keep(op));
        self.op(scf::Yield::DEF).finish();
        self.close(body);
        let region = self.module.new_region(&[body]);
        self.op(scf::For::DEF)
            .operands(&bounds)
            .region(region)
            .finish();
    }

    /// Closes `body` with a `return`, and makes it a private function named after `parent`.
    pub(crate) fn finish_function(&mut self, parent: Op, kind: &str, body: Block) -> Op {
        self.op(func::Return::DEF).finish();
        self.close(body);
        let (ir, top) = (self.ir(), self.module.body());
        let stem = ir.string(parent, "sym_name").unwrap_or_default();
        let mut names = (ir.ops(top).len()..).map(|number| format!("{stem}.{kind}{number}"));
        let name = names
            .find(|name| ir.symbol(name).is_none())
            .expect("some number is free");
        let ty = Type::function(&self.module.types(ir.arguments(body)), &[]);
        let region = self.module.new_region(&[body]);
        let function = self
            .module
            .new_op(func::Func::DEF, self.span)
            .appended_to(top)
            .region(region);
        function
            .set("sym_name", Attr::string(&name))
            .set("function_type", Attr::of_type(ty))
            .set("sym_visibility", Attr::string("private"))
            .finish()
    }

    /// Appends a call of a function that has no results.
    pub(crate) fn call(&mut self, function: Op, arguments: &[Value]) -> Op {
        let callee = Attr::symbol(self.ir().string(function, "sym_name").unwrap_or_default());
        self.op(func::Call::DEF)
            .operands(arguments)
            .set("callee", callee)
            .finish()
    }
}
