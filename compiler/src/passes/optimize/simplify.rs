//! `simplify`: folds constants, and applies identities, some of which rest on ranges.
//!
//! Afterwards a constant operand of a commuting op is on the right, a clamp is `max(min(..))` with
//! no needless half, and what some machines do in one instruction is one op.
//!
//! ```text
//! %w = extui %byte : i8 to i32
//! %c = minsi 255, %w                   =>      %w = extui %byte : i8 to i32
//! %m = maxnumf %f, 0.5                         %m = sylvite.greater %f, 0.5
//! ```

use smallvec::SmallVec;

use crate::ir::{Ir, Lanes, Module, Node, Op, Rewriter, Shape, Value, fold, rewrite};
use crate::passes::Settings;
use crate::passes::rules::{Facts, Rule, rules};

pub(crate) const RULES: &[Rule] = rules! {
    (Add x 0) => x;
    (Sub x 0) => x;
    (Or x 0) => x;
    (Xor x 0) => x;
    (Shl x 0) => x;
    (ShrS x 0) => x;
    (ShrU x 0) => x;
    (Mul x 1) => x;
    (Xor x x) => 0;
    (And x [-1]) => x;
    (select 1 x y) => x;
    (select 0 x y) => y;
    (Add (Add x c) d) => (Add x (Add c d));
    (Mul x c) => (Shl x (TrailingZeros c)) if Vector(), PowerOfTwo(c);
    (ShrS x y) => (ShrU x y) if Vector(), AtMost(0, x);

    (MinS x y) => x if AtMost(x, y);
    (MinS x y) => y if AtMost(y, x);
    (MaxS x y) => y if AtMost(x, y);
    (MaxS x y) => x if AtMost(y, x);
    (MinU x c) => x if AtMostUnsigned(x, c);
    (MinU x c) => (MinS x c) if Vector(), AtMost(0, c), AtMost(0, x);
    (MinS (MaxS x c) d) => (MaxS (MinS x d) c) if Vector(), AtMost(c, d);

    (cast ExtU (cast ExtU x)) => (cast ExtU x);
    (cast ExtS (cast ExtU x)) => (cast ExtU x);
    (cast Trunc (cast ExtU x)) => (cast ExtU x);
    (cast ExtS (cast ExtS x)) => (cast ExtS x);
    (cast Trunc (cast ExtS x)) => (cast ExtS x);

    (Sub (Or x y) (ShrU (Xor x y) 1)) => (AverageCeil x y) if Vector();
    (Add (And x y) (ShrU (Xor x y) 1)) => (AverageFloor x y) if Vector();
    (Add (MinU x (Xor y [-1])) y) => (SatAddU x y) if Vector();
    (Sub (MaxU x y) y) => (SatSubU x y) if Vector();

    (select (cmpf Olt x y) x y) => (Lesser x y);
    (select (cmpf Ogt y x) x y) => (Lesser x y);
    (select (cmpf Ogt x y) x y) => (Greater x y);
    (select (cmpf Olt y x) x y) => (Greater x y);
    (MinNum x y) => (Lesser x y) if NotNan(y);
    (MaxNum x y) => (Greater x y) if NotNan(y);
    (MinNum x y) => (Lesser y x) if NotNan(x), MayTie(x, y);
    (MaxNum x y) => (Greater y x) if NotNan(x), MayTie(x, y);
};

pub(crate) fn run(module: &mut Module, functions: &[Op], settings: &Settings) {
    let mut facts = Facts {
        zeros_tie: !settings.is_pipeline,
        ..Facts::default()
    };
    rewrite(module, functions, |rw, op| {
        let ir = rw.ir();
        if ir.operands(op).is_empty() || !ir.is_pure(op) && !ir.has_regions(op) {
            return None.into();
        }
        let node = ir.node(op);
        match node {
            Node::For(repeated) => facts.ranges.enter_loop(ir, op, repeated),
            Node::Broadcast(scalar) if let Some(bits) = ir.constant(scalar) => {
                return Some(rw.splat(ir.shape(ir.result(op)), bits)).into();
            }
            _ if let (Some(node), &[result]) = (node.as_lanewise(), ir.results(op)) => {
                return simplify(rw, &mut facts, node, ir.shape(result)).into();
            }
            _ => {}
        }
        None.into()
    });
}

/// `None` if the node is as simple as it gets.
fn simplify(rw: &mut Rewriter, facts: &mut Facts, node: Node, shape: Shape) -> Option<Value> {
    let ir = rw.ir();
    if let Some(lanes) = evaluate(ir, node, shape) {
        return Some(rw.constant(lanes, shape));
    }
    if let Node::Binary(operator, left, right) = node
        && operator.commutes()
        && !shape.lane.is_float()
        && ir.constant(left).is_some()
        && ir.constant(right).is_none()
    {
        return Some(emit(rw, facts, Node::Binary(operator, right, left), shape));
    }
    let found = facts.find(RULES, ir, node, shape)?;
    Some(found.build(rw, &mut |rw, node, shape| emit(rw, facts, node, shape)))
}

fn emit(rw: &mut Rewriter, facts: &mut Facts, node: Node, shape: Shape) -> Value {
    simplify(rw, facts, node, shape).unwrap_or_else(|| rw.build(node, shape))
}

/// The lanes of an op whose operands are all constant, or one that stands for all.
fn evaluate(ir: Ir, node: Node, shape: Shape) -> Option<SmallVec<[u64; 1]>> {
    let operands = node.operands();
    ir.lanes_of(operands[0])?;
    let constants = operands.iter().map(|&operand| ir.lanes_of(operand));
    let constants: SmallVec<[Lanes; 3]> = constants.collect::<Option<_>>()?;
    let from = ir.shape(*operands.last()?).lane;
    let are_splats = constants.iter().all(|it| matches!(it, Lanes::Splat(_)));
    let fold_lane = |lane| {
        let bits: SmallVec<[_; 3]> = constants.iter().map(|it| it.get(lane)).collect();
        fold::lanewise(node.operator()?, from, shape.lane, &bits)
    };
    let count = if are_splats { 1 } else { shape.lanes as usize };
    (0..count).map(fold_lane).collect()
}
