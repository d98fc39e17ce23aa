//! Reads and writes the user's files.

pub(crate) mod arrays;
pub(crate) mod diagnostics;
mod npy;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use sylvite_verifier::diag::Span;

use self::diagnostics::Unwritable;

/// Writes a file beside `path` and then moves it there, so that a failure loses nothing. A device
/// or a pipe, such as `/dev/null`, is written in place.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let existing = path.metadata().ok();
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        return fill(&File::create(path)?);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    fill(draft.as_file())?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft
        .persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

pub(crate) fn unwritable(at: Span, path: &Path, reason: &dyn ToString) -> Unwritable {
    Unwritable {
        at,
        path: path.display().to_string(),
        reason: reason.to_string(),
    }
}
