//! A dialect of one op and one rule, declared outside the crate.
//!
//! `cargo run --example toy_dialect < file.mlir` verifies a file that uses it, and prints it.

use std::io::{self, Read};

use sylvite_verifier::diag::{Format, Sink, Sources, Span, render};
use sylvite_verifier::dialects;
use sylvite_verifier::ir::constraints::{I64_ATTR, INTEGER_LIKE};
use sylvite_verifier::ir::{self, Check, Dialect, ParseOptions, Style, require};

static TOY: Dialect = Dialect {
    ops: &[OPS],
    catalogue: &[CATALOGUE],
    ..Dialect::named("toy")
};

sylvite_verifier::ops! {
    in TOY, after dialects::CODES;

    /// Rotates the bits of an integer to the left.
    Rotate = "toy.rotate" {
        operands { input: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        properties { amount: One(I64_ATTR) }
        traits [Pure, SameOperandsAndResultType]
        format ("$input `by` $amount attr-dict `:` type($result)")
        rules [turns_less_than_once]
    }
}

fn turns_less_than_once(op: Rotate) -> Check {
    let width = op.ty(op.input()).element().bits().unwrap_or(64).into();
    let amount = op.amount().as_integer().unwrap_or(0);
    require((0..width).contains(&amount), || TooFar {
        width,
        at: op.attribute_span("amount"),
    })
}

sylvite_verifier::diagnostics! {
    /// A rotation is by less than the width.
    error Y0001 TooFar { width: i64, at: Span }
        message "op rotates by less than {width} bits"
        at at
        wrong "%x = arith.constant 1 : i8\n%y = toy.rotate %x by 8 : i8"
        right "%x = arith.constant 1 : i8\n%y = toy.rotate %x by 7 : i8"
}

/// The module's text, or else the errors.
fn reprint(text: &str) -> Result<String, String> {
    let mut options = ParseOptions::default();
    options.registry.add(&TOY);
    let mut sources = Sources::new();
    let mut sink = Sink::new();
    let file = sources.add("input", text);
    match ir::read(&sources, sources.span(file), &options, &mut sink) {
        Some(module) => Ok(ir::print(&module, Style::Custom)),
        None => Err(render(sink.diagnostics(), &sources, Format::Short)),
    }
}

fn main() -> io::Result<()> {
    let mut text = String::new();
    io::stdin().read_to_string(&mut text)?;
    print!("{}", reprint(&text).map_err(io::Error::other)?);
    Ok(())
}

#[test]
fn the_op_is_read_verified_and_printed() {
    Rotate::DEF.assert_well_formed();
    let printed = reprint(CATALOGUE[0].right).unwrap();
    assert!(printed.contains("%0 = toy.rotate %c1_i8 by 7 : i8"));
    assert_eq!(
        reprint(CATALOGUE[0].wrong).unwrap_err(),
        "input:2:23: error: 'toy.rotate' op rotates by less than 8 bits\n"
    );
}
