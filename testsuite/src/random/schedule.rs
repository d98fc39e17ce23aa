//! Random schedules. They follow the rules closely enough that most are legal, and not exactly,
//! so that the compiler's refusals are tested too.

use fastrand::Rng;

use super::algorithm::{Algorithm, Array, Stage};
use super::expr::{chance, pick};
use super::gpu::Runner;
use super::loops::{Loop, Nest};

/// A loop that a func could be computed at.
#[derive(Clone, PartialEq)]
struct Site {
    func: String,
    name: String,
    is_parallel: bool,
    runner: Runner,
    copies: u32,
}

/// The loops around a place, outermost first.
type Path = Vec<Site>;

/// A func that reads an array, and where it does.
type Use = (String, Path);

/// A func whose loops a later one may share.
struct Leader {
    array: usize,
    path: Path,
    nest: Nest,
}

struct Writer<'a> {
    rng: &'a mut Rng,
    algorithm: &'a Algorithm,
    is_for_gpu: bool,
    /// By array.
    uses: Vec<Vec<Use>>,
    leaders: Vec<Leader>,
    lines: Vec<String>,
}

pub(super) fn generate(rng: &mut Rng, algorithm: &Algorithm, is_for_gpu: bool) -> Vec<String> {
    let mut writer = Writer {
        rng,
        algorithm,
        is_for_gpu,
        uses: vec![Vec::new(); algorithm.arrays.len()],
        leaders: Vec::new(),
        lines: Vec::new(),
    };
    for (index, array) in algorithm.arrays.iter().enumerate().rev() {
        let mut uses = std::mem::take(&mut writer.uses[index]);
        if !uses.is_empty()
            && (algorithm.is_tight || !array.stages.is_empty())
            && chance(writer.rng, 12)
        {
            uses = writer.wrap(index, uses);
        }
        if !array.stages.is_empty() && (array.is_output || !uses.is_empty()) {
            writer.func(array, Some(index), &uses);
        }
    }
    for name in &algorithm.partial_funcs {
        if writer.rng.bool() {
            writer.say(name, "compute_root()");
        }
    }
    writer.lines
}

fn common(uses: &[Use]) -> Path {
    let paths = uses.iter().map(|(_, path)| path.clone());
    let shared = |a: Path, b: Path| {
        a.into_iter()
            .zip(b)
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a)
            .collect()
    };
    paths.reduce(shared).unwrap_or_default()
}

fn level(verb: &str, path: &[Site]) -> String {
    path.last().map_or(format!("{verb}_root()"), |site| {
        format!("{verb}_at({}, {})", site.func, site.name)
    })
}

fn runner(path: &[Site]) -> Runner {
    path.last().map_or(Runner::Host, |site| site.runner)
}

fn within(path: &[Site], func: &str, nest: &Nest) -> Path {
    let mut runner = nest.runner;
    let site = |each: &Loop| {
        runner = runner.max(each.runner);
        Site {
            func: func.to_owned(),
            name: each.name.clone(),
            is_parallel: each.is_parallel || each.runner != Runner::Host,
            runner,
            copies: nest.copies,
        }
    };
    path.iter()
        .cloned()
        .chain(nest.loops.iter().rev().map(site))
        .collect()
}

impl Writer<'_> {
    fn say(&mut self, subject: &str, directive: impl AsRef<str>) {
        self.lines.push(format!("{subject}.{}", directive.as_ref()));
    }

    /// Puts a wrapper between an array and some of its uses, and gives the uses that it has then.
    fn wrap(&mut self, index: usize, uses: Vec<Use>) -> Vec<Use> {
        let array = &self.algorithm.arrays[index];
        let consumer = Some(pick(self.rng, &uses).0).filter(|_| self.rng.bool());
        let is_clone = consumer.is_some() && !array.stages.is_empty() && self.rng.bool();
        let (name, directive) = (
            format!("{}_copy", array.name),
            if is_clone { "clone_in" } else { "in" },
        );
        self.lines.push(format!(
            "let {name} = {}.{directive}({})",
            array.name,
            consumer.as_deref().unwrap_or("")
        ));
        let (wrapped, mut direct): (Vec<Use>, Vec<Use>) = uses
            .into_iter()
            .partition(|(func, _)| consumer.as_ref().is_none_or(|only| only == func));
        let mut wrapper = Array {
            name,
            ..array.clone()
        };
        if !is_clone {
            wrapper.stages = vec![Stage {
                variables: array.variables.clone(),
                reads: vec![(index, [0; 2])],
                ..Stage::default()
            }];
        }
        self.func(&wrapper, None, &wrapped);
        direct.append(&mut self.uses[index]);
        direct
    }

    /// `index` is the array's own, unless a directive made it.
    fn func(&mut self, array: &Array, index: Option<usize>, uses: &[Use]) {
        let mut path = if array.is_output {
            Path::new()
        } else {
            common(uses)
        };
        if !array.is_output
            && !array.is_heavy
            && chance(self.rng, if array.stages.len() == 1 { 30 } else { 10 })
        {
            if chance(self.rng, 10) {
                self.say(&array.name, "compute_inline()");
            }
            return array
                .stages
                .iter()
                .for_each(|stage| self.note_reads(stage, &array.name, &path));
        }
        if index.is_some_and(|index| chance(self.rng, 30) && self.follow(index, &path)) {
            return;
        }
        let deepest = if array.is_heavy {
            path.len().min(usize::from(!self.is_for_gpu))
        } else {
            path.len()
        };
        let innermost_block = path[..deepest]
            .iter()
            .rposition(|site| site.runner == Runner::Block);
        path.truncate(match innermost_block {
            Some(position) if self.rng.bool() => position + 1,
            _ => self.rng.usize(..=deepest),
        });
        if !array.is_output {
            self.say(&array.name, level("compute", &path));
            self.storage(array, index, &path);
        }
        for (position, stage) in array.stages.iter().enumerate() {
            let mut nest = Nest::new(
                stage,
                position > 0,
                path.last().map_or(1, |site| site.copies),
            );
            let subject = if position == 0 {
                array.name.clone()
            } else {
                format!("{}.update({})", array.name, position - 1)
            };
            nest.may_overrun = !array.is_output && !self.algorithm.is_tight;
            if !self.is_for_gpu || chance(self.rng, 35) {
                nest.reshape(self.rng);
            }
            if stage.is_associative
                && chance(self.rng, 35)
                && self.factor(array, stage, &subject, &mut nest, &path)
            {
                continue;
            }
            self.map_to_gpu(array, &mut nest, &path);
            let is_plain = self.finish_loops(&subject, &mut nest);
            if is_plain {
                let arrays = &self.algorithm.arrays;
                let read: Vec<_> = stage
                    .reads
                    .iter()
                    .map(|read| &*arrays[read.0].name)
                    .collect();
                for hint in nest.hints(self.rng, &read) {
                    self.say(&subject, hint);
                }
            }
            self.note_reads(stage, &array.name, &within(&path, &array.name, &nest));
            if let Some(array) = index.filter(|_| is_plain && position == 0) {
                self.leaders.push(Leader {
                    array,
                    path: path.clone(),
                    nest,
                });
            }
        }
    }

    /// In a GPU schedule, makes most stages kernels or parts of one.
    fn map_to_gpu(&mut self, array: &Array, nest: &mut Nest, path: &[Site]) {
        if !self.is_for_gpu {
            return;
        }
        nest.runner = runner(path);
        nest.may_be_atomic &= array.types.iter().all(|ty| ty.ends_with("32"));
        let may_launch = path.iter().all(|site| !site.is_parallel);
        match nest.runner {
            Runner::Host if may_launch && (array.name == "out" || chance(self.rng, 70)) => {
                nest.launch(self.rng)
            }
            Runner::Block if chance(self.rng, 80) => nest.spread(self.rng),
            _ => {}
        }
    }

    fn note_reads(&mut self, stage: &Stage, func: &str, path: &Path) {
        for (producer, _) in &stage.reads {
            self.uses[*producer].push((func.to_owned(), path.clone()));
        }
    }

    fn flush(&mut self, subject: &str, nest: &Nest, from: usize) {
        nest.directives[from..]
            .iter()
            .for_each(|directive| self.say(subject, directive));
    }

    /// Sets the loops' kinds, differently in a specialization perhaps. Says whether there is none.
    fn finish_loops(&mut self, subject: &str, nest: &mut Nest) -> bool {
        self.flush(subject, nest, 0);
        let (done, is_plain) = (nest.directives.len(), chance(self.rng, 90));
        let mut special = nest.clone();
        if !is_plain {
            let condition = pick(
                self.rng,
                &[
                    "width >= 8",
                    "height == 1",
                    "offset > 0",
                    "width % 4 == 0",
                    "step == 2 && width > 2",
                ],
            );
            let subject = format!("{subject}.specialize({condition})");
            special.set_kinds(self.rng);
            self.lines.push(subject.clone());
            self.flush(&subject, &special, done);
        }
        nest.set_kinds(self.rng);
        self.flush(subject, nest, done);
        if !is_plain && chance(self.rng, 8) {
            self.say(subject, "specialize_fail(\"not covered\")");
        }
        nest.loops
            .iter_mut()
            .zip(special.loops)
            .for_each(|(each, other)| each.is_parallel |= other.is_parallel);
        is_plain
    }

    fn storage(&mut self, array: &Array, index: Option<usize>, path: &[Site]) {
        let innermost_parallel = path
            .iter()
            .rposition(|site| site.is_parallel)
            .map_or(0, |position| position + 1);
        let stored = if chance(self.rng, 50) {
            self.rng.usize(innermost_parallel..=path.len())
        } else {
            path.len()
        };
        let mut variables = array.variables.clone();
        self.rng.shuffle(&mut variables);
        let reads_input = |index| {
            self.algorithm.depends(index, &|producer| {
                self.algorithm.arrays[producer].stages.is_empty()
            })
        };
        let is_on_host = runner(path) == Runner::Host;
        let is_shared = runner(&path[..stored]) == Runner::Block;
        let hoisted = self.rng.usize(innermost_parallel..=stored);
        let mut options = vec![
            (
                40 * u32::from(hoisted < stored),
                level("hoist_storage", &path[..hoisted]).replace("storage_at(", "storage("),
            ),
            (20 * u32::from(is_shared), "store_in(gpu_shared)".to_owned()),
            (
                100 * u32::from(stored < path.len()),
                level("store", &path[..stored]),
            ),
            (
                if !is_on_host || index.is_none_or(reads_input) || stored < path.len() {
                    0
                } else {
                    50
                },
                "memoize()".to_owned(),
            ),
            (4 * u32::from(is_on_host), "store_in(heap)".to_owned()),
            (6, "store_in(stack)".to_owned()),
            (
                2 * u32::from(path.is_empty() && array.types.len() == 1),
                "debug_to_file(\"dump.npy\")".to_owned(),
            ),
            (
                15 * u32::from(variables.len() > 1),
                format!("reorder_storage({})", variables.join(", ")),
            ),
        ];
        if let Some(variable) = variables.first() {
            let widens = u32::from(!self.algorithm.is_tight);
            let modulus = self.rng.u32(2..=8);
            let size = pick(self.rng, &["4", "24", "90", "90", "8 * step"]);
            options.extend([
                (5 * widens, format!("align_extent({variable}, {modulus})")),
                (4 * widens, format!("bound_extent({variable}, {size})")),
                (5, format!("bound_storage({variable}, {size} + 8)")),
                (
                    10,
                    format!("align_storage({variable}, {})", pick(self.rng, &[3, 4, 16])),
                ),
                (
                    8 * widens,
                    format!(
                        "align_bounds({variable}, {modulus}, {})",
                        self.rng.u32(..modulus)
                    ),
                ),
                (
                    4 * widens * u32::from(path.is_empty()),
                    format!("bound({variable}, -12, max(width, height) + 30)"),
                ),
                (
                    10 * u32::from(stored < path.len()),
                    format!(
                        "fold_storage({variable}, {})",
                        pick(self.rng, &[3, 4, 8, 16])
                    ),
                ),
            ]);
        }
        for (percent, directive) in options {
            if chance(self.rng, percent) {
                self.say(&array.name, directive);
            }
        }
    }

    /// Shares the loops of a func that is already scheduled, if one suits.
    fn follow(&mut self, index: usize, around_uses: &Path) -> bool {
        let array = &self.algorithm.arrays[index];
        let suits = |leader: &&Leader| {
            self.algorithm.arrays[leader.array].variables == array.variables
                && around_uses.starts_with(&leader.path)
                && around_uses
                    .iter()
                    .all(|site| site.func != self.algorithm.arrays[leader.array].name)
                && !self
                    .algorithm
                    .depends(leader.array, &|producer| producer == index)
        };
        let Some(leader) = self
            .leaders
            .iter()
            .rfind(suits)
            .filter(|leader| !leader.nest.loops.is_empty() && !array.is_heavy)
        else {
            return false;
        };
        let (name, path, nest) = (
            &self.algorithm.arrays[leader.array].name,
            leader.path.clone(),
            leader.nest.clone(),
        );
        self.say(&array.name, level("compute", &path));
        if !array.is_output {
            self.storage(array, None, &path);
        }
        self.flush(&array.name, &nest, 0);
        let shared = pick(self.rng, &nest.loops).name;
        let alignment = pick(
            self.rng,
            &["", ", align_start", ", align_end", ", no_align"],
        );
        self.say(
            &array.name,
            format!("compute_with({name}, {shared}{alignment})"),
        );
        self.note_reads(
            &array.stages[0],
            &array.name,
            &within(&path, &array.name, &nest),
        );
        array.stages[1..]
            .iter()
            .for_each(|stage| self.note_reads(stage, &array.name, &path));
        true
    }

    /// Applies `rfactor` to the stage, if it has a reduction loop.
    fn factor(
        &mut self,
        array: &Array,
        stage: &Stage,
        subject: &str,
        nest: &mut Nest,
        path: &Path,
    ) -> bool {
        let reductions: Vec<usize> = (0..nest.loops.len())
            .filter(|&position| nest.loops[position].is_reduction)
            .collect();
        let Some(&outermost) = reductions.last() else {
            return false;
        };
        let position = if stage.is_commutative || chance(self.rng, 10) {
            pick(self.rng, &reductions)
        } else {
            outermost
        };
        self.flush(subject, nest, 0);
        let partial = format!("partial{}", self.lines.len());
        self.lines.push(format!(
            "let {partial} = {subject}.rfactor({}, u)",
            nest.loops[position].name
        ));
        nest.directives.clear();

        let mut merging = nest.clone();
        let factored = std::mem::replace(&mut nest.loops[position], Loop::named("u", false));
        merging
            .loops
            .retain(|each| !each.is_reduction || each.name == factored.name);
        let missing = array
            .variables
            .iter()
            .filter(|variable| !stage.variables.contains(variable));
        merging
            .loops
            .extend(missing.map(|variable| Loop::named(variable, false)));
        self.map_to_gpu(array, &mut merging, path);
        self.finish_loops(subject, &mut merging);

        let mut path = within(path, &array.name, &merging);
        path.truncate(
            if array.is_heavy {
                0
            } else {
                self.rng.usize(..=path.len())
            }
            .max(path.len() - merging.loops.len()),
        );
        self.say(&partial, level("compute", &path));
        self.map_to_gpu(array, nest, &path);
        self.finish_loops(&format!("{partial}.update(0)"), nest);
        self.note_reads(stage, &partial, &within(&path, &partial, nest));
        true
    }
}
