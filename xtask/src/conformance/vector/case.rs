//! One generated function, and the random parts that it is made of.

use std::fmt::{self, Display};

use fastrand::Rng;

/// What is generated, and the function that writes it.
pub type Generator = (&'static str, fn(&mut Case));

pub const NUMBERS: &[&str] = &["i8", "i16", "i32", "i64", "f32", "f64"];
pub const LANES: &[&str] = &["i1", "i8", "i16", "i32", "i64", "index", "f32", "f64"];
pub const FLOATS: &[&str] = &["f32", "f64"];

#[derive(Clone)]
pub struct Vector {
    pub shape: Vec<usize>,
    pub lane: &'static str,
}

impl Vector {
    pub fn shaped(&self, shape: &[usize]) -> Self {
        Self {
            shape: shape.to_vec(),
            lane: self.lane,
        }
    }

    pub fn of(&self, lane: &'static str) -> Self {
        Self {
            shape: self.shape.clone(),
            lane,
        }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The bare lane when there are no dimensions.
    pub fn or_scalar(&self) -> String {
        if self.shape.is_empty() {
            self.lane.to_owned()
        } else {
            self.to_string()
        }
    }

    /// Such as `2x3xf32`.
    pub fn inside(&self) -> String {
        self.shape
            .iter()
            .map(|size| format!("{size}x"))
            .chain([self.lane.to_owned()])
            .collect()
    }
}

impl Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "vector<{}>", self.inside())
    }
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// The map from `inputs` dimensions to these, where `None` is the constant 0.
pub fn map(inputs: usize, results: impl IntoIterator<Item = Option<usize>>) -> String {
    let results = results
        .into_iter()
        .map(|result| result.map_or("0".to_owned(), |dimension| format!("d{dimension}")));
    format!(
        "affine_map<({}) -> ({})>",
        list((0..inputs).map(|dimension| format!("d{dimension}"))),
        list(results)
    )
}

pub struct Case {
    pub generator: &'static str,
    pub rng: Rng,
    number: usize,
    globals: String,
    /// The name, type and value of each.
    arguments: Vec<(String, String, String)>,
    body: String,
    values: usize,
}

impl Case {
    pub fn new(number: usize, &(generator, write): &Generator, rng: Rng) -> Self {
        let (globals, arguments, body, values) = Default::default();
        let mut case = Self {
            generator,
            rng,
            number,
            globals,
            arguments,
            body,
            values,
        };
        write(&mut case);
        case
    }

    pub fn name(&self) -> String {
        format!("{}_{}", self.generator, self.number)
    }

    pub fn fresh(&mut self) -> String {
        self.values += 1;
        format!("%v{}_{}", self.number, self.values)
    }

    pub fn line(&mut self, text: impl Display) {
        self.body += &format!("  {text}\n");
    }

    /// Appends an op with one result, and names that.
    pub fn value(&mut self, op: impl Display) -> String {
        let name = self.fresh();
        self.line(format!("{name} = {op}"));
        name
    }

    pub fn print(&mut self, value: &str, ty: impl Display) {
        self.line(format!("vector.print {value} : {ty}"));
    }

    /// Appends an op, and prints its result.
    pub fn show(&mut self, op: String, ty: impl Display) {
        let value = self.value(op);
        self.print(&value, ty);
    }

    /// Most inputs are arguments, so that neither compiler can fold the op away.
    pub fn given(&mut self, literal: String, ty: String) -> String {
        let constant = if ty == "i1" {
            literal
        } else {
            format!("{literal} : {ty}")
        };
        if self.rng.u8(..4) == 0 {
            return self.value(format!("arith.constant {constant}"));
        }
        let name = self.fresh();
        self.arguments.push((name.clone(), ty, constant));
        name
    }

    pub fn index(&mut self, value: impl Display) -> String {
        self.given(value.to_string(), "index".to_owned())
    }

    /// Floats are small powers of two, whose sums and products are exact in any order.
    fn literal(&mut self, lane: &str) -> String {
        match lane {
            "i1" => self.rng.bool().to_string(),
            "i8" => self.rng.i8(..).to_string(),
            "i16" => self.rng.i16(..).to_string(),
            "i32" | "index" => self.rng.i32(..).to_string(),
            "i64" => self.rng.i64(..).to_string(),
            _ => self
                .choose(&[
                    "-4.0", "-2.0", "-1.0", "-0.5", "0.25", "0.5", "1.0", "2.0", "4.0",
                ])
                .to_owned(),
        }
    }

    pub fn dense(
        &mut self,
        shape: &[usize],
        literal: &mut dyn FnMut(&mut Self) -> String,
    ) -> String {
        match shape.split_first() {
            Some((&size, inner)) => {
                format!("[{}]", list((0..size).map(|_| self.dense(inner, literal))))
            }
            None => literal(self),
        }
    }

    pub fn input(&mut self, ty: &Vector) -> String {
        let lanes = self.dense(&ty.shape, &mut |case| case.literal(ty.lane));
        self.given(format!("dense<{lanes}>"), ty.to_string())
    }

    pub fn input_or_scalar(&mut self, ty: &Vector) -> String {
        if !ty.shape.is_empty() {
            return self.input(ty);
        }
        let literal = self.literal(ty.lane);
        self.given(literal, ty.lane.to_owned())
    }

    /// A memref with the shape of `contents`, full of random numbers.
    pub fn memory(&mut self, contents: &Vector) -> String {
        let (name, inside, elements) = (
            self.name(),
            contents.inside(),
            self.dense(&contents.shape, &mut |case| case.literal(contents.lane)),
        );
        self.globals += &format!(
            "memref.global \"private\" @{name}_data : memref<{inside}> = dense<{elements}>\n"
        );
        self.value(format!("memref.get_global @{name}_data : memref<{inside}>"))
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Lower ranks get longer dimensions, so that some rows span several registers.
    pub fn vector(
        &mut self,
        ranks: std::ops::RangeInclusive<usize>,
        lanes: &[&'static str],
    ) -> Vector {
        let rank = self.rng.usize(ranks);
        let longest = [1, 37, 9, 5].get(rank).copied().unwrap_or(3);
        Vector {
            shape: (0..rank).map(|_| self.rng.usize(1..=longest)).collect(),
            lane: self.choose(lanes),
        }
    }

    pub fn permutation(&mut self, length: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..length).collect();
        self.rng.shuffle(&mut order);
        order
    }
}

/// A program that runs each case in turn.
pub fn program(cases: &[Case]) -> String {
    let (mut functions, mut calls) = (String::new(), String::new());
    for case @ Case {
        globals,
        arguments,
        body,
        ..
    } in cases
    {
        let (name, parameters) = (
            case.name(),
            list(
                arguments
                    .iter()
                    .map(|(name, ty, _)| format!("{name}: {ty}")),
            ),
        );
        functions += &format!("{globals}func.func @{name}({parameters}) {{\n{body}  return\n}}\n");
        calls.extend(
            arguments
                .iter()
                .map(|(name, _, constant)| format!("  {name} = arith.constant {constant}\n")),
        );
        let (names, types) = (
            list(arguments.iter().map(|argument| &argument.0)),
            list(arguments.iter().map(|argument| &argument.1)),
        );
        calls += &format!("  call @{name}({names}) : ({types}) -> ()\n");
    }
    format!("{functions}func.func @main() {{\n{calls}  return\n}}\n")
}
