//! Runs what lies outside pipelines: imports, helpers and constants.

use crate::check::diagnostics::NotInImport;
use crate::check::scope::value::Value;
use crate::check::scope::{Binding, Meaning, ScopeId};
use crate::check::{Checker, Poison};
use crate::suggest;
use crate::syntax::Unit;
use crate::syntax::ast::{Import, StatementKind};

impl<'a> Checker<'a> {
    /// Leaves the last unit's scope current.
    pub(crate) fn run_files(&mut self, units: &'a [Unit]) {
        let mut scopes = Vec::new();
        for unit in units {
            // Imports have a scope of their own, so that the file's names may hide them.
            let imported = self.state.scopes.create(None, true);
            let own = self.state.scopes.create(Some(imported), true);
            self.state.scopes.current = own;
            self.state.blocks = vec![&unit.statements];
            let mut others = Vec::new();
            for statement in &unit.statements {
                match &statement.kind {
                    StatementKind::Import(import) => {
                        self.import(
                            import,
                            unit.imports
                                .get(&import.path.text)
                                .map(|index| scopes[*index]),
                            imported,
                        );
                    }
                    StatementKind::Pipeline(pipeline) => self.declare(
                        &pipeline.name,
                        "a pipeline",
                        Ok(Value::Pipeline(pipeline, own)),
                    ),
                    StatementKind::Helper(_) | StatementKind::Broken(_) => {
                        self.statement(statement)
                    }
                    _ => others.push(statement),
                }
            }
            others
                .into_iter()
                .for_each(|statement| self.statement(statement));
            scopes.push(own);
        }
    }

    /// `from` is `None` if the file could not be read.
    fn import(&mut self, import: &'a Import, from: Option<ScopeId>, into: ScopeId) {
        let Some(from) = from else {
            self.state.suspects_all = true;
            return;
        };
        let available = self.state.scopes.names_in(from);
        for name in import
            .names
            .iter()
            .filter(|name| !available.contains(&name.text.as_str()))
        {
            if !self.state.suspects.contains(name.text.as_str()) {
                let advice = suggest::choices(&name.text, "names in it", available.iter().copied());
                self.error(NotInImport {
                    at: name.span,
                    name: name.text.clone(),
                    path: import.path.text.clone(),
                    advice,
                });
            }
            self.bind_in(
                into,
                &name.text,
                Binding {
                    meaning: Meaning::Known(Err(Poison)),
                    span: name.span,
                    kind: "an import",
                },
            );
        }
        let is_wanted = |name: &&str| {
            import.names.is_empty() || import.names.iter().any(|wanted| wanted.text == *name)
        };
        for name in available.into_iter().filter(is_wanted) {
            let earlier = self
                .state
                .scopes
                .find_in(into, name)
                .map(|binding| binding.span);
            if let Some(binding) = self
                .state
                .scopes
                .find_in(from, name)
                .filter(|binding| Some(binding.span) != earlier)
            {
                self.bind_in(into, name, binding.clone());
            }
        }
    }
}
