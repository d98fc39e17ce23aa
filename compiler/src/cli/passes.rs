//! The flags with which `sylvite opt` runs passes.

use rustc_hash::FxHashSet;
use std::time::Instant;

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::passes::dialects::vector;

use crate::passes::{self, EXPAND_MATH, OUTLINE_NESTS, Pass};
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
        self.chosen.passes.is_empty()
    }

    /// Adds to `times`, if they were asked for.
    pub(super) fn run(&self, module: &mut sylvite_verifier::ir::Module) -> String {
        let mut times = String::new();
        let Chosen {
            passes,
            is_pipeline,
        } = &self.chosen;
        let mut settings = backend::settings(&self.target, *is_pipeline);
        settings.machine.bytes = self.vector_bytes.unwrap_or(settings.machine.bytes);

        let _ = match self.mlir_timing {
            false => passes::run(module, passes, &settings),
            true => passes.iter().try_for_each(|&pass| {
                let start = Instant::now();
                let outcome = passes::run(module, &[pass], &settings);
                times += &crate::timing::time_text(pass.name, start.elapsed());
                outcome
            }),
        };
        times
    }
}

struct Chosen {
    passes: Vec<Pass>,
    /// Like `run`, `--all-passes` alone leaves math functions as they are.
    is_pipeline: bool,
}

/// Each pass once.
fn distinct() -> Vec<Pass> {
    let mut seen = FxHashSet::default();
    let mut passes = passes::program_passes();
    passes.retain(|pass| seen.insert(pass.name));
    passes
}

impl clap::Args for Chosen {
    fn augment_args(command: Command) -> Command {
        let flags = [
            (
                ALL,
                "Run every pass, as `run` does; with --expand-math, as `build` does",
            ),
            (
                LOWER_VECTORS,
                "Run the passes from --fix-vscale to --flatten-vectors",
            ),
        ]
        .into_iter()
        .chain(distinct().into_iter().map(|pass| (pass.name, pass.about)));
        // Unlike a plain flag, this remembers each place where it stands.
        let repeatable = |flag: Arg| {
            flag.action(ArgAction::Append)
                .num_args(0)
                .default_missing_value("")
        };
        super::mlir::with_harmless_flags(command)
            .args(flags.map(|(name, about)| {
                repeatable(Arg::new(name).long(name).help(about).help_heading(HEADING))
            }))
            .mut_arg(OUTLINE_NESTS.name, |flag| flag.alias("outline-kernels"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Chosen {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let groups = [
            (ALL, passes::program_passes()),
            (LOWER_VECTORS, vector::PASSES.to_vec()),
        ];
        let singles = distinct().into_iter().map(|pass| (pass.name, vec![pass]));
        let mut given = Vec::new();
        for (name, passes) in groups.into_iter().chain(singles) {
            given.extend(
                matches
                    .indices_of(name)
                    .into_iter()
                    .flatten()
                    .map(|at| (at, passes.clone())),
            );
        }
        given.sort_by_key(|&(at, _)| at);
        Ok(Self {
            passes: given.into_iter().flat_map(|(_, passes)| passes).collect(),
            is_pipeline: matches.contains_id(EXPAND_MATH.name),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|chosen| *self = chosen)
    }
}
