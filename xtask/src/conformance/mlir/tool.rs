//! Runs many pieces of MLIR through one process of `mlir-opt` or of `sylvite opt`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

const MARKER: &str = "// -----\n";
/// A crash of MLIR wastes the work on much of its batch, and one mutant in 400 makes it crash.
const BATCH: usize = 400;
/// Goes before each piece. Its error shows how far a tool came before it crashed.
const PROBE: &str = "probe\n";

/// A line of a message: the line where its chunk starts, if it counts from there, and its own.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)^(?:within split at [!-~]+:(\d+) offset |[!-~]+\.mlir):(\d+):\d+: (error|note|warning): ((?u:.*))$").unwrap()
});

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Counted from 1 in the piece.
    pub line: usize,
    pub severity: String,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Empty unless the piece is valid.
    pub printed: String,
    pub messages: Vec<Message>,
    pub crashed: bool,
    was_cut_short: bool,
}

impl Outcome {
    /// A few of MLIR's rules report an error and then go on, which counts as refusing.
    pub fn is_accepted(&self) -> bool {
        !self.printed.is_empty()
            && self
                .messages
                .iter()
                .all(|message| message.severity != "error")
    }

    /// It crashed, or refused without saying why.
    pub fn is_mute(&self) -> bool {
        self.crashed || self.printed.is_empty() && self.messages.is_empty()
    }

    /// The verdict in a few words.
    pub fn summary(&self) -> String {
        match self.messages.first() {
            _ if self.crashed => "crashes".to_owned(),
            Some(message) => format!("line {}: {}", message.line, message.text),
            None if self.is_accepted() => "accepts".to_owned(),
            None => "refuses, with no place".to_owned(),
        }
    }
}

pub struct Tool {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Tool {
    pub fn mlir(program: PathBuf) -> Self {
        Self {
            program,
            arguments: [
                "--split-input-file",
                "--mlir-disable-threading",
                "--mlir-print-op-on-diagnostic=false",
            ]
            .map(String::from)
            .into(),
        }
    }

    pub fn sylvite(program: PathBuf, version: Option<u32>) -> Self {
        let mut arguments =
            Vec::from(["opt", "--split-input-file", "--error-format=short"].map(String::from));
        arguments.extend(version.map(|version| format!("--mlir-version={version}")));
        Self { program, arguments }
    }

    /// One outcome for each piece. Each piece ends with a line break.
    pub fn run(&self, pieces: &[&str], flags: &[&str]) -> Result<Vec<Outcome>> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("batch.mlir");
        let (mut outcomes, mut size) = (Vec::new(), BATCH);
        while let rest @ [_, ..] = &pieces[outcomes.len()..] {
            let probed: Vec<_> = rest
                .iter()
                .take(size)
                .flat_map(|&piece| [PROBE, piece])
                .collect();
            let batch = self.run_batch(&probed, flags, &path)?;
            let reached = batch
                .iter()
                .step_by(2)
                .take_while(|probe| !probe.messages.is_empty())
                .count();
            let (crashed, mut batch) = (batch[0].crashed, batch.into_iter().skip(1).step_by(2));
            if crashed && reached == 0 && size > 1 {
                // This tool keeps its messages until it ends, so the piece is found by halving.
                size /= 2;
            } else if crashed {
                outcomes.extend(
                    batch
                        .by_ref()
                        .take(reached.saturating_sub(1))
                        .map(|outcome| Outcome {
                            crashed: false,
                            ..outcome
                        }),
                );
                outcomes.push(Outcome {
                    crashed,
                    ..Outcome::default()
                });
                size = BATCH;
            } else {
                outcomes.extend(batch);
            }
        }
        // A crash loses what was printed for the valid pieces before it.
        let lost: Vec<_> = (0..pieces.len())
            .filter(|&at| outcomes[at].was_cut_short && outcomes[at].messages.is_empty())
            .collect();
        if lost.is_empty() {
            return Ok(outcomes);
        }
        let again = self.run(
            &lost.iter().map(|&at| pieces[at]).collect::<Vec<_>>(),
            flags,
        )?;
        lost.into_iter()
            .zip(again)
            .for_each(|(at, outcome)| outcomes[at] = outcome);
        Ok(outcomes)
    }

    fn run_batch(&self, pieces: &[&str], flags: &[&str], path: &Path) -> Result<Vec<Outcome>> {
        fs::write(path, pieces.join(MARKER))?;
        let mut command = Command::new(&self.program);
        let output = command
            .args(&self.arguments)
            .args(flags)
            .arg(path)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .output()?;
        let crashed = !matches!(output.status.code(), Some(0 | 1));
        let mut outcomes = vec![
            Outcome {
                crashed,
                was_cut_short: crashed,
                ..Outcome::default()
            };
            pieces.len()
        ];
        for (outcome, printed) in outcomes
            .iter_mut()
            .zip(String::from_utf8_lossy(&output.stdout).split(MARKER))
        {
            outcome.printed = printed.trim_start().to_owned();
        }
        let first_lines = pieces.iter().scan(1, |next, piece| {
            Some(std::mem::replace(next, *next + piece.lines().count() + 1))
        });
        let first_lines: Vec<usize> = first_lines.collect();
        for found in MESSAGE.captures_iter(&String::from_utf8_lossy(&output.stderr)) {
            let start = found
                .get(1)
                .map_or(Ok(1), |start| start.as_str().parse::<usize>())?;
            let line = start + found[2].parse::<usize>()?.saturating_sub(1);
            let piece = first_lines.partition_point(|&first| first <= line) - 1;
            let message = Message {
                line: line + 1 - first_lines[piece],
                severity: found[3].to_owned(),
                text: found[4].to_owned(),
            };
            outcomes[piece].messages.push(message);
        }
        Ok(outcomes)
    }
}
