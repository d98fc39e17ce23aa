//! `sylvite explain`

use sylvite_verifier::diag::{Entry, did_you_mean};

use super::console::{Console, Outcome, Stop};
use crate::catalogue;

/// Explain a diagnostic, with a wrong and a right example
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sylvite explain T0001")]
pub(super) struct Explain {
    /// The code in square brackets; without one, every code is listed
    code: Option<String>,
}

fn entries() -> impl Iterator<Item = &'static Entry> {
    catalogue::entries().chain(sylvite_verifier::dialects::catalogue())
}

/// `BadTarget` as "bad target". Some messages are little but placeholders.
fn words(name: &str) -> String {
    let spaced: String = name
        .chars()
        .flat_map(|letter| {
            letter
                .is_uppercase()
                .then_some(' ')
                .into_iter()
                .chain(letter.to_lowercase())
        })
        .collect();
    spaced.trim_start().to_owned()
}

impl Explain {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let Some(code) = self.code else {
            let mut lines: Vec<String> = entries()
                .map(|entry| format!("{}  {}: {}\n", entry.code, words(entry.name), entry.message))
                .collect();
            lines.sort();
            console.print(lines.concat());
            return Ok(());
        };
        let Some(entry) = entries().find(|entry| entry.code.eq_ignore_ascii_case(&code)) else {
            let meant = did_you_mean(&code, entries().map(|entry| entry.code));
            return Err(Stop::Usage(
                format!(
                    "no diagnostic has the code `{code}`; `sylvite explain` lists them. {meant}"
                )
                .trim_end()
                .to_owned(),
            ));
        };
        console.print(entry.page());
        Ok(())
    }
}
