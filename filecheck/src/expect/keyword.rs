//! Finds the `expected-...` keyword on a line, telling misspellings from prose.

use super::Severity;

/// The characters that comment openers are made of, across languages.
pub(crate) const COMMENT_MARKS: &[char] = &['/', '#', ';', '-', '*', '%', '!', '\'', '|', '='];
/// No keyword, however misspelt, is longer.
const LONGEST_WORD: usize = 32;

/// A keyword, or an attempt at one.
pub(crate) struct Keyword {
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// The severity and whether `-re` follows, or else what is wrong.
    pub(crate) meaning: Result<(Severity, bool), String>,
}

/// The first keyword on `line` that is not merely mentioned in a sentence.
pub(crate) fn find(line: &str) -> Option<Keyword> {
    let bytes = line.as_bytes();
    memchr::memchr3_iter(b'e', b'E', b'x', bytes)
        .filter(|&start| start == 0 || !bytes[start - 1].is_ascii_alphanumeric())
        .find_map(|start| keyword_at(line, start))
}

/// Whether `before`, the part of a line ahead of a keyword, holds no code.
pub(crate) fn is_only_comment(before: &str) -> bool {
    let before = before.trim_start_matches('\u{feff}').trim();
    let marks = before
        .strip_prefix(['(', '<', '{'])
        .filter(|rest| !rest.starts_with('/'));
    before.starts_with("//")
        || marks
            .unwrap_or(before)
            .chars()
            .all(|c| COMMENT_MARKS.contains(&c))
}

/// Where the comment starts that holds a keyword, given the part of the line `before` it.
pub(super) fn comment_start(before: &str) -> usize {
    let before = before.trim_end();
    if !starts_comment(before) {
        return 0;
    }
    let code = before.trim_end_matches(COMMENT_MARKS);
    // A semicolon that touches code ends a statement.
    let semicolon = usize::from(before[code.len()..].starts_with(";/"));
    let is_bracketed = before.ends_with(['*', '-']) && code.ends_with(['(', '<', '{']);
    code.len() + semicolon - usize::from(is_bracketed)
}

fn keyword_at(line: &str, start: usize) -> Option<Keyword> {
    let before = &line[..start];
    if before.ends_with('`') {
        return None;
    }
    let end = word_end(line, start);
    let starts_comment = starts_comment(before);
    if let Some(meaning) = exact(&line[start..end]) {
        let is_meant = starts_comment || continues_as_annotation(&line[end..]);
        return is_meant.then_some(Keyword {
            start,
            end,
            meaning: Ok(meaning),
        });
    }
    if !starts_comment {
        return None;
    }
    // `expected error @below` and `expected - error @below` are attempts too.
    let gap = line[end..]
        .bytes()
        .take(3)
        .take_while(|byte| b" -".contains(byte))
        .count();
    [end, word_end(line, end + gap)]
        .into_iter()
        .find_map(|end| misspelt(line, start, end))
}

fn word_end(line: &str, start: usize) -> usize {
    let is_word = |byte: &u8| byte.is_ascii_alphabetic() || b"-_".contains(byte);
    start
        + line[start..]
            .bytes()
            .take(LONGEST_WORD)
            .take_while(is_word)
            .count()
}

/// Whether what follows `before` is the first word of a comment.
pub(crate) fn starts_comment(before: &str) -> bool {
    let trimmed = before.trim_end();
    let code = trimmed.trim_end_matches(COMMENT_MARKS);
    let marks = &trimmed[code.len()..];
    // A mark that touches a word is part of a path or flag, as in `dir/expected-error`.
    let stands_apart = code.is_empty() || code.ends_with([' ', '\t', '(', '<', '{', '\u{feff}']);
    let is_flag = marks.ends_with('-') && trimmed.len() == before.len() && !code.is_empty();
    let is_opener = matches!(
        marks,
        "#" | ";" | "%" | "!" | "--" | "!--" | "*" | "-" | "'"
    ) || marks.len() > 1;
    marks.ends_with("//") || marks.ends_with("/*") || (is_opener && stands_apart && !is_flag)
}

fn exact(word: &str) -> Option<(Severity, bool)> {
    let name = word.strip_prefix("expected-")?;
    let plain = name.strip_suffix("-re");
    let mut severities = Severity::ALL.into_iter();
    let severity = severities.find(|severity| severity.name() == plain.unwrap_or(name))?;
    Some((severity, plain.is_some()))
}

fn continues_as_annotation(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t', ':']);
    let has_code = after.starts_with('[') && after[1..].starts_with(|c: char| c != ' ');
    has_code || after.starts_with('@') || after.starts_with("<<") || after.starts_with("{{")
}

fn misspelt(line: &str, start: usize, end: usize) -> Option<Keyword> {
    let (word, after) = (&line[start..end], &line[end..]);
    if word.len() < "expect-note".len() {
        return None;
    }
    let is_continued = continues_as_annotation(after);
    let is_hyphenated = word.contains('-') && !word.contains(' ') && !word.ends_with('s');
    if !is_continued && !is_hyphenated {
        return None;
    }
    let lowercase = word.to_ascii_lowercase();
    let (distance, nearest) = Severity::ALL
        .into_iter()
        .flat_map(|severity| ["", "-re"].map(|suffix| format!("expected-{severity}{suffix}")))
        .map(|keyword| (strsim::osa_distance(&lowercase, &keyword), keyword))
        .min()?;
    let problem = if distance <= 1 || (is_continued && distance <= 3) {
        format!("`{word}` is not an annotation; did you mean `{nearest}`?")
    } else if is_continued && lowercase.starts_with("expected-") {
        format!("`{word}` is not an annotation; the severities are error, warning, note and remark")
    } else {
        return None;
    };
    Some(Keyword {
        start,
        end,
        meaning: Err(problem),
    })
}
