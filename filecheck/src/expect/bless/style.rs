//! How each syntax spells an annotation.

use std::path::{Path, PathBuf};

use crate::expect::annotation::Spelling;
use crate::expect::clang::Headers;
use crate::expect::{Annotation, Chunk, Comment, Diagnostic, annotations, clang, rustc, tilde};

/// The way in which a file's annotations are written.
pub(crate) struct Style<'a> {
    pub(super) spelling: Spelling,
    pub(super) comment: &'a Comment,
    /// clang's prefixes, or rustc's revisions.
    pub(super) prefixes: &'a [String],
    /// Whether the test's own tool reads no other spelling.
    pub(super) is_binding: bool,
    /// Where clang finds a header that a place names.
    folders: Vec<PathBuf>,
}

/// The diagnostic that an annotation is to expect, and how often.
#[derive(Clone, Copy)]
pub(super) struct Wish<'a> {
    pub(super) diagnostic: &'a Diagnostic,
    pub(super) count: usize,
}

impl<'a> Style<'a> {
    /// Our syntax, in the spelling that the tool of the test's own RUN lines reads.
    pub(crate) fn native(path: &Path, source: &str, comment: &'a Comment) -> Self {
        let checkers = checkers(source);
        let is_mlir_tool =
            |it: &String| !it.contains("sylvite") && it.split_whitespace().any(is_mlir_program);
        let is_binding = checkers.iter().any(is_mlir_tool);
        let is_ours = !checkers.is_empty() && checkers.iter().all(|it| it.contains("sylvite"));
        let spelling = match annotations(&Chunk::whole(source)).0.first() {
            _ if is_binding => Spelling::Braces,
            Some(first) => first.spelling,
            None if !is_ours && path.extension().is_some_and(|it| it == "mlir") => Spelling::Braces,
            None => Spelling::Angles,
        };
        Style {
            spelling,
            comment,
            prefixes: &[],
            is_binding,
            folders: Vec::new(),
        }
    }

    pub(crate) fn clang(
        path: &Path,
        comment: &'a Comment,
        prefixes: &'a [String],
        headers: &Headers,
    ) -> Self {
        let own = path
            .canonicalize()
            .ok()
            .and_then(|file| Some(file.parent()?.to_owned()));
        let searched = headers
            .folders
            .iter()
            .filter_map(|it| it.canonicalize().ok());
        Style {
            spelling: Spelling::Clang,
            folders: own.into_iter().chain(searched).collect(),
            ..Style::rustc(comment, prefixes)
        }
    }

    pub(crate) fn rustc(comment: &'a Comment, revisions: &'a [String]) -> Self {
        Style {
            spelling: Spelling::Rustc,
            comment,
            prefixes: revisions,
            is_binding: false,
            folders: Vec::new(),
        }
    }

    /// Whether a file may hold annotations that only other runs use.
    pub(super) fn has_dormant_annotations(&self) -> bool {
        matches!(self.spelling, Spelling::Clang | Spelling::Rustc)
    }

    /// The annotations of `chunk`, dormant ones included.
    pub(super) fn written(&self, chunk: &Chunk<'_>) -> Vec<Annotation> {
        match self.spelling {
            Spelling::Angles | Spelling::Braces => annotations(chunk).0,
            Spelling::Clang => clang::written(chunk, self.comment),
            Spelling::Rustc => rustc::Reading::of(chunk, self.comment, self.prefixes).written,
        }
    }

    /// The place by which an annotation on the line `from` means the line `to`.
    pub(super) fn offset(&self, from: usize, to: usize) -> String {
        match self.spelling {
            Spelling::Rustc => if to < from { "^" } else { "v" }.repeat(from.abs_diff(to)),
            _ => format!("@{:+}", to as i64 - from as i64),
        }
    }

    /// The place of a diagnostic that is not on a line of the checked file.
    pub(super) fn elsewhere(&self, diagnostic: &Diagnostic) -> String {
        let file = diagnostic.file.as_deref();
        let name = file.and_then(|file| Path::new(file).file_name()?.to_str());
        match (self.spelling, name, diagnostic.line) {
            (Spelling::Rustc, ..) => "?".to_owned(),
            (Spelling::Clang, _, line) => {
                // clang looks the name up as it would that of an include.
                let names = self
                    .folders
                    .iter()
                    .filter_map(|folder| Path::new(file?).strip_prefix(folder).ok());
                match (names.min_by_key(|name| name.as_os_str().len()), line) {
                    (Some(name), Some(line)) => format!("@{}:{line}", name.display()),
                    _ => "@*:*".to_owned(),
                }
            }
            (_, Some(name), Some(line)) if name.contains([' ', '<', '{']) => {
                format!("@\"{name}\":{line}")
            }
            (_, Some(name), Some(line)) => format!("@{name}:{line}"),
            _ => "@unknown".to_owned(),
        }
    }

    /// A comment that holds a new annotation.
    pub(super) fn new_comment(&self, wish: Wish<'_>, place: &str) -> String {
        let annotation = self.spell(wish, None, place);
        match self.spelling {
            Spelling::Rustc => annotation,
            _ => self.comment.around(&annotation),
        }
    }

    /// An annotation that keeps what is still right about an `earlier` one.
    pub(super) fn spell(
        &self,
        wish: Wish<'_>,
        earlier: Option<&Annotation>,
        place: &str,
    ) -> String {
        let Wish { diagnostic, count } = wish;
        let severity = diagnostic.severity;
        let kept = earlier.filter(|it| it.accepts_text(diagnostic) && !it.text().contains('\n'));
        let suffix = if kept.is_some_and(|it| it.text.has_regexes()) {
            "-re"
        } else {
            ""
        };
        let first_line = diagnostic
            .message
            .lines()
            .find(|line| !line.trim().is_empty());
        let text = kept.map_or(first_line.unwrap_or_default(), Annotation::text);
        let prefix = earlier.map(|it| it.prefix.as_str());
        match earlier
            .filter(|_| !self.is_binding)
            .map_or(self.spelling, |it| it.spelling)
        {
            Spelling::Clang => {
                let prefix = prefix.unwrap_or(clang::newest_prefix(self.prefixes));
                let count = if count == 1 {
                    String::new()
                } else {
                    format!(" {count}")
                };
                let text = if suffix.is_empty() {
                    quotable_in_clang(text)
                } else {
                    text
                };
                format!("{prefix}-{severity}{suffix}{place}{count} {{{{{text}}}}}")
            }
            Spelling::Rustc => {
                let revisions = match prefix.or(self.prefixes.last().map(String::as_str)) {
                    None | Some("") => String::new(),
                    Some(names) => format!("[{names}]"),
                };
                format!(
                    "{}{revisions}~{place} {} {}",
                    self.comment.opener,
                    tilde::name(severity),
                    text.trim()
                )
            }
            spelling => {
                let pinned = earlier
                    .and_then(|it| it.code.as_ref())
                    .and(diagnostic.code.as_ref());
                let code = pinned.map(|code| format!("[{code}]")).unwrap_or_default();
                let (open, close) = spelling.delimiters();
                let gap = if place.is_empty() { "" } else { " " };
                format!("expected-{severity}{suffix}{code}{gap}{place} {open}{text}{close}")
            }
        }
    }
}

/// The commands among the RUN lines of `source` that check annotations.
fn checkers(source: &str) -> Vec<String> {
    let mut script = String::new();
    for (_, command) in source.lines().filter_map(|line| line.split_once("RUN:")) {
        let continued = command.trim_end().strip_suffix('\\');
        script.extend([
            continued.unwrap_or(command),
            if continued.is_some() { " " } else { ";" },
        ]);
    }
    let commands = script.split([';', '|', '&']);
    commands
        .filter(|it| it.contains("-verify-diagnostics") || it.contains("sylvite-verify"))
        .map(str::to_owned)
        .collect()
}

/// As in `mlir-opt-22`, `%circt-opt` and `iree-translate`.
fn is_mlir_program(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let mut parts = name.trim_matches(['%', '{', '}']).split(['-', '_']);
    !name.starts_with('-') && parts.any(|part| matches!(part, "mlir" | "opt" | "translate"))
}

/// The longest part of `message` that clang takes literally between two braces in a comment.
fn quotable_in_clang(message: &str) -> &str {
    let mut parts = vec![message];
    for special in ["{{", "}}", "\\n", "*/"] {
        parts = parts.iter().flat_map(|part| part.split(special)).collect();
    }
    let trimmed = parts
        .into_iter()
        .map(|part| part.trim_start_matches('{').trim_end_matches('}'));
    trimmed
        .rev()
        .max_by_key(|part| part.len())
        .unwrap_or_default()
}
