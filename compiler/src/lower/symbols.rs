//! Makes sure that each C symbol means one function.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Reported, Sink, Span};
use sylvite_verifier::ir::Type;

use super::Lowered;
use super::errors::SymbolConflict;

/// A function that compiled code calls, and its first call with that type.
#[derive(Clone)]
pub(crate) struct Import {
    pub symbol: String,
    pub ty: Type,
    pub at: Span,
}

/// For pipelines that are linked together.
pub(crate) fn check_symbols(units: &[&Lowered], sink: &mut Sink) -> Result<(), Reported> {
    let defined = units
        .iter()
        .map(|unit| (unit.function.as_str(), (None, unit.module.root().span())));
    let mut known: FxHashMap<_, _> = defined.collect();
    for import in units.iter().flat_map(|unit| &unit.imports) {
        let (ty, other) = *known
            .entry(&import.symbol)
            .or_insert((Some(import.ty), import.at));
        let (problem, role) = match ty {
            None => ("is both a pipeline and an extern function", "the pipeline"),
            Some(ty) if ty != import.ty => {
                ("is called with two different signatures", "the other call")
            }
            Some(_) => continue,
        };
        return Err(sink.report(SymbolConflict {
            symbol: import.symbol.clone(),
            problem,
            role,
            at: import.at,
            other,
        }));
    }
    Ok(())
}
