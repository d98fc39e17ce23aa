//! Loop nests under their wrappers. The iterations of a nest are numbered from 0, and each wrapper
//! narrows a range of those numbers for what is inside it.

use sylvite_verifier::dialects::omp;

use super::Lowering;
use super::iterations::{Linear, is_scanning};
use crate::abi::RuntimeFn;
use crate::ir::{Binary, Cast, IntTest, Lane, Op, Shape, Value};
use crate::runtime::openmp::{Cancelled, ONE_BY_ONE, ORDERED, Schedule};

/// One loop of a nest, in words.
#[derive(Clone, Copy)]
struct Axis {
    start: Value,
    step: Value,
    count: Value,
}

/// The iterations of a nest.
#[derive(Clone)]
pub(super) struct Space {
    nest: Op,
    axes: Vec<Axis>,
    count: Value,
    /// How many iterations of the inner loops lie in each one that is shared out, if any do.
    inner_count: Option<Value>,
    linear: Vec<Linear>,
}

impl Lowering<'_> {
    /// The wrapper or the loop nest in a wrapper.
    pub(super) fn wrapped(&self, wrapper: Op) -> Op {
        self.ir().ops(self.ir().body(wrapper))[0]
    }

    /// A wrapper, those in it, and then the loop nest.
    pub(super) fn stack(&self, outermost: Op) -> Vec<Op> {
        std::iter::successors(Some(outermost), |&op| {
            omp::is_loop_wrapper(self.ir().op(op)).then(|| self.wrapped(op))
        })
        .collect()
    }

    pub(super) fn wrapped_loops(&mut self, outermost: Op) {
        let stack = self.stack(outermost);
        let nest = stack[stack.len() - 1];
        self.rw.visit(nest);
        let (bounds, is_inclusive) = (
            self.ir().operands(nest).to_vec(),
            self.ir().has_attribute(nest, "loop_inclusive"),
        );
        let depth = bounds.len() / 3;
        let axes: Vec<_> = (0..depth)
            .map(|at| {
                self.axis(
                    [0, 1, 2].map(|part| bounds[part * depth + at]),
                    is_inclusive,
                )
            })
            .collect();
        // An ordered loop names its iterations by all its counters, so each is shared out alone.
        let is_ordered = stack
            .iter()
            .any(|&op| self.ir().has_attribute(op, "ordered"));
        let collapsed = omp::LoopNest::cast(self.ir().op(nest)).filter(|_| !is_ordered);
        let (outer, inner) = axes.split_at(collapsed.map_or(depth, omp::LoopNest::collapsed));
        let [shared, inner_count] = [outer, inner].map(|axes| {
            let counts = axes.iter().map(|axis| axis.count);
            counts.reduce(|product, count| self.rw.binary(Binary::Mul, product, count))
        });
        let (zero, shared) = (self.rw.index(0), shared.unwrap_or_else(|| self.rw.index(1)));
        let count = inner_count.map_or(shared, |inner| self.rw.binary(Binary::Mul, shared, inner));
        let (linear, scanned) = (self.start_linear(&stack), std::mem::take(&mut self.scanned));
        self.spaces.push(Space {
            nest,
            axes,
            count,
            inner_count,
            linear,
        });
        self.share(outermost, [zero, shared]);
        self.spaces.pop();
        self.scanned = scanned;
    }

    pub(super) fn canonical_loop(&mut self, op: Op) {
        let count = self.ir().operands(op)[0];
        let lane = self.rw.shape(count).lane;
        let range = [
            self.rw.index(0),
            self.rw.resize(Cast::ExtU, count, Lane::Index),
        ];
        self.for_each(range, |this, number| {
            let counter = this.rw.resize(Cast::ExtU, number, lane);
            this.inline(this.region_of(op), &[counter], None);
        });
    }

    /// The distance between the bounds is unsigned, so that no range of signed bounds overflows.
    fn axis(&mut self, bounds: [Value; 3], is_inclusive: bool) -> Axis {
        let [start, stop, step] =
            bounds.map(|bound| self.rw.resize(Cast::ExtS, bound, Lane::Index));
        let (zero, rw) = (self.rw.index(0), &mut self.rw);
        let (descends, negated) = (
            rw.compare(IntTest::Slt, step, zero),
            rw.binary(Binary::Sub, zero, step),
        );
        let (low, high, stride) = (
            rw.select(descends, stop, start),
            rw.select(descends, start, stop),
            rw.select(descends, negated, step),
        );
        let (distance, stride) = (
            rw.binary(Binary::Sub, high, low),
            rw.with_int(Binary::MaxU, stride, 1),
        );
        let to_last = rw.with_int(Binary::Sub, distance, (!is_inclusive).into());
        let steps = rw.binary(Binary::DivU, to_last, stride);
        let (count, runs) = (
            rw.with_int(Binary::Add, steps, 1),
            rw.compare(
                if is_inclusive {
                    IntTest::Sle
                } else {
                    IntTest::Slt
                },
                low,
                high,
            ),
        );
        Axis {
            start,
            step,
            count: rw.select(runs, count, zero),
        }
    }

    /// Runs a range of iterations as a wrapper says, or else as the nest itself.
    pub(super) fn share(&mut self, op: Op, range: [Value; 2]) {
        self.rw.visit(op);
        match self.ir().code(op) {
            omp::LoopNest::CODE => self.iterate(range),
            omp::Taskloop::CODE => self.taskloop(op, range),
            _ if is_scanning(self.ir().op(op)) => self.scanning_loop(op, range),
            _ => {
                let schedule = self.schedule_of(op);
                self.with_copies(op, |this| match schedule {
                    Some(schedule) => this.deal(op, schedule, range),
                    None => this.share(this.wrapped(op), range),
                });
                if schedule.is_some_and(|schedule| schedule != Schedule::Distributed) {
                    self.barrier_unless_nowait(op);
                }
            }
        }
    }

    /// None if the thread that meets the wrapper runs all its iterations.
    fn schedule_of(&self, wrapper: Op) -> Option<Schedule> {
        let op = self.ir().op(wrapper);
        let binding = || match op.attribute("bind_kind") {
            Some(kind) => omp::BIND_KIND.case_in(kind),
            None => match op.ancestors().find(|&around| omp::is_omp(around))?.code() {
                omp::Parallel::CODE => Some("parallel"),
                omp::Teams::CODE => Some("teams"),
                _ => None,
            },
        };
        match (
            op.code(),
            op.attribute("schedule_kind")
                .and_then(|kind| omp::SCHEDULE_KIND.case_in(kind)),
        ) {
            (omp::Wsloop::CODE, Some("dynamic")) => Some(Schedule::Dynamic),
            (omp::Wsloop::CODE, Some("guided" | "auto")) => Some(Schedule::Guided),
            (omp::Wsloop::CODE, Some("runtime")) => Some(Schedule::Runtime),
            (omp::Wsloop::CODE, _) => Some(Schedule::Static),
            (omp::Distribute::CODE, _) => Some(Schedule::Distributed),
            (omp::Loop::CODE, _) if binding() == Some("parallel") => Some(Schedule::Static),
            (omp::Loop::CODE, _) if binding() == Some("teams") => Some(Schedule::Distributed),
            _ => None,
        }
    }

    fn deal(&mut self, wrapper: Op, schedule: Schedule, [begin, end]: [Value; 2]) {
        let (inner, mut mode) = (self.wrapped(wrapper), schedule as i64);
        if self.ir().has_attribute(wrapper, "ordered") {
            mode |= ORDERED | ONE_BY_ONE;
        } else if self.has_cancellation(self.region_of(inner), |construct| construct == "loop") {
            mode |= ONE_BY_ONE;
        }
        let chunk = match self.ir().code(wrapper) {
            omp::Wsloop::CODE => self.clause(wrapper, "schedule_chunk", 0),
            omp::Distribute::CODE => self.clause(wrapper, "dist_schedule_chunk_size", 0),
            _ => self.rw.index(0),
        };
        let words = [begin, end, self.rw.index(mode), chunk];
        self.outlined(RuntimeFn::OmpLoop, &words, |this, range| {
            this.share(inner, [range[0], range[1]])
        });
    }

    fn iterate(&mut self, mut range: [Value; 2]) {
        let Some(Space {
            nest,
            axes,
            count,
            inner_count,
            linear,
        }) = self.spaces.last().cloned()
        else {
            return;
        };
        if let Some(inner) = inner_count {
            range = range.map(|bound| self.rw.binary(Binary::Mul, bound, inner));
        }
        let (body, counters) = (
            self.region_of(nest),
            self.ir().arguments(self.ir().body(nest)).to_vec(),
        );
        let can_be_cancelled = self.has_cancellation(body, |construct| construct == "taskgroup");
        self.for_each(range, |this, mut number| {
            let (mut values, place) = (counters.clone(), [number, count]);
            for (at, axis) in axes.iter().enumerate().rev() {
                let mut position = number;
                if at > 0 {
                    position = this.rw.binary(Binary::RemU, number, axis.count);
                    number = this.rw.binary(Binary::DivU, number, axis.count);
                }
                let distance = this.rw.binary(Binary::Mul, position, axis.step);
                let value = this.rw.binary(Binary::Add, axis.start, distance);
                values[at] = this
                    .rw
                    .resize(Cast::ExtS, value, this.rw.shape(counters[at]).lane);
            }
            let run = |this: &mut Self| {
                this.iteration(nest, &linear, place, |this| {
                    _ = this.inline(body, &values, None)
                })
            };
            if !can_be_cancelled {
                return run(this);
            }
            let is_cancelled = this.cancellation(Cancelled::Taskgroup, None);
            let goes_on = this.rw.not(is_cancelled);
            this.when(goes_on, run);
        });
    }

    /// The iterations of an `omp.simd` run in order anyway.
    pub(super) fn ordered_region(&mut self, op: Op) {
        let in_simd_alone = self
            .spaces
            .last()
            .and_then(|space| self.ir().op(space.nest).parent())
            .is_some_and(|wrapper| {
                wrapper.is(omp::Simd::DEF)
                    && !wrapper
                        .parent()
                        .is_some_and(|outer| outer.is(omp::Wsloop::DEF))
            });
        if in_simd_alone {
            return self.inline_body(op);
        }
        self.call(RuntimeFn::OmpOrderedBegin, &[]);
        self.inline_body(op);
        self.call(RuntimeFn::OmpOrderedEnd, &[]);
    }

    pub(super) fn nest_depth(&self) -> usize {
        self.spaces.last().map_or(0, |space| space.axes.len())
    }

    /// A sink lists the counters of one or more iterations; one that the nest lacks is ignored.
    pub(super) fn doacross(&mut self, op: Op) {
        let kind = self
            .ir()
            .attribute(op, "doacross_depend_type")
            .and_then(|kind| omp::DOACROSS_KIND.case_in(kind));
        let (Some("dependsink"), Some(space)) = (kind, self.spaces.last().cloned()) else {
            return self.call(RuntimeFn::OmpSource, &[]);
        };
        for counters in self.ir().operands(op).to_vec().chunks(space.axes.len()) {
            let (mut number, mut exists) = (
                self.rw.index(0),
                self.rw.splat(Shape::scalar(Lane::BOOL), 1),
            );
            for (&counter, axis) in counters.iter().zip(&space.axes) {
                let counter = self.word(counter);
                let rw = &mut self.rw;
                let distance = rw.binary(Binary::Sub, counter, axis.start);
                let (position, rest) = (
                    rw.binary(Binary::DivS, distance, axis.step),
                    rw.binary(Binary::RemS, distance, axis.step),
                );
                let tests = [
                    rw.compare(IntTest::Ult, position, axis.count),
                    rw.compare_with(IntTest::Eq, rest, 0),
                ];
                exists = tests
                    .into_iter()
                    .fold(exists, |all, test| rw.binary(Binary::And, all, test));
                let scaled = rw.binary(Binary::Mul, number, axis.count);
                number = rw.binary(Binary::Add, scaled, position);
            }
            self.when(exists, |this| this.call(RuntimeFn::OmpSink, &[number]));
        }
    }
}
