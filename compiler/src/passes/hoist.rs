//! `hoist-invariants`: moves each op out of the loops that do not change its result.
//!
//! Nothing leaves a branch, and what could fail leaves only loops that are sure to run.

use rustc_hash::FxHashMap;

use super::memory::{Aliases, Region};
use super::node::{Block, Module, Node, Op, Rewriter, Value};

pub(super) fn run(module: &mut Module, function: Op) {
    let rw = Rewriter::new(module);
    let aliases = Aliases::new(rw.ir(), function);
    Hoister {
        rw,
        aliases,
        depths: FxHashMap::default(),
        scopes: Vec::new(),
    }
    .regions(function);
}

/// An open block.
enum Scope {
    Loop {
        always_runs: bool,
        written: Vec<Region>,
    },
    Other,
}

struct Hoister<'m> {
    rw: Rewriter<'m>,
    aliases: Aliases,
    /// The position in `scopes` of the block that defines a value.
    depths: FxHashMap<Value, usize>,
    scopes: Vec<Scope>,
}

impl Hoister<'_> {
    fn regions(&mut self, op: Op) {
        for block in self.rw.ir().blocks(op) {
            let ir = self.rw.ir();
            self.scopes.push(match ir.node(op) {
                Node::For => Scope::Loop {
                    always_runs: ir.always_runs(op),
                    written: self.aliases.written_within(ir, op),
                },
                _ => Scope::Other,
            });
            self.block(block);
            self.scopes.pop();
        }
    }

    fn block(&mut self, block: Block) {
        let own = self.scopes.len() - 1;
        self.depths.extend(
            self.rw
                .ir()
                .arguments(block)
                .iter()
                .map(|&argument| (argument, own)),
        );
        for op in self.rw.open(block) {
            self.regions(op);
            let depth = self.outermost_depth(op);
            self.depths.extend(
                self.rw
                    .ir()
                    .results(op)
                    .iter()
                    .map(|&result| (result, depth)),
            );
            self.rw.keep_outside(own - depth, op);
        }
        self.rw.close(block);
    }

    fn outermost_depth(&self, op: Op) -> usize {
        let ir = self.rw.ir();
        let own = self.scopes.len() - 1;
        let (may_fail, reads) = match ir.node(op) {
            Node::Load(place) => (true, Some(self.aliases.region(ir, place.memref))),
            Node::Binary(operator, ..) => (operator.divides(), None),
            Node::Global => (false, None),
            node if node.is_pure() => (false, None),
            _ => return own,
        };
        let can_leave = |scope: &&Scope| match scope {
            Scope::Loop {
                always_runs,
                written,
            } => {
                (*always_runs || !may_fail)
                    && reads
                        .is_none_or(|read| written.iter().all(|region| !region.may_overlap(read)))
            }
            Scope::Other => false,
        };
        let floor = own - self.scopes.iter().rev().take_while(can_leave).count();
        ir.operands(op)
            .iter()
            .map(|operand| self.depths.get(operand).copied().unwrap_or(own))
            .fold(floor, usize::max)
    }
}
