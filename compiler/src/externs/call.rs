//! Calls an extern function whose type is known only at run time, for the reference evaluator.

use std::mem::transmute;

use super::Linked;
use crate::scalar::{Scalar, ScalarType};

/// These pass integers and floats in separate registers, eight of each or else in order on the
/// stack, so that one wide signature can call any narrower one.
const HAS_SEPARATE_REGISTERS: bool = cfg!(all(
    unix,
    any(
        target_arch = "x86_64",
        target_arch = "aarch64",
        target_arch = "riscv64"
    )
));

#[rustfmt::skip]
type Wide<R> = extern "C" fn(u64, u64, u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, f64, f64, f64, f64) -> R;

impl Linked {
    /// `arguments` and `result` have the declared types. It gives `None` if it cannot pass them.
    pub(crate) fn call(
        &self,
        name: &str,
        arguments: &[Scalar],
        result: ScalarType,
    ) -> Option<Scalar> {
        let (floats, integers): (Vec<Scalar>, Vec<Scalar>) = arguments
            .iter()
            .partition(|argument| argument.ty().is_float());
        if !HAS_SEPARATE_REGISTERS || floats.len().max(integers.len()) > 8 {
            return None;
        }
        let function = self.address(name)?;
        let integers =
            std::array::from_fn(|position| integers.get(position).map_or(0, in_register));
        let floats = std::array::from_fn(|position| floats.get(position).map_or(0, in_register));
        // SAFETY: `link` found a function of the declared type, which ignores the other registers.
        let bits = unsafe {
            if result.is_float() {
                call(
                    transmute::<*const u8, Wide<f64>>(function),
                    integers,
                    floats,
                )
                .to_bits()
            } else {
                call(
                    transmute::<*const u8, Wide<u64>>(function),
                    integers,
                    floats,
                )
            }
        };
        Some(Scalar::from_bits(result, bits))
    }
}

/// RISC-V wants ones above an `f32`, and copies of the top bit above a `u32`. The others do not care.
fn in_register(value: &Scalar) -> u64 {
    match value.ty() {
        ScalarType::F32 => value.bits() | u64::MAX << 32,
        ScalarType::F64 => value.bits(),
        ScalarType::U32 => value.bits() as i32 as u64,
        _ => value.as_integer() as u64,
    }
}

#[rustfmt::skip]
fn call<R>(function: Wide<R>, i: [u64; 8], floats: [u64; 8]) -> R {
    let f = floats.map(f64::from_bits);
    function(i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7])
}
