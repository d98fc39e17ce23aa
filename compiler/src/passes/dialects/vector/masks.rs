//! `lower-vector-masks`: makes masks, and moves the mask of a `vector.mask` into its op.
//!
//! Afterwards there is no `vector.mask`, and each mask is a constant or a comparison.
//!
//! ```text
//! %m = vector.create_mask %n : vector<4xi1>    =>    %m = [0, 1, 2, 3] < %n
//! vector.mask %m { reduction <add>, %v }       =>    reduction <add>, (select %m, %v, 0)
//! ```

use sylvite_verifier::dialects::vector::{self, Mask};
use sylvite_verifier::ir::{Attr, OPERAND_SEGMENTS};

use super::flat::{Axis, Lowering, coordinates, positions};
use super::reduce::{combiner, neutralised};
use super::{contract, transfer};
use crate::ir::{Binary, Lane, Outcome, Type, Value};

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    match this.code() {
        vector::ConstantMask::CODE => {
            let sizes = this.integers("mask_dim_sizes");
            let is_set =
                |point: Vec<i64>| point.iter().zip(&sizes).all(|(at, size)| at < size).into();
            let lanes = coordinates(mask_shape(this)).map(is_set);
            let row = this.constants(Lane::BOOL, lanes);
            this.finish(row)
        }
        vector::CreateMask::CODE => create(this),
        vector::Mask::CODE => unwrap(this),
        _ => Outcome::Keep,
    }
}

/// A 0-D mask is made as if it had one dimension.
fn mask_shape(this: &Lowering) -> &'static [i64] {
    Some(this.result_type().shape())
        .filter(|shape| !shape.is_empty())
        .unwrap_or(&[1])
}

fn create(this: &mut Lowering) -> Outcome {
    let shape = mask_shape(this);
    let along = |this: &mut Lowering, dimension: usize| {
        let line = this.first_lanes(this.operand(dimension), shape[dimension]);
        this.pick(
            line,
            positions(shape.iter().enumerate().map(|(at, &size)| Axis {
                size,
                stride: (at == dimension).into(),
            })),
        )
    };
    let mut mask = along(this, 0);
    for dimension in 1..shape.len() {
        let next = along(this, dimension);
        mask = this.binary(Binary::And, mask, next);
    }
    this.finish(mask)
}

fn unwrap(this: &mut Lowering) -> Outcome {
    let (block, passed) = (
        this.source().entry_block(0),
        this.field("passthru").first().copied(),
    );
    if let Some(inner) = Mask(this.source()).masked().map(|inner| inner.id) {
        let mask = this.flat_operand(0);
        this.visit(inner);
        let mut inner = Lowering::new(this, inner);
        if let Outcome::Replace(new) = apply(&mut inner, mask, passed) {
            let old = inner.source().result();
            this.replace(old, new);
        }
    }
    let terminator = *this
        .module
        .op_ids(block)
        .last()
        .expect("the region ends with a yield");
    this.visit(terminator);
    for (result, yielded) in this
        .source()
        .results()
        .to_vec()
        .into_iter()
        .zip(this.ir().operands(terminator).to_vec())
    {
        this.replace(result, yielded);
    }
    Outcome::Erase
}

/// Appends what the op does under a flat mask.
fn apply(this: &mut Lowering, mask: Value, passed: Option<Value>) -> Outcome {
    let (id, mut operands) = (this.id, this.source().operands().to_vec());
    match this.code() {
        vector::Contract::CODE | vector::OuterProduct::CODE => {
            return contract::masked(this, Some(mask));
        }
        vector::Reduction::CODE | vector::MultiReduction::CODE => {
            let row = this.flat_operand(0);
            let row = neutralised(this, combiner(this), row, mask);
            operands[0] = this.shaped(row, this.ty(operands[0]));
        }
        vector::Gather::CODE => {
            let at = operands.len() - 2;
            operands[at] = narrowed(this, operands[at], mask);
        }
        _ => match this.field("mask")[..] {
            [own] => {
                *operands.last_mut().expect("the mask is an operand") = narrowed(this, own, mask)
            }
            _ => {
                let ty = this
                    .source()
                    .parent()
                    .map(|outer| outer.ty(outer.operands()[0]))
                    .expect("the op is in a vector.mask");
                operands.push(this.shaped(mask, ty));
            }
        },
    }
    let results = this.module.types(this.source().results());
    let new = this.recreate(id, &operands, &results);
    this.keep(new);
    if let [first, second, third, _] = this.integers(OPERAND_SEGMENTS)[..] {
        this.module.set_attribute(
            new,
            OPERAND_SEGMENTS,
            Attr::dense_array(Type::I32, &[first, second, third, 1]),
        );
    }
    let Some(&result) = this.ir().results(new).first() else {
        return Outcome::Erase;
    };
    let Some(passed) = passed else {
        return Outcome::Replace(result);
    };
    let (mask, read, passed) = (
        transfer::in_vector_order(this, mask),
        this.flat(result),
        this.flat(passed),
    );
    let row = this.select(mask, read, passed);
    this.finish(row)
}

/// An op's own mask, without the lanes that the flat one leaves out.
fn narrowed(this: &mut Lowering, own: Value, mask: Value) -> Value {
    let row = this.flat(own);
    let row = this.binary(Binary::And, row, mask);
    this.shaped(row, this.ty(own))
}
