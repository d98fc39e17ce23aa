//! Parses regex fragments and joins them with plain text into one pattern.

mod bracket;

use smallvec::{SmallVec, smallvec};

use super::{Anchor, ByteSet, Node, Regex, UNBOUNDED};

/// POSIX's limit on the numbers in `{m,n}`.
const MAX_REPEAT: u16 = 255;
const MAX_NESTING: usize = 100;
/// The most states that the repetitions of one pattern may expand to.
const MAX_EXPANSION: usize = 200_000;

const EMPTY_BRANCH: &str = "empty (sub)expression";
const BAD_OPERAND: &str = "repetition-operator operand invalid";
const BAD_COUNT: &str = "invalid repetition count(s)";
const UNBALANCED_PARENTHESES: &str = "parentheses not balanced";

type Parse<T> = Result<T, &'static str>;

#[derive(Clone, Copy, Default)]
pub(in crate::check) struct Dialect {
    pub ignore_case: bool,
    /// `\d`, `\s`, `\w`, `\b` and the like have their Perl meaning.
    pub perl_escapes: bool,
}

/// Builds a pattern from left to right.
pub(in crate::check) struct Builder {
    regex: Regex,
    dialect: Dialect,
    open_groups: Vec<usize>,
    expansion: usize,
    /// The first escape such as `\d` that was read as a plain letter.
    pub plain_escape: Option<char>,
}

impl Builder {
    pub(crate) fn new(dialect: Dialect, expected_nodes: usize) -> Self {
        let regex = Regex {
            nodes: Vec::with_capacity(expected_nodes),
            groups: 1,
            has_branches: false,
            has_back_references: false,
            may_span_lines: false,
            refers_to_open_group: false,
        };
        Self {
            regex,
            dialect,
            open_groups: Vec::new(),
            expansion: 0,
            plain_escape: None,
        }
    }

    pub(crate) fn finish(mut self) -> Regex {
        self.regex.nodes.shrink_to_fit();
        self.regex
    }

    pub(crate) fn text(&mut self, text: &[u8]) {
        let mut text = SmallVec::from_slice(text);
        if self.dialect.ignore_case {
            text.make_ascii_lowercase();
        }
        self.regex.may_span_lines |= text.contains(&b'\n');
        append(&mut self.regex.nodes, Node::Text(text));
    }

    pub(crate) fn value(&mut self, index: usize) {
        self.regex.nodes.push(Node::Value(index));
    }

    pub(crate) fn anchor(&mut self, anchor: Anchor) {
        self.regex.nodes.push(Node::Anchor(anchor));
    }

    pub(crate) fn optional_spaces(&mut self) {
        self.regex.nodes.push(Node::Run {
            set: ByteSet::of(b' '),
            min: 0,
            max: UNBOUNDED,
        });
    }

    /// Opens a group and returns its number.
    pub(crate) fn open_group(&mut self) -> usize {
        let group = self.new_group();
        self.regex.nodes.push(Node::Save(2 * group));
        group
    }

    pub(crate) fn close_group(&mut self, group: usize) {
        self.open_groups.pop();
        self.regex.nodes.push(Node::Save(2 * group + 1));
    }

    pub(crate) fn back_reference(&mut self, group: usize) {
        self.regex.has_back_references = true;
        self.regex.nodes.push(Node::BackReference(group));
    }

    /// Appends a regex that must be valid by itself.
    pub(crate) fn fragment(&mut self, source: &[u8]) -> Parse<()> {
        let groups_before = self.regex.groups - 1;
        let mut nodes = std::mem::take(&mut self.regex.nodes);
        let mut parser = Parser {
            rest: source,
            builder: self,
            groups_before,
        };
        parser.alternatives(&mut nodes)?;
        if !parser.rest.is_empty() {
            return Err(UNBALANCED_PARENTHESES);
        }
        self.regex.nodes = nodes;
        Ok(())
    }

    fn new_group(&mut self) -> usize {
        let group = self.regex.groups;
        self.regex.groups += 1;
        self.open_groups.push(group);
        group
    }
}

/// Pushes a node, joining neighbouring texts so that searches have long ones to look for.
fn append(nodes: &mut Vec<Node>, node: Node) {
    match (nodes.last_mut(), node) {
        (Some(Node::Text(last)), Node::Text(text)) => last.extend_from_slice(&text),
        (_, node) => nodes.push(node),
    }
}

/// What a repetition operator applies to.
enum Atom {
    Byte(u8),
    Set(ByteSet),
    Sequence(Vec<Node>),
}

impl Atom {
    fn node(node: Node) -> Self {
        Self::Sequence(vec![node])
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    builder: &'a mut Builder,
    groups_before: usize,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, expected: &[u8]) -> bool {
        self.rest
            .strip_prefix(expected)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn alternatives(&mut self, nodes: &mut Vec<Node>) -> Parse<()> {
        let start = nodes.len();
        self.branch(nodes)?;
        if self.rest.starts_with(b"|") {
            let mut branches = vec![nodes.split_off(start)];
            while self.eat(b"|") {
                self.branch(branches.push_mut(Vec::new()))?;
            }
            self.builder.regex.has_branches = true;
            nodes.push(Node::Choice(branches));
        }
        Ok(())
    }

    fn branch(&mut self, nodes: &mut Vec<Node>) -> Parse<()> {
        let start = nodes.len();
        while !matches!(self.rest, [] | [b'|' | b')', ..]) {
            self.piece(nodes, start)?;
        }
        if nodes.len() == start {
            Err(EMPTY_BRANCH)
        } else {
            Ok(())
        }
    }

    fn at_repetition(&self) -> bool {
        matches!(
            self.rest,
            [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..]
        )
    }

    fn piece(&mut self, nodes: &mut Vec<Node>, branch_start: usize) -> Parse<()> {
        if self.at_repetition() {
            return Err(BAD_OPERAND);
        }
        let is_caret = self.rest.starts_with(b"^");
        let atom = self.atom()?;
        let (min, max) = match self.at_repetition() {
            true if is_caret => return Err(BAD_OPERAND),
            true => self.repetition()?,
            false => (1, 1),
        };
        let set = match atom {
            Atom::Sequence(body) => return self.repeat(body, min, max, nodes),
            Atom::Set(set) => set,
            Atom::Byte(byte) if self.builder.dialect.ignore_case => {
                ByteSet::of(byte.to_ascii_lowercase())
            }
            Atom::Byte(byte) => ByteSet::of(byte),
        };
        self.builder.regex.may_span_lines |= set.contains(b'\n');
        match (atom, min, max) {
            (_, _, 0) => {}
            (Atom::Byte(byte), 1, 1) => {
                let folded = if set.contains(byte) {
                    byte
                } else {
                    byte.to_ascii_lowercase()
                };
                let text = Node::Text(smallvec![folded]);
                if nodes.len() > branch_start {
                    append(nodes, text)
                } else {
                    nodes.push(text)
                }
            }
            _ => {
                self.expand(usize::from(if max == UNBOUNDED { min } else { max }))?;
                nodes.push(Node::Run { set, min, max });
            }
        }
        Ok(())
    }

    fn atom(&mut self) -> Parse<Atom> {
        Ok(match self.next().ok_or(EMPTY_BRANCH)? {
            b'(' => self.group()?,
            b'^' => Atom::node(Node::Anchor(Anchor::LineStart)),
            b'$' => Atom::node(Node::Anchor(Anchor::LineEnd)),
            b'.' => Atom::Set(ByteSet::WITHIN_LINE),
            b'[' if self.eat(b"[:<:]]") => Atom::node(Node::Anchor(Anchor::WordStart)),
            b'[' if self.eat(b"[:>:]]") => Atom::node(Node::Anchor(Anchor::WordEnd)),
            b'[' => Atom::Set(self.bracket()?),
            b'\\' => self.escape()?,
            byte => Atom::Byte(byte),
        })
    }

    fn group(&mut self) -> Parse<Atom> {
        if self.builder.open_groups.len() >= MAX_NESTING {
            return Err("groups are nested more than 100 deep");
        }
        let group = self.builder.new_group();
        let mut nodes = vec![Node::Save(2 * group)];
        if !matches!(self.rest, [] | [b')', ..]) {
            self.alternatives(&mut nodes)?;
        }
        if !self.eat(b")") {
            return Err(UNBALANCED_PARENTHESES);
        }
        self.builder.open_groups.pop();
        nodes.push(Node::Save(2 * group + 1));
        Ok(Atom::Sequence(nodes))
    }

    fn escape(&mut self) -> Parse<Atom> {
        let byte = self.next().ok_or("trailing backslash (\\)")?;
        if let b'1'..=b'9' = byte {
            return self.back_reference(usize::from(byte - b'0'));
        }
        if !self.builder.dialect.perl_escapes {
            self.note_plain_escape(byte);
            return Ok(Atom::Byte(byte));
        }
        if byte == b'b' {
            self.builder.regex.has_branches = true;
            let edges = [Anchor::WordStart, Anchor::WordEnd].map(|edge| vec![Node::Anchor(edge)]);
            return Ok(Atom::node(Node::Choice(edges.into())));
        }
        Ok(perl_class(byte).map_or(Atom::Byte(byte), Atom::Set))
    }

    fn note_plain_escape(&mut self, letter: u8) {
        if letter == b'b' || perl_class(letter).is_some() {
            self.builder.plain_escape.get_or_insert(char::from(letter));
        }
    }

    /// The number must name a group of this fragment, yet it counts from the pattern's start.
    fn back_reference(&mut self, group: usize) -> Parse<Atom> {
        let builder = &mut *self.builder;
        let local = self.groups_before + group;
        if local >= builder.regex.groups || builder.open_groups.contains(&local) {
            return Err("invalid backreference number");
        }
        if builder.open_groups.contains(&group) {
            builder.regex.refers_to_open_group = true;
        }
        builder.regex.has_back_references = true;
        Ok(Atom::node(Node::BackReference(group)))
    }

    fn repetition(&mut self) -> Parse<(u16, u16)> {
        match self.next() {
            Some(b'*') => return Ok((0, UNBOUNDED)),
            Some(b'+') => return Ok((1, UNBOUNDED)),
            Some(b'?') => return Ok((0, 1)),
            _ => {}
        }
        let min = self.count()?;
        let max = match (self.eat(b","), self.rest) {
            (false, _) => min,
            (true, [b'0'..=b'9', ..]) => self.count()?,
            (true, _) => UNBOUNDED,
        };
        match self.eat(b"}") {
            true if min <= max => Ok((min, max)),
            false if !self.rest.contains(&b'}') => Err("braces not balanced"),
            _ => Err(BAD_COUNT),
        }
    }

    fn count(&mut self) -> Parse<u16> {
        let mut count = 0;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            count = count * 10 + u16::from(digit - b'0');
            self.rest = rest;
            if count > MAX_REPEAT {
                return Err(BAD_COUNT);
            }
        }
        Ok(count)
    }

    /// Spells a repetition with choices and loops. The order of the copies decides which
    /// submatch wins, so it is FileCheck's: `x{2,4}` is `x x? x? x`.
    fn repeat(&mut self, body: Vec<Node>, min: u16, max: u16, nodes: &mut Vec<Node>) -> Parse<()> {
        if max == 0 {
            return Ok(());
        }
        let copies = if max == UNBOUNDED { min.max(1) } else { max };
        if copies > 1 {
            self.expand(size(&body) * usize::from(copies))?;
        }
        self.builder.regex.has_branches |= min != max;
        let optional = |body| Node::Choice(vec![body, Vec::new()]);
        let mut repeated = Vec::new();
        for _ in 1..min {
            repeated.extend(body.iter().cloned());
        }
        if max == UNBOUNDED {
            repeated.push(Node::OneOrMore(body));
        } else {
            repeated.extend((min.max(1)..max).map(|_| optional(body.clone())));
            repeated.extend(body);
        }
        if min == 0 {
            nodes.push(optional(repeated));
        } else {
            nodes.extend(repeated);
        }
        Ok(())
    }

    fn expand(&mut self, states: usize) -> Parse<()> {
        self.builder.expansion += states;
        if self.builder.expansion > MAX_EXPANSION {
            return Err("its repetitions expand to more than 200,000 pieces");
        }
        Ok(())
    }
}

/// Roughly how many states `nodes` compile to.
fn size(nodes: &[Node]) -> usize {
    let size_of = |node: &Node| match node {
        Node::Text(text) => text.len(),
        Node::Run {
            min,
            max: UNBOUNDED,
            ..
        } => usize::from(min + 1),
        Node::Run { max, .. } => usize::from(*max),
        Node::Choice(branches) => 1 + branches.iter().map(|branch| size(branch)).sum::<usize>(),
        Node::OneOrMore(body) => 1 + size(body),
        _ => 1,
    };
    nodes.iter().map(size_of).sum()
}

/// The bytes that Perl's `\letter` stands for.
fn perl_class(letter: u8) -> Option<ByteSet> {
    Some(match letter {
        b'd' => ByteSet::of_ascii(u8::is_ascii_digit),
        b's' => ByteSet::of_ascii(bracket::is_space),
        b'w' => ByteSet::of_ascii(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'),
        b'D' | b'S' | b'W' => perl_class(letter.to_ascii_lowercase())?.negated(),
        b'n' => ByteSet::of(b'\n'),
        b'r' => ByteSet::of(b'\r'),
        b't' => ByteSet::of(b'\t'),
        _ => return None,
    })
}
