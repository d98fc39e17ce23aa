//! Locations. They are checked and then dropped: a diagnostic points at the op's own text.

use super::errors::*;
use super::lexer::Kind;
use super::{Parsed, Parser};
use crate::diag::Span;
use crate::ir::{Attr, AttrKind, Check, fail};

/// What is between the parentheses of a location attribute.
fn instance(attr: &Attr, at: Span) -> Parsed<&str> {
    let text = if let AttrKind::Opaque(text, _) = attr.kind() {
        text
    } else {
        ""
    };
    let inner = text
        .strip_prefix("loc(")
        .and_then(|text| text.strip_suffix(')'));
    inner.map_or_else(
        || {
            fail(NotALocation {
                found: attr.clone(),
                at,
            })
        },
        Ok,
    )
}

impl Parser<'_> {
    /// The `loc(..)` that may follow an op or an argument.
    pub fn trailing_location(&mut self) -> Check {
        if !self.eat("loc") {
            return Ok(());
        }
        self.expect_as("(", "'(' in location")?;
        if self.at_kind(Kind::Hash) && !self.peek().contains('.') {
            let (at, name) = (self.span(), &self.advance()[1..]);
            match self.attribute_aliases.get(name) {
                Some(alias) => drop(instance(&alias.value, at)?),
                None => self.location_aliases.push((name, at)),
            }
        } else {
            self.location()?;
        }
        self.expect_as(")", "')' in location")
    }

    pub(super) fn check_location_aliases(&self) -> Check {
        self.location_aliases.iter().try_for_each(|&(name, at)| {
            match self.attribute_aliases.get(name) {
                Some(alias) => instance(&alias.value, at).map(drop),
                None => fail(UndefinedLocation { at }),
            }
        })
    }

    pub(super) fn location_attr(&mut self) -> Parsed<Attr> {
        self.advance();
        self.expect_as("(", "'(' in inline location")?;
        let text = format!("loc({})", self.location()?);
        self.expect_as(")", "')' in inline location")?;
        Ok(Attr::new(AttrKind::Opaque(text, None)))
    }

    /// A location's text, with no aliases in it.
    fn location(&mut self) -> Parsed<String> {
        self.nested(|parser| match (parser.token.kind, parser.peek()) {
            (Kind::Hash, _) => {
                let (at, attr) = (parser.span(), parser.extended_attr(None)?);
                instance(&attr, at).map(str::to_owned)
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
