//! The templates of `print`. One has a piece for each value, which ends in a zero byte and holds
//! one [`placeholder`].

use super::CHECK_VALUES;
use crate::scalar::{Scalar, ScalarType};

/// What stands for a value in a message: its number from 1, the letter of its type, and its bits.
pub(crate) fn placeholder(position: usize, ty: ScalarType) -> [u8; 3] {
    let letter = match ty {
        ScalarType::Handle => b'u',
        _ => ty.name().as_bytes()[0],
    };
    [position as u8 + 1, letter, ty.bits() as u8]
}

/// The words with spaces between them. Each is a text, or else a value of the next of `types`.
pub(crate) fn template(words: &[Option<String>], types: &[ScalarType]) -> Vec<u8> {
    let mut template = Vec::new();
    let mut shown = 0;
    for (position, word) in words.iter().enumerate() {
        template.extend((position > 0).then_some(b' '));
        match word {
            Some(text) => {
                let is_plain = |byte: u8| usize::from(byte) > CHECK_VALUES;
                template.extend(
                    text.bytes()
                        .map(|byte| if is_plain(byte) { byte } else { b' ' }),
                );
            }
            None => {
                template.extend((shown > 0).then_some(0));
                template.extend(placeholder(0, types[shown]));
                shown += 1;
            }
        }
    }
    template.push(0);
    template
}

/// One piece of a template, without its zero, with a value in place.
pub(crate) fn filled(piece: &[u8], bits: u64) -> String {
    let mut types = ScalarType::ALL.into_iter();
    let (before, rest) = piece.split_at(piece.iter().position(|&byte| byte == 1).unwrap_or(0));
    let ty = types.find(|&ty| rest.starts_with(&placeholder(0, ty)));
    let value = Scalar::from_bits(ty.unwrap_or(ScalarType::U64), bits);
    let [before, after] = [before, rest.get(3..).unwrap_or_default()].map(String::from_utf8_lossy);
    format!("{before}{value}{after}")
}
