//! Clauses whose contents are keywords.

use super::Fields;
use crate::diag::{Span, closest};
use crate::dialects::omp::attributes::*;
use crate::dialects::omp::clause_rules::HINTS;
use crate::dialects::omp::maps::bits;
use crate::ir::{Attr, AttrKind, Check, EnumDef, Op, Parsed, Parser, Printer, Type};

/// Help for a word that is none of `known`.
pub(super) fn advice(word: &str, known: impl Iterator<Item = &'static str> + Clone) -> String {
    match closest(word, known.clone()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("write one of `{}`", known.collect::<Vec<_>>().join("`, `")),
    }
}

fn cases(def: &'static EnumDef) -> impl Iterator<Item = &'static str> + Clone {
    def.cases.iter().map(|case| case.0)
}

pub(super) fn value_of(parser: &mut Parser, def: &'static EnumDef) -> Parsed<Attr> {
    let (at, word) = (parser.span(), parser.keyword()?);
    match def.value_of(word) {
        Some(value) => Ok(def.attribute(value)),
        None => parser.fail(UnknownClauseValue {
            at,
            word: word.to_owned(),
            advice: advice(word, cases(def)),
        }),
    }
}

fn case_in(op: Op<'_>, property: &str) -> Option<&'static str> {
    match *op.attribute(property)?.kind() {
        AttrKind::Enum(def, value) => def.case_of(value),
        _ => None,
    }
}

pub(super) fn parse_value(parser: &mut Parser, fields: Fields) -> Check {
    let def = match fields[0] {
        "bind_kind" => &BIND_KIND,
        "cancel_directive" => &CANCELLED_CONSTRUCT,
        "memory_order" => &MEMORY_ORDER_KIND,
        _ => &PROC_BIND_KIND,
    };
    let value = value_of(parser, def)?;
    parser.set(fields[0], value);
    Ok(())
}

pub(super) fn print_value(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    printer.text(case_in(op, fields[0]).unwrap_or_default());
}

/// MLIR takes any other word to mean no kind at all.
pub(super) fn parse_capture(parser: &mut Parser, fields: Fields) -> Check {
    if let Some(kind) = CAPTURE_KIND.value_of(parser.keyword()?) {
        parser.set(fields[0], CAPTURE_KIND.attribute(kind));
    }
    Ok(())
}

pub(super) fn parse_order(parser: &mut Parser, _: Fields) -> Check {
    if ORDER_MODIFIER.value_of(parser.peek()).is_some() {
        let modifier = value_of(parser, &ORDER_MODIFIER)?;
        parser.set("order_mod", modifier);
        parser.expect(":")?;
    }
    let order = value_of(parser, &ORDER_KIND)?;
    parser.set("order", order);
    Ok(())
}

pub(super) fn print_order(printer: &mut Printer, op: Op<'_>, _: Fields) {
    if let Some(modifier) = case_in(op, "order_mod") {
        printer.show(format_args!("{modifier}:"));
    }
    printer.text(case_in(op, "order").unwrap_or_default());
}

pub(super) fn parse_hint(parser: &mut Parser, _: Fields) -> Check {
    let mut hint = 0;
    if !parser.eat("none") {
        let flags = parser.separated(|parser| {
            let (written, word) = (parser.span(), parser.keyword()?);
            match HINTS.iter().position(|&known| known == word) {
                Some(bit) => Ok(1 << bit),
                None => parser.fail(UnknownHint {
                    at: parser.span(),
                    written,
                    word: word.to_owned(),
                    advice: advice(word, HINTS.into_iter()),
                }),
            }
        })?;
        hint = flags.iter().fold(0, |all, flag| all | flag);
    }
    parser.set("hint", Attr::integer(Type::I64, hint));
    Ok(())
}

pub(super) fn print_hint(printer: &mut Printer, op: Op<'_>, _: Fields) {
    let hint = op.attribute("hint").and_then(Attr::as_integer).unwrap_or(0);
    let words: Vec<_> = (0..)
        .zip(HINTS)
        .filter(|(bit, _)| hint >> bit & 1 == 1)
        .map(|(_, word)| word)
        .collect();
    printer.text(&if words.is_empty() {
        "none".to_owned()
    } else {
        words.join(", ")
    });
}

pub(super) fn parse_schedule(parser: &mut Parser, _: Fields) -> Check {
    let (at, written, word) = (parser.op_span(), parser.span(), parser.keyword()?);
    let Some(kind) = SCHEDULE_KIND.value_of(word) else {
        return parser.fail(UnknownSchedule {
            at,
            written,
            advice: advice(word, cases(&SCHEDULE_KIND)),
        });
    };
    parser.set("schedule_kind", SCHEDULE_KIND.attribute(kind));
    if matches!(word, "static" | "dynamic" | "guided") && parser.eat("=") {
        parser.run_format("$schedule_chunk `:` type($schedule_chunk)")?;
    }
    let mut modifiers = Vec::new();
    while parser.eat(",") {
        modifiers.push((parser.span(), parser.keyword()?));
    }
    set_schedule_modifiers(parser, &modifiers)
}

fn set_schedule_modifiers(parser: &mut Parser, modifiers: &[(Span, &str)]) -> Check {
    let at = parser.op_span();
    if let Some(&(extra, _)) = modifiers.get(2) {
        return parser.fail(TooManyModifiers { at, extra });
    }
    if let Some(&(written, word)) = modifiers
        .iter()
        .find(|(_, word)| SCHEDULE_MODIFIER.value_of(word).is_none())
    {
        return parser.fail(UnknownModifier {
            at,
            written,
            word: word.to_owned(),
            advice: advice(word, cases(&SCHEDULE_MODIFIER)),
        });
    }
    let (modifier, is_simd) = match *modifiers {
        [] => return Ok(()),
        [(_, "simd")] => ("none", true),
        [(_, only)] => (only, false),
        [(_, first), (_, "simd")] if first != "simd" => (first, true),
        _ => {
            return parser.fail(ModifierOrder {
                at,
                modifiers: modifiers.iter().map(|modifier| modifier.0).collect(),
            });
        }
    };
    parser.set("schedule_mod", SCHEDULE_MODIFIER.case(modifier));
    if is_simd {
        parser.set("schedule_simd", Attr::unit());
    }
    Ok(())
}

pub(super) fn print_schedule(printer: &mut Printer, op: Op<'_>, _: Fields) {
    printer.text(case_in(op, "schedule_kind").unwrap_or("static"));
    if let &[chunk] = op.operands_named("schedule_chunk") {
        printer.text(" = ");
        printer.value(chunk);
        printer.show(format_args!(" : {}", op.ty(chunk)));
    }
    let simd = op.attribute("schedule_simd").map(|_| "simd");
    for modifier in case_in(op, "schedule_mod").into_iter().chain(simd) {
        printer.show(format_args!(", {modifier}"));
    }
}

/// In the order in which they are printed.
pub(super) const MAP_WORDS: [(&str, i64); 8] = [
    ("always", bits::ALWAYS),
    ("implicit", bits::IMPLICIT),
    ("close", bits::CLOSE),
    ("present", bits::PRESENT),
    ("tofrom", bits::TO | bits::FROM),
    ("from", bits::FROM),
    ("to", bits::TO),
    ("delete", bits::DELETE),
];

/// As in MLIR, any other word (such as `alloc` or `release`) sets no bit.
pub(super) fn parse_map_type(parser: &mut Parser, fields: Fields) -> Check {
    let words = parser.separated(|parser| parser.keyword())?;
    let map_type = MAP_WORDS
        .iter()
        .filter(|(word, _)| words.contains(word))
        .fold(0, |all, (_, bits)| all | bits);
    parser.set(fields[0], Attr::integer(map_type_storage(), map_type));
    Ok(())
}

pub(super) fn print_map_type(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    let map_type = op
        .attribute(fields[0])
        .and_then(Attr::as_integer)
        .unwrap_or(0);
    let (mut left, mut words) = (map_type, Vec::new());
    for (word, bits) in MAP_WORDS {
        if left & bits == bits {
            left &= !bits;
            words.push(word);
        }
    }
    if map_type & (bits::TO | bits::FROM | bits::DELETE) == 0 {
        words.push("exit_release_or_enter_alloc");
    }
    printer.text(&words.join(", "));
}

/// There is only one type that bounds can have, so it is not written.
pub(super) fn set_bounds_type(parser: &mut Parser, fields: Fields) -> Check {
    parser.set_type(fields[0], map_bounds_type());
    Ok(())
}

pub(super) fn print_nothing(_: &mut Printer, _: Op<'_>, _: Fields) {}

crate::diagnostics! {
    /// This clause takes one of a few fixed words.
    error O0901 UnknownClauseValue { at: Span, word: String, advice: String }
        message "invalid clause value: '{word}'"
        at at
        help "{advice}"
        wrong (in_function!("omp.parallel proc_bind(near) { omp.terminator }"))
        right (in_function!("omp.parallel proc_bind(close) { omp.terminator }"))

    /// A hint is `none` alone, or a list of `uncontended`, `contended`, `nonspeculative` and
    /// `speculative`.
    error O0902 UnknownHint { at: Span, written: Span, word: String, advice: String }
        message "{word} is not a valid hint"
        at at
        label written "this one"
        help "{advice}"
        wrong "omp.critical.declare @lock hint(contented)"
        right "omp.critical.declare @lock hint(contended)"

    /// A schedule begins with its kind, which says how iterations are dealt to threads.
    error O0903 UnknownSchedule { at: Span, written: Span, advice: String }
        message " expected schedule kind"
        at at
        label written "this is no kind of schedule"
        help "{advice}"
        wrong (in_function!("omp.wsloop schedule(even) {", nest!(), "}"))
        right (in_function!("omp.wsloop schedule(static) {", nest!(), "}"))

    /// A schedule has at most two modifiers: one about order, and then `simd`.
    error O0904 TooManyModifiers { at: Span, extra: Span }
        message " unexpected modifier(s)"
        at at
        label extra "this is a third"
        help "keep one of `monotonic` and `nonmonotonic`, and then `simd`"
        wrong (in_function!("omp.wsloop schedule(dynamic, none, monotonic, simd) {", nest!(), "}"))
        right (in_function!("omp.wsloop schedule(dynamic, monotonic, simd) {", nest!(), "}"))

    /// The modifiers of a schedule are `none`, `monotonic`, `nonmonotonic` and `simd`.
    error O0905 UnknownModifier { at: Span, written: Span, word: String, advice: String }
        message " unknown modifier type: {word}"
        at at
        label written "this one"
        help "{advice}"
        wrong (in_function!("omp.wsloop schedule(dynamic, monotone) {", nest!(), "}"))
        right (in_function!("omp.wsloop schedule(dynamic, monotonic) {", nest!(), "}"))

    /// Of two modifiers of a schedule, the first is about order and the second is `simd`.
    error O0906 ModifierOrder { at: Span, modifiers: Vec<Span> }
        message " incorrect modifier order"
        at at
        label modifiers "one of the two"
        help "write `monotonic, simd` or `nonmonotonic, simd`"
        wrong (in_function!("omp.wsloop schedule(dynamic, simd, monotonic) {", nest!(), "}"))
        right (in_function!("omp.wsloop schedule(dynamic, monotonic, simd) {", nest!(), "}"))
}
