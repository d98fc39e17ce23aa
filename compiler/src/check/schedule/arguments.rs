//! Reads a directive's arguments.

use sylvite_verifier::diag::{Diagnostic, Span};

use crate::check::diagnostics::{
    ArgumentsWrong, FactorNotPositive, OptionUnknown, TileListsDiffer,
};
use crate::pipeline::directive::{
    APIS, Api, Constant, Consumers, Integer, LoopLevel, Slices, Split, TAILS, Tail, Text,
};
use crate::pipeline::{ExprId, Name, Pipeline, ScalarType};
use crate::suggest::{Hint, closest, listed};

/// `.name(arguments)` as it is written, once `for` loops, constants and indices are expanded.
#[derive(Clone)]
pub(in crate::check) struct Call {
    pub name: Name,
    pub arguments: Vec<Argument>,
    /// From the name to the closing parenthesis.
    pub span: Span,
}

#[derive(Clone)]
pub(in crate::check) enum Argument {
    /// A loop, func or option such as `x`, `p.x`, `level[2]` or `round_up`: any name that is not
    /// a constant, param or extent. A loop-level constant becomes `root`, `inline`, or two names.
    Name(Name),
    /// An expression of constants, params and extents. `origin` is the constant it came from.
    Value {
        expr: ExprId,
        origin: Option<Span>,
        /// How it is written, if that is also the name of one of an input's variables.
        homonym: Option<Name>,
    },
    Text(Text),
    List(Vec<Argument>, Span),
}

impl Argument {
    /// The arguments with every list opened.
    pub(super) fn flatten(arguments: &[Self]) -> Vec<&Self> {
        let mut pending: Vec<&Self> = arguments.iter().rev().collect();
        let mut leaves = Vec::new();
        while let Some(argument) = pending.pop() {
            match argument {
                Self::List(items, _) => pending.extend(items.iter().rev()),
                _ => leaves.push(argument),
            }
        }
        leaves
    }

    pub(super) fn as_name(&self) -> Option<&Name> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }

    fn is_value(&self) -> bool {
        matches!(self, Self::Value { .. })
    }
}

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// The arguments that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub pipeline: &'a Pipeline,
    pub call: &'a Call,
    pub usage: &'static str,
    /// Every name that may be a loop's.
    pub loops: &'a [&'a str],
    pub rest: &'a [Argument],
}

impl<'a> Arguments<'a> {
    fn within(&self, rest: &'a [Argument]) -> Self {
        Self { rest, ..*self }
    }

    fn span_of(&self, argument: &Argument) -> Span {
        match argument {
            Argument::Name(Name { span, .. })
            | Argument::Text(Text { span, .. })
            | Argument::List(_, span) => *span,
            Argument::Value { expr, .. } => self.pipeline[*expr].span,
        }
    }

    pub(super) fn wrong<T>(&self, problem: impl Into<String>, at: Span) -> Parsed<T> {
        refuse(ArgumentsWrong {
            name: self.call.name.text.clone(),
            problem: problem.into(),
            usage: self.usage,
            at,
        })
    }

    fn take<T>(&mut self, wanted: &str, read: impl FnOnce(&'a Argument) -> Option<T>) -> Parsed<T> {
        let Some((argument, rest)) = self.rest.split_first() else {
            return self.wrong(format!("is missing {wanted}"), self.call.span);
        };
        self.rest = rest;
        match read(argument) {
            Some(value) => Ok(value),
            None => self.wrong(format!("needs {wanted} here"), self.span_of(argument)),
        }
    }

    pub(super) fn finish(&self) -> Parsed<()> {
        match self.rest.first() {
            Some(surplus) => self.wrong("has too many arguments", self.span_of(surplus)),
            None => Ok(()),
        }
    }

    /// What `read` gives, unless no argument is left.
    pub(super) fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        (!self.rest.is_empty()).then(|| read(self)).transpose()
    }

    pub(super) fn name(&mut self) -> Parsed<Name> {
        if let Some(value @ Argument::Value { homonym: None, .. }) = self.rest.first() {
            let problem = "needs a name here, but this is a value";
            return self.wrong(problem, self.span_of(value));
        }
        self.take("a name", |argument| match argument {
            Argument::Name(name) => Some(name.clone()),
            Argument::Value { homonym, .. } => homonym.clone(),
            _ => None,
        })
    }

    /// All that is left, as at least `least` names, in a list or not.
    pub(super) fn names(&mut self, least: usize) -> Parsed<Vec<Name>> {
        if let [Argument::List(items, _)] = self.rest {
            self.rest = items;
        }
        let mut names = Vec::new();
        while names.len() < least || !self.rest.is_empty() {
            names.push(self.name()?);
        }
        Ok(names)
    }

    /// An empty list is left for the scheduler to refuse, since it knows the consumers.
    pub(super) fn consumers(&mut self) -> Parsed<Consumers> {
        let (least, span) = match self.rest {
            [Argument::List(_, span)] => (0, *span),
            _ => (1, self.call.span),
        };
        let funcs = self.names(least)?;
        Ok(Consumers { funcs, span })
    }

    /// Pairs of a loop and a variable, written flat or as lists.
    pub(super) fn pairs(&mut self) -> Parsed<Vec<[Name; 2]>> {
        let leaves = Argument::flatten(std::mem::take(&mut self.rest));
        let name = |leaf| self.within(std::slice::from_ref(leaf)).name();
        let names: Vec<Name> = leaves.into_iter().map(name).collect::<Parsed<_>>()?;
        match names.as_chunks() {
            (pairs @ [_, ..], []) => Ok(pairs.to_vec()),
            _ => self.wrong("needs a new variable after each loop", self.call.span),
        }
    }

    /// `func, loop`, or the `root` or `inline` that a loop-level constant stands for.
    pub(super) fn level(&mut self) -> Parsed<LoopLevel> {
        let owner = self.name()?;
        match owner.text.as_str() {
            "root" if self.rest.is_empty() => return Ok(LoopLevel::Root),
            "inline" if self.rest.is_empty() => return Ok(LoopLevel::Inline),
            _ => {}
        }
        let mut name = self.name()?;
        if name.text == "Var.outermost" {
            name.text = LoopLevel::OUTERMOST.to_owned();
        }
        Ok(LoopLevel::Loop(owner, name))
    }

    pub(super) fn text(&mut self) -> Parsed<Text> {
        self.take("a string", |argument| match argument {
            Argument::Text(text) => Some(text.clone()),
            _ => None,
        })
    }

    pub(super) fn condition(&mut self) -> Parsed<ExprId> {
        let pipeline = self.pipeline;
        self.take(
            "a condition on params and extents",
            |argument| match *argument {
                Argument::Value { expr, .. } if pipeline[expr].ty == ScalarType::Bool => Some(expr),
                _ => None,
            },
        )
    }

    pub(super) fn integer(&mut self) -> Parsed<Integer> {
        let pipeline = self.pipeline;
        self.take("an integer that fits `i32`", |argument| match *argument {
            Argument::Value { expr, .. } if pipeline[expr].ty.is_integer() => {
                Some(match pipeline.integer(expr) {
                    Some(value) => Integer::Constant(Constant {
                        value: value.try_into().ok()?,
                        span: pipeline[expr].span,
                    }),
                    None => Integer::Dynamic(expr),
                })
            }
            _ => None,
        })
    }

    /// An integer that is positive if it is constant.
    pub(super) fn factor(&mut self) -> Parsed<Integer> {
        let origin = match self.rest.first() {
            Some(Argument::Value { origin, .. }) => *origin,
            _ => None,
        };
        match self.integer()? {
            Integer::Constant(Constant { value, span }) if value <= 0 => {
                refuse(FactorNotPositive {
                    name: self.call.name.text.clone(),
                    value,
                    at: span,
                    origin,
                })
            }
            factor => Ok(factor),
        }
    }

    /// An [`Self::integer`] or a [`Self::factor`] that is known now.
    pub(super) fn constant(&mut self, read: fn(&mut Self) -> Parsed<Integer>) -> Parsed<Constant> {
        match read(self)? {
            Integer::Constant(constant) => Ok(constant),
            Integer::Dynamic(expr) => self.wrong("needs a constant here", self.pipeline[expr].span),
        }
    }

    /// One of `choices`, in our spelling or Halide's: `round_up` or `TailStrategy.RoundUp`.
    pub(super) fn option<T: Copy>(
        &mut self,
        kind: &'static str,
        choices: &[(&str, T)],
    ) -> Parsed<(T, Span)> {
        let name = self.name()?;
        let words = || choices.iter().map(|(word, _)| *word);
        match choices.iter().find(|(word, _)| spells(&name, word)) {
            Some(&(_, value)) => Ok((value, name.span)),
            None => refuse(OptionUnknown {
                kind,
                choices: listed(words()),
                suggestion: Hint::among(&name.text, words()),
                at: name.span,
                name: name.text,
            }),
        }
    }

    /// All that is left: one of `choices` for every loop, or pairs of a loop and one.
    pub(super) fn per_loop<T: Copy>(
        &mut self,
        kind: &'static str,
        choices: &[(&str, T)],
    ) -> Parsed<Vec<(Option<Name>, T)>> {
        let leaves = Argument::flatten(std::mem::take(&mut self.rest));
        let read = |leaf| self.within(std::slice::from_ref(leaf));
        let pair = |pair: &[&'a Argument]| match *pair {
            [name, choice] => Ok((
                Some(read(name).name()?),
                read(choice).option(kind, choices)?.0,
            )),
            _ => Ok((None, read(pair[0]).option(kind, choices)?.0)),
        };
        leaves.chunks(2).map(pair).collect()
    }

    fn tail(&mut self) -> Parsed<Option<(Tail, Span)>> {
        self.optional(|arguments| arguments.option("tail strategy", TAILS))
    }

    pub(super) fn slices(&mut self) -> Parsed<Slices> {
        Ok(Slices {
            factor: self.factor()?,
            tail: self.tail()?,
        })
    }

    pub(super) fn api(&mut self) -> Parsed<Api> {
        let chosen = self.optional(|arguments| arguments.option("device API", APIS))?;
        Ok(chosen.and_then(|(api, span)| Some((api?, span))))
    }

    /// Takes the last argument as a device API, unless it is meant as a loop or a tail strategy.
    pub(super) fn trailing_api(&mut self) -> Parsed<Api> {
        let is_tail = |name| TAILS.iter().any(|(tail, _)| spells(name, tail));
        let is_api = match self.rest {
            [sizes @ .., Argument::Name(tail), Argument::Name(_)]
                if is_tail(tail) && sizes.iter().any(|size| !matches!(size, Argument::Name(_))) =>
            {
                true
            }
            [_, .., Argument::Name(last)] => !is_tail(last) && resembles_api(last, self.loops),
            _ => false,
        };
        let (others, last) = self.rest.split_at(self.rest.len() - usize::from(is_api));
        self.rest = others;
        self.within(last).api()
    }

    /// All that is left, as the sides of a tile.
    pub(super) fn tiling(&mut self) -> Parsed<Vec<Split>> {
        let mut columns = self.tile_columns()?;
        if columns.len() == 3 {
            columns.insert(0, columns[0]);
        }
        let rest = std::mem::take(&mut self.rest);
        let side = |side: usize| {
            let cell = |column: usize| self.within(&columns[column][side..]);
            let mut tails = self.within(match rest {
                [Argument::List(tails, _)] => tails.get(side..=side).unwrap_or(rest),
                _ => rest,
            });
            let split = Split {
                old: cell(0).name()?,
                outer: cell(1).name()?,
                inner: cell(2).name()?,
                slices: Slices {
                    factor: cell(3).factor()?,
                    tail: tails.tail()?,
                },
            };
            tails.finish().map(|()| split)
        };
        (0..columns[0].len()).map(side).collect()
    }

    /// Takes the loops, one or two columns of new names, and the factors: each a list, or flat.
    fn tile_columns(&mut self) -> Parsed<Vec<&'a [Argument]>> {
        let all = self.rest;
        let lists: Vec<(&[Argument], Span)> = all
            .iter()
            .map_while(|argument| match argument {
                Argument::List(items, span) => Some((&items[..], *span)),
                _ => None,
            })
            .collect();
        if let Some(&(_, at)) = lists.iter().find(|list| list.0.len() != lists[0].0.len()) {
            let lengths: Vec<String> = lists.iter().map(|list| list.0.len().to_string()).collect();
            return refuse(TileListsDiffer {
                name: self.call.name.text.clone(),
                lengths: lengths.join(", "),
                at,
            });
        }
        let columns: Vec<&[Argument]> = if lists.is_empty() {
            let names = all.iter().take_while(|each| !each.is_value()).count();
            let rank = all[names..]
                .iter()
                .take_while(|each| each.is_value())
                .count();
            self.rest = &all[names + rank..];
            all[..names + rank]
                .chunks(rank.max(1))
                .filter(|_| rank > 0)
                .collect()
        } else {
            let has_factors = |list: &(&[Argument], Span)| list.0.iter().any(Argument::is_value);
            let count = lists
                .iter()
                .position(has_factors)
                .map_or(0, |last| last + 1);
            self.rest = &all[count..];
            lists[..count].iter().map(|list| list.0).collect()
        };
        if !matches!(columns.len(), 3 | 4) || columns[columns.len() - 1].len() != columns[0].len() {
            let problem = "needs a loop, one or two new names and a factor for each dimension";
            return self.wrong(problem, self.call.span);
        }
        Ok(columns)
    }
}

pub(super) fn refuse<T>(diagnostic: impl Into<Diagnostic>) -> Parsed<T> {
    Err(Box::new(diagnostic.into()))
}

/// Whether `written` is `option` in our spelling or Halide's.
fn spells(written: &Name, option: &str) -> bool {
    let word = written.text.rsplit('.').next().unwrap_or_default();
    word.replace('_', "")
        .eq_ignore_ascii_case(&option.replace('_', ""))
}

fn resembles_api(name: &Name, loops: &[&str]) -> bool {
    let apis = || APIS.iter().map(|(api, _)| *api);
    let is_near = |words: &mut dyn Iterator<Item = &str>| closest(&name.text, words).is_some();
    !loops.contains(&name.text.as_str())
        && (name.text.starts_with("DeviceAPI.")
            || apis().any(|api| spells(name, api))
            || is_near(&mut apis()) && !is_near(&mut loops.iter().copied()))
}
