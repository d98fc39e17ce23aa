//! The flags that say what to compile from a `.syl` file.

use sylvite_verifier::diag::Sources;

use crate::session::Options;
use crate::target::Target;

#[derive(clap::Args)]
pub(super) struct Selection {
    /// The pipeline, if the file has several
    #[arg(long, value_name = "NAME")]
    pipeline: Option<String>,
    /// A schedule of the pipeline, `auto` or `none` [default: its first, else auto]
    #[arg(long, value_name = "NAME")]
    schedule: Option<String>,
    /// Set a `const`
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = name_and_value)]
    defines: Vec<(String, String)>,
    /// Say where the code is slow, and what would avoid that
    #[arg(long)]
    remarks: bool,
}

impl Selection {
    pub(super) fn options(&self, target: Target, sources: &mut Sources) -> Options {
        let mut options = Options::new(
            self.pipeline.as_deref(),
            self.schedule.as_deref(),
            &self.defines,
            target,
            sources,
        );
        options.lowering.has_remarks = self.remarks;
        options
    }
}

pub(super) fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
