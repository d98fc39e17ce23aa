//! `state.json`: all that `fuzz` needs to go on after an interruption.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::buckets::{Bucket, Buckets};
use super::finding::Finding;
use super::output::{STATE_FILE, hash, json, read_versioned};
use super::sites::Sites;
use super::tool::{Input, Outcome};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Refusal {
    Syntax,
    Meaning,
}

#[derive(Default)]
pub(super) struct State {
    /// Stands for the seed and the starting tests, on which each mutant depends.
    pub campaign: u64,
    /// How many mutants have been run.
    pub runs: u64,
    /// The mutants that opened a bucket, each after its number.
    pub kept: Vec<(u64, Input)>,
    /// The names of the seeds that crash or hang, which are not mutated.
    pub barren_seeds: Vec<String>,
    /// How far the tool gets with each seed and kept mutant that it refuses, by the hash of its text.
    pub refusals: BTreeMap<u64, Refusal>,
    pub buckets: Buckets,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    tool: Vec<String>,
    #[serde(default)]
    campaign: u64,
    runs: u64,
    inputs: u64,
    accepted: u64,
    #[serde(default)]
    parsed: u64,
    kept: Vec<(u64, Input)>,
    barren_seeds: Vec<String>,
    #[serde(default)]
    refusals: BTreeMap<u64, Refusal>,
    buckets: Vec<SavedBucket>,
    /// Each signature seen, and that of its bucket.
    #[serde(default)]
    aliases: Vec<(Finding, Finding)>,
}

#[derive(Serialize, Deserialize)]
struct SavedBucket {
    #[serde(flatten)]
    finding: Finding,
    #[serde(flatten)]
    bucket: Bucket,
}

/// An input with one character for each byte, since it need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedInput {
    extension: String,
    latin1: String,
}

impl From<Input> for SavedInput {
    fn from(input: Input) -> Self {
        Self {
            extension: input.extension,
            latin1: input.text.iter().copied().map(char::from).collect(),
        }
    }
}

impl From<SavedInput> for Input {
    fn from(saved: SavedInput) -> Self {
        let extension = if super::corpus::is_extension(&saved.extension) {
            saved.extension
        } else {
            String::new()
        };
        Self {
            extension,
            text: saved
                .latin1
                .chars()
                .map(|character| character as u8)
                .collect(),
        }
    }
}

impl State {
    /// Notes what the tool says of an input that will be mutated.
    pub(super) fn note_parent(&mut self, input: &Input, findings: &[Finding], sites: &Sites) {
        if findings
            .iter()
            .any(|finding| finding.is_syntax_error(sites))
        {
            self.refusals.insert(hash(&input.text), Refusal::Syntax);
        } else if !findings.is_empty() {
            self.refusals.insert(hash(&input.text), Refusal::Meaning);
        }
    }

    /// The state that an earlier run with the same tool left in `out`, if one did.
    pub(super) fn load(out: &Path, tool: &[String]) -> Outcome<Option<Self>> {
        let path = out.join(STATE_FILE);
        if !path.exists() {
            return Ok(None);
        }
        let saved: Saved = read_versioned(&path, VERSION)?;
        if saved.tool != tool {
            let path = path.display();
            let tool = saved.tool.join(" ");
            let advice = "choose another --out, or delete that file";
            return Err(format!("`{path}` holds a run of `{tool}`: {advice}").into());
        }
        let buckets = saved.buckets.into_iter();
        Ok(Some(Self {
            campaign: saved.campaign,
            runs: saved.runs,
            barren_seeds: saved.barren_seeds,
            refusals: saved.refusals,
            kept: saved.kept,
            buckets: Buckets {
                inputs: saved.inputs,
                accepted: saved.accepted,
                parsed: saved.parsed,
                general: saved.aliases.into_iter().collect(),
                by_finding: buckets.map(|it| (it.finding, it.bucket)).collect(),
                ..Buckets::default()
            },
        }))
    }

    pub(super) fn to_json(&self, tool: &[String]) -> Outcome<Vec<u8>> {
        let buckets = self.buckets.by_finding.clone().into_iter();
        let saved = Saved {
            version: VERSION,
            tool: tool.to_vec(),
            campaign: self.campaign,
            aliases: self.buckets.general.clone().into_iter().collect(),
            runs: self.runs,
            barren_seeds: self.barren_seeds.clone(),
            inputs: self.buckets.inputs,
            accepted: self.buckets.accepted,
            parsed: self.buckets.parsed,
            refusals: self.refusals.clone(),
            kept: self.kept.clone(),
            buckets: buckets
                .map(|(finding, bucket)| SavedBucket { finding, bucket })
                .collect(),
        };
        json(&saved)
    }
}
