//! Pipelines that nobody has tuned for, beside Halide with the same schedules.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::area::{Area, Options};
use crate::tools::{peers_folder, release_binary, root};

pub const GENERATED: Area = Area {
    name: "fresh",
    about: "generated pipelines and schedules beside Halide (--seed, --cases, --filter)",
    run: |options| compare(options, &[]),
};

pub const WRITTEN: Area = Area {
    name: "real",
    about: "the pipelines of testsuite/bench/real beside Halide (--filter)",
    run: |options| compare(options, &written()?),
};

const CASES: usize = 200;
/// Where the sources in both languages and the arrays are left, when there are few.
const KEPT: &str = "target/fresh";

fn written() -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(root().join("testsuite/bench/real"))?;
    let mut files = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

fn compare(options: &Options, files: &[PathBuf]) -> Result<()> {
    let python = peers_folder().join("venv/bin/python");
    ensure!(
        python.exists(),
        "Halide is not installed; run scripts/install-peers.sh"
    );
    let mut command = Command::new(python);
    command
        .arg("-B")
        .arg(root().join("testsuite/bench/fresh.py"))
        .args(files);
    command.arg("--sylvite").arg(release_binary("sylvite")?);
    command.args(["--seed", &options.seed.to_string()]);
    command.args(["--cases", &options.cases.unwrap_or(CASES).to_string()]);
    if let Some(filter) = &options.filter {
        command
            .args(["--filter", filter, "--keep"])
            .arg(root().join(KEPT));
        println!("the sources will be in {KEPT}");
    }
    ensure!(
        command.status()?.success(),
        "a target is missed, or a result differs"
    );
    Ok(())
}
