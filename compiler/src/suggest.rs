//! Words lists of names, for help lines.

use std::fmt;

pub(crate) use sylvite_verifier::diag::closest;

/// What a misspelt name was probably meant to be, if anything.
#[derive(Clone)]
pub(crate) struct Hint(pub Option<String>);

impl Hint {
    pub(crate) fn among<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        Self(closest(word, candidates).map(str::to_owned))
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|name| write!(f, "did you mean `{name}`?"))
    }
}

impl From<Hint> for Option<String> {
    fn from(hint: Hint) -> Self {
        hint.0
    }
}

/// "`a`, `b` and `c`", cut short if it is long.
pub(crate) fn listed(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    const MOST: usize = 16;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > MOST {
        let more = format!("{} more", names.len() - MOST + 1);
        names.splice(MOST - 1.., [more]);
    }
    match names.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// "did you mean `b`? the inputs are `a` and `b`"
pub(crate) fn choices<'a>(
    word: &str,
    plural: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> String {
    let names: Vec<&str> = names.into_iter().collect();
    let all = if names.is_empty() {
        format!("there are no {plural}")
    } else {
        format!("the {plural} are {}", listed(&names))
    };
    match closest(word, names) {
        Some(name) => format!("did you mean `{name}`? {all}"),
        None => all,
    }
}

/// "1 value" or "2 values".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
