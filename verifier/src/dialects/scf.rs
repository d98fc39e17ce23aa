//! The `scf` dialect: structured control flow.

use crate::ir::constraints::*;

crate::ops! {
    /// A counted loop. Its block takes the counter, then the values that it carries.
    For = "scf.for" {
        operands { lowerBound: One(INTEGER_OR_INDEX), upperBound: One(INTEGER_OR_INDEX), step: One(INTEGER_OR_INDEX), initArgs: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        regions { region: ExactlyOne }
        traits [SingleBlock, ImplicitTerminator("scf.yield"), AllocationScope]
    }

    /// Runs one of two regions; the second may have no block.
    If = "scf.if" {
        operands { condition: One(I1) }
        results { outputs: Variadic(ANY) }
        regions { thenRegion: ExactlyOne, elseRegion: AtMostOne }
        traits [SingleBlock, ImplicitTerminator("scf.yield"), NoRegionArguments]
    }

    /// A loop whose first region decides whether the second runs.
    While = "scf.while" {
        operands { inits: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        regions { before: ExactlyOne, after: ExactlyOne }
        traits [SingleBlock]
    }

    /// Ends the first region of `scf.while`.
    Condition = "scf.condition" {
        operands { condition: One(I1), args: Variadic(ANY) }
        traits [HasParent(&["scf.while"]), Terminator]
        format ("`(` $condition `)` attr-dict ($args^ `:` type($args))?")
    }

    /// Ends a region with its values.
    Yield = "scf.yield" {
        operands { values: Variadic(ANY) }
        traits [HasParent(&["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"]), Terminator]
        format ("attr-dict ($values^ `:` type($values))?")
    }
}
