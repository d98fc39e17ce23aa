//! The members of arrays and structs, by value and by address.

use super::attributes::NO_WRAP_ATTR;
use super::types::*;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Attr, Check, Op, Parsed, Parser, Printer, Type, Value, fail, require};

crate::ops! {
    in super::DIALECT, after crate::dialects::omp::LAST_CODES;

    /// The address of an element of the array at `base`, and then of members within it.
    GetElementPtr = "llvm.getelementptr" {
        operands { base: One(POINTERS), dynamicIndices: Variadic(INTEGERS) }
        results { res: One(POINTERS) }
        properties { rawConstantIndices: One(I32_ARRAY), elem_type: One(TYPE_ATTR), inbounds: Optional(UNIT_ATTR) in UNTIL_20, noWrapFlags: One(NO_WRAP_ATTR) in SINCE_22 }
        format ("(`inbounds` $inbounds^)? $base `[` custom<Indices>($dynamicIndices, $rawConstantIndices) `]` attr-dict \
                 `:` custom<AddressTypes>() `,` $elem_type")
        format ("custom<NoWrap>($noWrapFlags) $base `[` custom<Indices>($dynamicIndices, $rawConstantIndices) `]` attr-dict \
            `:` custom<AddressTypes>() `,` $elem_type") in SINCE_22
        rules [indices_lead_somewhere]
    }

    /// A member of an array or struct.
    ExtractValue = "llvm.extractvalue" {
        operands { container: One(AGGREGATE) }
        results { res: One(COMPATIBLE) }
        properties { position: One(I64_ARRAY) }
        format ("$container `` $position attr-dict `:` type($container) custom<MemberType>(type($res))")
        rules [extracts_member]
    }

    /// An array or struct with one member replaced.
    InsertValue = "llvm.insertvalue" {
        operands { container: One(AGGREGATE), value: One(COMPATIBLE) }
        results { res: One(AGGREGATE) }
        properties { position: One(I64_ARRAY) }
        format ("$value `,` $container `` $position attr-dict `:` type($container) custom<MemberType>(type($value))")
        relations { res = same(container) "all of {container, res} have same type" }
        rules [inserts_member]
    }
}

/// Stands in `rawConstantIndices` for the next dynamic index.
const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// One step of an address.
#[derive(Clone, Copy)]
pub enum Index {
    /// Written in the op.
    Constant(i64),
    /// An operand.
    Dynamic(Value),
}

impl GetElementPtr<'_> {
    fn raw_indices(&self) -> &[i64] {
        self.rawConstantIndices()
            .as_dense_array()
            .unwrap_or_default()
    }

    /// Every step, in order.
    pub fn indices(self) -> Vec<Index> {
        let mut dynamic = self.dynamicIndices().iter().copied().map(Index::Dynamic);
        let index = |&raw: &i64| {
            if raw == DYNAMIC_INDEX {
                dynamic.next()
            } else {
                Some(Index::Constant(raw))
            }
        };
        self.raw_indices().iter().filter_map(index).collect()
    }
}

fn indices_lead_somewhere(op: GetElementPtr<'_>) -> Check {
    let (at, expected) = (
        op.span(),
        op.raw_indices()
            .iter()
            .filter(|&&raw| raw == DYNAMIC_INDEX)
            .count(),
    );
    require(expected == op.dynamicIndices().len(), || {
        DynamicIndexCount { at, expected }
    })?;
    let mut ty = op.elem_type().as_type().unwrap_or(Type::NONE);
    for (position, index) in op.indices().into_iter().enumerate().skip(1) {
        let refuse = |problem| fail(UnusableIndex { at, problem, ty });
        ty = match (Aggregate::of(ty), index) {
            (Some(Aggregate::Array { element, .. }), _) => element,
            (Some(members), Index::Constant(index)) => match members.member(index) {
                Some(member) => member,
                None => {
                    return refuse(format!(
                        "index {position} indexing a struct is out of bounds"
                    ));
                }
            },
            (Some(_), Index::Dynamic(_)) => {
                return refuse(format!(
                    "expected index {position} indexing a struct to be constant"
                ));
            }
            (None, _) if ty.is_vector() => ty.element(),
            (None, _) => {
                return refuse(format!("type '{ty}' cannot be indexed (index #{position})"));
            }
        };
    }
    Ok(())
}

fn member_at(
    at: Span,
    container: Type,
    position: Option<&Attr>,
    prefix: &str,
) -> Result<Type, NoSuchMember> {
    position
        .and_then(Attr::as_dense_array)
        .unwrap_or_default()
        .iter()
        .try_fold(container, |ty, &index| {
            let refusal = |problem| NoSuchMember {
                at,
                problem: format!("{prefix}{problem}"),
                ty,
            };
            if !super::types::is_compatible(ty) {
                return Err(refusal(format!(
                    "expected LLVM IR Dialect type, got '{ty}'"
                )));
            }
            let aggregate = Aggregate::of(ty).ok_or_else(|| {
                refusal(format!(
                    "expected LLVM IR structure/array type, got: '{ty}'"
                ))
            })?;
            aggregate
                .member(index)
                .ok_or_else(|| refusal(format!("position out of bounds: {index}")))
        })
}

fn member_of(op: Op<'_>) -> Parsed<Type> {
    member_at(
        op.span(),
        op.ty(op.operands()[0]),
        op.attribute("position"),
        "op ",
    )
    .or_else(fail)
}

fn extracts_member(op: ExtractValue<'_>) -> Check {
    let (container, member, found) = (op.ty(op.container()), member_of(*op)?, op.ty(op.res()));
    require(member == found, || MemberType {
        at: op.span(),
        member,
        problem: format!(
            "extracting from '{container}' should produce '{member}' but this op returns '{found}'"
        ),
    })
}

fn inserts_member(op: InsertValue<'_>) -> Check {
    let (container, member, found) = (op.ty(op.container()), member_of(*op)?, op.ty(op.value()));
    require(member == found, || MemberType {
        at: op.span(),
        member,
        problem: format!("cannot insert '{found}' into '{container}'"),
    })
}

pub(super) fn parse_member_type(parser: &mut Parser, fields: &[&'static str]) -> Check {
    let member = member_at(
        parser.span(),
        parser.types_of("container")[0],
        parser.get("position"),
        "",
    );
    let member = member.or_else(|error| parser.fail(error))?;
    parser.set_type(fields[0], member);
    Ok(())
}

/// The type follows from the container's.
pub(super) fn print_member_type(_: &mut Printer, _: Op<'_>, _: &[&'static str]) {}

pub(super) fn parse_indices(parser: &mut Parser, _: &[&'static str]) -> Check {
    let mut dynamic = Vec::new();
    let raw = parser.separated(|parser| {
        if parser.at_operand() {
            dynamic.push(parser.operand()?);
            return Ok(DYNAMIC_INDEX);
        }
        let (at, index) = (parser.span(), parser.integer()?);
        if index > DYNAMIC_INDEX && index <= i32::MAX.into() {
            Ok(index)
        } else {
            parser.fail(CountRange {
                at,
                most: i32::MAX.into(),
            })
        }
    })?;
    parser.set_operands("dynamicIndices", &dynamic);
    parser.set("rawConstantIndices", Attr::dense_array(Type::I32, &raw));
    Ok(())
}

pub(super) fn parse_address_types(parser: &mut Parser, _: &[&'static str]) -> Check {
    let at = parser.span();
    let Some(([base, indices @ ..], results)) = parser.ty()?.signature() else {
        return parser.wrong_kind("type", "function type from a pointer and its indices", at);
    };
    parser.set_type("base", *base);
    parser.set_types("dynamicIndices", indices);
    parser.set_types("res", results);
    Ok(())
}

pub(super) fn print_address_types(printer: &mut Printer, op: Op<'_>, _: &[&'static str]) {
    printer.ty(Type::function(&op.operand_types(), &op.result_types()));
}

pub(super) fn print_indices(printer: &mut Printer, op: Op<'_>, _: &[&'static str]) {
    printer.separated(GetElementPtr(op).indices(), |printer, index| match index {
        Index::Constant(index) => printer.show(index),
        Index::Dynamic(value) => printer.value(value),
    });
}

crate::diagnostics! {
    /// In `rawConstantIndices`, each -2147483648 stands for one of the operands after the base.
    error D0930 DynamicIndexCount { at: Span, expected: usize }
        message "op expected as many dynamic indices as specified in 'rawConstantIndices'"
        at at
        help "give it {expected} operand(s) after the base"
        wrong (in_function!(r#"%q = "llvm.getelementptr"(%p, %i) <{elem_type = i32, rawConstantIndices = array<i32: 1>}> : (!llvm.ptr, i32) -> !llvm.ptr"#))
        right (in_function!("%q = llvm.getelementptr %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32"))

    /// The first index steps over whole elements. Each further one picks an element of an array, or by
    /// a constant a member of a struct.
    error D0931 UnusableIndex { at: Span, problem: String, ty: Type }
        message "op {problem}"
        at at "that index goes into `{ty}`"
        wrong (in_function!("%q = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)>"))
        right (in_function!("%q = llvm.getelementptr %p[%i, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)>"))

    /// Each number of a position picks a member, counted from 0, of an array or struct.
    error D0932 NoSuchMember { at: Span, problem: String, ty: Type }
        message "{problem}"
        at at "`{ty}` has no such member"
        wrong (in_function!("%last = llvm.extractvalue %pair[2] : !llvm.array<2 x i32>"))
        right (in_function!("%last = llvm.extractvalue %pair[1] : !llvm.array<2 x i32>"))

    /// What is taken from or put into an aggregate has the type of the member at that position.
    error D0933 MemberType { at: Span, problem: String, member: Type }
        message "op Type mismatch: {problem}"
        at at
        help "that member has type `{member}`"
        wrong (in_function!(r#"%last = "llvm.extractvalue"(%pair) <{position = array<i64: 1>}> : (!llvm.array<2 x i32>) -> f32"#))
        right (in_function!("%last = llvm.extractvalue %pair[1] : !llvm.array<2 x i32>"))
}
