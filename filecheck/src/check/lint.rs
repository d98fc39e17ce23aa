//! Finds lines that look like directives and check nothing.
//!
//! Only the first word of a line or of a trailing comment is judged, and the weaker the likeness
//! to a directive, the more the rest of the line must look like a pattern instead of prose.

use std::collections::HashSet;

use super::directive::{SUFFIXES, Scanner, is_word_byte};
use super::options::Prefixes;
use super::pattern::find_block;
use super::text::{Problem, eat_while, lossy, offset_in};

/// Words that people and other tools write before a colon.
const NOT_PREFIXES: &str = "ALLOW_RETRIES ARGS ATTENTION AUTHOR BUG CAUTION CAVEAT COM COPYRIGHT DEFINE DESCRIPTION \
    DISABLED END EXAMPLE FIXME HACK HINT IDEA IMPORTANT INFO ISSUE LICENSE NB NOTE NOTES NOTICE PR PS REDEFINE REF \
    REQUIRES RUN SAFETY SEE SPDX SUMMARY TBD TEST TIP TODO UNSUPPORTED URL USAGE UTC_ARGS WARN WARNING WIP XFAIL XXX";

const COMMENT_LEADERS: [&str; 6] = ["//", "/*", "# ", "; ", "-- ", "! "];

/// Which prefixes some other FileCheck run on the same file may enable.
pub(super) enum OtherRuns {
    /// There are none: the given prefixes are all.
    None,
    /// Those that the file's RUN lines mention, or any if it has no such lines.
    InRunLines,
}

pub(super) fn dead_directives<'a>(
    text: &'a [u8],
    prefixes: &Prefixes,
    other_runs: OtherRuns,
) -> Vec<Problem<'a>> {
    let candidates = candidates(text, prefixes);
    if candidates.is_empty() {
        return Vec::new();
    }
    let mentioned = match other_runs {
        OtherRuns::None => Some(HashSet::new()),
        OtherRuns::InRunLines => words_of_run_lines(text),
    };
    let suffixed = candidates
        .iter()
        .filter(|candidate| candidate.has_colon())
        .filter_map(|candidate| candidate.split_suffix());
    let judge = Judge {
        prefixes,
        mentioned,
        suffixed: suffixed.map(|(base, _)| base).collect(),
    };
    candidates
        .iter()
        .filter_map(|candidate| judge.verdict(candidate))
        .collect()
}

/// The first word of a line or comment that no directive has claimed.
struct Candidate<'a> {
    word: &'a str,
    /// The rest of the line.
    tail: &'a [u8],
    in_comment: bool,
    /// Suites mark their prose with a doubled comment sign, `##` or `;;` or `///`.
    in_remark: bool,
}

impl<'a> Candidate<'a> {
    fn at(text: &'a [u8]) -> Option<Self> {
        let mut tail = text;
        let leader = eat_while(&mut tail, |byte| {
            !byte.is_ascii() || b" \t/*#;!-%@<{(".contains(&byte)
        });
        let word = str::from_utf8(eat_while(&mut tail, is_word_byte)).ok()?;
        // `%NAME` and `@NAME` are code, while `% NAME` and `@ NAME` are comments.
        let is_code = matches!(leader.last(), Some(b'%' | b'@' | b'<' | b'{' | b'('))
            || leader.trim_ascii() == b"!" && !leader.ends_with(b" ");
        let in_remark = matches!(leader.trim_ascii(), b"##" | b";;" | b"///");
        let in_comment = leader.iter().any(|byte| b"/*#;!-%@".contains(byte));
        (!is_code
            && word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word.len() <= 100)
            .then_some(Self {
                word,
                tail,
                in_comment,
                in_remark,
            })
    }

    fn has_colon(&self) -> bool {
        matches!(self.tail, [b':', rest @ ..] if !rest.starts_with(b":"))
            || self.tail.starts_with(b"{LITERAL}:")
    }

    /// Splits `A-B-NEXT` into `A-B` and `-NEXT`.
    fn split_suffix(&self) -> Option<(&'a str, &'a str)> {
        let (base, last) = self.word.rsplit_once('-')?;
        let is_count = !last.is_empty() && last.bytes().all(|byte| byte.is_ascii_digit());
        let base = if is_count {
            base.strip_suffix("-COUNT")?
        } else {
            is_suffix(last).then_some(base)?
        };
        Some(self.word.split_at(base.len()))
    }

    fn base_and_suffix(&self) -> (&'a str, &'a str) {
        self.split_suffix().unwrap_or((self.word, ""))
    }

    fn body(&self) -> &'a [u8] {
        self.tail
            .strip_prefix(b":")
            .unwrap_or(self.tail)
            .trim_ascii()
    }

    /// Whether the rest of the line reads as a sentence.
    fn reads_as_prose(&self) -> bool {
        let body = lossy(self.body());
        let is_plain = |word: &&str| {
            let word = word.trim_end_matches([',', '.', ';', '?', '!']);
            !word.is_empty()
                && word
                    .chars()
                    .all(|letter| letter.is_alphabetic() || "'-".contains(letter))
        };
        let (words, plain) = (
            body.split_whitespace().count(),
            body.split_whitespace().filter(is_plain).count(),
        );
        let is_connective = |word: &str| {
            "a and are as because but can cannot directive directives does for has here in is it line lines must of only or prefix \
             should so that the these this to was we when will with would"
                .split(' ')
                .any(|connective| connective.eq_ignore_ascii_case(word))
        };
        let has_connective = body
            .split_whitespace()
            .map(|word| word.trim_end_matches([',', '.']))
            .any(is_connective);
        find_block(self.body()).is_none()
            && plain * 3 >= words * 2
            && (words >= 5 || words >= 2 && (has_connective || body.ends_with('.')))
    }

    fn problem(&self, message: String, help: String) -> Problem<'a> {
        Problem::new(self.word.as_bytes(), message).with_help(help)
    }
}

fn is_suffix(word: &str) -> bool {
    SUFFIXES.iter().any(|(suffix, _)| *suffix == word)
}

fn is_shouted(word: &str) -> bool {
    !word.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn candidates<'a>(text: &'a [u8], prefixes: &Prefixes) -> Vec<Candidate<'a>> {
    let mut live = Scanner::new(text, &prefixes.check, &prefixes.comment)
        .map(|found| found.map_or_else(|problem| offset_in(text, problem.at), |found| found.offset))
        .peekable();
    let mut candidates = Vec::new();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        if std::iter::from_fn(|| live.next_if(|&offset| offset <= end)).count() > 0 {
            continue;
        }
        let first = Candidate::at(line);
        if !first.as_ref().is_some_and(|first| first.in_comment) {
            let is_leader = |at: &usize| {
                COMMENT_LEADERS
                    .iter()
                    .any(|leader| line[*at..].starts_with(leader.as_bytes()))
            };
            let leaders = (1..line.len())
                .filter(|&at| line[at - 1].is_ascii_whitespace())
                .filter(is_leader);
            candidates.extend(first);
            candidates.extend(leaders.take(4).find_map(|at| Candidate::at(&line[at..])));
        } else {
            candidates.extend(first);
        }
    }
    candidates.retain(|candidate| candidate.word.len() > 1 || candidate.has_colon());
    candidates
}

/// Every word of the RUN lines, unless there are none or a substitution may hide a prefix.
fn words_of_run_lines(text: &[u8]) -> Option<HashSet<&[u8]>> {
    let keywords = ["RUN", "DEFINE", "REDEFINE"].map(String::from);
    let lines: Vec<&[u8]> = Scanner::new(text, &[], &keywords)
        .flatten()
        .map(|found| found.body)
        .collect();
    let joined = lossy(&lines.join(&b' ')).replace(" \\ ", " ");
    let is_file = |word: &str| matches!(word.as_bytes(), [b'%', b's' | b'S' | b't' | b'T' | b'p', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphabetic));
    let commands = joined
        .split(['|', ';', '&'])
        .filter(|command| command.to_ascii_lowercase().contains("filecheck"));
    let mut words = commands
        .flat_map(|command| command.split([' ', '=', ',', '<', '\'', '"']))
        .peekable();
    words.peek()?;
    if words.any(|word| word.contains(['%', '$']) && !is_file(word)) {
        return None;
    }
    let words = lines
        .into_iter()
        .flat_map(|line| line.split(|&byte| !is_word_byte(byte)));
    // A run with no prefix flag enables CHECK without naming it.
    let is_default = |command: &str| {
        command.to_ascii_lowercase().contains("filecheck") && !command.contains("check-prefix")
    };
    Some(
        words
            .chain(
                joined
                    .split(['|', ';', '&'])
                    .any(is_default)
                    .then_some(&b"CHECK"[..]),
            )
            .collect(),
    )
}

struct Judge<'a, 'p> {
    prefixes: &'p Prefixes,
    /// Prefixes that other runs enable, if that can be known.
    mentioned: Option<HashSet<&'a [u8]>>,
    /// Unclaimed words that are written somewhere with a suffix such as `-NEXT:`.
    suffixed: HashSet<&'a str>,
}

impl<'a> Judge<'a, '_> {
    fn verdict(&self, candidate: &Candidate<'a>) -> Option<Problem<'a>> {
        let (base, suffix) = candidate.base_and_suffix();
        if self.is_enabled(base) {
            return bad_punctuation(candidate, suffix);
        }
        if self
            .mentioned
            .as_ref()
            .is_some_and(|words| words.contains(base.as_bytes()))
        {
            return None;
        }
        if let Some(fix) = self.respelling(candidate) {
            let message = format!(
                "`{}` is not a directive, so this line checks nothing",
                candidate.word
            );
            return Some(candidate.problem(message, format!("write `{fix}:`")));
        }
        self.never_enabled(candidate)
    }

    fn is_enabled(&self, prefix: &str) -> bool {
        self.prefixes.check.iter().any(|enabled| enabled == prefix)
    }

    /// The directive that a word is a slip for.
    fn respelling(&self, candidate: &Candidate<'a>) -> Option<String> {
        let word = candidate.word;
        let is_labelled = candidate.has_colon() && !candidate.body().is_empty()
            || candidate.tail.trim_ascii() == b":" && word.len() > 8;
        let lacks_colon =
            || is_shouted(word) && candidate.tail.starts_with(b" ") && !candidate.reads_as_prose();
        if !is_labelled && !lacks_colon() {
            return None;
        }
        let upper = word.to_ascii_uppercase();
        let mut prefixes: Vec<&String> = self.prefixes.check.iter().collect();
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.len()));
        let after_prefix = prefixes.iter().find_map(|prefix| {
            let rest = upper.strip_prefix(&prefix.to_ascii_uppercase())?;
            let is_own = word.starts_with(prefix.as_str());
            // `Check: ...` starts many a sentence, while `check-next:` starts none.
            if rest.is_empty() {
                return (candidate.in_comment
                    && find_block(candidate.body()).is_some()
                    && is_labelled)
                    .then(|| (*prefix).clone());
            }
            let suffix =
                respell_suffix(rest, is_own && is_labelled && !self.suffixed.contains(word))?;
            (is_labelled || is_own).then(|| format!("{prefix}{suffix}"))
        });
        after_prefix.or_else(|| {
            let (base, suffix) = candidate.base_and_suffix();
            let plausible = is_shouted(base)
                && is_labelled
                && !NOT_PREFIXES.split(' ').any(|other| other == base);
            // `XSAVES` beside `XSAVE` is more likely a prefix of another run, if there can be one.
            let is_comparable =
                |prefix: &str| prefix.starts_with("CHECK") || self.mentioned.is_some();
            let prefix = prefixes
                .iter()
                .find(|prefix| plausible && is_comparable(prefix) && is_slip_for(base, prefix))?;
            Some(format!("{prefix}{suffix}"))
        })
    }

    fn never_enabled(&self, candidate: &Candidate<'a>) -> Option<Problem<'a>> {
        self.mentioned.as_ref()?;
        let (base, suffix) = candidate.base_and_suffix();
        let is_known = |word: &str| {
            NOT_PREFIXES.split(' ').any(|other| other == word)
                || self.prefixes.comment.iter().any(|other| other == word)
        };
        if !candidate.has_colon()
            || is_known(base)
            || base.split(['-', '_']).next().is_some_and(is_known)
        {
            return None;
        }
        let is_certain =
            !suffix.is_empty() || self.suffixed.contains(base) || base.contains("CHECK");
        let is_likely = is_shouted(base)
            && candidate.in_comment
            && !candidate.in_remark
            && !candidate.body().is_empty()
            && !candidate.reads_as_prose()
            && !is_reference(base);
        let message =
            format!("no RUN line enables the prefix `{base}`, so this line checks nothing");
        let help =
            format!("add `{base}` to the --check-prefixes of a RUN line, or remove the line");
        (is_certain || is_likely).then(|| candidate.problem(message, help))
    }
}

/// Whether a word such as `PR1234` names a bug report.
fn is_reference(word: &str) -> bool {
    word.bytes().rev().take_while(u8::is_ascii_digit).count() >= 4
}

/// An enabled prefix and a good suffix, which something other than a colon follows.
fn bad_punctuation<'a>(candidate: &Candidate<'a>, suffix: &str) -> Option<Problem<'a>> {
    let (word, tail) = (candidate.word, candidate.tail);
    let rest = lossy(tail.trim_ascii());
    let (cause, fix) =
        if tail.starts_with(b"{") && !tail.starts_with(b"{{") || rest.starts_with("{LITERAL}") {
            ("has a malformed modifier", format!("{word}{{LITERAL}}:"))
        } else if rest.starts_with(':') {
            ("has a space before its colon", format!("{word}:"))
        } else if let Some(fix) = detached_suffix(&rest).filter(|_| suffix.is_empty()) {
            (
                "is not joined to its suffix by `-`",
                format!("{word}-{fix}:"),
            )
        } else {
            let is_stray = rest.starts_with([';', '\u{ff1a}']) && !tail.starts_with(b" ");
            let has_pattern = tail.first().is_some_and(u8::is_ascii_whitespace)
                && !rest.is_empty()
                && !rest.starts_with(['=', '(']);
            let is_only_words = rest
                .chars()
                .all(|letter| letter.is_alphabetic() || letter == ' ');
            let looks_meant = match suffix {
                "-EMPTY" if rest.is_empty() => true,
                "" => {
                    has_pattern
                        && (word.starts_with("CHECK") || candidate.in_comment && !is_only_words)
                        && is_shouted(word)
                        && !candidate.reads_as_prose()
                }
                _ => (has_pattern || tail.starts_with(b"{{")) && !candidate.reads_as_prose(),
            };
            (is_stray && candidate.in_comment || looks_meant).then_some(())?;
            ("has no colon", format!("{word}:"))
        };
    Some(candidate.problem(
        format!("`{word}` {cause}, so this line checks nothing"),
        format!("write `{fix}`"),
    ))
}

/// The suffix in `CHECK NEXT:`, `CHECK -NEXT:` or `CHECK–NEXT:`.
fn detached_suffix(rest: &str) -> Option<&str> {
    let (word, _) = rest.split_once(':')?;
    let word = word.trim_start_matches(|character: char| !character.is_alphanumeric());
    is_suffix(word).then_some(word)
}

/// What the text after a prefix should have been. `loosely` also allows a wrong letter.
fn respell_suffix(written: &str, loosely: bool) -> Option<String> {
    let bare = written.trim_matches(['-', '_']);
    if bare.is_empty() {
        return loosely.then(String::new);
    }
    if loosely && bare == "LITERAL" {
        return Some("{LITERAL}".to_owned());
    }
    if let Some(count) = bare
        .strip_prefix("COUNT")
        .map(|count| count.trim_start_matches(['-', '_']))
        && count.bytes().all(|byte| byte.is_ascii_digit())
    {
        return Some(format!(
            "-COUNT-{}",
            if count.is_empty() { "<n>" } else { count }
        ));
    }
    let is_joined = written.starts_with(['-', '_']);
    let is_close = |suffix: &str| {
        let first =
            bare.split(['-', '_']).next() == Some(suffix) && bare.split(['-', '_']).all(is_suffix);
        suffix == bare || loosely && is_joined && (first || is_typo(bare, suffix))
    };
    let suffix = SUFFIXES
        .iter()
        .map(|(suffix, _)| *suffix)
        .find(|suffix| is_close(suffix));
    suffix.map(|suffix| format!("-{suffix}")).or_else(|| {
        let (word, count) = bare.rsplit_once('-')?;
        (loosely && is_typo(word, "COUNT") && count.parse::<u32>().is_ok())
            .then(|| format!("-COUNT-{count}"))
    })
}

/// One edit apart, where the edit is not the digit that tells two prefixes apart.
fn is_typo(written: &str, intended: &str) -> bool {
    let digits = |word: &str| {
        word.chars()
            .filter(char::is_ascii_digit)
            .collect::<String>()
    };
    written.len() >= 2
        && strsim::osa_distance(written, intended) == 1
        && digits(written) == digits(intended)
}

/// Families of prefixes differ at their ends, as `CHECK-A` and `CHECK-B` or `CHECK` and `CHECKX` do.
fn is_slip_for(written: &str, prefix: &str) -> bool {
    let stem = |word: &'_ str| word.split(['-', '_']).next().map_or(0, str::len);
    let (written_stem, written_rest) = written.split_at(stem(written));
    let (prefix_stem, prefix_rest) = prefix.split_at(stem(prefix));
    let extends = written_stem
        .strip_prefix(prefix_stem)
        .is_some_and(|extra| !prefix_stem.ends_with(extra) && extra != "S");
    prefix_stem.len() >= 5
        && written_rest == prefix_rest
        && !extends
        && is_typo(written_stem, prefix_stem)
}
