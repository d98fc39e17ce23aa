//! The scheduler's sections of the catalogue.

#[macro_use]
mod examples;

mod directives;
mod levels;
mod loops;
mod reductions;
mod sharing;

use std::fmt;

pub(super) use directives::*;
pub(super) use levels::*;
pub(super) use loops::*;
pub(super) use reductions::*;
pub(super) use sharing::*;
use sylvite_verifier::diag::Entry;

pub(crate) const CATALOGUE: &[&[Entry]] = &[
    directives::CATALOGUE,
    levels::CATALOGUE,
    loops::CATALOGUE,
    reductions::CATALOGUE,
    sharing::CATALOGUE,
];

/// What a misspelt name was probably meant to be, if anything.
#[derive(Clone)]
pub(crate) struct Hint(pub Option<String>);

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|name| write!(f, "did you mean `{name}`?"))
    }
}

impl From<Hint> for Option<String> {
    fn from(hint: Hint) -> Self {
        hint.0
    }
}
