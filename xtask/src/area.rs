//! The areas that `conformance` and `bench` are divided into.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

/// One part of the product that can be compared or measured alone.
pub struct Area {
    pub name: &'static str,
    pub about: &'static str,
    /// Prints its findings, and fails on a difference or a missed target.
    pub run: fn(&Options) -> Result<()>,
}

/// What every area may be told.
#[derive(clap::Args)]
pub struct Options {
    /// Runs only the cases whose name contains this.
    #[arg(long)]
    pub filter: Option<String>,
    /// How many cases to generate, in place of the area's default.
    #[arg(long)]
    pub cases: Option<usize>,
    /// The seed for generated cases.
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// An LLVM source tree, for the areas that run LLVM's own tests.
    #[arg(long, value_name = "FOLDER")]
    pub llvm: Option<PathBuf>,
    /// In `bench auto`, tunes each app for this long, and runs Halide's autoschedulers.
    #[arg(long, value_name = "SECONDS")]
    pub tune: Option<u32>,
}

impl Options {
    /// The tree that `--llvm` names. Without one, it says that the area is skipped.
    pub fn llvm_tree(&self) -> Option<&Path> {
        if self.llvm.is_none() {
            println!("skipped: this area needs `--llvm FOLDER`");
        }
        self.llvm.as_deref()
    }

    /// Whether `--filter` lets the case called `name` run.
    pub fn selects(&self, name: &str) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| name.contains(filter))
    }
}

/// The areas asked for on the command line.
#[derive(clap::Args)]
pub struct Selection {
    /// The areas to run; all of them if none is named.
    #[arg(value_name = "AREA")]
    names: Vec<String>,
    #[command(flatten)]
    options: Options,
}

impl Selection {
    /// Runs the chosen areas, going on after one fails.
    pub fn run(&self, areas: &[Area]) -> Result<()> {
        let is_unknown = |name: &&String| areas.iter().all(|area| area.name != *name);
        if let Some(name) = self.names.iter().find(is_unknown) {
            bail!("there is no area `{name}`\n{}", list(areas));
        }
        let mut failed = Vec::new();
        for area in areas {
            if self.names.is_empty() || self.names.iter().any(|name| name == area.name) {
                println!("== {}: {}", area.name, area.about);
                if let Err(error) = (area.run)(&self.options) {
                    eprintln!("error: {error:#}");
                    failed.push(area.name);
                }
            }
        }
        ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
        Ok(())
    }
}

/// The areas as a section of `--help`.
pub fn list(areas: &[Area]) -> String {
    let rows = areas
        .iter()
        .map(|area| format!("\n  {:<12}{}", area.name, area.about));
    format!("Areas:{}", rows.collect::<String>())
}
