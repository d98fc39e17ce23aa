//! The floating-point formats of the builtin types, and how their values are written.

use super::{FloatKind, Type, TypeKind};

/// What the largest exponent, or the negative zero, is used for.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    Ieee,
    /// No infinity; all ones is NaN.
    AllOnesNan,
    /// No infinity; the negative zero is NaN.
    NegativeZeroNan,
    Finite,
}

#[derive(Clone, Copy)]
pub(super) struct FloatFormat {
    pub name: &'static str,
    pub width: u32,
    exponent: u32,
    fraction: u32,
    bias: i32,
    specials: Specials,
}

const fn format(
    name: &'static str,
    exponent: u32,
    fraction: u32,
    bias: i32,
    specials: Specials,
) -> FloatFormat {
    FloatFormat {
        name,
        width: 1 + exponent + fraction,
        exponent,
        fraction,
        bias,
        specials,
    }
}

const FORMATS: [FloatFormat; 18] = [
    format("f32", 8, 23, 127, Specials::Ieee),
    format("f64", 11, 52, 1023, Specials::Ieee),
    format("f16", 5, 10, 15, Specials::Ieee),
    format("bf16", 8, 7, 127, Specials::Ieee),
    format("tf32", 8, 10, 127, Specials::Ieee),
    // It stores the leading bit of the significand too.
    FloatFormat {
        width: 80,
        ..format("f80", 15, 63, 16383, Specials::Ieee)
    },
    format("f128", 15, 112, 16383, Specials::Ieee),
    format("f8E5M2", 5, 2, 15, Specials::Ieee),
    format("f8E4M3", 4, 3, 7, Specials::Ieee),
    format("f8E3M4", 3, 4, 3, Specials::Ieee),
    format("f8E4M3FN", 4, 3, 7, Specials::AllOnesNan),
    format("f8E5M2FNUZ", 5, 2, 16, Specials::NegativeZeroNan),
    format("f8E4M3FNUZ", 4, 3, 8, Specials::NegativeZeroNan),
    format("f8E4M3B11FNUZ", 4, 3, 11, Specials::NegativeZeroNan),
    // It has no sign and no zero.
    FloatFormat {
        width: 8,
        ..format("f8E8M0FNU", 8, 0, 127, Specials::AllOnesNan)
    },
    format("f6E2M3FN", 2, 3, 1, Specials::Finite),
    format("f6E3M2FN", 3, 2, 3, Specials::Finite),
    format("f4E2M1FN", 2, 1, 1, Specials::Finite),
];

fn ones(count: u32) -> u128 {
    (1 << count) - 1
}

/// `value` times a power of two that may itself be out of range.
fn scaled(value: f64, power: i32) -> f64 {
    value * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
}

impl FloatFormat {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }

    pub(super) fn of(ty: Type) -> Option<&'static Self> {
        match *ty.kind() {
            TypeKind::Float(FloatKind::F32) => Some(&FORMATS[0]),
            TypeKind::Float(FloatKind::F64) => Some(&FORMATS[1]),
            TypeKind::Float(FloatKind::F16) => Some(&FORMATS[2]),
            TypeKind::Float(FloatKind::Other(name, _)) => Self::named(name),
            _ => None,
        }
    }

    pub(super) fn ty(&self) -> Type {
        match self.name {
            "f16" => Type::F16,
            "f32" => Type::F32,
            "f64" => Type::F64,
            name => Type::new(TypeKind::Float(FloatKind::Other(name, self.width))),
        }
    }

    fn sign(&self) -> u128 {
        if self.fraction == 0 {
            0
        } else {
            1 << (self.width - 1)
        }
    }

    /// The nearest value's bits.
    pub(super) fn encode(&self, value: f64) -> u128 {
        match self.name {
            "f64" => return value.to_bits().into(),
            "f32" => return (value as f32).to_bits().into(),
            _ => {}
        }
        let (magnitude, all) = (
            self.magnitude_bits(value.abs()),
            ones(self.exponent + self.fraction),
        );
        let magnitude = match self.specials {
            Specials::Ieee => magnitude.min(ones(self.exponent) << self.fraction),
            Specials::AllOnesNan | Specials::Finite => magnitude.min(all),
            Specials::NegativeZeroNan if magnitude > all => return self.sign(),
            Specials::NegativeZeroNan if magnitude == 0 => return 0,
            Specials::NegativeZeroNan => magnitude,
        };
        let stored = match magnitude >> self.fraction {
            exponent @ 1.. if self.width == 80 => exponent << 64 | 1 << 63 | magnitude & ones(63),
            _ => magnitude,
        };
        stored
            | if value.is_sign_negative() {
                self.sign()
            } else {
                0
            }
    }

    /// As if the exponent field had no upper limit.
    fn magnitude_bits(&self, value: f64) -> u128 {
        if value == 0.0 || !value.is_finite() {
            return if value == 0.0 { 0 } else { u128::MAX };
        }
        let leading = match value.to_bits() >> 52 {
            0 => value.to_bits().ilog2() as i32 - 1074,
            biased => biased as i32 - 1023,
        };
        let exponent = leading.max(i32::from(self.fraction > 0) - self.bias);
        let significand = scaled(value, self.fraction as i32 - exponent).round_ties_even() as u128;
        ((((exponent + self.bias) as u128) << self.fraction) + significand)
            .saturating_sub(1 << self.fraction)
    }

    /// The value, if it is finite and a double holds it exactly.
    fn decode(&self, bits: u128) -> Option<f64> {
        match self.name {
            "f64" => return Some(f64::from_bits(bits as u64)).filter(|value| value.is_finite()),
            "f32" => {
                return Some(f32::from_bits(bits as u32).into())
                    .filter(|value: &f64| value.is_finite());
            }
            _ => {}
        }
        let magnitude = bits & !self.sign();
        let field = magnitude >> (self.fraction + u32::from(self.width == 80));
        let is_special = match self.specials {
            Specials::Ieee => field == ones(self.exponent),
            Specials::AllOnesNan => magnitude == ones(self.exponent + self.fraction),
            Specials::NegativeZeroNan => bits == self.sign(),
            Specials::Finite => false,
        };
        let is_normal = field > 0 || self.fraction == 0;
        let significand = magnitude & ones(self.fraction) | u128::from(is_normal) << self.fraction;
        let exponent = if is_normal { field as i32 } else { 1 } - self.bias - self.fraction as i32;
        let value = if significand == 0 {
            0.0
        } else {
            scaled(significand as f64, exponent)
        };
        let value = if bits & self.sign() == 0 {
            value
        } else {
            -value
        };
        (!is_special && value.is_finite() && self.encode(value) == bits).then_some(value)
    }

    /// As MLIR writes it: six digits if those are enough, else all of them, else hexadecimal.
    pub(super) fn text(&self, bits: u128) -> String {
        let decimal = self
            .decode(bits)
            .and_then(|value| self.decimal(value, bits));
        decimal.unwrap_or_else(|| {
            format!(
                "0x{bits:0digits$X}",
                digits = self.width.div_ceil(4) as usize
            )
        })
    }

    fn decimal(&self, value: f64, bits: u128) -> Option<String> {
        let short = format!("{value:.5e}");
        if short.parse().is_ok_and(|read| self.encode(read) == bits) {
            let (digits, exponent) = short.split_once('e')?;
            return Some(format!("{digits}0e{:+03}", exponent.parse::<i32>().ok()?));
        }
        let precision = 2 + (self.fraction as usize + 1) * 59 / 196;
        let full = format!("{:.*e}", precision - 1, value.abs());
        let (digits, exponent) = full.split_once('e')?;
        let (digits, exponent) = (digits.replace('.', ""), exponent.parse::<i32>().ok()?);
        let (digits, sign) = (
            digits.trim_end_matches('0'),
            if value < 0.0 { "-" } else { "" },
        );
        let whole = exponent + 1;
        if exponent < -3 || whole - digits.len() as i32 > 3 || whole > precision as i32 {
            let rest = if digits.len() > 1 { &digits[1..] } else { "0" };
            Some(format!("{sign}{}.{rest}E{exponent:+}", &digits[..1]))
        } else if whole <= 0 {
            Some(format!("{sign}0.{}{digits}", "0".repeat(-whole as usize)))
        } else {
            let (integer, fraction) = digits.split_at_checked(whole as usize)?;
            (!fraction.is_empty()).then(|| format!("{sign}{integer}.{fraction}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_finite_value_of_the_small_formats_survives_printing() {
        for format in FORMATS.iter().filter(|format| format.width <= 16) {
            for bits in (0..1 << format.width).step_by(if format.width == 16 { 7 } else { 1 }) {
                let text = format.text(bits);
                if !text.starts_with("0x") {
                    assert_eq!(
                        format.encode(text.parse().unwrap()),
                        bits,
                        "{text} : {}",
                        format.name
                    );
                }
            }
        }
    }

    #[test]
    fn rounding_agrees_with_the_half_crate() {
        let format = FloatFormat::named("f16").unwrap();
        for value in [0.1, -65519.0, 65520.0, 2.9e-8, 3.0e-8, 6.1e-5, 1e300] {
            assert_eq!(
                format.encode(value),
                half::f16::from_f64(value).to_bits().into(),
                "{value}"
            );
        }
    }
}
