//! The pieces of the test suite's MLIR files.

use std::fs;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use walkdir::WalkDir;

use crate::tools;

/// A piece with this comment is known to differ, and the comment says why.
const DIFFERS: &str = "// Differs from MLIR:";

pub struct Case {
    /// The file and the line.
    pub name: String,
    /// With no comments but annotations, which are in MLIR's spelling.
    pub annotated: String,
    /// With no comments.
    pub text: String,
    pub is_deliberate: bool,
    pub allows_unregistered: bool,
    /// What its file gives as `--mlir-version`.
    pub version: Option<u32>,
}

static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"RUN:.*-mlir-version[ =](\d+)").unwrap());

static OUR_SPELLING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(expected-[a-z-]+)(?:\[\w+\])?([^<{]*)(?:<<(.*)>>|\{\{(.*)\}\})").unwrap()
});

/// The code of a line, and its comment.
fn split_comment(line: &str) -> (&str, &str) {
    let start = line
        .match_indices("//")
        .map(|found| found.0)
        .find(|&at| line[..at].matches('"').count().is_multiple_of(2));
    line.split_at(start.unwrap_or(line.len()))
}

impl Case {
    pub fn new(name: String, piece: &str, allows_unregistered: bool, version: Option<u32>) -> Self {
        let (mut annotated, mut text) = (String::new(), String::new());
        for (code, comment) in piece.lines().map(split_comment) {
            let kept = if OUR_SPELLING.is_match(comment) {
                comment
            } else {
                ""
            };
            annotated += &format!("{code}{}\n", OUR_SPELLING.replace(kept, "$1$2{{$3$4}}"));
            text += &format!("{}\n", code.trim_end());
        }
        let allows_unregistered = allows_unregistered || text.contains("test.");
        Self {
            name,
            annotated,
            text,
            is_deliberate: piece.contains(DIFFERS),
            version,
            allows_unregistered,
        }
    }
}

pub fn read() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(tools::root().join("testsuite")).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.strip_prefix(tools::root())?.to_string_lossy();
        if !name.ends_with(".mlir") || name.contains("/Inputs/") {
            continue;
        }
        let file = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        let mut line = 1;
        let version = VERSION
            .captures(&file)
            .and_then(|found| found[1].parse().ok());
        for piece in file
            .split("// -----\n")
            .filter(|_| file.contains("RUN: sylvite"))
        {
            cases.push(Case::new(
                format!("{name}:{line}"),
                piece,
                file.contains("-allow-unregistered-dialect"),
                version,
            ));
            line += piece.lines().count() + 1;
        }
    }
    Ok(cases)
}
