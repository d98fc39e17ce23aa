//! `lower-vector-products`: each product over an iteration space becomes a sum of whole vectors,
//! with one lane-by-lane product for each point that is summed over.
//!
//! Afterwards there is no contraction or outer product.
//!
//! ```text
//! %c = contract %a, %b, %acc over k    =>    %c = %acc + a(i, 0) * b(0, j) + a(i, 1) * b(1, j)
//! ```

use sylvite_verifier::dialects::vector::{self, Contract};

use super::flat::{Axis, Lowering, axes, lane_count, lane_of, positions};
use super::reduce::{combiner, fold, neutralised};
use crate::ir::{Binary, Cast, Node, Outcome, Value};

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    masked(this, None)
}

/// Lowers the op under a mask, which is flat.
pub(super) fn masked(this: &mut Lowering, mask: Option<Value>) -> Outcome {
    let row = match this.code() {
        vector::Contract::CODE => contract(this, mask),
        vector::OuterProduct::CODE => outer_product(this, mask),
        vector::MatrixMultiply::CODE => matrix_multiply(this),
        _ => return Outcome::Keep,
    };
    this.finish(row)
}

/// An iteration space, in which each iterator is kept in the result or summed over.
struct Space {
    extents: Vec<i64>,
    kept: Vec<usize>,
    summed: Vec<usize>,
}

/// A flat operand, and where in it the points of a space lie.
struct Indexed {
    row: Value,
    /// For each lane of the result.
    lanes: Vec<i64>,
    /// For each point that is summed over.
    terms: Vec<i64>,
}

impl Space {
    fn new(extents: Vec<i64>, kept: Vec<usize>) -> Self {
        Self {
            summed: (0..extents.len())
                .filter(|iterator| !kept.contains(iterator))
                .collect(),
            extents,
            kept,
        }
    }

    /// `iterators` index the dimensions that `row` had.
    fn index(&self, row: Value, iterators: &[usize]) -> Indexed {
        let own = axes(
            &iterators
                .iter()
                .map(|&iterator| self.extents[iterator])
                .collect::<Vec<_>>(),
        );
        let axis = |&iterator: &usize| {
            let stride = iterators
                .iter()
                .position(|&known| known == iterator)
                .map_or(0, |at| own[at].stride);
            Axis {
                size: self.extents[iterator],
                stride,
            }
        };
        Indexed {
            row,
            lanes: positions(self.kept.iter().map(axis)),
            terms: positions(self.summed.iter().map(axis)),
        }
    }
}

/// The size of each iterator of a contraction.
pub(super) fn extents(op: Contract) -> Vec<i64> {
    let mut extents = vec![1; op.reductions().len()];
    for operand in 0..2 {
        op.iterators_of(operand)
            .into_iter()
            .zip(op.ty(op.operands()[operand]).shape())
            .for_each(|(iterator, &size)| extents[iterator] = size);
    }
    extents
}

fn times(this: &mut Lowering, left: Value, right: Value) -> Value {
    let operator = if this.shape(left).lane.is_float() {
        Binary::FMul
    } else {
        Binary::Mul
    };
    this.binary(operator, left, right)
}

/// The products at the points that `select` picks from each operand.
fn products(
    this: &mut Lowering,
    factors: &[Indexed; 2],
    masks: &[Indexed],
    select: impl Fn(&mut Lowering, &Indexed) -> Value,
) -> Value {
    let (left, right) = (select(this, &factors[0]), select(this, &factors[1]));
    let product = times(this, left, right);
    masks.iter().fold(product, |product, mask| {
        let mask = select(this, mask);
        neutralised(this, combiner(this), product, mask)
    })
}

/// In the order of MLIR's default lowering: a scalar sum starts from `acc`, and others end with it.
fn sum_of_products(
    this: &mut Lowering,
    factors: &[Indexed; 2],
    masks: &[Indexed],
    acc: Option<Value>,
) -> Value {
    let operator = combiner(this);
    if !this.result_type().is_vector() {
        let all = products(this, factors, masks, |this, operand| {
            this.slice(operand.row, 0, &operand.terms)
        });
        return fold(this, operator, all, acc, false);
    }
    let term = |this: &mut Lowering, at: usize| {
        products(this, factors, masks, |this, operand| {
            this.slice(operand.row, operand.terms[at], &operand.lanes)
        })
    };
    let mut total = term(this, 0);
    for at in 1..factors[0].terms.len() {
        let next = term(this, at);
        total = this.binary(operator, total, next);
    }
    acc.map_or(total, |acc| this.binary(operator, total, acc))
}

fn contract(this: &mut Lowering, mask: Option<Value>) -> Value {
    let op = Contract(this.source());
    let (space, iterators) = (
        Space::new(extents(op), op.iterators_of(2)),
        [op.iterators_of(0), op.iterators_of(1)],
    );
    let lane = lane_of(this.result_type());
    let factors = [0, 1].map(|operand| {
        let row = this.flat_operand(operand);
        let row = if lane.is_float() {
            this.cast(Cast::ExtF, row, lane)
        } else {
            this.resize(Cast::ExtS, row, lane)
        };
        space.index(row, &iterators[operand])
    });
    let mut masks: Vec<_> = this
        .field("masks")
        .into_iter()
        .zip(&iterators)
        .map(|(mask, iterators)| space.index(this.flat(mask), iterators))
        .collect();
    masks.extend(mask.map(|mask| space.index(mask, &(0..space.extents.len()).collect::<Vec<_>>())));
    let acc = this.flat_operand(2);
    sum_of_products(this, &factors, &masks, Some(acc))
}

fn matrix_multiply(this: &mut Lowering) -> Value {
    let [row, inner, column] = [0, 1, 2];
    // The matrices lie column by column, so the row is the iterator that runs fastest.
    let space = Space::new(
        ["lhs_rows", "lhs_columns", "rhs_columns"]
            .map(|name| this.integer(name))
            .into(),
        vec![column, row],
    );
    let factors = [
        space.index(this.flat_operand(0), &[inner, row]),
        space.index(this.flat_operand(1), &[column, inner]),
    ];
    sum_of_products(this, &factors, &[], None)
}

fn outer_product(this: &mut Lowering, mask: Option<Value>) -> Value {
    let space = Space::new(
        [0, 1]
            .map(|operand| lane_count(this.ty(this.operand(operand))))
            .into(),
        vec![0, 1],
    );
    let [left, right] = [0, 1].map(|operand| {
        let factor = space.index(this.flat_operand(operand), &[operand]);
        this.pick(factor.row, factor.lanes)
    });
    let Some(acc) = this.field("acc").first().map(|&acc| this.flat(acc)) else {
        return times(this, left, right);
    };
    let total = match (combiner(this), this.shape(acc)) {
        (Binary::FAdd, shape) => this.build(Node::Fma(left, right, acc), shape),
        (operator, _) => {
            let product = times(this, left, right);
            this.binary(operator, product, acc)
        }
    };
    mask.map_or(total, |mask| this.select(mask, total, acc))
}
