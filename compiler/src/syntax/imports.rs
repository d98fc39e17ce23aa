//! Parses a file and everything that it imports.

use std::path::{Path, PathBuf};
use sylvite_verifier::stack;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::{Sink, Sources, Span};

use super::ast::{Pipeline, Statement, StatementKind};
use super::diagnostics::ImportCycle;
use super::{MAX_SOURCE_BYTES, parser};
use crate::pipeline::Name;
use crate::source;

/// One parsed file.
pub(crate) struct Unit {
    pub statements: Vec<Statement>,
    /// The position of each imported file that could be read, by its path as written.
    pub imports: FxHashMap<String, usize>,
}

impl Unit {
    pub(crate) fn pipelines(&self) -> impl Iterator<Item = &Pipeline> {
        self.statements
            .iter()
            .filter_map(|statement| match &statement.kind {
                StatementKind::Pipeline(pipeline) => Some(pipeline),
                _ => None,
            })
    }
}

/// Every file comes after those that it imports, so the text at `span` is last. The names in
/// `sources` are paths from `folder`.
pub(crate) fn load(sources: &mut Sources, span: Span, folder: &Path, sink: &mut Sink) -> Vec<Unit> {
    let mut loader = Loader {
        sources,
        folder,
        sink,
        units: Vec::new(),
        seen: FxHashMap::default(),
        unreadable: FxHashSet::default(),
    };
    let path = loader.path_of(span);
    loader.seen.insert(loader.identity(&path), None);
    loader.unit(span);
    loader.units
}

struct Loader<'a> {
    sources: &'a mut Sources,
    folder: &'a Path,
    sink: &'a mut Sink,
    units: Vec<Unit>,
    /// `None` while the file's own imports are being loaded.
    seen: FxHashMap<PathBuf, Option<usize>>,
    unreadable: FxHashSet<PathBuf>,
}

impl Loader<'_> {
    fn path_of(&self, span: Span) -> PathBuf {
        self.sources
            .resolve(span)
            .map_or("", |(file, _)| self.sources.name(file))
            .into()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.folder
            .join(path)
            .canonicalize()
            .unwrap_or_else(|_| path.to_owned())
    }

    fn unit(&mut self, span: Span) -> usize {
        let statements = parser::parse(self.sources.snippet(span), span, self.sink);
        let mut imports = FxHashMap::default();
        for statement in &statements {
            if let StatementKind::Import(import) = &statement.kind {
                imports.extend(
                    self.import(&import.path)
                        .map(|index| (import.path.text.clone(), index)),
                );
            }
        }
        self.units.push(Unit {
            statements,
            imports,
        });
        self.units.len() - 1
    }

    fn import(&mut self, written: &Name) -> Option<usize> {
        let importer = self.path_of(written.span);
        let path = importer
            .parent()
            .unwrap_or(Path::new(""))
            .join(&written.text);
        let identity = self.identity(&path);
        if let Some(known) = self.seen.get(&identity) {
            if known.is_none() {
                self.sink.report(ImportCycle {
                    at: written.span,
                    path: written.text.clone(),
                });
            }
            return *known;
        }
        let whole = std::fs::File::open(self.folder.join(&path))
            .and_then(|file| source::read_at_most(file, MAX_SOURCE_BYTES))
            .map_err(|error| source::unreadable(written.span, "import", &path, &error))
            .and_then(|bytes| source::add_source(self.sources, "import", &path, bytes))
            .map_err(|error| {
                if self.unreadable.insert(identity.clone()) {
                    self.sink.report(error);
                }
            })
            .ok()?;
        self.seen.insert(identity.clone(), None);
        let index = stack::grow(|| self.unit(whole));
        self.seen.insert(identity, Some(index));
        Some(index)
    }
}
