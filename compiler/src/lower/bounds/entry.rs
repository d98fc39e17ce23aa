//! The checks on entry, which refuse every call that could leave a buffer.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::Span;

use super::Region;
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Expr, Interval, Intervals, Linear, Op, Type};
use crate::lower::inline::{Obligation, StageBody};
use crate::lower::nest::loops::Place;
use crate::lower::nest::storage::{MOST_ELEMENTS, memory_of};
use crate::lower::stmt::Block;
use crate::lower::{Lowering, errors, failures};
use crate::pipeline::{BinaryOp, BufferId, Extent, FuncId, ParamId, ScalarType, Source};
use crate::schedule::Transform;

/// All that is accessed along one dimension of a buffer, and the accesses at its two ends.
#[derive(Clone, Copy)]
struct Reach {
    interval: Interval,
    ends: [(Span, Option<Span>); 2],
}

/// The values that must fit `i32`. Of those that differ by a constant, only the extremes count.
#[derive(Default)]
struct Extremes {
    positions: FxHashMap<(Expr, Expr, bool), usize>,
    /// Each with whether it is an upper limit.
    values: Vec<(Obligation, bool)>,
}

impl Lowering<'_> {
    /// What the ranges of the arguments' variables rely on.
    pub(crate) fn check_ranges(&mut self) -> Block {
        let (pipeline, mut checks) = (self.pipeline, Block::new());
        for buffer in pipeline.buffer_ids() {
            checks.extend(self.check_size(buffer));
        }
        for (at, param) in pipeline.params.iter().enumerate() {
            let Some((least, greatest)) = param.range else {
                continue;
            };
            let value = self.argument(AbiArgument::Param(ParamId(at as u32)));
            let limits = [least, greatest].map(|limit| self.algebra.constant(limit));
            let is_inside = self.is_between(value, limits[0], limits[1]);
            let (name, range) = (param.name.clone(), format!("{least}..={greatest}"));
            checks.extend(self.check_always(is_inside, &[value], move |values| {
                failures::ParamOutOfRange {
                    param: name.text.clone(),
                    value: values[0].clone(),
                    range: range.clone(),
                    at: name.span,
                }
            }));
        }
        checks
    }

    fn is_between(&mut self, value: Expr, least: Expr, greatest: Expr) -> Expr {
        let sides = [(least, value), (value, greatest)]
            .map(|(a, b)| self.algebra.binary(BinaryOp::LessOrEqual, a, b));
        self.algebra.all(sides)
    }

    fn check_size(&mut self, buffer: BufferId) -> Block {
        let [zero, limit] = [0, MOST_ELEMENTS].map(|value| self.algebra.index(value));
        let (mut conditions, mut span) = (Vec::new(), self.algebra.index(1));
        for dimension in 0..self.pipeline[buffer].dimensions.len() {
            let [extent, stride] = [
                AbiArgument::Extent(buffer, dimension),
                AbiArgument::Stride(buffer, dimension),
            ]
            .map(|argument| {
                let value = self.argument(argument);
                conditions.push(self.is_between(value, zero, limit));
                self.algebra.clamp(value, zero, limit)
            });
            let algebra = &mut self.algebra;
            let steps = algebra.offset(extent, -1);
            let distance = algebra.multiply(steps, stride);
            let distance = algebra.at_most(distance, 1 << 56);
            span = algebra.add(span, distance);
        }
        conditions.push(self.algebra.ordered(span, limit));
        let (is_addressable, name) = (
            self.algebra.all(conditions),
            self.pipeline[buffer].name.clone(),
        );
        self.check_always(is_addressable, &[span], move |values| {
            failures::BufferTooLarge {
                buffer: name.text.clone(),
                elements: values[0].clone(),
                limit: MOST_ELEMENTS,
                at: name.span,
            }
        })
    }

    /// What the pipeline declares about its arguments.
    pub(crate) fn check_declarations(&mut self) -> Block {
        let (pipeline, mut checks) = (self.pipeline, Block::new());
        for precondition in &pipeline.preconditions {
            let (holds, at) = (
                self.entry_value(precondition.condition),
                pipeline[precondition.condition].span,
            );
            let (name, message) = (pipeline.name.text.clone(), precondition.message.clone());
            let message = if message.is_empty() {
                "the condition is false".to_owned()
            } else {
                message
            };
            checks.extend(
                self.check_always(holds, &[], move |_| failures::RequirementFailed {
                    pipeline: name.clone(),
                    message: message.clone(),
                    at,
                }),
            );
        }
        for buffer in pipeline.buffer_ids() {
            for dimension in 0..pipeline[buffer].dimensions.len() {
                checks.extend(self.check_extent(buffer, dimension));
                checks.extend(self.check_stride(buffer, dimension));
            }
            checks.extend(self.check_address(buffer));
        }
        checks
    }

    fn check_extent(&mut self, buffer: BufferId, dimension: usize) -> Block {
        let declaration = &self.pipeline[buffer].dimensions[dimension];
        let Extent::Equals(_) = declaration.extent else {
            return Block::new();
        };
        let (actual, declared) = (
            self.argument(AbiArgument::Extent(buffer, dimension)),
            self.extent(buffer, dimension),
        );
        let agrees = self.algebra.binary(BinaryOp::Equal, actual, declared);
        let (pipeline, name, at) = (
            self.pipeline.name.text.clone(),
            self.pipeline[buffer].name.text.clone(),
            declaration.span,
        );
        self.check_always(agrees, &[actual, declared], move |values| {
            failures::WrongExtent {
                pipeline: pipeline.clone(),
                buffer: name.clone(),
                dimension,
                actual: values[0].clone(),
                declared: values[1].clone(),
                at,
            }
        })
    }

    /// A stride that is never used is left free.
    fn check_stride(&mut self, buffer: BufferId, dimension: usize) -> Block {
        let Some(declared) = self.declared_stride(buffer, dimension) else {
            return Block::new();
        };
        let [extent, actual] = [
            AbiArgument::Extent(buffer, dimension),
            AbiArgument::Stride(buffer, dimension),
        ]
        .map(|a| self.argument(a));
        let (has_elements, two) = (self.has_elements(buffer), self.algebra.index(2));
        let has_neighbours = self.algebra.ordered(two, extent);
        let (is_used, agrees) = (
            self.algebra.and(has_elements, has_neighbours),
            self.algebra.binary(BinaryOp::Equal, actual, declared),
        );
        let (name, at) = (
            self.pipeline[buffer].name.text.clone(),
            self.pipeline[buffer].dimensions[dimension].span,
        );
        self.check(is_used, agrees, &[actual, declared], move |values| {
            failures::WrongStride {
                buffer: name.clone(),
                dimension,
                actual: values[0].clone(),
                declared: values[1].clone(),
                at,
            }
        })
    }

    fn check_address(&mut self, buffer: BufferId) -> Block {
        let Some((required, at)) = self.pipeline[buffer].alignment else {
            return Block::new();
        };
        let has_elements = self.has_elements(buffer);
        let address = self
            .algebra
            .make(Op::Address(memory_of(buffer)), Type::Index, &[]);
        let excess = self.algebra.remainder_by(address, required.into());
        let (is_aligned, name) = (
            self.algebra.is_zero(excess),
            self.pipeline[buffer].name.text.clone(),
        );
        self.check(has_elements, is_aligned, &[excess], move |values| {
            failures::Misaligned {
                buffer: name.clone(),
                required,
                excess: values[0].clone(),
                at,
            }
        })
    }

    /// Whether there is anything to compute.
    pub(crate) fn has_output(&mut self) -> Expr {
        let pipeline = self.pipeline;
        let outputs = pipeline
            .buffer_ids()
            .filter(|&buffer| pipeline[buffer].is_output);
        let occupied: Vec<_> = outputs.map(|buffer| self.has_elements(buffer)).collect();
        let none = self.algebra.boolean(false);
        occupied
            .into_iter()
            .fold(none, |any, one| self.algebra.or(any, one))
    }

    /// That every coordinate fits `i32` and every access its buffer, and the schedule's promises.
    /// Consumers come first, so that the first failure is the cause of the others.
    pub(crate) fn check_regions(&mut self) -> (Block, Block) {
        let (mut promises, mut extremes) = (Block::new(), Extremes::default());
        let mut lengths = Extremes::default();
        let mut reaches: Vec<((BufferId, usize, Expr), Reach)> = Vec::new();
        for &id in self.plan.order.iter().rev() {
            let (stage, mut scope) = (self.stages[&id].clone(), self.scope(id, Place::Root));
            let target = match &stage.body {
                StageBody::Store { target, values, .. } if !values.is_empty() => Some(target),
                _ => None,
            };
            let mut seen = FxHashSet::default();
            for access in stage.reads.iter().chain(target) {
                if let Some(buffer) = self.buffer_of(access.source)
                    && seen.insert((buffer, &access.coordinates, access.happens))
                {
                    let region = self.accessed(access, &mut scope);
                    self.extend_reaches(&mut reaches, buffer, &region, access.span);
                }
            }
            for obligation in &stage.obligations {
                let happens = self.algebra.and(scope.happens, obligation.happens);
                self.add_extremes(
                    &mut extremes,
                    Obligation {
                        happens,
                        ..*obligation
                    },
                    &mut scope.intervals,
                );
            }
            let regions = self.regions(id.func, Place::Root);
            let own = Region {
                intervals: regions.stages[id.index].reached.clone(),
                happens: scope.happens,
                widened_by: scope.widened_by,
            };
            if let (StageBody::Extern { .. }, Some(buffer)) =
                (&stage.body, self.buffer_of(Source::Func(id.func)))
            {
                self.extend_reaches(&mut reaches, buffer, &own, stage.span);
            }
            for value in self.loop_limits(id, &own.intervals) {
                self.add_extremes(
                    &mut lengths,
                    Obligation {
                        value,
                        happens: own.happens,
                        span: stage.span,
                    },
                    &mut Intervals::default(),
                );
            }
            promises.extend(self.check_factors(id));
            if id.index == 0 {
                promises.extend(self.check_bounds(id.func));
            }
        }
        for ((buffer, dimension, happens), reach) in reaches {
            // A `bound` that is misplaced leaves out one end and passes the other.
            let is_told = |(_, directive): &(Span, Option<Span>)| {
                directive.is_some_and(|at| self.reported.contains(&("B0005", at)))
            };
            if !reach.ends.iter().any(is_told) {
                promises.extend(self.check_reach(buffer, dimension, happens, reach));
            }
        }
        for obligation in std::mem::take(&mut self.entry_obligations) {
            self.add_extremes(&mut extremes, obligation, &mut Intervals::default());
        }
        extremes.values.extend(lengths.values);
        (self.check_extremes(extremes), promises)
    }

    fn buffer_of(&self, source: Source) -> Option<BufferId> {
        match source {
            Source::Input(buffer) => Some(buffer),
            Source::Func(func) => self.pipeline[func].outputs.first().copied(),
        }
    }

    /// The ends of a stage's region, and the lengths of its loops.
    fn loop_limits(&mut self, id: crate::schedule::StageId, region: &[Interval]) -> Vec<Expr> {
        let axes = self.stages[&id].axis_ranges();
        let mut limits: Vec<_> = region
            .iter()
            .flat_map(|interval| [interval.first, interval.last])
            .collect();
        limits.extend(
            region
                .iter()
                .chain(&axes)
                .map(|&interval| self.algebra.size(interval))
                .collect::<Vec<_>>(),
        );
        for plan in self.func_plan(id.func).stages[id.index].variants() {
            for transform in &plan.transforms {
                if let Transform::Fuse { fused, .. } = transform {
                    limits.push(self.splits(plan, region, &axes).extents[fused.0]);
                }
            }
        }
        limits
    }

    fn add_extremes(
        &mut self,
        extremes: &mut Extremes,
        obligation: Obligation,
        intervals: &mut Intervals,
    ) {
        let algebra = &mut self.algebra;
        // What has no limits is reported as unbounded where it is used.
        let (first, last) = intervals.limits(algebra, obligation.value);
        for (value, is_upper) in [(first, false), (last, true)] {
            let Some(value) = value.filter(|&value| !algebra.range(value).fits(ScalarType::I32))
            else {
                continue;
            };
            let sum = algebra.linear(value);
            let varying = algebra.sum(&Linear {
                constant: 0,
                ..sum.clone()
            });
            let next = extremes.values.len();
            let at = *extremes
                .positions
                .entry((varying, obligation.happens, is_upper))
                .or_insert(next);
            let entry = (
                Obligation {
                    value,
                    ..obligation
                },
                is_upper,
            );
            match extremes.values.get_mut(at) {
                None => extremes.values.push(entry),
                Some(known) => {
                    let change = sum.constant.cmp(&algebra.linear(known.0.value).constant);
                    if if is_upper {
                        change.is_gt()
                    } else {
                        change.is_lt()
                    } {
                        *known = entry;
                    }
                }
            }
        }
    }

    fn check_extremes(&mut self, extremes: Extremes) -> Block {
        let [least, greatest] = [i32::MIN, i32::MAX].map(|limit| self.algebra.index(limit.into()));
        let mut checks = Block::new();
        for (
            Obligation {
                value,
                happens,
                span,
            },
            is_upper,
        ) in extremes.values
        {
            if self.has_failed {
                break;
            }
            let fits = if is_upper {
                self.algebra.ordered(value, greatest)
            } else {
                self.algebra.ordered(least, value)
            };
            checks.extend(self.check(happens, fits, &[value], move |values| {
                failures::CoordinateOverflows {
                    value: values[0].clone(),
                    at: span,
                }
            }));
        }
        checks
    }

    fn extend_reaches(
        &mut self,
        reaches: &mut Vec<((BufferId, usize, Expr), Reach)>,
        buffer: BufferId,
        region: &Region,
        span: Span,
    ) {
        let (algebra, end) = (&mut self.algebra, (span, region.widened_by));
        for (dimension, &interval) in region.intervals.iter().enumerate() {
            // Accesses are merged only while one of them is known to be at each end.
            let merged = reaches.iter_mut().rev().take(8).find_map(|(key, reach)| {
                let hull = (*key == (buffer, dimension, region.happens))
                    .then(|| algebra.hull(reach.interval, interval))?;
                let is_exact = [reach.interval.first, interval.first].contains(&hull.first)
                    && [reach.interval.last, interval.last].contains(&hull.last);
                is_exact.then_some((reach, hull))
            });
            let Some((reach, hull)) = merged else {
                reaches.push((
                    (buffer, dimension, region.happens),
                    Reach {
                        interval,
                        ends: [end; 2],
                    },
                ));
                continue;
            };
            for (side, has_moved) in [
                hull.first != reach.interval.first,
                hull.last != reach.interval.last,
            ]
            .into_iter()
            .enumerate()
            {
                if has_moved {
                    reach.ends[side] = end;
                }
            }
            reach.interval = hull;
        }
    }

    fn check_reach(
        &mut self,
        buffer: BufferId,
        dimension: usize,
        happens: Expr,
        reach: Reach,
    ) -> Block {
        let (needed, whole) = (reach.interval, self.buffer_intervals(buffer)[dimension]);
        let sides = [
            self.algebra.ordered(whole.first, needed.first),
            self.algebra.ordered(needed.last, whole.last),
        ];
        let values = [needed.first, needed.last, self.algebra.size(whole)];
        let is_certain =
            |lowering: &Self, side: Expr| lowering.algebra.as_bool(side) == Some(false);
        let mut checks = Block::new();
        for (side, (at, widened_by)) in sides.into_iter().zip(reach.ends) {
            let declaration = &self.pipeline[buffer];
            let (pipeline, name, declared) = (
                self.pipeline.name.text.clone(),
                declaration.name.text.clone(),
                declaration.dimensions[dimension].span,
            );
            let verb = if declaration.is_output {
                "writes or reads"
            } else {
                "reads"
            };
            checks.extend(self.check(happens, side, &values, move |values| {
                let (pipeline, buffer) = (pipeline.clone(), name.clone());
                let (needed, supplied) = (
                    format!("{}..={}", values[0], values[1]),
                    format!("0..{}", values[2]),
                );
                match widened_by {
                    None => failures::OutOfBounds {
                        pipeline,
                        verb,
                        buffer,
                        dimension,
                        needed,
                        supplied,
                        at,
                        declared,
                    }
                    .into(),
                    Some(widened) => {
                        sylvite_verifier::diag::Diagnostic::from(failures::ScheduleNeedsMore {
                            pipeline,
                            buffer,
                            dimension,
                            needed,
                            supplied,
                            at,
                            widened,
                        })
                    }
                }
            }));
            if is_certain(self, side) {
                break;
            }
        }
        checks
    }

    fn check_factors(&mut self, id: crate::schedule::StageId) -> Block {
        let mut checks = Block::new();
        let variants = self.variants_taken(id).into_iter();
        for (transform, is_taken) in variants
            .flat_map(|(plan, is_taken)| plan.transforms.iter().map(move |it| (it, is_taken)))
        {
            let Transform::Split { factor, .. } = *transform else {
                continue;
            };
            let (value, one, at) = (
                self.entry_index(factor),
                self.algebra.index(1),
                self.pipeline[factor].span,
            );
            let is_positive = self.algebra.ordered(one, value);
            checks.extend(self.check(is_taken, is_positive, &[value], move |values| {
                failures::FactorNotPositive {
                    value: values[0].clone(),
                    at,
                }
            }));
        }
        checks
    }

    /// That each `bound` holds what is needed.
    fn check_bounds(&mut self, func: FuncId) -> Block {
        let (regions, mut checks) = (self.regions(func, Place::Root), Block::new());
        for (dimension, plan) in self.func_plan(func).dimensions.iter().enumerate() {
            let Some((start, size, at)) = plan.bound else {
                continue;
            };
            let (start, size) = (self.entry_index(start), self.entry_index(size));
            let (bound, needed) = (
                self.algebra.interval_of_size(start, size),
                regions.needed.intervals[dimension],
            );
            let sides = [
                self.algebra.ordered(bound.first, needed.first),
                self.algebra.ordered(needed.last, bound.last),
            ];
            let (holds, (name, variable)) = (
                self.algebra.all(sides),
                self.dimension_names(func, dimension),
            );
            let values = [needed.first, needed.last, bound.first, bound.last];
            checks.extend(
                self.check(regions.needed.happens, holds, &values, move |values| {
                    errors::BoundTooSmall {
                        func: name.clone(),
                        variable: variable.clone(),
                        needed: format!("{}..={}", values[0], values[1]),
                        bound: format!("{}..={}", values[2], values[3]),
                        at,
                    }
                }),
            );
        }
        checks
    }
}
