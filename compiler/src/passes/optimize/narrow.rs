//! `narrow-integers`: computes vectors that end up truncated in the narrowest lanes that give the
//! same bits, and lifts the fixed-point arithmetic that is written in wide lanes into single ops.
//!
//! No later pass looks for these forms again: `legalize-operations` expands those that a machine lacks.
//!
//! ```text
//! %s = addi (extui %a), (extui %b) : vector<16xi32>
//! %r = trunci (minsi %s, 255) : vector<16xi8>       =>      %r = sylvite.sat_addui %a, %b
//! ```

use rustc_hash::FxHashMap;

use crate::ir::Binary::{self, *};
use crate::ir::{Cast, Ir, Lane, Module, Node, Op, Rewriter, Value, rewrite_only};
use crate::passes::rules::{Facts, Match, Rule, rules};

/// The most ops that one truncation rewrites.
const BUDGET: usize = 128;

/// The left sides are as `simplify` leaves them, in lanes at least twice as wide as the right sides.
/// Those get the low bits of `x` and `y`, and give the low bits of the result.
pub(crate) const FIXED_POINT: &[Rule] = rules! {
    (MinS (Add x y) UMAX) => (SatAddU x y) if Unsigned(x), Unsigned(y);
    (MaxS (Sub x y) 0) => (SatSubU x y) if Unsigned(x), Unsigned(y);
    (MaxS (MinS (Add x y) SMAX) SMIN) => (SatAddS x y) if Signed(x), Signed(y);
    (MaxS (MinS (Sub x y) SMAX) SMIN) => (SatSubS x y) if Signed(x), Signed(y);
    (MinS (Add x y) SMAX) => (SatAddS x y) if Signed(x), Signed(y), AtMost(SMIN, (Add x y));
    (MinS (Sub x y) SMAX) => (SatSubS x y) if Signed(x), Signed(y), AtMost(SMIN, (Sub x y));
    (MaxS (Add x y) SMIN) => (SatAddS x y) if Signed(x), Signed(y), AtMost((Add x y), SMAX);
    (MaxS (Sub x y) SMIN) => (SatSubS x y) if Signed(x), Signed(y), AtMost((Sub x y), SMAX);

    (ShrU (Add (Add x y) 1) 1) => (AverageCeil x y) if Unsigned(x), Unsigned(y);
    (ShrU (Add x y) 1) => (AverageFloor x y) if Unsigned(x), Unsigned(y);

    (ShrU (Mul x y) BITS) => (MulHighU x y) if Unsigned(x), Unsigned(y);
    (ShrS (Mul x y) BITS) => (MulHighU x y) if Unsigned(x), Unsigned(y);
    (ShrU (Mul x y) BITS) => (MulHighS x y) if Signed(x), Signed(y);
    (ShrS (Mul x y) BITS) => (MulHighS x y) if Signed(x), Signed(y);

    // Either half is added before the shift, or the last bit that it drops is added after.
    (ShrS (Add (Mul x y) 0x4000) 15) => (MulRound x y) if Width(16), Signed(x), Signed(y);
    (ShrU (Add (Mul x y) 0x4000) 15) => (MulRound x y) if Width(16), Signed(x), Signed(y);
    (Add (ShrS (Mul x y) 15) (And (ShrS (Mul x y) 14) 1)) => (MulRound x y) if Width(16), Signed(x), Signed(y);
    (Add (ShrU (Mul x y) 15) (And (ShrU (Mul x y) 14) 1)) => (MulRound x y) if Width(16), Signed(x), Signed(y);
    (MinS (ShrS (Add (Mul x y) 0x4000) 15) SMAX) => (SatMulRound x y) if Width(16), Signed(x), Signed(y);
    (MinS (Add (ShrS (Mul x y) 15) (And (ShrS (Mul x y) 14) 1)) SMAX) => (SatMulRound x y) if Width(16), Signed(x), Signed(y);
};

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let mut facts = Facts::default();
    rewrite_only(
        module,
        functions,
        &[Cast::Trunc.code()],
        |rw, op| match rw.ir().node(op) {
            Node::Cast(Cast::Trunc, wide) => {
                let to = rw.shape(rw.ir().result(op)).lane;
                truncate(rw, &mut facts, wide, to).into()
            }
            _ => None.into(),
        },
    );
}

fn truncate(rw: &mut Rewriter, facts: &mut Facts, wide: Value, to: Lane) -> Option<Value> {
    let ir = rw.ir();
    let shape = ir.shape(wide);
    let is_computed = matches!(ir.def(wide), Node::Binary(..) | Node::Cast(..));
    if !shape.is_vector || !to.fills_bytes() || !is_computed {
        return None;
    }
    let widths = [8, 16, 32].into_iter();
    let mut widths = widths.filter(|bits| (to.bits()..shape.lane.bits()).contains(bits));
    let plan = widths.find_map(|bits| {
        let mut plan = Plan {
            lane: Lane::Int(bits),
            steps: Vec::new(),
            budget: BUDGET,
        };
        plan.add(ir, facts, wide).map(|()| plan)
    })?;
    let narrow = plan.follow(rw)[&wide];
    Some(rw.resize(Cast::ExtU, narrow, to))
}

/// How to get the low bits of a value from those of others.
enum Step {
    Plain(Node<'static>),
    Constant(Vec<u64>),
    FixedPoint(Match),
}

struct Plan {
    lane: Lane,
    /// Operands come before their users.
    steps: Vec<(Value, Step)>,
    budget: usize,
}

impl Plan {
    fn add(&mut self, ir: Ir, facts: &mut Facts, value: Value) -> Option<()> {
        if self.steps.iter().any(|step| step.0 == value) {
            return Some(());
        }
        self.budget = self.budget.checked_sub(1)?;
        let step = self.step(ir, facts, value)?;
        let operands = match step {
            Step::Plain(Node::Binary(_, left, right)) => [Some(left), Some(right), None, None],
            Step::FixedPoint(found) => found.values,
            _ => [None; _],
        };
        for operand in operands.into_iter().flatten() {
            self.add(ir, facts, operand)?;
        }
        self.steps.push((value, step));
        Some(())
    }

    fn step(&self, ir: Ir, facts: &mut Facts, value: Value) -> Option<Step> {
        let shape = ir.shape(value);
        match ir.def(value) {
            node @ Node::Binary(operator, left, right) => {
                let plain = self.operator(ir, facts, operator, [left, right]);
                // A sum can always be narrowed, where the shifts that it rounds cannot.
                if (plain.is_none() || operator == Add)
                    && shape.lane.bits() >= 2 * self.lane.bits()
                    && let Some(found) = facts.find(FIXED_POINT, ir, node, shape.with(self.lane))
                {
                    return Some(Step::FixedPoint(found));
                }
                Some(Step::Plain(Node::Binary(plain?, left, right)))
            }
            Node::Cast(cast @ (Cast::ExtS | Cast::ExtU), operand)
                if ir.shape(operand).lane.bits() <= self.lane.bits() =>
            {
                Some(Step::Plain(Node::Cast(cast, operand)))
            }
            Node::Constant(lanes) => Some(Step::Constant(lanes.iter().collect())),
            Node::Broadcast(scalar) => Some(Step::Plain(Node::Broadcast(scalar))),
            _ => None,
        }
    }

    /// The operator that gives the same low bits from those of the operands.
    fn operator(&self, ir: Ir, facts: &mut Facts, wide: Binary, of: [Value; 2]) -> Option<Binary> {
        if wide.is_shift() && ir.constant(of[1])? >= self.lane.bits().into() {
            return None;
        }
        let unsigned = match wide {
            Add | Sub | Mul | And | Or | Xor | Shl => return Some(wide),
            MinS | MinU => MinU,
            MaxS | MaxU => MaxU,
            ShrS | ShrU => ShrU,
            DivS | DivU | FloorDiv => DivU,
            RemS | RemU => RemU,
            AverageFloor | AverageCeil | SatSubU => wide,
            _ => return None,
        };
        let mut fit = |is_signed| {
            let fits = |operand| facts.ranges.fits(ir, operand, self.lane, is_signed);
            of.into_iter().all(fits)
        };
        if fit(false) {
            return Some(unsigned);
        }
        (matches!(wide, MinS | MaxS | ShrS) && fit(true)).then_some(wide)
    }

    /// Gives the narrow value for each wide one.
    fn follow(self, rw: &mut Rewriter) -> FxHashMap<Value, Value> {
        let mut narrowed = FxHashMap::default();
        for (wide, step) in self.steps {
            let shape = rw.shape(wide).with(self.lane);
            let narrow = match step {
                Step::FixedPoint(mut found) => {
                    found.values = found.values.map(|value| Some(narrowed[&value?]));
                    found.build(rw, &mut |rw, node, shape| rw.build(node, shape))
                }
                Step::Plain(Node::Cast(cast, operand)) => rw.cast(cast, operand, self.lane),
                Step::Constant(lanes) => rw.constant(lanes, shape),
                Step::Plain(Node::Broadcast(scalar)) => {
                    let scalar = rw.cast(Cast::Trunc, scalar, self.lane);
                    rw.build(Node::Broadcast(scalar), shape)
                }
                Step::Plain(node) => rw.build(node.map_operands(|it| narrowed[&it]), shape),
            };
            narrowed.insert(wide, narrow);
        }
        narrowed
    }
}
