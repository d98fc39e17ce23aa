//! The text of an annotation: a substring, with `{{regex}}` parts under `-re`.

use regex::{Regex, RegexBuilder};

#[derive(Clone, Debug)]
pub(crate) struct Text {
    written: String,
    regex: Option<Regex>,
}

impl Text {
    pub(crate) fn plain(written: &str) -> Text {
        Text {
            written: written.to_owned(),
            regex: None,
        }
    }

    pub(crate) fn with_regexes(written: &str) -> Result<Text, String> {
        let mut pattern = String::new();
        let mut rest = written;
        while let Some((literal, opened)) = rest.split_once("{{") {
            let end = regex_end(opened).ok_or("a regex opens with `{{` and has no `}}`")?;
            if end == 0 {
                return Err("the regex `{{}}` is empty".to_owned());
            }
            pattern += &regex::escape(literal);
            pattern += &format!("(?:{})", from_posix(&opened[..end]));
            rest = &opened[end + 2..];
        }
        pattern += &regex::escape(rest);
        let built = RegexBuilder::new(&pattern)
            .dot_matches_new_line(true)
            .build();
        let regex = built.map_err(|error| {
            let explanation = error.to_string();
            let cause = explanation.lines().last().unwrap_or_default();
            format!("invalid regex: {}", cause.trim_start_matches("error: "))
        })?;
        Ok(Text {
            written: written.to_owned(),
            regex: Some(regex),
        })
    }

    pub(crate) fn as_written(&self) -> &str {
        &self.written
    }

    pub(crate) fn has_regexes(&self) -> bool {
        self.regex.is_some()
    }

    pub(crate) fn is_in(&self, message: &str) -> bool {
        // gcc's quotation marks depend on the locale, which a test should not.
        let straight = |text: &str| text.replace(['‘', '’'], "'");
        match &self.regex {
            Some(regex) => regex.is_match(message) || regex.is_match(&straight(message)),
            None if message.is_ascii() && self.written.is_ascii() => {
                message.contains(&self.written)
            }
            None => straight(message).contains(&straight(&self.written)),
        }
    }
}

/// Finds the closing `}}`, past the brace that ends a count as in `{{a{2}}}`.
fn regex_end(opened: &str) -> Option<usize> {
    let end = opened.find("}}")?;
    let before_count = opened[..end].trim_end_matches(|c: char| c.is_ascii_digit() || c == ',');
    let ends_in_count = before_count.len() < end && before_count.ends_with('{');
    Some(end + usize::from(ends_in_count && opened[end..].starts_with("}}}")))
}

/// Keeps literal what POSIX takes literally and the `regex` crate does not: `\<`, `\>`,
/// a `{` that starts no count, and `[`, `&` and `~` inside brackets.
fn from_posix(posix: &str) -> String {
    let mut pattern = String::new();
    let mut bracket_start = None;
    let mut rest = posix;
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let mut length = first.len_utf8();
        match (first, bracket_start) {
            ('\\', _) if after.starts_with(['<', '>']) => {
                rest = after;
                continue;
            }
            ('\\', _) => length += after.chars().next().map_or(0, char::len_utf8),
            ('[', None) => {
                length += usize::from(after.starts_with('^'));
                bracket_start = Some(rest.len() - length);
            }
            ('[', Some(_)) if after.starts_with(':') => {
                length = rest.find(":]").map_or(length, |end| end + 2);
            }
            ('[' | '&' | '~', Some(_)) => pattern.push('\\'),
            (']', Some(start)) if start != rest.len() => bracket_start = None,
            ('{', None) if !after.starts_with(|c: char| c.is_ascii_digit()) => pattern.push('\\'),
            _ => {}
        }
        pattern += &rest[..length];
        rest = &rest[length..];
    }
    pattern
}
