//! A small process that outlives this one, and tidies up after it even after SIGKILL.
//!
//! It waits for the end of a pipe that only this process holds open. Then it kills the process
//! groups and removes the temporary folders that are still there.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// Folders come through the pipe, by their random names within `$1`. Groups change too often to
/// wake a shell for each, so they are the first line of a file, which is its standard output.
const SCRIPT: &str = r#"
while read -r name; do names="$names $name"; done
read -r groups <&1
for group in $groups; do kill -s KILL -- "-$group"; done
for name in $names; do [ ! -d "$1/$name" ] || rm -rf -- "$1/$name" || { sleep 1; rm -rf -- "$1/$name"; }; done
"#;

pub(super) struct Watchdog {
    process: Child,
    groups: File,
}

impl Watchdog {
    pub(super) fn start(root: &Path) -> io::Result<Self> {
        let groups = tempfile::tempfile()?;
        let process = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "sylvite-watchdog"])
            .arg(root)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(groups.try_clone()?)
            .stderr(Stdio::null())
            // A signal to our whole group must not reach it.
            .process_group(0)
            .spawn()?;
        Ok(Watchdog { process, groups })
    }

    /// Replaces the list of groups to kill.
    pub(super) fn watch_groups(&self, leaders: &BTreeSet<u32>) -> io::Result<()> {
        let line: String = leaders.iter().map(|leader| format!("{leader} ")).collect();
        self.groups.write_all_at((line + "\n").as_bytes(), 0)
    }

    pub(super) fn watch_folder(&self, folder: &TempDir) -> io::Result<()> {
        let name = folder.path().file_name().unwrap_or_default();
        let mut pipe = self
            .process
            .stdin
            .as_ref()
            .ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.write_all(format!("{}\n", name.display()).as_bytes())
    }
}

/// A hidden temporary folder among the user's files, with a watchdog of its own.
pub(crate) struct Scratch {
    folder: TempDir,
    _watchdog: Watchdog,
}

impl Scratch {
    pub(crate) fn new_in(parent: &Path) -> io::Result<Self> {
        let watchdog = Watchdog::start(parent)?;
        let folder = tempfile::tempdir_in(parent)?;
        watchdog.watch_folder(&folder)?;
        Ok(Self {
            folder,
            _watchdog: watchdog,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // This closes the pipe first. In a container, nobody else might reap the process.
        let _ = self.process.wait();
    }
}
