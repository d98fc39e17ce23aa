//! Spells a pattern for the `regex` crate, which accepts the same texts and scans faster.

use std::fmt::{Result, Write};

use super::{Anchor, ByteSet, Node, UNBOUNDED};

/// Gives `None` when the pattern is past that crate's limits.
pub(super) fn compile(nodes: &[Node], values: &[Vec<u8>]) -> Option<regex::bytes::Regex> {
    let mut source = String::from("(?m-u)");
    write_sequence(&mut source, nodes, values).ok()?;
    regex::bytes::Regex::new(&source).ok()
}

fn write_sequence(out: &mut String, nodes: &[Node], values: &[Vec<u8>]) -> Result {
    nodes
        .iter()
        .try_for_each(|node| write_node(out, node, values))
}

fn write_node(out: &mut String, node: &Node, values: &[Vec<u8>]) -> Result {
    match node {
        Node::Text(text) => write_bytes(out, text.iter().copied()),
        Node::Value(value) => write_bytes(out, values[*value].iter().copied()),
        Node::Run { set, min, max } => {
            write_set(out, *set)?;
            match *max {
                UNBOUNDED => write!(out, "{{{min},}}"),
                max => write!(out, "{{{min},{max}}}"),
            }
        }
        Node::Anchor(anchor) => out.write_str(match anchor {
            Anchor::LineStart => "^",
            Anchor::LineEnd => "$",
            Anchor::WordStart => r"\<",
            Anchor::WordEnd => r"\>",
        }),
        Node::Save(_) => Ok(()),
        Node::BackReference(_) => Err(std::fmt::Error),
        Node::Choice(branches) => {
            for (index, branch) in branches.iter().enumerate() {
                out.write_str(if index == 0 { "(?:" } else { "|" })?;
                write_sequence(out, branch, values)?;
            }
            out.write_str(")")
        }
        Node::OneOrMore(body) => {
            out.write_str("(?:")?;
            write_sequence(out, body, values)?;
            out.write_str(")+")
        }
    }
}

fn write_set(out: &mut String, set: ByteSet) -> Result {
    out.write_str("[")?;
    write_bytes(out, set.bytes())?;
    out.write_str("]")
}

fn write_bytes(out: &mut String, mut bytes: impl Iterator<Item = u8>) -> Result {
    bytes.try_for_each(|byte| write!(out, "\\x{byte:02x}"))
}
