//! `cargo xtask docs`: writes the reference pages that come from declarations.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools;

/// The folders in `docs/` that hold nothing else.
const FOLDERS: [&str; 2] = ["ops", "diagnostics"];

#[derive(clap::Args)]
pub struct Options {
    /// Changes nothing, and fails if a page is out of date.
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let generator = tools::dev_binary("reference")?;
    let printed = String::from_utf8(tools::succeed(&mut Command::new(generator))?.stdout)?;
    let docs = tools::root().join("docs");
    let mut pages = BTreeMap::new();
    for folder in FOLDERS.map(|name| docs.join(name)) {
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(folder)? {
            pages.insert(entry?.path(), None);
        }
    }
    let wanted = printed.split('\0').filter_map(|page| page.split_once('\n'));
    pages.extend(wanted.map(|(name, text)| (docs.join(name), Some(text))));
    for (path, text) in pages {
        if fs::read_to_string(&path).ok().as_deref() == text {
            continue;
        }
        let name = path.strip_prefix(tools::root())?.display();
        ensure!(
            !options.check,
            "{name} is out of date; run `cargo xtask docs`"
        );
        match text {
            Some(text) => fs::write(&path, text)?,
            None => fs::remove_file(&path)?,
        }
        println!("updated {name}");
    }
    Ok(())
}
