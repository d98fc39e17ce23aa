//! Clauses whose contents are keywords.

use super::Fields;
use crate::diag::{Span, closest};
use crate::dialects::omp::attributes::*;
use crate::dialects::omp::clause_rules::HINTS;
use crate::dialects::omp::maps::bits;
use crate::dialects::shared::parse_operand;
use crate::ir::{Attr, AttrKind, Check, EnumDef, Op, Parsed, Parser, Printer, Type};
use crate::version::{ALWAYS, SINCE_22, Version, Versions};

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

/// Each word with its flags, in the order in which they are printed.
const MAP_WORDS: [(&str, &[&str], Versions); 21] = [
    ("always", &["always"], ALWAYS),
    ("implicit", &["implicit"], ALWAYS),
    ("ompx_hold", &["ompx_hold"], SINCE_22),
    ("close", &["close"], ALWAYS),
    ("present", &["present"], ALWAYS),
    ("tofrom", &["to", "from"], ALWAYS),
    ("from", &["from"], ALWAYS),
    ("to", &["to"], ALWAYS),
    ("delete", &["del"], ALWAYS),
    ("return_param", &["return_param"], SINCE_22),
    ("storage", &["storage"], SINCE_22),
    ("private", &["priv"], SINCE_22),
    ("literal", &["literal"], SINCE_22),
    ("attach", &["attach"], SINCE_22),
    ("attach_always", &["attach_always"], SINCE_22),
    ("attach_none", &["attach_none"], SINCE_22),
    ("attach_auto", &["attach_auto"], SINCE_22),
    ("ref_ptr", &["ref_ptr"], SINCE_22),
    ("ref_ptee", &["ref_ptee"], SINCE_22),
    ("ref_ptr_ptee", &["ref_ptr_ptee"], SINCE_22),
    ("is_device_ptr", &["is_device_ptr"], SINCE_22),
];

/// The words of `map_clauses` in a version, with their bits.
pub(super) fn map_words(version: Version) -> impl Iterator<Item = (&'static str, i64)> {
    let words = MAP_WORDS
        .into_iter()
        .filter(move |word| word.2.contains(version));
    words.map(|(word, flags, _)| {
        let bits: u64 = flags
            .iter()
            .filter_map(|flag| MAP_FLAGS.value_of(flag))
            .sum();
        (word, bits as i64)
    })
}

/// As in MLIR, any other word (such as `alloc` or `release`) sets no bit.
pub(super) fn parse_map_type(parser: &mut Parser, fields: Fields) -> Check {
    let words = parser.separated(|parser| parser.keyword())?;
    let map_type = map_words(parser.version())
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
    for (word, bits) in map_words(op.module.version()) {
        if left & bits == bits {
            left &= !bits;
            words.push(word);
        }
    }
    if op.is_in(SINCE_22) {
        words.extend((map_type == 0).then_some("none"));
    } else if map_type & (bits::TO | bits::FROM | bits::DELETE) == 0 {
        words.push("exit_release_or_enter_alloc");
    }
    printer.text(&words.join(", "));
}

/// There is only one type that bounds can have, so it is not written.
pub(super) fn set_bounds_type(parser: &mut Parser, fields: Fields) -> Check {
    parser.set_type(fields[0], map_bounds_type());
    Ok(())
}

/// Nor is the type of a loop's handle.
pub(super) fn set_cli_type(parser: &mut Parser, fields: Fields) -> Check {
    parser.set_type(fields[0], cli_type());
    Ok(())
}

/// `strict, %n: i64`.
pub(super) fn parse_granularity(parser: &mut Parser, fields: Fields) -> Check {
    let clause = fields[0];
    if let Some(word) = parser.eat_keyword() {
        let def = if clause == "grainsize" {
            &GRAINSIZE_TYPE
        } else {
            &NUM_TASKS_TYPE
        };
        let written = parser.last_span();
        parser.expect(",")?;
        let Some(modifier) = def.value_of(word) else {
            return parser.fail(UnknownGranularity {
                at: parser.span(),
                written,
                clause,
                word: word.to_owned(),
            });
        };
        parser.set(fields[1], def.attribute(modifier));
    }
    parse_operand(parser, clause)?;
    let ty = parser.colon_type()?;
    parser.set_type(clause, ty);
    Ok(())
}

pub(super) fn print_granularity(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    if let Some(modifier) = case_in(op, fields[1]) {
        printer.show(format_args!("{modifier}, "));
    }
    printer.typed_value(op.operands_named(fields[0])[0]);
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

    /// The only modifier of `grainsize` and of `num_tasks` is `strict`.
    error O0907 UnknownGranularity { at: Span, written: Span, clause: &'static str, word: String }
        message "invalid {clause} modifier : '{word}'"
        at at
        label written "this one"
        help "write `strict`, or leave it out"
        wrong (in_22!(in_function!("omp.taskloop grainsize(exact, %n : i64) {", nest!(), "}")))
        right (in_22!(in_function!("omp.taskloop grainsize(strict, %n : i64) {", nest!(), "}")))
}
