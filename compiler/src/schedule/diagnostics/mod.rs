//! The scheduler's sections of the catalogue.

#[macro_use]
mod examples;

mod directives;
mod levels;
mod loops;
mod reductions;
mod sharing;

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
