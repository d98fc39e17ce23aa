//! Compares the ten apps' outputs with Halide's, on the same inputs.

use anyhow::{Result, ensure};

use crate::apps::{APPS, App, BACKENDS};
use crate::area::{Area, Options};
use crate::tools::dev_binary;

pub const AREA: Area = Area {
    name: "apps",
    about: "the ten apps against Halide's outputs (--filter matches /APP/BACKEND or /APP/auto)",
    run,
};

fn run(options: &Options) -> Result<()> {
    let sylvite = dev_binary("sylvite")?;
    let (mut agreeing, mut total) = (0, 0);
    for name in APPS {
        let mut ways: Vec<[&str; 2]> = BACKENDS
            .iter()
            .map(|backend| ["--backend", backend])
            .collect();
        ways.push(["--schedule", "auto"]);
        ways.retain(|[_, way]| options.selects(&format!("/{name}/{way}")));
        if ways.is_empty() {
            continue;
        }
        let app = App::new(name)?;
        app.halide(&[])?;
        for flags in ways {
            let verdict = app.check(&sylvite, &flags);
            (agreeing, total) = (agreeing + usize::from(verdict.is_ok()), total + 1);
            println!(
                "{name:<17}{:<11}{}",
                flags[1],
                verdict.unwrap_or_else(|error| format!("FAILED: {error:#}"))
            );
        }
    }
    println!("{agreeing} of {total} agree");
    ensure!(
        agreeing == total && total > 0,
        "not every output agrees with Halide's"
    );
    Ok(())
}
