//! Ops that ask the machine something, or write to its output.

use super::common::*;
use crate::diag::Span;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::*;

/// What `vector.print` writes after its value.
pub static PUNCTUATION: EnumDef = EnumDef {
    titles: Some((
        "::mlir::vector::PrintPunctuation",
        "Vector_PrintPunctuation",
    )),
    ..EnumDef::new(
        "vector.punctuation",
        EnumSyntax::Bracketed,
        &[
            ("no_punctuation", 0),
            ("newline", 1),
            ("comma", 2),
            ("open", 3),
            ("close", 4),
        ],
    )
};

// MLIR has no summary for this one.
const PRINTABLE: TypeConstraint = types("", |ty| {
    ty.is_vector() || ty.is_integer() || ty.is_index() || ty.is_float()
});
const ENDING: AttrConstraint = defaulted(
    enumeration!(
        PUNCTUATION,
        "Punctuation for separating vectors or vector elements"
    ),
    || PUNCTUATION.case("newline"),
);
const TEXT: AttrConstraint = AttrConstraint {
    summary: "An Attribute containing a string",
    ..STRING_ATTR
};

crate::ops! {
    in super::DIALECT, after super::mask::CODES;

    /// Prints a value, a string or punctuation.
    Print = "vector.print" {
        operands { source: Optional(PRINTABLE.except(&[(UNTIL_15, ANY)])) }
        properties { punctuation: Optional(ENDING) in SINCE_20, stringLiteral: Optional(TEXT) in SINCE_20 }
        format ("($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) custom<LineBreak>() attr-dict")
        format ("$source attr-dict `:` type($source)") in UNTIL_15
        rules [prints_string_alone]
    }

    /// The factor by which scalable dimensions exceed their base size.
    VScale = "vector.vscale" {
        results { res: One(INDEX) }
        traits [Pure]
        format ("attr-dict")
    }
}

impl Print<'_> {
    /// The name of the punctuation that follows the value.
    pub fn ending(self) -> &'static str {
        self.punctuation()
            .and_then(|ending| PUNCTUATION.case_in(ending))
            .unwrap_or("newline")
    }
}

fn prints_string_alone(op: Print) -> Check {
    require(
        op.stringLiteral().is_none() || (op.source().is_none() && op.ending() == "newline"),
        || StringNotAlone { at: op.span() },
    )
}

crate::diagnostics! {
    /// A string is printed just as it is written, with no value and no punctuation.
    error V0951 StringNotAlone { at: Span }
        message "op failed to verify that `source` or `punctuation` are not set when printing strings"
        at at
        help "print the string with an op of its own"
        wrong (example!(["%x: f32"] "vector.print %x : f32 str \"x is \""))
        right (example!(["%x: f32"] "vector.print str \"x is \"\n  vector.print %x : f32"))
}
