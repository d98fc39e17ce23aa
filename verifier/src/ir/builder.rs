//! Making ops.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::store::OpData;
use super::{Attr, Block, Module, OpDef, OpId, Region, Trait, Type, Value};
use crate::diag::Span;

/// Appends ops to the end of a block.
pub struct Builder<'m> {
    /// The module that gets the ops.
    pub module: &'m mut Module,
    /// The block that gets the ops.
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
    /// A builder that appends to `block`.
    pub fn builder(&mut self, block: Block, span: Span) -> Builder<'_> {
        Builder {
            module: self,
            block,
            span,
        }
    }

    /// Starts an op that is in no block.
    pub fn new_op(&mut self, def: &'static OpDef, span: Span) -> OpBuilder<'_> {
        OpBuilder {
            id: self.push_op(OpData::new(def, span)),
            module: self,
            block: None,
            segments: SmallVec::new(),
        }
    }
}

impl Builder<'_> {
    /// Starts an op at the end of the block.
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

    /// The type of a value.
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
    /// Appends operands. For an op with `operandSegmentSizes`, each call fills one field, and
    /// those left at the end are empty.
    pub fn operands(mut self, values: &[Value]) -> Self {
        self.module.extend_operands(self.id, values);
        self.segments.push(values.len() as i64);
        self
    }

    /// Appends operands, and leaves `operandSegmentSizes` to the caller.
    pub fn flat_operands(mut self, values: &[Value]) -> Self {
        self.module.extend_operands(self.id, values);
        self.segments.push(-1);
        self
    }

    /// Appends results.
    pub fn results(self, types: &[Type]) -> Self {
        for &ty in types {
            let result = self.module.pending_value(ty);
            self.module.adopt_result(self.id, result);
        }
        self
    }

    /// Makes an existing value the next result, so that its uses need no rewriting.
    pub fn adopt_result(self, value: Value) -> Self {
        self.module.adopt_result(self.id, value);
        self
    }

    /// Sets a property or a discardable attribute.
    pub fn set(self, name: impl Into<Cow<'static, str>>, value: Attr) -> Self {
        self.module.set_attribute(self.id, name, value);
        self
    }

    /// Appends a region.
    pub fn region(self, region: Region) -> Self {
        self.module.append_region(self.id, region);
        self
    }

    /// Appends a successor.
    pub fn successor(self, block: Block) -> Self {
        self.module.rare_mut(self.id).successors.push(block);
        self
    }

    /// Makes it the last op of `block` when it is finished.
    pub fn appended_to(mut self, block: Block) -> Self {
        self.block = Some(block);
        self
    }

    /// Completes the op.
    pub fn finish(mut self) -> OpId {
        self.complete()
    }

    /// Finishes an op that has one result, and gives that.
    pub fn value(self, ty: Type) -> Value {
        let mut builder = self.results(&[ty]);
        let id = builder.complete();
        builder.module.op(id).result()
    }

    fn complete(&mut self) -> OpId {
        let def = self.module.op(self.id).def();
        if def.has(Trait::AttrSizedOperands) && !self.segments.contains(&-1) {
            self.segments.resize(def.schema().operands.len(), 0);
            let sizes = Attr::dense_array(Type::I32, &self.segments);
            *self
                .module
                .property_mut(self.id, def.schema().properties.len()) = Some(sizes);
        }
        if let Some(block) = self.block {
            self.module.append(block, self.id);
        }
        self.id
    }
}
