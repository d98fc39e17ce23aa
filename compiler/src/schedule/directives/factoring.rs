//! Turns the splits and fuses of an update's reduction loops into domains and expressions.

use rustc_hash::FxHashMap;

use crate::pipeline::Builder;
use crate::pipeline::{Axis, BinaryOp, Definition, Domain, DomainId, ExprId, ExprKind, ScalarType};
use crate::schedule::stage::{Role, Stage, Variable};
use crate::schedule::{LoopId, Origin, Transform};

/// `start..end` of each reduction variable.
type Ranges = FxHashMap<LoopId, (ExprId, ExprId)>;

pub(super) struct Factoring<'a> {
    pub builder: Builder<'a>,
    stage: &'a Stage,
    original: Option<DomainId>,
    ranges: Ranges,
}

impl<'a> Factoring<'a> {
    pub(super) fn new(builder: Builder<'a>, stage: &'a Stage, update: &Definition) -> Self {
        let mut factoring = Self {
            builder,
            stage,
            original: update.domain,
            ranges: Ranges::default(),
        };
        for (id, axis) in factoring.axes() {
            let axis = update
                .domain
                .map(|domain| &factoring.builder.pipeline[domain].axes[axis]);
            factoring
                .ranges
                .extend(axis.map(|axis| (id, (axis.start, axis.end))));
        }
        let zero = factoring.builder.index(0);
        let one = factoring.builder.index(1);
        for transform in factoring.transforms() {
            match *transform {
                Transform::Split {
                    old,
                    outer,
                    inner,
                    factor,
                    ..
                } => {
                    let extent = factoring.extent(old);
                    let last = factoring.builder.binary(BinaryOp::Subtract, extent, one);
                    let last_slice = factoring.builder.binary(BinaryOp::Divide, last, factor);
                    let slices = factoring.builder.binary(BinaryOp::Add, last_slice, one);
                    factoring
                        .ranges
                        .extend([(outer, (zero, slices)), (inner, (zero, factor))]);
                }
                Transform::Fuse {
                    inner,
                    outer,
                    fused,
                } => {
                    let [inner, outer] = [inner, outer].map(|half| factoring.extent(half));
                    let count = factoring.builder.binary(BinaryOp::Multiply, inner, outer);
                    factoring.ranges.insert(fused, (zero, count));
                }
            }
        }
        factoring
    }

    fn axes(&self) -> Vec<(LoopId, usize)> {
        let axis = |(index, variable): (usize, &Variable)| match variable.origin {
            Origin::Axis(axis) => Some((LoopId(index), axis)),
            _ => None,
        };
        self.stage
            .variables
            .iter()
            .enumerate()
            .filter_map(axis)
            .collect()
    }

    fn transforms(&self) -> impl DoubleEndedIterator<Item = &'a Transform> + use<'a> {
        let stage = self.stage;
        stage.transforms.iter().filter(|transform| {
            let (Transform::Split { inner, .. } | Transform::Fuse { inner, .. }) = transform;
            stage.variables[inner.0].role == Role::Reduction
        })
    }

    fn extent(&mut self, id: LoopId) -> ExprId {
        let (start, end) = self.ranges[&id];
        let zero = self.builder.index(0);
        let difference = self.builder.binary(BinaryOp::Subtract, end, start);
        self.builder.binary(BinaryOp::Max, difference, zero)
    }

    /// A domain over `loops`, innermost first, with the value that each of them has in it.
    pub(super) fn domain(
        &mut self,
        loops: &[LoopId],
    ) -> (Option<DomainId>, FxHashMap<LoopId, ExprId>) {
        let Some(original) = self.original.filter(|_| !loops.is_empty()) else {
            return Default::default();
        };
        let axis = |id: &LoopId| Axis {
            name: self.stage.variables[id.0].name.clone(),
            start: self.ranges[id].0,
            end: self.ranges[id].1,
        };
        let domain = Domain {
            name: self.builder.pipeline[original].name.clone(),
            axes: loops.iter().map(axis).collect(),
        };
        let id = DomainId(self.builder.pipeline.domains.len() as u32);
        self.builder.pipeline.domains.push(domain);
        let value = |(axis, &each)| {
            (
                each,
                self.builder.add(ExprKind::Axis(id, axis), ScalarType::I32),
            )
        };
        (Some(id), loops.iter().enumerate().map(value).collect())
    }

    /// Expresses the original axes in `update` by the `values` of the loops.
    pub(super) fn replace_axes(
        &mut self,
        update: &mut Definition,
        mut values: FxHashMap<LoopId, ExprId>,
    ) {
        let mut guards = Vec::new();
        for transform in self.transforms().rev() {
            match *transform {
                Transform::Split {
                    old,
                    outer,
                    inner,
                    factor,
                    ..
                } => {
                    let (start, end) = self.ranges[&old];
                    let slice = self
                        .builder
                        .binary(BinaryOp::Multiply, values[&outer], factor);
                    let offset = self.builder.binary(BinaryOp::Add, slice, values[&inner]);
                    let mut value = self.builder.binary(BinaryOp::Add, start, offset);
                    let known = self.stage.variables[old.0]
                        .extent
                        .zip(self.builder.pipeline.integer(factor));
                    if known.is_none_or(|(extent, factor)| extent % factor != 0) {
                        // The guard keeps the result right, and the limit keeps the bounds exact.
                        guards.push(self.builder.binary(BinaryOp::Less, value, end));
                        let one = self.builder.index(1);
                        let last = self.builder.binary(BinaryOp::Subtract, end, one);
                        value = self.builder.binary(BinaryOp::Min, value, last);
                    }
                    values.insert(old, value);
                }
                Transform::Fuse {
                    inner,
                    outer,
                    fused,
                } => {
                    let extent = self.extent(inner);
                    for (half, op) in [(inner, BinaryOp::Remainder), (outer, BinaryOp::Divide)] {
                        let offset = self.builder.binary(op, values[&fused], extent);
                        values.insert(
                            half,
                            self.builder
                                .binary(BinaryOp::Add, self.ranges[&half].0, offset),
                        );
                    }
                }
            }
        }
        let replacement = |(id, axis)| (axis, self.builder.pipeline[values[&id]].kind.clone());
        let replacements: FxHashMap<usize, ExprKind> =
            self.axes().into_iter().map(replacement).collect();
        self.builder
            .pipeline
            .rewrite(update.parts_mut(), |kind| match kind {
                ExprKind::Axis(domain, axis) if Some(*domain) == self.original => {
                    Some(replacements[axis].clone())
                }
                _ => None,
            });
        let conditions = guards.into_iter().chain(update.predicate);
        update.predicate = conditions.reduce(|a, b| self.builder.binary(BinaryOp::And, a, b));
    }
}
