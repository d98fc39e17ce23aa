//! Locations. Each is kept as its text, with the aliases in it spelt out.

use super::errors::*;
use super::lexer::Kind;
use super::{Parsed, Parser, Use};
use crate::diag::Span;
use crate::ir::{Attr, AttrKind, Check, fail};

fn located(instance: &str) -> Attr {
    Attr::new(AttrKind::Opaque(format!("loc({instance})"), None))
}

/// What is between the parentheses of a location attribute.
fn instance(attr: &Attr, at: Span, is_nested: bool) -> Parsed<&str> {
    let text = if let AttrKind::Opaque(text, _) = attr.kind() {
        text
    } else {
        ""
    };
    let inner = text
        .strip_prefix("loc(")
        .and_then(|text| text.strip_suffix(')'));
    let problem = || match is_nested {
        true => format!("location attribute, but got{attr}"),
        false => format!("location, but found '{attr}'"),
    };
    inner.map_or_else(
        || {
            fail(NotALocation {
                problem: problem(),
                at,
            })
        },
        Ok,
    )
}

impl Parser<'_> {
    /// The `loc(..)` that may follow an op or an argument. An alias that is not yet defined stands
    /// as its name.
    #[inline]
    pub(crate) fn trailing_location(&mut self) -> Parsed<Option<Attr>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.expect_as("(", "'(' in location")?;
        let location = if self.at_kind(Kind::Hash) && !self.peek().contains('.') {
            self.location_alias()?
        } else {
            located(&self.location()?)
        };
        self.expect_as(")", "')' in location")?;
        Ok(Some(location))
    }

    fn location_alias(&mut self) -> Parsed<Attr> {
        let at = self.span();
        let name = &self.advance()[1..];
        let Some(alias) = self.attribute_aliases.get(name) else {
            self.location_aliases.push((name, at));
            return Ok(Attr::string(name));
        };
        instance(&alias.value, at, false).map(|_| alias.value.clone())
    }

    pub(super) fn argument_location(&mut self, name: Use) -> Check {
        let location = self.trailing_location()?;
        (self.argument_locations).extend(location.map(|location| (name.span, location)));
        Ok(())
    }

    pub(super) fn resolve_location_aliases(&mut self) -> Check {
        for &(name, at) in &self.location_aliases {
            match self.attribute_aliases.get(name) {
                Some(alias) => drop(instance(&alias.value, at, false)?),
                None => return fail(UndefinedLocation { at }),
            }
        }
        let of_ops = self
            .module
            .rare
            .iter_mut()
            .flat_map(|rare| &mut rare.location);
        for location in of_ops.chain(self.module.argument_locations.values_mut()) {
            if let Some(name) = location.as_str() {
                *location = self.attribute_aliases[name].value.clone();
            }
        }
        Ok(())
    }

    pub(super) fn location_attr(&mut self) -> Parsed<Attr> {
        self.advance();
        self.expect_as("(", "'(' in inline location")?;
        let location = located(&self.location()?);
        self.expect_as(")", "')' in inline location")?;
        Ok(location)
    }

    /// A location's text, with no aliases in it.
    fn location(&mut self) -> Parsed<String> {
        self.nested(|parser| match (parser.token.kind, parser.peek()) {
            (Kind::Hash, _) => {
                let (at, attr) = (parser.span(), parser.extended_attr(None)?);
                instance(&attr, at, true).map(str::to_owned)
            }
            (Kind::String, _) => parser.named_location(),
            (_, "unknown") => Ok(parser.advance().to_owned()),
            (_, "callsite") => parser.call_site(),
            (_, "fused") => parser.fused_location(),
            _ => parser.expected("location instance"),
        })
    }

    fn call_site(&mut self) -> Parsed<String> {
        self.advance();
        self.expect_as("(", "'(' in callsite location")?;
        let callee = self.location()?;
        self.expect_as("at", "'at' in callsite location")?;
        let caller = self.location()?;
        self.expect_as(")", "')' in callsite location")?;
        Ok(format!("callsite({callee} at {caller})"))
    }

    fn fused_location(&mut self) -> Parsed<String> {
        self.advance();
        let mut metadata = String::new();
        if self.eat("<") {
            metadata = format!("<{}>", self.attr()?);
            self.expect_as(">", "'>' after fused location metadata")?;
        }
        let parts = self.delimited_in("[", "]", " in fused location", Self::location)?;
        Ok(format!("fused{metadata}[{}]", parts.join(", ")))
    }

    /// `"name"`, `"name"(location)`, or `"file":line`, `:column` and `to line:column`.
    fn named_location(&mut self) -> Parsed<String> {
        let mut text = self.advance().to_owned();
        if self.eat("(") {
            text = format!("{text}({})", self.location()?);
            self.expect_as(")", "')' after child location of NameLoc")?;
        } else if self.eat(":") {
            text = format!("{text}:{}", self.position("line")?);
            if self.eat(":") {
                text = format!("{text}:{}", self.position("column")?);
                if self.eat("to") {
                    let line = if self.at(":") {
                        ""
                    } else {
                        self.position("line")?
                    };
                    text = format!("{text} to {line}:");
                    self.expect_as(":", "either integer or `:` post `to` in FileLineColRange")?;
                    text += self.position("column")?;
                }
            }
        }
        Ok(text)
    }
}

impl<'t> Parser<'t> {
    fn position(&mut self, what: &str) -> Parsed<&'t str> {
        match self.peek().parse::<u32>() {
            Ok(_) => Ok(self.advance()),
            Err(_) => self.expected(&format!("integer {what} number in FileLineColRange")),
        }
    }
}
