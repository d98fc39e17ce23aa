//! `sylvite targets`

use super::console::{Console, Outcome};
use crate::target::Target;
use crate::target::{Family, Feature};

/// List the machines and features that --target can name
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sylvite build blur.syl --emit obj -o blur.o --target aarch64-unknown-linux-gnu+lse"
)]
pub(super) struct Targets {}

const NATIVE: [(Family, &str); 4] = [
    (
        Family::X86_64,
        "x86_64-unknown-linux-gnu, x86_64-apple-darwin, x86_64-pc-windows-msvc",
    ),
    (
        Family::Aarch64,
        "aarch64-unknown-linux-gnu, aarch64-apple-darwin",
    ),
    (Family::Riscv64, "riscv64gc-unknown-linux-gnu"),
    (Family::S390x, "s390x-unknown-linux-gnu"),
];

fn features(family: Option<Family>) -> String {
    Feature::ALL
        .iter()
        .filter(|feature| feature.family() == family)
        .map(|feature| format!(" +{}", feature.name()))
        .collect()
}

impl Targets {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        console.print(format!(
            "host is {}\n\nNative code, also for other ELF systems:\n",
            Target::host()
        ));
        for (family, triples) in NATIVE {
            console.print(format!("  {triples}\n     {}\n", features(Some(family))));
        }
        console.print(format!("\nOn any machine:{}\n`+no-NAME` turns a feature off. Other processors are reached with `--emit c`.\n", features(None)));
        Ok(())
    }
}
