//! Cases whose directives are written from their input, as a person would, and then disturbed.

use fastrand::Rng;

use super::{Case, one_in, pick};

const WORDS: [&str; 20] = [
    "add", "Add", "mul", "ret", "%0", "%1", "%12", "r1", "r2", "=", "i32", "(x)", "[4]", "a.b",
    "7", "42", "a|b", "é", "x*", "\\n",
];
const VARIABLES: [&str; 4] = ["A", "B", "$G", "_c1"];

pub(super) fn case(rng: &mut Rng) -> Case {
    let lines: Vec<Vec<&str>> = (0..rng.usize(1..10))
        .map(|_| (0..rng.usize(..5)).map(|_| pick(rng, &WORDS)).collect())
        .collect();
    let mut case = Case {
        input: write_input(rng, &lines),
        ..Case::default()
    };
    case.sometimes(
        rng,
        &[
            ("--strict-whitespace", 10),
            ("--match-full-lines", 8),
            ("--ignore-case", 6),
            ("--enable-var-scope", 4),
            ("--allow-empty", 4),
            ("--implicit-check-not=ret", 12),
            ("--implicit-check-not={{r[0-9]$}}", 16),
            ("--implicit-check-not=[[$G]]", 40),
        ],
    );
    let mut writer = Writer {
        whole_lines: case.args.iter().any(|arg| arg.contains("full")),
        known: Vec::new(),
    };
    if one_in(rng, 6) {
        case.args.push("-DA=add".to_owned());
        writer.known.push(("A", "add"));
    }
    let mut directives = writer.directives(rng, &lines);
    if directives.len() > 1 && one_in(rng, 5) {
        let (first, second) = (rng.usize(..directives.len()), rng.usize(..directives.len()));
        directives.swap(first, second);
    }
    let (leader, ending) = (
        pick(rng, &["", "// ", "  ; ", "#"]),
        pick(rng, &["\n", "\n", "\n", "\r\n", " \n"]),
    );
    case.check = directives
        .iter()
        .map(|directive| format!("{leader}{directive}{ending}"))
        .collect();
    case.trace();
    case
}

fn write_input(rng: &mut Rng, lines: &[Vec<&str>]) -> String {
    let ending = pick(
        rng,
        &[
            "\n", "\n", "\n", "\n", "\n", "\n", "\r\n", "\r", "\n\r", " \n",
        ],
    );
    let mut input = String::new();
    for line in lines {
        input += pick(rng, &["", "", "", "", " ", "\t"]);
        input += &line.join(pick(rng, &[" ", " ", " ", " ", "  ", "\t"]));
        input += ending;
    }
    if one_in(rng, 5) {
        input.pop();
    }
    input
}

struct Writer {
    whole_lines: bool,
    /// Each variable and the word that it should hold.
    known: Vec<(&'static str, &'static str)>,
}

impl Writer {
    fn directives(&mut self, rng: &mut Rng, lines: &[Vec<&'static str>]) -> Vec<String> {
        let mut directives = Vec::new();
        let mut follows = false;
        for line in lines {
            if one_in(rng, 8) {
                directives.push(format!(
                    "CHECK-NOT: {}",
                    self.pattern(rng, &[pick(&mut rng.clone(), &WORDS)])
                ));
            }
            if one_in(rng, 15) {
                directives.push(format!("{}: CHECK: absent", pick(rng, &["COM", "RUN"])));
            }
            let adjacent = std::mem::replace(&mut follows, true) || one_in(rng, 20);
            match (line.as_slice(), rng.u8(..12)) {
                ([], 0..8) if adjacent => directives.push("CHECK-EMPTY:".to_owned()),
                ([], _) | (_, 0) => follows = false,
                (_, 1 | 2) => directives.push(format!("CHECK-LABEL: {}", line.join(" "))),
                (_, 3) => directives.push(format!("CHECK{{LITERAL}}: {}", line.join(" "))),
                (_, 4) => directives.push(format!("CHECK-DAG: {}", self.pattern(rng, line))),
                (_, choice) => {
                    let cut = if self.whole_lines {
                        line.len()
                    } else {
                        rng.usize(1..=line.len())
                    };
                    let suffix = if adjacent && choice < 9 { "-NEXT" } else { "" };
                    directives.push(format!(
                        "CHECK{suffix}: {}",
                        self.pattern(rng, &line[..cut])
                    ));
                    if cut < line.len() && rng.bool() {
                        directives.push(format!("CHECK-SAME: {}", self.pattern(rng, &line[cut..])));
                    }
                }
            }
        }
        directives
    }

    fn pattern(&mut self, rng: &mut Rng, words: &[&'static str]) -> String {
        let pieces: Vec<String> = words.iter().map(|word| self.piece(rng, word)).collect();
        pieces.join(pick(
            rng,
            &[" ", " ", " ", " ", " ", "  ", "{{ +}}", "{{[[:space:]]*}}"],
        ))
    }

    fn piece(&mut self, rng: &mut Rng, word: &'static str) -> String {
        let wildcard = pick(
            rng,
            &[
                "[^ ]+",
                "[^ ]+",
                ".*",
                ".+",
                "[^[:space:]]*",
                "[%a-z0-9]+",
                "add|mul|[^ ]+",
            ],
        );
        let holder = self
            .known
            .iter()
            .rfind(|(_, value)| *value == word)
            .map(|(name, _)| *name);
        match (rng.u8(..40), holder) {
            (0, _) => pick(rng, &WORDS).to_owned(),
            (1, _) => word.to_uppercase(),
            (2, _) => format!("[[{}]]", pick(rng, &VARIABLES)),
            (3..7, _) => format!("{{{{{wildcard}}}}}"),
            (7..30, Some(name)) => format!("[[{name}]]"),
            (7..16, None) => {
                let name = pick(rng, &VARIABLES);
                self.known.retain(|(other, _)| *other != name);
                self.known.push((name, word));
                format!("[[{name}:{wildcard}]]")
            }
            _ => word.to_owned(),
        }
    }
}

/// Few letters and short patterns, so that DAG matches overlap and NOT ranges matter.
pub(super) fn order_case(rng: &mut Rng) -> Case {
    let input = (0..rng.usize(4..40))
        .map(|_| pick(rng, &["a", "a", "b", "b", "c", "d", " ", "\n", "\n"]))
        .collect();
    let mut case = Case {
        input,
        ..Case::default()
    };
    let suffixes = [
        "", "", "-DAG", "-DAG", "-DAG", "-DAG", "-DAG", "-NOT", "-NOT", "-LABEL", "-COUNT-2",
        "-COUNT-3", "-SAME", "-NEXT",
    ];
    let patterns = [
        "a",
        "a",
        "a",
        "b",
        "b",
        "c",
        "d",
        "ab",
        "aa",
        "ba",
        "{{a*}}",
        "{{[ab]+}}",
        "{{^}}",
        "{{$}}",
        "{{^.}}",
        "{{.$}}",
        "{{a|bc}}",
        "{{.}}",
    ];
    let with_variables = ["[[A:.]]", "[[A]]", "[[A]][[A:.?]]", "[[B:[ab]]][[B]]"];
    for _ in 0..rng.usize(1..7) {
        let suffix = pick(rng, &suffixes);
        let pattern = match suffix {
            "-NOT" if rng.bool() => pick(rng, &["dd", "cd", "e"]),
            _ if one_in(rng, 8) => pick(rng, &with_variables),
            _ => pick(rng, &patterns),
        };
        case.check += &format!("CHECK{suffix}: {pattern}\n");
        if one_in(rng, 25) {
            case.check += "CHECK-EMPTY:\n";
        }
    }
    case.sometimes(
        rng,
        &[
            ("--allow-deprecated-dag-overlap", 6),
            ("--implicit-check-not=dc", 6),
            ("-DA=a", 2),
            ("--enable-var-scope", 6),
            ("-vv", 8),
        ],
    );
    case.trace();
    case
}
