//! Writes what is known so far: each bucket's files, the reports and the state.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::baseline::Baseline;
use super::buckets::Bucket;
use super::coverage::Coverage;
use super::finding::Finding;
use super::output::{Output, json};
use super::ready_test::quote;
use super::state::State;
use super::suite::Suite;
use super::template::words;
use super::tool::{Input, Outcome, Tool};

const VERSION: u32 = 1;
pub(super) const FILES: [&str; 2] = ["report.json", "report.html"];
/// The least time between two reports of work in progress.
const INTERVAL: Duration = Duration::from_secs(2);
/// The work between two of them takes at least this many times as long as writing one.
const WORK_RATIO: u32 = 40;

#[derive(Serialize)]
pub(super) struct Report {
    version: u32,
    pub tool: Vec<String>,
    /// False while the command runs, and if it was interrupted.
    pub complete: bool,
    pub inputs: u64,
    pub accepted: u64,
    pub parsed: u64,
    pub buckets: Vec<Entry>,
}

/// One bucket. Paths are relative to the report's folder.
#[derive(Serialize)]
pub(super) struct Entry {
    #[serde(flatten)]
    pub finding: Finding,
    pub count: u64,
    pub reduced: String,
    pub original: String,
    pub test: Option<String>,
    pub origin: Option<String>,
    pub original_bytes: usize,
    pub reduced_bytes: usize,
    /// A problem that the baseline lacks, or a diagnostic that no test expects.
    pub new: bool,
    /// Whether a second run of the input gave the same signature.
    pub reproducible: bool,
    /// False if its reduction has not run to its end.
    pub finished: bool,
    /// Where in `--source` it is raised, as `file:line`.
    pub sites: Vec<String>,
    pub message: String,
    pub output: String,
    pub command: String,
    #[serde(skip)]
    pub source: Vec<u8>,
    #[serde(skip)]
    pub test_source: Vec<u8>,
}

pub(super) struct Reporter<'a> {
    pub tool: &'a Tool,
    pub output: Output,
    pub suite: Suite,
    pub baseline: Option<Baseline>,
    pub coverage: Option<Coverage<'a>>,
    /// Whether to write `state.json` too.
    pub is_resumable: bool,
    /// When the next report of work in progress is written.
    pub due: Instant,
}

impl Reporter<'_> {
    /// Whether it is a problem that the baseline lacks, or a diagnostic that no test expects.
    pub(super) fn is_new(&self, finding: &Finding, bucket: &Bucket) -> bool {
        if finding.kind.is_problem() {
            return !self.baseline.as_ref().is_some_and(|it| it.knows(finding));
        }
        let sites = self.tool.sites.with_signature(&finding.signature);
        match &self.coverage {
            Some(coverage) if !sites.is_empty() => sites.iter().any(|&it| coverage.is_untested(it)),
            _ => {
                let message = bucket.review.as_ref().map(|review| &review.message);
                let message = message.unwrap_or(&bucket.example_signature);
                !self.suite.expects(&finding.signature, message)
            }
        }
    }

    pub(super) fn write_if_due(&mut self, state: &State) -> Outcome<()> {
        if Instant::now() >= self.due {
            self.write(state, false)?;
        }
        Ok(())
    }

    pub(super) fn write(&mut self, state: &State, complete: bool) -> Outcome<Report> {
        let start = Instant::now();
        if self.is_resumable {
            self.output.save_state(&state.to_json(&self.tool.words)?)?;
        }
        let buckets = &state.buckets;
        let entries = buckets
            .by_finding
            .iter()
            .map(|(finding, it)| self.entry(finding, it));
        let mut entries = entries.collect::<Outcome<Vec<Entry>>>()?;
        entries.sort_by_key(|entry| (entry.finding.kind, !entry.new, Reverse(entry.count)));
        let report = Report {
            version: VERSION,
            tool: self.tool.words.clone(),
            complete,
            inputs: buckets.inputs,
            accepted: buckets.accepted,
            parsed: buckets.parsed,
            buckets: entries,
        };
        self.write_suite_configuration(&report)?;
        if let Some(coverage) = &mut self.coverage {
            coverage.take_tests_from(&report);
            coverage.write(&mut self.output)?;
        }
        let page = super::html::page(&report, self.coverage.is_some());
        self.output.save_report(FILES[1], page.as_bytes())?;
        self.output.save_report(FILES[0], &json(&report)?)?;
        if complete {
            self.output.remove_stale()?;
        }
        self.due = Instant::now() + INTERVAL.max(start.elapsed() * WORK_RATIO);
        Ok(report)
    }

    fn entry(&mut self, finding: &Finding, bucket: &Bucket) -> Outcome<Entry> {
        let name = file_stem(finding);
        let review = bucket.review.as_ref();
        let reduced = review.map_or(&bucket.example, |review| &review.reduced);
        let test = review.and_then(|review| review.test.as_ref());
        let reduced_path = self.save("reduced", &name, reduced)?;
        let sites = &self.tool.sites;
        let raising = sites.with_signature(&finding.signature).iter();
        Ok(Entry {
            finding: finding.clone(),
            count: bucket.count,
            original: self.save("original", &name, &bucket.example)?,
            test: test
                .map(|test| self.save("tests", &name, test))
                .transpose()?,
            origin: bucket.origin.clone(),
            original_bytes: bucket.example.text.len(),
            reduced_bytes: reduced.text.len(),
            new: self.is_new(finding, bucket),
            reproducible: review.is_none_or(|review| review.reproducible),
            finished: review.is_some_and(|review| review.is_finished),
            sites: raising.map(|&index| sites.all[index].place()).collect(),
            message: review
                .map_or(&bucket.example_signature, |it| &it.message)
                .clone(),
            output: review
                .map(|review| review.output.clone())
                .unwrap_or_default(),
            command: command_line(self.tool, &self.output.folder.join(&reduced_path)),
            reduced: reduced_path,
            source: reduced.text.clone(),
            test_source: test.map(|test| test.text.clone()).unwrap_or_default(),
        })
    }

    fn save(&mut self, folder: &str, name: &str, input: &Input) -> Outcome<String> {
        let is_bare = input.extension.is_empty() && folder == "tests";
        let extension = if is_bare { ".test" } else { "" };
        let path = format!("{folder}/{}{extension}", input.file_name(name));
        self.output.save(&path, &input.text)
    }

    /// Lets `sylvite-lit` run the tests where they lie.
    fn write_suite_configuration(&mut self, report: &Report) -> Outcome<()> {
        let tests = report
            .buckets
            .iter()
            .filter_map(|entry| entry.test.as_deref());
        let suffixes: BTreeSet<&str> = tests.filter_map(|it| Some(&it[it.rfind('.')?..])).collect();
        let name = "tests/lit.toml";
        if !suffixes.is_empty() && self.output.is_free(name) {
            let text = format!(
                "name = \"triage\"\nsuffixes = {:?}\n",
                Vec::from_iter(suffixes)
            );
            self.output.save(name, text.as_bytes())?;
        }
        Ok(())
    }
}

/// A readable name that is the same in every run, such as `crash-sigsegv-5f1c09aa`.
fn file_stem(finding: &Finding) -> String {
    // FNV-1a, since the standard library's hashes may change between releases.
    let hash = finding
        .signature
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
    let is_telling = |word: &&str| {
        word.len() <= 16
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !["error", "timeout"].contains(word)
    };
    let words: String = words(&finding.signature)
        .filter(is_telling)
        .take(4)
        .map(|word| word.to_ascii_lowercase() + "-")
        .collect();
    format!("{}-{words}{hash:08x}", finding.kind.name())
}

/// The shell command that runs the tool on `path`, from where triage was started.
fn command_line(tool: &Tool, path: &Path) -> String {
    let path = path.to_string_lossy();
    let mut words: Vec<String> = tool
        .words_for(&path)
        .iter()
        .map(|word| quote(word))
        .collect();
    words.extend(tool.reads_stdin().then(|| format!("< {}", quote(&path))));
    words.join(" ")
}
