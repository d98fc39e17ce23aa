//! Checks a module, in MLIR's order, so that the first error is the one that MLIR reports.
//!
//! On the way into an op: what its declaration implies, then its rules. Then its blocks, with the
//! isolated ops in them last. On the way out: its terminators, isolation and symbols, then its
//! region rules. Dominance is checked once an isolated op has passed all that.
//!
//! Isolated ops share nothing, so those of a large module are checked on several threads.

mod declared;
mod dominance;
mod dominators;
pub(super) mod errors;
mod order;
mod symbols;
pub(super) mod traits;

use std::ops::Deref;

use rustc_hash::FxHashMap;

use self::errors::*;
use self::order::Order;
pub(super) use self::symbols::Index as SymbolIndex;
use super::definition::UNREGISTERED;
use super::{Block, Check, Dialect, Module, Op, Rule, SINCE_22, Trait, Version, fail, require};
use crate::diag::{Diagnostic, Sink, did_you_mean};
use crate::{parallel, stack};

/// A module that has passed the verifier. Back ends take nothing else.
#[derive(Clone)]
pub struct Verified(Module);

impl Verified {
    /// Gives up the proof, to change the module.
    pub fn into_module(mut self) -> Module {
        self.0.symbols = None;
        self.0
    }
}

impl Deref for Verified {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

/// Reports the first error of each function.
pub fn verify(module: Module, sink: &mut Sink) -> Option<Verified> {
    let report = |errors: Vec<Diagnostic>| errors.into_iter().for_each(|it| _ = sink.report(it));
    verify_with(module, false, true).map_err(report).ok()
}

/// A module that is not whole lacks some symbols, so their uses are not checked, and it never passes.
pub(super) fn verify_with(
    mut module: Module,
    first_error_only: bool,
    is_whole: bool,
) -> Result<Verified, Vec<Diagnostic>> {
    let order = Order::of(&module);
    module.symbols = Some(symbols::index(&module, &order.tables));
    let mut verifier = Verifier {
        order: &order,
        threads: parallel::threads_for(module.op_count()),
        first_error_only,
        is_whole,
        errors: Vec::new(),
    };
    let outcome = verifier.isolated(module.root());
    let mut errors = verifier.errors;
    errors.extend(outcome.err().map(|error| *error));
    if is_whole && errors.is_empty() {
        return Ok(Verified(module));
    }
    add_origins(&module, &mut errors);
    Err(errors)
}

/// Tells where each refused op came from, if it has a `loc(..)`.
fn add_origins(module: &Module, errors: &mut [Diagnostic]) {
    let mut origins = FxHashMap::default();
    module
        .root()
        .walk(&mut |op| origins.extend(op.location().map(|it| (op.span(), it))));
    for error in errors {
        let origin = origins.get(&error.primary.span).map(|it| it.to_string());
        if let Some(origin) = origin.filter(|origin| origin != "loc(unknown)") {
            let place = origin["loc(".len()..origin.len() - 1].replace('"', "");
            error.help.push(format!("the op comes from {place}"));
        }
    }
}

struct Verifier<'o> {
    order: &'o Order,
    threads: usize,
    first_error_only: bool,
    is_whole: bool,
    /// The errors of the symbols that were passed over.
    errors: Vec<Diagnostic>,
}

impl Op<'_> {
    /// Whether no dialect declares it.
    pub fn is_unregistered(self) -> bool {
        self.is(&UNREGISTERED)
    }

    /// Names the op in a message that starts with "op ", as the verifier does for a rule's error.
    #[cold]
    pub fn named_in(self, error: Box<Diagnostic>) -> Box<Diagnostic> {
        Box::new(error.with_subject("op ", &format!("'{}' ", self.name())))
    }

    fn might_have(self, wanted: Trait) -> bool {
        self.has(wanted) || self.is_unregistered()
    }

    #[inline]
    fn is_isolated(self) -> bool {
        self.has(Trait::IsolatedFromAbove) && !self.regions().is_empty()
    }

    #[inline]
    fn run(self, rules: &[Rule]) -> Check {
        rules
            .iter()
            .try_for_each(|rule| rule(self))
            .map_err(|error| self.named_in(error))
    }
}

impl Verifier<'_> {
    fn isolated(&mut self, op: Op) -> Check {
        self.operation(op)?;
        if self.lacks_values(op) {
            return Ok(());
        }
        dominance::check(op, self.order)
    }

    /// Whether values that its own ops use may have gone with a symbol that could not be read.
    fn lacks_values(&self, op: Op) -> bool {
        !self.is_whole && op.has(Trait::SymbolTable)
    }

    fn operation(&mut self, op: Op) -> Check {
        let form = op.form();
        declared::check(op, form).map_err(|error| op.named_in(error))?;
        op.run(op.def().rules)?;
        if !op.regions().is_empty() {
            stack::grow(|| self.regions(op))?;
        }
        if form.infers_results {
            op.run(&[traits::inferred_results])?;
        }
        op.run(op.def().region_rules)?;
        check_registration(op)
    }

    fn regions(&mut self, op: Op) -> Check {
        check_region_shapes(op).map_err(|error| op.named_in(error))?;
        let errors = self.errors.len();
        op.blocks().try_for_each(|block| self.block(op, block))?;
        let before = self.errors.len();
        self.isolated_children(op)?;
        if self.first_error_only && self.errors.len() > before {
            return self.errors.pop().map_or(Ok(()), fail);
        }
        traits::check_implicit_terminators(op).map_err(|error| op.named_in(error))?;
        if op.has(Trait::IsolatedFromAbove) && !self.lacks_values(op) {
            dominance::check_isolation(op, self.order)?;
        }
        if op.has(Trait::SymbolTable) {
            symbols::check_table(op)?;
            // A symbol rule trusts both ops, so it runs only among valid ones.
            if self.is_whole && self.errors.len() == errors {
                self.symbol_uses(op)?;
            }
        }
        Ok(())
    }

    fn isolated_children(&mut self, parent: Op) -> Check {
        let mut children = parent.children().filter(|inner| inner.is_isolated());
        if self.threads == 1 || children.clone().nth(1).is_none() {
            return children.try_for_each(|inner| {
                let outcome = self.isolated(inner);
                self.pass_over_isolated(parent, outcome)
            });
        }
        let children: Vec<_> = children.collect();
        let threads = self
            .threads
            .min(parallel::threads_for(self.order.op(parent.id).len()));
        let results = parallel::map(&children, threads, |&inner| {
            let mut verifier = Verifier {
                threads: 1,
                errors: Vec::new(),
                ..*self
            };
            (verifier.isolated(inner), verifier.errors)
        });
        results.into_iter().try_for_each(|(outcome, passed_over)| {
            self.errors.extend(passed_over);
            self.pass_over_isolated(parent, outcome)
        })
    }

    /// MLIR 22 gives the first error of each isolated op, and stops only then.
    fn pass_over_isolated(&mut self, parent: Op, outcome: Check) -> Check {
        if self.first_error_only && parent.is_in(SINCE_22) {
            self.errors.extend(outcome.err().map(|error| *error));
            return Ok(());
        }
        self.pass_over(parent, outcome)
    }

    fn symbol_uses(&mut self, table: Op) -> Check {
        for inner in table.blocks().flat_map(|block| table.module.ops_in(block)) {
            self.pass_over(
                table,
                symbols::check_uses(table, self.order.symbol_users_in(inner.id)),
            )?;
        }
        Ok(())
    }

    /// The ops of a symbol table do not depend on each other, so an error in one ends only that one.
    fn pass_over(&mut self, parent: Op, outcome: Check) -> Check {
        match outcome {
            Err(error) if !self.first_error_only && parent.has(Trait::SymbolTable) => {
                self.errors.push(*error)
            }
            outcome => return outcome,
        }
        Ok(())
    }

    fn block(&mut self, parent: Op, block: Block) -> Check {
        let module = parent.module;
        let is_alone = module
            .region_of(block)
            .is_some_and(|region| module.blocks_in(region).len() == 1);
        let needs_terminator = !(is_alone && parent.might_have(Trait::NoTerminator));
        let Some(last) = module.last_op(block) else {
            return require(!needs_terminator, || EmptyBlock { at: parent.span() });
        };
        if let Some(early) = module
            .ops_in(block)
            .find(|op| !op.successors().is_empty() && op.id != last.id)
        {
            return fail(BranchInMiddle { at: early.span() });
        }
        for op in module.ops_in(block).filter(|op| !op.is_isolated()) {
            let outcome = self.operation(op);
            self.pass_over(parent, outcome)?;
        }
        require(
            !needs_terminator || last.might_have(Trait::Terminator),
            || NoTerminator {
                last: last.summary(),
                at: last.span(),
                parent: parent.name().to_owned(),
            },
        )
    }
}

fn check_region_shapes(op: Op) -> Check {
    for (index, &region) in op.regions().iter().enumerate() {
        let blocks = op.module.blocks_in(region);
        let goes_to_entry = |inner: &Op| inner.successors().contains(&blocks[0]);
        require(blocks.len() < 2 || !op.has(Trait::GraphRegion), || {
            ManyBlocks {
                kind: "graph ",
                index,
                at: op.span(),
            }
        })?;
        if let Some(branch) = blocks
            .iter()
            .filter_map(|&block| op.module.last_op(block))
            .find(goes_to_entry)
        {
            return fail(EntryHasPredecessor {
                at: op.span(),
                branch: branch.span(),
            });
        }
    }
    Ok(())
}

fn check_registration(op: Op) -> Check {
    match op.rare().and_then(|rare| rare.disowned_by) {
        Some(dialect) => fail(UnknownInDialect {
            name: op.name().to_owned(),
            dialect: dialect.name,
            hint: hint_for(op, dialect),
            at: op.span(),
        }),
        _ => Ok(()),
    }
}

fn hint_for(unknown: Op, dialect: &Dialect) -> String {
    match dialect.all_ops().find(|def| def.name == unknown.name()) {
        Some(def) => def
            .versions
            .newest()
            .map(Version::advice)
            .unwrap_or_default(),
        None if dialect.declares_everything() => {
            did_you_mean(unknown.name(), dialect.all_ops().map(|def| def.name))
        }
        None => "to pass it through unchecked, give `--allow-unregistered-dialect`".to_owned(),
    }
}
