//! Reading and replacing users' files.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Replaces the file at `path` all at once, keeping its permissions and any link to it.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let Some(path) = replaced_by(path) else {
        return fs::write(path, contents);
    };
    let existing = fs::metadata(&path).ok();
    let mut builder = tempfile::Builder::new();
    builder.permissions(fs::Permissions::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    file.write_all(contents)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}

/// The file that writing `path` replaces. A device or a pipe, such as `/dev/stdout`, is written in place.
pub(crate) fn replaced_by(path: &Path) -> Option<PathBuf> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return None;
    }
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .ok()
}

/// Refuses, before the work is done, a file that could not be written after it.
pub(crate) fn check_folder_of(path: &Path) -> Result<(), String> {
    match path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
    {
        Some(folder) => Err(format!(
            "cannot write `{}`: there is no folder `{}`",
            path.display(),
            folder.display()
        )),
        None => Ok(()),
    }
}

/// Words an I/O error as "cannot `action` `path`: cause".
pub(crate) fn cannot<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> String + 'a {
    move |error| format!("cannot {action} `{}`: {error}", path.display())
}

/// A change to the file called `name`, as a unified diff. Empty if nothing changed.
pub(crate) fn diff(name: &str, before: &str, after: &str) -> String {
    let diff = similar::TextDiff::from_lines(before, after);
    diff.unified_diff()
        .context_radius(1)
        .header(name, name)
        .to_string()
}
