//! Bounds on integers, from the few ops that lead up to them.

use crate::ir::Binary::*;
use crate::ir::{Cast, FloatTest, Ir, Lane, Node, Value};

/// How many ops back the search goes.
const DEPTH: u32 = 6;

/// Inclusive bounds on every lane of a value, read as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub min: i128,
    pub max: i128,
}

impl Range {
    pub(crate) fn of(ir: Ir, value: Value) -> Self {
        search(ir, value, DEPTH)
    }

    pub(crate) fn signed(lane: Lane) -> Self {
        let half = i128::from(lane.sign_bit());
        Self {
            min: -half,
            max: half - 1,
        }
    }

    pub(crate) fn unsigned(lane: Lane) -> Self {
        Self {
            min: 0,
            max: lane.mask().into(),
        }
    }

    pub(crate) fn is_within(self, other: Self) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    /// The same bits, read as unsigned.
    pub(crate) fn as_unsigned(self, lane: Lane) -> Self {
        if self.min >= 0 {
            self
        } else {
            Self::unsigned(lane)
        }
    }

    fn around(values: impl IntoIterator<Item = i128>) -> Self {
        let empty = Self {
            min: i128::MAX,
            max: i128::MIN,
        };
        values.into_iter().fold(empty, |range, value| Self {
            min: range.min.min(value),
            max: range.max.max(value),
        })
    }

    fn union(self, other: Self) -> Self {
        Self::around([self.min, self.max, other.min, other.max])
    }
}

fn search(ir: Ir, value: Value, depth: u32) -> Range {
    let lane = ir.shape(value).lane;
    let whole = Range::signed(lane);
    exact(ir, value, lane, depth)
        .filter(|range| range.is_within(whole))
        .unwrap_or(whole)
}

/// The limits that `min` and `max` with constants put on a float.
fn clamped_float(ir: Ir, value: Value, depth: u32) -> (f64, f64) {
    const UNLIMITED: (f64, f64) = (i64::MIN as f64, u64::MAX as f64);
    let lane = ir.shape(value).lane;
    if depth > 0
        && matches!(lane, Lane::F32 | Lane::F64)
        && let Node::Select(condition, then, otherwise) = ir.def(value)
        && let Node::CompareFloats(FloatTest::Olt, left, right) = ir.def(condition)
        && let Some(bits) = ir.constant(otherwise)
    {
        let limit = if lane == Lane::F32 {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits)
        };
        let (least, greatest) = clamped_float(ir, then, depth - 1);
        if limit.is_nan() {
            return UNLIMITED;
        } else if (left, right) == (then, otherwise) {
            return (least.min(limit), greatest.min(limit));
        } else if (right, left) == (then, otherwise) {
            return (least.max(limit), greatest.max(limit));
        }
    }
    UNLIMITED
}

/// Bounds on the result as it would be if nothing wrapped.
fn exact(ir: Ir, value: Value, lane: Lane, depth: u32) -> Option<Range> {
    let node = ir.def(value);
    if let Node::Constant(lanes) = node {
        return Some(Range::around(
            lanes.iter().map(|bits| lane.signed(bits).into()),
        ));
    }
    let depth = depth.checked_sub(1)?;
    let of = |operand| search(ir, operand, depth);
    Some(match node {
        Node::Cast(Cast::ExtS | Cast::Trunc, operand)
        | Node::Broadcast(operand)
        | Node::Extract(operand, _) => of(operand),
        Node::Cast(Cast::Bits, operand) if !ir.shape(operand).lane.is_float() => of(operand),
        Node::Cast(Cast::ExtU, operand) => of(operand).as_unsigned(ir.shape(operand).lane),
        Node::Cast(Cast::FToS, operand) => {
            let (least, greatest) = clamped_float(ir, operand, DEPTH);
            Range {
                min: least as i128,
                max: greatest as i128,
            }
        }
        Node::Select(_, first, second) | Node::Shuffle(first, second, _) => {
            of(first).union(of(second))
        }
        Node::Binary(operator, left, right) => {
            let (left, right) = (of(left), of(right));
            let (unsigned_left, unsigned_right) = (left.as_unsigned(lane), right.as_unsigned(lane));
            let amount = (right.min == right.max && (0..lane.bits().into()).contains(&right.min))
                .then_some(right.min);
            match operator {
                Add => Range {
                    min: left.min + right.min,
                    max: left.max + right.max,
                },
                Sub => Range {
                    min: left.min - right.max,
                    max: left.max - right.min,
                },
                Mul => Range::around(
                    [left.min, left.max]
                        .into_iter()
                        .flat_map(|end| [end * right.min, end * right.max]),
                ),
                MulHighU if lane.bits() < 64 => Range {
                    min: 0,
                    max: (unsigned_left.max * unsigned_right.max) >> lane.bits(),
                },
                And | MinU => Range {
                    min: 0,
                    max: unsigned_left.max.min(unsigned_right.max),
                },
                DivU if right.min > 0 => Range {
                    min: 0,
                    max: unsigned_left.max / right.min,
                },
                RemU if right.min > 0 => Range {
                    min: 0,
                    max: right.max - 1,
                },
                Shl => Range {
                    min: left.min << amount?,
                    max: left.max << amount?,
                },
                ShrS => Range {
                    min: left.min >> amount?,
                    max: left.max >> amount?,
                },
                ShrU => Range {
                    min: unsigned_left.min >> amount?,
                    max: unsigned_left.max >> amount?,
                },
                MaxU if left.min >= 0 && right.min >= 0 => Range {
                    min: left.min.max(right.min),
                    max: left.max.max(right.max),
                },
                MinS => Range {
                    min: left.min.min(right.min),
                    max: left.max.min(right.max),
                },
                MaxS => Range {
                    min: left.min.max(right.min),
                    max: left.max.max(right.max),
                },
                _ => return None,
            }
        }
        _ => return None,
    })
}
