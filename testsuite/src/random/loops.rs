//! Random directives for the loops of one stage.

use fastrand::Rng;

use super::algorithm::Stage;
use super::expr::{chance, pick};
use super::gpu::Runner;

/// The most copies of a stage's body that vectorizing and unrolling may make.
const MOST_COPIES: u32 = 48;

#[derive(Clone, Default)]
pub(super) struct Loop {
    pub name: String,
    pub is_reduction: bool,
    pub is_parallel: bool,
    /// `Host` unless it is a GPU loop.
    pub runner: Runner,
    /// Vectorized or unrolled.
    is_expanded: bool,
    extent: Option<u32>,
    is_inner: bool,
}

/// A stage's loops, innermost first, as the directives so far have left them.
#[derive(Clone)]
pub(super) struct Nest {
    pub loops: Vec<Loop>,
    pub directives: Vec<String>,
    /// How many copies of the body there are, counting those that its consumers make.
    pub copies: u32,
    /// What runs its outermost loop.
    pub runner: Runner,
    is_update: bool,
    is_commutative: bool,
    pub may_be_atomic: bool,
    is_atomic: bool,
    /// Whether tails may compute extra points without running off a buffer.
    pub may_overrun: bool,
    names: usize,
}

impl Loop {
    pub(super) fn named(name: &str, is_reduction: bool) -> Self {
        Self {
            name: name.to_owned(),
            is_reduction,
            ..Self::default()
        }
    }

    fn is_serial(&self) -> bool {
        !self.is_parallel && !self.is_expanded && self.runner == Runner::Host
    }
}

impl Nest {
    pub(super) fn new(stage: &Stage, is_update: bool, copies: u32) -> Self {
        let axes = stage.axes.iter().map(|axis| Loop::named(axis, true));
        let loops = axes
            .chain(
                stage
                    .variables
                    .iter()
                    .map(|variable| Loop::named(variable, false)),
            )
            .collect();
        Self {
            loops,
            directives: Vec::new(),
            copies,
            runner: Runner::Host,
            may_be_atomic: stage.is_commutative,
            is_update,
            is_commutative: stage.is_commutative,
            is_atomic: false,
            may_overrun: true,
            names: 0,
        }
    }

    pub(super) fn fresh_name(&mut self) -> String {
        loop {
            self.names += 1;
            let name = format!("l{}", self.names);
            if self.loops.iter().all(|each| each.name != name) {
                return name;
            }
        }
    }

    fn any(&self, rng: &mut Rng, suits: impl Fn(&Loop) -> bool) -> Option<usize> {
        rng.choice(
            (0..self.loops.len())
                .filter(|&position| suits(&self.loops[position]))
                .collect::<Vec<_>>(),
        )
    }

    /// Splits, fuses and reorders the loops.
    pub(super) fn reshape(&mut self, rng: &mut Rng) {
        for _ in 0..pick(rng, &[0, 0, 1, 1, 1, 2, 2, 3]) {
            let Some(position) = self.any(rng, Loop::is_serial) else {
                return;
            };
            let next = Some(position + 1)
                .filter(|&next| self.loops.get(next).is_some_and(Loop::is_serial));
            match (rng.u32(..10), next) {
                (0 | 1, Some(next)) if !self.loops[position].is_reduction => {
                    self.tile(rng, position, next)
                }
                (2, Some(next))
                    if self.loops[position].is_reduction == self.loops[next].is_reduction
                        || chance(rng, 40) =>
                {
                    self.fuse(position, next)
                }
                (3..=5, Some(_)) => self.reorder(rng),
                (6, _) if chance(rng, 30) => {
                    let name = self.fresh_name();
                    self.directives
                        .push(format!("rename({}, {name})", self.loops[position].name));
                    self.loops[position].name = name;
                }
                _ => {
                    let (old, tail) = (self.loops[position].name.clone(), self.tail(rng, position));
                    let factor =
                        Some(pick(rng, &[1, 2, 2, 3, 4, 4, 5, 8, 16])).filter(|_| chance(rng, 92));
                    let (outer, inner) = self.split(rng, position, factor);
                    let factor = factor.map_or("step".to_owned(), |factor| factor.to_string());
                    self.directives
                        .push(format!("split({old}, {outer}, {inner}, {factor}{tail})"));
                }
            }
        }
    }

    pub(super) fn tail(&self, rng: &mut Rng, position: usize) -> &'static str {
        let each = &self.loops[position];
        let is_reckless = chance(rng, 2);
        match rng.u32(..16) {
            0..=2 if !self.may_overrun && chance(rng, 85) => "",
            0 if is_reckless || !(each.is_reduction || (self.is_update && each.is_inner)) => {
                ", round_up"
            }
            1 | 2 if is_reckless || !self.is_update => ", shift_inwards",
            3 => pick(rng, &[", guard", ", predicate_stores"]),
            _ => "",
        }
    }

    /// Gives the names of the outer and inner half.
    pub(super) fn split(
        &mut self,
        rng: &mut Rng,
        position: usize,
        factor: Option<u32>,
    ) -> (String, String) {
        let whole = self.loops[position].clone();
        let (outer, inner) = (
            if rng.bool() {
                whole.name.clone()
            } else {
                self.fresh_name()
            },
            self.fresh_name(),
        );
        let slices = whole
            .extent
            .zip(factor)
            .map(|(extent, factor)| extent.div_ceil(factor));
        self.loops[position] = Loop {
            name: outer.clone(),
            extent: slices,
            ..whole.clone()
        };
        self.loops.insert(
            position,
            Loop {
                name: inner.clone(),
                extent: factor,
                is_inner: true,
                ..whole
            },
        );
        (outer, inner)
    }

    fn tile(&mut self, rng: &mut Rng, first: usize, second: usize) {
        let (x, y) = (
            self.loops[first].name.clone(),
            self.loops[second].name.clone(),
        );
        let tail = if self.is_update {
            ""
        } else {
            self.tail(rng, first)
        };
        let (width, height) = (pick(rng, &[2, 4, 5, 8, 16]), rng.u32(1..=4));
        let (yo, yi) = self.split(rng, second, Some(height));
        let (xo, xi) = self.split(rng, first, Some(width));
        self.loops.swap(first + 1, first + 2);
        self.directives.push(match rng.bool() {
            true => format!("tile({x}, {y}, {xo}, {yo}, {xi}, {yi}, {width}, {height}{tail})"),
            false => {
                format!("tile([{x}, {y}], [{xo}, {yo}], [{xi}, {yi}], [{width}, {height}]{tail})")
            }
        });
    }

    fn fuse(&mut self, inner: usize, outer: usize) {
        let (name, outer) = (self.fresh_name(), self.loops.remove(outer));
        let fused = &mut self.loops[inner];
        self.directives
            .push(format!("fuse({}, {}, {name})", fused.name, outer.name));
        fused.name = name;
        fused.extent = fused.extent.zip(outer.extent).map(|(a, b)| a * b);
        fused.is_reduction |= outer.is_reduction;
        fused.is_inner |= outer.is_inner;
    }

    /// Mostly keeps the order of reduction loops where it matters; the rest tests the refusal.
    fn reorder(&mut self, rng: &mut Rng) {
        let mut reductions = self
            .loops
            .clone()
            .into_iter()
            .filter(|each| each.is_reduction);
        rng.shuffle(&mut self.loops);
        if !self.is_commutative && chance(rng, 85) {
            self.loops
                .iter_mut()
                .filter(|each| each.is_reduction)
                .zip(&mut reductions)
                .for_each(|(place, each)| *place = each);
        }
        let names: Vec<&str> = self.loops.iter().map(|each| each.name.as_str()).collect();
        self.directives
            .push(format!("reorder({})", names.join(", ")));
    }

    /// Directives on the finished loops that change no region. The stage reads `arrays`.
    pub(super) fn hints(&self, rng: &mut Rng, arrays: &[&str]) -> Vec<String> {
        let mut hints = Vec::new();
        let Some(position) = self.any(rng, |each| !each.is_expanded && each.runner == Runner::Host)
        else {
            return hints;
        };
        let name = &self.loops[position].name;
        match rng.u32(..40) {
            0..=2 => hints.push(format!("never_partition({name})")),
            3 | 4 => hints.push("never_partition_all()".to_owned()),
            5..=7 => hints.push("always_partition_all()".to_owned()),
            8 if chance(rng, 40) => hints.push(format!("partition({name}, always)")),
            _ => {}
        }
        let is_in_vector = self
            .directives
            .iter()
            .filter_map(|each| each.strip_prefix("vectorize("))
            .any(|arguments| {
                let mut around = self.loops[position + 1..].iter();
                around.any(|each| arguments.starts_with(&each.name))
            });
        if !arrays.is_empty() && chance(rng, if is_in_vector { 1 } else { 15 }) {
            let array = pick(rng, arrays);
            let from = pick(rng, &self.loops[position..]).name;
            let distance = pick(rng, &["1", "2", "-1", "1000", "step"]);
            hints.push(format!("prefetch({array}, {name}, {from}, {distance})"));
        }
        hints
    }

    /// Says whether the stage is atomic afterwards.
    pub(super) fn try_atomic(&mut self, rng: &mut Rng, percent: u32) -> bool {
        if self.may_be_atomic && !self.is_atomic && chance(rng, percent) {
            self.is_atomic = true;
            self.directives.push("atomic()".to_owned());
        }
        self.is_atomic
    }

    /// Makes some loops parallel, vectorized or unrolled.
    pub(super) fn set_kinds(&mut self, rng: &mut Rng) {
        let may_race = self.try_atomic(rng, 20) || chance(rng, 4);
        let innermost_gpu = self
            .loops
            .iter()
            .position(|each| each.runner != Runner::Host);
        let is_on_gpu = self.runner != Runner::Host || innermost_gpu.is_some();
        let around_threads: Vec<String> = innermost_gpu.map_or_else(Vec::new, |position| {
            self.loops[position..]
                .iter()
                .map(|each| each.name.clone())
                .collect()
        });
        for (kind, percent) in [
            ("vectorize", 55),
            ("vectorize", 8),
            ("unroll", 25),
            ("parallel", if is_on_gpu { 0 } else { 25 }),
            ("serial", 2),
        ] {
            let suits = |each: &Loop| {
                each.is_serial()
                    && !around_threads.contains(&each.name)
                    && (kind == "unroll" || may_race || !each.is_reduction)
            };
            let innermost = self
                .loops
                .iter()
                .position(suits)
                .filter(|_| kind == "vectorize" && chance(rng, 80));
            let Some(position) = innermost
                .or(self.any(rng, suits))
                .filter(|_| chance(rng, percent))
            else {
                continue;
            };
            let (name, tail) = (self.loops[position].name.clone(), self.tail(rng, position));
            let whole = self.loops[position].extent.filter(|_| chance(rng, 70));
            let factor = whole.unwrap_or_else(|| {
                pick(
                    rng,
                    if kind == "vectorize" && !is_on_gpu {
                        &[2, 3, 4, 8, 8, 16, 32, 64]
                    } else {
                        &[2, 2, 3, 4]
                    },
                )
            });
            let is_expanded = matches!(kind, "vectorize" | "unroll");
            let copies = if kind == "unroll" {
                factor * 2
            } else {
                factor.div_ceil(4).max(2)
            };
            if is_expanded && self.copies * copies > MOST_COPIES {
                continue;
            }
            self.copies *= if is_expanded { copies } else { 1 };
            self.loops[position].is_parallel = kind == "parallel";
            if whole.is_some() || kind == "serial" || (kind == "parallel" && rng.bool()) {
                self.loops[position].is_expanded = is_expanded;
                self.directives.push(format!("{kind}({name})"));
            } else {
                self.loops[position].extent = self.loops[position]
                    .extent
                    .map(|extent| extent.div_ceil(factor));
                self.directives
                    .push(format!("{kind}({name}, {factor}{tail})"));
            }
        }
    }
}
