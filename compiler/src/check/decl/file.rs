//! Runs what lies outside pipelines: imports, helpers and constants.

use crate::check::diagnostics::NotInImport;
use crate::check::scope::Kind;
use crate::check::scope::value::Value;
use crate::check::scope::{Binding, Meaning, ScopeId};
use crate::check::{Checker, Poison};
use crate::suggest;
use crate::syntax::Unit;
use crate::syntax::ast::{Import, StatementKind};

impl<'a> Checker<'a> {
    /// Gives the scope of the last unit.
    pub(crate) fn run_files(&mut self, units: &'a [Unit]) -> ScopeId {
        let mut scopes = Vec::new();
        for unit in units {
            self.defines.unit = scopes.len();
            // Imports have a scope of their own, so that the file's names may hide them.
            let imported = self.scopes.create(None, true);
            let own = self.scopes.create(Some(imported), true);
            self.scopes.current = own;
            self.stack.blocks = vec![&unit.statements];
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
                        Kind::Pipeline,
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
        self.scopes.current
    }

    /// `from` is `None` if the file could not be read.
    fn import(&mut self, import: &'a Import, from: Option<ScopeId>, into: ScopeId) {
        let Some(from) = from else {
            self.damage.has_failed_import = true;
            return;
        };
        let available = self.scopes.names_in(from);
        for name in import
            .names
            .iter()
            .filter(|name| !available.contains(&name.text.as_str()))
        {
            if !self.damage.is_suspect(name.text.as_str()) {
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
                    kind: Kind::Import,
                },
            );
        }

        for name in available.into_iter().filter(|name| import.brings(name)) {
            let earlier = self.scopes.find_in(into, name).map(|binding| binding.span);
            if let Some(binding) = self
                .scopes
                .find_in(from, name)
                .filter(|binding| Some(binding.span) != earlier)
            {
                self.bind_in(into, name, binding.clone());
            }
        }
    }
}
