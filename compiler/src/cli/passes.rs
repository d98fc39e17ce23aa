//! The flags with which `sylvite opt` runs passes.

use std::time::Instant;

use clap::{Arg, ArgAction, ArgMatches, Command};
use sylvite_verifier::ir::Module;

use crate::passes::dialects::vector;
use crate::passes::{PASSES, Pass};
use crate::{Target, backend};

const HEADING: &str = "Passes, which run in the order given";
const ALL: &str = "all-passes";
const LOWER_VECTORS: &str = "lower-vectors";

#[derive(clap::Args)]
#[command(next_help_heading = "Options of the passes")]
pub(super) struct Passes {
    /// The machine that the passes prepare for
    #[arg(long, default_value = "host")]
    target: Target,
    /// The size of a vector register, or 0 for none [default: Cranelift's on the target]
    #[arg(long, value_name = "N", value_parser = register_size)]
    vector_bytes: Option<u32>,
    /// Print how long each pass takes
    #[arg(long)]
    mlir_timing: bool,
    #[command(flatten)]
    chosen: Chosen,
}

fn register_size(text: &str) -> Result<u32, &'static str> {
    let bytes = text
        .parse()
        .ok()
        .filter(|bytes| matches!(bytes, 0 | 16 | 32 | 64 | 128));
    bytes.ok_or("write 0, 16, 32, 64 or 128")
}

impl Passes {
    pub(super) fn is_empty(&self) -> bool {
        self.chosen.0.is_empty()
    }

    /// Gives the times, if they were asked for.
    pub(super) fn run(&self, module: &mut Module) -> String {
        let mut settings = backend::settings(&self.target, true);
        settings.machine.bytes = self.vector_bytes.unwrap_or(settings.machine.bytes);
        let times = self.chosen.0.iter().map(|pass| {
            let start = Instant::now();
            (pass.run)(module, &settings);
            crate::timing::time_text(pass.name, start)
        });
        times.filter(|_| self.mlir_timing).collect()
    }
}

struct Chosen(Vec<&'static Pass>);

/// Each pass once.
fn distinct() -> impl Iterator<Item = &'static Pass> {
    let others = PASSES
        .iter()
        .enumerate()
        .filter(|&(at, pass)| PASSES[..at].iter().all(|earlier| earlier.name != pass.name))
        .map(|(_, pass)| pass);
    vector::PASSES.iter().chain(others)
}

impl clap::Args for Chosen {
    fn augment_args(command: Command) -> Command {
        let flags = [
            (ALL, "Run every pass, as `run` and `build` do"),
            (
                LOWER_VECTORS,
                "Run the passes from --fix-vscale to --flatten-vectors",
            ),
        ]
        .into_iter()
        .chain(distinct().map(|pass| (pass.name, pass.about)));
        // Unlike a plain flag, this remembers each place where it stands.
        let repeatable = |flag: Arg| {
            flag.action(ArgAction::Append)
                .num_args(0)
                .default_missing_value("")
        };
        command.args(flags.map(|(name, about)| {
            repeatable(Arg::new(name).long(name).help(about).help_heading(HEADING))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Chosen {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = [
            (ALL, vector::PASSES),
            (LOWER_VECTORS, vector::PASSES),
            (ALL, PASSES),
        ]
        .into_iter()
        .chain(distinct().map(|pass| (pass.name, std::slice::from_ref(pass))));
        let mut given: Vec<_> = flags
            .flat_map(|(name, passes)| {
                matches
                    .indices_of(name)
                    .into_iter()
                    .flatten()
                    .map(move |at| (at, passes))
            })
            .collect();
        given.sort_by_key(|&(at, _)| at);
        Ok(Self(
            given.into_iter().flat_map(|(_, passes)| passes).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|chosen| *self = chosen)
    }
}
