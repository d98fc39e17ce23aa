//! The dialect's enumerations, and its constraints on attributes.

use super::types::Signature;
use crate::enumeration;
use crate::ir::constraints::{attributes, defaulted, is_integer_of};
use crate::ir::{
    Attr, AttrConstraint, AttrSyntax, Check, EnumDef, EnumSyntax, Op, Parser, Printer, SINCE_22,
    Type,
};

const fn flags(name: &'static str, cases: &'static [(&'static str, u64)]) -> EnumDef {
    EnumDef {
        separator: Some(", "),
        ..EnumDef::new(name, EnumSyntax::Bracketed, cases)
    }
}

/// Numbers the words from 0.
const fn numbered<const N: usize>(words: [&'static str; N]) -> [(&'static str, u64); N] {
    let (mut cases, mut at) = ([("", 0); N], 0);
    while at < N {
        cases[at] = (words[at], at as u64);
        at += 1;
    }
    cases
}

/// What `llvm.icmp` tests.
pub static INTEGER_PREDICATE: EnumDef = EnumDef::new(
    "llvm.icmp",
    EnumSyntax::Integer,
    &numbered([
        "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge",
    ]),
);
/// What `llvm.fcmp` tests.
pub static FLOAT_PREDICATE: EnumDef = EnumDef::new(
    "llvm.fcmp",
    EnumSyntax::Integer,
    &numbered([
        "_false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult",
        "ule", "une", "uno", "_true",
    ]),
);
/// How `llvm.atomicrmw` combines.
pub static ATOMIC_OPERATION: EnumDef = EnumDef::new(
    "llvm.atomicrmw",
    EnumSyntax::Integer,
    &numbered([
        "xchg",
        "add",
        "sub",
        "_and",
        "nand",
        "_or",
        "_xor",
        "max",
        "min",
        "umax",
        "umin",
        "fadd",
        "fsub",
        "fmax",
        "fmin",
        "uinc_wrap",
        "udec_wrap",
        "usub_cond",
        "usub_sat",
    ]),
);
/// The memory orders.
pub static ORDERING: EnumDef = EnumDef::new(
    "llvm.ordering",
    EnumSyntax::Integer,
    &[
        ("not_atomic", 0),
        ("unordered", 1),
        ("monotonic", 2),
        ("acquire", 4),
        ("release", 5),
        ("acq_rel", 6),
        ("seq_cst", 7),
    ],
);
pub(super) static VISIBILITY: EnumDef = EnumDef::new(
    "llvm.visibility",
    EnumSyntax::Integer,
    &numbered(["", "hidden", "protected"]),
);
pub(super) static UNNAMED_ADDRESS: EnumDef = EnumDef::new(
    "llvm.unnamed_addr",
    EnumSyntax::Integer,
    &numbered(["", "local_unnamed_addr", "unnamed_addr"]),
);
pub(super) static LINKAGE: EnumDef = EnumDef::new(
    "llvm.linkage",
    EnumSyntax::Bracketed,
    &numbered([
        "external",
        "private",
        "internal",
        "available_externally",
        "linkonce",
        "weak",
        "common",
        "appending",
        "extern_weak",
        "linkonce_odr",
        "weak_odr",
    ]),
);
pub(super) static CONVENTION: EnumDef = EnumDef::new(
    "llvm.cconv",
    EnumSyntax::Bracketed,
    &numbered([
        "ccc",
        "fastcc",
        "coldcc",
        "cc_10",
        "cc_11",
        "anyregcc",
        "preserve_mostcc",
        "preserve_allcc",
        "swiftcc",
        "cxx_fast_tlscc",
        "tailcc",
        "cfguard_checkcc",
        "swifttailcc",
        "x86_stdcallcc",
        "x86_fastcallcc",
        "arm_apcscc",
        "arm_aapcscc",
        "arm_aapcs_vfpcc",
        "msp430_intrcc",
        "x86_thiscallcc",
        "ptx_kernelcc",
        "ptx_devicecc",
        "spir_funccc",
        "spir_kernelcc",
        "intel_ocl_bicc",
        "x86_64_sysvcc",
        "win64cc",
        "x86_vectorcallcc",
        "hhvmcc",
        "hhvm_ccc",
        "x86_intrcc",
        "avr_intrcc",
        "avr_signalcc",
        "avr_builtincc",
        "amdgpu_vscc",
        "amdgpu_gscc",
        "amdgpu_pscc",
        "amdgpu_cscc",
        "amdgpu_kernelcc",
        "x86_regcallcc",
        "amdgpu_hscc",
        "msp430_builtincc",
        "amdgpu_lscc",
        "amdgpu_escc",
        "aarch64_vectorcallcc",
        "wasm_emscripten_invokecc",
        "amdgpu_gfxcc",
        "m68k_intrcc",
    ]),
);
pub(super) static TAIL_CALL: EnumDef = EnumDef::new(
    "llvm.tailcallkind",
    EnumSyntax::Bracketed,
    &numbered(["none", "tail", "musttail", "notail"]),
);
static OVERFLOW: EnumDef = flags("llvm.overflow", &[("none", 0), ("nsw", 1), ("nuw", 2)]);
static NO_WRAP: EnumDef = EnumDef {
    separator: Some("|"),
    ..EnumDef::new(
        "llvm.getelementptr",
        EnumSyntax::Bare,
        &[
            ("none", 0),
            ("inbounds", 3),
            ("inbounds_flag", 1),
            ("nusw", 2),
            ("nuw", 4),
        ],
    )
};
static FAST_MATH: EnumDef = flags(
    "llvm.fastmath",
    &[
        ("none", 0),
        ("nnan", 1),
        ("ninf", 2),
        ("nsz", 4),
        ("arcp", 8),
        ("contract", 16),
        ("afn", 32),
        ("reassoc", 64),
        ("fast", 127),
    ],
);

pub(super) static ENUMERATIONS: &[&EnumDef] =
    &[&CONVENTION, &FAST_MATH, &LINKAGE, &OVERFLOW, &TAIL_CALL];

macro_rules! first_by_default {
    ($def:ident, $summary:literal) => {
        defaulted(enumeration!($def, $summary), || $def.attribute(0))
    };
}

pub(super) const CONVENTION_ATTR: AttrConstraint =
    first_by_default!(CONVENTION, "LLVM Calling Convention specification");
pub(super) const FAST_MATH_ATTR: AttrConstraint =
    first_by_default!(FAST_MATH, "LLVM fastmath flags");
pub(super) const LINKAGE_ATTR: AttrConstraint = enumeration!(LINKAGE, "LLVM Linkage specification");
pub(super) const EXTERNAL_BY_DEFAULT: AttrConstraint =
    defaulted(LINKAGE_ATTR, || LINKAGE.attribute(0));
pub(super) const ORDERING_ATTR: AttrConstraint =
    enumeration!(ORDERING, "Atomic ordering for LLVM's memory model");
pub(super) const OVERFLOW_ATTR: AttrConstraint =
    OVERFLOW_FLAGS.except(&[(SINCE_22, OVERFLOW_BITS)]);
const OVERFLOW_FLAGS: AttrConstraint = first_by_default!(OVERFLOW, "LLVM integer overflow flags");
/// The generic form of MLIR 22 has the flags as a number.
const OVERFLOW_BITS: AttrConstraint = OVERFLOW_FLAGS
    .of_class(|attr| attr.as_integer().is_some() || OVERFLOW.value_in(attr).is_some());
pub(super) const NO_WRAP_ATTR: AttrConstraint = defaulted(
    attributes(
        "32-bit signless integer attribute",
        |attr| is_integer_of(attr, Type::I32),
        AttrSyntax::Number(Type::I32),
    ),
    || Attr::integer(Type::I32, 0),
);
pub(super) const TAIL_CALL_ATTR: AttrConstraint =
    first_by_default!(TAIL_CALL, "LLVM Calling Convention specification");
pub(super) const UNNAMED_ADDRESS_ATTR: AttrConstraint =
    enumeration!(UNNAMED_ADDRESS, "LLVM GlobalValue UnnamedAddr");
pub(super) const VISIBILITY_ATTR: AttrConstraint =
    first_by_default!(VISIBILITY, "LLVM GlobalValue Visibility");

pub(super) const SIGNATURE_ATTR: AttrConstraint = attributes(
    "type attribute of LLVM function type",
    |attr| attr.as_type().and_then(Signature::of).is_some(),
    AttrSyntax::Plain,
)
.of_class(|attr| attr.as_type().is_some());
pub(super) const ADDRESS_SPACE_ATTR: AttrConstraint = attributes(
    "32-bit signless integer attribute whose value is non-negative",
    |attr| attr.ty() == Some(Type::I32) && attr.as_integer().is_some_and(|space| space >= 0),
    AttrSyntax::Number(Type::I32),
);

/// Reads a case that may be left out, which then is the first.
pub(super) fn parse_modifier(parser: &mut Parser, property: &'static str, def: &'static EnumDef) {
    let written = def.value_of(parser.peek()).filter(|_| parser.at_keyword());
    if written.is_some() {
        parser.advance();
    }
    parser.set(property, def.attribute(written.unwrap_or(0)));
}

pub(super) fn print_modifier(
    printer: &mut Printer,
    op: Op<'_>,
    property: &str,
    def: &'static EnumDef,
) {
    if let Some(case) = case_of(op, property, def).filter(|&case| case != def.cases[0].0) {
        printer.show(format_args!(" {case}"));
    }
}

pub(super) fn case_of(op: Op<'_>, property: &str, def: &'static EnumDef) -> Option<&'static str> {
    def.case_in(op.attribute(property)?)
}

/// The promises of `llvm.getelementptr` in MLIR 22, such as `inbounds|nuw`.
pub(super) fn parse_no_wrap(parser: &mut Parser, fields: &[&'static str]) -> Check {
    if parser.at_keyword() {
        let flags = parser.enum_case(&NO_WRAP)?;
        parser.set(fields[0], Attr::integer(Type::I32, flags as i64));
    }
    Ok(())
}

pub(super) fn print_no_wrap(printer: &mut Printer, op: Op<'_>, fields: &[&'static str]) {
    let mut rest = op
        .attribute(fields[0])
        .and_then(Attr::as_integer)
        .unwrap_or(0) as u64;
    let mut before = " ";
    for &(word, bits) in &NO_WRAP.cases[1..] {
        if rest & bits == bits {
            rest &= !bits;
            printer.text(std::mem::replace(&mut before, "|"));
            printer.text(word);
        }
    }
}

pub(super) fn upgrade(parser: &mut Parser) {
    const NAME: &str = "overflowFlags";
    let is_declared = parser.op_def().properties.iter().any(|it| it.name == NAME);
    if is_declared
        && parser.is_in(SINCE_22)
        && let Some(bits @ 0..=0b11) = parser.get(NAME).and_then(Attr::as_integer)
    {
        parser.set(NAME, OVERFLOW.attribute(bits as u64));
    }
}

pub(super) fn downgrade<'m>(op: Op<'m>, name: &'m str, value: &Attr) -> Option<(&'m str, Attr)> {
    Some(
        match OVERFLOW.value_in(value).filter(|_| op.is_in(SINCE_22)) {
            Some(bits) => (name, Attr::integer(Type::I32, bits as i64)),
            None => (name, value.clone()),
        },
    )
}
