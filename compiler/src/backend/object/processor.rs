//! Finds out, at run time, which features the processor has.

use cranelift_codegen::ir::{InstBuilder, Signature, Value, types};
use cranelift_codegen::isa::CallConv;
use cranelift_module::{FuncId, Linkage, Module};
use cranelift_object::ObjectModule;
use target_lexicon::OperatingSystem;

use super::writer::{self, FLAGS, Writer, Written};
use crate::Target;
use crate::target::{Family, Feature};

/// Set in every answer, so that 0 means not yet asked.
const KNOWN: i64 = 1 << 62;
const AT_HWCAP: i64 = 16;
/// The features that Linux reports, with their bits in `AT_HWCAP`.
const HWCAP_BITS: [(Feature, u32); 3] = [
    (Feature::Lse, 8),
    (Feature::RiscvVector, 21),
    (Feature::Z15, 15),
];

/// Each feature's bits in `cpuid(1).ecx`, `cpuid(7).ebx` and `xgetbv(0)`.
const X86_BITS: [(Feature, [i64; 3]); 4] = [
    (Feature::Avx, [1 << 28, 0, 0x6]),
    (Feature::Fma, [1 << 12, 0, 0]),
    (Feature::Avx2, [1 << 29, 1 << 3 | 1 << 5 | 1 << 8, 0]),
    (
        Feature::Avx512,
        [0, 1 << 16 | 1 << 17 | 1 << 30 | 1 << 31, 0xe6],
    ),
];
const OSXSAVE: i64 = 1 << 27;
/// `(leaf) -> ecx << 32 | ebx`: push rbx; mov eax, edi; xor ecx, ecx; cpuid; shl rcx, 32; lea rax, [rcx + rbx]; pop rbx; ret
const CPUID: &[u8] = &[
    0x53, 0x89, 0xf8, 0x31, 0xc9, 0x0f, 0xa2, 0x48, 0xc1, 0xe1, 0x20, 0x48, 0x8d, 0x04, 0x19, 0x5b,
    0xc3,
];
/// `(register) -> eax`: mov ecx, edi; xgetbv; ret
const XGETBV: &[u8] = &[0x89, 0xf9, 0x0f, 0x01, 0xd0, 0xc3];

pub(super) fn is_detectable(target: &Target, feature: Feature) -> bool {
    let is_linux = target.triple().operating_system == OperatingSystem::Linux;
    feature.family() == Some(Family::X86_64)
        || (is_linux && HWCAP_BITS.iter().any(|(known, _)| *known == feature))
}

/// The features of `target` that can be tested for, as the bits that [`define`]'s function gives.
pub(super) fn needed(target: &Target) -> i64 {
    target
        .features()
        .filter(|feature| is_detectable(target, *feature))
        .map(|feature| 1 << feature as u32)
        .sum()
}

/// Defines a function that gives the processor's features, and asks only once.
pub(super) fn define(module: &mut ObjectModule, family: Option<Family>) -> Written<FuncId> {
    let is_x86 = family == Some(Family::X86_64);
    let instructions = is_x86
        .then(|| {
            Written::Ok([
                machine_code(module, "sylvite.cpuid", CPUID)?,
                machine_code(module, "sylvite.xgetbv", XGETBV)?,
            ])
        })
        .transpose()?;
    let remembered = writer::data(module, Err(8))?;
    writer::local(module, "sylvite.features", 0, |writer, _| {
        let address = writer.address_of(remembered);
        let earlier = writer.builder.ins().atomic_load(types::I64, FLAGS, address);
        writer.leave_if(earlier, |_| [earlier]);
        let tests = match instructions {
            Some(instructions) => x86_tests(writer, instructions),
            None => linux_tests(writer, family),
        };
        let mut found = writer.word(KNOWN);
        for (feature, is_present) in tests {
            let bit = writer.word(1 << feature as u32);
            let with = writer.builder.ins().bor(found, bit);
            found = writer.builder.ins().select(is_present, with, found);
        }
        writer.builder.ins().atomic_store(FLAGS, found, address);
        [found]
    })
}

fn machine_code(module: &mut ObjectModule, name: &str, bytes: &[u8]) -> Written<FuncId> {
    let signature = Signature {
        call_conv: CallConv::SystemV,
        ..writer::signature(module, &[types::I64], &[types::I64])
    };
    let id = module.declare_function(name, Linkage::Local, &signature)?;
    module.define_function_bytes(id, 1, bytes, &[])?;
    Ok(id)
}

fn x86_tests(writer: &mut Writer<'_>, [cpuid, xgetbv]: [FuncId; 2]) -> Vec<(Feature, Value)> {
    let [zero, one, seven, half] = [0, 1, 7, 32].map(|value| writer.word(value));
    let (basic, extended) = (writer.call(cpuid, &[one]), writer.call(cpuid, &[seven]));
    let (basic, enabled) = (
        writer.builder.ins().ushr(basic, half),
        writer.variable(zero),
    );
    let may_ask = writer.has_bits(basic, OSXSAVE);
    writer.when(may_ask, |writer| {
        let state = writer.call(xgetbv, &[zero]);
        writer.builder.def_var(enabled, state);
    });
    let registers = [basic, extended, writer.builder.use_var(enabled)];
    let test = |(feature, masks): (Feature, [i64; 3])| {
        let [a, b, c] =
            [0, 1, 2].map(|position| writer.has_bits(registers[position], masks[position]));
        let both = writer.builder.ins().band(a, b);
        (feature, writer.builder.ins().band(both, c))
    };
    X86_BITS.into_iter().map(test).collect()
}

fn linux_tests(writer: &mut Writer<'_>, family: Option<Family>) -> Vec<(Feature, Value)> {
    let query = writer.word(AT_HWCAP);
    let capabilities = writer.call_c("getauxval", &[query], Some(types::I64));
    let own = HWCAP_BITS
        .into_iter()
        .filter(|(feature, _)| feature.family() == family);
    own.map(|(feature, bit)| (feature, writer.has_bits(capabilities, 1 << bit)))
        .collect()
}
