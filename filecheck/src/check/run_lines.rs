//! What the RUN lines of a check file say about prefixes, as far as that shows without running them.

use rustc_hash::FxHashSet;

use super::directive::{Scanner, is_word_byte};
use super::text::lossy;

/// The text of each RUN line, and of each definition that one may use.
fn lines(text: &[u8]) -> Vec<&[u8]> {
    let keywords = ["RUN", "DEFINE", "REDEFINE"].map(String::from);
    Scanner::new(text, &[], &keywords)
        .flatten()
        .map(|found| found.body)
        .collect()
}

/// The words of each command that calls FileCheck.
fn commands(lines: &[&[u8]]) -> Vec<Vec<String>> {
    let joined = lossy(&lines.join(&b'\n')).replace("\\\n", " ");
    let commands = joined
        .split(['|', ';', '&', '\n'])
        .filter(|it| it.to_ascii_lowercase().contains("filecheck"));
    let words = |command: &str| {
        let words = command
            .split([' ', '\t', '=', '<', '\'', '"'])
            .filter(|word| !word.is_empty());
        words.map(str::to_owned).collect()
    };
    commands.map(words).collect()
}

fn prefixes_of(words: &[String]) -> Vec<String> {
    let is_flag = |word: &str| word.ends_with("-check-prefix") || word.ends_with("-check-prefixes");
    let lists = words.windows(2).filter(|pair| is_flag(&pair[0]));
    let prefixes = lists
        .flat_map(|pair| pair[1].split(','))
        .filter(|it| !it.is_empty() && it.bytes().all(is_word_byte));
    match prefixes.map(str::to_owned).collect::<Vec<_>>() {
        none if none.is_empty() => vec!["CHECK".to_owned()],
        prefixes => prefixes,
    }
}

/// The prefixes of each command that calls FileCheck.
pub(super) fn prefix_lists(text: &[u8]) -> Vec<Vec<String>> {
    commands(&lines(text))
        .iter()
        .map(|words| prefixes_of(words))
        .collect()
}

/// Every word of the RUN lines, with `CHECK` if it is implied. Gives `None` if none of them calls
/// FileCheck, or a substitution may hide a prefix.
pub(super) fn words(text: &[u8]) -> Option<FxHashSet<&[u8]>> {
    let lines = lines(text);
    let commands = commands(&lines);
    let is_file = |word: &str| matches!(word.as_bytes(), [b'%', b's' | b'S' | b't' | b'T' | b'p', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphabetic));
    if commands.is_empty()
        || commands
            .iter()
            .flatten()
            .any(|word| word.contains(['%', '$']) && !is_file(word))
    {
        return None;
    }
    let is_implied = commands.iter().any(|words| prefixes_of(words) == ["CHECK"]);
    let words = lines
        .into_iter()
        .flat_map(|line| line.split(|&byte| !is_word_byte(byte)));
    Some(words.chain(is_implied.then_some(&b"CHECK"[..])).collect())
}
