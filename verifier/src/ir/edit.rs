//! Changing a module.
//!
//! There are no use lists. A pass takes a block's ops, appends those it keeps and those it makes,
//! and notes replaced values in a [`ValueMap`], which keeps it linear.

use std::borrow::Cow;

use cranelift_entity::EntityList;
use rustc_hash::FxHashMap;

use super::store::{ABSENT, BlockData, Definer, OpData, RareOpData, RegionData, ValueData};
use super::{Attr, Block, Module, OpId, Region, Type, Value};
use crate::diag::Span;
use crate::version::Version;

/// What replaces each value.
pub type ValueMap = FxHashMap<Value, Value>;

impl Module {
    /// Makes `version` the one whose rules verify the module, and whose forms print it.
    pub fn set_version(&mut self, version: Version) {
        self.version = version;
    }

    /// A value that is used before it is defined;
    /// [`OpBuilder::adopt_result`](super::OpBuilder::adopt_result) or
    /// [`adopt_argument`](Self::adopt_argument) defines it.
    #[inline]
    pub fn pending_value(&mut self, ty: Type) -> Value {
        let definer = Definer::Pending;
        self.values.push(ValueData { ty, definer });
        Value(self.values.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn push_op(&mut self, data: OpData) -> OpId {
        self.ops.push(data);
        OpId(self.ops.len() as u32 - 1)
    }

    pub(super) fn rare_mut(&mut self, op: OpId) -> &mut RareOpData {
        let rare = &mut self.ops[op.index()].rare;
        if *rare == ABSENT {
            *rare = self.rare.len() as u32;
            self.rare.push(RareOpData::default());
        }
        &mut self.rare[*rare as usize]
    }

    #[inline]
    pub(super) fn extend_operands(&mut self, op: OpId, values: &[Value]) {
        let operands = &mut self.ops[op.index()].operands;
        if operands.is_empty() {
            *operands = EntityList::from_slice(values, &mut self.value_lists);
        } else {
            operands.extend(values.iter().copied(), &mut self.value_lists);
        }
    }

    #[inline]
    pub(super) fn adopt_result(&mut self, op: OpId, value: Value) {
        self.values[value.index()].definer = Definer::Op(op);
        (self.ops[op.index()].results).push(value, &mut self.value_lists);
    }

    pub(super) fn append_region(&mut self, op: OpId, region: Region) {
        self.regions[region.index()].parent = op.into();
        (self.ops[op.index()].regions).push(region, &mut self.region_lists);
    }

    /// A block that is in no region yet.
    pub fn new_block(&mut self, arguments: &[Type]) -> Block {
        self.blocks.push(BlockData::default());
        let block = Block(self.blocks.len() as u32 - 1);
        for &ty in arguments {
            self.add_argument(block, ty, Span::UNKNOWN);
        }
        block
    }

    /// Gives a block one more argument.
    pub fn add_argument(&mut self, block: Block, ty: Type, span: Span) -> Value {
        let argument = self.pending_value(ty);
        self.adopt_argument(block, argument, span);
        argument
    }

    /// Makes an existing value the next argument of `block`.
    pub fn adopt_argument(&mut self, block: Block, value: Value, span: Span) {
        self.values[value.index()].definer = Definer::Argument(self.arguments.len() as u32);
        self.arguments.push((block, span));
        (self.blocks[block.index()].arguments).push(value, &mut self.value_lists);
    }

    /// Says where a block's argument is declared.
    pub fn set_argument_span(&mut self, argument: Value, span: Span) {
        if let Definer::Argument(at) = self.values[argument.index()].definer {
            self.arguments[at as usize].1 = span;
        }
    }

    /// Leaves a block without arguments.
    pub fn take_arguments(&mut self, block: Block) -> Vec<Value> {
        let arguments = self.arguments(block).to_vec();
        (self.blocks[block.index()].arguments).clear(&mut self.value_lists);
        arguments
    }

    /// A region that no op holds yet.
    pub fn new_region(&mut self, blocks: &[Block]) -> Region {
        self.regions.push(RegionData::default());
        let region = Region(self.regions.len() as u32 - 1);
        for &block in blocks {
            self.append_block(region, block);
        }
        region
    }

    /// Appends a block that no region lists.
    pub fn append_block(&mut self, region: Region, block: Block) {
        self.blocks[block.index()].parent = region.into();
        (self.regions[region.index()].blocks).push(block, &mut self.block_lists);
    }

    /// Empties a region.
    pub fn take_blocks(&mut self, region: Region) -> Vec<Block> {
        let blocks = self.blocks_in(region).to_vec();
        (self.regions[region.index()].blocks).clear(&mut self.block_lists);
        blocks
    }

    /// Appends an op that no block lists.
    #[inline]
    pub fn append(&mut self, block: Block, op: OpId) {
        self.ops[op.index()].parent = block.into();
        self.blocks[block.index()].ops.push(op);
    }

    /// Takes time in proportion to the ops after `position`.
    pub fn insert(&mut self, block: Block, position: usize, op: OpId) {
        self.ops[op.index()].parent = block.into();
        self.blocks[block.index()].ops.insert(position, op);
    }

    /// Empties a block. Its ops stay readable, and can be appended again.
    pub fn take_ops(&mut self, block: Block) -> Vec<OpId> {
        let ops = &mut self.blocks[block.index()].ops;
        std::mem::replace(ops, Vec::with_capacity(ops.len()))
    }

    /// Makes a `builtin.module` op the root.
    pub fn set_root(&mut self, op: OpId) {
        self.ops[op.index()].parent = None.into();
        self.root = op;
    }

    /// An op gets its slots when the first of them is filled.
    #[inline]
    pub(super) fn property_mut(&mut self, op: OpId, slot: usize) -> &mut Option<Attr> {
        let data = &mut self.ops[op.index()];
        if data.first_property == ABSENT {
            let first = self.properties.len();
            data.first_property = first as u32;
            let count = data.def.schema().property_names.len();
            self.properties.resize(first + count, None);
        }
        &mut self.properties[data.first_property as usize + slot]
    }

    /// Sets a property or a discardable attribute.
    pub fn set_attribute(&mut self, op: OpId, name: impl Into<Cow<'static, str>>, value: Attr) {
        let name = name.into();
        if let Some(slot) = self.op(op).def().schema().property_slot(&name) {
            *self.property_mut(op, slot) = Some(value);
            return;
        }
        let discardable = &mut self.rare_mut(op).discardable;
        match discardable.binary_search_by(|(known, _)| known.cmp(&name)) {
            Ok(at) => discardable[at].1 = value,
            Err(at) => discardable.insert(at, (name, value)),
        }
    }

    /// Removes a property or a discardable attribute, if the op has it.
    pub fn remove_attribute(&mut self, op: OpId, name: &str) {
        if self.op(op).attribute(name).is_none() {
            return;
        }
        match self.op(op).def().schema().property_slot(name) {
            Some(slot) => *self.property_mut(op, slot) = None,
            None => (self.rare_mut(op).discardable).retain(|(known, _)| known != name),
        }
    }

    /// Changes the type of a value, and nothing else.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value.index()].ty = ty;
    }

    /// Sets what [`name_hint`](Self::name_hint) gives.
    pub fn set_name_hint(&mut self, value: Value, name: &str) {
        self.names.insert(value, name.into());
    }

    /// The operands of an op, to replace in place.
    #[inline]
    pub fn operands_mut(&mut self, op: OpId) -> &mut [Value] {
        (self.ops[op.index()].operands).as_mut_slice(&mut self.value_lists)
    }

    /// It leaves `operandSegmentSizes` to the caller.
    pub fn set_operands(&mut self, op: OpId, operands: &[Value]) {
        let data = &mut self.ops[op.index()];
        if data.operands.len(&self.value_lists) != operands.len() {
            data.first_operand_span = ABSENT;
        }
        data.operands.clear(&mut self.value_lists);
        self.extend_operands(op, operands);
    }

    /// Replaces the operands of `op` alone.
    pub fn remap_operands(&mut self, op: OpId, map: &ValueMap) {
        for operand in self.operands_mut(op) {
            *operand = map.get(operand).copied().unwrap_or(*operand);
        }
    }

    /// Replaces the operands of `root` and of all that is in it.
    pub fn remap_within(&mut self, root: OpId, map: &ValueMap) {
        let mut ops = Vec::new();
        self.op(root).walk(&mut |op| ops.push(op.id));
        ops.into_iter().for_each(|op| self.remap_operands(op, map));
    }
}
