//! Random algorithms: inputs, domains, funcs and their updates.

use fastrand::Rng;

use super::expr::{self, Expr, Leaves, Type, chance, is_float, pick};

pub(super) const VARIABLES: [&str; 3] = ["x", "y", "c"];
const BOUNDARIES: &[&str] = &[
    "repeat_edge($)",
    "repeat_edge($)",
    "repeat_edge($)",
    "repeat_image($)",
    "mirror_image($)",
    "mirror_interior($)",
    "constant_exterior($, 7)",
];

/// An input or a func.
#[derive(Clone)]
pub(super) struct Array {
    pub name: String,
    pub variables: Vec<&'static str>,
    pub types: Vec<Type>,
    /// None for an input.
    pub stages: Vec<Stage>,
    pub is_output: bool,
    /// Whether each point costs a pass over the whole image, so that it must not be recomputed much.
    pub is_heavy: bool,
    /// In a tight pipeline, how far past the output's end it is read in `x` and `y`.
    pub margin: [i32; 2],
}

#[derive(Clone, Default)]
pub(super) struct Stage {
    pub variables: Vec<&'static str>,
    pub axes: Vec<String>,
    /// Each array read, and how far ahead.
    pub reads: Vec<(usize, [i32; 2])>,
    /// Whether its reduction loops may be regrouped without changing a bit.
    pub is_associative: bool,
    /// Whether they may be reordered as well.
    pub is_commutative: bool,
}

pub(super) struct Algorithm {
    pub arrays: Vec<Array>,
    /// The domains and definitions.
    pub lines: Vec<Expr>,
    /// Whether it is all stencils over inputs that are only just large enough.
    pub is_tight: bool,
    /// Whether it has `fast_math`.
    pub is_fast: bool,
    /// The funcs that fail at some points, and are read only under a `where` that skips those.
    pub partial_funcs: Vec<String>,
}

pub(super) struct Writer<'a> {
    pub rng: &'a mut Rng,
    pub algorithm: Algorithm,
    pub is_for_gpu: bool,
    /// The definition being written.
    pub stage: Stage,
    /// The axes in scope, each with its greatest value if that is constant.
    pub axes: Vec<(String, Option<i32>)>,
    /// What the next reads must be of, so that nothing is left unused.
    pub owed: Vec<usize>,
    domains: usize,
}

pub(super) fn generate(rng: &mut Rng, is_for_gpu: bool) -> Algorithm {
    let is_fast = chance(rng, 15);
    let algorithm = Algorithm {
        arrays: Vec::new(),
        lines: Vec::from_iter(is_fast.then(|| Expr::text("fast_math"))),
        is_tight: chance(rng, if is_for_gpu { 45 } else { 25 }),
        is_fast,
        partial_funcs: Vec::new(),
    };
    let mut writer = Writer {
        rng,
        algorithm,
        is_for_gpu,
        stage: Stage::default(),
        axes: Vec::new(),
        owed: Vec::new(),
        domains: 0,
    };
    for index in 0..writer.rng.usize(1..=2) {
        writer.input(index);
    }
    for index in 0..writer.rng.usize(0..=4) {
        writer.func(format!("f{index}"), false);
    }
    if chance(writer.rng, 10) {
        writer.func("side".to_owned(), true);
    }
    writer.func("out".to_owned(), true);
    writer.algorithm.measure_margins();
    writer.algorithm
}

impl Algorithm {
    fn measure_margins(&mut self) {
        for consumer in (0..self.arrays.len()).rev() {
            let Array { margin, stages, .. } = self.arrays[consumer].clone();
            for (producer, ahead) in stages.into_iter().flat_map(|stage| stage.reads) {
                let known = self.arrays[producer].margin;
                self.arrays[producer].margin =
                    [0, 1].map(|side| known[side].max(margin[side] + ahead[side]));
            }
        }
    }

    /// Whether `consumer` needs an array that is `wanted`, directly or not.
    pub(super) fn depends(&self, consumer: usize, wanted: &impl Fn(usize) -> bool) -> bool {
        let mut reads = self.arrays[consumer]
            .stages
            .iter()
            .flat_map(|stage| &stage.reads);
        reads.any(|&(producer, _)| wanted(producer) || self.depends(producer, wanted))
    }
}

impl Writer<'_> {
    fn rank(&mut self) -> usize {
        if self.algorithm.is_tight {
            2
        } else {
            pick(self.rng, &[2, 2, 2, 2, 2, 1, 1, 3])
        }
    }

    fn input(&mut self, index: usize) {
        let variables = VARIABLES[..self.rank()].to_vec();
        let types = vec![self.any_type()];
        let input = Array {
            name: format!("in{index}"),
            variables,
            types,
            stages: Vec::new(),
            is_output: false,
            is_heavy: false,
            margin: [0; 2],
        };
        self.algorithm.arrays.push(input.clone());
        if !self.algorithm.is_tight {
            let name = format!("edge{index}");
            let boundary = pick(self.rng, BOUNDARIES).replace('$', &input.name);
            self.algorithm
                .lines
                .push(Expr::text(format!("func {name} = {boundary}")));
            let stage = Stage {
                variables: input.variables.clone(),
                reads: vec![(self.algorithm.arrays.len() - 1, [0; 2])],
                ..Stage::default()
            };
            self.algorithm.arrays.push(Array {
                name,
                stages: vec![stage],
                ..input
            });
        }
    }

    pub(super) fn readable(&self) -> Vec<usize> {
        let is_readable = |(_, array): &(usize, &Array)| {
            !array.is_output && (self.algorithm.is_tight || !array.stages.is_empty())
        };
        self.algorithm
            .arrays
            .iter()
            .enumerate()
            .filter(is_readable)
            .map(|(index, _)| index)
            .collect()
    }

    fn func(&mut self, name: String, is_output: bool) {
        let rank = if !is_output && !self.algorithm.is_tight && chance(self.rng, 3) {
            0
        } else {
            self.rank()
        };
        let types = (0..if chance(self.rng, 15) { 2 } else { 1 })
            .map(|_| self.any_type())
            .collect();
        let mut array = Array {
            name,
            variables: VARIABLES[..rank].to_vec(),
            types,
            stages: Vec::new(),
            is_output,
            is_heavy: false,
            margin: [0; 2],
        };
        let stages = || self.algorithm.arrays.iter().flat_map(|array| &array.stages);
        let mut unread = self.readable();
        unread.retain(|index| {
            stages().all(|stage| stage.reads.iter().all(|(read, _)| read != index))
        });
        self.owed = unread
            .into_iter()
            .filter(|_| is_output || chance(self.rng, 65))
            .collect();

        let mut keyword = if is_output { "" } else { "func " };
        let head = format!("{}({})", array.name, array.variables.join(", "));
        // What an output held before is arbitrary, so sums that start from it would round.
        let starts_undefined = array.types.len() == 1 && !self.is_fast() && chance(self.rng, 8);
        if starts_undefined {
            self.begin(array.variables.clone());
            let template = format!("{keyword}{head} = undef({})", array.types[0]);
            self.end(&mut array, template, Vec::new());
            keyword = "";
        }

        self.begin(array.variables.clone());
        let mut values = self.values(&array.types);
        while !self.owed.is_empty() {
            let extra = self.read();
            let extra = self.convert(extra, values[0].ty);
            values[0] = Expr::new(extra.ty, "($ + $)", [values[0].clone(), extra]);
        }
        let updates = pick(self.rng, &[0, 0, 0, 0, 1, 1, 1, 2]);
        let mut value = tuple(values.len()).to_owned();
        if is_output && starts_undefined {
            value = format!("select($, $, undef({}))", array.types[0]);
            values.insert(0, expr::condition(self, 1));
        } else if is_output && self.wants_effect(3) {
            // Each point of an output is computed, so a run fails exactly when the reference does.
            let template = "require(x != offset + 14, $, \"too wide\", x)";
            values[0] = Expr::new(values[0].ty, template, [values[0].clone()]);
        }
        self.end(&mut array, format!("{keyword}{head} = {value}"), values);
        for _ in 0..updates {
            self.update(&mut array);
        }
        self.algorithm.arrays.push(array);
    }

    fn begin(&mut self, variables: Vec<&'static str>) {
        self.stage = Stage {
            variables,
            ..Stage::default()
        };
        self.axes.clear();
    }

    fn end(&mut self, array: &mut Array, template: String, operands: Vec<Expr>) {
        self.algorithm.lines.push(Expr::new("", template, operands));
        self.stage.axes = self.axes.drain(..).map(|(name, _)| name).collect();
        array.stages.push(std::mem::take(&mut self.stage));
    }

    fn values(&mut self, types: &[Type]) -> Vec<Expr> {
        let value = |ty: &Type| {
            let depth = self.rng.u32(0..=2);
            expr::value(self, ty, depth)
        };
        types.iter().map(value).collect()
    }

    /// Declares a domain, and brings its axes into scope.
    pub(super) fn domain(&mut self, ranges: &[(String, Option<i32>)]) -> String {
        let name = format!("r{}", self.domains);
        self.domains += 1;
        let written: Vec<&str> = ranges.iter().map(|(range, _)| range.as_str()).collect();
        let text = if let [only] = written[..] {
            only.to_owned()
        } else {
            format!("({})", written.join(", "))
        };
        self.algorithm
            .lines
            .push(Expr::text(format!("domain {name} = {text}")));
        for (axis, (_, last)) in ["x", "y", "z"].iter().zip(ranges) {
            self.axes.push((
                if ranges.len() == 1 {
                    name.clone()
                } else {
                    format!("{name}.{axis}")
                },
                *last,
            ));
        }
        name
    }

    pub(super) fn small_ranges(&mut self) -> Vec<(String, Option<i32>)> {
        let rank = pick(self.rng, &[1, 1, 1, 2, 2, 2, 3]);
        let range = |_| {
            let (start, extent) = (self.rng.i32(-2..=1), self.rng.i32(1..=[9, 4, 2][rank - 1]));
            match self.rng.u32(..6) {
                _ if self.algorithm.is_tight => (format!("0..{extent}"), Some(extent - 1)),
                0 => (format!("{start}..offset"), None),
                1 if rank == 1 => (
                    format!("{start}..{}", pick(self.rng, &["3 * step", "35"])),
                    None,
                ),
                _ => (
                    format!("{start}..{}", start + extent),
                    Some(start + extent - 1),
                ),
            }
        };
        (0..rank).map(range).collect()
    }

    fn update(&mut self, array: &mut Array) {
        let mut point: Vec<String> = array
            .variables
            .iter()
            .map(|&variable| variable.to_owned())
            .collect();
        let is_free = !self.algorithm.is_tight && !point.is_empty();
        let may_be_heavy =
            is_free && !array.is_heavy && self.algorithm.arrays.iter().all(|array| !array.is_heavy);
        let kind = self.rng.u32(..10);
        let moved = self.rng.usize(..point.len().clamp(1, 2));
        let others = array
            .variables
            .iter()
            .enumerate()
            .filter(|&(position, _)| position != moved)
            .map(|(_, variable)| *variable);
        self.begin(others.collect());
        let mut previous = None;
        match kind {
            0 | 1 if is_free && (may_be_heavy || !array.is_output) => {
                let end = if may_be_heavy {
                    ["width", "height"][moved]
                } else {
                    "6"
                };
                array.is_heavy |= may_be_heavy;
                let axis = self.domain(&[(format!("1..{end}"), None)]);
                let (here, step) = if self.rng.bool() {
                    (axis, "- 1")
                } else {
                    (format!("{end} - 1 - {axis}"), "+ 1")
                };
                point[moved] = format!("{here} {step}");
                previous = Some(point.join(", "));
                point[moved] = here;
            }
            2..=4 if is_free && !array.is_output => {
                let is_heavy = may_be_heavy && point.len() == 1;
                array.is_heavy |= is_heavy;
                let whole = ["0..width", "0..height"].map(|range| (range.to_owned(), None));
                let ranges = if is_heavy {
                    whole.to_vec()
                } else {
                    self.small_ranges()
                };
                self.domain(&ranges);
                point[moved] = self.scattered();
                let mut other = point.clone();
                if chance(self.rng, 30) {
                    let [first, second] = [point[moved].clone(), self.scattered()];
                    point[moved] = format!("scatter({first}, {second})");
                    other[moved] = format!("gather({second}, {first})");
                } else if chance(self.rng, 30) {
                    other[moved] = self.scattered();
                }
                previous = (other != point).then(|| other.join(", "));
            }
            _ => {
                self.begin(array.variables.clone());
                if kind != 5 {
                    let ranges = self.small_ranges();
                    self.domain(&ranges);
                }
            }
        }
        self.assignment(array, &point.join(", "), previous);
    }

    /// A coordinate that an update writes to.
    fn scattered(&mut self) -> String {
        let (first, last) = (
            self.axes[0].0.clone(),
            self.axes[self.axes.len() - 1].0.clone(),
        );
        match self.rng.u32(..7) {
            0 => first,
            1 => format!("2 * {first} + {}", self.rng.i32(0..=2)),
            2 => format!("{first} + {} * {last}", self.rng.i32(1..=5)),
            3 => format!("{last} / 2"),
            4 => self.rng.i32(0..3).to_string(),
            _ => format!("clamp({}, 0, 7)", self.read().cast("i32")),
        }
    }

    /// Ends an update of `point`, which builds on the value there or else at `previous`.
    fn assignment(&mut self, array: &mut Array, point: &str, previous: Option<String>) {
        let old = |element: usize| {
            let suffix = if array.types.len() > 1 {
                format!("[{element}]")
            } else {
                String::new()
            };
            format!(
                "{}({}){suffix}",
                array.name,
                previous.as_deref().unwrap_or(point)
            )
        };
        let mut operands = self.values(&array.types);
        if point.contains("scatter") {
            let both = [operands[0].clone(), expr::value(self, array.types[0], 1)];
            operands[0] = Expr::new(array.types[0], "gather($, $)", both);
        }
        if let Some((axis, _)) = self.axes.first() {
            operands[0] = Expr::new(
                "",
                format!("($ + {}({axis}))", array.types[0]),
                [operands[0].clone()],
            );
        }
        let condition = self.filter(&mut operands[0], array.types[0]);
        let has_floats = array.types.iter().any(|ty| is_float(ty));
        let is_exact = previous.is_none() && (!has_floats || self.is_fast());
        let value = match self.rng.u32(..10) {
            4 | 5 if has_floats && array.types.len() == 1 && previous.is_none() => {
                // With no zero among the terms, whose sign could differ, any order gives one result.
                (self.stage.is_associative, self.stage.is_commutative) = (true, true);
                let form = pick(self.rng, &["max(@, abs($) + 1.0)", "min(-1.0 - abs($), @)"]);
                form.replace('@', &old(0))
            }
            0..=3 if array.types.len() == 2 => {
                self.stage.is_associative = is_exact && !has_floats;
                operands = vec![
                    Expr::text(operands[0].to_string()),
                    Expr::text(operands[0].to_string()),
                    operands[1].clone(),
                ];
                format!(
                    "select($ {} {}, ($, $), ({}, {}))",
                    pick(self.rng, &["<", "<=", ">", ">="]),
                    old(0),
                    old(0),
                    old(1)
                )
            }
            kind => {
                (self.stage.is_associative, self.stage.is_commutative) =
                    (is_exact && kind < 8, is_exact && kind < 8);
                let combine = |(element, ty): (usize, &Type)| {
                    let forms: &[&str] = match kind {
                        0..8 if is_float(ty) => &["@ + $", "@ - $", "max(@, $)"],
                        0..8 => &[
                            "@ + $",
                            "@ + $",
                            "$ + @",
                            "@ - $",
                            "@ * $",
                            "min(@, $)",
                            "max($, @)",
                            "@ | $",
                            "@ + $",
                            "@ & $",
                            "@ ^ $",
                        ],
                        _ if self.is_fast() && is_float(ty) => &["$ - @", "$"],
                        _ => &["@ * 3 + $", "$ - @", "$"],
                    };
                    pick(self.rng, forms).replace('@', &old(element))
                };
                let elements: Vec<String> = array.types.iter().enumerate().map(combine).collect();
                format!("({})", elements.join(", "))
            }
        };
        let mut template = format!("{}({point}) = {value}", array.name);
        if let Some(condition) = condition {
            template += " where $";
            operands.push(condition);
        }
        self.end(array, template, operands);
    }

    /// Perhaps a `where` for an update, in which case `term` may come to depend on its protection.
    fn filter(&mut self, term: &mut Expr, ty: Type) -> Option<Expr> {
        if !chance(self.rng, 28) {
            return None;
        }
        if self.wants_effect(15) {
            let (read, condition) = self.partial_func();
            *term = Expr::new("", "($ + $)", [term.clone(), self.convert(read, ty)]);
            return Some(condition);
        }
        let condition = match !self.axes.is_empty() && chance(self.rng, 60) {
            true if chance(self.rng, 25) => {
                let joint = pick(self.rng, &["&&", "||"]);
                Expr::new(
                    "bool",
                    format!("{} {joint} {}", self.limit(), self.limit()),
                    [],
                )
            }
            true => Expr::new("bool", self.limit(), []),
            false => expr::condition(self, 1),
        };
        if self.wants_effect(30) {
            *term = self.demanding(term.clone(), ty, &condition);
        }
        Some(condition)
    }
}

fn tuple(count: usize) -> &'static str {
    if count == 1 { "$" } else { "($, $)" }
}
