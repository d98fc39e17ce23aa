//! Affine maps and integer sets are defined at the top of a module, as `#map`, `#map1` and so on.

use std::collections::HashMap;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Context, Printer, Style};
use crate::ir::{Attr, AttrKind, Module, Op, Type, TypeKind, UNTIL_15};

pub(super) struct Aliases {
    numbers: FxHashMap<Attr, usize>,
    /// The maps and the sets, each in the order in which they are first written.
    lists: [Vec<Attr>; 2],
}

impl Aliases {
    pub(super) const NONE: Self = Self {
        numbers: HashMap::with_hasher(FxBuildHasher),
        lists: [Vec::new(), Vec::new()],
    };

    /// Only its printer knows which maps an op shows, so the ops that have any are written and the
    /// text is thrown away.
    pub(crate) fn of(module: &Module, style: Style) -> Self {
        let mut printer = Printer::new(Context {
            module: Some(module),
            style,
            ..Context::BARE
        });
        printer.found_aliases = Some(Self::NONE);
        printer.operation(module.root());
        printer.found_aliases.unwrap_or(Self::NONE)
    }

    pub(crate) fn define(&self, printer: &mut Printer) {
        for attr in self.lists.iter().flatten() {
            printer.aliased(attr);
            printer.text(" = ");
            printer.affine_attr(attr);
            printer.text("\n");
        }
    }
}

impl Printer<'_> {
    pub(super) fn aliased(&mut self, attr: &Attr) {
        let is_set = attr.as_affine_map().is_none();
        if let Some(Aliases { numbers, lists }) = &mut self.found_aliases {
            let list = &mut lists[usize::from(is_set)];
            numbers.entry(attr.clone()).or_insert_with(|| {
                list.push(attr.clone());
                list.len() - 1
            });
            return;
        }
        let Some(&number) = self.context.aliases.numbers.get(attr) else {
            return self.affine_attr(attr);
        };
        self.text(if is_set { "#set" } else { "#map" });
        let has_siblings = self.context.aliases.lists[usize::from(is_set)].len() > 1;
        if number > 0 || has_siblings && self.is_in(UNTIL_15) {
            self.show(number);
        }
    }

    /// The dry run's way with an op.
    pub(super) fn find_aliases(&mut self, op: Op) {
        let module = op.module;
        let arguments = op.blocks().flat_map(|block| module.arguments(block));
        let mut values = op.operands().iter().chain(op.results()).chain(arguments);
        let others = op.discardable().iter().map(|named| &named.1);
        let mut attributes = op.property_slots().iter().flatten().chain(others);
        if attributes.any(attr_has_map) || values.any(|&value| type_has_map(op.ty(value))) {
            self.op_without_results(op);
        } else {
            op.blocks()
                .for_each(|block| self.lines(module.op_ids(block)));
        }
        self.streamed += self.out.len();
        self.out.clear();
    }
}

fn attr_has_map(attr: &Attr) -> bool {
    match attr.kind() {
        AttrKind::AffineMap(_) | AttrKind::IntegerSet { .. } => true,
        AttrKind::Array(parts) | AttrKind::Dialect(_, parts) => parts.iter().any(attr_has_map),
        AttrKind::Dictionary(entries) => entries.iter().any(|entry| attr_has_map(&entry.1)),
        _ => attr.as_type().or(attr.ty()).is_some_and(type_has_map),
    }
}

fn type_has_map(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Tuple(parts) => parts.iter().copied().any(type_has_map),
        TypeKind::Function { inputs, results } => {
            inputs.iter().chain(results).copied().any(type_has_map)
        }
        TypeKind::Tensor {
            encoding: extra,
            element,
            ..
        }
        | TypeKind::MemRef {
            layout: extra,
            element,
            ..
        } => extra.as_ref().is_some_and(attr_has_map) || type_has_map(*element),
        TypeKind::Dialect(_, parts) => parts.iter().any(attr_has_map),
        _ => false,
    }
}
