//! Coverage as lines that start with `file:line`, which editors can follow.

use std::path::Path;

use super::{Coverage, Status};
use crate::triage::progress::say;

/// How many of the sites with one wording are named.
const TWINS_LISTED: usize = 3;

impl Coverage<'_> {
    pub(in crate::triage) fn print(&self, out: &Path) {
        for index in self
            .with_status(Status::Untested)
            .chain(self.with_status(Status::Ambiguous))
        {
            let site = &self.sites.all[index];
            let label = match self.status(index) {
                _ if self.records[index].is_new => "untested, new",
                Status::Untested => "untested",
                _ => "ambiguous",
            };
            let notes: String = self
                .notes(index)
                .iter()
                .map(|it| format!(" [{it}]"))
                .collect();
            say(format_args!(
                "{}: {label}: {}{notes}",
                site.place(),
                site.text()
            ));
        }
        for weak in &self.weak {
            let place = self.expectations[weak.expectation].place();
            say(format_args!(
                "{place}: weak annotation: {}",
                self.weakness(weak)
            ));
        }
        say(format_args!("{}", self.tally()));
        if let unmet @ 1.. = self
            .expectations
            .iter()
            .filter(|it| it.message.is_none())
            .count()
        {
            say(format_args!(
                "the tool did not meet {unmet} of {} annotations, which count for nothing; the report lists them",
                self.expectations.len()
            ));
        }
        say(format_args!(
            "report: {}",
            out.join("coverage.html").display()
        ));
    }

    pub(in crate::triage) fn print_found(&self, out: &Path) {
        let mut count = 0;
        for (site, record) in self.sites.all.iter().zip(&self.records) {
            if let Some(test) = &record.found {
                say(format_args!(
                    "{}: new test: {}",
                    site.place(),
                    out.join(test).display()
                ));
                count += 1;
            }
        }
        say(format_args!(
            "{}; {count} of the untested have a new test",
            self.tally()
        ));
    }

    pub(super) fn tally(&self) -> String {
        let [tested, ambiguous, untested] = [Status::Tested, Status::Ambiguous, Status::Untested]
            .map(|it| self.with_status(it).count());
        let all = self.records.len();
        format!("{all} error sites: {tested} tested, {ambiguous} ambiguous, {untested} untested")
    }

    /// What else there is to know of a site that is not surely tested.
    pub(super) fn notes(&self, site: usize) -> Vec<String> {
        let mut notes = Vec::new();
        let twins = self.twins(site);
        if !twins.is_empty() {
            let listed = twins[..twins.len().min(TWINS_LISTED)].join(", ");
            let more = if twins.len() > TWINS_LISTED {
                ", ..."
            } else {
                ""
            };
            notes.push(format!("shares its wording with {listed}{more}"));
        }
        if let Some(unmet) = self.records[site].unmet.filter(|_| self.is_untested(site)) {
            let place = self.expectations[unmet].place();
            notes.push(format!(
                "{place} expects these words, but the tool did not say them"
            ));
        }
        notes
    }
}
