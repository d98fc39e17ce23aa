//! Words lists of names, for help lines.

pub(crate) use sylvite_verifier::diag::closest;

/// "`a`, `b` and `c`", cut short if it is long.
pub(crate) fn listed(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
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
