//! The features that an object tests its processor for, at run time.

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::isa::CallConv;
use target_lexicon::OperatingSystem;

use crate::target::Feature;
use crate::target::Target;

/// Functions that IR cannot express, which `embedded/x86.mlir` calls. They take their argument in
/// `rcx`, as Windows would pass it, and the others get there through [`FROM_SYSTEM_V`].
const X86_FUNCTIONS: [(&str, &[u8]); 2] = [
    // push rbx; mov eax, ecx; xor ecx, ecx; cpuid; shl rcx, 32; lea rax, [rcx + rbx]; pop rbx; ret
    (
        "sylvite_cpuid",
        b"\x53\x89\xc8\x31\xc9\x0f\xa2\x48\xc1\xe1\x20\x48\x8d\x04\x19\x5b\xc3",
    ),
    // xgetbv; ret
    ("sylvite_xgetbv", b"\x0f\x01\xd0\xc3"),
];
/// mov ecx, edi
const FROM_SYSTEM_V: &[u8] = b"\x89\xf9";

/// Each of [`X86_FUNCTIONS`], with its signature and its code.
pub(super) fn x86_functions(call_conv: CallConv) -> [(&'static str, Signature, Vec<u8>); 2] {
    let words = vec![AbiParam::new(types::I64)];
    let signature = Signature {
        params: words.clone(),
        returns: words,
        call_conv,
    };
    let start = if call_conv == CallConv::WindowsFastcall {
        &[]
    } else {
        FROM_SYSTEM_V
    };
    X86_FUNCTIONS.map(|(name, code)| (name, signature.clone(), [start, code].concat()))
}

/// Its bits in the arguments of `RuntimeFn::HasFeatures`, if the system can tell whether it is there.
fn bits(target: &Target, feature: Feature) -> Option<[u64; 2]> {
    // In `cpuid(1).ecx`, `cpuid(7).ebx` and `xgetbv(0)`.
    let x86 = |ecx: u64, ebx: u64, state| Some([ecx << 32 | ebx, state]);
    // In `cpuid(7).ecx`.
    let extended = |ecx: u64| Some([0, ecx << 32]);
    let is_linux = target.triple().operating_system == OperatingSystem::Linux;
    let hwcap = |bit: u32| is_linux.then_some([1 << bit, 0]);
    match feature {
        Feature::Avx => x86(1 << 28, 0, 0x6),
        Feature::Fma => x86(1 << 12, 0, 0),
        Feature::Avx2 => x86(1 << 29, 1 << 3 | 1 << 5 | 1 << 8, 0),
        Feature::Avx512 => x86(0, 1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1 << 31, 0xe6),
        Feature::Avx512Vbmi => extended(1 << 1),
        Feature::Avx512Vnni => extended(1 << 11),
        Feature::Lse => hwcap(8),
        Feature::RiscvVector => hwcap(21),
        Feature::Z15 => hwcap(15),
        _ => None,
    }
}

pub(super) fn is_detectable(target: &Target, feature: Feature) -> bool {
    bits(target, feature).is_some()
}

/// The arguments of `RuntimeFn::HasFeatures`, unless the target has no feature that can be tested for.
pub(super) fn needed(target: &Target) -> Option<[u64; 2]> {
    let all = target
        .features()
        .filter_map(|feature| bits(target, feature));
    all.reduce(|[a, b], [c, d]| [a | c, b | d])
}
