//! The fuzzing loop.
//!
//! It runs in rounds. A mutant depends only on the seed, its number and what was found before its
//! round, and results are merged in order, so the number of threads changes nothing.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use fastrand::Rng;

use super::aim::{Aim, Place, Shot};
use super::finding::{Finding, Kind};
use super::mutate::{Source, mutate};
use super::outline::Outline;
use super::output::hash;
use super::state::{Refusal, State};
use super::tool::{Input, Outcome, Pool};

/// A kept input is mutated as often as this many seeds, until all of them have that share.
const KEPT_WEIGHT: usize = 8;
const MOST_KEPT_SHARE: f32 = 0.4;
/// How many of the mutants are aimed at an untested site, while there are any.
const AIMED_SHARE: f32 = 0.7;
/// How often a parent is drawn at most, in search of one that is worth mutating.
const DRAWS: usize = 6;
/// Under `--batch`, no round is shorter than a batch.
const SHORTEST_ROUND: usize = 32;

struct Parent {
    outline: Outline,
    extension: String,
    /// How often it is taken when it is drawn. Most mutants of a refused input are refused alike.
    appeal: f32,
}

pub(super) struct Fuzzer {
    seed: u64,
    /// The inputs to mutate: the seeds, and then the kept mutants.
    parents: Vec<Parent>,
    seed_count: usize,
    /// Tests are spliced only within one language.
    by_extension: BTreeMap<String, Vec<usize>>,
    /// The statements that have each verb, which can best lend to one another.
    by_verb: HashMap<Vec<u8>, Vec<Place>>,
    aim: Aim,
}

impl Fuzzer {
    pub(super) fn new(seed: u64, seeds: &[Input], aim: Aim, state: &State) -> Self {
        let mut fuzzer = Self {
            seed,
            parents: Vec::new(),
            seed_count: seeds.len(),
            by_extension: BTreeMap::new(),
            by_verb: HashMap::new(),
            aim,
        };
        seeds.iter().for_each(|seed| fuzzer.add(seed, state));
        fuzzer
    }

    fn add(&mut self, input: &Input, state: &State) {
        let parent = self.parents.len();
        let outline = Outline::new(input.text.clone());
        self.by_extension
            .entry(input.extension.clone())
            .or_default()
            .push(parent);
        self.aim.add_parent(parent, &input.text);
        for statement in &outline.statements {
            if let Some(verb) = outline.verb_of(statement) {
                let offset = statement.start;
                self.by_verb
                    .entry(verb.to_vec())
                    .or_default()
                    .push(Place { parent, offset });
            }
        }
        self.parents.push(Parent {
            outline,
            extension: input.extension.clone(),
            appeal: match state.refusals.get(&hash(&input.text)) {
                None => 1.0,
                Some(Refusal::Meaning) => 0.5,
                Some(Refusal::Syntax) => 0.05,
            },
        });
    }

    fn any_parent(&self, rng: &mut Rng) -> usize {
        let weight = (self.parents.len() - self.seed_count) * KEPT_WEIGHT;
        let share = (weight as f32 / (weight + self.seed_count) as f32).min(MOST_KEPT_SHARE);
        let range = if rng.f32() < share {
            self.seed_count..self.parents.len()
        } else {
            0..self.seed_count
        };
        // Of two parents the smaller is taken, since it runs faster and its edits matter more.
        let one = rng.usize(range.clone());
        std::cmp::min_by_key(one, rng.usize(range), |&it| {
            self.parents[it].outline.text.len()
        })
    }

    fn draw(&self, rng: &mut Rng) -> (usize, Shot<'_>) {
        let is_aimed = rng.f32() < AIMED_SHARE;
        let mut draws = 0;
        loop {
            let shot = if is_aimed {
                self.aim.shot(rng)
            } else {
                Shot::default()
            };
            let parent = shot
                .parent
                .map_or_else(|| self.any_parent(rng), |it| it.parent);
            draws += 1;
            if draws == DRAWS || rng.f32() < self.parents[parent].appeal {
                return (parent, shot);
            }
        }
    }

    fn mutant(&self, number: u64) -> Input {
        let seeds = [self.seed, !number].map(|seed| Rng::with_seed(seed).u64(..));
        let rng = &mut Rng::with_seed(seeds[0] ^ seeds[1]);
        let (index, shot) = self.draw(rng);
        let Parent {
            outline, extension, ..
        } = &self.parents[index];
        let parent = Source::new(rng, outline, shot.parent.map(|it| it.offset), shot.hints);
        let alike = parent
            .verb()
            .and_then(|verb| self.by_verb.get(verb))
            .filter(|_| rng.bool());
        let lent = shot.donor.or_else(|| rng.choice(alike?).copied());
        let lent = lent.filter(|it| self.parents[it.parent].extension == *extension);
        let family = &self.by_extension[extension];
        let donor = lent.map_or_else(|| family[rng.usize(..family.len())], |it| it.parent);
        let donor = Source::new(
            rng,
            &self.parents[donor].outline,
            lent.map(|it| it.offset),
            &[],
        );
        Input {
            text: mutate(rng, &parent, &donor),
            extension: extension.clone(),
        }
    }

    /// Runs more of the round that `state` is in, but no mutant from number `limit` on.
    pub(super) fn run_step(
        &mut self,
        limit: u64,
        state: &mut State,
        pool: &mut Pool<'_>,
    ) -> Outcome<()> {
        let round = round_of(state.runs, pool.tool.batch_size().unwrap_or(SHORTEST_ROUND));
        let known = state
            .kept
            .partition_point(|(number, _)| *number < round.start);
        for (_, input) in &state.kept[self.parents.len() - self.seed_count..known] {
            self.add(input, state);
        }
        let earlier_inputs = state
            .buckets
            .inputs
            .saturating_sub(state.runs - round.start);
        let reached = state
            .buckets
            .by_finding
            .iter()
            .filter(|(_, it)| it.opened < earlier_inputs);
        let sites = reached.flat_map(|(it, _)| pool.tool.sites.with_signature(&it.signature));
        self.aim.leave_out(&sites.copied().collect());

        let numbers =
            Vec::from_iter(state.runs..round.end.min(limit).min(state.runs + pool.step() as u64));
        let batches = Vec::from_iter(numbers.chunks(pool.tool.inputs_at_once()));
        let results = pool.map(batches.len(), |runner, index| {
            let mutants = Vec::from_iter(batches[index].iter().map(|&it| self.mutant(it)));
            let findings = runner.findings_of_each(&mutants)?;
            Ok(Vec::from_iter(mutants.into_iter().zip(findings)))
        });
        for batch in results {
            let batch = batch?;
            let pairs = batch.iter().map(|(mutant, findings)| (mutant, findings));
            state.buckets.prefetch(pairs, pool.runner())?;
            for (mutant, findings) in batch {
                let is_new = state.buckets.add(&mutant, None, &findings, pool.runner())?;
                if is_new && is_fertile(&findings) {
                    state.note_parent(&mutant, &findings, &pool.tool.sites);
                    state.kept.push((state.runs, mutant));
                }
                state.runs += 1;
            }
        }
        Ok(())
    }
}

/// A number that differs between runs whose mutants would.
pub(super) fn campaign<'a>(seed: u64, seeds: impl Iterator<Item = &'a Input>) -> u64 {
    let bytes = seeds.flat_map(|input| &input.text);
    bytes.fold(seed, |hash, &byte| {
        Rng::with_seed(hash ^ u64::from(byte) << 56).u64(..)
    })
}

/// The round that mutant `number` lies in. Early rounds are short, so that finds are soon reused.
fn round_of(number: u64, shortest: usize) -> Range<u64> {
    let length = ((number + 1).next_power_of_two() / 16).clamp(shortest as u64, 4096);
    let start = number - number % length;
    start..start + length
}

/// The mutants of an input that crashes or hangs mostly do the same, and slowly.
pub(super) fn is_fertile(findings: &[Finding]) -> bool {
    findings.iter().all(|finding| finding.kind > Kind::Timeout)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_kept_input_does_not_crowd_out_many_seeds() {
        let input = |extension: &str| Input {
            extension: extension.to_owned(),
            text: b"a = 1".to_vec(),
        };
        let mut fuzzer = Fuzzer::new(
            1,
            &vec![input("seed"); 392],
            Aim::default(),
            &State::default(),
        );
        fuzzer.add(&input("kept"), &State::default());
        let of_kept = (0..2000)
            .filter(|&number| fuzzer.mutant(number).extension == "kept")
            .count();
        assert!((20..80).contains(&of_kept), "{of_kept}");
    }
}
