//! Which functions and macros raise an error for the user.

use super::lexer::Language;
use crate::triage::template::subwords;

/// Where a raiser takes its message from, besides any `<<` after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arguments {
    /// The one that reads most like a message.
    Any,
    /// The same, after a condition.
    AfterCondition,
    /// All of them, joined.
    Joined,
}

/// Raisers whose names do not say so, or that take their message in their own way.
const KNOWN: [(Language, Arguments, &str); 6] = [
    (
        Language::C,
        Arguments::Any,
        "emitSilenceableFailure emitDefiniteFailure CheckFailed DebugInfoCheckFailed parseToken \
         parseOptionalEOL fatal fail",
    ),
    (
        Language::C,
        Arguments::AfterCondition,
        "user_assert _halide_user_assert Check CheckDI CheckTBAA check",
    ),
    (Language::C, Arguments::Joined, "emitOptionalError"),
    (
        Language::Rust,
        Arguments::Any,
        "bail anyhow eyre miette abort abort_call_site context with_context ok_or ok_or_else \
         new_spanned span_fatal fatal fail",
    ),
    (Language::Rust, Arguments::AfterCondition, "ensure"),
    (Language::Python, Arguments::Any, "fatal fail"),
];

/// Words that mark a name as one for the compiler's own bugs, a log, or a question about an error.
const NOT_FOR_USERS: [&str; 20] = [
    "assert",
    "assertion",
    "internal",
    "panic",
    "bug",
    "ice",
    "log",
    "logger",
    "logging",
    "tracing",
    "debug",
    "warn",
    "warning",
    "note",
    "is",
    "has",
    "expect",
    "unwrap",
    "consume",
    "test",
];

/// A name in the source, with what stands before it.
pub(super) struct Callee<'a> {
    pub name: &'a str,
    /// The name before its `.`, `->` or `::`, if there is one.
    pub qualifier: &'a str,
    /// Whether it is called, and is not just the left side of `<<`.
    pub is_called: bool,
    /// Whether it follows Python's `raise` or C++'s `throw`.
    pub is_thrown: bool,
    /// Whether it lies in the code of an error type, which is where that type words its messages.
    pub is_in_error_type: bool,
}

impl Callee<'_> {
    pub(super) fn raises(&self, language: Language) -> Option<Arguments> {
        let known = KNOWN.iter().find(|(own, _, names)| {
            *own == language && names.split(' ').any(|name| name == self.name)
        });
        let is_internal = |name| subwords(name).any(|word| NOT_FOR_USERS.contains(&word.as_str()));
        if is_internal(self.qualifier) {
            return None;
        }
        if let Some((_, arguments, _)) = known {
            return Some(*arguments);
        }
        let raises = match self.name {
            "new" | "custom" | "msg" | "other" | "from" | "with_message" => {
                names_error(self.qualifier)
            }
            "write" | "writeln" | "write_str" | "format" | "__init__" => self.is_in_error_type,
            // In `error << "more"`, a variable holds a message that was raised before.
            "error" | "err" if !self.is_called => false,
            name => self.is_thrown || names_error(name),
        };
        (raises && !is_internal(self.name)).then_some(Arguments::Any)
    }
}

/// Whether it is a name such as `emitOpError`, `span_err` or `error_at`.
pub(super) fn names_error(name: &str) -> bool {
    let is_error = |word: String| {
        ["error", "err", "errorf", "errx", "yyerror", "exception"].contains(&word.as_str())
    };
    name.contains(['r', 'R', 'x']) && subwords(name).any(is_error)
}
