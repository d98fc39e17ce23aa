//! What became of a test.

use std::time::{Duration, Instant};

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
    Unresolved,
    Timeout,
    Fail,
    UnexpectedPass,
}

impl Code {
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
        }
    }
}

/// Something in a test file that checks nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Warning {
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) message: String,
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
            start: Instant::now(),
            elapsed: Duration::ZERO,
            worker: 0,
        }
    }
}
