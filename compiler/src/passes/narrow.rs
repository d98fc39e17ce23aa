//! `narrow-integers`: computes vectors that end up truncated in the narrowest lanes that give the
//! same bits, and finds saturating sums, averages and high halves of products written the wide way.

use rustc_hash::FxHashMap;

use super::node::Binary::{self, *};
use super::node::{Cast, Ir, Lane, Module, Node, Op, Rewriter, Value, rewrite};
use super::ranges::Range;

/// The most ops that one truncation rewrites.
const BUDGET: usize = 128;

pub(super) fn run(module: &mut Module, function: Op) {
    rewrite(module, function, |rw, op| match rw.ir().node(op) {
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
    let narrow = idiom(rw, wide, to).or_else(|| {
        let mut lanes = [8, 16, 32]
            .into_iter()
            .filter(|bits| (to.bits()..shape.lane.bits()).contains(bits))
            .map(Lane::Int);
        let (lane, plan) = lanes.find_map(|lane| Some((lane, plan(rw.ir(), wide, lane)?)))?;
        Some(follow(rw, plan, lane))
    })?;
    Some(rw.resize(Cast::ExtU, narrow, to))
}

/// Each value that leads to `root`, operands first, with how to get its low bits.
fn plan(ir: Ir, root: Value, lane: Lane) -> Option<Vec<(Value, Node)>> {
    fn visit(
        ir: Ir,
        value: Value,
        lane: Lane,
        steps: &mut Vec<(Value, Node)>,
        budget: &mut usize,
    ) -> Option<()> {
        if steps.iter().any(|step| step.0 == value) {
            return Some(());
        }
        *budget = budget.checked_sub(1)?;
        let step = match ir.def(value) {
            Node::Binary(operator, left, right) => {
                let operator = narrow_operator(ir, operator, [left, right], lane)?;
                visit(ir, left, lane, steps, budget)?;
                visit(ir, right, lane, steps, budget)?;
                Node::Binary(operator, left, right)
            }
            node @ Node::Cast(Cast::ExtS | Cast::ExtU, operand)
                if ir.shape(operand).lane.bits() <= lane.bits() =>
            {
                node
            }
            node @ (Node::Constant(_) | Node::Broadcast(_)) => node,
            _ => return None,
        };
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

fn follow(rw: &mut Rewriter, plan: Vec<(Value, Node)>, lane: Lane) -> Value {
    let mut narrowed = FxHashMap::default();
    let root = plan[plan.len() - 1].0;
    for (wide, step) in plan {
        let shape = rw.shape(wide).with(lane);
        let narrow = match step {
            Node::Cast(extension, operand) => rw.cast(extension, operand, lane),
            Node::Constant(lanes) => rw.build(
                Node::Constant(lanes.iter().map(|bits| bits & lane.mask()).collect()),
                shape,
            ),
            Node::Broadcast(scalar) => {
                let scalar = rw.cast(Cast::Trunc, scalar, lane);
                rw.build(Node::Broadcast(scalar), shape)
            }
            _ => rw.build(step.map_operands(|operand| narrowed[&operand]), shape),
        };
        narrowed.insert(wide, narrow);
    }
    narrowed[&root]
}

/// The operator and left operand of an op whose right operand is the constant `wanted`.
fn with_constant(ir: Ir, value: Value, wanted: u64) -> Option<(Binary, Value)> {
    let Node::Binary(operator, left, right) = ir.def(value) else {
        return None;
    };
    (ir.constant(right)? == wanted).then_some((operator, left))
}

/// The operands of `operator` as values of `lane`, if `extension` made them from such.
fn widened(
    rw: &mut Rewriter,
    value: Value,
    operator: Binary,
    extension: Cast,
    lane: Lane,
) -> Option<[Value; 2]> {
    let Node::Binary(found, left, right) = rw.ir().def(value) else {
        return None;
    };
    let limits = if extension == Cast::ExtS {
        Range::signed(lane)
    } else {
        Range::unsigned(lane)
    };
    let is_narrow = |operand| Range::of(rw.ir(), operand).is_within(limits);
    if found != operator
        || rw.shape(value).lane.bits() < 2 * lane.bits()
        || !is_narrow(left)
        || !is_narrow(right)
    {
        return None;
    }
    let plans = [plan(rw.ir(), left, lane)?, plan(rw.ir(), right, lane)?];
    Some(plans.map(|plan| follow(rw, plan, lane)))
}

fn idiom(rw: &mut Rewriter, wide: Value, lane: Lane) -> Option<Value> {
    let ir = rw.ir();
    if let Some((MinS | MinU, sum)) = with_constant(ir, wide, lane.mask()) {
        let [left, right] = widened(rw, sum, Add, Cast::ExtU, lane)?;
        let room = rw.not(right);
        let limited = rw.binary(MinU, left, room);
        return Some(rw.binary(Add, limited, right));
    }
    if let Some((MaxS, difference)) = with_constant(ir, wide, 0) {
        let [left, right] = widened(rw, difference, Sub, Cast::ExtU, lane)?;
        let limited = rw.binary(MaxU, left, right);
        return Some(rw.binary(Sub, limited, right));
    }
    if let Some((ShrS | ShrU, product)) =
        with_constant(ir, wide, lane.bits().into()).filter(|_| lane.bits() == 16)
    {
        return [(Cast::ExtU, MulHighU), (Cast::ExtS, MulHighS)]
            .into_iter()
            .find_map(|(extension, high)| {
                let [left, right] = widened(rw, product, Mul, extension, lane)?;
                Some(rw.binary(high, left, right))
            });
    }
    let (ShrS | ShrU, sum) = with_constant(ir, wide, 1)? else {
        return None;
    };
    let (common, correction, sum) = match with_constant(ir, sum, 1) {
        Some((Add, sum)) => (Or, Sub, sum),
        _ => (And, Add, sum),
    };
    let [left, right] = widened(rw, sum, Add, Cast::ExtU, lane)?;
    let (shared, differing) = (rw.binary(common, left, right), rw.binary(Xor, left, right));
    let half = rw.with_int(ShrU, differing, 1);
    Some(rw.binary(correction, shared, half))
}
