//! How far an expression moves when a variable or an axis takes one step, which decides how a
//! vector along that index lies in memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::pipeline::{BinaryOp, DomainId, ExprId, ExprKind, Pipeline, UnaryOp};
use crate::schedule::analysis::parts::Index;

/// A longer period than this is not unrolled into constant shuffles.
const LONGEST_PERIOD: f64 = 8.0;

/// The step for each index that it depends on. One that is not constant is NaN.
#[derive(Clone, Default)]
pub(super) struct Motion(SmallVec<[(Index, f64); 2]>);

impl Motion {
    pub(super) fn step(&self, index: Index) -> Option<f64> {
        let (_, step) = self.0.iter().find(|(own, _)| *own == index)?;
        Some(*step)
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = Index> + '_ {
        self.0.iter().map(|(index, _)| *index)
    }

    /// How many indices move it by a constant step.
    pub(super) fn regular_indices(&self) -> usize {
        self.0.iter().filter(|(_, step)| step.is_finite()).count()
    }

    pub(super) fn uses(&self, domain: DomainId) -> bool {
        (self.indices()).any(|index| matches!(index, Index::Axis(own, _) if own == domain))
    }

    /// The one index that it follows, and its step.
    pub(super) fn only(&self) -> Option<(Index, f64)> {
        match self.0[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn plus(mut self, other: &Self, factor: f64) -> Self {
        for &(index, step) in &other.0 {
            match self.0.iter_mut().find(|(own, _)| *own == index) {
                Some((_, total)) => *total += step * factor,
                None => self.0.push((index, step * factor)),
            }
        }
        self
    }

    /// For each of `exprs`, which lists operands first. Edges are ignored, as most points are inside.
    pub(super) fn of_all(pipeline: &Pipeline, exprs: &[ExprId]) -> FxHashMap<ExprId, Self> {
        use BinaryOp::{
            Add, Divide, Max, Min, Multiply, Remainder, ShiftLeft, ShiftRight, Subtract,
        };
        let mut all = FxHashMap::<ExprId, Self>::default();
        for &expr in exprs {
            let kind = &pipeline[expr].kind;
            let scaled =
                |operand: ExprId, factor: f64| Self::default().plus(&all[&operand], factor);
            let is_still = |operand: ExprId| all[&operand].0.is_empty();
            let regular = match *kind {
                _ if !pipeline[expr].ty.is_integer() => None,
                ExprKind::Cast(a) if pipeline[expr].ty.bits() >= 32 => Some(scaled(a, 1.0)),
                ExprKind::Confine { coordinate, .. } => Some(scaled(coordinate, 1.0)),
                ExprKind::Require { value, .. } => Some(scaled(value, 1.0)),
                ExprKind::Unary(UnaryOp::Negate, a) => Some(scaled(a, -1.0)),
                ExprKind::Binary(op, a, b) => {
                    let [left, right] = [a, b].map(|side| Some(pipeline.integer(side)? as f64));
                    match (op, left, right) {
                        (Add, ..) => Some(scaled(a, 1.0).plus(&all[&b], 1.0)),
                        (Subtract, ..) => Some(scaled(a, 1.0).plus(&all[&b], -1.0)),
                        (Multiply, Some(factor), _) => Some(scaled(b, factor)),
                        (Multiply, _, Some(factor)) => Some(scaled(a, factor)),
                        (Divide, _, Some(divisor)) => Some(scaled(a, 1.0 / divisor)),
                        (Remainder, _, Some(period @ ..=LONGEST_PERIOD)) => {
                            Some(scaled(a, 0.25 / period))
                        }
                        (ShiftLeft, _, Some(bits)) => Some(scaled(a, bits.exp2())),
                        (ShiftRight, _, Some(bits)) => Some(scaled(a, (-bits).exp2())),
                        (Min | Max, ..) if is_still(b) => Some(scaled(a, 1.0)),
                        (Min | Max, ..) if is_still(a) => Some(scaled(b, 1.0)),
                        _ => None,
                    }
                }
                _ => Index::of(kind).map(|index| Self([(index, 1.0)].into_iter().collect())),
            };
            let mut motion = regular.unwrap_or_else(|| {
                let operands = kind.operands().into_iter();
                operands.fold(Self::default(), |sum, each| sum.plus(&all[&each], f64::NAN))
            });
            if let ExprKind::Reduce { domain, .. } = *kind {
                (motion.0)
                    .retain(|(index, _)| !matches!(index, Index::Axis(own, _) if *own == domain));
            }
            all.insert(expr, motion);
        }
        all
    }
}
