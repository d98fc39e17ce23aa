//! Runs clang's own tests under `sylvite-verify --syntax clang`, as they are and spoilt.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use regex::bytes::Regex;

use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "clang",
    about: "sylvite-verify against clang -verify, on clang's own tests (needs --llvm)",
    run,
};

const DEFAULT_CASES: usize = 500;
const TARGET_PERCENT: usize = 97;
/// The tests are dealt into this many parts, and the seed picks one. So samples share no test.
const PARTS: u64 = 8;
/// An annotation may be dormant, so that spoiling it changes nothing.
const SPOILING_ATTEMPTS: usize = 6;

struct Checkers {
    clang: PathBuf,
    ours: PathBuf,
    /// What `%clang_cc1` passes.
    standard_flags: String,
    scratch: tempfile::TempDir,
}

/// A test, and the arguments of one of its `%clang_cc1 -verify` lines.
struct Case {
    file: PathBuf,
    arguments: Vec<String>,
}

#[derive(Default)]
struct Tally {
    tests: usize,
    passed: usize,
    spoilt: usize,
    caught: usize,
    mended: usize,
}

fn run(options: &Options) -> Result<()> {
    let Some(tree) = options.llvm_tree() else {
        return Ok(());
    };
    let root = std::path::absolute(tree)?.join("clang/test");
    let checkers = Checkers::find()?;
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let entry = entry.with_context(|| format!("cannot list {}", root.display()))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Rng::with_seed(0).shuffle(&mut files);
    let part = (0..)
        .zip(files)
        .filter(|(index, _)| index % PARTS == options.seed % PARTS);
    let mut tally = Tally::default();
    for (index, file) in part.filter(|(_, file)| options.selects(&file.to_string_lossy())) {
        let mut random = Rng::with_seed(index);
        if let Some(case) = Case::read(file, &checkers, &mut random)?
            && checkers.clang(&case, &case.file)?.status.success()
        {
            checkers.compare(&case, &mut random, &mut tally)?;
        }
        if tally.tests == options.cases.unwrap_or(DEFAULT_CASES) {
            break;
        }
    }
    let Tally {
        tests,
        passed,
        spoilt,
        caught,
        mended,
    } = tally;
    println!("{passed} of {tests} tests that pass `clang -verify` pass");
    println!("{caught} of {spoilt} fail once an annotation is spoilt");
    println!("{mended} of those pass `clang -verify` again after `--bless`");
    ensure!(
        tests > 0 && passed * 100 >= tests * TARGET_PERCENT,
        "the target is {TARGET_PERCENT}%"
    );
    ensure!(caught == spoilt, "a spoilt test has passed");
    Ok(())
}

impl Case {
    /// One of the RUN lines that are a lone call of `%clang_cc1 -verify`, if `file` has any.
    fn read(file: PathBuf, checkers: &Checkers, random: &mut Rng) -> Result<Option<Self>> {
        let text = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
        let lines = text
            .lines()
            .filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
        let script = lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
        let words = |line: &str| {
            let line = line
                .replace("%itanium_abi_triple", "x86_64-linux-gnu")
                .replace("%ms_abi_triple", "x86_64-windows-msvc");
            let line = line.replace(
                "%clang_analyze_cc1",
                "%clang_cc1 -analyze -setup-static-analyzer",
            );
            let rest = line.strip_prefix("%clang_cc1 ")?;
            let is_lone = !rest.contains(['|', '<', '>', ';', '&', '"', '\'', '\\']);
            let is_known = !rest
                .replace("%s", "")
                .replace("%S", "")
                .replace("%t", "")
                .contains('%');
            let words = checkers
                .standard_flags
                .lines()
                .chain(rest.split_whitespace());
            let words: Vec<_> = words.map(str::to_owned).collect();
            let verifies = words
                .iter()
                .any(|it| it == "-verify" || it.starts_with("-verify="));
            (is_lone && is_known && verifies && words.iter().any(|it| it == "%s")).then_some(words)
        };
        let candidates: Vec<_> = script.lines().filter_map(words).collect();
        Ok(random
            .choice(candidates)
            .map(|arguments| Case { file, arguments }))
    }
}

impl Checkers {
    fn find() -> Result<Self> {
        let clang = tools::peer("clang-22")?;
        let resources = tools::succeed(Command::new(&clang).arg("-print-resource-dir"))?.stdout;
        let resources = String::from_utf8(resources)?;
        Ok(Checkers {
            clang,
            ours: tools::dev_binary("sylvite-verify")?,
            standard_flags: format!(
                "-cc1\n-internal-isystem\n{}/include\n-nostdsysteminc",
                resources.trim()
            ),
            scratch: tempfile::tempdir()?,
        })
    }

    /// Runs `command` with the arguments of `case`, in a fresh folder. `input` stands for `%s`.
    fn output(
        &self,
        command: &mut Command,
        case: &Case,
        input: &str,
        is_copy: bool,
    ) -> Result<Output> {
        let folder = tempfile::tempdir_in(&self.scratch)?;
        let home = case.file.parent().unwrap_or(&case.file).to_string_lossy();
        let temporary = folder.path().join("t");
        let substitute = |word: &String| {
            word.replace("%s", input)
                .replace("%S", &home)
                .replace("%t", &temporary.to_string_lossy())
        };
        command.args(case.arguments.iter().map(substitute));
        if is_copy {
            command.args(["-iquote", &home]);
        }
        Ok(command.current_dir(folder.path()).output()?)
    }

    fn clang(&self, case: &Case, file: &Path) -> Result<Output> {
        self.output(
            &mut Command::new(&self.clang),
            case,
            &file.to_string_lossy(),
            file != case.file,
        )
    }

    fn ours(&self, case: &Case, file: &Path, options: &[&str]) -> Result<Output> {
        let mut command = Command::new(&self.ours);
        command
            .args(["--syntax", "clang"])
            .args(options)
            .arg(file)
            .arg("--")
            .arg(&self.clang);
        self.output(&mut command, case, "{}", file != case.file)
    }

    fn compare(&self, case: &Case, random: &mut Rng, tally: &mut Tally) -> Result<()> {
        let complain = |problem: &str, output: &Output| {
            println!(
                "{} {problem}: {}",
                case.file.display(),
                case.arguments[self.standard_flags.lines().count()..].join(" ")
            );
            for line in String::from_utf8_lossy(&output.stderr).lines().take(4) {
                println!("    {line}");
            }
        };
        tally.tests += 1;
        let ours = self.ours(case, &case.file, &[])?;
        if !ours.status.success() {
            complain("fails", &ours);
            return Ok(());
        }
        tally.passed += 1;
        let folder = tempfile::tempdir_in(&self.scratch)?;
        let copy = folder
            .path()
            .join(case.file.file_name().unwrap_or_default());
        let text = fs::read(&case.file)?;
        for _ in 0..SPOILING_ATTEMPTS {
            let Some(spoilt) = spoil(&text, random)? else {
                break;
            };
            fs::write(&copy, spoilt)?;
            let theirs = self.clang(case, &copy)?;
            if theirs.status.success() {
                continue;
            }
            tally.spoilt += 1;
            if self.ours(case, &copy, &[])?.status.success() {
                complain("passes when spoilt", &theirs);
                break;
            }
            tally.caught += 1;
            let blessing = self.ours(case, &copy, &["--bless"])?;
            let again = self.clang(case, &copy)?;
            if again.status.success() {
                tally.mended += 1;
            } else {
                complain(
                    "is not mended",
                    if blessing.status.success() {
                        &again
                    } else {
                        &blessing
                    },
                );
            }
            break;
        }
        Ok(())
    }
}

/// `text` with the wording, the severity, the place or the count of one annotation changed.
fn spoil(text: &[u8], random: &mut Rng) -> Result<Option<Vec<u8>>> {
    let annotation = Regex::new(
        r"-(?:no-diagnostics|(error|warning|note|remark)(-re)?(@[^\s{]+)?(\s*[0-9+-]*\s*)(\{\{+))",
    )?;
    let Some(found) = random.choice(annotation.captures_iter(text).collect::<Vec<_>>()) else {
        return Ok(None);
    };
    let part = |index| {
        found
            .get(index)
            .map_or("".into(), |it| String::from_utf8_lossy(it.as_bytes()))
    };
    let [severity, suffix, place, count, open] = [1, 2, 3, 4, 5].map(part);
    let other = if severity == "error" {
        "warning"
    } else {
        "error"
    };
    let replacement = match random.u8(..5) {
        _ if severity.is_empty() => "-error {{spoilt}}".to_owned(),
        0 => format!("-{other}{suffix}{place}{count}{open}"),
        1 => format!("-{severity}{suffix}@+1 {count}{open}"),
        2 => format!("-{severity}{suffix}{place} 7 {open}"),
        3 => format!(" was{place}{count}{open}"),
        _ => format!("-{severity}{suffix}{place}{count}{open}spoilt "),
    };
    let whole = found.get_match();
    Ok(Some(
        [
            &text[..whole.start()],
            replacement.as_bytes(),
            &text[whole.end()..],
        ]
        .concat(),
    ))
}
