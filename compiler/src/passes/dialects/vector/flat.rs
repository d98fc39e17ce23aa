//! The op that is being lowered, and its values laid out flat.

use std::ops::{Deref, DerefMut};

use sylvite_verifier::dialects::vector;
use sylvite_verifier::ir::{self, Attr, OpCode};

use crate::ir::{Binary, Cast, IntTest, Lane, Node, Op, Outcome, Rewriter, Shape, Type, Value};

pub(super) struct Lowering<'r, 'm> {
    rw: &'r mut Rewriter<'m>,
    pub id: Op,
}

impl<'m> Deref for Lowering<'_, 'm> {
    type Target = Rewriter<'m>;
    fn deref(&self) -> &Self::Target {
        self.rw
    }
}

impl DerefMut for Lowering<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.rw
    }
}

/// How many lanes a vector has, or 1 for a scalar.
pub(super) fn lane_count(ty: Type) -> i64 {
    ty.element_count().unwrap_or(i64::MAX)
}

pub(super) fn flat_type(ty: Type) -> Type {
    Type::vector(&[lane_count(ty)], ty.element())
}

pub(super) fn lane_of(ty: Type) -> Lane {
    Lane::of(ty.element()).expect("other elements are obstacles")
}

/// One dimension of a box of lanes: how many there are, and how far apart they lie when flat.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub size: i64,
    pub stride: i64,
}

/// The dimensions of a whole vector.
pub(super) fn axes(shape: &[i64]) -> Vec<Axis> {
    (0..shape.len())
        .map(|at| Axis {
            size: shape[at],
            stride: shape[at + 1..].iter().product(),
        })
        .collect()
}

/// Where each lane of a box lies, with its last axis running fastest.
pub(super) fn positions(axes: impl IntoIterator<Item = Axis>) -> Vec<i64> {
    axes.into_iter()
        .fold(vec![0], |outer, Axis { size, stride }| {
            outer
                .iter()
                .flat_map(|start| (0..size).map(move |step| start + step * stride))
                .collect()
        })
}

/// The coordinates of each lane of a shape, in order.
pub(super) fn coordinates(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> + use<> {
    let axes = axes(shape);
    (0..shape.iter().product()).map(move |lane: i64| {
        axes.iter()
            .map(|axis| lane / axis.stride % axis.size)
            .collect()
    })
}

impl<'r, 'm> Lowering<'r, 'm> {
    pub fn new(rw: &'r mut Rewriter<'m>, id: Op) -> Self {
        Self { rw, id }
    }

    pub fn source(&self) -> ir::Op<'_> {
        self.module.op(self.id)
    }

    pub fn code(&self) -> OpCode {
        self.source().code()
    }

    pub fn operand(&self, at: usize) -> Value {
        self.source().operands()[at]
    }

    pub fn field(&self, name: &str) -> Vec<Value> {
        self.source().operands_named(name).to_vec()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.module.ty(value)
    }

    pub fn operand_shape(&self, at: usize) -> &'static [i64] {
        self.ty(self.operand(at)).shape()
    }

    pub fn result_type(&self) -> Type {
        self.ty(self.source().result())
    }

    pub fn integers(&self, name: &str) -> Vec<i64> {
        self.source()
            .attribute(name)
            .map(vector::integers)
            .unwrap_or_default()
    }

    pub fn integer(&self, name: &str) -> i64 {
        self.source()
            .attribute(name)
            .and_then(Attr::as_integer)
            .unwrap_or_default()
    }

    /// The lanes of a vector, or a scalar, in one row and without signedness.
    pub fn flat(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let row = self.converted(value, flat_type(ty));
        self.converted(row, flat_type(ty).with_element(lane_of(ty).ty()))
    }

    pub fn flat_operand(&mut self, at: usize) -> Value {
        self.flat(self.operand(at))
    }

    /// The reverse of [`flat`](Self::flat).
    pub fn shaped(&mut self, row: Value, ty: Type) -> Value {
        let row = self.converted(row, flat_type(ty));
        self.converted(row, ty)
    }

    /// Changes either the shape or the signedness, and undoes an earlier change if it can.
    fn converted(&mut self, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        let earlier = self
            .module
            .definer(value)
            .filter(|op| op.is(vector::ShapeCast::DEF))
            .map(|op| op.operands()[0]);
        if let Some(ready) = [value]
            .into_iter()
            .chain(earlier)
            .find(|&ready| self.ty(ready) == to)
        {
            return ready;
        }
        let op = match (from.is_vector(), to.is_vector()) {
            (false, _) => self.op(vector::Broadcast::DEF),
            (_, false) => self
                .op(vector::Extract::DEF)
                .set("static_position", Attr::dense_array(Type::I64, &[0])),
            _ if from.element() == to.element() => self.op(vector::ShapeCast::DEF),
            _ => self.op(vector::BitCast::DEF),
        };
        op.operands(&[value]).value(to)
    }

    /// Replaces the op's one result with these lanes.
    pub fn finish(&mut self, row: Value) -> Outcome {
        Outcome::Replace(self.shaped(row, self.result_type()))
    }

    /// Replaces each of the op's results.
    pub fn finish_all(&mut self, rows: &[Value]) -> Outcome {
        for (result, &row) in self.source().results().to_vec().into_iter().zip(rows) {
            let new = self.shaped(row, self.ty(result));
            self.replace(result, new);
        }
        Outcome::Erase
    }

    pub fn length(&self, row: Value) -> i64 {
        self.shape(row).lanes.into()
    }

    /// The lanes of a row at these positions.
    pub fn pick(&mut self, row: Value, positions: impl IntoIterator<Item = i64>) -> Value {
        self.pick_from_both(row, row, positions)
    }

    /// The lanes at these positions in two rows that are laid end to end.
    pub fn pick_from_both(
        &mut self,
        first: Value,
        second: Value,
        positions: impl IntoIterator<Item = i64>,
    ) -> Value {
        let picks: Vec<_> = positions
            .into_iter()
            .map(|position| u32::try_from(position).ok())
            .collect();
        let is_all_of_first = picks
            .iter()
            .copied()
            .eq((0..self.shape(first).lanes).map(Some));
        if is_all_of_first {
            first
        } else {
            self.shuffle(first, second, picks)
        }
    }

    /// The lanes of a row that lie at these distances from `start`.
    pub fn slice(&mut self, row: Value, start: i64, distances: &[i64]) -> Value {
        self.pick(row, distances.iter().map(|distance| start + distance))
    }

    /// One or more rows, end to end.
    pub fn join(&mut self, rows: &[Value]) -> Value {
        if let [only] = *rows {
            return only;
        }
        let (low, high) = rows.split_at(rows.len() / 2);
        let (low, high) = (self.join(low), self.join(high));
        self.pick_from_both(low, high, 0..self.length(low) + self.length(high))
    }

    pub fn repeated(&mut self, scalar: Value, count: i64) -> Value {
        let shape = Shape::vector(self.shape(scalar).lane, count as usize);
        self.build(Node::Broadcast(scalar), shape)
    }

    pub fn constants(&mut self, lane: Lane, values: impl IntoIterator<Item = i64>) -> Value {
        let lanes: Vec<_> = values.into_iter().map(|value| value as u64).collect();
        let shape = Shape::vector(lane, lanes.len());
        self.constant(lanes, shape)
    }

    /// A mask of `count` lanes, in which the first `limit` are set.
    pub fn first_lanes(&mut self, limit: Value, count: i64) -> Value {
        const STEP: Lane = Lane::Int(32);
        let limit = self.with_int(Binary::MaxS, limit, 0);
        let limit = self.with_int(Binary::MinS, limit, count);
        let limit = self.cast(Cast::Trunc, limit, STEP);
        let (steps, limit) = (self.constants(STEP, 0..count), self.repeated(limit, count));
        self.compare(IntTest::Slt, steps, limit)
    }

    /// The lanes that are set in both masks, where a missing mask has all set.
    pub fn both(&mut self, first: Option<Value>, second: Option<Value>) -> Option<Value> {
        first
            .into_iter()
            .chain(second)
            .reduce(|first, second| self.binary(Binary::And, first, second))
    }
}
