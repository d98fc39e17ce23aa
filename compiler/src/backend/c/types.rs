//! The C names of types, and constants of them.
//!
//! Integers are unsigned, so that they wrap. An op that reads one as signed says so with a cast.

use crate::abi::CType;
use crate::ir::{Lane, Layout, Shape, Type};
use crate::scalar::ScalarType;

/// The type of a value of the IR, up to where its name goes. A function is its address.
pub(super) fn value_type(ty: Type) -> Option<String> {
    match (Shape::of(ty), Layout::of(ty)) {
        (Some(shape), _) if shape.lane.fills_bytes() || shape.lane == Lane::BOOL => {
            Some(name(shape) + " ")
        }
        (_, Some(layout)) if layout.is_flat() => Some(lane_name(layout.element) + " *"),
        _ => ty.signature().map(|_| "u64 ".to_owned()),
    }
}

/// The same for what the user's C sees. A half float is its bits.
pub(in crate::backend) fn c_type(ty: CType) -> String {
    match ty {
        CType::Array => "const sylvite_buffer *".to_owned(),
        CType::Scalar(ScalarType::Bool) => "bool ".to_owned(),
        CType::Scalar(ScalarType::F32) => "float ".to_owned(),
        CType::Scalar(ScalarType::F64) => "double ".to_owned(),
        CType::Scalar(ScalarType::Handle) => "void *".to_owned(),
        CType::Scalar(ty) => format!(
            "{}int{}_t ",
            if ty.is_signed() { "" } else { "u" },
            ty.bits()
        ),
    }
}

/// A value of a C type, as the IR holds it.
pub(super) fn passed(ty: CType, value: &str) -> String {
    let cast = if ty.scalar() == ScalarType::Handle {
        "(uintptr_t)"
    } else {
        ""
    };
    format!("{cast}{value}")
}

/// The reverse.
pub(super) fn received(ty: CType, value: &str) -> String {
    format!("({}){}", c_type(ty).trim_end(), passed(ty, value))
}

/// Of parameters.
pub(super) fn list(parameters: impl Iterator<Item = impl AsRef<str>>) -> String {
    let parameters: Vec<_> = parameters.map(|it| it.as_ref().to_owned()).collect();
    if parameters.is_empty() {
        "void".to_owned()
    } else {
        parameters.join(", ")
    }
}

/// `u8` to `u64`, `f32` or `f64`. A half float is kept as its bits, and a truth value as 0 or 1.
pub(super) fn lane_name(lane: Lane) -> String {
    let letter = if lane.is_float() && !lane.is_half() {
        'f'
    } else {
        'u'
    };
    format!("{letter}{}", lane.bytes() * 8)
}

/// Such as `f32` or `u8x16`.
pub(super) fn name(shape: Shape) -> String {
    let lanes = if shape.is_vector {
        format!("x{}", shape.lanes)
    } else {
        String::new()
    };
    lane_name(shape.lane) + &lanes
}

/// The signed integers of the same size.
pub(super) fn signed_name(shape: Shape) -> String {
    format!("i{}", &name(shape)[1..])
}

/// `value`, an integer of this shape, read as signed.
pub(super) fn signed(value: &str, shape: Shape) -> String {
    let digits = value
        .strip_prefix("(u64)")
        .unwrap_or(value)
        .trim_end_matches(['u', 'l']);
    match digits.parse::<u64>() {
        _ if shape.lane == Lane::BOOL => format!("(-(i8){value})"),
        Ok(bits) if bits < shape.lane.sign_bit() => digits.to_owned(),
        // A loop's counter is signed already.
        _ if value.starts_with("(u64)") && shape.lane.bits() == 64 => {
            value["(u64)".len()..].to_owned()
        }
        _ => format!("({}){value}", signed_name(shape)),
    }
}

pub(super) fn literal(bits: u64, lane: Lane) -> String {
    let decimal = match lane {
        Lane::F32 => Some(f32::from_bits(bits as u32))
            .filter(|it| it.is_finite())
            .map(|it| format!("{it:?}f")),
        Lane::F64 => Some(f64::from_bits(bits))
            .filter(|it| it.is_finite())
            .map(|it| format!("{it:?}")),
        _ if lane.bits() == 64 && lane.signed(bits) < 0 => {
            Some(format!("-{}ull", bits.wrapping_neg()))
        }
        _ => Some(format!(
            "{bits}{}",
            if lane.bits() == 64 { "ull" } else { "u" }
        )),
    };
    match decimal {
        Some(text) if text.starts_with('-') => format!("({text})"),
        Some(text) => text,
        None => format!("BITS(f{0}, u{0}, {bits:#x}u)", lane.bits()),
    }
}

/// The definitions of the vector types of up to `bytes` bytes.
pub(super) fn vector_definitions(bytes: u32) -> String {
    let mut text = String::new();
    for element in [
        "u8", "i8", "u16", "i16", "u32", "i32", "f32", "u64", "i64", "f64",
    ] {
        let size = element[1..].parse::<u32>().map_or(1, |bits| bits / 8);
        let counts = (1..)
            .map(|power| 1 << power)
            .take_while(|lanes| lanes * size <= bytes);
        let definitions: Vec<_> = counts
            .map(|lanes| format!("VECTOR({element}, {lanes});"))
            .collect();
        text += &(definitions.join(" ") + "\n");
    }
    text
}

/// `text` as a string literal.
pub(super) fn string(text: &[u8]) -> String {
    let escape = |byte: u8| match byte {
        // A question mark could start a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!(
        "\"{}\"",
        text.iter().copied().map(escape).collect::<String>()
    )
}

/// `name` with `_` for whatever an identifier cannot hold.
pub(super) fn identifier(name: &str) -> String {
    let letters = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if letters.starts_with(|c: char| c.is_ascii_alphabetic()) {
        letters
    } else {
        format!("v{letters}")
    }
}
