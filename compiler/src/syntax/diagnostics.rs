//! Mistakes in the text of a file.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// The text does not follow the grammar. Checking goes on at the next statement.
    error P0001 Expected { at: Span, wanted: String, found: String, advice: String }
        message "expected {wanted}, but found {found}"
        at at
        help "{advice}"
        wrong "func f(x) = x > 0 ? x : 0"
        right "func f(x) = select(x > 0, x, 0)"

    /// Brackets come in pairs.
    error P0002 Unclosed { at: Span, last: Span, opener: String, closer: &'static str }
        message "this `{opener}` is never closed"
        at at
        label last "expected `{closer}` after this"
        wrong "func f(x) = (x + 1 * 2"
        right "func f(x) = (x + 1) * 2"

    /// A string ends on the line where it starts, and a block comment before the end of the file.
    error P0003 Unterminated { at: Span, what: &'static str, closer: &'static str }
        message "this {what} never ends"
        at at
        help "end it with `{closer}`"
        wrong "require width > 1, \"too narrow"
        right "require width > 1, \"too narrow\""

    /// Word processors often replace quotes and minus signs with characters that look like them.
    error P0004 StrayCharacter { at: Span, character: String, advice: &'static str }
        message "unexpected character `{character}`"
        at at
        help "{advice}"
        wrong "func f(x) = x − 1"
        right "func f(x) = x - 1"

    /// A number is whole (`12`, `0xff`, `0b101`) and less than 2^64, or a float (`0.5`, `1e-3`). It has
    /// no suffix, since it takes its type from where it is used.
    error P0005 BadNumber { at: Span, text: String }
        message "`{text}` is not a number that fits 64 bits"
        at at
        help "a literal takes its type from its use, or from a cast such as `u8(255)`; a product needs `*`"
        wrong "func f(x) = 2x"
        right "func f(x) = 2 * x"

    /// A declaration starts with a keyword that says what it declares.
    error P0006 UnknownKeyword { at: Span, word: String, advice: String }
        message "`{word}` does not start a declaration"
        at at
        help "{advice}"
        wrong "fucn f(x) = x"
        right "func f(x) = x"

    /// Only a func or an output stands on the left of `=`. An update stores a whole tuple.
    error P0007 BadTarget { at: Span }
        message "this cannot be defined"
        at at
        help "a definition looks like `name(x, y) = ...`; for a tuple, give every element, with `undef()` for those to keep"
        wrong "func f(x) = (0, 0)\nf(0)[1] = 1"
        right "func f(x) = (0, 0)\nf(0) = (undef(), 1)"

    /// Limits on depth keep the compiler's stack bounded. They are far above what people write.
    error P0008 TooDeep { at: Span, limit: usize }
        message "this is nested more than {limit} deep"
        at at
        help "split it into several funcs"
        wrong "// sylvite check nested.syl"
        right "// sylvite check example.syl"

    /// An import is read before the file that imports it, so no file can lead back to itself.
    error P0009 ImportCycle { at: Span, path: String }
        message "`{path}` imports itself"
        at at "through this import"
        help "move what the files share into a third"
        wrong "import \"example.syl\"\npipeline p { output out: i32[8]; out(x) = x }"
        right "import \"helpers.syl\"\npipeline p { output out: i32[8]; out(x) = x }"
}
