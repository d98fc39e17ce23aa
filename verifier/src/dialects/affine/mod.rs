//! The `affine` dialect: loops, tests and subscripts that are affine functions of counters.

/// Puts an example in a function that has some values to use.
macro_rules! example {
    ($body:expr) => {
        concat!(
            "func.func @f(%m: memref<8xf32>, %n: index, %x: f32) {\n  ",
            $body,
            "\n  return\n}"
        )
    };
}

mod access;
mod control;
mod indices;
mod operands;
mod parallel;

pub use self::access::{DmaStart, DmaWait, Load, Prefetch, Store, VectorLoad, VectorStore};
pub use self::control::{For, If, Yield};
pub use self::indices::{Apply, DelinearizeIndex, LinearizeIndex, Max, Min};
pub use self::parallel::Parallel;
use crate::ir::{AffineMap, Attr, Dialect, Op, OpCodes};

pub(super) const LAST_CODES: OpCodes = parallel::CODES;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[indices::OPS, access::OPS, control::OPS, parallel::OPS],
    directives: &[
        indices::APPLIED_MAP,
        indices::BASIS,
        access::SUBSCRIPTS,
        access::DMA,
        super::memref::PREFETCH,
        control::FOR,
        control::IF,
        parallel::PARALLEL,
    ],
    catalogue: &[
        operands::CATALOGUE,
        indices::CATALOGUE,
        access::CATALOGUE,
        control::CATALOGUE,
        parallel::CATALOGUE,
    ],
    upgrade: Some(parallel::upgrade),
    downgrade: Some(parallel::downgrade),
    needs_generic_form: Some(access::has_other_attributes),
    ..Dialect::named("affine")
};

/// The map that a verified op holds under this name.
pub fn map_of<'m>(op: Op<'m>, name: &str) -> &'m AffineMap {
    let map = op.attribute(name).and_then(Attr::as_affine_map);
    map.expect("the verifier checks that the op has this map")
}
