//! Lets a test runner bless a file for all the runs that read it.
//!
//! The runner repeats the test with `--record=FOLDER` on each call of FileCheck, which then saves
//! what it was given and succeeds. So it works under any shell, and in any process.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::bless::{self, Blessed, Knowledge, Observed, Refusal};
use super::options::Options;

/// The first line of a record. The input follows it.
#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub arguments: Vec<OsString>,
    /// `FILECHECK_OPTS`.
    pub from_environment: Option<OsString>,
    pub folder: PathBuf,
}

impl Call {
    /// Records are numbered in the order in which they are made.
    pub(super) fn save(&self, records: &Path, input: &[u8]) -> io::Result<()> {
        let mut number = 0_u32;
        let mut file = loop {
            match File::create_new(records.join(number.to_string())) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                created => break created?,
            }
        };
        file.write_all(&[&serde_json::to_vec(self)?, &b"\n"[..], input].concat())
    }
}

/// The recorded runs that read one check file.
pub(crate) struct Recorded {
    pub path: PathBuf,
    runs: Vec<Observed>,
}

impl Recorded {
    /// Reads the folder that `--record` named.
    pub(crate) fn read_all(records: &Path) -> io::Result<Vec<Self>> {
        let mut files: BTreeMap<PathBuf, Vec<Observed>> = BTreeMap::new();
        let paths = (0_u32..).map(|number| records.join(number.to_string()));
        for path in paths.take_while(|path| path.exists()) {
            let mut record = fs::read(path)?;
            let input = record.split_off(memchr::memchr(b'\n', &record).map_or(0, |end| end + 1));
            let Call {
                arguments,
                from_environment,
                folder,
            } = serde_json::from_slice(&record)?;
            let options =
                Options::read(&arguments, &folder, from_environment).map_err(io::Error::other)?;
            let path = options
                .check_file
                .as_ref()
                .and_then(|path| folder.join(path).canonicalize().ok());
            if let Some(path) = path {
                files.entry(path).or_default().push(Observed {
                    options,
                    folder,
                    input,
                });
            }
        }
        Ok(files
            .into_iter()
            .map(|(path, runs)| Self { path, runs })
            .collect())
    }

    /// Blesses `text`, the file's contents. The caller vouches that no tool crashed.
    pub(crate) fn bless(&self, text: &[u8]) -> Result<Blessed, Refusal> {
        bless::bless(&self.path, text, &self.runs, Knowledge::WholeTest)
    }
}
