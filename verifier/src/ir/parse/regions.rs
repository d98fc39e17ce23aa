//! Regions, blocks and the names of blocks.

use rustc_hash::FxHashMap;

use super::errors::*;
use super::lexer::Kind;
use super::{Argument, Parsed, Parser};
use crate::diag::{Diagnostic, Span};
use crate::ir::{Block, Check, OpDef, Region, Trait, fail, require};

#[derive(Default)]
pub(super) struct RegionScope<'t> {
    /// Each block, with where it is first named and whether it has been defined.
    blocks: FxHashMap<&'t str, (Block, Span, bool)>,
}

impl RegionScope<'_> {
    pub(crate) fn check_blocks(&self) -> Check {
        let mut undefined: Vec<_> = self
            .blocks
            .values()
            .filter(|block| !block.2)
            .map(|block| block.1)
            .collect();
        undefined.sort_unstable();
        let errors = undefined
            .into_iter()
            .map(|at| Diagnostic::from(UndefinedBlock { at }));
        errors.reduce(Diagnostic::then).map_or(Ok(()), fail)
    }
}

impl<'t> Parser<'t> {
    /// `{ ... }`. If there are `arguments`, they are those of the entry block.
    pub fn region(&mut self, arguments: &[Argument]) -> Parsed<Region> {
        self.expect_as("{", "'{' to begin a region")?;
        let region = self.module.new_region(&[]);
        if !arguments.is_empty() || !self.at("}") {
            let defined = self.defined.len();
            self.scopes.push(RegionScope::default());
            self.nested(|parser| parser.blocks(region, arguments))?;
            self.forget_values(defined);
            self.scopes
                .pop()
                .map_or(Ok(()), |scope| scope.check_blocks())?;
        }
        self.advance();
        Ok(region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Check {
        if self.at_kind(Kind::Caret) {
            require(arguments.is_empty(), || NamedEntryBlock { at: self.span() })?;
        } else {
            let entry = self.module.new_block(&[]);
            self.module.append_block(region, entry);
            for argument in arguments {
                if let Some(prior) = self.binding(argument.name) {
                    let name = self.name_of(argument.name).to_owned();
                    return fail(ArgumentInUse {
                        name,
                        at: argument.name.span,
                        prior: prior.span,
                    });
                }
                self.define_argument(entry, *argument)?;
            }
            self.block_body(entry)?;
        }
        while !self.at("}") {
            let block = self.block_label()?;
            self.module.append_block(region, block);
            self.block_body(block)?;
        }
        Ok(())
    }

    fn define_argument(&mut self, block: Block, Argument { name, ty }: Argument) -> Check {
        let value = self.define(name, 0, ty)?;
        self.module.adopt_argument(block, value, name.span);
        let location = self.argument_locations.remove(&name.span);
        (self.module.argument_locations).extend(location.map(|location| (value, location)));
        Ok(())
    }

    fn block_body(&mut self, block: Block) -> Check {
        let holds_symbols = self.op.def.has(Trait::SymbolTable);
        while !self.at_kind(Kind::Caret) && !self.at("}") {
            if holds_symbols {
                self.symbol_operation(block)?
            } else {
                self.operation(block)?
            }
        }
        Ok(())
    }

    fn block_named(&mut self) -> Parsed<&mut (Block, Span, bool)> {
        if !self.at_kind(Kind::Caret) {
            return self.expected("block name");
        }
        let (span, name) = (self.span(), self.advance());
        let scope = self
            .scopes
            .last_mut()
            .expect("the top level is a scope too");
        Ok(scope
            .blocks
            .entry(name)
            .or_insert_with(|| (self.module.new_block(&[]), span, false)))
    }

    fn block_label(&mut self) -> Parsed<Block> {
        let (at, name) = (self.span(), self.peek());
        let (block, prior, is_defined) = self.block_named()?;
        require(!*is_defined, || BlockRedefined {
            name: name.to_owned(),
            at,
            prior: *prior,
        })?;
        (*prior, *is_defined) = (at, true);
        let block = *block;
        if self.at("(") {
            self.delimited("(", ")", |parser| {
                let name = parser.value_name("SSA operand")?;
                parser.expect_as(":", "':' and type for SSA operand")?;
                let ty = parser.ty()?;
                parser.argument_location(name)?;
                parser.define_argument(block, Argument { name, ty })
            })?;
        }
        self.expect_as(":", "':' after block name")?;
        Ok(block)
    }

    pub(crate) fn at_successor(&self) -> bool {
        self.at_kind(Kind::Caret)
    }

    /// `^name`.
    pub fn successor(&mut self) -> Parsed<Block> {
        Ok(self.block_named()?.0)
    }

    /// Gives `region` a block if it has none, and gives its last block.
    pub(crate) fn ensure_block(&mut self, region: Region) -> Block {
        self.module
            .blocks_in(region)
            .last()
            .copied()
            .unwrap_or_else(|| {
                let block = self.module.new_block(&[]);
                self.module.append_block(region, block);
                block
            })
    }

    /// Ends `region` with an empty `terminator` unless it ends with some terminator.
    pub(crate) fn ensure_terminator(&mut self, region: Region, terminator: &'static OpDef) {
        let block = self.ensure_block(region);
        if self
            .module
            .last_op(block)
            .is_some_and(|last| last.has(Trait::Terminator))
        {
            return;
        }
        let needed = terminator
            .regions
            .iter()
            .filter(|region| region.blocks == crate::ir::Blocks::ExactlyOne);
        let inner: Vec<_> = needed.map(|_| self.module.new_region(&[])).collect();
        inner
            .iter()
            .for_each(|&region| _ = self.ensure_block(region));
        let op = inner
            .into_iter()
            .fold(
                self.module.new_op(terminator, self.op.span),
                |op, region| op.region(region),
            )
            .finish();
        self.module.append(block, op);
    }
}
