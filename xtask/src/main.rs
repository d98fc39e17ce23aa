//! Development commands, run as `cargo xtask`.

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use xtask::area::Selection;
use xtask::{bench, bless, conformance, coverage, docs, fuzz, test};

/// Development commands for sylvite.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs the Rust tests and the files in testsuite/.
    Test(test::Options),
    /// Rewrites the annotations of failing files in testsuite/, and shows each change.
    Bless(bless::Options),
    /// Lists each diagnostic, with where it is raised and the tests that expect it.
    Coverage(coverage::Options),
    /// Compares our results with those of the real tools (see scripts/install-peers.sh).
    #[command(after_help = xtask::area::list(conformance::AREAS))]
    Conformance(Selection),
    /// Writes the reference pages on ops and diagnostics, from their declarations.
    Docs(docs::Options),
    /// Fuzzes our front ends with sylvite-triage, or the harness with cargo-fuzz.
    Fuzz(fuzz::Options),
    /// Measures our speed beside that of the real tools (see scripts/install-peers.sh).
    #[command(after_help = xtask::area::list(bench::AREAS))]
    Bench(Selection),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Test(options) => test::run(&options),
        Command::Coverage(options) => coverage::run(&options),
        Command::Bless(options) => bless::run(&options),
        Command::Conformance(selection) => selection.run(conformance::AREAS),
        Command::Docs(options) => docs::run(&options),
        Command::Fuzz(options) => fuzz::run(&options),
        Command::Bench(selection) => selection.run(bench::AREAS),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
