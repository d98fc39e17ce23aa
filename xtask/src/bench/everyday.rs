//! Everyday jobs with no schedule, beside OpenCV and NumPy.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::area::Area;
use crate::tools::{peers_folder, release_binary, root};

pub const AREA: Area = Area {
    name: "everyday",
    about: "pipelines with no schedule beside OpenCV and NumPy (--filter matches the name)",
    run: |options| {
        let filter = options.filter.as_deref().unwrap_or_default();
        run("everyday.py", &["--filter", filter])
    },
};

pub const PHOTO: Area = Area {
    name: "photo",
    about: "a 12-megapixel photo from file to file, beside OpenCV",
    run: |_| run("photo.py", &[]),
};

fn run(script: &str, arguments: &[&str]) -> Result<()> {
    let status = Command::new(peers_folder().join("venv/bin/python"))
        .arg("-B")
        .arg(root().join("testsuite/bench").join(script))
        .arg(release_binary("sylvite")?)
        .args(arguments)
        .status()
        .context("the peers' Python is not installed; run scripts/install-peers.sh")?;
    ensure!(status.success(), "a job failed, or a target was missed");
    Ok(())
}
