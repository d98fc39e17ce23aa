//! The words in which a run reports its failure.
//!
//! They start as zeros. The first check to fail makes [`FAILED`] non-zero, and leaves its number in
//! [`CHECK`] and its values from [`VALUES`] on. A GPU's failure has the number -1.

use std::sync::Arc;

use sylvite_verifier::diag::{Diagnostic, Span};

use crate::scalar::{Scalar, ScalarType};

pub(crate) const FAILED: usize = 0;
pub(crate) const CHECK: usize = 1;
pub(crate) const VALUES: usize = 2;
/// The most values that a failed check reports.
pub(crate) const CHECK_VALUES: usize = 4;
pub(crate) const STATUS_WORDS: usize = VALUES + CHECK_VALUES;

type Describe = dyn Fn(&[String]) -> Diagnostic + Send + Sync;

/// Turns the values that a failed check left in the status words into a diagnostic.
#[derive(Clone)]
pub(crate) struct Check {
    /// Each word holds the bits of one value of this type, extended with zeros.
    pub value_types: Vec<ScalarType>,
    describe: Arc<Describe>,
}

impl Check {
    /// `describe` gets the text of each value.
    pub(crate) fn new<D: Into<Diagnostic>>(
        value_types: Vec<ScalarType>,
        describe: impl Fn(&[String]) -> D + Send + Sync + 'static,
    ) -> Self {
        Self {
            value_types,
            describe: Arc::new(move |texts| describe(texts).into()),
        }
    }

    /// A check with no values.
    pub(crate) fn fixed(diagnostic: impl Into<Diagnostic>) -> Self {
        let diagnostic = diagnostic.into();
        Self::new(Vec::new(), move |_| diagnostic.clone())
    }

    pub(crate) fn diagnostic(&self, values: &[u64]) -> Diagnostic {
        let text = |(&ty, &bits)| Scalar::from_bits(ty, bits).to_string();
        let texts: Vec<_> = self.value_types.iter().zip(values).map(text).collect();
        self.with_texts(&texts)
    }

    pub(crate) fn span(&self) -> Span {
        self.diagnostic(&[0; CHECK_VALUES]).primary.span
    }

    /// The diagnostic with any text, such as a placeholder, for each value.
    pub(crate) fn with_texts(&self, values: &[String]) -> Diagnostic {
        (self.describe)(values)
    }
}
