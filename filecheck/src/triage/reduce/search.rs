//! Tries the edits of each pass, many at once, and keeps those that an oracle allows.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::{layout, passes};
use crate::triage::outline::Outline;
use crate::triage::tokens::{Edit, Span, apply, covers};
use crate::triage::tool::Outcome;

/// The most bytes of candidates that one search may build, which bounds its own time.
const MAX_BYTES_BUILT: usize = 4 << 30;
/// The most bytes of candidates that are held at once.
const MAX_BYTES_HELD: usize = 1 << 20;

/// Judges candidates.
pub(super) trait Oracle {
    /// How many candidates it takes at once.
    fn width(&self) -> usize {
        1
    }

    /// Which of the first few `candidates` are likely to be accepted, and how many runs that took.
    /// It judges at least one.
    fn screen(&mut self, candidates: &[Vec<u8>]) -> Outcome<(Vec<bool>, usize)>;

    /// Whether `candidate` takes the place of the text.
    fn accept(&mut self, candidate: &[u8]) -> Outcome<bool>;
}

/// How the text is laid out in the end.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::triage) enum Layout {
    /// As a person would, for a test.
    Readable,
    Smallest,
}

pub(super) struct Search<'a> {
    oracle: &'a mut dyn Oracle,
    /// The first text, a few of the ever smaller ones, and last the smallest.
    pub steps: Vec<Vec<u8>>,
    /// How many more runs it may ask for.
    budget: usize,
    built: usize,
    /// Whether every bracket must stay closed, even where the tool would not notice.
    keeps_balance: bool,
    refused: HashSet<u64>,
    hasher: RandomState,
}

/// The edits that a pass has kept, by their starts in the text that it began with.
type Kept = BTreeMap<usize, (Span, Vec<u8>)>;

impl<'a> Search<'a> {
    pub(super) fn new(text: &[u8], budget: usize, oracle: &'a mut dyn Oracle) -> Self {
        Self {
            oracle,
            steps: vec![text.to_vec()],
            budget,
            built: 0,
            keeps_balance: false,
            refused: HashSet::new(),
            hasher: RandomState::new(),
        }
    }

    pub(super) fn text(&self) -> &[u8] {
        &self.steps[self.steps.len() - 1]
    }

    /// After an error, `steps` still holds all that was gained.
    pub(super) fn run(&mut self, layout: Layout) -> Outcome<()> {
        self.keeps_balance = layout == Layout::Readable && passes::is_balanced(self.text());
        loop {
            while self.run_passes(&passes::COARSE)? {}
            if !self.run_passes(&passes::FINE)? {
                break;
            }
        }
        self.run_passes(&[passes::rename])?;
        self.replace_by_first(layout::tidied(self.text()))?;
        if layout == Layout::Smallest {
            self.run_passes(&[layout::squeeze, layout::join_lines])?;
        }
        Ok(())
    }

    /// Says whether any of them made the text smaller.
    fn run_passes(&mut self, passes: &[passes::Pass]) -> Outcome<bool> {
        let steps = self.steps.len();
        for pass in passes {
            if !self.is_spent() {
                let outline = Outline::new(self.text().to_vec());
                self.sweep(&outline.text, pass(&outline))?;
            }
        }
        Ok(self.steps.len() > steps)
    }

    fn is_spent(&self) -> bool {
        self.budget == 0 || self.built > MAX_BYTES_BUILT
    }

    fn replace_by_first(&mut self, candidates: Vec<Vec<u8>>) -> Outcome<()> {
        for candidate in candidates {
            if candidate == self.text() {
                break;
            }
            if self.oracle.accept(&candidate)? {
                self.steps.push(candidate);
                break;
            }
        }
        Ok(())
    }

    fn sweep(&mut self, base: &[u8], mut edits: Vec<Edit>) -> Outcome<()> {
        let mut kept = Kept::new();
        let first_step = self.steps.len();
        let mut next = 0;
        while !self.is_spent() {
            let (indices, candidates) = self.window(base, &kept, &edits, next);
            if candidates.is_empty() {
                break;
            }
            let verdicts = self.screen(&candidates)?;
            next = indices[verdicts.len() - 1] + 1;
            let passed = indices.iter().zip(verdicts).filter(|(_, holds)| *holds);
            let passed: Vec<Edit> = passed.map(|(&index, _)| edits[index].clone()).collect();
            let (taken, merged) = self.merge(base, &kept, &passed)?;
            if let Some(text) = apply(base, merged.values().cloned().collect())
                && taken > 0
            {
                if self.oracle.accept(&text)? {
                    kept = merged;
                    self.steps.truncate(first_step);
                    self.steps.push(text);
                } else {
                    self.refused.insert(self.hasher.hash_one(&text));
                }
            }
            edits.splice(next..next, passed.into_iter().skip(taken.max(1)));
        }
        Ok(())
    }

    /// The next edits from `next` on that give a new and smaller text, with those texts.
    fn window(
        &mut self,
        base: &[u8],
        kept: &Kept,
        edits: &[Edit],
        next: usize,
    ) -> (Vec<usize>, Vec<Vec<u8>>) {
        let size = self.text().len();
        let width = self.oracle.width().min(MAX_BYTES_HELD / (size + 1) + 4);
        let mut window = (Vec::new(), Vec::new());
        for (index, edit) in edits.iter().enumerate().skip(next) {
            if window.0.len() == width || self.is_spent() {
                break;
            }
            let Some((_, candidate)) = combine(base, kept, edit) else {
                continue;
            };
            self.built += candidate.len();
            let is_simpler = (candidate.len(), &candidate[..]) < (size, self.text());
            let is_sound = !self.keeps_balance || passes::is_balanced(&candidate);
            if is_simpler && is_sound && !self.refused.contains(&self.hasher.hash_one(&candidate)) {
                window.extend([(index, candidate)]);
            }
        }
        window
    }

    fn screen(&mut self, candidates: &[Vec<u8>]) -> Outcome<Vec<bool>> {
        let (verdicts, runs) = self.oracle.screen(candidates)?;
        self.budget = self.budget.saturating_sub(runs);
        let refused = candidates.iter().zip(&verdicts).filter(|(_, it)| !**it);
        let hashes = refused.map(|(candidate, _)| self.hasher.hash_one(candidate));
        self.refused.extend(hashes);
        Ok(verdicts)
    }

    /// Edits that pass alone may not together. Gives how many of the first do, and their sum.
    fn merge(&mut self, base: &[u8], kept: &Kept, passed: &[Edit]) -> Outcome<(usize, Kept)> {
        let mut sums: Vec<(usize, Kept)> = Vec::new();
        let mut texts: Vec<Vec<u8>> = Vec::new();
        for (count, edit) in (1..).zip(passed) {
            let earlier = sums.last().map_or(kept, |(_, sum)| sum);
            if let Some((sum, text)) = combine(base, earlier, edit)
                && texts.last().is_none_or(|last| text.len() < last.len())
            {
                sums.push((count, sum));
                texts.push(text);
            }
        }
        if texts.len() > 1 {
            let verdicts = self.screen(&texts[1..])?;
            sums.truncate(
                verdicts
                    .iter()
                    .rposition(|it| *it)
                    .map_or(1, |last| last + 2),
            );
        }
        Ok(sums.pop().unwrap_or_default())
    }
}

/// `kept` with `edit`, and the text that they give. A span of `edit` that is gone is passed over,
/// and one that holds kept spans takes their place. Gives `None` for any other overlap.
fn combine(base: &[u8], kept: &Kept, edit: &Edit) -> Option<(Kept, Vec<u8>)> {
    let around = |offset: usize| {
        let (_, (span, _)) = kept.range(..=offset).next_back()?;
        (offset < span.end).then_some(span)
    };
    let mut fresh = Vec::new();
    for (span, replacement) in edit.iter().filter(|(span, _)| !span.is_empty()) {
        let ends = [around(span.start), around(span.end - 1)];
        if ends[0].is_some_and(|old| covers(old, span)) {
            continue;
        }
        if ends.into_iter().flatten().any(|old| !covers(span, old)) {
            return None;
        }
        fresh.push((span.clone(), replacement.clone()));
    }
    if fresh.is_empty() {
        return None;
    }
    // Within one edit too, an outer span takes the place of those in it.
    fresh.sort_by_key(|(span, _)| span.len());
    let mut sum = kept.clone();
    for (span, replacement) in fresh {
        let inner = sum.extract_if(span.clone(), |_, (old, _)| covers(&span, old));
        inner.for_each(drop);
        sum.insert(span.start, (span, replacement));
    }
    let text = apply(base, sum.values().cloned().collect())?;
    Some((sum, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Predicate<F> {
        holds: F,
        width: usize,
        runs: usize,
    }

    impl<F: Fn(&str) -> bool> Oracle for Predicate<F> {
        fn width(&self) -> usize {
            self.width
        }

        fn screen(&mut self, candidates: &[Vec<u8>]) -> Outcome<(Vec<bool>, usize)> {
            self.runs += 1;
            let verdicts = candidates.iter().map(|it| self.accept(it));
            Ok((verdicts.collect::<Outcome<_>>()?, 1))
        }

        fn accept(&mut self, candidate: &[u8]) -> Outcome<bool> {
            Ok((self.holds)(&String::from_utf8_lossy(candidate)))
        }
    }

    /// The result, which must be as small when candidates are judged in batches.
    #[track_caller]
    fn smallest(text: &str, budget: usize, holds: impl Fn(&str) -> bool) -> String {
        let results = [1, 64].map(|width| {
            let mut oracle = Predicate {
                holds: &holds,
                width,
                runs: 0,
            };
            let mut search = Search::new(text.as_bytes(), budget, &mut oracle);
            search.run(Layout::Smallest).unwrap();
            let result = String::from_utf8(search.text().to_vec()).unwrap();
            assert!(oracle.runs <= budget + 1 && holds(&result));
            result
        });
        assert_eq!(results[0].len(), results[1].len(), "{results:?}");
        results[0].clone()
    }

    fn is_balanced(text: &str) -> bool {
        passes::is_balanced(text.as_bytes())
    }

    #[test]
    fn only_what_matters_is_left() {
        let source = "fn a(x: i32, y: i32) {\n  let b = [1, 2];\n  if (x) {\n    call(x, bomb, (y + 1));\n  }\n}\nfn c() {}\n";
        assert_eq!(smallest(source, 1000, |it| it.contains("bomb")), "bomb\n");
        let in_call = |it: &str| it.contains("call(") && it.contains("bomb") && is_balanced(it);
        assert_eq!(smallest(source, 1000, in_call), "call(bomb)\n");
    }

    #[test]
    fn deep_nesting_and_long_tokens_take_few_runs() {
        let nested = format!("{}x{}", "(".repeat(3000), ")".repeat(3000));
        let is_deep = |text: &str| text.contains("((((x") && is_balanced(text);
        assert_eq!(smallest(&nested, 400, is_deep), "((((x))))\n");
        let is_long = |text: &str| text.contains(&"a".repeat(40));
        assert_eq!(smallest(&"a".repeat(5000), 100, is_long).len(), 41);
    }

    #[test]
    fn names_and_types_change_in_all_their_places_at_once() {
        let source = "def %spare : f32\ndef %value : tile<4x8xf64>\nuse %spare\nbad %value : tile<4x8xf64>\n";
        let pattern =
            regex::Regex::new(r"(def|use|bad)\s*(%\w+)(?:\s*:\s*(tile<\w+>|f32))?").unwrap();
        let is_typed = |text: &str| {
            let found: Vec<_> = pattern.captures_iter(text).collect();
            let part =
                |it: &regex::Captures<'_>, index| it.get(index).map(|it| it.as_str().to_owned());
            let definition = |name| {
                found
                    .iter()
                    .find(|it| &it[1] == "def" && part(it, 2) == name)
            };
            let is_sound = |it: &regex::Captures<'_>| match &it[1] {
                "def" => text.matches(&it[2]).count() > 1,
                "use" => definition(part(it, 2)).is_some(),
                _ => definition(part(it, 2)).is_some_and(|def| part(def, 3) == part(it, 3)),
            };
            let is_bad = |it: &regex::Captures<'_>| &it[1] == "bad" && it[0].ends_with('>');
            found.iter().all(is_sound) && found.iter().any(is_bad)
        };
        assert_eq!(
            smallest(source, 1000, is_typed),
            "def%a:tile<b>bad%a:tile<b>\n"
        );
    }

    #[test]
    fn any_bytes_can_be_reduced() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pieces = "( ) { } < > , ; : = -> %a b 12 \"s\" é \n \r // /* */ return t<2xi8>";
        let pieces: Vec<&str> = pieces.split(' ').chain([" "]).collect();
        for _ in 0..100 {
            let text: String = (0..25).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let mut oracle = Predicate {
                holds: |it: &str| it.len() * 4 > text.len() * 3,
                width: 16,
                runs: 0,
            };
            let mut search = Search::new(text.as_bytes(), 100, &mut oracle);
            search.run(Layout::Smallest).unwrap();
            assert!(search.text().len() * 4 > text.len() * 3 - 16);
        }
    }
}
