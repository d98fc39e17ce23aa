//! Integers of every width, in registers of 32 or 64 bits.

use super::program::{Kind, Operand, Operation, Source};
use super::scalarize::Scalarizer;
use crate::ir::{Binary, Cast, IntTest, Lane, Unary};

/// The bits of its register that an integer leaves unused.
fn spare_bits(lane: Lane) -> u64 {
    Kind::of(lane).bits().saturating_sub(lane.bits()).into()
}

impl Scalarizer<'_> {
    fn with_constant(&mut self, operator: Binary, value: Operand, bits: u64) -> Operand {
        self.word_binary(operator, value, Operand::constant(value.kind, bits))
    }

    fn zero_extended(&mut self, value: Operand) -> Operand {
        match (value.kind, value.source) {
            (Kind::Bool, Source::Bits(bit)) => Operand::word(bit),
            (Kind::Bool, _) => self.push(
                Kind::Word,
                Operation::Select,
                &[value, Operand::word(1), Operand::word(0)],
            ),
            _ => value,
        }
    }

    fn extended(&mut self, value: Operand, lane: Lane, is_signed: bool) -> Operand {
        let value = self.zero_extended(value);
        if !is_signed {
            return value;
        }
        let raised = self.with_constant(Binary::Shl, value, spare_bits(lane));
        self.with_constant(Binary::ShrS, raised, spare_bits(lane))
    }

    /// The low bits of a register, as an integer of `lane`'s width.
    pub(super) fn truncate(&mut self, value: Operand, lane: Lane) -> Operand {
        let is_narrowing = value.kind == Kind::Long && Kind::of(lane) != Kind::Long;
        let value = if is_narrowing {
            self.push(Kind::Word, Operation::Cast(Cast::Trunc), &[value])
        } else {
            value
        };
        let low = if spare_bits(lane) == 0 {
            value
        } else {
            self.with_constant(Binary::And, value, lane.mask())
        };
        if lane == Lane::BOOL {
            self.push(
                Kind::Bool,
                Operation::CompareInts(IntTest::Ne),
                &[low, Operand::word(0)],
            )
        } else {
            low
        }
    }

    pub(super) fn compare(&mut self, test: IntTest, lane: Lane, a: Operand, b: Operand) -> Operand {
        let operands = [a, b].map(|value| self.extended(value, lane, test.is_signed()));
        self.push(Kind::Bool, Operation::CompareInts(test), &operands)
    }

    pub(super) fn integer_binary(
        &mut self,
        operator: Binary,
        lane: Lane,
        a: Operand,
        b: Operand,
    ) -> Operand {
        if matches!(operator, Binary::And | Binary::Or | Binary::Xor) {
            return self.word_binary(operator, a, b);
        }
        let is_signed = operator.is_signed() || operator == Binary::FloorDiv;
        let (a, b) = (
            self.extended(a, lane, is_signed),
            self.extended(b, lane, is_signed && !operator.is_shift()),
        );
        let result = if operator == Binary::FloorDiv {
            self.floor_quotient(a, b)
        } else {
            self.word_binary(operator, a, b)
        };
        let stays_narrow = matches!(
            operator,
            Binary::DivU | Binary::ShrU | Binary::MinU | Binary::MaxU
        ) && lane != Lane::BOOL;
        if stays_narrow {
            result
        } else {
            self.truncate(result, lane)
        }
    }

    /// By a positive divisor. Flipping the bits of a negative dividend makes it positive.
    fn floor_quotient(&mut self, a: Operand, b: Operand) -> Operand {
        let sign = self.with_constant(Binary::ShrS, a, u64::from(a.kind.bits()) - 1);
        let flipped = self.word_binary(Binary::Xor, a, sign);
        let quotient = self.word_binary(Binary::DivU, flipped, b);
        self.word_binary(Binary::Xor, quotient, sign)
    }

    pub(super) fn integer_unary(&mut self, operator: Unary, lane: Lane, a: Operand) -> Operand {
        let (kind, a) = (a.kind, self.extended(a, lane, operator == Unary::Abs));
        match operator {
            Unary::Abs => {
                let negated = self.word_binary(Binary::Sub, Operand::constant(kind, 0), a);
                let magnitude = self.word_binary(Binary::MaxS, a, negated);
                self.truncate(magnitude, lane)
            }
            Unary::TrailingZeros => {
                let (below, flipped) = (
                    self.with_constant(Binary::Sub, a, 1),
                    self.with_constant(Binary::Xor, a, lane.mask()),
                );
                let zeros = self.word_binary(Binary::And, below, flipped);
                self.push(kind, Operation::Unary(Unary::CountOnes), &[zeros])
            }
            Unary::LeadingZeros if spare_bits(lane) > 0 => {
                let count = self.push(kind, Operation::Unary(operator), &[a]);
                self.with_constant(Binary::Sub, count, spare_bits(lane))
            }
            _ => self.push(kind, Operation::Unary(operator), &[a]),
        }
    }

    pub(super) fn cast(&mut self, cast: Cast, from: Lane, to: Lane, value: Operand) -> Operand {
        let kind = Kind::of(to);
        match cast {
            Cast::Trunc => self.truncate(value, to),
            Cast::Bits => self.reinterpret(value, kind),
            Cast::ExtS | Cast::ExtU => {
                let value = self.extended(value, from, cast == Cast::ExtS);
                match cast {
                    _ if value.kind != kind => self.push(kind, Operation::Cast(cast), &[value]),
                    Cast::ExtS => self.truncate(value, to),
                    _ => value,
                }
            }
            Cast::SToF | Cast::UToF => {
                let value = self.extended(value, from, cast == Cast::SToF);
                self.push(kind, Operation::Cast(cast), &[value])
            }
            Cast::NarrowS | Cast::NarrowU => unreachable!("only passes make {cast:?}"),
            Cast::FToS | Cast::FToU | Cast::ExtF | Cast::TruncF => {
                self.push(kind, Operation::Cast(cast), &[value])
            }
        }
    }
}
