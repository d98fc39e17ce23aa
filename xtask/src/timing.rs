//! Times programs against each other.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::tools::succeed;

/// The best wall time of each command over `rounds` runs, all of which must succeed.
///
/// The commands take turns, so that a busy machine slows them alike.
pub fn best_times<const N: usize>(
    rounds: usize,
    mut commands: [&mut Command; N],
) -> Result<[Duration; N]> {
    let mut best = [Duration::MAX; N];
    for _ in 0..rounds {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            let start = Instant::now();
            succeed(command)?;
            *best = start.elapsed().min(*best);
        }
    }
    Ok(best)
}
