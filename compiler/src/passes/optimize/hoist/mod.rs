//! `hoist-invariants`: moves each op out of the loops that do not change its result.
//!
//! Nothing leaves a branch, and what could fail leaves only loops that are sure to run. `guard-loops`
//! makes that sure where it pays.
//!
//! ```text
//! for %x = %lo to %hi {              %k = muli %y, %stride
//!   %k = muli %y, %stride            if %lo < %hi {
//!   %w = load weights[0]       =>      %w = load weights[0]
//!   ..                                 for %x = %lo to %hi { .. }
//! }                                  }
//! ```

mod addresses;

use rustc_hash::FxHashMap;
use sylvite_verifier::stack;

use sylvite_verifier::dialects::scf;

use crate::ir::{
    Block, For, IntTest, Ir, Module, Node, Op, Outcome, Rewriter, SecondaryMap, Value, rewrite_only,
};
use crate::passes::analysis::alias::{self, Region};

/// More would not stay in registers.
const MOST_GUARDED_LOADS: usize = 12;

/// Puts each innermost loop that keeps loading the same values under a test that it runs.
pub(crate) fn guard_loops(module: &mut Module, functions: &[Op]) {
    let mut is_varying = SecondaryMap::default();
    rewrite_only(module, functions, &[scf::For::CODE], |rw, op| {
        let ir = rw.ir();
        let Some(
            repeated @ For {
                lower,
                upper,
                inits: [],
                ..
            },
        ) = ir.as_loop(op)
        else {
            return Outcome::Keep;
        };
        if ir.always_runs(repeated)
            || !(1..=MOST_GUARDED_LOADS).contains(&invariant_loads(ir, op, &mut is_varying))
        {
            return Outcome::Keep;
        }
        let runs = rw.compare(IntTest::Slt, lower, upper);
        rw.when(runs, None, |rw| {
            rw.keep(op);
            None
        });
        Outcome::Erase
    });
}

fn invariant_loads(ir: Ir, parent: Op, is_varying: &mut SecondaryMap<Value, bool>) -> usize {
    let body = ir.body(parent);
    if ir.ops(body).iter().any(|&op| ir.has_regions(op)) {
        return 0;
    }
    is_varying[ir.arguments(body)[0]] = true;
    let mut regions = Vec::new();
    for &op in ir.ops(body) {
        if ir.operands(op).iter().any(|&operand| is_varying[operand]) {
            ir.results(op)
                .iter()
                .for_each(|&result| is_varying[result] = true);
        } else if !ir.is_pure(op)
            && let Node::Load(place) = ir.node(op)
        {
            regions.push(alias::region(ir, place.memref));
        }
    }
    if !regions.is_empty() {
        let written = alias::written_within(ir, parent);
        regions.retain(|&read| written.iter().all(|region| !region.may_overlap(read)));
    }
    regions.len()
}

pub(crate) fn run(module: &mut Module, functions: &[Op], splits_addresses: bool) {
    let mut hoister = Hoister {
        rw: Rewriter::new(module),
        depths: SecondaryMap::default(),
        scopes: Vec::new(),
        splits_addresses,
        built: FxHashMap::default(),
    };
    functions
        .iter()
        .for_each(|&function| hoister.regions(function));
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
    /// The position in `scopes` of the block that defines a value.
    depths: SecondaryMap<Value, Option<u32>>,
    scopes: Vec<Scope>,
    splits_addresses: bool,
    /// The parts of split addresses, by their operands.
    built: FxHashMap<[Value; 2], Value>,
}

impl Hoister<'_> {
    fn regions(&mut self, op: Op) {
        for block in self.rw.ir().blocks(op) {
            let ir = self.rw.ir();
            let is_guarded = |For { lower, upper, .. }| matches!(self.scopes.last(), Some(&Scope::Ordered(bounds)) if bounds == [lower, upper]);
            self.scopes.push(match ir.node(op) {
                Node::If(branch)
                    if block == branch.then
                        && let Node::CompareInts(IntTest::Slt, low, high) =
                            ir.def(branch.condition) =>
                {
                    Scope::Ordered([low, high])
                }
                Node::For(repeated) => Scope::Loop {
                    always_runs: ir.always_runs(repeated) || is_guarded(repeated),
                    written: alias::written_within(ir, op),
                },
                _ => Scope::Other,
            });
            stack::grow(|| self.block(block));
            self.scopes.pop();
        }
    }

    fn block(&mut self, block: Block) {
        let own = self.scopes.len() - 1;
        for &argument in self.rw.ir().arguments(block) {
            self.depths[argument] = Some(own as u32);
        }
        for op in self.rw.open(block) {
            if self.rw.ir().has_regions(op) {
                self.regions(op);
            }
            let depth = self.outermost_depth(op);
            if self.splits_addresses && !self.rw.ir().is_pure(op) {
                self.split_address(op, depth);
            }
            for &result in self.rw.ir().results(op) {
                self.depths[result] = Some(depth as u32);
            }
            self.rw.keep_outside(own - depth, op);
        }
        self.rw.close(block);
    }

    fn depth_of(&self, value: Value) -> usize {
        self.depths[value].map_or(self.scopes.len() - 1, |depth| depth as usize)
    }

    fn outermost_depth(&self, op: Op) -> usize {
        let ir = self.rw.ir();
        let own = self.scopes.len() - 1;
        if !matches!(self.scopes[own], Scope::Loop { .. }) {
            return own;
        }
        let depths = ir
            .operands(op)
            .iter()
            .map(|&operand| self.depth_of(operand));
        let deepest_operand = depths.max().unwrap_or(0);
        if deepest_operand == own {
            return own;
        }
        let (may_fail, reads) = match ir.node(op) {
            Node::Load(place) => (true, Some(alias::region(ir, place.memref))),
            Node::Binary(operator, ..) => (operator.divides(), None),
            Node::Global(_) => (false, None),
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
        floor.max(deepest_operand)
    }
}
