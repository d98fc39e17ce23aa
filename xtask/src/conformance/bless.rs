//! Blesses LLVM's own tests with their directives deleted or spoilt, and has FileCheck judge.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use regex::Regex;

use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "bless",
    about: "sylvite-lit --update-tests on LLVM's own tests, judged by FileCheck (needs --llvm)",
    run,
};

/// Each sample's name, folder, file extension, and size as a percentage of `--cases`.
const SAMPLES: [(&str, &str, &str, usize); 3] = [
    ("mlir", "mlir/test", "mlir", 100),
    ("llvm-ir", "llvm/test/Transforms", "ll", 25),
    ("assembly", "llvm/test/CodeGen", "ll", 25),
];
const DEFAULT_CASES: usize = 200;
const REPAIRED_PERCENT: usize = 95;
const MOST_SPOILT: usize = 3;

/// The text of each test, by its path.
type Tests = BTreeMap<String, String>;

fn run(options: &Options) -> Result<()> {
    let Some(tree) = options.llvm_tree() else {
        return Ok(());
    };
    let programs = tools::peer("mlir-opt-22")?
        .canonicalize()?
        .with_file_name("");
    ensure!(
        programs.join("FileCheck").is_file(),
        "{} has no FileCheck",
        programs.display()
    );
    let runner = Runner {
        lit: tools::dev_binary("sylvite-lit")?,
        programs,
    };
    let mut misses = Vec::new();
    for (name, folder, extension, percent) in SAMPLES
        .into_iter()
        .filter(|sample| options.selects(sample.0))
    {
        let mut rng = Rng::with_seed(options.seed);
        let size = (options.cases.unwrap_or(DEFAULT_CASES) * percent).div_ceil(100);
        let tests = sample(&runner, &tree.join(folder), extension, size, &mut rng)?;
        if !write_anew(&runner, name, &tests)? | !repair(&runner, name, &tests, &mut rng)? {
            misses.push(name);
        }
    }
    ensure!(
        misses.is_empty(),
        "all must be written and {REPAIRED_PERCENT}% repaired: {}",
        misses.join(", ")
    );
    Ok(())
}

/// `size` tests that call FileCheck and pass, drawn at random.
fn sample(
    runner: &Runner,
    folder: &Path,
    extension: &str,
    size: usize,
    rng: &mut Rng,
) -> Result<Tests> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| Ok(entry?.into_path()))
        .collect::<Result<_>>()?;
    paths.retain(|path| path.extension() == Some(OsStr::new(extension)));
    rng.shuffle(&mut paths);
    let mut candidates = paths.iter().filter_map(|path| {
        let text = fs::read_to_string(path)
            .ok()
            .filter(|text| text.contains("FileCheck") && !directives(text).is_empty())?;
        Some((path.strip_prefix(folder).ok()?.display().to_string(), text))
    });
    let mut tests = Tests::new();
    while tests.len() < size {
        let batch: Tests = candidates.by_ref().take(size - tests.len()).collect();
        ensure!(
            !batch.is_empty(),
            "only {} tests of {} pass",
            tests.len(),
            folder.display()
        );
        tests.extend(runner.passing(&batch, &[])?);
    }
    Ok(tests)
}

/// Says whether the target is met.
fn write_anew(runner: &Runner, name: &str, tests: &Tests) -> Result<bool> {
    let bare: Tests = tests
        .iter()
        .map(|(path, text)| (path.clone(), without_directives(text)))
        .collect();
    let blessed = runner.passing(&bare, &["--update-tests"])?;
    let unchanged = blessed
        .iter()
        .filter(|(path, text)| bare[*path] == **text)
        .count();
    for path in tests.keys().filter(|path| !blessed.contains_key(*path)) {
        println!("{name}: not written: {path}");
    }
    println!(
        "{name}: {} of {} tests pass once written anew ({unchanged} needed no directive)",
        blessed.len(),
        tests.len()
    );
    Ok(blessed.len() == tests.len())
}

/// Says whether the target is met.
fn repair(runner: &Runner, name: &str, tests: &Tests, rng: &mut Rng) -> Result<bool> {
    let mut spoilt: Tests = tests
        .iter()
        .map(|(path, text)| (path.clone(), spoil(text, rng)))
        .collect();
    let harmless = runner.passing(&spoilt, &[])?;
    spoilt.retain(|path, _| !harmless.contains_key(path));
    let blessed = runner.passing(&spoilt, &["--update-tests"])?;
    let mut repaired = 0;
    for (path, text) in &spoilt {
        match blessed.get(path) {
            None => println!("{name}: not repaired: {path}"),
            Some(blessed) if keeps_other_lines(&tests[path], text, blessed) => repaired += 1,
            Some(_) => println!("{name}: other lines changed: {path}"),
        }
    }
    let restored = blessed
        .iter()
        .filter(|(path, text)| tests[*path] == **text)
        .count();
    println!(
        "{name}: {repaired} of {} spoilt tests are repaired with no other line changed; {restored} are again as they were",
        spoilt.len()
    );
    Ok(repaired * 100 >= spoilt.len() * REPAIRED_PERCENT)
}

/// Whether `blessed` differs from `original` only on the lines where `spoilt` does. None may be lost.
fn keeps_other_lines(original: &str, spoilt: &str, blessed: &str) -> bool {
    let mut lines = original.lines().zip(spoilt.lines()).zip(blessed.lines());
    original.lines().count() == blessed.lines().count()
        && lines.all(|((original, spoilt), blessed)| original != spoilt || original == blessed)
}

struct Directive {
    /// From its comment sign to the end of its line.
    comment: Range<usize>,
    pattern: Range<usize>,
    is_negative: bool,
}

/// The directives of the prefixes that the RUN lines enable.
fn directives(text: &str) -> Vec<Directive> {
    static PREFIXES: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"-check-prefix(?:es)?[= ]+["']?([\w,-]+)"#));
    let lists = PREFIXES
        .captures_iter(text)
        .map(|found| found.extract::<1>().1[0]);
    let prefixes: BTreeSet<_> = lists
        .flat_map(|list| list.split(','))
        .filter(|it| !it.is_empty())
        .chain(["CHECK"])
        .collect();
    let prefixes = Vec::from_iter(prefixes).join("|");
    let directive = regex(&format!(
        r"(?m)(?:^|[ \t]*[/;#]+|[ \t])[ \t]*(?:{prefixes})(-NEXT|-SAME|-EMPTY|-NOT|-DAG|-LABEL|-COUNT-\d+)?(?:\{{LITERAL\}})?:([^\r\n]*)"
    ));
    let is_read = |found: &regex::Captures<'_>| {
        let before = text[..found.get_match().start()]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        !before.contains("RUN:") && !before.contains("COM:")
    };
    let found = directive
        .captures_iter(text)
        .filter(is_read)
        .filter_map(|found| {
            let is_negative = found.get(1).is_some_and(|suffix| suffix.as_str() == "-NOT");
            Some(Directive {
                comment: found.get_match().range(),
                pattern: found.get(2)?.range(),
                is_negative,
            })
        });
    found.collect()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The lines stay, empty, since annotations count them.
fn without_directives(text: &str) -> String {
    let mut bare = String::new();
    let mut copied = 0;
    for Directive { comment, .. } in directives(text) {
        bare += &text[copied..comment.start];
        copied = comment.end;
    }
    bare + &text[copied..]
}

/// Changes, drops or adds one word or number in each of a few positive directives.
fn spoil(text: &str, rng: &mut Rng) -> String {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\{\{.*?\}\}+|\[\[.*?\]\]+|([A-Za-z_]\w*|\d+)"));
    let words = |directive: &Directive| -> Vec<Range<usize>> {
        let start = directive.pattern.start;
        let words = TOKEN
            .captures_iter(&text[directive.pattern.clone()])
            .filter_map(|found| found.get(1));
        words
            .map(|word| start + word.start()..start + word.end())
            .collect()
    };
    let positives = directives(text)
        .into_iter()
        .filter(|directive| !directive.is_negative);
    let mut choices: Vec<_> = positives
        .map(|directive| words(&directive))
        .filter(|words| !words.is_empty())
        .collect();
    rng.shuffle(&mut choices);
    choices.truncate(rng.usize(1..=MOST_SPOILT));
    choices.sort_by_key(|words| std::cmp::Reverse(words[0].start));
    let mut spoilt = text.to_owned();
    for words in choices {
        let range = words[rng.usize(..words.len())].clone();
        let word = &text[range.clone()];
        let new = match (word.parse::<u64>(), rng.u8(..5)) {
            (Ok(number), _) => number.wrapping_add(rng.u64(1..10)).to_string(),
            (_, 0) if words.len() > 2 => String::new(),
            (_, 1) => format!("{word} stale"),
            (_, 2) => "stale".to_owned(),
            (_, 3) => format!("old_{word}"),
            _ => format!("{word}z"),
        };
        spoilt.replace_range(range, &new);
    }
    spoilt
}

struct Runner {
    lit: PathBuf,
    /// The folder of LLVM's programs, its FileCheck among them.
    programs: PathBuf,
}

impl Runner {
    /// The tests whose last run passes, with LLVM's FileCheck, and their texts after it.
    fn passing(&self, tests: &Tests, flags: &[&str]) -> Result<Tests> {
        let folder = tempfile::tempdir()?;
        fs::write(
            folder.path().join("lit.toml"),
            "name = 'sample'\nsuffixes = ['.mlir', '.ll']\n",
        )?;
        for (path, text) in tests {
            let path = folder.path().join(path);
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, text)?;
        }
        let mut lit = Command::new(&self.lit);
        lit.args([".", "--timeout=300", "-o", "results.json"])
            .args(flags);
        lit.arg("--path")
            .arg(&self.programs)
            .current_dir(folder.path())
            .output()?;
        let report =
            fs::read(folder.path().join("results.json")).context("sylvite-lit wrote no results")?;
        let report: serde_json::Value = serde_json::from_slice(&report)?;
        let results = report["tests"].as_array().into_iter().flatten();
        let passed = results.filter(|test| test["code"] == "PASS" || test["code"] == "FIXED");
        let paths = passed.filter_map(|test| test["name"].as_str()?.strip_prefix("sample :: "));
        let read = |path: &str| {
            Ok((
                path.to_owned(),
                fs::read_to_string(folder.path().join(path))?,
            ))
        };
        paths.map(read).collect()
    }
}
