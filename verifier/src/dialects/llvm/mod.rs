//! The part of the `llvm` dialect that OpenMP programs use.

/// A function whose arguments an example may use.
macro_rules! in_function {
    ($($line:expr),+) => {
        concat!(
            "llvm.mlir.global @global(0 : i32) : i32\nllvm.func @twice(i32) -> i32\nllvm.func @log(i32, ...)\n",
            "llvm.func @example(%i: i32, %x: f32, %p: !llvm.ptr, %pair: !llvm.array<2 x i32>) {\n",
            $("  ", $line, "\n",)+
            "  llvm.return\n}\n"
        )
    };
}

mod aggregates;
mod arithmetic;
mod attributes;
mod calls;
mod functions;
mod globals;
mod memory;
mod types;

pub use aggregates::{ExtractValue, GetElementPtr, Index, InsertValue};
pub use arithmetic::*;
pub use attributes::{ATOMIC_OPERATION, FLOAT_PREDICATE, INTEGER_PREDICATE, ORDERING};
pub use calls::Call;
pub use functions::{Br, CondBr, Func, Return, Unreachable};
pub use globals::{AddressOf, Constant, Global, Poison, Undef, Zero};
pub use memory::{Alloca, AtomicRmw, Load, Store};
pub use types::{Aggregate, Signature, is_pointer, pointer};

use crate::ir::{Dialect, Directive, UnknownOps};

macro_rules! directives {
    ($($name:ident = $module:ident::{$parse:ident, $print:ident}),* $(,)?) => {
        &[$(Directive { name: stringify!($name), parse: $module::$parse, print: $module::$print }),*]
    };
}

pub(super) const LAST_CODES: crate::ir::OpCodes = memory::CODES;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        aggregates::OPS,
        arithmetic::OPS,
        calls::OPS,
        functions::OPS,
        globals::OPS,
        memory::OPS,
    ],
    directives: directives! {
        AddressTypes = aggregates::{parse_address_types, print_address_types},
        Alloca = memory::{parse_alloca, print_alloca},
        Call = calls::{parse_call, print_call},
        Comparison = arithmetic::{parse_comparison, print_comparison},
        Function = functions::{parse_function, print_function},
        Global = globals::{parse_global, print_global},
        Indices = aggregates::{parse_indices, print_indices},
        MemberType = aggregates::{parse_member_type, print_member_type},
        NoWrap = attributes::{parse_no_wrap, print_no_wrap},
    },
    enums: attributes::ENUMERATIONS,
    types: types::TYPES,
    lane_types: &[&types::PTR],
    upgrade: Some(attributes::upgrade),
    downgrade: Some(attributes::downgrade),
    unknown_ops: UnknownOps::OnRequest,
    catalogue: &[
        types::CATALOGUE,
        arithmetic::CATALOGUE,
        memory::CATALOGUE,
        aggregates::CATALOGUE,
        functions::CATALOGUE,
        calls::CATALOGUE,
        globals::CATALOGUE,
    ],
    ..Dialect::named("llvm")
};
