//! What became of a test.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::discovery::Test;
use crate::warning::Warning;

/// lit's result codes, in the order of its summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Code {
    Excluded,
    Skipped,
    Unsupported,
    Pass,
    FlakyPass,
    Fixed,
    ExpectedFailure,
    CustomSuccess(&'static Wording),
    Unresolved,
    Timeout,
    Fail,
    UnexpectedPass,
    CustomFailure(&'static Wording),
}

/// The name and the label of a code that a custom format has made up.
type Wording = (String, String);

impl Code {
    const STANDARD: [Code; 11] = [
        Code::Excluded,
        Code::Skipped,
        Code::Unsupported,
        Code::Pass,
        Code::FlakyPass,
        Code::Fixed,
        Code::ExpectedFailure,
        Code::Unresolved,
        Code::Timeout,
        Code::Fail,
        Code::UnexpectedPass,
    ];

    /// The standard code called `name`, or else a custom one.
    pub(super) fn named(name: String, label: String, is_failure: bool) -> Code {
        static CUSTOM: Mutex<BTreeMap<String, &Wording>> = Mutex::new(BTreeMap::new());
        let standard = Code::STANDARD.into_iter().find(|code| code.name() == name);
        standard.unwrap_or_else(|| {
            let mut custom = CUSTOM.lock().unwrap_or_else(PoisonError::into_inner);
            let wording = custom
                .entry(name.clone())
                .or_insert_with(|| Box::leak(Box::new((name, label))));
            if is_failure {
                Code::CustomFailure(wording)
            } else {
                Code::CustomSuccess(wording)
            }
        })
    }

    /// What this result means for a test that is expected to fail.
    pub(super) fn expecting_failure(self) -> Code {
        match self {
            Code::Pass => Code::UnexpectedPass,
            Code::Fail => Code::ExpectedFailure,
            other => other,
        }
    }

    pub(super) fn name(self) -> &'static str {
        self.wording().0
    }

    /// Its heading in the summary.
    pub(super) fn label(self) -> &'static str {
        self.wording().1
    }

    pub(super) fn is_failure(self) -> bool {
        self >= Code::Unresolved
    }

    /// Whether the test was taken up at all.
    pub(super) fn is_executed(self) -> bool {
        self > Code::Skipped
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Code::Excluded => ("EXCLUDED", "Excluded"),
            Code::Skipped => ("SKIPPED", "Skipped"),
            Code::Unsupported => ("UNSUPPORTED", "Unsupported"),
            Code::Pass => ("PASS", "Passed"),
            Code::FlakyPass => ("FLAKYPASS", "Passed With Retry"),
            Code::Fixed => ("FIXED", "Passed After Update"),
            Code::ExpectedFailure => ("XFAIL", "Expectedly Failed"),
            Code::Unresolved => ("UNRESOLVED", "Unresolved"),
            Code::Timeout => ("TIMEOUT", "Timed Out"),
            Code::Fail => ("FAIL", "Failed"),
            Code::UnexpectedPass => ("XPASS", "Unexpectedly Passed"),
            Code::CustomSuccess((name, label)) | Code::CustomFailure((name, label)) => {
                (name, label)
            }
        }
    }
}

/// A value that a custom format has measured.
#[derive(Clone, Debug, serde::Deserialize)]
pub(super) struct Metric {
    pub(super) text: String,
    pub(super) data: serde_json::Value,
}

#[derive(Clone, Debug)]
pub(super) struct Outcome {
    pub(super) code: Code,
    /// The commands and what they printed, or why the test did not run.
    pub(super) output: String,
    /// The line of the test file at which it failed.
    pub(super) line: Option<usize>,
    pub(super) warnings: Vec<Warning>,
    /// What `--update-tests` changed, as a diff.
    pub(super) changes: String,
    pub(super) metrics: BTreeMap<String, Metric>,
    /// Results within this one, which a custom format reports and the summary does not count.
    pub(super) micro_results: BTreeMap<String, Outcome>,
    /// The cases of a GoogleTest shard, if it has reported them.
    pub(super) cases: Option<Vec<(Arc<Test>, Outcome)>>,
    pub(super) start: Instant,
    pub(super) elapsed: Duration,
    /// The number of the thread that ran it.
    pub(super) worker: usize,
}

impl Outcome {
    pub(super) fn new(code: Code, output: impl Into<String>) -> Self {
        Outcome {
            code,
            output: output.into(),
            line: None,
            warnings: Vec::new(),
            changes: String::new(),
            metrics: BTreeMap::new(),
            micro_results: BTreeMap::new(),
            cases: None,
            start: Instant::now(),
            elapsed: Duration::ZERO,
            worker: 0,
        }
    }
}
