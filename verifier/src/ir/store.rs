//! The arenas that hold a module's ops, blocks, regions and values.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Attr, Op, OpDef, Type};
use crate::diag::Span;
use crate::dialects::builtin;

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(super) u32);

        impl $name {
            /// For side tables.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles!(OpId, Block, Region, Value);

/// The `first_operand_span` of an op that was not read from text.
pub(super) const NOT_WRITTEN: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct OpData {
    pub def: &'static OpDef,
    pub span: Span,
    pub parent: Option<Block>,
    /// Its places in the module's lists of spans.
    pub first_operand_span: u32,
    pub first_attribute_span: u32,
    pub operands: SmallVec<[Value; 4]>,
    pub results: SmallVec<[Value; 4]>,
    /// Properties and discardable attributes together, sorted by name.
    pub attributes: Vec<(Cow<'static, str>, Attr)>,
    /// Most ops have none of it.
    pub rare: Option<Box<RareOpData>>,
}

#[derive(Clone, Default)]
pub(super) struct RareOpData {
    pub regions: SmallVec<[Region; 4]>,
    pub successors: SmallVec<[Block; 4]>,
    pub unregistered_name: Option<Box<str>>,
}

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub parent: Option<Region>,
    pub arguments: Vec<Value>,
    pub ops: Vec<OpId>,
}

#[derive(Clone, Default)]
pub(super) struct RegionData {
    pub parent: Option<OpId>,
    pub blocks: SmallVec<[Block; 4]>,
}

#[derive(Clone, Copy)]
pub(super) enum Definer {
    Op(OpId),
    Argument(Block, Span),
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
    pub(super) ops: Vec<OpData>,
    pub(super) blocks: Vec<BlockData>,
    pub(super) regions: Vec<RegionData>,
    pub(super) values: Vec<ValueData>,
    pub(super) names: FxHashMap<Value, Box<str>>,
    pub(super) root: OpId,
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
        let (ops, blocks, regions, values, names) = Default::default();
        let mut module = Self {
            ops,
            blocks,
            regions,
            values,
            names,
            root: OpId(0),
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

    pub fn root(&self) -> Op<'_> {
        self.op(self.root)
    }

    /// The block that holds the top-level ops.
    pub fn body(&self) -> Block {
        self.blocks_in(self.root().regions()[0])[0]
    }

    #[inline]
    pub fn op(&self, id: OpId) -> Op<'_> {
        Op { module: self, id }
    }

    /// How many handles exist, for sizing side tables.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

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
            Definer::Argument(block, _) => Some(block),
            Definer::Pending => None,
        }
    }

    /// Where `value` is defined.
    pub fn value_span(&self, value: Value) -> Span {
        match self.values[value.index()].definer {
            Definer::Op(id) => self.op(id).span(),
            Definer::Argument(_, span) => span,
            Definer::Pending => Span::UNKNOWN,
        }
    }

    /// The user's name for a value, for printers and emitters. It may be any text, and not unique.
    #[inline]
    pub fn name_hint(&self, value: Value) -> Option<&str> {
        self.names.get(&value).map(|name| &**name)
    }

    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].arguments
    }

    #[inline]
    pub fn op_ids(&self, block: Block) -> &[OpId] {
        &self.blocks[block.index()].ops
    }

    pub fn ops_in(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Op<'_>> + ExactSizeIterator + Clone {
        self.op_ids(block).iter().map(|&id| self.op(id))
    }

    pub fn last_op(&self, block: Block) -> Option<Op<'_>> {
        self.ops_in(block).next_back()
    }

    #[inline]
    pub fn blocks_in(&self, region: Region) -> &[Block] {
        &self.regions[region.index()].blocks
    }

    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.blocks_in(region).first().copied()
    }

    pub fn region_of(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].parent
    }

    /// The op that has `block` in one of its regions.
    pub fn owner_of(&self, block: Block) -> Option<Op<'_>> {
        Some(self.op(self.regions[self.region_of(block)?.index()].parent?))
    }
}
