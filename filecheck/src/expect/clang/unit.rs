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
    headers: &'a Headers,
    /// The sources that the command includes, each with the name that it gives.
    pub(super) forced: Vec<(&'a str, usize)>,
}

/// What the tool's command says about headers.
pub(crate) struct Headers {
    /// Where it looks for them.
    pub(crate) folders: Vec<PathBuf>,
    /// Those that it includes ahead of the file.
    pub(crate) forced: Vec<String>,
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
        headers: &'a Headers,
    ) -> Self {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut unit = Unit {
            sources: vec![Source::new(path, chunk, comment, false)],
            matters: Vec::new(),
            prefixes,
            headers,
            forced: Vec::new(),
        };
        unit.read_headers(comment);
        unit.matters = unit.which_matter();
        let main = &mut unit.sources[0];
        if headers.forced.is_empty() && !main.directives().any(|it| it.is_inclusion()) {
            let definitions = main.directives().filter_map(|it| it.definition());
            let macros: HashSet<_> = definitions.map(|(name, _)| name.to_owned()).collect();
            main.items
                .retain(|item| !matches!(item, Item::Call { name, .. } if !macros.contains(name)));
        }
        unit
    }

    fn read_headers(&mut self, comment: &Comment) {
        let mut known = HashMap::from([(self.sources[0].path.clone(), 0)]);
        for name in &self.headers.forced {
            let path = fs::canonicalize(name)
                .ok()
                .or_else(|| self.find(name, None));
            let index = path.and_then(|path| self.add(path, comment, &mut known));
            self.forced.extend(
                index
                    .filter(|&index| index > 0)
                    .map(|index| (name.as_str(), index)),
            );
        }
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
                    directive.included = self.add(path, comment, &mut known);
                }
            }
            self.sources[next].items = items;
            next += 1;
        }
    }

    /// The index of the source at `path`, which is read unless it is `known`.
    fn add(
        &mut self,
        path: PathBuf,
        comment: &Comment,
        known: &mut HashMap<PathBuf, usize>,
    ) -> Option<usize> {
        known.get(&path).copied().or_else(|| {
            let bytes = fs::read(&path).ok()?;
            let text = String::from_utf8_lossy(&bytes);
            known.insert(path.clone(), self.sources.len());
            self.sources
                .push(Source::new(path, &Chunk::whole(&text), comment, true));
            Some(self.sources.len() - 1)
        })
    }

    /// The canonical path of the header called `name`, which may lie beside its `includer`.
    pub(super) fn find(&self, name: &str, includer: Option<&PathBuf>) -> Option<PathBuf> {
        let beside = includer.and_then(|file| file.parent());
        let folders = beside
            .into_iter()
            .chain(self.headers.folders.iter().map(PathBuf::as_path));
        folders
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())?
            .canonicalize()
            .ok()
    }

    fn which_matter(&self) -> Vec<bool> {
        let in_force = |source: &Source| {
            let mut written = source
                .comments()
                .flat_map(|annotated| &annotated.annotations);
            written.any(|it| self.prefixes.contains(&it.prefix))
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
        self.forced.iter().any(|&(_, header)| self.matters[header])
            || self.sources[0].items.iter().any(|item| match item {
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
