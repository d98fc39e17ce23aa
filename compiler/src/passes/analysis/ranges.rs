//! Limits on each value, worked out when first asked for. The transfer functions are `range`'s.

use sylvite_verifier::stack;

use crate::ir::Binary::*;
use crate::ir::{Binary, Cast, For, Ir, Lane, Node, Op, SecondaryMap, Unary, Value};
use crate::range::Range;
use crate::range::integer::{self, Bounds};
use crate::scalar::{BinaryOp, MathFn, Scalar, ScalarType, UnaryOp};

/// How many ops may lie between an accumulator and its next value.
const MOST_ACCUMULATING_OPS: u32 = 256;

/// A value never changes, so what is known of it stays true while a pass rewrites the module.
///
/// The limits of a vector hold for every lane. Those of an integer are kept in whichever reading,
/// signed or unsigned, does not wrap.
#[derive(Default)]
pub(crate) struct Ranges {
    /// One more than a position in `known`. Few values are ever asked about.
    positions: SecondaryMap<Value, u32>,
    known: Vec<Range>,
}

impl Ranges {
    pub(crate) fn of(&mut self, ir: Ir, value: Value) -> Range {
        if let Some(at) = self.positions[value].checked_sub(1) {
            return self.known[at as usize];
        }
        let lane = ir.shape(value).lane;
        // An op that is never reached may use its own result.
        let at = self.record(value, whole(lane));
        if let Some(range) = stack::grow(|| self.transfer(ir, value, lane)) {
            self.known[at] = range;
        }
        self.known[at]
    }

    /// Of an integer, read as signed or not.
    pub(crate) fn bounds(&mut self, ir: Ir, value: Value, is_signed: bool) -> Bounds {
        let ty = ir.shape(value).lane.int_type(is_signed);
        integer::wrap(ty, self.of(ir, value).integers())
    }

    /// Whether an integer, read as signed, is one that `lane` holds.
    pub(crate) fn fits(&mut self, ir: Ir, value: Value, lane: Lane, is_signed: bool) -> bool {
        let limits = lane.int_type(is_signed).limits();
        integer::is_within(self.bounds(ir, value, true), limits)
    }

    /// Notes which floats that a loop carries are never NaN. Call it before the body is opened.
    pub(crate) fn enter_loop(&mut self, ir: Ir, op: Op, repeated: For) {
        let yielded = ir.operands(ir.terminator(repeated.body));
        for (at, &carried) in repeated.carried.iter().enumerate() {
            let is_float = ir.try_shape(carried).is_some_and(|it| it.lane.is_float());
            if is_float
                && stays_a_number(ir, yielded[at], carried, &mut { MOST_ACCUMULATING_OPS })
                && !self.of(ir, repeated.inits[at]).may_be_nan()
            {
                let numbers = with_nan(Range::of_type(ScalarType::F64), false);
                self.record(carried, numbers);
                self.record(ir.results(op)[at], numbers);
            }
        }
    }

    fn record(&mut self, value: Value, range: Range) -> usize {
        self.known.push(range);
        self.positions[value] = self.known.len() as u32;
        self.known.len() - 1
    }

    fn transfer(&mut self, ir: Ir, value: Value, lane: Lane) -> Option<Range> {
        let range = match ir.def(value) {
            Node::Constant(lanes) => {
                let of_lane = |bits| match lane.float_type() {
                    Some(ty) => Range::of(Scalar::from_bits(ty, bits)),
                    None if lane.is_float() => whole(lane),
                    None => Range::Integer(lane.signed(bits).into(), lane.signed(bits).into()),
                };
                lanes.iter().map(of_lane).reduce(Range::union)?
            }
            Node::Broadcast(source) | Node::Extract(source, _) => self.of(ir, source),
            Node::Select(_, first, second) | Node::Shuffle(first, second, _) => {
                self.of(ir, first).union(self.of(ir, second))
            }
            node if lane.is_float() => return self.float(ir, node, lane.float_type()?),
            node => self.integer(ir, node, lane)?.into(),
        };
        let Range::Integer(least, greatest) = range else {
            return Some(range);
        };
        let wrapped = |is_signed| {
            let ty = lane.int_type(is_signed);
            Some(integer::wrap(ty, (least, greatest))).filter(|&bounds| bounds != ty.limits())
        };
        Some(wrapped(true).or_else(|| wrapped(false))?.into())
    }

    /// The result before it wraps.
    fn integer(&mut self, ir: Ir, node: Node, lane: Lane) -> Option<Bounds> {
        Some(match node {
            Node::Cast(Cast::FToS, float) => {
                let (least, greatest, may_be_nan) = self.of(ir, float).floats();
                let bounds = (least as i128, greatest as i128);
                // What does not fit may give any bits.
                let fits = integer::is_within(bounds, lane.int_type(true).limits());
                (fits && !may_be_nan).then_some(bounds)?
            }
            Node::Cast(_, operand) if ir.shape(operand).lane.is_float() => return None,
            Node::Cast(cast @ (Cast::ExtS | Cast::ExtU), operand) => {
                self.bounds(ir, operand, cast == Cast::ExtS)
            }
            Node::Cast(cast, operand) if cast.saturates() => {
                let ty = lane.int_type(cast == Cast::NarrowS);
                integer::saturate(ty, self.bounds(ir, operand, true))
            }
            Node::Cast(_, operand) => self.of(ir, operand).integers(),
            Node::Unary(Unary::Abs, operand) => {
                let operand = self.bounds(ir, operand, true);
                integer::unary(UnaryOp::Abs, lane.int_type(true), operand)
            }
            Node::Binary(operator, left, right) => {
                self.binary(ir, operator, [left, right], lane)?
            }
            _ => return None,
        })
    }

    fn binary(&mut self, ir: Ir, op: Binary, operands: [Value; 2], lane: Lane) -> Option<Bounds> {
        let ty = lane.int_type(op.is_signed() || matches!(op, FloorDiv | Shl));
        let [left, right] = operands.map(|operand| match op {
            // Their low bits are the same in any reading.
            Add | Sub | Mul => self.of(ir, operand).integers(),
            _ => self.bounds(ir, operand, ty.is_signed),
        });
        let op = match op {
            MulHighU if lane.bits() < 64 => {
                let (least, greatest) = integer::multiply(left, right);
                return Some((least >> lane.bits(), greatest >> lane.bits()));
            }
            AverageFloor | AverageCeil => return Some(integer::union(left, right)),
            // The machine's shifts do not take their amounts modulo the width.
            _ if op.is_shift() && (right.0 < 0 || right.1 >= lane.bits().into()) => return None,
            FloorDiv if right.0 > 0 => BinaryOp::Divide,
            DivS if left.0 >= 0 && right.0 > 0 => BinaryOp::Divide,
            RemS if left.0 >= 0 && right.0 > 0 => BinaryOp::Remainder,
            _ => op.on_integers()?,
        };
        Some(integer::binary(op, ty, left, right))
    }

    fn float(&mut self, ir: Ir, node: Node, ty: ScalarType) -> Option<Range> {
        Some(match node {
            Node::Cast(cast @ (Cast::SToF | Cast::UToF), integer) => {
                Range::from(self.bounds(ir, integer, cast == Cast::SToF)).cast(ty)
            }
            Node::Cast(Cast::ExtF | Cast::TruncF, float) => self.of(ir, float).cast(ty),
            Node::Unary(operator, operand) => {
                let operand = self.of(ir, operand);
                match operator {
                    Unary::FNeg => Range::unary(UnaryOp::Negate, ty, operand),
                    Unary::FAbs => Range::unary(UnaryOp::Abs, ty, operand),
                    Unary::Floor => Range::math(MathFn::Floor, ty, operand),
                    Unary::Ceil => Range::math(MathFn::Ceil, ty, operand),
                    Unary::Trunc => Range::math(MathFn::Trunc, ty, operand),
                    Unary::RoundEven => Range::math(MathFn::Round, ty, operand),
                    _ => return None,
                }
            }
            Node::Binary(operator, left, right) => {
                let op = match operator {
                    FAdd => BinaryOp::Add,
                    FSub => BinaryOp::Subtract,
                    FMul => BinaryOp::Multiply,
                    Lesser | MinNum => BinaryOp::Min,
                    Greater | MaxNum => BinaryOp::Max,
                    _ => return None,
                };
                let right = self.of(ir, right);
                let range = Range::fusable_binary(op, ty, self.of(ir, left), right);
                match operator {
                    Lesser | Greater => with_nan(range, right.may_be_nan()),
                    _ => range,
                }
            }
            _ => return None,
        })
    }
}

fn whole(lane: Lane) -> Range {
    match lane.is_float() {
        true => Range::of_type(ScalarType::F64),
        false => lane.int_type(true).limits().into(),
    }
}

fn with_nan(range: Range, may_be_nan: bool) -> Range {
    let (least, greatest, _) = range.floats();
    Range::Float {
        least,
        greatest,
        may_be_nan,
    }
}

/// Whether `value` is never NaN if `number` is not.
fn stays_a_number(ir: Ir, value: Value, number: Value, budget: &mut u32) -> bool {
    if value == number || *budget == 0 {
        return value == number;
    }
    *budget -= 1;
    if let Some(op) = ir.def_op(value)
        && let Node::For(inner) = ir.node(op)
        && let Some(at) = ir.results(op).iter().position(|&result| result == value)
        && let Some(&end) = ir.ops(inner.body).last()
    {
        return stays_a_number(ir, inner.inits[at], number, budget)
            && stays_a_number(ir, ir.operands(end)[at], inner.carried[at], budget);
    }
    let mut stays = |operand| stays_a_number(ir, operand, number, budget);
    match ir.def(value) {
        Node::Binary(MinNum | MaxNum, left, right) => stays(left) || stays(right),
        Node::Binary(Lesser | Greater, _, right) => stays(right),
        Node::Select(_, then, otherwise) => stays(otherwise) && stays(then),
        _ => false,
    }
}
