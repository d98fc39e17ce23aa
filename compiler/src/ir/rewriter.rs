//! Changes a module, one block at a time.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;
use sylvite_verifier::dialects::{arith, func, scf};
use sylvite_verifier::ir::{Attr, OpBuilder, OpCode, OpDef, ValueMap};
use sylvite_verifier::stack;

use super::{Block, Ir, Module, OP_CODES, Op, SecondaryMap, Shape, Type, Value, Values};

/// A pass opens a block, which empties it, and then keeps old ops and builds new ones in order.
pub(crate) struct Rewriter<'m> {
    pub module: &'m mut Module,
    /// Innermost last, each with how many were opened before it.
    open: Vec<(Block, u32)>,
    opened: u32,
    /// The names at the top level, once a new one has been needed.
    symbols: Option<FxHashSet<String>>,
    /// How many functions have been named after each.
    outlined: SecondaryMap<Op, u32>,
    /// The scalars and splats that have been built in each opening of a block.
    constants: FxHashMap<(u32, Shape, u64), Value>,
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
    rewrite_where(module, parents, &[true; _], &mut decide)
}

/// The same for the ops with these codes. The others cost next to nothing.
pub(crate) fn rewrite_only(
    module: &mut Module,
    parents: &[Op],
    codes: &[OpCode],
    mut decide: impl FnMut(&mut Rewriter, Op) -> Outcome,
) {
    let mut is_offered = [false; _];
    codes
        .iter()
        .for_each(|code| is_offered[code.index()] = true);
    rewrite_where(module, parents, &is_offered, &mut decide)
}

type Decide<'a> = dyn FnMut(&mut Rewriter, Op) -> Outcome + 'a;

fn rewrite_where(
    module: &mut Module,
    parents: &[Op],
    is_offered: &[bool; OP_CODES],
    decide: &mut Decide,
) {
    fn contents(rw: &mut Rewriter, parent: Op, is_offered: &[bool; OP_CODES], decide: &mut Decide) {
        rw.each_block(parent, |rw, block| {
            for op in rw.open(block) {
                rw.visit(op);
                let outcome = match is_offered[rw.ir().code(op).index()] {
                    true => decide(rw, op),
                    false => Outcome::Keep,
                };
                match outcome {
                    Outcome::Keep => {
                        if rw.ir().has_regions(op) {
                            contents(rw, op, is_offered, decide);
                        }
                        rw.module.append(block, op);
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
        contents(&mut rw, parent, is_offered, decide);
    }
}

/// Offers each op with regions in `parents` to `place`, after its contents. `place` keeps it, or builds others.
pub(crate) fn rewrite_inner_first(
    module: &mut Module,
    parents: &[Op],
    place: fn(&mut Rewriter, Op),
) {
    fn contents(rw: &mut Rewriter, parent: Op, place: fn(&mut Rewriter, Op)) {
        rw.each_block(parent, |rw, block| {
            for op in rw.open(block) {
                if rw.ir().has_regions(op) {
                    contents(rw, op, place);
                    rw.visit(op);
                    place(rw, op);
                } else {
                    rw.visit(op);
                    rw.module.append(block, op);
                }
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
            opened: 0,
            symbols: None,
            outlined: SecondaryMap::default(),
            constants: FxHashMap::default(),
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
        self.open.push((block, self.opened));
        self.opened += 1;
        self.module.take_ops(block)
    }

    pub(crate) fn close(&mut self, block: Block) {
        let closed = self.open.pop();
        debug_assert_eq!(closed.map(|open| open.0), Some(block));
    }

    pub(crate) fn keep(&mut self, op: Op) {
        self.keep_outside(0, op);
    }

    /// Appends an op to the open block that is this many further out.
    #[inline]
    pub(crate) fn keep_outside(&mut self, levels: usize, op: Op) {
        self.module
            .append(self.open[self.open.len() - 1 - levels].0, op);
    }

    /// Builds at the end of the open block that is this many further out.
    pub(crate) fn outside<T>(&mut self, levels: usize, build: impl FnOnce(&mut Self) -> T) -> T {
        self.open.push(self.open[self.open.len() - 1 - levels]);
        let built = build(self);
        self.open.pop();
        built
    }

    pub(crate) fn is_in_open_block(&self, value: Value) -> bool {
        let block = self.module.defining_block(value);
        self.open.iter().rev().any(|open| Some(open.0) == block)
    }

    /// A scalar constant, or a splat.
    pub(crate) fn splat(&mut self, shape: Shape, bits: u64) -> Value {
        let bits = bits & shape.lane.mask();
        let key = (self.open[self.open.len() - 1].1, shape, bits);
        if let Some(&known) = self.constants.get(&key) {
            return known;
        }
        let ty = self.type_of(shape);
        let op = self.op(arith::Constant::DEF);
        let value = op.set("value", Attr::from_bits(ty, bits)).value(ty);
        self.constants.insert(key, value);
        value
    }

    /// Starts an op at the end of the open block.
    pub(crate) fn op(&mut self, def: &'static OpDef) -> OpBuilder<'_> {
        self.module
            .new_op(def, self.span)
            .appended_to(self.open[self.open.len() - 1].0)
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
    #[inline]
    pub(crate) fn visit(&mut self, op: Op) {
        self.span = self.ir().span(op);
        if self.replaced.is_empty() {
            return;
        }
        for operand in self.module.operands_mut(op) {
            while let Some(new) = self.replaced[*operand] {
                *operand = new;
            }
        }
    }

    fn all_in(&self, block: Block) -> Vec<Op> {
        let mut ops = Vec::new();
        self.ir().walk_block(block, &mut |op| ops.push(op));
        ops
    }

    /// Brings all in a block up to date.
    pub(crate) fn visit_block(&mut self, block: Block) {
        let span = self.span;
        if !self.replaced.is_empty() {
            self.all_in(block).into_iter().for_each(|op| self.visit(op));
        }
        self.span = span;
    }

    /// Replaces values in this block alone.
    pub(crate) fn substitute(&mut self, block: Block, replacements: &ValueMap) {
        let mut table = SecondaryMap::default();
        (replacements.iter()).for_each(|(&old, &new)| table[old] = Some(new));
        for op in self.all_in(block) {
            for operand in self.module.operands_mut(op) {
                *operand = table[*operand].unwrap_or(*operand);
            }
        }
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

    /// Such as `blur.nest0`. It depends on no function but `parent`, unless the name is taken.
    fn fresh_symbol(&mut self, parent: Op, kind: &str) -> String {
        let ir = Ir::new(self.module);
        let taken = self.symbols.get_or_insert_with(|| {
            let names = ir
                .ops(ir.module.body())
                .iter()
                .filter_map(|&op| ir.string(op, "sym_name"));
            names.map(str::to_owned).collect()
        });
        let stem = ir
            .string(parent, "sym_name")
            .expect("a function has a name");
        let next = &mut self.outlined[parent];
        loop {
            let name = format!("{stem}.{kind}{next}");
            *next += 1;
            if taken.insert(name.clone()) {
                return name;
            }
        }
    }

    /// Closes `body` with a `return`, and makes it a private function named after `parent`.
    pub(crate) fn finish_function(&mut self, parent: Op, kind: &str, body: Block) -> Op {
        self.op(func::Return::DEF).finish();
        self.close(body);
        let name = self.fresh_symbol(parent, kind);
        let top = self.module.body();
        let ty = Type::function(&self.module.types(self.ir().arguments(body)), &[]);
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
