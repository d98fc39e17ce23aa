//! `remove-dead-code`: drops ops that have no effect and whose results nothing needs, and the
//! values that loops and branches carry in vain. Afterwards every op leads to an effect.
//!
//! ```text
//! %a, %b = for %i (%p = %x, %q = %y) {         %a = for %i (%p = %x) {
//!   yield %p + 1, %q * 2                 =>      yield %p + 1
//! }                                            }
//! return %a                                    return %a
//! ```

use sylvite_verifier::stack;

use crate::ir::{Block, For, Ir, Module, Node, Op, Rewriter, SecondaryMap, Value};

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let mut live = Liveness::default();
    let mut rw = Rewriter::new(module);
    for &function in functions {
        live.mark_regions(rw.ir(), function);
        live.sweep(&mut rw, function);
    }
}

#[derive(Default)]
struct Liveness {
    values: SecondaryMap<Value, bool>,
    ops: SecondaryMap<Op, bool>,
}

impl Liveness {
    fn mark_regions(&mut self, ir: Ir, op: Op) {
        for &block in ir.blocks(op).iter().rev() {
            self.mark_ops(ir, ir.ops(block));
        }
    }

    /// Uses come after definitions, so one pass backwards finds them all. Says if any op is live.
    fn mark_ops(&mut self, ir: Ir, ops: &[Op]) -> bool {
        stack::grow(|| ops.iter().rev().filter(|&&op| self.mark(ir, op)).count() > 0)
    }

    fn mark_values(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.values[value] = true);
    }

    fn mark(&mut self, ir: Ir, op: Op) -> bool {
        let results = ir.results(op);
        let mut is_live = results.iter().any(|&result| self.values[result]);
        let mut operands = ir.operands(op);
        if results.is_empty() || !ir.is_pure(op) {
            match ir.node(op) {
                Node::For(For {
                    inits,
                    body,
                    carried,
                    ..
                }) => {
                    is_live |= self.mark_yielding(ir, body, results, carried);
                    for ((&init, &inside), &after) in inits.iter().zip(carried).zip(results) {
                        if self.values[inside] || self.values[after] {
                            self.mark_values(&[init, inside, after]);
                        }
                    }
                    operands = &operands[..operands.len() - inits.len()];
                }
                Node::If(branch) => branch
                    .arms()
                    .for_each(|arm| is_live |= self.mark_yielding(ir, arm, results, &[])),
                Node::Load(_)
                | Node::MaskedLoad { .. }
                | Node::Alloc(_)
                | Node::Alloca(_)
                | Node::Global(_) => {}
                node if node.is_pure() => {}
                _ => {
                    is_live = true;
                    self.mark_regions(ir, op);
                }
            }
        }
        if is_live {
            self.ops[op] = true;
            self.mark_values(operands);
        }
        is_live
    }

    /// Goes over a loop's body again for as long as that finds more of `carried` to be needed.
    fn mark_yielding(
        &mut self,
        ir: Ir,
        block: Block,
        results: &[Value],
        carried: &[Value],
    ) -> bool {
        let (&terminator, ops) = ir
            .ops(block)
            .split_last()
            .expect("a block has a terminator");
        self.ops[terminator] = true;
        let mark_yielded = |values: &mut SecondaryMap<Value, bool>| {
            let mut is_changed = false;
            for (slot, &value) in ir.operands(terminator).iter().enumerate() {
                let is_needed = values[results[slot]]
                    || carried.get(slot).is_some_and(|&inside| values[inside]);
                is_changed |= is_needed && !std::mem::replace(&mut values[value], true);
            }
            is_changed
        };
        mark_yielded(&mut self.values);
        loop {
            let is_live = self.mark_ops(ir, ops);
            if !mark_yielded(&mut self.values) {
                return is_live;
            }
        }
    }

    fn sweep(&self, rw: &mut Rewriter, parent: Op) {
        rw.each_block(parent, |rw, block| {
            for mut op in rw.open(block).into_iter().filter(|&op| self.ops[op]) {
                rw.visit(op);
                if !rw.ir().has_regions(op) {
                    rw.keep(op);
                    continue;
                }
                self.sweep(rw, op);
                let ir = rw.ir();
                let is_needed = || ir.results(op).iter().map(|&result| self.values[result]);
                if is_needed().any(|is_needed| !is_needed)
                    && matches!(ir.node(op), Node::For(_) | Node::If(_))
                {
                    let is_needed: Vec<_> = is_needed().collect();
                    op = drop_results(rw, op, &is_needed);
                }
                rw.keep(op);
            }
            rw.close(block);
        });
    }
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
    if let Node::For(For { body, .. }) = rw.ir().node(op) {
        operands = needed(&operands);
        rw.set_arguments(body, needed(rw.ir().arguments(body)));
    }
    for block in rw.ir().blocks(op) {
        let terminator = rw.ir().terminator(block);
        rw.set_operands(terminator, &needed(rw.ir().operands(terminator)));
    }
    let kept = needed(rw.ir().results(op));
    let types: Vec<_> = kept.iter().map(|&result| rw.ir().ty(result)).collect();
    let new = rw.recreate(op, &operands, &types);
    kept.into_iter()
        .zip(rw.results(new))
        .for_each(|(old, new)| rw.replace(old, new));
    new
}
