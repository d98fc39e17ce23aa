//! Rewrites annotations to say what the diagnostics say, and leaves alone those that are right.

mod plan;
mod style;

use std::path::Path;

use super::{Chunk, Comment, Failure};
use crate::files;
use plan::Plan;
pub(crate) use plan::Side;
pub(crate) use style::Style;

/// Rewrites the file at `path`, which holds `source`, so that the failures found in each of its
/// chunks are gone. Gives the change as a diff.
///
/// Call it only when the user asks for it, and never after the tool crashed.
pub fn bless(
    path: &Path,
    source: &str,
    checked: &[(Chunk<'_>, Vec<Failure>)],
) -> Result<String, String> {
    let comment = Comment::of(path, source);
    let text = rewritten(
        source,
        checked,
        &Style::native(path, source, &comment),
        Side::Above,
    )?;
    // A compiler usually drops the byte-order mark as it reads a file.
    let saved = std::fs::read(path).map_err(files::cannot("read", path))?;
    let mark = if saved.strip_prefix("\u{feff}".as_bytes()) == Some(source.as_bytes()) {
        "\u{feff}"
    } else {
        ""
    };
    save(path, &format!("{mark}{source}"), &format!("{mark}{text}"))
}

/// Replaces `source` by `text` at `path`, unless the file holds something else by now.
pub(crate) fn save(path: &Path, source: &str, text: &str) -> Result<String, String> {
    if std::fs::read(path).map_err(files::cannot("read", path))? != source.as_bytes() {
        return Err(format!(
            "`{}` is not UTF-8, or has just changed; it is left as it is",
            path.display()
        ));
    }
    if text != source {
        files::replace(path, text.as_bytes()).map_err(files::cannot("write", path))?;
    }
    Ok(files::diff(&path.to_string_lossy(), source, text))
}

/// As [`rewritten`], in our own syntax, for a file that has no name yet.
pub(crate) fn blessed(
    source: &str,
    checked: &[(Chunk<'_>, Vec<Failure>)],
    comment: &Comment,
    side: Side,
) -> Result<String, String> {
    rewritten(
        source,
        checked,
        &Style::native(Path::new(""), source, comment),
        side,
    )
}

/// `source` with its annotations corrected. `checked` has every chunk, even those that pass.
pub(crate) fn rewritten(
    source: &str,
    checked: &[(Chunk<'_>, Vec<Failure>)],
    style: &Style<'_>,
    side: Side,
) -> Result<String, String> {
    let written: Vec<_> = checked
        .iter()
        .flat_map(|(chunk, _)| style.written(chunk))
        .collect();
    let placed = written
        .iter()
        .filter(|it| it.target_line().is_some())
        .count();
    if has_not_read_file(checked, style.has_dormant_annotations(), placed) {
        return Err("cannot bless: the tool says nothing about any line of the file; check its command, or delete the annotations first".to_owned());
    }
    let mut plan = Plan::new(source, &written, style, side);
    for (chunk, failures) in checked {
        for failure in failures {
            plan.mend(chunk, failure)?;
        }
    }
    Ok(plan.write())
}

/// Whether the tool seems to have refused its command line: all `placed` annotations, or all that
/// are in force, would be traded for messages with no line.
fn has_not_read_file(
    checked: &[(Chunk<'_>, Vec<Failure>)],
    has_dormant: bool,
    placed: usize,
) -> bool {
    let mut lost = 0;
    let mut said = Vec::new();
    for failure in checked.iter().flat_map(|(_, failures)| failures) {
        if let Failure::Mismatch(annotation, _) | Failure::Missing(annotation) = failure {
            lost += usize::from(annotation.target_line().is_some());
        }
        if let Failure::Mismatch(_, diagnostic) | Failure::Unexpected(diagnostic) = failure {
            said.push(diagnostic.line);
        }
    }
    lost > 0
        && (lost == placed || has_dormant)
        && !said.is_empty()
        && said.iter().all(Option::is_none)
}
