//! `hoist-invariants`: moves each op out of the loops that do not change its result.
//!
//! Nothing leaves a branch, and what could fail leaves only loops that are sure to run. `guard-loops`
//! makes that sure where it pays.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, IntTest, Ir, Module, Node, Op, Outcome, Rewriter, Value, rewrite};
use crate::passes::analysis::alias::{Aliases, Region};

/// More would not stay in registers.
const MOST_GUARDED_LOADS: usize = 12;

/// Puts each innermost loop that keeps loading the same values under a test that it runs.
pub(crate) fn guard_loops(module: &mut Module, function: Op) {
    let aliases = Aliases::new(Ir::new(module), function);
    rewrite(module, function, |rw, op| {
        let ir = rw.ir();
        let may_not_run =
            ir.name(op) == "scf.for" && ir.results(op).is_empty() && !ir.always_runs(op);
        if !may_not_run || !(1..=MOST_GUARDED_LOADS).contains(&invariant_loads(ir, aliases, op)) {
            return Outcome::Keep;
        }
        let bounds = ir.operands(op);
        let runs = rw.compare(IntTest::Slt, bounds[0], bounds[1]);
        rw.when(runs, None, |rw| {
            rw.keep(op);
            None
        });
        Outcome::Erase
    });
}

fn invariant_loads(ir: Ir, aliases: Aliases, parent: Op) -> usize {
    let body = ir.body(parent);
    if ir.ops(body).iter().any(|&op| !ir.blocks(op).is_empty()) {
        return 0;
    }
    let mut varying: FxHashSet<Value> = ir.arguments(body).iter().copied().collect();
    let mut regions = Vec::new();
    for &op in ir.ops(body) {
        if ir
            .operands(op)
            .iter()
            .any(|operand| varying.contains(operand))
        {
            varying.extend(ir.results(op));
        } else if let Node::Load(place) = ir.node(op) {
            regions.push(aliases.region(ir, place.memref));
        }
    }
    if !regions.is_empty() {
        let written = aliases.written_within(ir, parent);
        regions.retain(|&read| written.iter().all(|region| !region.may_overlap(read)));
    }
    regions.len()
}

pub(crate) fn run(module: &mut Module, function: Op) {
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
    /// The branch that is taken if the first value is less than the second.
    Ordered([Value; 2]),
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
            let is_guarded = || matches!(self.scopes.last(), Some(Scope::Ordered(bounds)) if bounds[..] == ir.operands(op)[..2]);
            self.scopes.push(match ir.node(op) {
                Node::If
                    if block == ir.body(op)
                        && let Node::CompareInts(IntTest::Slt, low, high) =
                            ir.def(ir.operands(op)[0]) =>
                {
                    Scope::Ordered([low, high])
                }
                Node::For => Scope::Loop {
                    always_runs: ir.always_runs(op) || is_guarded(),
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
            Scope::Ordered(_) | Scope::Other => false,
        };
        let floor = own - self.scopes.iter().rev().take_while(can_leave).count();
        ir.operands(op)
            .iter()
            .map(|operand| self.depths.get(operand).copied().unwrap_or(own))
            .fold(floor, usize::max)
    }
}
