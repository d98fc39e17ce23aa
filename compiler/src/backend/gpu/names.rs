//! Identifiers that are safe in every GPU language.
//!
//! The user's names all get a final underscore. No keyword, built-in or macro of any of the
//! languages ends in a single one, and neither does a name that the emitters make.

use rustc_hash::FxHashSet;

/// Letters, digits and single underscores, starting with a letter and not with GLSL's `gl_`.
pub(super) fn plain(name: &str) -> String {
    let words: Vec<_> = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let is_safe = words.first().is_some_and(|word| {
        word.starts_with(char::is_alphabetic) && !word.eq_ignore_ascii_case("gl")
    });
    format!("{}{}", if is_safe { "" } else { "v" }, words.join("_"))
}

#[derive(Default)]
pub(super) struct Namer {
    taken: FxHashSet<String>,
}

impl Namer {
    pub(super) fn fresh(&mut self, hint: &str) -> String {
        let mut name = format!("{}_", plain(hint));
        if self.taken.contains(&name) {
            name = format!("{name}{}_", self.taken.len());
        }
        if self.taken.insert(name.clone()) {
            name
        } else {
            self.fresh(&format!("{name}x"))
        }
    }
}
