//! Makes the tools findable on a test's `PATH`, as links to this program.

use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::Tool;

pub(crate) struct Toolbox {
    tools: Vec<Tool>,
    folder: PathBuf,
    /// Whether our tools replace the suite's own, and do not just fill the gaps.
    pub(crate) replaces: bool,
    /// Whether tools may run as functions.
    pub(crate) allows_in_process: bool,
}

impl Toolbox {
    /// Fills the new folder `folder` with a link for each tool.
    pub(crate) fn new(tools: Vec<Tool>, folder: PathBuf) -> io::Result<Self> {
        let program = std::env::current_exe()?;
        std::fs::create_dir(&folder)?;
        for (index, tool) in tools.iter().enumerate() {
            if tools[..index]
                .iter()
                .all(|earlier| earlier.name != tool.name)
            {
                symlink(&program, folder.join(tool.name))?;
            }
        }
        Ok(Toolbox {
            tools,
            folder,
            replaces: false,
            allows_in_process: true,
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// A suite's `PATH` with the tools added.
    pub(crate) fn extend_path(&self, search_path: &str) -> String {
        let folder = self.folder.to_string_lossy();
        let parts = if self.replaces {
            [&folder, search_path]
        } else {
            [search_path, &folder]
        };
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(":")
    }

    /// The tool that a command's first word, a name or a path, calls by name.
    pub(crate) fn named(&self, program: &Path) -> Option<Tool> {
        self.tools
            .iter()
            .copied()
            .find(|tool| program.ends_with(tool.name))
    }

    /// The file that the command `name` runs.
    pub(crate) fn find(&self, name: &str, folder: &Path, search_path: &str) -> Option<PathBuf> {
        let ours = self
            .named(Path::new(name))
            .map(|tool| self.folder.join(tool.name));
        if self.replaces && ours.is_some() {
            return ours;
        }
        find_program(name, folder, search_path).or(ours.filter(|_| !name.contains('/')))
    }

    /// The function that does what running `file` would.
    pub(crate) fn in_process(&self, file: &Path) -> Option<Tool> {
        let tool = self
            .named(file)
            .filter(|tool| self.allows_in_process && !tool.needs_process)?;
        // A suite may have been given `sylvite-filecheck` through a link called `FileCheck`.
        let is_ours = file.starts_with(&self.folder)
            || file
                .canonicalize()
                .is_ok_and(|real| real.ends_with("sylvite-filecheck"));
        is_ours.then_some(tool)
    }
}

/// Looks `name` up as a shell does: as a path if it has a slash, else along `search_path`.
fn find_program(name: &str, folder: &Path, search_path: &str) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    if name.contains('/') {
        return Some(folder.join(name)).filter(|path| path.is_file());
    }
    search_path
        .split(':')
        .map(|entry| folder.join(entry).join(name))
        .find(is_program)
}
