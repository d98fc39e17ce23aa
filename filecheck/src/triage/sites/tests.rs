use std::path::Path;

use super::{in_file, index};
use crate::expect::{Diagnostic, Severity};

/// Each line of `source` that raises a message says so in a comment: `==> text`.
#[track_caller]
fn assert_sites(file: &str, source: &str) {
    let lines = (1..).zip(source.lines());
    let expected: Vec<_> = lines
        .flat_map(|(number, line)| {
            let texts = line.split(" ==> ").skip(1);
            texts.map(move |text| (number, text.to_owned()))
        })
        .collect();
    for source in [source.to_owned(), source.replace('\n', "\r\n")] {
        let sites = in_file(Path::new(file), &source, &["complain".to_owned()]);
        let found: Vec<_> = sites.iter().map(|it| (it.line, it.text())).collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn sites_in_c_and_cpp() {
    assert_sites(
        "a.cpp",
        r#"
LogicalResult LiftOp::verify() {
  // emitOpError("in a comment"); it's not code
  /* emitError("nor this") */
  const char *quoted = "emitError(\"nor this\")"; char mark = '"';
  return emitOpError("rank ") << rank << " is " // ==> rank {} is too high for '{}'
         "too high for '" << op->getAttr("kind") << '\'';
  return op.emitError(  // ==> needs a body
      op.getLoc(), "needs a body");
  emitOptionalError(loc, "wanted ", count, " values"); // ==> wanted {} values
  emitOpError() << (wide ? "wide" : "narrow") << " lanes" << (" differ"); // ==> {} lanes differ
  emitError(empty ? "has no lanes" : "has odd lanes"); // ==> has no lanes ==> has odd lanes
  auto diag = emitOpError(); // ==> cannot hold {}
  diag << "cannot hold " << type;
  emitOpError(kind) << "_dims is empty"; // ==> {}_dims is empty
  emitError(getLoc()) << "is placed"; // ==> is placed
  emitOpError().append("wants ", n, " results").attachNote().append("a note"); // ==> wants {} results
  if (empty) error << "goes on with it";
  user_error << "Func " << name << " is unbounded\n"; // ==> Func {} is unbounded
  user_assert(name != "two words") << "bad name " << name; // ==> bad name {}
  internal_error << "our bug"; internal_assert(x) << "our bug"; assert(x && "our bug");
  rewriter.notifyMatchFailure(op, "no error"); emitWarning(loc, "no error");
  error(loc, "%d of %s, 100%% at %" PRIu64, a, "a much longer value", c); // ==> {} of {}, 100% at {}
  createStringError(code, formatv("no file {0}", name)); // ==> no file {}
  make_error<StringError>("bad tag '" + Twine(tag) + "'", code); // ==> bad tag '{}'
  Check(isa("some kind"), "Phi is misplaced!", &I); // ==> Phi is misplaced!
  throw Refusal(R"x(a "raw" one)x"); // ==> a "raw" one
  complain(1'000, "named by the user"); // ==> named by the user
  parser.emitError(loc, "expected '{' or '}'"); // ==> expected '{' or '}'
#if 0
  emitError("switched off");
#else
  emitError("switched on"); // ==> switched on
#endif
  return emitError(message);
}"#,
    );
}

#[test]
fn sites_in_rust() {
    assert_sites(
        "a.rs",
        r##"
enum Error {
    #[error("no field `{0}` in {{ }}")] // ==> no field `{}` in { }
    Field(String),
}
impl fmt::Display for ParseError {
    fn fmt<'a>(&'a self, f: &mut Formatter<'a>) -> fmt::Result {
        match self {
            Self::End => write!(f, "the text ends at {}", self.at), // ==> the text ends at {}
            Self::Tab => "tabs are refused".fmt(f), // ==> tabs are refused
        }
    }
}
impl fmt::Display for Token { fn fmt(&self) { write!(f, "a token {}", '"') } }
fn check() {
    /* outer /* inner */ bail!("in a comment"); */
    bail!("{name:?} is unknown"); // ==> {} is unknown
    ensure!(kind == "some kind of thing", "bad kind"); // ==> bad kind
    return Err(format!(r#"cannot read "{}""#, path)); // ==> cannot read "{}"
    Err(Error::Syntax { at, message: "a stray comma".into() }) // ==> a stray comma
    Err(syn::Error::new(span, "expected `{}`")) // ==> expected `{}`
    find().ok_or_else(|| format!("no {name} here"))?; // ==> no {} here
    Diagnostic::error().with_message("mismatched types"); // ==> mismatched types
    let message = format!("{count} is too many");
    self.error(span, message); // ==> {} is too many
    log::error!("only a log"); panic!("our bug"); x.expect("our bug");
}
#[cfg(test)]
mod tests { fn f() { bail!("only a test"); } }"##,
    );
    let continued = in_file(Path::new("a.rs"), "bail!(\"one \\\n    line\");", &[]);
    assert_eq!(continued[0].text(), "one line");
}

#[test]
fn sites_in_python() {
    assert_sites(
        "a.py",
        r#"
def check(self, node):
    """raise Error("in a docstring")"""
    # raise Error("in a comment")
    raise errors.Mismatch(f"{node["id"]!r} has {{no}} type", node) # ==> {} has {no} type
    error(node.pos, "cannot take %s of '%s'" % (a, b)) # ==> cannot take {} of '{}'
    self.error('too many '  # ==> too many arguments: {}
               'arguments: {}'.format(n // 2))
    self._parse_error("before: " + ", ".join(names), coord) # ==> before: {}
    raise Refusal(message="by keyword") # ==> by keyword
    msg = f"line {n} is long"
    raise Refusal(msg) # ==> line {} is long
    NO_OPTION = "%s is not an option"
    raise Refusal(pos, NO_OPTION % name) # ==> {} is not an option
    TWICE = "{} is given twice"
    raise Refusal(TWICE.format(names[0])) # ==> {} is given twice
    code.put_error_if_neg(pos, f"__init_all({a}, {b})")
    self._error_wrong_count('dict.pop', node)
    raise AssertionError("our bug")
    logger.error("only a log")
def error(self, msg="a default value"):
    raise Refusal(msg)
"#,
    );
}

#[test]
fn broken_source_is_read_to_its_end() {
    let pieces = [
        "error(",
        "\"a b c\"",
        "'",
        "\"",
        ")",
        "<<",
        "f\"{",
        "é",
        "\\",
        "R\"x(",
        "r#\"",
        "/*",
        "|",
        "#[test]",
        "impl Error {",
        "=>",
        "%",
        "?",
        ":",
        "x = ",
        "\n",
        "'''",
        ",",
        "!",
        "\"\\u{",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let noise: String = (0..12).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        for file in ["a.c", "a.rs", "a.py"] {
            let source = format!("error(\"a first message\");\n{noise}");
            assert_eq!(
                in_file(Path::new(file), &source, &[])[0].line,
                1,
                "{source}"
            );
        }
    }
}

#[test]
fn a_message_goes_to_the_site_that_fits_best() {
    let source = r#"
        void PutOp::verify() { emitOpError("size mismatch"); }
        void GetOp::verify() { emitError("size mismatch"); }
        void f() { emitOpError("size mismatch (") << a << " vs " << b << ")"; }
        void GetOp::parse() { emitError() << "expected " << what; }
        void g() { emitError("said twice"); }
        void h() { emitError("said twice"); }
        void parseClause() { emitError() << "wanted " << clause << " operand"; }
        static void checkSize() { emitError("too large"); }
        static void checkRank() { emitError("too large"); }
        void GetOp::fold() { checkRank(); }
        void PutOp::check() { emitError("'toy.flag' is not wanted"); }
        void GetOp::check() { emitError("'toy.flag' is not wanted"); }
        void PutOp::infer() { emitOpError("cannot handle the type '") << type << "'"; }
        void GetOp::infer() { emitOpError("cannot handle the type ") << type; }"#;
    let sites = index(in_file(Path::new("a.cc"), source, &[])).unwrap();
    let lines = |severity, message: &str| {
        let diagnostic = Diagnostic::new(severity, Some(1), message);
        let found = sites.raising(&diagnostic, b"%0 = toy.get %a");
        Vec::from_iter(found.into_iter().map(|index| sites.all[index].line))
    };
    for (message, expected) in [
        ("'toy.put' op size mismatch", &[2][..]),
        ("size mismatch", &[3]),
        ("'toy.put' op size mismatch (1 vs 2)", &[4]),
        ("custom op 'toy.get' expected a name", &[5]),
        ("custom op 'toy.put' expected a name", &[]),
        ("wanted get operand", &[8]),
        ("wanted SSA operand", &[]),
        ("too large", &[10]),
        ("'toy.flag' is not wanted", &[13]),
        ("'toy.put' op cannot handle the type 'i8'", &[14]),
        ("'toy.get' op cannot handle the type 'i8'", &[15]),
        ("stack size mismatch", &[]),
        ("size mismatch between arms", &[]),
        ("parse: said twice (line 3)", &[6, 7]),
    ] {
        assert_eq!(lines(Severity::Error, message), expected, "{message}");
    }
    assert!(lines(Severity::Note, "said twice").is_empty());
}
