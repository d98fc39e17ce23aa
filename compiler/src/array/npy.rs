//! The header of NumPy's `.npy` format, which lists the innermost dimension last.

use crate::scalar::ScalarType;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// Such as `u2`, which follows the byte order.
pub(crate) fn type_code(ty: ScalarType) -> String {
    let kind = match ty {
        ScalarType::Bool => 'b',
        _ if ty.is_float() => 'f',
        _ if ty.is_signed() => 'i',
        _ => 'u',
    };
    format!("{kind}{}", ty.bytes())
}

/// What precedes the elements in a file of version 1. They have no gaps, and this machine's byte order.
pub(crate) fn header(ty: ScalarType, extents: &[usize]) -> Vec<u8> {
    let shape: String = extents
        .iter()
        .rev()
        .map(|extent| format!("{extent}, "))
        .collect();
    let order = match ty.bytes() {
        1 => '|',
        _ if cfg!(target_endian = "big") => '>',
        _ => '<',
    };
    let text = format!(
        "{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({}), }}",
        type_code(ty),
        shape.trim_end()
    );
    let prefix = MAGIC.len() + 4;
    let length = (prefix + text.len() + 1).next_multiple_of(64) - prefix;
    let text = format!("{text:width$}\n", width = length - 1);
    [
        MAGIC,
        &[1, 0],
        &(length as u16).to_le_bytes(),
        text.as_bytes(),
    ]
    .concat()
}
