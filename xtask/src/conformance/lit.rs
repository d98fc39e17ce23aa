//! Runs suites through lit and through `sylvite-lit`, and compares what they report.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "lit",
    about: "sylvite-lit against lit",
    run,
};

const GENERATED_TESTS: usize = 400;

/// Command lines for the suite of verdicts. Each is given to both programs.
const COMMAND_LINES: &[&str] = &[
    "--filter=shell/not",
    "--filter=DIRECTIVES/x --filter-out=passes",
    "--filter=nothing-matches",
    "--filter=nothing-matches --allow-empty-runs",
    "--filter=directives/re --num-shards=3 --run-shard=2",
    "--filter=directives/ --max-tests=4",
    "--filter=directives/ --max-failures=2 -j1",
    "--filter=directives/xfail --ignore-fail -s",
    "--filter=directives/xfail --exclude-xfail",
    "--filter=directives/xfail --xfail-not=directives/xfail.XFAIL.t --xfail=directives/xfail-elsewhere.FAIL.t",
    "--filter=directives/unsupported --unsupported=directives/unsupported-false.PASS.t",
    "--filter=directives/unsupported --unsupported-not=directives/unsupported.UNSUPPORTED.t",
    "--filter=directives/(second|none|xfail) --no-execute",
    "--filter=directives/(second|none|xfail) -q --show-xfail",
    "--filter=directives/(second|unsupported) --show-unsupported --show-pass --report-failures-only",
    "--filter=parameter --param=colour=red -v",
    "--filter=directives/second --max-retries-per-test=2 -a",
    "--show-tests",
];

fn run(options: &Options) -> Result<()> {
    let ours = tools::dev_binary("sylvite-lit")?;
    let folder = tempfile::tempdir()?;
    let mut comparison = Comparison {
        ours: &ours,
        folder: folder.path(),
        results: 0,
        differences: 0,
    };
    for suite in ["verdicts", "llvm-style"] {
        let packed = tools::root().join(format!("testsuite/harness/Inputs/{suite}.txt"));
        tools::succeed(
            Command::new(tools::peer("split-file")?)
                .arg(packed)
                .arg(folder.path().join(suite)),
        )?;
    }
    generate(&folder.path().join("generated"), options)?;
    let llvm = format!(
        "llvm-style/build/test -Dllvm={}",
        tools::peers_folder().join("bin").display()
    );
    let variants = ["", "--builtin-tools", "--builtin-tools --isolate-tools"];
    let with_toml = [&variants[..], &["--builtin-tools --config-prefix=native"]].concat();
    let mut runs = vec![
        ("verdicts".to_owned(), &with_toml[..]),
        (llvm, &variants[..]),
    ];
    runs.push(("generated".to_owned(), &variants[..2]));
    runs.extend(
        COMMAND_LINES
            .iter()
            .map(|line| (format!("verdicts {line}"), &variants[1..2])),
    );
    for (arguments, variants) in runs
        .iter()
        .filter(|(arguments, _)| options.selects(arguments))
    {
        comparison.compare(arguments, variants)?;
    }
    let Comparison {
        results,
        differences,
        ..
    } = comparison;
    println!("{results} results compared, {differences} differences");
    ensure!(differences == 0, "sylvite-lit differs from lit");
    Ok(())
}

struct Comparison<'a> {
    ours: &'a Path,
    folder: &'a Path,
    results: usize,
    differences: usize,
}

impl Comparison<'_> {
    /// Runs lit once, and ours once with each of `variants` added.
    fn compare(&mut self, arguments: &str, variants: &[&str]) -> Result<()> {
        let expected = self.observe(&tools::peer("lit")?, arguments)?;
        for variant in variants {
            let actual = self.observe(self.ours, &format!("{arguments} {variant}"))?;
            self.results += expected
                .iter()
                .filter(|fact| fact.starts_with("result "))
                .count();
            for fact in expected.symmetric_difference(&actual) {
                let who = if expected.contains(fact) {
                    "lit"
                } else {
                    "sylvite-lit"
                };
                println!("with `{arguments} {variant}`, only {who} gives: {fact}");
                let path = fact
                    .split_once("generated :: ")
                    .map(|(_, name)| self.folder.join("generated").join(name));
                print!(
                    "{}",
                    path.and_then(|path| fs::read_to_string(path).ok())
                        .unwrap_or_default()
                );
                self.differences += 1;
            }
        }
        Ok(())
    }

    /// The exit status, each test's result, the summary, and the counts in the xUnit report.
    fn observe(&self, program: &Path, arguments: &str) -> Result<BTreeSet<String>> {
        let reports = tempfile::tempdir()?;
        let (json, xml) = (
            reports.path().join("results.json"),
            reports.path().join("results.xml"),
        );
        let search_path = format!(
            "{}:{}",
            tools::peers_folder().join("bin").display(),
            std::env::var("PATH")?
        );
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .args(["--order=lexical", "-o"])
            .arg(&json);
        command
            .arg("--xunit-xml-output")
            .arg(&xml)
            .current_dir(self.folder);
        let output = command
            .env("PATH", search_path)
            .env("NOT_INHERITED", "set")
            .output()?;
        let mut facts = BTreeSet::from([output.status.to_string()]);
        let results: serde_json::Value =
            serde_json::from_slice(&fs::read(json).unwrap_or_default()).unwrap_or_default();
        for test in results["tests"].as_array().into_iter().flatten() {
            let text = |key| test[key].as_str().context("the JSON report lacks a field");
            facts.insert(format!("result {} {}", text("code")?, text("name")?));
        }
        let stdout = String::from_utf8_lossy(&output.stdout);
        let is_summary = |line: &&str| {
            line.ends_with("%)")
                || line.ends_with("):") && line.contains(" Tests (")
                || line.starts_with("  verdicts :: ")
        };
        facts.extend(
            stdout
                .lines()
                .filter(is_summary)
                .map(|line| format!("summary {line}")),
        );
        let xml = fs::read_to_string(xml).unwrap_or_default();
        let elements = xml
            .lines()
            .filter(|line| line.starts_with("<testsuite ") || line.starts_with("<testcase "));
        facts.extend(
            elements.filter_map(|line| Some(format!("xunit {}", line.split_once(" time=")?.0))),
        );
        Ok(facts)
    }
}

/// Writes a suite of random mixtures of directives, expressions and shell syntax.
fn generate(folder: &Path, options: &Options) -> Result<()> {
    fs::create_dir(folder)?;
    let config = "import lit.formats\nconfig.name = 'generated'\nconfig.suffixes = ['.t']\n\
                  config.test_format = lit.formats.ShTest()\nconfig.available_features = {'a', 'ab'}\n";
    fs::write(folder.join("lit.cfg.py"), config)?;
    let random = &mut Rng::with_seed(options.seed);
    for index in 0..options.cases.unwrap_or(GENERATED_TESTS) {
        let mut text = "RUN: echo x > %t\nDEFINE: %{d} = true\n".to_owned();
        for _ in 0..random.usize(1..4) {
            text += &match random.usize(..10) {
                0 => format!(
                    "{} {}\n",
                    pick(random, &["REQUIRES:", "UNSUPPORTED:", "XFAIL:"]),
                    condition(random, 3)
                ),
                1 => format!(
                    "REDEFINE: %{{d}} = {}\n",
                    pick(random, &["true", "false", "not true", "cat %t"])
                ),
                2 => format!(
                    "RUN: %if {} %{{ {} %}} %else %{{ {} %}}\n",
                    condition(random, 2),
                    list(random),
                    list(random)
                ),
                _ => format!("RUN: {}\n", list(random)),
            };
        }
        fs::write(folder.join(format!("{index}.t")), text)?;
    }
    Ok(())
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn condition(random: &mut Rng, depth: usize) -> String {
    match random.usize(..if depth == 0 { 1 } else { 5 }) {
        0 | 1 => pick(
            random,
            &[
                "a", "b", "ab", "true", "false", "{{a.}}", "a{{c?}}", "{{b|c}}",
            ],
        )
        .to_owned(),
        2 => format!("!({})", condition(random, depth - 1)),
        _ => format!(
            "{}{}{}",
            condition(random, depth - 1),
            pick(random, &[" && ", "||"]),
            condition(random, depth - 1)
        ),
    }
}

fn list(random: &mut Rng) -> String {
    let programs = [
        "true",
        "true",
        "false",
        "%{d}",
        "cat",
        "cat %t",
        "echo x",
        "echo -n",
        "count 1",
        "grep x",
        "diff %t %t",
        "diff - %t",
        "sh -c 'echo x >&2'",
        "test 'a b' = a\\ b",
        "test \"a\\\"\" = a'\"'",
        "ls %t*",
        ":",
        "cd .",
    ];
    let (mut text, mut is_piped) = (String::new(), false);
    for index in 0..random.usize(1..4) {
        if index > 0 {
            // Once a pipeline's last command ends, lit races the middle ones for their input.
            is_piped = !is_piped && random.bool();
            let separators = if is_piped {
                [" | ", "|", " \\\nRUN: | "]
            } else {
                [" && ", " || ", "; "]
            };
            text += pick(random, &separators);
        }
        text += pick(
            random,
            &["", "", "", "", "", "not ", "env A=1 ", "not not ", "! "],
        );
        text += pick(random, &programs);
        // lit raises an exception when two commands of a failing pipeline open the same file.
        let redirects = [
            "",
            "",
            "",
            "",
            "",
            " > %t.N",
            " 2>&1",
            " < %t",
            " 2>/dev/null",
            " &>%t.N",
        ];
        let redirect = pick(random, &redirects);
        if !is_piped || !(redirect.contains('<') || redirect.contains("null")) {
            text += &redirect.replace('N', &index.to_string());
        }
    }
    text
}
