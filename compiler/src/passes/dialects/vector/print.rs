//! `lower-vector-prints`: prints the rows of a vector one by one, with the brackets between them.
//!
//! Afterwards no `vector.print` has a vector of several dimensions.
//!
//! ```text
//! print %m : vector<2x3xi32>    =>    print "( ";  print row 0;  print ", ";  print row 1;  print " )"
//! ```

use sylvite_verifier::dialects::vector::{PUNCTUATION, Print};
use sylvite_verifier::ir::{self, Signedness, TypeKind};

use super::flat::{Lowering, lane_count};
use crate::ir::{Cast, Lane, Outcome, Type, Value};

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    let Some((value, ending)) =
        Print::cast(this.source()).and_then(|op| Some((op.source()?, op.ending())))
    else {
        return Outcome::Keep;
    };
    let ty = this.ty(value);
    // Signedness is dropped later, but an `index` prints as unsigned too.
    let is_unsigned = is_unsigned(this.source());
    if !is_unsigned && (!ty.is_vector() || ty.rank() == 1) {
        return Outcome::Keep;
    }
    let row = this.flat(value);
    let (row, ty) = if is_unsigned {
        (
            this.resize(Cast::ExtU, row, Lane::Index),
            ty.with_element(Type::INDEX),
        )
    } else {
        (row, ty)
    };
    print_part(this, row, 0, ty, ending);
    Outcome::Erase
}

/// Whether the op prints unsigned integers.
pub(super) fn is_unsigned(op: ir::Op) -> bool {
    let printed = Print::cast(op).and_then(Print::source);
    printed.is_some_and(|value| {
        matches!(
            op.ty(value).element().kind(),
            TypeKind::Integer(_, Signedness::Unsigned)
        )
    })
}

fn print(this: &mut Lowering, value: Option<Value>, ending: &str) {
    this.op(Print::DEF)
        .operands(value.as_slice())
        .set("punctuation", PUNCTUATION.case(ending))
        .finish();
}

/// Prints the lanes from `start` on as a value of type `ty`.
fn print_part(this: &mut Lowering, row: Value, start: i64, ty: Type, ending: &str) {
    let count = lane_count(ty);
    if ty.rank() <= 1 {
        let lanes = this.pick(row, start..start + count);
        let value = this.shaped(
            lanes,
            if ty.is_vector() {
                Type::vector(&[count], ty.element())
            } else {
                ty
            },
        );
        return print(this, Some(value), ending);
    }
    let (parts, part) = (ty.shape()[0], Type::vector(&ty.shape()[1..], ty.element()));
    print(this, None, "open");
    for number in 0..parts {
        print_part(
            this,
            row,
            start + number * lane_count(part),
            part,
            if number + 1 < parts { "comma" } else { "close" },
        );
    }
    print(this, None, ending);
}
