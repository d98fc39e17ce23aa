//! Cranelift's settings for a target, and the vector operations that it has there.

use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::OperatingSystem::{IOS, TvOS, WatchOS};
use target_lexicon::{
    Aarch64Architecture, Architecture, BinaryFormat, Environment, Riscv64Architecture,
};

use crate::ir::{Binary, Cast, Lane, Unary};
use crate::passes::{Machine, Operation};
use crate::target::Target;
use crate::target::{Family, Feature};

/// The widest vectors that Cranelift has.
pub(super) const VECTOR_BYTES: u32 = 16;

pub(crate) fn machine(target: &Target) -> Machine {
    Machine {
        bytes: target.vector_bytes().min(VECTOR_BYTES),
        has: match target.family() {
            Some(Family::X86_64) => x86_has,
            _ => has,
        },
    }
}

fn x86_has(operation: Operation, lane: Lane) -> bool {
    has(operation, lane) || operation == Operation::Binary(Binary::MulRound) && lane.bits() == 16
}

/// This keeps to what WebAssembly needs, which each of Cranelift's back ends has.
fn has(operation: Operation, lane: Lane) -> bool {
    use Binary::*;
    let bits = lane.bits();
    match operation {
        Operation::Unary(Unary::CountOnes) => bits == 8,
        Operation::Unary(operator) if operator.is_fixed_point() => false,
        Operation::Unary(operator) => {
            !matches!(operator, Unary::LeadingZeros | Unary::TrailingZeros)
        }
        Operation::Binary(Add | Sub | And | Or | Xor | FAdd | FSub | FMul | FDiv)
        | Operation::Binary(Lesser | Greater)
        | Operation::UniformShift(_)
        | Operation::Regroup => true,
        Operation::Binary(SatAddS | SatAddU | SatSubS | SatSubU | AverageCeil) => bits <= 16,
        Operation::Convert(Cast::NarrowS | Cast::NarrowU, _) => bits <= 32,
        Operation::Binary(Mul) => bits > 8,
        Operation::Binary(MinS | MinU | MaxS | MaxU) => bits < 64,
        Operation::Binary(MulHighS | MulHighU | SatMulRound) => bits == 16,
        Operation::Convert(Cast::SToF, _) => bits == 32,
        Operation::Convert(Cast::FToS, to) => bits == 32 && to.bits() == 32,
        Operation::Convert(cast, _) => matches!(cast, Cast::ExtF | Cast::TruncF),
        _ => false,
    }
}

fn flags_of(feature: Feature) -> &'static [&'static str] {
    match feature {
        Feature::Avx => &["has_avx"],
        Feature::Fma => &["has_fma"],
        Feature::Avx2 => &["has_avx2", "has_bmi1", "has_bmi2", "has_lzcnt"],
        Feature::Avx512 => &["has_avx512f", "has_avx512vl", "has_avx512dq"],
        Feature::Lse => &["has_lse"],
        Feature::RiscvVector => &["has_v", "zvl128b"],
        Feature::Zba => &["has_zba"],
        Feature::Zbb => &["has_zbb"],
        Feature::Z15 => &["has_mie3", "has_vxrs_ext2"],
        _ => &[],
    }
}

/// `None` if Cranelift has no back end for the target.
pub(crate) fn isa(target: &Target, is_for_object: bool) -> Option<OwnedTargetIsa> {
    // Cranelift takes these triples, but writes little-endian code and floating-point instructions.
    if matches!(
        target.triple().architecture,
        Architecture::Aarch64(Aarch64Architecture::Aarch64be)
            | Architecture::Riscv64(Riscv64Architecture::Riscv64imac)
    ) {
        return None;
    }
    let mut triple = target.triple().clone();
    let is_device = matches!(triple.operating_system, IOS(_) | TvOS(_) | WatchOS(_));
    if is_device
        && triple.architecture == Architecture::X86_64
        && triple.environment == Environment::Unknown
    {
        // Rust's triples leave out that this can only be a simulator.
        triple.environment = Environment::Sim;
    }
    let switch = |is_on| if is_on { "true" } else { "false" };
    let shared = [
        // Its optimiser reorders ops in a way that spills, and the passes have done its work.
        ("opt_level", "none"),
        ("enable_verifier", switch(cfg!(debug_assertions))),
        // COFF has no table of addresses for position-independent code to use.
        (
            "is_pic",
            switch(is_for_object && triple.binary_format != BinaryFormat::Coff),
        ),
        ("unwind_info", switch(is_for_object)),
        ("enable_multi_ret_implicit_sret", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    let mut flags = settings::builder();
    shared
        .into_iter()
        .try_for_each(|(name, value)| flags.set(name, value))
        .expect("Cranelift has these settings");
    let baseline: &[_] = if target.family()? == Family::X86_64 {
        &[
            "has_sse3",
            "has_ssse3",
            "has_sse41",
            "has_sse42",
            "has_popcnt",
        ]
    } else if is_for_object
        && target.family()? == Family::Aarch64
        && triple.binary_format == BinaryFormat::Elf
    {
        &["use_bti"]
    } else {
        &[]
    };
    let mut builder = isa::lookup(triple).ok()?;
    let mut features = baseline.iter().chain(target.features().flat_map(flags_of));
    features
        .try_for_each(|name| builder.enable(name))
        .expect("Cranelift has these features");
    builder.finish(settings::Flags::new(flags)).ok()
}

/// The same target, with the register allocator that makes one pass.
pub(super) fn with_single_pass(isa: &dyn TargetIsa) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    (isa.flags().iter())
        .try_for_each(|flag| flags.set(flag.name, &flag.value_string()))
        .and_then(|()| flags.set("regalloc_algorithm", "single_pass"))
        .expect("Cranelift has these settings");
    let quick = isa::Builder::from_target_isa(isa).finish(settings::Flags::new(flags));
    quick.expect("it has been made once")
}
