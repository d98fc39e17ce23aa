//! The `builtin` dialect.

use crate::ir::constraints::*;

crate::ops! {
    /// Holds functions and other symbols.
    ModuleOp = "builtin.module" {
        properties { sym_name: Optional(SYMBOL_NAME), sym_visibility: Optional(STRING_ATTR) }
        regions { bodyRegion: ExactlyOne }
        traits [NoRegionArguments, NoTerminator, SingleBlock, GraphRegion, IsolatedFromAbove, SymbolTable, DefaultDialect("builtin")]
        format ("($sym_name^)? attr-dict-with-keyword $bodyRegion")
    }

    /// Stands for a conversion between types that a later pass must remove.
    UnrealizedConversionCast = "builtin.unrealized_conversion_cast" {
        operands { inputs: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        traits [Pure]
        format ("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
    }
}
