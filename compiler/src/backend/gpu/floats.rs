//! Comparisons of floats that hold for NaNs, also where a device may assume that there are none.

use super::Language;
use super::program::{Kind, Operand, Operation, Source};
use super::scalarize::Scalarizer;
use crate::ir::{Binary, Cast, FloatTest, IntTest};

impl Scalarizer<'_> {
    /// WebGPU and Vulkan let a device take `x != x` to be false.
    fn may_assume_numbers(&self) -> bool {
        matches!(self.language, Language::Glsl | Language::Wgsl)
    }

    /// Whether `value` is a NaN, or with `wanted` false, whether it is not.
    fn is_nan(&mut self, value: Operand, wanted: bool) -> Operand {
        if let Source::Bits(bits) = value.source {
            let is_nan = match value.kind {
                Kind::Float => f32::from_bits(bits as u32).is_nan(),
                _ => f64::from_bits(bits).is_nan(),
            };
            return Operand::constant(Kind::Bool, (is_nan == wanted).into());
        }
        if !self.may_assume_numbers() {
            let test = if wanted {
                FloatTest::Une
            } else {
                FloatTest::Oeq
            };
            return self.push(Kind::Bool, Operation::CompareFloats(test), &[value, value]);
        }
        let single = match value.kind {
            Kind::Float => value,
            _ => self.push(Kind::Float, Operation::Cast(Cast::TruncF), &[value]),
        };
        let bits = self.reinterpret(single, Kind::Word);
        let magnitude = self.word_binary(Binary::And, bits, Operand::word(i32::MAX as u64));
        let infinity = Operand::word(f32::INFINITY.to_bits().into());
        let test = if wanted { IntTest::Ugt } else { IntTest::Ule };
        self.push(
            Kind::Bool,
            Operation::CompareInts(test),
            &[magnitude, infinity],
        )
    }

    pub(super) fn compare_floats(&mut self, test: FloatTest, a: Operand, b: Operand) -> Operand {
        use FloatTest::{Oeq, Oge, Ogt, Ole, Olt, Ord, Une, Uno};
        match test {
            Une | Uno if a == b => self.is_nan(a, true),
            Oeq | Ord if a == b => self.is_nan(a, false),
            Oeq | Ogt | Oge | Olt | Ole | Une => {
                self.push(Kind::Bool, Operation::CompareFloats(test), &[a, b])
            }
            _ => unreachable!("lowering puts no {test:?} in a kernel"),
        }
    }

    /// `MinNum` or `MaxNum`. The languages' own leave NaNs or the sign of a zero open.
    pub(super) fn extreme(&mut self, operator: Binary, a: Operand, b: Operand) -> Operand {
        let test = if operator == Binary::MinNum {
            FloatTest::Olt
        } else {
            FloatTest::Ogt
        };
        let mut wins = self.compare_floats(test, a, b);
        if self.may_assume_numbers() {
            let is_number = self.is_nan(a, false);
            wins = self.word_binary(Binary::And, wins, is_number);
        }
        let is_alone = self.is_nan(b, true);
        let stays = self.word_binary(Binary::Or, wins, is_alone);
        self.push(a.kind, Operation::Select, &[stays, a, b])
    }
}
