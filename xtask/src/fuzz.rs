//! `cargo xtask fuzz`: triage on our front ends, and libFuzzer on the harness's parsers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::{build, cargo, root, succeed};

const GENERATED_SEEDS: u32 = 200;
const PARSERS: [&str; 3] = ["check_file", "annotations", "run_lines"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Target {
    /// The IR's parser and verifier
    Mlir,
    /// The pipeline language, through lowering
    Syl,
    /// The FileCheck, annotation and RUN-line parsers; needs cargo-fuzz
    Parsers,
}

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_values = ["mlir", "syl"])]
    targets: Vec<Target>,
    /// How many inputs to try on each, in place of a time.
    #[arg(long)]
    runs: Option<u64>,
    /// How long to fuzz each.
    #[arg(long, default_value_t = 30, conflicts_with = "runs")]
    seconds: u64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Goes on from the last run in target/fuzz, which is otherwise deleted.
    #[arg(long)]
    resume: bool,
    /// More options for sylvite-triage, such as `-j1`.
    #[arg(last = true)]
    triage_options: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut problems = 0;
    for target in &options.targets {
        problems += match target {
            Target::Mlir => front_end("mlir", options)?,
            Target::Syl => front_end("syl", options)?,
            Target::Parsers => PARSERS
                .iter()
                .map(|name| parser(name, options))
                .sum::<Result<usize>>()?,
        };
    }
    ensure!(problems == 0, "fuzzing found {problems} problems");
    Ok(())
}

fn output_folder(name: &str, options: &Options) -> Result<PathBuf> {
    let folder = root().join("target/fuzz").join(name);
    if !options.resume && folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Builds triage and its worker for speed, but with our own assertions and overflow checks on.
fn programs() -> Result<[PathBuf; 3]> {
    let mut arguments =
        "--release --bin sylvite-triage --bin fuzz-worker --bin random-pipelines".to_owned();
    arguments += " --config profile.release.incremental=true";
    for package in ["sylvite", "sylvite-verifier"] {
        arguments += &format!(" --config profile.release.package.{package}.debug-assertions=true");
        arguments += &format!(" --config profile.release.package.{package}.overflow-checks=true");
    }
    let triage = build("sylvite-triage", &arguments.split(' ').collect::<Vec<_>>())?;
    Ok(["sylvite-triage", "fuzz-worker", "random-pipelines"]
        .map(|name| triage.with_file_name(name)))
}

/// Most of the suite's pipelines are wrong on purpose, so these are what takes mutants through lowering.
fn generated_seeds(generator: &Path) -> Result<PathBuf> {
    let folder = root().join("target/fuzz/seeds");
    fs::create_dir_all(&folder)?;
    for seed in 0..GENERATED_SEEDS {
        let backend = if seed % 3 == 0 { "opencl" } else { "native" };
        let shown = succeed(Command::new(generator).args([
            "show",
            &seed.to_string(),
            "--backend",
            backend,
        ]))?;
        fs::write(folder.join(format!("{seed}.syl")), shown.stdout)?;
    }
    Ok(folder)
}

/// Gives the number of buckets in which the compiler is at fault.
fn front_end(extension: &str, options: &Options) -> Result<usize> {
    let [triage, worker, generator] = programs()?;
    let generated = (extension == "syl")
        .then(|| generated_seeds(&generator))
        .transpose()?;
    let out = output_folder(extension, options)?;
    println!("== .{extension}");
    let limit = options.runs.map_or_else(
        || format!("--seconds={}", options.seconds),
        |runs| format!("--runs={runs}"),
    );
    let status = Command::new(triage)
        .current_dir(root())
        .args([
            "fuzz",
            "--in-process",
            "--seeds=testsuite",
            "--extension",
            extension,
            &limit,
        ])
        .args([
            "--run-line",
            "sylvite check %s --verify-diagnostics",
            &format!("--seed={}", options.seed),
            "--out",
        ])
        .arg(&out)
        .args(
            generated
                .iter()
                .flat_map(|folder| ["--seeds".as_ref(), folder.as_path()]),
        )
        .args(&options.triage_options)
        .args(["--".as_ref(), worker.as_path(), Path::new("{}")])
        .status()?;
    ensure!(status.success(), "sylvite-triage ended with {status}");
    let report: serde_json::Value = serde_json::from_slice(&fs::read(out.join("report.json"))?)?;
    let buckets = report["buckets"]
        .as_array()
        .context("the report has no buckets")?;
    Ok(buckets
        .iter()
        .filter(|bucket| bucket["kind"] != "diagnostic")
        .count())
}

/// libFuzzer stops at its first problem, and leaves the input in the output folder.
fn parser(name: &str, options: &Options) -> Result<usize> {
    let is_installed = cargo()
        .args(["fuzz", "--version"])
        .output()?
        .status
        .success();
    ensure!(
        is_installed,
        "fuzzing the parsers needs `cargo install cargo-fuzz`"
    );
    let out = output_folder(name, options)?;
    let corpus = out.join("corpus");
    fs::create_dir_all(&corpus)?;
    println!("== {name}");
    let limit = options.runs.map_or_else(
        || format!("-max_total_time={}", options.seconds),
        |runs| format!("-runs={runs}"),
    );
    let status = cargo()
        // The parsers are safe code, so no sanitizer, and with it no nightly compiler, is needed.
        .env("RUSTC_BOOTSTRAP", "1")
        .args([
            "fuzz",
            "run",
            "--fuzz-dir=filecheck/fuzz",
            "--sanitizer=none",
            "--codegen-units=16",
            name,
        ])
        .args([corpus.as_path(), Path::new("filecheck/fuzz/seeds")])
        .args([
            "--",
            "-dict=filecheck/fuzz/words.dict",
            "-timeout=10",
            "-verbosity=0",
            "-print_final_stats=1",
            &limit,
        ])
        .args([
            format!("-seed={}", options.seed),
            format!("-artifact_prefix={}/", out.display()),
        ])
        .status()?;
    Ok(usize::from(!status.success()))
}
