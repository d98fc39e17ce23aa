//! The summary after a run, in lit's layout, which scripts read.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Results, display_name};
use crate::lit::outcome::Code;

const HISTOGRAM_ROWS: usize = 10;
const HISTOGRAM_WIDTH: usize = 40;

impl Results<'_> {
    pub(crate) fn summary(&self) -> String {
        let mut groups = BTreeMap::<Code, Vec<String>>::new();
        for (test, outcome) in &self.all {
            groups
                .entry(outcome.code)
                .or_default()
                .push(display_name(test, self.options));
        }
        let mut text = self
            .options
            .time_tests
            .map(|most| self.times(most))
            .unwrap_or_default();
        for (code, names) in groups.iter().filter(|(code, _)| self.options.lists(**code)) {
            text += &format!(
                "********************\n{} Tests ({}):\n",
                code.label(),
                names.len()
            );
            text += &format!("  {}\n\n", names.join("\n  "));
        }
        if self.options.is_terse() {
            groups.retain(|code, _| code.is_failure());
        } else {
            text += &format!("\nTesting Time: {:.2}s\n", self.elapsed.as_secs_f64());
        }
        text += &format!("\nTotal Discovered Tests: {}\n", self.all.len());
        let label_width = groups
            .keys()
            .map(|code| code.label().len())
            .max()
            .unwrap_or(0);
        let count_width = groups
            .values()
            .map(|names| names.len().to_string().len())
            .max()
            .unwrap_or(0);
        for (code, names) in &groups {
            let (label, count) = (code.label(), names.len());
            let percent = 100.0 * count as f64 / self.all.len() as f64;
            text += &format!("  {label:label_width$}: {count:count_width$} ({percent:.2}%)\n");
        }
        text
    }

    /// The `most` slowest tests, and a histogram of all.
    fn times(&self, most: usize) -> String {
        let mut timed: Vec<_> = self
            .all
            .iter()
            .filter(|(_, outcome)| outcome.code.is_executed())
            .collect();
        timed.sort_by_key(|(_, outcome)| Reverse(outcome.elapsed));
        let Some((_, slowest)) = timed.first() else {
            return String::new();
        };
        let mut text = format!(
            "Slowest Tests ({} of {}):\n",
            most.min(timed.len()),
            timed.len()
        );
        for (test, outcome) in timed.iter().take(most) {
            text += &format!(
                "{:.2}s: {}\n",
                outcome.elapsed.as_secs_f64(),
                display_name(test, self.options)
            );
        }
        let step = slowest.elapsed.as_secs_f64() / HISTOGRAM_ROWS as f64;
        let mut counts = [0; HISTOGRAM_ROWS];
        for (_, outcome) in &timed {
            counts[((outcome.elapsed.as_secs_f64() / step) as usize).min(HISTOGRAM_ROWS - 1)] += 1;
        }
        text += &format!("\nTest Times ({}):\n", timed.len());
        for (row, count) in counts.into_iter().enumerate().rev() {
            let (from, to) = (row as f64 * step, (row + 1) as f64 * step);
            let bar = "*".repeat(HISTOGRAM_WIDTH * count / timed.len());
            text += &format!(
                "[{from:.3}s,{to:.3}s) :: [{bar:HISTOGRAM_WIDTH$}] :: [{count}/{}]\n",
                timed.len()
            );
        }
        text
    }
}
