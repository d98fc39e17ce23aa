//! `legalize-operations`: fits the ops of the `sylvite` dialect to a machine.
//!
//! Afterwards a fixed-point op is on vectors, and is one that the machine has; the others are
//! written in `arith`. Where the machine narrows with saturation, that takes over the clamps before
//! a truncation.
//!
//! ```text
//! %s = sylvite.sat_subui %a, %b : vector<8xi32>      =>      %s = subi (maxui %a, %b), %b
//! %t = trunci (maxsi (minsi %w, 255), 0)                     %t = sylvite.sat_narrowui %w
//! ```

use sylvite_verifier::ir::OpCode;

use super::vectors::{Machine, Operation};
use crate::ir::{Cast, Module, Node, Op, Operator, Rewriter, Shape, Value, rewrite_only};
use crate::passes::Settings;
use crate::passes::rules::{Facts, Rule, Term, rules};

/// The ops that [`EXPANSIONS`] replace.
pub(crate) const EXPANDED: &[OpCode] = &{
    let mut codes = [OpCode::UNREGISTERED; EXPANSIONS.len()];
    let mut at = 0;
    while at < codes.len() {
        codes[at] = EXPANSIONS[at].operator.code();
        at += 1;
    }
    codes
};

pub(crate) const EXPANSIONS: &[Rule] = rules! {
    (SatAddU x y) => (Add (MinU x (Xor y [-1])) y);
    (SatSubU x y) => (Sub (MaxU x y) y);
    (SatAddS x y) => (Add (MaxS (MinS x (Sub SMAX (MaxS y 0))) (Sub SMIN (MinS y 0))) y);
    (SatSubS x y) => (Sub (MaxS (MinS x (Add (MinS y 0) SMAX)) (Add (MaxS y 0) SMIN)) y);
    (AverageFloor x y) => (Add (And x y) (ShrU (Xor x y) 1));
    (AverageCeil x y) => (Sub (Or x y) (ShrU (Xor x y) 1));
    (MulRound x y) => (Add (Shl (MulHighS x y) 1) (ShrU (Add (ShrU (Mul x y) (Sub BITS 2)) 1) 1));
    // Only the square of the least number wraps, and nothing else gives that number.
    (SatMulRound x y) => (Xor (MulRound x y) (cast ExtS (cmp Eq (MulRound x y) SMIN)));
    (PairAddS x) => (Add (ShrS (Shl x HALF) HALF) (ShrS x HALF));
    (PairAddU x) => (Add (ShrU (Shl x HALF) HALF) (ShrU x HALF));
    (Dot2 x y) => (Add (Mul (ShrS (Shl x HALF) HALF) (ShrS (Shl y HALF) HALF)) (Mul (ShrS x HALF) (ShrS y HALF)));
    (cast NarrowS x) => (cast Trunc (MaxS (MinS x SMAX) SMIN));
    (cast NarrowU x) => (cast Trunc (MaxS (MinS x UMAX) 0));
};

pub(crate) const SATURATING_CASTS: &[Rule] = rules! {
    (cast Trunc x) => (cast NarrowU x) if Unsigned(x);
    (cast Trunc x) => (cast NarrowS x) if Signed(x);
    (cast NarrowU (MaxS x 0)) => (cast NarrowU x);
    (cast NarrowU (MinS x UMAX)) => (cast NarrowU x);
    (cast NarrowU (MinU x UMAX)) => (cast NarrowU x) if AtMost(0, x);
    (cast NarrowS (MaxS x SMIN)) => (cast NarrowS x);
    (cast NarrowS (MinS x SMAX)) => (cast NarrowS x);
};

pub(crate) fn run(module: &mut Module, functions: &[Op], settings: &Settings) {
    let mut facts = Facts::default();
    for &function in functions {
        let machine = settings.machine_of(crate::ir::Ir::new(module), function);
        rewrite_only(
            module,
            &[function],
            &[EXPANDED, &[Cast::Trunc.code()]].concat(),
            |rw, op| {
                let ir = rw.ir();
                let Some(node) = ir.node(op).as_lanewise() else {
                    return None.into();
                };
                fit(rw, &mut facts, machine, node, ir.shape(ir.result(op))).into()
            },
        );
    }
}

/// Builds a lanewise node, or what stands for it on the machine.
pub(super) fn emit(
    rw: &mut Rewriter,
    facts: &mut Facts,
    machine: Machine,
    node: Node,
    shape: Shape,
) -> Value {
    fit(rw, facts, machine, node, shape).unwrap_or_else(|| rw.build(node, shape))
}

fn fit(
    rw: &mut Rewriter,
    facts: &mut Facts,
    machine: Machine,
    node: Node,
    shape: Shape,
) -> Option<Value> {
    let ir = rw.ir();
    let from = ir.shape(node.operands()[0]).lane;
    let is_legal = |operator| {
        let operation = match operator {
            Operator::Unary(operator) => Operation::Unary(operator),
            Operator::Binary(operator) => Operation::Binary(operator),
            Operator::Cast(cast) => Operation::Convert(cast, shape.lane),
            _ => return false,
        };
        let fills_bytes = from.fills_bytes() && shape.lane.fills_bytes();
        shape.is_vector && machine.bytes > 0 && fills_bytes && (machine.has)(operation, from)
    };
    let found = match node {
        _ if node.is_fixed_point() && !is_legal(node.operator()?) => {
            facts.find(EXPANSIONS, ir, node, shape)?
        }
        Node::Cast(..) if shape.is_vector => facts
            .find(SATURATING_CASTS, ir, node, shape)
            .filter(|it| matches!(it.rule.replacement, Term::Apply(cast, _) if is_legal(cast)))?,
        _ => return None,
    };
    let mut emit = |rw: &mut Rewriter, node: Node, shape| emit(rw, facts, machine, node, shape);
    Some(found.build(rw, &mut emit))
}
