//! The checks on entry. Once they pass, every coordinate fits `i32` and every access its buffer,
//! so the loops test neither. They run in rounds, each relying on those before it:
//!
//! ```text
//! extents, strides and params are in range
//!   they agree with the declared shapes and `require`s
//!     if some output has elements:
//!       the regions that are needed lie inside the buffers
//!         the loops
//! ```

mod arguments;
mod regions;

use super::algebra::Expr;
use super::bounds::Regions;
use super::context::Context;
use super::stmt::{Block, Stmt};

/// The rounds that need nothing but the pipeline's signature.
pub(super) struct ArgumentChecks {
    ranges: Block,
    declarations: Block,
    has_output: Expr,
}

pub(super) struct EntryChecks {
    arguments: ArgumentChecks,
    regions: Block,
}

pub(super) fn check_arguments(cx: &mut Context) -> ArgumentChecks {
    let checks = ArgumentChecks {
        ranges: arguments::check_ranges(cx),
        declarations: arguments::check_declarations(cx),
        has_output: arguments::has_output(cx),
    };
    cx.arguments.assume_output(&mut cx.algebra, cx.pipeline);
    checks
}

/// `None` if an access has no limits: its region is made up, so nothing more can be learnt.
pub(super) fn check_regions(
    cx: &mut Context,
    regions: &mut Regions,
    arguments: ArgumentChecks,
) -> Option<EntryChecks> {
    let checks = EntryChecks {
        arguments,
        regions: regions::check_regions(cx, regions),
    };
    regions.are_bounded().then_some(checks)
}

impl EntryChecks {
    /// The whole function, with each round of checks guarding what relies on it.
    pub(super) fn around(self, cx: &mut Context, nest: Block) -> Block {
        let body = cx.after_checks(self.regions, nest);
        let body = Stmt::when(&cx.algebra, self.arguments.has_output, body);
        let body = cx.after_checks(self.arguments.declarations, body);
        cx.after_checks(self.arguments.ranges, body)
    }
}
