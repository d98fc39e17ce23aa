//! Shrinks an input for as long as the tool says the same of it.
//!
//! `passes` and `layout` propose edits, `search` tries them, and this module judges them.

mod layout;
mod passes;
mod search;

use std::time::{Duration, Instant};

use super::finding::{Finding, Kind};
use super::flaws::primary_messages;
use super::tool::{Input, Observation, Outcome, Pool, Runner, Stop, Tool};
use crate::process::Ending;
pub(super) use search::Layout;
use search::{Oracle, Search};

/// The most runs that may each wait out the whole timeout.
const PATIENT_RUNS: usize = 24;
/// The most runs spent on finding which of several errors a tool forgave.
const CULPRIT_RUNS: usize = 64;
/// Most of a larger batch would be made from a text that an early candidate has replaced.
const CANDIDATES_PER_BATCH: usize = 128;
/// A candidate that takes this many times as long as the input is taken to hang.
const SLOWDOWN: u32 = 10;

/// What must stay true of the input.
pub(super) enum Goal {
    /// The tool gives one of these, which are all of one kind.
    Findings(Vec<Finding>),
    /// The tool is a script, and succeeds.
    Interesting,
}

impl Goal {
    fn kind(&self) -> Option<Kind> {
        match self {
            Goal::Findings(wanted) => wanted.first().map(|finding| finding.kind),
            Goal::Interesting => None,
        }
    }

    pub(super) fn is_met(&self, tool: &Tool, observation: &Observation, text: &[u8]) -> bool {
        match self {
            Goal::Findings(wanted) => tool.shows_any(wanted, observation, text),
            Goal::Interesting => observation.ending == Ending::SUCCESS,
        }
    }
}

pub(super) struct Reduction<'a> {
    pub goal: &'a Goal,
    pub layout: Layout,
    /// The most runs of the tool to spend.
    pub runs: usize,
    /// When to stop looking. The runners' own deadline leaves time to check the result.
    pub until: Option<Instant>,
    /// Told of each smaller text that is known to meet the goal.
    pub on_step: &'a dyn Fn(&[u8]) -> Outcome<()>,
}

pub(super) struct Reduced {
    pub input: Input,
    /// False if time ran out, or Ctrl-C came, first.
    pub is_finished: bool,
}

impl Reduction<'_> {
    /// `seen` is a run of `input`, and meets the goal.
    pub(super) fn run(
        &self,
        input: &Input,
        seen: &Observation,
        runners: &mut [Runner<'_>],
    ) -> Outcome<Reduced> {
        let limits = runners[0].limits;
        let mut steps = vec![input.text.clone()];
        let result = self.search(input, seen, &mut steps, runners);
        runners.iter_mut().for_each(|it| it.limits = limits);
        if let Err(Stop::Error(message)) = result {
            return Err(message.into());
        }
        Ok(Reduced {
            input: input.with_text(steps.pop().unwrap_or_default()),
            is_finished: result.is_ok(),
        })
    }

    /// Adds to `steps` only texts that meet the goal under the user's timeout.
    fn search(
        &self,
        input: &Input,
        seen: &Observation,
        steps: &mut Vec<Vec<u8>>,
        runners: &mut [Runner<'_>],
    ) -> Outcome<()> {
        let full = runners[0].limits;
        let is_hang = self.goal.kind() == Some(Kind::Timeout);
        // Every step that keeps a hang waits out the timeout, so steps are judged by a shorter one.
        let start = Instant::now();
        let usual_time = if is_hang {
            runners[0].observe(&input.with_text(Vec::new()))?.time
        } else {
            seen.time
        };
        let least = Duration::from_millis(if is_hang { 250 } else { 3000 });
        let mut hasty = full;
        hasty.timeout = full.timeout.min((usual_time * SLOWDOWN).max(least));
        let check_time = if is_hang {
            full.timeout
        } else {
            Duration::ZERO
        };
        let latest = full
            .deadline
            .map(|it| it.checked_sub(check_time).unwrap_or(start));
        hasty.deadline = self.until.into_iter().chain(latest).min();
        runners.iter_mut().for_each(|it| it.limits = hasty);

        let mut judge = Judge {
            reduction: self,
            input,
            allowed: Vec::new(),
            is_exact: !is_hang || hasty.timeout == full.timeout,
            screened: None,
            runners,
        };
        judge.allowed = judge.diagnostics(seen, &input.text);
        let mut search = Search::new(&input.text, self.runs, &mut judge);
        let result = search.run(self.layout);
        let mut found = search.steps;
        if judge.is_exact {
            *steps = found;
            return result;
        }
        judge.runners.iter_mut().for_each(|it| it.limits = full);
        judge.is_exact = true;
        let count = found.len();
        while found.len() > 1 && !judge.accept(&found[found.len() - 1])? {
            found.truncate(found.len() / 2);
        }
        *steps = found;
        if steps.len() == count {
            return result;
        }
        let mut search = Search::new(
            &steps[steps.len() - 1],
            self.runs.min(PATIENT_RUNS),
            &mut judge,
        );
        let result = search.run(self.layout);
        *steps = search.steps;
        result
    }
}

struct Judge<'a, 'tool> {
    reduction: &'a Reduction<'a>,
    input: &'a Input,
    runners: &'a mut [Runner<'tool>],
    /// The diagnostics of the text so far. A step may add none, or a tiny test would be mostly
    /// about other mistakes.
    allowed: Vec<String>,
    /// Whether what it accepts would also meet the goal under the user's timeout.
    is_exact: bool,
    /// The candidate that last passed a run of its own, which need not be run again.
    screened: Option<(Vec<u8>, Observation)>,
}

impl Judge<'_, '_> {
    /// A batch has one exit status, so it cannot show which candidates end with the wrong one.
    fn batch_size(&self) -> Option<usize> {
        let size = self.runners[0].tool.batch_size();
        size.filter(|_| self.reduction.goal.kind() != Some(Kind::Silent))
    }

    fn diagnostics(&self, observation: &Observation, text: &[u8]) -> Vec<String> {
        if self.reduction.goal.kind() <= Some(Kind::Timeout) {
            return Vec::new();
        }
        let messages = primary_messages(&observation.diagnostics);
        messages
            .map(|it| self.runners[0].tool.signature(it, text))
            .collect()
    }

    fn holds(&self, observation: &Observation, text: &[u8]) -> bool {
        let goal = self.reduction.goal;
        if !goal.is_met(self.runners[0].tool, observation, text) {
            return false;
        }
        let mut spare = self.allowed.clone();
        let mut added = self.diagnostics(observation, text);
        added.retain(|it| {
            let known = spare.iter().position(|known| known == it);
            known.map(|index| spare.swap_remove(index)).is_none()
        });
        // The goal's own message reads differently once a name in it has changed.
        let is_goal = |signature: &String| match goal {
            Goal::Findings(wanted) => wanted.iter().any(|it| it.signature.ends_with(signature)),
            Goal::Interesting => false,
        };
        added.iter().all(is_goal) && added.len() <= spare.iter().filter(|it| is_goal(it)).count()
    }
}

impl Oracle for Judge<'_, '_> {
    fn width(&self) -> usize {
        self.batch_size()
            .map_or(self.runners.len(), |size| size.min(CANDIDATES_PER_BATCH))
    }

    fn screen(&mut self, candidates: &[Vec<u8>]) -> Outcome<(Vec<bool>, usize)> {
        let inputs = candidates.iter().map(|it| self.input.with_text(it.clone()));
        let inputs: Vec<Input> = inputs.collect();
        let is_batched = self.batch_size().is_some() && inputs.len() > 1;
        let observations = if is_batched {
            let ends_early = self.reduction.goal.kind() <= Some(Kind::Timeout);
            self.runners[0].screen(&inputs, ends_early)?
        } else {
            let observe = |runner: &mut Runner<'_>, index: usize| runner.observe(&inputs[index]);
            let results = Pool::map_on(self.runners, inputs.len(), observe);
            results.into_iter().collect::<Outcome<_>>()?
        };
        let pairs = observations.iter().zip(candidates);
        let mut verdicts: Vec<bool> = pairs.map(|(seen, text)| self.holds(seen, text)).collect();
        if is_batched {
            return Ok((verdicts, 1));
        }
        // What ran beside the first that passed is ignored, so the number of threads changes nothing.
        if let Some(first) = verdicts.iter().position(|it| *it) {
            verdicts.truncate(first + 1);
            self.screened = Some((candidates[first].clone(), observations[first].clone()));
        }
        let runs = verdicts.len();
        Ok((verdicts, runs))
    }

    fn accept(&mut self, candidate: &[u8]) -> Outcome<bool> {
        let observation = match self.screened.take() {
            Some((text, observation)) if text == candidate => observation,
            _ => self.runners[0].observe(&self.input.with_text(candidate.to_vec()))?,
        };
        if !self.holds(&observation, candidate) {
            return Ok(false);
        }
        self.allowed = self.diagnostics(&observation, candidate);
        if self.is_exact {
            (self.reduction.on_step)(candidate)?;
        }
        Ok(true)
    }
}

/// Of the errors in a run that succeeds, the first that is left when as many are gone as can be.
pub(super) fn culprit(
    input: &Input,
    suspects: &[Finding],
    runner: &mut Runner<'_>,
) -> Outcome<Finding> {
    let mut lineup = Lineup {
        input,
        runner,
        left: suspects.to_vec(),
    };
    Search::new(&input.text, CULPRIT_RUNS, &mut lineup).run(Layout::Readable)?;
    Ok(lineup.left.swap_remove(0))
}

struct Lineup<'a, 'tool> {
    input: &'a Input,
    runner: &'a mut Runner<'tool>,
    left: Vec<Finding>,
}

impl Oracle for Lineup<'_, '_> {
    fn screen(&mut self, candidates: &[Vec<u8>]) -> Outcome<(Vec<bool>, usize)> {
        if self.left.len() == 1 {
            return Ok((vec![false], CULPRIT_RUNS));
        }
        let found = self
            .runner
            .findings(&self.input.with_text(candidates[0].clone()))?;
        let holds = !found.is_empty() && found.iter().all(|it| self.left.contains(it));
        if holds {
            self.left = found;
        }
        Ok((vec![holds], 1))
    }

    fn accept(&mut self, _: &[u8]) -> Outcome<bool> {
        Ok(true)
    }
}
