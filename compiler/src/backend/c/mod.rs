//! Writes pipelines as C11, with GNU vector extensions and OpenMP.
//!
//! The IR goes through the same passes as for machine code, so the C has the same arithmetic, and
//! its vectors are as wide as the target's registers.

pub(crate) mod diagnostics;
mod entry;
mod expression;
mod function;
mod library;
mod statement;
mod types;
mod unit;

pub(crate) use self::entry::source;
pub(super) use self::library::load;
pub(super) use self::types::c_type;
use super::Unsupported;
use crate::ir::{Binary, Cast, Lane, Unary};
use crate::passes::{Fusion, Machine, Operation, Settings};
use crate::target::Target;

type Written<T> = Result<T, Unsupported>;

/// What the vector extensions can say, or a C compiler finds from a loop over the lanes.
fn has(operation: Operation, lane: Lane) -> bool {
    use Binary::*;
    match operation {
        Operation::Unary(operator) if operator.is_fixed_point() => false,
        Operation::Unary(operator) => !matches!(
            operator,
            Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros
        ),
        Operation::Binary(MulHighS | MulHighU) => lane.bits() == 16,
        Operation::Binary(operator) => {
            !operator.divides() && !operator.is_fixed_point() && operator != Carry
        }
        Operation::UniformShift(_) => true,
        Operation::Convert(cast, _) => {
            !matches!(cast, Cast::UToF | Cast::FToU) && !cast.saturates()
        }
        _ => false,
    }
}

pub(super) fn settings(target: &Target) -> Settings {
    Settings {
        machine: Machine {
            bytes: target.vector_bytes(),
            has,
        },
        nests: None,
        // Only these are known to have the instruction; elsewhere `fma` may be a slow function.
        fusion: if target.family().is_some() && target.has_fused_multiply_add() {
            Fusion::All
        } else {
            Fusion::None
        },
        is_pipeline: true,
        splits_addresses: false,
        isolates_cold_code: false,
    }
}

/// What must precede the functions.
fn support(target: &Target) -> String {
    let vectors = types::vector_definitions(target.vector_bytes());
    format!(
        "#define SYLVITE_VECTOR_BYTES {}\n{}\n{vectors}",
        target.vector_bytes(),
        include_str!("prelude.h")
    )
}
