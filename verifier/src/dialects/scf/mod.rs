//! The `scf` dialect: structured control flow.

/// Puts an example in a function that has some values to use.
macro_rules! example {
    ($body:expr) => {
        concat!(
            "func.func @f(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {\n  ",
            $body,
            "\n  return\n}"
        )
    };
}

mod choices;
mod loops;
mod parallel;

pub use self::choices::{ExecuteRegion, If, IndexSwitch, Yield};
pub(super) use self::loops::carries;
pub use self::loops::{Condition, For, While};
pub use self::parallel::{Forall, InParallel, Parallel, Reduce, ReduceReturn};
use crate::ir::Dialect;

pub(super) const LAST_CODES: crate::ir::OpCodes = parallel::CODES;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[loops::OPS, choices::OPS, parallel::OPS],
    directives: &[
        loops::FOR,
        loops::WHILE,
        choices::IF,
        choices::EXECUTE_REGION,
        choices::SWITCH_CASES,
        parallel::PARALLEL,
        parallel::FORALL,
    ],
    catalogue: &[loops::CATALOGUE, choices::CATALOGUE, parallel::CATALOGUE],
    ..Dialect::named("scf")
};
