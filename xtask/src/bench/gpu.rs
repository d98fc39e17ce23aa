//! The apps that have a `gpu` schedule, beside Halide with the same schedule on the same device.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::apps::{App, Measurement, geometric_mean};
use crate::area::{Area, Options};
use crate::tools::{release_binary, root};

pub const AREA: Area = Area {
    name: "gpu",
    about: "six apps beside Halide, on CUDA and OpenCL (--filter matches /APP/API, --cases sets the rounds)",
    run,
};

const APPS: [&str; 6] = [
    "blur",
    "unsharp",
    "harris",
    "hist_eq",
    "matmul",
    "bilateral_grid",
];
const ROUNDS: usize = 3;
/// Each API, with the most that its geometric means may be.
const APIS: [(&str, f64); 2] = [("cuda", 1.1), ("opencl", f64::INFINITY)];
const NO_DEVICE: &str = "K0109";

fn run(options: &Options) -> Result<()> {
    let sylvite = release_binary("sylvite")?;
    let mut misses = Vec::new();
    for (api, target) in APIS {
        let apps: Vec<_> = APPS
            .into_iter()
            .filter(|name| options.selects(&format!("/{name}/{api}")))
            .collect();
        if apps.is_empty() {
            continue;
        }
        if let Some(reason) = why_absent(&sylvite, api)? {
            println!("{api}: skipped, {reason}");
            continue;
        }
        println!("{api:<17}{:>24}{:>24}", "with copies, ms", "resident, ms");
        let rounds = options.cases.unwrap_or(ROUNDS);
        let ratios = apps
            .iter()
            .map(|name| compare(&App::new(name)?, &sylvite, api, rounds));
        let ratios = ratios.collect::<Result<Vec<_>>>()?;
        let [whole, resident] =
            [0, 1].map(|figure| geometric_mean(ratios.iter().map(|app| app[figure])));
        println!("{:<17}{whole:>23.2}x{resident:>23.2}x", "geometric mean");
        if whole.max(resident) > target {
            misses.push(format!("{api} takes over {target}x Halide's time"));
        }
    }
    ensure!(misses.is_empty(), "{}", misses.join("\n"));
    Ok(())
}

/// What sylvite says when it has no driver or no device for `api`.
fn why_absent(sylvite: &Path, api: &str) -> Result<Option<String>> {
    let output = Command::new(sylvite)
        .current_dir(root())
        .args([
            "run",
            "examples/sharpen.syl",
            "--input",
            "examples/picture.png",
        ])
        .args([
            "--backend",
            api,
            "--error-format",
            "human",
            "--color",
            "never",
        ])
        .output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let reason = errors
        .lines()
        .find_map(|line| line.strip_prefix(&format!("error[{NO_DEVICE}]: ")));
    Ok(reason.map(str::to_owned))
}

/// Prints an app's row, and gives our time as a multiple of Halide's, with copies and without.
fn compare(app: &App, sylvite: &Path, api: &str, rounds: usize) -> Result<[f64; 2]> {
    let round = || -> Result<[Measurement; 2]> {
        let halide = app.halide(&["--target", api])?;
        Ok([app.measure(sylvite, &["--backend", api])?, halide])
    };
    let [ours, halide] = (1..rounds).try_fold(round()?, |[ours, halide], _| {
        round().map(|next| [ours.best(next[0]), halide.best(next[1])])
    })?;
    let resident = ours
        .resident_ms
        .zip(halide.resident_ms)
        .context("a run used no device")?;
    let times = [(ours.run_ms, halide.run_ms), resident];
    let cells =
        times.map(|(ours, halide)| format!("{ours:.3} / {halide:.3} {:>5.2}x", ours / halide));
    println!("{:<17}{:>24}{:>24}", app.name, cells[0], cells[1]);
    Ok(times.map(|(ours, halide)| ours / halide))
}
