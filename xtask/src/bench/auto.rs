//! Automatic and tuned schedules beside the hand schedules, and Halide's autoschedulers beside its.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::apps::{APPS, App, geometric_mean, threads};
use crate::area::{Area, Options};
use crate::timing::best_times;
use crate::tools::{release_binary, succeed};

pub const AREA: Area = Area {
    name: "auto",
    about: "automatic schedules against hand schedules (--tune SECONDS adds tuned ones)",
    run,
};

/// The apps that Halide has no copy of.
const FURTHER: [(&str, Inputs); 5] = [
    ("canny", &[("image", "u8", &[2560, 1536])]),
    ("demosaic", &[("raw", "u16", &[2560, 1536])]),
    ("resize", &[("image", "u8", &[2560, 1536, 3])]),
    (
        "block_match",
        &[("left", "u8", &[1280, 768]), ("right", "u8", &[1280, 768])],
    ),
    (
        "perceptron",
        &[
            ("samples", "f32", &[512, 768]),
            ("first", "f32", &[256, 512]),
            ("second", "f32", &[64, 256]),
        ],
    ),
];
const AUTOSCHEDULERS: [&str; 2] = ["Mullapudi2016", "Adams2019"];
const TARGETS: [(&str, f64); 2] = [("auto", 2.0), ("tuned", 1.25)];
const ROUNDS: usize = 2;

/// The name, type and shape of each input.
type Inputs = &'static [(&'static str, &'static str, &'static [u32])];

/// The ratio of each column to its own hand schedule.
type Row = BTreeMap<&'static str, f64>;

fn run(options: &Options) -> Result<()> {
    let sylvite = release_binary("sylvite")?;
    let columns: Vec<&str> = ["auto"]
        .into_iter()
        .chain(
            options
                .tune
                .iter()
                .flat_map(|_| ["tuned"].into_iter().chain(AUTOSCHEDULERS)),
        )
        .collect();
    let print = |name: &str, times: String, row: &Row| {
        let cell = |column: &&str| {
            row.get(column)
                .map_or_else(|| format!("{:>15}", "-"), |ratio| format!("{ratio:>14.2}x"))
        };
        println!(
            "{name:<17}{times:>22}{}",
            columns.iter().map(cell).collect::<String>()
        );
    };
    println!(
        "{} threads; each ratio is to the same compiler's hand schedule",
        threads()
    );
    println!(
        "{:<17}{:>10}{:>12}{}",
        "app",
        "hand ms",
        "planning ms",
        columns
            .iter()
            .map(|column| format!("{column:>15}"))
            .collect::<String>()
    );
    let mut missed = Vec::new();
    for names in [&APPS[..], &FURTHER.map(|(name, _)| name)] {
        let mut rows = Vec::new();
        for &name in names
            .iter()
            .filter(|name| options.selects(&format!("/{name}/")))
        {
            let app = App::new(name)?;
            let (hand, row) = measure(&app, &sylvite, options)?;
            print(
                name,
                format!("{hand:>10.2}{:>12.1}", planning_ms(&app, &sylvite)?),
                &row,
            );
            rows.push(row);
        }
        let ratios = |column: &'static str| {
            rows.iter()
                .filter_map(move |row: &Row| row.get(column).copied())
        };
        let means: Row = columns
            .iter()
            .filter(|column| ratios(column).count() > 0)
            .map(|&column| (column, geometric_mean(ratios(column))))
            .collect();
        if !rows.is_empty() {
            print("geometric mean", String::new(), &means);
        }
        let is_missed = |(column, target): &&(&str, f64)| {
            names == APPS && means.get(column).is_some_and(|mean| mean > target)
        };
        missed.extend(
            TARGETS
                .iter()
                .filter(is_missed)
                .map(|(column, target)| format!("{column} is above its target of {target}x")),
        );
    }
    ensure!(missed.is_empty(), "{}", missed.join(", "));
    Ok(())
}

/// The whole process that prints the automatic schedule, parsing included.
fn planning_ms(app: &App, sylvite: &Path) -> Result<f64> {
    let mut command = std::process::Command::new(sylvite);
    command
        .arg("build")
        .arg(&app.source)
        .args(["--emit", "schedule", "--schedule", "auto"]);
    Ok(best_times(3, [&mut command])?[0].as_secs_f64() * 1e3)
}

fn measure(app: &App, sylvite: &Path, options: &Options) -> Result<(f64, Row)> {
    let mut row = Row::new();
    if let Some((_, inputs)) = FURTHER.iter().find(|(name, _)| *name == app.name) {
        app.invent_inputs(sylvite, inputs)?;
    } else {
        let hand = app.halide(&[])?.run_ms;
        // Their search takes minutes, so it is left out of a plain run.
        for name in AUTOSCHEDULERS
            .into_iter()
            .filter(|_| options.tune.is_some())
        {
            row.extend(
                app.halide(&["--autoscheduler", name])
                    .ok()
                    .map(|theirs| (name, theirs.run_ms / hand)),
            );
        }
    }
    let tuned = options
        .tune
        .map(|seconds| tuned(app, sylvite, seconds))
        .transpose()?;
    let mut ways = vec![("hand", app, "cpu"), ("auto", app, "auto")];
    ways.extend(tuned.as_ref().map(|tuned| ("tuned", tuned, "tuned")));
    let mut best = Row::new();
    for _ in 0..options.cases.unwrap_or(ROUNDS).max(1) {
        for &(column, app, schedule) in &ways {
            let time = app
                .measure(sylvite, &["--schedule", schedule])
                .with_context(|| format!("{} {column}", app.name))?
                .run_ms;
            best.entry(column)
                .and_modify(|known| *known = known.min(time))
                .or_insert(time);
        }
    }
    row.extend(
        best.iter()
            .map(|(&column, time)| (column, time / best["hand"])),
    );
    Ok((best["hand"], row))
}

/// The app with what `sylvite tune` prints pasted into it.
fn tuned(app: &App, sylvite: &Path, seconds: u32) -> Result<App> {
    let printed = succeed(
        app.command(sylvite, "tune")?
            .args(["--seconds", &seconds.to_string()]),
    )?
    .stdout;
    let source = fs::read_to_string(&app.source)?;
    let (before, after) = source
        .rsplit_once("\n}")
        .context("the pipeline has no end")?;
    let mut copy = app.clone();
    copy.source = app.scratch("tuned.syl");
    fs::write(
        &copy.source,
        format!("{before}\n{}}}{after}", String::from_utf8(printed)?),
    )?;
    Ok(copy)
}
