//! The syntax and the rules that all function-like ops share.

use crate::diag::Span;
use crate::ir::constraints::{attributes, is_array};
use crate::ir::{
    Argument, Attr, AttrConstraint, AttrSyntax, Check, Op, Parsed, Parser, Printer, RegionStyle,
    Type, fail, require,
};

/// The constraint of `arg_attrs` and `res_attrs`.
pub(crate) const DICTIONARIES: AttrConstraint = attributes(
    "Array of dictionary attributes",
    |attr| {
        attr.as_array()
            .is_some_and(|all| all.iter().all(|one| one.as_dictionary().is_some()))
    },
    AttrSyntax::Plain,
)
.of_class(is_array);

#[derive(Default)]
pub(crate) struct Signature {
    /// Empty if the inputs have no names.
    pub arguments: Vec<Argument>,
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
    /// The inputs end with `...`.
    pub is_variadic: bool,
}

/// `(%a: T {attributes}, ...) -> results`. Sets `arg_attrs` and `res_attrs`.
pub(crate) fn parse_signature(parser: &mut Parser, allows_variadic: bool) -> Parsed<Signature> {
    let mut signature = Signature::default();
    let given = parser.delimited("(", ")", |parser| {
        parse_input(parser, allows_variadic, &mut signature)
    })?;
    set_dictionaries(parser, "arg_attrs", &given[..signature.inputs.len()]);
    if parser.eat("->") {
        if !parser.at("(") {
            signature.results.push(parser.ty()?);
            return Ok(signature);
        }
        let given = parser.delimited("(", ")", |parser| {
            signature.results.push(parser.ty()?);
            parse_dictionary(parser)
        })?;
        set_dictionaries(parser, "res_attrs", &given);
    }
    Ok(signature)
}

fn parse_dictionary(parser: &mut Parser) -> Parsed<Option<Attr>> {
    parser.at("{").then(|| parser.attr()).transpose()
}

fn parse_input(
    parser: &mut Parser,
    allows_variadic: bool,
    signature: &mut Signature,
) -> Parsed<Option<Attr>> {
    let at = parser.span();
    if signature.is_variadic {
        return parser.fail(BadSignature {
            problem: "variadic arguments must be in the end of the argument list",
            at,
        });
    }
    if allows_variadic && parser.eat("...") {
        signature.is_variadic = true;
        return Ok(None);
    }
    if parser.at_operand() {
        let (argument, given) = parser.argument_with_attributes()?;
        if signature.arguments.len() != signature.inputs.len() {
            return parser.fail(BadSignature {
                problem: "expected type instead of SSA identifier",
                at,
            });
        }
        signature.arguments.push(argument);
        signature.inputs.push(argument.ty);
        return Ok(given);
    }
    if !signature.arguments.is_empty() {
        return parser.fail(BadSignature {
            problem: "expected SSA identifier",
            at,
        });
    }
    signature.inputs.push(parser.ty()?);
    let given = parse_dictionary(parser)?;
    parser.trailing_location()?;
    Ok(given)
}

fn has_entries(dictionary: &Attr) -> bool {
    dictionary
        .as_dictionary()
        .is_some_and(|entries| !entries.is_empty())
}

fn set_dictionaries(parser: &mut Parser, name: &'static str, given: &[Option<Attr>]) {
    if given.iter().flatten().any(has_entries) {
        let filled = given
            .iter()
            .map(|one| one.clone().unwrap_or_else(|| Attr::dictionary(Vec::new())));
        parser.set(name, Attr::array(filled.collect()));
    }
}

/// The body, if there is one.
pub(super) fn parse_body(parser: &mut Parser, signature: &Signature) -> Check {
    if parser.at("{") {
        let (at, body) = (parser.span(), parser.region(&signature.arguments)?);
        if parser.module.entry_block(body).is_none() {
            return parser.fail(EmptyBody { at });
        }
        parser.add_region(body);
    }
    Ok(())
}

fn dictionary_at<'m>(op: Op<'m>, name: &str, index: usize) -> Option<&'m Attr> {
    op.attribute(name)?
        .as_array()?
        .get(index)
        .filter(|one| has_entries(one))
}

fn print_dictionary(printer: &mut Printer, dictionary: Option<&Attr>) {
    if let Some(dictionary) = dictionary {
        printer.text(" ");
        printer.attr(dictionary);
    }
}

pub(crate) fn print_signature(
    printer: &mut Printer,
    op: Op,
    inputs: &[Type],
    results: &[Type],
    is_variadic: bool,
) {
    let arguments = op
        .blocks()
        .next()
        .map_or(&[][..], |entry| op.module.arguments(entry));
    printer.text("(");
    printer.separated(inputs.iter().enumerate(), |printer, (index, &ty)| {
        match arguments.get(index) {
            Some(&argument) => printer.typed_value(argument),
            None => printer.ty(ty),
        }
        print_dictionary(printer, dictionary_at(op, "arg_attrs", index));
        if let Some(&argument) = arguments.get(index) {
            printer.argument_location(argument);
        }
    });
    if is_variadic {
        printer.text(if inputs.is_empty() { "..." } else { ", ..." });
    }
    printer.text(")");
    if (0..results.len()).any(|index| dictionary_at(op, "res_attrs", index).is_some()) {
        printer.text(" -> (");
        printer.separated(results.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            print_dictionary(printer, dictionary_at(op, "res_attrs", index));
        });
        printer.text(")");
    } else if !results.is_empty() {
        printer.arrow_types(results);
    }
}

pub(crate) fn print_body(printer: &mut Printer, op: Op) {
    if op.blocks().next().is_some() {
        printer.text(" ");
        printer.region(op.regions()[0], RegionStyle::BODY);
    }
}

/// The attributes of the arguments and results, and the entry block, suit the signature.
pub(crate) fn function_like(op: Op, inputs: &[Type], results: &[Type]) -> Check {
    let at = op.span();
    for (name, noun, wanted) in [
        ("arg_attrs", "argument", inputs.len()),
        ("res_attrs", "result", results.len()),
    ] {
        let Some(all) = op.attribute(name).and_then(Attr::as_array) else {
            continue;
        };
        require(all.len() == wanted, || DictionaryCount {
            noun,
            found: all.len(),
            wanted,
            at,
        })?;
        if let Some((name, _)) = all
            .iter()
            .filter_map(Attr::as_dictionary)
            .flatten()
            .find(|(name, _)| !name.contains('.'))
        {
            return fail(UnprefixedAttribute {
                noun,
                name: name.clone(),
                at,
            });
        }
    }
    let Some(arguments) = op.blocks().next().map(|entry| op.module.arguments(entry)) else {
        return Ok(());
    };
    require(arguments.len() == inputs.len(), || EntryArgumentCount {
        wanted: inputs.len(),
        found: arguments.len(),
        at,
    })?;
    for (index, (&argument, &wanted)) in arguments.iter().zip(inputs).enumerate() {
        let found = op.ty(argument);
        require(found == wanted, || EntryArgumentType {
            index,
            found,
            wanted,
            at,
            argument: op.module.value_span(argument),
        })?;
    }
    Ok(())
}

crate::diagnostics! {
    /// Either every input of a function has a name, or none has. A `...` comes last.
    error D0101 BadSignature { problem: &'static str, at: Span }
        message "{problem}"
        at at
        wrong "func.func private @f(%x: i32, i32)"
        right "func.func private @f(i32, i32)"

    /// A body holds at least a terminator. A declaration has no braces.
    error D0102 EmptyBody { at: Span }
        message "expected non-empty function body"
        at at
        wrong "func.func private @f() {}"
        right "func.func private @f()"

    /// `arg_attrs` and `res_attrs` hold one dictionary for each argument or result.
    error D0103 DictionaryCount { noun: &'static str, found: usize, wanted: usize, at: Span }
        message "op expects {noun} attribute array to have the same number of elements as the number of function {noun}s, got {found}, but expected {wanted}"
        at at
        wrong "func.func private @f(i32) attributes {arg_attrs = []}"
        right "func.func private @f(i32) attributes {arg_attrs = [{test.small}]}"

    /// An attribute of an argument or a result names the dialect that gives it a meaning.
    error D0104 UnprefixedAttribute { noun: &'static str, name: String, at: Span }
        message "op {noun}s may only have dialect attributes"
        at at
        help "write `{name}` as `dialect.{name}`"
        wrong "func.func private @f(i32 {small})"
        right "func.func private @f(i32 {test.small})"

    /// The first block of a function takes the function's inputs.
    error D0105 EntryArgumentCount { wanted: usize, found: usize, at: Span }
        message "op entry block must have {wanted} arguments to match function signature"
        at at "its entry block has {found}"
        wrong "func.func @f(i32) {\n  return\n}"
        right "func.func @f(%x: i32) {\n  return\n}"

    /// The arguments of a function's first block have the types of its inputs.
    error D0106 EntryArgumentType { index: usize, found: Type, wanted: Type, at: Span, argument: Span }
        message "op type of entry block argument #{index}('{found}') must match the type of the corresponding argument in function signature('{wanted}')"
        at at
        label argument "this must be `{wanted}`"
        wrong "func.func @f(i32) {\n^entry(%x: i64):\n  return\n}"
        right "func.func @f(i32) {\n^entry(%x: i32):\n  return\n}"
}
