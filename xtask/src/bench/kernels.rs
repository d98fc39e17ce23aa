//! Twenty short pipelines whose sizes are known only at run time, beside Halide.

use std::fs;

use anyhow::{Result, ensure};

use crate::apps::{App, geometric_mean};
use crate::area::{Area, Options};
use crate::tools::{release_binary, root};

pub const AREA: Area = Area {
    name: "kernels",
    about: "short serial pipelines beside Halide (--filter matches the name, --cases sets the rounds)",
    run,
};

const SOURCE: &str = "testsuite/bench/kernels.syl";
const ROUNDS: usize = 3;
/// The targets of the apps: for the geometric mean, and for the worst.
const TARGETS: [f64; 2] = [1.15, 1.6];

fn run(options: &Options) -> Result<()> {
    let (sylvite, source) = (release_binary("sylvite")?, root().join(SOURCE));
    let text = fs::read_to_string(&source)?.leak();
    let names = text
        .lines()
        .filter_map(|line| line.strip_prefix("pipeline ")?.split(' ').next());
    println!("{:<14}{:>12}{:>12}", "kernel", "native, ms", "Halide, ms");
    let mut ratios = Vec::new();
    for name in names.filter(|name| options.selects(name)) {
        let mut app = App::new(name)?;
        app.source = source.clone();
        let (mut ours, mut halide) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..options.cases.unwrap_or(ROUNDS).max(1) {
            halide = halide.min(app.halide(&[])?.run_ms);
            ours = ours.min(app.measure(&sylvite, &["--pipeline", name])?.run_ms);
        }
        println!(
            "{name:<14}{ours:>12.3}{halide:>12.3}{:>8.2}x",
            ours / halide
        );
        ratios.push(ours / halide);
    }
    let (worst, mean) = (
        ratios.iter().copied().fold(0.0, f64::max),
        geometric_mean(ratios),
    );
    println!("geometric mean {mean:.2}x, at worst {worst:.2}x");
    ensure!(
        !(mean > TARGETS[0] || worst > TARGETS[1]),
        "the targets are {}x and {}x",
        TARGETS[0],
        TARGETS[1]
    );
    Ok(())
}
