//! Our front ends as a worker for `sylvite-triage --in-process`. `cargo xtask fuzz` runs it.

use std::path::Path;
use std::process::ExitCode;

use sylvite::cli::probe::{self, Probed};
use sylvite_filecheck::expect::Severity;
use sylvite_filecheck::triage::{Verdict, serve};

/// As in the `sylvite` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How many of an input's suggested fixes are tried.
const FIXES_TRIED: usize = 2;

fn main() -> ExitCode {
    serve(examine)
}

fn examine(extension: &str, bytes: &[u8]) -> Verdict {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let check = |text: &str| probe::check(extension, text, Path::new(env!("CARGO_MANIFEST_DIR")));
    let found = check(text);
    let fixes = found
        .iter()
        .enumerate()
        .filter_map(|(index, probed)| Some((index, probed.fix.as_ref()?)));
    let unfixed = fixes
        .take(FIXES_TRIED)
        .find(|(index, (range, replacement))| {
            let fixed = [&text[..range.start], replacement, &text[range.end..]].concat();
            is_still_there(&found[*index], &found, &check(&fixed))
        });
    let mut verdict = Verdict::default();
    verdict.unfixed = unfixed.map(|(index, _)| {
        found[..index]
            .iter()
            .map(|probed| probed.messages.len())
            .sum()
    });
    verdict.diagnostics = found
        .into_iter()
        .flat_map(|probed| probed.messages)
        .collect();
    verdict.accepted = verdict
        .diagnostics
        .iter()
        .all(|diagnostic| diagnostic.severity != Severity::Error);
    verdict
}

/// A fix may move a like error into the place of the old one, but then there are fewer of them.
fn is_still_there(error: &Probed, before: &[Probed], after: &[Probed]) -> bool {
    let error = &error.messages[0];
    let alike = |all: &[Probed]| {
        all.iter()
            .filter(|other| other.messages[0].message == error.message)
            .count()
    };
    after.iter().any(|other| other.messages[0] == *error) && alike(after) >= alike(before)
}
