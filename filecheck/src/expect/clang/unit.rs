//! The checked file with the headers that it includes, since their annotations count too.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::parse::{Meaning, Place};
use super::source::{Item, Source};
use crate::expect::{Chunk, Comment};

pub(crate) struct Unit<'a> {
    /// The checked file comes first.
    pub(super) sources: Vec<Source>,
    /// Whether each source has, or includes, an annotation or a marker in use.
    pub(super) matters: Vec<bool>,
    pub(super) prefixes: &'a [String],
    /// Where the tool looks for headers, as far as its command says.
    folders: &'a [PathBuf],
}

/// An item of a source, which the preprocessor comes to.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(super) source: usize,
    pub(super) item: usize,
}

impl<'a> Unit<'a> {
    /// `chunk` stands for the file at `path`.
    pub(crate) fn read(
        path: &Path,
        chunk: &Chunk<'_>,
        comment: &Comment,
        prefixes: &'a [String],
        folders: &'a [PathBuf],
    ) -> Self {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut unit = Unit {
            sources: vec![Source::new(path, chunk, comment, false)],
            matters: Vec::new(),
            prefixes,
            folders,
        };
        unit.read_headers(comment);
        unit.matters = unit.which_matter();
        let main = &mut unit.sources[0];
        if !main.directives().any(|it| it.is_inclusion()) {
            let definitions = main.directives().filter_map(|it| it.definition());
            let macros: HashSet<_> = definitions.map(|(name, _)| name.to_owned()).collect();
            main.items
                .retain(|item| !matches!(item, Item::Call { name, .. } if !macros.contains(name)));
        }
        unit
    }

    fn read_headers(&mut self, comment: &Comment) {
        let mut known = HashMap::from([(self.sources[0].path.clone(), 0)]);
        let mut next = 0;
        while let Some(source) = self.sources.get_mut(next) {
            let includer = source.path.clone();
            let mut items = std::mem::take(&mut source.items);
            for item in &mut items {
                let Item::Directive(directive) = item else {
                    continue;
                };
                if directive.is_inclusion() && directive.operands.starts_with("__FILE__") {
                    directive.included = Some(next);
                } else if let Some(name) = directive.header_name()
                    && let Some(path) = self.find(
                        &name[1..name.len() - 1],
                        name.starts_with('"').then_some(&includer),
                    )
                {
                    directive.included = known.get(&path).copied().or_else(|| {
                        let bytes = fs::read(&path).ok()?;
                        known.insert(path.clone(), self.sources.len());
                        self.sources.push(Source::new(
                            path,
                            &Chunk::whole(&String::from_utf8_lossy(&bytes)),
                            comment,
                            true,
                        ));
                        Some(self.sources.len() - 1)
                    });
                }
            }
            self.sources[next].items = items;
            next += 1;
        }
    }

    /// The canonical path of the header called `name`, which may lie beside its `includer`.
    pub(super) fn find(&self, name: &str, includer: Option<&PathBuf>) -> Option<PathBuf> {
        let beside = includer.and_then(|file| file.parent());
        let folders = beside
            .into_iter()
            .chain(self.folders.iter().map(PathBuf::as_path));
        folders
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())?
            .canonicalize()
            .ok()
    }

    fn which_matter(&self) -> Vec<bool> {
        let in_force = |source: &'_ Source| {
            let written = source
                .comments()
                .flat_map(|annotated| &annotated.annotations);
            written
                .into_iter()
                .any(|it| self.prefixes.contains(&it.prefix))
        };
        let written = self
            .sources
            .iter()
            .flat_map(Source::comments)
            .flat_map(|it| &it.annotations);
        let used: HashSet<_> = written
            .filter_map(|it| match &it.meaning {
                Ok(Meaning::Expects(wish)) => match &wish.place {
                    Place::Marker(name) => Some(name),
                    _ => None,
                },
                _ => None,
            })
            .collect();
        let has_marker = |source: &Source| {
            source
                .comments()
                .flat_map(|it| &it.markers)
                .any(|it| used.contains(it))
        };
        let mut includers = vec![Vec::new(); self.sources.len()];
        let mut waiting = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            for header in source.directives().filter_map(|it| it.included) {
                includers[header].push(index);
            }
            waiting.extend((index == 0 || in_force(source) || has_marker(source)).then_some(index));
        }
        let mut matters = vec![false; self.sources.len()];
        while let Some(index) = waiting.pop() {
            matters[index] = true;
            waiting.append(&mut includers[index]);
        }
        matters
    }

    /// Whether only the tool can say which items are reached.
    pub(crate) fn needs_probe(&self) -> bool {
        let mut depth = 0;
        self.sources[0].items.iter().any(|item| match item {
            Item::Directive(directive) => {
                depth += directive.nesting().unwrap_or(0);
                directive
                    .included
                    .is_some_and(|header| self.matters[header])
            }
            Item::Call { .. } => true,
            Item::Annotated(_) | Item::Renumbering { .. } => depth > 0,
        })
    }

    /// What a tool without a preprocessor reaches.
    pub(crate) fn every_step(&self) -> Vec<Step> {
        let items = self.sources[0].items.iter().enumerate();
        let reached = items.filter(|(_, item)| !matches!(item, Item::Call { .. }));
        reached.map(|(item, _)| Step { source: 0, item }).collect()
    }
}
