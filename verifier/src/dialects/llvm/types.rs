//! Pointers, arrays, structs and functions, and the builtin types that LLVM knows.

use crate::diag::Span;
use crate::ir::constraints::types;
use crate::ir::{
    Attr, FloatKind, Parametric, Parsed, Parser, Printer, Type, TypeConstraint, TypeKind, fail,
    require,
};

static ARRAY: Parametric = Parametric {
    name: "llvm.array",
    parse: parse_array,
    print: print_array,
};
static FUNC: Parametric = Parametric {
    name: "llvm.func",
    parse: parse_function,
    print: print_function,
};
pub(super) static PTR: Parametric = Parametric {
    name: "llvm.ptr",
    parse: parse_pointer,
    print: print_pointer,
};
static STRUCT: Parametric = Parametric {
    name: "llvm.struct",
    parse: parse_struct,
    print: print_struct,
};
static VOID: Parametric = Parametric::plain("llvm.void");

pub(super) static TYPES: &[&Parametric] = &[&ARRAY, &FUNC, &PTR, &STRUCT, &VOID];

fn make(def: &'static Parametric, parameters: Vec<Attr>) -> Type {
    Type::new(TypeKind::Dialect(def, parameters))
}

fn parameters(ty: Type, wanted: &Parametric) -> Option<&'static [Attr]> {
    match ty.kind() {
        TypeKind::Dialect(def, parameters) if *def == wanted => Some(parameters),
        _ => None,
    }
}

fn type_list(types: &[Type]) -> Attr {
    Attr::array(types.iter().copied().map(Attr::of_type).collect())
}

fn listed_types(list: &Attr) -> Option<Vec<Type>> {
    list.as_array()?.iter().map(Attr::as_type).collect()
}

/// `!llvm.ptr`.
pub fn pointer() -> Type {
    make(&PTR, Vec::new())
}

/// Whether it is an `!llvm.ptr`, in any address space.
pub fn is_pointer(ty: Type) -> bool {
    parameters(ty, &PTR).is_some()
}

pub(super) fn address_space(pointer: Type) -> i64 {
    parameters(pointer, &PTR)
        .and_then(|space| space.first()?.as_integer())
        .unwrap_or(0)
}

pub(super) fn is_void(ty: Type) -> bool {
    parameters(ty, &VOID).is_some()
}

pub(super) fn byte_array(length: usize) -> Type {
    make(
        &ARRAY,
        vec![
            Attr::integer(Type::I64, length as i64),
            Attr::of_type(Type::I8),
        ],
    )
}

/// What an `!llvm.array` or `!llvm.struct` holds. An opaque struct holds nothing.
pub enum Aggregate {
    /// `!llvm.array<length x element>`.
    Array {
        /// How many elements it has.
        length: i64,
        /// Their type.
        element: Type,
    },
    /// `!llvm.struct<(members)>`.
    Struct {
        /// Their types, in order.
        members: Vec<Type>,
        /// Whether there is no padding between them.
        is_packed: bool,
    },
}

impl Aggregate {
    /// The aggregate that `ty` is, if any.
    pub fn of(ty: Type) -> Option<Self> {
        if let Some([length, element]) = parameters(ty, &ARRAY) {
            return Some(Self::Array {
                length: length.as_integer()?,
                element: element.as_type()?,
            });
        }
        let [_, is_packed, members] = parameters(ty, &STRUCT)? else {
            return None;
        };
        Some(Self::Struct {
            members: listed_types(members).unwrap_or_default(),
            is_packed: *is_packed == Attr::boolean(true),
        })
    }

    /// The type at a position, if that is inside.
    pub fn member(&self, position: i64) -> Option<Type> {
        match self {
            &Self::Array { length, element } => (0..length).contains(&position).then_some(element),
            Self::Struct { members, .. } => members.get(usize::try_from(position).ok()?).copied(),
        }
    }
}

/// An `!llvm.func`.
pub struct Signature {
    /// The types of the fixed arguments.
    pub inputs: Vec<Type>,
    /// None for `void`.
    pub result: Option<Type>,
    /// Whether more arguments may follow.
    pub is_variadic: bool,
}

impl Signature {
    /// The signature of an `!llvm.func` type.
    pub fn of(ty: Type) -> Option<Self> {
        Self::from_parameters(parameters(ty, &FUNC)?)
    }

    fn from_parameters(parameters: &[Attr]) -> Option<Self> {
        let [result, inputs, is_variadic] = parameters else {
            return None;
        };
        Some(Self {
            inputs: listed_types(inputs)?,
            result: result.as_type(),
            is_variadic: *is_variadic == Attr::boolean(true),
        })
    }

    fn parameters(&self) -> Vec<Attr> {
        vec![
            self.result.map_or_else(Attr::unit, Attr::of_type),
            type_list(&self.inputs),
            Attr::boolean(self.is_variadic),
        ]
    }

    pub(super) fn ty(&self) -> Type {
        make(&FUNC, self.parameters())
    }
}

pub(super) fn is_float(ty: Type) -> bool {
    matches!(
        ty.kind(),
        TypeKind::Float(
            FloatKind::F16
                | FloatKind::F32
                | FloatKind::F64
                | FloatKind::Other("bf16" | "f80" | "f128", _)
        )
    )
}

pub(super) fn is_vector(ty: Type) -> bool {
    ty.is_vector()
        && ty.rank() == 1
        && (ty.element().is_signless_integer() || is_float(ty.element()))
}

/// The scalar in a vector that LLVM knows, or the type itself.
fn lane(ty: Type) -> Type {
    if is_vector(ty) { ty.element() } else { ty }
}

/// Whether LLVM knows the type, without looking inside arrays, structs and functions.
pub(super) fn is_compatible_outside(ty: Type) -> bool {
    let is_own = matches!(ty.kind(), TypeKind::Dialect(def, _) if def.name.starts_with("llvm."));
    is_own || ty.is_signless_integer() || is_float(ty) || ty.is_vector() && ty.rank() == 1
}

pub(super) fn is_compatible(ty: Type) -> bool {
    match (Aggregate::of(ty), Signature::of(ty)) {
        (Some(Aggregate::Array { element, .. }), _) => is_compatible(element),
        (Some(Aggregate::Struct { members, .. }), _) => members.into_iter().all(is_compatible),
        (_, Some(signature)) => signature
            .inputs
            .into_iter()
            .chain(signature.result)
            .all(is_compatible),
        _ => is_compatible_outside(ty) && (!ty.is_vector() || is_vector(ty)),
    }
}

/// Whether a value can have the type, unlike `void` or a function.
pub(super) fn is_first_class(ty: Type) -> bool {
    !is_void(ty) && parameters(ty, &FUNC).is_none()
}

fn is_opaque(ty: Type) -> bool {
    matches!(parameters(ty, &STRUCT), Some([_, _, members]) if members.as_array().is_none())
}

pub(super) const COMPATIBLE: TypeConstraint =
    types("LLVM dialect-compatible type", is_compatible_outside);
pub(super) const SIZED: TypeConstraint = types("LLVM type with size", |ty| {
    is_compatible_outside(ty) && is_first_class(ty) && !is_opaque(ty)
});
pub(super) const POINTER: TypeConstraint = types("LLVM pointer type", is_pointer);
pub(super) const POINTERS: TypeConstraint = types(
    "LLVM pointer type or LLVM dialect-compatible vector of LLVM pointer type",
    is_pointer,
);
pub(super) const AGGREGATE: TypeConstraint =
    types("LLVM aggregate type", |ty| Aggregate::of(ty).is_some());
pub(super) const INTEGER: TypeConstraint = types("signless integer", Type::is_signless_integer);
pub(super) const INTEGERS: TypeConstraint = types(
    "signless integer or LLVM dialect-compatible vector of signless integer",
    |ty| lane(ty).is_signless_integer(),
);
pub(super) const BOOLEANS: TypeConstraint = types(
    "1-bit signless integer or LLVM dialect-compatible vector of 1-bit signless integer",
    |ty| lane(ty) == Type::I1,
);
pub(super) const FLOATS: TypeConstraint = types(
    "floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type",
    |ty| is_float(lane(ty)),
);
pub(super) const INTEGERS_OR_POINTERS: TypeConstraint = types(
    "signless integer or LLVM dialect-compatible vector of signless integer or LLVM pointer type or LLVM dialect-compatible vector of LLVM pointer type",
    |ty| lane(ty).is_signless_integer() || is_pointer(ty),
);
pub(super) const NON_AGGREGATE: TypeConstraint =
    types("LLVM-compatible non-aggregate type", |ty| {
        is_compatible_outside(ty) && Aggregate::of(ty).is_none()
    });

/// Inside an LLVM type, another may leave `!llvm.` out.
fn nested_type(parser: &mut Parser) -> Parsed<Type> {
    match TYPES
        .iter()
        .find(|known| known.name.strip_prefix("llvm.") == Some(parser.peek()))
    {
        Some(known) => parser.nested(|parser| {
            parser.advance();
            Ok(make(known, (known.parse)(parser)?))
        }),
        None => parser.ty(),
    }
}

fn print_nested(printer: &mut Printer, ty: Type) {
    let own = TYPES
        .iter()
        .find_map(|known| Some((known, parameters(ty, known)?)));
    let Some((known, parameters)) = own else {
        return printer.ty(ty);
    };
    printer.text(&known.name["llvm.".len()..]);
    (known.print)(printer, parameters);
}

fn part(parser: &mut Parser, role: &'static str, accepts: fn(Type) -> bool) -> Parsed<Type> {
    let (start, ty) = (parser.span(), nested_type(parser)?);
    require(accepts(ty), || InvalidPart {
        at: parser.since(start),
        role,
        ty,
    })?;
    Ok(ty)
}

fn count(parser: &mut Parser, most: i64) -> Parsed<Attr> {
    let (at, value) = (parser.span(), parser.integer()?);
    require((0..=most).contains(&value), || CountRange { at, most })?;
    Ok(Attr::integer(Type::I64, value))
}

fn parse_pointer(parser: &mut Parser) -> Parsed<Vec<Attr>> {
    if !parser.eat("<") {
        return Ok(Vec::new());
    }
    let space = count(parser, u32::MAX.into())?;
    parser.expect(">")?;
    Ok(if space.as_integer() == Some(0) {
        Vec::new()
    } else {
        vec![space]
    })
}

fn print_pointer(printer: &mut Printer, parameters: &[Attr]) {
    if let Some(space) = parameters.first().and_then(Attr::as_integer) {
        printer.show(format_args!("<{space}>"));
    }
}

fn parse_array(parser: &mut Parser) -> Parsed<Vec<Attr>> {
    parser.expect("<")?;
    let length = count(parser, i64::MAX)?;
    parser.expect("x")?;
    let element = part(parser, "array element", is_first_class)?;
    parser.expect(">")?;
    Ok(vec![length, Attr::of_type(element)])
}

fn print_array(printer: &mut Printer, parameters: &[Attr]) {
    printer.show(format_args!(
        "<{} x ",
        parameters[0].as_integer().unwrap_or(0)
    ));
    print_nested(printer, parameters[1].as_type().unwrap_or(Type::NONE));
    printer.text(">");
}

fn parse_struct(parser: &mut Parser) -> Parsed<Vec<Attr>> {
    parser.expect("<")?;
    let name = parser.eat_string();
    if name.is_some() {
        require(!parser.at(">"), || StructWithoutBody { at: parser.span() })?;
        parser.expect(",")?;
    }
    let (mut is_packed, mut members) = (false, Attr::unit());
    if parser.eat("opaque") {
        require(name.is_some(), || OpaqueWithoutName {
            at: parser.last_span(),
        })?;
    } else {
        is_packed = parser.eat("packed");
        members = type_list(&parser.delimited("(", ")", |parser| {
            part(parser, "LLVM structure element", is_first_class)
        })?);
    }
    parser.expect(">")?;
    Ok(vec![
        name.as_deref().map_or_else(Attr::unit, Attr::string),
        Attr::boolean(is_packed),
        members,
    ])
}

fn print_struct(printer: &mut Printer, parameters: &[Attr]) {
    printer.text("<");
    if parameters[0].as_str().is_some() {
        printer.show(format_args!("{}, ", parameters[0]));
    }
    let Some(members) = listed_types(&parameters[2]) else {
        return printer.text("opaque>");
    };
    printer.text(if parameters[1] == Attr::boolean(true) {
        "packed ("
    } else {
        "("
    });
    printer.separated(members, print_nested);
    printer.text(")>");
}

fn parse_function(parser: &mut Parser) -> Parsed<Vec<Attr>> {
    parser.expect("<")?;
    let result = part(parser, "function result", |ty| {
        is_first_class(ty) || is_void(ty)
    })?;
    let mut is_variadic = false;
    let inputs = parser.delimited("(", ")", |parser| {
        if is_variadic {
            return fail(AfterEllipsis { at: parser.span() });
        }
        is_variadic = parser.eat("...");
        (!is_variadic)
            .then(|| part(parser, "function argument", is_first_class))
            .transpose()
    })?;
    parser.expect(">")?;
    Ok(Signature {
        inputs: inputs.into_iter().flatten().collect(),
        result: Some(result).filter(|&ty| !is_void(ty)),
        is_variadic,
    }
    .parameters())
}

fn print_function(printer: &mut Printer, parameters: &[Attr]) {
    let Some(Signature {
        inputs,
        result,
        is_variadic,
    }) = Signature::from_parameters(parameters)
    else {
        return;
    };
    printer.text("<");
    print_nested(printer, result.unwrap_or_else(|| make(&VOID, Vec::new())));
    printer.text(" (");
    printer.separated(
        inputs
            .into_iter()
            .map(Some)
            .chain(is_variadic.then_some(None)),
        |printer, input| match input {
            Some(ty) => print_nested(printer, ty),
            None => printer.text("..."),
        },
    );
    printer.text(")>");
}

crate::diagnostics! {
    /// No value has the type `void` or a function type, so neither can be stored or passed.
    error D0900 InvalidPart { at: Span, role: &'static str, ty: Type }
        message "invalid {role} type: '{ty}'"
        at at
        help "use `ptr` to refer to a function"
        wrong "llvm.mlir.global @table() : !llvm.array<2 x func<void ()>>"
        right "llvm.mlir.global @table() : !llvm.array<2 x ptr>"

    /// The length of an array and the number of an address space are never negative.
    error D0901 CountRange { at: Span, most: i64 }
        message "integer value too large"
        at at
        help "write a number from 0 to {most}"
        wrong "llvm.mlir.global @far() : !llvm.ptr<5000000000>"
        right "llvm.mlir.global @far() : !llvm.ptr<5>"

    /// A named struct lists its members, or says `opaque`, wherever it is written.
    error D0902 StructWithoutBody { at: Span }
        message "struct without a body only allowed in a recursive struct"
        at at
        help "list its members; a struct refers to itself through a plain `ptr`"
        wrong r#"llvm.mlir.global @head() : !llvm.struct<"node">"#
        right r#"llvm.mlir.global @head() : !llvm.struct<"node", (i32, ptr)>"#

    /// An opaque struct is known by its name alone, so it needs one.
    error D0903 OpaqueWithoutName { at: Span }
        message "only identified structs can be opaque"
        at at
        help "write `!llvm.struct<\"name\", opaque>`"
        wrong "llvm.mlir.global @handle() : !llvm.struct<opaque>"
        right r#"llvm.mlir.global @handle() : !llvm.struct<"file", opaque>"#

    /// `...` stands for all further arguments.
    error D0904 AfterEllipsis { at: Span }
        message "expected ')'"
        at at "this follows `...`"
        help "move `...` to the end"
        wrong "module attributes {test.type = !llvm.func<void (..., i32)>} {}"
        right "module attributes {test.type = !llvm.func<void (i32, ...)>} {}"
}
