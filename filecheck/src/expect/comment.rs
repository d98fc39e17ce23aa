//! How a file writes its comments.

use std::path::Path;

/// Each comment opener with its closer, and the file extensions that use it.
const STYLES: [(&str, &str, &str); 9] = [
    ("//", "", ""),
    (
        "#",
        "",
        "py sh rb pl r jl nim ex exs cmake toml yaml yml tcl s",
    ),
    (";", "", "ll lisp el clj scm rkt asm ini"),
    ("--", "", "hs lua sql adb ads vhd vhdl elm lean"),
    ("%", "", "erl tex"),
    ("!", "", "f90 f95 f03 f08"),
    ("(*", "*)", "ml mli sml pas"),
    ("<!--", "-->", "html xml svg md"),
    ("/*", "*/", "css"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Comment {
    pub(crate) opener: String,
    pub(crate) closer: String,
}

impl Comment {
    /// The style of the annotations and RUN lines in `source`, or else that of its language.
    pub(crate) fn of(path: &Path, source: &str) -> Comment {
        let in_use = source.lines().find_map(|line| {
            let (before, _) = line
                .split_once("expected-")
                .or_else(|| line.split_once("RUN:"))?;
            STYLES
                .iter()
                .find(|(opener, ..)| before.split_whitespace().next_back() == Some(opener))
        });
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let usual = || {
            STYLES
                .iter()
                .find(|(.., known)| known.split(' ').any(|it| it == extension))
        };
        let (opener, closer, _) = in_use.or_else(usual).unwrap_or(&STYLES[0]);
        Comment {
            opener: (*opener).to_owned(),
            closer: (*closer).to_owned(),
        }
    }

    /// `text` as a comment.
    pub(crate) fn around(&self, text: &str) -> String {
        format!("{} {text} {}", self.opener, self.closer)
            .trim_end()
            .to_owned()
    }
}
