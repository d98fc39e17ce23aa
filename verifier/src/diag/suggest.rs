//! Suggestions for misspelt names.

/// The first of the candidates nearest to `word`, if it is near enough to be what was meant.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (word, allowed) = (word.to_lowercase(), word.chars().count().div_ceil(3).min(4));
    let plausible = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed && word.len() < 200);
    let scored = plausible.map(|candidate| {
        (
            strsim::osa_distance(&word, &candidate.to_lowercase()),
            candidate,
        )
    });
    scored
        .filter(|&(distance, _)| distance <= allowed && distance < word.len())
        .min_by_key(|score| score.0)
        .map(|score| score.1)
}

/// A line of help, which is empty if no candidate is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, candidates).map_or_else(String::new, |meant| format!("did you mean `{meant}`?"))
}
