//! Shows how far a stage has come: a bar on a terminal, and elsewhere a line now and then.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Progress {
    stage: &'static str,
    bar: ProgressBar,
    /// When the last line was logged, if lines are.
    logged: Option<Mutex<Instant>>,
}

impl Progress {
    pub(super) fn new(stage: &'static str, total: Option<u64>) -> Self {
        let layout = if total.is_some() {
            "{prefix} [{bar:24}] {pos}/{len} {msg}"
        } else {
            "{prefix} {elapsed} {pos} {msg}"
        };
        let style = ProgressStyle::with_template(layout)
            .expect("the layouts are valid")
            .progress_chars("=> ");
        let bar = total
            .map_or_else(ProgressBar::no_length, ProgressBar::new)
            .with_style(style)
            .with_prefix(stage);
        let logged = (!std::io::stderr().is_terminal()).then(|| Mutex::new(Instant::now()));
        Self {
            stage,
            bar: bar.with_finish(ProgressFinish::AndClear),
            logged,
        }
    }

    pub(super) fn set_note(&self, note: String) {
        self.bar.set_message(note);
    }

    pub(super) fn advance(&self, steps: u64) {
        self.bar.inc(steps);
        let Some(Ok(mut logged)) = self.logged.as_ref().map(Mutex::try_lock) else {
            return;
        };
        if logged.elapsed() >= LOG_INTERVAL {
            *logged = Instant::now();
            let total = self
                .bar
                .length()
                .map_or_else(String::new, |total| format!("/{total}"));
            let _ = writeln!(
                std::io::stderr(),
                "{} {}{total} {}",
                self.stage,
                self.bar.position(),
                self.bar.message()
            );
        }
    }
}

/// Prints a line, and goes on if nobody is reading.
pub(super) fn say(line: std::fmt::Arguments<'_>) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub(super) fn warn(line: std::fmt::Arguments<'_>) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
