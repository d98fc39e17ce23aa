//! How numbers are written in the input: `%u`, `%d`, `%x`, `%X`, with a precision and `#`.

use std::fmt;

use num_bigint::{BigInt, Sign};

/// The most digits in a number that is read, computed or padded.
pub(super) const MAX_DIGITS: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Notation {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Format {
    pub notation: Notation,
    /// The fewest digits.
    pub precision: usize,
    /// Digits follow `0x`.
    pub prefixed: bool,
}

/// Reads digits that are all valid in `radix`, unless there are too many.
pub(super) fn parse_digits(digits: &[u8], radix: u32) -> Option<BigInt> {
    if digits.len() > MAX_DIGITS {
        return None;
    }
    let small = str::from_utf8(digits)
        .ok()
        .and_then(|digits| u64::from_str_radix(digits, radix).ok());
    small
        .map(BigInt::from)
        .or_else(|| BigInt::parse_bytes(digits, radix))
}

impl Format {
    pub(super) fn is_hex(self) -> bool {
        matches!(self.notation, Notation::LowerHex | Notation::UpperHex)
    }

    fn prefix(self) -> &'static str {
        if self.prefixed { "0x" } else { "" }
    }

    /// The regex for any number in this format.
    pub(super) fn wildcard(self) -> String {
        let (lead, letters) = match self.notation {
            Notation::Unsigned => ("", ""),
            Notation::Signed => ("-?", ""),
            Notation::LowerHex => (self.prefix(), "a-f"),
            Notation::UpperHex => (self.prefix(), "A-F"),
        };
        match self.precision {
            0 => [lead, "[0-9", letters, "]+"].concat(),
            precision => {
                format!("{lead}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{precision}}}")
            }
        }
    }

    /// Writes `value`, unless it is negative and the format has no sign.
    pub(super) fn write(self, value: &BigInt) -> Option<String> {
        let sign = match (value.sign(), self.notation) {
            (Sign::Minus, Notation::Signed) => "-",
            (Sign::Minus, _) => return None,
            _ => "",
        };
        let (magnitude, prefix, width) = (value.magnitude(), self.prefix(), self.precision);
        Some(match self.notation {
            Notation::LowerHex => format!("{prefix}{magnitude:0width$x}"),
            Notation::UpperHex => format!("{prefix}{magnitude:0width$X}"),
            _ => format!("{sign}{magnitude:0width$}"),
        })
    }

    /// Reads text that [`Self::wildcard`] matched.
    pub(super) fn read(self, text: &[u8]) -> Option<BigInt> {
        let radix = if self.is_hex() { 16 } else { 10 };
        match text.strip_prefix(b"-") {
            Some(digits) => parse_digits(digits, radix).map(|magnitude| -magnitude),
            None => parse_digits(text.get(self.prefix().len()..)?, radix),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.prefixed { "%#" } else { "%" })?;
        if self.precision > 0 {
            write!(out, ".{}", self.precision)?;
        }
        out.write_str(match self.notation {
            Notation::Unsigned => "u",
            Notation::Signed => "d",
            Notation::LowerHex => "x",
            Notation::UpperHex => "X",
        })
    }
}
