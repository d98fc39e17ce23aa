//! Constants, global variables and their addresses.

use super::attributes::*;
use super::types::*;
use super::{Func, Return};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{
    Attr, AttrKind, Check, Op, Parser, Printer, RegionStyle, Trait, Type, fail, require,
    string_bytes,
};

crate::ops! {
    in super::DIALECT, after super::functions::CODES;

    /// A constant.
    Constant = "llvm.mlir.constant" {
        results { res: One(COMPATIBLE) }
        properties { value: One(ANY_ATTR) }
        traits [Pure]
        format ("`(` $value `)` attr-dict `:` type($res)")
        rules [value_suits_type]
    }

    /// The value whose bits are all zero.
    Zero = "llvm.mlir.zero" {
        results { res: One(COMPATIBLE) }
        traits [Pure]
        format ("attr-dict `:` type($res)")
    }

    /// A value whose bits may be anything.
    Undef = "llvm.mlir.undef" {
        results { res: One(COMPATIBLE) }
        traits [Pure]
        format ("attr-dict `:` type($res)")
    }

    /// A value that must not influence what the program does.
    Poison = "llvm.mlir.poison" {
        results { res: One(COMPATIBLE) }
        traits [Pure]
        format ("attr-dict `:` type($res)")
    }

    /// The address of a global variable or of a function.
    AddressOf = "llvm.mlir.addressof" {
        results { res: One(POINTER) }
        properties { global_name: One(FLAT_SYMBOL) }
        traits [Pure]
        format ("$global_name attr-dict `:` type($res)")
        symbol_rules [names_a_global]
    }

    /// A global variable. It starts as `value`, or as what its region returns.
    Global = "llvm.mlir.global" {
        properties {
            addr_space: Optional(ADDRESS_SPACE_ATTR), alignment: Optional(I64_ATTR), constant: Optional(UNIT_ATTR),
            dso_local: Optional(UNIT_ATTR), externally_initialized: Optional(UNIT_ATTR), global_type: One(TYPE_ATTR),
            linkage: One(LINKAGE_ATTR), section: Optional(STRING_ATTR), sym_name: One(SYMBOL_NAME), thread_local_: Optional(UNIT_ATTR),
            unnamed_addr: Optional(UNNAMED_ADDRESS_ATTR), value: Optional(ANY_ATTR), visibility_: One(VISIBILITY_ATTR),
        }
        regions { initializer: Any }
        traits [IsolatedFromAbove, ImplicitTerminator(super::Return::DEF), Symbol]
        format ("custom<Global>()")
        rules [can_be_stored]
        region_rules [initializer_gives_value]
    }
}

fn string_type(value: &Attr) -> Option<Type> {
    let AttrKind::String(text) = value.kind() else {
        return None;
    };
    Some(byte_array(string_bytes(text).len()))
}

/// The number of scalars in nested arrays and vectors.
fn scalar_count(ty: Type) -> i64 {
    match Aggregate::of(ty) {
        Some(Aggregate::Array { length, element }) => length.saturating_mul(scalar_count(element)),
        _ => ty.element_count().unwrap_or(1),
    }
}

fn value_suits_type(op: Constant<'_>) -> Check {
    let ty = op.ty(op.res());
    let problem = match (op.value().kind(), Aggregate::of(ty)) {
        (AttrKind::String(text), _) => (string_type(op.value()) != Some(ty)).then(|| {
            format!(
                "expected array type of {} i8 elements for the string constant",
                string_bytes(text).len()
            )
        }),
        (_, Some(Aggregate::Struct { members, .. })) => struct_problem(op.value(), &members),
        (AttrKind::Integer(..), _) => {
            (!ty.is_integer()).then(|| "expected integer type".to_owned())
        }
        (&AttrKind::Float(_, own), _) => {
            (ty.bits().is_some() && ty.bits() != own.bits()).then(|| {
                format!(
                    "expected {} type of width {}",
                    if ty.is_float() { "float" } else { "integer" },
                    own.bits().unwrap_or(0)
                )
            })
        }
        (AttrKind::DenseElements(_, elements), _) if ty.is_scalable() => (elements.len() > 1)
            .then(|| "scalable vector type requires a splat attribute".to_owned()),
        (AttrKind::DenseElements(..) | AttrKind::Array(_), None) if !ty.is_vector() => {
            Some("expected vector or array type".to_owned())
        }
        (&AttrKind::DenseElements(own, _), _) => {
            (scalar_count(ty) != scalar_count(own)).then(|| {
                format!(
                    "type and attribute have a different number of elements: {} vs. {}",
                    scalar_count(ty),
                    scalar_count(own)
                )
            })
        }
        (AttrKind::Array(_), _) => None,
        _ => Some("only supports integer, float, string or elements attributes".to_owned()),
    };
    problem.map_or(Ok(()), |problem| {
        fail(ConstantType {
            at: op.span(),
            problem,
            ty,
        })
    })
}

fn struct_problem(value: &Attr, members: &[Type]) -> Option<String> {
    let Some(values) = value.as_array() else {
        return Some("expected array attribute for a struct constant".to_owned());
    };
    if values.len() != members.len() {
        return Some(format!(
            "expected array attribute of size {}",
            members.len()
        ));
    }
    values
        .iter()
        .zip(members)
        .enumerate()
        .find_map(|(position, (value, &member))| match *value.kind() {
            _ if member.bits().is_none() => Some(
                "expected struct element types to be floating point type or integer type"
                    .to_owned(),
            ),
            AttrKind::Integer(_, own) | AttrKind::Float(_, own) => (own != member)
                .then(|| format!("struct element at index {position} is of wrong type")),
            _ => Some(
                "expected struct element attribute types to be floating point type or integer type"
                    .to_owned(),
            ),
        })
}

fn names_a_global(op: AddressOf<'_>) -> Check {
    let (at, found) = (op.span(), op.lookup_symbol(op.global_name()));
    let Some(global) = found.and_then(Global::cast) else {
        return require(found.is_some_and(|found| found.is(Func::DEF)), || {
            NotAGlobal {
                at,
                other: found.map(Op::span),
            }
        });
    };
    let space = global.addr_space().and_then(Attr::as_integer).unwrap_or(0);
    require(space == address_space(op.ty(op.res())), || {
        GlobalAddressSpace {
            at,
            global: global.span(),
            space,
        }
    })
}

impl Global<'_> {
    /// Whether it is defined in another module.
    pub fn is_external(self) -> bool {
        matches!(
            LINKAGE.case_in(self.linkage()),
            Some("external" | "extern_weak")
        )
    }

    /// The type of what it holds.
    pub fn value_type(self) -> Type {
        self.global_type().as_type().unwrap_or(Type::NONE)
    }
}

fn is_zero(value: &Attr) -> bool {
    match value.kind() {
        AttrKind::Integer(..) | AttrKind::Float(..) => {
            value.element_bits(0) == Some(0) || value.as_float() == Some(0.0)
        }
        AttrKind::DenseElements(_, elements) => elements.iter().all(|&bits| bits == 0),
        AttrKind::Array(elements) => elements.iter().all(is_zero),
        _ => false,
    }
}

fn can_be_stored(op: Global<'_>) -> Check {
    let (ty, linkage) = (op.value_type(), LINKAGE.case_in(op.linkage()));
    let problem = if !is_compatible_outside(ty) || is_void(ty) {
        "op expects type to be a valid element type for an LLVM global"
    } else if op
        .parent()
        .is_some_and(|parent| !parent.has(Trait::SymbolTable))
    {
        "op must appear at the module level"
    } else if op
        .value()
        .and_then(string_type)
        .is_some_and(|own| own != ty)
    {
        "op requires an i8 array type of the length equal to that of the string attribute"
    } else if linkage == Some("common") && !op.value().is_none_or(is_zero) {
        "op expected zero value for 'common' linkage"
    } else if linkage == Some("appending")
        && !matches!(Aggregate::of(ty), Some(Aggregate::Array { .. }))
    {
        "op expected array type for 'appending' linkage"
    } else if op
        .alignment()
        .and_then(Attr::as_integer)
        .is_some_and(|bytes| !(bytes as u64).is_power_of_two())
    {
        "alignment attribute is not a power of 2"
    } else {
        return Ok(());
    };
    fail(UnstorableGlobal {
        at: op.span(),
        problem,
        ty,
    })
}

/// Ops of this dialect that read or write memory; those of other dialects say so by a trait.
fn has_effects(op: Op<'_>) -> bool {
    match op.name().strip_prefix("llvm.") {
        Some(name) => matches!(
            name,
            "alloca" | "atomicrmw" | "call" | "load" | "store" | "func" | "mlir.global"
        ),
        None => !op.has(Trait::Pure),
    }
}

fn initializer_gives_value(op: Global<'_>) -> Check {
    let Some(block) = op.module.entry_block(op.initializer()) else {
        return Ok(());
    };
    let (at, ty) = (op.span(), op.value_type());
    let returned = op
        .module
        .last_op(block)
        .and_then(Return::cast)
        .and_then(Return::arg)
        .map(|value| op.ty(value));
    let refuse = |at, problem| fail(GlobalInitializer { at, problem, ty });
    match (
        returned,
        op.module.ops_in(block).find(|&inner| has_effects(inner)),
    ) {
        (None, _) => refuse(at, "op initializer region cannot return void".to_owned()),
        (Some(found), _) if found != ty => refuse(
            at,
            format!("op initializer region type '{found}' does not match global type '{ty}'"),
        ),
        (_, Some(effect)) => refuse(
            effect.span(),
            "ops with side effects not allowed in global initializers".to_owned(),
        ),
        _ if op.value().is_some() => refuse(
            at,
            "op cannot have both initializer value and region".to_owned(),
        ),
        _ => Ok(()),
    }
}

pub(super) fn parse_global(parser: &mut Parser, _: &[&'static str]) -> Check {
    parse_modifier(parser, "linkage", &LINKAGE);
    parse_modifier(parser, "visibility_", &VISIBILITY);
    parse_modifier(parser, "unnamed_addr", &UNNAMED_ADDRESS);
    parser.run_format("(`thread_local` $thread_local_^)?")?;
    // MLIR 20 reads `unnamed_addr` before `thread_local`, and prints it after.
    if parser.get("unnamed_addr").and_then(Attr::as_integer) == Some(0) {
        parse_modifier(parser, "unnamed_addr", &UNNAMED_ADDRESS);
    }
    parser.run_format("(`constant` $constant^)? $sym_name `(`")?;
    if !parser.eat(")") {
        parser.run_format("$value `)`")?;
    }
    parser.set("addr_space", Attr::integer(Type::I32, 0));
    parser.overriding_attr_dict()?;
    let ty = if parser.eat(":") {
        let ty = parser.ty()?;
        if parser.at("{") {
            let region = parser.region(&[])?;
            parser.add_region(region);
        }
        ty
    } else {
        let ty = parser.get("value").and_then(string_type);
        ty.map_or_else(
            || {
                parser.fail(GlobalTypeMissing {
                    at: parser.op_span(),
                })
            },
            Ok,
        )?
    };
    parser.set("global_type", Attr::of_type(ty));
    Ok(())
}

pub(super) fn print_global(printer: &mut Printer, op: Op<'_>, _: &[&'static str]) {
    let global = Global(op);
    printer.show(format_args!(
        " {}",
        LINKAGE.case_in(global.linkage()).unwrap_or_default()
    ));
    print_modifier(printer, op, "visibility_", &VISIBILITY);
    print_modifier(printer, op, "unnamed_addr", &UNNAMED_ADDRESS);
    printer.text(global.thread_local_().map_or("", |_| " thread_local"));
    printer.text(global.constant().map_or(" ", |_| " constant "));
    printer.symbol_name(global.sym_name().as_str().unwrap_or_default());
    printer.text("(");
    global
        .value()
        .into_iter()
        .for_each(|value| printer.attr(value));
    printer.text(")");
    printer.attr_dict(
        op,
        &[
            "constant",
            "global_type",
            "linkage",
            "sym_name",
            "thread_local_",
            "unnamed_addr",
            "value",
            "visibility_",
        ],
    );
    if global.value().and_then(string_type).is_none() {
        printer.show(format_args!(" : {}", global.value_type()));
    }
    if op.module.entry_block(global.initializer()).is_some() {
        printer.text(" ");
        printer.region(global.initializer(), RegionStyle::BODY);
    }
}

crate::diagnostics! {
    /// A constant's value has the form of its type: a number for a number, a string for an array of
    /// `i8`, `dense<...>` for a vector or array, and a list of numbers for a struct.
    error D0960 ConstantType { at: Span, problem: String, ty: Type }
        message "op {problem}"
        at at "its type is `{ty}`"
        wrong (in_function!("%one = llvm.mlir.constant(1 : i32) : f32"))
        right (in_function!("%one = llvm.mlir.constant(1.0 : f32) : f32"))

    /// Only the dialect's own globals and functions have an address that it can take.
    error D0961 NotAGlobal { at: Span, other: Option<Span> }
        message "op must reference a global defined by 'llvm.mlir.global' or 'llvm.func'"
        at at
        label other "this is neither"
        wrong (in_function!("%address = llvm.mlir.addressof @missing : !llvm.ptr"))
        right (in_function!("%address = llvm.mlir.addressof @global : !llvm.ptr"))

    /// The address of a global points into the address space that the global is in.
    error D0962 GlobalAddressSpace { at: Span, global: Span, space: i64 }
        message "op pointer address space must match address space of the referenced global"
        at at
        label global "this is in space {space}"
        help "write `!llvm.ptr<{space}>`"
        wrong (in_function!("%address = llvm.mlir.addressof @global : !llvm.ptr<1>"))
        right (in_function!("%address = llvm.mlir.addressof @global : !llvm.ptr"))

    /// A global has a type that LLVM can store, which suits its value and its linkage, and an
    /// alignment that is a power of two.
    error D0963 UnstorableGlobal { at: Span, problem: &'static str, ty: Type }
        message "{problem}"
        at at "its type is `{ty}`"
        wrong "llvm.mlir.global @count() : index"
        right "llvm.mlir.global @count() : i64"

    /// The region of a global computes its first value before the program starts, without touching
    /// memory. It takes the place of a value between the parentheses.
    error D0964 GlobalInitializer { at: Span, problem: String, ty: Type }
        message "{problem}"
        at at
        help "build a value of type `{ty}` from constants, and return it"
        wrong "llvm.mlir.global @count() : i64 { llvm.return }"
        right "llvm.mlir.global @count() : i64 { %0 = llvm.mlir.zero : i64 llvm.return %0 : i64 }"

    /// Only a string says by itself what type its global has.
    error D0965 GlobalTypeMissing { at: Span }
        message "type can only be omitted for string globals"
        at at
        help "end it with `: type`"
        wrong "llvm.mlir.global @count(1 : i64)"
        right "llvm.mlir.global @count(1 : i64) : i64"
}
