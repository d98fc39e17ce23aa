//! Translates one function, op by op.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self as clif, InstBuilder, UserFuncName};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use sylvite_verifier::dialects::{builtin, cf, func, memref, scf, vector};
use sylvite_verifier::stack;

use super::symbols::{Symbols, parts};
use super::views::Descriptor;
use crate::backend::Unsupported;
use crate::ir::{Block, Ir, Node, Op, SecondaryMap, Value};

pub(super) type Translated<T = ()> = Result<T, Unsupported>;
pub(super) type Parts = SmallVec<[clif::Value; 4]>;

pub(super) struct Translator<'a, 's> {
    pub symbols: &'a mut Symbols<'s>,
    pub ir: Ir<'s>,
    pub cursor: FuncCursor<'a>,
    /// The op that is being translated.
    pub op: Op,
    pub values: SecondaryMap<Value, Option<clif::Value>>,
    pub memrefs: FxHashMap<Value, Descriptor>,
    pub blocks: SecondaryMap<Block, Option<clif::Block>>,
    pub callees: FxHashMap<cranelift_module::FuncId, clif::FuncRef>,
    /// Holds the latest of the `alloca`s that are on the heap, each of which points to the one before.
    pub heap_allocas: Option<clif::StackSlot>,
}

/// Builds the function `id`. `fill` gets its arguments, and must end its last block.
pub(super) fn build(
    symbols: &mut Symbols,
    id: cranelift_module::FuncId,
    op: Op,
    fill: impl FnOnce(&mut Translator, &[clif::Value]) -> Translated,
) -> Translated<clif::Function> {
    let signature = symbols
        .module
        .declarations()
        .get_function_decl(id)
        .signature
        .clone();
    let types: Vec<_> = signature
        .params
        .iter()
        .map(|parameter| parameter.value_type)
        .collect();
    let mut function =
        clif::Function::with_name_signature(UserFuncName::user(0, id.as_u32()), signature);

    let cursor = FuncCursor::new(&mut function);
    let mut translator = Translator {
        ir: symbols.ir,
        symbols,
        cursor,
        op,
        values: SecondaryMap::default(),
        memrefs: FxHashMap::default(),
        blocks: SecondaryMap::default(),
        callees: FxHashMap::default(),
        heap_allocas: None,
    };
    let entry = translator.new_block(&types);
    let arguments = translator.enter(entry);
    fill(&mut translator, &arguments)?;
    Ok(function)
}

pub(super) fn translate(symbols: &mut Symbols, function: Op) -> Translated<clif::Function> {
    let id = symbols.function(function)?;
    build(symbols, id, function, |translator, arguments| {
        translator.prepare_heap_allocas(function);
        translator.inline_region(function, 0, arguments, None)
    })
}

impl Translator<'_, '_> {
    pub(super) fn unsupported(&self) -> Unsupported {
        let values = self
            .ir
            .operands(self.op)
            .iter()
            .chain(self.ir.op(self.op).results());
        let odd_type = values
            .map(|&value| self.ir.ty(value))
            .find(|&ty| parts(ty).is_none());
        odd_type.map_or_else(
            || Unsupported::op(self.ir, self.op),
            |ty| Unsupported::ty(self.op, ty),
        )
    }

    pub(super) fn new_block(&mut self, types: &[clif::Type]) -> clif::Block {
        let block = self.cursor.func.dfg.make_block();
        types
            .iter()
            .for_each(|&ty| _ = self.cursor.func.dfg.append_block_param(block, ty));
        block
    }

    /// A block with parameters for these values.
    pub(super) fn block_for(&mut self, values: &[Value]) -> Translated<clif::Block> {
        let of_value = |&value: &Value| {
            parts(self.ir.ty(value)).ok_or_else(|| Unsupported::ty(self.op, self.ir.ty(value)))
        };
        let types = values
            .iter()
            .map(of_value)
            .collect::<Translated<Vec<_>>>()?;
        Ok(self.new_block(&types.concat()))
    }

    /// Continues in a new block, and gives its parameters.
    pub(super) fn enter(&mut self, block: clif::Block) -> Parts {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
        self.cursor.func.dfg.block_params(block).into()
    }

    pub(super) fn jump(&mut self, block: clif::Block, arguments: &[clif::Value]) {
        self.cursor.ins().jump(block, &block_arguments(arguments));
    }

    pub(super) fn branch(
        &mut self,
        condition: clif::Value,
        then: (clif::Block, &[clif::Value]),
        otherwise: (clif::Block, &[clif::Value]),
    ) {
        self.cursor.ins().brif(
            condition,
            then.0,
            &block_arguments(then.1),
            otherwise.0,
            &block_arguments(otherwise.1),
        );
    }

    pub(super) fn type_of(&self, value: clif::Value) -> clif::Type {
        self.cursor.func.dfg.value_type(value)
    }

    /// Integer constants are made afresh for each use, so that they hold no register in between.
    pub(super) fn get(&mut self, value: Value) -> clif::Value {
        if let Some(known) = self.values[value] {
            return known;
        }
        let bits = self
            .ir
            .constant(value)
            .expect("definitions come before uses");
        self.scalar_constant(self.ir.shape(value).lane, bits)
    }

    pub(super) fn flatten(&mut self, values: &[Value]) -> Parts {
        let mut parts = Parts::new();
        for &value in values {
            match self.memrefs.contains_key(&value) {
                true => parts.extend(self.flatten_memref(value)),
                false => parts.push(self.get(value)),
            }
        }
        parts
    }

    /// The reverse of [`Self::flatten`].
    pub(super) fn bind(&mut self, values: &[Value], parts: &[clif::Value]) {
        let mut parts = parts.iter().copied();
        for &value in values {
            match self.ir.layout(value) {
                Some(layout) => drop(
                    self.memrefs
                        .insert(value, Descriptor::from_parts(&layout, &mut parts)),
                ),
                None => self.values[value] = parts.next(),
            }
        }
    }

    /// Translates all but the terminator of a block, and gives that.
    pub(super) fn ops_of(&mut self, block: Block, arguments: &[clif::Value]) -> Translated<Op> {
        self.bind(self.ir.arguments(block), arguments);
        let (&terminator, ops) = self
            .ir
            .ops(block)
            .split_last()
            .ok_or_else(|| self.unsupported())?;
        stack::grow(|| {
            ops.iter().try_for_each(|&op| {
                self.turn_to(op);
                self.translate_op(op)
            })
        })?;
        self.turn_to(terminator);
        Ok(terminator)
    }

    fn translate_op(&mut self, op: Op) -> Translated {
        let ir = self.ir;
        let value = match ir.node(op) {
            Node::For(repeated) => return self.for_loop(op, repeated),
            Node::If(branch) => return self.if_else(op, branch),
            Node::Store(value, place) => {
                self.store(value, place);
                return Ok(());
            }
            // Cranelift has no instruction for it.
            Node::Prefetch(_) => return Ok(()),
            Node::AtomicRmw(update) => Some(self.atomic(update)?),
            Node::Alloc(_)
            | Node::Alloca(_)
            | Node::Dealloc(_)
            | Node::Global(_)
            | Node::View(..)
            | Node::Address(_)
            | Node::Call(_)
            | Node::Other => return self.other_op(op),
            Node::Load(place) => Some(self.load(place, ir.shape(ir.result(op)))),
            Node::Library(function, ..) => Some(self.library_call(function, ir.operands(op))?),
            Node::Constant(_)
                if !ir.is_vector(ir.result(op)) && !ir.shape(ir.result(op)).lane.is_float() =>
            {
                return Ok(());
            }
            Node::MaskedLoad { .. } | Node::MaskedStore { .. } => None,
            node => {
                let shape = ir.shape(ir.result(op));
                if shape.is_vector || matches!(node, Node::Extract(..)) {
                    self.vector(node, shape)
                } else {
                    self.scalar(node, shape.lane)
                }
            }
        };
        self.values[ir.result(op)] = Some(value.ok_or_else(|| self.unsupported())?);
        Ok(())
    }

    /// Takes an address, or a memref's first element, for another type that is just an address.
    fn cast_address(&mut self, op: Op) -> Translated {
        let (&[from], &[to]) = (self.ir.operands(op), self.ir.results(op)) else {
            return Err(self.unsupported());
        };
        let address = self.flatten(&[from])[0];
        if self.type_of(address) != clif::types::I64
            || parts(self.ir.ty(to)) != Some(vec![clif::types::I64])
        {
            return Err(self.unsupported());
        }
        self.bind(&[to], &[address]);
        Ok(())
    }

    fn other_op(&mut self, op: Op) -> Translated {
        let values = self.ir.operands(op).iter().chain(self.ir.op(op).results());
        if values
            .into_iter()
            .any(|&value| parts(self.ir.ty(value)).is_none())
        {
            return Err(self.unsupported());
        }
        match self.ir.code(op) {
            builtin::UnrealizedConversionCast::CODE => self.cast_address(op),
            func::Call::CODE => self.call(op),
            func::CallIndirect::CODE => self.indirect_call(op),
            func::Constant::CODE => self.function_address(op),
            vector::Print::CODE => self.print(op),
            cf::Assert::CODE => self.assert(op),
            scf::While::CODE => self.while_loop(op),
            scf::IndexSwitch::CODE => self.index_switch(op),
            scf::ExecuteRegion::CODE | memref::AllocaScope::CODE => self.execute_region(op),
            _ if self.ir.op(op).is_of(&memref::DIALECT) => self.memref_op(op),
            _ => Err(self.unsupported()),
        }
    }
}

fn block_arguments(values: &[clif::Value]) -> SmallVec<[clif::BlockArg; 4]> {
    values.iter().copied().map(clif::BlockArg::Value).collect()
}
