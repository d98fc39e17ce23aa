//! Everyday jobs with no schedule, beside OpenCV and NumPy.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::area::{Area, Options};
use crate::tools::{peers_folder, release_binary, root};

pub const AREA: Area = Area {
    name: "everyday",
    about: "pipelines with no schedule beside OpenCV and NumPy (--filter matches the name)",
    run,
};

fn run(options: &Options) -> Result<()> {
    let status = Command::new(peers_folder().join("venv/bin/python"))
        .arg("-B")
        .arg(root().join("testsuite/bench/everyday.py"))
        .arg(release_binary("sylvite")?)
        .args(["--filter", options.filter.as_deref().unwrap_or_default()])
        .status()
        .context("the peers' Python is not installed; run scripts/install-peers.sh")?;
    ensure!(status.success(), "a job failed, or a target was missed");
    Ok(())
}
