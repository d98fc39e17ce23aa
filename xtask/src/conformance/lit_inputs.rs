//! Runs the suites with which lit tests itself, and compares each result with lit's.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "lit-inputs",
    about: "sylvite-lit against lit, on lit's own suites (needs --llvm)",
    run,
};

const TARGET_PERCENT: usize = 97;

/// The result of each test, by name.
type Results = BTreeMap<String, String>;

fn run(options: &Options) -> Result<()> {
    let Some(tree) = options.llvm_tree() else {
        return Ok(());
    };
    let source = std::path::absolute(tree)?.join("llvm/utils/lit");
    let inputs = source.join("tests/Inputs");
    let ours = tools::dev_binary("sylvite-lit")?;
    let lit = tools::peer("lit")?;
    let entries =
        fs::read_dir(&inputs).with_context(|| format!("cannot list {}", inputs.display()))?;
    let mut suites: Vec<_> = entries
        .flatten()
        .filter(|it| it.path().is_dir())
        .map(|it| it.file_name())
        .collect();
    suites.sort();
    let mut total = 0;
    let mut same = 0;
    for suite in suites
        .iter()
        .filter_map(|it| it.to_str())
        .filter(|it| options.selects(it))
    {
        let mut expected = results(Command::new(&lit), &inputs, suite)?;
        if expected.is_empty() {
            // The installed lit refuses some settings that the tree's own still takes.
            let mut own = Command::new(tools::peers_folder().join("venv/bin/python"));
            own.arg("-B").arg(source.join("lit.py"));
            expected = results(own, &inputs, suite)?;
        }
        let actual = results(Command::new(&ours), &inputs, suite)?;
        let extra = actual.keys().filter(|name| !expected.contains_key(*name));
        for name in expected.keys().chain(extra) {
            let [theirs, ours] =
                [&expected, &actual].map(|it| it.get(name).map_or("nothing", String::as_str));
            total += 1;
            if theirs == ours {
                same += 1;
            } else {
                println!("{suite}: {name}: lit gives {theirs}, sylvite-lit gives {ours}");
            }
        }
    }
    println!("{same} of {total} tests get lit's result");
    ensure!(
        total > 0 && same * 100 >= total * TARGET_PERCENT,
        "the target is {TARGET_PERCENT}%"
    );
    Ok(())
}

/// Runs a fresh copy of `suite`, since tests write beside themselves.
fn results(mut runner: Command, inputs: &Path, suite: &str) -> Result<Results> {
    let folder = tempfile::tempdir()?;
    let shared = ["lit.cfg", "check_path.py", suite].map(|name| inputs.join(name));
    tools::succeed(
        Command::new("cp")
            .arg("-RP")
            .args(shared)
            .arg(folder.path()),
    )?;
    let search_path = format!(
        "{}:{}",
        tools::peers_folder().join("bin").display(),
        std::env::var("PATH")?
    );
    runner
        .args([
            suite,
            "-j1",
            "--order=lexical",
            "--timeout=10",
            // Without it, lit cannot list the cases of `googletest-timeout`.
            "--param=gtest_filter=QuickSubTest",
            "-o",
            "results.json",
        ])
        .current_dir(folder.path())
        .env("PATH", search_path)
        .output()?;
    // There is no report if the suite does not load.
    let report = fs::read_to_string(folder.path().join("results.json")).unwrap_or_default();
    let report = report.replace(&*folder.path().to_string_lossy(), "");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap_or_default();
    let result = |test: &serde_json::Value| {
        Some((
            test["name"].as_str()?.to_owned(),
            test["code"].as_str()?.to_owned(),
        ))
    };
    Ok(report["tests"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(result)
        .collect())
}
