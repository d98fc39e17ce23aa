//! The declaration of diagnostics: one yields a type to raise, and an entry of the catalogue.

use super::{Severity, Span};
use crate::version::{SINCE_20, Versions};

/// What is known about a diagnostic without raising it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// How bad it is.
    pub severity: Severity,
    /// What `sylvite explain` takes.
    pub code: &'static str,
    /// The type that raises it.
    pub name: &'static str,
    /// With its `{placeholders}`.
    pub message: &'static str,
    /// The message of MLIR 20 and later, where `message` is MLIR 15's.
    pub alternative: Option<&'static str>,
    /// The messages of other versions.
    pub wordings: &'static [(Versions, &'static str)],
    /// The declaration's doc comment.
    pub documentation: &'static str,
    /// Source that raises it, and the same source put right.
    pub wrong: &'static str,
    /// See `wrong`.
    pub right: &'static str,
    /// Where it is declared.
    pub file: &'static str,
}

impl Entry {
    /// The documentation as plain text.
    pub fn explanation(&self) -> String {
        self.documentation
            .lines()
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The page that `sylvite explain` prints.
    pub fn page(&self) -> String {
        let indented = |example: &str| {
            example
                .trim_matches('\n')
                .lines()
                .map(|line| format!("    {line}\n"))
                .collect::<String>()
        };
        let alternative: String = (self.alternative.map(|it| (SINCE_20, it)).iter())
            .chain(self.wordings)
            .map(|(versions, wording)| format!("MLIR {versions}: {wording}\n\n"))
            .collect();
        format!(
            "{}[{}]: {}\n\n{alternative}{}\n\nWrong:\n\n{}\nRight:\n\n{}",
            self.severity.name(),
            self.code,
            self.message,
            self.explanation(),
            indented(self.wrong),
            indented(self.right),
        )
    }
}

/// A field that a label can point at: one span, one or none, or many.
pub trait Places {
    /// The places.
    fn spans(&self) -> &[Span];
}

impl Places for Span {
    fn spans(&self) -> &[Span] {
        std::slice::from_ref(self)
    }
}

impl Places for Option<Span> {
    fn spans(&self) -> &[Span] {
        self.as_slice()
    }
}

impl Places for Vec<Span> {
    fn spans(&self) -> &[Span] {
        self
    }
}

/// Declares a module's diagnostics, and lists them in its `CATALOGUE`.
///
/// Each text is a format string over the fields. The clauses come in this order; `label`, `note`
/// and `help` may repeat, and `class`, `also`, `fix` and the text of `at` may be left out.
///
/// Where MLIR has reworded a message since 15, `also` gives the later words after the earlier, or
/// `formerly` the earlier after the later. The default version shows the first and matches both.
/// Then each `in SINCE_22 "..."` words the message for some [versions](crate::version).
///
/// ```
/// use sylvite_verifier::diag::{Class, Diagnostic, Span};
///
/// sylvite_verifier::diagnostics! {
///     /// Every name is declared once.
///     error T9999 DeclaredTwice { name: String, second: Span, first: Option<Span>, fresh: Option<String> }
///         class Spelling
///         message "`{name}` is declared twice"
///         also "redefinition of {name}"
///         at second "declared again here"
///         label first "first declared here"
///         help "rename one of them"
///         fix second fresh
///         wrong "func f(x) = 1; func f(x) = 2"
///         right "func f(x) = 1; func g(x) = 2"
/// }
///
/// let error = DeclaredTwice { name: "f".into(), second: Span::UNKNOWN, first: None, fresh: None };
/// let error = Diagnostic::from(error);
/// assert_eq!(error.message, "`f` is declared twice");
/// assert_eq!(error.class, Some(Class::Spelling));
/// assert_eq!(CATALOGUE[0].code, DeclaredTwice::CODE);
/// ```
#[macro_export]
macro_rules! diagnostics {
    (@severity error) => { $crate::diag::Severity::Error };
    (@severity warning) => { $crate::diag::Severity::Warning };
    (@severity remark) => { $crate::diag::Severity::Remark };
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
    (@text) => { String::new() };
    (@text $text:literal) => { format!($text) };
    ($(
        $(#[doc = $documentation:literal])+
        $severity:ident $code:ident $name:ident { $($field:ident: $ty:ty),* $(,)? }
        $(class $class:ident)?
        message $message:literal
        $(also $alternative:literal)?
            $(formerly $former:literal)?
        $(in $versions:ident $wording:literal)*
        at $primary:ident $($primary_text:literal)?
        $(label $label:ident $label_text:literal)*
        $(note $note:ident $note_text:literal)*
        $(help $help:literal)*
        $(fix $fix:ident $replacement:ident)?
        wrong $wrong:tt
        right $right:tt
    )*) => {
        $(
            $(#[doc = $documentation])+
            pub(crate) struct $name { $(pub $field: $ty),* }

            impl $name {
                pub(crate) const CODE: &'static str = stringify!($code);
            }

            impl From<$name> for $crate::diag::Diagnostic {
                #[cold]
                fn from($name { $($field),* }: $name) -> Self {
                    let mut diagnostic = Self::new(
                        $crate::diagnostics!(@severity $severity),
                        $name::CODE,
                        format!($message),
                        $primary,
                        $crate::diagnostics!(@text $($primary_text)?),
                    )
                    $(.with_label(&$label, format!($label_text)))*
                    $(.with_note(&$note, format!($note_text)))*
                    $(.with_help(format!($help)))*
                    $(.with_wording($crate::version::$versions, format!($wording)))*
                    $(.with_fix($fix, $replacement.clone().into()))?;
                    diagnostic.class = $crate::diagnostics!(@optional $($crate::diag::Class::$class)?);
                    diagnostic.alternative = $crate::diagnostics!(@optional $(format!($alternative))?);
                    $(diagnostic = diagnostic.with_former_wording(format!($former));)?
                    diagnostic
                }
            }
        )*

        pub(crate) const CATALOGUE: &[$crate::diag::Entry] = &[$($crate::diag::Entry {
            severity: $crate::diagnostics!(@severity $severity),
            code: $name::CODE,
            name: stringify!($name),
            message: $message,
            alternative: $crate::diagnostics!(@optional $($alternative)?),
            wordings: &[$(($crate::version::UNTIL_15, $former),)? $(($crate::version::$versions, $wording)),*],
            documentation: concat!($($documentation, "\n"),+),
            wrong: $wrong,
            right: $right,
            file: file!(),
        }),*];
    };
}
