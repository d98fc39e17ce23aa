//! The instruction sets that nests are compiled for, and the vector operations of each.

use super::machine::Size;
use super::tables;
use crate::Target;
use crate::ir::{Binary, Cast, Lane, Unary};
use crate::passes::{Machine, Operation};
use crate::target::{Family, Feature};

/// What there is besides AVX2.
#[derive(Clone, Copy, Default)]
pub(crate) struct Isa {
    /// Its F, BW, CD, DQ and VL parts.
    pub(super) has_avx512: bool,
    pub(super) has_vbmi: bool,
    pub(super) has_vnni: bool,
}

impl Isa {
    /// `None` if the target leaves all code to Cranelift.
    pub(crate) fn of(target: &Target) -> Option<Self> {
        let is_wide = target.vector_bytes() >= Size::Ymm as u32;
        (target.family() == Some(Family::X86_64) && is_wide).then(|| Self {
            has_avx512: target.has(Feature::Avx512),
            has_vbmi: target.has(Feature::Avx512Vbmi),
            has_vnni: target.has(Feature::Avx512Vnni),
        })
    }

    pub(crate) fn name(self) -> &'static str {
        if self.has_avx512 { "AVX-512" } else { "AVX2" }
    }

    pub(super) fn vector_registers(self) -> usize {
        if self.has_avx512 { 32 } else { 16 }
    }

    pub(crate) fn machine(self) -> Machine {
        let (size, has): (_, fn(_, _) -> _) = match (self.has_avx512, self.has_vbmi) {
            (false, _) => (Size::Ymm, avx2_has),
            (true, false) => (Size::Zmm, avx512_has),
            (true, true) => (Size::Zmm, vbmi_has),
        };
        Machine {
            bytes: size as u32,
            has,
        }
    }
}

fn avx2_has(operation: Operation, lane: Lane) -> bool {
    use Binary::*;
    let bits = lane.bits();
    match operation {
        Operation::Unary(Unary::PairAddS) => matches!(bits, 16 | 32),
        Operation::Unary(Unary::PairAddU) => bits == 16,
        Operation::Unary(operator) => {
            !matches!(operator, Unary::LeadingZeros | Unary::TrailingZeros)
        }
        // These take a few instructions at the widths that have no single one.
        Operation::Binary(Mul | MinS | MinU | MaxS | MaxU) => true,
        Operation::Binary(MulHighS | MulHighU) => matches!(bits, 16 | 32),
        Operation::Binary(Shl | ShrS | ShrU) => bits >= 32,
        Operation::Binary(operator) => tables::direct(Isa::default(), operator, lane).is_some(),
        Operation::UniformShift(_) | Operation::Regroup => true,
        Operation::Convert(Cast::NarrowS | Cast::NarrowU, _) => bits <= 32,
        Operation::Convert(Cast::SToF, _) => bits == 32,
        Operation::Convert(Cast::FToS, to) => to.bits() == 32,
        Operation::Convert(cast, _) => matches!(cast, Cast::ExtF | Cast::TruncF),
        Operation::Gather | Operation::MaskedAccess => bits >= 32,
        Operation::ShortMaskedAccess | Operation::Permute => false,
    }
}

fn avx512_has(operation: Operation, lane: Lane) -> bool {
    let bits = lane.bits();
    match operation {
        Operation::Unary(Unary::LeadingZeros) | Operation::Convert(Cast::SToF, _) => bits >= 32,
        Operation::Convert(Cast::FToS, to) => to.bits() >= 32,
        Operation::Binary(Binary::Shl | Binary::ShrS | Binary::ShrU) | Operation::Permute => {
            bits >= 16
        }
        Operation::MaskedAccess | Operation::ShortMaskedAccess => true,
        _ => avx2_has(operation, lane),
    }
}

fn vbmi_has(operation: Operation, lane: Lane) -> bool {
    operation == Operation::Permute || avx512_has(operation, lane)
}
