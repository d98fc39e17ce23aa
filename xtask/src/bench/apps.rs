//! The ten apps with their hand schedules, beside Halide with its own.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::apps::{APPS, App, BACKENDS, Measurement, geometric_mean, threads};
use crate::area::{Area, Options};
use crate::tools::{release_binary, root};

pub const AREA: Area = Area {
    name: "apps",
    about: "the ten apps beside Halide (--filter matches /APP/BACKEND, --cases sets the rounds)",
    run,
};

const ROUNDS: usize = 3;
const CHART: &str = "target/performance.svg";

/// Ours, then Halide's.
type Pair = (Measurement, Measurement);

fn run(options: &Options) -> Result<()> {
    let sylvite = release_binary("sylvite")?;
    println!(
        "{} threads; the best of each figure; ratios are to Halide at its widest vectors",
        threads()
    );
    println!(
        "{:<17}{:<11}{:>16}{:>20}{:>16}",
        "app", "back end", "run ms", "compile ms", "peak MB"
    );
    let mut results = BTreeMap::<&str, Vec<Pair>>::new();
    let mut failures = Vec::new();
    for name in APPS {
        let mut backends: Vec<&str> = BACKENDS
            .into_iter()
            .filter(|backend| options.selects(&format!("/{name}/{backend}")))
            .collect();
        if backends.is_empty() {
            continue;
        }
        let app = App::new(name)?;
        let mut best = BTreeMap::<&str, Measurement>::new();
        let mut record = |label, new: Measurement| {
            best.entry(label)
                .and_modify(|old| *old = old.best(new))
                .or_insert(new);
        };
        for _ in 0..options.cases.unwrap_or(ROUNDS).max(1) {
            record("Halide", app.halide(&[])?);
            backends.retain(|&backend| {
                let outcome = app
                    .measure(&sylvite, &["--backend", backend])
                    .map(|measured| record(backend, measured));
                outcome
                    .map_err(|error| failures.push(format!("{name} on {backend}: {error:#}")))
                    .is_ok()
            });
        }
        for (label, &measured) in &best {
            print_row(name, label, (measured, best["Halide"]));
            results
                .entry(label)
                .or_default()
                .push((measured, best["Halide"]));
        }
    }
    results.remove("Halide");
    for (label, pairs) in &results {
        failures.extend(summarize(label, pairs));
    }
    if BACKENDS.iter().all(|backend| {
        results
            .get(backend)
            .is_some_and(|pairs| pairs.len() == APPS.len())
    }) {
        std::fs::write(root().join(CHART), chart(&results))?;
        println!("the chart is in {CHART}");
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn chart(results: &BTreeMap<&str, Vec<Pair>>) -> String {
    let ratios = |backend| {
        results[backend]
            .iter()
            .map(|(ours, halide)| ours.run_ms / halide.run_ms)
    };
    let row = |(position, name)| {
        (
            name,
            BACKENDS.map(|backend| ratios(backend).nth(position).unwrap_or_default()),
        )
    };
    let mut rows: Vec<_> = APPS.into_iter().enumerate().map(row).collect();
    rows.push((
        "geometric mean",
        BACKENDS.map(|backend| geometric_mean(ratios(backend))),
    ));
    super::chart::bars(
        "Run time as a multiple of Halide's (shorter is faster)",
        BACKENDS,
        &rows,
    )
}

fn print_row(name: &str, label: &str, (ours, halide): Pair) {
    let cell =
        |digits: usize, ours: f64, halide: f64| format!("{ours:.digits$} {:>6.2}x", ours / halide);
    println!(
        "{name:<17}{label:<11}{:>16}{:>20}{:>16}",
        cell(2, ours.run_ms, halide.run_ms),
        cell(1, ours.compile_ms, halide.compile_ms),
        cell(0, ours.peak_mb, halide.peak_mb),
    );
}

/// Prints the geometric means, and gives the targets that they miss.
fn summarize(backend: &str, pairs: &[Pair]) -> Vec<String> {
    let ratios = |figure: fn(&Measurement) -> f64| {
        pairs
            .iter()
            .map(move |(ours, halide)| figure(ours) / figure(halide))
    };
    let run = geometric_mean(ratios(|each| each.run_ms));
    let worst = ratios(|each| each.run_ms).fold(0.0, f64::max);
    let compile = geometric_mean(ratios(|each| each.compile_ms));
    let memory = geometric_mean(ratios(|each| each.peak_mb));
    println!(
        "{backend}, over {} apps: runs in {run:.2}x the time (at worst {worst:.2}x), compiles {:.1}x as fast, in {memory:.2}x the memory",
        pairs.len(),
        1.0 / compile,
    );
    let targets = match backend {
        "native" => vec![
            ("run time", run, 1.15),
            ("worst run time", worst, 1.6),
            ("compile time", compile, 0.05),
            ("memory", memory, 1.0),
        ],
        "c" => vec![("run time", run, 1.15)],
        _ => Vec::new(),
    };
    let missed = targets
        .into_iter()
        .filter(|(_, ratio, target)| ratio > target);
    missed
        .map(|(figure, ratio, target)| {
            format!("{backend}: {figure} is {ratio:.2}x, and the target is {target}x")
        })
        .collect()
}
