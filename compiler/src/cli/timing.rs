//! What `sylvite run --bench` measures.

use std::time::{Duration, Instant};

use sylvite_verifier::diag::Reported;

use crate::session::Code;

/// It runs at least this often, and then until the time is up.
const LEAST_RUNS: usize = 10;
const BENCH_TIME: Duration = Duration::from_millis(200);

pub(super) fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

pub(super) struct Times {
    compile: Duration,
    run: Duration,
    /// A run less its copies to and from a GPU, if it uses one.
    resident: Option<Duration>,
}

impl Times {
    /// The best of many calls of `run`, which runs `code`.
    pub(super) fn measure(
        compile: Duration,
        code: &Code,
        mut run: impl FnMut() -> Result<(), Reported>,
    ) -> Result<Self, Reported> {
        let (start, mut runs) = (Instant::now(), 0);
        let (mut best, mut resident) = (Duration::MAX, Duration::MAX);
        while runs < LEAST_RUNS || start.elapsed() < BENCH_TIME {
            let (mut time, earlier) = (Duration::ZERO, code.copy_time().unwrap_or_default());
            timed(&mut time, &mut run)?;
            let copies = code.copy_time().unwrap_or_default() - earlier;
            (best, resident, runs) = (best.min(time), resident.min(time - copies), runs + 1);
        }
        Ok(Self {
            compile,
            run: best,
            resident: code.copy_time().and(Some(resident)),
        })
    }

    pub(super) fn report(&self, is_json: bool) -> String {
        let figures = [
            ("compile", Some(self.compile)),
            ("run", Some(self.run)),
            ("resident", self.resident),
        ];
        let text = |(name, time): (&str, Option<Duration>)| {
            let milliseconds = time?.as_nanos() as f64 / 1e6;
            Some(match is_json {
                true => format!("\"{name}_ms\": {milliseconds}"),
                false => format!("{name} {milliseconds:.3} ms"),
            })
        };
        let list = figures
            .into_iter()
            .filter_map(text)
            .collect::<Vec<_>>()
            .join(", ");
        if is_json {
            format!("{{{list}}}\n")
        } else {
            list + "\n"
        }
    }
}
