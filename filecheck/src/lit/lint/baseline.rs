//! `--baseline`: the warnings that a project has accepted for now.
//!
//! A warning is known by its test, its rule and the text of its line, or the prefix that it is
//! about. So it stays accepted when lines are added above it.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::files::{self, cannot};
use crate::lit::options::Options;
use crate::lit::report;
use crate::warning::{Rule, Warning};

const VERSION: u32 = 1;

/// How often each rule warns of each subject.
type Counts = BTreeMap<Rule, BTreeMap<String, usize>>;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u32,
    tests: BTreeMap<String, Counts>,
}

pub(in crate::lit) struct Baseline {
    path: PathBuf,
    /// Absent if there is no file yet.
    accepted: Option<Contents>,
    /// The warnings of the tests that this run has looked at.
    found: Mutex<BTreeMap<String, Counts>>,
}

impl Baseline {
    /// The one that the options name, if any.
    pub(in crate::lit) fn open(options: &Options) -> Result<Option<Self>, String> {
        let Some(path) = &options.baseline else {
            return Ok(None);
        };
        files::check_folder_of(path)?;
        let refuse = |cause: String| {
            format!(
                "`{}` is not a baseline: {cause}; delete it to have one written",
                path.display()
            )
        };
        let accepted = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => match read
                .map_err(cannot("read", path))?
                .trim_start_matches('\u{feff}')
                .trim()
            {
                "" => None,
                text => Some(
                    serde_json::from_str::<Contents>(text)
                        .map_err(|error| refuse(error.to_string()))?,
                ),
            },
        };
        match &accepted {
            Some(Contents { version, .. }) if *version != VERSION => {
                Err(refuse(format!("its version is {version}, not {VERSION}")))
            }
            _ => Ok(Some(Self {
                path: path.clone(),
                accepted,
                found: Mutex::default(),
            })),
        }
    }

    /// Takes the accepted ones out of `warnings`, which are all those of the test called `name`.
    pub(in crate::lit) fn filter(&self, name: &str, source: &[u8], warnings: &mut Vec<Warning>) {
        let source = String::from_utf8_lossy(source);
        let lines: Vec<&str> = source.lines().collect();
        let subject = |warning: &Warning| {
            let line = lines.get(warning.line - 1).copied().unwrap_or_default();
            warning
                .prefix
                .clone()
                .unwrap_or_else(|| Vec::from_iter(line.split_whitespace()).join(" "))
        };
        let mut found = Counts::new();
        for warning in &*warnings {
            *found
                .entry(warning.rule)
                .or_default()
                .entry(subject(warning))
                .or_default() += 1;
        }
        let accepted = self
            .accepted
            .as_ref()
            .and_then(|contents| contents.tests.get(name));
        // If there are more than before, nothing tells which are the new ones.
        warnings.retain(|warning| {
            let subject = subject(warning);
            count(Some(&found), warning.rule, &subject) > count(accepted, warning.rule, &subject)
        });
        self.found
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(name.to_owned(), found);
    }

    /// Writes the file if it is missing or `--update-baseline` asks for that, or else says if it is stale.
    pub(in crate::lit) fn conclude(&self, options: &Options) -> Result<(), String> {
        let mut tests = self
            .accepted
            .as_ref()
            .map(|contents| contents.tests.clone())
            .unwrap_or_default();
        let mut gone = 0;
        for (name, found) in &*self.found.lock().unwrap_or_else(PoisonError::into_inner) {
            let counts = tests.entry(name.clone()).or_default();
            for (rule, subjects) in
                counts.extract_if(.., |rule, _| !(options.lint && rule.needs_run()))
            {
                let fewer = |(subject, before): (&String, &usize)| {
                    before.saturating_sub(count(Some(found), rule, subject))
                };
                gone += subjects.iter().map(fewer).sum::<usize>();
            }
            counts.extend(found.clone());
        }
        tests.retain(|_, counts| !counts.is_empty());
        let name = self.path.display();
        if self.accepted.is_none() || options.update_baseline {
            let total: usize = tests
                .values()
                .flat_map(BTreeMap::values)
                .flat_map(BTreeMap::values)
                .sum();
            let text = serde_json::to_string_pretty(&Contents {
                version: VERSION,
                tests,
            })
            .map_err(|error| error.to_string())?;
            files::replace(&self.path, (text + "\n").as_bytes())
                .map_err(cannot("write", &self.path))?;
            report::print(&format!(
                "Wrote `{name}`, which accepts {total} warning(s) from now on.\n"
            ));
        } else if gone > 0 {
            report::print(&format!(
                "{gone} warning(s) of `{name}` are gone; `--update-baseline` drops them.\n"
            ));
        }
        Ok(())
    }
}

fn count(counts: Option<&Counts>, rule: Rule, subject: &str) -> usize {
    counts
        .and_then(|counts| counts.get(&rule)?.get(subject))
        .copied()
        .unwrap_or(0)
}
