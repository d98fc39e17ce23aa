//! The `omp` dialect: OpenMP.

use crate::ir::constraints::*;

pub(crate) static DIALECT: crate::ir::Dialect = crate::ir::Dialect {
    ops: &[OPS],
    ..crate::ir::Dialect::named("omp")
};

crate::ops! {
    /// Runs its region on a team of threads.
    Parallel = "omp.parallel" {
        regions { region: Any }
        traits [AllocationScope]
        format ("$region attr-dict")
    }

    /// Shares the iterations of the loop nest in it among the team.
    Wsloop = "omp.wsloop" {
        regions { region: Any }
        traits [NoTerminator, SingleBlock]
        format ("$region attr-dict")
    }

    /// Loops whose counters are the arguments of its block.
    LoopNest = "omp.loop_nest" {
        operands { loop_lower_bounds: Variadic(INTEGER_OR_INDEX), loop_upper_bounds: Variadic(INTEGER_OR_INDEX), loop_steps: Variadic(INTEGER_OR_INDEX) }
        properties { loop_inclusive: Optional(UNIT_ATTR) }
        regions { region: Any }
    }

    /// Ends one iteration, or a region that gives values.
    Yield = "omp.yield" {
        operands { values: Variadic(ANY) }
        traits [Terminator]
        format ("(`(` $values^ `:` type($values) `)`)? attr-dict")
    }

    /// Ends an OpenMP region.
    Terminator = "omp.terminator" {
        traits [Terminator]
        format ("attr-dict")
    }
}
