//! `cargo xtask bless`: rewrites annotations and directives to say what the compiler says now.

use anyhow::{Result, ensure};

use crate::suite;

#[derive(clap::Args)]
pub struct Options {
    /// Blesses only the tests whose path contains this.
    filter: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut lit = suite::runner(options.filter.as_deref())?;
    let status = lit
        .args(["-sv", "--update-tests", "--show-fixed"])
        .status()?;
    ensure!(
        status.success(),
        "some tests fail in ways that blessing cannot mend"
    );
    Ok(())
}
