//! Reads source files, whether named on the command line or imported.

use std::io::{self, Read};
use std::path::Path;

use sylvite_verifier::diag::{Sources, Span};

sylvite_verifier::diagnostics! {
    /// Paths on the command line start from the current folder, and an import's from the file that
    /// holds it. Source files are UTF-8.
    error F0001 Unreadable { at: Span, role: &'static str, path: String, reason: String }
        message "cannot read the {role} `{path}`: {reason}"
        at at
        wrong "// sylvite check exampel.syl"
        right "// sylvite check example.syl"
}

pub(crate) fn read_at_most(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!(
            "it is larger than {} MiB",
            limit >> 20
        )));
    }
    Ok(bytes)
}

/// Adds a file's text to `sources`. If it is not UTF-8, the error points at the first bad byte.
pub(crate) fn add_source(
    sources: &mut Sources,
    role: &'static str,
    path: &Path,
    bytes: Vec<u8>,
) -> Result<Span, Unreadable> {
    let mut add = |text| {
        let file = sources.add(path.to_string_lossy(), text);
        let whole = sources.span(file);
        (whole, sources.snippet(whole).len())
    };
    let error = match String::from_utf8(bytes) {
        Ok(text) => return Ok(add(text).0),
        Err(error) => error,
    };
    if error.as_bytes().starts_with(b"ML\xefR") {
        let reason = "it is MLIR bytecode; `mlir-opt FILE -o TEXT` gives its text, and \
            `sylvite-verify FILE -- mlir-opt {}` checks the diagnostics of the real tool";
        return Err(unreadable(Span::UNKNOWN, role, path, &reason));
    }
    let shown = String::from_utf8_lossy(&error.as_bytes()[..=error.utf8_error().valid_up_to()]);
    let line = shown.split('\n').count();
    let (whole, end) = add(shown.into_owned());
    let at = whole.slice(end - char::REPLACEMENT_CHARACTER.len_utf8()..end);
    let reason = format!("line {line} is not valid UTF-8; save the file in that encoding");
    Err(unreadable(at, role, path, &reason))
}

pub(crate) fn unreadable(
    at: Span,
    role: &'static str,
    path: &Path,
    reason: &dyn ToString,
) -> Unreadable {
    Unreadable {
        at,
        role,
        path: path.display().to_string(),
        reason: reason.to_string(),
    }
}
