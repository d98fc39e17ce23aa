//! Tells people and programs what happened.

mod files;
mod listing;
mod progress;
mod summary;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::discovery::Test;
use super::options::Options;
use super::outcome::Outcome;
pub(super) use files::finding;
pub(super) use listing::listing;
pub(super) use progress::Progress;

/// A finished run.
pub(super) struct Results<'a> {
    /// Every test that was discovered, by name.
    pub(super) all: Vec<(Arc<Test>, Outcome)>,
    pub(super) start: Instant,
    pub(super) elapsed: Duration,
    pub(super) options: &'a Options,
}

/// Writes to standard output, and says whether anybody still reads it.
pub(super) fn print(text: &str) -> bool {
    std::io::stdout().write_all(text.as_bytes()).is_ok()
}

/// Writes a message of the runner itself to standard error.
pub(super) fn complain(severity: &str, message: &str) {
    // There is nowhere else to say that this failed.
    let _ = writeln!(std::io::stderr(), "sylvite-lit: {severity}: {message}");
}

/// `path` from the current folder, if it lies below that.
pub(super) fn shortened(path: &Path) -> PathBuf {
    let folder = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(folder).unwrap_or(path).to_owned()
}

fn display_name(test: &Test, options: &Options) -> String {
    if options.relative_paths {
        shortened(&test.source()).display().to_string()
    } else {
        test.name.clone()
    }
}
