//! The `--out` folder, in which triage replaces or deletes only what it wrote itself.
//!
//! A ledger there holds a hash of each such file. One that no longer has that hash, or that was
//! ever an input, is the user's.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::DirEntry;

use super::corpus;
use super::progress::warn;
use super::tool::Outcome;
use crate::files::{self, cannot};
use crate::process::Scratch;

pub(super) const STATE_FILE: &str = "state.json";
const LEDGER_FILE: &str = ".written";
/// The folders whose files belong to one bucket each.
const BUCKET_FOLDERS: [&str; 3] = ["reduced/", "original/", "tests/"];

pub(super) struct Output {
    pub folder: PathBuf,
    /// The hashes that each file may have. An entry is logged before its file is written, so a run
    /// that is killed between the two leaves either.
    ledger: BTreeMap<String, BTreeSet<u64>>,
    inputs: HashSet<FileId>,
    /// What this command has saved under each name that it asked for: its hash, and the name it got.
    saved: BTreeMap<String, (u64, String)>,
    /// One in each folder that is written to, since a file cannot be moved between file systems.
    scratch: BTreeMap<PathBuf, Scratch>,
}

/// The same for every path and link to a file.
pub(super) type FileId = (u64, u64);

pub(super) fn file_id(path: &Path) -> Option<FileId> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((metadata.dev(), metadata.ino()))
}

/// FNV-1a, since the standard library's hashes may change between releases.
pub(super) fn hash(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// `name`, then `name` with `-2`, `-3` and so on before its extension.
fn variants(name: &str) -> impl Iterator<Item = String> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let numbered = (2_u64..).map(move |number| format!("{stem}-{number}{extension}"));
    std::iter::once(name.to_owned()).chain(numbered)
}

impl Output {
    /// Writes nothing.
    pub(super) fn open(folder: &Path) -> Self {
        let mut ledger = BTreeMap::<_, BTreeSet<_>>::new();
        let text = fs::read_to_string(folder.join(LEDGER_FILE)).unwrap_or_default();
        for (hash, name) in text.lines().filter_map(|line| line.split_once(' ')) {
            let hashes = ledger.entry(name.to_owned()).or_default();
            hashes.extend(u64::from_str_radix(hash, 16));
        }
        Self {
            folder: folder.to_owned(),
            ledger,
            inputs: HashSet::new(),
            saved: BTreeMap::new(),
            scratch: BTreeMap::new(),
        }
    }

    /// The tests or inputs under `folders`, which are the user's from here on.
    /// A folder that holds this one, or is this one, does not give what triage wrote there.
    pub(super) fn list_inputs(&mut self, folders: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
        let own = fs::canonicalize(&self.folder).ok();
        let is_own = |path: &Path| own.is_some() && fs::canonicalize(path).ok() == own;
        let is_skipped = |entry: &DirEntry| {
            corpus::is_no_test(entry) || entry.file_type().is_dir() && is_own(entry.path())
        };
        let mut all = Vec::new();
        for folder in folders {
            let mut files = corpus::walk(folder, is_skipped)?;
            if is_own(folder) {
                let is_written = |name: &str| name == STATE_FILE || self.owns(name);
                let name = |file: &Path| Some(file.strip_prefix(folder).ok()?.to_str()?.to_owned());
                files.retain(|file| !name(file).is_some_and(|name| is_written(&name)));
            }
            all.extend(files);
        }
        self.protect(&all);
        Ok(all)
    }

    pub(super) fn protect(&mut self, inputs: &[PathBuf]) {
        self.inputs
            .extend(inputs.iter().filter_map(|it| file_id(it)));
    }

    fn is_input(&self, name: &str) -> bool {
        file_id(&self.folder.join(name)).is_some_and(|id| self.inputs.contains(&id))
    }

    fn owns(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        let has =
            |hashes: &BTreeSet<u64>| fs::read(&path).is_ok_and(|it| hashes.contains(&hash(&it)));
        !path.is_symlink() && !self.is_input(name) && self.ledger.get(name).is_some_and(has)
    }

    /// Whether a file of this name would take the place of nothing that is the user's.
    pub(super) fn is_free(&self, name: &str) -> bool {
        self.folder.join(name).symlink_metadata().is_err() || self.owns(name)
    }

    /// Makes the folder, unless one of the `reports` that will be written is an input.
    pub(super) fn prepare(&mut self, reports: &[&str]) -> Outcome<()> {
        if let Some(name) = reports.iter().find(|name| self.is_input(name)) {
            let path = self.folder.join(name);
            let advice = "copy it elsewhere, or choose another --out";
            return Err(format!(
                "`{}` is an input, and would be written over: {advice}",
                path.display()
            )
            .into());
        }
        fs::create_dir_all(&self.folder).map_err(cannot("make", &self.folder))?;
        self.compact()
    }

    /// Writes a file whose name is fixed. One of the user's that has the name is moved aside.
    pub(super) fn save_report(&mut self, name: &str, contents: &[u8]) -> Outcome<()> {
        if !self.is_free(name) {
            let path = self.folder.join(name);
            let mut others = variants(name).map(|name| self.folder.join(name));
            let aside = others
                .find(|it| it.symlink_metadata().is_err())
                .unwrap_or_default();
            fs::rename(&path, &aside).map_err(cannot("move", &path))?;
            warn(format_args!(
                "warning: `{}` may have been edited, so it is kept as `{}`",
                path.display(),
                aside.display()
            ));
        }
        self.write(name, contents)
    }

    /// Writes a file under `name` or, if that is one of the user's, a name like it. Gives the name.
    pub(super) fn save(&mut self, name: &str, contents: &[u8]) -> Outcome<String> {
        let wanted = hash(contents);
        if let Some((_, given)) = self.saved.get(name).filter(|(saved, _)| *saved == wanted) {
            return Ok(given.clone());
        }
        let is_there = |name: &str| fs::read(self.folder.join(name)).is_ok_and(|it| it == contents);
        let given = variants(name).find(|name| self.is_free(name) || is_there(name));
        let given = given.unwrap_or_default();
        if !is_there(&given) {
            self.write(&given, contents)?;
        }
        self.saved.insert(name.to_owned(), (wanted, given.clone()));
        Ok(given)
    }

    fn write(&mut self, name: &str, contents: &[u8]) -> Outcome<()> {
        let hash = hash(contents);
        let ledger = self.folder.join(LEDGER_FILE);
        let log = OpenOptions::new().create(true).append(true).open(&ledger);
        log.and_then(|mut log| log.write_all(format!("{hash:x} {name}\n").as_bytes()))
            .map_err(cannot("write", &ledger))?;
        self.ledger.insert(name.to_owned(), [hash].into());
        self.replace(name, contents)
    }

    pub(super) fn save_state(&mut self, contents: &[u8]) -> Outcome<()> {
        self.replace(STATE_FILE, contents)
    }

    /// Replaces a file all at once, and leaves no half-written one even after SIGKILL.
    fn replace(&mut self, name: &str, contents: &[u8]) -> Outcome<()> {
        let path = self.folder.join(name);
        let folder = path.parent().unwrap_or(&self.folder);
        let mut replace = || {
            if !self.scratch.contains_key(folder) {
                fs::create_dir_all(folder)?;
                self.scratch
                    .insert(folder.to_owned(), Scratch::new_in(folder)?);
            }
            let draft = self.scratch[folder].path().join("draft");
            fs::write(&draft, contents)?;
            fs::rename(&draft, &path)
        };
        Ok(replace().map_err(cannot("write", &path))?)
    }

    /// Deletes the files of earlier buckets: those that are ours, and that this command did not save.
    pub(super) fn remove_stale(&mut self) -> Outcome<()> {
        let current: HashSet<&String> = self.saved.values().map(|(_, given)| given).collect();
        let is_of_bucket = |name: &str| {
            let mut files = BUCKET_FOLDERS.iter().filter_map(|it| name.strip_prefix(it));
            files.any(|file| !file.contains('/'))
        };
        for name in self.ledger.keys() {
            if is_of_bucket(name) && !current.contains(name) && self.owns(name) {
                let path = self.folder.join(name);
                fs::remove_file(&path).map_err(cannot("delete", &path))?;
            }
        }
        self.compact()
    }

    /// Rewrites the ledger with only the files that are still ours.
    fn compact(&mut self) -> Outcome<()> {
        let names = self.ledger.keys().filter(|name| self.owns(name));
        let read =
            |name: &String| Some((name.clone(), hash(&fs::read(self.folder.join(name)).ok()?)));
        let owned: Vec<(String, u64)> = names.filter_map(read).collect();
        let text: String = owned
            .iter()
            .map(|(name, hash)| format!("{hash:x} {name}\n"))
            .collect();
        self.ledger = owned
            .into_iter()
            .map(|(name, hash)| (name, [hash].into()))
            .collect();
        self.replace(LEDGER_FILE, text.as_bytes())
    }
}

pub(super) fn json(value: &impl Serialize) -> Outcome<Vec<u8>> {
    let json = serde_json::to_string_pretty(value).map_err(|error| error.to_string())?;
    Ok((json + "\n").into_bytes())
}

pub(super) fn write_json(path: &Path, value: &impl Serialize) -> Outcome<()> {
    Ok(files::replace(path, &json(value)?).map_err(cannot("write", path))?)
}

/// Reads a JSON file of ours, unless a later release wrote it.
pub(super) fn read_versioned<T: DeserializeOwned>(path: &Path, latest: u32) -> Outcome<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let bytes = fs::read(path).map_err(cannot("read", path))?;
    let text = corpus::decode(&bytes);
    let path = path.display();
    let malformed = |error| format!("cannot read `{path}`: {error}");
    let Header { version } = serde_json::from_str(&text).map_err(malformed)?;
    if version > latest {
        let limit = format!("this release reads up to {latest}");
        return Err(format!("`{path}` has format version {version}, and {limit}").into());
    }
    Ok(serde_json::from_str(&text).map_err(malformed)?)
}
