//! The clauses that give each of their variables an argument of the op's region.

use super::Section;
use crate::diag::Span;
use crate::ir::{Attr, Check, Op, OpDef, Value, Version, require};

/// Where one such clause keeps its parts.
#[derive(PartialEq, Eq)]
pub struct Binding {
    /// The word that starts the clause.
    pub keyword: &'static str,
    /// The operand field of its variables.
    pub variables: &'static str,
    /// The privatizer or the reduction of each variable.
    pub symbols: Option<&'static str>,
    /// The property that says which are passed by reference.
    pub by_reference: Option<&'static str>,
}

const fn plain(keyword: &'static str, variables: &'static str) -> Binding {
    Binding {
        keyword,
        variables,
        symbols: None,
        by_reference: None,
    }
}

macro_rules! reducing {
    ($keyword:literal) => {
        Binding {
            symbols: Some(concat!($keyword, "_syms")),
            by_reference: Some(concat!($keyword, "_byref")),
            ..plain($keyword, concat!($keyword, "_vars"))
        }
    };
}

impl Binding {
    /// Variables that are on the device already. Before MLIR 22 they bind no arguments.
    pub const HAS_DEVICE_ADDR: Self = plain("has_device_addr", "has_device_addr_vars");
    /// Values that the host computes for a target region.
    pub const HOST_EVAL: Self = plain("host_eval", "host_eval_vars");
    /// A task's share in a reduction around it.
    pub const IN_REDUCTION: Self = reducing!("in_reduction");
    /// Variables that a target region maps.
    pub const MAP: Self = plain("map_entries", "map_vars");
    /// Variables of which each thread or task has a copy.
    pub const PRIVATE: Self = Self {
        symbols: Some("private_syms"),
        ..plain("private", "private_vars")
    };
    /// Variables that are reduced over the construct.
    pub const REDUCTION: Self = reducing!("reduction");
    /// Variables that the tasks of a group reduce.
    pub const TASK_REDUCTION: Self = reducing!("task_reduction");
    /// Variables that stand for their device addresses.
    pub const USE_DEVICE_ADDR: Self = plain("use_device_addr", "use_device_addr_vars");
    /// Pointers that stand for their device pointers.
    pub const USE_DEVICE_PTR: Self = plain("use_device_ptr", "use_device_ptr_vars");

    /// In the order in which they are written, which is that of their arguments.
    pub const ALL: [Self; 9] = [
        Self::HAS_DEVICE_ADDR,
        Self::HOST_EVAL,
        Self::IN_REDUCTION,
        Self::MAP,
        Self::PRIVATE,
        Self::REDUCTION,
        Self::TASK_REDUCTION,
        Self::USE_DEVICE_ADDR,
        Self::USE_DEVICE_PTR,
    ];

    /// `map_entries` binds arguments only where it is not among the any-order clauses.
    pub(super) fn is_taken_by(&self, def: &OpDef, version: Version) -> bool {
        def.clauses.iter().any(|(clause, _)| {
            !clause.formats.iter().any(|it| it.1.contains(version))
                && clause
                    .operands
                    .iter()
                    .any(|field| field.name == self.variables)
        })
    }

    /// None if `op` does not take this clause.
    pub fn values<'m>(&self, op: Op<'m>) -> &'m [Value] {
        if self.is_taken_by(op.def(), op.module.version()) {
            op.operands_named(self.variables)
        } else {
            &[]
        }
    }

    /// The recipe of each variable.
    pub fn symbols_of<'m>(&self, op: Op<'m>) -> Option<&'m [Attr]> {
        op.attribute(self.symbols?)?.as_array()
    }

    /// One flag for each variable, if the op has any.
    pub fn by_reference_flags<'m>(&self, op: Op<'m>) -> Option<&'m [i64]> {
        op.attribute(self.by_reference?)?.as_dense_array()
    }

    /// Whether the variable at `position` is passed by reference.
    pub fn is_by_reference(&self, op: Op<'_>, position: usize) -> bool {
        self.by_reference_flags(op)
            .and_then(|flags| flags.get(position))
            .is_some_and(|&flag| flag != 0)
    }

    /// The arguments that stand for the variables inside `op`, whose count has been verified.
    pub fn arguments<'m>(&self, op: Op<'m>) -> &'m [Value] {
        let owner = clause_owner(op);
        let earlier = Self::ALL.iter().take_while(|&other| other != self);
        let start: usize = earlier.map(|other| other.values(owner).len()).sum();
        &entry_arguments(op)[start..start + self.values(owner).len()]
    }
}

/// A section repeats the arguments of the `omp.sections` around it.
fn clause_owner(op: Op<'_>) -> Op<'_> {
    op.parent().filter(|_| op.is(Section::DEF)).unwrap_or(op)
}

fn entry_arguments(op: Op<'_>) -> &[Value] {
    super::region_arguments(op, op.regions()[0])
}

pub(super) fn arguments_cover_clauses(op: Op<'_>) -> Check {
    let owner = clause_owner(op);
    let expected = Binding::ALL
        .iter()
        .map(|binding| binding.values(owner).len())
        .sum();
    let found = entry_arguments(op).len();
    require(found >= expected, || {
        let values = Binding::ALL
            .iter()
            .flat_map(|binding| binding.values(owner));
        let types: Vec<_> = values
            .enumerate()
            .map(|(at, &value)| format!("%arg{at}: {}", op.ty(value)))
            .collect();
        TooFewBlockArguments {
            at: op.span(),
            owner: owner.span(),
            expected,
            found,
            arguments: types.join(", "),
        }
    })
}

crate::diagnostics! {
    /// Inside a construct, each variable of a `private`, reduction, `map_entries`, `host_eval` or
    /// `use_device_*` clause is known by an argument of the region's first block. An `omp.section`
    /// has the same arguments as the `omp.sections` around it.
    error O0001 TooFewBlockArguments { at: Span, owner: Span, expected: usize, found: usize, arguments: String }
        message "op expected at least {expected} entry block argument(s)"
        at at "its region has {found}"
        label owner "the clauses are here"
        help "begin the region with `^entry({arguments}):`"
        wrong (with_recipes!("omp.sections reduction(@sum %p -> %a : !llvm.ptr) {", "  omp.section { omp.terminator }", "  omp.terminator", "}"))
        right (with_recipes!("omp.sections reduction(@sum %p -> %a : !llvm.ptr) {", "  omp.section { ^entry(%b: !llvm.ptr): omp.terminator }", "  omp.terminator", "}"))
}
