//! The `builtin` dialect.

use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Check, Dialect, fail, require};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    catalogue: &[CATALOGUE],
    ..Dialect::named("builtin")
};

crate::ops! {
    in DIALECT, after crate::ir::OpCodes::START;

    /// Holds functions and other symbols.
    ModuleOp = "builtin.module" {
        properties { sym_name: Optional(SYMBOL_NAME), sym_visibility: Optional(STRING_ATTR) }
        regions { bodyRegion: ExactlyOne }
        traits [NoRegionArguments, NoTerminator, SingleBlock, GraphRegion, IsolatedFromAbove, AffineScope, SymbolTable, Symbol, DefaultDialect("builtin")]
        format ("($sym_name^)? attr-dict-with-keyword $bodyRegion")
        rules [attributes_have_dialects]
    }

    /// Stands for a conversion between types that a later pass must remove.
    UnrealizedConversionCast = "builtin.unrealized_conversion_cast" {
        operands { inputs: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        traits [Pure]
        format ("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
        rules [has_a_result]
    }
}

fn attributes_have_dialects(op: ModuleOp) -> Check {
    match op.attributes().find(|(name, _)| {
        !name.contains('.')
            && !matches!(
                *name,
                "sym_name" | "sym_visibility" | super::definition::OPAQUE_PROPERTIES
            )
    }) {
        Some((name, _)) => fail(ModuleAttribute {
            name: name.to_owned(),
            at: op.span(),
        }),
        None => Ok(()),
    }
}

fn has_a_result(op: UnrealizedConversionCast) -> Check {
    require(!op.outputs().is_empty(), || CastWithoutResult {
        at: op.span(),
    })
}

crate::diagnostics! {
    /// A module gives no meaning to attributes of its own, so each names the dialect that does.
    error I0501 ModuleAttribute { name: String, at: Span }
        message "op can only contain attributes with dialect-prefixed names, found: '{name}'"
        at at
        help "write it as `dialect.{name}`"
        wrong "module attributes {fast} {\n}"
        right "module attributes {test.fast} {\n}"

    /// A cast gives at least one value.
    error I0502 CastWithoutResult { at: Span }
        message "op expected at least one result for cast operation"
        at at
        wrong "\"builtin.unrealized_conversion_cast\"() : () -> ()"
        right "%x = \"builtin.unrealized_conversion_cast\"() : () -> i32"
}
