//! `cargo xtask docs`: writes the reference pages that come from declarations.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools;

const PAGES: [&str; 2] = ["ops", "diagnostics"];

#[derive(clap::Args)]
pub struct Options {
    /// Changes nothing, and fails if a page is out of date.
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let generator = tools::dev_binary("reference")?;
    for page in PAGES {
        let name = format!("docs/{page}.md");
        let (path, text) = (
            tools::root().join(&name),
            tools::succeed(Command::new(&generator).arg(page))?.stdout,
        );
        if fs::read(&path).is_ok_and(|old| old == text) {
            continue;
        }
        ensure!(
            !options.check,
            "{name} is out of date; run `cargo xtask docs`"
        );
        fs::write(path, text)?;
        println!("wrote {name}");
    }
    Ok(())
}
