//! Making ops.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::store::{Definer, NOT_WRITTEN, OpData, RareOpData, ValueData};
use super::{Attr, Block, Module, OPERAND_SEGMENTS, OpDef, OpId, Region, Trait, Type, Value};
use crate::diag::Span;
use crate::dialects::arith;

/// Appends ops to the end of a block.
pub struct Builder<'m> {
    pub module: &'m mut Module,
    pub block: Block,
    /// Given to each new op.
    pub span: Span,
}

/// An op that is being made. It exists once [`finish`](Self::finish) is called.
#[must_use]
pub struct OpBuilder<'m> {
    module: &'m mut Module,
    id: OpId,
    block: Option<Block>,
    segments: SmallVec<[i64; 6]>,
}

impl Module {
    pub fn builder(&mut self, block: Block, span: Span) -> Builder<'_> {
        Builder {
            module: self,
            block,
            span,
        }
    }

    /// Starts an op that is in no block.
    pub fn new_op(&mut self, def: &'static OpDef, span: Span) -> OpBuilder<'_> {
        let (operands, results, attributes) = Default::default();
        self.ops.push(OpData {
            def,
            span,
            parent: None,
            first_operand_span: NOT_WRITTEN,
            first_attribute_span: 0,
            operands,
            results,
            attributes,
            rare: None,
        });
        OpBuilder {
            id: OpId(self.ops.len() as u32 - 1),
            module: self,
            block: None,
            segments: SmallVec::new(),
        }
    }

    pub(super) fn new_value(&mut self, ty: Type, definer: Definer) -> Value {
        self.values.push(ValueData { ty, definer });
        Value(self.values.len() as u32 - 1)
    }

    /// A value that is used before it is defined; [`OpBuilder::adopt_result`] or
    /// [`Module::adopt_argument`] defines it.
    pub fn pending_value(&mut self, ty: Type) -> Value {
        self.new_value(ty, Definer::Pending)
    }
}

impl Builder<'_> {
    pub fn op(&mut self, def: &'static OpDef) -> OpBuilder<'_> {
        OpBuilder {
            block: Some(self.block),
            ..self.module.new_op(def, self.span)
        }
    }

    /// An op with one result, no properties and no operand segments.
    pub fn value(&mut self, def: &'static OpDef, operands: &[Value], ty: Type) -> Value {
        self.op(def).operands(operands).value(ty)
    }

    /// An `arith.constant`.
    pub fn constant(&mut self, value: Attr) -> Value {
        let ty = value.ty().expect("a constant has a type");
        self.op(arith::Constant::DEF).set("value", value).value(ty)
    }

    /// An integer or `index` constant, or a splat of one.
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.constant(Attr::from_bits(ty, value as u64))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.module.ty(value)
    }

    /// A builder for another block.
    pub fn at(&mut self, block: Block) -> Builder<'_> {
        self.module.builder(block, self.span)
    }

    /// A region of one block, which `fill` gets with its arguments.
    pub fn region(
        &mut self,
        arguments: &[Type],
        fill: impl FnOnce(&mut Builder, &[Value]),
    ) -> Region {
        let block = self.module.new_block(arguments);
        let arguments = self.module.arguments(block).to_vec();
        fill(&mut self.at(block), &arguments);
        self.module.new_region(&[block])
    }
}

impl OpBuilder<'_> {
    fn data(&mut self) -> &mut OpData {
        &mut self.module.ops[self.id.index()]
    }

    fn rare(&mut self) -> &mut RareOpData {
        self.data().rare.get_or_insert_default()
    }

    /// Appends operands. For an op with `operandSegmentSizes`, each call fills one field, and
    /// those left at the end are empty.
    pub fn operands(mut self, values: &[Value]) -> Self {
        self.data().operands.extend_from_slice(values);
        self.segments.push(values.len() as i64);
        self
    }

    /// Appends operands, and leaves `operandSegmentSizes` to the caller.
    pub fn flat_operands(mut self, values: &[Value]) -> Self {
        self.data().operands.extend_from_slice(values);
        self.segments.push(-1);
        self
    }

    pub fn results(mut self, types: &[Type]) -> Self {
        for &ty in types {
            let result = self.module.new_value(ty, Definer::Op(self.id));
            self.data().results.push(result);
        }
        self
    }

    /// Makes an existing value the next result, so that its uses need no rewriting.
    pub fn adopt_result(mut self, value: Value) -> Self {
        self.module.values[value.index()].definer = Definer::Op(self.id);
        self.data().results.push(value);
        self
    }

    /// Sets a property or a discardable attribute.
    pub fn set(self, name: impl Into<Cow<'static, str>>, value: Attr) -> Self {
        self.module.set_attribute(self.id, name, value);
        self
    }

    pub fn region(mut self, region: Region) -> Self {
        self.module.regions[region.index()].parent = Some(self.id);
        self.rare().regions.push(region);
        self
    }

    pub fn successor(mut self, block: Block) -> Self {
        self.rare().successors.push(block);
        self
    }

    /// Makes it the last op of `block` when it is finished.
    pub fn appended_to(mut self, block: Block) -> Self {
        self.block = Some(block);
        self
    }

    pub fn unregistered_name(mut self, name: &str) -> Self {
        self.rare().unregistered_name = Some(name.into());
        self
    }

    pub fn finish(mut self) -> OpId {
        self.complete()
    }

    /// Finishes an op that has one result, and gives that.
    pub fn value(self, ty: Type) -> Value {
        let mut builder = self.results(&[ty]);
        builder.complete();
        builder.data().results[0]
    }

    fn complete(&mut self) -> OpId {
        let def = self.data().def;
        if def.has(Trait::AttrSizedOperands) && !self.segments.contains(&-1) {
            self.segments.resize(def.schema().operands.len(), 0);
            self.module.set_attribute(
                self.id,
                OPERAND_SEGMENTS,
                Attr::dense_array(Type::I32, &self.segments),
            );
        }
        if let Some(block) = self.block {
            self.module.append(block, self.id);
        }
        self.id
    }
}
