//! Diagnostics as lines of text: `file:line:col: severity: message`, and rustc's layout.

use std::sync::LazyLock;

use regex::Regex;

use crate::expect::{Diagnostic, Severity};

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let number = "-?[0-9]+";
    // clang can add source ranges, and can write places as MSVC or vi do.
    let gnu = format!(r":(?<line>{number})(?:[:.](?<column>{number}))?(?:-[0-9.:]+)?");
    let msvc = r"\((?<msvc_line>[0-9]+)(?:,(?<msvc_column>[0-9]+))?\) ?";
    let vi = r" \+(?<vi_line>[0-9]+)(?::(?<vi_column>[0-9]+))?";
    let place = format!(r"(?<file>[^ ].*?)(?:{gnu}|{msvc}|{vi})(?::(?:\{{[0-9:-]+\}})+)?");
    let severity =
        "(?<severity>(?:[Ff]atal )?[Ee]rror|[Ww]arning|[Nn]ote|[Rr]emark|sorry, unimplemented)";
    let code = r"(?:\[(?<code>[^\] ]+)\]| (?<msvc_code>[A-Z]+[0-9]+))?";
    let pattern = format!(r"^(?:{place}: ?|[^ :]+: )?{severity}{code}: (?<message>.*)");
    Regex::new(&pattern).expect("the pattern is fixed, and tested")
});

/// The diagnostic that `line` starts, if any. `next` is the line after it.
pub(super) fn read(line: &str, next: &str) -> Option<Diagnostic> {
    if !line.contains(": ") || is_snippet(line, next) {
        return None;
    }
    let header = HEADER.captures(line)?;
    let part = |name: &str| {
        let mut names = ["", "msvc_", "vi_"]
            .iter()
            .map(|style| format!("{style}{name}"));
        names.find_map(|name| Some(header.name(&name)?.as_str()))
    };
    let word = part("severity")?.to_lowercase();
    let severity = Severity::ALL
        .into_iter()
        .find(|severity| word.ends_with(severity.name()));
    let mut diagnostic = match severity {
        Some(severity) => Diagnostic::new(severity, None, part("message")?),
        // gcc's "sorry, unimplemented" stops the build as an error does.
        None => Diagnostic::new(
            Severity::Error,
            None,
            format!("{word}: {}", part("message")?),
        ),
    };
    diagnostic.code = part("code").map(str::to_owned);
    if let (Some(file), Some(line)) = (part("file"), part("line")) {
        locate(&mut diagnostic, file, line, part("column"));
    } else if let Some(place) = next.trim_start().strip_prefix("--> ") {
        let mut parts = place.rsplitn(3, ':');
        let (column, line) = (parts.next(), parts.next()?);
        locate(&mut diagnostic, parts.next()?, line, column);
    }
    take_flag(&mut diagnostic);
    (!is_filler(&diagnostic)).then_some(diagnostic)
}

/// Whether `line` is quoted source, which may well contain something like a diagnostic.
pub(super) fn is_snippet(line: &str, next: &str) -> bool {
    let has_gutter = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .starts_with(" | ");
    has_gutter || (next.contains('^') && next.chars().all(|c| " \t~^".contains(c)))
}

/// Whether `line`, which follows a message, may be more of it.
pub(super) fn continues(line: &str, next: &str) -> bool {
    let is_context = [
        "In file included from ",
        "In module '",
        "While building module '",
    ]
    .iter()
    .any(|it| line.starts_with(it));
    let is_tally = line.starts_with(char::is_numeric) && line.contains(" generated");
    !is_context && !is_tally && !is_snippet(line, next)
}

/// Whether it is a tally or a dump, which tools dress up as a diagnostic.
pub(super) fn is_filler(diagnostic: &Diagnostic) -> bool {
    let message = &diagnostic.message;
    let is_tally = message.starts_with("aborting due to ")
        || message.starts_with("could not compile `")
        || (message.starts_with(char::is_numeric) && message.ends_with(" emitted"));
    // mlir-opt 22 says this of `{{...}}` annotations even when it was not asked to check them.
    let is_own_check = message.starts_with("expected ") && message.ends_with("\" was not produced");
    (is_tally && diagnostic.line.is_none())
        || is_own_check
        || (diagnostic.severity == Severity::Note && message.starts_with("see current operation: "))
}

fn locate(diagnostic: &mut Diagnostic, file: &str, line: &str, column: Option<&str>) {
    // LLVM's tools write `<unknown>:0`.
    diagnostic.line = line.parse().ok().filter(|&line| line > 0);
    diagnostic.file = diagnostic.line.map(|_| file.to_owned());
    diagnostic.column = column.and_then(|column| column.parse().ok());
}

/// Makes the code out of a trailing `[-Wunused]` or `[-Werror,-Wunused,Some Category]`. Annotations
/// may still quote it as text.
pub(super) fn take_flag(diagnostic: &mut Diagnostic) {
    let whole = diagnostic.message.clone();
    let Some((message, list)) = whole
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["))
    else {
        return;
    };
    let is_flag = |item: &&str| {
        let name = item.strip_prefix('-').unwrap_or_default();
        name.starts_with(char::is_alphabetic) && !name.contains(' ')
    };
    if let Some(flag) = list.split(',').take_while(is_flag).last()
        && diagnostic.code.is_none()
    {
        diagnostic.code = Some(flag.replace("-Werror=", "-W"));
        diagnostic.message = message.to_owned();
        diagnostic.alternative = Some(whole);
    }
}
