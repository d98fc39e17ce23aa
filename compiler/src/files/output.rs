//! Writes files so that nothing is lost: not what was there, if writing fails, nor another file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Fills a file that has no name yet, where the system allows that, and then puts it at `path`. So a
/// failure loses nothing, and a signal leaves nothing behind. A device or a pipe is written in place.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &mut dyn Write| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    if is_special(path) {
        return fill(&mut File::create(path)?);
    }
    let mut draft = AtomicWriteFile::open(resolved(path))?;
    fill(&mut draft)?;
    draft.commit()
}

/// Whether writing `path` would replace `other`, or what was written to it. Neither need exist.
pub(crate) fn would_replace(path: &Path, other: &Path) -> bool {
    !is_special(path)
        && !is_special(other)
        && same_file::is_same_file(path, other)
            .unwrap_or_else(|_| resolved(path) == resolved(other))
}

fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// The path with no links or dots, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    // A link may name a file that is still to be written.
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let links = std::iter::successors(Some(path.to_owned()), follow);
    let path = &links.take(MOST_LINKS).last().unwrap_or_default();
    let in_folder = || {
        let absolute = std::path::absolute(path).ok()?;
        Some(
            absolute
                .parent()?
                .canonicalize()
                .ok()?
                .join(absolute.file_name()?),
        )
    };
    path.canonicalize()
        .ok()
        .or_else(in_folder)
        .unwrap_or_else(|| path.to_owned())
}
