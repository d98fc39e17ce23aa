//! Numbers ops and blocks in the order of the text, which turns "inside" and "before" into
//! comparisons.

use std::ops::Range;

use crate::ir::{Block, Module, Op, OpId, Region, Trait};
use crate::stack;

pub(super) struct Order {
    /// The numbers of each op or block and of all that is in it. One that is in no module has none.
    ops: Vec<Range<u32>>,
    blocks: Vec<Range<u32>>,
    next: u32,
    pub tables: Vec<OpId>,
    /// The ops that have symbol rules, in order.
    pub symbol_users: Vec<OpId>,
}

impl Order {
    pub(super) fn of(module: &Module) -> Self {
        let mut order = Self {
            ops: vec![0..0; module.op_count()],
            blocks: vec![0..0; module.block_count()],
            next: 0,
            tables: Vec::new(),
            symbol_users: Vec::new(),
        };
        order.number(module.root());
        order
    }

    fn number(&mut self, op: Op) {
        self.next += 1;
        let start = self.next;
        self.tables
            .extend(op.has(Trait::SymbolTable).then_some(op.id));
        self.symbol_users
            .extend((!op.def().symbol_rules.is_empty()).then_some(op.id));
        for block in op.blocks() {
            self.next += 1;
            let start = self.next;
            stack::grow(|| op.module.ops_in(block).for_each(|inner| self.number(inner)));
            self.blocks[block.index()] = start..self.next + 1;
        }
        self.ops[op.id.index()] = start..self.next + 1;
    }

    pub(super) fn op(&self, op: OpId) -> &Range<u32> {
        &self.ops[op.index()]
    }

    pub(super) fn block(&self, block: Block) -> &Range<u32> {
        &self.blocks[block.index()]
    }

    /// The users of symbols that are `op` or in it.
    pub(super) fn symbol_users_in(&self, op: OpId) -> &[OpId] {
        let first_from = |number| {
            self.symbol_users
                .partition_point(|&user| self.op(user).start < number)
        };
        &self.symbol_users[first_from(self.op(op).start)..first_from(self.op(op).end)]
    }

    /// The position in `region` of the block that holds this number.
    pub(super) fn block_in(&self, module: &Module, region: Region, number: u32) -> Option<usize> {
        let blocks = module.blocks_in(region);
        let at = blocks.partition_point(|&block| self.block(block).end <= number);
        self.block(*blocks.get(at)?).contains(&number).then_some(at)
    }
}
