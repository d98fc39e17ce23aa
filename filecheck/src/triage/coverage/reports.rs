//! Coverage as JSON, SARIF and LCOV.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Coverage, Status, Weak};
use crate::sarif::{self, Finding};
use crate::triage::output::{self, Output};
use crate::triage::tool::Outcome;

const VERSION: u32 = 1;
pub(in crate::triage) const FILES: [&str; 4] = [
    "coverage.json",
    "coverage.html",
    "coverage.sarif",
    "coverage.lcov",
];

impl Coverage<'_> {
    pub(in crate::triage) fn write(&self, output: &mut Output) -> Outcome<()> {
        let contents = [
            output::json(&self.json())?,
            self.page().into_bytes(),
            output::json(&self.sarif())?,
            self.lcov().into_bytes(),
        ];
        FILES
            .iter()
            .zip(contents)
            .try_for_each(|(name, contents)| output.save_report(name, &contents))
    }

    /// The other sites with the wording of this one.
    pub(super) fn twins(&self, site: usize) -> Vec<String> {
        let twins = self.sites.all[site]
            .twins
            .iter()
            .filter(|&&twin| twin != site);
        twins.map(|&twin| self.sites.all[twin].place()).collect()
    }

    pub(super) fn weakness(&self, weak: &Weak) -> String {
        let expectation = &self.expectations[weak.expectation];
        let message = expectation.message.as_deref().unwrap_or_default();
        format!(
            "`{}` fits {} sites; quote more of `{}`",
            expectation.annotation.text(),
            weak.sites.len(),
            message.lines().next().unwrap_or_default(),
        )
    }

    fn json(&self) -> Value {
        let site = |(index, record): (usize, &super::Record)| {
            let site = &self.sites.all[index];
            let met = || record.met.iter().map(|&it| &self.expectations[it]);
            json!({
                "file": site.file,
                "line": site.line,
                "text": site.text(),
                "function": site.function,
                "status": self.status(index),
                "tests": BTreeSet::from_iter(met().map(|it| &it.test)),
                "annotations": Vec::from_iter(met().map(|it| it.place())),
                "shared_with": self.twins(index),
                "new": record.is_new,
                "found": record.found,
            })
        };
        let annotation = |it: &super::Expectation| json!({ "file": it.test, "line": it.annotation.line, "text": it.annotation.text() });
        let weak = |weak: &Weak| {
            let mut entry = annotation(&self.expectations[weak.expectation]);
            entry["sites"] = weak
                .sites
                .iter()
                .map(|&it| self.sites.all[it].place())
                .collect();
            entry
        };
        let unmet = self.expectations.iter().filter(|it| it.message.is_none());
        json!({
            "version": VERSION,
            "sites": Vec::from_iter(self.records.iter().enumerate().map(site)),
            "weak_annotations": Vec::from_iter(self.weak.iter().map(weak)),
            "unmet_annotations": Vec::from_iter(unmet.map(annotation)),
        })
    }

    fn sarif(&self) -> Value {
        let untested = self.with_status(Status::Untested).map(|index| {
            let site = &self.sites.all[index];
            Finding {
                rule: "untested-error",
                description: "No test expects this error.",
                level: if self.records[index].is_new {
                    "error"
                } else {
                    "warning"
                },
                path: relative(&site.file),
                line: site.line,
                text: format!("No test expects this error: {}", site.text()),
            }
        });
        let weak = self.weak.iter().map(|weak| {
            let expectation = &self.expectations[weak.expectation];
            Finding {
                rule: "weak-annotation",
                description: "The messages of several error sites would meet this annotation.",
                level: "note",
                path: relative(&expectation.test),
                line: expectation.annotation.line,
                text: self.weakness(weak),
            }
        });
        sarif::log("sylvite-triage", &Vec::from_iter(untested.chain(weak)))
    }

    /// Each site is a line, hit once by each annotation. A line is as tested as its least tested site.
    fn lcov(&self) -> String {
        let mut files = BTreeMap::<&str, BTreeMap<usize, usize>>::new();
        for (site, record) in self.sites.all.iter().zip(&self.records) {
            let hits = files
                .entry(&site.file)
                .or_default()
                .entry(site.line)
                .or_insert(usize::MAX);
            *hits = record.met.len().min(*hits);
        }
        let record = |(file, lines): (&str, BTreeMap<usize, usize>)| {
            let data: String = lines
                .iter()
                .map(|(line, hits)| format!("DA:{line},{hits}\n"))
                .collect();
            let hit = lines.values().filter(|&&hits| hits > 0).count();
            format!(
                "TN:\nSF:{file}\n{data}LF:{}\nLH:{hit}\nend_of_record\n",
                lines.len()
            )
        };
        files.into_iter().map(record).collect()
    }
}

/// Code scanning wants paths from the repository's root, which is where CI runs.
fn relative(path: &str) -> PathBuf {
    let path = Path::new(path);
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .or_else(|_| path.strip_prefix("."))
        .unwrap_or(path)
        .to_owned()
}
