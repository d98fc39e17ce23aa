//! Checks that each value is defined before it is used, and that isolated ops use nothing outside.

use rustc_hash::FxHashMap;

use super::dominators::Dominators;
use super::errors::*;
use super::order::Order;
use crate::ir::store::Definer;
use crate::ir::{Block, Check, Module, Op, Region, Trait, Value, fail};

pub(super) fn check_isolation(isolated: Op, order: &Order) -> Check {
    let module = isolated.module;
    for &region in isolated.regions() {
        let blocks = module.blocks_in(region);
        let (Some(&first), Some(&last)) = (blocks.first(), blocks.last()) else {
            continue;
        };
        let inside = order.block(first).start..order.block(last).end;
        let is_outside = |&value: &Value| {
            module
                .defining_block(value)
                .is_some_and(|block| !inside.contains(&order.block(block).start))
        };
        let mut pending = vec![region];
        while let Some(region) = pending.pop() {
            for op in module
                .blocks_in(region)
                .iter()
                .flat_map(|&block| module.ops_in(block))
            {
                if let Some(index) = op.operands().iter().position(is_outside) {
                    let (written, definition) = (
                        op.operand_span(index),
                        module.value_span(op.operands()[index]),
                    );
                    return fail(UsesOutsideValue {
                        at: op.span(),
                        written,
                        definition,
                        isolated: isolated.span(),
                    })
                    .map_err(|error| op.named_in(error));
                }
                if !op.is_isolated() {
                    pending.extend(op.regions());
                }
            }
        }
    }
    Ok(())
}

pub(super) fn check(root: Op, order: &Order) -> Check {
    let module = root.module;
    let mut checker = Checker {
        module,
        order,
        trees: FxHashMap::default(),
    };
    let mut pending = vec![root];
    while let Some(parent) = pending.pop() {
        for &region in parent.regions() {
            for (at, &block) in module.blocks_in(region).iter().enumerate() {
                let is_reachable = at == 0 || checker.tree(region).is_reachable(at);
                for op in module.ops_in(block) {
                    if is_reachable
                        && let Some(index) = op
                            .operands()
                            .iter()
                            .position(|&value| !checker.dominates(value, op))
                    {
                        return not_dominated(op, index, order);
                    }
                    if !op.regions().is_empty() && !op.is_isolated() {
                        pending.push(op);
                    }
                }
            }
        }
    }
    Ok(())
}

struct Checker<'m> {
    module: &'m Module,
    order: &'m Order,
    trees: FxHashMap<Region, Dominators>,
}

impl Checker<'_> {
    fn tree(&mut self, region: Region) -> &Dominators {
        let (module, order) = (self.module, self.order);
        self.trees.entry(region).or_insert_with(|| {
            let position =
                |&block: &Block| order.block_in(module, region, order.block(block).start);
            let successors = |&block: &Block| {
                module
                    .last_op(block)
                    .map_or(&[][..], Op::successors)
                    .iter()
                    .filter_map(position)
                    .collect()
            };
            Dominators::of(
                &module
                    .blocks_in(region)
                    .iter()
                    .map(successors)
                    .collect::<Vec<_>>(),
            )
        })
    }

    fn dominates(&mut self, value: Value, user: Op) -> bool {
        let (module, order, place) = (self.module, self.order, self.order.op(user.id).start);
        let Some(block) = module.defining_block(value) else {
            return false;
        };
        let defined = match module.values[value.index()].definer {
            Definer::Op(op) if order.op(op).is_empty() => return false,
            Definer::Op(op) => order.op(op).end,
            _ => 0,
        };
        if order.block(block).contains(&place) {
            return defined <= place || self.is_graph(block);
        }
        let Some(region) = module.region_of(block) else {
            return false;
        };
        match (
            order.block_in(module, region, order.block(block).start),
            order.block_in(module, region, place),
        ) {
            (Some(above), Some(below)) => self.tree(region).dominates(above, below),
            _ => false,
        }
    }

    /// An unknown op may have a graph region, so its one block gets the benefit of the doubt.
    fn is_graph(&self, block: Block) -> bool {
        let is_alone = self
            .module
            .region_of(block)
            .is_some_and(|region| self.module.blocks_in(region).len() == 1);
        is_alone
            && self
                .module
                .owner_of(block)
                .is_some_and(|owner| owner.might_have(Trait::GraphRegion))
    }
}

#[cold]
fn not_dominated(user: Op, index: usize, order: &Order) -> Check {
    let (module, value) = (user.module, user.operands()[index]);
    let (block, own) = (module.defining_block(value), user.block());
    let region_of = |block: Option<Block>| module.region_of(block?);
    let position = |outer: Option<Block>, inner: Option<Block>| {
        order.block_in(module, region_of(outer)?, order.block(inner?).start)
    };
    let relation = match (position(block, own), position(own, block)) {
        (Some(_), Some(_)) if block == own => "in the same block",
        (Some(_), Some(_)) => "in the same region",
        (Some(_), None) => "in a parent region",
        (None, Some(_)) => "in a child region",
        (None, None) => "neither in a parent nor in a child region",
    };
    let (definition, place) = match module.definer(value) {
        Some(op) => (op.span(), format!("here (op {relation})")),
        None => {
            let first = block.and_then(|block| module.ops_in(block).next());
            (
                first.map(Op::span).unwrap_or_default(),
                format!(
                    "as a block argument (block #{} {relation})",
                    position(block, block).unwrap_or(0)
                ),
            )
        }
    };
    fail(NotDominated {
        index,
        place,
        at: user.span(),
        written: user.operand_span(index),
        definition,
    })
}
