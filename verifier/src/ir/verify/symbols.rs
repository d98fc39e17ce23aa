//! Symbols and the tables that hold them.

use rustc_hash::FxHashMap;

use super::errors::*;
use crate::ir::{Attr, AttrKind, Check, Module, Op, OpId, SINCE_20, Trait, fail, require};

/// For each table, the first symbol of each name.
pub(in crate::ir) type Index = FxHashMap<OpId, FxHashMap<Box<str>, OpId>>;

impl<'m> Op<'m> {
    /// Its `sym_name`.
    pub fn symbol_name(self) -> Option<&'m str> {
        match self.attribute("sym_name")?.kind() {
            AttrKind::String(name) => Some(name),
            _ => None,
        }
    }

    /// The ops directly in its regions.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.blocks()
            .flat_map(move |block| self.module.ops_in(block))
    }

    /// An unknown op with one region may be a table of its own, which hides those around it.
    fn may_be_unknown_table(self) -> bool {
        self.regions().len() == 1 && self.is_unregistered() && !self.name().starts_with("test.")
    }

    /// The nearest table, which may be this op.
    pub fn symbol_table(self) -> Option<Self> {
        let mut around = [self].into_iter().chain(self.ancestors());
        around
            .find(|op| op.has(Trait::SymbolTable) || op.may_be_unknown_table())
            .filter(|op| !op.is_unregistered())
    }

    /// What `@name` or `@outer::@name` refers to from here.
    pub fn lookup_symbol(self, reference: &Attr) -> Option<Self> {
        let path = match reference.kind() {
            AttrKind::Symbol(path) => path,
            AttrKind::String(name) => std::slice::from_ref(name),
            _ => return None,
        };
        path.iter()
            .try_fold(self.symbol_table()?, |table, name| table.member(name))
    }

    fn member(self, name: &str) -> Option<Self> {
        match &self.module.symbols {
            Some(index) => index.get(&self.id)?.get(name).map(|&id| self.module.op(id)),
            None => self
                .children()
                .find(|child| self.has(Trait::SymbolTable) && child.symbol_name() == Some(name)),
        }
    }
}

pub(super) fn index(module: &Module, tables: &[OpId]) -> Index {
    let members = |table: Op| {
        let mut members = FxHashMap::default();
        for (name, child) in table
            .children()
            .filter_map(|child| Some((child.symbol_name()?, child)))
        {
            members.entry(name.into()).or_insert(child.id);
        }
        members
    };
    tables
        .iter()
        .map(|&table| (table, members(module.op(table))))
        .collect()
}

pub(super) fn check_symbol(op: Op) -> Check {
    let Some(name) = op.symbol_name() else {
        return Ok(());
    };
    let (at, visibility) = (op.span(), op.attribute("sym_visibility"));
    if let Some(found) =
        visibility.filter(|found| !matches!(found.as_str(), Some("public" | "private" | "nested")))
    {
        return fail(BadVisibility {
            found: found.clone(),
            at,
        });
    }
    let is_public = visibility.is_none_or(|found| found.as_str() == Some("public"));
    let is_declaration = op.has(Trait::DefinedByBody) && op.blocks().next().is_none();
    require(!(is_public && is_declaration), || PublicDeclaration {
        name: name.to_owned(),
        at,
    })?;
    let parent = op
        .parent()
        .filter(|parent| !parent.might_have(Trait::SymbolTable) && op.is_in(SINCE_20));
    parent.map_or(Ok(()), |parent| {
        fail(SymbolOutsideTable {
            at,
            parent: parent.span(),
        })
    })
}

pub(super) fn check_table(table: Op) -> Check {
    for (name, op) in table
        .children()
        .filter_map(|child| Some((child.symbol_name()?, child)))
    {
        if let Some(first) = table.member(name).filter(|first| first.id != op.id) {
            return fail(SymbolRedefined {
                name: name.to_owned(),
                at: op.span(),
                first: first.span(),
            });
        }
    }
    Ok(())
}

/// Runs the symbol rules of those `users` that have no other table between them and `table`.
pub(super) fn check_uses(table: Op, users: &[OpId]) -> Check {
    let is_direct = |user: &Op| {
        user.ancestors()
            .find(|outer| outer.has(Trait::SymbolTable))
            .is_some_and(|nearest| nearest.id == table.id)
    };
    users
        .iter()
        .map(|&user| table.module.op(user))
        .filter(is_direct)
        .try_for_each(|user| user.run(user.def().symbol_rules))
}
