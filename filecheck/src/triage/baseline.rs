//! The file of known problems and untested sites, which lets CI fail only on new ones.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::finding::Finding;
use super::output::{read_versioned, write_json};
use super::tool::Outcome;
use crate::files;

const VERSION: u32 = 1;
/// How the template of a printed op starts. Older baselines have one at the end of some signatures.
const PRINTED_OPS: [&str; 4] = [" _ = _", " _(", " _ <{", " _ : "];

/// A `report.json` or `coverage.json` has these fields too, and so can serve as a baseline.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    #[serde(skip)]
    pub path: PathBuf,
    version: u32,
    #[serde(default)]
    buckets: Vec<Noted<Finding>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sites: Vec<Noted<Untested>>,
    #[serde(flatten)]
    notes: Map<String, Value>,
}

/// An entry with any other fields that it has, such as the number of its bug.
#[derive(Serialize, Deserialize)]
struct Noted<T> {
    #[serde(flatten)]
    entry: T,
    #[serde(flatten)]
    notes: Map<String, Value>,
}

impl<T> From<T> for Noted<T> {
    fn from(entry: T) -> Self {
        let notes = Map::new();
        Self { entry, notes }
    }
}

/// It has no line, since lines move.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Untested {
    pub file: String,
    pub text: String,
    #[serde(default)]
    pub function: String,
}

impl Baseline {
    /// A missing file is an empty baseline only if it is about to be written.
    pub(super) fn read(path: &Path, will_update: bool) -> Outcome<Self> {
        let stored = if path.exists() {
            read_versioned(path, VERSION)?
        } else if will_update {
            files::check_folder_of(path)?;
            Self::default()
        } else {
            let advice = "pass --update-baseline to make it";
            return Err(format!("there is no baseline `{}`: {advice}", path.display()).into());
        };
        Ok(Self {
            path: path.to_owned(),
            version: VERSION,
            ..stored
        })
    }

    pub(super) fn knows(&self, finding: &Finding) -> bool {
        // GNU tools choose their quotation marks by the locale.
        let plain = |finding: &Finding| finding.signature.replace(['‘', '’'], "'");
        let wanted = plain(finding);
        let is_same = |known: &Finding| match plain(known).strip_prefix(&wanted) {
            Some(rest) => rest.is_empty() || PRINTED_OPS.iter().any(|it| rest.starts_with(it)),
            None => false,
        };
        let mut known = self.buckets.iter().map(|it| &it.entry);
        known.any(|known| known.kind == finding.kind && is_same(known) || known.covers(finding))
    }

    /// Adds `problems`. A later run may not meet every old one, so none is removed.
    pub(super) fn add_problems(&mut self, problems: Vec<Finding>) -> Outcome<()> {
        self.buckets.extend(problems.into_iter().map(Noted::from));
        self.buckets
            .sort_by(|one, other| one.entry.cmp(&other.entry));
        write_json(&self.path, self)
    }

    /// For each of `untested`, the index of the entry that excuses it. An entry excuses one site:
    /// its own if that is still there, or else one with its text that has moved.
    pub(super) fn entries_for(&self, untested: &[Untested]) -> Vec<Option<usize>> {
        let mut spare = HashMap::<&str, Vec<usize>>::new();
        for (index, known) in self.sites.iter().enumerate() {
            let tests = known.notes.get("tests").and_then(Value::as_array);
            if tests.is_none_or(Vec::is_empty) {
                spare.entry(&known.entry.text).or_default().push(index);
            }
        }
        let mut found = vec![None; untested.len()];
        for must_be_in_place in [true, false] {
            for (site, found) in untested.iter().zip(&mut found).filter(|it| it.1.is_none()) {
                let fits = |&index: &usize| {
                    let known = &self.sites[index].entry;
                    !must_be_in_place || known.file == site.file && known.function == site.function
                };
                let alike = spare.get_mut(site.text.as_str());
                *found = alike.and_then(|it| Some(it.remove(it.iter().position(fits)?)));
            }
        }
        found
    }

    /// Lists exactly the `untested` for the files that were `scanned`, and keeps other entries.
    pub(super) fn set_untested(
        &mut self,
        untested: Vec<Untested>,
        scanned: &[PathBuf],
    ) -> Outcome<()> {
        let entries = self.entries_for(&untested);
        let mut old: Vec<_> = std::mem::take(&mut self.sites)
            .into_iter()
            .map(Some)
            .collect();
        for (entry, index) in untested.into_iter().zip(entries) {
            let notes = index.and_then(|index| old[index].take()).map(|it| it.notes);
            let notes = notes.unwrap_or_default();
            self.sites.push(Noted { entry, notes });
        }
        let others = old.into_iter().flatten();
        self.sites
            .extend(others.filter(|it| !scanned.contains(&PathBuf::from(&it.entry.file))));
        self.sites
            .sort_by(|one, other| one.entry.file.cmp(&other.entry.file));
        write_json(&self.path, self)
    }
}
