//! Takes apart a comment of the form `//[REVISIONS]~PLACE KIND TEXT`.

use super::Severity;

/// The first spelling of each kind is the one that is written.
const KINDS: [(&str, Severity); 6] = [
    ("ERROR", Severity::Error),
    ("WARN", Severity::Warning),
    ("WARNING", Severity::Warning),
    ("NOTE", Severity::Note),
    ("HELP", Severity::Help),
    ("SUGGESTION", Severity::Suggestion),
];

pub(super) struct Tag<'a> {
    /// Of the comment, within its line.
    pub(super) start: usize,
    /// Separated by commas; empty for all.
    pub(super) revisions: &'a str,
    /// `|`, `?`, or a run of `^` or `v`.
    pub(super) place: &'a str,
    pub(super) kind: Option<Severity>,
    pub(super) text: &'a str,
}

/// The tag on `line`, whose comment starts with `//` or with `opener`.
pub(super) fn find<'a>(line: &'a str, opener: &str) -> Option<Tag<'a>> {
    let (start, revisions, at) = memchr::memchr_iter(b'~', line.as_bytes()).find_map(|at| {
        let is_in_list = |c: char| c.is_alphanumeric() || "_-,".contains(c);
        let listed = line[..at].strip_suffix(']').and_then(|list| {
            let before = list.trim_end_matches(is_in_list);
            Some((before.strip_suffix('[')?, &list[before.len()..]))
        });
        let (before, revisions) = listed.unwrap_or((&line[..at], ""));
        let code = before.strip_suffix("//").or(before.strip_suffix(opener))?;
        // A row of tildes is a ruler.
        (!line[at..].starts_with("~~")).then_some((code.len(), revisions, at))
    })?;
    let rest = &line[at + 1..];
    let (place, rest) = rest.split_at(match rest.bytes().next() {
        Some(b'|' | b'?') => 1,
        Some(mark @ (b'^' | b'v')) => rest.bytes().take_while(|&byte| byte == mark).count(),
        _ => 0,
    });
    let rest = rest.trim();
    let after_word = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    let kind = kind(&rest[..rest.len() - after_word.len()]);
    let text = if kind.is_some() { after_word } else { rest };
    let text = text.strip_prefix(':').unwrap_or(text).trim_start();
    Some(Tag {
        start,
        revisions,
        place,
        kind,
        text,
    })
}

pub(super) fn kind(word: &str) -> Option<Severity> {
    let known = KINDS
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word));
    known.map(|&(_, severity)| severity)
}

/// Empty for a severity that rustc lacks, which leaves the kind open.
pub(super) fn name(severity: Severity) -> &'static str {
    KINDS
        .iter()
        .find(|it| it.1 == severity)
        .map_or("", |it| it.0)
}
