//! Makes sure that each C symbol means one function.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Reported, Sink};

use super::errors::{ReservedSymbol, SymbolConflict};
use crate::abi::{Interface, PREFIX};

/// Nothing of the user's may pass for a function of the runtime.
pub(super) fn check_reserved(interface: &Interface, sink: &mut Sink) -> Result<(), Reported> {
    let externs = interface.externs.iter().map(|it| (&it.name, it.span));
    let mut symbols = externs.chain([(&interface.name, interface.span)]);
    match symbols.find(|(name, _)| name.starts_with(PREFIX)) {
        Some((name, at)) => Err(sink.report(ReservedSymbol {
            symbol: name.clone(),
            at,
        })),
        None => Ok(()),
    }
}

/// For pipelines that are linked together.
pub(crate) fn check_symbols(pipelines: &[&Interface], sink: &mut Sink) -> Result<(), Reported> {
    let defined = pipelines.iter().map(|it| (&it.name, (None, it.span)));
    let mut known: FxHashMap<_, _> = defined.collect();
    for function in pipelines.iter().flat_map(|it| &it.externs) {
        let (ty, other) = *known
            .entry(&function.name)
            .or_insert((Some(&function.ty), function.span));
        let (problem, role) = match ty {
            None => ("is both a pipeline and an extern function", "the pipeline"),
            Some(ty) if *ty != function.ty => {
                ("is called with two different signatures", "the other use")
            }
            Some(_) => continue,
        };
        return Err(sink.report(SymbolConflict {
            symbol: function.name.clone(),
            problem,
            role,
            at: function.span,
            other,
        }));
    }
    Ok(())
}
