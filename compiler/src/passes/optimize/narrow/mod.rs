//! `narrow-integers`: computes vectors that end up truncated in the narrowest lanes that give the
//! same bits, and finds saturating sums, averages and high halves of products written the wide way.

mod fixed_point;

use rustc_hash::FxHashMap;

use self::fixed_point::FixedPoint;
use crate::ir::Binary;
use crate::ir::Binary::*;
use crate::ir::{Cast, Ir, Lane, Module, Node, Op, Rewriter, Value, rewrite};
use crate::passes::analysis::ranges::Range;

/// The most ops that one truncation rewrites.
const BUDGET: usize = 128;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite(module, functions, |rw, op| match rw.ir().node(op) {
        Node::Cast(Cast::Trunc, wide) => {
            truncate(rw, wide, rw.shape(rw.ir().result(op)).lane).into()
        }
        _ => None.into(),
    });
}

fn truncate(rw: &mut Rewriter, wide: Value, to: Lane) -> Option<Value> {
    let shape = rw.shape(wide);
    if !shape.is_vector
        || !to.fills_bytes()
        || !matches!(rw.ir().def(wide), Node::Binary(..) | Node::Cast(..))
    {
        return None;
    }
    let mut lanes = [8, 16, 32]
        .into_iter()
        .filter(|bits| (to.bits()..shape.lane.bits()).contains(bits))
        .map(Lane::Int);
    let (lane, plan) = lanes.find_map(|lane| Some((lane, plan(rw.ir(), wide, lane)?)))?;
    let narrow = follow(rw, plan, lane);
    Some(rw.resize(Cast::ExtU, narrow, to))
}

/// How to get the low bits of a value from those of others.
enum Step {
    Plain(Node<'static>),
    Constant(Vec<u64>),
    FixedPoint(FixedPoint, [Value; 2]),
}

fn step(ir: Ir, value: Value, lane: Lane) -> Option<Step> {
    let fixed_point = |(kind, operands)| Step::FixedPoint(kind, operands);
    match ir.def(value) {
        Node::Binary(operator, left, right) => fixed_point::product(ir, value, lane)
            .map(fixed_point)
            .or_else(|| {
                let operator = narrow_operator(ir, operator, [left, right], lane)?;
                Some(Step::Plain(Node::Binary(operator, left, right)))
            })
            .or_else(|| fixed_point::sum(ir, value, lane).map(fixed_point)),
        Node::Cast(cast @ (Cast::ExtS | Cast::ExtU), operand)
            if ir.shape(operand).lane.bits() <= lane.bits() =>
        {
            Some(Step::Plain(Node::Cast(cast, operand)))
        }
        Node::Constant(lanes) => Some(Step::Constant(lanes.iter().collect())),
        Node::Broadcast(scalar) => Some(Step::Plain(Node::Broadcast(scalar))),
        _ => None,
    }
}

/// Each value that leads to `root`, operands first.
fn plan(ir: Ir, root: Value, lane: Lane) -> Option<Vec<(Value, Step)>> {
    fn visit(
        ir: Ir,
        value: Value,
        lane: Lane,
        steps: &mut Vec<(Value, Step)>,
        budget: &mut usize,
    ) -> Option<()> {
        if steps.iter().any(|step| step.0 == value) {
            return Some(());
        }
        *budget = budget.checked_sub(1)?;
        let step = step(ir, value, lane)?;
        if let Step::Plain(Node::Binary(_, left, right)) | Step::FixedPoint(_, [left, right]) = step
        {
            visit(ir, left, lane, steps, budget)?;
            visit(ir, right, lane, steps, budget)?;
        }
        steps.push((value, step));
        Some(())
    }
    let mut steps = Vec::new();
    visit(ir, root, lane, &mut steps, &mut { BUDGET })?;
    Some(steps)
}

fn narrow_operator(ir: Ir, operator: Binary, operands: [Value; 2], lane: Lane) -> Option<Binary> {
    if operator.is_shift() && ir.constant(operands[1])? >= lane.bits().into() {
        return None;
    }
    let fit = |limits| {
        operands
            .iter()
            .all(|&operand| Range::of(ir, operand).is_within(limits))
    };
    let unsigned = match operator {
        Add | Sub | Mul | And | Or | Xor | Shl => return Some(operator),
        MinS | MinU => MinU,
        MaxS | MaxU => MaxU,
        ShrS | ShrU => ShrU,
        DivS | DivU | FloorDiv => DivU,
        RemS | RemU => RemU,
        _ => return None,
    };
    if fit(Range::unsigned(lane)) {
        return Some(unsigned);
    }
    (matches!(operator, MinS | MaxS | ShrS) && fit(Range::signed(lane))).then_some(operator)
}

fn follow(rw: &mut Rewriter, plan: Vec<(Value, Step)>, lane: Lane) -> Value {
    let mut narrowed = FxHashMap::default();
    let root = plan[plan.len() - 1].0;
    for (wide, step) in plan {
        let shape = rw.shape(wide).with(lane);
        let narrow = match step {
            Step::FixedPoint(kind, operands) => {
                kind.build(rw, operands.map(|operand| narrowed[&operand]))
            }
            Step::Plain(Node::Cast(extension, operand)) => rw.cast(extension, operand, lane),
            Step::Constant(lanes) => rw.constant(lanes, shape),
            Step::Plain(Node::Broadcast(scalar)) => {
                let scalar = rw.cast(Cast::Trunc, scalar, lane);
                rw.build(Node::Broadcast(scalar), shape)
            }
            Step::Plain(node) => rw.build(node.map_operands(|operand| narrowed[&operand]), shape),
        };
        narrowed.insert(wide, narrow);
    }
    narrowed[&root]
}
