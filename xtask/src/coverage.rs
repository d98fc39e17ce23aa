//! `cargo xtask coverage`: each diagnostic, where it is raised, and the tests that expect it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use sylvite_filecheck::triage::struct_literals;
use walkdir::WalkDir;

use crate::suite::{self, Report};
use crate::tools;

#[derive(clap::Args)]
pub struct Options {
    /// Lists only the entries whose code, name or declaring file contains this.
    filter: Option<String>,
    /// Lists only the entries that no test expects.
    #[arg(long)]
    missing: bool,
}

/// One entry of the catalogue.
pub struct Entry {
    pub code: String,
    pub name: String,
    /// The file that declares it.
    pub file: String,
    pub tests: BTreeSet<String>,
    /// Whether no test that ran expects it, but one that was skipped names it.
    pub is_skipped: bool,
}

/// The text of each Rust file, by its path in the workspace.
type Sources = BTreeMap<String, String>;

pub fn run(options: &Options) -> Result<()> {
    let report = suite::run(None, &["--quiet".to_owned()])?;
    let mut entries = entries(&report)?;
    let filter = options.filter.as_deref().unwrap_or_default();
    entries.retain(|entry| {
        [&entry.code, &entry.name, &entry.file]
            .iter()
            .any(|it| it.contains(filter))
    });
    let sources = rust_sources()?;
    for entry in entries
        .iter()
        .filter(|entry| !options.missing || entry.tests.is_empty())
    {
        let places = raising_places(entry, &sources).join(", ");
        let tests = Vec::from_iter(entry.tests.iter().map(String::as_str)).join(", ");
        println!("{} {}", entry.code, entry.name);
        println!(
            "    raised at    {}",
            if places.is_empty() {
                &entry.file
            } else {
                &places
            }
        );
        println!(
            "    expected by  {}",
            match &*tests {
                "" if entry.is_skipped => "a test that was skipped",
                "" => "NO TEST",
                tests => tests,
            }
        );
    }
    let missing = entries
        .iter()
        .filter(|entry| entry.tests.is_empty() && !entry.is_skipped)
        .count();
    println!(
        "{} of {} entries are expected by a test",
        entries.len() - missing,
        entries.len()
    );
    ensure!(missing == 0, "no test expects {missing} of them");
    Ok(())
}

/// The whole catalogue in order of code, given a run of all of `testsuite/`.
pub fn entries(report: &Report) -> Result<Vec<Entry>> {
    let program = tools::dev_binary("catalogue")?;
    let listing = String::from_utf8(tools::succeed(&mut Command::new(program))?.stdout)?;
    let mut expecting = expecting_tests(report)?;
    let skipped = report.codes.keys().filter(|test| report.was_skipped(test));
    let skipped = skipped
        .map(|test| checked_codes(test))
        .collect::<Result<Vec<_>>>()?
        .concat();
    let mut entries = Vec::new();
    for line in listing.lines() {
        if let [code, name, file] = line.split('\t').collect::<Vec<_>>()[..] {
            let tests = expecting.remove(code).unwrap_or_default();
            entries.push(Entry {
                code: code.into(),
                name: name.into(),
                file: file.into(),
                is_skipped: tests.is_empty() && skipped.iter().any(|it| it == code),
                tests,
            });
        }
    }
    entries.sort_by(|left, right| left.code.cmp(&right.code));
    Ok(entries)
}

/// For each code, the passing tests whose annotations it met, or that name it in a check.
fn expecting_tests(report: &Report) -> Result<BTreeMap<String, BTreeSet<String>>> {
    let mut expecting = BTreeMap::<String, BTreeSet<String>>::new();
    let mut add = |code: &str, test: &str| {
        expecting
            .entry(code.to_owned())
            .or_default()
            .insert(test.to_owned())
    };
    for (code, test) in report
        .expectations
        .iter()
        .filter(|(_, test)| report.has_passed(test))
    {
        add(code, &format!("testsuite/{test}"));
    }
    for test in report.codes.keys().filter(|test| report.has_passed(test)) {
        for code in checked_codes(test)? {
            add(&code, &format!("testsuite/{test}"));
        }
    }
    for (path, text) in rust_sources()?
        .iter()
        .filter(|(path, _)| is_rust_test(path))
    {
        for code in text
            .lines()
            .flat_map(|line| line.split('"').skip(1).step_by(2))
            .flat_map(codes)
        {
            add(code, path);
        }
    }
    Ok(expecting)
}

/// The codes that the checks of `test` name.
fn checked_codes(test: &str) -> Result<Vec<String>> {
    let bytes = std::fs::read(tools::root().join("testsuite").join(test))?;
    let text = String::from_utf8_lossy(&bytes);
    // An explanation shows a code without raising it.
    if text.contains("sylvite explain") {
        return Ok(Vec::new());
    }
    let checks = text.lines().filter(|line| is_check(line));
    Ok(checks.flat_map(codes).map(str::to_owned).collect())
}

/// Whether `line` is an annotation, or a FileCheck directive that wants its text to be there.
fn is_check(line: &str) -> bool {
    let prefix = line
        .split_once(':')
        .and_then(|(before, _)| before.rsplit(' ').next())
        .unwrap_or_default();
    let is_directive = !prefix.is_empty() && !prefix.contains(char::is_lowercase);
    line.contains("expected-")
        || (is_directive && !["RUN", "COM", "-NOT"].iter().any(|it| prefix.ends_with(it)))
}

/// The words of `text` that are shaped like a code: capitals, then digits.
fn codes(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with(char::is_uppercase) && word.ends_with(char::is_numeric))
}

fn is_rust_test(path: &str) -> bool {
    let is_ours = ["compiler/", "verifier/", "testsuite/"]
        .iter()
        .any(|folder| path.starts_with(folder));
    is_ours && (path.contains("/tests/") || path.ends_with("/tests.rs"))
}

fn rust_sources() -> Result<Sources> {
    let mut sources = Sources::new();
    for folder in ["compiler", "verifier", "testsuite"] {
        for entry in WalkDir::new(tools::root().join(folder)) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path
                    .strip_prefix(tools::root())?
                    .to_string_lossy()
                    .into_owned();
                sources.insert(name, std::fs::read_to_string(path)?);
            }
        }
    }
    Ok(sources)
}

/// Where the entry's type is built. Types in distant modules may share a name, so this looks in
/// the declaring file, and then in ever larger folders around it.
fn raising_places(entry: &Entry, sources: &Sources) -> Vec<String> {
    let places_within = |folder: &Path| -> Vec<String> {
        let near = sources.iter().filter(|(path, text)| {
            Path::new(path).starts_with(folder) && text.contains(&entry.name)
        });
        let literals = near.flat_map(|(path, text)| {
            struct_literals(text)
                .into_iter()
                .map(move |it| (path, text, it))
        });
        // The catalogue's macro declares an entry as its code and then a literal would be written.
        let is_declaration = |text: &str, line: usize| {
            text.lines()
                .nth(line - 1)
                .is_some_and(|it| it.contains(&entry.code))
        };
        literals
            .filter(|&(_, text, (name, line))| name == entry.name && !is_declaration(text, line))
            .map(|(path, _, (_, line))| format!("{path}:{line}"))
            .collect()
    };
    Path::new(&entry.file)
        .ancestors()
        .map(places_within)
        .find(|places| !places.is_empty())
        .unwrap_or_default()
}
