//! Turns failures into edits of the text, and keeps each place pointing at its line.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::style::{Style, Wish};
use crate::expect::annotation::{Remedy, Spelling, Target};
use crate::expect::lines::Lines;
use crate::expect::{Annotation, Chunk, Diagnostic, Failure, keyword};

/// What separates the annotations of one comment.
const FILLER: [char; 6] = [' ', '\t', '\r', '\n', '\\', '/'];

/// Where new annotations go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    /// Next to their line: just over it, or in rustc's syntax after it.
    Above,
    /// At the end of their chunk, where they move no line and are inside no comment.
    End,
}

/// Offsets and line numbers are those of the old text.
pub(super) struct Plan<'a> {
    source: &'a str,
    lines: Lines,
    style: &'a Style<'a>,
    side: Side,
    /// By the offset of each annotation.
    kept: BTreeMap<usize, (&'a Annotation, Change<'a>)>,
    /// The lines that hold an annotation and no code.
    annotation_lines: BTreeSet<usize>,
    /// For each comment, by its start and end, the annotations that it loses.
    removed: BTreeMap<(usize, usize), Vec<Range<usize>>>,
    /// What gets a new line, ahead of the line of this number.
    added: BTreeMap<usize, Vec<Edit<'a>>>,
}

#[derive(Clone, Copy)]
enum Change<'a> {
    None,
    Count(usize),
    Wish(Wish<'a>),
}

#[derive(Clone, Copy)]
enum Edit<'a> {
    Removal,
    Kept(&'a Annotation, Change<'a>),
    /// On a line of its own, indented like the line of this number.
    Added(Wish<'a>, usize),
    /// After the code of the diagnostic's line.
    Trailing(Wish<'a>),
    Keyword(&'a str),
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        source: &'a str,
        written: &'a [Annotation],
        style: &'a Style<'a>,
        side: Side,
    ) -> Self {
        let mut plan = Plan {
            source,
            lines: Lines::of(&Chunk::whole(source)),
            style,
            side,
            kept: BTreeMap::new(),
            annotation_lines: BTreeSet::new(),
            removed: BTreeMap::new(),
            added: BTreeMap::new(),
        };
        for annotation in written {
            plan.kept
                .insert(plan.bytes(annotation).start, (annotation, Change::None));
            if keyword::is_only_comment(&plan.line(annotation.line)[..annotation.columns.start]) {
                plan.annotation_lines.insert(annotation.line);
            }
        }
        plan
    }

    /// Without its line end.
    fn line(&self, number: usize) -> &'a str {
        self.source[self.lines.bytes(number)].trim_end_matches(['\r', '\n'])
    }

    /// After the byte-order mark.
    fn line_start(&self, number: usize) -> usize {
        let mark = self.source.len() - self.source.trim_start_matches('\u{feff}').len();
        self.lines.start(number).max(mark)
    }

    fn bytes(&self, annotation: &Annotation) -> Range<usize> {
        let start = self.lines.start(annotation.line);
        start + annotation.columns.start..start + annotation.columns.end
    }

    pub(super) fn mend(&mut self, chunk: &Chunk<'_>, failure: &'a Failure) -> Result<(), String> {
        if let Some(header) = failure.header() {
            return Err(format!(
                "cannot bless: an annotation in `{header}` is wrong; correct it there"
            ));
        }
        match failure {
            Failure::Malformed(it) => match &it.remedy {
                Some(Remedy::Add(keyword)) => self
                    .added
                    .entry(self.after_header(chunk))
                    .or_default()
                    .push(Edit::Keyword(keyword)),
                Some(Remedy::Remove { bytes, comment }) => self.remove(bytes.clone(), comment),
                None => {
                    return Err(format!(
                        "cannot bless: the annotation on line {} is malformed: {}",
                        it.line, it.problem
                    ));
                }
            },
            Failure::Mismatch(annotation, diagnostic) if annotation.accepts_place(diagnostic) => {
                self.change(
                    annotation,
                    Change::Wish(Wish {
                        diagnostic,
                        count: 1,
                    }),
                );
            }
            Failure::Mismatch(annotation, diagnostic) => {
                self.remove(self.bytes(annotation), &annotation.comment);
                self.add(chunk, diagnostic);
            }
            Failure::Missing(annotation) if annotation.found > 0 => {
                self.change(annotation, Change::Count(annotation.found))
            }
            Failure::Missing(annotation) => {
                self.remove(self.bytes(annotation), &annotation.comment)
            }
            Failure::Unexpected(diagnostic) => self.add(chunk, diagnostic),
        }
        Ok(())
    }

    fn change(&mut self, annotation: &Annotation, change: Change<'a>) {
        self.kept
            .entry(self.bytes(annotation).start)
            .and_modify(|kept| kept.1 = change);
    }

    fn remove(&mut self, bytes: Range<usize>, comment: &Range<usize>) {
        self.kept.remove(&bytes.start);
        self.annotation_lines
            .remove(&self.lines.number_at(bytes.start));
        self.removed
            .entry((comment.start, comment.end))
            .or_default()
            .push(bytes);
    }

    /// The line after the RUN lines with which `chunk` starts.
    fn after_header(&self, chunk: &Chunk<'_>) -> usize {
        let is_header = |line: &&str| line.contains("RUN:") || line.starts_with("#!/");
        chunk.first_line + chunk.text.lines().take_while(is_header).count()
    }

    fn add(&mut self, chunk: &Chunk<'_>, diagnostic: &'a Diagnostic) {
        let end = chunk.last_line()
            + usize::from(!chunk.text.ends_with('\n') && chunk.last_line() == self.lines.last());
        let own = diagnostic
            .own_line()
            .map(|line| line.clamp(chunk.first_line, chunk.last_line()));
        let mut number = own.unwrap_or(chunk.first_line);
        if self.side == Side::End || (self.style.spelling == Spelling::Rustc && own.is_none()) {
            number = end;
        } else if self.style.spelling == Spelling::Rustc {
            number = (number + 1..end)
                .find(|line| !self.annotation_lines.contains(line))
                .unwrap_or(end);
        } else {
            // A comment cannot stand inside a continued line, or ahead of `#!`.
            while number > chunk.first_line && self.line(number - 1).trim_end().ends_with('\\') {
                number -= 1;
            }
            number += usize::from(number == 1 && self.line(1).starts_with("#!/"));
        }
        let wish = Wish {
            diagnostic,
            count: 1,
        };
        let has_room = own.is_some_and(|own| {
            own + 1 == number && !self.line(own).contains(&self.style.comment.opener)
        });
        let stack = self.added.entry(number).or_default();
        let trails = has_room && self.side == Side::Above && stack.is_empty();
        let key = |it: &'a Diagnostic| (it.severity, &it.file, it.line, &it.message);
        let twin = stack.iter_mut().rev().find_map(|edit| match edit {
            Edit::Added(wish, _) if key(wish.diagnostic) == key(diagnostic) => Some(wish),
            _ => None,
        });
        match (self.style.spelling, twin) {
            (Spelling::Braces | Spelling::Clang, Some(twin)) => twin.count += 1,
            (Spelling::Rustc, None) if trails => stack.push(Edit::Trailing(wish)),
            (Spelling::Rustc, _) => stack.push(Edit::Added(wish, own.unwrap_or(number))),
            _ => stack.push(Edit::Added(wish, number)),
        }
    }

    /// What to delete so that `comment` loses `annotations`, and goes if nothing else is in it.
    fn deletions(&self, comment: Range<usize>, annotations: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut annotations = annotations.to_vec();
        annotations.sort_by_key(|it| it.start);
        annotations.dedup();
        let has_words = |bytes: Range<usize>| self.source[bytes].contains(char::is_alphanumeric);
        let mut deletions = Vec::new();
        let mut follows_words = false;
        let mut at = comment.start;
        for bytes in annotations {
            follows_words |= has_words(at..bytes.start);
            deletions.push(if follows_words {
                at + self.source[at..bytes.start].trim_end_matches(FILLER).len()..bytes.end
            } else {
                bytes.start
                    ..comment.end
                        - self.source[bytes.end..comment.end]
                            .trim_start_matches(FILLER)
                            .len()
            });
            at = bytes.end;
        }
        if follows_words || has_words(at..comment.end) {
            return deletions;
        }
        let start = self.line_start(self.lines.number_at(comment.start));
        let end = self.lines.bytes(self.lines.number_at(comment.end)).end;
        let before = self.source[start..comment.start.max(start)].trim_end();
        let after = &self.source[comment.end..end];
        let whole = match (before.is_empty(), after.trim().is_empty()) {
            (true, true) => start..end,
            (true, false) => comment.start..end - after.trim_start().len(),
            (false, _) => start + before.len()..comment.end,
        };
        vec![whole]
    }

    /// In the order of the text.
    fn edits(&self) -> Vec<(Range<usize>, Edit<'a>)> {
        let mut edits = Vec::new();
        for (&number, stack) in &self.added {
            for &edit in stack {
                let at = match edit {
                    Edit::Trailing(_) => self.lines.start(number - 1) + self.line(number - 1).len(),
                    _ => self.line_start(number),
                };
                edits.push((at..at, edit));
            }
        }
        for (&(start, end), annotations) in &self.removed {
            edits.extend(
                self.deletions(start..end, annotations)
                    .into_iter()
                    .map(|bytes| (bytes, Edit::Removal)),
            );
        }
        edits.extend(
            self.kept.values().map(|&(annotation, change)| {
                (self.bytes(annotation), Edit::Kept(annotation, change))
            }),
        );
        edits.sort_by_key(|(bytes, _)| bytes.start);
        edits
    }

    /// For each old line, counted from 1, its new number; for one that goes, that of the next.
    fn new_numbers(&self, edits: &[(Range<usize>, Edit<'_>)]) -> Vec<usize> {
        let mut is_joined = vec![false; self.lines.last() + 1];
        for (bytes, edit) in edits {
            if matches!(edit, Edit::Removal | Edit::Kept(_, Change::Wish(_))) {
                is_joined[self.lines.number_at(bytes.start)..self.lines.number_at(bytes.end)]
                    .fill(true);
            }
        }
        let mut numbers = vec![0];
        let mut next = 1;
        for (old, is_joined) in is_joined.into_iter().enumerate().skip(1) {
            next += self
                .added
                .get(&old)
                .into_iter()
                .flatten()
                .filter(|it| !matches!(it, Edit::Trailing(_)))
                .count();
            numbers.push(next);
            next += usize::from(!is_joined);
        }
        numbers
    }

    pub(super) fn write(&self) -> String {
        let edits = self.edits();
        let mut output = Output {
            plan: self,
            numbers: self.new_numbers(&edits),
            text: String::new(),
            line: 1,
            last_target: None,
        };
        let mut at = 0;
        for (bytes, edit) in edits {
            output.push(&self.source[at..bytes.start.max(at)]);
            output.apply(edit, &self.source[bytes.clone()]);
            at = at.max(bytes.end);
        }
        output.text + &self.source[at..]
    }
}

/// The new text so far.
struct Output<'a> {
    plan: &'a Plan<'a>,
    numbers: Vec<usize>,
    text: String,
    /// The number of the line that is being written.
    line: usize,
    /// The target of the annotation that a `//~|` would follow here.
    last_target: Option<Target>,
}

impl<'a> Output<'a> {
    fn push(&mut self, text: &str) {
        self.line += text.matches('\n').count();
        self.text += text;
    }

    fn number(&self, old: usize) -> usize {
        self.numbers.get(old).copied().unwrap_or(old)
    }

    fn apply(&mut self, edit: Edit<'a>, old: &str) {
        let style = self.plan.style;
        match edit {
            Edit::Removal => {}
            Edit::Keyword(keyword) => {
                self.start_line("");
                self.end_line(&style.comment.around(keyword));
            }
            Edit::Added(wish, neighbour) => {
                let line = self.plan.line(neighbour);
                self.start_line(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
                self.end_line(
                    &style.new_comment(wish, &self.new_place(wish.diagnostic, neighbour)),
                );
            }
            Edit::Trailing(wish) => self.push(&format!(" {}", style.new_comment(wish, ""))),
            Edit::Kept(annotation, change) => {
                let place = self.kept_place(annotation);
                self.push(&match change {
                    Change::Wish(wish) => style.spell(wish, Some(annotation), &place),
                    Change::Count(count) => {
                        let (head, text) = old.split_at(old.find("{{").unwrap_or(0));
                        let keyword = head
                            .split(['@', ' '])
                            .next()
                            .unwrap_or(head)
                            .trim_end_matches(|c: char| !c.is_alphabetic());
                        format!("{keyword}{place} {count} {text}").replacen(
                            " 1 {{",
                            " {{",
                            usize::from(count == 1),
                        )
                    }
                    Change::None if style.spelling == Spelling::Rustc => {
                        old.replacen(&format!("~{}", annotation.place), &format!("~{place}"), 1)
                    }
                    Change::None if style.is_binding => {
                        in_braces(&old.replacen(&annotation.place, &place, 1))
                    }
                    Change::None => old.replacen(&annotation.place, &place, 1),
                });
            }
        }
        match edit {
            Edit::Added(wish, _) | Edit::Trailing(wish) => {
                self.last_target = Some(
                    wish.diagnostic
                        .own_line()
                        .map_or(Target::Unknown, Target::Line),
                )
            }
            Edit::Kept(annotation, _) => self.last_target = Some(annotation.target.clone()),
            Edit::Removal | Edit::Keyword(_) => {}
        }
    }

    fn line_end(&self) -> &'static str {
        if self.plan.source[self.plan.lines.bytes(1)].ends_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    fn start_line(&mut self, indent: &str) {
        if !self.text.trim_start_matches('\u{feff}').is_empty() && !self.text.ends_with('\n') {
            self.push(self.line_end());
        }
        self.push(indent);
    }

    fn end_line(&mut self, comment: &str) {
        self.push(comment);
        self.push(self.line_end());
    }

    /// `neighbour` is the old line that the annotation stands next to.
    fn new_place(&self, diagnostic: &Diagnostic, neighbour: usize) -> String {
        let style = self.plan.style;
        let Some(target) = diagnostic.own_line() else {
            return style.elsewhere(diagnostic);
        };
        match style.spelling {
            Spelling::Angles | Spelling::Braces
                if target == neighbour && !self.plan.annotation_lines.contains(&target) =>
            {
                "@below".to_owned()
            }
            Spelling::Rustc
                if self.last_target == Some(Target::Line(target))
                    && style.prefixes.is_empty()
                    && self.number(target) + 1 < self.line =>
            {
                "|".to_owned()
            }
            _ => style.offset(self.line, self.number(target)),
        }
    }

    fn kept_place(&self, annotation: &Annotation) -> String {
        let place = &annotation.place;
        let is_led = self.last_target.as_ref() == Some(&annotation.target);
        match (
            &annotation.target,
            place.strip_prefix('@').unwrap_or(place).bytes().next(),
        ) {
            (_, Some(b'|')) if is_led => place.clone(),
            (Target::Unknown, Some(b'|')) => "?".to_owned(),
            (&Target::Line(target), Some(b'+' | b'-' | b'^' | b'v' | b'|')) => {
                let origin = self.number(annotation.origin);
                let has_moved = self.number(target) + annotation.origin != target + origin;
                if has_moved || place == "|" {
                    self.plan.style.offset(origin, self.number(target))
                } else {
                    place.clone()
                }
            }
            (&Target::Line(target), Some(b'0'..=b'9')) if self.number(target) != target => {
                format!("@{}", self.number(target))
            }
            _ => place.clone(),
        }
    }
}

/// An annotation of our syntax in MLIR's spelling.
fn in_braces(annotation: &str) -> String {
    match annotation
        .strip_suffix(">>")
        .and_then(|it| it.split_once("<<"))
    {
        Some((head, text)) => format!("{head}{{{{{text}}}}}"),
        None => annotation.to_owned(),
    }
}
