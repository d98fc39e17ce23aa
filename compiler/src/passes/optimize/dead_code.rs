//! `remove-dead-code`: drops ops that have no effect and whose results nothing needs, and the
//! values that loops and branches carry in vain.

use rustc_hash::FxHashSet;

use crate::ir::{Block, Ir, Module, Node, Op, Rewriter, Value};

pub(crate) fn run(module: &mut Module, function: Op) {
    let mut rw = Rewriter::new(module);
    let mut liveness = Liveness {
        ir: rw.ir(),
        values: FxHashSet::default(),
        ops: FxHashSet::default(),
    };
    liveness.regions(function);
    let Liveness { values, ops, .. } = liveness;
    for block in rw.ir().blocks(function) {
        sweep(&mut rw, block, &values, &ops);
    }
}

struct Liveness<'m> {
    ir: Ir<'m>,
    values: FxHashSet<Value>,
    ops: FxHashSet<Op>,
}

impl Liveness<'_> {
    fn regions(&mut self, op: Op) {
        for &block in self.ir.blocks(op).iter().rev() {
            self.ops_of(self.ir.ops(block));
        }
    }

    /// Uses come after definitions, so one pass backwards finds them all. Says if any op is live.
    fn ops_of(&mut self, ops: &[Op]) -> bool {
        ops.iter().rev().filter(|&&op| self.op(op)).count() > 0
    }

    fn op(&mut self, op: Op) -> bool {
        let ir = self.ir;
        let mut is_live = ir
            .results(op)
            .iter()
            .any(|result| self.values.contains(result));
        let mut operands = ir.operands(op);
        match ir.node(op) {
            Node::For => {
                let carried = &ir.arguments(ir.body(op))[1..];
                is_live |= self.yielding_block(op, ir.body(op), carried);
                let inits = operands[3..].iter().zip(carried).zip(ir.results(op));
                let needed: Vec<_> = inits
                    .filter(|((_, inside), after)| {
                        self.values.contains(inside) || self.values.contains(after)
                    })
                    .collect();
                self.values.extend(
                    needed
                        .into_iter()
                        .flat_map(|((&init, &inside), after)| [init, inside, after]),
                );
                operands = &operands[..3];
            }
            Node::If => {
                is_live |= ir
                    .blocks(op)
                    .into_iter()
                    .filter(|&block| self.yielding_block(op, block, &[]))
                    .count()
                    > 0
            }
            Node::Store(..) | Node::MaskedStore { .. } | Node::Dealloc | Node::Yield => {
                is_live = true
            }
            Node::Other => {
                is_live |= !ir.is_pure(op) || ir.results(op).is_empty();
                if is_live {
                    self.regions(op);
                }
            }
            _ => {}
        }
        if is_live {
            self.ops.insert(op);
            self.values.extend(operands);
        }
        is_live
    }

    /// Goes over a loop's body again for as long as that finds more of `carried` to be needed.
    fn yielding_block(&mut self, parent: Op, block: Block, carried: &[Value]) -> bool {
        let ir = self.ir;
        let (&terminator, ops) = ir
            .ops(block)
            .split_last()
            .expect("a block has a terminator");
        self.ops.insert(terminator);
        let results = ir.results(parent);
        let unmarked = |values: &FxHashSet<Value>| -> Vec<Value> {
            let is_needed = |slot: usize| {
                values.contains(&results[slot])
                    || carried
                        .get(slot)
                        .is_some_and(|inside| values.contains(inside))
            };
            let yielded = ir.operands(terminator).iter().enumerate();
            yielded
                .filter(|&(slot, value)| is_needed(slot) && !values.contains(value))
                .map(|(_, &value)| value)
                .collect()
        };
        let mut found = unmarked(&self.values);
        loop {
            self.values.extend(found);
            let is_live = self.ops_of(ops);
            found = unmarked(&self.values);
            if found.is_empty() {
                return is_live;
            }
        }
    }
}

fn sweep(rw: &mut Rewriter, block: Block, values: &FxHashSet<Value>, ops: &FxHashSet<Op>) {
    for op in rw.open(block).into_iter().filter(|op| ops.contains(op)) {
        rw.visit(op);
        for inner in rw.ir().blocks(op) {
            sweep(rw, inner, values, ops);
        }
        let is_needed: Vec<_> = rw
            .ir()
            .results(op)
            .iter()
            .map(|result| values.contains(result))
            .collect();
        let has_dead_results =
            is_needed.contains(&false) && matches!(rw.ir().node(op), Node::For | Node::If);
        let op = if has_dead_results {
            drop_results(rw, op, &is_needed)
        } else {
            op
        };
        rw.keep(op);
    }
    rw.close(block);
}

fn drop_results(rw: &mut Rewriter, op: Op, is_needed: &[bool]) -> Op {
    // Where a list is longer than the results, its first values are not carried ones.
    let needed = |values: &[Value]| -> Vec<Value> {
        let (fixed, carried) = values.split_at(values.len() - is_needed.len());
        fixed
            .iter()
            .chain(
                carried
                    .iter()
                    .zip(is_needed)
                    .filter(|(_, needed)| **needed)
                    .map(|(value, _)| value),
            )
            .copied()
            .collect()
    };
    let mut operands = rw.ir().operands(op).to_vec();
    if rw.ir().node(op) == Node::For {
        operands = needed(&operands);
        let body = rw.ir().body(op);
        rw.set_arguments(body, needed(rw.ir().arguments(body)));
    }
    for block in rw.ir().blocks(op) {
        let terminator = rw.ir().terminator(block);
        rw.set_operands(terminator, &needed(rw.ir().operands(terminator)));
    }
    let kept = needed(&rw.ir().results(op));
    let types: Vec<_> = kept.iter().map(|&result| rw.ir().ty(result)).collect();
    let new = rw.recreate(op, &operands, &types);
    kept.into_iter()
        .zip(rw.ir().results(new))
        .for_each(|(old, new)| rw.replace(old, new));
    new
}
