//! The leaves of random expressions: reads at random coordinates, and inline reductions.

use fastrand::Rng;

use super::algorithm::{Array, VARIABLES, Writer};
use super::expr::{Expr, Leaves, chance, is_float, pick};

impl Writer<'_> {
    pub(super) fn index(&mut self) -> String {
        let axes = self.axes.iter().map(|(name, _)| name.as_str());
        let names: Vec<&str> = self
            .stage
            .variables
            .iter()
            .copied()
            .chain(axes)
            .chain(["offset"])
            .collect();
        pick(self.rng, &names).to_owned()
    }

    /// A coordinate for dimension `position`, and how far ahead of its variable it is at most.
    fn coordinate(&mut self, position: usize, may_read: bool) -> (Expr, i32) {
        let own = VARIABLES[position];
        if self.algorithm.is_tight {
            let ahead = self.rng.i32(0..=2);
            let (text, ahead) = match self.axes.get(position) {
                Some((axis, Some(last))) => (format!("{own} + {axis}"), *last),
                _ => (format!("{own} + {ahead}"), ahead),
            };
            return (Expr::text(text), ahead);
        }
        let base = if self.stage.variables.contains(&own) && chance(self.rng, 90) {
            own.to_owned()
        } else {
            self.index()
        };
        let (shift, other) = (self.rng.i32(-2..=2), self.index());
        let template = match self.rng.u32(..32) {
            0..=5 => return (Expr::new("i32", base, []), 0),
            6..=8 if !self.axes.is_empty() => format!("$ + {}", pick(self.rng, &self.axes).0),
            9 | 10 => format!("{} * $ + {shift}", pick(self.rng, &[2, 2, 3, -1])),
            11 | 12 => format!("($ + {shift}) / {}", pick(self.rng, &[2, 2, 3, 4, -2])),
            13 => format!("$ % {}", self.rng.i32(2..=5)),
            14 => pick(
                self.rng,
                &[
                    "clamp($, 1, 9)",
                    "min($, width - 2)",
                    "max($, offset)",
                    "width - 1 - $",
                    "i32(abs($ - 3))",
                    "($ ^ 1)",
                    "($ & -3)",
                    "($ | 2)",
                ],
            )
            .to_owned(),
            15 => format!("$ + {other}"),
            16 => format!("$ + select({other} % 2 == 0, {shift}, 1)"),
            17 => return (Expr::text(shift.to_string()), 0),
            18 if may_read => format!("$ + clamp({}, -1, 2)", self.read_with(false).cast("i32")),
            19 if may_read => {
                return (
                    Expr::new("i32", "i32(u8($) % 5)", [self.read_with(false)]),
                    0,
                );
            }
            _ => format!("$ + {shift}"),
        };
        (Expr::new("i32", template, [Expr::new("i32", base, [])]), 0)
    }

    pub(super) fn read(&mut self) -> Expr {
        self.read_with(true)
    }

    fn read_with(&mut self, may_nest: bool) -> Expr {
        let readable = self.readable();
        let recent = self
            .rng
            .usize(..readable.len())
            .max(self.rng.usize(..readable.len()));
        let source = self.owed.pop().unwrap_or(readable[recent]);
        let Array {
            name,
            variables,
            types,
            ..
        } = self.algorithm.arrays[source].clone();
        let (coordinates, ahead): (Vec<Expr>, Vec<i32>) = (0..variables.len())
            .map(|position| self.coordinate(position, may_nest))
            .unzip();
        self.stage.reads.push((
            source,
            [0, 1].map(|side| ahead.get(side).copied().unwrap_or(0)),
        ));
        let element = self.rng.usize(..types.len());
        let suffix = if types.len() > 1 {
            format!("[{element}]")
        } else {
            String::new()
        };
        Expr::new(
            types[element],
            format!(
                "{name}({}){suffix}",
                vec!["$"; coordinates.len()].join(", ")
            ),
            coordinates,
        )
    }

    /// A condition on a coordinate that reads are likely to use, so that it narrows their regions.
    pub(super) fn limit(&mut self) -> String {
        let axis = pick(self.rng, &self.axes).0;
        let coordinate = match chance(self.rng, 50) {
            true => format!("{} + {axis}", self.index()),
            false => axis,
        };
        let relation = pick(self.rng, &["<", "<", "<=", ">=", "!="]);
        let other = match chance(self.rng, 50) {
            true => self.count(),
            false => self.index(),
        };
        format!(
            "{coordinate} {relation} {}",
            pick(self.rng, &["0", "2", "width", "offset", &other])
        )
    }

    /// A small number that comes from memory, and not from the axes in scope.
    fn count(&mut self) -> String {
        let axes = std::mem::take(&mut self.axes);
        let read = self.read_with(false);
        self.axes = axes;
        format!("i32({read}){}", pick(self.rng, &[" % 7", " % 7", ""]))
    }

    /// A `select` on coordinates. It may be all that keeps a read of an input inside it.
    fn choice(&mut self) -> Expr {
        let other = self.read();
        let input = &self.algorithm.arrays[0];
        let (name, ty, rank) = (input.name.clone(), input.types[0], input.variables.len());
        if self.algorithm.is_tight || self.rng.bool() {
            let relation = pick(self.rng, &["<", "<=", ">=", "==", "!="]);
            let limit = pick(self.rng, &["0", "9", "offset", "width / 2", "width - 1"]);
            let template = format!("select({} {relation} {limit}, $, $)", self.index());
            let first = self.read().cast(other.ty);
            return Expr::new(other.ty, template, [first, other]);
        }
        let mut coordinates = Vec::new();
        let mut conditions = Vec::new();
        for dimension in 0..rank {
            let at = format!("{} + {}", self.index(), self.rng.i32(-2..=2));
            conditions.push(format!("{at} >= 0 && {at} < {name}.extent({dimension})"));
            coordinates.push(at);
        }
        self.stage.reads.push((0, [0; 2]));
        let (condition, point) = (conditions.join(" && "), coordinates.join(", "));
        Expr::new(
            ty,
            format!("select({condition}, {name}({point}), $)"),
            [other.cast(ty)],
        )
    }

    fn inline_reduction(&mut self) -> Expr {
        let ranges = self.small_ranges();
        let domain = self.domain(&ranges);
        let read = self.read();
        let (ty, axis) = (read.ty, self.axes[0].0.clone());
        let mut read = self.convert(read, ty);
        let mut filter = String::new();
        if chance(self.rng, 25) {
            let condition = Expr::new("bool", self.limit(), []);
            if self.wants_effect(30) && !(self.is_fast() && is_float(ty)) {
                read = self.demanding(read, ty, &condition);
            }
            filter = format!(" where {condition}");
        }
        self.axes.clear();
        let body = format!("{domain}, $ + {ty}({axis}){filter}");
        match pick(
            self.rng,
            &[
                "sum", "sum", "sum", "product", "minimum", "maximum", "argmin", "argmax",
            ],
        ) {
            name @ ("argmin" | "argmax") => Expr::new("i32", format!("{name}({body})[0]"), [read]),
            "product" if self.is_fast() && is_float(ty) => {
                Expr::new(ty, format!("sum({body})"), [read])
            }
            name => Expr::new(ty, format!("{name}({body})"), [read]),
        }
    }
}

impl Leaves for Writer<'_> {
    fn rng(&mut self) -> &mut Rng {
        self.rng
    }

    fn is_fast(&self) -> bool {
        self.algorithm.is_fast
    }

    fn is_for_gpu(&self) -> bool {
        self.is_for_gpu
    }

    fn leaf(&mut self) -> Expr {
        match self.rng.u32(..20) {
            _ if self.stage.reads.len() >= 4 => Expr::new("i32", self.index(), []),
            0..=2 => Expr::new("i32", self.index(), []),
            3 if self.axes.is_empty() => self.inline_reduction(),
            4 => self.choice(),
            _ => self.read(),
        }
    }
}
