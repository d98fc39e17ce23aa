//! Decides which constant a `-D` sets: the one that its name means in the chosen pipeline.
//!
//! That is the pipeline's own, or else its file's, or else one that the file imports, or else one in
//! the pipeline's schedules and blocks. No `-D` reaches into a helper or a called pipeline.

use rustc_hash::FxHashSet;

use crate::check::Define;
use crate::pipeline::Name;
use crate::syntax::Unit;
use crate::syntax::ast::{Expr, ExprKind, Pipeline, Statement, StatementKind};

/// Where a constant is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum Home {
    /// At the top level of the unit at this position.
    File(usize),
    Pipeline,
    /// In a schedule, a loop or a definition of the pipeline.
    Block,
}

pub(in crate::check) struct Defines<'a> {
    given: &'a [Define],
    units: &'a [Unit],
    /// The constants at the top level of the chosen pipeline.
    own: FxHashSet<&'a str>,
    /// The position of the unit whose top level is being run.
    pub unit: usize,
    /// The constants that `-D` can set, each with its declaration in brief.
    pub settable: Vec<(String, String)>,
}

impl<'a> Defines<'a> {
    pub(in crate::check) fn new(
        given: &'a [Define],
        units: &'a [Unit],
        chosen: Option<&'a Pipeline>,
    ) -> Self {
        Self {
            given,
            units,
            own: chosen
                .iter()
                .flat_map(|pipeline| constants(&pipeline.body))
                .collect(),
            unit: 0,
            settable: Vec::new(),
        }
    }

    /// The last value that is given for `name`.
    pub(super) fn value(&self, name: &str) -> Option<&'a Name> {
        let define = self.given.iter().rfind(|define| define.name.text == name)?;
        Some(&define.value)
    }

    /// Where the constant that `-D name` sets is declared.
    pub(super) fn home(&self, name: &str) -> Home {
        if self.own.contains(name) {
            return Home::Pipeline;
        }
        let last = self.units.len() - 1;
        let file = &self.units[last];
        let imported = file
            .statements
            .iter()
            .filter_map(|statement| match &statement.kind {
                StatementKind::Import(import) if import.brings(name) => {
                    file.imports.get(&import.path.text).copied()
                }
                _ => None,
            });
        let mut visible = [last].into_iter().chain(imported);
        let declares =
            |&unit: &usize| constants(&self.units[unit].statements).any(|other| other == name);
        visible.find(declares).map_or(Home::Block, Home::File)
    }
}

/// The constants that a block declares in its own scope, which it shares with its `if`s.
fn constants(block: &[Statement]) -> impl Iterator<Item = &str> {
    let mut pending: Vec<&Statement> = block.iter().collect();
    std::iter::from_fn(move || {
        loop {
            let mut branches: Vec<&Expr> = match &pending.pop()?.kind {
                StatementKind::Const(setting) => return Some(setting.name.text.as_str()),
                StatementKind::Expr(expr) => vec![expr],
                _ => continue,
            };
            while let Some(branch) = branches.pop() {
                match &branch.kind {
                    ExprKind::Block(statements) => pending.extend(statements),
                    ExprKind::If {
                        then, otherwise, ..
                    } => {
                        branches.extend([&**then].into_iter().chain(otherwise.as_deref()));
                    }
                    _ => {}
                }
            }
        }
    })
}
