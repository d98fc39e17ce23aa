//! NumPy's `.npy` format. NumPy lists the innermost dimension last.

use std::io::{self, Write};

use npyz::{DType, Endianness, NpyHeader, Order};

pub(super) use crate::array::npy::MAGIC;
use crate::array::npy::{header, type_code};
use crate::array::{Array, dense_strides};
use crate::scalar::ScalarType;

/// Far more than the header of an array of numbers needs. The header's parser sees no more.
const MAX_HEADER_BYTES: usize = 4096;

/// The array takes over the file's memory.
pub(super) fn decode(file: Vec<u8>) -> Result<Array, String> {
    let (header, data) = split_header(&file)?;
    let start = file.len() - data.len();
    let unsupported = || {
        format!(
            "its type {} is not `bool`, an integer or a float of at most 64 bits",
            header.dtype().descr()
        )
    };
    let DType::Plain(code) = header.dtype() else {
        return Err(unsupported());
    };
    let ty = ScalarType::ALL
        .into_iter()
        .find(|ty| code.to_string()[1..] == type_code(*ty))
        .ok_or_else(unsupported)?;
    let shape: Vec<usize> = header
        .shape()
        .iter()
        .map(|extent| *extent as usize)
        .collect();
    let needed = shape
        .iter()
        .fold(ty.bytes(), |bytes, extent| bytes.saturating_mul(*extent));
    data.get(..needed).ok_or_else(|| {
        format!(
            "it is cut short: its shape {shape:?} needs {needed} bytes, and it has {}",
            data.len()
        )
    })?;
    let extents: Vec<usize> = shape.iter().rev().copied().collect();
    let strides = if header.order() == Order::C {
        dense_strides(&extents)
    } else {
        dense_strides(&shape).into_iter().rev().collect()
    };
    let mut array = Array::adopt(ty, &extents, &strides, file, start)?;
    array.fill(|bytes| {
        if code.endianness() != Endianness::of_machine() {
            bytes.chunks_mut(ty.bytes()).for_each(<[u8]>::reverse);
        }
    });
    Ok(array)
}

fn split_header(file: &[u8]) -> Result<(NpyHeader, &[u8]), String> {
    let text = file
        .get(10..file.len().min(MAX_HEADER_BYTES))
        .and_then(|rest| rest.get(..rest.iter().position(|byte| *byte == b'}')?));
    let text = text.ok_or("its header is damaged")?;
    // The parser takes exponential time over nested brackets, and multiplies extents unchecked.
    let numbers = text
        .split(|byte| !byte.is_ascii_digit())
        .filter_map(|digits| str::from_utf8(digits).ok()?.parse::<f64>().ok());
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > 4
        || numbers.map(|number| number.max(1.0)).product::<f64>() > 1e18
    {
        return Err("it is not a plain array of numbers of a usable size".to_owned());
    }
    let (header, data) = file.split_at(header_length(file).ok_or("its header is damaged")?);
    let header =
        NpyHeader::from_reader(&modernized(header)[..]).map_err(|_| "its header is damaged")?;
    Ok((header, data))
}

/// Version 1 counts the bytes of its text in 16 bits, and later ones in 32.
fn header_length(file: &[u8]) -> Option<usize> {
    let length = match *file.get(MAGIC.len()..)? {
        [1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([a, b])),
        [_, _, a, b, c, d, ..] => 12 + u32::from_le_bytes([a, b, c, d]) as usize,
        _ => return None,
    };
    (length <= file.len()).then_some(length)
}

/// The header without the spellings that NumPy reads and `npyz` does not: Python 2's `2L`, and a
/// type such as `=u2` or `u1`, which is in the machine's byte order.
fn modernized(header: &[u8]) -> Vec<u8> {
    let start = if header[MAGIC.len()] == 1 { 10 } else { 12 };
    let mut text = Vec::new();
    for (at, &byte) in header.iter().enumerate().skip(start) {
        let is_quoted = b"'\"".contains(&header[at - 1]);
        match header[at..] {
            [b'L', ..] if header[at - 1].is_ascii_digit() => continue,
            [b'=', ..] if is_quoted => {}
            [b'b' | b'i' | b'u' | b'f', b'0'..=b'9', ..] if is_quoted => {}
            _ => {
                text.push(byte);
                continue;
            }
        }
        text.extend(Endianness::of_machine().to_str().bytes());
        text.extend((byte != b'=').then_some(byte));
    }
    [MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), &text].concat()
}

/// Writes a version 1 file of an array that has no gaps.
pub(super) fn encode(array: &Array, file: &mut dyn Write) -> io::Result<()> {
    file.write_all(&header(array.element_type(), array.extents()))?;
    file.write_all(array.bytes())
}
