//! Estimates the values of expressions, at typical sizes.

use rustc_hash::FxHashMap;

use super::GivenExtents;
use crate::pipeline::{
    BinaryOp, Body, BufferId, DomainId, Edge, ExprId, ExprKind, Extent, FuncId, MathFn, Param,
    Pipeline, Reduction, Scalar, ScalarType, Source, UnaryOp,
};
use crate::range::{Range, integer};
use crate::scalar::fold;

/// What a param with no default is taken to be.
const TYPICAL_PARAM: i128 = 16;
/// What stands for any value of a param: large, but a few times it still fits a coordinate.
const EXTREME_PARAM: i128 = 1 << 22;

/// A [`Range`] as the cost model measures it, or the fractional offset of a [`Line`].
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
    value: Range,
    pub range: Interval,
    /// `None` if it follows no one variable.
    pub line: Option<Line>,
    /// A bit for each variable that it depends on.
    pub variables: u32,
    /// A bit for each variable that it depends on through the values of arrays.
    pub through_data: u32,
    /// Whether it depends on a param, an extent or the values of an array.
    pub is_symbolic: bool,
}

impl Interval {
    fn of(range: Range) -> Self {
        let (low, high) = match range {
            Range::Integer(least, greatest) => (least as f64, greatest as f64),
            Range::Float {
                least, greatest, ..
            } => (least, greatest),
        };
        Self { low, high }
    }

    pub(super) fn point(value: f64) -> Self {
        Self {
            low: value,
            high: value,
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

    fn constant(self) -> Option<f64> {
        (self.low == self.high && self.low.is_finite()).then_some(self.low)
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
            offset: Interval::point(self.offset.low * factor)
                .union(Interval::point(self.offset.high * factor)),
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

#[derive(Clone)]
pub(super) struct Estimator<'a> {
    pub pipeline: &'a Pipeline,
    given: GivenExtents<'a>,
    params: Vec<Scalar>,
    /// The typical limits on each axis of each domain.
    axes: Vec<Vec<Range>>,
    /// The limits on each element of a func that hold in every run.
    values: FxHashMap<(Source, usize), Range>,
}

impl<'a> Estimator<'a> {
    /// `funcs` lists producers first.
    pub(super) fn new(pipeline: &'a Pipeline, given: GivenExtents<'a>, funcs: &[FuncId]) -> Self {
        let typical = |param: &Param| {
            let stated = param.default.or(param.range.map(|(_, high)| high));
            stated.unwrap_or_else(|| nearest(param.ty, TYPICAL_PARAM))
        };
        let mut estimator = Self {
            pipeline,
            given,
            params: pipeline.params.iter().map(typical).collect(),
            axes: Vec::new(),
            values: FxHashMap::default(),
        };
        for domain in &pipeline.domains {
            let limits = domain.axes.iter().map(|axis| {
                let start = estimator.uniform(axis.start);
                Range::Integer(start, start.max(estimator.uniform(axis.end) - 1))
            });
            estimator.axes.push(limits.collect());
        }
        for &func in funcs {
            estimator.limit_values(func);
        }
        estimator
    }

    fn limit_values(&mut self, func: FuncId) {
        let pipeline = self.pipeline;
        let Body::Definitions(definitions) = &pipeline[func].body else {
            return;
        };
        let [only] = &definitions[..] else { return };
        let mut ranges = FxHashMap::default();
        for expr in pipeline.reachable(only.values.iter().copied()) {
            let range = self.range(expr, |operand| ranges[&operand]);
            ranges.insert(expr, range);
        }
        for (element, value) in only.values.iter().enumerate() {
            if pipeline[*value].ty.is_integer() {
                self.values
                    .insert((Source::Func(func), element), ranges[value]);
            }
        }
    }

    /// The same with every param as high as it may be, or else as low. Domains stay typical: their
    /// work grows with them under any schedule.
    pub(super) fn with_extreme_params(&self, is_high: bool) -> Self {
        let extreme = |(position, param): (usize, &Param)| {
            // No two are equal, so that differences are large too.
            let size = EXTREME_PARAM + position as i128 * EXTREME_PARAM / 4;
            match param.range {
                Some((low, high)) => {
                    if is_high {
                        high
                    } else {
                        low
                    }
                }
                None if is_high => nearest(param.ty, size),
                None if param.ty.is_float() => Scalar::float(param.ty, 1.0 / size as f64),
                None => nearest(param.ty, -size),
            }
        };
        Self {
            params: self
                .pipeline
                .params
                .iter()
                .enumerate()
                .map(extreme)
                .collect(),
            ..self.clone()
        }
    }

    /// The value of an integer expression of constants, params and extents.
    fn uniform(&self, expr: ExprId) -> i128 {
        let leaf = |kind: &ExprKind| self.leaf(kind).expect("the expression is uniform");
        self.pipeline.evaluate(expr, leaf).as_integer()
    }

    fn leaf(&self, kind: &ExprKind) -> Option<Scalar> {
        match *kind {
            ExprKind::Param(param) => Some(self.params[param.index()]),
            ExprKind::Extent(buffer, position) => Some(nearest(
                ScalarType::I32,
                self.extent(buffer, position) as i128,
            )),
            _ => None,
        }
    }

    pub(super) fn extent(&self, buffer: BufferId, position: usize) -> f64 {
        let dimensions = &self.pipeline[buffer].dimensions;
        let stated = (self.given)(buffer, position).or(dimensions[position].estimate);
        let has_channels = matches!(dimensions[0].extent, Extent::Equals(first)
            if self.pipeline.integer(first).is_some_and(|first| first <= 4));
        match (stated, &dimensions[position].extent) {
            (Some(extent), _) => extent.into(),
            (None, Extent::Equals(expr)) => self.uniform(*expr) as f64,
            (None, Extent::Binds(_)) if dimensions.len() == 1 => 65536.0,
            (None, Extent::Binds(_)) if position < 2 + usize::from(has_channels) => 1024.0,
            (None, Extent::Binds(_)) => 3.0,
        }
    }

    pub(super) fn axis_extent(&self, domain: DomainId, axis: usize) -> f64 {
        Interval::of(self.axes[domain.index()][axis]).extent()
    }

    pub(super) fn is_constant(&self, domain: DomainId) -> bool {
        let mut ends = (self.pipeline[domain].axes.iter()).flat_map(|axis| [axis.start, axis.end]);
        ends.all(|end| self.pipeline.integer(end).is_some())
    }

    /// Estimates each of `exprs`, which lists operands first, while the variables cover `region`.
    pub(super) fn all(&self, exprs: &[ExprId], region: &[Interval]) -> FxHashMap<ExprId, Estimate> {
        let mut estimates = FxHashMap::<ExprId, Estimate>::default();
        for &expr in exprs {
            let kind = &self.pipeline[expr].kind;
            let value = match *kind {
                ExprKind::Variable(position) => {
                    let Interval { low, high } = region[position];
                    Range::Integer(low as i128, high.max(low) as i128)
                }
                ExprKind::Axis(domain, axis)
                | ExprKind::Reduce {
                    kind: Reduction::ArgMin(axis) | Reduction::ArgMax(axis),
                    domain,
                    ..
                } => self.axes[domain.index()][axis],
                _ => self.leaf(kind).map_or_else(
                    || self.range(expr, |operand| estimates[&operand].value),
                    Range::of,
                ),
            };
            let operands: Vec<Estimate> = kind
                .operands()
                .iter()
                .map(|operand| estimates[operand])
                .collect();
            let mut estimate = Estimate::new(kind, self.pipeline[expr].ty, value, &operands);
            estimate.is_symbolic |= match *kind {
                ExprKind::Axis(domain, _) => !self.is_constant(domain),
                ExprKind::Param(_) | ExprKind::Extent(..) | ExprKind::Read { .. } => true,
                _ => false,
            };
            estimates.insert(expr, estimate);
        }
        estimates
    }

    /// Limits that hold in every run in which those of the operands do.
    fn range(&self, expr: ExprId, operand: impl Fn(ExprId) -> Range) -> Range {
        let ty = self.pipeline[expr].ty;
        let known = match self.pipeline[expr].kind {
            ExprKind::Read {
                source, element, ..
            } => self.values.get(&(source, element)).copied(),
            ExprKind::Confine { start, size, .. } => {
                let (first, last) = operand(start).integers();
                let last = last + (operand(size).integers().1 - 1).max(0);
                Some(integer::wrap(ty.int_type(), (first, last)).into())
            }
            ref kind => self.pipeline.range_of(kind, ty, operand),
        };
        known.unwrap_or_else(|| Range::of_type(ty))
    }
}

/// The value of `ty` that is nearest to `value`.
fn nearest(ty: ScalarType, value: i128) -> Scalar {
    if ty.is_float() {
        Scalar::float(ty, value as f64)
    } else {
        fold::saturate(ty, value)
    }
}

impl Estimate {
    fn new(kind: &ExprKind, ty: ScalarType, value: Range, operands: &[Self]) -> Self {
        let range = Interval::of(value);
        let union =
            |bits: fn(&Self) -> u32| operands.iter().fold(0, |all, operand| all | bits(operand));
        let variables = match kind {
            ExprKind::Variable(position) => 1 << position,
            _ => union(|operand| operand.variables),
        };
        let through_data = match kind {
            ExprKind::Read { .. } => variables,
            _ => union(|operand| operand.through_data),
        };
        let may_wrap =
            !ty.is_float() && value == Range::of_type(ty) && !matches!(kind, ExprKind::Variable(_));
        // What varies within narrow limits, such as `x % 2` or a clamped value, only widens a window.
        let is_narrow = variables == 0 || range.extent() <= 16.0;
        let line = line(kind, operands)
            .filter(|_| !may_wrap)
            .or(is_narrow.then(|| Line::fixed(range)));
        Self {
            value,
            range,
            line,
            variables,
            through_data,
            is_symbolic: operands.iter().any(|operand| operand.is_symbolic),
        }
    }

    /// The coordinates from this one to `last`, which follow no line.
    pub(super) fn through(self, last: Self) -> Self {
        let value = self.value.union(last.value);
        Self {
            value,
            range: Interval::of(value),
            line: None,
            is_symbolic: true,
            ..self
        }
    }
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
        ExprKind::Variable(position) => Some(Line::along(*position)),
        ExprKind::Cast(_)
        | ExprKind::SaturatingCast(_)
        | ExprKind::Confine {
            edge: Edge::Clamp, ..
        } => moving(0),
        ExprKind::Math(MathFn::Floor | MathFn::Ceil | MathFn::Round | MathFn::Trunc, _) => {
            moving(0)
        }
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
