//! `--batch`: many inputs in one run of a tool that splits its input at `// -----`.
//!
//! A diagnostic goes to the input that holds its line. An input is run alone if it may have
//! crashed or hung the batch, or may be the cause of a message with no position.

use super::finding::errors;
use super::flaws::primary_messages;
use super::tool::{DIAGNOSTIC_LIMIT, Input, Mode, Observation, Outcome, Runner};
use super::{crash, stacks};
use crate::expect::{Diagnostic, SPLIT_MARKER, Severity};
use crate::process::Ending;

/// How many inputs after the last one that was heard of are tried alone, before bisecting.
const SUSPECTS: usize = 3;

impl Runner<'_> {
    /// What the tool is likely to say of each input. It is not checked that those with no error
    /// succeed. With `ends_early`, the list may end at the first input that crashes or hangs.
    pub(super) fn screen(
        &mut self,
        inputs: &[Input],
        ends_early: bool,
    ) -> Outcome<Vec<Observation>> {
        if self.tool.batch_size().is_none() {
            return self.observe_each(inputs);
        }
        let mut batch = Batch::new(self, inputs, ends_early);
        batch.settle_all()?;
        Ok(batch.seen.into_iter().map_while(|it| it).collect())
    }

    pub(super) fn observe_batch(&mut self, inputs: &[Input]) -> Outcome<Vec<Observation>> {
        let mut batch = Batch::new(self, inputs, false);
        batch.settle_all()?;
        let quiet = std::mem::take(&mut batch.quiet);
        for alike in batch.by_extension(quiet) {
            batch.confirm_success(&alike)?;
        }
        Ok(batch.seen.into_iter().flatten().collect())
    }

    /// Refuses a flag that the tool does not take.
    pub(super) fn check_batch_flag(&mut self, empty: &Input) -> Outcome<()> {
        let Mode::Batch(flag) = &self.tool.mode else {
            return Ok(());
        };
        let alone = self.observe(empty)?;
        let pair = [empty.clone(), empty.clone()];
        let together = Batch::new(self, &pair, false).run_together(&[0, 1])?.whole;
        if alone.ending != Ending::SUCCESS || together.ending == Ending::SUCCESS {
            return Ok(());
        }
        let tool = &self.tool.words[0];
        let said = together.output.lines().next().unwrap_or_default();
        Err(
            format!("`{tool}` fails on empty inputs with `{flag}`, so --batch cannot work: {said}")
                .into(),
        )
    }
}

struct Batch<'a, 'tool> {
    runner: &'a mut Runner<'tool>,
    inputs: &'a [Input],
    seen: Vec<Option<Observation>>,
    /// The inputs that got no error in a run that failed, and may yet be why it did.
    quiet: Vec<usize>,
    ends_early: bool,
    has_ended: bool,
}

/// One run of the tool on several inputs.
struct Run {
    whole: Observation,
    /// For each of them, with its own line numbers.
    diagnostics: Vec<Vec<Diagnostic>>,
    /// For each of them, whether a message with no position may be its own.
    is_doubtful: Vec<bool>,
}

fn is_cut_short(observation: &Observation) -> bool {
    observation.ending == Ending::Timeout
        || observation.is_truncated
        || crash::signature(observation).is_some()
}

impl<'a, 'tool> Batch<'a, 'tool> {
    fn new(runner: &'a mut Runner<'tool>, inputs: &'a [Input], ends_early: bool) -> Self {
        Self {
            runner,
            inputs,
            seen: vec![None; inputs.len()],
            quiet: Vec::new(),
            ends_early,
            has_ended: false,
        }
    }

    fn by_extension(&self, mut indices: Vec<usize>) -> Vec<Vec<usize>> {
        let extension = |index: &usize| &self.inputs[*index].extension;
        indices.sort_by_key(extension);
        let groups = indices.chunk_by(|one, other| extension(one) == extension(other));
        groups.map(<[usize]>::to_vec).collect()
    }

    fn settle_all(&mut self) -> Outcome<()> {
        let has_marker = |&index: &usize| {
            memchr::memmem::find(&self.inputs[index].text, SPLIT_MARKER.as_bytes()).is_some()
        };
        let (marked, plain): (Vec<_>, Vec<_>) = (0..self.inputs.len()).partition(has_marker);
        for index in marked {
            self.run_alone(index)?;
        }
        for alike in self.by_extension(plain) {
            self.settle(alike)?;
        }
        Ok(())
    }

    /// Fills in `seen` for `pending`.
    fn settle(&mut self, mut pending: Vec<usize>) -> Outcome<()> {
        while !pending.is_empty() && !self.has_ended {
            if let [only] = pending[..] {
                return self.run_alone(only).map(drop);
            }
            let mut run = self.run_together(&pending)?;
            if !is_cut_short(&run.whole) {
                return self.record(&pending, &mut run);
            }
            // The tool was done with every input before the last one that it spoke of.
            let last_heard = run.diagnostics.iter().rposition(|it| !it.is_empty());
            let next = last_heard.map_or(0, |last| last + 1);
            let mut culprit = None;
            for index in (next..pending.len()).take(SUSPECTS).chain(last_heard) {
                if self.run_alone(pending[index])? {
                    culprit = Some(index);
                    break;
                }
            }
            let done = last_heard.map_or(0, |last| last + usize::from(culprit > last_heard));
            self.record(&pending[..done], &mut run)?;
            self.has_ended = self.ends_early && culprit.is_some();
            pending.retain(|&index| self.seen[index].is_none());
            if culprit.is_none() {
                let second_half = pending.split_off(pending.len() / 2);
                self.settle(std::mem::replace(&mut pending, second_half))?;
            }
        }
        Ok(())
    }

    /// Takes from `run` what it says of its first few inputs.
    fn record(&mut self, indices: &[usize], run: &mut Run) -> Outcome<()> {
        for (position, &index) in indices.iter().enumerate() {
            if self.seen[index].is_some() {
                continue;
            }
            if run.is_doubtful[position] {
                self.run_alone(index)?;
                continue;
            }
            let mut observation = Observation::ended(Ending::SUCCESS);
            observation.diagnostics = std::mem::take(&mut run.diagnostics[position]);
            observation.diagnostics.truncate(DIAGNOSTIC_LIMIT);
            if run.whole.ending != Ending::SUCCESS && errors(&observation).next().is_some() {
                observation.ending = Ending::Exit(1);
            } else if run.whole.ending != Ending::SUCCESS {
                self.quiet.push(index);
            }
            self.seen[index] = Some(observation);
        }
        Ok(())
    }

    /// Finds those of `indices` on which the tool fails with no error.
    fn confirm_success(&mut self, indices: &[usize]) -> Outcome<()> {
        if let [only] = *indices {
            return self.run_alone(only).map(drop);
        }
        if self.run_together(indices)?.whole.ending == Ending::SUCCESS {
            return Ok(());
        }
        let (first, second) = indices.split_at(indices.len() / 2);
        self.confirm_success(first)?;
        self.confirm_success(second)
    }

    /// Says whether the input crashes or hangs.
    fn run_alone(&mut self, index: usize) -> Outcome<bool> {
        let observation = self.runner.observe(&self.inputs[index])?;
        Ok(is_cut_short(self.seen[index].insert(observation)))
    }

    fn run_together(&self, indices: &[usize]) -> Outcome<Run> {
        let mut text = Vec::new();
        let mut first_lines = Vec::new();
        let mut line = 1;
        for input in indices.iter().map(|&index| &self.inputs[index]) {
            if !first_lines.is_empty() {
                text.extend([SPLIT_MARKER.as_bytes(), b"\n"].concat());
                line += 1;
            }
            first_lines.push(line);
            let start = text.len();
            text.extend(&input.text);
            // MLIR misreads a marker that follows nothing at all.
            text.extend((!input.text.ends_with(b"\n")).then_some(b'\n'));
            line += memchr::memchr_iter(b'\n', &text[start..]).count();
        }
        let flag = match &self.runner.tool.mode {
            Mode::Batch(flag) => Some(flag),
            _ => None,
        };
        let whole = self
            .runner
            .spawn(&self.inputs[indices[0]].with_text(text), |command| {
                // Only the run of one input alone names a crash.
                command.args(flag).env(stacks::SWITCH, "1")
            })?;
        Ok(share_out(whole, &first_lines))
    }
}

/// Gives each diagnostic to the input that holds its line. A note goes with the one before it.
fn share_out(whole: Observation, first_lines: &[usize]) -> Run {
    let mut diagnostics = vec![Vec::new(); first_lines.len()];
    let mut is_doubtful = vec![false; first_lines.len()];
    let mut owner = 0;
    // The earliest input that could have caused a message with no position since the last one with.
    let mut doubt_from = None;
    for diagnostic in &whole.diagnostics {
        let Some(line) = line_in_batch(diagnostic) else {
            if diagnostic.severity == Severity::Note {
                diagnostics[owner].push(diagnostic.clone());
            } else if primary_messages(std::slice::from_ref(diagnostic))
                .next()
                .is_some()
            {
                doubt_from.get_or_insert(owner);
            }
            continue;
        };
        owner = first_lines.partition_point(|&first| first <= line).max(1) - 1;
        if let Some(from) = doubt_from.take() {
            is_doubtful[from.min(owner)..=from.max(owner)].fill(true);
        }
        diagnostics[owner].push(Diagnostic {
            file: None,
            line: Some((line + 1).saturating_sub(first_lines[owner])),
            ..diagnostic.clone()
        });
    }
    if let Some(from) = doubt_from.filter(|_| !is_cut_short(&whole)) {
        is_doubtful[from..].fill(true);
    } else if doubt_from.is_some() {
        is_doubtful[owner] = true;
    }
    Run {
        whole,
        diagnostics,
        is_doubtful,
    }
}

/// MLIR 20 counts from the marker: `within split at FILE:8 offset :4:30`.
fn line_in_batch(diagnostic: &Diagnostic) -> Option<usize> {
    let Some(file) = &diagnostic.file else {
        return diagnostic.line;
    };
    let place = file
        .strip_prefix("within split at ")?
        .strip_suffix(" offset ")?;
    let marker_line: usize = place.rsplit_once(':')?.1.parse().ok()?;
    marker_line.checked_add(diagnostic.line? - 1)
}
