//! Warnings that a test checks less than it seems to, as FileCheck and lit both report them.

use serde::{Deserialize, Serialize};

use crate::splice::Splice;

/// A kind of warning. Its name is in FileCheck's messages and in baselines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    MisspeltDirective,
    MissingColon,
    UnusedPrefix,
    PlainEscape,
    MalformedAnnotation,
    UncheckedAnnotations,
    BlindNot,
    CapturedAttribute,
    MalformedImplicitNot,
    BareEnv,
}

impl Rule {
    /// Those that FileCheck reports.
    pub(crate) const OF_FILE_CHECK: [Rule; 7] = [
        Rule::MisspeltDirective,
        Rule::MissingColon,
        Rule::UnusedPrefix,
        Rule::PlainEscape,
        Rule::BlindNot,
        Rule::CapturedAttribute,
        Rule::MalformedImplicitNot,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Rule::MisspeltDirective => "misspelt-directive",
            Rule::MissingColon => "missing-colon",
            Rule::UnusedPrefix => "unused-prefix",
            Rule::PlainEscape => "plain-escape",
            Rule::MalformedAnnotation => "malformed-annotation",
            Rule::UncheckedAnnotations => "unchecked-annotations",
            Rule::BlindNot => "blind-not",
            Rule::CapturedAttribute => "captured-attribute",
            Rule::MalformedImplicitNot => "malformed-implicit-not",
            Rule::BareEnv => "bare-env",
        }
    }

    /// Whether only a run of the test shows it.
    pub(crate) fn needs_run(self) -> bool {
        self >= Rule::BlindNot
    }
}

/// Something in a test file that checks nothing.
#[derive(Clone, Debug)]
pub(crate) struct Warning {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) rule: Rule,
    /// What is wrong, and what to do.
    pub(crate) message: String,
    /// The prefix, if the fault lies with all the lines that have it.
    pub(crate) prefix: Option<String>,
    pub(crate) fix: Option<Splice>,
}

impl Warning {
    pub(crate) fn new(rule: Rule, line: usize, column: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            column,
            rule,
            message: message.into(),
            prefix: None,
            fix: None,
        }
    }
}
