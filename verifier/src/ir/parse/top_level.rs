//! The file as a whole: aliases, ops, metadata, and going on after an error.

use super::Parser;
use super::lexer::Kind;
use super::regions::RegionScope;
use crate::ir::{Block, Check, Trait, builtin};

impl Parser<'_> {
    pub(super) fn top_level(&mut self) -> Check {
        let body = self.module.body();
        self.scopes.push(RegionScope::default());
        loop {
            match self.token.kind {
                Kind::End => break,
                Kind::Hash | Kind::Bang => self.alias_definition()?,
                _ if self.at("{-#") => self.metadata()?,
                _ => self.symbol_operation(body)?,
            }
        }
        self.check_forward_uses()?;
        self.resolve_location_aliases()?;
        self.scopes[0].check_blocks()?;
        if let [only] = *self.module.op_ids(body)
            && self.module.op(only).is(builtin::ModuleOp::DEF)
        {
            self.module.set_root(only);
        }
        Ok(())
    }

    /// `{-# dialect_resources: {...} #-}`, which is kept to be printed again.
    fn metadata(&mut self) -> Check {
        let start = self.token.start;
        self.advance();
        self.until("#-}", |parser| {
            if !parser.eat("dialect_resources") && !parser.eat("external_resources") {
                return parser.expected_here(
                    "'dialect_resources' or 'external_resources' in file metadata dictionary",
                );
            }
            parser.expect(":")?;
            parser.resources(|parser| parser.resources(Self::resource))
        })?;
        self.module.metadata += &self.text[start..self.previous.end].replace("\r\n", "\n");
        self.module.metadata.push('\n');
        Ok(())
    }

    fn resources(&mut self, value: fn(&mut Self) -> Check) -> Check {
        self.expect("{")?;
        let entry = |parser: &mut Self| {
            if parser.eat_keyword().is_none() && parser.eat_string().is_none() {
                return parser.expected_here("identifier key for 'resource' entry");
            }
            parser.expect(":")?;
            value(parser)
        };
        self.until("}", entry).map(drop)
    }

    fn resource(&mut self) -> Check {
        if self.eat("true") || self.eat("false") {
            Ok(())
        } else {
            self.string().map(drop)
        }
    }

    /// An op directly in a module. After an error in a symbol, reading goes on at the next one.
    pub(super) fn symbol_operation(&mut self, block: Block) -> Check {
        if self.options.first_error_only || !self.is_symbol(self.peek()) {
            return self.operation(block);
        }
        self.symbol_starts.push(self.span());
        let (start, span, defined, scopes) = (
            self.token.start,
            self.span(),
            self.defined.len(),
            self.scopes.len(),
        );
        let forward_uses = self.forward_uses;
        let outcome = self.operation(block).and_then(|()| {
            if forward_uses == 0 {
                self.check_forward_uses()
            } else {
                Ok(())
            }
        });
        let Err(error) = outcome else { return Ok(()) };
        let is_complete = self
            .module
            .last_op(block)
            .is_some_and(|last| last.span() >= span.slice(0..0));
        let Some(next) = (if is_complete {
            Some(self.previous.end)
        } else {
            self.next_symbol(start)
        }) else {
            return Err(error);
        };
        if is_complete {
            self.module.blocks[block.index()].ops.pop();
        }
        self.recovered.push(*error);
        self.scopes.truncate(scopes);
        self.forget_values(defined);
        if std::mem::take(&mut self.forward_uses) > 0 {
            self.values.retain(|_, binding| !binding.is_forward);
            self.values.shrink_to_fit();
        }
        self.resume_at(next);
        Ok(())
    }

    /// Where the symbol that starts at `start` ends, judged by indentation.
    fn next_symbol(&self, start: usize) -> Option<usize> {
        let indentation = &self.text[self.text[..start].trim_end_matches([' ', '\t']).len()..start];
        let mut at = start;
        loop {
            let Some(length) = memchr::memchr(b'\n', &self.text.as_bytes()[at..]) else {
                return (self.depth == 0).then_some(self.text.len());
            };
            at += length + 1;
            let line = &self.text[at..];
            let code = line.trim_start_matches([' ', '\t']);
            let first = &code[..code
                .find(|c: char| c.is_whitespace() || c == '(')
                .unwrap_or(code.len())];
            let depth = line.len() - code.len();
            let is_alias = self.depth == 0 && line.starts_with(['#', '!']);
            let closes_module =
                depth < indentation.len() && code.starts_with('}') && self.depth > 0;
            if is_alias
                || closes_module
                || depth <= indentation.len() && (self.is_symbol(first) || first == "module")
            {
                return Some(at);
            }
        }
    }

    fn is_symbol(&self, name: &str) -> bool {
        let def = self.options.registry.op(name.trim_matches('"'));
        def.is_some_and(|def| def.has(Trait::Symbol))
    }
}
