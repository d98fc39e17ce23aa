//! Reduces each bucket, and writes its files and `report.json`.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::buckets::{Bucket, Buckets};
use super::finding::{Finding, Kind, findings, identity};
use super::progress::Progress;
use super::ready_test::{TestWriter, quote};
use super::reduce::reduce;
use super::suite::Suite;
use super::template::words;
use super::tool::{Input, Observation, Outcome, Pool, Runner, Tool};
use super::worker::describe;
use crate::files::{self, cannot};

const VERSION: u32 = 1;
/// How much of the tool's output the report keeps for each bucket.
const MAX_OUTPUT: usize = 6000;

#[derive(Serialize)]
pub(super) struct Report {
    version: u32,
    pub tool: Vec<String>,
    pub inputs: u64,
    pub accepted: u64,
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
    pub message: String,
    pub output: String,
    pub command: String,
    #[serde(skip)]
    pub source: Vec<u8>,
    #[serde(skip)]
    pub test_source: Vec<u8>,
}

pub(super) struct Reporter<'a> {
    pub out: &'a Path,
    pub reduce_runs: usize,
    pub tests: TestWriter,
    pub suite: Suite,
    pub baseline: Option<&'a Baseline>,
}

impl Reporter<'_> {
    pub fn report(&self, buckets: &Buckets, pool: &mut Pool<'_>) -> Outcome<Report> {
        let earlier_files = files_of_earlier_report(self.out);
        let all: Vec<(&Finding, &Bucket)> = buckets.by_finding.iter().collect();
        let (progress, tool) = (Progress::new("reducing", Some(all.len() as u64)), pool.tool);
        let entries = pool.map(all.len(), |runner, index| {
            self.entry(all[index].0, all[index].1, tool, runner)
                .inspect(|_| progress.advance(1))
        });
        let mut entries = entries.into_iter().collect::<Outcome<Vec<Entry>>>()?;
        entries.sort_by_key(|entry| {
            (
                entry.finding.kind,
                !entry.new,
                std::cmp::Reverse(entry.count),
            )
        });
        let report = Report {
            version: VERSION,
            tool: tool.words.clone(),
            inputs: buckets.inputs,
            accepted: buckets.accepted,
            buckets: entries,
        };
        self.write_suite_configuration(&report)?;
        self.write("report.html", super::html::page(&report).as_bytes())?;
        write_json(&self.out.join("report.json"), &report)?;
        let is_current = |file: &String| {
            report
                .buckets
                .iter()
                .any(|entry| entry.files().any(|current| current == file))
        };
        for stale in earlier_files.iter().filter(|file| !is_current(file)) {
            // The user may have moved it into their suite already.
            let _ = fs::remove_file(self.out.join(stale));
        }
        Ok(report)
    }

    fn entry(
        &self,
        finding: &Finding,
        bucket: &Bucket,
        tool: &Tool,
        runner: &mut Runner<'_>,
    ) -> Outcome<Entry> {
        let own = Finding {
            kind: finding.kind,
            signature: bucket.example_signature.clone(),
        };
        let reproducible = runner.findings(&bucket.example)?.contains(&own);
        let budget = if reproducible { self.reduce_runs } else { 0 };
        let reduced = if budget > 0 {
            reduce(&bucket.example, &[&own, finding], budget, runner)?
        } else {
            bucket.example.clone()
        };
        let observation = match finding.kind {
            Kind::Timeout if reproducible => Observation::ended(crate::process::Ending::Timeout),
            _ => runner.observe(&reduced)?,
        };
        let test = match finding.kind {
            Kind::Crash | Kind::Timeout => None,
            _ => self
                .tests
                .write(&reduced, &observation.diagnostics, runner)?,
        };
        let diagnostic = observation.diagnostics.iter().find(|diagnostic| {
            let identity = identity(diagnostic);
            own.signature.ends_with(&identity) || finding.signature.ends_with(&identity)
        });
        let new = match finding.kind {
            Kind::Diagnostic => !diagnostic
                .is_some_and(|diagnostic| self.suite.expects(diagnostic, &finding.signature)),
            _ => !self
                .baseline
                .is_some_and(|baseline| baseline.knows(finding)),
        };
        let name = file_stem(finding);
        let reduced_path = self.write_input("reduced", &name, &reduced)?;
        Ok(Entry {
            finding: finding.clone(),
            count: bucket.count,
            original: self.write_input("original", &name, &bucket.example)?,
            test: test
                .as_ref()
                .map(|test| self.write_input("tests", &name, test))
                .transpose()?,
            origin: bucket.origin.clone(),
            original_bytes: bucket.example.text.len(),
            reduced_bytes: reduced.text.len(),
            new,
            reproducible: reproducible
                && (finding.kind == Kind::Timeout
                    || !findings(&observation, &reduced.text).is_empty()),
            message: clipped(diagnostic.map_or(&own.signature, |diagnostic| &diagnostic.message)),
            output: clipped(&shown_output(&observation, &reduced)),
            command: command_line(tool, &self.out.join(&reduced_path)),
            reduced: reduced_path,
            source: reduced.text,
            test_source: test.map(|test| test.text).unwrap_or_default(),
        })
    }

    fn write_input(&self, folder: &str, name: &str, input: &Input) -> Outcome<String> {
        let extension = if input.extension.is_empty() && folder == "tests" {
            ".test"
        } else {
            ""
        };
        let path = format!("{folder}/{}{extension}", input.file_name(name));
        self.write(&path, &input.text).map(|()| path)
    }

    fn write(&self, relative: &str, contents: &[u8]) -> Outcome<()> {
        let path = self.out.join(relative);
        fs::create_dir_all(path.parent().unwrap_or(self.out))
            .and_then(|()| files::replace(&path, contents))
            .map_err(cannot("write", &path))
    }

    /// Lets `sylvite-lit` run the tests where they lie.
    fn write_suite_configuration(&self, report: &Report) -> Outcome<()> {
        let tests = report
            .buckets
            .iter()
            .filter_map(|entry| entry.test.as_deref()?.rsplit_once('.'));
        let suffixes: std::collections::BTreeSet<String> = tests
            .map(|(_, extension)| format!(".{extension}"))
            .collect();
        let (path, start) = ("tests/lit.toml", "name = \"triage\"\nsuffixes = ");
        let is_users = fs::read_to_string(self.out.join(path))
            .is_ok_and(|text| !text.starts_with(start) || text.lines().count() > 2);
        if suffixes.is_empty() || is_users {
            return Ok(());
        }
        self.write(
            path,
            format!("{start}{:?}\n", Vec::from_iter(suffixes)).as_bytes(),
        )
    }
}

impl Entry {
    fn files(&self) -> impl Iterator<Item = &String> {
        [&self.reduced, &self.original]
            .into_iter()
            .chain(&self.test)
    }
}

/// The files that the report now in `out` names. Only these are ever deleted.
fn files_of_earlier_report(out: &Path) -> Vec<String> {
    let report: serde_json::Value =
        read_versioned(&out.join("report.json"), VERSION).unwrap_or_default();
    let buckets = report["buckets"].as_array().into_iter().flatten();
    let paths = buckets
        .flat_map(|bucket| ["reduced", "original", "test"].map(|field| bucket[field].as_str()))
        .flatten();
    let is_ours = |path: &&str| matches!(path.split_once('/'), Some(("reduced" | "original" | "tests", name)) if !name.contains('/'));
    paths.filter(is_ours).map(str::to_owned).collect()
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

fn shown_output(observation: &Observation, input: &Input) -> String {
    if !observation.output.is_empty() {
        return observation.output.clone();
    }
    observation
        .diagnostics
        .iter()
        .map(|diagnostic| describe(diagnostic, &input.file_name("input")) + "\n")
        .collect()
}

fn clipped(text: &str) -> String {
    let end = text.floor_char_boundary(MAX_OUTPUT);
    format!(
        "{}{}",
        &text[..end],
        if end < text.len() { " [...]" } else { "" }
    )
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

pub(super) fn write_json(path: &Path, value: &impl Serialize) -> Outcome<()> {
    let json = serde_json::to_string_pretty(value).map_err(|error| error.to_string())? + "\n";
    files::replace(path, json.as_bytes()).map_err(cannot("write", path))
}

/// Reads a JSON file of ours, unless a later release wrote it.
pub(super) fn read_versioned<T: DeserializeOwned>(path: &Path, latest: u32) -> Outcome<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let text = fs::read_to_string(path).map_err(cannot("read", path))?;
    let text = text.trim_start_matches('\u{feff}');
    let malformed = |error| format!("cannot read `{}`: {error}", path.display());
    let Header { version } = serde_json::from_str(text).map_err(malformed)?;
    if version > latest {
        return Err(format!(
            "`{}` has format version {version}, and this release reads up to {latest}",
            path.display()
        ));
    }
    serde_json::from_str(text).map_err(malformed)
}
