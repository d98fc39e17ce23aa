//! Buffers that live as long as the program.

use super::memrefs;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{
    Attr, AttrConstraint, AttrKind, AttrSyntax, Check, Directive, Op, Parser, Printer, SINCE_22,
    Type, TypeConstraint, fail, require,
};

fn is_static(ty: Type) -> bool {
    is_ranked_memref(ty) && ty.element_count().is_some()
}

const STATIC: TypeConstraint = memrefs("statically shaped memref of any type values", is_static);
const MEMREF_TYPE: AttrConstraint = attributes(
    "memref type attribute",
    |attr| attr.as_type().is_some_and(is_ranked_memref),
    AttrSyntax::Plain,
)
.of_class(TYPE_ATTR.accepts);

crate::ops! {
    in super::DIALECT, after super::reshape::CODES;

    /// A named buffer: initialised, uninitialised, or defined elsewhere.
    Global = "memref.global" {
        properties {
            sym_name: One(SYMBOL_NAME),
            sym_visibility: Optional(STRING_ATTR),
            r#type: One(MEMREF_TYPE),
            initial_value: Optional(ANY_ATTR),
            constant: Optional(UNIT_ATTR),
            alignment: Optional(I64_ATTR.except(&[(SINCE_22, POWER_OF_TWO)])),
        }
        traits [Symbol]
        format ("($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<InitialValue>($type, $initial_value) attr-dict")
        rules [initial_value_suits_type, alignment_is_a_power_of_two]
    }

    /// The buffer of a `memref.global`.
    GetGlobal = "memref.get_global" {
        results { result: One(STATIC) }
        properties { name: One(FLAT_SYMBOL) }
        traits [Pure]
        format ("$name `:` type($result) attr-dict")
        symbol_rules [names_a_global]
    }
}

impl Global<'_> {
    /// The type of what it holds.
    pub fn memref_type(self) -> Type {
        self.r#type().as_type().unwrap_or(Type::NONE)
    }
}

pub(super) const INITIAL_VALUE: Directive = Directive {
    name: "InitialValue",
    parse: parse_initial_value,
    print: print_initial_value,
};

fn tensor_like(memref: Type) -> Type {
    Type::tensor(memref.shape(), memref.element())
}

fn is_elements(value: &Attr) -> bool {
    match value.kind() {
        AttrKind::Opaque(text, _) => text.starts_with("dense") || text.starts_with("sparse"),
        kind => matches!(kind, AttrKind::DenseElements(..)),
    }
}

fn parse_initial_value(parser: &mut Parser, _: &[&'static str]) -> Check {
    let (start, ty, at) = (parser.span(), parser.ty()?, parser.op_span());
    if !is_static(ty) {
        return parser.fail(GlobalType {
            subject: "",
            ty,
            at,
        });
    }
    parser.set_at("type", Attr::of_type(ty), parser.since(start));
    if parser.eat("=") {
        let (start, is_left) = (parser.span(), parser.eat("uninitialized"));
        let value = if is_left {
            Attr::unit()
        } else {
            parser.attr_of(tensor_like(ty))?
        };
        if !is_left && !is_elements(&value) {
            return parser.fail(InitialKind {
                subject: "",
                found: String::new(),
                at,
                written: parser.since(start),
            });
        }
        parser.set_at("initial_value", value, parser.since(start));
    }
    Ok(())
}

fn print_initial_value(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.ty(Global(op).memref_type());
    if let Some(value) = Global(op).initial_value() {
        printer.text(" = ");
        if is_elements(value) {
            printer.attr_without_type(value)
        } else {
            printer.text("uninitialized")
        }
    }
}

fn initial_value_suits_type(op: Global) -> Check {
    let (ty, at, written) = (
        op.memref_type(),
        op.span(),
        op.attribute_span("initial_value"),
    );
    require(is_static(ty), || GlobalType {
        subject: "op ",
        ty,
        at,
    })?;
    let Some(value) = op
        .initial_value()
        .filter(|value| *value.kind() != AttrKind::Unit)
    else {
        return Ok(());
    };
    require(is_elements(value), || InitialKind {
        subject: "op ",
        found: format!(", but got {value}"),
        at,
        written,
    })?;
    let (wanted, found) = (tensor_like(ty), value.ty().unwrap_or(Type::NONE));
    let sizes = |ty: Type| {
        ty.shape()
            .iter()
            .map(i64::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let is_alike = found.element() == wanted.element() && found.shape() == wanted.shape();
    require(wanted == found || is_alike && op.is_in(SINCE_22), || {
        InitialType {
            difference: match (wanted.element(), found.element()) {
                (own, given) if own == given => format!(
                    "shape expected to be {} but was {}",
                    sizes(wanted),
                    sizes(found)
                ),
                (own, given) => {
                    format!("element expected to be of type '{own}', but was of type '{given}'")
                }
            },
            wanted,
            found,
            at,
        }
    })
}

fn alignment_is_a_power_of_two(op: Global) -> Check {
    let bytes = op.alignment().and_then(Attr::as_integer).unwrap_or(1) as u64;
    require(bytes.is_power_of_two(), || GlobalAlignment {
        bytes,
        at: op.span(),
    })
}

fn names_a_global(op: GetGlobal) -> Check {
    let (name, at) = (
        || op.name().as_str().unwrap_or_default().to_owned(),
        op.span(),
    );
    let Some(global) = op.lookup_symbol(op.name()).and_then(Global::cast) else {
        return fail(UnknownGlobal { name: name(), at });
    };
    let (found, wanted) = (op.ty(op.result()), global.memref_type());
    require(found == wanted, || GlobalMismatch {
        found,
        wanted,
        name: name(),
        at,
        declared: global.attribute_span("type"),
    })
}

crate::diagnostics! {
    /// The size of a global is fixed when the program is built.
    error D0550 GlobalType { subject: &'static str, ty: Type, at: Span }
        message "{subject}type should be static shaped memref, but got '{ty}'"
        at at
        wrong "memref.global @table : memref<?xf32>"
        right "memref.global @table : memref<4xf32>"

    /// A global starts as `uninitialized`, or as `dense<..>` or `sparse<..>` elements.
    error D0551 InitialKind { subject: &'static str, found: String, at: Span, written: Span }
        message "{subject}initial value should be a unit or elements attribute{found}"
        at at
        label written "given here"
        wrong "memref.global @table : memref<2xi32> = [1, 2]"
        right "memref.global @table : memref<2xi32> = dense<[1, 2]>"

    /// The initial elements are a tensor with the shape and the element type of the global.
    error D0552 InitialType { difference: String, wanted: Type, found: Type, at: Span }
        message "op initial value expected to be of type '{wanted}', but was of type '{found}'"
        in SINCE_22 "op initial value {difference}"
        at at
        wrong "\"memref.global\"() <{sym_name = \"table\", type = memref<2xi32>, initial_value = dense<1> : tensor<3xi32>}> : () -> ()"
        right "memref.global @table : memref<2xi32> = dense<1>"

    /// An alignment is a power of two.
    error D0553 GlobalAlignment { bytes: u64, at: Span }
        message "alignment attribute value {bytes} is not a power of 2"
        at at
        wrong "memref.global @table : memref<2xi32> {alignment = 12}"
        right "memref.global @table : memref<2xi32> {alignment = 16}"

    /// `memref.get_global` names a `memref.global` of the same module.
    error D0554 UnknownGlobal { name: String, at: Span }
        message "op '{name}' does not reference a valid global memref"
        at at
        wrong "%m = memref.get_global @table : memref<2xi32>"
        right "memref.global @table : memref<2xi32>\n%m = memref.get_global @table : memref<2xi32>"

    /// `memref.get_global` has the type of the global.
    error D0555 GlobalMismatch { found: Type, wanted: Type, name: String, at: Span, declared: Span }
        message "op result type '{found}' does not match type '{wanted}' of the global memref @{name}"
        at at
        label declared "declared here"
        wrong "memref.global @table : memref<2xi32>\n%m = memref.get_global @table : memref<4xi32>"
        right "memref.global @table : memref<2xi32>\n%m = memref.get_global @table : memref<2xi32>"
}
