//! The `func` dialect.

use crate::ir::constraints::*;

crate::ops! {
    /// A function, or with no body the declaration of one.
    Func = "func.func" {
        properties { sym_name: One(SYMBOL_NAME), function_type: One(FUNCTION_TYPE_ATTR), sym_visibility: Optional(STRING_ATTR) }
        regions { body: Any }
        traits [AllocationScope, Symbol, IsolatedFromAbove, DefaultDialect("func")]
    }

    /// Leaves the function with its results.
    Return = "func.return" {
        operands { values: Variadic(ANY) }
        traits [HasParent(&["func.func"]), Terminator]
        format ("attr-dict ($values^ `:` type($values))?")
    }

    /// Calls a function by name.
    Call = "func.call" {
        operands { arguments: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { callee: One(FLAT_SYMBOL) }
        format ("$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)")
    }
}
