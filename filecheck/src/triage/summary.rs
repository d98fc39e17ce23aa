//! What `fuzz` and `sort` print at the end.

use std::path::Path;

use super::coverage::Coverage;
use super::finding::{Finding, Kind};
use super::progress::{say, warn};
use super::report::{Entry, Report};

const DIAGNOSTICS_LISTED: usize = 15;

pub(super) fn print(report: &Report, coverage: Option<&Coverage<'_>>, out: &Path) {
    let entries = &report.buckets;
    let problems = entries
        .iter()
        .filter(|it| it.finding.kind.is_problem())
        .count();
    for entry in entries.iter().take(problems + DIAGNOSTICS_LISTED) {
        let new = if entry.new { "new" } else { "" };
        let note = if entry.reproducible {
            ""
        } else {
            " (did not recur)"
        };
        let Finding { kind, signature } = &entry.finding;
        say(format_args!(
            "{:<12}{new:<4}{:>7}  {signature}{note}",
            kind.name(),
            entry.count
        ));
    }
    if let Some(more @ 1..) = entries.len().checked_sub(problems + DIAGNOSTICS_LISTED) {
        say(format_args!(
            "and {more} more diagnostics, which the report lists"
        ));
    }
    let from: usize = entries.iter().map(|entry| entry.original_bytes).sum();
    let to: usize = entries.iter().map(|entry| entry.reduced_bytes).sum();
    say(format_args!(
        "{} inputs, {} accepted, about {}% past the parser; {} buckets, {problems} of them problems; \
         reduced from {from} bytes to {to}",
        report.inputs,
        report.accepted,
        report.parsed * 100 / report.inputs.max(1),
        entries.len(),
    ));
    if let unfinished @ 1.. = entries.iter().filter(|entry| !entry.finished).count() {
        say(format_args!(
            "{unfinished} buckets are not fully reduced, for lack of time"
        ));
    }
    if let Some(coverage) = coverage {
        coverage.print_found(out);
    }
    say(format_args!(
        "report: {}",
        out.join("report.html").display()
    ));
    for doubt in entries
        .iter()
        .filter_map(|entry| doubt(entry, report.inputs))
    {
        warn(format_args!("warning: {doubt}"));
    }
}

/// Why a bucket may hide problems, also from a baseline.
fn doubt(entry: &Entry, inputs: u64) -> Option<String> {
    let Finding { kind, signature } = &entry.finding;
    if *kind == Kind::Crash && signature.starts_with("SIG") && !signature.contains(':') {
        let advice = "build it with a sanitizer to tell them apart";
        return Some(format!(
            "the tool prints no stack with {signature}, so all such crashes share one bucket; {advice}"
        ));
    }
    let advice = "check its command, and `--extension`";
    (entry.count == inputs && inputs > 1 && entry.reduced_bytes == 0)
        .then(|| format!("the tool answers every input as it does an empty file; {advice}"))
}
