//! Estimates the values of expressions, at typical sizes.

use rustc_hash::FxHashMap;

use super::GivenExtents;
use crate::pipeline::{
    BinaryOp, Body, BufferId, DomainId, Edge, ExprId, ExprKind, Extent, FuncId, MathFn, Pipeline,
    Reduction, Scalar, ScalarType, Source, UnaryOp,
};

/// What a param with no default is taken to be.
const TYPICAL_PARAM: f64 = 16.0;

/// Inclusive, and infinite where nothing is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

/// `slope * variable + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Line {
    pub variable: Option<usize>,
    pub slope: f64,
    pub offset: Interval,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub range: Interval,
    /// `None` if it follows no one variable.
    pub line: Option<Line>,
    /// A bit for each variable that it depends on.
    pub variables: u32,
    /// A bit for each variable that it depends on through the values of arrays.
    pub through_data: u32,
}

impl Interval {
    const EVERYTHING: Self = Self {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };

    pub(super) fn point(value: f64) -> Self {
        Self {
            low: value,
            high: value,
        }
    }

    /// A type that is wider than 16 bits limits nothing worth storing.
    fn of_type(ty: ScalarType) -> Self {
        match ty.bits() {
            ..=16 if !ty.is_float() => Self::limits(ty),
            _ if ty.is_unsigned() => Self {
                low: 0.0,
                ..Self::EVERYTHING
            },
            _ => Self::EVERYTHING,
        }
    }

    fn limits(ty: ScalarType) -> Self {
        Self {
            low: ty.limits().0 as f64,
            high: ty.limits().1 as f64,
        }
    }

    pub(super) fn extent(self) -> f64 {
        (self.high - self.low + 1.0).max(1.0)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub(super) fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    fn constant(self) -> Option<f64> {
        (self.low == self.high && self.low.is_finite()).then_some(self.low)
    }

    /// For a `function` that is monotonic in each argument.
    fn combine(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let corners = [
            (self.low, other.low),
            (self.low, other.high),
            (self.high, other.low),
            (self.high, other.high),
        ];
        let corner = |(a, b)| {
            Some(function(a, b))
                .filter(|value| !value.is_nan())
                .map_or(Self::EVERYTHING, Self::point)
        };
        corners
            .into_iter()
            .map(corner)
            .reduce(Self::union)
            .unwrap_or(Self::EVERYTHING)
    }

    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        self.combine(self, |value, _| function(value))
    }

    fn plus(self, other: Self) -> Self {
        Self {
            low: self.low + other.low,
            high: self.high + other.high,
        }
    }
}

impl Line {
    pub(super) fn along(variable: usize) -> Self {
        Self {
            variable: Some(variable),
            slope: 1.0,
            offset: Interval::point(0.0),
        }
    }

    fn fixed(offset: Interval) -> Self {
        Self {
            variable: None,
            slope: 0.0,
            offset,
        }
    }

    fn times(self, factor: f64) -> Self {
        Self {
            slope: self.slope * factor,
            offset: self.offset.map(|offset| offset * factor),
            ..self
        }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let agree = self
            .variable
            .zip(other.variable)
            .is_none_or(|(a, b)| a == b);
        agree.then(|| Self {
            variable: self.variable.or(other.variable),
            slope: self.slope + other.slope,
            offset: self.offset.plus(other.offset),
        })
    }

    pub(super) fn union(self, other: Self) -> Option<Self> {
        (self.variable == other.variable && self.slope == other.slope).then(|| Self {
            offset: self.offset.union(other.offset),
            ..self
        })
    }

    /// This line when its variable is itself `inner`.
    pub(super) fn after(self, inner: Self) -> Option<Self> {
        inner.times(self.slope).plus(Self::fixed(self.offset))
    }
}

impl Estimate {
    fn within(range: Interval) -> Self {
        Self {
            range,
            line: Some(Line::fixed(range)),
            variables: 0,
            through_data: 0,
        }
    }
}

pub(super) struct Estimator<'a> {
    pub pipeline: &'a Pipeline,
    /// `None` while params and extents are taken to be anything.
    given: Option<GivenExtents<'a>>,
    /// The limits on each element of a func that hold in every run.
    values: FxHashMap<(Source, usize), Interval>,
}

impl<'a> Estimator<'a> {
    /// `funcs` lists producers first.
    pub(super) fn new(pipeline: &'a Pipeline, given: GivenExtents<'a>, funcs: &[FuncId]) -> Self {
        let mut estimator = Self {
            pipeline,
            given: None,
            values: FxHashMap::default(),
        };
        for &func in funcs {
            let Body::Definitions(definitions) = &pipeline[func].body else {
                continue;
            };
            let [only] = &definitions[..] else { continue };
            let everywhere = vec![Interval::EVERYTHING; only.coordinates.len()];
            let estimates = estimator.all(
                &pipeline.reachable(only.values.iter().copied()),
                &everywhere,
            );
            for (element, value) in only
                .values
                .iter()
                .enumerate()
                .filter(|(_, value)| pipeline[**value].ty.is_integer())
            {
                estimator
                    .values
                    .insert((Source::Func(func), element), estimates[value].range);
            }
        }
        Self {
            given: Some(given),
            ..estimator
        }
    }

    /// The value of an expression of constants, params and extents.
    pub(super) fn uniform(&self, expr: ExprId) -> f64 {
        let range = self.all(&self.pipeline.reachable([expr]), &[])[&expr].range;
        Some(range.high)
            .filter(|value| value.is_finite())
            .unwrap_or(TYPICAL_PARAM)
    }

    pub(super) fn extent(&self, buffer: BufferId, position: usize) -> f64 {
        let dimensions = &self.pipeline[buffer].dimensions;
        let stated = self
            .given
            .and_then(|given| given(buffer, position))
            .or(dimensions[position].estimate);
        match (stated, &dimensions[position].extent) {
            (Some(extent), _) => extent.into(),
            (None, Extent::Equals(expr)) => self.uniform(*expr),
            (None, Extent::Binds(_)) if dimensions.len() == 1 => 65536.0,
            (None, Extent::Binds(_)) if position < 2 => 1024.0,
            (None, Extent::Binds(_)) => 3.0,
        }
    }

    /// Estimates each of `exprs`, which lists operands first, while the variables cover `region`.
    pub(super) fn all(&self, exprs: &[ExprId], region: &[Interval]) -> FxHashMap<ExprId, Estimate> {
        let mut estimates = FxHashMap::<ExprId, Estimate>::default();
        for &expr in exprs {
            let (kind, ty) = (&self.pipeline[expr].kind, self.pipeline[expr].ty);
            let estimate = match *kind {
                ExprKind::Variable(position) => Estimate {
                    line: Some(Line::along(position)),
                    variables: 1 << position,
                    ..Estimate::within(region[position])
                },
                _ => {
                    let operands: Vec<Estimate> = kind
                        .operands()
                        .iter()
                        .map(|operand| estimates[operand])
                        .collect();
                    self.operation(kind, ty, &operands)
                }
            };
            estimates.insert(expr, estimate);
        }
        estimates
    }

    fn operation(&self, kind: &ExprKind, ty: ScalarType, operands: &[Estimate]) -> Estimate {
        let cannot_wrap = ty.is_float()
            || matches!(
                kind,
                ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..) | ExprKind::Select { .. }
            );
        let exact = self
            .range(kind, ty, operands)
            .filter(|&range| cannot_wrap || Interval::limits(ty).contains(range));
        let range = exact.unwrap_or(Interval::of_type(ty));
        let variables = operands
            .iter()
            .fold(0, |all, operand| all | operand.variables);
        let is_data = matches!(kind, ExprKind::Read { .. });
        let through_data = if is_data {
            variables
        } else {
            operands
                .iter()
                .fold(0, |all, operand| all | operand.through_data)
        };
        // What varies within narrow limits, such as `x % 2` or a clamped value, only widens a window.
        let is_narrow = variables == 0 || range.extent() <= 16.0;
        let line = exact
            .and_then(|_| line(kind, operands))
            .or(is_narrow.then(|| Line::fixed(range)));
        Estimate {
            range,
            line,
            variables,
            through_data,
        }
    }

    fn range(&self, kind: &ExprKind, ty: ScalarType, operands: &[Estimate]) -> Option<Interval> {
        let operand = |position: usize| operands[position].range;
        let axis = |domain: DomainId, position: usize| {
            let axis = &self.pipeline[domain].axes[position];
            let start = self.uniform(axis.start);
            Interval {
                low: start,
                high: (self.uniform(axis.end) - 1.0).max(start),
            }
        };
        Some(match *kind {
            ExprKind::Constant(value) => Interval::point(number(value)),
            ExprKind::Read {
                source, element, ..
            } => *self.values.get(&(source, element))?,
            ExprKind::Param(_)
            | ExprKind::Extent(..)
            | ExprKind::Axis(..)
            | ExprKind::Reduce { .. }
                if self.given.is_none() =>
            {
                return None;
            }
            ExprKind::Param(param) => {
                let param = &self.pipeline[param];
                Interval::point(
                    param
                        .default
                        .or(param.range.map(|(_, high)| high))
                        .map_or(TYPICAL_PARAM, number),
                )
            }
            ExprKind::Extent(buffer, position) => Interval::point(self.extent(buffer, position)),
            ExprKind::Axis(domain, position) => axis(domain, position),
            ExprKind::Reduce {
                kind: Reduction::ArgMin(position) | Reduction::ArgMax(position),
                domain,
                ..
            } => axis(domain, position),
            ExprKind::Cast(_) if ty.is_float() => operand(0),
            ExprKind::Cast(_) => operand(0).map(f64::trunc),
            ExprKind::SaturatingCast(_) if ty.bits() <= 16 => operand(0)
                .map(|value| value.clamp(Interval::limits(ty).low, Interval::limits(ty).high)),
            ExprKind::SaturatingCast(_) => operand(0),
            ExprKind::Unary(UnaryOp::Negate, _) => operand(0).map(|value| -value),
            ExprKind::Unary(UnaryOp::Abs, _) => {
                operand(0).map(f64::abs).union(Interval::point(0.0))
            }
            ExprKind::Binary(op, ..) => binary_range(op, ty, operand(0), operand(1))?,
            ExprKind::Select { .. } => operand(1).union(operand(2)),
            ExprKind::Math(MathFn::Floor | MathFn::Ceil | MathFn::Round | MathFn::Trunc, _) => {
                operand(0).map(f64::floor).union(operand(0).map(f64::ceil))
            }
            ExprKind::Confine { .. } => Interval {
                low: operand(1).low,
                high: operand(1).high + operand(2).high - 1.0,
            },
            ExprKind::Require { .. } => operand(1),
            _ => return None,
        })
    }
}

fn number(value: Scalar) -> f64 {
    if value.ty().is_float() {
        value.as_float()
    } else {
        value.as_integer() as f64
    }
}

fn binary_range(op: BinaryOp, ty: ScalarType, a: Interval, b: Interval) -> Option<Interval> {
    let rounded = |value: f64| if ty.is_float() { value } else { value.floor() };
    Some(match op {
        BinaryOp::Add => a.combine(b, |a, b| a + b),
        BinaryOp::Subtract => a.combine(b, |a, b| a - b),
        BinaryOp::Multiply => a.combine(b, |a, b| a * b),
        BinaryOp::Divide if b.low > 0.0 || b.high < 0.0 => a.combine(b, |a, b| rounded(a / b)),
        BinaryOp::Remainder => Interval {
            low: 0.0,
            high: (b.high.max(-b.low) - 1.0).max(0.0),
        },
        BinaryOp::Min => a.combine(b, f64::min),
        BinaryOp::Max => a.combine(b, f64::max),
        BinaryOp::And if b.low >= 0.0 => Interval {
            low: 0.0,
            high: b.high,
        },
        BinaryOp::ShiftRight => a.combine(Interval::point(b.constant()?), |a, b| {
            (a / b.exp2()).floor()
        }),
        BinaryOp::ShiftLeft => a.combine(Interval::point(b.constant()?), |a, b| a * b.exp2()),
        _ => return None,
    })
}

/// A limit on a coordinate is ignored: it changes a window only at the edges.
fn line(kind: &ExprKind, operands: &[Estimate]) -> Option<Line> {
    let line = |position: usize| operands[position].line;
    let constant = |position: usize| {
        operands[position]
            .range
            .constant()
            .filter(|_| operands[position].variables == 0)
    };
    let moving = |position: usize| line(position).filter(|line| line.variable.is_some());
    match kind {
        ExprKind::Cast(_)
        | ExprKind::SaturatingCast(_)
        | ExprKind::Confine {
            edge: Edge::Clamp, ..
        } => moving(0),
        ExprKind::Unary(UnaryOp::Negate, _) => Some(line(0)?.times(-1.0)),
        ExprKind::Binary(BinaryOp::Add, ..) => line(0)?.plus(line(1)?),
        ExprKind::Binary(BinaryOp::Subtract, ..) => line(0)?.plus(line(1)?.times(-1.0)),
        ExprKind::Binary(BinaryOp::Multiply, ..) => match constant(1) {
            Some(factor) => Some(line(0)?.times(factor)),
            None => Some(line(1)?.times(constant(0)?)),
        },
        ExprKind::Binary(BinaryOp::Divide, ..) => {
            Some(moving(0)?.times(1.0 / constant(1).filter(|&divisor| divisor != 0.0)?))
        }
        ExprKind::Binary(BinaryOp::ShiftRight, ..) => {
            Some(moving(0)?.times((-constant(1)?).exp2()))
        }
        ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..) if operands[1].variables == 0 => {
            moving(0)
        }
        ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..) if operands[0].variables == 0 => {
            moving(1)
        }
        ExprKind::Select { .. } => line(1)?.union(line(2)?),
        _ => None,
    }
}
