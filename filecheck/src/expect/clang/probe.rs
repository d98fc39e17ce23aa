//! Asks the tool which parts of a file its preprocessor reaches, and which names are macros.
//!
//! Only the tool can evaluate `#if __has_feature(x)`. So it is given the file's directives alone,
//! with a numbered `#warning` for each question:
//!
//! ```text
//! #if FAST                       #if FAST
//! f(); // expected-error ...     #warning sylvite-probe 0
//! #endif                         #endif
//! ```

use std::path::{Path, PathBuf};

use super::source::{Directive, Item};
use super::unit::{Step, Unit};

const QUESTION: &str = "sylvite-probe";

/// The files that put the questions.
pub(crate) struct Probe {
    /// Stands in for the checked file.
    pub(crate) main: String,
    /// Stand in for the headers that have annotations.
    pub(crate) headers: Vec<(PathBuf, String)>,
    /// Words of the command that name such a header, each with its stand-in.
    pub(crate) renamed: Vec<(String, PathBuf)>,
    /// For each number, the items that are reached if it is reported. The last one ends the file.
    questions: Vec<Vec<Step>>,
}

impl Probe {
    /// `directive` is `warning` or `error`. The headers are to be written in `folder`.
    pub(crate) fn new(unit: &Unit<'_>, directive: &str, folder: &Path) -> Self {
        let mut writer = Writer {
            unit,
            directive,
            folder,
            questions: Vec::new(),
            text: String::new(),
        };
        let mut headers = Vec::new();
        for index in (1..unit.sources.len()).filter(|&index| unit.matters[index]) {
            writer.file(index);
            headers.push((writer.path(index), std::mem::take(&mut writer.text)));
        }
        writer.file(0);
        writer.ask(Vec::new());
        let forced = unit
            .forced
            .iter()
            .filter(|&&(_, index)| unit.matters[index]);
        Probe {
            renamed: forced
                .map(|&(name, index)| (name.to_owned(), writer.path(index)))
                .collect(),
            // A run that fails leaves no output that could be taken for the test's.
            main: writer.text + "#error the probe has ended\n",
            headers,
            questions: writer.questions,
        }
    }

    /// The items that the tool reached, in order, unless it did not answer to the end.
    pub(crate) fn answers<'a>(&self, messages: impl Iterator<Item = &'a str>) -> Option<Vec<Step>> {
        let number = |message: &str| {
            message
                .split_once(QUESTION)?
                .1
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        let numbers: Vec<usize> = messages.filter_map(number).collect();
        let reached = numbers
            .iter()
            .filter_map(|&number| self.questions.get(number));
        (numbers.last() == Some(&(self.questions.len() - 1)))
            .then(|| reached.flatten().copied().collect())
    }
}

struct Writer<'a> {
    unit: &'a Unit<'a>,
    directive: &'a str,
    folder: &'a Path,
    questions: Vec<Vec<Step>>,
    text: String,
}

impl Writer<'_> {
    fn path(&self, source: usize) -> PathBuf {
        self.folder.join(format!("{source}.h"))
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn ask(&mut self, steps: Vec<Step>) {
        self.text += &format!("#{} {QUESTION} {}\n", self.directive, self.questions.len());
        self.questions.push(steps);
    }

    fn file(&mut self, source: usize) {
        let mut waiting = Vec::new();
        let mut depth = 0_usize;
        for (index, item) in self.unit.sources[source].items.iter().enumerate() {
            let step = Step {
                source,
                item: index,
            };
            match item {
                Item::Annotated(_) | Item::Renumbering { .. } => waiting.push(step),
                Item::Call { name, .. } => {
                    self.line(&format!("#ifdef {name}"));
                    self.ask(vec![step]);
                    self.text += "#endif\n";
                }
                Item::Directive(directive) => {
                    if !waiting.is_empty()
                        && (directive.nesting().is_some() || directive.is_inclusion())
                    {
                        self.ask(std::mem::take(&mut waiting));
                    }
                    depth = depth.saturating_add_signed(directive.nesting().unwrap_or(0));
                    self.copy(directive, source);
                }
            }
        }
        if !waiting.is_empty() {
            self.ask(waiting);
        }
        self.text += &"#endif\n".repeat(depth);
    }

    /// Writes `directive` again, if conditions may depend on it.
    fn copy(&mut self, directive: &Directive, source: usize) {
        let Directive {
            name,
            operands,
            included,
        } = directive;
        let is_about_macros = match name.as_str() {
            "pragma" => ["once", "push_macro", "pop_macro", "clang module import"]
                .iter()
                .any(|it| operands.starts_with(it)),
            name => matches!(
                name,
                "define" | "undef" | "include" | "import" | "include_next"
            ),
        };
        let path = match *included {
            Some(0) => return self.line(&format!("#{name} __BASE_FILE__")),
            Some(header) if self.unit.matters[header] => Some(self.path(header)),
            // The stand-in for a header has none of its neighbours.
            Some(header) if source > 0 => Some(self.unit.sources[header].path.clone()),
            _ => None,
        };
        if let Some(path) = path {
            self.line(&format!("#{name} \"{}\"", path.display()));
        } else if let Some(header) = directive.header_name() {
            // A missing header would silence all that follows.
            self.line(&format!(
                "#if __has_include({header})\n#{name} {header}\n#endif"
            ));
        } else if is_about_macros || directive.nesting().is_some() {
            // The blank line is for a backslash that ended the file.
            self.line(&format!("#{name} {operands}\n"));
        }
    }
}
