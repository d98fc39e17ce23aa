//! Atomic updates in which several lanes go to one element. Those lanes are combined first.

use std::collections::BTreeMap;

use sylvite_verifier::dialects::{arith, vector};
use sylvite_verifier::ir::{self, Value};

use super::access::Pattern;
use super::{Emitter, operation};
use crate::lower::algebra::{Expr, I32, Op, Type};
use crate::lower::stmt::{Atomic, Write};
use crate::pipeline::{BinaryOp, ScalarType};

/// The lanes that go to each element, which are equally many.
pub(super) struct Groups {
    first: Expr,
    /// By the element's distance from `first`.
    lanes: BTreeMap<i64, Vec<i64>>,
}

/// Narrow integers are summed in pairs as they are widened, which machines do in one step.
#[derive(Clone, Copy)]
pub(super) enum Summation {
    Plain,
    /// Of these factors of 16 bits.
    Products([Expr; 2]),
    /// Each step doubles the width, and halves the number of lanes.
    Widening {
        narrow: Expr,
        steps: usize,
    },
}

impl Groups {
    fn size(&self) -> usize {
        self.lanes.values().next().map_or(0, Vec::len)
    }

    pub(super) fn lane_count(&self) -> i64 {
        (self.size() * self.lanes.len()) as i64
    }

    /// Merges each even lane with the next, if they go to one element.
    fn merge_neighbours(&mut self) -> bool {
        let is_pair =
            |pair: &[i64]| matches!(*pair, [low, high] if low % 2 == 0 && high == low + 1);
        let are_paired = self.lane_count() > 2
            && self
                .lanes
                .values()
                .all(|lanes| lanes.chunks(2).all(is_pair));
        for lanes in self.lanes.values_mut().filter(|_| are_paired) {
            *lanes = lanes.iter().step_by(2).map(|lane| lane / 2).collect();
        }
        are_paired
    }

    /// Merges the two halves of each group, and gives the lanes that each half had.
    fn merge_halves(&mut self) -> [Vec<i64>; 2] {
        let half = self.size() / 2;
        let pairs = self
            .lanes
            .values()
            .flat_map(|lanes| lanes.iter().copied().zip(lanes[half..].iter().copied()));
        let (low, high): (Vec<_>, Vec<_>) = pairs.collect::<BTreeMap<_, _>>().into_iter().unzip();
        for lanes in self.lanes.values_mut() {
            lanes.truncate(half);
            lanes
                .iter_mut()
                .for_each(|lane| *lane = low.partition_point(|other| other < lane) as i64);
        }
        [low, high]
    }
}

impl Emitter<'_> {
    pub(super) fn groups(&mut self, write: &Write) -> Option<Groups> {
        let (first, distances) = match self.lanes {
            0 => return None,
            _ if !self.varies(write.offset) => (write.offset, vec![0; self.lane_count() as usize]),
            _ => match self.pattern(write.offset) {
                Pattern::Fixed { first, distances } => (first, distances),
                Pattern::Scattered { .. } => return None,
            },
        };
        let mut lanes = BTreeMap::<_, Vec<_>>::new();
        for (lane, distance) in (0..).zip(distances) {
            lanes.entry(distance).or_default().push(lane);
        }
        let groups = Groups { first, lanes };
        groups
            .lanes
            .values()
            .all(|lanes| lanes.len() == groups.size())
            .then_some(groups)
    }

    /// Leaves in `groups` the lanes that the terms will have.
    pub(super) fn summation(&mut self, write: &Write, groups: &mut Groups) -> Summation {
        let node = &self.algebra[write.value];
        let ty = self.algebra.ty(write.value).scalar();
        if write.atomic.is_none_or(|atomic| atomic.op != BinaryOp::Add)
            || !ty.is_integer()
            || self.is_in_kernel
        {
            return Summation::Plain;
        }
        let is_word = |factor: Expr| self.algebra.range(factor).fits(ScalarType::I16);
        match (&node.op, &node.operands[..]) {
            (Op::Binary(BinaryOp::Multiply), &[a, b])
                if ty.bits() == 32 && is_word(a) && is_word(b) && groups.merge_neighbours() =>
            {
                Summation::Products(
                    [a, b].map(|factor| self.algebra.cast(Type::Value(ScalarType::I16), factor)),
                )
            }
            (Op::Cast, &[narrow])
                if let Type::Value(from) = self.algebra.ty(narrow)
                    && from.is_integer()
                    && from.bits() < ty.bits() =>
            {
                let steps = (0..(ty.bits() / from.bits()).ilog2())
                    .take_while(|_| groups.merge_neighbours())
                    .count();
                Summation::Widening { narrow, steps }
            }
            _ => Summation::Plain,
        }
    }

    pub(super) fn terms(&mut self, write: &Write, summation: Summation) -> Value {
        match summation {
            Summation::Plain => self.vector(write.value),
            Summation::Products(factors) => {
                let [a, b] = factors.map(|factor| {
                    let words = self.vector(factor);
                    self.widened_pairs(words, true, 32)
                });
                let products =
                    [0, 1].map(|side| self.combine(BinaryOp::Multiply, write, [a[side], b[side]]));
                self.combine(BinaryOp::Add, write, products)
            }
            Summation::Widening { narrow, steps } => {
                let [from, to] = [narrow, write.value].map(|expr| self.algebra.ty(expr).scalar());
                let sums = (1..=steps).fold(self.vector(narrow), |sums, step| {
                    let pairs = self.widened_pairs(sums, from.is_signed(), from.bits() << step);
                    self.combine(BinaryOp::Add, write, pairs)
                });
                if from.bits() << steps < to.bits() {
                    self.extend(sums, from.is_signed(), to.bits())
                } else {
                    sums
                }
            }
        }
    }

    /// Whether `condition` holds in some lane.
    pub(super) fn any_lane(&mut self, condition: Expr) -> Value {
        if !self.varies(condition) {
            return self.scalar(condition);
        }
        let mask = self.vector(condition);
        let mut lanes = self.extend(mask, true, 32);
        let mut count = self.lane_count();
        while count > 2 {
            let half = (count + 1) / 2;
            let halves = [0..half, count - half..count]
                .map(|picks| self.shuffle([lanes; 2], &picks.collect::<Vec<_>>()));
            lanes = operation::binary(&mut self.here(), BinaryOp::Or, I32, halves, false);
            count = half;
        }
        let ends = [0, count - 1].map(|lane| self.extract(lanes, lane));
        let mut builder = self.here();
        let any = operation::binary(&mut builder, BinaryOp::Or, I32, ends, false);
        let none = builder.integer(ir::Type::I32, 0);
        operation::binary(&mut builder, BinaryOp::NotEqual, I32, [any, none], false)
    }

    /// The even lanes and the odd ones.
    fn widened_pairs(&mut self, all: Value, is_signed: bool, bits: u32) -> [Value; 2] {
        let count = self.module.ty(all).shape()[0];
        [0, 1].map(|side| {
            let picked = self.shuffle([all; 2], &(side..count).step_by(2).collect::<Vec<_>>());
            self.extend(picked, is_signed, bits)
        })
    }

    fn extend(&mut self, narrow: Value, is_signed: bool, bits: u32) -> Value {
        let ty = self.module.ty(narrow).with_element(ir::Type::integer(bits));
        let def = if is_signed {
            arith::ExtSI::DEF
        } else {
            arith::ExtUI::DEF
        };
        self.here().value(def, &[narrow], ty)
    }

    pub(super) fn combine(&mut self, op: BinaryOp, write: &Write, operands: [Value; 2]) -> Value {
        let ty = self.algebra.ty(write.value);
        operation::binary(&mut self.here(), op, ty, operands, false)
    }

    pub(super) fn write_groups(&mut self, write: &Write, mut terms: Value, mut groups: Groups) {
        let Atomic { op, is_contended } = write.atomic.expect("only atomic updates have groups");
        while groups.size().is_multiple_of(2) && groups.lane_count() > 2 {
            let halves = groups
                .merge_halves()
                .map(|picks| self.shuffle([terms; 2], &picks));
            terms = self.combine(op, write, halves);
        }
        let is_dense = groups
            .lanes
            .keys()
            .copied()
            .eq(0..groups.lanes.len() as i64);
        if is_dense && groups.lanes.len() > 1 && !is_contended && !self.is_in_kernel {
            let place = [self.buffers[&write.memory], self.scalar(groups.first)];
            let ty = ir::Type::vector(
                &[groups.lanes.len() as i64],
                self.module.ty(terms).element(),
            );
            let old = self.here().value(vector::Load::DEF, &place, ty);
            let total = (0..groups.size()).fold(old, |total, member| {
                let picks: Vec<_> = groups.lanes.values().map(|lanes| lanes[member]).collect();
                let members = self.shuffle([terms; 2], &picks);
                self.combine(op, write, [total, members])
            });
            self.here()
                .op(vector::Store::DEF)
                .operands(&[total, place[0], place[1]])
                .finish();
            return;
        }
        for (distance, lanes) in groups.lanes {
            let first = self.extract(terms, lanes[0]);
            let total = lanes[1..].iter().fold(first, |total, &lane| {
                let member = self.extract(terms, lane);
                self.combine(op, write, [total, member])
            });
            let offset = self.algebra.offset(groups.first, distance);
            let offset = self.scalar(offset);
            self.write_scalar(write, total, offset);
        }
    }
}
