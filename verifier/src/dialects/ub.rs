//! The `ub` dialect: values and places that a program must not rely on.

use crate::ir::constraints::*;
use crate::ir::{Attr, AttrConstraint, AttrKind, AttrSyntax, Dialect, Parametric};

static POISON: Parametric = Parametric::plain("ub.poison");

fn poison() -> Attr {
    Attr::new(AttrKind::Dialect(&POISON, Vec::new()))
}

const KIND: AttrConstraint = defaulted(
    attributes(
        "PoisonAttrInterface instance",
        |attr| *attr == poison(),
        AttrSyntax::Plain,
    ),
    poison,
);

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    attributes: &[&POISON],
    ..Dialect::named("ub")
};

crate::ops! {
    in DIALECT, after crate::dialects::gpu::CODES;

    /// A value of any type, whose contents nothing may depend on.
    Poison = "ub.poison" in SINCE_20 {
        results { result: One(ANY) }
        properties { value: Optional(KIND) }
        traits [Pure]
        format ("attr-dict (`<` $value^ `>`)? `:` type($result)")
    }

    /// Ends a block that the program never comes to the end of.
    Unreachable = "ub.unreachable" in SINCE_22 {
        traits [Terminator]
        format ("attr-dict")
    }
}
