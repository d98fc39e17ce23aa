//! Which of the compiler's error sites the suite's annotations expect.
//!
//! `runs` runs the annotated tests, this module credits each met annotation to the site of its
//! message, and `reports`, `page` and `terminal` tell the result.

mod page;
mod reports;
mod runs;
mod terminal;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde::Serialize;

use super::baseline::{Baseline, Untested};
use super::report::Report;
use super::sites::Sites;
use super::tool::{Outcome, Pool};
use crate::expect::{Annotation, Diagnostic, Severity};
pub(super) use reports::FILES;
use runs::Expectation;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Untested,
    /// A test expects its wording, but the message could as well come from another site.
    Ambiguous,
    Tested,
}

/// What is known of one site.
#[derive(Default)]
struct Record {
    /// The expectations that its message meets.
    met: Vec<usize>,
    /// Whether one of them can be no other site's.
    is_certain: bool,
    /// An expectation that has its words, and was not met.
    unmet: Option<usize>,
    /// Whether it is untested, and there is a baseline that lacks it.
    is_new: bool,
    /// A new test for it, relative to `--out`.
    found: Option<String>,
}

/// An annotation that quotes so little that the messages of other sites would meet it too.
struct Weak {
    expectation: usize,
    sites: Vec<usize>,
}

pub(super) struct Coverage<'a> {
    pub sites: &'a Sites,
    /// One for each site.
    records: Vec<Record>,
    expectations: Vec<Expectation>,
    weak: Vec<Weak>,
}

impl<'a> Coverage<'a> {
    pub(super) fn measure(
        tests: &[PathBuf],
        extension: Option<&str>,
        baseline: Option<&Baseline>,
        pool: &mut Pool<'a>,
    ) -> Outcome<Self> {
        let sites = &pool.tool.sites;
        let mut coverage = Self {
            sites,
            records: sites.all.iter().map(|_| Record::default()).collect(),
            expectations: runs::run(tests, extension, pool)?,
            weak: Vec::new(),
        };
        coverage.credit();
        if let Some(baseline) = baseline {
            let entries = baseline.entries_for(&coverage.untested());
            let untested = coverage.records.iter_mut().filter(|it| it.met.is_empty());
            for (record, entry) in untested.zip(entries) {
                record.is_new = entry.is_none();
            }
        }
        Ok(coverage)
    }

    fn credit(&mut self) {
        let as_message = |text| Diagnostic::new(Severity::Error, None, text);
        let messages: Vec<_> = self
            .sites
            .all
            .iter()
            .map(|it| as_message(it.text()))
            .collect();
        let mut fitting = HashMap::<&str, Vec<usize>>::new();
        for (index, expectation) in self.expectations.iter().enumerate() {
            let annotation = &expectation.annotation;
            for &site in &expectation.sites {
                self.records[site].met.push(index);
                self.records[site].is_certain |= expectation.sites.len() == 1;
            }
            if annotation.severity != Severity::Error || annotation.code.is_some() {
                continue;
            }
            let fitting = fitting.entry(annotation.text()).or_insert_with(|| {
                (0..messages.len())
                    .filter(|&it| annotation.accepts_text(&messages[it]))
                    .collect()
            });
            let wordings: BTreeSet<_> = fitting.iter().map(|&it| &messages[it].message).collect();
            match &expectation.message {
                Some(message)
                    if wordings.len() > 1 && !quotes_all(annotation, message, &wordings) =>
                {
                    self.weak.push(Weak {
                        expectation: index,
                        sites: fitting.clone(),
                    });
                }
                Some(_) => {}
                None => {
                    let mut near = self
                        .sites
                        .raising(&as_message(annotation.text().to_owned()), b"");
                    near.extend(fitting.iter().filter(|_| wordings.len() == 1));
                    near.into_iter()
                        .for_each(|site| _ = self.records[site].unmet.get_or_insert(index));
                }
            }
        }
    }

    fn status(&self, site: usize) -> Status {
        match &self.records[site] {
            record if record.met.is_empty() => Status::Untested,
            record if record.is_certain => Status::Tested,
            _ => Status::Ambiguous,
        }
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = usize> {
        (0..self.records.len()).filter(move |&site| self.status(site) == status)
    }

    pub(super) fn is_untested(&self, site: usize) -> bool {
        self.status(site) == Status::Untested
    }

    /// The untested sites, as a baseline lists them.
    pub(super) fn untested(&self) -> Vec<Untested> {
        let sites = self
            .with_status(Status::Untested)
            .map(|index| &self.sites.all[index]);
        let entries = sites.map(|site| Untested {
            file: site.file.clone(),
            text: site.text(),
            function: site.function.clone(),
        });
        entries.collect()
    }

    /// How many untested sites the baseline lacks.
    pub(super) fn new_count(&self) -> usize {
        self.records.iter().filter(|record| record.is_new).count()
    }

    /// The lines of tests on which a site's error is raised.
    pub(super) fn tested_lines(&self, site: usize) -> impl Iterator<Item = &str> {
        self.records[site]
            .met
            .iter()
            .map(|&it| self.expectations[it].source_line.as_str())
    }

    /// Notes which untested sites have a test in `report`.
    pub(super) fn take_tests_from(&mut self, report: &Report) {
        for entry in report.buckets.iter().filter(|entry| entry.test.is_some()) {
            for &site in self.sites.with_signature(&entry.finding.signature) {
                if self.is_untested(site) {
                    self.records[site].found.clone_from(&entry.test);
                }
            }
        }
    }
}

/// Whether the annotation has all that its site says, so that quoting more could not help.
fn quotes_all(annotation: &Annotation, message: &str, wordings: &BTreeSet<&String>) -> bool {
    let text = annotation.text().trim_end_matches(['.', ' ']);
    let is_whole = |wording: &str| wording.trim_end_matches(['.', ' ']) == text;
    is_whole(message)
        || message.trim_end_matches('.').ends_with(text) && wordings.iter().any(|it| is_whole(it))
}
