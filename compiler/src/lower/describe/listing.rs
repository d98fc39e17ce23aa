//! Prints nested lines, and names the terms in them that are long or recur.
//!
//! ```text
//! for yo in 0..=(height - 1) / 32:
//!   let t1 = min(height - 1, yo * 32 + 31)
//!   produce f(0..=width - 1, yo * 32..=t1):
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::stack::grow;

use crate::lower::algebra::{Algebra, Expr, Interval, Names, Op, Printer, Var};

/// In characters, a longer term is named if it is used twice,
const LONGEST_REPEATED_TERM: usize = 32;
/// and one longer than this always.
const LONGEST_TERM: usize = 64;

enum Piece {
    Text(String),
    Expr(Expr),
}

pub(super) struct Line {
    pieces: Vec<Piece>,
    /// The variable that it binds in `body`.
    variable: Option<Var>,
    body: Vec<Line>,
}

impl Line {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self {
            pieces: vec![Piece::Text(text.into())],
            variable: None,
            body: Vec::new(),
        }
    }

    pub(super) fn text(mut self, text: impl Into<String>) -> Self {
        self.pieces.push(Piece::Text(text.into()));
        self
    }

    pub(super) fn expr(mut self, expr: Expr) -> Self {
        self.pieces.push(Piece::Expr(expr));
        self
    }

    pub(super) fn region(mut self, region: &[Interval]) -> Self {
        for (at, interval) in region.iter().enumerate() {
            self = self
                .text(if at == 0 { "" } else { ", " })
                .expr(interval.first);
            if interval.first != interval.last {
                self = self.text("..=").expr(interval.last);
            }
        }
        self
    }

    pub(super) fn binding(self, variable: Var) -> Self {
        Self {
            variable: Some(variable),
            ..self
        }
    }

    pub(super) fn around(self, body: Vec<Self>) -> Self {
        Self {
            body,
            ..self.text(":")
        }
    }

    fn exprs(&self) -> impl Iterator<Item = Expr> {
        self.pieces.iter().filter_map(|piece| match *piece {
            Piece::Expr(expr) => Some(expr),
            Piece::Text(_) => None,
        })
    }
}

/// A block that is being printed.
#[derive(Default)]
struct Scope {
    variable: Option<Var>,
    text: String,
    /// The terms that it has defined.
    terms: FxHashSet<Expr>,
}

struct Listing<'a> {
    algebra: &'a Algebra,
    names: Names,
    /// The terms that get names.
    chosen: FxHashSet<Expr>,
    scopes: Vec<Scope>,
}

pub(super) fn print(algebra: &Algebra, memories: Vec<String>, lines: &[Line]) -> String {
    let mut names = Names {
        memories,
        ..Names::default()
    };
    choose_terms(algebra, &mut names, lines);
    let mut listing = Listing {
        algebra,
        chosen: names.terms.drain().map(|(term, _)| term).collect(),
        names,
        scopes: Vec::new(),
    };
    listing.block(None, lines)
}

/// Gives each term that deserves a name a stand-in for it.
fn choose_terms(algebra: &Algebra, names: &mut Names, lines: &[Line]) {
    let mut roots = Vec::new();
    let mut pending: Vec<_> = lines.iter().collect();
    while let Some(line) = pending.pop() {
        roots.extend(line.exprs());
        pending.extend(&line.body);
    }
    let mut nodes = algebra.nodes_of(&roots);
    let operands = nodes.iter().flat_map(|&expr| &algebra[expr].operands);
    let mut uses = FxHashMap::<Expr, usize>::default();
    for &expr in roots.iter().chain(operands) {
        *uses.entry(expr).or_default() += 1;
    }
    nodes.sort_unstable();
    for expr in nodes {
        let longest = match uses[&expr] {
            1 => LONGEST_TERM,
            _ => LONGEST_REPEATED_TERM,
        };
        // What is loaded may change, and a cast of an index prints as the index.
        let is_term =
            !algebra.is_pinned(expr) && !matches!(algebra[expr].op, Op::Cast | Op::Likely);
        if is_term
            && !algebra[expr].operands.is_empty()
            && Printer::with_names(algebra, names, expr).len() > longest
        {
            names.terms.insert(expr, "t10".to_owned());
        }
    }
}

impl Listing<'_> {
    fn block(&mut self, variable: Option<Var>, lines: &[Line]) -> String {
        let depth = self.scopes.len();
        self.scopes.push(Scope {
            variable,
            ..Scope::default()
        });
        for line in lines {
            let mut seen = FxHashSet::default();
            line.exprs().for_each(|expr| self.define(expr, &mut seen));
            let pieces = line.pieces.iter().map(|piece| match *piece {
                Piece::Text(ref text) => text.clone(),
                Piece::Expr(expr) => Printer::with_names(self.algebra, &self.names, expr),
            });
            let heading: String = pieces.collect();
            // Its body may define terms that go before it.
            let body = grow(|| self.block(line.variable, &line.body));
            self.write(depth, &heading);
            self.scopes[depth].text += &body;
        }
        self.scopes.pop().expect("it was pushed above").text
    }

    fn write(&mut self, depth: usize, line: &str) {
        self.scopes[depth].text += &format!("{}{line}\n", "  ".repeat(depth));
    }

    /// Defines the named terms in `expr`, each in the outermost block that has its variables.
    fn define(&mut self, expr: Expr, seen: &mut FxHashSet<Expr>) {
        let algebra = self.algebra;
        let is_defined = |scope: &Scope| scope.terms.contains(&expr);
        let is_named = self.chosen.contains(&expr);
        if !seen.insert(expr)
            || matches!(algebra[expr].op, Op::Fold { .. })
            || is_named && self.scopes.iter().any(is_defined)
        {
            return;
        }
        for &operand in &algebra[expr].operands {
            grow(|| self.define(operand, seen));
        }
        if !is_named {
            return;
        }
        let name = self.names.terms.remove(&expr);
        let name = name.unwrap_or_else(|| format!("t{}", self.names.terms.len() + 1));
        let text = Printer::with_names(algebra, &self.names, expr);
        let binds = |scope: &Scope| {
            scope
                .variable
                .is_some_and(|var| algebra.depends_on(expr, var))
        };
        let home = self.scopes.iter().rposition(binds).unwrap_or(0);
        self.write(home, &format!("let {name} = {text}"));
        self.scopes[home].terms.insert(expr);
        self.names.terms.insert(expr, name);
    }
}
