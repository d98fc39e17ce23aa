//! Error messages, as templates that code in the object fills in.
//!
//! In a template, a byte from 1 to 4 stands for that value, and the next byte gives its format.
//! `snprintf` is of no use, since Cranelift cannot call a variadic function on every system.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use cranelift_frontend::Variable;
use cranelift_module::FuncId;
use cranelift_object::ObjectModule;
use sylvite_verifier::diag::{Diagnostic, Sources};

use super::services::System;
use super::writer::{self, FLAGS, Writer, Written};
use crate::lower::abi::CHECK_VALUES;
use crate::pipeline::ScalarType;

/// The size of `sylvite_error`.
const MESSAGE_BYTES: i64 = 512;
/// The most that one step of formatting writes, with the final zero.
const STEP_BYTES: i64 = 40;
/// A lower format is a signed integer of that many bits.
const UNSIGNED: u8 = 65;
const SINGLE: u8 = 66;
const DOUBLE: u8 = 67;
/// Unicode's noncharacters mark the values until the user's text has been cleaned.
const FIRST_MARK: u32 = 0xfdd0;

/// The template of the diagnostic that `describe` makes from values of these types.
pub(super) fn template(
    types: &[ScalarType],
    sources: &Sources,
    describe: impl FnOnce(&[String]) -> Diagnostic,
) -> Vec<u8> {
    let marks: Vec<String> = (FIRST_MARK..)
        .take(types.len())
        .filter_map(char::from_u32)
        .map(String::from)
        .collect();
    let diagnostic = describe(&marks);
    let place = sources
        .locate(diagnostic.primary.span)
        .map(|at| format!("{}:{}:{}: ", sources.name(at.file), at.line, at.column));
    let text = format!(
        "{}error[{}]: {}",
        place.unwrap_or_default(),
        diagnostic.code,
        diagnostic.message
    );
    let encode = |character: char| {
        let position = u32::from(character).wrapping_sub(FIRST_MARK);
        match types.get(position as usize) {
            Some(ScalarType::F32) => vec![position as u8 + 1, SINGLE],
            Some(ScalarType::F64) => vec![position as u8 + 1, DOUBLE],
            Some(ty) => vec![
                position as u8 + 1,
                if ty.is_signed() {
                    ty.bits() as u8
                } else {
                    UNSIGNED
                },
            ],
            None if character.is_control() => vec![b' '],
            None => character.to_string().into_bytes(),
        }
    };
    text.chars().flat_map(encode).collect()
}

/// Defines `report(error, template, values)`, which does nothing if `error` is null.
pub(super) fn define_report(module: &mut ObjectModule, system: System) -> Written<FuncId> {
    writer::local(module, "sylvite.report", 3, |writer, arguments| {
        let [error, template, values] = *arguments else {
            unreachable!("it takes three arguments")
        };
        let is_null = writer.compare(error, IntCC::Equal, 0);
        writer.leave_if(is_null, |_| []);
        let (from, to, limit) = (
            writer.variable(template),
            writer.variable(error),
            writer.add(error, MESSAGE_BYTES - STEP_BYTES),
        );
        let next = |writer: &mut Writer<'_>| {
            let (byte, end) = (take(writer, from), writer.builder.use_var(to));
            let (is_more, has_room) = (
                writer.compare(byte, IntCC::NotEqual, 0),
                writer
                    .builder
                    .ins()
                    .icmp(IntCC::UnsignedLessThan, end, limit),
            );
            (writer.builder.ins().band(is_more, has_room), byte)
        };
        writer.repeat(next, |writer, byte| {
            let [is_text, is_value] = [IntCC::UnsignedGreaterThan, IntCC::UnsignedLessThanOrEqual]
                .map(|test| writer.compare(byte, test, CHECK_VALUES as i64));
            writer.when(is_text, |writer| put(writer, to, byte));
            writer.when(is_value, |writer| {
                let (format, size) = (take(writer, from), writer.word(8));
                let offset = writer.builder.ins().imul(byte, size);
                let after = writer.builder.ins().iadd(values, offset);
                let bits = writer.builder.ins().load(types::I64, FLAGS, after, -8);
                put_value(writer, to, bits, format, system);
            });
        });
        let zero = writer.word(0);
        put(writer, to, zero);
        []
    })
}

fn advance(writer: &mut Writer<'_>, cursor: Variable, amount: i64) -> Value {
    let before = writer.builder.use_var(cursor);
    let after = writer.add(before, amount);
    writer.builder.def_var(cursor, after);
    before
}

fn take(writer: &mut Writer<'_>, from: Variable) -> Value {
    let address = advance(writer, from, 1);
    writer.builder.ins().uload8(types::I64, FLAGS, address, 0)
}

fn put(writer: &mut Writer<'_>, to: Variable, byte: Value) {
    let address = advance(writer, to, 1);
    writer.builder.ins().istore8(FLAGS, byte, address, 0);
}

fn put_value(writer: &mut Writer<'_>, to: Variable, bits: Value, format: Value, system: System) {
    let is_signed = writer.compare(format, IntCC::UnsignedLessThan, UNSIGNED.into());
    writer.when(is_signed, |writer| {
        // Shifts count modulo the width, so this is 64 less the bits.
        let unused = writer.builder.ins().ineg(format);
        let raised = writer.builder.ins().ishl(bits, unused);
        let value = writer.builder.ins().sshr(raised, unused);
        let (is_negative, minus) = (
            writer.compare(value, IntCC::SignedLessThan, 0),
            writer.word(b'-'.into()),
        );
        writer.when(is_negative, |writer| put(writer, to, minus));
        let magnitude = writer.builder.ins().iabs(value);
        put_digits(writer, to, magnitude);
    });
    let convert = match system {
        System::Posix(_) => Some("gcvt"),
        System::Windows => Some("_gcvt"),
        System::Other => None,
    };
    // With no C library, a float shows as its bits.
    let is_unsigned = writer.compare(
        format,
        if convert.is_some() {
            IntCC::Equal
        } else {
            IntCC::UnsignedGreaterThanOrEqual
        },
        UNSIGNED.into(),
    );
    writer.when(is_unsigned, |writer| put_digits(writer, to, bits));
    for (convert, (wanted, digits)) in convert.into_iter().cycle().zip([(SINGLE, 7), (DOUBLE, 16)])
    {
        let is_wanted = writer.compare(format, IntCC::Equal, wanted.into());
        writer.when(is_wanted, |writer| {
            let (value, digits, end) = (
                as_double(writer, bits, wanted == SINGLE),
                writer.int(digits),
                writer.builder.use_var(to),
            );
            writer.call_c(convert, &[value, digits, end], None);
            writer.repeat(|writer| (take(writer, to), ()), |_, ()| {});
            advance(writer, to, -1);
        });
    }
}

fn as_double(writer: &mut Writer<'_>, bits: Value, is_single: bool) -> Value {
    let slot = writer.stack(1);
    if !is_single {
        writer.store(slot, 0, bits);
        return writer.builder.ins().load(types::F64, FLAGS, slot, 0);
    }
    writer.builder.ins().istore32(FLAGS, bits, slot, 0);
    let single = writer.builder.ins().load(types::F32, FLAGS, slot, 0);
    writer.builder.ins().fpromote(types::F64, single)
}

fn put_digits(writer: &mut Writer<'_>, to: Variable, value: Value) {
    let (one, ten) = (writer.word(1), writer.word(10));
    let (scale, tenth) = (writer.variable(one), writer.builder.ins().udiv(value, ten));
    let is_small = |writer: &mut Writer<'_>| {
        let power = writer.builder.use_var(scale);
        (
            writer
                .builder
                .ins()
                .icmp(IntCC::UnsignedLessThanOrEqual, power, tenth),
            power,
        )
    };
    writer.repeat(is_small, |writer, power| {
        let greater = writer.builder.ins().imul(power, ten);
        writer.builder.def_var(scale, greater);
    });
    writer.repeat(
        |writer| (writer.builder.use_var(scale), writer.builder.use_var(scale)),
        |writer, power| {
            let (leading, lesser) = (
                writer.builder.ins().udiv(value, power),
                writer.builder.ins().udiv(power, ten),
            );
            let digit = writer.builder.ins().urem(leading, ten);
            let character = writer.add(digit, b'0'.into());
            put(writer, to, character);
            writer.builder.def_var(scale, lesser);
        },
    );
}
