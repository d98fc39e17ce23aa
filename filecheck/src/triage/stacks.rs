//! Names the frames of each of LLVM's stack dumps only once.
//!
//! That takes many times as long as the run itself, and a fuzzer or a reducer meets the same crash
//! again and again. So a tool first runs without it, and again only if its stack is a new one.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::Regex;

use super::tool::{Observation, Outcome};

/// Set for a run whose frames need no names.
pub(super) const SWITCH: &str = "LLVM_DISABLE_SYMBOLIZATION";
const UNNAMED: &str = "Stack dump without symbol names";

/// A frame's module, and the part of its address that is the same wherever that is loaded.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)^\d+ +([\w.+-]+) +0x[0-9a-f]+([0-9a-f]{3})\b")
        .expect("the built-in pattern is valid")
});

/// For each stack that was seen, the end of the output in which its frames have names.
#[derive(Default)]
pub(super) struct Stacks(Mutex<HashMap<String, String>>);

impl Stacks {
    /// Gives what `run_again` would: a run without the `SWITCH`.
    pub(super) fn named(
        &self,
        mut observation: Observation,
        run_again: impl FnOnce() -> Outcome<Observation>,
    ) -> Outcome<Observation> {
        let Some(start) = observation.output.find(UNNAMED) else {
            return Ok(observation);
        };
        let frames = FRAME.captures_iter(&observation.output[start..]);
        let key: String = frames
            .map(|frame| format!("{}+{} ", &frame[1], &frame[2]))
            .collect();
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(named) = known().get(&key) {
            observation.output.replace_range(start.., named);
            return Ok(observation);
        }
        let again = run_again()?;
        let starts =
            ["\n #0 ", "\n#0 ", "\n  #0 "].map(|mark| again.output.find(mark).map(|at| at + 1));
        let start = starts
            .into_iter()
            .flatten()
            .min()
            .or_else(|| again.output.find(UNNAMED));
        if let Some(start) = start.filter(|_| !key.is_empty() && again.ending == observation.ending)
        {
            known().insert(key, again.output[start..].to_owned());
        }
        Ok(again)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Ending;

    #[test]
    fn a_stack_is_named_once_wherever_it_is_loaded() {
        let crash = |output: String| Observation {
            output,
            ..Observation::ended(Ending::Signal(11))
        };
        let stacks = Stacks::default();
        let named = |said: &str, address: &str, name: &str| {
            let unnamed = crash(format!(
                "{said}\n{UNNAMED}:\n0  libA.so.1 0x0000{address}\n"
            ));
            let run_again = || Ok(crash(format!("{said}\n #0 0x1 {name}\n")));
            stacks.named(unnamed, run_again).unwrap().output
        };
        assert_eq!(named("one", "7f11a123", "parse"), "one\n #0 0x1 parse\n");
        assert_eq!(named("two", "7e22b123", "not run"), "two\n #0 0x1 parse\n");
        assert_eq!(
            named("three", "7e22b124", "verify"),
            "three\n #0 0x1 verify\n"
        );
    }
}
