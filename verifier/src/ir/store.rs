//! The arenas that hold a module's ops, blocks, regions and values.
//!
//! An op is a small record of handles. Its lists are in pools that the module shares among all
//! ops, and its properties are in a run of slots that its declaration fixes.

use std::borrow::Cow;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool};
use rustc_hash::FxHashMap;

use super::{Attr, Dialect, Op, OpDef, Type, builtin};
use crate::diag::Span;
use crate::version::Version;

macro_rules! handles {
    ($($(#[$attribute:meta])* $name:ident),*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(super) u32);

        cranelift_entity::entity_impl!($name);

        impl $name {
            /// For side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles! {
    /// An op of a [`Module`].
    OpId,
    /// A list of ops, with arguments.
    Block,
    /// A list of blocks.
    Region,
    /// A result of an op, or an argument of a block.
    Value
}

/// In place of a position in one of the module's tables, for an op that has nothing there.
pub(super) const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct OpData {
    pub def: &'static OpDef,
    pub span: Span,
    pub parent: PackedOption<Block>,
    pub operands: EntityList<Value>,
    pub results: EntityList<Value>,
    pub regions: EntityList<Region>,
    /// Its places in the module's tables.
    pub first_property: u32,
    pub first_operand_span: u32,
    pub first_attribute_span: u32,
    pub rare: u32,
}

impl OpData {
    pub(super) fn new(def: &'static OpDef, span: Span) -> Self {
        Self {
            def,
            span,
            parent: None.into(),
            operands: EntityList::new(),
            results: EntityList::new(),
            regions: EntityList::new(),
            first_property: ABSENT,
            first_operand_span: ABSENT,
            first_attribute_span: ABSENT,
            rare: ABSENT,
        }
    }
}

/// What most ops have none of.
#[derive(Clone, Default)]
pub(super) struct RareOpData {
    /// The attributes that it does not declare, sorted by name.
    pub discardable: Vec<(Cow<'static, str>, Attr)>,
    pub successors: Vec<Block>,
    /// Its `loc(..)`.
    pub location: Option<Attr>,
    pub unregistered_name: Option<Box<str>>,
    /// The dialect of an unregistered op, if that does not allow unknown ops.
    pub disowned_by: Option<&'static Dialect>,
}

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub parent: PackedOption<Region>,
    pub arguments: EntityList<Value>,
    pub ops: Vec<OpId>,
}

#[derive(Clone, Default)]
pub(super) struct RegionData {
    pub parent: PackedOption<OpId>,
    pub blocks: EntityList<Block>,
}

#[derive(Clone, Copy)]
pub(super) enum Definer {
    Op(OpId),
    /// A position in the module's `arguments`.
    Argument(u32),
    /// Used before its definition has been read.
    Pending,
}

#[derive(Clone)]
pub(super) struct ValueData {
    pub ty: Type,
    pub definer: Definer,
}

/// A `builtin.module` and all that is in it. Removing an op only unlinks it, so handles stay valid.
#[derive(Clone)]
pub struct Module {
    pub(super) version: Version,
    pub(super) root: OpId,
    pub(super) ops: Vec<OpData>,
    pub(super) rare: Vec<RareOpData>,
    pub(super) properties: Vec<Option<Attr>>,
    pub(super) blocks: Vec<BlockData>,
    pub(super) regions: Vec<RegionData>,
    pub(super) values: Vec<ValueData>,
    /// The block of each argument, and where the argument is declared.
    pub(super) arguments: Vec<(Block, Span)>,
    pub(super) value_lists: ListPool<Value>,
    pub(super) block_lists: ListPool<Block>,
    pub(super) region_lists: ListPool<Region>,
    pub(super) names: FxHashMap<Value, Box<str>>,
    pub(super) argument_locations: FxHashMap<Value, Attr>,
    /// Where operands and properties are written, for labels. The latter is sorted by op.
    pub(super) operand_spans: Vec<Span>,
    pub(super) attribute_spans: Vec<(OpId, &'static str, Span)>,
    /// The file's `{-# ... #-}` sections.
    pub(super) metadata: String,
    /// Present while the module is known not to change.
    pub(super) symbols: Option<super::verify::SymbolIndex>,
}

impl Module {
    /// An empty module.
    pub fn new(span: Span) -> Self {
        let mut module = Self {
            version: Version::default(),
            root: OpId(0),
            ops: Vec::new(),
            rare: Vec::new(),
            properties: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            values: Vec::new(),
            arguments: Vec::new(),
            value_lists: ListPool::new(),
            block_lists: ListPool::new(),
            region_lists: ListPool::new(),
            names: FxHashMap::default(),
            argument_locations: FxHashMap::default(),
            operand_spans: Vec::new(),
            attribute_spans: Vec::new(),
            metadata: String::new(),
            symbols: None,
        };
        let body = module.new_block(&[]);
        let region = module.new_region(&[body]);
        module.root = module
            .new_op(builtin::ModuleOp::DEF, span)
            .region(region)
            .finish();
        module
    }

    /// The version whose rules verify it, and whose forms print it.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The `builtin.module` op.
    pub fn root(&self) -> Op<'_> {
        self.op(self.root)
    }

    /// The block that holds the top-level ops.
    pub fn body(&self) -> Block {
        self.root().entry_block(0)
    }

    /// A view of an op.
    #[inline]
    pub fn op(&self, id: OpId) -> Op<'_> {
        Op { module: self, id }
    }

    /// How many values exist, for sizing side tables.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// How many ops exist, in a block or not.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// How many blocks exist, in a region or not.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    /// The type of each value.
    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// The op that has `value` as a result.
    #[inline]
    pub fn definer(&self, value: Value) -> Option<Op<'_>> {
        match self.values[value.index()].definer {
            Definer::Op(id) => Some(self.op(id)),
            _ => None,
        }
    }

    /// The block that has `value` as an argument, or that holds its op.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.values[value.index()].definer {
            Definer::Op(id) => self.op(id).block(),
            Definer::Argument(at) => Some(self.arguments[at as usize].0),
            Definer::Pending => None,
        }
    }

    /// Where `value` is defined.
    pub fn value_span(&self, value: Value) -> Span {
        match self.values[value.index()].definer {
            Definer::Op(id) => self.op(id).span(),
            Definer::Argument(at) => self.arguments[at as usize].1,
            Definer::Pending => Span::UNKNOWN,
        }
    }

    /// The user's name for a value, for printers and emitters. It may be any text, and not unique.
    #[inline]
    pub fn name_hint(&self, value: Value) -> Option<&str> {
        self.names.get(&value).map(|name| &**name)
    }

    /// The arguments of a block.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        (self.blocks[block.index()].arguments).as_slice(&self.value_lists)
    }

    /// The ops of a block.
    #[inline]
    pub fn op_ids(&self, block: Block) -> &[OpId] {
        &self.blocks[block.index()].ops
    }

    /// A view of each op of a block.
    pub fn ops_in(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Op<'_>> + ExactSizeIterator + Clone {
        self.op_ids(block).iter().map(|&id| self.op(id))
    }

    /// The op that ends a block, unless it is empty.
    pub fn last_op(&self, block: Block) -> Option<Op<'_>> {
        self.ops_in(block).next_back()
    }

    /// The blocks of a region.
    #[inline]
    pub fn blocks_in(&self, region: Region) -> &[Block] {
        (self.regions[region.index()].blocks).as_slice(&self.block_lists)
    }

    /// The first block of a region, unless it is empty.
    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.blocks_in(region).first().copied()
    }

    /// The region that holds a block.
    pub fn region_of(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].parent.expand()
    }

    /// The op that has `block` in one of its regions.
    pub fn owner_of(&self, block: Block) -> Option<Op<'_>> {
        let region = &self.regions[self.region_of(block)?.index()];
        Some(self.op(region.parent.expand()?))
    }
}
