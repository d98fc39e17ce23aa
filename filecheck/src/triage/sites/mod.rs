//! The places in a compiler's source that raise an error, found with no build.
//!
//! `lexer` cuts a file up, `scan` finds the calls that `raisers` knows, `wording` reads their
//! messages, and `matching` tells which site a message came from.

mod lexer;
mod matching;
mod raisers;
mod scan;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::corpus;
use super::template::HOLE;
use super::tool::Outcome;
use crate::files::cannot;
use lexer::Language;
pub(super) use matching::Sites;

/// Folders of tests and of build products, whose errors are not the compiler's.
const SKIPPED_FOLDERS: [&str; 6] = [
    "test",
    "tests",
    "unittests",
    "target",
    "node_modules",
    "__pycache__",
];

#[derive(Clone, Debug)]
pub(super) struct Site {
    pub file: String,
    /// That of the call.
    pub line: usize,
    pub function: String,
    /// `Insert`, if the function is a method of MLIR's `InsertOp` or takes one.
    pub op: Option<String>,
    /// The ops whose functions in the same file call this one, if it has no op of its own.
    pub callers: Vec<String>,
    /// The names, and the one-word literals, just before it.
    pub nearby: Vec<String>,
    pub nearby_literals: Vec<String>,
    /// The indices of the sites with its wording, and so its own too.
    pub twins: Arc<[usize]>,
    wording: String,
    is_fragment: bool,
    /// Whether its file has sites of MLIR's ops.
    is_among_ops: bool,
    /// A raiser that the user named may give a warning or a note.
    has_any_severity: bool,
}

impl Site {
    pub(super) fn is_shared(&self) -> bool {
        self.twins.len() > 1
    }

    pub(super) fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    /// Its message on one line, with `{}` for each part that varies.
    pub(super) fn text(&self) -> String {
        self.spelt("{}")
    }

    /// The fixed parts of its message.
    pub(super) fn literals(&self) -> impl Iterator<Item = &str> {
        self.wording.split(wording::HOLE)
    }

    /// What its bucket is called, after the severity. `is_exact` tells it from others with its wording.
    pub(super) fn signature(&self, is_exact: bool) -> String {
        let template = self.spelt(&HOLE.to_string());
        if is_exact && self.is_shared() {
            format!("{template} (in {})", self.function)
        } else {
            template
        }
    }

    fn spelt(&self, hole: &str) -> String {
        let lines: Vec<_> = self.wording.lines().map(str::trim).collect();
        lines.join(" ").replace(wording::HOLE, hole)
    }
}

/// The sites in the files and folders at `paths`.
pub(super) fn read(paths: &[PathBuf], raisers: &[String]) -> Outcome<Sites> {
    let mut files = Vec::new();
    for path in paths {
        let all = corpus::walk(path, |entry| {
            entry.file_type().is_dir() && SKIPPED_FOLDERS.iter().any(|it| entry.file_name() == *it)
        })?;
        let count = files.len();
        files.extend(all.into_iter().filter(|file| Language::of(file).is_some()));
        if files.len() == count {
            let path = path.display();
            return Err(format!("there is no C, C++, Rust or Python source in `{path}`").into());
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())));
    let mut sites = Vec::new();
    for file in &files {
        let bytes = fs::read(file).map_err(cannot("read", file))?;
        sites.extend(in_file(file, &corpus::decode(&bytes), raisers));
    }
    if let (Some(path), []) = (paths.first(), &sites[..]) {
        let advice = "name the functions that raise its errors with --raiser";
        return Err(format!("found no error sites in `{}`: {advice}", path.display()).into());
    }
    let mut sites = index(sites)?;
    sites.files = files;
    Ok(sites)
}

fn in_file(file: &Path, source: &str, raisers: &[String]) -> Vec<Site> {
    let scan = |language| scan::scan(&file.to_string_lossy(), source, language, raisers);
    Language::of(file).map(scan).unwrap_or_default()
}

fn index(mut sites: Vec<Site>) -> Outcome<Sites> {
    let mut by_text = HashMap::<String, Vec<usize>>::new();
    for (index, site) in sites.iter().enumerate() {
        by_text.entry(site.text()).or_default().push(index);
    }
    for twins in by_text.into_values().map(Arc::<[usize]>::from) {
        twins
            .iter()
            .for_each(|&index| sites[index].twins = twins.clone());
    }
    Sites::new(sites)
}

/// The lines of Rust `source` that build a value of each struct, as `Name { .. }` does.
pub fn struct_literals(source: &str) -> Vec<(&str, usize)> {
    let tokens = lexer::tokens(source, Language::Rust);
    let literals = tokens.windows(3).filter(|window| {
        !["struct", "enum", "impl", "for", "->"].contains(&window[0].text)
            && window[1].text.starts_with(char::is_uppercase)
            && window[2].text == "{"
    });
    literals.map(|it| (it[1].text, it[1].line)).collect()
}
