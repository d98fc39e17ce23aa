//! The check file as blessing sees it: directives to read, and splices that change them.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::check::directive::{Head, Kind, Scanner};
use crate::check::options::Options;
use crate::check::text::{
    canonicalize, is_blank, lines_in, lossy, offset_in, surrounding_lines, trim_end, trim_start,
};
use crate::expect::Comment;
use crate::splice::Splice;

/// The pattern of a directive that only keeps FileCheck from refusing its prefix as unused.
pub(super) const FILLER: &[u8] = b"this prefix has no line of its own";

/// A directive without its prefix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Check {
    pub kind: Kind,
    pub literal: bool,
    /// As FileCheck reads it, with its blanks canonical.
    pub pattern: Rc<[u8]>,
}

impl Check {
    pub(super) fn new(kind: Kind, pattern: &[u8]) -> Self {
        Self {
            kind,
            literal: false,
            pattern: pattern.into(),
        }
    }

    pub(super) fn head<'a>(&self, prefix: &'a str) -> Head<'a> {
        Head {
            prefix: prefix.as_bytes(),
            kind: self.kind,
            literal: self.literal,
        }
    }
}

/// A directive of the file.
#[derive(Debug)]
pub(super) struct Slot {
    pub prefix: String,
    pub check: Check,
    pub line: usize,
    /// Where its prefix starts.
    pub offset: usize,
    /// All after its colon.
    body: Range<usize>,
}

pub(super) struct CheckFile<'a> {
    pub text: &'a [u8],
    pub comment: Comment,
    newline: &'static [u8],
}

impl<'a> CheckFile<'a> {
    pub(super) fn new(path: &Path, text: &'a [u8]) -> Self {
        let source = lossy(text);
        let mut comment = Comment::of(path, &source);
        let before_run = source
            .lines()
            .find_map(|line| Some(line.split_once("RUN:")?.0));
        match before_run.map(|it| it.trim_start_matches('\u{feff}').trim()) {
            // A line comment needs no closing, and C has both kinds.
            Some("/*" | "*") => {
                comment = Comment {
                    opener: "//".to_owned(),
                    closer: String::new(),
                }
            }
            Some(opener) if comment.closer.is_empty() && !opener.contains(' ') => {
                comment.opener = opener.to_owned()
            }
            _ => {}
        }
        let is_crlf = source
            .split_once('\n')
            .is_some_and(|(first, _)| first.ends_with('\r'));
        Self {
            text,
            comment,
            newline: if is_crlf { b"\r\n" } else { b"\n" },
        }
    }

    /// The directives that a run with these options reads.
    pub(super) fn slots(&self, options: &Options) -> Vec<Slot> {
        let prefixes = options.prefixes();
        let mut line = 1;
        let mut counted = 0;
        let found = Scanner::new(self.text, &prefixes.check, &prefixes.comment).flatten();
        let slots = found.filter_map(|found| {
            let head = found.head?;
            line += memchr::memchr_iter(b'\n', &self.text[counted..found.offset]).count();
            counted = found.offset;
            let mut pattern = pattern_in(found.body, options).to_vec();
            canonicalize(&mut pattern, options.strict_whitespace);
            let start = offset_in(self.text, found.body);
            Some(Slot {
                prefix: lossy(head.prefix).into_owned(),
                check: Check {
                    kind: head.kind,
                    literal: head.literal,
                    pattern: pattern.into(),
                },
                line,
                offset: found.offset,
                body: start..start + found.body.len(),
            })
        });
        slots.collect()
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let bom = if self.text.starts_with("\u{feff}".as_bytes()) {
            3
        } else {
            0
        };
        lines_in(self.text, bom..self.text.len())
    }

    /// Adds whole directives before the line that starts at `offset`, or at the end of the file.
    pub(super) fn insert(&self, offset: usize, indent: &[u8], directives: &[Vec<u8>]) -> Splice {
        let Comment { opener, closer } = &self.comment;
        let mut text = Vec::new();
        if offset == self.text.len() && self.text.last().is_some_and(|&last| last != b'\n') {
            text.extend(self.newline);
        }
        let mut add =
            |parts: &[&[u8]]| text.extend([indent, &parts.concat(), self.newline].concat());
        if closer.is_empty() {
            let space: &[u8] = if opener.is_empty() { b"" } else { b" " };
            directives
                .iter()
                .for_each(|directive| add(&[opener.as_bytes(), space, directive]));
        } else {
            // A pattern takes the rest of its line, so the comment must close on another.
            add(&[opener.as_bytes()]);
            directives.iter().for_each(|directive| add(&[directive]));
            add(&[closer.as_bytes()]);
        }
        Splice {
            range: offset..offset,
            text,
        }
    }

    /// Puts `checks`, each with its prefix, in the place of a directive.
    pub(super) fn replace(
        &self,
        slot: &Slot,
        checks: &[(&str, &Check)],
        options: &Options,
    ) -> Vec<Splice> {
        let line = surrounding_lines(self.text, slot.offset..slot.offset, self.text.len());
        let leader = &self.text[line.start..slot.offset];
        let is_alone = leader.trim_ascii() == self.comment.opener.as_bytes()
            || leader.iter().all(|byte| b" \t/#;*!%@-".contains(byte));
        let Some(((prefix, last), others)) = checks.split_last() else {
            let range = if is_alone {
                line.start..self.text.len().min(line.end + 1)
            } else {
                self.trailing_comment(slot, line.start)
            };
            return vec![Splice {
                range,
                text: Vec::new(),
            }];
        };
        let spell = |prefix: &str, check: &Check| self.respell(slot, prefix, check, options);
        let others: Vec<_> = others
            .iter()
            .map(|(prefix, check)| spell(prefix, check))
            .collect();
        let mut splices = vec![Splice {
            range: slot.offset..slot.body.end,
            text: spell(prefix, last),
        }];
        if is_alone {
            let text = others
                .iter()
                .flat_map(|other| [leader, other, self.newline].concat())
                .collect();
            splices.push(Splice {
                range: line.start..line.start,
                text,
            });
        } else if !others.is_empty() {
            splices.push(self.insert(line.start, indentation(leader), &others));
        }
        splices
    }

    /// A directive that follows code, with its comment sign if nothing else is in the comment.
    fn trailing_comment(&self, slot: &Slot, line_start: usize) -> Range<usize> {
        let leader = trim_end(&self.text[line_start..slot.offset]);
        let code = leader
            .strip_suffix(self.comment.opener.as_bytes())
            .map_or(leader, trim_end);
        line_start + code.len()..slot.body.end
    }

    /// A directive with the blanks of the one in `slot`, wherever their words agree.
    fn respell(&self, slot: &Slot, prefix: &str, check: &Check, options: &Options) -> Vec<u8> {
        let body = &self.text[slot.body.clone()];
        let old = pattern_in(body, options);
        let head = check.head(prefix).spelling();
        let lead = &body[..offset_in(body, old)];
        let column = slot.body.start - slot.offset + lead.len();
        let lead = match lead {
            _ if options.keeps_edge_blanks() || check.kind == Kind::Empty => Vec::new(),
            // Patterns that were set in a column stay in it.
            [b' ', b' ', ..] | [] if head.len() + lead.len() != column => {
                vec![b' '; column.saturating_sub(head.len()).max(1)]
            }
            [] if old.is_empty() => vec![b' '],
            _ => lead.to_vec(),
        };
        let pattern = if options.strict_whitespace {
            check.pattern.to_vec()
        } else {
            respace(old, &check.pattern)
        };
        [head.as_bytes(), &lead, &pattern].concat()
    }
}

fn pattern_in<'a>(body: &'a [u8], options: &Options) -> &'a [u8] {
    if options.keeps_edge_blanks() {
        body
    } else {
        trim_end(trim_start(body))
    }
}

pub(super) fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.len() - trim_start(line).len()]
}

/// `new`, with each run of blanks as `old` has it.
fn respace(old: &[u8], new: &[u8]) -> Vec<u8> {
    fn runs(text: &[u8]) -> Vec<&[u8]> {
        text.chunk_by(|&left, &right| is_blank(left) == is_blank(right))
            .collect()
    }
    let old = runs(old);
    let new = runs(new);
    let canonical: Vec<&[u8]> = old
        .iter()
        .map(|&run| if is_blank(run[0]) { b" " } else { run })
        .collect();
    let changes = capture_diff_slices(Algorithm::Myers, &canonical, &new);
    let parts = changes.iter().map(|change| match change.tag() {
        DiffTag::Equal => old[change.old_range()].concat(),
        _ => new[change.new_range()].concat(),
    });
    parts.flatten().collect()
}
